//! What the trials have confirmed, mark by mark.
//!
//! A mark is confirmed only by an observation that could have contradicted it. For an assignment
//! to a variable, that means that the calls after it would not have been accepted, had the
//! variable kept its old value.

use reqwright_coverage::{Reach, Survey};
use reqwright_engine::{Machine, State};
use reqwright_model::{MarkId, MarkKind, Model, VarId};
use reqwright_oracle::{Oracle, Verdict};

use crate::rig::Trial;

/// How many calls after an assignment may show it, and how many tries each mark has in a trial.
const HORIZON: usize = 256;
const MAX_TRIES: u32 = 4;

pub struct Evidence {
    hits: Vec<u64>,
    confirmed: Vec<bool>,
}

impl Evidence {
    pub(crate) fn new(model: &Model) -> Self {
        Evidence { hits: vec![0; model.marks.len()], confirmed: vec![false; model.marks.len()] }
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
            has_started.then_some(None).into_iter().chain((0..trial.accepted()).map(Some))
        {
            for mark in trial.marks(exchange) {
                self.hits[mark.index()] += 1;
                if self.is_confirmed(mark) || tries[mark.index()] >= MAX_TRIES {
                    continue;
                }
                let Some(confirms) = witness.confirms(exchange, mark) else { continue };
                tries[mark.index()] += 1;
                self.confirmed[mark.index()] = confirms;
                newly.extend(
                    (confirms && crate::standing::counts(machine.model, mark)).then_some(mark),
                );
            }
        }
        newly
    }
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
        (exchange.map_or(0, |at| at + 1)..self.trial.accepted()).take(HORIZON)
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
        let mut seen = exchange.into_iter().flat_map(|at| self.seen(at));
        if let MarkKind::Write(result) = model[mark].kind {
            return seen.any(|other| other == result).then_some(true);
        }
        let frame = model[mark].operation.map_or(&[][..], |operation| &model[operation].writes);
        Some(
            seen.next().is_some()
                || self
                    .looks_at(exchange, |variable| frame.is_empty() || frame.contains(&variable)),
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
        if !ways.is_empty()
            && ways.iter().all(|way| !machine.agree(&way.from, &way.step.next, variable))
        {
            let undone =
                ways.iter().map(|way| machine.with_value_from(&way.step.next, &way.from, variable));
            return Some(self.rules_out(exchange, undone.collect()));
        }
        // Where no step changes the variable here, or there is no old value, another value will do.
        let Reach::Found { effective: false, .. } = self.survey.reach(mark) else { return None };
        let states: Vec<_> = match exchange {
            Some(_) => ways.iter().map(|way| &way.step.next).collect(),
            None => self.trial.live_origins().map(|(state, _)| state).collect(),
        };
        let rivals = self.survey.rivals(machine, states.first()?, variable);
        if rivals.is_empty() {
            return Some(self.looks_at(exchange, |other| other == variable));
        }
        Some(rivals.iter().any(|rival| {
            self.rules_out(
                exchange,
                states
                    .iter()
                    .map(|state| machine.with_value_from(state, rival, variable))
                    .collect(),
            )
        }))
    }

    /// Whether the calls after an exchange contradict the system's being in one of these states.
    fn rules_out(&mut self, exchange: Option<usize>, states: Vec<State>) -> bool {
        self.shadow.start(states, None);
        for at in self.after(exchange) {
            let (exchange, layer) = (&self.trial.exchanges[at], &self.trial.history.layers[at]);
            // Where a precondition is broken, an implementation may do anything, the right thing too.
            if self.shadow.candidates().contains(&layer[0].from)
                || !self.shadow.permits(&exchange.call)
            {
                return false;
            }
            match self.shadow.observe(&exchange.call, &exchange.results) {
                Verdict::Accepted => {}
                verdict => return matches!(verdict, Verdict::Mismatch),
            }
        }
        false
    }
}
