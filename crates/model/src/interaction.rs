//! Scenarios, and the statements that wait for steps. `docs/language.md` gives their meaning.

use crate::{Expr, MarkId, OperationId, ScenarioId, Span, Stmt, VarId};

#[derive(Clone, Debug)]
pub struct Actor {
    pub name: String,
    pub span: Span,
    pub description: Option<String>,
    /// How many of the parameters of its requests and signals say which stand-in is meant.
    pub keys: usize,
}

#[derive(Clone, Debug)]
pub struct Scenario {
    pub name: String,
    /// The place of its name.
    pub span: Span,
    pub description: Option<String>,
    /// Whether another scenario or an operation calls it. If not, it has no parameters: its body
    /// binds or chooses those that were declared.
    pub is_episode: bool,
    pub parameters: Vec<VarId>,
    pub result: Option<VarId>,
    /// That each parameter, and the result, is in its declared type.
    pub typings: Vec<Expr>,
    /// Marked as a whole with [`crate::MarkKind::Body`].
    pub body: Stmt,
}

/// The steps that a scenario takes at one place.
#[derive(Clone, Debug)]
pub struct Pattern {
    pub operation: OperationId,
    /// May read the operation's parameters and results, as well as all that is in scope.
    pub condition: Expr,
    /// Local variables that are already in scope, and their values, which may read the same.
    pub bindings: Vec<(VarId, Expr)>,
    /// A [`crate::MarkKind::Step`]; for the step that `never` forbids, and the one that is a
    /// deadline, a [`crate::MarkKind::Violation`].
    pub mark: MarkId,
}

#[derive(Clone, Debug)]
#[expect(clippy::large_enum_variant, reason = "a statement holds it in a box")]
pub enum Interaction {
    Step(Pattern),
    /// `result` is a local variable that is already in scope.
    Episode {
        scenario: ScenarioId,
        arguments: Vec<Expr>,
        result: Option<VarId>,
    },
    /// `rounds` has the [`crate::MarkKind::Rounds`] for the counts that are worth telling apart.
    Repeat {
        least: Expr,
        most: Option<Expr>,
        body: Stmt,
        rounds: Vec<MarkId>,
    },
    /// Declares `variable`, and runs the body for each item of a sequence. A loop in a fixed order
    /// is a `While`.
    ForEach {
        variable: VarId,
        items: Expr,
        is_interleaved: bool,
        body: Stmt,
    },
    Parallel {
        parts: Vec<Stmt>,
        relations: Vec<Relation>,
    },
    Interrupt {
        body: Stmt,
        trigger: Pattern,
        handler: Stmt,
    },
    Never {
        forbidden: Pattern,
        until: Pattern,
    },
    /// The body is owed by the deadline. The scenario goes on meanwhile if `is_detached`.
    Owed {
        body: Stmt,
        deadline: Deadline,
        is_detached: bool,
    },
}

#[derive(Clone, Debug)]
pub enum Deadline {
    Before(Pattern),
    /// The model's clock plus a duration, and the [`crate::MarkKind::Violation`] of missing it.
    At(Expr, MarkId),
}

/// What Allen's relations come to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    Precedes(Endpoint, Endpoint),
    SameTick(Endpoint, Endpoint),
}

/// Of the part with this index.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Endpoint {
    Start(usize),
    End(usize),
}

/// A mark that a step hits when it comes to a place while the predicate holds.
#[derive(Clone, Debug)]
pub struct Probe {
    /// In a script, the first mark of a decision's outcomes. Elsewhere, the mark around the place.
    pub decision: MarkId,
    pub predicate: Expr,
    pub mark: MarkId,
}

impl Interaction {
    pub fn patterns(&self) -> Vec<&Pattern> {
        match self {
            Interaction::Step(pattern)
            | Interaction::Interrupt { trigger: pattern, .. }
            | Interaction::Owed { deadline: Deadline::Before(pattern), .. } => vec![pattern],
            Interaction::Never { forbidden, until } => vec![forbidden, until],
            _ => Vec::new(),
        }
    }

    pub(crate) fn children(&self) -> Vec<&Stmt> {
        match self {
            Interaction::Step(_) | Interaction::Episode { .. } | Interaction::Never { .. } => {
                Vec::new()
            }
            Interaction::Repeat { body, .. }
            | Interaction::ForEach { body, .. }
            | Interaction::Owed { body, .. } => vec![body],
            Interaction::Parallel { parts, .. } => parts.iter().collect(),
            Interaction::Interrupt { body, handler, .. } => vec![body, handler],
        }
    }

    pub(crate) fn expressions(&self) -> Vec<&Expr> {
        let own = match self {
            Interaction::Episode { arguments, .. } => arguments.iter().collect(),
            Interaction::Repeat { least, most, .. } => [least].into_iter().chain(most).collect(),
            Interaction::ForEach { items, .. } => vec![items],
            Interaction::Owed { deadline: Deadline::At(instant, _), .. } => vec![instant],
            _ => Vec::new(),
        };
        let of_patterns = self.patterns().into_iter().flat_map(|pattern| {
            [&pattern.condition].into_iter().chain(pattern.bindings.iter().map(|(_, value)| value))
        });
        own.into_iter().chain(of_patterns).collect()
    }

    /// The local variables that it gives a value.
    pub(crate) fn targets(&self) -> Vec<VarId> {
        match self {
            Interaction::Episode { result, .. } => result.iter().copied().collect(),
            _ => (self.patterns().into_iter())
                .flat_map(|pattern| pattern.bindings.iter().map(|&(variable, _)| variable))
                .collect(),
        }
    }
}
