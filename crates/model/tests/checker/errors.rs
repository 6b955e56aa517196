use crate::{assert_errors, model, run};

fn operation(text: &str) -> String {
    format!(
        "SETS A = {{a1, a2}} CONSTANTS k PROPERTIES k = 1
         VARIABLES count, f, r INVARIANT count : NAT & f : A +-> NAT & r : struct(p: NAT, q: A)
         INITIALISATION count := 0 || f := {{}} || r := rec(p: 0, q: a1)
         OPERATIONS {text}"
    )
}

#[track_caller]
fn assert_body_errors(body: &str, expected: &[(&str, &str)]) {
    assert_errors(&operation(&format!("op = BEGIN {body} END")), expected);
}

#[test]
fn one_run_explains_errors_of_every_kind() {
    let clauses = "\
SETS BOOK; SHELF = {Top, Bottom}; SIDE = {Left, Top}
CONSTANTS limit
PROPERTIES limit : NAT & card(place) < limit
VARIABLES place, lent
INVARIANT place : BOOK +-> SHELF & lent <: BOOK
INITIALISATION place(1) := Top
OPERATIONS
  swap(one, two) = PRE one : BOOK & two : BOOKS THEN
    place(one) := place(two) ||
    place(two) := place(one)
  END;
  drop(book) = PRE book : BOOK THEN
    place(book) := place(book) <<| Bottom ||
    limit := 0
  END;
  shelf, spare <-- find(book) = PRE book : SHELF & shelf : SHELF THEN
    shelf := place(book)
  END";
    let (sources, checked) = run(clauses);
    let rendered: Vec<_> = checked.diagnostics.iter().map(|d| d.render(&sources, false)).collect();
    insta::assert_snapshot!(format!("{clauses}\n\n{}", rendered.join("\n\n")));
}

#[test]
fn one_fault_gives_one_error() {
    assert_body_errors("f(a1) := f(a1) <<| a2", &[("type-mismatch", "f(a1)")]);
    assert_body_errors("count := card({a1, 1, 2})", &[("type-mismatch", "1")]);
    assert_body_errors("count := (f - 1) * 2", &[("type-mismatch", "1")]);
    assert_body_errors("count := nope'x * nope(nope)", &[("unknown-name", "nope")]);
    assert_errors(
        "VARIABLES total INVARIANT totl : NAT INITIALISATION totl := 0",
        &[("unknown-name", "totl")],
    );
}

#[test]
fn an_unknown_name_is_reported_once_in_each_operation() {
    assert_errors(
        &operation("one = count := z + z ; two = count := z"),
        &[("unknown-name", "z"), ("unknown-name", "z")],
    );
}

#[test]
fn a_fault_in_a_definition_is_reported_once() {
    assert_errors(
        "DEFINITIONS bad == 1 + TRUE PROPERTIES bad = 1 & bad = 2",
        &[("type-mismatch", "TRUE")],
    );
}

#[test]
fn what_the_reader_refused_adds_no_error_and_gives_no_model() {
    assert_errors("VARIABLES x INVARIANT x : INITIALISATION x := ", &[]);
}

#[test]
fn names_are_declared_once() {
    assert_errors("SETS A = {x} CONSTANTS x", &[("duplicate-name", "x")]);
    assert_errors("OPERATIONS op = skip ; op = skip", &[("duplicate-name", "op")]);
    assert_errors("OPERATIONS x <-- op(x) = x := 1", &[("duplicate-name", "x")]);
    assert_body_errors("r := rec(p: 1, p: 2)", &[("duplicate-name", "p")]);
    assert_body_errors("count, count : (count = 1)", &[("duplicate-name", "count")]);
}

#[test]
fn fields_must_exist() {
    assert_body_errors("count := r'z", &[("unknown-field", "z")]);
    assert_body_errors("count'p := 1", &[("type-mismatch", "count")]);
    assert_body_errors("r := rec(p: 1)", &[("type-mismatch", "rec(p: 1)")]);
    assert_errors("CONSTANTS c PROPERTIES c'p = 1", &[("unknown-type", "c")]);
}

#[test]
fn no_type_contains_itself() {
    assert_errors("CONSTANTS c PROPERTIES c = {c}", &[("infinite-type", "{c}")]);
}

#[test]
fn variables_need_a_type() {
    assert_errors("CONSTANTS c", &[("unknown-type", "c")]);
    assert_errors("VARIABLES v INITIALISATION v := {}", &[("unknown-type", "v")]);
    assert_errors("OPERATIONS op(p) = skip", &[("unknown-type", "p")]);
    assert_errors("OPERATIONS out <-- op = out := {}", &[("unknown-type", "out")]);
    model("OPERATIONS op = VAR unused IN skip END");
}

#[test]
fn only_variables_change() {
    assert_body_errors("k := TRUE", &[("not-assignable", "k")]);
    assert_body_errors("a1 :: A", &[("not-assignable", "a1")]);
    assert_body_errors("k : (k > k$0)", &[("not-assignable", "k")]);
    assert_body_errors("ANY g WHERE g = f THEN g(a1) := 1 END", &[("not-assignable", "g")]);
    assert_errors(&operation("op(p) = PRE p : A THEN p := a1 END"), &[("not-assignable", "p")]);
}

#[test]
fn old_values_belong_to_the_targets_of_a_become() {
    assert_body_errors("count := count$0", &[("misplaced-old-value", "count$0")]);
    assert_body_errors("count : (f = f$0)", &[("misplaced-old-value", "f$0")]);
}

#[test]
fn parallel_parts_write_different_variables() {
    assert_body_errors("f(a1) := 1 || f(a2) := 2", &[("parallel-write", "f(a2) := 2")]);
    assert_body_errors("r'p := 1 || r'p := 2", &[("parallel-write", "r'p := 2")]);
    assert_body_errors(
        "count := 1 || IF k = 1 THEN count :: NAT END",
        &[("parallel-write", "count :: NAT")],
    );
    model(&operation("op = BEGIN count := 1 ; CHOICE count := 2 OR count := 3 END END"));
}

#[test]
fn the_initialisation_writes_before_it_reads() {
    let machine =
        |body| format!("VARIABLES x, y INVARIANT x : NAT & y : NAT INITIALISATION {body}");
    let early = [("read-too-early", "x")];
    assert_errors(&machine("x := 0 || y := x"), &early);
    assert_errors(&machine("y := x ; x := 0"), &early);
    assert_errors(&machine("CHOICE x := 0 OR y := x END"), &early);
    assert_errors(&machine("y := x"), &[("never-initialised", "x")]);
    model(&machine("x := 0 ; BEGIN x := 1 || y := x END"));
    model(&machine("IF 1 = 1 THEN x := 0 END ; y := x"));
    model(&machine("x, y : (x = 0 & y = x)"));
}
