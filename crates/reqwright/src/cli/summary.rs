//! What each command prints for people.

use reqwright::report::{
    Exploration, Failure, Finding, ObjectiveStatus, Outcome, Phase, RunResults, Status, Step,
    Verdict,
};
use reqwright::{CheckResults, Judgement, Remark, StoredSuite, Violation, counted, number};

use crate::terminal::{BAD, DOUBTFUL, GOOD, STRONG, plain, styled};

/// How many lines of one list are printed. The JSON and the report have them all.
const MOST_LINES: usize = 20;

fn shortened(mut lines: Vec<String>, noun: &str) -> Vec<String> {
    if lines.len() > MOST_LINES + 1 {
        let left_out = lines.len() - MOST_LINES;
        lines.splice(
            MOST_LINES / 2..lines.len() - MOST_LINES / 2,
            [format!("    … {} …", counted(left_out, &format!("more {noun}")))],
        );
    }
    lines
}

pub fn step(step: &Step) -> String {
    // What the system does stands under the call in which it does it.
    let (indent, arrow) = if step.outgoing.is_some() { ("    ", "←") } else { ("", "→") };
    plain(&match step.answer.as_str() {
        "" => format!("{indent}{}", step.call),
        answer => format!("{indent}{} {arrow} {answer}", step.call),
    })
}

fn numbered(steps: &[Step]) -> Vec<String> {
    shortened(
        steps.iter().zip(1..).map(|(it, number)| format!("{number:>5}. {}", step(it))).collect(),
        "step",
    )
}

pub fn bearing(requirements: &[String]) -> String {
    if requirements.is_empty() { String::new() } else { format!(" [{}]", requirements.join(", ")) }
}

fn notes(notes: &[String]) -> impl Iterator<Item = String> {
    notes.iter().map(|note| format!("note: {}", plain(note)))
}

fn verdict(verdict: Verdict) -> String {
    match verdict {
        Verdict::Passed => styled(GOOD, "PASSED"),
        Verdict::Failed => styled(BAD, "FAILED"),
        Verdict::Incomplete => styled(DOUBTFUL, "INCOMPLETE"),
    }
}

fn finding(finding: &Finding) -> String {
    let Finding { kind, message, location, requirements, steps, state } = finding;
    let heading = format!(
        "{}: {}:{}: {}{}",
        styled(BAD, kind),
        plain(&location.file),
        location.line,
        plain(message),
        bearing(requirements)
    );
    let state =
        shortened(state.iter().map(|line| format!("       {}", plain(line))).collect(), "variable");
    let place = (!state.is_empty())
        .then(|| format!("    in the {}state", if steps.is_empty() { "initial " } else { "" }));
    [heading]
        .into_iter()
        .chain(numbered(steps))
        .chain(place)
        .chain(state)
        .collect::<Vec<_>>()
        .join("\n")
}

fn findings(findings: &[Finding]) -> Vec<String> {
    shortened(findings.iter().map(finding).collect(), "finding")
}

pub fn check(results: &CheckResults) -> String {
    let warnings = counted(results.diagnostics.len(), "warning");
    format!(
        "{}: {}, {warnings}",
        styled(GOOD, "no errors"),
        counted(results.requirements.len(), "requirement")
    )
}

fn size(exploration: &Exploration) -> String {
    format!(
        "{}, {}",
        counted(exploration.states, "state"),
        counted(exploration.transitions, "transition")
    )
}

pub fn exploration(exploration: &Exploration) -> String {
    let outcome = match (exploration.findings.len(), exploration.complete) {
        (0, true) => styled(GOOD, "no findings"),
        (0, false) => styled(DOUBTFUL, "incomplete"),
        (count, _) => styled(BAD, counted(count, "finding")),
    };
    let extent = if exploration.complete { "all explored" } else { "so far" };
    let limits = exploration.limits.iter().map(|limit| format!("not complete: {}", plain(limit)));
    let mut lines = findings(&exploration.findings);
    lines.push(format!("{outcome}: {}, {extent}", size(exploration)));
    lines.extend(
        shortened(limits.collect(), "limit").into_iter().chain(notes(&exploration.assumptions)),
    );
    lines.join("\n")
}

pub fn suite(suite: &StoredSuite) -> String {
    let mut lines = Vec::new();
    for test in &suite.tests {
        lines.push(format!("{} {}", styled(STRONG, &test.id), plain(&test.purpose)));
        let phases = [
            (Phase::Preamble, "preamble"),
            (Phase::Body, "body"),
            (Phase::Observation, "observation"),
            (Phase::Postamble, "postamble"),
        ];
        for (phase, name) in phases {
            let steps = test.steps.iter().filter(|it| it.phase == Some(phase)).map(step);
            let steps = steps.chain(
                (phase == Phase::Postamble && test.ends_with_reset)
                    .then(|| "reset: no way back to the initial state was found".to_owned()),
            );
            let headings = std::iter::once(name).chain(std::iter::repeat(""));
            lines.extend(shortened(
                headings.zip(steps).map(|(name, it)| format!("    {name:<12} {it}")).collect(),
                "step",
            ));
        }
    }
    let with = |status| suite.objectives.iter().filter(move |objective| objective.status == status);
    for (status, word) in
        [(ObjectiveStatus::Infeasible, "infeasible"), (ObjectiveStatus::Unknown, "unknown")]
    {
        let line = |it: &reqwright::report::Objective| {
            format!(
                "{}: {} ({})",
                styled(DOUBTFUL, word),
                plain(&it.description),
                plain(it.reason.as_deref().unwrap_or_default())
            )
        };
        lines.extend(shortened(with(status).map(line).collect(), "objective"));
    }
    lines.extend(findings(&suite.findings).into_iter().chain(notes(&suite.assumptions)));
    let steps: usize = suite.tests.iter().map(|test| test.steps.len()).sum();
    let [covered, infeasible, unknown] =
        [ObjectiveStatus::Covered, ObjectiveStatus::Infeasible, ObjectiveStatus::Unknown]
            .map(|status| number(with(status).count()));
    lines.push(format!(
        "{} of {} in all; {}: {covered} covered, {infeasible} infeasible, {unknown} unknown",
        counted(suite.tests.len(), "test"),
        counted(steps, "step"),
        counted(suite.objectives.len(), "objective"),
    ));
    lines.join("\n")
}

fn failure(failure: &Failure) -> String {
    let mut lines = vec![format!(
        "{}{} {}",
        styled(BAD, &failure.id),
        bearing(&failure.requirements),
        plain(&failure.message)
    )];
    lines.extend(failure.given.iter().map(|given| format!("       given {}", plain(given))));
    lines.extend(numbered(&failure.steps));
    lines.extend(shortened(
        failure.position.iter().map(|it| format!("       in {}", plain(it))).collect(),
        "place",
    ));
    lines.extend(
        (!failure.goals.is_empty())
            .then(|| format!("       breaks {}", plain(&failure.goals.join(", ")))),
    );
    let detail = failure.detail.iter().flat_map(|detail| detail.lines());
    lines.extend(shortened(
        detail.map(|line| format!("       | {}", plain(line))).collect(),
        "line",
    ));
    lines.extend(
        (!failure.repeats)
            .then(|| "       It did not fail again when the same calls were repeated.".to_owned()),
    );
    lines.join("\n")
}

pub fn run(results: &RunResults) -> String {
    let mut lines = findings(&results.exploration.findings);
    lines.extend(shortened(results.failures.iter().map(failure).collect(), "failure"));
    let statuses = [
        (Status::Failed, "failed"),
        (Status::Partial, "partial"),
        (Status::Untested, "untested"),
        (Status::Untestable, "untestable"),
    ];
    let mut counts = Vec::new();
    for (status, word) in statuses {
        let with: Vec<_> = results
            .requirements
            .iter()
            .filter(|requirement| requirement.status == status)
            .collect();
        counts.extend((!with.is_empty()).then(|| format!(", {} {word}", with.len())));
        // After a failure, the reasons mostly point back at it.
        if results.verdict == Verdict::Failed && !with.is_empty() {
            let ids: Vec<_> =
                with.iter().take(MOST_LINES).map(|requirement| requirement.id.as_str()).collect();
            let style = if status == Status::Failed { BAD } else { DOUBTFUL };
            lines.push(format!(
                "{}: {}{}",
                styled(style, word),
                ids.join(", "),
                if with.len() > MOST_LINES { ", …" } else { "" }
            ));
        } else {
            let reasons = with
                .iter()
                .map(|it| format!("{} {}: {}", it.id, styled(DOUBTFUL, word), plain(&it.reason)));
            lines.extend(shortened(reasons.collect(), "requirement"));
        }
    }
    let unmet = results.goals.iter().filter(|goal| goal.status != Status::Passed).map(|goal| {
        let (style, word) =
            if goal.status == Status::Failed { (BAD, "failed") } else { (DOUBTFUL, "not shown") };
        format!("goal {} {}: {}", plain(&goal.id), styled(style, word), plain(&goal.reason))
    });
    lines.extend(shortened(unmet.collect(), "goal"));
    lines.extend(notes(&results.notes));
    let passed = results
        .requirements
        .iter()
        .filter(|requirement| requirement.status == Status::Passed)
        .count();
    let requirements = match results.requirements.len() {
        0 if !results.goals.is_empty() => {
            let met = results.goals.iter().filter(|goal| goal.status == Status::Passed).count();
            format!("{} of {} passed", number(met), counted(results.goals.len(), "goal"))
        }
        0 => "the model has no requirement tags".to_owned(),
        all => format!(
            "{} of {} passed{}",
            number(passed),
            counted(all, "requirement"),
            counts.concat()
        ),
    };
    let untraced = results.failures.iter().filter(|it| it.requirements.is_empty()).count();
    let requirements = match untraced {
        1.. if !results.requirements.is_empty() => {
            format!("{requirements}; {} traced to none", counted(untraced, "failure"))
        }
        _ => requirements,
    };
    let passed_tests = results.tests.iter().filter(|test| test.outcome == Outcome::Passed).count();
    lines.extend([
        format!("{} {}: {requirements}", verdict(results.verdict), plain(&results.model)),
        format!("  model   {}", size(&results.exploration)),
        format!(
            "  tests   {} of {} passed, then {} with seed {}",
            number(passed_tests),
            number(results.tests.len()),
            counted(results.walks.count, "walk"),
            results.seed
        ),
        format!("  target  {}, {}", plain(&results.target), counted(results.calls, "call")),
    ]);
    lines.join("\n")
}

pub fn violation(log: &str, violation: &Violation) -> String {
    format!(
        "{}: {log}:{}: {}{}",
        styled(BAD, "violation"),
        violation.line,
        plain(&violation.message),
        bearing(&violation.requirements)
    )
}

pub fn judgement(log: &str, judgement: &Judgement) -> String {
    let remarks = |word: &str, remarks: &[Remark]| {
        let line = |remark: &Remark| {
            format!("{}: {log}:{}: {}", styled(DOUBTFUL, word), remark.line, plain(&remark.message))
        };
        shortened(remarks.iter().map(line).collect(), "line")
    };
    let mut lines =
        [remarks("not judged", &judgement.unjudged), remarks("warning", &judgement.warnings)]
            .concat();
    lines.extend(notes(&judgement.assumptions));
    lines.extend(
        (judgement.judged == 0).then(|| "note: no event of the model was judged".to_owned()),
    );
    lines.push(format!(
        "{}: {} judged, {} ignored, {}, {} not judged",
        verdict(judgement.verdict),
        counted(judgement.judged, "event"),
        judgement.ignored,
        counted(judgement.violation_count, "violation"),
        counted(judgement.unjudged_count, "line"),
    ));
    lines.join("\n")
}
