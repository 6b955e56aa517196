//! The messages of `docs/protocol.md`.

use std::borrow::Cow;

use serde::{Deserialize, Deserializer, Serialize};

use crate::codec::{Entries, Json};

pub const PROTOCOL_VERSION: u32 = 1;

/// The id of the object that `reset` makes.
pub const SYSTEM: u64 = 0;

#[derive(Serialize)]
pub struct Envelope<'a> {
    pub id: u64,
    /// The virtual time in milliseconds, for a target that has a clock.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub now: Option<&'a serde_json::Value>,
    #[serde(flatten)]
    pub message: &'a Message<'a>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum Message<'a> {
    Describe {
        protocol: u32,
        /// Asks a driver for the classes around the target, and for the exceptions so named.
        #[serde(skip_serializing_if = "Option::is_none")]
        surroundings: Option<&'a [String]>,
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

/// A line from the target.
pub enum Line<'a> {
    Reply(Reply<'a>),
    CallOut(u64, CallOut<'a>),
}

/// A request or a signal.
pub struct CallOut<'a> {
    pub actor: Cow<'a, str>,
    pub method: Cow<'a, str>,
    pub keys: Vec<Json<'a>>,
    pub args: Vec<Json<'a>>,
    pub named: Entries<'a>,
}

#[derive(Serialize)]
pub struct AnswerEnvelope<'a> {
    pub reply: u64,
    #[serde(flatten)]
    pub answer: &'a Answer,
}

/// What a call-out gets.
#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub enum Answer {
    Return {
        #[serde(rename = "return")]
        value: serde_json::Value,
    },
    Throw {
        throw: String,
        /// As a driver knows it. With none, the driver makes a class.
        #[serde(skip_serializing_if = "Option::is_none")]
        class: Option<String>,
    },
    Abort {
        abort: bool,
    },
}

impl Answer {
    pub const ABORT: Answer = Answer::Abort { abort: true };
    pub const NOTHING: Answer = Answer::Return { value: serde_json::Value::Null };
}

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
struct LineFields<'a> {
    id: u64,
    #[serde(rename = "type", borrow)]
    kind: Option<Json<'a>>,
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

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a, Entries<'a>: Deserialize<'de>"))]
struct CallOutFields<'a> {
    #[serde(borrow)]
    actor: Cow<'a, str>,
    #[serde(borrow)]
    method: Cow<'a, str>,
    keys: Option<Vec<Json<'a>>>,
    args: Option<Vec<Json<'a>>>,
    named: Option<Entries<'a>>,
}

impl<'a> CallOut<'a> {
    fn parse(line: &'a [u8]) -> Option<Self> {
        let CallOutFields { actor, method, keys, args, named } =
            serde_json::from_slice(line).ok()?;
        let (keys, args) = (keys.unwrap_or_default(), args.unwrap_or_default());
        Some(Self { actor, method, keys, args, named: named.unwrap_or(Entries(Vec::new())) })
    }
}

/// Keeps `"return": null` apart from no `return` at all.
fn present<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Json<'de>>, D::Error> {
    Json::deserialize(deserializer).map(Some)
}

impl<'a> Line<'a> {
    /// Reads a call-out or the reply to message `id`, or says what the line is instead.
    pub fn parse(line: &'a [u8], id: u64) -> Result<Self, String> {
        let is_object = line.trim_ascii_start().starts_with(b"{");
        let fields = serde_json::from_slice::<LineFields>(line).ok().filter(|_| is_object);
        let fields = fields.ok_or("is not the protocol")?;
        if matches!(fields.kind.and_then(Json::as_str).as_deref(), Some("request" | "signal")) {
            let call_out = CallOut::parse(line)
                .ok_or("needs `actor` and `method` as strings, and `keys` and `args` as arrays")?;
            return Ok(Line::CallOut(fields.id, call_out));
        }
        if fields.id != id {
            return Err(format!("does not answer message {id}"));
        }
        match (fields.returned, fields.throw) {
            (Some(value), None) => Ok(Line::Reply(Reply::Return(value))),
            (None, Some(class)) => Ok(Line::Reply(Reply::Throw(Thrown {
                classes: std::iter::once(class).chain(fields.bases).collect(),
                message: fields.message.unwrap_or_default(),
                trace: fields.trace,
                known: fields.known,
            }))),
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
