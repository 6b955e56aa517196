//! `explore`: model checking.

use reqwright_engine::{self as engine, Limit, Limits};
use reqwright_report::{Exploration, Finding};

use crate::{Conclusion, Progress, Session, counted};

impl Conclusion {
    pub fn of_exploration(exploration: &Exploration) -> Conclusion {
        Conclusion::of(!exploration.findings.is_empty(), exploration.complete)
    }
}

impl Session<'_> {
    pub fn explore(&self, limits: &Limits, progress: Progress) -> Exploration {
        self.present_exploration(&self.run_explorer(limits, progress))
    }

    pub(crate) fn run_explorer(&self, limits: &Limits, progress: Progress) -> engine::Exploration {
        engine::explore(&self.machine, limits, &mut |done| {
            progress(&|| {
                let (states, transitions) =
                    (counted(done.states, "state"), counted(done.transitions, "transition"));
                format!("exploring: {states}, {transitions}, {} to go", done.states - done.expanded)
            });
        })
    }

    pub(crate) fn present_exploration(&self, exploration: &engine::Exploration) -> Exploration {
        let finding = |finding: &engine::Finding| Finding {
            kind: finding.kind.name().to_owned(),
            message: finding.message.clone(),
            location: self.project.location(finding.span),
            requirements: self.requirement_names(&finding.requirements),
            steps: self.model_steps(&finding.steps),
            state: finding.state.iter().flat_map(|state| self.machine.show_state(state)).collect(),
        };
        Exploration {
            states: exploration.states,
            transitions: exploration.transitions,
            complete: exploration.limits.is_empty(),
            limits: exploration.limits.iter().map(|limit| self.describe_limit(limit)).collect(),
            assumptions: self.assumptions(),
            findings: exploration.findings.iter().map(finding).collect(),
        }
    }

    pub(crate) fn describe_limit(&self, limit: &Limit) -> String {
        match limit {
            Limit::States(most) => {
                format!("the limit of {} was hit (`--max-states`)", counted(*most, "state"))
            }
            Limit::Transitions(most) => {
                format!("the limit of {} was hit (`--max-states`)", counted(*most, "transition"))
            }
            Limit::Time(most) => format!("the limit of {most:?} was hit (`--max-time`)"),
            Limit::Memory(most) => {
                format!("the limit of {} MB was hit (`--max-memory`)", most >> 20)
            }
            Limit::FirstFinding => {
                "it stopped at the first finding (`--keep-going` goes on)".to_owned()
            }
            Limit::Effort => "the directed search gave up".to_owned(),
            Limit::Trouble(trouble) => self.describe(trouble),
        }
    }
}
