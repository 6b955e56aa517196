//! Reporting a fault once, and finding the place to go on from.

use reqwright_model::{Diagnostic, nearest_name};

use super::{Failed, Parser};
use crate::lexer::Kind;

#[rustfmt::skip]
const CLAUSES: &[&str] = &[
    "MACHINE", "CONSTRAINTS", "SETS", "CONSTANTS", "PROPERTIES", "VARIABLES", "INVARIANT",
    "ASSERTIONS", "DEFINITIONS", "INITIALISATION", "OPERATIONS",
];

#[rustfmt::skip]
const KEYWORDS: &[&str] = &[
    "BEGIN", "PRE", "IF", "THEN", "ELSIF", "ELSE", "END", "SELECT", "WHEN", "ANY", "WHERE",
    "CHOICE", "CASE", "EITHER", "WHILE",
];

impl Parser<'_> {
    /// Reports a fault, unless the lexer or the last fault has already explained this place.
    pub(super) fn fail(&mut self, error: Diagnostic) -> Failed {
        if self.last_fault != Some(self.position) && !self.at(Kind::Unknown) {
            self.diagnostics.push(error);
        }
        self.last_fault = Some(self.position);
        self.is_damaged = true;
        Failed
    }

    /// Reports a fault that any earlier one in this operation or clause might have caused.
    pub(super) fn fail_once(&mut self, error: Diagnostic) -> Failed {
        if self.is_damaged {
            self.last_fault = Some(self.position);
        }
        self.fail(error)
    }

    pub(super) fn expected(&mut self, what: &str) -> Failed {
        self.fail(self.unexpected(what))
    }

    pub(super) fn unexpected(&self, expected: &str) -> Diagnostic {
        let found = match self.kind() {
            Kind::EndOfFile => "the end of the file".to_owned(),
            Kind::String => "a string".to_owned(),
            _ => format!("`{}`", self.source(self.span())),
        };
        let message = format!("expected {expected}, found {found}");
        Diagnostic {
            hint: self.likely_cause(),
            ..Diagnostic::error("syntax", self.span(), message)
        }
    }

    fn likely_cause(&self) -> Option<String> {
        let previous = self.previous();
        if let Some(keyword) = self.misspelt_keyword() {
            return Some(format!("did you mean `{keyword}`?"));
        }
        let hint = match (previous.kind, self.kind()) {
            (Kind::Infix(_) | Kind::Comma, next) if next.is_closing_keyword() => {
                return Some(format!("remove the `{}` before it", self.source(previous.span)));
            }
            (Kind::AND, Kind::AND) => "conjunction is a single `&`",
            (_, Kind::Defines) => "`==` only introduces a definition; equality is `=`",
            (_, Kind::Assign) => "`:=` only assigns; equality is `=`",
            (_, Kind::Quantifier(_)) if self.kind_at(self.position + 1) == Kind::EQUALS => {
                "inequality is `/=`"
            }
            (_, Kind::Or | Kind::PARALLEL) if previous.kind.ends_phrase() => "disjunction is `or`",
            (_, Kind::Name) if self.source(self.span()).eq_ignore_ascii_case("and") => {
                "conjunction is `&`"
            }
            (Kind::Builtin(_), _) => {
                let word = self.source(previous.span);
                return Some(format!("`{word}` is built in, and is written `{word}(...)`"));
            }
            _ => return None,
        };
        Some(hint.to_owned())
    }

    /// The keyword that the current name resembles, if it is not being used as a name.
    pub(super) fn misspelt_keyword(&self) -> Option<&'static str> {
        let word = self.source(self.span());
        let is_used = matches!(
            self.kind_at(self.position + 1),
            Kind::Infix(_) | Kind::Assign | Kind::AssignMember | Kind::Returns | Kind::Defines
        );
        let is_capitals = word.len() > 2 && !word.contains(char::is_lowercase);
        let keywords = CLAUSES.iter().chain(KEYWORDS).copied();
        let mut keywords = keywords.filter(|known| is_capitals || known.eq_ignore_ascii_case(word));
        (self.at(Kind::Name) && !is_used).then(|| nearest_name(word, &mut keywords)).flatten()
    }

    /// Skips the broken phrase that starts at token `start`: to the first of `separators` that is
    /// in none of its brackets and blocks, or to whatever closes the phrase.
    pub(super) fn skip_phrase(&mut self, start: usize, separators: &[Kind]) {
        let fault = std::mem::replace(&mut self.position, start);
        let (mut brackets, mut blocks, mut loops) = (0usize, 0usize, 0usize);
        loop {
            let kind = self.kind();
            let is_loop_invariant = loops > 0 && self.source(self.span()) == "INVARIANT";
            let is_over = (self.at_boundary() && !is_loop_invariant)
                || (blocks == 0 && kind.is_closing_keyword())
                || (blocks == 0 && brackets == 0 && separators.contains(&kind));
            if is_over && self.position >= fault {
                break;
            }
            brackets += usize::from(kind.opens_bracket());
            brackets = brackets.saturating_sub(usize::from(kind.closes_bracket()));
            blocks += usize::from(kind.opens_block());
            blocks = blocks.saturating_sub(usize::from(kind == Kind::End));
            loops = loops + usize::from(kind == Kind::While) - usize::from(is_loop_invariant);
            self.advance();
        }
        self.last_fault = Some(self.position);
    }

    pub(super) fn skip_until(&mut self, stop: impl Fn(&Self) -> bool) {
        while !stop(self) && !self.at(Kind::EndOfFile) {
            self.advance();
        }
    }

    pub(super) fn at_clause_end(&self) -> bool {
        match self.kind() {
            Kind::Clause(_) | Kind::EndOfFile => true,
            Kind::End => self.kind_at(self.position + 1) == Kind::EndOfFile,
            _ => false,
        }
    }

    /// Whether the current clause, operation or definition must end here.
    pub(super) fn at_boundary(&self) -> bool {
        self.at_clause_end() || (self.at(Kind::SEMICOLON) && self.is_header(self.position + 1))
    }

    /// Whether an operation or a definition starts at this token.
    pub(super) fn is_header(&self, start: usize) -> bool {
        let mut kinds = self.tokens.iter().skip(start).map(|token| token.kind);
        if !matches!(kinds.next(), Some(Kind::Name | Kind::Builtin(_))) {
            return false;
        }
        match after_signature(&mut kinds) {
            Some(Kind::Defines) => true,
            // Unless a substitution follows, this is a comparison, or `=` written for `:=`.
            Some(Kind::EQUALS) => after_signature(&mut kinds).is_some_and(|kind| {
                kind.opens_block() || matches!(kind, Kind::Skip | Kind::Assign | Kind::AssignMember)
            }),
            _ => false,
        }
    }
}

/// The first token that cannot be part of a text such as `a, b <-- name(c, d)`.
fn after_signature(kinds: &mut impl Iterator<Item = Kind>) -> Option<Kind> {
    let mut is_open = false;
    kinds.find(|kind| match kind {
        Kind::Name | Kind::Builtin(_) | Kind::Comma | Kind::Dot | Kind::Returns => false,
        Kind::OpenParen => std::mem::replace(&mut is_open, true),
        Kind::CloseParen => !std::mem::replace(&mut is_open, false),
        _ => true,
    })
}
