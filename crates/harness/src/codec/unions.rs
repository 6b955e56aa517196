//! From JSON to an option or another union, in any of the ways that programs write one.

use reqwright_model::{Type, Union, Value, Variant};

use super::{Decoder, Entries, Json, Mismatch, Shape};
use crate::names::{alike, find, only};

type Found = Result<Option<Value>, Mismatch>;

pub const SOME: &str = "Some";

/// Whether a class is named `Level`, `ReadingLevel` or `LevelReading`.
pub fn names_variant(class: &str, union: &Union, variant: &Variant) -> bool {
    let (whole, own) = (&union.name, &variant.name);
    [own.clone(), format!("{whole}{own}"), format!("{own}{whole}")].iter().any(|n| alike(n, class))
}

/// The variant that a bare `None` can stand for.
pub fn lone_empty_variant(union: &Union) -> Option<usize> {
    only((0..union.variants.len()).filter(|&at| union.variants[at].fields.is_empty()))
}

pub fn is_positional(fields: &[(String, Type)]) -> bool {
    fields.iter().all(|(name, _)| name.starts_with(|c: char| c.is_ascii_digit()))
}

impl Decoder<'_, '_> {
    pub(super) fn option(&mut self, mut json: Json, payload: &Type) -> Result<Value, Mismatch> {
        if json.is_null() {
            return Ok(Value::Variant(0, Vec::new()));
        }
        if payload.optional().is_some()
            && let Shape::Object(Entries(entries)) = json.shape()?
            && let [(key, inner)] = entries.as_slice()
            && key == SOME
        {
            json = *inner;
        }
        Ok(Value::Variant(1, vec![self.decode(json, payload)?]))
    }

    /// `None` if the top level itself does not fit.
    pub(super) fn union(&mut self, json: Json, union: &Union) -> Found {
        let names = || union.variants.iter().map(|variant| variant.name.as_str());
        let by_name = |name: &str| find(name, names()).ok().flatten();
        let empty = |at: Option<usize>| {
            let at = at.filter(|&at| union.variants[at].fields.is_empty())?;
            Some(Value::Variant(at as u32, Vec::new()))
        };
        let named = match json.shape()? {
            Shape::String(name) => empty(by_name(&name)),
            Shape::Enum(name, value) => {
                [name, value].iter().find_map(|json| empty(by_name(&json.as_str()?)))
            }
            Shape::Object(Entries(entries)) => match entries.as_slice() {
                [(key, payload)] if let Some(at) = by_name(key) => {
                    let fields = self.payload(*payload, &union.variants[at]);
                    let fields = fields.map_err(|miss| miss.within(format_args!(".{key}")))?;
                    Some(Value::Variant(at as u32, fields))
                }
                _ => None,
            },
            Shape::NamedTuple(entries) | Shape::Instance(entries) => {
                let class = json.class().unwrap_or_default();
                let is_meant = |variant| names_variant(&class, union, variant);
                match by_name(&class).or_else(|| union.variants.iter().position(is_meant)) {
                    Some(at) => {
                        let fields = self.instance(json, &entries, &union.variants[at])?;
                        Some(Value::Variant(at as u32, fields))
                    }
                    None => None,
                }
            }
            _ => None,
        };
        if named.is_some() {
            return Ok(named);
        }
        let mut bare: Vec<_> = empty(lone_empty_variant(union)).into_iter().collect();
        bare.retain(|_| json.is_null());
        for (at, variant) in (0..).zip(&union.variants).filter(|it| !it.1.fields.is_empty()) {
            match self.payload(json, variant) {
                Ok(fields) => bare.push(Value::Variant(at, fields)),
                Err(mismatch) if mismatch.is_unreadable => return Err(mismatch),
                Err(_) => {}
            }
        }
        Ok(only(bare.into_iter()))
    }

    fn payload(&mut self, json: Json, variant: &Variant) -> Result<Vec<Value>, Mismatch> {
        match variant.fields.as_slice() {
            [] if json.is_null() => Ok(Vec::new()),
            [(_, ty)] => match self.decode(json, ty) {
                Ok(value) => Ok(vec![value]),
                Err(miss) if is_positional(&variant.fields) => Err(miss),
                Err(miss) => self.spread_fields(json, &variant.fields).or(Err(miss)),
            },
            fields => self.spread_fields(json, fields),
        }
    }

    fn spread_fields(
        &mut self,
        json: Json,
        fields: &[(String, Type)],
    ) -> Result<Vec<Value>, Mismatch> {
        let names: Vec<_> = fields.iter().map(|(name, _)| name.as_str()).collect();
        self.fields(json.spread(&names)?.parts, fields)
    }

    /// Fields go by name, or in order if the model names none or there is only one.
    fn instance(
        &mut self,
        json: Json,
        entries: &Entries,
        variant: &Variant,
    ) -> Result<Vec<Value>, Mismatch> {
        let fields = &variant.fields;
        // The class may be the payload's own, as in `Circle(Circle)`.
        if let [(_, ty @ Type::Record(_))] = fields.as_slice()
            && let Ok(payload) = self.decode(json, ty)
        {
            return Ok(vec![payload]);
        }
        if is_positional(fields) || (fields.len() == 1 && entries.0.len() == 1) {
            let parts = (0..fields.len()).map(|at| entries.0.get(at).map(|entry| entry.1));
            return self.fields(parts.collect(), fields);
        }
        self.spread_fields(json, fields)
    }
}
