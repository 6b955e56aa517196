//! Typed statements from untyped ones, with their marks.

use super::interaction::interact;
use super::{Lowering, build};
use crate::syntax::{self, Order, StmtKind as Syntax};
use crate::{Expr, Interaction, MarkKind, Span, Stmt, StmtKind};

impl<'a> Lowering<'a, '_> {
    pub(super) fn stmt(&mut self, stmt: &'a syntax::Stmt) -> Stmt {
        self.body.is_at_start &= matches!(
            stmt.kind,
            Syntax::Skip
                | Syntax::Block(_)
                | Syntax::Sequence(_)
                | Syntax::Tagged { .. }
                | Syntax::Requires(_)
                | Syntax::Let { may_change: false, .. }
        );
        let kind = self.stmt_kind(stmt);
        self.or_skip(kind, stmt.span)
    }

    /// `None` stands for a statement that is in error.
    pub(super) fn or_skip(&mut self, kind: Option<StmtKind>, span: Span) -> Stmt {
        if kind.is_none() {
            self.incomplete.insert(self.body.operation);
        }
        Stmt { kind: kind.unwrap_or(StmtKind::Skip), span }
    }

    pub(super) fn marked_block(&mut self, kind: MarkKind, stmt: &'a syntax::Stmt) -> Stmt {
        self.marked(kind, stmt.span, |this| this.block(stmt))
    }

    pub(super) fn marked_or_skip(
        &mut self,
        kind: MarkKind,
        stmt: Option<&'a syntax::Stmt>,
        unwritten: Span,
    ) -> Stmt {
        match stmt {
            Some(stmt) => self.marked_block(kind, stmt),
            None => self.passed(kind, unwritten),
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
            Syntax::Sequence(parts) => self.statements(parts, span).kind,
            Syntax::Block(parts) => self.scoped(|this| this.statements(parts, span)).kind,
            Syntax::If { condition, then, otherwise } => {
                let typed = self.expr(condition);
                let sides = [(true, Some(&**then)), (false, otherwise.as_deref())];
                let sides = self.one_of(sides, |this, (outcome, body)| {
                    let kind = MarkKind::Branch {
                        condition: condition.span,
                        outcome,
                        written: body.is_some(),
                    };
                    this.marked_or_skip(kind, body, condition.span)
                });
                let [then, otherwise] = sides.try_into().ok()?;
                build::branch(typed, then, otherwise, span).kind
            }
            Syntax::Any { variables, condition, body } => StmtKind::Any {
                variables: self.declare_all(variables),
                condition: self.expr(condition),
                body: Box::new(self.block(body)),
            },
            Syntax::Choice(alternatives) => StmtKind::Choice(
                self.one_of(alternatives.iter().enumerate(), |this, (index, stmt)| {
                    this.marked_block(MarkKind::Alternative(index), stmt)
                }),
            ),
            Syntax::Assert { condition, body } => StmtKind::Assert {
                condition: self.expr(condition),
                body: Box::new(self.stmt(body)),
            },
            Syntax::Local { variables, body } => StmtKind::Local {
                variables: self.declare_all(variables),
                body: Box::new(self.block(body)),
            },
            Syntax::While { condition, body, invariant, variant } => {
                let condition = self.in_loop(|this| this.expr(condition));
                let mut repeated =
                    self.repeat_while(condition, body.span, span, |this| this.stmt(body)).kind;
                if let StmtKind::While { invariant: kept, variant: falling, .. } = &mut repeated {
                    *kept = invariant.as_ref().map(|invariant| self.expr(invariant));
                    *falling = variant.as_ref().map(|variant| self.expr(variant));
                }
                repeated
            }
            Syntax::Tagged { tags, body } => {
                self.tagged(tags, body.span, |this| this.stmt(body)).kind
            }

            Syntax::Let { variable, value, may_change } => match (self.expr(value), may_change) {
                (value, true) => self.local_variable(variable, value, span)?.kind,
                (value, false) => self.keep_typed(variable, value, span).kind,
            },
            Syntax::Fresh { variable, of } => self.fresh(variable, of, span)?.kind,
            Syntax::Choose(clauses) => self.choose(clauses, span).kind,
            Syntax::For { variable, items, order: Order::Fixed, body } => {
                self.scoped(|this| this.for_in_order(variable, items, body, span)).kind
            }
            Syntax::Break => {
                self.nest(span);
                StmtKind::Break
            }
            Syntax::Return(value) => self.returned(value.as_ref(), span).kind,
            Syntax::Requires(condition) => self.requires(condition, span).kind,
            Syntax::Fails { .. } | Syntax::Ensures(_) => self.row(std::slice::from_ref(stmt)).kind,
            Syntax::Check(condition) => {
                let condition = self.expr(condition);
                self.check(condition, span).kind
            }

            Syntax::Step(step) => {
                interact(Interaction::Step(self.pattern(step, false)?), span).kind
            }
            Syntax::Episode { scenario, arguments, result } => {
                self.episode(scenario, arguments, result.as_ref(), span)?.kind
            }
            Syntax::Internal { event, arguments } => {
                self.internal_event(event, arguments, span)?.kind
            }
            Syntax::Repeat { least, most, body } => {
                self.repeat(least, most.as_ref(), body, span).kind
            }
            Syntax::For { variable, items, order, body } => {
                interact(self.for_each(variable, items, *order, body)?, span).kind
            }
            Syntax::Concurrent { parts, relations } => {
                let parts = parts.iter().map(|part| self.block(part)).collect();
                interact(Interaction::Parallel { parts, relations: relations.clone() }, span).kind
            }
            Syntax::Interrupt { body, trigger, handler } => {
                interact(self.interrupt(body, trigger, handler)?, span).kind
            }
            Syntax::Never { forbidden, until } => {
                let (forbidden, until) =
                    (self.pattern(forbidden, true)?, self.pattern(until, false)?);
                interact(Interaction::Never { forbidden, until }, span).kind
            }
            Syntax::Owed { body, deadline, is_detached } => {
                interact(self.owed(body, deadline, *is_detached, span)?, span).kind
            }
        })
    }

    /// Lowers alternatives, of which a path takes one.
    fn one_of<T>(
        &mut self,
        all: impl IntoIterator<Item = T>,
        lower: impl Fn(&mut Self, T) -> Stmt,
    ) -> Vec<Stmt> {
        let before = self.body.flow.clone();
        let mut after = super::body::Flow { is_unreachable: true, ..Default::default() };
        let alternative = |alternative| {
            let lowered = lower(self, alternative);
            after.join(std::mem::replace(&mut self.body.flow, before.clone()));
            lowered
        };
        let lowered = all.into_iter().map(alternative).collect();
        self.body.flow = after;
        lowered
    }

    fn in_loop<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        self.body.loops += 1;
        let lowered = lower(self);
        self.body.loops -= 1;
        lowered
    }

    /// Lowers a body that may run any number of times, or in part.
    pub(super) fn perhaps(&mut self, body: impl FnOnce(&mut Self) -> Stmt) -> Stmt {
        let (before, refusals) = (self.body.flow.clone(), self.body.refusals.len());
        let body = self.in_loop(body);
        if let Some(&refusal) = self.body.refusals.get(refusals) {
            self.forbid_writes_before(refusal);
        }
        self.body.flow.join(before);
        body
    }

    pub(super) fn repeat_while(
        &mut self,
        condition: Expr,
        inside: Span,
        span: Span,
        body: impl FnOnce(&mut Self) -> Stmt,
    ) -> Stmt {
        let at = condition.span;
        let outcome = |outcome| MarkKind::Branch { condition: at, outcome, written: outcome };
        let body = Box::new(
            self.perhaps(|this| this.marked(outcome(true), inside, |this| this.scoped(body))),
        );
        let repeated = Stmt {
            kind: StmtKind::While { condition, body, invariant: None, variant: None },
            span,
        };
        if !self.body.interacts {
            return repeated;
        }
        build::in_order([repeated, self.passed(outcome(false), at)], span)
    }
}
