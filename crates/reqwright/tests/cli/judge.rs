//! `judge` on JSON Lines.

use std::io::Write;
use std::process::Stdio;

use crate::support::*;

const MACHINE: &str = "MACHINE M VARIABLES n INVARIANT n : 0..9 INITIALISATION n := 0 OPERATIONS
    /*@REQ: ADD @*/ r <-- add(x) = PRE x : 1..3 & n + x <= 9 THEN n := n + x || r := n + x END;
    drift = PRE n < 8 THEN CHOICE n := n + 1 OR n := n + 2 END END;
    r <-- get = r := n END";

fn judge(lines: &[&str]) -> Ran {
    Folder::with(&[("m.mch", MACHINE), ("log", &lines.join("\n"))]).json("judge m.mch log")
}

fn lines(ran: &Ran, field: &str) -> Vec<u64> {
    ran.list(field).iter().map(|it| it["line"].as_u64().unwrap()).collect()
}

const ADD: &str = r#"{"event": "add", "x": 1}"#;
const DRIFT: &str = r#"{"event": "drift"}"#;

fn get(result: u32) -> String {
    format!(r#"{{"event": "get", "result": {result}}}"#)
}

#[test]
fn each_legal_choice_is_accepted_and_then_held_to() {
    judge(&[DRIFT, &get(1), DRIFT, &get(3)]).exits(0);
    assert_eq!(lines(&judge(&[DRIFT, &get(2), &get(1)]).exits(1), "violations"), [3]);
}

#[test]
fn a_wrong_result_is_one_violation_whether_or_not_the_call_took_effect() {
    for after in [0, 1] {
        let ran =
            judge(&[r#"{"event": "add", "x": 1, "result": 5}"#, &get(after), &get(7)]).exits(1);
        assert_eq!(lines(&ran, "violations"), [1, 3]);
        assert_eq!(ran.list("violations")[0]["requirements"][0], "ADD");
    }
}

#[test]
fn a_broken_precondition_changes_nothing() {
    let ran =
        judge(&[ADD, r#"{"event": "add", "x": 4}"#, r#"{"event": "add", "x": true}"#, &get(1)])
            .exits(1);
    assert_eq!(
        (lines(&ran, "violations"), texts(ran.list("violations"), "kind")),
        (vec![2, 3], vec!["precondition"; 2])
    );
}

#[test]
fn a_result_of_the_wrong_type_is_a_violation() {
    assert_eq!(
        lines(&judge(&[ADD, r#"{"event": "get", "result": true}"#]).exits(1), "violations"),
        [2]
    );
}

#[test]
fn other_events_are_counted_and_ignored() {
    let other = r#"{"event": "heartbeat"}"#;
    let ran = judge(&[other, ADD]).exits(0);
    assert_eq!((&ran.json["events"], &ran.json["ignored"]), (&2.into(), &1.into()));
    judge(&[other]).exits(3);
    judge(&[]).exits(3);
}

#[test]
fn an_unreadable_line_is_named_and_the_rest_is_judged() {
    assert_eq!(lines(&judge(&[ADD, r#"{"event": "ge"#, &get(1)]).exits(3), "unjudged"), [2]);
    let ran = judge(&["oops", &get(1)]).exits(1);
    assert_eq!(lines(&ran, "violations"), [2]);
    assert!(texts(ran.list("violations"), "message")[0].contains("line 1 was not judged"));
}

#[test]
fn time_that_runs_backwards_is_a_warning() {
    let ran =
        judge(&[r#"{"event": "drift", "time": 5}"#, r#"{"event": "drift", "time": 4}"#]).exits(0);
    assert_eq!(lines(&ran, "warnings"), [2]);
}

#[test]
fn a_state_that_is_only_sampled_gives_no_false_alarm() {
    let machine = "MACHINE M VARIABLES n INVARIANT n : NAT INITIALISATION n := 0 OPERATIONS drift = n :: NAT; r <-- get = r := n END";
    Folder::with(&[("m.mch", machine), ("log", &[DRIFT, &get(123_456)].join("\n"))])
        .json("judge m.mch log")
        .exits(3);
}

#[test]
fn a_log_streams_from_standard_input() {
    let folder = Folder::with(&[("m.mch", MACHINE)]);
    let mut child = folder
        .command("judge m.mch -")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    writeln!(child.stdin.take().unwrap(), "{}", get(4)).unwrap();
    let ran = Ran::from(child.wait_with_output().unwrap()).exits(1);
    assert!(
        ran.out.starts_with("violation: <stdin>:1: `get()` gave `4`, but the model expects `0`\n"),
        "{}",
        ran.out
    );
}

#[test]
fn a_cut_off_event_may_have_happened() {
    let cut = r#"{"event": "add", "x"#;
    judge(&[cut, &get(2)]).exits(3);
    assert_eq!(lines(&judge(&[cut, &get(4)]).exits(1), "violations"), [2]);
}

#[test]
fn a_log_with_no_result_at_all_gets_a_warning() {
    assert_eq!(
        lines(&judge(&[DRIFT, r#"{"event": "get", "returned": 7}"#]).exits(0), "warnings"),
        [2]
    );
}
