//! Initial states with chosen values.

use std::collections::HashSet;

use reqwright_engine::{Machine, Settings, State, Trouble};
use reqwright_model::{Claim, Expr, MarkId, Model, Op, Role, Value, VarId};

use crate::values::{literal, read};

/// Adds a property for each of the values that is a constant's.
pub fn fix_constants(model: &mut Model, values: &[(VarId, Value)]) {
    let constants = values.iter().filter(|(id, _)| model[*id].role == Role::Constant);
    let equations = constants.map(|(id, value)| {
        let sides = vec![read(model, *id), literal(value.clone(), &model[*id].ty, model[*id].span)];
        let predicate = Expr::predicate(Op::Equal, sides, model[*id].span);
        Claim { predicate, requirements: Vec::new() }
    });
    let equations: Vec<_> = equations.collect();
    model.properties.splice(0..0, equations);
}

/// The distinct initial states that have these values, and the reason if there may be more. A
/// constant's value need not be among those that the machine has sampled.
pub fn initial_states(
    machine: &Machine,
    values: &[(VarId, Value)],
) -> (Vec<State>, Option<Trouble>) {
    let (marked, trouble) = marked_initial_states(machine, values);
    (marked.into_iter().map(|(state, _)| state).collect(), trouble)
}

/// The same, each with the marks of a way to it.
pub fn marked_initial_states(
    machine: &Machine,
    values: &[(VarId, Value)],
) -> (Vec<(State, Vec<MarkId>)>, Option<Trouble>) {
    let list = |machine: &Machine| {
        let (mut found, mut seen) = (Vec::new(), HashSet::new());
        let trouble = machine.stepper().initial(&mut found);
        found.retain(|(it, _)| has_values(machine, it, values) && seen.insert(it.clone()));
        (found, trouble)
    };
    if values.is_empty() || machine.doubt_about_constants().is_none() {
        return list(machine);
    }
    let mut model = machine.model.clone();
    fix_constants(&mut model, values);
    let set_sizes = model.carrier_ids().zip(machine.sizes().iter().copied()).collect();
    let fixed = Machine::new(&model, &Settings { set_sizes, ..Settings::default() });
    let (states, trouble) = list(&fixed);
    let carry_over = |(state, marks): (State, _)| {
        let values = machine.variables().iter().map(|&id| Some((id, fixed.value(&state, id)?)));
        Some((machine.state_of(&values.collect::<Option<Vec<_>>>()?)?, marks))
    };
    (states.into_iter().filter_map(carry_over).collect(), trouble)
}

pub fn has_values(machine: &Machine, state: &State, values: &[(VarId, Value)]) -> bool {
    values.iter().all(|(id, value)| machine.value(state, *id).as_ref() == Some(value))
}

/// What a test may choose at the start: the givens, the other constants that have several values,
/// and the variables that start in several ways for the same constants.
pub(crate) fn open_variables(machine: &Machine, initial: &[State]) -> Vec<VarId> {
    let model = machine.model;
    let declared = machine.variables().iter().copied().filter(|&id| !model.is_internal(id));
    let (constants, mut variables): (Vec<_>, Vec<_>) =
        declared.partition(|&id| model[id].role == Role::Constant);
    let differ_in = |two: &[State], id| !machine.agree(&two[0], &two[1], id);
    variables.retain(|&id| {
        (initial.windows(2))
            .any(|two| differ_in(two, id) && !constants.iter().any(|&it| differ_in(two, it)))
    });
    let mut open = [&model.givens[..], &constants, &variables].concat();
    open.sort();
    open.dedup();
    open
}
