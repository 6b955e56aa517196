//! The calls that show what state a system is in.

use std::collections::VecDeque;

use hashbrown::HashSet;
use reqwright_engine::{State, Step, Stepper};

/// How many queries, and how many calls of each, are made after a step.
const MAX_QUERIES: usize = 16;
const MAX_CALLS: usize = 8;
/// How many steps the search for a distinguishing sequence compares.
const MAX_COMPARISONS: usize = 20_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Thoroughness {
    /// For people to read: of a query with parameters, the calls whose answers the step changed.
    Brief,
    /// Also calls whose answers should not have changed, starting from a different one each time.
    Full { turn: usize },
}

impl Thoroughness {
    fn turn(self) -> usize {
        match self {
            Thoroughness::Brief => 0,
            Thoroughness::Full { turn } => turn,
        }
    }
}

/// Calls of queries in `state`, to which the step `last` led from the state that comes with it.
pub fn queries_after(
    stepper: &mut Stepper,
    state: &State,
    last: Option<(&State, &Step)>,
    thoroughness: Thoroughness,
) -> Vec<Step> {
    let model = stepper.machine.model;
    let (mut chosen, mut calls, mut earlier) = (Vec::new(), Vec::new(), Vec::new());
    let machine = stepper.machine;
    let mut queries: Vec<_> = model
        .operation_ids()
        .filter(|&id| model[id].is_query() && !machine.reads(id).is_empty())
        .collect();
    if queries.len() > MAX_QUERIES {
        let written = last.map_or(&[][..], |(_, step)| &model[step.operation].writes);
        let offset = thoroughness.turn().wrapping_mul(MAX_QUERIES) % queries.len();
        queries.rotate_left(offset);
        queries.sort_by_key(|&id| {
            !machine.reads(id).iter().any(|variable| written.contains(variable))
        });
        queries.truncate(MAX_QUERIES);
    }
    for query in queries {
        stepper.steps_of(query, state, &mut calls);
        if model[query].parameters.is_empty() {
            chosen.extend(calls.drain(..).take(1));
            continue;
        }
        let offset = thoroughness.turn().wrapping_mul(MAX_CALLS) % calls.len().max(1);
        calls.rotate_left(offset);
        earlier.clear();
        if last.and_then(|(before, _)| stepper.steps_of(query, before, &mut earlier)).is_some() {
            add_calls_of(stepper, &earlier, state, &mut calls);
        }
        let old_answers: HashSet<_> =
            earlier.iter().map(|call| (call.arguments(), call.results())).collect();
        let is_changed = |call: &Step| {
            last.is_some() && !old_answers.contains(&(call.arguments(), call.results()))
        };
        let is_related = |call: &Step| {
            last.is_some_and(|(_, step)| {
                call.arguments().iter().any(|word| step.arguments().contains(word))
            })
        };
        calls.sort_by_cached_key(|call| (!is_changed(call), !is_related(call)));
        let wanted = match thoroughness {
            Thoroughness::Brief => {
                calls.iter().filter(|call| is_changed(call)).count().clamp(1, MAX_CALLS / 2)
            }
            Thoroughness::Full { .. } => MAX_CALLS,
        };
        let mut asked = HashSet::new();
        chosen.extend(
            calls.drain(..).filter(|call| asked.insert(call.arguments().to_vec())).take(wanted),
        );
    }
    chosen
}

/// Adds the steps from `state` that make the calls of `others`. A sample follows the values in its
/// state, so it lacks those that only another state has.
fn add_calls_of(stepper: &mut Stepper, others: &[Step], state: &State, steps: &mut Vec<Step>) {
    let made: HashSet<_> =
        steps.iter().map(|step| (step.operation, step.arguments().to_vec())).collect();
    for other in
        others.iter().filter(|other| !made.contains(&(other.operation, other.arguments().to_vec())))
    {
        stepper.steps_like(other, state, steps);
    }
}

/// A shortest sequence of steps from `state` whose last results could not come about from `rival`,
/// although every call is permitted there too. It takes only `usable` steps.
pub fn distinguish(
    stepper: &mut Stepper,
    state: &State,
    rival: &State,
    usable: impl Fn(&Step) -> bool,
) -> Option<Vec<Step>> {
    let model = stepper.machine.model;
    let mut queue = VecDeque::from([(state.clone(), vec![rival.clone()], Vec::new())]);
    let (mut seen, mut steps, mut answers) = (HashSet::new(), Vec::new(), Vec::new());
    let mut comparisons = 0..MAX_COMPARISONS;
    while let Some((state, rivals, path)) = queue.pop_front() {
        if stepper.steps(&state, &mut steps).is_some() {
            answers.clear();
            stepper.steps(&rivals[0], &mut answers);
            add_calls_of(stepper, &answers, &state, &mut steps);
        }
        steps.sort_by_key(|step: &Step| !model[step.operation].is_query());
        for step in steps.drain(..).filter(&usable) {
            comparisons.next()?;
            answers.clear();
            let mut is_permitted = |rival| {
                let before = answers.len();
                stepper.steps_like(&step, rival, &mut answers).is_none() && answers.len() > before
            };
            if !rivals.iter().all(&mut is_permitted) {
                continue;
            }
            let alike = answers.iter().filter(|answer| answer.results() == step.results());
            let mut distinct = HashSet::new();
            let rivals: Vec<_> = alike
                .filter(|answer| distinct.insert(&answer.next))
                .map(|answer| answer.next.clone())
                .collect();
            let longer = || path.iter().chain([&step]).cloned().collect::<Vec<_>>();
            if rivals.is_empty() {
                return Some(longer());
            } else if !rivals.contains(&step.next)
                && seen.insert((step.next.clone(), rivals.clone()))
            {
                queue.push_back((step.next.clone(), rivals, longer()));
            }
        }
    }
    None
}
