//! Faults in a model, each with a shortest path to it.

use reqwright_model::{MarkId, MarkKind, Model, OperationId, RequirementId, Span};

use super::table::StateTable;
use super::worker::Event;
use crate::compile::Cause;
use crate::machine::{Machine, Trouble};
use crate::state::State;
use crate::stepper::Step;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FindingKind {
    Invariant,
    Assertion,
    Deadlock,
    Undefined,
    Unreachable,
    /// No constants satisfy the properties, or no state the initialisation.
    Unsatisfiable,
}

impl FindingKind {
    pub fn name(self) -> &'static str {
        match self {
            FindingKind::Invariant => "invariant",
            FindingKind::Assertion => "assertion",
            FindingKind::Deadlock => "deadlock",
            FindingKind::Undefined => "undefined",
            FindingKind::Unreachable => "unreachable",
            FindingKind::Unsatisfiable => "unsatisfiable",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub kind: FindingKind,
    pub message: String,
    pub span: Span,
    pub requirements: Vec<RequirementId>,
    pub steps: Vec<Step>,
    /// The state at the end of the steps.
    pub state: Option<State>,
}

impl Finding {
    fn new(kind: FindingKind, message: impl Into<String>, span: Span) -> Finding {
        Finding {
            kind,
            message: message.into(),
            span,
            requirements: Vec::new(),
            steps: Vec::new(),
            state: None,
        }
    }

    pub fn of_trouble(model: &Model, operation: Option<OperationId>, trouble: &Trouble) -> Finding {
        let (kind, what) = match trouble.cause {
            Cause::Assertion(_) => (FindingKind::Assertion, "an assertion fails"),
            _ => (FindingKind::Undefined, "an expression is undefined"),
        };
        let place = operation.map(|id| format!(" in `{}`", model[id].name)).unwrap_or_default();
        let holds =
            |outer: Span| outer.to(trouble.span) == outer && outer.file == trouble.span.file;
        let marks = model.marks.iter().filter(|mark| {
            (mark.operation == operation || model.is_scripted()) && holds(mark.span)
        });
        let claims = model
            .properties
            .iter()
            .chain(&model.invariants)
            .filter(|claim| holds(claim.predicate.span));
        let requirements = marks
            .flat_map(|mark| mark.kind.requirements())
            .chain(claims.flat_map(|claim| &claim.requirements));
        let message = format!("{what}{place}: {}", trouble.describe(model));
        Finding {
            requirements: requirements.copied().collect(),
            ..Finding::new(kind, message, trouble.span)
        }
    }

    pub(super) fn of_event(
        machine: &Machine,
        table: &StateTable,
        index: usize,
        event: &Event,
    ) -> Finding {
        let model = machine.model;
        let finding = match event {
            Event::Broken(check) => {
                let check = &machine.checks[*check];
                // The type in a variable's declaration is an invariant that starts at its name.
                let predicate = &check.claim.predicate;
                let declared = check.reads.iter().map(|&id| &model[id]).find(|it| {
                    (it.span.file, it.span.start) == (predicate.span.file, predicate.span.start)
                });
                let (kind, message) = match (check.is_invariant, declared) {
                    (true, Some(it)) => {
                        (FindingKind::Invariant, format!("`{}` has left its type", it.name))
                    }
                    (true, None) => (FindingKind::Invariant, "the invariant is broken".to_owned()),
                    (false, _) => (FindingKind::Assertion, "the assertion is false".to_owned()),
                };
                Finding {
                    requirements: check.claim.requirements.clone(),
                    ..Finding::new(kind, message, check.claim.predicate.span)
                }
            }
            Event::Deadlock => match machine.position(&State(table.state(index).into())).last() {
                Some(place) => Finding::new(
                    FindingKind::Deadlock,
                    "the scenario can go no further",
                    place.span,
                ),
                None => Finding::new(FindingKind::Deadlock, "no operation is enabled", model.span),
            },
            &Event::Violation(mark) => Finding {
                requirements: model
                    .enclosing(mark)
                    .flat_map(|it| model[it].kind.requirements())
                    .copied()
                    .collect(),
                ..Finding::new(FindingKind::Assertion, "the check is false", model[mark].span)
            },
            Event::Trouble(operation, trouble) => Finding::of_trouble(model, *operation, trouble),
        };
        let mut path: Vec<_> =
            table.path(index).into_iter().map(|words| State(words.into())).collect();
        let (mut stepper, mut steps) = (machine.stepper(), Vec::new());
        let step = |states: &[State]| {
            stepper.steps(&states[0], &mut steps);
            steps.drain(..).find(|step| step.next == states[1]).expect("the search found this step")
        };
        let mut route: Vec<_> = path.windows(2).map(step).collect();
        let mut state = path.pop();
        if let (Event::Violation(mark), Some(state)) = (event, &mut state) {
            stepper.steps(state, &mut steps);
            route.extend(steps.into_iter().find(|step| step.marks.contains(mark)));
            *state = route.last().map_or(&*state, |step| &step.next).clone();
        }
        Finding { steps: route, state, ..finding }
    }

    pub(super) fn of_no_start(machine: &Machine) -> Finding {
        let model = machine.model;
        let (message, span) = match (machine.starts.is_empty(), machine.false_property) {
            (false, _) => ("no state satisfies the initialisation", model.initialisation.span),
            (true, Some(span)) => ("this property cannot hold", span),
            (true, None) => {
                let all =
                    model.properties.iter().map(|claim| claim.predicate.span).reduce(Span::to);
                ("no constants satisfy the properties", all.unwrap_or(model.span))
            }
        };
        Finding::new(FindingKind::Unsatisfiable, message, span)
    }

    /// The outermost written parts of the model that no path gets to.
    pub fn of_unreached(model: &Model, reached: &[bool]) -> Vec<Finding> {
        let is_written = |id: MarkId| {
            use MarkKind::*;
            !matches!(
                model[id].kind,
                Write(_)
                    | Branch { written: false, .. }
                    | Check
                    | Violation
                    | Rounds(_)
                    | Condition(_)
                    | Boundary(_)
            )
        };
        // A definition's branch has a mark for each use, and is unreachable only if all of them
        // are.
        let reached_spans: rustc_hash::FxHashSet<_> =
            model.mark_ids().filter(|id| reached[id.index()]).map(|id| model[id].span).collect();
        let is_lost = |id: MarkId| {
            is_written(id) && !reached[id.index()] && !reached_spans.contains(&model[id].span)
        };
        let mut findings: Vec<(MarkId, Finding)> = Vec::new();
        for id in model.mark_ids().filter(|&id| is_lost(id)) {
            let mark = &model[id];
            if findings
                .last()
                .is_none_or(|(outer, _)| model.enclosing(id).all(|other| other != *outer))
            {
                let (message, span) = match (mark.operation.map(|id| &model[id]), &mark.kind) {
                    (Some(operation), MarkKind::Body) => {
                        (format!("`{}` is never enabled", operation.name), operation.span)
                    }
                    (Some(operation), _) => {
                        (format!("this branch of `{}` is never taken", operation.name), mark.span)
                    }
                    (None, _) if let Some(scenario) = mark.scenario => (
                        format!("this part of `{}` cannot happen", model[scenario].name),
                        mark.span,
                    ),
                    (None, _) => {
                        ("this branch of the initialisation is never taken".to_owned(), mark.span)
                    }
                };
                findings.push((id, Finding::new(FindingKind::Unreachable, message, span)));
            }
            if let Some((_, finding)) = findings.last_mut() {
                finding.requirements.extend(mark.kind.requirements());
            }
        }
        findings.into_iter().map(|(_, finding)| finding).collect()
    }
}
