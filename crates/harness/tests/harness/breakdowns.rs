//! However a target fails, or we do, the cause is named and nothing is left behind.

use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, fs, panic};

use reqwright_model::{Breakdown, BreakdownKind};
use rustix::process::{Pid, Signal, kill_process};

use crate::project::{Project, assert_has, eventually, is_running, machine};

/// Where the copy of this test program that gets a signal has its target leave its traces.
const TRACES_VARIABLE: &str = "REQWRIGHT_TEST_TRACES";

fn project() -> Project {
    Project::new(&machine("r <-- run(code) = PRE code : STRING THEN r := 1 END"))
}

/// A class that forks a child, records both processes and its folder, then evaluates its argument.
fn source(traces: &Path) -> String {
    format!(
        "
import itertools, os, signal, sys, threading, time
class It:
    def run(self, code):
        child = os.fork()
        if child == 0:
            time.sleep(1000)
        with open('traces', 'w') as file:
            print(os.getpid(), child, os.getcwd(), sep='\\n', file=file)
        os.replace('traces', {traces:?})
        print('last words')
        return eval(code)"
    )
}

#[track_caller]
fn assert_nothing_left(traces: &Path) {
    let traces = fs::read_to_string(traces).unwrap();
    let [target, child, folder] = traces.lines().collect::<Vec<_>>()[..] else { panic!() };
    eventually("the processes end", || !is_running(target) && !is_running(child));
    assert!(!Path::new(folder).parent().unwrap().exists());
}

fn breakdown_of(project: &Project, code: &str) -> Breakdown {
    let traces = project.path("traces");
    let broken = project.python(&source(&traces)).evaluate("run", code).unwrap_err();
    assert_nothing_left(&traces);
    broken
}

#[test]
fn an_ending_is_named_although_a_child_holds_the_pipes() {
    for (code, kind, why) in [
        ("os._exit(7)", BreakdownKind::Exit, "in `run`, the target exited with status 7"),
        (
            "threading.Thread(target=time.sleep, args=[1000]).start() or sys.exit()",
            BreakdownKind::Exit,
            "exited with status 0",
        ),
        ("os.kill(os.getpid(), signal.SIGKILL)", BreakdownKind::Exit, "killed by SIGKILL"),
        ("'one'", BreakdownKind::WrongType, "returned the wrong type"),
    ] {
        let broken = breakdown_of(&project(), code);
        assert_eq!((broken.kind, broken.detail.as_deref()), (kind, Some("last words")));
        assert_has(&broken.message, why);
    }
}

#[test]
fn a_hang_or_a_flood_times_out() {
    let mut project = project();
    project.options.call_timeout = Duration::from_secs(3);
    let deaf =
        "signal.signal(signal.SIGTERM, signal.SIG_IGN) and time.sleep(1000) or time.sleep(1000)";
    let broken = breakdown_of(&project, deaf);
    assert_eq!(broken.kind, BreakdownKind::Timeout);
    assert_eq!(broken.message, "in `run`, the target gave no answer within 3 s");
    assert_eq!(broken.detail.unwrap(), "last words");

    let broken = breakdown_of(&project, "any(print('x' * 99999) for _ in itertools.count())");
    assert_eq!(broken.kind, BreakdownKind::Timeout);
    assert_has(&broken.message, "kept printing");
    assert!(broken.detail.unwrap().len() <= 4096);
}

#[test]
fn the_next_reset_starts_it_again() {
    let project = project();
    let mut it = project.python(&source(&project.path("traces")));
    it.evaluate("run", "os._exit(1)").unwrap_err();
    assert_eq!(it.evaluate("run", "5").unwrap(), "5");
    drop(it);
    assert_nothing_left(&project.path("traces"));
}

#[test]
fn a_panic_ends_the_target() {
    let project = project();
    let outcome = panic::catch_unwind(|| {
        let mut it = project.python(&source(&project.path("traces")));
        it.evaluate("run", "1").unwrap();
        panic!("on purpose");
    });
    assert!(outcome.is_err());
    assert_nothing_left(&project.path("traces"));
}

/// Runs a copy of itself that hangs in a call, and sends that copy the signal.
#[test]
fn a_signal_ends_the_target() {
    let project = project();
    if let Some(traces) = env::var_os(TRACES_VARIABLE) {
        reqwright_harness::install_signal_cleanup().unwrap();
        let _ = project.python(&source(traces.as_ref())).evaluate("run", "time.sleep(1000)");
        return;
    }
    for signal in [Signal::INT, Signal::TERM] {
        let traces = project.path(&format!("traces-{}", signal.as_raw()));
        let mut copy = Command::new(env::current_exe().unwrap())
            .args(["--exact", "breakdowns::a_signal_ends_the_target"])
            .env(TRACES_VARIABLE, &traces)
            .env("TMPDIR", project.path(""))
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        eventually("the call has begun", || traces.exists());
        kill_process(Pid::from_child(&copy), signal).unwrap();
        assert_eq!(copy.wait().unwrap().signal(), Some(signal.as_raw()));
        assert_nothing_left(&traces);
    }
}
