//! The lines of a log, each of bounded length.

use std::io::{self, BufRead, Read};

const LONGEST_LINE: u64 = 16 << 20;
/// How far to look for the end of a line that is too long.
const LONGEST_SKIP: u64 = 1 << 30;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

pub enum Fault {
    OfLine(String),
    /// Nothing more can be read.
    OfFile(String),
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        Fault::OfFile(format!("cannot read the log from here on: {error}"))
    }
}

pub struct Lines<R> {
    reader: R,
    line: Vec<u8>,
    /// Of the line last read.
    pub number: u64,
    has_begun: bool,
    is_within_long_line: bool,
}

impl<R: BufRead> Lines<R> {
    pub fn new(reader: R) -> Self {
        Self { reader, line: Vec::new(), number: 0, has_begun: false, is_within_long_line: false }
    }

    /// The next line that is not blank, trimmed.
    pub fn next(&mut self) -> Option<Result<&str, Fault>> {
        match self.advance() {
            Ok(false) => None,
            Ok(true) => Some(str::from_utf8(self.line.trim_ascii()).map_err(|_| {
                Fault::OfLine("the line is not UTF-8; write the log as UTF-8".to_owned())
            })),
            Err(fault) => Some(Err(fault)),
        }
    }

    /// The line last read, whatever was wrong with it.
    pub fn last(&self) -> std::borrow::Cow<'_, str> {
        String::from_utf8_lossy(&self.line)
    }

    fn advance(&mut self) -> Result<bool, Fault> {
        if std::mem::take(&mut self.is_within_long_line)
            && self.reader.by_ref().take(LONGEST_SKIP).skip_until(b'\n')? as u64 == LONGEST_SKIP
        {
            return Err(Fault::OfFile("the line does not end; write one event a line".to_owned()));
        }
        loop {
            self.line.clear();
            self.number += 1;
            let length =
                self.reader.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut self.line)?;
            if length == 0 {
                return Ok(false);
            }
            // Not only on the first line, since logs are often joined together.
            if self.line.starts_with(BYTE_ORDER_MARK) {
                self.line.drain(..BYTE_ORDER_MARK.len());
            }
            let is_blank = self.line.trim_ascii().is_empty();
            if !is_blank && !std::mem::replace(&mut self.has_begun, true) {
                other_format(&self.line)
                    .map_or(Ok(()), |why| Err(Fault::OfFile(why.to_owned())))?;
            }
            if length as u64 == LONGEST_LINE && !self.line.ends_with(b"\n") {
                self.is_within_long_line = true;
                let why = format!("the line is longer than {} MiB", LONGEST_LINE >> 20);
                return Err(Fault::OfLine(why));
            }
            if !is_blank {
                return Ok(true);
            }
        }
    }
}

/// Recognises, by its first line, a file of which no line should be judged.
fn other_format(first_line: &[u8]) -> Option<&'static str> {
    if let [0xff, 0xfe, ..]
    | [0xfe, 0xff, ..]
    | [1..=255, 0, 1..=255, 0, ..]
    | [0, 1..=255, 0, 1..=255, ..] = first_line
    {
        return Some("the log is UTF-16; convert it, as with `iconv -f UTF-16 -t UTF-8`");
    }
    if first_line.windows(3).any(|bytes| bytes == b"}\r{") {
        return Some("the log's lines end in a bare CR; convert it, as with `tr '\\r' '\\n'`");
    }
    let inside = first_line.trim_ascii().strip_prefix(b"[")?.trim_ascii_start();
    matches!(inside, [] | [b'{' | b']', ..]).then_some(
        "the log is one JSON array, not JSON Lines; put one object on each line, as with \
         `jq -c '.[]'`",
    )
}
