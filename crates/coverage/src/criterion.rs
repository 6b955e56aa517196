//! A criterion is a set of objectives, each with a rule for when a test covers it. Generating and
//! measuring both ask [`Objective::is_covered_by`].

use std::str::FromStr;

use hashbrown::HashMap;
use reqwright_model::{
    Interaction, MarkId, MarkKind, Model, RequirementId, RequirementKind, Sources, Span, Stmt,
    nearest_name,
};

use crate::{Phase, Plan};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Criterion {
    /// Each place that is tagged with a requirement.
    Requirements,
    /// Each outcome of each decision.
    Decision,
    /// Each outcome of each part of a compound condition.
    Condition,
    /// Both sides of the boundary of each comparison in a condition.
    Boundary,
    Operation,
}

impl Criterion {
    pub const ALL: [Criterion; 5] = [
        Criterion::Requirements,
        Criterion::Decision,
        Criterion::Condition,
        Criterion::Boundary,
        Criterion::Operation,
    ];

    /// What a suite covers unless the user says otherwise.
    pub fn defaults(model: &Model) -> Vec<Criterion> {
        let is_default = |&it: &Criterion| {
            it != Criterion::Boundary && (it != Criterion::Condition || model.is_scripted())
        };
        Criterion::ALL.into_iter().filter(is_default).collect()
    }

    pub fn name(self) -> &'static str {
        match self {
            Criterion::Requirements => "requirements",
            Criterion::Decision => "decision",
            Criterion::Condition => "condition",
            Criterion::Boundary => "boundary",
            Criterion::Operation => "operation",
        }
    }
}

impl FromStr for Criterion {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let name = text.trim().to_lowercase();
        let stem = match name.trim_start_matches("all-").trim_end_matches('s') {
            "branch" | "branche" => "decision",
            "boundarie" => "boundary",
            stem => stem,
        };
        let names = Criterion::ALL.map(Criterion::name);
        Criterion::ALL
            .into_iter()
            .find(|criterion| criterion.name().trim_end_matches('s') == stem)
            .ok_or_else(|| match nearest_name(&name, names) {
                Some(near) => format!("did you mean `{near}`?"),
                None => format!("choose from {}", names.join(", ")),
            })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule {
    /// The body of a test hits the mark.
    Body(MarkId),
    /// Any step of a test, or its initialisation, hits the mark.
    AnyStep(MarkId),
    /// Every test exercises it, as it does an invariant.
    EveryTest,
    /// The model has no behaviour for it.
    Untraced,
}

#[derive(Clone, Debug)]
pub struct Objective {
    pub id: String,
    pub description: String,
    pub span: Span,
    pub rule: Rule,
}

impl Objective {
    pub fn mark(&self) -> Option<MarkId> {
        match self.rule {
            Rule::Body(mark) | Rule::AnyStep(mark) => Some(mark),
            Rule::EveryTest | Rule::Untraced => None,
        }
    }

    pub fn is_covered_by(&self, plan: &Plan) -> bool {
        let hits = |mark, phase: Option<Phase>| {
            plan.steps.iter().any(|step| {
                phase.is_none_or(|phase| phase == step.phase)
                    && step.marks.binary_search(&mark).is_ok()
            })
        };
        match self.rule {
            Rule::Body(mark) => hits(mark, Some(Phase::Body)),
            Rule::AnyStep(mark) => plan.start_marks.contains(&mark) || hits(mark, None),
            Rule::EveryTest => true,
            Rule::Untraced => false,
        }
    }
}

/// The objectives of all the criteria, each with an id that does not depend on the others chosen.
pub fn objectives(model: &Model, sources: &Sources, criteria: &[Criterion]) -> Vec<Objective> {
    let chosen = Criterion::ALL.into_iter().filter(|criterion| criteria.contains(criterion));
    let mut objectives: Vec<_> = chosen
        .flat_map(|criterion| match criterion {
            Criterion::Requirements => of_requirements(model),
            Criterion::Decision | Criterion::Condition | Criterion::Boundary => {
                of_decisions(model, sources, criterion)
            }
            Criterion::Operation => of_operations(model),
        })
        .collect();
    let mut uses = HashMap::new();
    for objective in &mut objectives {
        let count = *uses.entry(objective.id.clone()).and_modify(|count| *count += 1).or_insert(1);
        if count > 1 {
            objective.id = format!("{}#{count}", objective.id);
        }
    }
    objectives
}

fn place(model: &Model, mark: MarkId) -> &str {
    let scenario = model[mark].scenario.map(|scenario| model[scenario].name.as_str());
    model[mark]
        .operation
        .map(|operation| model[operation].name.as_str())
        .or(scenario)
        .unwrap_or("INITIALISATION")
}

fn of_requirements(model: &Model) -> Vec<Objective> {
    let mut rules: Vec<Vec<(Rule, Span)>> = vec![Vec::new(); model.requirements.len()];
    let mut add = |requirements: &[RequirementId], rule, span| {
        requirements.iter().for_each(|id| rules[id.index()].push((rule, span)))
    };
    for claim in model.invariants.iter().chain(&model.assertions) {
        add(&claim.requirements, Rule::EveryTest, claim.predicate.span);
    }
    for mark in model.mark_ids() {
        // A query needs no test of its own when it is another's observation.
        let is_action = model[mark].operation.is_some_and(|operation| !model[operation].is_query());
        add(
            model[mark].kind.requirements(),
            if is_action { Rule::Body(mark) } else { Rule::AnyStep(mark) },
            model[mark].span,
        );
    }
    let objectives = model.requirements.iter().zip(rules).flat_map(|(requirement, mut rules)| {
        let has_parts = matches!(requirement.kind, RequirementKind::Goal(Some(_)));
        rules
            .extend((rules.is_empty() && !has_parts).then_some((Rule::Untraced, requirement.span)));
        let description = [requirement.id.as_str(), &requirement.text]
            .join(if requirement.text.is_empty() { "" } else { ": " });
        rules.into_iter().map(move |(rule, span)| Objective {
            id: requirement.id.clone(),
            description: description.clone(),
            span,
            rule,
        })
    });
    objectives.collect()
}

/// What it means for a step to hit a mark, in words.
pub fn describe_mark(model: &Model, sources: &Sources, mark: MarkId) -> String {
    let (place, span) = (place(model, mark), model[mark].span);
    let line = sources.position(span).line;
    let within = |what: &str| format!("in `{place}`, `{}` {what}", sources.quote(span));
    match &model[mark].kind {
        MarkKind::Body if model[mark].scenario.is_some() => format!("`{place}` runs"),
        MarkKind::Body => format!("`{place}` is called"),
        MarkKind::Branch { condition, outcome, .. } | MarkKind::Arm { condition, outcome } => {
            format!("in `{place}`, `{}` is {outcome}", sources.quote(*condition))
        }
        MarkKind::Alternative(index) if model.is_in_script(mark) => {
            format!("`{place}` takes alternative {}, on line {line}", index + 1)
        }
        MarkKind::Alternative(index) => format!("`{place}` takes alternative {}", index + 1),
        MarkKind::Tag(_) => format!("`{place}` gets to line {line}"),
        MarkKind::Write(variable) => {
            format!("`{place}` sets `{}` on line {line}", model[*variable].name)
        }
        MarkKind::Check => format!("`{place}` passes the check on line {line}"),
        MarkKind::Violation => format!("`{place}` is violated on line {line}"),
        MarkKind::Step(_) | MarkKind::Internal(_) => within("happens"),
        MarkKind::Rounds(1) => format!("`{place}` repeats line {line} once"),
        MarkKind::Rounds(count) => format!("`{place}` repeats line {line} {count} times"),
        MarkKind::Condition(outcome) => within(&format!("is {outcome}")),
        MarkKind::Boundary(0) => within("has equal sides"),
        MarkKind::Boundary(excess) => within(&format!("is only just {}", *excess < 0)),
    }
}

fn of_decisions(model: &Model, sources: &Sources, criterion: Criterion) -> Vec<Objective> {
    // Without its trigger, a scenario could cover every branch and never be broken off.
    let triggers = model.scripts().flat_map(Stmt::descendants).filter_map(|part| {
        match part.as_interaction()? {
            Interaction::Interrupt { trigger, .. } => Some(trigger.mark),
            _ => None,
        }
    });
    let triggers: Vec<_> = triggers.collect();
    let objective = |mark: MarkId| {
        use {Criterion::*, MarkKind as Kind};
        let own = model[mark].span;
        let (span, outcome) = match (criterion, &model[mark].kind) {
            (Decision, &Kind::Branch { condition, .. }) if sources.quote(condition) == "true" => {
                return None;
            }
            (
                Decision,
                &Kind::Branch { condition, outcome, .. } | &Kind::Arm { condition, outcome },
            ) => (condition, outcome.to_string()),
            (Decision, Kind::Alternative(index)) => (own, format!("alternative-{}", index + 1)),
            (Decision, Kind::Rounds(count)) => (own, format!("rounds-{count}")),
            (Decision, Kind::Step(_)) if triggers.contains(&mark) => {
                (own, "interrupted".to_owned())
            }
            (Condition, Kind::Condition(outcome)) => (own, format!("part-{outcome}")),
            (Boundary, Kind::Boundary(0)) => (own, "at-boundary".to_owned()),
            (Boundary, Kind::Boundary(_)) => (own, "beside-boundary".to_owned()),
            _ => return None,
        };
        let id = format!("{}:{}:{outcome}", place(model, mark), sources.position(span).line);
        Some(Objective {
            id,
            description: describe_mark(model, sources, mark),
            span,
            rule: Rule::AnyStep(mark),
        })
    };
    model.mark_ids().filter_map(objective).collect()
}

fn of_operations(model: &Model) -> Vec<Objective> {
    let objective = |mark: MarkId| {
        let operation =
            &model[model[mark].operation.filter(|_| model[mark].kind == MarkKind::Body)?];
        let (id, description) =
            (format!("operation:{}", operation.name), format!("`{}` is called", operation.name));
        Some(Objective { id, description, span: operation.span, rule: Rule::AnyStep(mark) })
    };
    model.mark_ids().filter_map(objective).collect()
}
