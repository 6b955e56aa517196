//! The tests of a run, as the results show them.

use reqwright_coverage::{Phase, describe_mark};
use reqwright_model::{MarkId, RequirementId};
use reqwright_report::{self as report, Outcome};
use reqwright_runner::{self as runner, Origin, Run, TestRun, Trial};

use super::{Findings, describe_stop, failure_id};
use crate::Session;
use crate::generate::phase;

impl Session<'_> {
    /// The id and purpose of each test. `of_suite` gives those of the suite's.
    pub(super) fn label_tests(
        &self,
        run: &Run,
        of_suite: &dyn Fn(usize) -> (String, String),
    ) -> Vec<(String, String)> {
        let (mut added, mut walks) = (1.., 1..);
        let label = |test: &TestRun| {
            let purpose = test
                .goal
                .map(|goal| describe_mark(self.model, &self.project.sources, goal))
                .unwrap_or_default();
            match test.origin {
                Origin::Suite(index) => of_suite(index),
                Origin::Added => (format!("A{}", added.next().unwrap_or_default()), purpose),
                Origin::Walk => (
                    format!("W{}", walks.next().unwrap_or_default()),
                    format!("a walk on which {purpose}"),
                ),
            }
        };
        run.tests.iter().map(label).collect()
    }

    pub(super) fn given(&self, trial: &Trial) -> Vec<String> {
        trial.given.iter().map(|(id, value)| self.model.show_binding(*id, value)).collect()
    }
}

impl Findings<'_> {
    /// The requirements that a test is aimed at, and those of the queries that observe for it.
    pub(super) fn aimed_at(&self, test: &TestRun) -> Vec<RequirementId> {
        let model = self.session.model;
        let mut marks: Vec<MarkId> =
            test.goal.into_iter().flat_map(|goal| model.enclosing(goal)).collect();
        if let (Some(trial), runner::Outcome::Passed) = (&test.trial, &test.outcome) {
            let telling =
                trial.exchanges.iter().enumerate().filter(|(_, exchange)| match exchange.phase {
                    Some(Phase::Body) => true,
                    Some(Phase::Observation) => model[exchange.call.operation].is_query(),
                    _ => test.origin == Origin::Walk || !exchange.is_by_test,
                });
            marks.extend(telling.flat_map(|(at, _)| trial.hits(Some(at))));
        }
        marks.retain(|&mark| !model[mark].is_initial());
        marks.iter().flat_map(|&mark| model[mark].kind.requirements()).copied().collect()
    }

    pub(super) fn tests(&self) -> Vec<report::Test> {
        let session = self.session;
        let present = |(test, (id, purpose)): (&TestRun, &(String, String))| {
            let (outcome, reason, failure) = match &test.outcome {
                runner::Outcome::Passed => (Outcome::Passed, None, None),
                &runner::Outcome::Failed(at) => {
                    (Outcome::Failed, Some(self.failure_message(&self.run.failures[at])), Some(at))
                }
                &runner::Outcome::Blocked(at) => (
                    Outcome::Blocked,
                    Some(format!("{} lies on the way to its body", failure_id(at))),
                    Some(at),
                ),
                runner::Outcome::LedAway => (
                    Outcome::Inconclusive,
                    Some("the implementation's choices never led to its body".to_owned()),
                    None,
                ),
                runner::Outcome::Unknown(trouble) => {
                    (Outcome::Inconclusive, Some(session.describe(trouble)), None)
                }
                runner::Outcome::Skipped(stop) => (
                    Outcome::Inconclusive,
                    Some(format!("it was not run: {}", describe_stop(*stop))),
                    None,
                ),
            };
            report::Test {
                id: id.clone(),
                purpose: purpose.clone(),
                in_suite: matches!(test.origin, Origin::Suite(_)),
                requirements: session.requirement_names(&self.aimed_at(test)),
                outcome,
                reason,
                failure: failure.map(failure_id),
                given: test.trial.iter().flat_map(|trial| session.given(trial)).collect(),
                steps: test.trial.iter().flat_map(|trial| self.steps(trial)).collect(),
                ends_with_reset: test.ends_with_reset,
            }
        };
        self.run.tests.iter().zip(&self.labels).map(present).collect()
    }

    /// The steps that were chosen, and a query that the rig added if it ended the test.
    fn steps(&self, trial: &Trial) -> Vec<report::Step> {
        let shown = trial.exchanges.iter().enumerate().filter(|(at, exchange)| {
            exchange.phase.is_some()
                || !exchange.is_by_test
                || (trial.ending.is_some() && at + 1 == trial.exchanges.len())
        });
        let mut current = Phase::Preamble;
        self.session.steps(shown.map(|(_, exchange)| {
            let is_observing = current == Phase::Body && exchange.is_by_test;
            current =
                exchange.phase.unwrap_or(if is_observing { Phase::Observation } else { current });
            (&exchange.call, exchange.results.clone(), Some(phase(current)))
        }))
    }
}
