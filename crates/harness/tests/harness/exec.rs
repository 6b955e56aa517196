use std::time::Duration;

use reqwright_model::BreakdownKind;

use crate::project::{Project, STACK, assert_has, documented, machine};

/// A shell script that describes itself, is reset, and then does as it is told.
fn script(then: &str) -> Project {
    let project = Project::new(&machine("r <-- put(v) = PRE v : STRING THEN r := 1 END"));
    let start = r#"read line; echo '{"id":1,"return":{"protocol":1,"methods":{"put":["v"]}}}'
        read line; echo '{"id":2,"return":null}'"#;
    project.write("my script.sh", &format!("{start}\n{then}"));
    project
}

const SCRIPT: &str = "exec:sh 'my script.sh'";

#[test]
fn the_documented_target_works() {
    let project = Project::new(STACK);
    let source = documented("protocol.md", "python");
    assert!(source.lines().count() <= 25);
    project.write("stack.py", &source);
    let mut it = project.start("exec:python3 stack.py").unwrap();
    assert_eq!(it.call("pop()"), "outcome = Empty");
    assert_eq!([1, 2, 3].map(|n| it.call(&format!("push({n})"))), ["OK", "OK", "Full"]);
    assert_eq!(it.call("pop()"), "outcome = OK, item = 2");
    it.reset().unwrap();
    assert_eq!(it.call("size()"), "0");
}

#[test]
fn a_line_that_is_no_reply_fails_the_call() {
    for (line, why) in [
        (
            "debugging",
            "wrote `debugging` to standard output, which is not the protocol; print to stderr",
        ),
        ("[3, 1]", "is not the protocol"),
        (r#"{"id":2,"return":1}"#, "does not answer message 3"),
        (r#"{"id":3}"#, "needs either `return` or `throw`"),
        (r#"{"id":3,"return":1,"return":2}"#, "is not the protocol"),
    ] {
        let project = script(&format!("read line; echo '{line}'; read line"));
        let broken = project.start(SCRIPT).unwrap().broken(r#"put("")"#);
        assert_eq!(broken.kind, BreakdownKind::Protocol);
        assert_has(&broken.message, why);
    }
}

#[test]
fn a_reply_just_before_exit_counts() {
    let project = script(r#"read line; printf '\n{"id":3,"return":1}\r\n'"#);
    let mut it = project.start(SCRIPT).unwrap();
    assert_eq!(it.call(r#"put("")"#), "1");
    assert_has(&it.broken(r#"put("")"#).message, "exited with status 0");
}

#[test]
fn an_endless_line_is_cut_off() {
    let project = script("read line; yes | tr -d '\\n'");
    let broken = project.start(SCRIPT).unwrap().broken(r#"put("")"#);
    assert_eq!(broken.kind, BreakdownKind::Protocol);
    assert_has(&broken.message, "a line of more than 32 MiB");
}

#[test]
fn a_target_that_never_reads_times_out() {
    let mut project = script("sleep 1000");
    project.options.call_timeout = Duration::from_millis(300);
    let call = format!("put(\"{}\")", "x".repeat(2 << 20));
    let broken = project.start(SCRIPT).unwrap().broken(&call);
    assert_eq!(broken.kind, BreakdownKind::Timeout);
    assert_has(&broken.message, "is not reading its input");
}

#[test]
fn a_program_that_does_not_speak_the_protocol_is_refused() {
    let mut project = Project::new(STACK);
    project.write("newer.sh", r#"read line; echo '{"id":1,"return":{"protocol":2}}'"#);
    assert_has(&project.refusal("exec:sh newer.sh").message, "gives `2` as its protocol");
    assert_has(&project.refusal("exec:cat").message, "needs either `return` or `throw`");
    assert_has(&project.refusal("exec:true").message, "exited with status 0");
    project.options.start_timeout = Duration::from_millis(200);
    assert_has(&project.refusal("exec:sleep 1000").message, "no answer within 0.2 s");
}
