//! Faults that the readable suite does not meet, and the default run must.

use crate::support::*;

/// A machine that stores one value of a type, against a class that stores `stored` for `x`.
fn store(set: &str, start: (&str, &str), stored: &str) -> Ran {
    let (b, python) = start;
    let machine = format!(
        "MACHINE M VARIABLES v INVARIANT v : {set} INITIALISATION v := {b} OPERATIONS
        /*@REQ: SET @*/ put(x) = PRE x : {set} THEN v := x END; r <-- get = r := v END"
    );
    let python = format!(
        "class System:
    def __init__(self): self.v = {python}
    def put(self, x): self.v = {stored}
    def get(self): return self.v\n"
    );
    test(&machine, &python, "--max-states 1000 --max-calls 2000")
}

#[test]
fn walks_draw_values_from_all_over_a_large_range() {
    for (set, start, faulty) in [
        ("NAT", ("0", "0"), "0 if 1000 < x < 2 * 10**9 else x"),
        ("STRING", ("\"\"", "''"), "x[:12]"),
        ("STRING", ("\"\"", "''"), "x.lower()"),
        ("seq(0..9)", ("[]", "[]"), "x[:6]"),
        ("POW(1..40)", ("{}", "set()"), "x - {33}"),
        ("1..30 +-> BOOL", ("{}", "{}"), "{k: v for k, v in x.items() if k != 2}"),
    ] {
        store(set, start, "x").exits(0);
        assert_eq!(store(set, start, faulty).exits(1).with_status("failed"), ["SET"], "{faulty}");
    }
}

#[test]
fn every_input_of_a_small_function_is_tried() {
    let machine = "MACHINE M OPERATIONS r <-- sum(a, b, c) = PRE a : 1..5 & b : 1..5 & c : 1..5 THEN /*@REQ: SUM @*/ r := a + b + c END END";
    let python =
        "class System:\n    def sum(self, a, b, c): return a + b + c + ((a, b, c) == (4, 2, 5))\n";
    let ran = test(machine, python, "").exits(1);
    assert_eq!(
        (ran.with_status("failed"), calls(&ran.list("failures")[0])),
        (vec!["SUM"], vec!["sum(4, 2, 5)"])
    );
}

#[test]
fn a_long_walk_gets_to_distant_states() {
    let machine = "MACHINE M VARIABLES n INVARIANT n : NATURAL INITIALISATION n := 0 OPERATIONS /*@REQ: TICK @*/ tick = n := n + 1; r <-- get = r := n END";
    let python =
        "class System:\n    get = 0\n    def tick(self): self.get = (self.get + 1) % 1000\n";
    assert_eq!(
        calls(&test(machine, python, "--max-states 100").exits(1).list("failures")[0]).len(),
        1001
    );
}

#[test]
fn an_invented_id_is_asked_about_after_it_has_gone() {
    let machine = "MACHINE M VARIABLES ids INVARIANT ids <: NAT INITIALISATION ids := {} OPERATIONS
        r <-- open = PRE card(ids) < 3 THEN ANY new WHERE new : NAT - ids THEN r := new || ids := ids \\/ {new} END END;
        /*@REQ: CLOSE @*/ close(x) = PRE x : ids THEN ids := ids - {x} END;
        r <-- has(x) = PRE x : NAT THEN r := bool(x : ids) END END";
    let python = "
class System:
    def __init__(self): self.ids, self.next = set(), 777_000
    def has(self, x): return x in self.ids
    def close(self, x): self.ids.remove(x)
    def open(self):
        self.next += 13
        self.ids.add(self.next)
        return self.next
";
    let flags = "--max-states 2000 --max-calls 2000";
    test(machine, python, flags).exits(0);
    assert_eq!(
        test(machine, &edited(python, "self.ids.remove(x)", "pass"), flags)
            .exits(1)
            .with_status("failed"),
        ["CLOSE"]
    );
}

#[test]
fn a_test_is_generated_for_a_branch_beyond_breadth_first_search() {
    let machine = "MACHINE M VARIABLES s INVARIANT s : seq(0..9) INITIALISATION s := [] OPERATIONS
        r <-- push(x) = PRE x : 0..9 THEN IF size(s) = 20 THEN /*@REQ: FULL @*/ r := FALSE ELSE r := TRUE || s := s <- x END END;
        pop = PRE s /= [] THEN s := front(s) END END";
    let ran = Folder::with(&[("m.mch", machine)])
        .json("generate m.mch --cover requirements --max-states 5000")
        .exits(0);
    let phases = texts(ran.list("tests")[0]["steps"].as_array().unwrap(), "phase");
    assert_eq!(phases.iter().position(|phase| *phase == "body"), Some(20));
}

#[test]
fn walks_try_both_sides_of_a_computed_threshold() {
    for (condition, right, wrong) in [
        ("a = 24 * 60 * 60", "a == 86400", "a == 86399"),
        ("a * 3 > 10000", "a > 3333", "a >= 3333"),
        ("a * a > 10000000000", "a > 100000", "a > 100001"),
    ] {
        let machine = format!(
            "MACHINE M OPERATIONS r <-- f(a) = PRE a : NAT THEN
            IF {condition} THEN /*@REQ: YES @*/ r := TRUE ELSE /*@REQ: NO @*/ r := FALSE END END END"
        );
        let python = |answer| format!("class System:\n    def f(self, a): return {answer}\n");
        test(&machine, &python(right), "--max-calls 1000").exits(0);
        test(&machine, &python(wrong), "--max-calls 1000").exits(1);
    }
}
