//! The names and types in statements.

use super::Inference;
use super::facts::{DeclarationId, Meaning};
use super::mismatch::Typed;
use super::scope::Symbol;
use super::unify::Ty;
use crate::check::target;
use crate::syntax::{Expr, ExprKind, Name, Stmt, StmtKind};
use crate::{Diagnostic, Role, Span};

impl<'a> Inference<'a, '_> {
    pub(super) fn stmt(&mut self, stmt: &'a Stmt) {
        match &stmt.kind {
            StmtKind::Invalid => self.report.failed = true,
            StmtKind::Skip => {}
            StmtKind::Assign { target, value } => {
                let (target, value) = (self.target(target), self.expr(value));
                self.expect(target.ty, value, Some(target));
            }
            StmtKind::AssignMember { target, set } => {
                let target = self.target(target);
                let expected = self.facts.types.set(target.ty);
                let set = self.expr(set);
                self.expect(expected, set, Some(target));
            }
            StmtKind::Become { targets, predicate } => {
                self.scoped(|this| this.become_such_that(targets, predicate));
            }
            StmtKind::Parallel(parts) | StmtKind::Sequence(parts) | StmtKind::Choice(parts) => {
                parts.iter().for_each(|part| self.stmt(part));
            }
            StmtKind::If { condition, then, otherwise } => {
                self.predicate(condition);
                self.stmt(then);
                if let Some(otherwise) = otherwise {
                    self.stmt(otherwise);
                }
            }
            StmtKind::Any { variables, condition, body } => self.scoped(|this| {
                this.declare_all(variables, Role::Bound);
                this.predicate(condition);
                this.stmt(body);
            }),
            StmtKind::Assert { condition, body } => {
                self.predicate(condition);
                self.stmt(body);
            }
            StmtKind::Local { variables, body } => self.scoped(|this| {
                this.declare_all(variables, Role::Local);
                this.stmt(body);
            }),
            StmtKind::While { condition, body, invariant, variant } => {
                self.predicate(condition);
                self.stmt(body);
                invariant.iter().for_each(|invariant| self.predicate(invariant));
                variant.iter().for_each(|variant| self.expr_of_type(variant, Ty::INT));
            }
            StmtKind::Tagged { body, .. } => self.stmt(body),
            _ => unimplemented!(),
        }
    }

    fn target(&mut self, target: &'a Expr) -> Typed {
        let typed = self.expr(target);
        let root = target::root(target);
        let assignable = match &root.kind {
            ExprKind::Invalid => false,
            ExprKind::Name(name) => self.assignable(name, root.span).is_some(),
            _ => {
                let error = Diagnostic::error("not-assignable", root.span, "cannot assign to this");
                let hint = "the target must be a variable, or an entry or a field of one";
                self.report.add(error.with_hint(hint));
                false
            }
        };
        if assignable { typed } else { Typed { ty: self.facts.types.unknown(), ..typed } }
    }

    fn assignable(&mut self, name: &'a str, span: Span) -> Option<(Symbol, DeclarationId)> {
        let symbol = self.look_up(name, span)?;
        if let Meaning::Variable(id) = symbol.meaning
            && target::is_assignable(self.facts.declarations[id.0].role)
        {
            return Some((symbol, id));
        }
        let message = format!("cannot assign to the {} `{name}`", self.kind_of(symbol.meaning));
        let error = Diagnostic::error("not-assignable", span, message)
            .with_label(symbol.span, "declared here")
            .with_hint("only state variables, results and local variables can change");
        self.report.add(error);
        None
    }

    fn become_such_that(&mut self, targets: &'a [Name], predicate: &'a Expr) {
        for name in targets {
            if self.old_values.contains_key(name.text.as_str()) {
                let message = format!("`{}` is listed twice", name.text);
                self.report.add(Diagnostic::error("duplicate-name", name.span, message));
                continue;
            }
            let old = self.assignable(&name.text, name.span);
            self.old_values.insert(&name.text, old.map(|(symbol, _)| symbol));
            if let Some((symbol, variable)) = old {
                self.facts.changed_by.insert(name, variable);
                self.declare(name, Role::Bound, symbol.ty);
            }
        }
        self.predicate(predicate);
        self.old_values.clear();
    }
}
