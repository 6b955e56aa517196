//! Small systems that call out: what passes, what fails, and what `check` says of their models.

use crate::support::*;

const DEVICE: &str = "
requirement A \"The one that is weighed.\"
actor device {
    signal beep()
    request level() -> 0..100
}
operation go()
event minute()
";

fn folder(model: &str, python: &str) -> Folder {
    Folder::with(&[("m.req", model), ("system.py", python)])
}

fn test_req(model: &str, python: &str) -> Ran {
    folder(model, python).json("test m.req --against python:system.py:System --max-calls 2000")
}

/// Tests a class with these bodies for `go` and `minute`.
fn test_device(model: &str, go: &str, minute: &str) -> Ran {
    let python = format!(
        "class System:
    def __init__(self, device): self.device, self.count = device, 0
    def go(self): {go}
    def minute(self): {minute}
"
    );
    test_req(&format!("{DEVICE}{model}"), &python)
}

/// The line and code of each warning.
fn warnings(model: &str) -> Vec<(u64, String)> {
    let ran = folder(model, "").json("check m.req").exits(0);
    let warning = |it: &serde_json::Value| {
        (it["line"].as_u64().unwrap(), it["code"].as_str().unwrap().to_owned())
    };
    ran.list("diagnostics").iter().map(warning).collect()
}

#[test]
fn check_reports_what_cannot_be_tested() {
    let model = "requirement LOST \"Nothing traces to it.\"
goal Idle \"Nor to this.\"
internal event plan()
given budget: 0..10000
actor sensor { request read() -> 0..100 }
operation go()
scenario Read() -> 0..100 { sensor.read() -> let level; return level }
scenario Main {
    go()
    plan()
    let level = Read()
    if level > 100 { Read() }
    if level < 10 { if level > 20 { Read() } }
    if level * 100 == budget { Read() }
    repeat 3..1 { sensor.read() }
}";
    let expected = [
        (1, "untraced"),
        (2, "untraced"),
        (3, "internal-event"),
        (12, "impossible-branch"),
        (13, "impossible-branch"),
        (15, "impossible-branch"),
    ];
    assert_eq!(warnings(model), expected.map(|(line, code)| (line, code.to_owned())));
}

#[test]
fn a_small_model_is_searched_for_branches_that_cannot_happen() {
    let model = "var is_on = false
actor lamp { signal flash() }
operation go() { is_on = true }
scenario Main { go(); if not is_on { lamp.flash() } }";
    assert_eq!(warnings(model), [(4, "impossible-branch".to_owned())]);
}

#[test]
fn a_fault_deep_in_a_scenario_is_a_finding_and_fails_the_run() {
    let model = "given size: 0..10000
scenario S { go(); var total = 0; repeat 6 { total += device.level() }; @A if total > 500 { if size div (total - total) > 1 { device.beep() } } }";
    let ran = test_device(model, "pass", "pass").exits(1);
    assert_eq!(ran.json["exploration"]["findings"][0]["kind"], "undefined");
}

#[test]
fn what_is_owed_is_collected_at_the_end_of_a_test() {
    let model = "scenario S { go(); @A eventually device.beep() before minute() }";
    test_device(model, "self.device.beep()", "pass").exits(0);
    let ran = test_device(model, "pass", "pass").exits(1);
    assert_eq!(
        (ran.standing("A").0, calls(&ran.list("failures")[0])),
        ("failed", vec!["go()", "minute()"])
    );
    assert_eq!(ran.list("failures")[0]["kind"], "missing");
}

#[test]
fn a_deadline_is_tested_on_the_virtual_clock() {
    let model = "requirement A \"\"
actor siren { signal sound() }
operation open()
scenario Alarm { open(); @A siren.sound() within 30s }";
    let python = |seconds: &str| {
        format!(
            "class System:
    def __init__(self, siren): self.siren, self.left = siren, None
    def open(self): self.left = {seconds}
    def advance(self, seconds):
        if self.left is not None:
            self.left = round(self.left - seconds, 3)
            if self.left <= 0: self.left = None; self.siren.sound()
"
        )
    };
    test_req(model, &python("30")).exits(0);
    assert_eq!(test_req(model, &python("30.001")).exits(1).standing("A").0, "failed");
}

#[test]
fn with_no_clock_what_is_sometimes_left_owing_does_not_pass() {
    let model = "scenario S { go(); device.level(); @A device.beep() within 2s }";
    test_device(model, "self.device.level(); self.device.beep()", "pass").exits(0);
    let ran =
        test_device(model, "self.device.level() == 100 or self.device.beep()", "pass").exits(3);
    assert_eq!(ran.standing("A").0, "partial");
}

#[test]
fn a_check_on_what_the_system_did_fails_its_own_requirement() {
    let model = "scenario S { go(); var beeps = 0; repeat 1.. { device.beep(); beeps += 1 }; @A check beeps <= 2 }";
    test_device(model, "self.device.beep()", "pass").exits(0);
    let ran = test_device(model, "[self.device.beep() for _ in range(3)]", "pass").exits(1);
    assert_eq!(
        (ran.standing("A").0, &ran.list("failures")[0]["kind"]),
        ("failed", &"violation".into())
    );
}

#[test]
fn a_forbidden_signal_is_provoked() {
    let model = "requirement A \"\"
actor motor { signal turn() { } }
operation unlock()
operation call()
scenario Safe { @A never motor.turn() until unlock() }";
    let python = |condition: &str| {
        format!(
            "class System:
    def __init__(self, motor): self.motor, self.free, self.calls = motor, False, 0
    def unlock(self): self.free = True
    def call(self):
        self.calls += 1
        if {condition}: self.motor.turn()
"
        )
    };
    test_req(model, &python("self.free")).exits(0);
    test_req(model, &python("self.free or self.calls > 3")).exits(1);
}

#[test]
fn what_nothing_could_contradict_does_not_pass() {
    let cases = [
        ("@A internal event plan()\nscenario S { go(); plan(); device.beep() }", "untestable"),
        ("scenario S { go(); device.beep(); var kind = 0; @A kind = 1 }", "untestable"),
        ("scenario S { go(); device.beep(); let one = 1; @A check one == 1 }", "untestable"),
        ("var total = 0\nscenario S { go(); device.beep(); @A total = 1 - total }", "untestable"),
        ("scenario S { go(); device.beep(); @A optional { device.level() } }", "untested"),
    ];
    for (model, status) in cases {
        assert_eq!(
            test_device(model, "self.device.beep()", "pass").exits(3).standing("A").0,
            status,
            "{model}"
        );
    }
}

#[test]
fn a_goal_is_as_good_as_its_parts_allow() {
    let model = "requirement B \"\"
requirement C \"Nothing traces to it.\"
goal Both \"\" = A and B
goal Either \"\" = A or B
goal Open \"\" = B and C
goal Story \"\" = Late or Open
scenario Early { go(); @B device.beep() }
scenario Late { minute(); @A device.level() }";
    let ran = test_device(model, "self.device.beep()", "pass").exits(1);
    let goals: Vec<_> = texts(ran.list("goals"), "id")
        .into_iter()
        .zip(texts(ran.list("goals"), "status"))
        .collect();
    assert_eq!(
        goals,
        [("Both", "failed"), ("Either", "passed"), ("Open", "untestable"), ("Story", "untestable")]
    );
    assert_eq!(ran.list("failures")[0]["goals"], serde_json::json!(["Both"]));
}

#[test]
fn an_operation_that_calls_actors_is_judged_by_its_result_and_its_state() {
    let model = "requirement PAY \"\"
requirement SUM \"\"
actor bank { request charge(amount: 1..500) -> Bool }
var taken = 0
operation pay(amount: 1..500) -> Bool {
    let is_paid = bank.charge(amount)
    if is_paid { @SUM taken += amount }
    @PAY return is_paid
}
query total() -> Int = taken";
    let python = "class System:
    def __init__(self, bank): self.bank, self.total = bank, 0
    def pay(self, amount):
        is_paid = self.bank.charge(amount)
        if is_paid: self.total += amount
        return is_paid
";
    test_req(model, python).exits(0);
    let ran = test_req(model, &edited(python, "return is_paid", "return True")).exits(1);
    assert_eq!(ran.with_status("failed"), ["PAY"]);
    let ran = test_req(model, &edited(python, "+= amount", "+= min(amount, 499)")).exits(1);
    assert_eq!(ran.with_status("failed"), ["SUM"]);
}

#[test]
fn a_simulation_keeps_clear_of_steps_that_leave_no_way_to_return() {
    let model = "actor tank { signal fill(); signal full(); signal drain(); signal empty() }
operation go()
event minute()
scenario S {
    go()
    parallel a { tank.fill(); minute(); tank.full() } and b { tank.drain(); minute(); tank.empty() } where a meets b
}";
    let folder = folder(model, "");
    folder.run("generate m.req").exits(0);
    let target = format!("exec:{} simulate m.req", env!("CARGO_BIN_EXE_reqwright"));
    Ran::from(folder.command("test m.req --max-calls 200 --against").arg(target).output().unwrap())
        .exits(0);
}
