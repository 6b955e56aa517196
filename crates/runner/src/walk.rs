//! Random walks on the implementation.

use reqwright_coverage::{Phase, Wanderer};
use reqwright_engine::{Machine, State, Step};

use crate::calendar::edge_between;
use crate::failure::Faults;
use crate::rig::{Rig, Watch};
use crate::trial::Trial;

/// Short walks come first, since they fail with little to shrink. The second half of the calls goes
/// to walks that do not stop, which get to distant states and fill hidden counters.
const LENGTHS: [usize; 7] = [12, 24, 24, 48, 48, 96, 192];
/// A long walk favours other branches after this many steps.
const STRETCH: usize = 256;
/// One stretch in so many calls no query, since a query may put right what a step has left undone.
const UNWATCHED_EVERY: usize = 3;
/// One step in so many may be a tick of any length.
const ANY_TICK_EVERY: u8 = 32;

pub struct Walker<'m> {
    wanderer: Wanderer<'m>,
    calls: std::ops::Range<u64>,
    walks: usize,
    stretches: usize,
    watch: Watch,
}

impl<'m> Walker<'m> {
    /// It walks while the rig's count of calls is in `calls`.
    pub fn new(machine: &'m Machine<'m>, seed: u64, calls: std::ops::Range<u64>) -> Self {
        Walker {
            wanderer: Wanderer::new(machine, seed),
            calls,
            walks: 0,
            stretches: 0,
            watch: Watch::EachStep,
        }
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
        for taken in 0..length {
            if taken % STRETCH == 0 {
                self.begin_stretch(rig, &mut trial);
            }
            if rig.tally.calls >= self.calls.end
                || !in_time()
                || !self.step(rig, faults, &mut trial, is_long)
            {
                break;
            }
        }
        if self.watch == Watch::Never {
            rig.observe(&mut trial);
        }
        if rig.is_req() && matches!(trial.deviation(), Some(None)) {
            // Where the queries do not hide the fault, they show it at the step that caused it.
            let watched = rig.play_quietly(&trial.recording(), Watch::EachStep);
            if watched.deviation().is_some() {
                return watched;
            }
        }
        trial
    }

    fn begin_stretch(&mut self, rig: &mut Rig, trial: &mut Trial) {
        let is_unobserved = trial.exchanges.is_empty() || self.watch == Watch::Never;
        self.wanderer.change_taste();
        self.stretches += 1;
        let is_unwatched = rig.is_req() && self.stretches.is_multiple_of(UNWATCHED_EVERY);
        self.watch = if is_unwatched { Watch::Never } else { Watch::EachStep };
        if is_unobserved && !is_unwatched {
            rig.observe(trial);
        }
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
        if self.watch == Watch::Never {
            steps.retain(|step| !machine.model[step.operation].is_query());
        }
        self.narrow_ticks(rig, &state, &mut steps);
        let take = |step: &_| rig.call(trial, &machine.call(step), Some(Phase::Preamble));
        let Some(step) = self.wanderer.choose(&state, &steps, take) else { return false };
        if self.watch == Watch::EachStep && !machine.model[step.operation].is_query() {
            rig.observe(trial);
        }
        // A long walk that is caught where only the clock can change starts again, in time.
        let changes = |step: &Step| match machine.model.clock {
            Some(clock) => machine.with_value_from(&step.next, &state, clock) != state,
            None => step.next != state,
        };
        !is_long || steps.iter().any(changes) || self.wanderer.random.u8(..32) > 0
    }

    /// Leaves ticks of about the model's durations, and often only those at an edge of a branch.
    fn narrow_ticks(&mut self, rig: &mut Rig, state: &State, steps: &mut Vec<Step>) {
        let (machine, random) = (rig.machine, &mut self.wanderer.random);
        let Some(tick) = machine.model.tick() else { return };
        let has_room = |step: &_| rig.calendar.has_room(machine, state, &machine.call(step));
        steps.retain(|step| step.operation != tick || has_room(step));
        if random.u8(..ANY_TICK_EVERY) > 0 {
            rig.calendar.keep_usual(machine, steps);
        }
        let ticks = steps.iter().filter(|step| step.operation == tick);
        let mut ticks: Vec<_> = ticks.map(|step| machine.call(step)).collect();
        ticks.sort();
        let Some(longest) = ticks.pop().filter(|_| !ticks.is_empty() && random.bool()) else {
            return;
        };
        let at = if random.bool() { 0 } else { random.usize(..ticks.len()) };
        if let Some(edge) = edge_between(&mut rig.stepper, state, [ticks.swap_remove(at), longest])
        {
            steps.retain(|step| step.operation != tick);
            steps.extend(edge);
        }
    }
}
