//! The messages of `docs/protocol.md`.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer, Serialize};

use crate::codec::Json;

pub const PROTOCOL_VERSION: u32 = 1;

/// The id of the object that `reset` makes.
pub const SYSTEM: u64 = 0;

#[derive(Serialize)]
pub struct Envelope<'a> {
    pub id: u64,
    #[serde(flatten)]
    pub message: &'a Message<'a>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum Message<'a> {
    Describe {
        protocol: u32,
    },
    Reset {
        object: u64,
        args: &'a [serde_json::Value],
        named: &'a Named,
    },
    Call {
        object: u64,
        method: &'a str,
        args: &'a [serde_json::Value],
        #[serde(skip_serializing_if = "Named::is_empty")]
        named: &'a Named,
        depth: usize,
    },
    Get {
        object: u64,
        attribute: &'a str,
        depth: usize,
    },
}

pub type Named = serde_json::Map<String, serde_json::Value>;

pub enum Reply<'a> {
    Return(Json<'a>),
    Throw(Thrown),
}

pub struct Thrown {
    /// The exception's class, then its base classes.
    pub classes: Vec<String>,
    pub message: String,
    pub trace: Option<String>,
    /// After a name was not found, the names that there are.
    pub known: Vec<String>,
}

#[derive(Deserialize)]
struct ReplyFields<'a> {
    id: u64,
    #[serde(rename = "return", default, borrow, deserialize_with = "present")]
    returned: Option<Json<'a>>,
    throw: Option<String>,
    #[serde(default)]
    bases: Vec<String>,
    message: Option<String>,
    trace: Option<String>,
    #[serde(default)]
    known: Vec<String>,
}

/// Keeps `"return": null` apart from no `return` at all.
fn present<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Json<'de>>, D::Error> {
    Json::deserialize(deserializer).map(Some)
}

impl<'a> Reply<'a> {
    /// Reads the reply to message `id`, or says what the line is instead.
    pub fn parse(line: &'a [u8], id: u64) -> Result<Self, String> {
        let is_object = line.trim_ascii_start().starts_with(b"{");
        let fields = serde_json::from_slice::<ReplyFields>(line).ok().filter(|_| is_object);
        let fields = fields.ok_or("is not the protocol")?;
        if fields.id != id {
            return Err(format!("does not answer message {id}"));
        }
        match (fields.returned, fields.throw) {
            (Some(value), None) => Ok(Reply::Return(value)),
            (None, Some(class)) => Ok(Reply::Throw(Thrown {
                classes: std::iter::once(class).chain(fields.bases).collect(),
                message: fields.message.unwrap_or_default(),
                trace: fields.trace,
                known: fields.known,
            })),
            _ => Err("needs either `return` or `throw`".to_owned()),
        }
    }
}

impl Thrown {
    pub fn class(&self) -> &str {
        &self.classes[0]
    }

    /// The exception on one line, in backticks.
    pub fn summary(&self) -> String {
        let separator = if self.message.is_empty() { "" } else { ": " };
        let text = format!("{}{separator}{}", self.class(), self.message);
        format!("`{}`", crate::error::excerpt(&text))
    }
}

/// The answer to `describe`.
#[derive(Debug, Deserialize)]
pub struct Description {
    /// `None` for a method whose parameters are not known.
    pub methods: BTreeMap<String, Option<Vec<Parameter>>>,
    #[serde(default)]
    pub attributes: Vec<String>,
    #[serde(default)]
    pub settable: Vec<Parameter>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(remote = "Self")]
pub struct Parameter {
    pub name: String,
    #[serde(default)]
    pub optional: bool,
    #[serde(default)]
    pub passing: Passing,
    #[serde(default)]
    pub hint: Option<Hint>,
}

/// A name alone will do for a parameter.
impl<'de> Deserialize<'de> for Parameter {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match serde_json::Value::deserialize(deserializer)? {
            serde_json::Value::String(name) => Ok(Parameter { name, ..Parameter::default() }),
            fields => Parameter::deserialize(fields).map_err(serde::de::Error::custom),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Passing {
    #[default]
    Either,
    Position,
    Name,
    /// Takes any number of further arguments by position.
    Rest,
}

/// What a parameter is declared to be, in the implementation's language.
#[derive(Clone, Debug, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Hint {
    /// `members` has each member's name, and its value if that is a string.
    Enum {
        class: String,
        members: Vec<(String, Option<String>)>,
    },
    Literal {
        values: Vec<String>,
    },
    Record {
        class: String,
        fields: Vec<Parameter>,
    },
    /// A tuple of fixed length.
    Tuple {
        items: Vec<Option<Hint>>,
    },
    /// `container` is `list`, `tuple`, `deque`, `set`, `frozenset` or `any`.
    Collection {
        container: String,
        item: Option<Box<Hint>>,
    },
    Map {
        key: Option<Box<Hint>>,
        value: Option<Box<Hint>>,
    },
}
