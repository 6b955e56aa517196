//! Values that differ from a given one, and expressions for values.

use reqwright_model::{Expr, ExprKind, Form, Integer, Model, Rational, Span, Type, Value, VarId};

/// How many other members of a carrier are offered.
const MOST_MEMBERS: u32 = 8;

pub fn literal(value: Value, ty: &Type, span: Span) -> Expr {
    Expr { kind: ExprKind::Literal(value), ty: ty.clone(), span }
}

pub fn read(model: &Model, variable: VarId) -> Expr {
    Expr {
        kind: ExprKind::Var(variable),
        ty: model[variable].ty.clone(),
        span: model[variable].span,
    }
}

/// Some other values of the type, the nearest first. `sizes` are those of the carriers.
pub fn others(value: &Value, ty: &Type, sizes: &[u32]) -> Vec<Value> {
    match (value, ty) {
        (Value::Bool(truth), _) => vec![Value::Bool(!truth)],
        (Value::Int(number), _) => {
            [1, -1, 1_000_000].map(|step| Value::Int(number + Integer::from(step))).into()
        }
        (Value::Real(number), _) => vec![Value::Real(number + Rational::ONE)],
        (Value::String(text), _) => vec![Value::String(if text == "x" { "y" } else { "x" }.into())],
        (Value::Member(carrier, index), _) => {
            let size = sizes[carrier.index()];
            (1..size.min(MOST_MEMBERS))
                .map(|by| Value::Member(*carrier, (index + by) % size))
                .collect()
        }
        (Value::Pair(pair), Type::Pair(sides)) => {
            let parts = [pair.1.clone(), pair.0.clone()];
            let changed = with_one_other(&parts, [&sides.1, &sides.0], sizes).into_iter();
            changed.map(|parts| Value::pair(parts[1].clone(), parts[0].clone())).collect()
        }
        (Value::Set(set), Type::Set(element, form)) => {
            let mut changed = set.clone();
            if changed.pop_last().is_some() {
                return vec![Value::Set(changed)];
            }
            vec![match (form, element.sides()) {
                (Form::Sequence, Some((_, item))) => Value::sequence([Value::blank(item)]),
                _ => Value::Set([Value::blank(element)].into()),
            }]
        }
        (Value::Record(values), Type::Record(fields)) => {
            let changed = with_one_other(values, fields.iter().map(|(_, ty)| ty), sizes);
            changed.into_iter().map(Value::Record).collect()
        }
        (Value::Variant(index, values), Type::Union(union)) => {
            let types = |at: u32| union.variants[at as usize].fields.iter().map(|(_, ty)| ty);
            let rest = (0..union.variants.len() as u32).filter(|at| at != index);
            let rest = rest.map(|at| Value::Variant(at, types(at).map(Value::blank).collect()));
            let changed = with_one_other(values, types(*index), sizes).into_iter();
            changed.map(|values| Value::Variant(*index, values)).chain(rest).collect()
        }
        _ => Vec::new(),
    }
}

/// The lists that differ from `values` in one place.
pub fn with_one_other<'t>(
    values: &[Value],
    types: impl IntoIterator<Item = &'t Type>,
    sizes: &[u32],
) -> Vec<Vec<Value>> {
    let lists = types.into_iter().enumerate().flat_map(|(at, ty)| {
        others(&values[at], ty, sizes).into_iter().map(move |other| replaced(values, at, other))
    });
    lists.collect()
}

pub fn replaced(values: &[Value], at: usize, other: Value) -> Vec<Value> {
    [&values[..at], &[other], &values[at + 1..]].concat()
}
