//! Values as plain trees: what crosses the boundaries between stages. The engine computes on its
//! own packed form.

use std::collections::BTreeSet;

use crate::{CarrierId, Form, Model, Type, VarId};

pub type Integer = dashu_int::IBig;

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
}

impl Value {
    pub fn int(number: impl Into<Integer>) -> Value {
        Value::Int(number.into())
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

impl Model {
    /// A value as people read it.
    pub fn show(&self, value: &Value, ty: &Type) -> String {
        match (value, ty) {
            (Value::Bool(truth), _) => if *truth { "TRUE" } else { "FALSE" }.to_owned(),
            (Value::Int(number), _) => number.to_string(),
            (Value::String(text), _) => format!("{text:?}"),
            (Value::Member(carrier, index), _) => self[*carrier].member_name(*index),
            (Value::Pair(pair), Type::Pair(sides)) => {
                format!("({} |-> {})", self.show(&pair.0, &sides.0), self.show(&pair.1, &sides.1))
            }
            (Value::Set(set), Type::Set(element, form)) => {
                let items = value.as_sequence().filter(|_| *form == Form::Sequence);
                match items.zip(element.sides()) {
                    Some((items, (_, item))) => format!("[{}]", self.show_all(items, item)),
                    None => format!("{{{}}}", self.show_all(set, element)),
                }
            }
            (Value::Record(values), Type::Record(fields)) => {
                let fields = fields.iter().zip(values);
                let fields = fields.map(|((name, ty), v)| format!("{name}: {}", self.show(v, ty)));
                format!("rec({})", fields.collect::<Vec<_>>().join(", "))
            }
            _ => format!("{value:?}"),
        }
    }

    /// A variable with its value, such as `count = 3`.
    pub fn show_binding(&self, variable: VarId, value: &Value) -> String {
        format!("{} = {}", self[variable].name, self.show(value, &self[variable].ty))
    }

    fn show_all<'a>(&self, values: impl IntoIterator<Item = &'a Value>, ty: &Type) -> String {
        values.into_iter().map(|value| self.show(value, ty)).collect::<Vec<_>>().join(", ")
    }
}
