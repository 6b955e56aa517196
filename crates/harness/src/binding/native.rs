//! Arguments as the implementation's language would have them. The choice of container, enum
//! member or class is made here and written as a tag; the driver only builds what it is told.

use reqwright_model::{Form, Type, Value};
use serde_json::{Value as JsonValue, json};

use crate::Codec;
use crate::codec::{leaves, tagged};
use crate::names::{find, find_each};
use crate::protocol::{Hint, Named, Parameter};

#[derive(Clone, Copy)]
pub struct Native<'a, 'm> {
    codec: &'a Codec<'m>,
    /// Inside a set or a key, where only what cannot change is allowed.
    frozen: bool,
}

impl<'a, 'm> Native<'a, 'm> {
    pub fn new(codec: &'a Codec<'m>) -> Self {
        Self { codec, frozen: false }
    }

    fn freeze(self) -> Self {
        Self { frozen: true, ..self }
    }

    pub fn encode(self, value: &Value, ty: &Type, hint: Option<&Hint>) -> JsonValue {
        match (value, ty) {
            (Value::Member(..), _) => {
                let spelling = self.codec.encode(value, ty);
                let declared = spelling.as_str().zip(hint).and_then(|(name, h)| member(name, h));
                declared.unwrap_or(spelling)
            }
            (Value::Pair(_), _) => self.pair(value, ty, hint),
            (Value::Record(values), Type::Record(fields)) => self.record(values, fields, hint),
            (Value::Set(_), Type::Set(element, form)) => self.set(value, element, *form, hint),
            _ => self.codec.encode(value, ty),
        }
    }

    fn pair(self, value: &Value, ty: &Type, hint: Option<&Hint>) -> JsonValue {
        let hints: Vec<_> = match hint {
            Some(Hint::Tuple { items }) => items.iter().map(Option::as_ref).collect(),
            Some(Hint::Record { fields, .. }) => fields.iter().map(|f| f.hint.as_ref()).collect(),
            Some(Hint::Collection { item, .. }) => vec![item.as_deref(); 2],
            _ => Vec::new(),
        };
        let parts = parts(value, ty, if hints.len() == leaves(ty) { usize::MAX } else { 1 });
        let fits = hints.len() == parts.len();
        let items = parts
            .iter()
            .enumerate()
            .map(|(at, (value, ty))| self.encode(value, ty, if fits { hints[at] } else { None }));
        match hint {
            Some(Hint::Record { class, fields }) if fits => {
                let fields: Named = fields.iter().map(|f| f.name.clone()).zip(items).collect();
                tagged("$new", json!([class, fields]))
            }
            _ => tagged("$tuple", items.collect()),
        }
    }

    fn record(self, values: &[Value], fields: &[(String, Type)], hint: Option<&Hint>) -> JsonValue {
        let entries = fields.iter().zip(values);
        if let Some(Hint::Record { class, fields: declared }) = hint
            && let Some(places) = places(fields, declared)
        {
            let entries = entries.zip(places).map(|(((_, ty), value), field)| {
                (field.name.clone(), self.encode(value, ty, field.hint.as_ref()))
            });
            return tagged("$new", json!([class, entries.collect::<Named>()]));
        }
        let entries = entries.map(|((name, ty), v)| (name.clone(), self.encode(v, ty, None)));
        if self.frozen { tagged("$namedtuple", entries.collect()) } else { entries.collect() }
    }

    fn set(self, value: &Value, element: &Type, form: Form, hint: Option<&Hint>) -> JsonValue {
        let (container, item_hint) = match hint {
            Some(Hint::Collection { container, item }) => (container.as_str(), item.as_deref()),
            _ => ("any", None),
        };
        let (wants_map, key_hint, value_hint) = match hint {
            Some(Hint::Map { key, value }) => (true, key.as_deref(), value.as_deref()),
            _ => (form == Form::Function && container == "any", None, None),
        };
        if let Some((key_type, item_type)) = element.sides() {
            if wants_map
                && !self.frozen
                && let Some(entries) = value.as_function()
            {
                let entries = entries.into_iter().map(|(key, item)| {
                    let key = self.freeze().encode(key, key_type, key_hint);
                    json!([key, self.encode(item, item_type, value_hint)])
                });
                return tagged("$map", entries.collect());
            }
            // An annotation such as `set[int]` must not cost a sequence its order.
            if form == Form::Sequence
                && let Some(items) = value.as_sequence()
            {
                let items = items.into_iter().map(|v| self.encode(v, item_type, item_hint));
                return self.ordered(container, items.collect());
            }
        }
        let elements = |native: Self| match value {
            Value::Set(set) => set.iter().map(|v| native.encode(v, element, item_hint)).collect(),
            _ => JsonValue::Null,
        };
        match container {
            "list" | "tuple" | "deque" if form != Form::Sequence => {
                self.ordered(container, elements(self))
            }
            _ if self.frozen || container == "frozenset" => {
                tagged("$frozenset", elements(self.freeze()))
            }
            _ => tagged("$set", elements(self.freeze())),
        }
    }

    fn ordered(self, container: &str, items: JsonValue) -> JsonValue {
        match container {
            _ if self.frozen || container == "tuple" => tagged("$tuple", items),
            "deque" => tagged("$deque", items),
            _ => items,
        }
    }
}

/// The declared enum member or literal that `name` stands for.
fn member(name: &str, hint: &Hint) -> Option<JsonValue> {
    match hint {
        Hint::Enum { class, members } => {
            let names = members.iter().map(|(name, _)| name.as_str());
            let values = members.iter().map(|(_, value)| value.as_deref().unwrap_or_default());
            let at = find(name, names).ok()?.or_else(|| find(name, values).ok()?)?;
            Some(tagged("$member", json!([class, members[at].0])))
        }
        Hint::Literal { values } => {
            Some(json!(values[find(name, values.iter().map(String::as_str)).ok()??]))
        }
        _ => None,
    }
}

/// The declared field for each of a record's, if every one has one.
fn places<'d>(fields: &[(String, Type)], declared: &'d [Parameter]) -> Option<Vec<&'d Parameter>> {
    let names: Vec<_> = fields.iter().map(|(name, _)| name.as_str()).collect();
    let found = find_each(&names, declared.iter().map(|field| field.name.as_str())).ok()?;
    found.into_iter().map(|at| Some(&declared[at?])).collect()
}

/// The values in nested pairs, opened to so many levels.
fn parts<'v>(value: &'v Value, ty: &'v Type, levels: usize) -> Vec<(&'v Value, &'v Type)> {
    match (value, ty.sides()) {
        (Value::Pair(pair), Some((left, right))) if levels > 0 => {
            [parts(&pair.0, left, levels - 1), parts(&pair.1, right, levels - 1)].concat()
        }
        _ => vec![(value, ty)],
    }
}
