//! The mistakes in Gupta's scheduler, each put back into our own model of it.

use serde_json::json;

use crate::support::*;

fn line_of(text: &str, part: &str) -> usize {
    text.lines().position(|line| line.contains(part)).unwrap() + 1
}

#[track_caller]
fn assert_error(machine: &str, at: &str, saying: &str) {
    let ran = Folder::with(&[("m.mch", machine)]).json("check m.mch").exits(2);
    let mut errors = ran.list("diagnostics").iter().filter(|it| it["line"] == line_of(machine, at));
    assert!(errors.any(|it| it["message"].as_str().unwrap().contains(saying)), "{}", ran.out);
}

const DELETE: &str = "state(pid) := Terminated";

#[test]
fn a_restriction_of_a_member_is_ill_typed() {
    let machine = edited(&example("Scheduler.mch"), DELETE, "state(pid) := state(pid) <<| Ready");
    assert_error(&machine, "<<|", "expected");
}

#[test]
fn a_variable_is_assigned_twice_in_parallel() {
    let machine = edited(
        &example("Scheduler.mch"),
        DELETE,
        &format!("state := state - {{pid |-> Waiting}} || {DELETE}"),
    );
    assert_error(&machine, DELETE, "`state` is assigned twice in parallel");
}

#[test]
fn undeclared_names_are_all_found_in_one_run() {
    let machine =
        edited(&example("Scheduler.mch"), "        skip\n", "        state(pro) := Waiting\n");
    let machine =
        edited(&machine, "created := having(Created)", "created := ID /\\ having(Created)");
    assert_error(&machine, "state(pro)", "`pro`");
    assert_error(&machine, "created := ID", "`ID`");
}

#[test]
fn branches_are_unreachable_if_nothing_leaves_created() {
    let machine = example("Scheduler.mch")
        .replace("ELSIF state(pid) : {Ready, Running}", "ELSIF state(pid) /= Waiting");
    let ran = explore(&machine, "").exits(1);
    assert!(
        ran.list("findings").iter().all(|it| it["kind"] == "unreachable" && it["line"].is_number())
    );
    let lost: Vec<_> =
        ran.list("findings").iter().flat_map(|it| it["requirements"].as_array().unwrap()).collect();
    assert_eq!(lost, ["REQ7", "REQ10", "REQ11", "REQ14", "REQ15", "REQ17"]);
}

#[test]
fn admitting_without_dispatching_breaks_req2() {
    let machine = edited(
        &example("Scheduler.mch"),
        "IF idle THEN state(pid) := Running ELSE state(pid) := Ready END",
        "state(pid) := Ready",
    );
    let finding = explore(&machine, "").exits(1).list("findings")[0].clone();
    assert_eq!(
        (&finding["kind"], &finding["requirements"]),
        (&json!("invariant"), &json!(["REQ2"]))
    );
    assert_eq!(finding["line"], line_of(&machine, "(idle =>"));
    assert_eq!(calls(&finding), ["create(p1)", "admit(p1)"]);

    let ran =
        test(&machine, &format!("{}\nSystem = Scheduler\n", example("scheduler.py")), "").exits(1);
    assert_eq!((ran.with_status("failed"), ran.with_status("passed")), (vec!["REQ2"], vec![]));
}

#[test]
fn interrupting_without_dispatching_breaks_req2() {
    let machine = edited(
        &example("Scheduler.mch"),
        "{pid |-> Ready} <+ {next |-> Running}",
        "{pid |-> Ready}",
    );
    let finding = explore(&machine, "").exits(1).list("findings")[0].clone();
    assert_eq!(finding["requirements"], json!(["REQ2"]));
    assert_eq!(calls(&finding), ["create(p1)", "admit(p1)", "interrupt(p1)"]);
}

#[test]
fn req7_cannot_delete_the_running_process_that_req9_refuses() {
    let machine = edited(
        &example("Scheduler.mch"),
        "ELSE\n            /*@REQ: REQ7",
        "ELSIF state(pid) /= Running THEN outcome := BusyProcess ELSE /*@REQ: REQ7",
    );
    let ran = explore(&machine, "").exits(1);
    let [finding] = ran.list("findings") else { panic!("{}", ran.out) };
    assert_eq!(
        (&finding["kind"], &finding["requirements"]),
        (&json!("unreachable"), &json!(["REQ7"]))
    );
}

#[test]
fn an_empty_system_is_not_full() {
    let log = r#"{"event": "create", "pid": "p1", "result": "MemoryFull"}"#;
    let ran = Folder::with(&[("m.mch", &example("Scheduler.mch")), ("log", log)])
        .json("judge m.mch log")
        .exits(1);
    let violation = &ran.list("violations")[0];
    assert_eq!(violation["line"], 1);
    assert_eq!(violation["message"], "`create(p1)` gave `MemoryFull`, but the model expects `OK`");
}
