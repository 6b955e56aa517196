//! A JSON Lines log as the model's calls and results. Every line that is not blank gives one
//! entry, so nothing is dropped in silence, and memory does not grow with the log.

mod events;
mod lines;

use std::io::BufRead;

use reqwright_model::{Call, CarrierId, Model, OperationId, Results};

use crate::BindingConfig;
use events::Events;
use lines::{Fault, Lines};

#[derive(Clone, Debug, PartialEq)]
pub struct LogLine {
    /// Counted from 1.
    pub line: u64,
    pub entry: LogEntry,
}

#[derive(Clone, Debug, PartialEq)]
pub enum LogEntry {
    /// `time` is the log's own number, or seconds since 1970 for a date.
    Event { call: Call, results: Results, time: Option<f64> },
    /// The name of an event that the model does not have.
    Undeclared(String),
    /// Why the line could not be understood.
    Unreadable(String),
    /// An argument is not of its parameter's type.
    Refused { operation: OperationId, why: String },
    /// A result is not of its type.
    WrongResult { call: Call, why: String, time: Option<f64> },
}

pub struct LogReader<'m, R> {
    lines: Lines<R>,
    /// An error if the bindings do not fit the model.
    events: Result<Events<'m>, String>,
    failure: Option<String>,
}

impl<'m, R: BufRead> LogReader<'m, R> {
    /// A `config` that fails [`BindingConfig::check`] is a [`failure`](Self::failure) at line 1.
    pub fn new(reader: R, model: &'m Model, sizes: &[u32], config: &BindingConfig) -> Self {
        let events = Events::new(model, sizes, config).map_err(|error| error.message);
        Self { lines: Lines::new(reader), events, failure: None }
    }

    /// Why reading stopped short of the end: a read error, or a file of another format. It was
    /// also the last entry, as [`LogEntry::Unreadable`].
    pub fn failure(&self) -> Option<&str> {
        self.failure.as_deref()
    }

    /// The operations that the last line names, and so may record even if it is unreadable.
    pub fn mentioned(&self) -> Vec<OperationId> {
        self.events.iter().flat_map(|events| events.mentioned(&self.lines.last())).collect()
    }

    /// What the log calls a member of a deferred set, if it has named it so far.
    pub fn member_name(&self, carrier: CarrierId, index: u32) -> Option<&str> {
        self.events.as_ref().ok()?.names.name(carrier, index)
    }
}

impl<R: BufRead> Iterator for LogReader<'_, R> {
    type Item = LogLine;

    fn next(&mut self) -> Option<LogLine> {
        if self.failure.is_some() {
            return None;
        }
        let entry = match &mut self.events {
            Ok(events) => self.lines.next()?.map(|text| events.read(text)),
            Err(why) => Err(Fault::OfFile(why.clone())),
        };
        let entry = entry.unwrap_or_else(|fault| match fault {
            Fault::OfLine(why) => LogEntry::Unreadable(why),
            Fault::OfFile(why) => LogEntry::Unreadable(self.failure.insert(why).clone()),
        });
        Some(LogLine { line: self.lines.number.max(1), entry })
    }
}
