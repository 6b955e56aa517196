//! Logs of systems that call out. A call's line comes first, then those of its requests and signals,
//! and the call has returned by the time of the next one.

use reqwright_model::{Call, Results, Value};
use reqwright_oracle::{Lapse, Verdict, broken_by, owed_by};

use super::{Judge, Names};

impl Judge<'_> {
    /// Says whether the step could be judged.
    pub(super) fn observe(
        &mut self,
        line: u64,
        call: &Call,
        results: &[Option<Value>],
        names: Names,
    ) -> bool {
        let (machine, model) = (&self.session.machine, self.session.model);
        self.open_call(line, call, results);
        let is_early = model.is_scripted() && model[call.operation].body.interacts();
        let seen = if is_early { &[] } else { results };
        let verdict = self.oracle.observe(call, seen);
        if self.is_lost && matches!(verdict, Verdict::Refused) {
            let message = format!(
                "`{}` belongs to a scenario that has already gone wrong",
                model.show_call(call)
            );
            self.leave_unjudged(line, message);
            return false;
        }
        self.is_lost &=
            self.oracle.candidates().iter().all(|state| machine.position(state).is_empty());
        self.settle(line, call, seen, verdict, names)
    }

    fn settle(
        &mut self,
        line: u64,
        call: &Call,
        results: &[Option<Value>],
        verdict: Verdict,
        names: Names,
    ) -> bool {
        let (session, machine, model) = (self.session, &self.session.machine, self.session.model);
        let lapse = self.oracle.lapse(call, &verdict).filter(|&lapse| lapse != Lapse::Result);
        let Some(lapse) = lapse else {
            let shown = self.open.clone().filter(|_| model[call.operation].is_return());
            return self.conclude(
                line,
                shown.as_ref().map_or(call, |it| &it.1),
                Ok(results),
                verdict,
                names,
            );
        };
        let open = match &self.open {
            Some((_, open, _)) => format!("`{}`", model.show_call(open)),
            None if model.is_scripted() => "the start".to_owned(),
            None => format!("`{}`", model.show_call(call)),
        };
        let ways = self.oracle.last();
        let message = session.describe_lapse(lapse, call, &open, ways);
        let requirements = broken_by(machine, lapse, call.operation, ways, &[]);
        let kind = match lapse {
            Lapse::Unexpected => "unexpected",
            Lapse::Violation(mark) if owed_by(model, mark).is_none() => "violation",
            _ => "missing",
        };
        self.violation(line, kind, message, &requirements);
        if lapse == Lapse::Missing {
            let states: Vec<_> =
                self.oracle.candidates().iter().map(|state| machine.data(state)).collect();
            self.oracle.start(states, self.oracle.doubt().cloned());
            self.is_lost = true;
        }
        self.conclude(line, call, Ok(results), Verdict::Accepted, names)
    }

    /// If the line is a call by the test, the one before it has returned.
    pub(super) fn open_call(&mut self, line: u64, call: &Call, results: &[Option<Value>]) {
        let model = self.session.model;
        if model.is_scripted() && model[call.operation].is_by_test() {
            self.close_call(line);
            self.open = Some((line, call.clone(), results.to_vec()));
        }
    }

    /// The step by which the open call returns, and its results.
    pub(super) fn pending_return(&self) -> (Call, Results) {
        let model = self.session.model;
        let operation = model.return_from(self.open.as_ref().map(|it| it.1.operation));
        let results = self.open.iter().flat_map(|it| &it.2).take(model[operation].results.len());
        (Call { operation, arguments: Vec::new() }, results.cloned().collect())
    }

    fn close_call(&mut self, otherwise: u64) {
        let machine = &self.session.machine;
        if !self.oracle.is_open() {
            return;
        }
        let line = self.open.as_ref().map_or(otherwise, |it| it.0);
        let (call, results) = self.pending_return();
        let results = &results[..];
        let verdict = self.oracle.observe(&call, results);
        if matches!(verdict, Verdict::Mismatch) {
            // The call has returned, whatever it gave.
            let closed = self.oracle.candidates().iter().filter(|state| !machine.is_open(state));
            let (closed, doubt): (Vec<_>, _) =
                (closed.cloned().collect(), self.oracle.doubt().cloned());
            self.settle(line, &call, results, verdict, &|_, _| None);
            return self.oracle.start(closed, doubt);
        }
        self.settle(line, &call, results, verdict, &|_, _| None);
    }

    /// What is still owed when the log ends may yet come, so the log does not settle it.
    pub(super) fn end(&mut self) {
        let (session, line) = (self.session, self.open.as_ref().map_or(1, |it| it.0));
        self.close_call(line);
        let owed = |state| session.machine.position(state).into_iter().find(|place| place.is_owed);
        let owed: Option<Vec<_>> = self.oracle.candidates().iter().map(owed).collect();
        if let Some(place) = owed.unwrap_or_default().first() {
            let owed = session.project.location(place.span).line;
            self.leave_unjudged(
                line,
                format!("the log ends while what line {owed} of the model asks for is still owed"),
            );
        }
    }
}
