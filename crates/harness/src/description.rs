//! What a target says of itself in answer to `describe`.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer};

use crate::names::alike;

/// The method that makes an object callable.
pub const CALL: &str = "__call__";

/// `None` for a method whose parameters are not known.
pub type Methods = BTreeMap<String, Option<Vec<Parameter>>>;

#[derive(Debug, Deserialize)]
pub struct Description {
    pub methods: Methods,
    #[serde(default)]
    pub attributes: Vec<String>,
    #[serde(default)]
    pub settable: Vec<Parameter>,
    /// It reads `now` in each message.
    #[serde(default)]
    pub clock: bool,
    #[serde(default)]
    pub is_fixture: bool,
    /// The methods and attributes come with the answer to the first `reset`.
    #[serde(default)]
    pub needs_instance: bool,
    #[serde(default)]
    pub surroundings: Surroundings,
}

/// The classes that the target's code has to hand, the nearest first.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct Surroundings {
    pub classes: Vec<Hint>,
    /// Each one's own name, and the one by which the driver knows it.
    pub exceptions: Vec<(String, String)>,
    /// The same, for those that reqwright.toml names.
    pub named: BTreeMap<String, String>,
    pub uses_datetime: bool,
}

impl Surroundings {
    pub fn class(&self, name: &str) -> Option<&Hint> {
        self.classes.iter().find(|class| class.class_name().is_some_and(|own| alike(own, name)))
    }
}

/// An object or function that the system handed to a stand-in.
#[derive(Clone, Debug, Deserialize)]
pub struct Listener {
    pub object: u64,
    pub name: String,
    pub methods: Methods,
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
    /// The name of its default, if that is a built-in function.
    #[serde(default)]
    pub default: Option<String>,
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

#[derive(Clone, Debug, Deserialize)]
pub struct Signature {
    pub parameters: Vec<Parameter>,
    pub returns: Option<Box<Hint>>,
    pub is_async: bool,
}

/// What a parameter is declared to be, in the implementation's language.
#[derive(Clone, Debug, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Hint {
    Scalar {
        name: Scalar,
    },
    /// `members` has each member's name, and its value if that is a string.
    Enum {
        class: String,
        name: String,
        members: Vec<(String, Option<String>)>,
    },
    Literal {
        values: Vec<String>,
    },
    /// Any other class. Only the hints of the constructor's parameters have `methods`.
    Record {
        class: String,
        name: String,
        fields: Vec<Parameter>,
        methods: BTreeMap<String, Signature>,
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
    Union {
        options: Vec<Hint>,
    },
    Callable(Signature),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Scalar {
    #[serde(rename = "NoneType")]
    None,
    Bool,
    Int,
    Float,
    Str,
    #[serde(rename = "Decimal")]
    Decimal,
    #[serde(rename = "Fraction")]
    Fraction,
    Datetime,
    Timedelta,
    #[serde(rename = "UUID")]
    Uuid,
}

impl Hint {
    /// What it may be: itself, unless it is a union.
    pub fn options(&self) -> &[Hint] {
        match self {
            Hint::Union { options } => options,
            _ => std::slice::from_ref(self),
        }
    }

    /// The first thing that it may be, other than `None`.
    pub fn required(&self) -> Option<&Hint> {
        self.options().iter().find(|option| option.scalar() != Some(Scalar::None))
    }

    pub fn scalar(&self) -> Option<Scalar> {
        match self {
            Hint::Scalar { name } => Some(*name),
            _ => None,
        }
    }

    pub fn class_name(&self) -> Option<&str> {
        match self {
            Hint::Enum { name, .. } | Hint::Record { name, .. } => Some(name),
            _ => None,
        }
    }

    /// What it holds or gives, if it is a container or a function.
    pub fn inner(&self) -> Option<&Hint> {
        match self {
            Hint::Collection { item: inner, .. }
            | Hint::Map { value: inner, .. }
            | Hint::Callable(Signature { returns: inner, .. }) => inner.as_ref()?.required(),
            Hint::Tuple { items } => items.first()?.as_ref()?.required(),
            _ => None,
        }
    }

    /// It, what it holds or gives, and so on.
    pub fn layers(&self) -> impl Iterator<Item = &Hint> {
        std::iter::successors(self.required(), |hint| hint.inner())
    }
}
