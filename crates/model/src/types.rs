//! The types of the typed model.

use std::sync::Arc;

use crate::CarrierId;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Bool,
    Int,
    String,
    Carrier(CarrierId),
    Pair(Arc<(Type, Type)>),
    /// The form is no part of the type's meaning: sets that differ only in it mix freely.
    Set(Arc<Type>, Form),
    /// Fields are in order of name.
    Record(Arc<[(String, Type)]>),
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
