//! Why a piece of JSON is not a value of a type.

use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mismatch {
    /// The path from the whole value, such as `ready[2]`.
    place: String,
    problem: String,
    /// The text cannot be understood, which says nothing about the implementation's types.
    pub(crate) is_unreadable: bool,
    /// It is one more value of an opaque type than the model has members for.
    pub(crate) is_surplus: bool,
}

impl Mismatch {
    pub(crate) fn new(expected: impl fmt::Display, found: impl fmt::Display) -> Self {
        let problem = format!("expected {expected}, found {found}");
        Self { place: String::new(), problem, is_unreadable: false, is_surplus: false }
    }

    pub(crate) fn unreadable(problem: String) -> Self {
        Self { place: String::new(), problem, is_unreadable: true, is_surplus: false }
    }

    pub(crate) fn surplus(problem: String) -> Self {
        Self { is_surplus: true, ..Self::unreadable(problem) }
    }

    /// The same mismatch, as seen from the value that holds this one at `step`.
    pub(crate) fn within(mut self, step: impl fmt::Display) -> Self {
        self.place = format!("{step}{}", self.place);
        self
    }
}

impl fmt::Display for Mismatch {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.place.is_empty() {
            write!(formatter, "at `{}`, ", self.place)?;
        }
        formatter.write_str(&self.problem)
    }
}

impl std::error::Error for Mismatch {}
