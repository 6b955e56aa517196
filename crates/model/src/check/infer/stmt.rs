//! The names and types in statements.

use super::Inference;
use super::facts::{DeclarationId, Meaning};
use super::mismatch::Typed;
use super::scope::Symbol;
use super::unify::Ty;
use crate::check::target;
use crate::syntax::{Deadline, Expr, ExprKind, Name, Stmt, StmtKind};
use crate::{Diagnostic, Role, Span, Type};

impl<'a> Inference<'a, '_> {
    pub(super) fn stmt(&mut self, stmt: &'a Stmt) {
        match &stmt.kind {
            StmtKind::Invalid => self.report.failed = true,
            StmtKind::Skip => {}
            StmtKind::Assign { target, value } => {
                let target = self.target(target);
                let value = self.operand(value, Some(target.ty));
                self.convert(value, target.ty, Some(target));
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
            StmtKind::Parallel(parts) | StmtKind::Sequence(parts) => {
                parts.iter().for_each(|part| self.stmt(part));
            }
            StmtKind::Choice(parts) | StmtKind::Concurrent { parts, .. } => {
                parts.iter().for_each(|part| self.block(part))
            }
            StmtKind::If { condition, then, otherwise } => {
                self.predicate(condition);
                self.block(then);
                if let Some(otherwise) = otherwise {
                    self.block(otherwise);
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
                self.block(body);
                invariant.iter().for_each(|invariant| self.predicate(invariant));
                variant.iter().for_each(|variant| self.expr_of_type(variant, Ty::INT));
            }
            StmtKind::Tagged { tags, body } => {
                self.tags(tags);
                self.stmt(body);
            }
            StmtKind::Block(parts) => self.scoped(|this| parts.iter().for_each(|it| this.stmt(it))),
            StmtKind::Let { variable, value, may_change } => {
                let ty = self.type_of_value(variable.set.as_ref(), value);
                if *may_change {
                    self.introduce(&variable.name, Role::Local, ty);
                    self.reveal(&variable.name);
                } else {
                    self.bind(&variable.name, ty);
                }
            }
            StmtKind::Fresh { variable, of } => {
                let ty = self.opaque_type(of).unwrap_or_else(|| self.facts.types.unknown());
                self.bind(variable, ty);
            }
            StmtKind::Choose(clauses) => self.clauses(clauses),
            StmtKind::For { variable, items, body, .. } => self.scoped(|this| {
                this.each(variable, items);
                this.stmt(body);
            }),
            StmtKind::Break | StmtKind::Return(None) => {}
            StmtKind::Return(Some(value)) => self.returned(value),
            StmtKind::Requires(condition)
            | StmtKind::Fails { condition, .. }
            | StmtKind::Check(condition)
            | StmtKind::Ensures(condition) => self.predicate(condition),
            StmtKind::Step(step) => self.step(step),
            StmtKind::Episode { scenario, arguments, result } => {
                self.episode(scenario, arguments, result.as_ref())
            }
            StmtKind::Internal { event, arguments } => self.internal_event(event, arguments),
            StmtKind::Repeat { least, most, body } => {
                [least].into_iter().chain(most).for_each(|count| self.expr_of_type(count, Ty::INT));
                self.block(body);
            }
            StmtKind::Interrupt { body, trigger, handler } => {
                self.block(body);
                self.scoped(|this| {
                    this.step(trigger);
                    this.stmt(handler);
                });
            }
            StmtKind::Never { forbidden, until } => {
                self.scoped(|this| this.step(forbidden));
                self.step(until);
            }
            StmtKind::Owed { body, deadline, is_detached } => {
                match deadline {
                    Deadline::Before(step) => self.scoped(|this| this.step(step)),
                    Deadline::Within(time) => self.expr_of_type(time, Ty::DURATION),
                }
                if *is_detached { self.block(body) } else { self.stmt(body) }
            }
        }
    }

    fn block(&mut self, body: &'a Stmt) {
        self.scoped(|this| this.stmt(body));
    }

    fn returned(&mut self, value: &'a Expr) {
        match self.answer_type(self.context.results) {
            Some(ty) => self.expr_of_type(value, ty),
            None => {
                let error =
                    Diagnostic::error("no-result", value.span, "there is no result to return");
                self.report.add(error.with_hint("declare one in the heading, as in `-> Int`"));
            }
        }
    }

    fn opaque_type(&mut self, name: &'a Name) -> Option<Ty> {
        let symbol = self.look_up(&name.text, name.span)?;
        let element = self.facts.types.item(symbol.ty);
        if let Some(Type::Carrier(id)) = element.and_then(|it| self.facts.types.atom(it))
            && self.facts.carriers[id.index()].is_opaque
            && matches!(symbol.meaning, Meaning::Carrier)
        {
            return element;
        }
        let message = format!("`fresh` needs an opaque type, and `{}` is not one", name.text);
        let error = Diagnostic::error("not-opaque", name.span, message);
        let hint = "declare the type with `opaque type`, or pick a value with `choose`";
        self.report.add(error.with_label(symbol.span, "declared here").with_hint(hint));
        None
    }

    fn target(&mut self, target: &'a Expr) -> Typed {
        let typed = self.expr(target);
        let root = target::root(target);
        let whole = target::split(target).and_then(|(whole, _)| self.facts.type_of.get(whole));
        let is_character = whole.is_some_and(|ty| self.facts.types.are_one(ty, Ty::STRING));
        let assignable = match &root.kind {
            _ if is_character && self.in_words() => {
                let message = "cannot assign to a part of a string";
                let error = Diagnostic::error("not-assignable", target.span, message);
                self.report.add(error.with_hint("make the new string from slices and `+`"));
                false
            }
            ExprKind::Invalid => false,
            ExprKind::Now if self.context.moves_clock => true,
            ExprKind::Name(name) if !self.means_member(name, None) => {
                self.assignable(name, root.span).is_some()
            }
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
            if !self.scopes.fixed.contains(&id) {
                return Some((symbol, id));
            }
            let error =
                Diagnostic::error("not-assignable", span, format!("`{name}` cannot change"));
            let hint = "declare a local name with `var` to let it change";
            self.report.add(error.with_label(symbol.span, "declared here").with_hint(hint));
            return None;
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
