//! Constructors for the shared syntax tree.

use reqwright_model::syntax::{Expr, ExprKind, Name, Stmt, StmtKind};
use reqwright_model::{Binder, Integer, Op, Span};

pub fn invalid(span: Span) -> Expr {
    Expr { kind: ExprKind::Invalid, span }
}

pub fn truth(span: Span) -> Expr {
    Expr { kind: ExprKind::Bool(true), span }
}

pub fn int(value: impl Into<Integer>, span: Span) -> Expr {
    Expr { kind: ExprKind::Int(value.into()), span }
}

pub fn variable(name: &Name) -> Expr {
    Expr { kind: ExprKind::Name(name.text.clone()), span: name.span }
}

pub fn as_name(expr: Expr) -> Option<Name> {
    match expr.kind {
        ExprKind::Name(text) => Some(Name { text, span: expr.span }),
        _ => None,
    }
}

pub fn op(op: Op, operands: impl Into<Vec<Expr>>, span: Span) -> Expr {
    Expr { kind: ExprKind::Op(op, operands.into()), span }
}

/// An `And` or an `Or`, none of whose operands is the same.
pub fn junction(junction: Op, operands: impl IntoIterator<Item = Expr>, span: Span) -> Expr {
    let mut flat = Vec::new();
    for operand in operands {
        match operand.kind {
            // Taking over the list keeps a long chain linear.
            ExprKind::Op(op, inner) if op == junction && flat.is_empty() => flat = inner,
            ExprKind::Op(op, inner) if op == junction => flat.extend(inner),
            _ => flat.push(operand),
        }
    }
    op(junction, flat, span)
}

/// Pairs nested to the left, or the item itself if there is only one.
pub fn tuple(items: impl IntoIterator<Item = Expr>, span: Span) -> Expr {
    let pair = |left, right| op(Op::Pair, [left, right], span);
    items.into_iter().reduce(pair).unwrap_or_else(|| invalid(span))
}

pub fn bind(binder: Binder, variables: Vec<Name>, condition: Expr, body: Expr, span: Span) -> Expr {
    let (condition, body) = (Box::new(condition), Box::new(body));
    Expr { kind: ExprKind::Bind { binder, variables, condition, body }, span }
}

/// The one part itself, or `many` of them.
pub fn one_or(mut parts: Vec<Stmt>, many: fn(Vec<Stmt>) -> StmtKind) -> StmtKind {
    if parts.len() == 1 { parts.remove(0).kind } else { many(parts) }
}
