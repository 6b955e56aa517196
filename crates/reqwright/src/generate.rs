//! `generate`: a suite that meets coverage criteria.

use reqwright_coverage::{
    self as coverage, Bounds, Criterion, Generator, Objective, Plan, Status, Suite, Survey,
};
use reqwright_engine::{Exploration, Finding, FindingKind, Limits};
use reqwright_report::{self as report, ObjectiveStatus, Phase};

use crate::stored::SUITE_FORMAT;
use crate::{Conclusion, Progress, Session, StoredSuite, StoredTest, counted};

/// How many transitions a search for tests may take for each state that it is allowed.
const TRANSITIONS_PER_STATE: u64 = 25;
/// Tests for a scripted model do not come from exploring it, which is slow and seldom ends.
const STATES_PER_SCRIPTED_TRANSITION: u64 = 40;

impl StoredSuite {
    pub fn conclusion(&self) -> Conclusion {
        let is_settled =
            self.objectives.iter().all(|objective| objective.status != ObjectiveStatus::Unknown);
        Conclusion::of(!self.findings.is_empty(), is_settled)
    }
}

/// Whether a finding of this kind means that tests made from the model cannot be trusted. A model
/// may end, or have spare branches.
pub(crate) fn spoils_tests(kind: &str) -> bool {
    ![FindingKind::Deadlock.name(), FindingKind::Unreachable.name()].contains(&kind)
}

pub(crate) fn test_id(index: usize) -> String {
    format!("T{}", index + 1)
}

pub(crate) fn phase(phase: coverage::Phase) -> Phase {
    match phase {
        coverage::Phase::Preamble => Phase::Preamble,
        coverage::Phase::Body => Phase::Body,
        coverage::Phase::Observation => Phase::Observation,
        coverage::Phase::Postamble => Phase::Postamble,
    }
}

impl Session<'_> {
    pub fn generate(
        &self,
        criteria: &[Criterion],
        limits: &Limits,
        progress: Progress,
    ) -> StoredSuite {
        let (mut explored, survey) = self.survey(limits, progress);
        let criteria = &self.criteria(criteria);
        let objectives = coverage::objectives(self.model, &self.project.sources, criteria);
        let suite = Generator::new(&self.machine, &survey, limits.max_time).suite(&objectives);
        explored.findings.retain(|finding| spoils_tests(finding.kind.name()));
        let test = |(index, (objective, plan)): (usize, &(Option<usize>, Plan))| {
            let objective = objective.map(|at| &objectives[at]);
            let start: Vec<_> = self
                .machine
                .variables()
                .iter()
                .filter(|&&id| !self.model.is_internal(id))
                .filter_map(|id| Some((id, self.machine.value(&plan.start, *id)?)))
                .collect();
            let steps = plan.steps.iter().map(|step| {
                (
                    &step.call,
                    step.results.iter().cloned().map(Some).collect(),
                    Some(phase(step.phase)),
                )
            });
            StoredTest {
                id: test_id(index),
                objective: objective.map(|objective| objective.id.clone()),
                purpose: purpose(objective),
                start: self.fields(start.iter().map(|(id, value)| (*id, value))),
                steps: self.steps(steps),
                ends_with_reset: plan.ends_with_reset,
            }
        };
        StoredSuite {
            format: SUITE_FORMAT,
            tool_version: env!("CARGO_PKG_VERSION").to_owned(),
            model: self.model.name.clone(),
            model_hash: self.project.hash(),
            criteria: criteria.iter().map(|criterion| criterion.name().to_owned()).collect(),
            assumptions: self.assumptions(),
            tests: suite.tests.iter().enumerate().map(test).collect(),
            objectives: self.present_objectives(&objectives, &suite, &survey, &test_id),
            findings: self.present_exploration(&explored).findings,
        }
    }

    /// Those that were asked for, or with none those that suit the model.
    pub(crate) fn criteria(&self, asked: &[Criterion]) -> Vec<Criterion> {
        if asked.is_empty() { Criterion::defaults(self.model) } else { asked.to_vec() }
    }

    /// Explores the model, and finds a route to each of its marks.
    pub(crate) fn survey(&self, limits: &Limits, progress: Progress) -> (Exploration, Survey) {
        let max_transitions = match self.model.is_scripted() {
            true => limits.max_states.div_ceil(STATES_PER_SCRIPTED_TRANSITION),
            false => limits.max_states.saturating_mul(TRANSITIONS_PER_STATE),
        };
        let max_transitions = max_transitions.min(limits.max_transitions);
        let mut explored = self.run_explorer(
            &Limits { keep_going: true, max_transitions, ..limits.clone() },
            progress,
        );
        let bounds = Bounds {
            max_states: limits.max_states,
            max_transitions,
            max_time: limits.max_time,
            max_bytes: limits.max_bytes,
        };
        let mut tell = |missing| {
            progress(&|| format!("searching for tests: {} to go", counted(missing, "place")))
        };
        let survey = Survey::new(&self.machine, &explored, bounds, &mut tell);
        let is_new = |met: &Finding| explored.findings.iter().all(|known| known.span != met.span);
        let met = survey.finding(&self.machine).filter(is_new);
        explored.findings.extend(met);
        (explored, survey)
    }

    pub(crate) fn present_objectives(
        &self,
        objectives: &[Objective],
        suite: &Suite,
        survey: &Survey,
        id_of: &dyn Fn(usize) -> String,
    ) -> Vec<report::Objective> {
        let present = |objective: &Objective| {
            let (status, reason, tests) = match suite.status(objective, survey) {
                Status::Covered(tests) => (ObjectiveStatus::Covered, None, tests),
                Status::Infeasible
                    if objective.mark().is_some_and(|it| survey.impossible.contains(&it)) =>
                {
                    (
                        ObjectiveStatus::Infeasible,
                        Some("the types and the conditions around it rule it out".to_owned()),
                        Vec::new(),
                    )
                }
                Status::Infeasible => {
                    (ObjectiveStatus::Infeasible, Some(self.by_exhaustion()), Vec::new())
                }
                Status::Untraced => (
                    ObjectiveStatus::Infeasible,
                    Some("the model has no behaviour for it".to_owned()),
                    Vec::new(),
                ),
                Status::NotInSuite => (
                    ObjectiveStatus::Unknown,
                    Some("the stored suite has no test for it".to_owned()),
                    Vec::new(),
                ),
                Status::Unknown(limit) => {
                    (ObjectiveStatus::Unknown, Some(self.describe_limit(&limit)), Vec::new())
                }
            };
            report::Objective {
                id: objective.id.clone(),
                description: objective.description.clone(),
                status,
                reason,
                tests: tests.into_iter().map(id_of).collect(),
                location: self.project.location(objective.span),
            }
        };
        objectives.iter().map(present).collect()
    }

    fn by_exhaustion(&self) -> String {
        let assumptions = self.assumptions();
        let given = if assumptions.is_empty() {
            String::new()
        } else {
            format!(", given that {}", assumptions.join(" and "))
        };
        format!("every reachable state was tried{given}")
    }
}

pub(crate) fn purpose(objective: Option<&Objective>) -> String {
    objective.map_or("the initial state".to_owned(), |objective| objective.description.clone())
}
