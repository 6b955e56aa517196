//! Finds by bisection where an integer argument changes the branch that a call takes. That covers
//! thresholds which no constant of the model names, such as the room left in an account.

use fastrand::Rng;
use reqwright_engine::{State, Step, Stepper};
use reqwright_model::{Integer, MarkKind, Value};

use crate::Route;

/// Enough for any two values that a sample holds.
const MAX_HALVINGS: usize = 128;
/// How many of the last calls of a route are varied.
const MAX_VARIED: usize = 3;

/// Steps on either side of a boundary between two of these, if a random try finds one.
pub fn between(
    stepper: &mut Stepper,
    random: &mut Rng,
    state: &State,
    steps: &[Step],
) -> Vec<Step> {
    let mut pick = || {
        let step = random.choice(steps)?;
        let differs =
            |other: &&Step| other.operation == step.operation && other.marks != step.marks;
        let others: Vec<_> = steps.iter().filter(differs).collect();
        Some((step, random.choice(others)?, random.choice(0..step.arguments().len())?))
    };
    pick().map(|(step, other, at)| across(stepper, state, step, other, at)).unwrap_or_default()
}

/// The steps on either side of a boundary between `step` and the call that has the value of
/// `other` for the argument `at`; none if both take one branch.
fn across(stepper: &mut Stepper, state: &State, step: &Step, other: &Step, at: usize) -> Vec<Step> {
    let (mut call, far) = (stepper.machine.call(step), stepper.machine.call(other));
    let (Value::Int(inside), Value::Int(outside)) =
        (call.arguments[at].clone(), far.arguments[at].clone())
    else {
        return Vec::new();
    };
    let mut steps_at = |value: &Integer| {
        let mut steps = Vec::new();
        call.arguments[at] = Value::Int(value.clone());
        stepper.steps_for(&call, &[], state, &mut steps);
        steps
    };
    let is_alike = |steps: &[Step]| steps.iter().any(|it| it.marks == step.marks);
    if is_alike(&steps_at(&outside)) {
        return Vec::new();
    }
    halve(inside, outside, |value| is_alike(&steps_at(value))).iter().flat_map(steps_at).collect()
}

/// Two neighbours between these values, of which only the first is alike.
fn halve(
    mut inside: Integer,
    mut outside: Integer,
    mut is_alike: impl FnMut(&Integer) -> bool,
) -> [Integer; 2] {
    for _ in 0..MAX_HALVINGS {
        let middle: Integer = (&inside + &outside) / 2;
        if middle == inside || middle == outside {
            break;
        }
        if is_alike(&middle) { inside = middle } else { outside = middle }
    }
    [inside, outside]
}

/// Routes that differ from this one in one argument of a late call, and end on either side of a
/// boundary. The last call may have no arguments itself, as a query of a total has none.
pub fn beside(stepper: &mut Stepper, route: &Route) -> Vec<Route> {
    let (machine, mut found) = (stepper.machine, Vec::new());
    let way = |route: &Route| -> Vec<_> {
        let marks = route.steps.last().into_iter().flat_map(|step| step.marks.iter().copied());
        marks.filter(|&it| !matches!(machine.model[it].kind, MarkKind::Boundary(_))).collect()
    };
    for (varied, step) in route.steps.iter().enumerate().rev().take(MAX_VARIED) {
        let mut others = Vec::new();
        stepper.steps_of(step.operation, route.state_after(varied), &mut others);
        for (at, own) in machine.call(step).arguments.into_iter().enumerate() {
            let Value::Int(own) = own else { continue };
            let values = others.iter().map(|it| machine.call(it).arguments.swap_remove(at));
            let values =
                values.filter_map(|it| if let Value::Int(it) = it { Some(it) } else { None });
            let mut with = |value: &Integer| replay(stepper, route, (varied, at), value);
            let is_alike = |other: Option<Route>| other.is_some_and(|it| way(&it) == way(route));
            for far in values.clone().min().into_iter().chain(values.max()) {
                if !is_alike(with(&far)) {
                    let sides = halve(own.clone(), far, |value| is_alike(with(value)));
                    found.extend(sides.iter().filter_map(&mut with));
                }
            }
        }
    }
    found
}

/// The route with another value for one argument of one call, if the model allows that.
fn replay(
    stepper: &mut Stepper,
    route: &Route,
    (varied, at): (usize, usize),
    value: &Integer,
) -> Option<Route> {
    let mut other = Route { start: route.start.clone(), steps: route.steps[..varied].to_vec() };
    for (index, step) in route.steps.iter().enumerate().skip(varied) {
        let (mut call, mut steps) = (stepper.machine.call(step), Vec::new());
        if index == varied {
            call.arguments[at] = Value::Int(value.clone());
        }
        stepper.steps_for(&call, &[], other.end(), &mut steps);
        other = other.then(steps.iter().find(|it| it.marks == step.marks).or(steps.first())?);
    }
    Some(other)
}
