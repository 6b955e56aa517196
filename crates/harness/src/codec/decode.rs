//! From JSON to a value, led by the type. Targets and logs share this one reading.

use std::collections::BTreeSet;

use reqwright_model::{CarrierId, Form, Rational, Spelling, Type, Value};

use super::members::plain;
use super::numbers::{integer, rational, units, whole_milliseconds};
use super::{Codec, Entries, IdKind, Json, LogNames, Mismatch, Shape};
use crate::error::{excerpt, listed};

pub struct Decoder<'a, 'm> {
    codec: &'a Codec<'m>,
    /// Present when the members of deferred sets may have any name.
    log_names: Option<&'a mut LogNames>,
}

type Decoded = Result<Value, Mismatch>;

impl<'a, 'm> Decoder<'a, 'm> {
    pub fn new(codec: &'a Codec<'m>) -> Self {
        Self { codec, log_names: None }
    }

    pub fn for_log(codec: &'a Codec<'m>, names: &'a mut LogNames) -> Self {
        Self { codec, log_names: Some(names) }
    }

    pub fn decode(&mut self, json: Json, ty: &Type) -> Decoded {
        let value = match (ty, ty.optional()) {
            (_, Some(payload)) => return self.option(json, payload),
            (Type::Union(union), None) => self.union(json, union)?,
            _ => self.of_shape(json.shape()?, ty)?,
        };
        value.ok_or_else(|| Mismatch::new(self.expectation(ty), json))
    }

    /// `None` if the top level itself does not fit.
    fn of_shape(&mut self, shape: Shape, ty: &Type) -> Result<Option<Value>, Mismatch> {
        Ok(match (ty, shape) {
            (Type::Bool, Shape::Bool(truth)) => Some(Value::Bool(truth)),
            (Type::Int, Shape::Integer(digits)) => integer(digits).map(Value::Int),
            (Type::String, Shape::String(text)) => Some(Value::String(text.into_owned())),
            (Type::Int | Type::String, Shape::Enum(_, value)) => self.decode(value, ty).ok(),
            (Type::Carrier(_), Shape::Enum(name, value)) => {
                Some(self.decode(name, ty).or_else(|miss| self.decode(value, ty).or(Err(miss)))?)
            }
            (Type::Carrier(carrier), Shape::String(name)) => {
                self.member(*carrier, &name, || IdKind::of_text(&name), false)?
            }
            (Type::Carrier(carrier), Shape::Integer(name)) => {
                self.member(*carrier, name, || IdKind::Integer, true)?
            }
            (Type::Carrier(carrier), Shape::Uuid(name)) => {
                self.member(*carrier, &name, || IdKind::Uuid, false)?
            }
            (Type::Decimal(places), shape) => {
                exact(shape).and_then(|number| units(number, *places)).map(Value::Int)
            }
            (Type::Real, shape) => exact(shape).map(Value::Real),
            (Type::Duration, Shape::Duration(text)) | (Type::Instant, Shape::Instant(text)) => {
                rational(text).and_then(whole_milliseconds).map(Value::Int)
            }
            (Type::Duration | Type::Instant, Shape::String(_)) => None,
            (Type::Duration | Type::Instant, seconds) => exact(seconds)
                .and_then(|seconds| whole_milliseconds(seconds * Rational::from(1000)))
                .map(Value::Int),
            (Type::Record(fields), Shape::Array(items)) if ty.is_tuple() => {
                self.tuple(items, fields)?
            }
            (Type::Record(fields), Shape::NamedTuple(items) | Shape::Instance(items))
                if ty.is_tuple() =>
            {
                self.tuple(items.values(), fields)?
            }
            (Type::Pair(_), Shape::Array(items)) => self.pair(&items, ty)?,
            (Type::Pair(_), Shape::NamedTuple(fields) | Shape::Instance(fields)) => {
                self.pair(&fields.values(), ty)?
            }
            (
                Type::Record(fields),
                Shape::Object(entries) | Shape::NamedTuple(entries) | Shape::Instance(entries),
            ) => Some(self.record(&entries, fields)?),
            (Type::Set(element, form), shape) => self.set(shape, element, *form)?,
            _ => None,
        })
    }

    fn member(
        &mut self,
        carrier: CarrierId,
        name: &str,
        kind: impl FnOnce() -> IdKind,
        is_integer: bool,
    ) -> Result<Option<Value>, Mismatch> {
        let spellings = &self.codec.spellings[carrier.index()];
        let too_many = || {
            format!(
                "`{}` is one name more than the {} members of `{}`; raise `--set-size`",
                excerpt(name),
                spellings.spelled.len(),
                self.codec.model[carrier].name,
            )
        };
        let index = match &mut self.log_names {
            Some(names) if names.is_open(carrier) => {
                Some(names.member(carrier, name).ok_or_else(|| Mismatch::unreadable(too_many()))?)
            }
            _ if let Some(mut identities) = self.codec.identities(carrier) => {
                let member = identities.member(carrier, name, kind());
                Some(member.ok_or_else(|| Mismatch::surplus(too_many()))?)
            }
            _ if is_integer => spellings.by_integer(name),
            _ => spellings.by_name(name),
        };
        Ok(index.map(|index| Value::Member(carrier, index)))
    }

    fn pair(&mut self, items: &[Json], ty: &Type) -> Result<Option<Value>, Mismatch> {
        if let ([left, right], Some(sides)) = (items, ty.sides()) {
            return Ok(Some(Value::pair(
                self.item(*left, 0, sides.0)?,
                self.item(*right, 1, sides.1)?,
            )));
        }
        (items.len() == leaves(ty)).then(|| self.flat_pair(items, 0, ty)).transpose()
    }

    fn flat_pair(&mut self, items: &[Json], start: usize, ty: &Type) -> Decoded {
        let Some((left, right)) = ty.sides() else { return self.item(items[start], start, ty) };
        let first = self.flat_pair(items, start, left)?;
        Ok(Value::pair(first, self.flat_pair(items, start + leaves(left), right)?))
    }

    fn item(&mut self, json: Json, position: usize, ty: &Type) -> Decoded {
        self.decode(json, ty).map_err(|miss| miss.within(format_args!("[{position}]")))
    }

    fn record(&mut self, entries: &Entries, fields: &[(String, Type)]) -> Decoded {
        let names: Vec<_> = fields.iter().map(|(name, _)| name.as_str()).collect();
        let found = entries.find_each(&names)?;
        let parts = found.into_iter().map(|at| Some(entries.0[at?].1));
        self.fields(parts.collect(), fields).map(Value::Record)
    }

    fn tuple(
        &mut self,
        items: Vec<Json>,
        fields: &[(String, Type)],
    ) -> Result<Option<Value>, Mismatch> {
        if items.len() != fields.len() {
            return Ok(None);
        }
        let parts = fields.iter().map(|(name, _)| items.get(name.parse::<usize>().ok()?).copied());
        Ok(Some(Value::Record(self.fields(parts.collect(), fields)?)))
    }

    pub(super) fn fields(
        &mut self,
        parts: Vec<Option<Json>>,
        fields: &[(String, Type)],
    ) -> Result<Vec<Value>, Mismatch> {
        let values = fields.iter().zip(parts).map(|((name, ty), part)| {
            let value = match part {
                Some(json) => self.decode(json, ty),
                None => Err(self.absent(ty)),
            };
            value.map_err(|miss| miss.within(format_args!(".{name}")))
        });
        values.collect()
    }

    fn set(&mut self, shape: Shape, element: &Type, form: Form) -> Result<Option<Value>, Mismatch> {
        let item = sequence_item(element, form);
        Ok(match (shape, item, element.sides()) {
            (Shape::Array(items), Some(item), _) => {
                let items = items.iter().enumerate().map(|(at, &json)| self.item(json, at, item));
                Some(Value::sequence(items.collect::<Result<Vec<_>, _>>()?))
            }
            // A set has no order, so it stands only for a value that has none.
            (Shape::Set(items), Some(_), _) => {
                self.elements(&items, element).ok().filter(|set| set.as_sequence().is_none())
            }
            (Shape::Array(items) | Shape::Set(items), ..) => Some(self.elements(&items, element)?),
            (Shape::Map(entries), _, Some(sides)) => Some(self.function(&entries, sides)?),
            (Shape::Object(entries), None, Some(sides)) => {
                let keys: Vec<_> =
                    entries.keys().map(|key| serde_json::Value::from(key).to_string()).collect();
                let keys = keys.iter().map(|key| Json::new(key));
                Some(self.function(&keys.zip(entries.values()).collect::<Vec<_>>(), sides)?)
            }
            _ => None,
        })
    }

    fn elements(&mut self, items: &[Json], element: &Type) -> Decoded {
        let mut set = BTreeSet::new();
        for (at, &json) in items.iter().enumerate() {
            if !set.insert(self.item(json, at, element)?) {
                let twice = Mismatch::new("each element of a set once", format!("{json} again"));
                return Err(twice.within(format_args!("[{at}]")));
            }
        }
        Ok(Value::Set(set))
    }

    fn function(&mut self, entries: &[(Json, Json)], types: (&Type, &Type)) -> Decoded {
        let (mut keys, mut pairs) = (BTreeSet::new(), BTreeSet::new());
        for &(key_json, value_json) in entries {
            let place =
                |miss: Mismatch| miss.within(format_args!("[{}]", excerpt(key_json.text())));
            let key = self.decode(key_json, types.0).map_err(place)?;
            if !keys.insert(key.clone()) {
                return Err(place(Mismatch::new("each key once", format!("{key_json} again"))));
            }
            pairs.insert(Value::pair(key, self.decode(value_json, types.1).map_err(place)?));
        }
        Ok(Value::Set(pairs))
    }

    /// The mismatch for a field that is not there.
    pub fn absent(&self, ty: &Type) -> Mismatch {
        Mismatch::new(self.expectation(ty), "no such field")
    }

    fn expectation(&self, ty: &Type) -> String {
        const MEMBERS_SHOWN: usize = 8;
        match ty {
            Type::Bool => "a boolean".into(),
            Type::Int => "an integer".into(),
            Type::String => "a string".into(),
            Type::Carrier(carrier) => {
                let set = &self.codec.model[*carrier].name;
                if self.log_names.as_ref().is_some_and(|names| names.is_open(*carrier))
                    || self.codec.identities(*carrier).is_some()
                {
                    return format!("a string or an integer that names a member of `{set}`");
                }
                let all = &self.codec.spellings[carrier.index()].spelled;
                let shown: Vec<_> = all.iter().take(MEMBERS_SHOWN).map(plain).collect();
                let more = if all.len() > shown.len() { ", …" } else { "" };
                format!("a member of `{set}` ({}{more})", shown.join(", "))
            }
            Type::Pair(_) if leaves(ty) == 2 => "a pair".into(),
            Type::Pair(_) => format!("a tuple of {}", leaves(ty)),
            Type::Set(element, form) if sequence_item(element, *form).is_some() => {
                "a sequence".into()
            }
            Type::Set(_, Form::Function) if self.codec.model.spelling == Spelling::Words => {
                "a map".into()
            }
            Type::Set(_, Form::Function) => "a function".into(),
            Type::Set(..) => "a set".into(),
            Type::Record(fields) if ty.is_tuple() => format!("a tuple of {}", fields.len()),
            Type::Record(fields) => {
                format!("a record with {}", listed(fields.iter().map(|(name, _)| name.as_str())))
            }
            Type::Decimal(places) => format!("a number that fits `Decimal({places})`"),
            Type::Real => "a number".into(),
            Type::Duration => "a duration or seconds, in whole milliseconds".into(),
            Type::Instant => "a date or seconds, in whole milliseconds".into(),
            Type::Union(union) => match ty.optional() {
                Some(payload) => format!("`None` or {}", self.expectation(payload)),
                None => {
                    let variants = union.variants.iter().map(|variant| {
                        let payload = if variant.fields.is_empty() { "" } else { "(…)" };
                        format!("{}{payload}", variant.name)
                    });
                    let variants = variants.collect::<Vec<_>>().join(", ");
                    format!("one member of `{}` ({variants})", union.name)
                }
            },
        }
    }
}

fn exact(shape: Shape) -> Option<Rational> {
    match shape {
        Shape::Integer(text) => rational(text),
        Shape::Number(text) | Shape::String(text) => rational(&text),
        _ => None,
    }
}

fn sequence_item(element: &Type, form: Form) -> Option<&Type> {
    match (form, element.sides()?) {
        (Form::Sequence, (Type::Int, item)) => Some(item),
        _ => None,
    }
}

/// How many values nested pairs hold when written flat.
pub fn leaves(ty: &Type) -> usize {
    ty.sides().map_or(1, |(left, right)| leaves(left) + leaves(right))
}
