//! Random walks that head for what is new.

use std::hash::BuildHasher;

use fastrand::Rng;
use hashbrown::{DefaultHashBuilder, HashMap, HashSet};
use reqwright_coverage::Phase;
use reqwright_engine::Step;
use reqwright_model::MarkId;

use crate::failure::Faults;
use crate::rig::{Rig, Trial};

/// Short walks come first, since they fail with little to shrink; long ones fill hidden counters.
const LENGTHS: [usize; 8] = [12, 24, 24, 48, 48, 96, 192, 512];
/// How much likelier a step is for changing the state, and for never having been tried in it.
const CHANGE_BONUS: f64 = 4.0;
const NOVELTY_BONUS: f64 = 8.0;

pub struct Walker {
    random: Rng,
    walks: usize,
    /// Hashes of each state with each call that has been made in it.
    tried: HashSet<u64>,
    hasher: DefaultHashBuilder,
}

impl Walker {
    pub fn new(seed: u64) -> Self {
        Walker {
            random: Rng::with_seed(seed),
            walks: 0,
            tried: HashSet::new(),
            hasher: DefaultHashBuilder::default(),
        }
    }

    pub fn walk(&mut self, rig: &mut Rig, faults: &Faults, last_call: u64) -> Trial {
        let initial = &rig.survey.initial;
        // The first and last starts have the extreme values of the constants.
        let start = [0, initial.len() - 1]
            .get(self.walks % 4)
            .copied()
            .unwrap_or_else(|| self.random.usize(..initial.len()));
        let mut trial = rig.begin(&initial[start].0);
        let length = LENGTHS[self.walks % LENGTHS.len()];
        self.walks += 1;
        // Each walk favours other branches, so that some fill a collection and some drain it.
        let mut taste = HashMap::new();
        let mut taken = 0;
        rig.observe(&mut trial);
        while taken < length
            && rig.calls < last_call
            && self.step(rig, faults, &mut trial, &mut taste)
        {
            rig.observe(&mut trial);
            taken += 1;
        }
        trial
    }

    fn step(
        &mut self,
        rig: &mut Rig,
        faults: &Faults,
        trial: &mut Trial,
        taste: &mut HashMap<Vec<MarkId>, f64>,
    ) -> bool {
        const MAX_TRIES: usize = 32;
        let model = rig.machine.model;
        let Some(state) = self.random.choice(rig.oracle.candidates()).cloned() else {
            return false;
        };
        let mut steps = Vec::new();
        for action in model.operation_ids().filter(|&id| !model[id].is_query()) {
            rig.stepper.steps_of(action, &state, &mut steps);
        }
        let faulty: Vec<_> =
            steps.iter().filter(|step| faults.blocking(&step.marks).is_some()).cloned().collect();
        steps.retain(|step| !faulty.iter().any(|other| other.same_call(step)));
        let key = |step: &Step| self.hasher.hash_one((&state, step.operation, step.arguments()));
        let mut siblings = HashMap::<_, f64>::new();
        steps.iter().for_each(|step| *siblings.entry(&step.marks).or_default() += 1.0);
        let weigh = |step: &Step| {
            let liking = *taste
                .entry_ref(&step.marks[..])
                .or_insert_with(|| self.random.f64().powi(3) + 0.01);
            let change = if step.next == state { 1.0 } else { CHANGE_BONUS };
            let novelty = if self.tried.contains(&key(step)) { 1.0 } else { NOVELTY_BONUS };
            liking * change * novelty / siblings[&step.marks]
        };
        let mut weights: Vec<_> = steps.iter().map(weigh).collect();
        for _ in 0..MAX_TRIES {
            let mut point = self.random.f64() * weights.iter().sum::<f64>();
            let Some(at) = weights.iter().position(|weight| {
                point -= weight;
                point < 0.0
            }) else {
                break;
            };
            if rig.call(trial, &rig.machine.call(&steps[at]), Some(Phase::Preamble)) {
                self.tried.insert(key(&steps[at]));
                return true;
            }
            weights[at] = 0.0;
        }
        false
    }
}
