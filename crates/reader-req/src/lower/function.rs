//! The block of a function, as one expression.

use reqwright_model::syntax::{Builtin, Expr, ExprKind, Name, Stmt, StmtKind};
use reqwright_model::{Op, Span};

use super::build::{builtin, let_in, logic, not, truth};
use super::{Lowerer, Place};
use crate::ast::{self, Body, StmtKind as Written};

/// What some statements return.
struct Returned {
    value: Expr,
    /// When they do, unless that is always.
    when: Option<Expr>,
}

impl Lowerer<'_> {
    pub(super) fn function_body(&mut self, name: &Name, body: &Body) -> Expr {
        let block = match body {
            Body::Value(value) => return self.value(value),
            Body::Block(block) => block,
        };
        self.place = Place::Function;
        let (errors, body) = (self.diagnostics.len(), self.block(block));
        self.place = Place::Routine;
        let kind = match self.returned(body) {
            Some(Returned { value, when: None }) => return value,
            _ if self.diagnostics.len() > errors => ExprKind::Invalid,
            _ => {
                let message = format!("`{}` can end without a value", name.text);
                self.refuse("missing-return", name.span, &message, "end every path with `return`")
            }
        };
        Expr { kind, span: block.span }
    }

    /// Reports a statement that a function cannot have.
    pub(super) fn fits_function(&mut self, statement: &ast::Stmt) -> bool {
        let hint = match &statement.kind {
            Written::Let { is_mutable: false, .. }
            | Written::If { .. }
            | Written::Match(..)
            | Written::Return(Some(_)) => return true,
            Written::Step(_) | Written::Return(None) => "give its value with `return e`",
            Written::For { .. } | Written::While(..) => {
                "use a comprehension, such as `sum(e for x in S)`, or `all` or `some`"
            }
            _ => "a function changes nothing: its block has `let`, `if`, `match` and `return`",
        };
        self.refuse("misplaced", statement.span, "a function cannot have this statement", hint);
        false
    }

    fn returned(&mut self, Stmt { kind, span }: Stmt) -> Option<Returned> {
        let always = |kind| Some(Returned { value: Expr { kind, span }, when: None });
        match kind {
            StmtKind::Return(value) => value.map(|value| Returned { value, when: None }),
            StmtKind::Assert { .. } => always(ExprKind::Undefined),
            StmtKind::Invalid => always(ExprKind::Invalid),
            StmtKind::Tagged { tags, body } => {
                let hint = "trace the statement or the query that uses it";
                self.refuse(
                    "misplaced",
                    tags[0].span,
                    "a part of a function cannot be traced",
                    hint,
                );
                self.returned(*body)
            }
            StmtKind::Block(statements) | StmtKind::Sequence(statements) => {
                self.in_turn(statements, None)
            }
            StmtKind::If { condition, then, otherwise } => {
                let then = self.returned(*then);
                either(
                    condition,
                    then,
                    otherwise.and_then(|otherwise| self.returned(*otherwise)),
                    span,
                )
            }
            _ => None,
        }
    }

    /// What the statements return, with `rest` after them.
    fn in_turn(&mut self, statements: Vec<Stmt>, mut rest: Option<Returned>) -> Option<Returned> {
        for Stmt { kind, span } in statements.into_iter().rev() {
            rest = match kind {
                _ if !self.link(span) => return None,
                StmtKind::Sequence(statements) => self.in_turn(statements, rest),
                StmtKind::Let { variable, value, .. } => rest.map(|rest| Returned {
                    when: rest.when.map(|when| let_in(variable.clone(), value.clone(), when)),
                    value: let_in(variable, value, rest.value),
                }),
                kind => match (self.returned(Stmt { kind, span }), rest) {
                    (Some(Returned { value, when: Some(when) }), Some(rest)) => Some(Returned {
                        when: rest.when.map(|later| logic(Op::Or, [when.clone(), later], span)),
                        value: builtin(Builtin::If, [when, value, rest.value], span),
                    }),
                    (Some(first), Some(unreached))
                        if !matches!(first.value.kind, ExprKind::Invalid) =>
                    {
                        let hint = "remove it, or the `return` before it";
                        self.refuse(
                            "unreachable",
                            unreached.value.span,
                            "this is never reached",
                            hint,
                        );
                        Some(first)
                    }
                    (first, rest) => first.or(rest),
                },
            };
        }
        rest
    }
}

fn either(
    condition: Expr,
    then: Option<Returned>,
    otherwise: Option<Returned>,
    span: Span,
) -> Option<Returned> {
    let (condition, only) = match (then, otherwise) {
        (None, None) => return None,
        (Some(then), None) => (condition, then),
        (None, Some(otherwise)) => (not(condition), otherwise),
        (Some(then), Some(otherwise)) => {
            let when = (then.when.is_some() || otherwise.when.is_some()).then(|| {
                let [then, otherwise] =
                    [then.when, otherwise.when].map(|when| when.unwrap_or(truth(true, span)));
                builtin(Builtin::If, [condition.clone(), then, otherwise], span)
            });
            let value = builtin(Builtin::If, [condition, then.value, otherwise.value], span);
            return Some(Returned { value, when });
        }
    };
    let when = match only.when {
        Some(inner) => logic(Op::And, [condition, inner], span),
        None => condition,
    };
    Some(Returned { value: only.value, when: Some(when) })
}
