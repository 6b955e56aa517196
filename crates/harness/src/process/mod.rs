//! A target's process. Waiting on it is bounded in time and memory, and dropping it ends its
//! process group and removes its folder.

mod cleanup;
mod pipes;
mod printed;

use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::{Duration, Instant};

use cleanup::Group;
pub use cleanup::{end_all_targets, install_signal_cleanup};
use pipes::{LONGEST_LINE, Pipes};
use reqwright_model::{Breakdown, BreakdownKind};

use crate::error::excerpt;
use crate::launch::Launch;
use crate::protocol::{Answer, AnswerEnvelope, CallOut, Envelope, Line, Message, Reply};

/// How long to wait for a reply without sleeping. Waking a core costs more than most calls do.
const SPIN: Duration = Duration::from_micros(100);
/// How often a silent target is checked for having ended, since a child may hold its pipes open.
const EXIT_CHECK: Duration = Duration::from_millis(50);
/// The same, once it is expected to end.
const CLOSING_CHECK: Duration = Duration::from_millis(1);
/// How long a healthy target gets to tidy up after its input is closed.
const GRACE: Duration = Duration::from_millis(250);
/// How long a call that is broken off gets to unwind, and how many call-outs it may make meanwhile.
const UNWINDING: (Duration, u32) = (Duration::from_secs(1), 2000);
/// More than this, printed during a call that times out, is named as a cause.
const FLOOD: u64 = 1 << 20;
/// The same, for call-outs.
const MANY_CALL_OUTS: u64 = 100;

/// The other end of a target's call-outs.
pub trait Listen {
    fn answer(&mut self, call_out: &CallOut) -> Answer;

    /// The time spent on answers so far, which is not the target's.
    fn thinking(&self) -> Duration;
}

pub struct Process {
    group: Group,
    pipes: Pipes,
    last_id: u64,
    /// Until a driver has taken over standard output, its interpreter may print there.
    skips_noise: bool,
}

impl Process {
    pub fn spawn(launch: &Launch) -> io::Result<Self> {
        let mut group = Group::spawn(|folder| launch.command(folder))?;
        let pipes = Pipes::new(&mut group.leader)?;
        Ok(Self { group, pipes, last_id: 0, skips_noise: launch.has_driver() })
    }

    /// Sends one message, serves the call-outs that follow, and hands the reply to `read`. A
    /// breakdown's message lacks its subject, as in "gave no answer within 5 s".
    pub fn exchange<T>(
        &mut self,
        message: &Message,
        now: Option<&serde_json::Value>,
        mut timeout: Duration,
        actors: &mut dyn Listen,
        read: impl FnOnce(Reply) -> T,
    ) -> Result<T, Breakdown> {
        self.last_id += 1;
        let (started, printed_before) = (Instant::now(), self.pipes.printed.total);
        self.pipes.send(&Envelope { id: self.last_id, now, message });
        let (mut has_ended, mut is_late) = (false, false);
        let (mut last_sent, mut call_outs, mut aborts) = (started, 0, 0);
        loop {
            while let Some(line) = self.pipes.next_line() {
                match Line::parse(line, self.last_id) {
                    Ok(Line::Reply(reply)) => {
                        self.skips_noise = false;
                        return Ok(read(reply));
                    }
                    Ok(Line::CallOut(reply, call_out)) => {
                        let answer = &actors.answer(&call_out);
                        self.pipes.send(&AnswerEnvelope { reply, answer });
                        (last_sent, call_outs) = (Instant::now(), call_outs + 1);
                        if matches!(answer, Answer::Abort { .. }) {
                            let used = started.elapsed().saturating_sub(actors.thinking());
                            aborts += 1;
                            let grace =
                                if aborts < UNWINDING.1 { UNWINDING.0 } else { Duration::ZERO };
                            timeout = timeout.min(used + grace);
                        }
                    }
                    Err(_) if self.skips_noise || line.trim_ascii().is_empty() => {}
                    Err(why) => {
                        let line = excerpt(&String::from_utf8_lossy(line));
                        let message = format!(
                            "wrote `{line}` to standard output, which {why}; print to stderr instead"
                        );
                        return Err(self.breakdown(BreakdownKind::Protocol, message));
                    }
                }
            }
            if self.pipes.unfinished().len() > LONGEST_LINE {
                let message = format!("sent a line of more than {} MiB", LONGEST_LINE >> 20);
                return Err(self.breakdown(BreakdownKind::Protocol, message));
            }
            if call_outs > 0 && self.pipes.unsent() > LONGEST_LINE {
                let message = "kept calling out without reading the answers".to_owned();
                return Err(self.breakdown(BreakdownKind::Protocol, message));
            }
            if has_ended {
                let message = ending(self.group.end());
                return Err(self.breakdown(BreakdownKind::Exit, message));
            }
            if is_late {
                let printed = self.pipes.printed.total - printed_before;
                return Err(self.late(timeout, printed, call_outs));
            }
            let left = timeout.saturating_sub(started.elapsed().saturating_sub(actors.thinking()));
            if last_sent.elapsed() < SPIN && !left.is_zero() {
                std::thread::yield_now();
                self.pipes.pump(Duration::ZERO);
                continue;
            }
            let check = if self.pipes.is_closed() { CLOSING_CHECK } else { EXIT_CHECK };
            is_late = left.is_zero();
            if !self.pipes.pump(left.min(check)) && self.group.has_ended() {
                // It may have answered just before it ended.
                has_ended = !self.pipes.pump(Duration::ZERO);
            }
        }
    }

    fn late(&mut self, timeout: Duration, printed: u64, call_outs: u64) -> Breakdown {
        if self.pipes.is_closed() {
            let message = "closed its standard output without answering".to_owned();
            return self.breakdown(BreakdownKind::Protocol, message);
        }
        let unfinished = excerpt(&String::from_utf8_lossy(self.pipes.unfinished()));
        let cause = if printed > FLOOD {
            ", and kept printing".to_owned()
        } else if call_outs > MANY_CALL_OUTS {
            ", and kept calling its actors".to_owned()
        } else if self.pipes.unsent() > 0 {
            ", and is not reading its input".to_owned()
        } else if !unfinished.is_empty() {
            format!(", after writing `{unfinished}` with no line end")
        } else {
            String::new()
        };
        let message = format!("gave no answer within {} s{cause}", timeout.as_secs_f64());
        self.breakdown(BreakdownKind::Timeout, message)
    }

    /// A breakdown with the last that the target printed.
    pub fn breakdown(&mut self, kind: BreakdownKind, message: String) -> Breakdown {
        self.pipes.pump(Duration::ZERO);
        Breakdown { kind, message, detail: self.pipes.printed.tail() }
    }

    pub fn forget_printed(&mut self) {
        self.pipes.printed.clear();
    }

    pub fn has_written_files(&self) -> bool {
        self.group.has_written_files()
    }

    /// Lets the target run its exit handlers before it is ended.
    pub fn close(mut self) {
        self.pipes.close_input();
        let started = Instant::now();
        while !self.group.has_ended() && started.elapsed() < GRACE {
            self.pipes.pump(CLOSING_CHECK);
            while self.pipes.next_line().is_some() {}
            if self.pipes.unfinished().len() > LONGEST_LINE {
                break;
            }
        }
    }
}

fn ending(status: Option<ExitStatus>) -> String {
    match status.map(|status| (status.code(), status.signal())) {
        Some((Some(code), _)) => format!("exited with status {code}"),
        Some((_, Some(signal))) => match signal_hook::low_level::signal_name(signal) {
            Some(name) => format!("was killed by {name}"),
            None => format!("was killed by signal {signal}"),
        },
        _ => "ended".to_owned(),
    }
}
