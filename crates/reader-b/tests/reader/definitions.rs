use reqwright_model::syntax::StmtKind;

use crate::{Read, check, faults, initialisation};

#[test]
fn definitions_expand_as_trees() {
    let table = "
        v := d(1 + 2) / 3 DEFINITIONS d(x) == x / 4 + 5;        ⟹ v := Divide(Add(Divide(Add(1, 2), 4), 5), 3)
        v := d(d(x)) DEFINITIONS d(x) == {x}                    ⟹ v := SetOf(SetOf(x))
        v := f(1) DEFINITIONS f == g~; g == h                   ⟹ v := Apply(Inverse(h), 1)
        v := {d | d = 1} DEFINITIONS d == 2                     ⟹ v := Collect[d](Equal(d, 1), d)
        v := all(j, j < 2) DEFINITIONS all(i, p) == {i | p}     ⟹ v := Collect[j](Less(j, 2), j)
        up(v) DEFINITIONS up(x) == x :(x > x$0)                 ⟹ Become[v](Less(Old(v), v))
        d DEFINITIONS d == IF p THEN e ELSE e END; e == skip; p == x : (S) ⟹ If(Member(x, S), skip, skip)
        skip DEFINITIONS GOAL == 1 & 2.5; ANIMATION == top(3)   ⟹ skip
    ";
    check(table, initialisation);
}

#[test]
fn faulty_definitions_are_reported_once() {
    let table = r#"
        DEFINITIONS a == b + 1; b == a INVARIANT a = b       ⟹ recursive-definition `a`
        DEFINITIONS unused(n) == unused(n)                   ⟹ recursive-definition `unused(n)`
        DEFINITIONS a == 1; a == 2                           ⟹ duplicate-definition `a`
        DEFINITIONS a(x) == x INVARIANT a(1, 2) = 1          ⟹ argument-count `a(1, 2)`
        DEFINITIONS a == skip INVARIANT a                    ⟹ misused-definition `a`
        DEFINITIONS a == 1 INVARIANT a                       ⟹ expected-predicate `a`
        DEFINITIONS a == 1 + ; b == 2 INVARIANT a = b        ⟹ syntax `;`
        DEFINITIONS a == 1 ⏎ b == 2                          ⟹ syntax `b`
        DEFINITIONS a == 1.5 INVARIANT a = a                 ⟹ unsupported `1.5`
        SETS S DEFINITIONS scope_S == 0                      ⟹ invalid-setting `scope_S`
        SETS S = D DEFINITIONS D == 1..2                     ⟹ invalid-set `D`
    "#;
    check(table, faults);
}

#[test]
fn a_condition_is_quoted_as_it_was_written() {
    let read = Read::clauses(
        "DEFINITIONS idle(p) == p = 0; act == IF idle(x) THEN skip END
         INVARIANT idle(y) INITIALISATION act",
    )
    .accepted();
    let Some(StmtKind::If { condition, .. }) = read.module.initialisation.map(|body| body.kind)
    else {
        panic!("the definition is a conditional");
    };
    assert_eq!(read.sources.quote(condition.span), "idle(x)");
    assert_eq!(read.sources.quote(read.module.invariants[0].predicate.span), "idle(y)");
}
