//! Blocks, the names that their statements declare, and loops over collections.

use super::builtin::items;
use super::inline::is_plain;
use super::{Lowering, build, exits};
use crate::check::MOST_DEPTH;
use crate::syntax::{self, Clause, Declared, Name, StmtKind as Syntax};
use crate::{Expr, Form, Op, Role, Span, Stmt, StmtKind, Type, VarId};

impl<'a> Lowering<'a, '_> {
    pub(super) fn block(&mut self, stmt: &'a syntax::Stmt) -> Stmt {
        self.scoped(|this| this.stmt(stmt))
    }

    /// Declares the local variables that `body` makes.
    pub(super) fn scoped(&mut self, body: impl FnOnce(&mut Self) -> Stmt) -> Stmt {
        let (locals, choices) = (self.body.locals.len(), self.body.open_choices.len());
        let body = body(self);
        self.body.open_choices.truncate(choices);
        let locals = self.body.locals.split_off(locals);
        match body.kind {
            // Paths that end before the first is needed compile to less without them.
            StmtKind::Sequence(mut parts) if !locals.is_empty() && !self.body.interacts => {
                let first = parts
                    .iter()
                    .position(|part| part.writes().iter().any(|it| locals.contains(it)));
                let rest = build::in_order(parts.split_off(first.unwrap_or(0)), body.span);
                build::in_order(
                    parts.into_iter().chain([build::with_locals(locals, rest)]),
                    body.span,
                )
            }
            _ => build::with_locals(locals, body),
        }
    }

    /// What follows a choice goes inside it, where its variables are.
    pub(super) fn statements(&mut self, mut rest: &'a [syntax::Stmt], span: Span) -> Stmt {
        let mut parts = Vec::new();
        while let [first, ..] = rest {
            let kind = &first.untagged().0.kind;
            let is_alike = |it: &&syntax::Stmt| {
                std::mem::discriminant(&it.untagged().0.kind) == std::mem::discriminant(kind)
            };
            let in_row = matches!(kind, Syntax::Fails { .. } | Syntax::Ensures(_));
            let row;
            (row, rest) =
                rest.split_at(if in_row { rest.iter().take_while(is_alike).count() } else { 1 });
            let open = self.body.open_choices.len();
            let part = if in_row { self.row(row) } else { self.stmt(first) };
            parts.push((
                part,
                self.body.open_choices.len() > open && self.body.nestings <= MOST_DEPTH,
            ));
        }
        let mut later = Vec::new();
        for (mut part, is_open) in parts.into_iter().rev() {
            if is_open {
                exits::append(
                    &mut part,
                    build::in_order(later.drain(..).rev(), span),
                    &self.body.open_choices,
                );
            }
            later.push(part);
        }
        build::in_order(later.into_iter().rev(), span)
    }

    pub(super) fn hidden_local(&mut self, name: &str, ty: Type, span: Span) -> VarId {
        let variable = self.add_variable(name.to_owned(), span, ty, Role::Local);
        self.body.locals.push(variable);
        variable
    }

    /// Declares a name that keeps its first value.
    pub(super) fn fixed_local(&mut self, name: &'a Name) -> Option<VarId> {
        let variable = self.declare(name)?;
        self.variables[variable.index()].role = Role::Local;
        self.body.locals.push(variable);
        self.body.fixed.insert(variable);
        Some(variable)
    }

    /// Whether it may be read in place of a copy.
    fn is_steady(&self, value: &Expr) -> bool {
        let is_fixed = |it: &VarId| {
            matches!(self.role(*it), Role::Constant | Role::Parameter)
                || self.body.fixed.contains(it)
                || self.body.open_choices.contains(it)
        };
        is_plain(value) && value.free_variables().iter().all(is_fixed)
    }

    /// Gives a name a value that it keeps.
    pub(super) fn keep(&mut self, name: &'a Name, value: Expr, span: Span) -> Stmt {
        if self.is_steady(&value) {
            self.substitute(name, value);
            return build::skip(span);
        }
        self.body.is_at_start = false;
        self.fixed_local(name).map_or(build::skip(span), |local| build::set_to(local, value, span))
    }

    /// As `keep`. It is a fault if the value is outside the type.
    pub(super) fn keep_typed(
        &mut self,
        Declared { name, set }: &'a Declared,
        value: Expr,
        span: Span,
    ) -> Stmt {
        let check = build::assertion(self.fits(&value, set.as_ref()));
        build::in_order([check, self.keep(name, value, span)], span)
    }

    pub(super) fn local_variable(
        &mut self,
        Declared { name, set }: &'a Declared,
        value: Expr,
        span: Span,
    ) -> Option<Stmt> {
        let variable = self.declare_typed(name, set.as_ref())?;
        self.body.locals.push(variable);
        Some(self.assign_variable(variable, value, span))
    }

    /// The body of a choice, which gives the names their values for the rest of the block.
    fn take_chosen(
        &mut self,
        chosen: &[VarId],
        values: Vec<(&'a Name, Expr)>,
        span: Span,
    ) -> Vec<Stmt> {
        if !self.body.interacts {
            self.nest(span);
            self.body.open_choices.extend(chosen);
        }
        values.into_iter().map(|(name, value)| self.keep(name, value, span)).collect()
    }

    pub(super) fn choose(&mut self, clauses: &'a [Clause], span: Span) -> Stmt {
        let scope = self.clauses(clauses, false);
        let values = clauses.iter().filter_map(|clause| match clause {
            Clause::For(name, _) | Clause::Let(name, _) => {
                Some((name, self.values.get(&self.facts.declared_by.get(name)?)?.clone()))
            }
            Clause::Where(_) => None,
        });
        let body =
            build::in_order(self.take_chosen(&scope.variables, values.collect(), span), span);
        let condition = Expr { span, ..build::all(scope.conjuncts, span) };
        build::required(build::any(scope.variables, condition, body, span))
    }

    pub(super) fn fresh(&mut self, name: &'a Name, of: &Name, span: Span) -> Option<Stmt> {
        let &(_, variable) = self.used_values.iter().find(|(opaque, _)| *opaque == of.text)?;
        let used = self.read(variable, span);
        let (chosen, value) = self.bound(&of.text, build::element(&used.ty), span);
        let is_new = build::not(build::member(value.clone(), used.clone()));
        let more = build::like(Op::Union, [used, build::singleton(value.clone())]);
        let mut body = vec![self.assign_variable(variable, more, span)];
        body.extend(self.take_chosen(&[chosen], vec![(name, value)], span));
        Some(build::any(vec![chosen], is_new, build::in_order(body, span), span))
    }

    /// What `for` goes through, in order.
    pub(super) fn sequence_of(&mut self, collection: &'a syntax::Expr) -> Expr {
        let collection = build::spelt_out(self.expr(collection));
        match build::form(&collection.ty) {
            Some(Form::Sequence) => collection,
            _ => build::listed(items(collection)),
        }
    }

    pub(super) fn for_in_order(
        &mut self,
        name: &'a Name,
        collection: &'a syntax::Expr,
        body: &'a syntax::Stmt,
        span: Span,
    ) -> Stmt {
        let all = self.sequence_of(collection);
        let variable = self.hidden_local("_rest", all.ty.clone(), collection.span);
        let rest = self.read(variable, collection.span);
        let has_more = build::not(build::is_empty(rest.clone()));
        let repeated = self.repeat_while(has_more, body.span, span, |this| {
            let first = build::op(Op::First, [rest.clone()], build::entry(&rest.ty).1);
            let take = this.keep(name, first, name.span);
            let advance = build::set_to(variable, build::like(Op::Tail, [rest]), name.span);
            build::in_order([take, advance, this.stmt(body)], body.span)
        });
        build::in_order([build::set_to(variable, all, collection.span), repeated], span)
    }
}
