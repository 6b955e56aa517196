//! What may stand on the left of an assignment.

use crate::syntax::{Builtin, Expr, ExprKind, Name};
use crate::{Op, Role};

/// The part of a value that a target selects.
pub enum Part<'a> {
    Entry(&'a Expr),
    Field(&'a Name),
}

/// The value that the target is a part of, and which part.
pub fn split(target: &Expr) -> Option<(&Expr, Part<'_>)> {
    match &target.kind {
        ExprKind::Op(Op::Apply, operands) | ExprKind::Builtin(Builtin::Index, operands) => {
            match &operands[..] {
                [function, key] => Some((function, Part::Entry(key))),
                _ => None,
            }
        }
        ExprKind::Field(record, field) => Some((record, Part::Field(field))),
        _ => None,
    }
}

/// The `f` of `f(x)(y)`.
pub fn root(mut target: &Expr) -> &Expr {
    while let Some((whole, _)) = split(target) {
        target = whole;
    }
    target
}

pub fn is_assignable(role: Role) -> bool {
    matches!(role, Role::State | Role::Result | Role::Local)
}
