//! `fails`, and what `ensures` may change.

use crate::assert_steps;

const STATE: &str = "
record Point { x: 0..9, y: Int }
var a: 0..2 = 0
var b = 5
var s: Set<1..3> = {1}
var xs = [1, 2]
var m: Map<1..3, Int> = {1: 10, 2: 20}
var points: Map<1..2, Point> = {1: Point { x: 0, y: 7 }}
fn has(n: Int) -> Bool = n in s
";

#[test]
fn any_refusal_that_applies_is_right() {
    assert_steps(
        STATE,
        &[(
            "operation f(k: 1..3) -> Int {
            fails Unknown when k not in m
            fails Large when m[k] > 10
            fails Even when k == 2
            a = 1
            return m[k]
        }",
            &["f(1); 10; a = 1", "f(2); fails Even", "f(2); fails Large", "f(3); fails Unknown"],
        )],
    );
}

#[test]
fn a_refusal_counts_once_however_many_rows_give_it() {
    for (second, transitions) in [("A", 1), ("B", 2)] {
        let model = crate::model(&format!(
            "operation f() {{ fails A when true; fails {second} when true }}"
        ));
        let machine = reqwright_engine::Machine::new(&model, &Default::default());
        let found = reqwright_engine::explore(&machine, &Default::default(), &mut |_| {});
        assert_eq!(found.transitions, transitions);
    }
}

#[test]
fn only_the_variables_that_are_named_change() {
    assert_steps(
        STATE,
        &[
            ("event e() { ensures a > 0 }", &["e(); a = 1", "e(); a = 2"]),
            ("event e() { ensures a > 0; ensures a < 2 }", &["e(); a = 1"]),
            ("event e() { ensures b == old(b) + 1 and a == b - 4 }", &["e(); a = 2; b = 6"]),
            ("event e() { ensures a == old(a) - 1 }", &["fault"]),
            ("operation f() -> Int { ensures result == b }", &["f(); 5"]),
            ("operation f() -> Int { ensures b == result }", &["f(); 5"]),
            (
                "operation f() -> 0..9 { ensures (a == 0 implies result == 1) and (a > 0 implies result == 2) }",
                &["f(); 1"],
            ),
            ("query q() -> 4..6 { ensures result < b }", &["q(); 4"]),
            ("event e() { b += 1; ensures b == old(b) + 1 }", &["e(); b = 6"]),
            ("event e() { b += 1; ensures b == old(b) }", &["fault"]),
            (
                "event e(c: Bool) { if c { b = 1; return }; ensures b == 2 }",
                &["e(false); b = 2", "e(true); b = 1"],
            ),
            (
                "operation f() -> Point { ensures result.x == 1 and result.y == b }",
                &["f(); Point { x: 1, y: 5 }"],
            ),
        ],
    );
}

#[test]
fn only_the_entries_and_fields_that_are_named_change() {
    assert_steps(
        STATE,
        &[
            ("event e() { ensures m[1] == old(m[1]) + m[2] }", &["e(); m = {1: 30, 2: 20}"]),
            ("event e() { ensures m[3] == 0 and 1 not in m }", &["e(); m = {2: 20, 3: 0}"]),
            ("event e() { ensures xs[a] == 9 }", &["e(); xs = [9, 2]"]),
            ("event e() { ensures has(2) }", &["e(); s = {1, 2}"]),
            ("event e() { ensures not has(b - 4) }", &["e(); s = {}"]),
            (
                "event e() { ensures 2 in s or 3 in s }",
                &["e(); s = {1, 2, 3}", "e(); s = {1, 2}", "e(); s = {1, 3}"],
            ),
            ("event e() { ensures points[1].x > 8 }", &["e(); points = {1: Point { x: 9, y: 7 }}"]),
            (
                "event e() { ensures points[2].x == 1 and points[2].y == 2 }",
                &["e(); points = {1: Point { x: 0, y: 7 }, 2: Point { x: 1, y: 2 }}"],
            ),
            (
                "event e(k: 1..2) { ensures m[1] == 1 and m[k] == k }",
                &["e(1); m = {1: 1, 2: 20}", "e(2); m = {1: 1, 2: 2}"],
            ),
            ("event e() { ensures m[1] == 1 and m[a + 1] == 2 }", &["fault"]),
            (
                "event e() { ensures all k in s: m[k] == old(m[k]) + 1 }",
                &["e(); m = {1: 11, 2: 20}"],
            ),
            (
                "event e() { ensures all k in points: points[k].x > 8 }",
                &["e(); points = {1: Point { x: 9, y: 7 }}"],
            ),
            (
                "event e(k: 1..1) { ensures points[k].y == points[k].x + 1 }",
                &["e(1); points = {1: Point { x: 0, y: 1 }}"],
            ),
            (
                "event e() { ensures all k in s: points[k].y == points[k].x + 1 }",
                &["e(); points = {1: Point { x: 0, y: 1 }}"],
            ),
            ("event e() { ensures all k in s: k not in m }", &["e(); m = {2: 20}"]),
            (
                "operation f() -> 3..3 { ensures m[result] == 0 }",
                &["f(); 3; m = {1: 10, 2: 20, 3: 0}"],
            ),
        ],
    );
}

#[test]
fn a_postcondition_may_be_piecewise() {
    let cases = "(n == 0 implies result == 1) and (n > 0 implies result == b + n)";
    assert_steps(
        STATE,
        &[
            (
                &format!("operation f(n: 0..1) -> Int {{ ensures {cases} }}"),
                &["f(0); 1", "f(1); 6"],
            ),
            (
                "operation f(k: 2..3) -> Int {
                    ensures k in m and m[k] > 0 implies result == m[k]
                    ensures k not in m implies result > 0 and result < 3
                }",
                &["f(2); 20", "f(3); 1", "f(3); 2"],
            ),
            (
                "event e(k: 1..2) {
                    ensures if old(m[k]) > 10 { m[k] == 0 and b == 1 } else { m[k] == b and b == 2 }
                }",
                &["e(1); b = 2; m = {1: 2, 2: 20}", "e(2); b = 1; m = {1: 10, 2: 0}"],
            ),
            (
                "operation f() -> Int {
                    ensures match m.get(a + 1) { Some(let n) => result == n, None => result == 0 }
                }",
                &["f(); 10"],
            ),
            ("operation f() -> Int { ensures m[3] > 0 implies result == 1 }", &["fault"]),
            (
                "operation f() -> Int { ensures (a == 0 implies result == 1) and (a < 1 implies result == 2) }",
                &["fault"],
            ),
        ],
    );
    let open =
        crate::steps(&format!("operation f(n: -1..-1) -> Int {{ ensures {cases} }}\n{STATE}"));
    assert!(open.len() > 3 && open.contains(&"incomplete".to_owned()), "{open:?}");
}

#[test]
fn an_entry_may_be_given_by_another() {
    assert_steps(
        STATE,
        &[
            ("event e(k: 1..1) { ensures m[k] == m[k + 1] + 1 }", &["e(1); m = {1: 21, 2: 20}"]),
            (
                "event e(j: 1..2, k: 1..2) { requires j != k; ensures m[j] == m[k] + b }",
                &["e(1, 2); m = {1: 25, 2: 20}", "e(2, 1); m = {1: 10, 2: 15}"],
            ),
            (
                "event e(j: 1..1, k: 2..2) { ensures m[j] == m[k] + 1 and m[k] == 3 }",
                &["e(1, 2); m = {1: 4, 2: 3}"],
            ),
            (
                "event e(j: 1..1, k: 2..2) { ensures points[k].x == 0 and points[k].y == points[j].y + 1 }",
                &["e(1, 2); points = {1: Point { x: 0, y: 7 }, 2: Point { x: 0, y: 8 }}"],
            ),
            ("event e(j: 1..1, k: 1..1) { ensures m[j] == m[k] + 1 }", &["fault"]),
            ("event e(j: 1..1, k: 3..3) { ensures m[j] == m[k] + 1 }", &["fault"]),
            ("event e(k: 4..4) { ensures m[k] == 1 }", &["fault"]),
        ],
    );
}
