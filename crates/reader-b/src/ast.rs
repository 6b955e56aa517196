//! A B machine as it is written: definitions are not expanded, and predicates are not yet told
//! from expressions. Chains are flat, so the tree is no deeper than the source is nested.

use reqwright_model::syntax::Name;
use reqwright_model::{Integer, Op, RelationKind, Span};

pub struct Machine {
    pub name: Name,
    pub span: Span,
    /// Some names come from another file, or from a clause that could not be read.
    pub has_unknown_declarations: bool,
    pub clauses: Clauses,
}

#[derive(Default)]
pub struct Clauses {
    pub parameters: Vec<Name>,
    pub constraints: Vec<Formula>,
    pub sets: Vec<Set>,
    pub constants: Vec<Name>,
    pub properties: Vec<Formula>,
    pub variables: Vec<Name>,
    pub invariant: Vec<Formula>,
    pub assertions: Vec<Formula>,
    pub definitions: Vec<Definition>,
    pub initialisation: Option<Branch>,
    pub operations: Vec<Operation>,
}

pub struct Set {
    pub name: Name,
    pub members: Members,
}

pub enum Members {
    Deferred,
    Listed(Vec<Name>),
    /// Listed by the definition of this name.
    Defined(Name),
}

/// Only its use tells what a body such as `f(x)` is, so each reading that parses is kept. A body
/// with neither has been reported.
pub struct Definition {
    pub name: Name,
    pub parameters: Vec<Name>,
    /// From the name to the `==`.
    pub head: Span,
    pub formula: Option<Formula>,
    pub substitution: Option<Chain>,
}

pub struct Operation {
    pub name: Name,
    pub parameters: Vec<Name>,
    pub results: Vec<Name>,
    pub definition: Branch,
}

pub struct Formula {
    pub kind: FormulaKind,
    pub span: Span,
}

pub enum FormulaKind {
    Invalid,
    Integer(Integer),
    Real,
    String(String),
    Constant(Constant),
    Name(String),
    /// `x$0`.
    Before(String),
    Parenthesised(Box<Formula>),
    Tuple(Vec<Formula>),
    Set(Vec<Formula>),
    Sequence(Vec<Formula>),
    Record(Vec<(Name, Formula)>),
    Struct(Vec<(Name, Formula)>),
    Negate(Box<Formula>),
    /// Operators of one precedence, which group to the left.
    Infix(Box<Formula>, Vec<(Infix, Formula)>),
    Inverse(Box<Formula>),
    Image(Box<Formula>, Box<Formula>),
    Field(Box<Formula>, Name),
    Apply(Box<Formula>, Vec<Formula>),
    Builtin(Builtin, Vec<Formula>),
    Quantified {
        quantifier: Quantifier,
        variables: Vec<Name>,
        predicate: Box<Formula>,
        body: Option<Box<Formula>>,
    },
    If(Vec<(Formula, Formula)>, Box<Formula>),
    /// `[x := e] P`.
    Substituted,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Constant {
    Bool(bool),
    /// The predicates `btrue` and `bfalse`.
    Truth(bool),
    MaxInt,
    MinInt,
    Booleans,
    Strings,
    Integers,
    Int,
    /// From this number upwards.
    Natural(u8),
    /// From this number to `MAXINT`.
    Nat(u8),
    Empty(Op),
    /// `succ` and `pred`.
    Step(Op),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Builtin {
    Unary(Op),
    Not,
    Bool,
    Closure,
    Iterate,
    Fnc,
    Rel,
    Projection(Op),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Quantifier {
    ForAll,
    Exists,
    Comprehension,
    Lambda,
    Sum,
    Product,
    Union,
    Intersection,
    Let,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Infix {
    Semicolon,
    Parallel,
    Implies,
    And,
    Or,
    Equivalent,
    Is(Op),
    IsNot(Op),
    /// The comparison with its operands swapped.
    Converse(Op),
    Arrow(RelationKind),
    Toolkit(Op),
    Prepend,
    Append,
    Caret,
    Interval,
    Plus,
    Minus,
    Backslash,
    Times,
    Divide,
    Modulo,
    Power,
}

/// How tightly an operator binds, loosest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Bracketed,
    Implication,
    Junction,
    Equivalence,
    Comparison,
    Arrow,
    Toolkit,
    Interval,
    Sum,
    Product,
    Power,
}

impl Infix {
    pub fn level(self) -> Level {
        match self {
            Infix::Semicolon | Infix::Parallel => Level::Bracketed,
            Infix::Implies => Level::Implication,
            Infix::And | Infix::Or => Level::Junction,
            Infix::Equivalent => Level::Equivalence,
            Infix::Is(_) | Infix::IsNot(_) | Infix::Converse(_) => Level::Comparison,
            Infix::Arrow(_) => Level::Arrow,
            Infix::Toolkit(_) | Infix::Prepend | Infix::Append | Infix::Caret => Level::Toolkit,
            Infix::Interval => Level::Interval,
            Infix::Plus | Infix::Minus | Infix::Backslash => Level::Sum,
            Infix::Times | Infix::Divide | Infix::Modulo => Level::Product,
            Infix::Power => Level::Power,
        }
    }
}

/// Substitutions in sequence, each of them substitutions in parallel. No list is empty.
pub struct Chain {
    pub steps: Vec<Vec<Statement>>,
    pub span: Span,
}

pub struct Branch {
    /// The text that introduces the body, such as `ELSIF x > 0 THEN`. Its tags trace the body.
    pub head: Span,
    pub body: Chain,
}

pub struct Arm<Test = Formula> {
    pub test: Test,
    pub branch: Branch,
}

pub struct Statement {
    pub kind: StatementKind,
    pub span: Span,
}

pub enum StatementKind {
    Invalid,
    Skip,
    Assign(Vec<Formula>, Vec<Formula>),
    AssignMember(Vec<Formula>, Formula),
    Become(Vec<Formula>, Formula),
    /// The use of a definition, or the call of an operation.
    Call {
        name: Name,
        arguments: Vec<Formula>,
        has_results: bool,
    },
    Block(Chain),
    Pre(Box<Arm>),
    Assert(Box<Arm>),
    If(Vec<Arm>, Option<Branch>),
    Select(Vec<Arm>, Option<Branch>),
    Case(Formula, Vec<Arm<Vec<Formula>>>, Option<Branch>),
    Choice(Vec<Branch>),
    /// Also `LET`.
    Any(Vec<Name>, Box<Arm>),
    Var(Vec<Name>, Branch),
    While {
        arm: Box<Arm>,
        invariant: Option<Box<Formula>>,
        variant: Option<Box<Formula>>,
    },
}
