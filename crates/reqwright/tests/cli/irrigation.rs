//! The irrigation example, against controllers with the faults of the paper's study.

use crate::support::*;

fn file(name: &str) -> String {
    std::fs::read_to_string(repository().join("examples/irrigation").join(name)).unwrap()
}

fn project(model: &str, controller: &str) -> Folder {
    Folder::with(&[
        ("irrigation.req", model),
        ("irrigation.py", controller),
        ("goals.req", &file("goals.req")),
        ("reqwright.toml", &file("reqwright.toml")),
    ])
}

fn sized(zones: u32, valves: u32) -> String {
    let model = edited(&file("irrigation.req"), "ZONES = 4", &format!("ZONES = {zones}"));
    edited(&model, "VALVES = 4", &format!("VALVES = {valves}"))
}

#[track_caller]
fn test_with(edits: &[(&str, &str)]) -> Ran {
    let controller =
        edits.iter().fold(file("irrigation.py"), |text, (old, new)| edited(&text, old, new));
    project(&file("irrigation.req"), &controller).json("test .")
}

/// The run fails, with the first of these requirements and none but them, and with this goal.
#[track_caller]
fn breaks(edits: &[(&str, &str)], requirements: &[&str], goal: &str) -> Ran {
    let ran = test_with(edits).exits(1);
    let failed = ran.with_status("failed");
    assert!(failed.contains(&requirements[0]), "{failed:?}: {}", ran.json["failures"]);
    assert!(
        failed.iter().all(|id| requirements.contains(id)),
        "{failed:?}: {}",
        ran.json["failures"]
    );
    let goals = texts(ran.list("goals").iter().filter(|it| it["status"] == "failed"), "id");
    assert!(goals.contains(&goal) && goals.contains(&"Irrigation"), "{goals:?}");
    let names =
        |failure: &serde_json::Value| failure["goals"].as_array().unwrap().contains(&goal.into());
    assert!(ran.list("failures").iter().any(names));
    ran
}

#[track_caller]
fn passes(ran: Ran) {
    let ran = ran.exits(0);
    assert_eq!(ran.with_status("passed").len(), 9);
    assert!(
        ran.list("goals").iter().chain(ran.list("scenarios")).all(|it| it["status"] == "passed")
    );
}

#[track_caller]
fn covers_all_in_few_cycles(model: &str) {
    let ran = project(model, "").json("generate .").exits(0);
    assert!(ran.list("objectives").iter().all(|it| it["status"] == "covered"));
    assert!(ran.list("tests").len() <= 6, "{}", ran.list("tests").len());
    for test in ran.list("tests") {
        assert_eq!(calls(test).iter().filter(|&&call| call == "start_cycle()").count(), 1);
    }
}

#[test]
fn six_tests_of_one_cycle_cover_every_branch() {
    covers_all_in_few_cycles(&sized(4, 4));
}

#[test]
fn a_large_site_is_covered_and_tested() {
    covers_all_in_few_cycles(&sized(32, 32));
    passes(project(&sized(32, 32), &file("irrigation.py")).json("test . --max-time 600"));
}

#[test]
fn five_paths_for_each_sensor_take_one_test_of_five_sensors_and_two_of_four() {
    let model = file("irrigation.req");
    let read = &model[model.find("scenario Read").unwrap()..model.find("scenario Open").unwrap()];
    let head = &model[..model.find("actor valve").unwrap()];
    for (zones, tests) in [(5, 1), (4, 2)] {
        let model = format!(
            "{}
            actor logbook {{ request sensor_failed(zone: Zone) fails LogbookError }}
            actor operator {{ signal alert() }}
            operation start_cycle()
            var failed_sensors: Set<Zone> = {{}}
            scenario Survey {{ start_cycle(); for zone in Zone in any order {{ Read(zone) }} }}
            {read}",
            edited(head, "ZONES = 4", &format!("ZONES = {zones}"))
        );
        let ran = project(&model, "").json("generate . --cover branch").exits(0);
        assert_eq!(ran.list("tests").len(), tests);
    }
}

#[test]
fn one_failed_valve_of_sixteen_leaves_its_zone_2000_gallons() {
    let mut lines = vec!["given budget = 10000".to_owned(), "start_cycle()".to_owned()];
    lines.extend((1..=4).map(|zone| format!("sensor({zone}).read() -> 10")));
    lines.extend(["valve(1, 1).open() fails ValveError"; 3].map(str::to_owned));
    lines.push("logbook.valve_failed(1, 1)".to_owned());
    lines.extend((2..=4).map(|number| format!("valve(1, {number}).open()")));
    let folder = project(&file("irrigation.req"), "");
    folder.write("script", lines.join("\n") + "\nstate\n");
    let script = std::fs::File::open(folder.path("script")).unwrap();
    let ran = Ran::from(folder.command("animate .").stdin(script).output().unwrap()).exits(0);
    assert!(ran.out.contains("Water(1, 2000)"), "{}", ran.out);
}

#[test]
fn a_stored_suite_runs_later() {
    let folder = project(&file("irrigation.req"), &file("irrigation.py"));
    folder.run("generate . --out suite.json").exits(0);
    passes(folder.json("test . --suite suite.json"));
}

#[test]
fn the_controller_passes() {
    passes(test_with(&[]));
}

#[test]
fn any_order_of_zones_and_valves_passes() {
    passes(test_with(&[("self._waiting.pop(0)", "self._waiting.pop()")]));
    passes(test_with(&[
        (
            "TRIES = 3",
            "TRIES = 3\nimport random\nshuffled = lambda items: random.sample(list(items), len(items))",
        ),
        ("for zone in working if", "for zone in shuffled(working) if"),
        ("list(self._dry)", "shuffled(self._dry)"),
        ("list(zone.working_valves.items())", "shuffled(zone.working_valves.items())"),
    ]));
}

const STOP: &str = "zone.gallons_left <= 0";

#[test]
fn stopping_a_minute_early_or_late_passes() {
    let flow = "GALLONS_PER_MINUTE * len(zone.working_valves)";
    passes(test_with(&[(STOP, &format!("zone.gallons_left <= {flow}"))]));
    passes(test_with(&[(STOP, &format!("zone.gallons_left <= -{flow}"))]));
}

#[test]
fn stopping_two_minutes_early_or_late_fails() {
    let flow = "2 * GALLONS_PER_MINUTE * len(zone.working_valves)";
    breaks(&[(STOP, &format!("zone.gallons_left <= {flow}"))], &["ALLOCATION"], "Thrifty");
    breaks(&[(STOP, &format!("zone.gallons_left <= -{flow}"))], &["ALLOCATION"], "Thrifty");
}

#[test]
fn a_failed_sensor_is_read_again() {
    let again = "for other in self._zones:\n            if other.sensor_failed:\n                self._is_dry(other)\n        zone.gallons_left -=";
    let ran = breaks(&[("zone.gallons_left -=", again)], &["SENSOR", "MOISTURE"], "Robust");
    let failure = &ran.list("failures")[0];
    assert_eq!(failure["kind"], "unexpected");
    assert!(failure["position"][1].as_str().unwrap().starts_with("Water("), "{failure}");
}

#[test]
fn a_failed_sensor_is_read_in_the_next_cycle() {
    breaks(&[(" if not zone.sensor_failed]", "]")], &["SENSOR"], "Robust");
}

#[test]
fn the_allocation_is_worked_out_before_the_valves_open() {
    let edits = [
        (
            "zone = self._waiting.pop(0)",
            "zone = self._waiting.pop(0)\n            early = self._allocation(zone) if zone.working_valves else 0",
        ),
        ("zone.gallons_left = self._allocation(zone)", "zone.gallons_left = early"),
    ];
    breaks(&edits, &["ALLOCATION"], "Thrifty");
}

#[test]
fn every_other_zone_is_skipped() {
    breaks(
        &[("for zone in self._zones if", "for zone in self._zones[1::2] if")],
        &["SURVEY"],
        "Green",
    );
}

#[test]
fn every_other_zone_gets_no_allocation() {
    breaks(
        &[("= self._allocation(zone)", "= self._allocation(zone) if zone.id % 2 else 0")],
        &["ALLOCATION"],
        "Thrifty",
    );
}

#[test]
fn failed_and_working_sensors_change_places() {
    breaks(&[("if not zone.sensor_failed]", "if zone.sensor_failed]")], &["SURVEY"], "Green");
}

#[test]
fn a_failure_is_stored_as_its_opposite() {
    breaks(&[("zone.sensor_failed = True", "zone.sensor_failed = False")], &["SENSOR"], "Robust");
}

#[test]
fn watering_stops_while_the_zone_is_dry() {
    breaks(
        &[("if not self._is_dry(zone) or", "if self._is_dry(zone) or")],
        &["MOISTURE"],
        "Thrifty",
    );
}

#[test]
fn only_failed_valves_are_closed() {
    let edit = (
        "self._move_valves(zone, lambda valve: valve.close())",
        "[valve.close() for n, valve in self._valves[zone.id].items() if n not in zone.working_valves]",
    );
    breaks(
        &[edit, ("self._logbook = logbook", "self._logbook, self._valves = logbook, valves")],
        &["CLOSE", "MOISTURE"],
        "Thrifty",
    );
}

#[test]
fn only_failed_valves_are_opened() {
    breaks(&[("self._move_valves(zone, lambda valve: valve.open())", "pass")], &["OPEN"], "Green");
}

#[test]
fn the_critical_level_is_one_too_low() {
    breaks(
        &[("CRITICAL_PERCENT = 50", "CRITICAL_PERCENT = 49")],
        &["DRY", "MOISTURE", "ALLOCATION"],
        "Thrifty",
    );
}

#[test]
fn valves_stay_open_when_a_tiny_budget_runs_out_in_the_first_zone() {
    let close = "self._move_valves(zone, lambda valve: valve.close())";
    let faulty = format!(
        "if self._budget > 5 or zone is not self._dry[0] or zone.gallons_left > 0:\n                {close}"
    );
    // Until the next minute, open valves look like watering that goes on.
    let ran = breaks(&[(close, &faulty)], &["CLOSE", "MOISTURE"], "Thrifty");
    let expects_closing = |failure: &serde_json::Value| {
        failure["expected"][0].as_str().unwrap().ends_with(".close()")
    };
    assert!(ran.list("failures").iter().any(expects_closing));
}

#[test]
fn an_alert_that_never_comes_is_a_failure() {
    let ran = breaks(
        &[("self._operator.alert()", "pass")],
        &["LOG", "SENSOR", "VALVE", "SURVEY", "MOISTURE", "OPEN", "CLOSE"],
        "Robust",
    );
    assert!(
        ran.list("failures").iter().any(|failure| failure["expected"][0] == "operator.alert()")
    );
}
