//! What the fast mode, which keeps no marks on its paths, still notes of them.

use reqwright_engine::{Exploration, FindingKind, Limits, Machine, Settings, explore};
use reqwright_model::{MarkKind, Op, StmtKind};

use crate::build::*;

/// Explores an operation whose marks follow each other, and so are not each other's parents.
fn explored(kinds: [MarkKind; 2]) -> Exploration {
    let mut builder = Builder::new();
    let body = kinds.into_iter().rfold(stmt(StmtKind::Skip), |body, it| builder.marked(it, body));
    builder.operation(&[], predicate(Op::And, []), &[], body);
    let limits = Limits { keep_going: true, ..Limits::default() };
    explore(&Machine::new(&builder.model, &Settings::default()), &limits, &mut |_| {})
}

#[test]
fn a_mark_is_reached_although_another_follows_it_at_once() {
    let found = explored([MarkKind::Alternative(0), MarkKind::Check]);
    assert!(found.reached.ends_with(&[true, true]));
    assert!(found.findings.iter().all(|finding| finding.kind != FindingKind::Assertion));
}

#[test]
fn a_violation_is_noted() {
    let found = explored([MarkKind::Violation, MarkKind::Check]);
    assert!(found.findings.iter().any(|finding| finding.kind == FindingKind::Assertion));
}
