//! A passing, a failing and an incomplete run. Requirements and regions come from the example's
//! tags.

use std::ops::Range;

use reqwright_report::*;

const FILE: &str = "Scheduler.mch";
const MODEL: &str = include_str!("../../../../examples/scheduler/Scheduler.mch");

/// For REQ4 onwards: the preamble, the body, and the processes that `status` then lists.
const PLANS: [(&str, &str, &str); 17] = [
    ("", "create(p1) OK", "p1||||"),
    (
        "create(p1) create(p2) create(p3) create(p4) create(p5) create(p6)",
        "create(p1) MemoryFull",
        "p1, p2, p3, p4, p5, p6||||",
    ),
    ("create(p1)", "create(p1) AlreadyExists", "p1||||"),
    ("create(p1)", "delete(p1) OK", "||||p1"),
    ("", "delete(p1) UnknownProcess", "||||"),
    ("create(p1) admit(p1)", "delete(p1) BusyProcess", "||p1||"),
    ("create(p1) admit(p1) swap()", "admit(p1) OK", "||p1||"),
    ("create(p1)", "admit(p1) OK", "||p1||"),
    ("", "admit(p1) UnknownProcess", "||||"),
    ("create(p1) admit(p1)", "admit(p1) BusyProcess", "||p1||"),
    ("create(p1) admit(p1) create(p2) admit(p2)", "swap() ", "||p2|p1|"),
    ("create(p1) admit(p1)", "swap() ", "|||p1|"),
    ("", "swap() ", "||||"),
    ("create(p1) admit(p1)", "interrupt(p1) OK", "||p1||"),
    ("", "interrupt(p1) UnknownProcess", "||||"),
    ("create(p1)", "interrupt(p1) NoActiveProcess", "p1||||"),
    ("", "create(p1) OK", "p1||||"),
];

pub fn passing() -> RunResults {
    let mut tests: Vec<_> = (1..=PLANS.len()).map(|number| test(number, number + 3)).collect();
    tests.extend([(18, 10), (19, 17)].map(|(n, req)| Test { in_suite: false, ..test(n, req) }));
    let operations = ["create", "delete", "admit", "swap", "interrupt", "status"];
    RunResults {
        goals: Vec::new(),
        scenarios: Vec::new(),
        format: RESULTS_FORMAT,
        tool_version: "0.1.0".into(),
        model: FILE.into(),
        description: Some("A process scheduler for one processor, after Gupta's thesis.".into()),
        model_hash: "9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08".into(),
        target: "python:scheduler.py:Scheduler".into(),
        seed: 7,
        verdict: Verdict::Passed,
        calls: 10_412,
        requirements: (1..=20).map(|number| requirement(number, &tests)).collect(),
        failures: vec![],
        walks: Walks { count: 12, calls: 9_600 },
        objectives: (4..=20).map(objective).collect(),
        tests,
        exploration: Exploration {
            states: 22_846,
            transitions: 612_370,
            complete: true,
            limits: vec![],
            assumptions: vec!["PID has 6 elements".into()],
            findings: vec![],
        },
        bindings: Vec::from(operations.map(|name| Binding {
            operation: name.into(),
            method: format!("Scheduler.{name}"),
            reason: "the names match".into(),
        })),
        untested_refusals: vec![Refusal {
            operation: "create".into(),
            precondition: "pid : PID".into(),
            location: location(4),
        }],
        notes: vec!["The results hold for six process identifiers.".into()],
        sources: vec![Source {
            file: FILE.into(),
            text: MODEL.into(),
            regions: (1..=20).map(|number| region(number, Shade::Covered)).collect(),
        }],
    }
}

pub fn incomplete() -> RunResults {
    let mut results = passing();
    results.verdict = Verdict::Incomplete;
    results.exploration.complete = false;
    results.exploration.limits.push("stopped at the limit of 20,000 states".into());
    results.notes.push("Exploring stopped at the limit of 20,000 states.".into());
    let gaps = [
        (5, Status::Untested, Shade::Uncovered, "No test reached it within the limit of states."),
        (10, Status::Partial, Shade::Covered, "Only one of its two branches was seen."),
        (16, Status::Untestable, Shade::Infeasible, "No query shows its effect."),
    ];
    for (number, status, shade, reason) in gaps {
        judge(&mut results, number, status, shade, reason);
    }
    results.tests[1].outcome = Outcome::Inconclusive;
    results.tests[1].reason = Some("It met the limit of calls before its body.".into());
    for (index, status, reason) in [
        (1, ObjectiveStatus::Unknown, "The limit of 20,000 states was hit."),
        (12, ObjectiveStatus::Infeasible, "Its guard is false in every state."),
    ] {
        let objective = &mut results.objectives[index];
        (objective.status, objective.reason, objective.tests) =
            (status, Some(reason.into()), vec![]);
    }
    results
}

pub fn failing() -> RunResults {
    let mut results = incomplete();
    results.verdict = Verdict::Failed;
    results.failures = vec![mismatch(), exception()];
    for (number, failure) in [(14, "F1"), (7, "F2")] {
        judge(&mut results, number, Status::Failed, Shade::Failed, "The implementation differs.");
        results.requirements[number - 1].failures.push(failure.into());
    }
    results.tests[10].outcome = Outcome::Failed;
    results.tests[10].failure = Some("F1".into());
    results.exploration.findings.push(Finding {
        kind: "invariant".into(),
        message: "`admit` breaks the invariant".into(),
        location: location(2),
        requirements: vec!["REQ2".into()],
        steps: calls("create(p1) admit(p1)", None),
        state: vec!["state = {p1 ↦ Ready}".into()],
    });
    results
}

pub fn step(call: &str, answer: &str, phase: Option<Phase>) -> Step {
    Step {
        outgoing: None,
        operation: call.split('(').next().unwrap().into(),
        arguments: Default::default(),
        results: Default::default(),
        call: call.into(),
        answer: answer.into(),
        phase,
    }
}

fn mismatch() -> Failure {
    let mut steps = calls("create(p1) admit(p1) create(p2) admit(p2) swap()", None);
    steps.push(step("status()", &status("|p1|p2||"), None));
    let difference = |result: &str, expected: &str, actual: &str| Difference {
        result: result.into(),
        expected: expected.into(),
        actual: actual.into(),
    };
    Failure {
        goals: Vec::new(),
        position: Vec::new(),
        id: "F1".into(),
        kind: "mismatch".into(),
        message: "after `swap()`, `status()` gives an answer that the model does not allow".into(),
        given: vec![],
        steps,
        blamed_step: Some(4),
        expected: vec![status("||p2|p1|")],
        actual: status("|p1|p2||"),
        differences: vec![difference("ready", "{}", "{p1}"), difference("waiting", "{p1}", "{}")],
        detail: None,
        requirements: vec!["REQ14".into()],
        location: Some(location(14)),
        test: Some("T11".into()),
        found_after_calls: 84,
        repeats: true,
    }
}

fn exception() -> Failure {
    let traceback = "Traceback (most recent call last):\n  \
        File \"scheduler.py\", line 69, in delete\n    del self._states[pid]\nKeyError: 'p1'";
    Failure {
        goals: Vec::new(),
        position: Vec::new(),
        id: "F2".into(),
        kind: "exception".into(),
        message: "`delete(p1)` raised `KeyError`".into(),
        given: vec!["capacity = 6".into()],
        steps: calls(&"create(p1) delete(p1) ".repeat(20), None),
        blamed_step: Some(39),
        expected: vec!["OK".into(), "UnknownProcess".into()],
        actual: "KeyError: 'p1'".into(),
        differences: vec![],
        detail: Some(traceback.into()),
        requirements: vec!["REQ7".into()],
        location: Some(location(7)),
        test: None,
        found_after_calls: 3_207,
        repeats: false,
    }
}

fn judge(results: &mut RunResults, number: usize, status: Status, shade: Shade, reason: &str) {
    let requirement = &mut results.requirements[number - 1];
    (requirement.status, requirement.reason) = (status, reason.into());
    results.sources[0].regions[number - 1] = region(number, shade);
}

fn requirement(number: usize, tests: &[Test]) -> Requirement {
    let id = format!("REQ{number}");
    let kind = match number {
        1 | 2 => RequirementKind::Invariant,
        3 => RequirementKind::Initialisation,
        _ => RequirementKind::Operation,
    };
    let tests = tests.iter().filter(|test| number <= 3 || test.requirements.contains(&id));
    Requirement {
        text: description(number),
        status: Status::Passed,
        reason: "Each branch was taken, and its effect observed.".into(),
        kinds: vec![kind],
        tests: tests.map(|test| test.id.clone()).collect(),
        failures: vec![],
        locations: vec![location(number)],
        id,
    }
}

fn test(number: usize, requirement: usize) -> Test {
    let (preamble, body, listed) = PLANS[requirement - 4];
    let (call, answer) = body.split_once(' ').unwrap();
    let mut steps = calls(preamble, Some(Phase::Preamble));
    steps.push(step(call, answer, Some(Phase::Body)));
    steps.push(step("status()", &status(listed), Some(Phase::Observation)));
    Test {
        id: format!("T{number}"),
        purpose: description(requirement),
        in_suite: true,
        requirements: vec![format!("REQ{requirement}")],
        outcome: Outcome::Passed,
        reason: None,
        failure: None,
        given: vec![],
        steps,
        ends_with_reset: listed != "||||",
    }
}

fn objective(requirement: usize) -> Objective {
    Objective {
        id: format!("requirement:REQ{requirement}"),
        description: format!("Take the branch of REQ{requirement}"),
        status: ObjectiveStatus::Covered,
        reason: None,
        tests: vec![format!("T{}", requirement - 3)],
        location: location(requirement),
    }
}

fn calls(calls: &str, phase: Option<Phase>) -> Vec<Step> {
    let answer = |call| if call == "swap()" { "" } else { "OK" };
    calls.split_whitespace().map(|call| step(call, answer(call), phase)).collect()
}

fn status(listed: &str) -> String {
    let names = ["created", "ready", "running", "waiting", "terminated"];
    let sets = names.iter().zip(listed.split('|')).map(|(name, set)| format!("{name} = {{{set}}}"));
    sets.collect::<Vec<_>>().join(", ")
}

fn description_range(requirement: usize) -> Range<usize> {
    let tag = find_from(0, &format!("REQ: REQ{requirement} "));
    find_from(tag, "/*?") + 3..find_from(tag, "?*/")
}

fn description(requirement: usize) -> String {
    MODEL[description_range(requirement)].split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The line of code after the requirement's description.
fn region(requirement: usize, shade: Shade) -> Region {
    let start = find_from(description_range(requirement).end, "\n") + 1;
    let was_reached = matches!(shade, Shade::Covered | Shade::Failed);
    let hits = if was_reached { 9_000 / requirement as u64 } else { 0 };
    Region { start, end: find_from(start, "\n"), shade, hits }
}

fn location(requirement: usize) -> Location {
    let start = region(requirement, Shade::Covered).start;
    Location { file: FILE.into(), line: MODEL[..start].lines().count() + 1 }
}

fn find_from(start: usize, text: &str) -> usize {
    start + MODEL[start..].find(text).unwrap()
}
