//! The untyped tree to which every reader lowers its notation. Names are not yet resolved, and
//! overloaded operators not yet chosen.

use crate::{Binder, Integer, Op, Span};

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
    /// Every requirement that a tag names, once, in order of first mention.
    pub requirements: Vec<Requirement>,
    pub carriers: Vec<Carrier>,
    pub constants: Vec<Name>,
    /// Conjuncts that the constants satisfy, in source order.
    pub properties: Vec<Claim>,
    pub variables: Vec<Name>,
    /// The conjuncts of the invariant, in source order.
    pub invariants: Vec<Claim>,
    /// What should follow from the properties and the invariant.
    pub assertions: Vec<Claim>,
    pub initialisation: Option<Stmt>,
    pub operations: Vec<Operation>,
}

#[derive(Clone, Debug)]
pub struct Requirement {
    pub id: Name,
    /// Empty when the model gives none.
    pub text: String,
}

#[derive(Clone, Debug)]
pub struct Carrier {
    pub name: Name,
    /// `None` for a deferred set, whose members have no names.
    pub members: Option<Vec<Name>>,
    /// The size that the model asks for a deferred set to have.
    pub size: Option<u32>,
}

/// A predicate, and the requirements that it stands for.
#[derive(Clone, Debug)]
pub struct Claim {
    pub predicate: Expr,
    pub tags: Vec<Name>,
}

#[derive(Clone, Debug)]
pub struct Operation {
    pub name: Name,
    pub span: Span,
    pub description: Option<String>,
    pub parameters: Vec<Name>,
    pub results: Vec<Name>,
    /// When the operation may be called.
    pub guard: Option<Expr>,
    pub body: Stmt,
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    /// The reader has reported an error here. It fits any type.
    Invalid,
    Bool(bool),
    Int(Integer),
    String(String),
    Name(String),
    /// The value that a variable had before the enclosing [`StmtKind::Become`].
    Old(String),
    /// The set of all values of a built-in type.
    All(Primitive),
    Op(Op, Vec<Expr>),
    /// One of these operators, whichever the operands' types select; the first if they do not.
    Overloaded(&'static [Op], Vec<Expr>),
    Record(Vec<(Name, Expr)>),
    /// The set of the records whose fields lie in these sets.
    Records(Vec<(Name, Expr)>),
    Field(Box<Expr>, Name),
    Bind {
        binder: Binder,
        variables: Vec<Name>,
        condition: Box<Expr>,
        body: Box<Expr>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Primitive {
    Bool,
    Int,
    String,
}

#[derive(Clone, Debug)]
pub struct Stmt {
    pub kind: StmtKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum StmtKind {
    /// The reader has reported an error here.
    Invalid,
    Skip,
    /// The target is a name, or a chain of [`Op::Apply`] and [`ExprKind::Field`] on a name.
    Assign {
        target: Expr,
        value: Expr,
    },
    /// The target, of the same forms, becomes any member of the set.
    AssignMember {
        target: Expr,
        set: Expr,
    },
    /// The targets take any values that make the predicate true. In it their names stand for the
    /// new values.
    Become {
        targets: Vec<Name>,
        predicate: Expr,
    },
    /// Every part reads the state before, and no two may write one variable.
    Parallel(Vec<Stmt>),
    Sequence(Vec<Stmt>),
    If {
        condition: Expr,
        then: Box<Stmt>,
        otherwise: Option<Box<Stmt>>,
    },
    /// Runs the body for any values that meet the condition. With no variables it is a guard.
    Any {
        variables: Vec<Name>,
        condition: Expr,
        body: Box<Stmt>,
    },
    /// Any one of the alternatives that can run.
    Choice(Vec<Stmt>),
    /// It is a fault in the model to get here with the condition false.
    Assert {
        condition: Expr,
        body: Box<Stmt>,
    },
    Local {
        variables: Vec<Name>,
        body: Box<Stmt>,
    },
    While {
        condition: Expr,
        body: Box<Stmt>,
        invariant: Option<Expr>,
        variant: Option<Expr>,
    },
    /// Traces the body to these requirements.
    Tagged {
        tags: Vec<Name>,
        body: Box<Stmt>,
    },
}
