//! Finds a shortest sequence of calls that shows the same fault.

use std::ops::ControlFlow;
use std::time::Instant;

use hashbrown::{HashMap, HashSet};
use reqwright_coverage::{BREADTH, Bounds, Route, Tree, search};
use reqwright_engine::{Machine, State, Step};
use reqwright_model::{BreakdownKind, Call, Integer, MarkId, OperationId, Value};
use reqwright_oracle::{Lapse, places_of};

use crate::rig::{Rig, Watch};
use crate::trial::Trial;

/// How many calls each stage may make.
const MAX_CALLS: u64 = 15_000;
/// Up to this length, every two calls are also tried for dropping together.
const MAX_PAIRED: usize = 16;

/// What two deviations must share to count as the same.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Symptom {
    pub breakdown: Option<BreakdownKind>,
    /// The operation in which it shows; `None` for the reset.
    pub operation: Option<OperationId>,
    /// The marks of the last step that is not a query, or of the place in a scenario; `None` if any will do.
    pub marks: Option<Vec<MarkId>>,
}

impl Symptom {
    pub fn of(machine: &Machine, trial: &Trial) -> Option<Symptom> {
        let breakdown = trial.deviation()?.map(|breakdown| breakdown.kind);
        let (last, lapse) = (trial.exchanges.last(), trial.lapse().unwrap_or(Lapse::Result));
        let marks = match last.zip(trial.history.layers.last()) {
            Some((last, ways)) if lapse != Lapse::Result => {
                places_of(machine, lapse, last.call.operation, ways)
            }
            _ => trial.marks(trial.last_action(machine.model)),
        };
        let operation = last.map(|exchange| exchange.call.operation);
        Some(Symptom { breakdown, operation, marks: Some(marks) })
    }

    pub fn is_shown_by(&self, machine: &Machine, trial: &Trial) -> bool {
        Symptom::of(machine, trial).is_some_and(|other| {
            (other.breakdown, other.operation) == (self.breakdown, self.operation)
                && (self.marks.is_none() || other.marks == self.marks)
        })
    }
}

pub fn shrink(rig: &mut Rig, trial: Trial, symptom: &Symptom) -> Trial {
    let mut shrinker = Shrinker {
        watch: watch_for(rig, &trial, symptom),
        last_call: 0,
        began: Instant::now(),
        first_timeout: rig.tally.timeouts,
        rig,
        symptom,
        best: trial,
    };
    // Dropping calls is quick, and leaves the model's routes less to beat.
    let stages = [
        Shrinker::drop_calls,
        Shrinker::search_model,
        Shrinker::drop_calls,
        Shrinker::join_ticks,
        Shrinker::lower_together,
        Shrinker::simplify_arguments,
    ];
    for stage in stages {
        (shrinker.last_call, shrinker.began) =
            (shrinker.rig.tally.calls + MAX_CALLS, Instant::now());
        stage(&mut shrinker);
    }
    shrinker.best
}

/// The queries are left out if they hide the fault.
fn watch_for(rig: &mut Rig, trial: &Trial, symptom: &Symptom) -> Watch {
    let may_hide = rig.is_req() && symptom.breakdown != Some(BreakdownKind::Timeout);
    let (machine, recording) = (rig.machine, trial.recording());
    let mut shows = |watch| symptom.is_shown_by(machine, &rig.play(&recording, watch));
    if may_hide && !shows(Watch::EachStep) && shows(Watch::Never) {
        Watch::Never
    } else {
        Watch::EachStep
    }
}

struct Shrinker<'s, 'r> {
    watch: Watch,
    rig: &'s mut Rig<'r>,
    symptom: &'s Symptom,
    best: Trial,
    /// When the present stage must end, and when it began.
    last_call: u64,
    began: Instant,
    first_timeout: u32,
}

impl Shrinker<'_, '_> {
    fn is_spent(&self) -> bool {
        self.rig.tally.calls >= self.last_call
            || self.began.elapsed() > self.rig.patience
            || self.rig.tally.timeouts > self.first_timeout + 1
    }

    /// Keeps the trial of these calls if it shows the fault and is no longer than the best.
    fn attempt(&mut self, start: &State, calls: &[Call]) -> bool {
        if self.is_spent() {
            return false;
        }
        let trial = self.rig.replay(start, calls, self.watch);
        let is_better = self.symptom.is_shown_by(self.rig.machine, &trial)
            && trial.script().len() <= self.best.script().len();
        if is_better {
            self.best = trial;
        }
        is_better
    }

    /// Tries the model's shortest routes to the faulty branch, nearest first, and of routes that
    /// differ only by a renaming of members, one.
    fn search_model(&mut self) {
        let machine = self.rig.machine;
        let is_action = |call: &&Call| !machine.model[call.operation].is_query();
        let (start, length) =
            (self.best.start.clone(), self.best.script().iter().filter(is_action).count());
        let marks = self.symptom.marks.clone().unwrap_or_default();
        let starts: Vec<_> = self
            .best
            .live_origins()
            .map(|(state, _)| state.clone())
            .take(BREADTH as usize)
            .collect();
        if length > 0 && self.symptom.marks.is_none() && self.attempt(&start, &[]) {
            return;
        }
        let mut tried = HashSet::new();
        let visit = |tree: &Tree, node: usize, steps: &mut Vec<Step>| {
            if tree.depth(node) + 1 >= length || self.is_spent() {
                return ControlFlow::Break(());
            }
            let is_suspect = |step: &&Step| {
                !machine.model[step.operation].is_query()
                    && marks.iter().all(|mark| step.marks.contains(mark))
            };
            for last in steps.iter().filter(is_suspect) {
                let Route { steps, .. } = tree.route(node).then(last);
                let calls: Vec<_> = steps.iter().map(|step| machine.call(step)).collect();
                if tried.insert(up_to_renaming(&calls)) && self.attempt(&start, &calls) {
                    return ControlFlow::Break(());
                }
            }
            ControlFlow::Continue(())
        };
        // However the search ends, the best trial so far stands.
        let _ =
            search(&mut machine.stepper().sampling(BREADTH), starts, Bounds::SIDE_SEARCH, visit);
    }

    fn attempt_without(&mut self, dropped: impl Fn(usize) -> bool) -> bool {
        let (start, script) = (self.best.start.clone(), self.best.script());
        let kept =
            script.iter().enumerate().filter(|(at, _)| !dropped(*at)).map(|(_, call)| call.clone());
        self.attempt(&start, &kept.collect::<Vec<_>>()) && self.best.script().len() < script.len()
    }

    /// Drops the queries on the way, then runs of calls, single ones and pairs, until none can go.
    fn drop_calls(&mut self) {
        let droppable = |shrinker: &Self| shrinker.best.script().len().saturating_sub(1);
        let (model, script) = (self.rig.machine.model, self.best.script());
        let is_query_on_the_way =
            |at: usize| at + 1 < script.len() && model[script[at].operation].is_query();
        if (0..script.len()).any(is_query_on_the_way) {
            self.attempt_without(is_query_on_the_way);
        }
        loop {
            let before = droppable(self);
            let mut size = before.next_power_of_two();
            while size > 0 && !self.is_spent() {
                let mut at = 0;
                while at + size <= droppable(self) {
                    if !self.attempt_without(|other| (at..at + size).contains(&other)) {
                        at += size;
                    }
                }
                size /= 2;
            }
            let length = droppable(self);
            let mut pairs = (0..length).flat_map(|a| (0..a).map(move |b| (a, b)));
            let dropped_pair = length <= MAX_PAIRED
                && pairs.any(|(a, b)| self.attempt_without(|at| at == a || at == b));
            if !dropped_pair && length == before {
                return;
            }
        }
    }

    /// Makes one tick of two in a row.
    fn join_ticks(&mut self) {
        let Some(tick) = self.rig.machine.model.tick() else { return };
        for at in (1..self.best.script().len()).rev() {
            let (start, mut calls) = (self.best.start.clone(), self.best.script());
            if let Some([first, second]) = calls.get_mut(at - 1..=at)
                && [first.operation, second.operation] == [tick; 2]
                && let ([Value::Int(sum)], [Value::Int(more)]) =
                    (&mut first.arguments[..], &second.arguments[..])
            {
                *sum += more;
                calls.remove(at);
                self.attempt(&start, &calls);
            }
        }
    }

    /// Takes one amount off all positive numbers, for faults that depend on their differences.
    fn lower_together(&mut self) {
        let (start, mut calls) = (self.best.start.clone(), self.best.script());
        let arguments = calls.iter_mut().flat_map(|call| &mut call.arguments);
        let numbers: Vec<_> = arguments
            .filter_map(|argument| match argument {
                Value::Int(number) if *number > Integer::ONE => Some(number),
                _ => None,
            })
            .collect();
        let Some(amount) = numbers.iter().min().map(|least| &**least - Integer::ONE) else {
            return;
        };
        numbers.into_iter().for_each(|number| *number -= &amount);
        self.attempt(&start, &calls);
    }

    /// Tries lower members and smaller numbers in place of each value, wherever it is used.
    fn simplify_arguments(&mut self) {
        let mut at = 0;
        loop {
            let (start, script) = (self.best.start.clone(), self.best.script());
            let mut seen = HashSet::new();
            let mut values =
                script.iter().flat_map(|call| &call.arguments).filter(|value| seen.insert(*value));
            let Some(value) = values.nth(at).filter(|_| !self.is_spent()) else { return };
            let simplified = simpler(value).into_iter().any(|simple| {
                let mut calls = script.clone();
                let arguments = calls.iter_mut().flat_map(|call| &mut call.arguments);
                arguments
                    .filter(|argument| *argument == value)
                    .for_each(|argument| *argument = simple.clone());
                self.attempt(&start, &calls) && self.best.script() != script
            });
            at += usize::from(!simplified);
        }
    }
}

fn simpler(value: &Value) -> Vec<Value> {
    match value {
        Value::Member(carrier, index) => {
            (0..*index).take(4).map(|lower| Value::Member(*carrier, lower)).collect()
        }
        Value::Int(number) if !number.is_zero() => {
            let mut smaller = vec![
                0.into(),
                number.signum(),
                number / 2,
                number - number / 8,
                number - number.signum(),
            ];
            smaller.dedup();
            smaller.into_iter().filter(|other| other != number).map(Value::Int).collect()
        }
        _ => Vec::new(),
    }
}

/// The calls, with members numbered in the order in which they first come.
fn up_to_renaming(calls: &[Call]) -> Vec<Call> {
    let (mut calls, mut numbers) = (calls.to_vec(), HashMap::new());
    for argument in calls.iter_mut().flat_map(|call| &mut call.arguments) {
        if let Value::Member(carrier, index) = argument {
            let next = numbers.len() as u32;
            *index = *numbers.entry((*carrier, *index)).or_insert(next);
        }
    }
    calls
}
