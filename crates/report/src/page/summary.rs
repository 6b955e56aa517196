//! The verdict in one sentence, and the counts behind it.

use super::wording::{counted, number};
use crate::{RunResults, Status, Verdict};

/// How many requirements have each status that occurs.
pub fn tally(results: &RunResults) -> Vec<(Status, usize)> {
    [Status::Passed, Status::Failed, Status::Partial, Status::Untested, Status::Untestable]
        .into_iter()
        .map(|status| (status, having(results, status)))
        .filter(|&(_, count)| count > 0)
        .collect()
}

pub fn sentence(results: &RunResults) -> String {
    let total = results.requirements.len();
    let passed = having(results, Status::Passed);
    let out_of_total = |count| format!("{} of {}", number(count), counted(total, "requirement"));
    let no_fault = "No fault was found in the implementation";
    match results.verdict {
        Verdict::Failed => match having(results, Status::Failed) {
            0 => format!("{}.", faults(results)),
            failed => format!("{}, and {} failed.", faults(results), out_of_total(failed)),
        },
        _ if total == 0 => format!("{no_fault}, but the model names no requirements."),
        _ if passed < total => {
            format!("{no_fault}, but {} did not pass.", out_of_total(total - passed))
        }
        Verdict::Incomplete => format!("{no_fault}, but the evidence is not complete."),
        Verdict::Passed if total == 1 => format!("{no_fault}, and its one requirement passed."),
        Verdict::Passed => format!("{no_fault}, and all {} requirements passed.", number(total)),
    }
}

fn faults(results: &RunResults) -> String {
    let found = match (results.failures.len(), results.exploration.findings.len()) {
        (0, 0) => "a fault".to_owned(),
        (failures, 0) => format!("{} in the implementation", counted(failures, "fault")),
        (0, findings) => format!("{} in the model", counted(findings, "fault")),
        (failures, findings) => format!(
            "{} in the implementation and {} in the model",
            counted(failures, "fault"),
            number(findings)
        ),
    };
    format!("The run found {found}")
}

fn having(results: &RunResults, status: Status) -> usize {
    results.requirements.iter().filter(|requirement| requirement.status == status).count()
}
