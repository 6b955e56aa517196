//! The substitutions that write variables.

use reqwright_model::syntax::{Expr, ExprKind, Stmt, StmtKind};
use reqwright_model::{Diagnostic, Op, Span};

use super::scope::Scope;
use super::{Lowerer, build};
use crate::ast::Formula;

impl Lowerer<'_> {
    pub(super) fn assign(
        &mut self,
        targets: &[Formula],
        values: Vec<Expr>,
        span: Span,
        scope: &Scope,
    ) -> StmtKind {
        let assign = |(target, value)| {
            let target = self.target(target, scope);
            Stmt {
                kind: target.map_or(StmtKind::Invalid, |target| StmtKind::Assign { target, value }),
                span,
            }
        };
        build::one_or(targets.iter().zip(values).map(assign).collect(), StmtKind::Parallel)
    }

    pub(super) fn assign_member(
        &mut self,
        targets: &[Formula],
        set: &Formula,
        span: Span,
        scope: &Scope,
    ) -> StmtKind {
        let set = self.expression(set, scope);
        if let [target] = targets {
            let target = self.target(target, scope);
            return target
                .map_or(StmtKind::Invalid, |target| StmtKind::AssignMember { target, set });
        }
        let lowered = self.descend(targets.len(), span, |lowerer| {
            let variables: Vec<_> =
                targets.iter().map(|target| lowerer.invent_name(target.span)).collect();
            let values: Vec<_> = variables.iter().map(build::variable).collect();
            let condition = build::op(Op::Member, [build::tuple(values.clone(), span), set], span);
            let body = Box::new(Stmt { kind: lowerer.assign(targets, values, span, scope), span });
            StmtKind::Any { variables, condition, body }
        });
        lowered.unwrap_or(StmtKind::Invalid)
    }

    pub(super) fn become_such_that(
        &mut self,
        targets: &[Formula],
        predicate: &Formula,
        scope: &Scope,
    ) -> StmtKind {
        let name = |target: &Formula| {
            let name = build::as_name(self.target(target, scope)?);
            if name.is_none() {
                let message = "only whole variables can come before `:(...)`";
                self.diagnostics.push(Diagnostic::error("invalid-target", target.span, message));
            }
            name
        };
        let targets: Option<_> = targets.iter().map(name).collect();
        let predicate = self.predicate(predicate, scope);
        targets.map_or(StmtKind::Invalid, |targets| StmtKind::Become { targets, predicate })
    }

    fn target(&mut self, target: &Formula, scope: &Scope) -> Option<Expr> {
        let lowered = self.expression(target, scope);
        let mut root = &lowered;
        loop {
            root = match &root.kind {
                ExprKind::Name(_) => return Some(lowered),
                ExprKind::Invalid => return None,
                ExprKind::Op(Op::Apply, operands) => &operands[0],
                ExprKind::Field(record, _) => record,
                _ => break,
            };
        }
        let error = Diagnostic::error("invalid-target", target.span, "this cannot be assigned to");
        self.diagnostics.push(error.with_hint("assign to `x`, to `f(x)` or to `r'field`"));
        None
    }
}
