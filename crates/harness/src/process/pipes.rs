//! A child's three pipes, served together by the calling thread so that none can block another.

use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::AsFd;
use std::process::{Child, ChildStderr, ChildStdin, ChildStdout};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use serde::Serialize;

use super::printed::Printed;

pub const LONGEST_LINE: usize = 32 << 20;

/// Each pipe is `None` once it is closed.
pub struct Pipes {
    input: Option<ChildStdin>,
    output: Option<ChildStdout>,
    errors: Option<ChildStderr>,
    unsent: Vec<u8>,
    received: Vec<u8>,
    /// Where the next line starts in `received`.
    line_start: usize,
    /// There is no line end between `line_start` and here.
    searched: usize,
    chunk: Vec<u8>,
    pub printed: Printed,
}

impl Pipes {
    pub fn new(child: &mut Child) -> io::Result<Self> {
        let input = child.stdin.take();
        if let Some(input) = &input {
            rustix::io::ioctl_fionbio(input, true)?;
        }
        Ok(Self {
            input,
            output: child.stdout.take(),
            errors: child.stderr.take(),
            unsent: Vec::new(),
            received: Vec::new(),
            line_start: 0,
            searched: 0,
            chunk: vec![0; 64 << 10],
            printed: Printed::default(),
        })
    }

    /// Queues one line, and writes as much as the pipe takes.
    pub fn send(&mut self, message: &impl Serialize) {
        serde_json::to_writer(&mut self.unsent, message).expect("a message has only string keys");
        self.unsent.push(b'\n');
        self.write();
    }

    fn write(&mut self) {
        let Some(input) = &mut self.input else { return };
        match input.write(&self.unsent) {
            Ok(count) => drop(self.unsent.drain(..count)),
            Err(error)
                if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {}
            Err(_) => self.input = None,
        }
    }

    /// Waits until a pipe is ready, and serves each that is. Returns whether output came.
    pub fn pump(&mut self, wait: Duration) -> bool {
        let [can_write, has_output, has_errors] = self.ready(wait);
        if can_write {
            self.write();
        }
        if has_errors {
            self.printed.push(read(&mut self.errors, &mut self.chunk));
        }
        if !has_output {
            return false;
        }
        self.received.drain(..self.line_start);
        self.searched -= std::mem::take(&mut self.line_start);
        let bytes = read(&mut self.output, &mut self.chunk);
        self.received.extend_from_slice(bytes);
        !bytes.is_empty()
    }

    fn ready(&self, wait: Duration) -> [bool; 3] {
        let input = self.input.as_ref().filter(|_| self.unsent() > 0);
        let watched = [
            input.map(|pipe| (pipe.as_fd(), PollFlags::OUT)),
            self.output.as_ref().map(|pipe| (pipe.as_fd(), PollFlags::IN)),
            self.errors.as_ref().map(|pipe| (pipe.as_fd(), PollFlags::IN)),
        ];
        let polled = watched.iter().flatten().map(|&(fd, on)| PollFd::from_borrowed_fd(fd, on));
        let mut polled: Vec<_> = polled.collect();
        if poll(&mut polled, Timespec::try_from(wait).ok().as_ref()).is_err() {
            // Interrupted. The caller asks again until its deadline.
            return [false; 3];
        }
        let mut is_ready = polled.iter().map(|fd| !fd.revents().is_empty());
        watched.map(|pipe| pipe.is_some() && is_ready.next() == Some(true))
    }

    pub fn next_line(&mut self) -> Option<&[u8]> {
        let Some(offset) = memchr::memchr(b'\n', &self.received[self.searched..]) else {
            self.searched = self.received.len();
            return None;
        };
        let line = self.line_start..self.searched + offset;
        (self.line_start, self.searched) = (line.end + 1, line.end + 1);
        Some(&self.received[line])
    }

    /// What has come since the last line that was taken.
    pub fn unfinished(&self) -> &[u8] {
        &self.received[self.line_start..]
    }

    /// How many bytes the target has yet to take.
    pub fn unsent(&self) -> usize {
        self.unsent.len()
    }

    pub fn is_closed(&self) -> bool {
        self.output.is_none()
    }

    pub fn close_input(&mut self) {
        self.input = None;
    }
}

/// Reads from a pipe that is ready, and closes it at its end.
fn read<'c>(pipe: &mut Option<impl Read>, chunk: &'c mut [u8]) -> &'c [u8] {
    match pipe.as_mut().map(|pipe| pipe.read(chunk)) {
        Some(Ok(count @ 1..)) => return &chunk[..count],
        Some(Err(error)) if error.kind() == ErrorKind::Interrupted => {}
        _ => *pipe = None,
    }
    &[]
}
