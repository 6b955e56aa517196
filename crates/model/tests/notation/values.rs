//! What expressions come to.

use crate::{assert_steps, model, steps};

const DECLARATIONS: &str = r#"
enum Zone { North, East }
enum Reading { Level(0..100), Between(low: 0..2, high: 0..2 where high > low), Failed }
enum Job { Done, Failed }
type Money = Decimal(2) where value >= 0
record Line { sku: String where sku != "", quantity: 1..99, price: Money }
const FARE = 2 * HALF
const HALF = 25
var xs = [3, 1, 3]
var m = {"a": 1, "b": 2}
var s = {1, 2}
var text = "hello"
var price: Money = 2.5
var job: Job = Failed
var none: Option<Money>
var line = Line { sku: "a", quantity: 2, price: 3 }
fn total(lines: Seq<Line>) -> Money = sum(l.quantity * l.price for l in lines)
fn half(n: 0..10) -> 0..4 = n div 2
fn sign(n: Int) -> Int {
    if n < 0 { return -1 }
    let is_zero = n == 0
    return if is_zero { 0 } else { 1 }
}
"#;

#[track_caller]
fn assert_values(cases: &[(&str, &str)]) {
    let wrong = cases.iter().filter_map(|(expression, expected)| {
        let found = steps(&format!("{DECLARATIONS}\nquery q() = {expression}")).join(" | ");
        let found = found.trim_start_matches("q(); ");
        (found != *expected).then(|| format!("{expression}: {found}, not {expected}\n"))
    });
    let wrong: String = wrong.collect();
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
fn numbers_widen_and_round() {
    assert_values(&[
        ("FARE + 1", "51"),
        ("price + 1", "3.50"),
        ("price * 1.5", "3.750"),
        ("price / 2", "5/4"),
        ("1 / 3 + price", "17/6"),
        ("(-7 div 2, -7 mod 2)", "(-4, 1)"),
        ("(price div 1, price mod 1)", "(2, 0.50)"),
        ("(2 ** 3, price ** 2)", "(8, 25/4)"),
        ("(round(price), round(-price), floor(-price), ceil(price))", "(3, -3, -3, 3)"),
        ("(round(-1.25, 1), floor(1.29, 1), ceil(1.21, 1), round(7, 1))", "(-1.3, 1.2, 1.3, 7.0)"),
        ("(round(price / 3, 2), round(-price / 1), ceil(price / 3))", "(0.83, -3, 1)"),
        ("(abs(-price), min(price, 3, 2.75), max(xs))", "(2.50, 2.50, 3)"),
        (
            "(price in 2..3, price / 1 in 0..2, 2 in Money, -1 in Money)",
            "(true, false, true, false)",
        ),
        ("if job == Done { 1 } else { price }", "2.50"),
        ("(90s + 30s, 2 * 5s, 1min div 20s, 1s / 250ms, 1s > 0)", "(2min, 10s, 3, 4, true)"),
        ("1 div (len(s) - 2)", "fault"),
    ]);
}

#[test]
fn sequences_count_from_zero() {
    assert_values(&[
        ("(xs[0], xs[1], first(xs), xs.last(), len(xs))", "(3, 1, 3, 3, 3)"),
        ("xs[3]", "fault"),
        ("(xs[1..2], xs[1..0], xs + [4])", "([1, 3], [], [3, 1, 3, 4])"),
        ("(take(xs, 2), drop(xs, 2), take(xs, 9), drop(xs, 9))", "([3, 1], [3], [3, 1, 3], [])"),
        (
            "(sorted(xs), sorted({2, 1}), reversed([1, 2]), set(xs))",
            "([1, 3, 3], [1, 2], [2, 1], {1, 3})",
        ),
        ("(sum(xs), sum(s), count(xs), index_of(xs, 1), 2 in xs)", "(7, 3, 3, 1, false)"),
        ("index_of(xs, 2)", "fault"),
        ("[x * 2 for x in xs where x > 1]", "[6, 6]"),
        ("[10 * x + y for x in xs for y in s]", "[31, 32, 11, 12, 31, 32]"),
        (
            "(sum(x for x in xs), count(x for x in xs where x == 3), min(-x for x in xs))",
            "(7, 2, -3)",
        ),
        ("(xs == [], is_empty(xs), [1, price])", "(false, false, [1.00, 2.50])"),
    ]);
}

#[test]
fn sets_maps_and_strings() {
    assert_values(&[
        (
            "(s + {3}, s - {1}, intersection(s, {2, 5}), s < s, s <= s)",
            "({1, 2, 3}, {2}, {2}, false, true)",
        ),
        (
            r#"(m["b"], "c" in m, m + {"a": 5}, m - {"a"})"#,
            r#"(2, false, {"a": 5, "b": 2}, {"b": 2})"#,
        ),
        ("(keys(m), values(m), m.items())", r#"({"a", "b"}, [1, 2], {("a", 1), ("b", 2)})"#),
        (r#"(get(m, "a"), get(m, "c"), get(m, "c", 9), m == {})"#, "(Some(1), None, 9, false)"),
        (r#"m["c"]"#, "fault"),
        ("{v: k for (k, v) in m.items()}", r#"{1: "a", 2: "b"}"#),
        ("({x: price for x in s}, {x: x for x in s})", "({1: 2.50, 2: 2.50}, {1: 1, 2: 2})"),
        ("{0: x for x in s}", "fault"),
        ("{xs[0]: 1, xs[2]: 2}", "{3: 2}"),
        (
            "({k for k in m where m[k] != 1}, {k for (k, v) in m.items() where v in {1}})",
            r#"({"b"}, {"a"})"#,
        ),
        ("(all x in s: x > 0) and (some x in xs, y in s where x == y: y == 1)", "true"),
        (
            r#"("ell" in text, "elo" in text, "" in text, text + "!")"#,
            r#"(true, false, true, "hello!")"#,
        ),
        (
            r#"(text[1], text[1..2], len(text), reversed(text), text < "i")"#,
            r#"("e", "el", 5, "olleh", true)"#,
        ),
        (
            r#"(text.starts_with("he"), text.ends_with("he"), text.ends_with("a hello"))"#,
            "(true, false, false)",
        ),
        ("('c' in Char, text in Char)", "(true, false)"),
    ]);
}

#[test]
fn members_records_and_functions() {
    assert_values(&[
        (
            "(job == Failed, Failed == job, Failed in {job}, Reading.Failed, North < East)",
            "(true, true, true, Failed, true)",
        ),
        ("(none == Some(5), unwrap_or(none, 5), none is None)", "(false, 5.00, true)"),
        ("unwrap(none)", "fault"),
        ("match Level(xs[0]) { Level(let n) where n > 5 => 1, Level(let n) => n, _ => 0 }", "3"),
        ("Between(1, 2) is Between(1, let high) and high == 2", "true"),
        ("Line { ...line, price: 1 }", r#"Line { price: 1.00, quantity: 2, sku: "a" }"#),
        (
            "(line in Line, Line { ...line, quantity: 0 } in Line, Between(2, 1) in Reading)",
            "(true, false, false)",
        ),
        ("(total([line, line]), total([]))", "(12.00, 0.00)"),
        ("(sign(-xs[0]), sign(0), sign(sign(7)), half(half(9)))", "(-1, 0, 1, 2)"),
        ("half(xs[0] + 8)", "fault"),
        ("half(10)", "fault"),
    ]);
}

#[test]
fn parameters_range_over_their_types() {
    assert_steps(
        "record Pair { low: 0..1, high: 0..1 where high >= low }
         enum Shape { Dot, Box(1..2) }
         type Small = Decimal(1) where 0 < value and value < 0.3",
        &[
            (
                "event e(p: Pair where p.high == 1)",
                &["e(Pair { high: 1, low: 0 })", "e(Pair { high: 1, low: 1 })"],
            ),
            ("event e(s: Shape)", &["e(Box(1))", "e(Box(2))", "e(Dot)"]),
            ("event e(x: Option<Small>)", &["e(None)", "e(Some(0.1))", "e(Some(0.2))"]),
            ("event e(a: 1..2, b: a..2)", &["e(1, 1)", "e(1, 2)", "e(2, 2)"]),
            ("event e(m: Map<1..1, Bool>)", &["e({1: false})", "e({1: true})", "e({})"]),
        ],
    );
}

#[test]
fn variables_have_the_forms_of_their_types() {
    let model = model(
        "record Order { lines: Seq<Map<String, Set<(Int, Bool)>>> }
         var orders: Map<Int, Option<Order>>
         var later = {}
         var seen = {}
         operation add(id: Int) { later[id] = [id]; seen += {id} }",
    );
    let types: Vec<_> = model.variables[..3].iter().map(|it| model.show_type(&it.ty)).collect();
    assert_eq!(types, ["Map<Int, Option<Order>>", "Map<Int, Seq<Int>>", "Set<Int>"]);
    let reqwright_model::Type::Record(fields) = &model.named_types[0].1 else { panic!() };
    assert_eq!(model.show_type(&fields[0].1), "Seq<Map<String, Set<(Int, Bool)>>>");
}
