//! A requirement passes only if an observation could have contradicted it.

use crate::support::*;

fn counter(operations: &str) -> String {
    format!(
        "MACHINE M VARIABLES n, log INVARIANT n : 0..3 & log : BOOL INITIALISATION n := 0 || log := FALSE OPERATIONS {operations} END"
    )
}

const GET: &str = "r <-- get = r := n";
const BUMP: &str = "bump = PRE n < 3 THEN /*@REQ: BUMP @*/ n := n + 1 END";
const PYTHON: &str = "
class System:
    def __init__(self): self.n = 0
    def bump(self): self.n += 1
    def clear(self): self.n = 0
    def get(self): return self.n
    def ping(self): return True
    def take(self):
        n, self.n = self.n, 0
        return n
";

#[test]
fn an_effect_that_a_query_shows_passes_and_the_precondition_is_listed() {
    let strict = edited(
        PYTHON,
        "def bump(self): self.n += 1",
        "def bump(self): assert self.n < 3; self.n += 1",
    );
    let ran = test(&counter(&format!("{BUMP}; {GET}")), &strict, "").exits(0);
    assert_eq!(texts(ran.list("untested_refusals"), "precondition"), ["n < 3"]);
}

#[test]
fn an_effect_that_no_query_shows_is_untestable() {
    let ran = test(&counter(&format!("{BUMP}; r <-- ping = r := TRUE")), PYTHON, "").exits(3);
    assert_eq!(
        ran.standing("BUMP"),
        ("untestable", "no result depends on `n`, so no test can show the effect on it")
    );
}

#[test]
fn a_query_that_reads_the_variable_and_hides_the_effect_is_not_enough() {
    let ran =
        test(&counter(&format!("{BUMP}; r <-- ping = r := bool(n < 10)")), PYTHON, "").exits(3);
    assert_ne!(ran.standing("BUMP").0, "passed");
}

#[test]
fn one_hidden_effect_among_shown_ones_is_partial() {
    let both = edited(BUMP, "n := n + 1", "n := n + 1 || log := TRUE");
    assert_eq!(
        test(&counter(&format!("{both}; {GET}")), PYTHON, "").exits(3).standing("BUMP").0,
        "partial"
    );
}

#[test]
fn an_effect_may_be_shown_by_a_later_action() {
    let machine = counter(&format!("{BUMP}; r <-- take = BEGIN r := n || n := 0 END"));
    test(&machine, PYTHON, "").exits(0);
    test(&machine, &edited(PYTHON, "self.n += 1", "pass"), "").exits(1);
}

#[test]
fn a_write_is_tested_where_it_changes_something() {
    let machine = counter(&format!("{BUMP}; clear = /*@REQ: CLEAR @*/ n := 0; {GET}"));
    let ran =
        test(&machine, &edited(PYTHON, "def clear(self): self.n = 0", "def clear(self): pass"), "")
            .exits(1);
    assert_eq!(ran.with_status("failed"), ["CLEAR"]);
    assert_eq!(texts(ran.list("tests"), "outcome"), ["passed", "failed"]);
}

#[test]
fn a_variable_that_others_determine_needs_no_query() {
    let machine = "MACHINE M VARIABLES n, twice INVARIANT n : 0..3 & twice = 2 * n INITIALISATION n, twice := 0, 0
        OPERATIONS bump = PRE n < 3 THEN /*@REQ: BUMP @*/ n := n + 1 || twice := twice + 2 END; r <-- get = r := n END";
    test(machine, PYTHON, "").exits(0);
}

#[test]
fn a_choice_that_is_never_made_is_not_a_pass() {
    let either = "bump = PRE n < 2 THEN /*@REQ: EITHER @*/ BEGIN CHOICE /*@REQ: ONE @*/ n := n + 1 OR /*@REQ: TWO @*/ n := n + 2 END END END";
    let ran = test(&counter(&format!("{either}; {GET}")), PYTHON, "").exits(3);
    assert_eq!(
        (ran.with_status("passed"), ran.with_status("untested")),
        (vec!["EITHER", "ONE"], vec!["TWO"])
    );
}

#[test]
fn no_credit_is_given_for_a_choice_that_cannot_be_told_from_another() {
    let same = "bump = PRE n < 3 THEN CHOICE /*@REQ: ONE @*/ n := n + 1 OR /*@REQ: TWO @*/ n := 1 + n END END";
    assert!(
        test(&counter(&format!("{same}; {GET}")), PYTHON, "")
            .exits(3)
            .with_status("passed")
            .is_empty()
    );
}

#[test]
fn a_branch_that_cannot_run_is_untestable() {
    let dead = "clear = IF n > 5 THEN /*@REQ: DEAD @*/ n := 1 ELSE n := 0 END";
    let ran = test(&counter(&format!("{BUMP}; {dead}; {GET}")), PYTHON, "").exits(3);
    assert_eq!((ran.standing("DEAD").0, ran.standing("BUMP").0), ("untestable", "passed"));
}

#[test]
fn a_branch_beyond_the_limits_is_untested() {
    let machine = "MACHINE M VARIABLES n INVARIANT n : NATURAL INITIALISATION n := 0 OPERATIONS
        bump = IF n = 100000 THEN /*@REQ: FAR @*/ n := 0 ELSE /*@REQ: NEAR @*/ n := n + 1 END; r <-- get = r := n END";
    let ran = test(machine, PYTHON, "--max-states 500").exits(3);
    assert_eq!((ran.standing("FAR").0, ran.standing("NEAR").0), ("untested", "passed"));
    assert!(ran.standing("FAR").1.contains("500 states"));
}

#[test]
fn a_fault_in_the_model_beyond_the_exploration_is_found_by_the_tests() {
    let machine = "MACHINE M VARIABLES n INVARIANT n : NATURAL & /*@REQ: SMALL @*/ n < 40 INITIALISATION n := 0
        OPERATIONS bump = n := n + 1; r <-- get = r := n END";
    assert_eq!(test(machine, PYTHON, "--max-states 10").exits(1).standing("SMALL").0, "failed");
}

#[test]
fn too_few_calls_leave_the_run_incomplete() {
    let ran = test_scheduler(&example("scheduler.py"), "--max-calls 20").exits(3);
    assert!(ran.list("notes")[0].as_str().unwrap().contains("--max-calls"));
}

#[test]
fn a_model_without_tags_passes_only_if_something_was_seen() {
    let bump = edited(BUMP, "/*@REQ: BUMP @*/", "");
    test(&counter(&format!("{bump}; {GET}")), PYTHON, "").exits(0);
    test(&counter(&bump), PYTHON, "").exits(3);
    test(&counter(&format!("{bump}; {GET}")), PYTHON, "--max-calls 0").exits(3);
}

#[test]
fn each_test_passes_its_constants_to_the_constructor() {
    let machine = "MACHINE M CONSTANTS limit PROPERTIES limit : NAT1 VARIABLES n INVARIANT n : 0..limit INITIALISATION n := 0
        OPERATIONS r <-- bump = IF n < limit THEN /*@REQ: UP @*/ n := n + 1 || r := TRUE ELSE /*@REQ: FULL @*/ r := FALSE END;
        r <-- get = r := n END";
    let python = "
class System:
    def __init__(self, limit): self.n, self.limit = 0, limit
    def get(self): return self.n
    def bump(self):
        room = self.n < self.limit
        self.n += room
        return room
";
    test(machine, python, "--max-states 20000").exits(0);
    let ran = test(machine, &edited(python, "0, limit", "0, max(limit, 2)"), "--max-states 20000")
        .exits(1);
    assert_eq!(ran.list("failures")[0]["given"], serde_json::json!(["limit = 1"]));
}

#[test]
fn an_invented_number_is_bound_from_what_was_seen() {
    let machine = "MACHINE M VARIABLES ids INVARIANT ids <: NAT INITIALISATION ids := {} OPERATIONS
        r <-- open = /*@REQ: FRESH @*/ ANY new WHERE new : NAT & new /: ids THEN r := new || ids := ids \\/ {new} END;
        close(x) = PRE x : ids THEN /*@REQ: CLOSE @*/ ids := ids - {x} END; r <-- all = r := ids END";
    let python = "
class System:
    def __init__(self): self.ids, self.next = set(), 777_000
    def all(self): return self.ids
    def close(self, x): self.ids.remove(x)
    def open(self):
        self.next += 13
        self.ids.add(self.next)
        return self.next
";
    let flags = "--max-states 5000 --max-calls 1500";
    test(machine, python, flags).exits(0);
    let ran = test(machine, &edited(python, "self.next += 13", "self.next += not self.ids"), flags)
        .exits(1);
    assert_eq!(
        (ran.with_status("failed"), calls(&ran.list("failures")[0])),
        (vec!["FRESH"], vec!["open()", "open()"])
    );
}

#[test]
fn leaving_a_hidden_variable_alone_is_untestable() {
    let quiet = "r <-- ping = BEGIN r := TRUE || IF n = 3 THEN log := TRUE ELSE /*@REQ: QUIET @*/ skip END END";
    let ran = test(&counter(&format!("{BUMP}; {quiet}; {GET}")), PYTHON, "").exits(3);
    assert_eq!(ran.standing("QUIET").0, "untestable");
}

#[test]
fn a_thrown_outcome_stands_for_the_results_beside_it() {
    let machine = "MACHINE M SETS R = {OK, Empty} OPERATIONS
        r, x <-- half(n) = PRE n : 0..2 THEN IF n = 0 THEN /*@REQ: EMPTY @*/ r, x := Empty, 0 ELSE r, x := OK, n / 2 END END END";
    let python = "
class Empty(Exception): pass
class System:
    def half(self, n):
        if n == 0: raise Empty
        return n // 2
";
    test(machine, python, "").exits(0);
}

#[test]
fn a_new_key_is_shown_by_a_query_that_needs_it() {
    let machine = "MACHINE M SETS KEY VARIABLES f INVARIANT f : KEY +-> BOOL INITIALISATION f := {} OPERATIONS
        /*@REQ: ADD @*/ add(k) = PRE k : KEY - dom(f) THEN f(k) := TRUE END; r <-- get(k) = PRE k : dom(f) THEN r := f(k) END END";
    let python = "
class System:
    def __init__(self): self.f = {}
    def add(self, k): self.f[k] = True
    def get(self, k): return self.f[k]
";
    test(machine, python, "").exits(0);
    test(machine, &edited(python, "self.f[k] = True", "pass"), "").exits(1);
}
