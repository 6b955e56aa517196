//! Untyped statements.

use super::{Clause, Declared, Expr, Name};
use crate::{Relation, Span};

#[derive(Clone, Debug)]
pub struct Stmt {
    pub kind: StmtKind,
    pub span: Span,
}

/// A name that a statement declares is visible to the end of the innermost [`StmtKind::Block`], and
/// may hide an earlier one. `Sequence` and `Tagged` let it through, so what the reader hoists out
/// of a statement goes in a `Sequence` before it, inside its tags.
#[derive(Clone, Debug)]
pub enum StmtKind {
    /// The reader has reported an error here.
    Invalid,
    Skip,
    /// The target is a name, or a chain of [`crate::Op::Apply`], [`super::Builtin::Index`] and
    /// [`super::ExprKind::Field`] on a name.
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
    /// A `match` is a chain of these, and each arm starts with the `Let`s of its pattern.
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
    /// Any one of the alternatives that can run. `optional` has a `Skip` as its second.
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

    /// What stands in braces.
    Block(Vec<Stmt>),
    /// `let`, or `var` if it may change. A tuple of names is one for the whole and one for each part.
    Let {
        variable: Declared,
        value: Expr,
        may_change: bool,
    },
    /// Declares `variable` as a new value of the opaque type `of`.
    Fresh {
        variable: Name,
        of: Name,
    },
    /// Declares the names of the clauses, of which the first is a [`Clause::For`].
    Choose(Vec<Clause>),
    /// `where P` is an `If` around the body, and a tuple is taken apart by `Let`s in the body.
    For {
        variable: Name,
        items: Expr,
        order: Order,
        body: Box<Stmt>,
    },
    Break,
    /// Several results are returned as a tuple.
    Return(Option<Expr>),
    Requires(Expr),
    /// Those that follow each other in a block, with or without tags, are "in a row".
    Fails {
        error: Name,
        condition: Expr,
    },
    Check(Expr),
    /// As `Fails`, they may be in a row.
    Ensures(Expr),

    /// Declares the step's bindings.
    Step(Box<Step>),
    /// Declares `result`.
    Episode {
        scenario: Name,
        arguments: Vec<Expr>,
        result: Option<Name>,
    },
    Internal {
        event: Name,
        arguments: Vec<Expr>,
    },
    /// `repeat 3` has 3 for both, and plain `repeat` has 0 and no most.
    Repeat {
        least: Expr,
        most: Option<Expr>,
        body: Box<Stmt>,
    },
    /// `parallel { } and { }`, with Allen's relations taken apart.
    Concurrent {
        parts: Vec<Stmt>,
        relations: Vec<Relation>,
    },
    /// `{ } until step { }`. The handler, which may be `Skip`, sees the trigger's bindings.
    Interrupt {
        body: Box<Stmt>,
        trigger: Box<Step>,
        handler: Box<Stmt>,
    },
    /// Declares the bindings of `until`.
    Never {
        forbidden: Box<Step>,
        until: Box<Step>,
    },
    /// `eventually` is detached. `step within 2s` is not, and declares what its body does.
    Owed {
        body: Box<Stmt>,
        deadline: Deadline,
        is_detached: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    Fixed,
    Any,
    Interleaved,
}

#[derive(Clone, Debug)]
pub enum Deadline {
    Before(Box<Step>),
    Within(Expr),
}

/// A call, an event, a request or a signal that a scenario waits for.
///
/// `sensor(zone).read() -> Level(let n)` has the parameters `[$1]`, the arguments `[$1 == zone]`, the
/// answer `$2`, the filter `[$2 is Level]`, and binds `n` to a payload of `$2`. A hoisted request
/// binds a name to the whole answer.
#[derive(Clone, Debug)]
pub struct Step {
    /// As in [`super::Operation::name`].
    pub operation: Name,
    pub span: Span,
    /// An invented name for each argument that is written, the actor's first. The checker counts them.
    pub parameters: Vec<Name>,
    /// An invented name for the result, or for the tuple of several, if the step looks at it.
    pub answer: Option<Name>,
    /// The error after `fails`.
    pub error: Option<Name>,
    /// What the patterns name, over `parameters` and `answer`. `filter` sees them, and `arguments`
    /// does not.
    pub bindings: Vec<(Name, Expr)>,
    /// The conjuncts of the arguments' patterns. One with no binder is a plain
    /// [`super::Builtin::Equal`], with the parameter on its left.
    pub arguments: Vec<Expr>,
    /// The conjuncts of the answer's pattern, and then what follows `where`.
    pub filter: Vec<Expr>,
}

impl Stmt {
    pub fn children(&self) -> Vec<&Stmt> {
        use StmtKind::*;
        match &self.kind {
            Parallel(parts)
            | Sequence(parts)
            | Choice(parts)
            | Block(parts)
            | Concurrent { parts, .. } => parts.iter().collect(),
            If { then, otherwise, .. } => {
                [then].into_iter().chain(otherwise).map(|it| &**it).collect()
            }
            Interrupt { body, handler, .. } => vec![body, handler],
            Any { body, .. }
            | Assert { body, .. }
            | Local { body, .. }
            | While { body, .. }
            | Tagged { body, .. }
            | For { body, .. }
            | Repeat { body, .. }
            | Owed { body, .. } => vec![body],
            _ => Vec::new(),
        }
    }

    /// It and all the statements in it, in source order.
    pub fn descendants(&self) -> impl Iterator<Item = &Stmt> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            pending.pop().inspect(|next| pending.extend(next.children().into_iter().rev()))
        })
    }

    /// Its own steps, without those of its children.
    pub fn steps(&self) -> Vec<&Step> {
        match &self.kind {
            StmtKind::Step(step)
            | StmtKind::Interrupt { trigger: step, .. }
            | StmtKind::Owed { deadline: Deadline::Before(step), .. } => vec![step],
            StmtKind::Never { forbidden, until } => vec![forbidden, until],
            _ => Vec::new(),
        }
    }

    /// Whether it becomes a [`crate::Interaction`].
    pub fn is_interaction(&self) -> bool {
        use StmtKind::*;
        match self.kind {
            For { order, .. } => order != Order::Fixed,
            Step(_)
            | Episode { .. }
            | Repeat { .. }
            | Concurrent { .. }
            | Interrupt { .. }
            | Never { .. }
            | Owed { .. } => true,
            _ => false,
        }
    }

    /// The statement inside its tags, and the tags from the outermost.
    pub fn untagged(&self) -> (&Stmt, Vec<&[Name]>) {
        let (mut stmt, mut all) = (self, Vec::new());
        while let StmtKind::Tagged { tags, body } = &stmt.kind {
            all.push(&tags[..]);
            stmt = body;
        }
        (stmt, all)
    }
}
