//! Takes `Return` and `Break` out of a body that does not interact.
//!
//! What follows a statement moves to the one place where that statement goes on. Only if there are
//! several, or in a loop, does a flag say whether it has left. Marks keep their parents.

use super::{build, tidy};
use crate::{Expr, ExprKind, Span, Stmt, StmtKind, Type, VarId};

/// Makes a new local variable of type `Bool`.
type NewFlag<'f> = dyn FnMut() -> VarId + 'f;

pub fn remove(mut body: Stmt, new_flag: &mut NewFlag) -> Stmt {
    remove_from_loops(&mut body, new_flag);
    match resolve(&mut body, None, new_flag) {
        Some(flag) => with_flag(flag, body),
        None => body,
    }
}

/// Puts `rest` at the end of the statement, inside those choices whose variables are `open`.
pub fn append(stmt: &mut Stmt, rest: Stmt, open: &[VarId]) {
    let has_open = |stmt: &Stmt| {
        stmt.descendants().any(|it| matches!(&it.kind, StmtKind::Any { variables, .. } if variables.iter().any(|id| open.contains(id))))
    };
    let is_open = has_open(stmt);
    match stmt.children_mut().pop() {
        Some(last) if is_open => append(last, rest, open),
        _ => follow(stmt, rest),
    }
}

fn follow(stmt: &mut Stmt, rest: Stmt) {
    let span = stmt.span.to(rest.span);
    *stmt = build::in_order([tidy::take(stmt), rest], span);
}

fn read(flag: VarId, span: Span) -> Expr {
    Expr { kind: ExprKind::Var(flag), ty: Type::Bool, span }
}

fn set(flag: VarId, truth: bool, span: Span) -> Stmt {
    build::set_to(flag, build::boolean(truth, span), span)
}

fn with_flag(flag: VarId, body: Stmt) -> Stmt {
    let span = body.span;
    build::with_locals(vec![flag], build::in_order([set(flag, false, span), body], span))
}

fn is_exit(stmt: &Stmt) -> bool {
    matches!(stmt.kind, StmtKind::Return | StmtKind::Break)
}

fn may_leave(stmt: &Stmt) -> bool {
    stmt.descendants().any(is_exit)
}

fn replace_exits(stmt: &mut Stmt, with: &impl Fn(Stmt) -> Stmt) {
    if is_exit(stmt) {
        *stmt = with(tidy::take(stmt));
    } else {
        stmt.children_mut().into_iter().for_each(|child| replace_exits(child, with));
    }
}

/// Leaves no exit inside a loop. A `Return` from one is made again after it.
fn remove_from_loops(stmt: &mut Stmt, new_flag: &mut NewFlag) {
    stmt.children_mut().into_iter().for_each(|child| remove_from_loops(child, new_flag));
    let span = stmt.span;
    let StmtKind::While { condition, body, .. } = &mut stmt.kind else { return };
    if !may_leave(body) {
        return;
    }
    let returned =
        body.descendants().any(|it| matches!(it.kind, StmtKind::Return)).then(&mut *new_flag);
    replace_exits(body, &|exit| match (&exit.kind, returned) {
        (StmtKind::Return, Some(flag)) => build::in_order([set(flag, true, span), exit], span),
        _ => exit,
    });
    let stopped = new_flag();
    resolve(body, Some(stopped), new_flag);
    // As one `If`, the written condition stays whole for coverage.
    let at = condition.span;
    *condition = build::either(read(stopped, at), build::boolean(false, at), condition.clone());
    *stmt = with_flag(stopped, tidy::take(stmt));
    if let Some(flag) = returned {
        follow(
            stmt,
            build::branch(
                read(flag, span),
                Stmt { kind: StmtKind::Return, span },
                build::skip(span),
                span,
            ),
        );
        *stmt = with_flag(flag, tidy::take(stmt));
    }
}

/// Makes each exit skip the rest of `region`, and set the flag if there is one or one is needed.
fn resolve(region: &mut Stmt, mut flag: Option<VarId>, new_flag: &mut NewFlag) -> Option<VarId> {
    nest(region, &mut || *flag.get_or_insert_with(&mut *new_flag));
    replace_exits(region, &|exit| {
        flag.map_or(build::skip(exit.span), |flag| set(flag, true, exit.span))
    });
    flag
}

/// Rearranges sequences so that nothing runs after an exit.
fn nest(stmt: &mut Stmt, flag: &mut NewFlag) {
    stmt.children_mut().into_iter().for_each(|child| nest(child, flag));
    let span = stmt.span;
    let StmtKind::Sequence(parts) = &mut stmt.kind else { return };
    for at in (0..parts.len().saturating_sub(1)).rev() {
        if !may_leave(&parts[at]) {
            continue;
        }
        let rest = build::in_order(parts.split_off(at + 1), span);
        let mut places = ends(&mut parts[at]);
        match (places.pop(), places.is_empty()) {
            (None, _) => {}
            (Some(only), true) => follow(only, rest),
            (Some(_), false) => parts.push(build::branch(
                read(flag(), span),
                Stmt { kind: StmtKind::Break, span },
                rest,
                span,
            )),
        }
    }
}

/// The places where a statement that has been rearranged goes on.
fn ends(stmt: &mut Stmt) -> Vec<&mut Stmt> {
    if !may_leave(stmt) {
        return vec![stmt];
    }
    let is_sequence = matches!(stmt.kind, StmtKind::Sequence(_));
    let mut parts = stmt.children_mut();
    if is_sequence {
        parts.drain(..parts.len() - 1);
    }
    parts.into_iter().flat_map(ends).collect()
}
