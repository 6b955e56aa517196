//! How events and the time reach a system.

use reqwright_model::Implementation;

use crate::project::{Project, assert_has};

const BELL: &str = "actor clock { signal ring() }\nevent minute()\noperation stop()";

#[test]
fn an_event_goes_to_the_listener_that_was_handed_over() {
    let project = Project::req(BELL);
    for (subscribe, listener) in [
        ("clock.subscribe(it)", "self.ring"),
        ("clock.every_minute(it)", "lambda: clock.ring()"),
        ("clock.on_minute = it", "self.ring"),
        ("clock.when('minute', callback=it)", "self.ring"),
        ("clock.add(it)", "type('L', (), dict(on_minute=lambda _: clock.ring()))()"),
    ] {
        let mut it = project.python(&format!(
            "
class It:
    def __init__(self, clock):
        self.clock, self.it = clock, {listener}
        it = self.it; {subscribe}
    def ring(self): self.clock.ring()
    def stop(self): self.clock.unsubscribe(self.it)"
        ));
        it.reset().unwrap();
        assert_eq!(it.play("minute()", &[]), ["clock.ring()"], "{subscribe}");
        assert_has(&it.row("minute"), "the listeners that are handed to it");
        it.call("stop()");
        assert!(it.play("minute()", &[]).is_empty());
    }
}

#[test]
fn a_listener_on_one_stand_in_gets_only_its_events() {
    let project = Project::req(
        "actor gauge(zone: 1..2) { signal show(level: Int) }\nevent rain(zone: 1..2, level: Int)",
    );
    let mut it = project.python(
        "
class It:
    def __init__(self, gauges):
        for gauge in gauges.values(): gauge.subscribe(lambda level, to=gauge: to.show(level))",
    );
    assert_eq!(it.play("rain(2, 7)", &[]), ["gauge(2).show(7)"]);
}

#[test]
fn a_task_that_an_event_wakes_runs_before_the_call_ends() {
    let project = Project::req(BELL);
    let mut it = project.python(
        "
import asyncio
class It:
    def __init__(self, clock):
        self.clock, self.passed = clock, asyncio.Event()
        self.task = asyncio.create_task(self.wait())
    async def wait(self):
        await self.passed.wait()
        for _ in range(5): await asyncio.sleep(0)
        self.clock.ring()
    def on_minute(self): self.passed.set()
    def stop(self): pass",
    );
    assert_eq!(it.play("minute()", &[]), ["clock.ring()"]);
}

#[test]
fn an_event_needs_no_method_if_the_system_can_ask() {
    let source = "class It:\n def __init__(self, clock): pass\n def stop(self): pass";
    assert_has(&Project::req(BELL).python_refusal(source), "has no method `minute`");
    let project = Project::req(
        "var minutes = 0\nactor clock { request time() -> Int = minutes }\nevent minute() { minutes += 1 }",
    );
    let mut it = project.python(source);
    assert_eq!(it.call("minute()"), "");
    assert_has(&it.row("minute"), "the system learns of it from `clock.time`");
}

const TIMED: &str = "var is_late = false\ntimer lapse at now + 1s { is_late = true }\nquery seen() -> String = \"\"";

#[test]
fn the_time_reaches_the_system_in_the_form_that_it_expects() {
    let project = Project::req(TIMED);
    let reads = |parameter: &str, reading: &str| {
        format!(
            "def __init__(self, {parameter}): self.read = lambda: {reading}\n seen = property(lambda self: str(self.read()))"
        )
    };
    let keeps = |head: &str| format!("def {head}: self.seen = str(list(locals().values())[1])");
    for (imports, body, expected) in [
        ("", reads("clock", "clock()"), "90.5"),
        ("import datetime", reads("clock", "clock.now()"), "1970-01-01 00:01:30.500000+00:00"),
        ("import datetime", reads("time_source", "time_source.time()"), "90.5"),
        ("import datetime, time", reads("now=time.time", "now()"), "90.5"),
        (
            "class Clock:\n def now_ms(self) -> int: ...",
            reads("wall: Clock", "wall.now_ms()"),
            "90500",
        ),
        ("", keeps("advance(self, by)"), "30"),
        ("from datetime import timedelta", keeps("tick(self, by)"), "0:00:30"),
        ("", keeps("advance_time(self, minutes)"), "0.5"),
        ("", keeps("tick(self, now: float)"), "90.5"),
    ] {
        let mut it = project.python(&format!("{imports}\nclass It:\n {body}"));
        assert!(it.target.follows_clock(), "{body}");
        it.call("tick(5)");
        it.reset().unwrap();
        it.call("tick(60.5)");
        it.call("tick(30)");
        assert_eq!(it.call("seen()"), format!("{expected:?}"), "{body}");
    }
}

#[test]
fn a_target_that_time_cannot_reach_still_binds() {
    let project = Project::req(TIMED);
    for body in ["seen = ''", "seen = ''\n def tick(self): pass"] {
        let it = project.python(&format!("class It:\n {body}"));
        assert!(!it.target.follows_clock());
        assert_has(&it.row("tick"), "the clock does not reach the target");
    }
    let project =
        Project::req(&format!("{TIMED}\nactor clock {{ request read() -> Instant = now }}"));
    let it = project.python("class It:\n def __init__(self, clock): self.seen = ''");
    assert!(it.target.follows_clock());
}
