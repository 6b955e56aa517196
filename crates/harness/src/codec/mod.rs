//! Values as JSON. Decoding is strict about types, and undoes encoding for every value.

mod decode;
mod json;
mod members;
mod mismatch;

use std::collections::BTreeMap;

use reqwright_model::{CarrierId, Form, Model, Type, Value};
use serde_json::json;

pub(crate) use decode::{Decoder, leaves};
pub(crate) use json::{Entries, Json, Shape, Spread, repeated_key};
pub(crate) use members::LogNames;
use members::Spellings;
pub use mismatch::Mismatch;

use crate::SetupError;
use crate::config::position;

#[derive(Clone, Debug)]
pub struct Codec<'m> {
    pub(crate) model: &'m Model,
    spellings: Vec<Spellings>,
}

impl<'m> Codec<'m> {
    /// `sizes` holds the number of members of each carrier.
    pub fn new(model: &'m Model, sizes: &[u32]) -> Self {
        let carriers = model.carriers.iter().zip(sizes);
        Self { model, spellings: carriers.map(|(set, &size)| Spellings::new(set, size)).collect() }
    }

    pub(crate) fn with_spellings(
        model: &'m Model,
        sizes: &[u32],
        configured: &BTreeMap<String, BTreeMap<String, serde_json::Value>>,
    ) -> Result<Self, SetupError> {
        let mut codec = Self::new(model, sizes);
        let sets: Vec<_> = model.carriers.iter().map(|set| set.name.clone()).collect();
        for (set, members) in configured {
            let at = position("bindings.members", "a set", set, &sets)?;
            codec.spellings[at].respell(&format!("bindings.members.{set}"), members)?;
        }
        Ok(codec)
    }

    pub fn decode(&self, json: &serde_json::Value, ty: &Type) -> Result<Value, Mismatch> {
        Decoder::new(self).decode(Json::new(&json.to_string()), ty)
    }

    /// # Panics
    /// If the value is not of the type.
    pub fn encode(&self, value: &Value, ty: &Type) -> serde_json::Value {
        match (value, ty) {
            (Value::Bool(truth), _) => json!(truth),
            (Value::Int(number), _) => serde_json::Value::Number(
                number.to_string().parse().expect("an integer's digits are a JSON number"),
            ),
            (Value::String(text), _) => json!(text),
            (Value::Member(carrier, index), _) => self.spelling(*carrier, *index).clone(),
            (Value::Pair(pair), Type::Pair(sides)) => {
                json!([self.encode(&pair.0, &sides.0), self.encode(&pair.1, &sides.1)])
            }
            (Value::Record(values), Type::Record(fields)) => {
                let fields = fields.iter().zip(values);
                fields.map(|((name, ty), value)| (name.clone(), self.encode(value, ty))).collect()
            }
            (Value::Set(set), Type::Set(element, form)) => {
                let elements = || set.iter().map(|value| self.encode(value, element)).collect();
                match (form, element.sides()) {
                    (Form::Sequence, Some((Type::Int, item))) => match value.as_sequence() {
                        Some(items) => items.into_iter().map(|v| self.encode(v, item)).collect(),
                        // A bare array of its pairs would be read as a sequence of pairs.
                        None => tagged("$set", elements()),
                    },
                    (Form::Function, Some(sides)) => {
                        self.encode_object(value, sides).unwrap_or_else(elements)
                    }
                    _ => elements(),
                }
            }
            _ => panic!("{value:?} is not of the type {ty:?}"),
        }
    }

    fn encode_object(&self, value: &Value, types: (&Type, &Type)) -> Option<serde_json::Value> {
        if !matches!(types.0, Type::String | Type::Carrier(_)) {
            return None;
        }
        let entry = |(key, value)| match self.encode(key, types.0) {
            serde_json::Value::String(key) if !key.starts_with('$') => {
                Some((key, self.encode(value, types.1)))
            }
            _ => None,
        };
        value.as_function()?.into_iter().map(entry).collect()
    }

    fn spelling(&self, carrier: CarrierId, index: u32) -> &serde_json::Value {
        &self.spellings[carrier.index()].spelled[index as usize]
    }
}

/// A value that plain JSON cannot tell apart from others, such as `{"$set": [1]}`.
pub(crate) fn tagged(tag: &str, content: serde_json::Value) -> serde_json::Value {
    [(tag, content)].into_iter().collect()
}
