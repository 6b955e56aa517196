//! Arguments as the implementation's language would have them. The choice of container, enum
//! member or class is made here and written as a tag; the driver only builds what it is told.

use reqwright_model::{CarrierId, Form, Type, Union, Value};
use serde_json::{Value as JsonValue, json};

use super::quantities::{quantity, scalars_for};
use super::variants::{Way, Ways};
use crate::Codec;
use crate::codec::{IdKind, SOME, is_positional, leaves, plain_variant, tagged, tuple_items};
use crate::description::{Hint, Parameter, Scalar, Surroundings};
use crate::names::{find, find_each};
use crate::protocol::Named;

/// How arguments are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Plain,
    /// With tags, from which a driver builds its language's own sets, tuples and enums.
    Tagged,
}

/// Writes values for one target.
pub struct Writer<'m> {
    pub codec: Codec<'m>,
    pub dialect: Dialect,
    pub surroundings: Surroundings,
}

impl Writer<'_> {
    pub fn write(&self, value: &Value, ty: &Type, hint: Option<&Hint>) -> JsonValue {
        match self.dialect {
            Dialect::Plain => self.codec.encode(value, ty),
            Dialect::Tagged => Native::new(self).encode(value, ty, hint),
        }
    }

    /// Several named results, as one value.
    pub fn write_several(&self, parts: &[(&str, &Value, &Type)], hint: Option<&Hint>) -> JsonValue {
        let (native, hint) = (Native::new(self), hint.and_then(Hint::required));
        let items: Vec<_> = parts.iter().map(|&(_, value, ty)| (value, ty)).collect();
        let names: Vec<_> = parts.iter().map(|&(name, ..)| name).collect();
        match hint {
            _ if self.dialect == Dialect::Plain => {
                items.iter().map(|(value, ty)| self.codec.encode(value, ty)).collect()
            }
            Some(Hint::Record { class, fields, .. })
                if let Some(places) = places(&names, fields) =>
            {
                native.instance(class, items.into_iter().zip(places))
            }
            _ => native.tuple(&items, hint),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Native<'a, 'm> {
    writer: &'a Writer<'m>,
    /// Inside a set or a key, where only what cannot change is allowed.
    frozen: bool,
}

impl<'a, 'm> Native<'a, 'm> {
    pub fn new(writer: &'a Writer<'m>) -> Self {
        Self { writer, frozen: false }
    }

    pub fn freeze(self) -> Self {
        Self { frozen: true, ..self }
    }

    pub fn encode(self, value: &Value, ty: &Type, declared: Option<&Hint>) -> JsonValue {
        let Writer { codec, surroundings, .. } = self.writer;
        let hint = match declared {
            Some(hint) => hint.options().iter().find(|it| suits(it, ty)).or(hint.required()),
            None if surroundings.classes.is_empty() => None,
            None => match ty {
                Type::Carrier(carrier) => surroundings.class(&codec.model[*carrier].name),
                _ => codec.model.name_of(ty).and_then(|name| surroundings.class(name)),
            },
        };
        match (value, ty) {
            (&Value::Member(carrier, index), _) if codec.model[carrier].is_opaque => {
                self.identity(carrier, index, hint)
            }
            (Value::Member(..), _) => {
                let spelling = codec.encode(value, ty);
                let declared = spelling.as_str().zip(hint).and_then(|(name, h)| member(name, h));
                declared.unwrap_or(spelling)
            }
            (Value::Pair(_), _) => self.pair(value, ty, hint),
            (Value::Record(values), Type::Record(fields)) if ty.is_tuple() => {
                self.tuple(&tuple_items(values, fields).collect::<Vec<_>>(), hint)
            }
            (Value::Record(values), Type::Record(fields)) => self.record(values, fields, hint),
            (Value::Set(_), Type::Set(element, form)) => self.set(value, element, *form, hint),
            (Value::Variant(_, values), _) if let Some(payload) = ty.optional() => {
                values.first().map_or(JsonValue::Null, |value| self.some(value, payload, declared))
            }
            (Value::Variant(at, values), Type::Union(union)) => {
                self.variant(*at as usize, values, &self.ways(union, declared, true))
            }
            _ => quantity(value, ty, hint, surroundings.uses_datetime)
                .unwrap_or_else(|| codec.encode(value, ty)),
        }
    }

    fn identity(self, carrier: CarrierId, index: u32, hint: Option<&Hint>) -> JsonValue {
        let kind = match hint.and_then(Hint::scalar) {
            Some(Scalar::Int) => Some(IdKind::Integer),
            Some(Scalar::Uuid) => Some(IdKind::Uuid),
            _ => None,
        };
        let identities = self.writer.codec.identities(carrier);
        identities.map(|mut it| it.value(carrier, index, kind)).unwrap_or_default()
    }

    fn ways<'h>(self, union: &'h Union, hint: Option<&'h Hint>, may_be_none: bool) -> Ways<'h>
    where
        'a: 'h,
    {
        Ways { union, hint, surroundings: &self.writer.surroundings, may_be_none }
    }

    fn some(self, value: &Value, ty: &Type, hint: Option<&Hint>) -> JsonValue {
        match (value, ty) {
            _ if ty.optional().is_some() => tagged(SOME, self.encode(value, ty, hint)),
            (Value::Variant(at, values), Type::Union(union)) => {
                self.variant(*at as usize, values, &self.ways(union, hint, false))
            }
            _ => self.encode(value, ty, hint),
        }
    }

    fn variant(self, at: usize, values: &[Value], ways: &Ways) -> JsonValue {
        let variant = &ways.union.variants[at];
        let items: Vec<_> = values.iter().zip(variant.fields.iter().map(|(_, ty)| ty)).collect();
        match (ways.of(at), &items[..]) {
            (Way::Instance { class, fields, .. }, _) => {
                let names: Vec<_> = variant.fields.iter().map(|(name, _)| name.as_str()).collect();
                let by_name = places(&names, fields).filter(|_| !is_positional(&variant.fields));
                let places = by_name.unwrap_or_else(|| fields.iter().collect());
                self.instance(class, items.into_iter().zip(places))
            }
            (Way::Member(member), _) => member,
            (Way::Nothing, _) => JsonValue::Null,
            (Way::Bare(hint), [(value, ty)]) => self.encode(value, ty, hint),
            (Way::Bare(hint), _) => self.tuple(&items, hint),
            (Way::Plain, _) => plain_variant(
                variant,
                items.iter().map(|(v, ty)| self.encode(v, ty, None)).collect(),
            ),
        }
    }

    fn instance<'v>(
        self,
        class: &str,
        fields: impl Iterator<Item = ((&'v Value, &'v Type), &'v Parameter)>,
    ) -> JsonValue {
        let fields = fields.map(|((value, ty), field)| {
            (field.name.clone(), self.encode(value, ty, field.hint.as_ref()))
        });
        tagged("$new", json!([class, fields.collect::<Named>()]))
    }

    fn pair(self, value: &Value, ty: &Type, hint: Option<&Hint>) -> JsonValue {
        let count = match hint {
            Some(Hint::Tuple { items }) => items.len(),
            Some(Hint::Record { fields, .. }) => fields.len(),
            _ => 2,
        };
        self.tuple(&parts(value, ty, if count == leaves(ty) { usize::MAX } else { 1 }), hint)
    }

    fn tuple(self, parts: &[(&Value, &Type)], hint: Option<&Hint>) -> JsonValue {
        let hint_at = |at: usize| match hint? {
            Hint::Tuple { items } if items.len() == parts.len() => items[at].as_ref(),
            Hint::Collection { item, .. } => item.as_deref(),
            _ => None,
        };
        match hint {
            Some(Hint::Record { class, fields, .. }) if fields.len() == parts.len() => {
                self.instance(class, parts.iter().copied().zip(fields))
            }
            _ => {
                let items = parts.iter().enumerate();
                tagged(
                    "$tuple",
                    items.map(|(at, (v, ty))| self.encode(v, ty, hint_at(at))).collect(),
                )
            }
        }
    }

    fn record(self, values: &[Value], fields: &[(String, Type)], hint: Option<&Hint>) -> JsonValue {
        let entries = fields.iter().zip(values);
        let names: Vec<_> = fields.iter().map(|(name, _)| name.as_str()).collect();
        if let Some(Hint::Record { class, fields: declared, .. }) = hint
            && let Some(places) = places(&names, declared)
        {
            return self.instance(class, entries.map(|((_, ty), value)| (value, ty)).zip(places));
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

/// Whether a value of the type could be what the hint declares.
pub fn suits(hint: &Hint, ty: &Type) -> bool {
    match (hint, ty) {
        (Hint::Scalar { name }, _) => scalars_for(ty).contains(name),
        (Hint::Enum { .. } | Hint::Literal { .. }, Type::Carrier(_))
        | (Hint::Record { .. } | Hint::Tuple { .. }, Type::Record(_) | Type::Pair(_))
        | (Hint::Map { .. }, Type::Record(_))
        | (Hint::Collection { .. } | Hint::Map { .. }, Type::Set(..)) => true,
        _ => false,
    }
}

/// The declared enum member or literal that `name` stands for.
pub fn member(name: &str, hint: &Hint) -> Option<JsonValue> {
    match hint {
        Hint::Enum { class, members, .. } => {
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
fn places<'d>(names: &[&str], declared: &'d [Parameter]) -> Option<Vec<&'d Parameter>> {
    let found = find_each(names, declared.iter().map(|field| field.name.as_str())).ok()?;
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
