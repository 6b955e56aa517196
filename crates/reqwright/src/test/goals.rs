//! Rolls the statuses of requirements and scenarios up to the goals.

use reqwright_coverage::Objective;
use reqwright_model::{Model, Refinement, RequirementId, RequirementKind};
use reqwright_report::{self as report, Status};
use reqwright_runner::{Gap, Standing};

use super::Findings;

/// The statuses from the worst to the best.
const ORDER: [Status; 5] =
    [Status::Failed, Status::Untestable, Status::Untested, Status::Partial, Status::Passed];

fn rank(entry: &report::Requirement) -> usize {
    ORDER.iter().position(|&status| status == entry.status).unwrap_or(0)
}

/// The part that settles a refinement's status.
fn deciding(entries: &[report::Requirement], parts: &Refinement) -> Option<RequirementId> {
    let each = |parts: &[Refinement]| -> Vec<_> {
        parts.iter().filter_map(|it| deciding(entries, it)).collect()
    };
    match parts {
        Refinement::Part(id) => Some(*id),
        Refinement::All(parts) => {
            each(parts).into_iter().min_by_key(|id| rank(&entries[id.index()]))
        }
        Refinement::Any(parts) => {
            each(parts).into_iter().rev().max_by_key(|id| rank(&entries[id.index()]))
        }
    }
}

/// The failures that keep a refinement from holding.
fn failures(entries: &[report::Requirement], parts: &Refinement) -> Vec<String> {
    match parts {
        _ if deciding(entries, parts)
            .is_none_or(|id| entries[id.index()].status != Status::Failed) =>
        {
            Vec::new()
        }
        Refinement::Part(id) => entries[id.index()].failures.clone(),
        Refinement::All(parts) | Refinement::Any(parts) => {
            parts.iter().flat_map(|it| failures(entries, it)).collect()
        }
    }
}

fn leaves(parts: &Refinement) -> Vec<RequirementId> {
    match parts {
        Refinement::Part(id) => vec![*id],
        Refinement::All(parts) | Refinement::Any(parts) => parts.iter().flat_map(leaves).collect(),
    }
}

fn present(model: &Model, parts: &Refinement) -> report::Refinement {
    let each = |parts: &[Refinement]| parts.iter().map(|it| present(model, it)).collect();
    match parts {
        Refinement::Part(id) => report::Refinement::Part(model[*id].id.clone()),
        Refinement::All(parts) => report::Refinement::All(each(parts)),
        Refinement::Any(parts) => report::Refinement::Any(each(parts)),
    }
}

/// Gives each goal among the entries the status that its parts, and its own tags, allow.
pub(super) fn roll_up(model: &Model, standings: &[Standing], entries: &mut [report::Requirement]) {
    let mut is_done = vec![false; entries.len()];
    let mut pending: Vec<_> = model.requirement_ids().collect();
    while let Some(&id) = pending.last() {
        if let (false, RequirementKind::Goal(Some(parts))) = (is_done[id.index()], &model[id].kind)
        {
            let waiting = pending.len();
            pending.extend(leaves(parts).into_iter().filter(|part| !is_done[part.index()]));
            if pending.len() > waiting {
                continue;
            }
            let has_tags = !matches!(standings[id.index()], Standing::Untestable(Gap::Untraced));
            let (causes, part) = (
                failures(entries, parts),
                deciding(entries, parts).map(|it| entries[it.index()].clone()),
            );
            let goal = &mut entries[id.index()];
            if let Some(part) = part.filter(|part| !has_tags || rank(part) < rank(goal)) {
                goal.reason = match part.status {
                    Status::Passed => "the parts that it needs have passed".to_owned(),
                    Status::Failed => format!("its part {} failed", part.id),
                    status => {
                        format!("its part {} is {}", part.id, format!("{status:?}").to_lowercase())
                    }
                };
                goal.status = part.status;
            }
            goal.failures.extend(causes);
        }
        is_done[id.index()] = true;
        pending.pop();
    }
}

impl Findings<'_> {
    /// `entries` has one for each of the model's requirements, of whatever kind.
    pub(super) fn goals(&self, entries: &[report::Requirement]) -> Vec<report::Goal> {
        let model = self.session.model;
        let goal = |(stated, entry): (&reqwright_model::Requirement, &report::Requirement)| {
            let RequirementKind::Goal(parts) = &stated.kind else { return None };
            Some(report::Goal {
                id: entry.id.clone(),
                text: entry.text.clone(),
                status: entry.status,
                reason: entry.reason.clone(),
                parts: parts.as_ref().map(|parts| present(model, parts)),
                location: self.session.project.location(stated.span),
            })
        };
        model.requirements.iter().zip(entries).filter_map(goal).collect()
    }

    pub(super) fn scenarios(
        &self,
        entries: &[report::Requirement],
        objectives: &[Objective],
    ) -> Vec<report::Scenario> {
        let model = self.session.model;
        let scenario = |(id, declared): (_, &reqwright_model::Scenario)| {
            let entry = &entries[model
                .requirements
                .iter()
                .position(|it| it.kind == RequirementKind::Scenario(id))?];
            let own = objectives.iter().filter_map(|it| {
                Some((it, it.mark().filter(|&mark| model[mark].scenario == Some(id))?))
            });
            let met = own.clone().filter(|&(_, mark)| self.run.evidence.hits(mark) > 0);
            Some(report::Scenario {
                name: declared.name.clone(),
                description: declared.description.clone(),
                status: entry.status,
                reason: entry.reason.clone(),
                objectives: own.map(|(it, _)| it.id.clone()).collect(),
                met: met.map(|(it, _)| it.id.clone()).collect(),
                failures: entry.failures.clone(),
                location: self.session.project.location(declared.span),
            })
        };
        model.scenario_ids().zip(&model.scenarios).filter_map(scenario).collect()
    }
}
