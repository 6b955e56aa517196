//! Typed statements. Those with a namesake in [`crate::syntax`] mean the same.

use std::collections::BTreeSet;

use crate::{Expr, Interaction, MarkId, Span, VarId};

#[derive(Clone, Debug)]
pub struct Stmt {
    pub kind: StmtKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum StmtKind {
    Skip,
    Assign(VarId, Expr),
    Parallel(Vec<Stmt>),
    Sequence(Vec<Stmt>),
    If {
        condition: Expr,
        then: Box<Stmt>,
        otherwise: Box<Stmt>,
    },
    Any {
        variables: Vec<VarId>,
        condition: Expr,
        body: Box<Stmt>,
    },
    Choice(Vec<Stmt>),
    Assert {
        condition: Expr,
        body: Box<Stmt>,
    },
    Local {
        variables: Vec<VarId>,
        body: Box<Stmt>,
    },
    While {
        condition: Expr,
        body: Box<Stmt>,
        invariant: Option<Expr>,
        variant: Option<Expr>,
    },
    /// A step that runs the body carries the mark.
    Marked(MarkId, Box<Stmt>),
    /// The body is an `Any`, and it is a fault in the model if no values meet its condition.
    Required(Box<Stmt>),
    /// This and those below stand only in a scenario, or in an operation whose body interacts.
    Interaction(Box<Interaction>),
    /// Leaves the innermost `While` or `Repeat`, or `ForEach` that is not interleaved. Neither
    /// this nor `Return` leaves a body that runs beside another, or one that is owed.
    Break,
    /// Ends the scenario or operation, whose results have been assigned.
    Return,
}

impl Stmt {
    pub fn children(&self) -> Vec<&Stmt> {
        match &self.kind {
            StmtKind::Skip | StmtKind::Assign(..) | StmtKind::Break | StmtKind::Return => {
                Vec::new()
            }
            StmtKind::Interaction(interaction) => interaction.children(),
            StmtKind::Parallel(parts) | StmtKind::Sequence(parts) | StmtKind::Choice(parts) => {
                parts.iter().collect()
            }
            StmtKind::If { then, otherwise, .. } => vec![then, otherwise],
            StmtKind::Any { body, .. }
            | StmtKind::Assert { body, .. }
            | StmtKind::Local { body, .. }
            | StmtKind::While { body, .. }
            | StmtKind::Required(body)
            | StmtKind::Marked(_, body) => vec![body],
        }
    }

    pub fn children_mut(&mut self) -> Vec<&mut Stmt> {
        match &mut self.kind {
            StmtKind::Skip | StmtKind::Assign(..) | StmtKind::Break | StmtKind::Return => {
                Vec::new()
            }
            StmtKind::Parallel(parts) | StmtKind::Sequence(parts) | StmtKind::Choice(parts) => {
                parts.iter_mut().collect()
            }
            StmtKind::If { then, otherwise, .. } => vec![then, otherwise],
            StmtKind::Any { body, .. }
            | StmtKind::Assert { body, .. }
            | StmtKind::Local { body, .. }
            | StmtKind::While { body, .. }
            | StmtKind::Required(body)
            | StmtKind::Marked(_, body) => vec![body],
            StmtKind::Interaction(interaction) => match &mut **interaction {
                Interaction::Step(_) | Interaction::Episode { .. } | Interaction::Never { .. } => {
                    Vec::new()
                }
                Interaction::Repeat { body, .. }
                | Interaction::ForEach { body, .. }
                | Interaction::Owed { body, .. } => vec![body],
                Interaction::Parallel { parts, .. } => parts.iter_mut().collect(),
                Interaction::Interrupt { body, handler, .. } => vec![body, handler],
            },
        }
    }

    /// Its own expressions, without those of its children.
    pub fn expressions(&self) -> Vec<&Expr> {
        match &self.kind {
            StmtKind::Assign(_, value) => vec![value],
            StmtKind::Interaction(interaction) => interaction.expressions(),
            StmtKind::If { condition, .. }
            | StmtKind::Any { condition, .. }
            | StmtKind::Assert { condition, .. } => vec![condition],
            StmtKind::While { condition, invariant, variant, .. } => {
                std::iter::once(condition).chain(invariant).chain(variant).collect()
            }
            _ => Vec::new(),
        }
    }

    fn declared(&self) -> &[VarId] {
        match &self.kind {
            StmtKind::Any { variables, .. } | StmtKind::Local { variables, .. } => variables,
            StmtKind::Interaction(interaction) => match &**interaction {
                Interaction::ForEach { variable, .. } => std::slice::from_ref(variable),
                _ => &[],
            },
            _ => &[],
        }
    }

    pub fn mark(&self) -> Option<MarkId> {
        match self.kind {
            StmtKind::Marked(mark, _) => Some(mark),
            _ => None,
        }
    }

    pub fn as_interaction(&self) -> Option<&Interaction> {
        match &self.kind {
            StmtKind::Interaction(interaction) => Some(interaction),
            _ => None,
        }
    }

    /// It and all the statements in it, in source order.
    pub fn descendants(&self) -> impl Iterator<Item = &Stmt> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            pending.pop().inspect(|next| pending.extend(next.children().into_iter().rev()))
        })
    }

    pub fn interacts(&self) -> bool {
        self.descendants().any(|part| part.as_interaction().is_some())
    }

    /// The outer variables that it may read.
    pub fn reads(&self) -> BTreeSet<VarId> {
        let own = self.expressions().into_iter().flat_map(Expr::free_variables);
        let all = own.chain(self.children().into_iter().flat_map(Stmt::reads));
        all.filter(|variable| !self.declared().contains(variable)).collect()
    }

    /// The outer variables that it may write, apart from what its episodes do.
    pub fn writes(&self) -> BTreeSet<VarId> {
        if let StmtKind::Assign(target, _) = self.kind {
            return BTreeSet::from([target]);
        }
        let own = self.as_interaction().into_iter().flat_map(Interaction::targets);
        let all = own.chain(self.children().into_iter().flat_map(Stmt::writes));
        all.filter(|variable| !self.declared().contains(variable)).collect()
    }

    /// Whether it writes the variable on every path.
    pub fn always_writes(&self, variable: VarId) -> bool {
        let mut children = self.children().into_iter();
        match &self.kind {
            StmtKind::Assign(target, _) => *target == variable,
            StmtKind::While { .. } | StmtKind::Interaction(_) => false,
            StmtKind::If { .. } | StmtKind::Choice(_) => {
                children.all(|child| child.always_writes(variable))
            }
            _ => children.any(|child| child.always_writes(variable)),
        }
    }
}
