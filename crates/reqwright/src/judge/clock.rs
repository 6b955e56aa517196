//! Moves the model's clock as the log says: by its `tick` lines, or with none by its times.

use reqwright_engine::State;
use reqwright_harness::LogEntry;
use reqwright_model::{Call, Model, OperationId, Value};
use reqwright_oracle::Oracle;

use super::{Judge, MAX_KEPT, Remark};

pub(super) const NO_TIME: &str = "the model depends on time, and the log does not say how it \
    passes; give each line a `time`, or log each `tick`";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Clock {
    /// No line so far has told the time.
    Unknown,
    /// The first time in the log, and the milliseconds by which `now` has moved since.
    Stamped {
        origin: f64,
        moved: i64,
    },
    Ticked,
}

pub(super) fn is_tick(model: &Model, entry: &LogEntry) -> bool {
    matches!(entry, LogEntry::Event { call, .. } if Some(call.operation) == model.tick())
}

impl Judge<'_> {
    /// Brings the clock to the time of a line, before its step.
    pub(super) fn note_time(&mut self, line: u64, time: Option<f64>, call: &Call) {
        let Some(time) = time else { return };
        if time < self.latest && self.result.warnings.len() < MAX_KEPT {
            let message = "the time runs backwards; the event is judged where it stands".to_owned();
            self.result.warnings.push(Remark { line, message });
        }
        self.latest = time;
        let model = self.session.model;
        let (operation, origin, moved) = match (model.tick(), self.clock) {
            (None, _) | (_, Clock::Ticked) => return,
            (Some(tick), Clock::Unknown) => (tick, time, 0),
            (Some(tick), Clock::Stamped { origin, moved }) => (tick, origin, moved),
        };
        let now = (((time - origin) * 1000.0).round() as i64).max(moved);
        self.clock = Clock::Stamped { origin, moved: now };
        if now == moved {
            return;
        }
        let tick = Call { operation, arguments: vec![Value::int(now - moved)] };
        if model[call.operation].is_by_test() || self.may_come_after(&tick, call) {
            self.observe(line, &tick, &[], &|_, _| None);
        } else {
            self.set_clock(now);
        }
    }

    /// Whether the open call may have returned, so that a request or signal belongs to a tick.
    fn may_come_after(&self, tick: &Call, step: &Call) -> bool {
        let mut oracle = Oracle::new(&self.session.machine);
        oracle.start(self.oracle.candidates().iter().cloned(), None);
        let (call, results) = self.pending_return();
        let returns =
            !oracle.is_open() || (oracle.take(&call, &results) && oracle.violation().is_none());
        returns
            && oracle.take(tick, &[])
            && (oracle.violation().is_some() || oracle.take(step, &[]))
    }

    /// For time that passes within a call, where no timer can fire.
    fn set_clock(&mut self, now: i64) {
        let machine = &self.session.machine;
        let Some(clock) = machine.model.clock else { return };
        let later = |state: &State| {
            let value =
                |id| if id == clock { Some(Value::int(now)) } else { machine.value(state, id) };
            let values = machine.variables().iter().filter_map(|&id| Some((id, value(id)?)));
            let donor = machine.state_of(&Vec::from_iter(values));
            donor.map_or(state.clone(), |donor| machine.with_value_from(state, &donor, clock))
        };
        let states: Vec<_> = self.oracle.candidates().iter().map(later).collect();
        self.oracle.start(states, self.oracle.doubt().cloned());
    }

    pub(super) fn lacks_time(&self) -> bool {
        self.clock == Clock::Unknown && self.session.model.clock.is_some()
    }

    /// Whether time that the log does not tell of could change what an operation does.
    pub(super) fn hangs_on_unknown_time(&self, operation: OperationId) -> bool {
        let (machine, model) = (&self.session.machine, self.session.model);
        let Some(tick) = model.tick().filter(|_| self.lacks_time()) else { return false };
        machine.reads(operation).iter().any(|id| model[tick].writes.contains(id))
    }
}
