//! The distinct faults that a run has found.

use reqwright_engine::State;
use reqwright_model::{BreakdownKind, Call, MarkId};

use crate::blame::{Blame, blame};
use crate::rig::{Ending, Rig, Trial, Watch};
use crate::shrink::{Symptom, shrink};

/// How often a failing sequence is tried again before it is said not to repeat.
const REPEATS: usize = 3;
/// Deviations after this many are put down to the first failure of their operation, unexamined.
const MAX_EXAMINED: usize = 200;

#[derive(Clone, Debug)]
pub struct Failure {
    /// The shortest trial found that shows it.
    pub trial: Trial,
    pub blame: Blame,
    /// The index of the test in which it first showed; `None` for a walk.
    pub test: Option<usize>,
    pub found_after_calls: u64,
    pub repeats: bool,
}

impl Failure {
    /// The index of the exchange at fault; `None` for the initialisation.
    pub fn blamed_exchange(&self) -> Option<usize> {
        self.trial
            .exchanges
            .iter()
            .rposition(|exchange| Some(exchange.call.operation) == self.blame.operation)
    }

    pub(crate) fn prevents_start(&self) -> bool {
        self.blame.operation.is_none() && self.repeats
    }

    fn breakdown(&self) -> Option<BreakdownKind> {
        self.trial.deviation().flatten().map(|breakdown| breakdown.kind)
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Hearing {
    /// It is the failure with this index.
    Fault(usize),
    /// It came from state that earlier tests left behind, and the test is to be run again.
    StateLeaked,
}

#[derive(Default)]
pub struct Faults {
    pub failures: Vec<Failure>,
    pub leaks_state: bool,
    /// Each symptom that has been examined, and its failure.
    known: Vec<(Symptom, usize)>,
    /// The trials before the first deviation.
    past: Vec<(State, Vec<Call>)>,
}

impl Faults {
    /// The failure that a step with these marks would run into.
    pub fn blocking(&self, marks: &[MarkId]) -> Option<usize> {
        self.failures.iter().position(|failure| {
            failure.repeats
                && !failure.blame.marks.is_empty()
                && failure.blame.marks.iter().all(|mark| marks.contains(mark))
        })
    }

    pub fn remember(&mut self, trial: &Trial) {
        if self.known.is_empty() && !self.leaks_state {
            self.past.push((trial.start.clone(), trial.calls()));
        }
    }

    /// Examines a trial that deviated.
    pub fn hear(&mut self, rig: &mut Rig, trial: &Trial, test: Option<usize>) -> Hearing {
        let model = rig.machine.model;
        let (Some(symptom), Some(Ending::Deviation { after_calls, .. })) =
            (Symptom::of(model, trial), &trial.ending)
        else {
            unreachable!("only a trial that deviated is heard")
        };
        let is_alike = |(known, _): &&(Symptom, usize)| {
            *known == symptom
                || (self.known.len() >= MAX_EXAMINED && known.operation == symptom.operation)
        };
        if let Some(&(_, failure)) = self.known.iter().find(is_alike) {
            return Hearing::Fault(failure);
        }
        if self.known.is_empty() && !self.leaks_state && self.is_leak(rig, trial, &symptom) {
            self.leaks_state = true;
            return Hearing::StateLeaked;
        }
        let (trial, blame, repeats) = examine(rig, trial, &symptom);
        if blame.operation.is_some_and(|operation| model[operation].is_query()) && repeats {
            rig.muted.extend(blame.operation);
        }
        let failure =
            self.file(Failure { trial, blame, test, found_after_calls: *after_calls, repeats });
        self.known.push((symptom, failure));
        Hearing::Fault(failure)
    }

    /// Adds a failure, or merges it with one of the same kind in the same branch.
    fn file(&mut self, failure: Failure) -> usize {
        let same = self.failures.iter().position(|other| {
            other.blame.marks == failure.blame.marks && other.breakdown() == failure.breakdown()
        });
        let Some(at) = same else {
            self.failures.push(failure);
            return self.failures.len() - 1;
        };
        let kept = &mut self.failures[at];
        kept.blame.failed.extend(failure.blame.failed);
        kept.blame.suspected.extend(failure.blame.suspected);
        if failure.trial.exchanges.len() < kept.trial.exchanges.len() {
            kept.trial = failure.trial;
        }
        at
    }

    /// Whether the trial passes on a system that is loaded anew, and fails in just the same way
    /// after the earlier trials. If so, the system is loaded anew from now on.
    fn is_leak(&mut self, rig: &mut Rig, trial: &Trial, symptom: &Symptom) -> bool {
        let (model, calls) = (rig.machine.model, trial.calls());
        if self.past.is_empty()
            || symptom.breakdown == Some(BreakdownKind::Timeout)
            || !rig.implementation.isolate(true)
        {
            return false;
        }
        let passes_alone = (0..REPEATS)
            .all(|_| rig.replay(&trial.start, &calls, Watch::Never).deviation().is_none());
        rig.begin(&trial.start);
        rig.implementation.isolate(false);
        let leaks = passes_alone && {
            self.past
                .iter()
                .for_each(|(start, calls)| drop(rig.replay(start, calls, Watch::Never)));
            let again = rig.replay(&trial.start, &calls, Watch::Never);
            symptom.is_shown_by(model, &again) && again.exchanges.len() == calls.len()
        };
        rig.implementation.isolate(leaks);
        leaks
    }
}

/// A trial of these calls that shows the symptom. It may take several tries, since the
/// implementation may choose otherwise.
fn repeat(
    rig: &mut Rig,
    start: &State,
    calls: &[Call],
    watch: Watch,
    symptom: &Symptom,
) -> Option<Trial> {
    let model = rig.machine.model;
    (0..REPEATS)
        .map(|_| rig.replay(start, calls, watch))
        .find(|trial| symptom.is_shown_by(model, trial))
}

/// The shortest trial with the symptom, its blame, and whether the fault repeats.
fn examine(rig: &mut Rig, first: &Trial, symptom: &Symptom) -> (Trial, Blame, bool) {
    let model = rig.machine.model;
    // A hang costs the whole timeout, so it is not waited for again just to see it repeat.
    let is_hang = symptom.breakdown == Some(BreakdownKind::Timeout);
    let repeats =
        is_hang || repeat(rig, &first.start, &first.calls(), Watch::Never, symptom).is_some();
    let mut trial = shrink(rig, first.clone(), symptom);
    let mut blame = blame(rig, &trial);
    let mut symptom = symptom.clone();
    if blame.operation == symptom.operation
        && symptom.operation.is_some_and(|id| model[id].is_query())
    {
        symptom.marks = None;
        trial = shrink(rig, trial, &symptom);
    }
    if is_hang {
        trial.keep_script();
    } else if let Some(bare) = repeat(rig, &trial.start, &trial.script(), Watch::Never, &symptom) {
        trial = bare;
    } else if let Some(meddling) = meddling_query(rig, &trial, &symptom) {
        blame = meddling;
    }
    (trial, blame, repeats)
}

/// For a fault that shows only when queries are called on the way: the query that changes things.
fn meddling_query(rig: &mut Rig, trial: &Trial, symptom: &Symptom) -> Option<Blame> {
    let (model, calls) = (rig.machine.model, trial.calls());
    let is_steady = (0..REPEATS * 2)
        .all(|_| symptom.is_shown_by(model, &rig.replay(&trial.start, &calls, Watch::Never)));
    let queries = (0..calls.len().saturating_sub(1))
        .rev()
        .filter(|&at| is_steady && model[calls[at].operation].is_query());
    queries.into_iter().find_map(|at| {
        let without = [&calls[..at], &calls[at + 1..]].concat();
        repeat(rig, &trial.start, &without, Watch::Never, symptom)
            .is_none()
            .then(|| crate::blame::on(rig, trial, Some(at), &[]))
    })
}
