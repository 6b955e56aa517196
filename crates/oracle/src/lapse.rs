//! How a step can depart from the scenarios, and which requirements that bears on.

use std::collections::{BTreeMap, BTreeSet};

use reqwright_engine::{Machine, Step};
use reqwright_model::{
    Deadline, Interaction, MarkId, MarkKind, Model, OperationId, RequirementId, RequirementKind,
    Stmt, StmtKind,
};

use crate::Transition;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lapse {
    /// The call is allowed, and its results are not.
    Result,
    /// The system made a request or gave a signal that nothing expects.
    Unexpected,
    /// A call returned while something was still due.
    Missing,
    /// A step hit this [`MarkKind::Violation`].
    Violation(MarkId),
}

/// The steps that the system had to take if it was to go on, each with the mark of its place. `allowed` has what
/// could have come in place of a step that was rejected.
pub fn due<'t>(model: &Model, allowed: &'t [Transition]) -> Vec<(MarkId, &'t Step)> {
    let steps = allowed.iter().map(|way| &way.step);
    let may_return = steps.clone().any(|step| model[step.operation].actor().is_none());
    // The marks that show a step to be one that the system could have left out, or put off.
    let mut optional = BTreeSet::new();
    for statement in model.scripts().flat_map(Stmt::descendants) {
        match (&statement.kind, statement.as_interaction()) {
            (StmtKind::Choice(ways), _) if ways.iter().any(|way| !way.interacts()) => {
                optional.extend(ways.iter().filter(|way| way.interacts()).filter_map(Stmt::mark));
            }
            (_, Some(Interaction::Owed { body, .. })) => {
                optional.extend(model.steps_of(body).map(|it| it.mark))
            }
            (
                _,
                Some(
                    Interaction::Interrupt { trigger: step, .. }
                    | Interaction::Never { until: step, .. },
                ),
            ) => {
                optional.insert(step.mark);
            }
            _ => {}
        }
    }
    optional
        .extend(model.scenarios.iter().filter(|it| !it.is_episode).filter_map(|it| it.body.mark()));
    let place = |step: &'t Step| {
        let at =
            step.marks.iter().position(|&mark| matches!(model[mark].kind, MarkKind::Step(_)))?;
        Some(((step.marks[at], step), step.marks[..=at].iter().any(|mark| optional.contains(mark))))
    };
    let places: Vec<_> =
        steps.filter(|step| model[step.operation].actor().is_some()).filter_map(place).collect();
    let are_all_optional = !may_return && places.iter().all(|(_, is_optional)| *is_optional);
    places
        .into_iter()
        .filter(|(_, is_optional)| are_all_optional || !is_optional)
        .map(|it| it.0)
        .collect()
}

/// The marks at which a lapse in a step of this operation lies.
pub fn places_of(
    machine: &Machine,
    lapse: Lapse,
    operation: OperationId,
    ways: &[Transition],
) -> Vec<MarkId> {
    let model = machine.model;
    let mut places: Vec<_> = match lapse {
        // What is late is the step that was owed, and not the deadline.
        Lapse::Violation(mark) => [mark].into_iter().chain(owed_by(model, mark)).collect(),
        _ => due(model, ways).into_iter().map(|(mark, _)| mark).collect(),
    };
    if places.is_empty() && lapse == Lapse::Unexpected {
        places = naming(model, operation);
    }
    if places.is_empty() {
        let position = ways.first().map(|way| machine.position(&way.from)).unwrap_or_default();
        places.extend(position.iter().filter(|it| !it.is_owed).filter_map(|it| it.mark));
    }
    places.sort();
    places.dedup();
    places
}

/// The marks of the places that name an operation.
pub fn naming(model: &Model, operation: OperationId) -> Vec<MarkId> {
    model.patterns().filter(|pattern| pattern.operation == operation).map(|it| it.mark).collect()
}

/// The requirements that a lapse bears on. `before` has the ways of the step before it.
///
/// The answer to a request is the test's to choose, so one that never came breaks only what all its
/// answers lie in, and what the step before it has begun.
pub fn broken_by(
    machine: &Machine,
    lapse: Lapse,
    operation: OperationId,
    ways: &[Transition],
    before: &[Transition],
) -> Vec<RequirementId> {
    let model = machine.model;
    let all = around(machine, &places_of(machine, lapse, operation, ways), ways);
    let due = if matches!(lapse, Lapse::Violation(_)) { Vec::new() } else { due(model, ways) };
    let is_step = |mark: &MarkId| matches!(model[*mark].kind, MarkKind::Step(_));
    let passed = Vec::from_iter(
        before.iter().flat_map(|way| way.step.marks.iter().copied()).filter(is_step),
    );
    let mut kept = around(machine, &passed, before);
    let mut tags = BTreeMap::new();
    for (mark, _) in &due {
        tags.entry(*mark).or_insert_with(|| around(machine, &[*mark], ways));
    }
    for (mark, step) in &due {
        let alike = || due.iter().filter(|(_, other)| other.same_call(step));
        kept.extend(
            tags[mark].iter().filter(|id| alike().all(|(other, _)| tags[other].contains(id))),
        );
    }
    let kept: Vec<_> = all.iter().copied().filter(|id| kept.contains(id)).collect();
    if due.is_empty() || !has_traced(model, &kept) { all } else { kept }
}

/// The first step of what is owed by the deadline with this mark.
pub fn owed_by(model: &Model, violation: MarkId) -> Option<MarkId> {
    model.scripts().flat_map(Stmt::descendants).find_map(|part| {
        let Interaction::Owed { body, deadline, .. } = part.as_interaction()? else { return None };
        let (Deadline::Before(reqwright_model::Pattern { mark, .. }) | Deadline::At(_, mark)) =
            deadline;
        model.steps_of(body).next().filter(|_| *mark == violation).map(|it| it.mark)
    })
}

/// The requirements whose tags are around these places, or around the uses of episodes through which
/// the run got there.
pub fn around(machine: &Machine, places: &[MarkId], ways: &[Transition]) -> Vec<RequirementId> {
    let model = machine.model;
    let position =
        ways.iter().take(1).flat_map(|way| machine.position(&way.from)).filter_map(|it| it.mark);
    let passed = ways.iter().flat_map(|way| {
        let end = way.step.marks.iter().position(|mark| places.contains(mark));
        way.step.marks[..end.unwrap_or(0)].iter().copied()
    });
    let active: BTreeSet<_> =
        position.chain(passed).flat_map(|mark| model.enclosing(mark)).collect();
    let (uses, mut pending, mut marks) = (model.episode_uses(), places.to_vec(), BTreeSet::new());
    while let Some(place) = pending.pop() {
        if marks.insert(place) {
            let leads_here = |&&(site, episode): &&(MarkId, _)| {
                Some(episode) == model[place].scenario && active.contains(&site)
            };
            pending.extend(
                uses.iter().filter(leads_here).map(|&(site, _)| site).chain(model[place].parent),
            );
        }
    }
    let tags = marks.into_iter().flat_map(|mark| model[mark].kind.requirements()).copied();
    Vec::from_iter(tags.collect::<BTreeSet<_>>())
}

/// Whether a user's tag names one of these.
pub fn has_traced(model: &Model, requirements: &[RequirementId]) -> bool {
    requirements.iter().any(|&id| !matches!(model[id].kind, RequirementKind::Scenario(_)))
}
