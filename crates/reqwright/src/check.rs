//! `check`: what can be said of a model without running it.

use std::time::Duration;

use reqwright_engine::{Finding, Limits, Machine, Settings, explore};
use reqwright_model::{Diagnostic, MarkId, Members, Model, Role, Severity, Spelling};
use serde::Serialize;

use crate::{Conclusion, Project};

#[derive(Debug, Serialize)]
pub struct CheckResults {
    pub diagnostics: Vec<Message>,
    pub requirements: Vec<StatedRequirement>,
}

#[derive(Debug, Serialize)]
pub struct Message {
    pub severity: &'static str,
    pub code: &'static str,
    pub message: String,
    pub file: String,
    pub line: usize,
    pub column: usize,
    pub hint: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct StatedRequirement {
    pub id: String,
    pub text: String,
}

impl CheckResults {
    pub fn conclusion(&self) -> Conclusion {
        let usable = self.diagnostics.iter().all(|message| message.severity != "error");
        if usable { Conclusion::Holds } else { Conclusion::Unusable }
    }
}

impl Project {
    pub fn check(&self) -> CheckResults {
        let message = |diagnostic: &Diagnostic| {
            let position = self.sources.position(diagnostic.span);
            Message {
                severity: match diagnostic.severity {
                    Severity::Error => "error",
                    Severity::Warning => "warning",
                },
                code: diagnostic.code,
                message: diagnostic.message.clone(),
                file: self.sources.file(diagnostic.span.file).name.clone(),
                line: position.line,
                column: position.column,
                hint: diagnostic.hint.clone(),
            }
        };
        let stated = |(id, text): &(String, String)| StatedRequirement {
            id: id.clone(),
            text: text.clone(),
        };
        CheckResults {
            diagnostics: self.diagnostics.iter().map(message).collect(),
            requirements: self.requirements.iter().map(stated).collect(),
        }
    }
}

pub(crate) fn testability(model: &Model) -> Vec<Diagnostic> {
    [hidden_variables(model), impossible_branches(model)].concat()
}

/// Warns of the parts of scenarios that cannot happen, as far as a quick look can tell.
fn impossible_branches(model: &Model) -> Vec<Diagnostic> {
    const MAX_TRANSITIONS: u64 = 5_000;
    if !model.is_scripted() {
        return Vec::new();
    }
    let machine = Machine::new(model, &Settings::default());
    let limits = Limits {
        max_states: MAX_TRANSITIONS,
        max_transitions: MAX_TRANSITIONS,
        keep_going: true,
        max_time: Duration::from_secs(2),
        ..Limits::default()
    };
    // With more members of a deferred set, more might be reached.
    let is_fixed = model.carriers.iter().all(|it| matches!(it.members, Members::Named(_)));
    let explored =
        is_fixed.then(|| explore(&machine, &limits, &mut |_| {})).filter(|it| it.limits.is_empty());
    let impossible = machine.impossible_marks();
    let may_happen = |mark: MarkId| {
        !model.is_in_script(mark)
            || (!impossible.contains(&mark)
                && explored.as_ref().is_none_or(|it| it.reached[mark.index()]))
    };
    let warn = |finding: Finding| {
        Diagnostic::warning("impossible-branch", finding.span, finding.message).with_hint(
            "no calls and answers lead here; look at the conditions and types on the way",
        )
    };
    Finding::of_unreached(model, &Vec::from_iter(model.mark_ids().map(may_happen)))
        .into_iter()
        .map(warn)
        .collect()
}

/// Warns of variables that no result depends on, in a model that has requirements to test.
fn hidden_variables(model: &Model) -> Vec<Diagnostic> {
    let visible = model.visible_variables();
    let hidden = model.with_role(Role::State).filter(|variable| {
        !visible.contains(variable)
            && !model.is_derived(*variable)
            && !model.is_internal(*variable)
            && Some(*variable) != model.clock
    });
    let warn = |variable: reqwright_model::VarId| {
        let message = format!(
            "no result depends on `{}`, so no test can show an effect on it",
            model[variable].name
        );
        Diagnostic::warning("hidden-variable", model[variable].span, message).with_hint(match model
            .spelling
        {
            Spelling::Symbols => "add an operation that returns it",
            Spelling::Words => "add a query that shows it",
        })
    };
    hidden.filter(|_| !model.requirements.is_empty()).map(warn).collect()
}
