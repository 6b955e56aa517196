//! B's named sets and functions, in terms of the shared operators.

use reqwright_model::syntax::{Expr, ExprKind, Name, Primitive};
use reqwright_model::{Binder, Diagnostic, Op, Span};

use super::Lowerer;
use super::build::{self, bind, int, op, variable};
use super::scope::Scope;
use crate::ast::{Builtin, Constant, Formula, FormulaKind};
use crate::unsupported;

/// ProB reserves these. Here a machine may use them as names of its own.
const REAL_FUNCTIONS: &[&str] = &["real", "floor", "ceiling"];
#[rustfmt::skip]
const TREE_FUNCTIONS: &[&str] = &[
    "tree", "btree", "const", "top", "sons", "prefix", "postfix", "sizet", "mirror", "rank",
    "father", "son", "subtree", "arity", "bin", "left", "right", "infix",
];

/// The most levels that the translation of one built-in puts above its arguments.
const LEVELS: usize = 3;

impl Lowerer<'_> {
    pub(super) fn constant(&mut self, constant: Constant, span: Span) -> Expr {
        let all = |primitive| Expr { kind: ExprKind::All(primitive), span };
        let (min, max) = (int(self.min_int.clone(), span), int(self.max_int.clone(), span));
        match constant {
            Constant::Bool(value) | Constant::Truth(value) => {
                Expr { kind: ExprKind::Bool(value), span }
            }
            Constant::MaxInt => max,
            Constant::MinInt => min,
            Constant::Booleans => all(Primitive::Bool),
            Constant::Strings => all(Primitive::String),
            Constant::Integers => all(Primitive::Int),
            Constant::Int => op(Op::Interval, [min, max], span),
            Constant::Nat(least) => op(Op::Interval, [int(least, span), max], span),
            Constant::Natural(least) => op(Op::AtLeast, [int(least, span)], span),
            Constant::Empty(collection) => op(collection, [], span),
            Constant::Step(step) => self
                .lambda(all(Primitive::Int), span, |number| op(step, [number, int(1, span)], span)),
        }
    }

    pub(super) fn apply(
        &mut self,
        function: &Formula,
        arguments: &[Formula],
        span: Span,
        scope: &Scope,
    ) -> Expr {
        match &function.kind {
            FormulaKind::Constant(Constant::Step(step)) => {
                op(*step, [self.tuple(arguments, span, scope), int(1, function.span)], span)
            }
            FormulaKind::Builtin(Builtin::Projection(side), sets) if sets.len() == 2 => {
                let projected = self.descend(LEVELS, span, |lowerer| {
                    let domain = op(Op::Product, lowerer.expressions(sets, scope), function.span);
                    let argument = lowerer.tuple(arguments, span, scope);
                    let pair = lowerer.invent_name(span);
                    let is_argument = op(Op::Equal, [variable(&pair), argument], span);
                    let condition = op(Op::And, [is_argument, member(&pair, domain)], span);
                    let value = op(*side, [variable(&pair)], span);
                    bind(Binder::Let, vec![pair], condition, value, span)
                });
                projected.unwrap_or_else(|| build::invalid(span))
            }
            FormulaKind::Name(name) if let Some(what) = self.unsupported_function(name, scope) => {
                self.invalid(unsupported(function.span, what))
            }
            _ => op(
                Op::Apply,
                [self.expression(function, scope), self.tuple(arguments, span, scope)],
                span,
            ),
        }
    }

    fn unsupported_function(&self, name: &str, scope: &Scope) -> Option<&'static str> {
        let families = [(REAL_FUNCTIONS, "real numbers"), (TREE_FUNCTIONS, "trees")];
        let (_, what) = families.into_iter().find(|(names, _)| names.contains(&name))?;
        self.is_unknown(name, scope).then_some(what)
    }

    pub(super) fn builtin(
        &mut self,
        builtin: Builtin,
        arguments: &[Formula],
        span: Span,
        scope: &Scope,
    ) -> Expr {
        let lowered = match (builtin, arguments) {
            (Builtin::Not, [operand]) => Some(op(Op::Not, [self.predicate(operand, scope)], span)),
            (Builtin::Bool, [operand]) => Some(self.predicate(operand, scope)),
            (Builtin::Unary(unary) | Builtin::Projection(unary), [_]) => {
                Some(op(unary, self.expressions(arguments, scope), span))
            }
            (Builtin::Iterate, [_, _]) => {
                Some(op(Op::Iterate, self.expressions(arguments, scope), span))
            }
            (Builtin::Projection(side), [_, _]) => self.descend(LEVELS, span, |lowerer| {
                let domain = op(Op::Product, lowerer.expressions(arguments, scope), span);
                lowerer.lambda(domain, span, |pair| op(side, [pair], span))
            }),
            (Builtin::Closure, [relation]) => self.descend(LEVELS, span, |lowerer| {
                let [once, again] = lowerer.twice(relation, scope);
                let identity = op(Op::Iterate, [once, int(0, span)], span);
                op(Op::Union, [identity, op(Op::TransitiveClosure, [again], span)], span)
            }),
            (Builtin::Fnc, [relation]) => self.descend(LEVELS, span, |lowerer| {
                let [once, again] = lowerer.twice(relation, scope);
                let image = |key| op(Op::Image, [again, op(Op::SetOf, [key], span)], span);
                lowerer.lambda(op(Op::Domain, [once], span), span, image)
            }),
            (Builtin::Rel, [function]) => self.descend(LEVELS, span, |lowerer| {
                let function = lowerer.expression(function, scope);
                lowerer.relation_of(function, span)
            }),
            _ => Some(self.invalid(wrong_count(builtin, arguments.len(), span))),
        };
        lowered.unwrap_or_else(|| build::invalid(span))
    }

    /// Lowers twice where a clone would do, so that the copy counts towards the limit on size.
    fn twice(&mut self, formula: &Formula, scope: &Scope) -> [Expr; 2] {
        [self.expression(formula, scope), self.expression(formula, scope)]
    }

    fn lambda(&mut self, domain: Expr, span: Span, value: impl FnOnce(Expr) -> Expr) -> Expr {
        let key = self.invent_name(span);
        let (condition, value) = (member(&key, domain), value(variable(&key)));
        let pair = op(Op::Pair, [variable(&key), value], span);
        bind(Binder::Collect, vec![key], condition, pair, span)
    }

    /// Relates each key of a function to every member of the set that it maps the key to.
    fn relation_of(&mut self, function: Expr, span: Span) -> Expr {
        let (entry, value) = (self.invent_name(span), self.invent_name(span));
        let side = |side| op(side, [variable(&entry)], span);
        let condition =
            op(Op::And, [member(&entry, function), member(&value, side(Op::Right))], span);
        let pair = op(Op::Pair, [side(Op::Left), variable(&value)], span);
        bind(Binder::Collect, vec![entry, value], condition, pair, span)
    }
}

fn member(name: &Name, set: Expr) -> Expr {
    op(Op::Member, [variable(name), set], name.span)
}

fn wrong_count(builtin: Builtin, given: usize, span: Span) -> Diagnostic {
    let wanted = if matches!(builtin, Builtin::Iterate | Builtin::Projection(_)) { 2 } else { 1 };
    super::definition::argument_count("this function", wanted, given, span)
}
