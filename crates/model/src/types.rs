//! The types of the typed model.

use std::sync::Arc;

use crate::CarrierId;

const OPTION: &str = "Option";

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Bool,
    Int,
    String,
    Carrier(CarrierId),
    Pair(Arc<(Type, Type)>),
    /// The form is no part of the type's meaning: sets that differ only in it mix freely.
    Set(Arc<Type>, Form),
    /// Fields are in order of name. A tuple is a record whose fields are called `0`, `1` and so on.
    Record(Arc<[(String, Type)]>),
    /// With so many places. A value is a [`crate::Value::Int`] that counts units of the last place.
    Decimal(u8),
    Real,
    /// A value is a [`crate::Value::Int`] of milliseconds.
    Duration,
    /// A value is a [`crate::Value::Int`] of milliseconds since the start of the test.
    Instant,
    /// An enumeration with payloads. One without any is a carrier.
    Union(Arc<Union>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Union {
    pub name: String,
    pub variants: Vec<Variant>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Variant {
    pub name: String,
    /// In the order declared. Those without names are called `0`, `1` and so on.
    pub fields: Vec<(String, Type)>,
}

/// How the model uses a set, and so how people and programs expect to see it. It is a hint: a
/// value that does not have the form is shown as a plain set.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Form {
    #[default]
    Set,
    Function,
    Sequence,
}

impl Type {
    pub fn pair(left: Type, right: Type) -> Type {
        Type::Pair(Arc::new((left, right)))
    }

    pub fn set(element: Type) -> Type {
        Type::Set(Arc::new(element), Form::Set)
    }

    /// The union whose variants are `None` and then `Some`.
    pub fn option(payload: Type) -> Type {
        let variant = |name: &str, fields| Variant { name: name.to_owned(), fields };
        let variants =
            vec![variant("None", Vec::new()), variant("Some", vec![("0".to_owned(), payload)])];
        Type::Union(Arc::new(Union { name: OPTION.to_owned(), variants }))
    }

    /// The `T` of an `Option<T>`.
    pub fn optional(&self) -> Option<&Type> {
        match self {
            Type::Union(union) if union.name == OPTION => Some(&union.variants[1].fields[0].1),
            _ => None,
        }
    }

    pub fn is_tuple(&self) -> bool {
        matches!(self, Type::Record(fields) if fields.first().is_some_and(|field| field.0 == "0"))
    }

    /// Whether its values are [`crate::Value::Int`]s.
    pub fn is_whole(&self) -> bool {
        matches!(self, Type::Int | Type::Decimal(_) | Type::Duration | Type::Instant)
    }

    /// The type of a set's elements.
    pub fn element(&self) -> Option<&Type> {
        match self {
            Type::Set(element, _) => Some(element),
            _ => None,
        }
    }

    /// The types of a pair's two sides.
    pub fn sides(&self) -> Option<(&Type, &Type)> {
        match self {
            Type::Pair(sides) => Some((&sides.0, &sides.1)),
            _ => None,
        }
    }
}
