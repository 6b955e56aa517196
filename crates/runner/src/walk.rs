//! Random walks on the implementation.

use reqwright_coverage::{Phase, Wanderer};
use reqwright_engine::Machine;

use crate::failure::Faults;
use crate::rig::Rig;
use crate::trial::Trial;

/// Short walks come first, since they fail with little to shrink. The second half of the calls goes
/// to walks that do not stop, which get to distant states and fill hidden counters.
const LENGTHS: [usize; 7] = [12, 24, 24, 48, 48, 96, 192];
/// A long walk favours other branches after this many steps.
const STRETCH: usize = 256;

pub struct Walker<'m> {
    wanderer: Wanderer<'m>,
    calls: std::ops::Range<u64>,
    walks: usize,
}

impl<'m> Walker<'m> {
    /// It walks while the rig's count of calls is in `calls`.
    pub fn new(machine: &'m Machine<'m>, seed: u64, calls: std::ops::Range<u64>) -> Self {
        Walker { wanderer: Wanderer::new(machine, seed), calls, walks: 0 }
    }

    pub fn walk(&mut self, rig: &mut Rig, faults: &Faults, in_time: impl Fn() -> bool) -> Trial {
        let initial = &rig.survey.initial;
        // The first and last starts have the extreme values of the constants.
        let extreme = [0, initial.len() - 1].get(self.walks % 4).copied();
        let start = extreme.unwrap_or_else(|| self.wanderer.random.usize(..initial.len()));
        let mut trial = rig.begin(&initial[start].0);
        let is_long = rig.tally.calls >= self.calls.start.midpoint(self.calls.end);
        let length = if is_long { usize::MAX } else { LENGTHS[self.walks % LENGTHS.len()] };
        self.walks += 1;
        rig.observe(&mut trial);
        for taken in 0..length {
            if taken % STRETCH == 0 {
                self.wanderer.change_taste();
            }
            if rig.tally.calls >= self.calls.end
                || !in_time()
                || !self.step(rig, faults, &mut trial, is_long)
            {
                break;
            }
        }
        trial
    }

    fn step(&mut self, rig: &mut Rig, faults: &Faults, trial: &mut Trial, is_long: bool) -> bool {
        let machine = rig.machine;
        let Some(state) = self.wanderer.random.choice(rig.oracle.candidates()).cloned() else {
            return false;
        };
        let mut steps = self.wanderer.options(&state);
        let faulty: Vec<_> =
            steps.iter().filter(|step| faults.blocking(&step.marks).is_some()).cloned().collect();
        steps.retain(|step| !faulty.iter().any(|other| other.same_call(step)));
        let take = |step: &_| rig.call(trial, &machine.call(step), Some(Phase::Preamble));
        let Some(step) = self.wanderer.choose(&state, &steps, take) else { return false };
        if !machine.model[step.operation].is_query() {
            rig.observe(trial);
        }
        // A long walk that is caught where nothing can change starts again, in time.
        !is_long || steps.iter().any(|step| step.next != state) || self.wanderer.random.u8(..32) > 0
    }
}
