//! One call to the implementation, with the requests and signals that it brings.

use reqwright_coverage::Phase;
use reqwright_engine::{Machine, Trouble};
use reqwright_model::{Breakdown, BreakdownKind, Call, Environment, Results, Value, VarId};
use reqwright_oracle::{Oracle, Verdict};

use super::{Answer, Cast};
use crate::rig::{Rig, Tally};
use crate::trial::{Ending, Exchange, Trial};

/// The environment, for as long as a call is open.
struct Stage<'s, 'm> {
    machine: &'m Machine<'m>,
    oracle: &'s mut Oracle<'m>,
    cast: &'s mut Cast<'m>,
    tally: &'s mut Tally,
    trial: &'s mut Trial,
    /// The open call, until the oracle has had to be told of it.
    untold: Option<Exchange>,
    /// The call's results are not known yet, so what is judged now will be judged again.
    is_provisional: bool,
}

impl Stage<'_, '_> {
    /// Says whether the trial goes on.
    fn judge(&mut self, exchange: Exchange) -> bool {
        if self.trial.ending.is_none() {
            let verdict = self.oracle.observe(&exchange.call, &exchange.results);
            self.record(exchange, verdict);
        }
        self.trial.ending.is_none()
    }

    fn record(&mut self, exchange: Exchange, verdict: Verdict) {
        self.tally.record(self.oracle, self.trial, exchange, verdict, self.is_provisional);
        let marks = self.oracle.last().iter().flat_map(|way| &way.step.marks);
        marks.for_each(|mark| self.cast.steerer.wanted[mark.index()] = false);
    }

    fn tell(&mut self) -> bool {
        self.untold.take().is_none_or(|call| self.judge(call)) && self.trial.ending.is_none()
    }

    /// An answer that the model allows, which the oracle has then taken in.
    fn choose(&mut self, request: &Call) -> Option<Vec<Value>> {
        let seen = |results: &[Value]| -> Results { results.iter().cloned().map(Some).collect() };
        let cue = self.cast.next_cue(self.machine.model, request);
        if let Some(cue) = cue.filter(|cue| self.oracle.take(request, &seen(cue))) {
            return Some(cue);
        }
        let moves = self.cast.steerer.moves(self.oracle.candidates(), Some(request));
        if let Some(fault) = self.cast.steerer.fault.take() {
            self.trial.ending = Some(Ending::Unknown(fault));
            return None;
        }
        for step in moves.iter().map(|it| &it.step) {
            self.cast.note_kind(request.operation, &step.marks, || self.machine.results(step));
        }
        let results = match moves.is_empty() {
            // The sample may have missed the few that fit.
            true => self.machine.results(&self.oracle.allowed(request).first()?.step),
            false => self.machine.results(&moves[self.cast.steerer.choose(&moves)].step),
        };
        self.oracle.take(request, &seen(&results)).then_some(results)
    }

    /// Judges the end of the call, if anything is left to judge.
    fn close(&mut self, call: Option<&Call>, results: Results) {
        let model = self.machine.model;
        if self.oracle.is_open() {
            let operation = model.return_from(call.map(|call| call.operation));
            self.judge(Exchange::by_system(Call { operation, arguments: Vec::new() }, results));
        }
        if self.trial.ending.is_none() && self.tally.guess.is_none() {
            let first = self.trial.exchanges.iter().rposition(|it| it.is_by_test).unwrap_or(0);
            let nexts = self.trial.exchanges.iter().skip(first + 1).map(|it| it.call.operation);
            for (ways, next) in self.trial.history.layers[first..].iter().zip(nexts) {
                self.cast
                    .has_worked
                    .extend(ways.iter().flat_map(|way| &way.step.marks).map(|&mark| (mark, next)));
            }
        }
    }

    fn break_down(&mut self, call: Option<&Call>, breakdown: Breakdown) {
        if self.trial.ending.is_some() {
            return;
        } else if breakdown.kind == BreakdownKind::Abandoned {
            let why = "the implementation has invented more values than their type has; raise `--set-size`";
            return self.trial.ending =
                Some(Ending::Unknown(Trouble::limit(why, self.machine.model.span)));
        }
        let (exchange, layer) = match (self.untold.take(), call) {
            (Some(exchange), Some(call)) => (exchange, self.oracle.allowed(call)),
            _ if call.is_none() && self.trial.exchanges.is_empty() => {
                return self.trial.ending = Some(self.tally.deviation(None, Some(breakdown)));
            }
            _ => {
                let operation = self.machine.model.return_from(call.map(|call| call.operation));
                (
                    Exchange::by_system(Call { operation, arguments: Vec::new() }, Vec::new()),
                    self.oracle.expected(),
                )
            }
        };
        self.trial.exchanges.push(exchange);
        self.trial.history.layers.push(layer);
        self.trial.ending = Some(self.tally.deviation(None, Some(breakdown)));
    }
}

impl Environment for Stage<'_, '_> {
    fn answer(&mut self, request: &Call) -> Option<Vec<Value>> {
        if !self.tell() {
            return None;
        }
        self.tally.calls += 1;
        if self.tally.extras > 0 && self.oracle.allowed(request).is_empty() {
            let model = self.machine.model;
            self.tally.extras -= 1;
            return Some(
                model[request.operation]
                    .results
                    .iter()
                    .map(|&id| Value::blank(&model[id].ty))
                    .collect(),
            );
        }
        let has_results = !self.machine.model[request.operation].results.is_empty();
        let Some(results) = has_results.then(|| self.choose(request)).flatten() else {
            let is_accepted = self.judge(Exchange::by_system(request.clone(), Vec::new()));
            if is_accepted && has_results {
                // Only a search beyond the sample found an answer, and it is any of many.
                let step = &self.oracle.last()[0].step;
                let trouble = Trouble::limit(
                    "no answer was found that fits",
                    self.machine.model[step.operation].span,
                );
                self.trial.ending = Some(Ending::Unknown(trouble));
            }
            return self.trial.ending.is_none().then(Vec::new);
        };
        self.trial.answers.push(Answer { request: request.clone(), results: results.clone() });
        let exchange =
            Exchange::by_system(request.clone(), results.iter().cloned().map(Some).collect());
        self.record(exchange, Verdict::Accepted);
        self.trial.ending.is_none().then_some(results)
    }
}

impl Rig<'_> {
    pub(crate) fn reset_scripted(&mut self, trial: &mut Trial, given: &[(VarId, Value)]) {
        let Rig { machine, oracle, cast, tally, implementation, .. } = self;
        let mut stage =
            Stage { machine, oracle, cast, tally, trial, untold: None, is_provisional: false };
        match implementation.reset(given, &mut stage) {
            Ok(()) => stage.close(None, Vec::new()),
            Err(breakdown) => stage.break_down(None, breakdown),
        }
    }

    pub(crate) fn call_scripted(&mut self, trial: &mut Trial, call: &Call, phase: Option<Phase>) {
        let Rig { machine, oracle, cast, tally, implementation, .. } = self;
        let operation = &machine.model[call.operation];
        let has_late_results = machine.model[machine.model.return_from(Some(call.operation))]
            .results
            == operation.results;
        let is_provisional = !operation.results.is_empty() && !has_late_results;
        let (before, first) =
            (is_provisional.then(|| oracle.candidates().to_vec()), trial.exchanges.len());
        let exchange =
            Exchange { call: call.clone(), results: Vec::new(), phase, is_by_test: true };
        let untold = Some(exchange.clone());
        let mut stage = Stage { machine, oracle, cast, tally, trial, untold, is_provisional };
        let results = match implementation.call(call, &mut stage) {
            Ok(results) if stage.trial.ending.is_none() => results,
            Ok(_) => return,
            Err(breakdown) => return stage.break_down(Some(call), breakdown),
        };
        let Some(before) = before else {
            stage.tell();
            return stage.close(Some(call), results);
        };
        let nested = stage.trial.exchanges.split_off(first).into_iter().skip(1);
        stage.trial.history.layers.truncate(first);
        stage.oracle.start(before, None);
        stage.is_provisional = false;
        [Exchange { results, ..exchange }].into_iter().chain(nested).all(|it| stage.judge(it));
        stage.close(Some(call), Vec::new());
    }
}
