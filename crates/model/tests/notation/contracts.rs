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
