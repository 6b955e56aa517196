//! What the statements of an operation do.

use reqwright_model::StmtKind;

use crate::{assert_steps, model};

const STATE: &str = "
record Point { x: Int, y: Int }
opaque type Id
var b = a + 1
var a = 0
var xs = [1, 2]
var m = {1: Point { x: 0, y: 0 }}
";

#[test]
fn statements_run_in_order() {
    assert_steps(
        STATE,
        &[
            ("event e() { a = b; b = a + 1; a += b }", &["e(); b = 2; a = 3"]),
            ("event e() { let kept = a; a = 5; b = kept + old(a) + 7 }", &["e(); b = 7; a = 5"]),
            (
                "event e() { xs[1] = 5; m[1].y += 2 }",
                &["e(); xs = [1, 5]; m = {1: Point { x: 0, y: 2 }}"],
            ),
            ("event e() { xs[2] = 5 }", &["fault"]),
            ("event e() { let (p, q) = (b, 7); let p = p + q; a = p }", &["e(); a = 8"]),
            (
                "event e() { for x in {3, 1, 2} where x != 2 { xs += [x] } }",
                &["e(); xs = [1, 2, 1, 3]"],
            ),
            ("event e() { for x in xs { a += x + old(a); xs = [] } }", &["e(); a = 3; xs = []"]),
            ("event e() { var n: 0..1 = 1; n += b }", &["fault"]),
            ("event e(n: 0..2) { requires n > 0; a = n; requires a < 2 }", &["e(1); a = 1"]),
            (
                "event e() { match get(m, 1) { Some(let p) => { a = p.x + 4 }, None => {} } }",
                &["e(); a = 4"],
            ),
        ],
    );
}

#[test]
fn return_and_break_skip_what_follows() {
    assert_steps(
        STATE,
        &[
            (
                "operation f(n: 0..3) -> Int {
                if n > 0 { if n == 1 { return 10 } else if n == 2 { a = 2 } }
                b = 9
                return a
            }",
                &["f(0); 0; b = 9", "f(1); 10", "f(2); 2; b = 9; a = 2", "f(3); 0; b = 9"],
            ),
            (
                "operation f(n: 0..2) -> Int {
                for x in xs {
                    for y in xs {
                        if y > x { break }
                        if x == n { return 10 * x + y }
                        a += 1
                    }
                    b += 1
                }
                return 0
            }",
                &["f(0); 0; b = 3; a = 3", "f(1); 11", "f(2); 21; b = 2; a = 1"],
            ),
            (
                "event e() { while true { a += 1; if a == 3 { break }; b += 1 } }",
                &["e(); b = 3; a = 3"],
            ),
            (
                "operation f() -> (p: Int, q: Int) { p = 1; q = 2; return (q, p) }",
                &["f(); p = 2, q = 1"],
            ),
            ("operation f() -> 0..1 { return b + 1 }", &["fault"]),
        ],
    );
}

#[test]
fn what_is_left_open_is_chosen() {
    assert_steps(
        STATE,
        &[
            ("query q() -> 1..2", &["q(); 1", "q(); 2"]),
            (
                "operation f(c: Bool) -> (r: 1..2) { if c { r = 1 } }",
                &["f(false); 1", "f(false); 2", "f(true); 1"],
            ),
            (
                "operation f() -> (r: 1..2) { for x in xs { if x == 2 { return }; r = 1 } }",
                &["f(); 1"],
            ),
            (
                "operation f() -> Int { choose x in xs; a = x; return a + x }",
                &["f(); 2; a = 1", "f(); 4; a = 2"],
            ),
            (
                "event e() { choose (k, p) in m.items(); m -= {k}; a = p.x + 3 }",
                &["e(); a = 3; m = {}"],
            ),
            ("event e() { choose x in xs where x > 2 }", &["fault"]),
            ("event e() { either { return } or { a = 1 }; b = 5 }", &["e()", "e(); b = 5; a = 1"]),
            ("operation f() -> Bool { let id = fresh Id; return id == fresh Id }", &["f(); false"]),
        ],
    );
}

#[test]
fn an_operation_that_does_not_interact_is_plain() {
    let model = model(
        "var a = 0; var b = 0
         operation f(n: 0..9) -> Bool {
             fails Big when n > 7
             if n == 0 { return false }
             a = n; b = n
             return true
         }",
    );
    let is_plain = |kind: &StmtKind| {
        use StmtKind::{Assign, If, Marked, Parallel, Skip};
        matches!(kind, Skip | Assign(..) | Parallel(_) | If { .. } | Marked(..))
    };
    assert!(model.operations[0].body.descendants().all(|it| is_plain(&it.kind)));
}

#[test]
fn a_variable_with_no_value_starts_in_its_type() {
    let model = model("given most: 1..2; var n: 0..most; var s: Set<Int>; query q() = n");
    let machine = reqwright_engine::Machine::new(&model, &Default::default());
    let found = reqwright_engine::explore(&machine, &Default::default(), &mut |_| {});
    assert_eq!((found.states, found.findings.len(), model.givens.len()), (5, 0, 1));
}
