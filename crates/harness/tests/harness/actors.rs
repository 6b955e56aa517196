//! The stand-ins that Python code gets, in all the shapes that ordinary code expects.

use std::time::Duration;

use reqwright_model::BreakdownKind::{Abandoned, Protocol, Timeout, WrongType};

use crate::project::{Project, assert_has};

const VALVES: &str = "
enum Zone { North, FarEast }
const VALVES = 2
actor valve(zone: Zone, number: 1..VALVES) { signal set(litres: Int, slowly: Bool) }
operation run()
query pid() -> Int = 0";

const PRELUDE: &str = "
from __future__ import annotations
import abc, asyncio, concurrent.futures, dataclasses, enum, os, threading
from typing import *
class Area(enum.Enum):
    NORTH = 1
    FAR_EAST = 2
class Valve(Protocol):
    def set(self, litres: int, slowly: bool) -> None: ...
class ValveBank(abc.ABC):
    @abc.abstractmethod
    def set(self, slowly: bool, zone: Area, number: int, litres: int) -> None: ...
class Slow(Protocol):
    async def set(self, amount: int, gently: bool) -> None: ...
";

/// A class that takes one parameter, which `body` knows as `it`.
fn system(parameter: &str, body: &str) -> String {
    let name = parameter.split(':').next().unwrap();
    let kind = if body.contains("await") { "async def" } else { "def" };
    format!(
        "{PRELUDE}
class It:
    def __init__(self, {parameter}): self.it, self.pid = {name}, os.getpid()
    {kind} run(self):
        it = self.it
        {body}"
    )
}

#[test]
fn a_stand_in_has_the_shape_that_the_code_expects() {
    let project = Project::req(VALVES);
    for (parameter, body) in [
        ("valves", "it['FarEast'][2].set(5, True)"),
        ("valves", "it[Area.FAR_EAST, 2].set(slowly=True, litres=5)"),
        ("valve", "it('far_east', number=2).Set(5, True)"),
        ("valve", "it('FarEast')(2)(5, True)"),
        ("valve", "it.set('FarEast', 2, 5, True)"),
        (
            "valves",
            "[v.set(5, True) for n, v in it[list(it)[1]].items() if n == len(it) == v.number]",
        ),
        (
            "valves",
            "assert ('North', 1) in it and it.get('West') is None; it('FarEast', 2, 5, True)",
        ),
        (
            "taps: dict[Area, list[Valve]]",
            "assert type(it) is dict; it[Area.FAR_EAST][1].set(5, True)",
        ),
        ("taps: Optional[Sequence[Mapping[int, Valve]]]", "it[-1][2].set(5, True)"),
        ("taps: dict[tuple[Area, int], Valve]", "it[Area.FAR_EAST, 2].set(5, True)"),
        ("taps: Callable[[Area, int], Valve]", "it(Area.FAR_EAST, 2).set(5, True)"),
        ("valves: dict[str, Callable[[int, int, bool], None]]", "it['FarEast'](2, 5, True)"),
        ("bank: ValveBank", "assert isinstance(it, ValveBank); it.set(True, Area.FAR_EAST, 2, 5)"),
        ("set_valve", "it('FarEast', 2, 5, True)"),
        ("valves: dict[Area, dict[int, Slow]]", "await it[Area.FAR_EAST][2].set(5, gently=True)"),
        ("valve: Callable[..., Awaitable[None]]", "await it('FarEast', 2, 5, True)"),
    ] {
        let mut it = project.python(&system(parameter, body));
        assert_eq!(it.play("run()", &[]), ["valve(FarEast, 2).set(5, true)"], "{body}");
    }
}

#[test]
fn the_row_says_how_an_actor_is_reached() {
    let project = Project::req(VALVES);
    let it = project.python(&system("taps: dict[Area, list[Valve]]", "pass"));
    assert_eq!(
        it.row("valve.set"),
        "taps[zone][number].set: a stand-in, by the parameter's annotation"
    );
}

#[test]
fn a_wrong_call_out_is_named_and_spares_the_process() {
    let project = Project::req(VALVES);
    for (body, kind, why) in [
        (
            "it['North'][1].sett(1)",
            Protocol,
            "`valve.sett`, which the model does not have; did you mean `set`?",
        ),
        ("it['West'][1].set(1, True)", WrongType, "at `zone`, expected a member of `Zone`"),
        (
            "it['North'][0].set(1, True)",
            WrongType,
            "at `number`, expected one of the actor's keys (1, 2), found `0`",
        ),
        ("it['North'][1].set('1', True)", WrongType, "at `litres`, expected an integer"),
        (
            "it['North'][1].set(1)",
            WrongType,
            "`valve(zone, number).set(litres, slowly)` without `slowly`",
        ),
        ("it['North'][1].set(1, True, 3)", WrongType, "with 5 keys and arguments, not 4"),
        ("it['North'][1].set(1, fast=True)", WrongType, "with `fast`, which it does not take"),
    ] {
        let mut it = project.python(&system("valves", body));
        let (pid, broken) = (it.call("pid()"), it.broken("run()"));
        assert_eq!(broken.kind, kind, "{body}");
        assert_has(&broken.message, why);
        assert_has(&broken.detail.unwrap(), body);
        assert_eq!(it.call("pid()"), pid);
    }
}

const METER: &str =
    "actor meter { request read() -> Int }\noperation run()\nquery pid() -> Int = 0";

#[test]
fn an_abandoned_call_keeps_the_process_only_if_it_unwinds() {
    let project = Project::req(METER);
    for (handler, is_kept) in [("except Exception", true), ("except BaseException", false)] {
        let body = format!("while True:\n            try: it.read()\n            {handler}: pass");
        let mut it = project.python(&system("meter", &body));
        let pid = it.call("pid()");
        it.script.answers.push_back("1");
        assert_eq!(it.try_call("run()").unwrap_err().kind, Abandoned);
        assert_eq!(it.script.heard.len(), 2);
        it.reset().unwrap();
        assert_eq!(it.call("pid()") == pid, is_kept);
    }
}

#[test]
fn endless_call_outs_time_out() {
    let mut project = Project::req(VALVES);
    project.options.call_timeout = Duration::from_secs(1);
    let broken =
        project.python(&system("valves", "while True: it('North', 1, 0, True)")).broken("run()");
    assert_eq!(broken.kind, Timeout);
}

#[test]
fn threads_take_turns() {
    let project = Project::req(VALVES);
    let body = "with concurrent.futures.ThreadPoolExecutor(8) as pool: \
                list(pool.map(lambda n: it('North', 1, n, True), range(400)))";
    let mut heard = project.python(&system("valves", body)).play("run()", &[]);
    heard.sort();
    heard.dedup();
    assert_eq!(heard.len(), 400);
}

#[test]
fn a_stand_in_serves_one_test_only() {
    let project = Project::req(METER);
    let mut it = project.python(&system("meter", "globals().setdefault('first', it).read()"));
    assert_eq!(it.play("run()", &["1"]), ["meter.read()"]);
    it.reset().unwrap();
    assert_has(&it.broken("run()").message, "a stand-in from an earlier test was used");
}

#[test]
fn keys_may_depend_on_a_given() {
    let project = Project::req(
        "given rows: 1..9\nactor lamp(row: 1..rows) { signal light() }\noperation run()\nquery pid() -> Int = 0",
    );
    let mut it = project.python(&system("lamps: list", "for lamp in it: lamp.light()"));
    assert_eq!(it.play("run()", &[]), ["lamp(1).light()", "lamp(2).light()"]);
}

#[test]
fn an_actor_that_cannot_be_passed_is_refused() {
    let project = Project::req(VALVES);
    let refusal = project.python_refusal(&system("valves: int", "pass"));
    assert_has(&refusal, "no parameter of the class `It` takes the actor `valve`");
    let twice = system("a: Valve, b: Valve", "pass");
    assert_has(&project.python_refusal(&twice), "`a` could be `valve` and `b` could be `valve`");
    let project = Project::req("actor user(name: String) { signal greet() }\noperation run()");
    let refusal = project.python_refusal(&system("users: dict", "pass"));
    assert_has(&refusal, "the values of `name` in the actor `user` cannot be listed");
    let mut it = project.python(&system("users", "it['Ann'].greet(); it['ann'].greet()"));
    assert_eq!(it.play("run()", &[]), [r#"user("Ann").greet()"#, r#"user("ann").greet()"#]);
}

#[test]
fn a_fixture_wires_the_system() {
    let project = Project::req(
        "given extra: 1..5\nactor meter { request read() -> 1..9 }\nquery total() -> Int = 0",
    );
    for head in
        ["def make(meter, extra) -> Sum", "def make(extra, meter)", "async def make(meter, extra)"]
    {
        let class = "class Sum:\n def __init__(self, *parts): self.total = sum(parts)";
        project.write("it.py", &format!("{class}\n{head}: return Sum(18 // meter.read(), extra)"));
        let mut it = project.load("python:it.py:make").unwrap();
        it.script.answers.push_back("3");
        it.reset().unwrap();
        assert_eq!(it.call("total()"), "8", "{head}");
    }
    project.write("it.py", "def make(meter): raise ValueError('no')");
    assert_has(
        &project.refusal("python:it.py:make").message,
        "`ValueError: no`; to bind the fixture",
    );
}
