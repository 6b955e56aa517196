//! The planned tests of a scripted model.

use reqwright_coverage::{Plan, Reach};
use reqwright_model::MarkId;
use reqwright_oracle::Lapse;

use super::drive::follow;
use crate::failure::Hearing;
use crate::{Ending, Origin, Outcome, Runner, TestRun};

impl Runner<'_, '_> {
    /// For each mark, whether a run may hit it and none has.
    pub(crate) fn still_wanted(&self) -> Vec<bool> {
        let is_wanted = |mark: MarkId| {
            self.evidence.hits(mark) == 0
                && matches!(self.rig.survey.reach(mark), Reach::Found { .. })
        };
        self.rig.machine.model.mark_ids().map(is_wanted).collect()
    }

    /// Sets whether steering keeps away from the places of the known faults. Going there is the only
    /// way to other faults that lie there, and keeping away to the evidence that lies beyond.
    pub(crate) fn shun_faults(&mut self, shuns: bool) {
        let places = self.faults.failures.iter().filter_map(|failure| failure.blame.marks.last());
        self.rig.cast.steerer.shunned = places.copied().filter(|_| shuns).collect();
    }

    pub(crate) fn test_scripted(&mut self, plan: &Plan, origin: Origin) {
        let (goal, ends_with_reset) = (plan.goal, plan.ends_with_reset);
        if let Some(stop) = self.stop() {
            let outcome = Outcome::Skipped(stop);
            return self.tests.push(TestRun {
                goal,
                origin,
                outcome,
                trial: None,
                ends_with_reset,
            });
        }
        let wanted = self.still_wanted();
        let mut trial = follow(&mut self.rig, plan, wanted);
        let outcome = match (self.hear(&mut trial, Some(self.tests.len())).1, &trial.ending) {
            (Some(Hearing::StateLeaked), _) => return self.test_scripted(plan, origin),
            (Some(Hearing::Fault(failure)), _) => Outcome::Failed(failure),
            (_, Some(Ending::Unknown(trouble))) => Outcome::Unknown(trouble.clone()),
            (_, Some(_)) => Outcome::LedAway,
            (None, None) => Outcome::Passed,
        };
        self.tests.push(TestRun { goal, origin, outcome, trial: Some(trial), ends_with_reset });
    }

    /// A fault that showed early was blamed before much had been seen to work.
    pub(crate) fn blame_again(&mut self) {
        self.shun_faults(false);
        for failure in &mut self.faults.failures {
            if matches!(failure.trial.lapse(), Some(Lapse::Unexpected | Lapse::Missing))
                && failure.repeats
            {
                failure.blame = super::blame::blame(&mut self.rig, &failure.trial);
            }
        }
    }

    /// Adds the runs that hit what no test has so far, such as boundaries.
    pub(crate) fn complete_scripted(&mut self) {
        let marks = self.rig.machine.model.mark_ids().zip(self.still_wanted());
        for plan in self.generator.runs_for(marks.filter(|it| it.1).map(|it| it.0).collect()) {
            let is_done = |test: &TestRun| {
                test.trial.as_ref().is_some_and(|it| {
                    it.start == plan.start && matches!(test.outcome, Outcome::Failed(_))
                })
            };
            if self.stop().is_none() && !self.tests.iter().any(is_done) {
                self.test_scripted(&plan, Origin::Added);
            }
        }
    }
}
