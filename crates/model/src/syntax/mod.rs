//! The untyped tree to which every reader lowers its notation. Names are not yet resolved, and
//! overloaded operators not yet chosen.
//!
//! A reader does all that needs no types, and the comments here say what that is. It also bounds
//! the depth of the tree. A name that it invents starts with `$`, or with `_` for a state variable.
//!
//! A type is written as the set of its values, so it is an [`Expr`].

mod builtin;
mod expr;
mod fault;
mod stmt;

pub use builtin::Builtin;
pub use expr::*;
pub use fault::Fault;
pub use stmt::*;

use crate::{Span, Spelling};

#[derive(Clone, Debug, PartialEq)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

#[derive(Clone, Debug, Default)]
pub struct Module {
    pub name: String,
    pub span: Span,
    pub description: Option<String>,
    /// With [`Spelling::Words`], errors use the vocabulary of `.req`, and what nothing traces to
    /// gets a warning.
    pub spelling: Spelling,
    /// Every requirement that a tag may name, other than goals and scenarios.
    pub requirements: Vec<Requirement>,
    pub goals: Vec<Goal>,
    pub carriers: Vec<Carrier>,
    /// In any order. The checker makes their properties, invariants and starting values.
    pub definitions: Vec<Definition>,
    /// Those that take their types and values from `properties`.
    pub constants: Vec<Name>,
    /// Conjuncts that the constants satisfy, in source order.
    pub properties: Vec<Claim>,
    /// Those that take their types from `invariants`, and their values from `initialisation`.
    pub variables: Vec<Name>,
    /// The conjuncts of the invariant, in source order.
    pub invariants: Vec<Claim>,
    /// What should follow from the properties and the invariant.
    pub assertions: Vec<Claim>,
    pub initialisation: Option<Stmt>,
    pub operations: Vec<Operation>,
    pub actors: Vec<Actor>,
    pub internal_events: Vec<InternalEvent>,
    pub scenarios: Vec<Scenario>,
}

#[derive(Clone, Debug)]
pub struct Requirement {
    pub id: Name,
    /// Empty when the model gives none.
    pub text: String,
}

#[derive(Clone, Debug)]
pub struct Goal {
    pub id: Name,
    pub text: String,
    pub parts: Option<Refinement>,
}

#[derive(Clone, Debug)]
pub enum Refinement {
    /// A requirement, a goal or a scenario.
    Part(Name),
    All(Vec<Refinement>),
    Any(Vec<Refinement>),
}

#[derive(Clone, Debug)]
pub struct Carrier {
    pub name: Name,
    /// `None` for a deferred set, whose members have no names.
    pub members: Option<Vec<Name>>,
    /// The size that the model asks for a deferred set to have.
    pub size: Option<u32>,
    pub is_opaque: bool,
}

/// A name, and its type if one is written.
///
/// For `sku: String where sku != ""` the type is an [`ExprKind::Where`] whose variable is `sku`.
/// That of a parameter or a result may read the parameters before it.
#[derive(Clone, Debug)]
pub struct Declared {
    pub name: Name,
    pub set: Option<Expr>,
}

impl From<Name> for Declared {
    fn from(name: Name) -> Self {
        Self { name, set: None }
    }
}

#[derive(Clone, Debug)]
pub struct Definition {
    pub name: Name,
    pub kind: DefinitionKind,
}

#[derive(Clone, Debug)]
pub enum DefinitionKind {
    Const {
        set: Option<Expr>,
        value: Expr,
    },
    Given {
        set: Expr,
    },
    /// It has a set, a value or both. The tags trace its starting value.
    Var {
        set: Option<Expr>,
        value: Option<Expr>,
        tags: Vec<Name>,
    },
    /// A block becomes one expression. A query that is given by `=` is listed here as well as among
    /// the operations. Only [`ExprKind::Call`] sees the name, so a variable may share it.
    Function {
        parameters: Vec<Declared>,
        result: Option<Expr>,
        body: Expr,
    },
    Type(Expr),
    /// The type of a field may read the fields before it.
    Record(Vec<(Name, Expr)>),
    /// With or without payloads.
    Enum(Vec<Variant>),
}

#[derive(Clone, Debug)]
pub struct Variant {
    pub name: Name,
    /// Those without names are called `0`, `1` and so on, by their place.
    pub fields: Vec<(Name, Expr)>,
}

/// A predicate, and the requirements that it stands for.
#[derive(Clone, Debug)]
pub struct Claim {
    pub predicate: Expr,
    pub tags: Vec<Name>,
}

#[derive(Clone, Debug)]
pub struct Operation {
    /// For a request or a signal, the actor's name, a dot and its own.
    pub name: Name,
    pub span: Span,
    pub description: Option<String>,
    pub kind: OperationKind,
    /// For a request or a signal, the actor's come first.
    pub parameters: Vec<Declared>,
    /// One without a name is called `result`. The checker adds the outcome.
    pub results: Vec<Declared>,
    /// The errors after `fails` in the heading of a request.
    pub errors: Vec<Name>,
    /// When the operation may be called. The checker adds the parameters' types and the leading
    /// [`StmtKind::Requires`].
    pub guard: Option<Expr>,
    /// A [`StmtKind::Block`], or a [`StmtKind::Return`] for `= e`, or [`StmtKind::Skip`] if there is
    /// no body. The declaration's tags are a [`StmtKind::Tagged`] around that.
    pub body: Stmt,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OperationKind {
    /// A query if it has results and changes nothing. It must set its results.
    Inferred,
    Operation,
    Query,
    Event,
    /// The reader adds `tick(duration: 1ms..)` if the model uses `now`, timers or `within`. Its body
    /// moves [`ExprKind::Now`] and fires the timers, with variables of the reader's if it needs any.
    Tick,
    /// With an index into [`Module::actors`].
    Request(usize),
    Signal(usize),
}

#[derive(Clone, Debug)]
pub struct Actor {
    pub name: Name,
    pub description: Option<String>,
    /// Each of its requests and signals repeats them.
    pub parameters: Vec<Declared>,
}

#[derive(Clone, Debug)]
pub struct InternalEvent {
    pub name: Name,
    pub parameters: Vec<Declared>,
    /// As that of an operation.
    pub body: Stmt,
}

#[derive(Clone, Debug)]
pub struct Scenario {
    pub name: Name,
    pub span: Span,
    pub description: Option<String>,
    /// Whether a scenario or an operation calls it. If not, it has no parameters: the reader makes
    /// them bindings of the first step, whose filter tests their types, or else chooses them.
    pub is_episode: bool,
    pub parameters: Vec<Declared>,
    /// It is called `result`.
    pub result: Option<Declared>,
    /// A [`StmtKind::Block`], in a [`StmtKind::Tagged`] if the declaration has tags.
    pub body: Stmt,
}
