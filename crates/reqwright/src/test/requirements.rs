//! The status of each requirement, with its reason in words.

use reqwright_coverage::describe_mark;

use reqwright_model::{RequirementId, Span};
use reqwright_report::{self as report, RequirementKind, Status};
use reqwright_runner::{Gap, Outcome, Standing, standings};

use super::{Findings, NO_CLOCK, describe_stop, failure_id};
use crate::generate::spoils_tests;

impl Findings<'_> {
    /// An entry for each requirement, goal and scenario of the model, in its order.
    pub(super) fn requirements(
        &self,
        exploration: &report::Exploration,
    ) -> Vec<report::Requirement> {
        let (session, model, run) = (self.session, self.session.model, self.run);
        let mut places: Vec<Vec<(RequirementKind, Span)>> =
            vec![Vec::new(); model.requirements.len()];
        for claim in model.invariants.iter().chain(&model.assertions) {
            claim.requirements.iter().for_each(|id| {
                places[id.index()].push((RequirementKind::Invariant, claim.predicate.span))
            });
        }
        for mark in &model.marks {
            let kind = match (mark.operation, mark.scenario) {
                (Some(_), _) => RequirementKind::Operation,
                (_, Some(_)) => RequirementKind::Scenario,
                _ => RequirementKind::Initialisation,
            };
            mark.kind
                .requirements()
                .iter()
                .for_each(|id| places[id.index()].push((kind, mark.span)));
        }
        let mut tests = vec![std::collections::BTreeSet::new(); model.requirements.len()];
        for (at, test) in run.tests.iter().enumerate() {
            let blamed = match test.outcome {
                Outcome::Failed(failure) | Outcome::Blocked(failure)
                    if run.failures[failure].test == Some(at) =>
                {
                    &run.failures[failure].blame.failed[..]
                }
                _ => &[],
            };
            for id in self.aimed_at(test).iter().chain(blamed) {
                tests[id.index()].insert(at);
            }
        }

        let present = |((id, standing), places): (
            (RequirementId, Standing),
            Vec<(RequirementKind, Span)>,
        )| {
            let requirement = &model[id];
            let mut findings =
                exploration.findings.iter().filter(|finding| spoils_tests(&finding.kind));
            let mut kinds: Vec<_> = places.iter().map(|&(kind, _)| kind).collect();
            kinds.dedup();
            let (status, reason) =
                match findings.find(|finding| finding.requirements.contains(&requirement.id)) {
                    Some(finding) => {
                        (Status::Failed, format!("in the model itself, {}", finding.message))
                    }
                    None => self.status(&standing, &kinds),
                };
            let is_in_every_test = kinds.iter().any(|kind| {
                matches!(kind, RequirementKind::Invariant | RequirementKind::Initialisation)
            });
            let has_run = (0..run.tests.len()).filter(|&at| run.tests[at].trial.is_some());
            let tests: Vec<_> = if is_in_every_test {
                has_run.collect()
            } else {
                tests[id.index()].iter().copied().collect()
            };
            let mut locations: Vec<_> =
                places.iter().map(|&(_, span)| session.project.location(span)).collect();
            locations
                .extend(locations.is_empty().then(|| session.project.location(requirement.span)));
            locations.dedup();
            report::Requirement {
                id: requirement.id.clone(),
                text: requirement.text.clone(),
                status,
                reason,
                kinds,
                tests: tests.into_iter().map(|at| self.labels[at].0.clone()).collect(),
                failures: if let Standing::Failed(failures) = standing {
                    failures.into_iter().map(failure_id).collect()
                } else {
                    Vec::new()
                },
                locations,
            }
        };
        let standings = standings(model, self.survey, run);
        let entries = model.requirement_ids().zip(standings.clone()).zip(places).map(present);
        let mut entries: Vec<_> = entries.collect();
        super::goals::roll_up(model, &standings, &mut entries);
        entries
    }

    fn status(&self, standing: &Standing, kinds: &[RequirementKind]) -> (Status, String) {
        match standing {
            Standing::Passed if kinds == [RequirementKind::Invariant] => {
                let scope = if self.explored.limits.is_empty() {
                    "every state of the model"
                } else {
                    "every state that was explored or tested"
                };
                (
                    Status::Passed,
                    format!(
                        "it holds in {scope}, and each change to its variables was seen to be right"
                    ),
                )
            }
            Standing::Passed if kinds.contains(&RequirementKind::Scenario) => (
                Status::Passed,
                "each of its branches ran, and the system did just what it says".to_owned(),
            ),
            Standing::Passed => (
                Status::Passed,
                "each of its branches ran, and each of its effects was seen to be right".to_owned(),
            ),
            Standing::Failed(failures) => {
                (Status::Failed, self.failure_message(&self.run.failures[failures[0]]))
            }
            Standing::Partial(gap) => (Status::Partial, self.describe_gap(gap)),
            Standing::Untested(gap) => (Status::Untested, self.describe_gap(gap)),
            Standing::Untestable(gap) => (Status::Untestable, self.describe_gap(gap)),
        }
    }

    pub(super) fn describe_gap(&self, gap: &Gap) -> String {
        let (session, model) = (self.session, self.session.model);
        // It follows "in which", and so cannot begin with "in".
        let place = |mark| {
            let text = describe_mark(model, &session.project.sources, mark);
            let moved = text.strip_prefix("in ").and_then(|rest| rest.split_once(", "));
            moved.map(|(place, what)| format!("{what} in {place}")).unwrap_or(text)
        };
        match gap {
            Gap::Untraced => "it is tagged on nothing that a test can observe".to_owned(),
            Gap::Infeasible(mark) => {
                format!("there is no reachable state in which {}", place(*mark))
            }
            Gap::Hidden(variable) => format!(
                "no result depends on `{}`, so no test can show the effect on it",
                model[*variable].name
            ),
            Gap::NotShown(mark) => format!("{}, but no answer confirmed the effect", place(*mark)),
            Gap::NotChosen(mark) => {
                format!("the implementation never chose so that {}", place(*mark))
            }
            Gap::NotFound(mark, limit) => format!(
                "no test was found in which {}: {}",
                place(*mark),
                session.describe_limit(limit)
            ),
            Gap::Internal(mark) => format!(
                "`{}` is an internal event, which no test can see",
                session.project.sources.quote(model[*mark].span)
            ),
            Gap::LeftOwing(mark) => format!(
                "a step near line {} was still owed when a test ended, and {NO_CLOCK}",
                session.project.location(model[*mark].span).line
            ),
            Gap::Unobservable => "nothing that the system can do would contradict it".to_owned(),
            Gap::Suspected(failure) => format!("it may be what is behind {}", failure_id(*failure)),
            Gap::NotReached(mark) => {
                let aimed = self
                    .run
                    .tests
                    .iter()
                    .filter(|test| test.goal.is_some_and(|goal| model.encloses(goal, *mark)));
                let obstacle = aimed.chain(&self.run.tests).find_map(|test| match &test.outcome {
                    Outcome::Failed(failure) | Outcome::Blocked(failure) => {
                        Some(format!("{} is in the way", failure_id(*failure)))
                    }
                    Outcome::Unknown(trouble) => Some(session.describe(trouble)),
                    _ => None,
                });
                let why = obstacle.or(self
                    .run
                    .stop
                    .map(describe_stop)
                    .or(self.lacks_clock.then_some(NO_CLOCK))
                    .map(str::to_owned));
                format!(
                    "no test passed in which {}{}",
                    place(*mark),
                    why.map(|why| format!(": {why}")).unwrap_or_default()
                )
            }
        }
    }
}
