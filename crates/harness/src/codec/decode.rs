//! From JSON to a value, led by the type. Targets and logs share this one reading.

use std::collections::BTreeSet;

use reqwright_model::{CarrierId, Form, Integer, Type, Value};

use super::members::plain;
use super::{Codec, Entries, Json, LogNames, Mismatch, Shape};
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
        let value = self.of_shape(json.shape()?, ty)?;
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
            (Type::Carrier(carrier), Shape::String(name)) => self.member(*carrier, &name, false)?,
            (Type::Carrier(carrier), Shape::Integer(name)) => self.member(*carrier, name, true)?,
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
        is_integer: bool,
    ) -> Result<Option<Value>, Mismatch> {
        let spellings = &self.codec.spellings[carrier.index()];
        let index = match &mut self.log_names {
            Some(names) if names.is_open(carrier) => {
                Some(names.member(carrier, name).ok_or_else(|| {
                    Mismatch::unreadable(format!(
                        "`{}` is one name more than the {} members of `{}`; raise `--set-size`",
                        excerpt(name),
                        spellings.spelled.len(),
                        self.codec.model[carrier].name,
                    ))
                })?)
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
        let values = fields.iter().zip(entries.find_each(&names)?).map(|((name, ty), at)| {
            let value = match at {
                Some(at) => self.decode(entries.0[at].1, ty),
                None => Err(self.absent(ty)),
            };
            value.map_err(|miss| miss.within(format_args!(".{name}")))
        });
        values.collect::<Result<_, _>>().map(Value::Record)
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
                if self.log_names.as_ref().is_some_and(|names| names.is_open(*carrier)) {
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
            Type::Set(_, Form::Function) => "a function".into(),
            Type::Set(..) => "a set".into(),
            Type::Record(fields) => {
                format!("a record with {}", listed(fields.iter().map(|(name, _)| name.as_str())))
            }
            _ => unimplemented!(),
        }
    }
}

fn integer(digits: &str) -> Option<Integer> {
    digits.parse::<i64>().map(Integer::from).ok().or_else(|| digits.parse().ok())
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
