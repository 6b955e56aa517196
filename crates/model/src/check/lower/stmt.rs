//! Typed statements from untyped ones, with their marks.

use super::Lowering;
use crate::syntax::{self, StmtKind as Syntax};
use crate::{MarkKind, Span, Stmt, StmtKind};

impl<'a> Lowering<'a, '_> {
    pub(super) fn stmt(&mut self, stmt: &'a syntax::Stmt) -> Stmt {
        let kind = self.stmt_kind(stmt);
        self.or_skip(kind, stmt.span)
    }

    /// `None` stands for a statement that is in error.
    pub(super) fn or_skip(&mut self, kind: Option<StmtKind>, span: Span) -> Stmt {
        if kind.is_none() {
            self.incomplete.insert(self.operation);
        }
        Stmt { kind: kind.unwrap_or(StmtKind::Skip), span }
    }

    pub(super) fn marked_stmt(&mut self, kind: MarkKind, stmt: &'a syntax::Stmt) -> Stmt {
        self.marked(kind, stmt.span, |this| this.stmt(stmt))
    }

    pub(super) fn marked_or_skip(
        &mut self,
        kind: MarkKind,
        stmt: Option<&'a syntax::Stmt>,
        unwritten: Span,
    ) -> Stmt {
        match stmt {
            Some(stmt) => self.marked_stmt(kind, stmt),
            None => {
                self.marked(kind, unwritten, |_| Stmt { kind: StmtKind::Skip, span: unwritten })
            }
        }
    }

    fn stmt_kind(&mut self, stmt: &'a syntax::Stmt) -> Option<StmtKind> {
        let span = stmt.span;
        Some(match &stmt.kind {
            Syntax::Invalid => return None,
            Syntax::Skip => StmtKind::Skip,
            Syntax::Assign { target, value } => {
                let value = self.expr(value);
                self.assign(target, value, span)?.kind
            }
            Syntax::AssignMember { target, set } => self.assign_member(target, set, span)?,
            Syntax::Become { targets, predicate } => {
                self.become_such_that(targets, predicate, span)
            }
            Syntax::Parallel(parts) => self.parallel(parts),
            Syntax::Sequence(parts) => {
                StmtKind::Sequence(parts.iter().map(|part| self.stmt(part)).collect())
            }
            Syntax::If { condition, then, otherwise } => StmtKind::If {
                condition: self.expr(condition),
                then: self.branch(condition, true, Some(then)),
                otherwise: self.branch(condition, false, otherwise.as_deref()),
            },
            Syntax::Any { variables, condition, body } => StmtKind::Any {
                variables: self.declare_all(variables),
                condition: self.expr(condition),
                body: Box::new(self.stmt(body)),
            },
            Syntax::Choice(alternatives) => {
                let mark = |(index, stmt)| self.marked_stmt(MarkKind::Alternative(index), stmt);
                StmtKind::Choice(alternatives.iter().enumerate().map(mark).collect())
            }
            Syntax::Assert { condition, body } => StmtKind::Assert {
                condition: self.expr(condition),
                body: Box::new(self.stmt(body)),
            },
            Syntax::Local { variables, body } => StmtKind::Local {
                variables: self.declare_all(variables),
                body: Box::new(self.stmt(body)),
            },
            Syntax::While { condition, body, invariant, variant } => StmtKind::While {
                condition: self.expr(condition),
                body: self.branch(condition, true, Some(body)),
                invariant: invariant.as_ref().map(|invariant| self.expr(invariant)),
                variant: variant.as_ref().map(|variant| self.expr(variant)),
            },
            Syntax::Tagged { tags, body } => {
                let requirements = self.requirements.resolve(tags, self.report);
                self.marked_stmt(MarkKind::Tag(requirements), body).kind
            }
            _ => unimplemented!(),
        })
    }

    fn branch(
        &mut self,
        condition: &syntax::Expr,
        outcome: bool,
        body: Option<&'a syntax::Stmt>,
    ) -> Box<Stmt> {
        let kind = MarkKind::Branch { condition: condition.span, outcome, written: body.is_some() };
        Box::new(self.marked_or_skip(kind, body, condition.span))
    }
}
