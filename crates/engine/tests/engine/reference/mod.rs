//! The meaning of a model, as plainly as it can be said. It shares no code with the engine.

mod operator;
mod sets;
mod statement;

use std::collections::{BTreeMap, BTreeSet};

use reqwright_model::{
    Binder, Binding, Expr, ExprKind, Integer, Model, Op, Rational, Type, Value, VarId,
};

pub use statement::{Fault, Step, Steps};

pub type Set = BTreeSet<Value>;
pub type Env = BTreeMap<VarId, Value>;
pub type Answer<T> = Result<T, NoValue>;

/// An integer variable that no set binds is tried with these values. The random machines bound it
/// within them before anything can be undefined.
pub const WINDOW: std::ops::RangeInclusive<i64> = -4..=6;
const MAX_ELEMENTS: usize = 2_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum NoValue {
    Undefined,
    /// The reference gives up, and the case says nothing.
    TooLarge,
}

pub struct Reference<'m> {
    pub model: &'m Model,
    pub sizes: &'m [u32],
}

/// Every answer, or the gravest reason for a missing one, so that order does not decide.
fn all<T>(answers: impl IntoIterator<Item = Answer<T>>) -> Answer<Vec<T>> {
    let (mut values, mut undefined) = (Vec::new(), false);
    for answer in answers {
        match answer {
            Ok(value) => values.push(value),
            Err(NoValue::Undefined) => undefined = true,
            Err(NoValue::TooLarge) => return Err(NoValue::TooLarge),
        }
    }
    defined(!undefined).map(|()| values)
}

fn defined(condition: bool) -> Answer<()> {
    if condition { Ok(()) } else { Err(NoValue::Undefined) }
}

fn small(count: usize) -> Answer<()> {
    if count <= MAX_ELEMENTS { Ok(()) } else { Err(NoValue::TooLarge) }
}

fn only(values: Set) -> Answer<Value> {
    defined(values.len() == 1)?;
    Ok(values.into_iter().next().unwrap())
}

fn int(value: &Value) -> &Integer {
    let Value::Int(number) = value else { panic!("{value:?} is not an integer") };
    number
}

fn real(value: &Value) -> &Rational {
    let Value::Real(number) = value else { panic!("{value:?} is not a fraction") };
    number
}

fn set(value: &Value) -> &Set {
    let Value::Set(elements) = value else { panic!("{value:?} is not a set") };
    elements
}

fn sides(value: &Value) -> (&Value, &Value) {
    let Value::Pair(pair) = value else { panic!("{value:?} is not a pair") };
    (&pair.0, &pair.1)
}

fn pairs(relation: &Value) -> impl Iterator<Item = (&Value, &Value)> + Clone {
    set(relation).iter().map(sides)
}

fn set_of(elements: impl IntoIterator<Item = Value>) -> Answer<Value> {
    let elements: Vec<_> = elements.into_iter().take(MAX_ELEMENTS + 1).collect();
    small(elements.len())?;
    Ok(Value::Set(elements.into_iter().collect()))
}

fn with(env: &Env, variable: VarId, value: Value) -> Env {
    let mut env = env.clone();
    env.insert(variable, value);
    env
}

impl Reference<'_> {
    pub fn holds(&self, predicate: &Expr, env: &Env) -> Answer<bool> {
        Ok(self.value(predicate, env)? == Value::Bool(true))
    }

    fn values(&self, expressions: &[Expr], env: &Env) -> Answer<Vec<Value>> {
        all(expressions.iter().map(|expression| self.value(expression, env)))
    }

    fn value(&self, expression: &Expr, env: &Env) -> Answer<Value> {
        match &expression.kind {
            ExprKind::Literal(value) => Ok(value.clone()),
            ExprKind::Var(variable) => env.get(variable).cloned().ok_or(NoValue::Undefined),
            ExprKind::Record(fields) => Ok(Value::Record(self.values(fields, env)?)),
            ExprKind::Records(fields) => {
                let rows = sets::choices(self.values(fields, env)?.iter().map(set))?;
                set_of(rows.into_iter().map(Value::Record))
            }
            ExprKind::Field(record, index) => match self.value(record, env)? {
                Value::Record(mut fields) => Ok(fields.remove(*index)),
                other => panic!("{other:?} is not a record"),
            },
            ExprKind::Bind(binder, binding) => self.bind(*binder, binding, env),
            ExprKind::Op(op, operands) => match (op, operands.as_slice()) {
                (Op::And | Op::Or, parts) => {
                    for part in parts {
                        if self.holds(part, env)? == (*op == Op::Or) {
                            return Ok(Value::Bool(*op == Op::Or));
                        }
                    }
                    Ok(Value::Bool(*op == Op::And))
                }
                (Op::Implies, [premise, conclusion]) => {
                    Ok(Value::Bool(!self.holds(premise, env)? || self.holds(conclusion, env)?))
                }
                (Op::Holds, [predicate]) => match self.value(predicate, env) {
                    Err(NoValue::Undefined) => Ok(Value::Bool(false)),
                    answer => answer,
                },
                (Op::If, [condition, then, otherwise]) => {
                    self.value(if self.holds(condition, env)? { then } else { otherwise }, env)
                }
                (Op::Member | Op::Subset, [part, whole]) => {
                    let (part, whole) = (self.value(part, env), self.test(whole, env));
                    all([part.as_ref().map(drop), whole.as_ref().map(drop)]
                        .map(|answer| answer.map_err(|reason| *reason)))?;
                    let (part, contains) = (part?, whole?);
                    let holds = if *op == Op::Member {
                        contains(&part)
                    } else {
                        set(&part).iter().all(contains)
                    };
                    Ok(Value::Bool(holds))
                }
                _ => self.operator(*op, &self.values(operands, env)?, &expression.ty),
            },
        }
    }

    fn bind(&self, binder: Binder, binding: &Binding, env: &Env) -> Answer<Value> {
        let solutions = self.solutions(&binding.variables, &binding.condition.conjuncts(), env)?;
        let values = all(solutions.iter().map(|env| self.value(&binding.body, env)))?;
        match binder {
            Binder::ForAll => Ok(Value::Bool(!values.contains(&Value::Bool(false)))),
            Binder::Exists => Ok(Value::Bool(!values.is_empty())),
            Binder::Collect => set_of(values),
            Binder::Sum if binding.body.ty == Type::Real => {
                Ok(Value::Real(values.iter().map(real).fold(Rational::ZERO, |sum, it| sum + it)))
            }
            Binder::Sum => Ok(Value::Int(values.iter().map(int).sum())),
            Binder::Product => Ok(Value::Int(values.iter().map(int).product())),
            Binder::Let => only(values.into_iter().collect()),
        }
    }

    /// Takes the conjuncts in source order. A variable gets its values where it is first read.
    fn solutions(&self, variables: &[VarId], conjuncts: &[&Expr], env: &Env) -> Answer<Vec<Env>> {
        let is_open =
            |variable: &VarId| variables.contains(variable) && !env.contains_key(variable);
        let open_in = |expression: &Expr| expression.free_variables().into_iter().find(is_open);
        let open = match conjuncts.first() {
            Some(first) => open_in(first),
            None => variables.iter().copied().find(is_open),
        };
        let Some(variable) = open else {
            return match conjuncts {
                [] => Ok(vec![env.clone()]),
                [first, rest @ ..] if self.holds(first, env)? => {
                    self.solutions(variables, rest, env)
                }
                _ => Ok(Vec::new()),
            };
        };
        let candidates = match conjuncts.first().and_then(|first| first.as_op()) {
            Some((op @ (Op::Member | Op::Equal), [x, source]))
                if x.as_var() == Some(variable) && open_in(source).is_none() =>
            {
                let source = self.value(source, env)?;
                if op == Op::Member { source } else { set_of([source])? }
            }
            _ => self.universe(&self.model[variable].ty, true)?,
        };
        let each = set(&candidates).iter().map(|candidate| {
            self.solutions(variables, conjuncts, &with(env, variable, candidate.clone()))
        });
        let solutions = all(each)?.concat();
        small(solutions.len()).map(|()| solutions)
    }
}
