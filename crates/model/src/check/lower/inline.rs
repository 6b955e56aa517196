//! Puts definitions and values in the places of their names, within bounds of size and depth.

use super::{Lowering, build};
use crate::check::MOST_DEPTH;
use crate::syntax::{self, Declared, DefinitionKind, Fault, Name};
use crate::{Binder, Diagnostic, Expr, ExprKind, Op, Role, Span, Type, VarId};

const MOST_COPIED: usize = 1_000_000;

#[derive(Default)]
pub struct Growth {
    /// How many expressions enclose the one in hand.
    pub depth: usize,
    /// How many have been made beyond those of the source.
    pub copied: usize,
    /// The use that is being expanded, outside all definitions.
    pub outermost_use: Option<Span>,
}

/// Whether it is defined everywhere, and costs nothing to repeat.
pub fn is_plain(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Literal(_) | ExprKind::Var(_) => true,
        ExprKind::Field(..)
        | ExprKind::Op(Op::Payload(..) | Op::Left | Op::Right | Op::Universe, _) => {
            expr.children().into_iter().all(is_plain)
        }
        _ => false,
    }
}

impl<'a> Lowering<'a, '_> {
    fn has_room(&mut self, span: Span) -> bool {
        let span = self.growth.outermost_use.unwrap_or(span);
        if self.growth.copied > MOST_COPIED {
            let message = format!("expanding this takes the model past {MOST_COPIED} terms");
            let hint =
                "a function is copied at each call; call it once, and name the value with `let`";
            self.report.limit(Diagnostic::error("too-large", span, message).with_hint(hint));
        }
        self.growth.copied <= MOST_COPIED
    }

    /// Lowers a definition that is used at `span`, unless that breaks a limit.
    pub(super) fn expand(
        &mut self,
        ty: Type,
        span: Span,
        lower: impl FnOnce(&mut Self) -> Expr,
    ) -> Expr {
        let outer = self.growth.outermost_use;
        if self.growth.depth > MOST_DEPTH {
            self.report.too_deep(outer.unwrap_or(span));
        } else if self.has_room(span) {
            self.growth.outermost_use = outer.or(Some(span));
            self.growth.depth += 1;
            let expanded = lower(self);
            self.growth.depth -= 1;
            self.growth.outermost_use = outer;
            return expanded;
        }
        build::blank(ty, span)
    }

    pub(super) fn definition(
        &mut self,
        index: usize,
        arguments: &'a [syntax::Expr],
        ty: Type,
        span: Span,
    ) -> Expr {
        let arguments: Vec<_> = arguments.iter().map(|argument| self.expr(argument)).collect();
        let definition = &self.module.definitions[index];
        self.expand(ty.clone(), span, |this| match &definition.kind {
            DefinitionKind::Const { value, .. } | DefinitionKind::Type(value) => this.expr(value),
            DefinitionKind::Function { parameters, result, body } => {
                this.with_values(parameters.iter().zip(arguments), |this| {
                    let value = this.expr(body);
                    this.narrowed(value, result.as_ref())
                })
            }
            DefinitionKind::Record(fields) => this.record_set(fields, build::element(&ty), span),
            DefinitionKind::Enum(variants) => this.enum_set(variants, build::element(&ty), span),
            DefinitionKind::Given { .. } | DefinitionKind::Var { .. } => {
                unreachable!("inference resolves these names to their variables")
            }
        })
    }

    /// The body, in which the names have these values. One outside its type is a fault.
    pub(super) fn with_values(
        &mut self,
        values: impl IntoIterator<Item = (&'a Declared, Expr)>,
        body: impl FnOnce(&mut Self) -> Expr,
    ) -> Expr {
        let mut layers = Vec::new();
        for (Declared { name, set }, value) in values {
            let span = value.span;
            let (read, equation) = self.name_value(&name.text, value);
            layers.push((equation, self.narrowing(read.clone(), set.as_ref()), span));
            self.substitute(name, read);
        }
        layers.into_iter().rfold(body(self), |body, (equation, check, span)| {
            under(equation, self.provided(check, body, Fault::OutsideType, span))
        })
    }

    /// See [`Fault::of`].
    pub(super) fn undefined(&mut self, fault: Fault, ty: Type, span: Span) -> Expr {
        let reason = self.bound(fault.words(), Type::Bool, span).0;
        build::bind(Binder::Let, vec![reason], build::boolean(false, span), build::blank(ty, span))
    }

    /// The value, which is undefined at `span` unless the condition holds.
    pub(super) fn provided(
        &mut self,
        condition: Expr,
        value: Expr,
        fault: Fault,
        span: Span,
    ) -> Expr {
        if condition.conjuncts().is_empty() {
            return value;
        }
        let fault = self.undefined(fault, value.ty.clone(), span);
        build::either(condition, value, fault)
    }

    /// Gives `body` the value in a form that it may repeat.
    pub(super) fn share(
        &mut self,
        value: Expr,
        body: impl FnOnce(&mut Self, Expr) -> Expr,
    ) -> Expr {
        let (read, equation) = self.name_value("value", value);
        under(equation, body(self, read))
    }

    pub(super) fn share_both(
        &mut self,
        one: Expr,
        other: Expr,
        body: impl FnOnce(&mut Self, Expr, Expr) -> Expr,
    ) -> Expr {
        self.share(one, |this, one| this.share(other, |this, other| body(this, one, other)))
    }

    fn name_value(&mut self, name: &str, value: Expr) -> (Expr, Option<(VarId, Expr)>) {
        if is_plain(&value) {
            return (value, None);
        }
        let (variable, read) = self.bound(name, value.ty.clone(), value.span);
        (read.clone(), Some((variable, build::equal(read, value))))
    }

    pub(super) fn bound(&mut self, name: &str, ty: Type, span: Span) -> (VarId, Expr) {
        let variable = self.add_variable(name.to_owned(), span, ty, Role::Bound);
        (variable, self.read(variable, span))
    }

    /// From now on, reading the name gives a copy of the value.
    pub(super) fn substitute(&mut self, name: &'a Name, value: Expr) {
        if let Some(id) = self.facts.declared_by.get(name) {
            self.values.insert(id, value);
        }
    }

    /// An equal expression whose binders have variables of their own.
    pub(super) fn copy(&mut self, expr: &Expr) -> Expr {
        if !self.has_room(expr.span) {
            return build::blank(expr.ty.clone(), expr.span);
        }
        let mut copy = expr.clone();
        self.rename_binders(&mut copy, &mut Vec::new());
        copy
    }

    fn rename_binders(&mut self, expr: &mut Expr, renamed: &mut Vec<(VarId, VarId)>) {
        self.growth.copied += 1;
        let outer = renamed.len();
        match &mut expr.kind {
            ExprKind::Var(id) => {
                *id = renamed.iter().rfind(|it| it.0 == *id).map_or(*id, |it| it.1)
            }
            ExprKind::Bind(_, binding) => {
                for id in &mut binding.variables {
                    let like = self.variables[id.index()].clone();
                    let new = self.add_variable(like.name, like.span, like.ty, like.role);
                    renamed.push((std::mem::replace(id, new), new));
                }
            }
            _ => {}
        }
        expr.children_mut().into_iter().for_each(|child| self.rename_binders(child, renamed));
        renamed.truncate(outer);
    }

    /// Puts each value that a `Let` names in the places of its variable.
    pub(super) fn unfold(&mut self, expr: &mut Expr) {
        expr.children_mut().into_iter().for_each(|child| self.unfold(child));
        let ExprKind::Bind(Binder::Let, binding) = &mut expr.kind else { return };
        if let Some((Op::Equal, [name, value])) = binding.condition.as_op() {
            let mut body = std::mem::replace(&mut binding.body, Expr::truth(expr.span));
            body.replace(&mut |part| part.is_same(name).then(|| self.copy(value)));
            *expr = body;
        }
    }
}

fn under(equation: Option<(VarId, Expr)>, body: Expr) -> Expr {
    match equation {
        Some((variable, condition)) => build::bind(Binder::Let, vec![variable], condition, body),
        None => body,
    }
}
