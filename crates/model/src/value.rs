//! Values as plain trees: what crosses the boundaries between stages. The engine computes on its
//! own packed form.

use std::collections::BTreeSet;

use crate::{CarrierId, Type};

pub type Integer = dashu_int::IBig;
pub type Rational = dashu_ratio::RBig;

/// Values of one type are ordered by their structure alone.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Value {
    Bool(bool),
    Int(Integer),
    String(String),
    /// A carrier's member, counted from 0.
    Member(CarrierId, u32),
    Pair(Box<(Value, Value)>),
    Set(BTreeSet<Value>),
    /// The fields, in the order of the type.
    Record(Vec<Value>),
    Real(Rational),
    /// A union's variant, counted from 0, and its fields.
    Variant(u32, Vec<Value>),
}

impl Value {
    pub fn int(number: impl Into<Integer>) -> Value {
        Value::Int(number.into())
    }

    /// What stands in where a value of the type is needed, and none is meant.
    pub fn blank(ty: &Type) -> Value {
        let all = |fields: &[(String, Type)]| fields.iter().map(|it| Value::blank(&it.1)).collect();
        match ty {
            Type::Bool => Value::Bool(false),
            Type::Int | Type::Decimal(_) | Type::Duration | Type::Instant => Value::int(0),
            Type::Real => Value::Real(Rational::ZERO),
            Type::String => Value::String(String::new()),
            Type::Carrier(carrier) => Value::Member(*carrier, 0),
            Type::Pair(sides) => Value::pair(Value::blank(&sides.0), Value::blank(&sides.1)),
            Type::Set(..) => Value::Set(BTreeSet::new()),
            Type::Record(fields) => Value::Record(all(fields)),
            Type::Union(union) => Value::Variant(0, all(&union.variants[0].fields)),
        }
    }

    pub fn pair(left: Value, right: Value) -> Value {
        Value::Pair(Box::new((left, right)))
    }

    pub fn sequence(items: impl IntoIterator<Item = Value>) -> Value {
        Value::Set((1_u64..).zip(items).map(|(at, v)| Value::pair(Value::int(at), v)).collect())
    }

    /// The keys and values, if this is a set of pairs with no key twice.
    pub fn as_function(&self) -> Option<Vec<(&Value, &Value)>> {
        let Value::Set(set) = self else { return None };
        let entries = set.iter().map(|element| match element {
            Value::Pair(pair) => Some((&pair.0, &pair.1)),
            _ => None,
        });
        let entries = entries.collect::<Option<Vec<_>>>()?;
        entries.windows(2).all(|two| two[0].0 != two[1].0).then_some(entries)
    }

    /// The items in order, if this is a function on `1..n`.
    pub fn as_sequence(&self) -> Option<Vec<&Value>> {
        let entries = (1_u64..).zip(self.as_function()?);
        entries.map(|(at, (key, item))| (*key == Value::int(at)).then_some(item)).collect()
    }
}
