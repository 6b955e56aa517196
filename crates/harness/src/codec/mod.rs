//! Values as JSON. Decoding is strict about types, and undoes encoding for every value.

mod decode;
mod identities;
mod json;
mod members;
mod mismatch;
mod numbers;
mod unions;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use reqwright_model::{CarrierId, Form, Model, Type, Value, Variant};
use serde_json::json;

pub(crate) use decode::{Decoder, leaves};
pub(crate) use identities::IdKind;
use identities::Identities;
pub(crate) use json::{Entries, Json, Shape, Spread, repeated_key};
pub(crate) use members::LogNames;
use members::Spellings;
pub use mismatch::Mismatch;
pub(crate) use numbers::{number_json, number_text, ratio};
pub(crate) use unions::{SOME, is_positional, lone_empty_variant, names_variant};

use crate::SetupError;
use crate::config::position;

#[derive(Clone, Debug)]
pub struct Codec<'m> {
    pub(crate) model: &'m Model,
    spellings: Vec<Spellings>,
    /// Present when the members of opaque types stand for an implementation's own values.
    identities: Option<Arc<Mutex<Identities>>>,
}

impl<'m> Codec<'m> {
    /// `sizes` holds the number of members of each carrier.
    pub fn new(model: &'m Model, sizes: &[u32]) -> Self {
        let carriers = model.carriers.iter().zip(sizes);
        let spellings = carriers.map(|(set, &size)| Spellings::new(set, size)).collect();
        Self { model, spellings, identities: None }
    }

    /// Lets an implementation invent the values of opaque types.
    pub(crate) fn with_identities(self, sizes: &[u32]) -> Self {
        Self {
            identities: Some(Arc::new(Identities::new(self.model, sizes, false).into())),
            ..self
        }
    }

    /// For the implementation's end: it invents the values of opaque types, and takes any other as a
    /// member that it has not used. Call [`Self::forget_identities`] at each reset.
    pub fn for_implementation(self, sizes: &[u32]) -> Self {
        Self { identities: Some(Arc::new(Identities::new(self.model, sizes, true).into())), ..self }
    }

    pub(crate) fn identities(&self, carrier: CarrierId) -> Option<MutexGuard<'_, Identities>> {
        self.model[carrier].is_opaque.then(|| self.all_identities())?
    }

    fn all_identities(&self) -> Option<MutexGuard<'_, Identities>> {
        Some(self.identities.as_ref()?.lock().unwrap_or_else(PoisonError::into_inner))
    }

    pub fn forget_identities(&self) {
        if let Some(mut identities) = self.all_identities() {
            identities.forget();
        }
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
            _ if let Some(text) = number_text(value, ty) => number_json(text),
            (Value::String(text), _) => json!(text),
            (&Value::Member(carrier, index), _) => match self.identities(carrier) {
                Some(mut identities) => identities.value(carrier, index, None),
                None => self.spelling(carrier, index).clone(),
            },
            (Value::Variant(index, values), Type::Union(union)) => {
                let variant = &union.variants[*index as usize];
                let mut parts =
                    values.iter().zip(&variant.fields).map(|(v, f)| self.encode(v, &f.1));
                match ty.optional() {
                    Some(payload) if payload.optional().is_none() || values.is_empty() => {
                        parts.next().unwrap_or_default()
                    }
                    _ => plain_variant(variant, parts.collect()),
                }
            }
            (Value::Record(values), Type::Record(fields)) if ty.is_tuple() => {
                tuple_items(values, fields).map(|(value, ty)| self.encode(value, ty)).collect()
            }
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

/// Its name alone, or its name with its payload.
pub(crate) fn plain_variant(variant: &Variant, parts: Vec<serde_json::Value>) -> serde_json::Value {
    match parts.len() {
        0 => json!(variant.name),
        _ => tagged(&variant.name, bare_payload(variant, parts)),
    }
}

fn bare_payload(variant: &Variant, mut parts: Vec<serde_json::Value>) -> serde_json::Value {
    match parts.len() {
        1 => parts.remove(0),
        _ if is_positional(&variant.fields) => parts.into(),
        _ => variant.fields.iter().map(|(name, _)| name.clone()).zip(parts).collect(),
    }
}

/// In their own order, which from `10` on is not that of their names.
pub(crate) fn tuple_items<'v, T>(
    values: &'v [T],
    fields: &'v [(String, Type)],
) -> impl Iterator<Item = (&'v T, &'v Type)> {
    let mut items: Vec<_> = values.iter().zip(fields).collect();
    items.sort_by_key(|(_, (name, _))| name.len());
    items.into_iter().map(|(value, (_, ty))| (value, ty))
}

/// A value that plain JSON cannot tell apart from others, such as `{"$set": [1]}`.
pub(crate) fn tagged(tag: &str, content: serde_json::Value) -> serde_json::Value {
    [(tag, content)].into_iter().collect()
}
