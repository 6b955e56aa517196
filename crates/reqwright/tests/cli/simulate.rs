use serde_json::{Value, json};

use crate::support::*;

const COUNTER: &str = "MACHINE Counter
CONSTANTS most PROPERTIES most : NATURAL1
VARIABLES n INVARIANT n : 0..most INITIALISATION n := 0
OPERATIONS
    add(k) = PRE k : 1..most - n THEN n := n + k END;
    r, left <-- read = r, left := n, most - n
END";

/// Tests a model against its own simulation.
pub fn test_simulation(folder: &Folder, model: &str, flags: &str) -> Ran {
    let target = format!("exec:'{}' simulate {model} {flags}", env!("CARGO_BIN_EXE_reqwright"));
    let mut command = folder.command(&format!("test {model} --json --max-calls 2000 --against"));
    Ran::from(command.arg(target).output().unwrap())
}

fn scheduler() -> Folder {
    Folder::with(&[("m.mch", &example("Scheduler.mch"))])
}

fn replies(ran: &Ran) -> Vec<Value> {
    ran.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn lines(messages: &[Value]) -> String {
    messages.iter().map(|message| format!("{message}\n")).collect()
}

#[test]
fn a_model_passes_against_its_simulation() {
    for seed in 0..3 {
        test_simulation(&scheduler(), "m.mch", &format!("--seed {seed}")).exits(0);
    }
    test_simulation(&Folder::with(&[("m.mch", COUNTER)]), "m.mch", "").exits(0);
}

#[test]
fn it_answers_to_the_names_of_the_bindings() {
    let folder = scheduler();
    let bindings = "model = 'm.mch'\n[bindings.members.PID]\np1 = 101
                    [bindings.operations.create]\nmethod = 'spawn'\nparameters = { pid = 'id' }";
    folder.write("reqwright.toml", bindings);
    let ran = test_simulation(&folder, ".", "").exits(0);
    assert_eq!(ran.json["bindings"][0]["method"], "spawn");
}

#[test]
fn a_deviation_chosen_by_requirement_breaks_it() {
    for id in ["REQ2", "REQ3", "REQ4", "REQ9", "REQ14", "REQ20"] {
        let ran = test_simulation(&scheduler(), "m.mch", &format!("--deviate {id}")).exits(1);
        assert!(ran.with_status("failed").contains(&id), "{id}: {:?}", ran.with_status("failed"));
    }
}

#[test]
fn each_listed_deviation_can_be_made() {
    let folder = Folder::with(&[("m.mch", COUNTER)]);
    let listed = folder.json("simulate m.mch --list").exits(0);
    let ids = texts(listed.list("deviations"), "id");
    assert_eq!(
        ids,
        ["wrong-start:n", "drop-write:add:n", "wrong-result:read:r", "wrong-result:read:left"]
    );
    for id in ids {
        test_simulation(&folder, "m.mch", &format!("--deviate {id}")).exits(1);
    }
    test_simulation(&scheduler(), "m.mch", "--deviate negate:create:2").exits(1);
}

#[test]
fn a_deviation_that_cannot_be_made_is_refused() {
    let folder = scheduler();
    let ran = folder.run("simulate m.mch --deviate negate:crete").exits(2);
    assert!(ran.err.contains("did you mean `negate:create`?"), "{}", ran.err);
    let ran = folder.run("simulate m.mch --deviate REQ1").exits(2);
    assert!(ran.err.contains("no deviation was seen to break `REQ1`"), "{}", ran.err);
}

#[test]
fn a_client_chooses_the_constants_and_must_keep_the_preconditions() {
    let messages = [
        json!({"id": 1, "type": "describe", "protocol": 1}),
        json!({"id": 2, "type": "call", "method": "read"}),
        json!({"id": 3, "type": "reset", "named": {"most": 0}}),
        json!({"id": 4, "type": "reset", "named": {"most": 987_654}}),
        json!({"id": 5, "type": "call", "method": "add", "args": [987_000]}),
        json!({"id": 6, "type": "call", "method": "add", "named": {"k": 655}}),
        json!({"id": 7, "type": "call", "method": "read", "args": []}),
    ];
    let ran = Folder::with(&[("m.mch", COUNTER)]).feed("simulate m.mch", &lines(&messages));
    let replies = replies(&ran.exits(0));
    assert_eq!(replies[0]["return"]["methods"], json!({"add": ["k"], "read": []}));
    assert_eq!(replies[1]["message"], "it must be reset before this call");
    assert_eq!(replies[2]["message"], "the model has no initial state with `most = 0`");
    assert_eq!(replies[5]["message"], "`add(655)` breaks its precondition");
    assert_eq!(replies[6], json!({"id": 7, "return": [987_000, 654]}));
}

#[test]
fn a_message_that_is_not_the_protocol_is_answered_and_remembered() {
    let cases = [
        ("hello", "not JSON"),
        ("[1]", "unfit"),
        (r#"{"id": 1, "type": "fly"}"#, "unknown variant `fly`"),
        (r#"{"id": 1, "type": "call", "method": "ad"}"#, "did you mean `add`?"),
        (r#"{"id": 1, "type": "call", "method": "add"}"#, "`add` takes 1 argument"),
        (r#"{"id": 1, "type": "call", "method": "add", "args": [1, 2]}"#, "`args` has 2 values"),
        (r#"{"id": 1, "type": "call", "method": "add", "args": ["1"]}"#, "in `k`"),
        (r#"{"id": 1, "type": "reset", "named": {"least": 1}}"#, "no parameter `least`"),
    ];
    let input: String = cases.iter().map(|(line, _)| format!("{line}\n")).collect();
    let ran = Folder::with(&[("m.mch", COUNTER)]).feed("simulate m.mch", &input).exits(2);
    assert_eq!(replies(&ran).len(), cases.len());
    for (reply, (_, expected)) in replies(&ran).iter().zip(cases) {
        assert_eq!(reply["throw"], "ProtocolError");
        assert!(reply["message"].as_str().unwrap().contains(expected), "{reply}");
    }
}
