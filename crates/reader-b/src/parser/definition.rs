//! Definitions, whose bodies are tried both as a formula and as a substitution.

use reqwright_model::Diagnostic;

use super::machine::ONE_FILE;
use super::{Failed, Parsed, Parser};
use crate::ast::Definition;
use crate::lexer::Kind;
use crate::unsupported;

/// One reading of a body.
struct Attempt<T> {
    body: Option<T>,
    end: usize,
    errors: Vec<Diagnostic>,
}

impl<T> Attempt<T> {
    /// How far it got before the first error. The lexer's errors stop every reading alike.
    fn reach(&self) -> u32 {
        self.errors.first().map_or(u32::MAX, |error| error.span.start)
    }
}

impl Parser<'_> {
    /// `None` after the `;` that may end the clause.
    pub(super) fn definition(&mut self) -> Parsed<Option<Definition>> {
        if self.previous().kind == Kind::SEMICOLON && self.at_clause_end() {
            return Ok(None);
        }
        if self.at(Kind::String) {
            let span = self.advance().span;
            self.diagnostics.push(unsupported(span, "definition files").with_hint(ONE_FILE));
            return Err(Failed);
        }
        let name = self.name()?;
        let parameters = self.parameters()?;
        self.expect(Kind::Defines, "==")?;
        let head = self.since(name.span);
        let formula = self.attempt(Self::predicate);
        let substitution = self.attempt(|parser| Ok(parser.parallel_chain()));
        let is_formula = formula.body.is_some()
            || (substitution.body.is_none() && formula.reach() >= substitution.reach());
        let (end, errors) = match is_formula {
            true => (formula.end, formula.errors),
            false => (substitution.end, substitution.errors),
        };
        let (formula, substitution) = (formula.body, substitution.body);
        self.position = end;
        self.diagnostics.extend(errors);
        self.is_damaged = formula.is_none() && substitution.is_none();
        Ok(Some(Definition { name, parameters, head, formula, substitution }))
    }

    /// Parses a body, and leaves the parser as it was.
    fn attempt<T>(&mut self, body: impl FnOnce(&mut Self) -> Parsed<T>) -> Attempt<T> {
        let mut errors = Vec::new();
        std::mem::swap(self.diagnostics, &mut errors);
        let before = (self.position, self.last_fault, self.is_damaged);
        let body = body(self);
        let is_over = matches!(self.kind(), Kind::SEMICOLON | Kind::End)
            || self.at_clause_end()
            || self.is_header(self.position);
        if !is_over {
            self.fail_once(self.unexpected("`;` or the end of the definitions"));
        }
        std::mem::swap(self.diagnostics, &mut errors);
        let attempt =
            Attempt { body: body.ok().filter(|_| !self.is_damaged), end: self.position, errors };
        (self.position, self.last_fault, self.is_damaged) = before;
        attempt
    }
}
