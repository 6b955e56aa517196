//! Borrowed JSON text, opened one level at a time, so that a scalar costs no allocation and a
//! repeated key is never lost.

use std::borrow::Cow;
use std::fmt;

use hashbrown::HashSet;
use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::Mismatch;
use crate::error::{excerpt, listed};
use crate::names::{Ambiguous, contradicts_position, find_each};

const CLASS: &str = "$class";

/// The text of one valid JSON value, with no space around it.
#[derive(Clone, Copy, Debug)]
pub struct Json<'a>(&'a str);

/// The top level of a value, with the protocol's tags understood.
pub enum Shape<'a> {
    Null,
    Bool(bool),
    Integer(&'a str),
    /// Any other number.
    Number(Cow<'a, str>),
    /// In milliseconds.
    Duration(&'a str),
    /// In milliseconds since 1970.
    Instant(&'a str),
    Uuid(Cow<'a, str>),
    String(Cow<'a, str>),
    Array(Vec<Json<'a>>),
    Object(Entries<'a>),
    /// Elements in no order.
    Set(Vec<Json<'a>>),
    /// Keys of any type, with their values.
    Map(Vec<(Json<'a>, Json<'a>)>),
    /// A member of an enumeration: its name and its value.
    Enum(Json<'a>, Json<'a>),
    NamedTuple(Entries<'a>),
    /// The fields of an instance of a class.
    Instance(Entries<'a>),
    /// What no model has, or something that the driver could only describe.
    Other,
}

/// An object's fields, in the order written.
pub struct Entries<'a>(pub Vec<(Cow<'a, str>, Json<'a>)>);

/// One value taken as several named parts.
pub struct Spread<'a> {
    pub parts: Vec<Option<Json<'a>>>,
    /// It also has fields that were not asked for.
    pub has_others: bool,
}

impl<'a> Json<'a> {
    pub fn new(valid: &'a str) -> Self {
        Self(valid)
    }

    pub fn text(self) -> &'a str {
        self.0
    }

    pub fn is_null(self) -> bool {
        self.0 == "null"
    }

    pub fn as_str(self) -> Option<Cow<'a, str>> {
        let inner = self.0.strip_prefix('"')?.strip_suffix('"')?;
        if inner.bytes().any(|byte| byte == b'\\') {
            self.parse::<String>().map(Cow::Owned)
        } else {
            Some(Cow::Borrowed(inner))
        }
    }

    pub fn shape(self) -> Result<Shape<'a>, Mismatch> {
        let is_integer = || self.0.bytes().all(|byte| byte == b'-' || byte.is_ascii_digit());
        let shape = match self.0.as_bytes().first() {
            Some(b'n') => Some(Shape::Null),
            Some(b't') => Some(Shape::Bool(true)),
            Some(b'f') => Some(Shape::Bool(false)),
            Some(b'"') => self.as_str().map(Shape::String),
            Some(b'[') => self.parse().map(Shape::Array),
            Some(b'{') => return self.object_shape(),
            _ if is_integer() => Some(Shape::Integer(self.0)),
            _ => Some(Shape::Number(self.0.into())),
        };
        Ok(shape.unwrap_or(Shape::Other))
    }

    fn object_shape(self) -> Result<Shape<'a>, Mismatch> {
        let Some(entries) = self.entries()? else { return Ok(Shape::Other) };
        let [(tag, content)] = entries.0.as_slice() else { return Ok(Shape::Object(entries)) };
        let shape = match tag.as_ref() {
            "$set" => content.parse().map(Shape::Set),
            "$map" => content.parse().map(Shape::Map),
            "$enum" => content.parse().map(|(name, value)| Shape::Enum(name, value)),
            "$namedtuple" => content.entries()?.map(Entries::classless).map(Shape::NamedTuple),
            "$object" => content.entries()?.map(Entries::classless).map(Shape::Instance),
            "$decimal" | "$fraction" => content.as_str().map(Shape::Number),
            "$duration" => Some(Shape::Duration(content.0)),
            "$instant" => Some(Shape::Instant(content.0)),
            "$uuid" => content.as_str().map(Shape::Uuid),
            "$opaque" => None,
            _ => Some(Shape::Object(entries)),
        };
        Ok(shape.unwrap_or(Shape::Other))
    }

    /// The name of its class, if it is a named tuple or an instance that gives one.
    pub fn class(self) -> Option<Cow<'a, str>> {
        let fields = self.parse::<Entries>()?.0.first()?.1.parse::<Entries>()?;
        fields.0.iter().find(|(key, _)| key == CLASS)?.1.as_str()
    }

    fn entries(self) -> Result<Option<Entries<'a>>, Mismatch> {
        let entries = self.parse::<Entries>();
        match entries.as_ref().and_then(repeated_key) {
            Some(problem) => Err(Mismatch::unreadable(problem)),
            None => Ok(entries),
        }
    }

    pub fn parse<T: Deserialize<'a>>(self) -> Option<T> {
        serde_json::from_str(self.0).ok()
    }

    /// Takes an array by position and an object by name; a named tuple by name if it has them all.
    pub fn spread(self, names: &[&str]) -> Result<Spread<'a>, Mismatch> {
        let in_order = |parts: Vec<Json<'a>>| Spread {
            parts: parts.into_iter().map(Some).collect(),
            has_others: false,
        };
        let (entries, is_ordered) = match self.shape()? {
            Shape::Array(items) if items.len() == names.len() => return Ok(in_order(items)),
            Shape::NamedTuple(entries) => (entries, true),
            Shape::Object(entries) | Shape::Instance(entries) => (entries, false),
            _ => {
                let expected = format!("one value for each of {}", listed(names.iter().copied()));
                return Err(Mismatch::new(expected, self));
            }
        };
        let found = entries.find_each(names)?;
        if is_ordered && entries.0.len() == names.len() && !contradicts_position(&found) {
            return Ok(in_order(entries.values()));
        }
        Ok(Spread {
            parts: found.iter().map(|at| at.map(|at| entries.0[at].1)).collect(),
            has_others: found.iter().flatten().count() < entries.0.len(),
        })
    }
}

/// What was found, for a message.
impl fmt::Display for Json<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let entries = self.parse::<Entries>();
        let (kind, content) = match entries.as_ref().map(|entries| entries.0.as_slice()) {
            Some([(tag, content)]) => match tag.as_ref() {
                "$opaque" => {
                    return formatter.write_str(&excerpt(&content.as_str().unwrap_or_default()));
                }
                "$set" => ("the set ", *content),
                "$map" => ("the map ", *content),
                "$decimal" => ("the decimal ", *content),
                "$fraction" => ("the fraction ", *content),
                "$duration" => ("a duration, in milliseconds ", *content),
                "$instant" => ("a date, in milliseconds since 1970 ", *content),
                "$uuid" => ("the UUID ", *content),
                "$enum" => {
                    ("the enum member ", content.parse::<(Json, Json)>().map_or(*self, |m| m.0))
                }
                "$namedtuple" | "$object" => ("an object with ", *content),
                _ => ("", *self),
            },
            _ => ("", *self),
        };
        write!(formatter, "{kind}`{}`", excerpt(content.0))
    }
}

impl<'a> Entries<'a> {
    fn classless(mut self) -> Self {
        self.0.retain(|(key, _)| key != CLASS);
        self
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> + Clone {
        self.0.iter().map(|(key, _)| key.as_ref())
    }

    pub fn values(&self) -> Vec<Json<'a>> {
        self.0.iter().map(|&(_, value)| value).collect()
    }

    pub fn find_each(&self, names: &[&str]) -> Result<Vec<Option<usize>>, Mismatch> {
        Ok(find_each(names, self.keys())?)
    }
}

impl From<Ambiguous> for Mismatch {
    fn from(Ambiguous(fields): Ambiguous) -> Self {
        let fields = excerpt(&listed(fields.iter().map(String::as_str)));
        Mismatch::unreadable(format!("the fields {fields} differ only in case or underscores"))
    }
}

/// Says which key appears twice, if one does.
pub fn repeated_key(entries: &Entries) -> Option<String> {
    const FASTER_UNHASHED: usize = 16;
    let mut keys = entries.keys().enumerate();
    let (_, key) = if entries.0.len() <= FASTER_UNHASHED {
        keys.find(|&(at, key)| entries.keys().take(at).any(|earlier| earlier == key))?
    } else {
        let mut seen = HashSet::new();
        keys.find(|&(_, key)| !seen.insert(key))?
    };
    Some(format!("the key `{}` appears twice", excerpt(key)))
}

impl<'de: 'a, 'a> Deserialize<'de> for Json<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <&RawValue>::deserialize(deserializer).map(|raw| Json(raw.get()))
    }
}

impl<'de> Deserialize<'de> for Entries<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(EntriesVisitor)
    }
}

struct EntriesVisitor;

impl<'de> Visitor<'de> for EntriesVisitor {
    type Value = Entries<'de>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Entries<'de>, A::Error> {
        #[derive(Deserialize)]
        struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

        let mut entries = Vec::with_capacity(8);
        while let Some((Key(key), value)) = map.next_entry()? {
            entries.push((key, value));
        }
        Ok(Entries(entries))
    }
}
