//! `check`: what can be said of a model without running it.

use reqwright_model::{Diagnostic, Model, Role, Severity};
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

/// Warns of variables that no result depends on, in a model that has requirements to test.
pub(crate) fn testability(model: &Model) -> Vec<Diagnostic> {
    let visible = model.visible_variables();
    let hidden = model
        .with_role(Role::State)
        .filter(|variable| !visible.contains(variable) && !model.is_derived(*variable));
    let warn = |variable: reqwright_model::VarId| {
        let message = format!(
            "no result depends on `{}`, so no test can show an effect on it",
            model[variable].name
        );
        Diagnostic::warning("hidden-variable", model[variable].span, message)
            .with_hint("add an operation that returns it")
    };
    hidden.filter(|_| !model.requirements.is_empty()).map(warn).collect()
}
