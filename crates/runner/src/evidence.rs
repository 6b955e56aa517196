//! What the trials have confirmed, mark by mark.
//!
//! A mark is confirmed only by an observation that could have contradicted it. For an assignment
//! to a variable, that means that the calls after it would not have been accepted, had the
//! variable kept its old value.

use reqwright_coverage::{BREADTH, Reach, Survey, distinguish};
use reqwright_engine::{Machine, State, Step};
use reqwright_model::{MarkId, MarkKind, Model, OperationId, VarId};
use reqwright_oracle::{Oracle, Verdict};

use crate::trial::Trial;

/// How many calls after an assignment may show it, and how many tries each mark has in a trial.
const HORIZON: usize = 256;
const MAX_TRIES: u32 = 4;
/// In a scripted model each call brings many steps. A mark in a scenario has so many tries in all.
const SCRIPTED_HORIZON: usize = 4_096;
const MAX_LONG_TRIES: u32 = 48;

pub struct Evidence {
    hits: Vec<u64>,
    confirmed: Vec<bool>,
    long_tries: Vec<u32>,
}

impl Evidence {
    pub(crate) fn new(model: &Model) -> Self {
        let count = model.marks.len();
        Evidence { hits: vec![0; count], confirmed: vec![false; count], long_tries: vec![0; count] }
    }

    /// How many accepted steps are known to have passed the mark.
    pub fn hits(&self, mark: MarkId) -> u64 {
        self.hits[mark.index()]
    }

    pub fn is_confirmed(&self, mark: MarkId) -> bool {
        self.confirmed[mark.index()]
    }

    /// Takes in the accepted part of a pruned trial, and gives the marks that it confirms first.
    pub(crate) fn credit(
        &mut self,
        machine: &Machine,
        survey: &Survey,
        trial: &Trial,
    ) -> Vec<MarkId> {
        let mut witness = Witness { machine, survey, trial, shadow: Oracle::new(machine) };
        let mut tries = vec![0; self.hits.len()];
        let mut newly = Vec::new();
        let has_started = !(trial.exchanges.is_empty() && trial.ending.is_some());
        for exchange in
            has_started.then_some(None).into_iter().chain((0..trial.settled(machine)).map(Some))
        {
            for mark in trial.hits(exchange) {
                self.hits[mark.index()] += 1;
                if self.is_confirmed(mark)
                    || tries[mark.index()] >= MAX_TRIES
                    || self.long_tries[mark.index()] >= MAX_LONG_TRIES
                {
                    continue;
                }
                let Some(confirms) = witness.confirms(exchange, mark) else { continue };
                tries[mark.index()] += 1;
                self.long_tries[mark.index()] += u32::from(machine.model.is_in_script(mark));
                // What shows an effect also shows that the places around it were passed.
                let is_effect = machine.model.state_write(mark).is_some();
                let shown =
                    machine.model.enclosing(mark).take(if is_effect { usize::MAX } else { 1 });
                for mark in shown.filter(|_| confirms) {
                    newly.extend(
                        (!std::mem::replace(&mut self.confirmed[mark.index()], true))
                            .then_some(mark),
                    );
                }
            }
        }
        newly
    }
}

/// Whether the mark is a tag with no assignment under it: it says that nothing happens.
pub(crate) fn asks_for_no_change(model: &Model, mark: MarkId) -> bool {
    let is_write = |inner: MarkId| matches!(model[inner].kind, MarkKind::Write(_));
    matches!(model[mark].kind, MarkKind::Tag(_))
        && !model.within(mark).any(is_write)
        && !model.is_in_script(mark)
}

struct Witness<'w> {
    machine: &'w Machine<'w>,
    survey: &'w Survey,
    trial: &'w Trial,
    shadow: Oracle<'w>,
}

impl Witness<'_> {
    /// The accepted exchanges after one, or after the initialisation.
    fn after(&self, exchange: Option<usize>) -> std::iter::Take<std::ops::Range<usize>> {
        let horizon = if self.machine.model.is_scripted() { SCRIPTED_HORIZON } else { HORIZON };
        (exchange.map_or(0, |at| at + 1)..self.trial.accepted()).take(horizon)
    }

    /// The results of an exchange that were seen.
    fn seen(&self, exchange: usize) -> impl Iterator<Item = VarId> {
        let exchange = &self.trial.exchanges[exchange];
        let results =
            self.machine.model[exchange.call.operation].results.iter().zip(&exchange.results);
        results.filter(|(_, value)| value.is_some()).map(|(&result, _)| result)
    }

    /// Whether a later result that was seen depends on a variable of interest.
    fn looks_at(&self, exchange: Option<usize>, of_interest: impl Fn(VarId) -> bool) -> bool {
        self.after(exchange).any(|at| {
            let operation = self.trial.exchanges[at].call.operation;
            self.seen(at).any(|result| {
                self.machine.model.sources_of(operation, result).into_iter().any(&of_interest)
            })
        })
    }

    /// `None` if this step was no occasion to confirm the mark.
    fn confirms(&mut self, exchange: Option<usize>, mark: MarkId) -> Option<bool> {
        let model = self.machine.model;
        if let Some(variable) = model.state_write(mark) {
            return self.shows_write(exchange, mark, variable);
        }
        // The system was seen to do just what the scenario says, up to the end of the call.
        let is_watched = |id: OperationId| {
            !model[id].is_by_test()
                || (!model.actors.is_empty()
                    && model[id].writes.is_empty()
                    && model[id].results.is_empty())
        };
        if model.is_in_script(mark) || model[mark].operation.is_some_and(is_watched) {
            return Some(!matches!(model[mark].kind, MarkKind::Internal(_)));
        }
        let seen: Vec<_> = exchange.into_iter().flat_map(|at| self.seen(at)).collect();
        let is_seen = |mark: MarkId| matches!(model[mark].kind, MarkKind::Write(result) if seen.contains(&result));
        if matches!(model[mark].kind, MarkKind::Write(_)) {
            // A call that throws its outcome has no other results, so the outcome stands for them.
            let mut beside = self
                .trial
                .marks(exchange)
                .into_iter()
                .filter(|&other| model[other].parent == model[mark].parent);
            return beside.any(is_seen).then_some(true);
        }
        let frame = model[mark].operation.map_or(&[][..], |operation| &model[operation].writes);
        let is_in_frame = |variable| frame.is_empty() || frame.contains(&variable);
        let is_answered = !seen.is_empty() || self.looks_at(exchange, is_in_frame);
        let needs_the_state = asks_for_no_change(model, mark) && !frame.is_empty();
        Some(
            (is_answered && !needs_the_state)
                || frame.iter().any(|&variable| self.shows_value(exchange, variable)),
        )
    }

    fn shows_write(
        &mut self,
        exchange: Option<usize>,
        mark: MarkId,
        variable: VarId,
    ) -> Option<bool> {
        let machine = self.machine;
        let ways = exchange.map_or(&[][..], |at| &self.trial.history.layers[at]);
        let changes = |from: &State, step: &Step| {
            step.marks.contains(&mark) && !machine.agree(from, &step.next, variable)
        };
        if !ways.is_empty() && ways.iter().all(|way| changes(&way.from, &way.step)) {
            let undone =
                ways.iter().map(|way| machine.with_value_from(&way.step.next, &way.from, variable));
            return Some(self.rules_out(exchange, variable, undone.collect()));
        }
        // Another value stands in for the old one where there is none, where no step changes the
        // variable here, and where the implementation was free to leave it as it was.
        let was_free = ways.first().is_some_and(|way| {
            let allowed = self.shadow.allowed_from(&way.from, &machine.call(&way.step));
            allowed.iter().any(|step| changes(&way.from, step))
        });
        let never_changes =
            matches!(self.survey.reach(mark), Reach::Found { effective: false, .. });
        (was_free || never_changes).then(|| self.shows_value(exchange, variable))
    }

    /// Whether the calls after an exchange contradict some other value of the variable.
    fn shows_value(&mut self, exchange: Option<usize>, variable: VarId) -> bool {
        let (machine, trial) = (self.machine, self.trial);
        let states: Vec<_> = match exchange {
            Some(at) => trial.history.layers[at].iter().map(|way| &way.step.next).collect(),
            None => trial.live_origins().map(|(state, _)| state).collect(),
        };
        let rivals = states
            .first()
            .map(|state| self.survey.rivals(machine, state, variable))
            .unwrap_or_default();
        if rivals.is_empty() {
            return self.looks_at(exchange, |other| other == variable);
        }
        rivals.iter().any(|rival| {
            let altered =
                states.iter().map(|state| machine.with_value_from(state, rival, variable));
            self.rules_out(exchange, variable, altered.collect())
        })
    }

    /// Whether the calls after an exchange contradict the system's being in one of these states,
    /// which are wrong in `variable`.
    fn rules_out(&mut self, exchange: Option<usize>, variable: VarId, states: Vec<State>) -> bool {
        let model = self.machine.model;
        let mut is_first_refusal = true;
        self.shadow.start(states, None);
        for at in self.after(exchange) {
            let (exchange, layer) = (&self.trial.exchanges[at], &self.trial.history.layers[at]);
            if self.shadow.candidates().contains(&layer[0].from) {
                return false;
            } else if exchange.is_by_test && !self.shadow.permits(&exchange.call) {
                let operation = exchange.call.operation;
                if !model[operation].is_query() {
                    return false;
                }
                // There the query has no answer, so a right one that rests on the variable shows
                // it. That is weaker than a wrong answer, and counts only where none can be had.
                let rests_on_it = self
                    .seen(at)
                    .any(|result| model.sources_of(operation, result).contains(&variable));
                let is_telling = |rival| {
                    let mut stepper = self.machine.stepper().sampling(BREADTH);
                    distinguish(&mut stepper, &layer[0].from, rival, |_| true).is_some()
                };
                if rests_on_it
                    && std::mem::take(&mut is_first_refusal)
                    && !self.shadow.candidates().first().is_some_and(is_telling)
                {
                    return true;
                }
                continue;
            }
            match self.shadow.observe(&exchange.call, &exchange.results) {
                Verdict::Accepted if self.shadow.violation().is_none() => {}
                Verdict::Accepted | Verdict::Refused => return !exchange.is_by_test,
                // The model is undefined there only beyond its `fails`, so it would not refuse.
                Verdict::Unknown(trouble) => {
                    return trouble.is_fault()
                        && model[exchange.call.operation].refusal(&exchange.results).is_some()
                        && self.shadow.candidates().len() == 1
                        && self.shadow.last().is_empty();
                }
                Verdict::Mismatch => return true,
            }
        }
        false
    }
}
