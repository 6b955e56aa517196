//! Name resolution and type inference.
//!
//! [`infer`] learns what each node of the syntax tree means, [`lower`] builds the typed tree from
//! that, [`rules`] checks what may be read and written where, and [`forms`] decides how variables
//! are shown. The first three also run on a faulty module, so one run reports errors of each kind.

mod forms;
mod infer;
mod lower;
mod requirements;
mod rules;
mod spelling;
mod target;

use std::collections::HashSet;

use crate::{Diagnostic, Model, Span, syntax};

pub struct Checked {
    /// Present when there is no error, and the tree has no `Invalid` node. The types of its
    /// variables carry a [`crate::Form`]; those of its expressions are all plain.
    pub model: Option<Model>,
    /// In source order.
    pub diagnostics: Vec<Diagnostic>,
}

pub fn check(module: &syntax::Module) -> Checked {
    let mut report = Report::default();
    let facts = infer::infer(module, &mut report);
    let lower::Lowered { model, incomplete } = lower::lower(module, facts, &mut report);
    rules::enforce(&model, &incomplete, &mut report);
    let mut model = (!report.failed).then(|| forms::assign(model));
    model.iter_mut().flat_map(Model::complete_script).for_each(|error| report.add(error));
    let model = model.filter(|_| !report.failed);
    Checked { model, diagnostics: report.into_diagnostics() }
}

#[derive(Default)]
struct Report {
    diagnostics: Vec<Diagnostic>,
    /// There is an error, of ours or of the reader's.
    failed: bool,
}

impl Report {
    fn add(&mut self, diagnostic: Diagnostic) {
        self.failed |= diagnostic.is_error();
        self.diagnostics.push(diagnostic);
    }

    fn duplicate(&mut self, name: &syntax::Name, first: Span) {
        let message = format!("`{}` is declared twice", name.text);
        let error = Diagnostic::error("duplicate-name", name.span, message);
        self.add(error.with_label(first, "first declared here"));
    }

    /// Offers the nearest known name as the error's hint, or else `advice`.
    fn unknown<'a>(
        &mut self,
        error: Diagnostic,
        name: &str,
        known: impl IntoIterator<Item = &'a str>,
        advice: &str,
    ) {
        // Each search compares with every known name, and nobody reads this far.
        const MOST_SEARCHES: usize = 200;
        let search = self.diagnostics.len() < MOST_SEARCHES;
        self.add(match search.then(|| crate::nearest_name(name, known)).flatten() {
            Some(nearest) => error.with_hint(format!("did you mean `{nearest}`?")),
            None => error.with_hint(advice),
        });
    }

    /// A reader that expands macros repeats their faults, which are reported once.
    fn into_diagnostics(mut self) -> Vec<Diagnostic> {
        let mut seen = HashSet::new();
        self.diagnostics.retain(|found| seen.insert((found.span, found.message.clone())));
        self.diagnostics.sort_by_key(|found| (found.span.file, found.span.start));
        self.diagnostics
    }
}
