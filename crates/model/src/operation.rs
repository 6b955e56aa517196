//! Operations, and the other kinds of step that cross the system's boundary.

use crate::{ActorId, Expr, Span, Stmt, Value, VarId};

#[derive(Clone, Debug)]
pub struct Operation {
    /// For a request or a signal, the actor's name, a dot and its own.
    pub name: String,
    /// The place of its name.
    pub span: Span,
    pub description: Option<String>,
    pub kind: OperationKind,
    /// For a request or a signal, the actor's parameters come first.
    pub parameters: Vec<VarId>,
    pub results: Vec<VarId>,
    /// Whether the first result is an outcome: a member of the model's one carrier of outcomes,
    /// whose first member is `ok`. With any other, the other results are [`Value::blank`].
    pub can_fail: bool,
    /// When it may be called; `true` if the model gives no guard.
    pub guard: Expr,
    /// Marked as a whole with [`crate::MarkKind::Body`].
    pub body: Stmt,
    /// For a request or a signal that has no body of its own: what holds of the results of each
    /// answer that the test may give. Then `body` does nothing, and sets no result.
    pub answers: Option<Expr>,
    /// The write frame: the state variables that it may change.
    pub writes: Vec<VarId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OperationKind {
    Operation,
    /// It answers and changes nothing, so tests call it to see the state.
    Query,
    /// It happens outside, and the test delivers it.
    Event,
    /// It moves the clock by its one parameter, and fires the timers.
    Tick,
    Request(ActorId),
    Signal(ActorId),
    /// The open call returns. If it is that of an operation whose body interacts, this names the
    /// operation, and has its results.
    Return(Option<crate::OperationId>),
}

impl Operation {
    /// One with no name, parameters, results or guard.
    pub fn of(body: Stmt, writes: Vec<VarId>) -> Operation {
        Operation {
            name: String::new(),
            span: body.span,
            description: None,
            kind: OperationKind::Operation,
            parameters: Vec::new(),
            results: Vec::new(),
            can_fail: false,
            guard: Expr::truth(body.span),
            body,
            answers: None,
            writes,
        }
    }

    pub fn is_query(&self) -> bool {
        self.kind == OperationKind::Query
    }

    /// Whether the test starts it, and not the system.
    pub fn is_by_test(&self) -> bool {
        self.actor().is_none() && !self.is_return()
    }

    pub fn is_return(&self) -> bool {
        matches!(self.kind, OperationKind::Return(_))
    }

    pub fn actor(&self) -> Option<ActorId> {
        match self.kind {
            OperationKind::Request(actor) | OperationKind::Signal(actor) => Some(actor),
            _ => None,
        }
    }

    /// Its name without the actor's.
    pub fn method(&self) -> &str {
        self.actor().and(self.name.split_once('.')).map_or(&self.name, |(_, method)| method)
    }

    /// The outcome, if these results are those of a refusal.
    pub fn refusal<'v>(&self, results: &'v [Option<Value>]) -> Option<&'v Value> {
        let outcome = results.first()?.as_ref().filter(|_| self.can_fail)?;
        (!matches!(outcome, Value::Member(_, 0))).then_some(outcome)
    }
}
