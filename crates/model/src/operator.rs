//! The operators that the syntax tree and the typed model share.
//!
//! A predicate is an expression of type `Bool`. Operands are evaluated from left to right, and
//! all of them unless the operator says otherwise. A sequence is a function on `1..n`.
//!
//! Where an operator takes integers, it takes any type that [`crate::Type::is_whole`], and works on
//! the counts of units. `Less`, `LessEqual`, `Negate`, `Add`, `Subtract`, `Multiply`, `Divide`,
//! `Power` (of a `Real` by an `Int`), `Min`, `Max` and the binder `Sum` also take `Real`s.

/// What a member of a set of relations must be, beyond lying in the product of the two sets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct RelationKind {
    pub functional: bool,
    pub total: bool,
    pub injective: bool,
    pub surjective: bool,
}

/// What a member of a set of sequences must be. A permutation is injective and surjective.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct SequenceKind {
    pub non_empty: bool,
    pub injective: bool,
    pub surjective: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// Any number of operands; stops at the first false one.
    And,
    /// Any number of operands; stops at the first true one.
    Or,
    /// Skips the conclusion when the premise is false.
    Implies,
    Not,
    /// `(condition, then, else)`; evaluates one side only.
    If,
    /// Also the equivalence of two predicates.
    Equal,
    Less,
    LessEqual,
    Member,
    Subset,
    StrictSubset,

    Negate,
    Add,
    Subtract,
    Multiply,
    /// Rounds towards zero, unless it takes `Real`s; undefined for a divisor of 0.
    Divide,
    /// Undefined for a negative dividend or a divisor below 1.
    Modulo,
    /// Undefined for a negative exponent.
    Power,
    /// Undefined for the empty set.
    Min,
    /// Undefined for the empty set.
    Max,
    Card,

    Pair,
    Left,
    Right,

    /// No operands: every value of the element type.
    Universe,
    /// Any number of operands: the set that holds them.
    SetOf,
    /// `(low, high)`, both included.
    Interval,
    /// The integers from its operand upwards.
    AtLeast,
    Union,
    Intersection,
    Difference,
    Product,
    PowerSet,
    NonEmptyPowerSet,
    /// The union of a set of sets.
    UnionOfAll,
    /// The intersection of a set of sets; undefined for the empty set.
    IntersectionOfAll,

    /// `(from, to)`: the set of all such relations.
    Relations(RelationKind),
    Domain,
    Range,
    Inverse,
    /// `(relation, set)`.
    Image,
    /// `(relation, key)`; undefined unless the relation maps the key to exactly one value.
    Apply,
    /// The second relation wins where the domains overlap.
    Override,
    /// `(set, relation)`.
    KeepDomain,
    /// `(set, relation)`.
    DropDomain,
    /// `(relation, set)`.
    KeepRange,
    /// `(relation, set)`.
    DropRange,
    /// The first relation, then the second.
    Compose,
    /// `x ↦ (y ↦ z)` for `x ↦ y` in the first and `x ↦ z` in the second.
    DirectProduct,
    /// `(x ↦ v) ↦ (y ↦ w)` for `x ↦ y` in the first and `v ↦ w` in the second.
    ParallelProduct,
    Identity,
    TransitiveClosure,
    /// `(relation, n)`: composed `n` times. For 0 it is the identity on the whole type; it is
    /// undefined below 0.
    Iterate,

    /// The set of all such sequences over its operand.
    Sequences(SequenceKind),
    /// Any number of operands: the sequence that holds them in order.
    SequenceOf,
    /// This and the operators below are undefined for a relation that is not a sequence.
    Size,
    /// This and the next three are undefined for the empty sequence.
    First,
    Last,
    Front,
    Tail,
    Reverse,
    Concat,
    /// Concatenates a sequence of sequences.
    Flatten,
    /// `(sequence, n)`: the first `n` items; undefined unless `n` is in `0..size`.
    Take,
    /// `(sequence, n)`: all but the first `n` items; undefined unless `n` is in `0..size`.
    Drop,

    /// Joins two strings.
    Join,
    /// The sequence of a string's characters, each as a string.
    Characters,
    /// Joins a sequence of strings.
    JoinAll,
    /// The sequence of a set's elements, in rising order.
    Items,
    /// Whether one value comes before another of any type, in the order of `Items`.
    Precedes,
    /// Whether a predicate is defined and true. It is never undefined itself.
    Holds,

    /// Rounds down; undefined for a divisor of 0.
    FloorDivide,
    /// Has the sign of the divisor; undefined for a divisor of 0.
    FloorModulo,
    /// The `Real` that is one integer over another; undefined for a divisor of 0.
    Ratio,
    /// The greatest integer that is at most a `Real`.
    Floor,

    /// The variant of a union with this index, from its fields.
    Variant(u32),
    /// The set of a union's values whose fields lie in these sets: one for each field of each
    /// variant, in order.
    Variants,
    IsVariant(u32),
    /// `(variant, field)`. For a value of another variant it is [`crate::Value::blank`].
    Payload(u32, u32),
}

/// What is made of the body, over all values of the bound variables that meet the condition.
///
/// The whole is undefined if the condition is undefined for any values, or the body for any that
/// meet it, so the order of enumeration never decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binder {
    /// The body holds for each.
    ForAll,
    /// Some values meet the condition. The body is `true`.
    Exists,
    /// The set of the body's values. A lambda collects pairs.
    Collect,
    Sum,
    Product,
    /// The body's one value; undefined if it has none or several. With one variable, and a condition
    /// that equates it to a value, it costs no search.
    Let,
}
