//! Untyped expressions.

use super::{Builtin, Declared, Name};
use crate::{Binder, Integer, Op, Span};

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

/// Requests, episodes and `fresh` are statements, which the reader hoists out of expressions.
#[derive(Clone, Debug)]
pub enum ExprKind {
    /// The reader has reported an error here. It fits any type.
    Invalid,
    Bool(bool),
    Int(Integer),
    /// Also a character.
    String(String),
    /// A value, a type, or a member of an enum that has no payload, `None` among them.
    Name(String),
    /// The value that a variable had before the enclosing [`super::StmtKind::Become`].
    Old(String),
    /// The set of all values of a built-in type.
    All(Primitive),
    /// An operator of the core, which never widens a number. Of these, `.req` uses only `And`, `Or`,
    /// `Implies` and `Not`. `a != b`, `x not in s` and `x is not p` are negations.
    Op(Op, Vec<Expr>),
    /// One of these operators, whichever the operands' types select; the first if they do not.
    Overloaded(&'static [Op], Vec<Expr>),
    /// A record whose type has no name.
    Record(Vec<(Name, Expr)>),
    /// The set of the records whose fields lie in these sets.
    Records(Vec<(Name, Expr)>),
    /// The parts of a tuple are called `0`, `1` and so on.
    Field(Box<Expr>, Name),
    Bind {
        binder: Binder,
        variables: Vec<Name>,
        condition: Box<Expr>,
        body: Box<Expr>,
    },

    /// So many units of the last of so many places: `9.99` is `(999, 2)`.
    Decimal(Integer, u8),
    /// In milliseconds.
    Duration(Integer),
    /// The clock. Only the body of the tick assigns to it.
    Now,
    /// `old(e)`.
    AtCall(Box<Expr>),
    /// It is a fault in the model to evaluate this, as when no arm of a `match` fits.
    Undefined,
    /// A chain of comparisons is a conjunction, and `a > b` is `b < a`.
    Builtin(Builtin, Vec<Expr>),
    /// A function of the model's, or else a member with a payload (`Some` is one), or else one of
    /// [`Builtin::NAMED`]. The receiver of a method is the first argument.
    Call(Name, Vec<Expr>),
    /// `Reading.Failed` or `Reading.Level(5)`. Here and in a `Call`, the fields are in their order.
    Member(Box<Member>, Vec<Expr>),
    /// Whether the value is this member, with any payload. The count is of the fields that the
    /// pattern lists, if it has brackets.
    ///
    /// A pattern becomes a conjunction of these, of [`Builtin::Equal`] and of [`Builtin::In`], over
    /// `Payload`s and `Field`s of the value. The names that it binds are `Let`s of the same.
    Is(Box<Expr>, Box<Member>, Option<usize>),
    /// The value, which a pattern takes apart as a tuple of so many.
    Tupled(Box<Expr>, usize),
    /// The field at `index` of a member for which the pattern lists `count`. It is defined for any
    /// member.
    Payload {
        value: Box<Expr>,
        member: Box<Member>,
        index: usize,
        count: usize,
    },
    /// `Line { ...base, quantity: 2 }`. A lone `price` is `price: price`.
    Construct {
        record: Name,
        base: Option<Box<Expr>>,
        fields: Vec<(Name, Expr)>,
    },
    /// The value is worked out first. One that is a name or a literal, or a chain of `Field`s and
    /// `Payload`s on one, is substituted, so it leaves no trace in a condition.
    Let {
        variable: Box<Declared>,
        value: Box<Expr>,
        body: Box<Expr>,
    },
    /// A quantifier or a comprehension. The first clause is a [`Clause::For`].
    ///
    /// `sum(e for …)`, and any other call with such an argument, is a `Call` on a
    /// [`Gather::Sequence`]. The body of a [`Gather::Map`] is a [`Builtin::Tuple`] of key and value.
    Over {
        gather: Gather,
        clauses: Vec<Clause>,
        body: Box<Expr>,
    },
    /// `Set<T>` and the like, and `(A, B)` where a type is written.
    Type(Former, Vec<Expr>),
    /// The members of the set that meet the condition, in which `variable` stands for one.
    Where {
        variable: Name,
        set: Box<Expr>,
        condition: Box<Expr>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Primitive {
    Bool,
    Int,
    String,
    Char,
    Decimal(u8),
    Real,
    Duration,
    Instant,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Former {
    Set,
    Sequence,
    Map,
    Option,
    Tuple,
}

/// A member of an enum, which is named if the source names it.
#[derive(Clone, Debug)]
pub struct Member {
    pub of: Option<Name>,
    pub name: Name,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gather {
    All,
    Some,
    Set,
    Sequence,
    Map,
}

/// Each sees the names of those before it.
#[derive(Clone, Debug)]
pub enum Clause {
    /// Over a set, a sequence's items, a map's keys or a string's characters.
    For(Name, Expr),
    /// Names a part of a tuple or of a pattern. It is substituted wherever the name is read.
    Let(Name, Expr),
    Where(Expr),
}
