//! Finds by bisection where an integer argument changes the branch that a call takes. That covers
//! thresholds which no constant of the model names, such as the room left in an account.

use fastrand::Rng;
use reqwright_engine::{State, Step, Stepper};
use reqwright_model::{Integer, Value};

/// Enough for any two values that a sample holds.
const MAX_HALVINGS: usize = 128;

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
    let (Value::Int(mut inside), Value::Int(mut outside)) =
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
    for _ in 0..MAX_HALVINGS {
        let middle: Integer = (&inside + &outside) / 2;
        if middle == inside || middle == outside {
            break;
        }
        if is_alike(&steps_at(&middle)) { inside = middle } else { outside = middle }
    }
    [steps_at(&inside), steps_at(&outside)].concat()
}
