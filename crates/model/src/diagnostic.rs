//! The one type through which every located message is drawn.

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

use crate::{Sources, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Error,
    Warning,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    /// A stable name in kebab case, such as `unknown-name`.
    pub code: &'static str,
    /// One lowercase line, with the user's names in backticks.
    pub message: String,
    pub span: Span,
    /// Other places in the same file that explain this one.
    pub labels: Vec<(Span, String)>,
    pub hint: Option<String>,
}

impl Diagnostic {
    pub fn error(code: &'static str, span: Span, message: impl Into<String>) -> Self {
        let message = message.into();
        Self { severity: Severity::Error, code, message, span, labels: Vec::new(), hint: None }
    }

    pub fn warning(code: &'static str, span: Span, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(code, span, message) }
    }

    pub fn with_label(mut self, span: Span, label: impl Into<String>) -> Self {
        self.labels.push((span, label.into()));
        self
    }

    pub fn with_hint(mut self, hint: impl Into<String>) -> Self {
        self.hint = Some(hint.into());
        self
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    pub fn render(&self, sources: &Sources, colour: bool) -> String {
        let file = sources.file(self.span.file);
        let labels = self.labels.iter().filter(|(span, _)| span.file == self.span.file);
        let snippet = Snippet::source(&file.text)
            .path(&file.name)
            .annotation(AnnotationKind::Primary.span(self.span.range()))
            .annotations(
                labels.map(|(span, text)| AnnotationKind::Context.span(span.range()).label(text)),
            );
        let level = if self.is_error() { Level::ERROR } else { Level::WARNING };
        let group = level
            .primary_title(&self.message)
            .id(self.code)
            .element(snippet)
            .elements(self.hint.iter().map(|hint| Level::HELP.message(hint)));
        let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
        renderer.render(&[group])
    }
}

/// The known name that `name` most likely misspells.
pub fn nearest_name<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let name = name.to_lowercase();
    let allowed = name.chars().count().div_ceil(3).min(name.chars().count().saturating_sub(1));
    known
        .into_iter()
        .map(|other| (strsim::osa_distance(&name, &other.to_lowercase()), other))
        .filter(|&(distance, _)| distance <= allowed)
        .min()
        .map(|(_, other)| other)
}
