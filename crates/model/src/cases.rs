//! The cases that an expression tells apart: the arms of each `if`, the outcomes of the parts of
//! each condition, and the boundaries of its comparisons.

use std::collections::HashSet;

use crate::{Binder, Binding, Expr, ExprKind, MarkKind, Model, Op, Span, Type, Value};

/// Each case may copy most of its expression, so their number times its size is kept below these.
const ROOM_FOR_ARMS: usize = 1_000_000;
const ROOM_FOR_OTHERS: usize = 200_000;

/// A mark, where it lies, and when it is hit.
pub(crate) type Case = (MarkKind, Span, Expr);

/// What an expression is to those around it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Use {
    Value,
    Condition,
    Part,
}

impl Use {
    /// A truth that is stored or returned has no branches to count its outcomes, so it is like a part.
    pub fn of_result(value: &Expr) -> Use {
        if value.ty == Type::Bool && value.as_var().is_none() { Use::Part } else { Use::Value }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Finder<'f> {
    pub model: &'f Model,
    /// The places of the conditions of the `if` expressions that the author wrote, as against those
    /// that the checker made. With `None` it does not look inside values.
    written: Option<&'f HashSet<Span>>,
    /// That of the whole expression in hand.
    size: usize,
}

fn not(predicate: &Expr) -> Expr {
    Expr::predicate(Op::Not, vec![predicate.clone()], predicate.span)
}

pub(crate) fn holds(predicate: Expr) -> Expr {
    let span = predicate.span;
    Expr::predicate(Op::Holds, vec![predicate], span)
}

fn given(reached: &[Expr], cases: Vec<Case>) -> impl Iterator<Item = Case> {
    cases.into_iter().map(move |(kind, place, predicate)| {
        (
            kind,
            place,
            Expr::predicate(Op::And, reached.iter().cloned().chain([predicate]).collect(), place),
        )
    })
}

fn is_undefined(expr: &Expr) -> bool {
    matches!(&expr.kind, ExprKind::Bind(Binder::Let, binding) if binding.variables.is_empty())
}

fn size(expr: &Expr) -> usize {
    1 + expr.children().into_iter().map(size).sum::<usize>()
}

impl<'f> Finder<'f> {
    pub fn new(model: &'f Model, written: Option<&'f HashSet<Span>>) -> Self {
        Finder { model, written, size: 1 }
    }

    pub fn find(&self, expr: &Expr, used_as: Use) -> Vec<Case> {
        Finder { size: size(expr), ..*self }.cases(expr, used_as)
    }

    /// A part counts only when evaluation gets to it.
    fn cases(&self, expr: &Expr, used_as: Use) -> Vec<Case> {
        let mut cases = match &expr.kind {
            ExprKind::Literal(_) => Vec::new(),
            ExprKind::Op(Op::Not, inner) => self.cases(&inner[0], used_as),
            ExprKind::Op(op @ (Op::And | Op::Or | Op::Implies), parts) => {
                let is_part = used_as != Use::Value && parts.len() > 1;
                let (mut cases, mut reached) = (Vec::new(), Vec::new());
                for part in parts {
                    let inner = self.cases(part, if is_part { Use::Part } else { used_as });
                    cases.extend(given(&reached, inner));
                    reached.push(if *op == Op::Or { not(part) } else { part.clone() });
                }
                cases
            }
            ExprKind::Bind(Binder::Let, binding) => {
                let within = |(kind, place, body)| {
                    let (variables, condition) =
                        (binding.variables.clone(), binding.condition.clone());
                    let binding = Box::new(Binding { variables, condition, body });
                    let named = ExprKind::Bind(Binder::Let, binding);
                    (kind, place, Expr { kind: named, ..Expr::truth(expr.span) })
                };
                let is_known = |value: &&Expr| {
                    value.free_variables().iter().all(|id| !binding.variables.contains(id))
                };
                let values = binding.condition.children().into_iter().filter(is_known);
                let values = values.flat_map(|value| self.cases(value, Use::Value));
                values.chain(self.cases(&binding.body, used_as).into_iter().map(within)).collect()
            }
            _ => {
                self.of_test(expr, used_as).into_iter().chain(self.inside(expr, used_as)).collect()
            }
        };
        let mut room = [ROOM_FOR_OTHERS, ROOM_FOR_ARMS].map(|room| 0..room / self.size);
        cases.retain(|(kind, ..)| {
            room[usize::from(matches!(kind, MarkKind::Arm { .. }))].next().is_some()
        });
        cases
    }

    fn of_test(&self, test: &Expr, used_as: Use) -> Vec<Case> {
        if used_as == Use::Value || (self.written.is_some() && self.is_invented(test)) {
            return Vec::new();
        }
        let outcomes = [(true, test.clone()), (false, not(test))].into_iter();
        let outcomes = outcomes.map(|(outcome, it)| (MarkKind::Condition(outcome), test.span, it));
        outcomes.filter(|_| used_as == Use::Part).chain(self.boundaries(test)).collect()
    }

    fn inside(&self, expr: &Expr, used_as: Use) -> Vec<Case> {
        match &expr.kind {
            _ if self.written.is_none() => Vec::new(),
            ExprKind::Op(Op::If, parts) => {
                self.of_choice(&parts[0], [&parts[1], &parts[2]], used_as)
            }
            ExprKind::Bind(_, binding) => {
                let for_some = |(kind, place, predicate)| {
                    let both = vec![binding.condition.clone(), holds(predicate)];
                    let binding = Box::new(Binding {
                        variables: binding.variables.clone(),
                        condition: Expr::predicate(Op::And, both, place),
                        body: Expr::truth(place),
                    });
                    let exists = ExprKind::Bind(Binder::Exists, binding);
                    (kind, place, Expr { kind: exists, ..Expr::truth(place) })
                };
                self.cases(&binding.body, Use::Value).into_iter().map(for_some).collect()
            }
            _ => expr.children().into_iter().flat_map(|it| self.cases(it, Use::Value)).collect(),
        }
    }

    fn of_choice(&self, condition: &Expr, sides: [&Expr; 2], used_as: Use) -> Vec<Case> {
        let is_written = self.written.is_some_and(|written| written.contains(&condition.span));
        let mut cases = self.cases(condition, if is_written { Use::Condition } else { Use::Value });
        for (outcome, side) in [true, false].into_iter().zip(sides) {
            let is_arm = is_written && !is_undefined(side);
            let inner = self.cases(side, if is_arm { Use::of_result(side) } else { used_as });
            if is_arm || !inner.is_empty() {
                let taken = if outcome { condition.clone() } else { not(condition) };
                let kind = MarkKind::Arm { condition: condition.span, outcome };
                cases.extend(is_arm.then(|| (kind, side.span, taken.clone())));
                cases.extend(given(&[taken], inner));
            }
        }
        cases
    }

    /// Such as the test of the index that a `for` keeps.
    fn is_invented(&self, expr: &Expr) -> bool {
        let read = expr.free_variables();
        !read.is_empty() && read.iter().all(|&id| self.model.is_internal(id))
    }

    fn boundaries(&self, comparison: &Expr) -> Vec<Case> {
        let Some((op @ (Op::Less | Op::LessEqual), [left, right])) = comparison.as_op() else {
            return Vec::new();
        };
        if !left.ty.is_whole() || (self.is_invented(left) && self.is_invented(right)) {
            return Vec::new();
        }
        let case = |excess: i8| {
            let (span, ty) = (comparison.span, left.ty.clone());
            let offset = Expr { kind: ExprKind::Literal(Value::int(excess)), ty: ty.clone(), span };
            let moved = Expr::op(Op::Add, vec![right.clone(), offset], ty, span);
            (
                MarkKind::Boundary(excess),
                span,
                Expr::predicate(Op::Equal, vec![left.clone(), moved], span),
            )
        };
        vec![case(0), case(if op == Op::Less { -1 } else { 1 })]
    }
}
