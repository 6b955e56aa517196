//! The operators and functions whose meaning depends on the types of their operands.

/// They mean what `docs/language.md` says, and widen numbers as needed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Builtin {
    /// `(condition, then, else)`. A `match` is a chain of these.
    If,
    Equal,
    Less,
    LessEqual,
    /// `(item, collection)`.
    In,
    /// `(low, high)`, or `(low)` for `low..`.
    Range,
    /// `x += e` is `x = x + e`.
    Add,
    Subtract,
    Multiply,
    /// `/`
    Divide,
    Div,
    Mod,
    Negate,
    Power,
    /// `(collection, index or key)`.
    Index,
    /// `(sequence, first, last)`, or `(sequence, first)` for `xs[a..]`.
    Slice,
    /// Two or more parts.
    Tuple,
    /// With no operands it is `{}`, which may also be a map.
    SetOf,
    SequenceOf,
    /// A key, its value, the next key and so on.
    MapOf,

    Len,
    IsEmpty,
    Sum,
    Min,
    Max,
    Count,
    Abs,
    Floor,
    Ceil,
    Round,
    Keys,
    Values,
    Items,
    Get,
    First,
    Last,
    Reversed,
    Sorted,
    Take,
    Drop,
    IndexOf,
    Set,
    Intersection,
    StartsWith,
    EndsWith,
    Unwrap,
    UnwrapOr,
}

impl Builtin {
    /// Those that a model calls by name.
    pub const NAMED: [(&str, Builtin); 27] = [
        ("len", Builtin::Len),
        ("is_empty", Builtin::IsEmpty),
        ("sum", Builtin::Sum),
        ("min", Builtin::Min),
        ("max", Builtin::Max),
        ("count", Builtin::Count),
        ("abs", Builtin::Abs),
        ("floor", Builtin::Floor),
        ("ceil", Builtin::Ceil),
        ("round", Builtin::Round),
        ("keys", Builtin::Keys),
        ("values", Builtin::Values),
        ("items", Builtin::Items),
        ("get", Builtin::Get),
        ("first", Builtin::First),
        ("last", Builtin::Last),
        ("reversed", Builtin::Reversed),
        ("sorted", Builtin::Sorted),
        ("take", Builtin::Take),
        ("drop", Builtin::Drop),
        ("index_of", Builtin::IndexOf),
        ("set", Builtin::Set),
        ("intersection", Builtin::Intersection),
        ("starts_with", Builtin::StartsWith),
        ("ends_with", Builtin::EndsWith),
        ("unwrap", Builtin::Unwrap),
        ("unwrap_or", Builtin::UnwrapOr),
    ];
}
