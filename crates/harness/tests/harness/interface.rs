//! The module that implementers code against.

use std::process::Command;

use reqwright_harness::python_interface;
use reqwright_model::Implementation;

use crate::project::{Project, STACK, assert_has};

const FARM: &str = r#"
/// Waters """ the \ fields.
/// Ends in a quote: "
model Farm
enum Zone { North, FarEast }
enum Reading { Level(0..100), Failed }
enum Job { Failed, Done(at: Instant, cost: Decimal(2)) }
record Plan { from: Zone, list: Seq<Int>, rest: Option<Duration> }
opaque type Ticket
const LIMIT = 40
const PAUSE = 5s
given budget: 0..100
actor sensor(zone: Zone) { request read() -> Reading }
/// Lets water through.
actor valve(zone: Zone, number: 1..2) { request open() fails Stuck }
actor user(name: String) { signal greet(pairs: Set<(Int, Seq<Real>)>) }
var is_late = false
timer lapse at now + PAUSE { is_late = true }
event minute()
operation pass(plan: Plan, class: Map<Zone, Ticket>) -> (reading: Reading, job: Job) {
    fails Failed when is_late
}
query list() -> Seq<Int> = []
"#;

const IMPLEMENTATION: &str = r#"
from __future__ import annotations
from collections.abc import Callable, Mapping
from datetime import timedelta
from decimal import Decimal
import farm

class It(farm.Farm):
    def __init__(
        self,
        sensor: Mapping[farm.Zone, farm.Sensor],
        valve: Mapping[farm.Zone, Mapping[int, farm.Valve]],
        user: Callable[[str], farm.User],
        clock: farm.Clock,
        budget: int,
    ) -> None:
        self.sensor, self.valve, self.user, self.clock, self.budget = sensor, valve, user, clock, budget
    def minute(self) -> None:
        self.user("Ann").greet({(1, (0.5,))})
    def tick(self, duration: timedelta) -> None:
        assert duration == farm.PAUSE
    def pass_(self, plan: farm.Plan, class_: dict[farm.Zone, str]) -> tuple[farm.Reading, farm.Job]:
        try:
            self.valve[plan.from_][2].open()
        except farm.StuckError:
            raise farm.FailedError from None
        return self.sensor[plan.from_].read(), farm.Done(self.clock.now(), Decimal(self.budget))
    def list_(self) -> list[int]:
        return [farm.LIMIT]
"#;

fn farm() -> Project {
    let project = Project::req(FARM);
    project.write("farm.py", &python_interface(&project.model, &project.sizes));
    project.write("it.py", IMPLEMENTATION);
    project
}

#[test]
fn a_class_written_against_it_binds() {
    let project = farm();
    let mut it = project.start("python:it.py:It").unwrap();
    assert!(it.target.follows_clock());
    it.call("tick(5)");
    assert_eq!(it.play("minute()", &[]), [r#"user("Ann").greet({(1, [1/2])})"#]);
    assert_eq!(it.call("list()"), "[40]");
    let pass = r#"pass({"from": "FarEast", "list": [], "rest": null}, {})"#;
    it.script.answers.extend(["ok", r#""Failed""#, "Stuck"]);
    assert_eq!(it.call(pass), "reading = Failed, job = Done(at: 5s, cost: 2.00)");
    assert_eq!(it.call(pass), "fails Failed");
}

#[test]
fn descriptions_stay_text() {
    let project = farm();
    let script = "import farm, inspect; print(inspect.getdoc(farm.Farm))";
    let mut python = Command::new("python3");
    let output = python.args(["-B", "-c", script]).current_dir(project.path("")).output().unwrap();
    let printed = String::from_utf8(output.stdout).unwrap();
    assert_eq!(printed.trim(), project.model.description.as_deref().unwrap());
}

fn stack() -> Project {
    let project = Project::new(STACK);
    project.write("stack.py", &python_interface(&project.model, &project.sizes));
    project.write(
        "it.py",
        "from stack import Outcome, Stack
class It(Stack):
    def __init__(self, capacity: int) -> None: self.capacity = capacity
    def push(self, item: int) -> Outcome: return Outcome.FULL
    def pop(self) -> tuple[Outcome, int]: return Outcome.OK, self.capacity
    def size(self) -> int: return 0",
    );
    project
}

#[test]
fn a_b_machine_has_one_too() {
    let project = stack();
    let text = python_interface(&project.model, &project.sizes);
    assert_has(&text, "def __init__(self, capacity: int) -> None");
    let mut it = project.start("python:it.py:It").unwrap();
    assert_eq!([it.call("push(1)"), it.call("pop()")], ["Full", "outcome = OK, item = 2"]);
}

#[test]
#[ignore = "needs mypy on PATH"]
fn it_passes_mypy() {
    for project in [farm(), stack()] {
        let mut mypy = Command::new("mypy");
        let output = mypy.args(["--strict", "."]).current_dir(project.path("")).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
    }
}
