//! Name resolution and type inference.
//!
//! [`infer`] learns what each node of the syntax tree means, [`structure`] checks where statements
//! stand, [`lower`] builds the typed tree, [`rules`] checks what may be read and written where, and
//! [`forms`] decides how variables are shown. All but the last also run on a faulty module, so one
//! run reports errors of each kind. Where sequences and maps are types of their own, lowering needs
//! sound types, and the forms are known without a search.

mod cycles;
mod forms;
mod infer;
mod lower;
mod requirements;
mod rules;
mod spelling;
mod structure;
mod target;

use std::collections::{HashMap, HashSet};

use crate::{Diagnostic, Model, Span, Spelling, syntax};

/// How deep the use of a definition may stand, counting through the definitions around it.
const MOST_DEPTH: usize = 1_000;

pub struct Checked {
    /// Present when there is no error, and the tree has no `Invalid` node. The types of its
    /// variables carry a [`crate::Form`]; those of its expressions may be plain.
    pub model: Option<Model>,
    /// In source order.
    pub diagnostics: Vec<Diagnostic>,
}

pub fn check(module: &syntax::Module) -> Checked {
    let mut report = Report::default();
    let model = typed_model(module, &mut report);
    Checked { model, diagnostics: report.into_diagnostics() }
}

fn typed_model(module: &syntax::Module, report: &mut Report) -> Option<Model> {
    let in_words = module.spelling == Spelling::Words;
    let facts = infer::infer(module, report);
    structure::enforce(module, report);
    if in_words && report.failed {
        return None;
    }
    // A reader that gives up leaves only the requirements.
    if in_words
        && !(module.operations.is_empty()
            && module.scenarios.is_empty()
            && module.definitions.is_empty())
    {
        facts.requirements.warn_of_untraced(report);
    }
    let lower::Lowered { model, incomplete, conditions } = lower::lower(module, facts, report);
    rules::enforce(&model, &incomplete, report);
    let mut model =
        (!report.failed).then(|| if in_words { model } else { forms::assign(model) })?;
    model.complete_script().into_iter().for_each(|error| report.add(error));
    model.add_probes(conditions);
    (!report.failed).then_some(model)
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

    fn duplicates<'a>(&mut self, names: impl IntoIterator<Item = &'a syntax::Name>) {
        let mut first_spans = HashMap::new();
        for name in names {
            match first_spans.get(&name.text) {
                Some(&first) => self.duplicate(name, first),
                None => _ = first_spans.insert(&name.text, name.span),
            }
        }
    }

    /// Only the first is reported, since the others mostly follow from it.
    fn limit(&mut self, error: Diagnostic) {
        if self.diagnostics.iter().all(|found| found.code != error.code) {
            self.add(error);
        }
    }

    fn too_deep(&mut self, span: Span) {
        let message = format!("with what it uses, this is more than {MOST_DEPTH} levels deep");
        self.limit(Diagnostic::error("too-deep", span, message).with_hint("make it flatter"));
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
