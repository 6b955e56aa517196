//! Packed values. Every value is one [`Word`], and its type's [`Layout`] says how to read it.
//!
//! Equal values have equal words, except for lists that are still in a [`Heap`]'s scratch space.
//! The order of values depends on their structure alone, never on the order of interning.

mod convert;
mod grid;
mod heap;
pub mod integer;
mod layout;
pub mod real;
mod relation;
mod sequence;
mod store;

pub use grid::Grid;
pub use heap::{Bits, EMPTY, Heap};
pub use layout::{Kind, Layout};
pub use store::Store;

pub type Word = i64;

/// Integers and pairs that do not fit a word are this plus an index into the [`Store`].
pub const BOXED: Word = 1 << 62;

/// Why an operator has no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoValue {
    Undefined(&'static str),
    TooLarge,
}

pub type Computed = Result<Word, NoValue>;

/// The most elements that a set may have when it is listed.
pub const MAX_ELEMENTS: usize = 1 << 24;
