//! A failure marks the requirements that it bears on, and no others.

use crate::support::*;

const MACHINE: &str = "MACHINE M VARIABLES a, b INVARIANT a : 0..40 & b : 0..40 INITIALISATION /*@REQ: START @*/ a, b := 0, 0 OPERATIONS
    step(by) = PRE by : 1..20 & a + by <= 40 THEN /*@REQ: A @*/ a := a + by || /*@REQ: B @*/ b := (b + 1) mod 40 END;
    /*@REQ: CLEAR @*/ clear = a := 0;
    /*@REQ: READ @*/ x, y <-- read = x, y := a, b END";
const PYTHON: &str = "
class System:
    def __init__(self): self.a = self.b = self.clears = 0
    def step(self, by):
        self.a += by
        self.b = (self.b + 1) % 40
    def clear(self): self.a = 0
    def read(self): return self.a, self.b
";

#[test]
fn only_the_tag_on_the_wrong_variable_fails() {
    let ran = test(MACHINE, &edited(PYTHON, "self.b + 1", "self.b + 2"), "").exits(1);
    assert_eq!(ran.with_status("failed"), ["B"]);
    assert_ne!(ran.standing("A").0, "passed", "the step was never accepted");
}

#[test]
fn arguments_shrink_to_the_smallest_that_fails() {
    let ran = test(MACHINE, &edited(PYTHON, "self.a += by", "self.a += min(by, 12)"), "").exits(1);
    assert_eq!(calls(&ran.list("failures")[0]), ["step(13)", "read()"]);
}

#[test]
fn a_hidden_counter_is_found_by_the_walks() {
    let python = edited(
        PYTHON,
        "def clear(self): self.a = 0",
        "def clear(self): self.clears += 1; self.a = int(self.clears == 15)",
    );
    let ran = test(MACHINE, &python, "").exits(1);
    assert_eq!(ran.with_status("failed"), ["CLEAR"]);
    assert_eq!(calls(&ran.list("failures")[0]).len(), 16);
}

#[test]
fn a_query_with_an_effect_is_blamed() {
    let python = edited(
        PYTHON,
        "def read(self): return self.a, self.b",
        "def read(self): seen = self.a, self.b; self.b = 0; return seen",
    );
    assert_eq!(test(MACHINE, &python, "").exits(1).with_status("failed"), ["READ"]);
}

#[test]
fn a_fault_that_does_not_repeat_still_fails() {
    let once = "def clear(self):
        import os
        mark = os.path.join(os.path.dirname(__file__), 'failed')
        self.a = int(not os.path.exists(mark))
        open(mark, 'w').close()";
    let ran = test(MACHINE, &edited(PYTHON, "def clear(self): self.a = 0", once), "").exits(1);
    assert_eq!(ran.list("failures")[0]["repeats"], false);
    assert_eq!(ran.with_status("failed"), ["CLEAR"]);
}

#[test]
fn state_that_a_reset_leaves_behind_is_no_failure() {
    let shared = PYTHON
        .replace("self.b", "System.b")
        .replace("self.a = System.b =", "self.a =")
        .replace("class System:", "class System:\n    b = 0");
    let ran = test(MACHINE, &shared, "--max-calls 150").exits(0);
    assert!(ran.json["notes"].to_string().contains("a reset left state behind"));
}

/// Only `open` can show whether the door is locked.
const DOOR: &str = "MACHINE M VARIABLES locked, opened
    INVARIANT locked : BOOL & opened : BOOL & /*@REQ: SAFE @*/ (locked = TRUE => opened = FALSE)
    INITIALISATION locked, opened := FALSE, FALSE OPERATIONS
    lock = IF opened = FALSE THEN /*@REQ: LOCK @*/ locked := TRUE ELSE /*@REQ: AJAR @*/ skip END;
    /*@REQ: UNLOCK @*/ unlock = locked := FALSE;
    open = IF locked = FALSE THEN /*@REQ: OPEN @*/ opened := TRUE ELSE /*@REQ: STAY @*/ skip END;
    /*@REQ: CLOSE @*/ close = opened := FALSE;
    b <-- is_open = b := opened END";
const DOOR_PYTHON: &str = "
class System:
    def __init__(self): self.locked = self.is_open = False
    def lock(self): self.locked = not self.is_open
    def unlock(self): self.locked = False
    def open(self): self.is_open = not self.locked
    def close(self): self.is_open = False
";

#[test]
fn a_fault_that_shows_later_is_blamed_on_the_step_that_caused_it() {
    test(DOOR, DOOR_PYTHON, "").exits(0);
    let ran = test(DOOR, &edited(DOOR_PYTHON, "self.locked = False", "pass"), "").exits(1);
    assert_eq!(ran.with_status("failed"), ["UNLOCK"]);
    assert_eq!(ran.list("failures")[0]["blamed_step"], 1);
}

#[test]
fn an_invariant_does_not_pass_when_the_branch_that_keeps_it_fails() {
    let ran = test(DOOR, &edited(DOOR_PYTHON, "not self.is_open", "True"), "").exits(1);
    assert_eq!((ran.with_status("failed"), ran.standing("SAFE").0), (vec!["AJAR"], "partial"));
}

#[test]
fn two_faults_that_no_test_could_tell_apart_fail_both_requirements() {
    let [no_lock, no_stay] = ["not self.is_open", "not self.locked"].map(|old| {
        let new = if old.ends_with("open") { "False" } else { "True" };
        test(DOOR, &edited(DOOR_PYTHON, old, new), "").exits(1)
    });
    assert_eq!(no_lock.with_status("failed"), ["LOCK", "STAY"]);
    assert_eq!(no_stay.with_status("failed"), ["LOCK", "STAY"]);
}

#[test]
fn one_faulty_query_is_blamed_before_several_operations() {
    let machine = "MACHINE M VARIABLES n INVARIANT n : 0..2 INITIALISATION n := 0 OPERATIONS
        /*@REQ: ONE @*/ one = n := 1; /*@REQ: TWO @*/ two = n := 2; /*@REQ: GET @*/ r <-- get = r := n END";
    let python = "
class System:
    def __init__(self): self.n = 0
    def one(self): self.n = 1
    def two(self): self.n = 2
    def get(self): return -self.n % 3
";
    let ran = test(machine, python, "").exits(1);
    assert_eq!((ran.with_status("failed"), ran.list("failures").len()), (vec!["GET"], 1));
    assert!(ran.with_status("passed").is_empty());
}

#[test]
fn a_counter_that_stops_short_is_not_put_down_to_its_getter() {
    let machine = "MACHINE M VARIABLES n INVARIANT n : 0..3 INITIALISATION n := 0 OPERATIONS
        inc = IF n < 3 THEN /*@REQ: INC @*/ n := n + 1 END; /*@REQ: GET @*/ r <-- get = r := n END";
    let python = "class System:\n    get = 0\n    def inc(self): self.get = min(self.get + 1, 2)\n";
    assert_eq!(test(machine, python, "").exits(1).with_status("failed"), ["INC"]);
}
