//! The operators that evaluate all their operands.

use reqwright_model::{Integer, Op, Rational, Type, Value};

use super::sets::{is_of_kind, is_sequence_of_kind, product, subsets, variants};
use super::{
    Answer, NoValue, Reference, Set, all, defined, int, only, pairs, real, set, set_of, sides,
    small,
};

fn pair(left: &Value, right: &Value) -> Value {
    Value::pair(left.clone(), right.clone())
}

fn count(number: &Integer) -> Answer<usize> {
    defined(*number >= Integer::ZERO)?;
    let count = usize::try_from(number).map_err(|_| NoValue::TooLarge)?;
    small(count).map(|()| count)
}

fn items(sequence: &Value) -> Answer<Vec<Value>> {
    Ok(sequence.as_sequence().ok_or(NoValue::Undefined)?.into_iter().cloned().collect())
}

fn those(relation: &Value, keep: impl Fn(&Value, &Value) -> bool) -> Answer<Value> {
    set_of(pairs(relation).filter(|(x, y)| keep(x, y)).map(|(x, y)| pair(x, y)))
}

type Sides<'a> = (&'a Value, &'a Value);

fn combine(a: &Value, b: &Value, make: impl Fn(Sides, Sides) -> Option<Value>) -> Answer<Value> {
    let make = &make;
    set_of(pairs(a).flat_map(|first| pairs(b).filter_map(move |second| make(first, second))))
}

fn compose(a: &Value, b: &Value) -> Answer<Value> {
    combine(a, b, |(x, y), (v, w)| (y == v).then(|| pair(x, w)))
}

fn identity(elements: &Value) -> Answer<Value> {
    set_of(set(elements).iter().map(|x| pair(x, x)))
}

fn concatenate<'a>(parts: impl IntoIterator<Item = &'a Value>) -> Answer<Value> {
    Ok(Value::sequence(all(parts.into_iter().map(items))?.concat()))
}

fn ratio(a: &Integer, b: &Integer) -> Answer<Rational> {
    defined(*b != Integer::ZERO).map(|()| Rational::from(a.clone()) / Rational::from(b.clone()))
}

fn on_fractions(op: Op, a: &Rational, b: &Value) -> Answer<Rational> {
    small(a.to_string().len() + if let Value::Real(b) = b { b.to_string().len() } else { 0 })?;
    match op {
        Op::Add => Ok(a + real(b)),
        Op::Subtract => Ok(a - real(b)),
        Op::Multiply => Ok(a * real(b)),
        Op::Divide => defined(*real(b) != Rational::ZERO).map(|()| a / real(b)),
        _ => {
            let exponent = count(int(b))?;
            small(a.to_string().len() * exponent).map(|()| a.pow(exponent))
        }
    }
}

fn text(value: &Value) -> &str {
    let Value::String(text) = value else { panic!("{value:?} is not a string") };
    text
}

fn arithmetic(op: Op, a: &Integer, b: &Integer) -> Answer<Integer> {
    let zero = &Integer::ZERO;
    match op {
        Op::Add => Ok(a + b),
        Op::Subtract => Ok(a - b),
        Op::Multiply => Ok(a * b),
        Op::Divide => defined(b != zero).map(|()| a / b),
        Op::Modulo => defined(a >= zero && b > zero).map(|()| a % b),
        Op::FloorDivide => ratio(a, b).map(|ratio| ratio.floor()),
        Op::FloorModulo => ratio(a, b).map(|ratio| a - b * ratio.floor()),
        _ => {
            let exponent = count(b)?;
            small(a.to_string().len() * exponent).map(|()| a.pow(exponent))
        }
    }
}

impl Reference<'_> {
    pub(super) fn operator(&self, op: Op, operands: &[Value], ty: &Type) -> Answer<Value> {
        use Op::*;
        let truth = |truth| Ok(Value::Bool(truth));
        let some = |value: Option<&Value>| value.cloned().ok_or(NoValue::Undefined);
        match (op, operands) {
            (Not, [a]) => truth(*a == Value::Bool(false)),
            (Equal, [a, b]) => truth(a == b),
            (Less | Precedes, [a, b]) => truth(a < b),
            (LessEqual, [a, b]) => truth(a <= b),
            (StrictSubset, [a, b]) => truth(a != b && set(a).is_subset(set(b))),

            (Negate, [Value::Real(a)]) => Ok(Value::Real(-a)),
            (Add | Subtract | Multiply | Divide | Power, [Value::Real(a), b]) => {
                on_fractions(op, a, b).map(Value::Real)
            }
            (Ratio, [a, b]) => ratio(int(a), int(b)).map(Value::Real),
            (Floor, [a]) => Ok(Value::Int(real(a).floor())),
            (Negate, [a]) => Ok(Value::Int(-int(a))),
            (
                Add | Subtract | Multiply | Divide | Modulo | FloorDivide | FloorModulo | Power,
                [a, b],
            ) => arithmetic(op, int(a), int(b)).map(Value::Int),
            (Min, [a]) => some(set(a).first()),
            (Max, [a]) => some(set(a).last()),
            (Card, [a]) => Ok(Value::int(set(a).len())),

            (Pair, [a, b]) => Ok(pair(a, b)),
            (Left, [a]) => Ok(sides(a).0.clone()),
            (Right, [a]) => Ok(sides(a).1.clone()),

            (Universe, []) => self.universe(ty.element().unwrap(), false),
            (SetOf, _) => set_of(operands.iter().cloned()),
            (Interval, [low, high]) => {
                let rising = std::iter::successors(Some(int(low).clone()), |n| Some(n + 1));
                set_of(rising.take_while(|n| n <= int(high)).map(Value::Int))
            }
            (AtLeast, _) => Err(NoValue::TooLarge),
            (Union, [a, b]) => set_of(set(a) | set(b)),
            (Intersection, [a, b]) => set_of(set(a) & set(b)),
            (Difference, [a, b]) => set_of(set(a) - set(b)),
            (Product, [a, b]) => product(a, b),
            (PowerSet, [a]) => subsets(a, |_| true),
            (NonEmptyPowerSet, [a]) => subsets(a, |subset| !set(subset).is_empty()),
            (UnionOfAll, [a]) => set_of(set(a).iter().flat_map(set).cloned()),
            (IntersectionOfAll, [a]) => {
                let common = set(a).iter().map(set).cloned().reduce(|a, b| &a & &b);
                common.map(Value::Set).ok_or(NoValue::Undefined)
            }

            (Relations(kind), [a, b]) => {
                subsets(&product(a, b)?, |r| is_of_kind(r, kind, set(a).len(), set(b).len()))
            }
            (Domain, [r]) => set_of(pairs(r).map(|(x, _)| x.clone())),
            (Range, [r]) => set_of(pairs(r).map(|(_, y)| y.clone())),
            (Inverse, [r]) => set_of(pairs(r).map(|(x, y)| pair(y, x))),
            (Image, [r, keys]) => {
                set_of(pairs(r).filter(|(x, _)| set(keys).contains(x)).map(|(_, y)| y.clone()))
            }
            (Apply, [r, key]) => {
                only(pairs(r).filter(|(x, _)| *x == key).map(|(_, y)| y.clone()).collect())
            }
            (Override, [a, b]) => {
                set_of(set(&those(a, |x, _| pairs(b).all(|(key, _)| key != x))?) | set(b))
            }
            (KeepDomain, [keys, r]) => those(r, |x, _| set(keys).contains(x)),
            (DropDomain, [keys, r]) => those(r, |x, _| !set(keys).contains(x)),
            (KeepRange, [r, values]) => those(r, |_, y| set(values).contains(y)),
            (DropRange, [r, values]) => those(r, |_, y| !set(values).contains(y)),
            (Compose, [a, b]) => compose(a, b),
            (DirectProduct, [a, b]) => {
                combine(a, b, |(x, y), (v, w)| (x == v).then(|| pair(x, &pair(y, w))))
            }
            (ParallelProduct, [a, b]) => {
                combine(a, b, |(x, y), (v, w)| Some(pair(&pair(x, v), &pair(y, w))))
            }
            (Identity, [a]) => identity(a),
            (TransitiveClosure, [r]) => {
                let wider: Set = set(r) | set(&compose(r, r)?);
                if wider == *set(r) {
                    Ok(r.clone())
                } else {
                    self.operator(op, &[set_of(wider)?], ty)
                }
            }
            (Iterate, [r, times]) => match count(int(times))? {
                0 => identity(&self.universe(ty.element().unwrap().sides().unwrap().0, false)?),
                times => (1..times).try_fold(r.clone(), |so_far, _| compose(&so_far, r)),
            },

            (Sequences(kind), [a]) if kind.injective || set(a).is_empty() => {
                let positions = set_of((1..=set(a).len()).map(Value::int))?;
                subsets(&product(&positions, a)?, |s| is_sequence_of_kind(s, kind, set(a).len()))
            }
            (Sequences(_), _) => Err(NoValue::TooLarge),
            (SequenceOf, _) => Ok(Value::sequence(operands.iter().cloned())),
            (Size, [Value::String(text)]) => Ok(Value::int(text.chars().count())),
            (Size, [s]) => Ok(Value::int(items(s)?.len())),
            (First, [s]) => some(items(s)?.first()),
            (Last, [s]) => some(items(s)?.last()),
            (Front | Tail, [s]) => {
                let mut items = items(s)?;
                defined(!items.is_empty())?;
                items.remove(if op == Tail { 0 } else { items.len() - 1 });
                Ok(Value::sequence(items))
            }
            (Reverse, [s]) => Ok(Value::sequence(items(s)?.into_iter().rev())),
            (Concat, _) => concatenate(operands),
            (Flatten, [s]) => concatenate(&items(s)?),
            (Take | Drop, [s, n]) => {
                let mut front = items(s)?;
                defined(*int(n) <= front.len().into())?;
                let rest = front.split_off(count(int(n))?);
                Ok(Value::sequence(if op == Take { front } else { rest }))
            }
            (Join, [Value::String(a), Value::String(b)]) => Ok(Value::String(format!("{a}{b}"))),
            (Characters, [a]) => {
                Ok(Value::sequence(text(a).chars().map(|it| Value::String(it.into()))))
            }
            (JoinAll, [s]) => Ok(Value::String(items(s)?.iter().map(text).collect())),
            (Items, [a]) => Ok(Value::sequence(set(a).iter().cloned())),

            (Variant(at), _) => Ok(Value::Variant(at, operands.to_vec())),
            (Variants, _) => variants(ty.element().unwrap(), operands),
            (IsVariant(wanted), [Value::Variant(at, _)]) => truth(*at == wanted),
            (Payload(wanted, index), [Value::Variant(at, fields)]) => {
                Ok(if *at == wanted { fields[index as usize].clone() } else { Value::blank(ty) })
            }
            _ => panic!("{op:?} does not take {operands:?}"),
        }
    }
}
