//! Worked values and pinned counts.

use std::time::Duration;

use reqwright_engine::{
    Cause, Exploration, FindingKind, Limit, Limits, Machine, Settings, explore,
};
use reqwright_model::{Call, OperationId, Value};

use crate::model;

/// The value of an expression, `undefined` or `limit`. It is the same whether or not `n`, which is
/// 3, is known while compiling.
fn value(expression: &str) -> String {
    let declarations =
        ["CONSTANTS n PROPERTIES n = 3", "VARIABLES n INVARIANT n : NAT INITIALISATION n := 3"];
    let [folded, computed] = declarations.map(|n| result(n, &format!("r := {expression}")));
    assert_eq!(folded, computed, "{expression}");
    computed
}

fn result(declarations: &str, body: &str) -> String {
    let model =
        model(&format!("MACHINE M {declarations} OPERATIONS r <-- get = BEGIN {body} END END"));
    let machine = Machine::new(&model, &Settings::default());
    let (mut stepper, mut initial, mut steps) = (machine.stepper(), Vec::new(), Vec::new());
    assert!(stepper.initial(&mut initial).is_none());
    let trouble = stepper.steps(&initial[0].0, &mut steps);
    assert!(machine.interned_bytes() < 1 << 30, "{body}");
    match trouble.map(|trouble| trouble.cause) {
        Some(Cause::Limit(_)) => "limit".into(),
        Some(_) => "undefined".into(),
        None => {
            let ty = &model[model.operations[0].results[0]].ty;
            let results = steps.iter().map(|step| model.show(&machine.results(step)[0], ty));
            results.collect::<Vec<_>>().join("; ")
        }
    }
}

fn assert_values(cases: &[(&str, &str)]) {
    for (expression, expected) in cases {
        assert_eq!(value(expression), *expected, "{expression}");
    }
}

fn explored(clauses: &str, settings: &Settings, limits: Limits) -> (Exploration, Vec<u32>) {
    let model = model(&format!("MACHINE M {clauses} END"));
    let machine = Machine::new(&model, settings);
    (explore(&machine, &limits, &mut |_| {}), machine.sizes().to_vec())
}

fn whole(clauses: &str) -> Exploration {
    explored(clauses, &Settings::default(), Limits { keep_going: true, ..Limits::default() }).0
}

#[test]
fn worked_values() {
    assert_values(&[
        ("(-7) / n", "-2"),
        ("2 ** (n + 61) - 1", "18446744073709551615"),
        ("SIGMA(x).(x : 1..n | x mod 2)", "2"),
        ("card((1..n) >->> (1..n))", "6"),
        ("card((1..n) -->> BOOL)", "6"),
        ("card(iseq(1..n))", "16"),
        ("card((1..100000) --> {n})", "1"),
        ("card(closure1(%x.(x : 1..400 * n | x + 1)))", "720600"),
        ("closure({1 |-> 2, 2 |-> n})[{1}]", "{1, 2, 3}"),
        ("(%x.(x : INTEGER | x * x))(n)", "9"),
        ("bool(1..n : POW(1..10000))", "TRUE"),
        ("card(POW(1..10000)) mod n", "1"),
        (r#"card({p | p : {"a", "b"} * (1..n) & prj1(p) = "a"})"#, "3"),
    ]);
}

#[test]
fn source_order_decides_what_is_undefined() {
    assert_values(&[
        ("{x | x : 0..n & x /= 0 & 6 / x = 2}", "{3}"),
        ("{x | x : 0..n & 6 / x = 2 & x /= 0}", "undefined"),
        ("{x | x : INTEGER & 6 / x = 2 & x : 1..n}", "undefined"),
        ("bool(#x.(x : 1..n & x > n & 1 / (n - 3) = 1))", "FALSE"),
        ("bool(#x.(x : 1..n & (x = 1 or 1 / (n - x) = 1)))", "undefined"),
        ("(4..n) /\\ (1 / (n - 3) .. MAXINT)", "undefined"),
        ("{1 / (n - 3) |-> n}[NATURAL - NATURAL1] /\\ {}", "undefined"),
    ]);
}

#[test]
fn bounds_are_found_wherever_they_are() {
    assert_values(&[
        ("{x | (n < 2 => x = 0) & (not(n < 2) => x : 1..2)}", "{1, 2}"),
        ("{x | 2 * x + 1 : {n, 4, 7}}", "{1, 3}"),
        ("{x, y | x + y = n & x >= 0 & y > 1}", "{(0 |-> 3), (1 |-> 2)}"),
        ("bool(!x.(x : INTEGER => (x : 1..n => x < 4)))", "TRUE"),
        ("card({s | s : seq(BOOL) & size(s) <= n})", "15"),
        ("card({s | s : seq1(BOOL) & size(s) : 0..n & first(s) = TRUE})", "7"),
        ("card({s, k | s : seq(BOOL) & size(s) = k & k : 2..n})", "12"),
    ]);
}

#[test]
fn what_is_huge_ends_with_a_limit() {
    let n = "VARIABLES n INVARIANT n : NAT INITIALISATION n := 3";
    for body in [
        "r := POW(n..10000)",
        "r := (n..100000) * (n..100000)",
        "r := (n..50000) --> BOOL",
        "r := n ** 2147483647",
        "r := PI(x).(x : n..1000000 | x)",
        "r := bool(!x.(x : NATURAL => x * x /= n))",
        "r := [n]; WHILE 1 = 1 DO r := r <- n INVARIANT 1 = 1 VARIANT MAXINT - card(r) END",
    ] {
        assert_eq!(result(n, body), "limit", "{body}");
    }
}

#[test]
fn a_loop_that_never_ends_is_a_limit() {
    let body = "r := 0; WHILE r >= 0 DO r := r + 1 INVARIANT 1 = 1 VARIANT 2 ** 40 - r END";
    assert_eq!(result("", body), "limit");
}

#[test]
fn loops_nest() {
    let inner = "j := 0; WHILE j < i DO r := r + 1; j := j + 1 INVARIANT 1 = 1 VARIANT i - j END";
    let outer = format!("WHILE i > 0 DO {inner}; i := i - 1 INVARIANT 1 = 1 VARIANT i END");
    assert_eq!(result("", &format!("VAR i, j IN r := 0; i := 4; {outer} END")), "10");
}

#[test]
fn deferred_sets_take_a_size_that_fits() {
    let sizes = |clauses, settings| explored(clauses, settings, Limits::default()).1;
    let default = &Settings::default();
    assert_eq!(sizes("SETS S; T PROPERTIES card(T) = 20", default), [3, 20]);
    assert_eq!(sizes("SETS S PROPERTIES card(S) > 4", default), [5]);
    assert_eq!(sizes("SETS S DEFINITIONS scope_S == 1..6", default), [6]);
    assert_eq!(sizes("SETS S", &Settings { default_set_size: 2, ..Settings::default() }), [2]);
    let impossible = whole("SETS S PROPERTIES card(S) < 1");
    assert_eq!(impossible.findings[0].kind, FindingKind::Unsatisfiable);
}

#[test]
fn pins_keep_one_of_the_symmetric_constants() {
    let states = |clauses, pin_constants| {
        let settings = Settings { pin_constants, ..Settings::default() };
        explored(clauses, &settings, Limits { keep_going: true, ..Limits::default() }).0.states
    };
    for (clauses, all, pinned) in [
        ("SETS S CONSTANTS a PROPERTIES a : S", 3, 1),
        ("SETS S CONSTANTS a, b PROPERTIES a : S & b : S & a /= b", 6, 1),
        ("SETS S CONSTANTS a, b PROPERTIES a : S & b : S", 9, 9),
        ("SETS S; T CONSTANTS f PROPERTIES f : S >->> T", 6, 1),
    ] {
        assert_eq!((states(clauses, false), states(clauses, true)), (all, pinned), "{clauses}");
    }
}

#[test]
fn a_sample_is_never_complete() {
    for clauses in [
        "OPERATIONS put(x) = PRE x : INTEGER THEN skip END",
        "OPERATIONS put(x) = PRE x : STRING THEN skip END",
        "OPERATIONS put(x) = PRE x : seq(BOOL) THEN skip END",
        "OPERATIONS put(x) = PRE x : NAT & x * x = 1522756 THEN skip END",
        "CONSTANTS c PROPERTIES c : NATURAL & c * c = 4 OPERATIONS idle = skip",
    ] {
        let found = whole(clauses);
        assert!(matches!(found.limits[..], [Limit::Trouble(_)]), "{clauses}");
        assert!(found.findings.is_empty(), "{clauses}");
    }
}

#[test]
fn what_was_seen_is_bound_before_a_choice() {
    let model =
        model("MACHINE M OPERATIONS r <-- fresh = ANY x WHERE x : NATURAL THEN r := x END END");
    let machine = Machine::new(&model, &Settings::default());
    let (mut stepper, mut initial) = (machine.stepper(), Vec::new());
    stepper.initial(&mut initial);
    let call = Call { operation: OperationId(0), arguments: Vec::new() };
    for (seen, count) in [(987_654_321, 1), (-1, 0)] {
        let (seen, mut steps) = ([Some(Value::int(seen))], Vec::new());
        assert!(stepper.steps_for(&call, &seen, &initial[0].0, &mut steps).is_none());
        assert_eq!(steps.len(), count);
    }
}

#[test]
fn each_limit_is_named() {
    let counter =
        "VARIABLES x INVARIANT x : NATURAL INITIALISATION x := 0 OPERATIONS up = x := x + 1";
    let run = |limits| explored(counter, &Settings::default(), limits).0;
    let found = run(Limits { max_states: 10, ..Limits::default() });
    assert!(found.states == 10 && matches!(found.limits[..], [Limit::States(10)]));
    let found = run(Limits { max_transitions: 7, ..Limits::default() });
    assert!(found.transitions == 7 && matches!(found.limits[..], [Limit::Transitions(7)]));
    let found = run(Limits { max_time: Duration::ZERO, ..Limits::default() });
    assert!(matches!(found.limits[..], [Limit::Time(_)]));
    let found = run(Limits { max_bytes: 1 << 20, ..Limits::default() });
    assert!(matches!(found.limits[..], [Limit::Memory(_)]));
}

/// It is large enough for threads to share, and `y` leaves the range that its field was made for.
#[test]
fn threads_and_caching_change_nothing() {
    let grid = "VARIABLES x, y, s INVARIANT x : 0..39 & y : 0..31 & s <: 1..4
        INITIALISATION x, y, s := 0, 0, {}
        OPERATIONS
          right = PRE x < 39 THEN x := x + 1 END;
          up = PRE y < 39 THEN y := y + 1 END;
          add(k) = PRE k : (1..4) - s THEN s := s \\/ {k} END";
    for (threads, caching) in [(1, true), (1, false), (2, true), (2, false)] {
        let limits = Limits { threads, caching, keep_going: true, ..Limits::default() };
        let found = explored(grid, &Settings::default(), limits).0;
        assert!(found.limits.is_empty());
        assert_eq!(
            (found.states, found.transitions),
            (40 * 40 * 16, 2 * 39 * 40 * 16 + 40 * 40 * 32)
        );
        let findings: Vec<_> = found.findings.iter().map(|f| (f.kind, f.steps.len())).collect();
        assert_eq!(findings, [(FindingKind::Invariant, 32), (FindingKind::Deadlock, 82)]);
    }
}
