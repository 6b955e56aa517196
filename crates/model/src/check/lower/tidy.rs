//! Makes statements that do not depend on each other parallel, which compiles to less.

use std::collections::BTreeSet;

use super::build;
use crate::{ExprKind, Stmt, StmtKind};

pub fn take(stmt: &mut Stmt) -> Stmt {
    std::mem::replace(stmt, build::skip(stmt.span))
}

pub fn tidy(mut stmt: Stmt) -> Stmt {
    for child in stmt.children_mut() {
        *child = tidy(take(child));
    }
    let span = stmt.span;
    let StmtKind::Sequence(parts) = stmt.kind else { return stmt };
    let parts = match build::in_order(parts, span) {
        Stmt { kind: StmtKind::Sequence(parts), .. } => parts,
        other => return other,
    };
    let mut groups: Vec<Vec<Stmt>> = Vec::new();
    let (mut written, mut is_guarded) = (BTreeSet::new(), false);
    for part in parts {
        let writes = part.writes();
        let is_independent = written.is_disjoint(&writes) && written.is_disjoint(&part.reads());
        if groups.is_empty() || !is_independent || (is_guarded && !is_constant(&part)) {
            groups.push(Vec::new());
            (written, is_guarded) = (BTreeSet::new(), false);
        }
        written.extend(writes);
        is_guarded |= may_stop(&part);
        let last = groups.len() - 1;
        groups[last].push(part);
    }
    // A branch that comes last gets an end of its own.
    groups.iter_mut().for_each(|group| group.sort_by_key(|part| !is_constant(part)));
    build::in_order(groups.into_iter().map(|group| build::at_once(group, span)), span)
}

/// Whether what follows may rely on it to keep undefined expressions from being reached.
fn may_stop(stmt: &Stmt) -> bool {
    stmt.descendants().any(|it| {
        matches!(it.kind, StmtKind::Any { .. } | StmtKind::Assert { .. } | StmtKind::While { .. })
    })
}

/// Whether it only passes marks and assigns literals.
fn is_constant(stmt: &Stmt) -> bool {
    stmt.descendants().all(|it| match &it.kind {
        StmtKind::Assign(_, value) => matches!(value.kind, ExprKind::Literal(_)),
        other => matches!(other, StmtKind::Skip | StmtKind::Marked(..) | StmtKind::Parallel(_)),
    })
}
