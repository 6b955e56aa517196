//! A made-up run of a model with goals, scenarios and actors.

use reqwright_report::*;

use super::{failing, step};

fn texts(texts: &[&str]) -> Vec<String> {
    texts.iter().map(|&text| text.to_owned()).collect()
}

fn parts(ids: &[&str]) -> Vec<Refinement> {
    texts(ids).into_iter().map(Refinement::Part).collect()
}

fn somewhere() -> Location {
    Location { file: "Scheduler.mch".into(), line: 12 }
}

fn goal(id: &str, text: &str, status: Status, parts: Refinement) -> Goal {
    let reason = "It is as good as its parts.".into();
    Goal {
        id: id.into(),
        text: text.into(),
        status,
        reason,
        parts: Some(parts),
        location: somewhere(),
    }
}

/// A call with a dot is a request if it has an answer, and otherwise a signal.
fn story(lines: &[&str]) -> Vec<Step> {
    let read = |line: &&str| {
        let (call, answer) = line.split_once(" -> ").unwrap_or((line, ""));
        let mut step = step(call, answer, None);
        if let Some((_, method)) = call.split_once('.') {
            step.operation = format!("{}.{method}", call.split(['(', '.']).next().unwrap());
            step.outgoing =
                Some(if answer.is_empty() { Outgoing::Signal } else { Outgoing::Request });
        }
        step
    };
    lines.iter().map(read).collect()
}

fn goals() -> Vec<Goal> {
    use Refinement::{All, Any};
    let either = [vec![All(parts(&["REQ4", "Read"]))], parts(&["REQ5"])].concat();
    vec![
        goal("Sense", "Know how dry each zone is", Status::Passed, Any(either)),
        goal(
            "Crops",
            "Crops get the water that they need",
            Status::Failed,
            All(parts(&["Sense", "Thrift", "Irrigate"])),
        ),
        goal(
            "Thrift",
            "No water is wasted",
            Status::Failed,
            All(parts(&["REQ14", "REQ10", "Sense", "REQ16"])),
        ),
    ]
}

fn scenarios(objectives: &[Objective]) -> Vec<Scenario> {
    let ids: Vec<_> = objectives.iter().map(|it| it.id.clone()).collect();
    let irrigate = Scenario {
        name: "Irrigate".into(),
        description: Some("A cycle reads each zone, and waters those that are dry.".into()),
        status: Status::Failed,
        reason: "The implementation left it.".into(),
        objectives: ids[..14].to_vec(),
        met: ids[2..12].to_vec(),
        failures: texts(&["F1", "F2"]),
        location: somewhere(),
    };
    let read = Scenario {
        name: "Read".into(),
        description: None,
        status: Status::Passed,
        reason: "Each of its objectives was met.".into(),
        objectives: ids[14..].to_vec(),
        met: ids[14..].to_vec(),
        failures: vec![],
        location: somewhere(),
    };
    vec![irrigate, read]
}

pub fn irrigation() -> RunResults {
    let mut results = failing();
    let cycle = [
        "clock.time() -> 0",
        "start_cycle() -> true",
        "sensor(North).read() -> Level(12)",
        "operator.alert(East)",
        "minute()",
        "valve(North, 1).open() -> ok",
    ];
    let failure = |id: &str, kind: &str, steps: &[&str], expected: &[&str], actual: &str| Failure {
        id: id.into(),
        kind: kind.into(),
        message: format!("`minute()` ends in a fault of the kind {kind}"),
        steps: story(steps),
        blamed_step: Some(steps.len() - 1),
        expected: texts(expected),
        actual: actual.into(),
        differences: vec![],
        goals: texts(&["Crops", "Thrift"]),
        position: texts(&["Irrigate, line 31", "Water(North), line 40"]),
        ..results.failures[0].clone()
    };
    let closing = ["valve(North, 1).close()", "valve(North, 2).close()"];
    results.failures = vec![
        failure("F1", "unexpected", &cycle, &closing, "valve(North, 1).open()"),
        failure("F2", "missing", &cycle[1..3], &["sensor(East).read()"], "return"),
        failure("F3", "violation", &cycle[1..5], &[], ""),
    ];
    results.tests[0].steps = story(&[&cycle[..], &["sensor(West).read() -> Failed"; 20]].concat());
    results.tests[1].steps = story(&cycle[4..].repeat(30));
    results.requirements[3].kinds = vec![RequirementKind::Scenario];
    RunResults { goals: goals(), scenarios: scenarios(&results.objectives), ..results }
}

/// Goals with four parts each, many of them shared.
pub fn many_goals(count: usize) -> RunResults {
    let one = |at: usize| {
        let ids = [at * 3 + 1, at * 3 + 2, at * 3 + 3, at * 7 + 5].map(|part| match part {
            _ if part < count => format!("G{part}"),
            _ => format!("REQ{}", part % 20 + 1),
        });
        let parts = ids.map(Refinement::Part).to_vec();
        let parts = if at % 4 == 1 { Refinement::Any(parts) } else { Refinement::All(parts) };
        goal(&format!("G{at}"), "Something that the farm needs", Status::Partial, parts)
    };
    RunResults { goals: (0..count).map(one).collect(), ..irrigation() }
}
