//! The record of what happened from one reset to the next.

use reqwright_coverage::Phase;
use reqwright_engine::{Machine, State, Trouble};
use reqwright_model::{Breakdown, Call, MarkId, Model, RequirementId, Results, Span, Value, VarId};
use reqwright_oracle::{History, Lapse, Transition, common_marks};

use crate::script::Answer;

#[derive(Clone, Debug)]
pub struct Exchange {
    pub call: Call,
    /// Empty after a breakdown.
    pub results: Results,
    /// `None` for a query that the rig added, to look at the effect of a step.
    pub phase: Option<Phase>,
    /// If not, it is a request, a signal or a return.
    pub is_by_test: bool,
}

impl Exchange {
    pub(crate) fn by_system(call: Call, results: Results) -> Exchange {
        Exchange { call, results, phase: None, is_by_test: false }
    }
}

/// All that it takes to run a trial again.
#[derive(Clone, Debug)]
pub(crate) struct Recording {
    pub start: State,
    pub calls: Vec<Call>,
    pub answers: Vec<Answer>,
}

#[derive(Clone, Debug)]
pub enum Ending {
    /// The implementation did what the model does not allow: in the last exchange, or with none in
    /// the reset. It has a lapse or a breakdown.
    Deviation { lapse: Option<Lapse>, breakdown: Option<Breakdown>, after_calls: u64 },
    /// The oracle cannot judge any further.
    Unknown(Trouble),
    /// The model is in a state that breaks this `check` of an operation.
    BrokenCheck(MarkId),
    /// The model is in this state, which breaks this conjunct of its invariant.
    BrokenInvariant(Span, Vec<RequirementId>),
}

#[derive(Clone, Debug)]
pub struct Trial {
    /// The initial state from which `given` was taken.
    pub start: State,
    pub given: Vec<(VarId, Value)>,
    /// The initial states that agree with `given`, each with the marks of a way to it.
    pub(crate) origins: Vec<(State, Vec<MarkId>)>,
    pub exchanges: Vec<Exchange>,
    /// Those that the stand-ins gave.
    pub(crate) answers: Vec<Answer>,
    /// A layer for each exchange. That of a deviation has the steps that the model allowed.
    pub history: History,
    /// Where the probes of operations begin among the marks.
    pub(crate) first_probe: Option<MarkId>,
    /// Why it ended early.
    pub ending: Option<Ending>,
}

impl Trial {
    /// If it deviated: its breakdown, or `None` for wrong results.
    pub fn deviation(&self) -> Option<Option<&Breakdown>> {
        match &self.ending {
            Some(Ending::Deviation { breakdown, .. }) => Some(breakdown.as_ref()),
            _ => None,
        }
    }

    pub fn lapse(&self) -> Option<Lapse> {
        match self.ending {
            Some(Ending::Deviation { lapse, .. }) => lapse,
            _ => None,
        }
    }

    pub(crate) fn shows_model_fault(&self) -> bool {
        match &self.ending {
            Some(Ending::Unknown(trouble)) => trouble.is_fault(),
            ending => matches!(ending, Some(Ending::BrokenInvariant(..) | Ending::BrokenCheck(_))),
        }
    }

    /// How many exchanges the oracle accepted.
    pub(crate) fn accepted(&self) -> usize {
        self.history.layers.len().saturating_sub(self.deviation().is_some().into())
    }

    /// How many of those lie in calls that returned as they should.
    pub(crate) fn settled(&self, machine: &Machine) -> usize {
        let is_closed =
            |ways: &Vec<_>| ways.iter().all(|way: &Transition| !machine.is_open(&way.step.next));
        self.history.layers[..self.accepted()].iter().rposition(is_closed).map_or(0, |at| at + 1)
    }

    pub(crate) fn keep_accepted(&mut self) {
        let accepted = self.accepted();
        self.exchanges.truncate(accepted);
        self.history.layers.truncate(accepted);
        self.ending = None;
    }

    /// Drops the queries that the rig added, but for a last one.
    pub(crate) fn keep_script(&mut self) {
        for at in (0..self.exchanges.len().saturating_sub(1)).rev() {
            if self.exchanges[at].phase.is_none() {
                self.exchanges.remove(at);
                self.history.layers.remove(at);
            }
        }
    }

    /// The initial states that the exchanges have not ruled out.
    pub(crate) fn live_origins(&self) -> impl Iterator<Item = &(State, Vec<MarkId>)> {
        let first = self.history.layers.first();
        let alive: hashbrown::HashSet<_> =
            first.into_iter().flatten().map(|transition| &transition.from).collect();
        self.origins.iter().filter(move |(state, _)| alive.is_empty() || alive.contains(state))
    }

    /// The marks that an exchange is known to have hit, or with `None` the initialisation.
    pub fn hits(&self, exchange: Option<usize>) -> Vec<MarkId> {
        match exchange {
            Some(at) => common_marks(self.history.layers[at].iter().map(|way| &way.step.marks[..])),
            None => common_marks(self.live_origins().map(|(_, marks)| &marks[..])),
        }
    }

    /// Those of them that say which branch it took, by which faults are told apart.
    pub fn marks(&self, exchange: Option<usize>) -> Vec<MarkId> {
        let mut marks = self.hits(exchange);
        marks.retain(|&mark| self.first_probe.is_none_or(|first| mark < first));
        marks
    }

    pub(crate) fn last_marks(&self) -> Vec<MarkId> {
        self.marks(self.history.layers.len().checked_sub(1))
    }

    /// The exchanges that take a branch.
    pub(crate) fn positions_of(&self, branch: &[MarkId]) -> impl DoubleEndedIterator<Item = usize> {
        (0..self.history.layers.len()).filter(move |&at| passes(&self.marks(Some(at)), branch))
    }

    /// The last of them.
    pub(crate) fn position_of(&self, branch: &[MarkId]) -> Option<usize> {
        self.positions_of(branch).next_back()
    }

    /// Whether an exchange is a call by the test, and no query.
    pub(crate) fn is_action(&self, model: &Model, at: usize) -> bool {
        self.exchanges[at].is_by_test && !model[self.exchanges[at].call.operation].is_query()
    }

    pub(crate) fn last_action(&self, model: &Model) -> Option<usize> {
        (0..self.exchanges.len()).rfind(|&at| self.is_action(model, at))
    }

    /// The calls that were chosen, without the queries that the rig added.
    pub(crate) fn script(&self) -> Vec<Call> {
        let last = self.exchanges.iter().rposition(|exchange| exchange.is_by_test);
        let chosen = self
            .exchanges
            .iter()
            .enumerate()
            .filter(|(at, exchange)| exchange.phase.is_some() || Some(*at) == last);
        chosen.map(|(_, exchange)| exchange.call.clone()).collect()
    }

    pub(crate) fn calls(&self) -> Vec<Call> {
        self.exchanges.iter().filter(|it| it.is_by_test).map(|it| it.call.clone()).collect()
    }

    /// Of the calls that were chosen.
    pub(crate) fn recording(&self) -> Recording {
        Recording { start: self.start.clone(), calls: self.script(), answers: self.answers.clone() }
    }

    /// Of all the calls.
    pub(crate) fn full_recording(&self) -> Recording {
        Recording { calls: self.calls(), ..self.recording() }
    }
}

/// Whether a step with these marks takes the branch that has those.
pub(crate) fn passes(marks: &[MarkId], branch: &[MarkId]) -> bool {
    !branch.is_empty() && branch.iter().rev().all(|mark| marks.contains(mark))
}

pub(crate) fn passes_any(marks: &[MarkId], branches: &[Vec<MarkId>]) -> bool {
    branches.iter().any(|branch| passes(marks, branch))
}
