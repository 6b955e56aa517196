//! Small pieces of the syntax tree.

use reqwright_model::syntax::{Builtin, Declared, Expr, ExprKind, Name, Stmt, StmtKind};
use reqwright_model::{Op, Span};

pub fn named(name: &Name) -> Expr {
    Expr { kind: ExprKind::Name(name.text.clone()), span: name.span }
}

pub fn truth(value: bool, span: Span) -> Expr {
    Expr { kind: ExprKind::Bool(value), span }
}

pub fn integer(value: u32, span: Span) -> Expr {
    Expr { kind: ExprKind::Int(value.into()), span }
}

pub fn builtin(builtin: Builtin, operands: impl Into<Vec<Expr>>, span: Span) -> Expr {
    Expr { kind: ExprKind::Builtin(builtin, operands.into()), span }
}

pub fn logic(op: Op, operands: impl Into<Vec<Expr>>, span: Span) -> Expr {
    Expr { kind: ExprKind::Op(op, operands.into()), span }
}

pub fn not(operand: Expr) -> Expr {
    let span = operand.span;
    logic(Op::Not, [operand], span)
}

pub fn all_of(mut conjuncts: Vec<Expr>, span: Span) -> Expr {
    match conjuncts.len() {
        0 => truth(true, span),
        1 => conjuncts.remove(0),
        _ => logic(Op::And, conjuncts, span),
    }
}

pub fn field(of: Expr, name: impl ToString, span: Span) -> Expr {
    Expr { kind: ExprKind::Field(of.into(), Name { text: name.to_string(), span }), span }
}

pub fn let_in(variable: Declared, value: Expr, body: Expr) -> Expr {
    let span = body.span;
    Expr {
        kind: ExprKind::Let { variable: variable.into(), value: value.into(), body: body.into() },
        span,
    }
}

pub fn declare(name: &Name, value: Expr, may_change: bool) -> Stmt {
    Stmt {
        kind: StmtKind::Let { variable: name.clone().into(), value, may_change },
        span: name.span,
    }
}

pub fn assign(name: &Name, value: Expr) -> Stmt {
    Stmt { span: value.span, kind: StmtKind::Assign { target: named(name), value } }
}

pub fn block(statements: impl Into<Vec<Stmt>>, span: Span) -> Stmt {
    Stmt { kind: StmtKind::Block(statements.into()), span }
}

pub fn skip(span: Span) -> Stmt {
    Stmt { kind: StmtKind::Skip, span }
}

pub fn if_else(condition: Expr, then: Stmt, otherwise: Option<Stmt>, span: Span) -> Stmt {
    Stmt {
        kind: StmtKind::If { condition, then: then.into(), otherwise: otherwise.map(Box::new) },
        span,
    }
}

pub fn while_loop(condition: Expr, body: Stmt) -> StmtKind {
    StmtKind::While { condition, body: body.into(), invariant: None, variant: None }
}

/// The names that `first` declares are visible after both.
pub fn after(mut first: Vec<Stmt>, last: Stmt) -> Stmt {
    if first.is_empty() {
        return last;
    }
    let span = last.span;
    first.push(last);
    Stmt { kind: StmtKind::Sequence(first), span }
}

/// The names that `first` declares are visible in `last` alone.
pub fn enclosed(mut first: Vec<Stmt>, last: Stmt) -> Stmt {
    if first.is_empty() {
        return last;
    }
    let span = last.span;
    first.push(last);
    block(first, span)
}

pub fn tagged(tags: &[Name], body: Stmt) -> Stmt {
    if tags.is_empty() {
        return body;
    }
    Stmt { span: body.span, kind: StmtKind::Tagged { tags: tags.to_vec(), body: body.into() } }
}
