use crate::{model, print, type_of};

/// The type of the constant `c`.
#[track_caller]
fn infer(properties: &str) -> String {
    let sets = "SETS A = {a1, a2}; B = {b1, b2}";
    type_of(&model(&format!("{sets} CONSTANTS c PROPERTIES {properties}")), "c")
}

#[test]
fn operators_give_their_types() {
    for (value, ty) in [
        ("a1", "A"),
        ("A", "POW(A)"),
        ("STRING", "POW(STRING)"),
        ("bool(1 < 2)", "BOOL"),
        ("(a1, b1, 1)", "A*B*INTEGER"),
        ("(a1, (b1, 1))", "A*(B*INTEGER)"),
        ("(A * B)~", "POW(B*A)"),
        ("(A * B)[{a1}]", "POW(B)"),
        ("(A * B ; B * BOOL)", "POW(A*BOOL)"),
        ("(A * B) >< (A * BOOL)", "POW(A*(B*BOOL))"),
        ("(A * B || BOOL * STRING)", "POW(A*BOOL*(B*STRING))"),
        ("A <-> B", "POW(POW(A*B))"),
        ("union({A, {}})", "POW(A)"),
        ("conc([[a1], []])", "seq(A)"),
        ("size([a1]) + size(\"text\")", "INTEGER"),
        ("\"one\" ^ \"two\"", "STRING"),
        ("{x, y | x : A & y : B}", "POW(A*B)"),
        ("SIGMA(x).(x : A | 1)", "INTEGER"),
        ("rec(z: 1, y: a1)", "struct(y: A, z: INTEGER)"),
        ("struct(z: NAT, y: A)", "POW(struct(y: A, z: INTEGER))"),
        ("rec(z: 1, y: a1)'y", "A"),
    ] {
        assert_eq!(infer(&format!("c = {value}")), ty, "{value}");
    }
}

#[test]
fn a_later_conjunct_settles_overloads_and_fields() {
    assert_eq!(infer("#(x, y).(c = x * y & x = A & y = B)"), "POW(A*B)");
    assert_eq!(infer("#(x, y).(c = x - y & y = A)"), "POW(A)");
    assert_eq!(infer("#r.(c = r'p'q - r'p'q & r = rec(p: rec(q: B)))"), "POW(B)");
    assert_eq!(infer("size(c) = 2 & c : STRING"), "STRING");
}

#[test]
fn an_overload_that_nothing_settles_is_arithmetic() {
    assert_eq!(infer("c = c * c - c"), "INTEGER");
}

#[test]
fn an_unknown_that_belongs_to_no_variable_is_harmless() {
    assert_eq!(infer("c = card({}) & {} = {}"), "INTEGER");
}

#[test]
fn inner_names_hide_outer_ones_for_a_while() {
    assert_eq!(infer("!(c, a1).(c : B & a1 : NAT => c = b1) & c = a1"), "A");
}

#[test]
fn operations_have_names_of_their_own() {
    let model = model("CONSTANTS n PROPERTIES n = 1 OPERATIONS r <-- n = r := n");
    assert_eq!(type_of(&model, "r"), "INTEGER");
    assert!(model.operations[0].is_query());
}

#[test]
fn each_use_of_a_definition_has_its_own_types_and_variables() {
    let model = model(
        "DEFINITIONS less(s, t) == #x.(x = s - t)
         PROPERTIES less(2, 1) & less({2}, {1})",
    );
    let shown: Vec<_> =
        model.properties.iter().map(|p| print::expr(&model, &p.predicate)).collect();
    assert_eq!(
        shown,
        [
            "Exists[x#0](Equal(x#0, Subtract(2, 1)), TRUE)",
            "Exists[x#1](Equal(x#1, Difference(SetOf(2), SetOf(1))), TRUE)"
        ]
    );
}

#[test]
fn the_scheduler_example_is_well_typed() {
    let mut sources = reqwright_model::Sources::default();
    let file = sources.add("", include_str!("../../../../examples/scheduler/Scheduler.mch"));
    let (module, _) = reqwright_reader_b::read(&sources, file, &Default::default());
    let model = reqwright_model::check(&module).model.expect("it has no errors");
    assert_eq!(type_of(&model, "state"), "POW(PID*STATE)");
    let ids: Vec<_> = model.requirements.iter().map(|requirement| requirement.id.clone()).collect();
    assert_eq!(ids, (1..=20).map(|n| format!("REQ{n}")).collect::<Vec<_>>());
}
