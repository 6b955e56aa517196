//! How far tests move the clock. A date has a last year and a float has few digits, so a right
//! implementation may go wrong at a time that no real one reaches.

use std::collections::BTreeSet;

use reqwright_engine::{Machine, State, Step, Stepper};
use reqwright_model::{Call, Expr, ExprKind, Integer, Op, Role, Stmt, Type, Value};

const THIRTY_YEARS: i64 = 30 * 365 * 24 * 60 * 60 * 1000;
/// A usual tick is at most so many of the model's longest durations, and a test may last so many.
const USUAL_SPANS: u8 = 2;
const MOST_SPANS: u8 = 8;

#[derive(Default)]
pub struct Calendar {
    /// The longest duration that the model names.
    longest: Integer,
}

impl Calendar {
    /// For a test with the constants of `start`.
    pub fn new(machine: &Machine, start: &State) -> Calendar {
        let model = machine.model;
        if model.clock.is_none() {
            return Calendar::default();
        }
        let bodies = model.operations.iter().map(|it| &it.body);
        let bodies = bodies.chain(model.scenarios.iter().map(|it| &it.body));
        let statements = bodies.chain([&model.initialisation]).flat_map(Stmt::descendants);
        let guards = model.operations.iter().map(|it| &it.guard);
        let mut pending: Vec<_> = statements.flat_map(Stmt::expressions).chain(guards).collect();
        let mut longest = Integer::ZERO;
        while let Some(expression) = pending.pop() {
            if matches!(expression.ty, Type::Duration | Type::Instant) {
                longest = longest.max(amount(machine, start, expression).unwrap_or_default());
            }
            pending.extend(expression.children());
        }
        Calendar { longest }
    }

    /// Whether a test may make this tick.
    pub fn has_room(&self, machine: &Machine, state: &State, tick: &Call) -> bool {
        let now = machine.model.clock.and_then(|clock| machine.value(state, clock));
        let (Some(Value::Int(now)), [Value::Int(duration)]) = (now, &tick.arguments[..]) else {
            return true;
        };
        now + duration <= (&self.longest * MOST_SPANS).max(THIRTY_YEARS.into())
    }

    /// Drops the ticks that are far longer than the model's durations, where a shorter one takes the
    /// same branches.
    pub fn keep_usual(&self, machine: &Machine, steps: &mut Vec<Step>) {
        let (tick, usual) = (machine.model.tick(), Value::Int(&self.longest * USUAL_SPANS));
        let length = |step: &Step| {
            (Some(step.operation) == tick).then(|| machine.call(step).arguments.swap_remove(0))
        };
        let ticks: Vec<_> =
            steps.iter().filter_map(|step| Some((length(step)?, step.marks.clone()))).collect();
        steps.retain(|step| {
            length(step).filter(|own| *own > usual).is_none_or(|own| {
                !ticks.iter().any(|(other, marks)| *other < own && *marks == step.marks)
            })
        });
    }
}

/// The steps of two ticks that are 1 ms apart and take different branches, such as just before a
/// timer is due and just then. They lie between the two ticks given, if those differ so.
pub fn edge_between(stepper: &mut Stepper, state: &State, ticks: [Call; 2]) -> Option<Vec<Step>> {
    let [Value::Int(mut low), Value::Int(mut high)] =
        ticks.clone().map(|mut it| it.arguments.swap_remove(0))
    else {
        return None;
    };
    let mut steps_at = |duration: &Integer| {
        let call =
            Call { operation: ticks[0].operation, arguments: vec![Value::Int(duration.clone())] };
        let mut steps = Vec::new();
        stepper.steps_for(&call, &[], state, &mut steps);
        steps
    };
    let branches = |steps: Vec<Step>| BTreeSet::from_iter(steps.into_iter().map(|it| it.marks));
    let at_first = branches(steps_at(&low));
    if branches(steps_at(&high)) == at_first {
        return None;
    }
    while &high - &low > Integer::ONE {
        let middle: Integer = (&low + &high) / 2;
        if branches(steps_at(&middle)) == at_first { low = middle } else { high = middle }
    }
    Some([steps_at(&low), steps_at(&high)].concat())
}

/// The value of a sum or product of numbers and constants.
fn amount(machine: &Machine, start: &State, expression: &Expr) -> Option<Integer> {
    let each = |parts: &[Expr]| -> Option<Vec<_>> {
        parts.iter().map(|part| amount(machine, start, part)).collect()
    };
    match &expression.kind {
        ExprKind::Literal(Value::Int(number)) => Some(number.clone()),
        &ExprKind::Var(id) if machine.model[id].role == Role::Constant => {
            let Value::Int(number) = machine.value(start, id)? else { return None };
            Some(number)
        }
        ExprKind::Op(Op::Add, parts) => Some(each(parts)?.into_iter().sum()),
        ExprKind::Op(Op::Multiply, parts) => Some(each(parts)?.into_iter().product()),
        _ => None,
    }
}
