//! Finds fewer calls and plainer answers that show the same fault.

use std::time::Instant;

use reqwright_coverage::BREADTH;
use reqwright_model::Value;

use crate::rig::{Rig, Watch};
use crate::shrink::Symptom;
use crate::trial::{Recording, Trial};

/// How many calls, requests and signals the shrinking of one failure may take.
const MAX_CALLS: u64 = 12_000;

pub fn shrink(rig: &mut Rig, trial: Trial, symptom: &Symptom) -> Trial {
    let limits = (rig.tally.calls + MAX_CALLS, rig.tally.timeouts + 1, Instant::now());
    // If the trial did without queries, they might hide its fault.
    let watch = if trial.calls().len() <= trial.script().len() + 1 {
        Watch::Never
    } else {
        Watch::EachStep
    };
    let mut shrinker = Shrinker { rig, symptom, best: trial, limits, watch };
    loop {
        let before = shrinker.best.exchanges.len();
        shrinker
            .drop_runs(|it| it.calls.len().saturating_sub(1), |it, run| drop(it.calls.drain(run)));
        shrinker.join_ticks();
        shrinker.answer_alike();
        shrinker.drop_runs(|it| it.answers.len(), |it, run| drop(it.answers.drain(run)));
        if shrinker.best.exchanges.len() == before {
            return shrinker.best;
        }
    }
}

struct Shrinker<'s, 'r> {
    rig: &'s mut Rig<'r>,
    symptom: &'s Symptom,
    best: Trial,
    watch: Watch,
    /// The counts of calls and timeouts at which it ends, and when it began.
    limits: (u64, u32, Instant),
}

impl Shrinker<'_, '_> {
    fn is_spent(&self) -> bool {
        let (calls, timeouts, began) = self.limits;
        self.rig.tally.calls >= calls
            || self.rig.tally.timeouts > timeouts
            || began.elapsed() > self.rig.patience
    }

    /// Keeps the trial of a recording if it shows the fault sooner.
    fn attempt(&mut self, recording: &Recording) -> bool {
        let trial = (!self.is_spent()).then(|| self.rig.play(recording, self.watch));
        let is_better = |trial: &Trial| {
            trial.exchanges.len() < self.best.exchanges.len()
                && self.symptom.is_shown_by(self.rig.machine, trial)
        };
        trial.filter(is_better).map(|trial| self.best = trial).is_some()
    }

    fn drop_runs(
        &mut self,
        count: fn(&Recording) -> usize,
        remove: fn(&mut Recording, std::ops::Range<usize>),
    ) {
        let mut size = count(&self.best.recording()).next_power_of_two();
        // Among thousands of answers, single ones are not worth a trial each.
        let least = (size / BREADTH as usize).max(1);
        while size >= least && !self.is_spent() {
            let mut at = 0;
            while let Some(mut recording) =
                Some(self.best.recording()).filter(|it| at + size <= count(it) && !self.is_spent())
            {
                remove(&mut recording, at..at + size);
                at += if self.attempt(&recording) { 0 } else { size };
            }
            size /= 2;
        }
    }

    /// Makes one tick of two in a row.
    fn join_ticks(&mut self) {
        let tick = self.rig.machine.model.tick();
        for at in (1..self.best.script().len()).rev() {
            let mut recording = self.best.recording();
            if let Some([first, second]) = recording.calls.get_mut(at - 1..=at)
                && [first.operation, second.operation].map(Some) == [tick; 2]
                && let ([Value::Int(sum)], [Value::Int(more)]) =
                    (&mut first.arguments[..], &second.arguments[..])
            {
                *sum += more;
                recording.calls.remove(at);
                self.attempt(&recording);
            }
        }
    }

    /// Has groups of the stand-ins for a request always give one answer: first all, then ever fewer.
    fn answer_alike(&mut self) {
        let model = self.rig.machine.model;
        let mut roles = Vec::new();
        for role in self.best.answers.iter().map(|answer| answer.role(model)) {
            roles.extend((!roles.contains(&role)).then_some(role));
        }
        roles.sort_by_key(|role| role.0);
        for roles in roles.chunk_by(|a, b| a.0 == b.0).collect::<Vec<_>>() {
            let kinds = self.rig.cast.kinds_of_answer(roles[0].0);
            let sizes = std::iter::successors(Some(roles.len()), |size| {
                (*size > 1).then(|| size.div_ceil(2))
            });
            for (group, results) in sizes
                .flat_map(|size| roles.chunks(size))
                .flat_map(|group| kinds.iter().map(move |it| (group, it)))
            {
                if self.is_spent() {
                    return;
                }
                let (mut recording, mut is_new) = (self.best.recording(), false);
                for answer in
                    recording.answers.iter_mut().filter(|it| group.contains(&it.role(model)))
                {
                    is_new |= std::mem::replace(&mut answer.results, results.clone()) != *results;
                }
                if is_new {
                    self.attempt(&recording);
                }
            }
        }
    }
}
