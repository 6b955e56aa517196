//! The steps that are open from a few states at once.
//!
//! Scenarios may split a state before anything shows which way they go, so whoever follows a model
//! keeps each state that agrees with what has happened.

use std::collections::HashSet;

use fastrand::Rng;
use reqwright_engine::{Machine, State, Step, Stepper, Trouble};
use reqwright_model::{Call, Model, Value};

/// How many values of a choice are looked at.
const BREADTH: u64 = 16;
const MOST_CHEAP_CALLS: usize = 8;

pub fn is_violation(model: &Model, step: &Step) -> bool {
    model.violation_in(&step.marks).is_some()
}

/// Picks an operation, then a way through it, and then a step, so that one with many arguments
/// does not crowd out the others.
pub fn pick_step<'s>(steps: &'s [Step], random: &mut Rng) -> Option<&'s Step> {
    let all: Vec<_> = steps.iter().collect();
    let of_operation = random.choice(grouped(&all, |step| step.operation))?;
    let of_way = random.choice(grouped(&of_operation, |step| step.marks.clone()))?;
    random.choice(of_way)
}

/// In order of first appearance.
pub(crate) fn grouped<'s, K: Eq + std::hash::Hash>(
    steps: &[&'s Step],
    key: impl Fn(&'s Step) -> K,
) -> Vec<Vec<&'s Step>> {
    let (mut groups, mut places) = (Vec::<Vec<_>>::new(), std::collections::HashMap::new());
    for &step in steps {
        let place = *places.entry(key(step)).or_insert(groups.len());
        groups.resize(groups.len().max(place + 1), Vec::new());
        groups[place].push(step);
    }
    groups
}

pub(crate) fn by_call(steps: &[Step]) -> Vec<Vec<&Step>> {
    grouped(&steps.iter().collect::<Vec<_>>(), |step| (step.operation, step.arguments()))
}

pub(crate) fn next_states<'s>(steps: impl IntoIterator<Item = &'s Step>) -> Vec<State> {
    let mut seen = HashSet::new();
    let states = steps.into_iter().map(|step| &step.next);
    states.filter(|&state| seen.insert(state)).cloned().collect()
}

/// Finds steps in a random sample, and among all only if the sample has none.
pub(crate) struct Moves<'m> {
    sample: Stepper<'m>,
    one_order: Stepper<'m>,
    /// How many more lists are to have one order only.
    debt: usize,
    exact: Stepper<'m>,
}

impl<'m> Moves<'m> {
    pub fn new(machine: &'m Machine<'m>, seed: u64) -> Self {
        Self {
            sample: machine.stepper().sampling(BREADTH).at_random(seed),
            one_order: machine.stepper().sampling(BREADTH).at_random(seed).in_one_order(),
            debt: 0,
            exact: machine.stepper(),
        }
    }

    /// Listing every order is slow where there are many, so after a long list some have only one.
    pub fn all(&mut self, states: &[State]) -> Result<Vec<Step>, Trouble> {
        let first = if self.debt > 0 { &mut self.one_order } else { &mut self.sample };
        let steps =
            Self::find([first, &mut self.exact], states, |it, state, out| it.steps(state, out))?;
        let model = self.exact.machine.model;
        let calls =
            by_call(&steps).iter().filter(|it| !model[it[0].operation].is_by_test()).count();
        self.debt = self.debt.checked_sub(1).unwrap_or(calls.saturating_sub(MOST_CHEAP_CALLS));
        Ok(steps)
    }

    pub fn of_call(
        &mut self,
        call: &Call,
        seen: &[Value],
        states: &[State],
    ) -> Result<Vec<Step>, Trouble> {
        let seen: Vec<_> = seen.iter().cloned().map(Some).collect();
        Self::find([&mut self.sample, &mut self.exact], states, |stepper, state, out| {
            stepper.steps_for(call, &seen, state, out)
        })
    }

    /// A trouble counts only if it leaves no step.
    fn find(
        steppers: [&mut Stepper<'m>; 2],
        states: &[State],
        ask: impl Fn(&mut Stepper, &State, &mut Vec<Step>) -> Option<Trouble>,
    ) -> Result<Vec<Step>, Trouble> {
        let (mut steps, mut trouble) = (Vec::new(), None);
        for stepper in steppers {
            let troubles = states.iter().filter_map(|state| ask(stepper, state, &mut steps));
            trouble = troubles.max_by_key(Trouble::is_fault);
            if !steps.is_empty() || trouble.is_none() {
                return Ok(steps);
            }
        }
        trouble.map_or(Ok(steps), Err)
    }
}
