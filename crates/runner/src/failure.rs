//! The distinct faults that a run has found.

use reqwright_model::{BreakdownKind, MarkId, Model};

use crate::Evidence;
use crate::blame::{Blame, blame};
use crate::rig::{Rig, Watch};
use crate::shrink::{Symptom, shrink};
use crate::trial::{Ending, Recording, Trial, passes};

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
        self.trial.position_of(&self.blame.marks)
    }

    pub(crate) fn prevents_start(&self) -> bool {
        self.blame.operation.is_none() && self.repeats
    }

    fn lies_on(&self, trial: &Trial) -> bool {
        self.blame.operation.is_none() || trial.position_of(&self.blame.marks).is_some()
    }

    /// Whether it is the other, or its shortest trial needs the other's branch, which spoils the
    /// state.
    fn may_follow_from(&self, other: &Failure) -> bool {
        let spoils_state =
            other.blamed_exchange().is_some_and(|at| at + 1 < other.trial.exchanges.len());
        let on_the_way = self.trial.position_of(&other.blame.marks);
        let is_same =
            self.blame.marks == other.blame.marks && self.breakdown() == other.breakdown();
        is_same
            || (spoils_state
                && self.trial.exchanges.iter().all(|it| it.is_by_test)
                && on_the_way.is_some()
                && on_the_way < self.blamed_exchange())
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
    past: Vec<Recording>,
}

impl Faults {
    /// The failure that a step with these marks would run into.
    pub fn blocking(&self, marks: &[MarkId]) -> Option<usize> {
        self.failures
            .iter()
            .position(|failure| failure.repeats && passes(marks, &failure.blame.marks))
    }

    pub fn remember(&mut self, trial: &Trial) {
        if self.known.is_empty() && !self.leaks_state {
            self.past.push(trial.full_recording());
        }
    }

    /// Examines a trial that deviated.
    pub fn hear(&mut self, rig: &mut Rig, trial: &Trial, test: Option<usize>) -> Hearing {
        let model = rig.machine.model;
        let (Some(symptom), Some(Ending::Deviation { after_calls, .. })) =
            (Symptom::of(rig.machine, trial), &trial.ending)
        else {
            unreachable!("only a trial that deviated is heard")
        };
        let is_alike = |(known, failure): &&(Symptom, usize)| {
            (*known == symptom && (model.is_scripted() || self.failures[*failure].lies_on(trial)))
                || (self.known.len() >= MAX_EXAMINED && known.operation == symptom.operation)
        };
        if let Some(&(_, failure)) = self.known.iter().find(is_alike) {
            return Hearing::Fault(failure);
        }
        if self.known.is_empty() && !self.leaks_state && self.is_leak(rig, trial, &symptom) {
            self.leaks_state = true;
            rig.strays.clear();
            return Hearing::StateLeaked;
        }
        let (trial, blame, repeats) = examine(rig, trial, &symptom);
        if blame.operation.is_some_and(|operation| model[operation].is_query()) && repeats {
            rig.muted.push(blame.marks.clone());
        }
        let failure =
            self.file(Failure { trial, blame, test, found_after_calls: *after_calls, repeats });
        self.known.push((symptom, failure));
        Hearing::Fault(failure)
    }

    /// Examines the deviations that replays have met and that no known failure accounts for.
    pub fn hear_strays(&mut self, rig: &mut Rig) {
        while let Some(stray) = rig.strays.pop() {
            let is_accounted_for = |failure: &Failure| {
                failure.lies_on(&stray) || failure.trial.last_marks() == stray.last_marks()
            };
            if self.known.len() < MAX_EXAMINED && !self.failures.iter().any(is_accounted_for) {
                let waiting = std::mem::take(&mut rig.strays);
                self.hear(rig, &stray, None);
                rig.strays = waiting;
            }
        }
    }

    /// Folds each failure that may follow from another into that one, which leaves its requirements
    /// suspected. Gives the new index of each failure.
    pub fn consolidate(&mut self, model: &Model, evidence: &Evidence) -> Vec<usize> {
        for Failure { blame, .. } in &mut self.failures {
            for other in std::mem::take(&mut blame.inseparable) {
                // A step whose writes were all seen to work elsewhere is the less likely culprit.
                let works = other
                    .marks
                    .iter()
                    .all(|&mark| model.state_write(mark).is_none() || evidence.is_confirmed(mark));
                if works { &mut blame.suspected } else { &mut blame.failed }.extend(other.failed);
            }
        }
        self.blame_shared_queries();
        let failures = &mut self.failures;
        let mut causes: Vec<_> = (0..failures.len()).collect();
        for at in (0..failures.len()).rev() {
            let is_cause = |&other: &usize| {
                other != at
                    && causes[other] == other
                    && failures[at].may_follow_from(&failures[other])
            };
            let Some(cause) = (0..failures.len()).find(is_cause) else { continue };
            causes.iter_mut().filter(|other| **other == at).for_each(|other| *other = cause);
            let Failure { blame, test, found_after_calls, .. } = failures[at].clone();
            let kept = &mut failures[cause];
            kept.blame.suspected.extend(blame.failed.into_iter().chain(blame.suspected));
            if found_after_calls < kept.found_after_calls {
                (kept.test, kept.found_after_calls) = (test, found_after_calls);
            }
        }
        let kept: Vec<_> = (0..failures.len()).filter(|&at| causes[at] == at).collect();
        *failures = kept.iter().map(|&at| failures[at].clone()).collect();
        causes.iter().map(|cause| kept.partition_point(|at| at < cause)).collect()
    }

    /// One faulty query is likelier than several faulty operations that only it can show.
    fn blame_shared_queries(&mut self) {
        let doubts = self.failures.iter().filter_map(|failure| {
            Some((failure.blame.operation, failure.blame.uncleared_query.as_ref()?.marks.clone()))
        });
        let doubts: Vec<_> = doubts.collect();
        for Failure { blame, .. } in &mut self.failures {
            let is_shared = |query: &mut Box<Blame>| {
                doubts.iter().any(|(operation, marks)| {
                    *operation != blame.operation && *marks == query.marks
                })
            };
            if let Some(query) = blame.uncleared_query.take_if(is_shared) {
                *blame = query.or_else(blame.clone());
            }
        }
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
        kept.blame.inseparable.extend(failure.blame.inseparable);
        kept.blame.suspected.extend(failure.blame.suspected);
        if failure.trial.exchanges.len() < kept.trial.exchanges.len() {
            kept.trial = failure.trial;
        }
        at
    }

    /// Whether the trial passes on a system that is loaded anew, and fails in just the same way
    /// after the earlier trials. If so, the system is loaded anew from now on.
    fn is_leak(&mut self, rig: &mut Rig, trial: &Trial, symptom: &Symptom) -> bool {
        let (machine, recording) = (rig.machine, trial.full_recording());
        if self.past.is_empty()
            || symptom.breakdown == Some(BreakdownKind::Timeout)
            || !rig.implementation.isolate(true)
        {
            return false;
        }
        let passes_alone =
            (0..REPEATS).all(|_| rig.play(&recording, Watch::Never).deviation().is_none());
        rig.begin(&trial.start);
        rig.implementation.isolate(false);
        let leaks = passes_alone && {
            self.past.iter().for_each(|earlier| drop(rig.play(earlier, Watch::Never)));
            let again = rig.play(&recording, Watch::Never);
            symptom.is_shown_by(machine, &again) && again.calls().len() == recording.calls.len()
        };
        rig.implementation.isolate(leaks);
        leaks
    }
}

/// A trial of these calls that shows the symptom. It may take several tries, since the
/// implementation may choose otherwise.
fn repeat(rig: &mut Rig, recording: &Recording, symptom: &Symptom) -> Option<Trial> {
    let machine = rig.machine;
    (0..REPEATS)
        .map(|_| rig.play(recording, Watch::Never))
        .find(|trial| symptom.is_shown_by(machine, trial))
}

/// The shortest trial with the symptom, its blame, and whether the fault repeats.
fn examine(rig: &mut Rig, first: &Trial, symptom: &Symptom) -> (Trial, Blame, bool) {
    let model = rig.machine.model;
    // A hang costs the whole timeout, so it is not waited for again just to see it repeat.
    let is_hang = symptom.breakdown == Some(BreakdownKind::Timeout);
    let repeats = is_hang || repeat(rig, &first.full_recording(), symptom).is_some();
    if model.is_scripted() {
        let (trial, blame) = crate::script::examine(rig, first, symptom);
        return (trial, blame, repeats);
    }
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
    } else if let Some(bare) = repeat(rig, &trial.recording(), &symptom) {
        trial = bare;
    } else if repeats {
        trial = drop_queries(rig, trial, &symptom);
        blame = meddling_query(rig, &trial, &symptom).unwrap_or(blame);
    }
    (trial, blame, repeats)
}

/// For a fault that needs some of the queries on the way: drops the others.
fn drop_queries(rig: &mut Rig, mut trial: Trial, symptom: &Symptom) -> Trial {
    const MAX_TRIED: usize = 100;
    for at in (0..trial.exchanges.len().saturating_sub(1)).rev().take(MAX_TRIED) {
        let mut calls = trial.calls();
        if at + 1 < calls.len() && rig.machine.model[calls.remove(at).operation].is_query() {
            trial =
                repeat(rig, &Recording { calls, ..trial.recording() }, symptom).unwrap_or(trial);
        }
    }
    trial
}

/// A query without which the same calls go right, and which must therefore change something.
fn meddling_query(rig: &mut Rig, trial: &Trial, symptom: &Symptom) -> Option<Blame> {
    let (model, calls) = (rig.machine.model, trial.calls());
    let is_steady = (0..REPEATS * 2)
        .all(|_| symptom.is_shown_by(rig.machine, &rig.replay(&trial.start, &calls, Watch::Never)));
    let mut queries = (0..calls.len().saturating_sub(1))
        .rev()
        .filter(|&at| is_steady && model[calls[at].operation].is_query());
    let meddles = |&at: &usize| {
        let without =
            rig.replay(&trial.start, &[&calls[..at], &calls[at + 1..]].concat(), Watch::Never);
        without.ending.is_none() && without.exchanges.len() + 1 == calls.len()
    };
    queries.find(meddles).map(|at| crate::blame::on(rig, trial, Some(at), &[]))
}
