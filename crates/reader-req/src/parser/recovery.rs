//! Says what is wrong, and finds the place from which to go on.

use reqwright_model::{Diagnostic, Span};

use super::{Failed, Parsed, Parser};
use crate::lexer::{Kind, Token};
use crate::words;

const STILL_OPEN: &str = "this is still open";

impl Parser<'_> {
    /// Reports the error, unless it may follow from the last.
    pub(super) fn fail(&mut self, error: Diagnostic) -> Failed {
        if self.last_fault.is_none_or(|last| last < self.position) {
            self.diagnostics.push(error);
            self.last_fault = Some(self.position);
        }
        Failed
    }

    pub(super) fn refuse(&mut self, span: Span, message: &str, hint: &str) -> Failed {
        self.fail(Diagnostic::error("syntax", span, message).with_hint(hint))
    }

    pub(super) fn expected(&mut self, what: &str) -> Failed {
        self.fail(self.unexpected(what))
    }

    /// The hint gives way to advice about the very token that was found.
    pub(super) fn expected_as_in(&mut self, what: &str, hint: &str) -> Failed {
        let mut error = self.unexpected(what);
        error.hint.get_or_insert_with(|| hint.to_owned());
        self.fail(error)
    }

    pub(super) fn unexpected(&self, what: &str) -> Diagnostic {
        let source = self.source(0);
        let found = match (self.kind(), source.chars().next()) {
            (Kind::Foreign, Some(quote @ ('"' | '\''))) => {
                let span = Span { end: self.span().start + 1, ..self.span() };
                return Diagnostic::error("unclosed", span, "this text has no closing quote")
                    .with_hint(format!("close it with `{quote}` on the same line"));
            }
            (Kind::Foreign, Some(odd)) if !odd.is_ascii_graphic() => {
                format!("`{}` (U+{:04X})", odd.escape_debug(), u32::from(odd))
            }
            (_, None) => "the end of the file".to_owned(),
            (Kind::String, _) => "a string".to_owned(),
            _ => format!("`{source}`"),
        };
        let message = format!("expected {what}, found {found}");
        let mut error = Diagnostic::error("syntax", self.span(), message);
        error.hint = self.advice().map(str::to_owned);
        error
    }

    /// For something that is missing from the end of the line before.
    pub(super) fn missing(&mut self, what: &str) -> Failed {
        let previous = self.previous().span;
        let message = format!("expected {what} after `{}`", &self.text[previous.range()]);
        self.fail(Diagnostic::error("syntax", previous, message))
    }

    fn advice(&self) -> Option<&'static str> {
        let before = &self.text[self.previous().span.range()];
        let after_word = || words::token_advice(before).filter(|_| self.at(Kind::Word));
        match self.source(0) {
            "=" if !words::DECLARATIONS.contains(&before) && before != "let" => {
                Some("a comparison is written `==`")
            }
            ":" if self.peek(1).starts_line => words::token_advice("then"),
            "if" if !self.token().starts_line => {
                Some("write `where P` to filter, or `if P { a } else { b }` to choose")
            }
            _ if self.at(Kind::Tag) => Some("a tag comes before what it traces"),
            _ if self.at(Kind::Char) => Some("a string is written in double quotes"),
            "ms" | "s" | "min" | "h" | "d" | "seconds" | "minutes" | "hours" | "days"
                if self.previous().kind == Kind::Number =>
            {
                Some("a duration has no space, as in `250ms`, `5s`, `30min`, `2h` or `1d`")
            }
            source => words::token_advice(source).or_else(after_word),
        }
    }

    /// Takes the bracket that matches `opener`.
    pub(super) fn close(&mut self, opener: Token) -> Parsed<()> {
        let closer = match opener.kind {
            Kind::OpenBracket => "]",
            Kind::OpenBrace => "}",
            Kind::Less => ">",
            _ => ")",
        };
        if self.eat_word(closer) {
            return Ok(());
        }
        let error = self.unexpected(&format!("`{closer}`"));
        let is_open = opener.partner.is_none();
        Err(self.fail(if is_open { error.with_label(opener.span, STILL_OPEN) } else { error }))
    }

    pub(super) fn at_declaration(&self) -> bool {
        let rest = &self.tokens[self.position..];
        let tags = rest.iter().take_while(|token| token.kind == Kind::Tag).count();
        words::starts_declaration(self.text, &rest[tags..])
    }

    /// Whether the block that the token at `opening` starts is over, with no `}`.
    pub(super) fn has_left(&self, opening: usize) -> bool {
        let (opener, token) = (self.tokens[opening], self.token());
        let is_outside = token.starts_line && token.indent <= opener.indent;
        self.at(Kind::EndOfFile) || opener.partner.is_none() && is_outside && self.at_declaration()
    }

    /// Blames the last `{` whose `}` is indented as if it were meant for an outer one.
    pub(super) fn unclosed(&mut self, opening: usize) -> Failed {
        let has_stolen = |opener: &&Token| {
            let closer = opener.partner.map(|partner| self.tokens[partner]);
            opener.kind == Kind::OpenBrace
                && closer.is_some_and(|closer| closer.starts_line && closer.indent < opener.indent)
        };
        let thief = self.tokens[opening..self.position].iter().rfind(has_stolen);
        let span = thief.unwrap_or(&self.tokens[opening]).span;
        let error = Diagnostic::error("unclosed", span, "this `{` is never closed");
        self.fail(error.with_label(self.previous().span, "a `}` is missing at or before this"))
    }

    /// Moves past the item or the declaration that starts at `start`, and has a fault.
    pub(super) fn skip_item(&mut self, start: usize) {
        let (fault, first) = (self.position, self.tokens[start]);
        self.position = start;
        loop {
            self.position = self.token().partner.unwrap_or(self.position);
            self.advance();
            let token = self.token();
            let goes_on =
                matches!(self.source(0), "else" | "or" | "and" | "until" | "{" | ")" | "]");
            let is_next_line = token.starts_line && token.indent <= first.indent && !goes_on;
            let is_next = is_next_line
                || self.at(Kind::Semicolon)
                || self.at(Kind::CloseBrace) && self.nesting > 0;
            if self.at(Kind::EndOfFile) || is_next && self.position >= fault {
                return;
            }
        }
    }

    /// Reports nothing more about this file.
    pub(super) fn give_up(&mut self) {
        self.position = self.tokens.len() - 1;
        self.last_fault = Some(self.position);
    }
}
