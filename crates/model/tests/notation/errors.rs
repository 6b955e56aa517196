//! Faults, each reported once and in the words of the notation.

use crate::run;

/// Each diagnostic as its code and the text that it underlines.
#[track_caller]
fn assert_reports(cases: &[(&str, &str)]) {
    let wrong = cases.iter().filter_map(|(text, expected)| {
        let (sources, _, diagnostics) = run(text);
        let found = diagnostics.iter().map(|it| format!("{} {}", it.code, sources.quote(it.span)));
        let found = found.collect::<Vec<_>>().join(" | ");
        (found != *expected)
            .then(|| format!("{:.200}\n  found {found:.200}\n  expected {expected}\n", text))
    });
    let wrong: String = wrong.collect();
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
fn one_run_explains_many_faults() {
    let text = r#"enum Door { Open, Shut }
enum Valve { Open, Stuck }
record Line { sku: String, price: Decimal(2) }
var count = 0
var held: Set<String>
var line = Line { sku: "a" }
var state = Open
var best: Option<Int>
fn f(n: Int) -> Int = g(n)
fn g(n: Int) -> Int = f(n)
operation add(name: String, door: Door) {
    count = count / 2
    held += name
    best = 3
    count = best + 1
    let limit = lenn(held)
    limit = 4
    if door == Shat or line.prize > 0 { return 1 }
}
"#;
    let (sources, _, diagnostics) = run(text);
    let rendered: Vec<_> = diagnostics.iter().map(|it| it.render(&sources, false)).collect();
    insta::assert_snapshot!(rendered.join("\n\n"));
}

#[test]
fn nothing_leads_back_to_itself() {
    assert_reports(&[
        ("const A = B\nconst B = A + 1", "recursion A"),
        ("record Node { next: Option<Node> }", "recursion Node"),
        ("enum Tree { Leaf, Fork(Tree) }", "recursion Tree"),
        ("var a: Int = b\nvar b: Int = a", "read-too-early b"),
        ("goal A \"\" = B\ngoal B \"\" = A or C", "recursion A | unknown-requirement C"),
        ("event e()\nscenario A { e(); B() }\nscenario B { A() }", "recursion A"),
    ]);
}

#[test]
fn statements_stand_where_they_mean_something() {
    assert_reports(&[
        ("var n = 0\nquery q() -> Int { n = 1; return n }", "query-writes n = 1"),
        ("var n = 0\nevent e() { n = 1; fails No when n > 0 }", "late-refusal fails No when n > 0"),
        (
            "var n = 0\nevent e() { for x in 1..2 { fails No when n > 0; n = 1 } }",
            "late-refusal fails No when n > 0",
        ),
        ("var n = 0\nevent e() { ensures n > 0; n += 1 }", "late-assignment n += 1"),
        ("var n = 0\nconst C = n", "variable-in-property n"),
        ("var n = 0\ninvariant old(n) == n", "misplaced-old-value old(n)"),
        (
            "event e()\nscenario S { e(); parallel { return } and { e() } }",
            "misplaced-statement return",
        ),
        (
            "event e()\nscenario S { for x in 1..2 interleaved { e(); break } }",
            "misplaced-statement break",
        ),
        ("event e()\nscenario S() { e() }\noperation f() { S() }", "misplaced-statement e()"),
        (
            "actor a { signal s() }\nquery q() -> Int { a.s(); return 1 }",
            "misplaced-statement a.s()",
        ),
        (
            "actor a { request r() fails Stuck }\noperation f() { a.r() fails Stock }",
            "unknown-error Stock",
        ),
        ("var t = \"ab\"\nevent e() { t[0] = \"x\" }", "not-assignable t[0]"),
        ("enum E { A }\noperation f() { let x = fresh E }", "not-opaque E"),
    ]);
}

#[test]
fn what_cannot_be_tested_gets_a_warning() {
    assert_reports(&[
        (
            "requirement A \"\"\nrequirement B \"\"\ngoal G \"\" = A\ngoal H \"\"\n@A event e()",
            "untraced B | untraced H",
        ),
        ("internal event plan()\noperation f() { plan() }", "internal-event plan"),
    ]);
}

#[test]
fn a_pattern_has_as_many_parts_as_its_value() {
    assert_reports(&[
        ("enum E { X(Int), Y }\nvar e = Y\nquery q() = e is X(let a, let b)", "operand-count X"),
        ("enum E { X(Int, Int), Y }\nvar e = Y\nquery q() = e is X(_)", "operand-count X"),
        ("event e() { let (a, b) = (1, 2, 3) }", "operand-count (a, b)"),
        ("event e() { let (a, b, c) = (1, 2) }", "operand-count (a, b, c)"),
        ("query q() = {a for (a, b) in {(1, 2, 3)}}", "operand-count (a, b)"),
        ("var t = (1, 2, 3)\nquery q() = t is (1, _)", "operand-count (1, _)"),
    ]);
}

#[test]
fn growth_is_bounded() {
    let lines =
        |count, line: fn(usize) -> String| (1..count).map(line).collect::<Vec<_>>().join("\n");
    let code = |text: String| run(&text).2.iter().map(|it| it.code).collect::<Vec<_>>();
    let doubling = lines(60, |i| format!("fn f{i}(n: Int) -> Int = f{0}(n) + f{0}(n)", i - 1));
    assert_eq!(
        code(format!("fn f0(n: Int) -> Int = n\n{doubling}\nquery q() = f59(1)")),
        ["too-large"]
    );
    let chain = lines(5_000, |i| format!("const C{} = C{i}", i - 1));
    assert_eq!(code(format!("{chain}\nconst C4999 = 1")), ["too-deep"]);
    let types = lines(60, |i| format!("enum E{i} {{ V{i}(E{0}, E{0}) }}", i - 1));
    assert_eq!(code(format!("enum E0 {{ V0 }}\n{types}"))[0], "type-too-large");
    let exits = lines(3_000, |i| format!("if n == {i} {{ return }}"));
    assert_eq!(code(format!("event e(n: Int) {{\n{exits}\n}}")), ["too-deep"]);
}
