//! Reads typed text beside the model, with the model's own reader.

use reqwright_model::syntax::{DefinitionKind, Expr, Module, Step, StmtKind};
use reqwright_model::{Diagnostic, Sources, Span, Spelling};

use crate::project::read_req;
use crate::{Error, Project};

/// The name of the declaration that holds the text in a `.req` model.
const HOLDER: &str = "typed__at__the__prompt";

/// Where the end of the typed text lies in the sources that were read.
pub struct Window {
    pub typed: String,
    pub span: Span,
    /// How much of the text comes before that.
    skipped: usize,
}

impl Window {
    pub fn holds(&self, span: Span) -> bool {
        span.file == self.span.file && span.end >= self.span.start
    }

    /// Points into the typed text, and at all of it for a place in the model.
    pub fn error(&self, diagnostic: &Diagnostic) -> Error {
        let mut sources = Sources::default();
        let file = sources.add("input", &self.typed);
        let text = &sources.file(file).text;
        let shift = |at: u32| {
            text.floor_char_boundary(at.saturating_sub(self.span.start) as usize + self.skipped)
        };
        let moved = |span: Span| match self.holds(span) {
            true => Span::new(file, shift(span.start)..shift(span.end)),
            false => Span::new(file, 0..text.len()),
        };
        let labels = diagnostic.labels.iter().filter(|(span, _)| self.holds(*span));
        let labels = labels.map(|(span, label)| (moved(*span), label.clone())).collect();
        let shown = Diagnostic { span: moved(diagnostic.span), labels, ..diagnostic.clone() };
        let drawn = shown.render(&sources, false);
        Error { message: shown.message, detail: drawn.split_once('\n').map(|it| it.1.to_owned()) }
    }

    pub fn refuse_errors(&self, diagnostics: &[Diagnostic]) -> Result<(), Error> {
        diagnostics.iter().find(|it| it.is_error()).map_or(Ok(()), |it| Err(self.error(it)))
    }
}

impl Project {
    /// The model's tree, and the expression.
    pub(super) fn read_expression(&self, text: &str) -> Result<(Module, Expr, Window), Error> {
        if self.model()?.spelling == Spelling::Symbols {
            return self.read_b(text, 0);
        }
        let (mut module, window) = self.read_added(&format!("const {HOLDER} = "), text, "")?;
        let held = module.definitions.extract_if(.., |it| it.name.text == HOLDER).next();
        match held.map(|definition| definition.kind) {
            Some(DefinitionKind::Const { value, .. }) => Ok((module, value, window)),
            _ => Err(Error::new(format!("`{text}` is not an expression"))),
        }
    }

    /// The model's tree, with a further scenario that is this one step.
    pub(super) fn read_step(&self, text: &str) -> Result<(Module, Step, Window), Error> {
        let (module, window) = self.read_added(&format!("scenario {HOLDER} {{\n"), text, "\n}")?;
        let held = module.scenarios.iter().find(|it| it.name.text == HOLDER);
        if let Some(StmtKind::Block(statements)) = held.map(|scenario| &scenario.body.kind)
            && let [statement] = &statements[..]
            && let StmtKind::Step(step) = &statement.kind
        {
            let step = (**step).clone();
            return Ok((module, step, window));
        }
        Err(Error::new(format!("`{text}` is not one step")))
    }

    /// Reads a `.req` model with the text at its end, between these.
    fn read_added(&self, before: &str, text: &str, after: &str) -> Result<(Module, Window), Error> {
        let (mut sources, root) =
            (self.sources.clone(), self.sources.file(self.model()?.span.file));
        let start = format!("{}\n{before}", root.text);
        let file = sources.add(&root.name, &format!("{start}{text}{after}"));
        let (module, diagnostics) = read_req(&mut sources, file);
        let span = Span::new(file, start.len()..start.len() + text.len());
        let window = Window { typed: text.to_owned(), span, skipped: 0 };
        window.refuse_errors(&diagnostics)?;
        Ok((module, window))
    }

    /// The machine's tree, and the formula that the text is from this offset on.
    pub(super) fn read_b(&self, text: &str, from: usize) -> Result<(Module, Expr, Window), Error> {
        let (mut sources, machine) = (self.sources.clone(), self.model()?.span.file);
        let typed = sources.add("input", &text[from..]);
        let (module, formula, diagnostics) =
            reqwright_reader_b::read_with_formula(&sources, machine, typed, &self.options.for_b());
        let span = Span::new(typed, 0..text.len() - from);
        let window = Window { typed: text.to_owned(), span, skipped: from };
        window.refuse_errors(&diagnostics)?;
        Ok((module, formula.ok_or_else(|| Error::new(format!("`{text}` cannot be read")))?, window))
    }
}
