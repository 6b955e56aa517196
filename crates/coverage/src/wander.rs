//! Random choice of steps that heads for what is new.

use std::hash::BuildHasher;

use fastrand::Rng;
use hashbrown::{DefaultHashBuilder, HashMap, HashSet};
use reqwright_engine::{Machine, State, Step, Stepper};
use reqwright_model::MarkId;

use crate::{BREADTH, Route, boundary};

/// How much likelier a step is for changing the state, and for never having been tried in it.
const CHANGE_BONUS: f64 = 4.0;
const NOVELTY_BONUS: f64 = 8.0;
/// A query with no parameters is mostly called anyway, to observe each step.
const PLAIN_QUERY_WEIGHT: f64 = 0.02;
/// Of how many operations the steps are offered at a time.
const MAX_OPERATIONS: usize = 64;
const MAX_TRIES: usize = 32;

pub struct Wanderer<'m> {
    pub random: Rng,
    stepper: Stepper<'m>,
    /// Hashes of each state with each call that has been made in it.
    tried: HashSet<u64>,
    hasher: DefaultHashBuilder,
    /// How much the present walk likes each branch.
    taste: HashMap<Vec<MarkId>, f64>,
}

impl<'m> Wanderer<'m> {
    pub fn new(machine: &'m Machine<'m>, seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        let stepper = machine.stepper().sampling(BREADTH).at_random(random.u64(..));
        Wanderer {
            random,
            stepper,
            tried: HashSet::new(),
            hasher: DefaultHashBuilder::default(),
            taste: HashMap::new(),
        }
    }

    /// Favours other branches from now on, so that some walks fill a collection and some drain it.
    pub fn change_taste(&mut self) {
        self.taste.clear();
    }

    /// A sample of the steps from a state.
    pub fn options(&mut self, state: &State) -> Vec<Step> {
        let mut operations: Vec<_> = self.stepper.machine.model.operation_ids().collect();
        self.random.shuffle(&mut operations);
        let (mut steps, mut enabled) = (Vec::new(), 0);
        for operation in operations {
            let mut own = Vec::new();
            let is_sampled = self.stepper.steps_of(operation, state, &mut own).is_some();
            if is_sampled && self.random.u8(..4) == 0 {
                let near = boundary::between(&mut self.stepper, &mut self.random, state, &own);
                own = if near.is_empty() { own } else { near };
            }
            enabled += usize::from(!own.is_empty());
            steps.append(&mut own);
            if enabled == MAX_OPERATIONS {
                break;
            }
        }
        steps
    }

    /// Draws from the steps until `take` takes one.
    pub fn choose<'s>(
        &mut self,
        state: &State,
        steps: &'s [Step],
        mut take: impl FnMut(&Step) -> bool,
    ) -> Option<&'s Step> {
        let key = |step: &Step| self.hasher.hash_one((state, step.operation, step.arguments()));
        let mut siblings = HashMap::<_, f64>::new();
        steps.iter().for_each(|step| *siblings.entry(&step.marks).or_default() += 1.0);
        let weigh = |step: &Step| {
            let liking = *self
                .taste
                .entry_ref(&step.marks[..])
                .or_insert_with(|| self.random.f64().powi(3) + 0.01);
            let operation = &self.stepper.machine.model[step.operation];
            let is_plain_query = operation.is_query() && operation.parameters.is_empty();
            let idle = if is_plain_query { PLAIN_QUERY_WEIGHT } else { 1.0 };
            let change = if step.next == *state { idle } else { CHANGE_BONUS };
            let novelty = if self.tried.contains(&key(step)) { 1.0 } else { NOVELTY_BONUS };
            liking * change * novelty / siblings[&step.marks]
        };
        let mut weights: Vec<_> = steps.iter().map(weigh).collect();
        for _ in 0..MAX_TRIES {
            let mut point = self.random.f64() * weights.iter().sum::<f64>();
            let at = weights.iter().position(|weight| {
                point -= weight;
                point < 0.0
            })?;
            if take(&steps[at]) {
                self.tried.insert(key(&steps[at]));
                return Some(&steps[at]);
            }
            weights[at] = 0.0;
        }
        None
    }
}

/// Drops steps from a route for as long as its last step is still `wanted`.
pub fn shorten(
    stepper: &mut Stepper,
    mut route: Route,
    wanted: impl Fn(&State, &Step) -> bool,
) -> Route {
    let mut work = 0..200_000;
    let mut size = route.steps.len().next_power_of_two();
    while size > 0 {
        let mut at = 0;
        while at + size < route.steps.len() {
            let mut shorter =
                Route { start: route.start.clone(), steps: route.steps[..at].to_vec() };
            let (last, middle) =
                route.steps[at + size..].split_last().expect("the last step stays");
            let mut like = |step: &Step, from: &State| {
                let mut steps = Vec::new();
                work.next().map(|_| stepper.steps_like(step, from, &mut steps));
                steps
            };
            for step in middle {
                let again = like(step, shorter.end());
                shorter.steps.extend(
                    again.iter().find(|other| other.marks == step.marks).or(again.first()).cloned(),
                );
            }
            match like(last, shorter.end()).iter().find(|step| wanted(shorter.end(), step)) {
                Some(step) => route = shorter.then(step),
                None if work.is_empty() => return route,
                None => at += size,
            }
        }
        size /= 2;
    }
    route
}
