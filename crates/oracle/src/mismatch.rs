//! What a rejected call got wrong, and the requirements that this bears on.

use reqwright_engine::{Machine, Step};
use reqwright_model::{MarkId, MarkKind, Model, RequirementId, Value, VarId};

use crate::Transition;

/// The requirements of the tags among `marks` that bear on a fault in one of `variables`: those
/// that write one, or else all of them.
pub fn bearing_on(model: &Model, marks: &[MarkId], variables: &[VarId]) -> Vec<RequirementId> {
    let writes_one =
        |&mark: &MarkId| matches!(model[mark].kind, MarkKind::Write(id) if variables.contains(&id));
    let tags_of = |marks: &mut dyn Iterator<Item = MarkId>| {
        let mut requirements: Vec<_> =
            marks.flat_map(|mark| model[mark].kind.requirements()).copied().collect();
        requirements.sort();
        requirements.dedup();
        requirements
    };
    let writers = tags_of(
        &mut marks.iter().copied().filter(writes_one).flat_map(|mark| model.enclosing(mark)),
    );
    if writers.is_empty() { tags_of(&mut marks.iter().copied()) } else { writers }
}

/// The allowed step whose results are nearest to those that were seen.
pub fn nearest<'t>(
    machine: &Machine,
    allowed: &'t [Transition],
    seen: &[Option<Value>],
) -> Option<&'t Step> {
    allowed.iter().map(|way| &way.step).min_by_key(|step| differences(machine, step, seen).len())
}

/// The results in which what was seen differs from the nearest allowed step.
pub fn differing_results(
    machine: &Machine,
    allowed: &[Transition],
    seen: &[Option<Value>],
) -> Vec<VarId> {
    nearest(machine, allowed, seen).map(|step| differences(machine, step, seen)).unwrap_or_default()
}

fn differences(machine: &Machine, step: &Step, seen: &[Option<Value>]) -> Vec<VarId> {
    let results = machine.model[step.operation].results.iter().zip(machine.results(step)).zip(seen);
    let differing =
        results.filter(|((_, expected), seen)| seen.as_ref().is_some_and(|seen| seen != expected));
    differing.map(|((&result, _), _)| result).collect()
}
