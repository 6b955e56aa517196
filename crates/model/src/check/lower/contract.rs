//! `requires`, `fails`, `check` and `ensures`.

use super::{Lowering, build};
use crate::syntax::{self, Name, StmtKind as Syntax};
use crate::{Diagnostic, Expr, MarkKind, Op, Role, Span, Stmt, StmtKind};

/// One statement of a row.
pub struct Clause<'a> {
    pub condition: Expr,
    error: Option<&'a Name>,
    pub tags: Vec<Name>,
    pub span: Span,
}

impl<'a> Lowering<'a, '_> {
    pub(super) fn requires(&mut self, condition: &'a syntax::Expr, span: Span) -> Stmt {
        let condition = self.expr(condition);
        if self.body.is_at_start {
            self.body.guard.push(condition);
            return build::skip(span);
        }
        build::any(Vec::new(), condition, build::skip(span), span)
    }

    pub(super) fn check(&mut self, condition: Expr, span: Span) -> Stmt {
        build::branch(
            condition,
            self.passed(MarkKind::Check, span),
            self.passed(MarkKind::Violation, span),
            span,
        )
    }

    /// The statements are all `fails`, or all `ensures`.
    pub(super) fn row(&mut self, row: &'a [syntax::Stmt]) -> Stmt {
        self.body.is_at_start = false;
        let clauses: Vec<_> = row.iter().filter_map(|stmt| self.clause(stmt)).collect();
        let span = row.iter().map(|stmt| stmt.span).reduce(Span::to).unwrap_or_default();
        if clauses.iter().any(|clause| clause.error.is_some()) {
            return self.refusals(clauses, span);
        } else if !self.body.ensures_is_check {
            return self.ensure(clauses, span);
        }
        let check =
            |it: Clause| self.tagged(&it.tags, it.span, |this| this.check(it.condition, it.span));
        build::in_order(clauses.into_iter().map(check), span)
    }

    fn clause(&mut self, stmt: &'a syntax::Stmt) -> Option<Clause<'a>> {
        let (stmt, tags) = stmt.untagged();
        let (error, condition) = match &stmt.kind {
            Syntax::Fails { error, condition } => (Some(error), condition),
            Syntax::Ensures(condition) => (None, condition),
            _ => return None,
        };
        self.body.is_in_ensures = error.is_none();
        let condition = self.expr(condition);
        self.body.is_in_ensures = false;
        Some(Clause { condition, error, tags: tags.concat(), span: stmt.span })
    }

    /// The first that applies is taken, or any later one that applies too.
    fn refusals(&mut self, clauses: Vec<Clause>, span: Span) -> Stmt {
        self.forbid_writes_before(span);
        self.body.refusals.push(span);
        let mut decisions = Vec::new();
        for Clause { condition, error, tags, span } in clauses {
            let Some(error) = error else { continue };
            let outcome =
                |outcome| MarkKind::Branch { condition: condition.span, outcome, written: outcome };
            let before = self.body.flow.clone();
            let refusal = self.marked(outcome(true), span, |this| {
                this.tagged(&tags, span, |this| this.refuse(error, span))
            });
            self.body.flow = before;
            let passed = self.passed(outcome(false), condition.span);
            decisions.push((condition, refusal, passed));
        }
        let mut parts = Vec::new();
        for (at, (condition, refusal, passed)) in decisions.iter().enumerate() {
            if self.report.failed {
                break;
            }
            let mut refused = refusal.clone();
            if let (StmtKind::Marked(_, own), later @ [_, ..]) =
                (&mut refused.kind, &decisions[at + 1..])
            {
                **own = self.or_later(own, later);
            }
            parts.push(build::branch(condition.clone(), refused, passed.clone(), refusal.span));
        }
        build::in_order(parts, span)
    }

    /// A refusal, or any later one that applies. Most often none does, and then there is no choice.
    fn or_later(&mut self, own: &Stmt, later: &[(Expr, Stmt, Stmt)]) -> Stmt {
        let span = own.span;
        let (mut conditions, mut alternatives) = (Vec::new(), vec![own.clone()]);
        for (condition, refusal, _) in later {
            let mut applies = || build::test(Op::Holds, [self.copy(condition)]);
            conditions.push(applies());
            alternatives.push(build::any(Vec::new(), applies(), refusal.clone(), refusal.span));
        }
        let choice = Stmt { kind: StmtKind::Choice(alternatives), span };
        build::branch(Expr::predicate(Op::Or, conditions, span), choice, own.clone(), span)
    }

    pub(super) fn forbid_writes_before(&mut self, refusal: Span) {
        let flow = &self.body.flow;
        let mut writes = flow.assigned.iter().chain(&flow.ensured).filter(|_| !flow.is_unreachable);
        if let Some((_, &write)) = writes.find(|(variable, _)| self.role(**variable) == Role::State)
        {
            let message = "`fails` comes after a change to the state";
            let error = Diagnostic::error("late-refusal", refusal, message)
                .with_label(write, "the state may have changed here")
                .with_hint("a call that is refused changes nothing, so put `fails` first");
            self.report.add(error);
        }
    }

    pub(super) fn refuse(&mut self, error: &Name, span: Span) -> Stmt {
        let outcome = self.body.outcome.zip(self.outcome(Some(error), error.span));
        let mut parts =
            Vec::from_iter(outcome.map(|(variable, value)| self.write(variable, value, span)));
        let blank =
            |&result| build::set_to(result, build::blank(self.read(result, span).ty, span), span);
        parts.extend(self.body.results.iter().map(blank));
        parts.push(self.leave(span));
        build::in_order(parts, span)
    }
}
