//! Targets that misbehave fail with the cause named, and leave nothing running.

use crate::support::*;

const MACHINE: &str = "MACHINE M VARIABLES n INVARIANT n : 0..2 INITIALISATION n := 0 OPERATIONS
    /*@REQ: BUMP @*/ r <-- bump = BEGIN n := (n + 1) mod 3 || r := n END;
    /*@REQ: CLEAR @*/ clear = n := 0; /*@REQ: GET @*/ r <-- get = r := n END";

/// Runs a class that starts a child process, and does `mischief` in `bump`.
fn misbehave(mischief: &str) -> Ran {
    let python = format!(
        "import os, subprocess, sys, time
child = subprocess.Popen(['sleep', '600'])
with open(os.path.join(os.path.dirname(__file__), 'pids'), 'a') as pids:
    print(os.getpid(), child.pid, file=pids)
class System:
    def __init__(self): self.n = 0
    def clear(self): self.n = 0
    def get(self): return self.n
    def bump(self):
        old, self.n = self.n, (self.n + 1) % 3
        {mischief}
        return old
"
    );
    let folder = Folder::with(&[("m.mch", MACHINE), ("system.py", &python)]);
    let ran =
        folder.json("test m.mch --against python:system.py:System --timeout 2 --max-calls 300");
    for pid in std::fs::read_to_string(folder.path("pids")).unwrap().split_whitespace() {
        let status = std::process::Command::new("ps")
            .args(["-o", "stat=", "-p", pid])
            .output()
            .unwrap()
            .stdout;
        assert!(
            matches!(status.trim_ascii().first(), None | Some(b'Z')),
            "process {pid} is still running"
        );
    }
    ran
}

#[track_caller]
fn assert_cause(mischief: &str, kind: &str, saying: &str) {
    let ran = misbehave(mischief).exits(1);
    let [failure] = ran.list("failures") else { panic!("{}", ran.json["failures"]) };
    assert_eq!((failure["kind"].as_str(), calls(failure)), (Some(kind), vec!["bump()"]));
    assert!(failure["message"].as_str().unwrap().contains(saying), "{failure}");
    assert_eq!((ran.with_status("failed"), ran.standing("GET").0), (vec!["BUMP"], "passed"));
}

#[test]
fn a_hang() {
    assert_cause("time.sleep(600)", "timeout", "2");
}

#[test]
fn an_exit() {
    assert_cause("os._exit(7)", "exit", "7");
}

#[test]
fn an_exception() {
    assert_cause("1 / 0", "exception", "ZeroDivisionError");
}

#[test]
fn a_wrong_type() {
    assert_cause("return bool(old)", "wrong-type", "integer");
}

#[test]
fn endless_printing() {
    assert_cause("while True: print('x' * 100)", "timeout", "printing");
}

#[test]
fn printing_does_not_disturb_a_python_target() {
    misbehave(
        "print('{\"type\": \"return\"}'); os.write(1, b'noise'); print('more', file=sys.stderr)",
    )
    .exits(0);
}

#[test]
fn a_target_that_cannot_be_used_is_a_set_up_error() {
    let folder = Folder::with(&[("m.mch", MACHINE), ("system.py", "class System: pass")]);
    for (flags, saying) in [
        ("", "--against"),
        ("--against python:missing.py:System", "missing.py"),
        ("--against python:system.py:Sistem", "System"),
        ("--against python:system.py:System", "bump"),
        ("--against exec:no-such-program", "no-such-program"),
    ] {
        let ran = folder.json(&format!("test m.mch {flags}")).exits(2);
        assert!(ran.json["error"].as_str().unwrap().contains(saying), "{}", ran.out);
    }
}

#[test]
fn a_command_is_tested_and_its_noise_is_named() {
    let program = "import json, sys
for line in sys.stdin:
    message = json.loads(line)
    action, answer = message.get('method', message['type']), None
    if action == 'describe': answer = {'protocol': 1, 'methods': {'bump': [], 'clear': [], 'get': []}}
    elif action in ('reset', 'clear'): n = 0
    elif action == 'get': answer = n
    else: answer, n = n, (n + 1) % 3
    print(json.dumps({'id': message['id'], 'return': answer}), flush=True)
";
    let run = |program: &str| {
        let settings = "model = 'm.mch'\ntarget = 'exec:python3 program.py'";
        let files = [("m.mch", MACHINE), ("program.py", program), ("reqwright.toml", settings)];
        Folder::with(&files).json("test . --max-calls 300")
    };
    assert_eq!(run(program).exits(0).with_status("passed").len(), 3);
    let ran = run(&edited(program, "else: answer", "else: print('bumping'); answer")).exits(1);
    assert_eq!(ran.with_status("failed"), ["BUMP"]);
    assert_eq!(texts(ran.list("failures"), "kind"), ["protocol"]);
    assert!(texts(ran.list("failures"), "message")[0].contains("bumping"));
}
