//! The cases inside expressions, and the values that tests try, in models without scenarios.

use crate::support::{Folder, Ran, texts};

fn test(model: &str, python: &str) -> Ran {
    let folder = Folder::with(&[("m.req", model), ("system.py", python)]);
    folder.json("test m.req --against python:system.py:System --max-states 2000 --max-calls 2000")
}

fn generate(model: &str, flags: &str) -> Ran {
    Folder::with(&[("m.req", model)]).json(&format!("generate m.req --max-states 2000 {flags}"))
}

fn visits(price: &str) -> String {
    format!(
        "requirement VIP \"Regulars pay nothing.\"
var n = 0
operation visit() {{ n += 1 }}
operation reset() {{ n = 0 }}
fn fee(count: Int) -> Int = if count >= 60 {{ 0 }} else {{ 10 }}
@VIP query price() -> Int = {price}"
    )
}

fn visitor(price: &str) -> String {
    format!(
        "class System:
    n = 0
    def visit(self): self.n += 1
    def reset(self): self.n = 0
    def price(self): return {price}"
    )
}

#[test]
fn each_arm_of_an_expression_is_tested() {
    let prices = [
        "if n >= 60 { 0 } else { 10 }",
        "fee(n)",
        "sum(fee(count) for count in [n])",
        "match n >= 60 { true => 0, false => 10 }",
    ];
    for price in prices {
        let ran = test(&visits(price), &visitor("10")).exits(1);
        assert!(ran.out.contains("`price()` gave `10`, but the model expects `0`"), "{price}");
    }
    test(&visits("fee(n)"), &visitor("0 if self.n >= 60 else 10")).exits(0);
}

#[test]
fn an_arm_that_no_test_gets_to_leaves_its_requirement_partial() {
    let ran = test(&visits("if n >= 9000000 { 0 } else { 10 }"), &visitor("10"));
    let (status, reason) = ran.standing("VIP");
    assert_eq!(status, "partial");
    assert!(reason.contains("n >= 9000000"), "{reason}");
}

#[test]
fn an_arm_that_a_constant_rules_out_is_not_asked_for() {
    test(&visits("fee(3) + abs(n) - n"), &visitor("10")).exits(0);
}

#[test]
fn an_arm_that_no_state_leads_to_is_infeasible() {
    let model = "var n: 0..4 = 0
operation visit() { requires n < 4; n += 1 }
query price() -> Int = if n >= 5 { 0 } else { 10 }";
    let ran = generate(model, "--cover decision,boundary");
    let infeasible = ran.list("objectives").iter().filter(|it| it["status"] == "infeasible");
    assert_eq!(texts(infeasible, "id"), ["price:3:true", "price:3:at-boundary"]);
    let explored = Folder::with(&[("m.req", model)]).run("explore m.req");
    assert!(format!("{}{}", explored.out, explored.err).contains("unreachable"));
}

#[test]
fn only_what_is_written_has_cases() {
    let model = "fn is_big(x: 0..9) -> Bool = x > 2
operation find(k: 0..3) -> Int { for x in [1, k] { if is_big(x) { return 0 } }; return abs(k) }";
    let ran = generate(model, "--cover decision,boundary");
    let expected = [
        "in `find`, `[1, k]` is true",
        "in `find`, `is_big(x)` is true",
        "in `find`, `is_big(x)` is false",
        "in `find`, `x > 2` has equal sides",
        "in `find`, `x > 2` is only just true",
    ];
    assert_eq!(texts(ran.list("objectives"), "description"), expected);
}

#[test]
fn a_boundary_in_a_query_is_met_by_the_calls_before_it() {
    for (query, wrong) in [
        ("Int = if cents >= 5017 { 0 } else { 499 }", "0 if self.cents > 5017 else 499"),
        ("Bool = cents >= 5017", "self.cents > 5017"),
    ] {
        let model = format!(
            "var cents = 0\noperation add(price: 1..3000) {{ cents += price }}\nquery free() -> {query}"
        );
        let python = format!(
            "class System:
    cents = 0
    def add(self, price): self.cents += price
    def free(self): return {wrong}"
        );
        assert_eq!(test(&model, &python).exits(1).list("failures").len(), 1);
    }
}

#[test]
fn strings_are_built_around_literals_and_lengths() {
    let model = r#"requirement NAME "Some names are refused."
@NAME operation rename(to: String) {
  fails Bad when len(to) > 20 or to.starts_with("admin") or (to.starts_with("T-") and to.ends_with("-X"))
}"#;
    let right =
        "len(to) > 20 or to.startswith('admin') or (to.startswith('T-') and to.endswith('-X'))";
    let python = |refuses: &str| {
        format!(
            "class Bad(Exception): pass
class System:
    def rename(self, to):
        if {refuses}: raise Bad()"
        )
    };
    test(model, &python(right)).exits(0);
    for (old, new) in [
        ("20", "21"),
        ("to.startswith('admin')", "to == 'admin'"),
        ("to.startswith('admin')", "'admin' in to"),
        ("to.endswith('-X')", "False"),
    ] {
        test(model, &python(&right.replace(old, new))).exits(1);
    }
}

#[test]
fn a_result_of_a_certain_length_is_asked_for() {
    let model = "requirement LONG \"A token has 8 characters.\"
@LONG operation token() -> String { ensures len(result) == 8 }";
    test(model, "class System:\n    def token(self): return 'q7Rw09zk'").exits(0);
    test(model, "class System:\n    def token(self): return 'q7R'").exits(1);
}

#[test]
fn unbounded_numbers_stay_within_what_decimals_and_floats_hold() {
    let model = "var t: Decimal(2) = 0
var b: Real = 0
operation add(qty: Int where qty > 0, price: Decimal(2) where price > 0) { t += qty * price }
operation deposit(x: Real where x > 0) { b += x }
operation withdraw(x: Real where x > 0) { fails Low when x > b; b -= x }
query total() -> Decimal(2) = t
query balance() -> Real = b";
    let python = "class Low(Exception): pass
class System:
    t, b = 0, 0.0
    def add(self, qty, price): self.t += qty * price
    def deposit(self, x): self.b += x
    def withdraw(self, x):
        if x > self.b: raise Low()
        self.b -= x
    def total(self): return self.t
    def balance(self): return self.b";
    test(model, python).exits(0);
}
