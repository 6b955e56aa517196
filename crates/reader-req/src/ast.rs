//! A file as it is written. Types and patterns are expressions: only their place tells them apart.

use reqwright_model::syntax::Name;
use reqwright_model::{Integer, Span};

pub struct Declaration {
    pub kind: DeclarationKind,
    pub span: Span,
    pub description: Option<String>,
    pub tags: Vec<Name>,
}

pub enum DeclarationKind {
    Model { name: Name, parameters: Vec<Name> },
    Import(Name),
    Requirement { id: Name, text: String },
    RequirementsFrom(Name),
    Goal { id: Name, text: String, parts: Option<Parts> },
    Enum { name: Name, members: Vec<(Name, Vec<Field>)> },
    Record { name: Name, fields: Vec<Field> },
    Alias { name: Name, ty: Type },
    Opaque(Name),
    Const { name: Name, ty: Option<Type>, value: Expr },
    Given { name: Name, ty: Type },
    Var { name: Name, ty: Option<Type>, value: Option<Expr> },
    Invariant { predicate: Expr },
    Routine(Routine),
    Actor { name: Name, parameters: Vec<Field>, members: Vec<Declaration> },
    Timer(Box<Timer>),
}

pub enum Parts {
    One(Name),
    All(Vec<Parts>),
    Any(Vec<Parts>),
}

#[derive(Clone)]
pub struct Type {
    pub values: Expr,
    pub narrowing: Option<Expr>,
}

/// A field, a parameter or a named result. A payload without a name is called `0`, `1` and so on.
#[derive(Clone)]
pub struct Field {
    pub name: Name,
    pub ty: Type,
}

pub struct Routine {
    pub kind: RoutineKind,
    pub name: Name,
    pub parameters: Vec<Field>,
    pub results: Results,
    /// What a request may throw.
    pub errors: Vec<Name>,
    pub body: Option<Body>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RoutineKind {
    Function,
    Operation,
    Query,
    Event,
    Internal,
    Request,
    Signal,
    Scenario,
}

pub enum Results {
    None,
    One(Box<Type>),
    Named(Vec<Field>),
}

pub enum Body {
    Value(Expr),
    Block(Block),
}

pub struct Timer {
    pub name: Name,
    pub instances: Vec<Generator>,
    pub when: Option<Expr>,
    pub at: Expr,
    pub within: Option<Expr>,
    pub body: Block,
}

#[derive(Clone)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Clone)]
pub enum ExprKind {
    Bool(bool),
    Int(Integer),
    /// A count of units of the last place, and how many places there are.
    Decimal(Integer, u8),
    /// In milliseconds.
    Duration(Integer),
    String(String),
    Name(String),
    Wildcard,
    Let(Name),
    /// Such as `Set<Int>`.
    Generic(Name, Vec<Expr>),
    Fresh(Name),
    Tuple(Vec<Expr>),
    Set(Vec<Expr>),
    Sequence(Vec<Expr>),
    Map(Vec<(Expr, Expr)>),
    Record {
        name: Name,
        base: Option<Box<Expr>>,
        fields: Vec<(Name, Expr)>,
    },
    Comprehension(Box<Yield>, Vec<Generator>),
    Quantifier {
        is_all: bool,
        generators: Vec<Generator>,
        body: Box<Expr>,
    },
    If(Box<[Expr; 3]>),
    Match(Box<Expr>, Vec<Arm<Expr>>),
    Not(Box<Expr>),
    Negate(Box<Expr>),
    And(Vec<Expr>),
    Or(Vec<Expr>),
    Implies(Box<Expr>, Box<Expr>),
    Compare(Box<Expr>, Vec<(Comparison, Expr)>),
    Is(Box<Expr>, Box<Expr>),
    Range(Box<Expr>, Option<Box<Expr>>),
    Arithmetic(Arithmetic, Box<Expr>, Box<Expr>),
    Call {
        receiver: Option<Box<Expr>>,
        name: Name,
        arguments: Vec<Expr>,
    },
    Field(Box<Expr>, Name),
    Index(Box<Expr>, Box<Expr>),
}

/// What a comprehension makes.
#[derive(Clone)]
pub enum Yield {
    Set(Expr),
    /// Also one with no brackets of its own, as the argument of a call.
    Sequence(Expr),
    Map(Expr, Expr),
}

/// `target in source where filter`. The target is a pattern of names and tuples.
#[derive(Clone)]
pub struct Generator {
    pub target: Expr,
    pub source: Expr,
    pub filter: Option<Expr>,
}

#[derive(Clone)]
pub struct Arm<T> {
    pub pattern: Expr,
    pub guard: Option<Expr>,
    pub body: T,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    In,
    NotIn,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    FloorDivide,
    Modulo,
    Power,
}

#[derive(Clone)]
pub struct Block {
    pub tags: Vec<Name>,
    pub statements: Vec<Stmt>,
    pub span: Span,
}

#[derive(Clone)]
pub struct Stmt {
    pub kind: StmtKind,
    pub tags: Vec<Name>,
    pub span: Span,
}

#[derive(Clone)]
pub enum StmtKind {
    Assign { target: Expr, operator: Option<Arithmetic>, value: Expr },
    Let { target: Expr, is_mutable: bool, ty: Option<Box<Type>>, value: Expr },
    If { condition: Expr, then: Block, otherwise: Option<Block> },
    Match(Expr, Vec<Arm<Block>>),
    While(Expr, Block),
    For { generator: Box<Generator>, order: Order, body: Block },
    Break,
    Return(Option<Expr>),
    Requires(Expr),
    Fails(Name, Expr),
    Check(Expr),
    Ensures(Expr),
    Choose(Vec<Generator>),
    Either(Vec<Block>),
    Optional(Block),
    Repeat(Option<Expr>, Block),
    Parallel { parts: Vec<(Option<Name>, Block)>, relations: Vec<[Name; 3]> },
    Until { body: Block, trigger: Box<Step>, handler: Option<Block> },
    Never { forbidden: Box<Step>, until: Box<Step> },
    Owed { body: Block, deadline: Deadline, is_detached: bool },
    Step(Box<Step>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    Rising,
    Any,
    Interleaved,
}

/// `call -> answer fails error where condition`. The parser takes any expression as the call.
#[derive(Clone)]
pub struct Step {
    pub call: Expr,
    pub answer: Option<Expr>,
    pub error: Option<Name>,
    pub condition: Option<Expr>,
    pub span: Span,
}

#[derive(Clone)]
pub enum Deadline {
    Before(Box<Step>),
    Within(Expr),
}

impl Expr {
    pub fn named(name: &Name) -> Expr {
        Expr { kind: ExprKind::Name(name.text.clone()), span: name.span }
    }

    pub fn as_name(&self) -> Option<&str> {
        match &self.kind {
            ExprKind::Name(name) => Some(name),
            _ => None,
        }
    }
}

impl Block {
    pub fn of(statement: Stmt) -> Block {
        Block { tags: Vec::new(), span: statement.span, statements: vec![statement] }
    }
}

impl Step {
    pub fn is_bare(&self) -> bool {
        self.answer.is_none() && self.error.is_none() && self.condition.is_none()
    }

    /// The statement that `check(P)` and its like are, when nothing has the keyword as its name.
    pub fn as_keyword(&self) -> Option<Stmt> {
        let ExprKind::Call { receiver: None, name, arguments } = &self.call.kind else {
            return None;
        };
        let value = || match &arguments[..] {
            [only] => only.clone(),
            _ => Expr { kind: ExprKind::Tuple(arguments.clone()), span: self.span },
        };
        let kind = match name.text.as_str() {
            _ if arguments.is_empty() || !self.is_bare() => return None,
            "check" => StmtKind::Check(value()),
            "requires" => StmtKind::Requires(value()),
            "ensures" => StmtKind::Ensures(value()),
            "return" => StmtKind::Return(Some(value())),
            _ => return None,
        };
        Some(Stmt { kind, tags: Vec::new(), span: self.span })
    }
}
