//! How much of each scenario the run has covered.

use std::collections::{HashMap, HashSet};

use crate::{ObjectiveStatus, RunResults, Scenario};

pub struct Coverage<'a> {
    pub scenario: &'a Scenario,
    pub met: usize,
    /// Those that have objectives, starting with the ones that need attention.
    pub groups: Vec<Group<'a>>,
}

pub struct Group<'a> {
    pub words: &'static str,
    /// The CSS class.
    pub tone: &'static str,
    pub objectives: Vec<&'a str>,
}

const NOT_MET: (&str, &str) = ("not met", "uncovered");
const UNKNOWN: (&str, &str) = ("unknown", "unknown");
const INFEASIBLE: (&str, &str) = ("infeasible", "infeasible");
const MET: (&str, &str) = ("met", "covered");

pub fn coverage<'a>(results: &'a RunResults) -> Vec<Coverage<'a>> {
    let statuses: HashMap<_, _> = results.objectives.iter().map(|it| (&it.id, it.status)).collect();
    let cover = |scenario: &'a Scenario| {
        let Scenario { objectives, met, .. } = scenario;
        let met: HashSet<_> = met.iter().collect();
        let standing = |id: &String| match statuses.get(id) {
            _ if met.contains(id) => MET,
            Some(ObjectiveStatus::Infeasible) => INFEASIBLE,
            Some(ObjectiveStatus::Covered) => NOT_MET,
            Some(ObjectiveStatus::Unknown) | None => UNKNOWN,
        };
        let having = |wanted| objectives.iter().filter(move |id| standing(id) == wanted);
        let groups = [NOT_MET, UNKNOWN, INFEASIBLE, MET].map(|(words, tone)| Group {
            words,
            tone,
            objectives: having((words, tone)).map(String::as_str).collect(),
        });
        let groups = groups.into_iter().filter(|group| !group.objectives.is_empty()).collect();
        Coverage { scenario, met: having(MET).count(), groups }
    };
    results.scenarios.iter().map(cover).collect()
}
