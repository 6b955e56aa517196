//! A recursive-descent parser that recovers at each conjunct, substitution, operation and clause.

mod definition;
mod formula;
mod machine;
mod recovery;
mod statement;

use reqwright_model::syntax::Name;
use reqwright_model::{Diagnostic, Span};

use crate::ast::{Formula, Machine};
use crate::lexer::{Kind, Token};

/// How deeply brackets, blocks and prefix and postfix operators may nest.
const MAX_NESTING: usize = 500;

/// `None` when the file does not even start as a machine.
pub fn parse(text: &str, tokens: &[Token], diagnostics: &mut Vec<Diagnostic>) -> Option<Machine> {
    Parser::new(text, tokens, diagnostics).machine().ok()
}

/// A text that is one predicate or expression.
pub fn parse_formula(
    text: &str,
    tokens: &[Token],
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Formula> {
    let mut parser = Parser::new(text, tokens, diagnostics);
    let formula = parser.bracketed().ok()?;
    if !parser.at(Kind::EndOfFile) {
        parser.expected("an operator or the end");
    }
    Some(formula)
}

/// The fault has been reported, and the caller is to skip to a place where it can go on.
struct Failed;

type Parsed<T> = Result<T, Failed>;

struct Parser<'a> {
    text: &'a str,
    tokens: &'a [Token],
    position: usize,
    nesting: usize,
    /// The token at which the last fault was met, or its recovery ended.
    last_fault: Option<usize>,
    /// The current operation, definition or clause has a fault, so its blocks may not match up.
    is_damaged: bool,
    diagnostics: &'a mut Vec<Diagnostic>,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str, tokens: &'a [Token], diagnostics: &'a mut Vec<Diagnostic>) -> Self {
        Parser {
            text,
            tokens,
            position: 0,
            nesting: 0,
            last_fault: None,
            is_damaged: false,
            diagnostics,
        }
    }

    fn token_at(&self, position: usize) -> Token {
        self.tokens[position.min(self.tokens.len() - 1)]
    }

    fn kind_at(&self, position: usize) -> Kind {
        self.token_at(position).kind
    }

    fn token(&self) -> Token {
        self.token_at(self.position)
    }

    fn kind(&self) -> Kind {
        self.token().kind
    }

    fn span(&self) -> Span {
        self.token().span
    }

    fn previous(&self) -> Token {
        self.token_at(self.position.saturating_sub(1))
    }

    /// From `start` to the end of the last token taken.
    fn since(&self, start: Span) -> Span {
        Span { end: self.previous().span.end.max(start.start), ..start }
    }

    fn source(&self, span: Span) -> &'a str {
        &self.text[span.range()]
    }

    fn at(&self, kind: Kind) -> bool {
        self.kind() == kind
    }

    fn advance(&mut self) -> Token {
        let token = self.token();
        self.position += usize::from(token.kind != Kind::EndOfFile);
        token
    }

    fn eat(&mut self, kind: Kind) -> bool {
        let found = self.at(kind);
        if found {
            self.advance();
        }
        found
    }

    fn expect(&mut self, kind: Kind, spelling: &str) -> Parsed<()> {
        if self.eat(kind) { Ok(()) } else { Err(self.expected(&format!("`{spelling}`"))) }
    }

    /// Takes the bracket that matches `opener`.
    fn close(&mut self, opener: Token) -> Parsed<()> {
        let (closer, spelling) = match opener.kind {
            Kind::OpenBracket => (Kind::CloseBracket, "`]`"),
            Kind::OpenBrace => (Kind::CloseBrace, "`}`"),
            _ => (Kind::CloseParen, "`)`"),
        };
        if self.eat(closer) {
            return Ok(());
        }
        Err(self.fail(self.unexpected(spelling).with_label(opener.span, "this is still open")))
    }

    fn parenthesised<T>(&mut self, inside: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let opener = self.token();
        self.expect(Kind::OpenParen, "(")?;
        let value = inside(self)?;
        self.close(opener)?;
        Ok(value)
    }

    fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(Kind::Comma) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn nested<T>(&mut self, inside: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let outer = self.nesting;
        let value = self.deepen().and_then(|()| inside(self));
        self.nesting = outer;
        value
    }

    /// Adds a level, which lasts to the end of the enclosing [`Self::nested`].
    fn deepen(&mut self) -> Parsed<()> {
        self.nesting += 1;
        if self.nesting <= MAX_NESTING {
            return Ok(());
        }
        let message = format!("this is nested more than {MAX_NESTING} levels deep");
        Err(self.fail_once(Diagnostic::error("too-deep", self.span(), message)))
    }

    fn take_name(&mut self) -> Name {
        let span = self.advance().span;
        Name { text: self.source(span).to_owned(), span }
    }

    fn name(&mut self) -> Parsed<Name> {
        if self.at(Kind::Name) {
            return Ok(self.take_name());
        }
        let mut error = self.unexpected("a name");
        if self.at_word() && !self.kind().is_closing_keyword() {
            let word = self.source(self.span());
            error = error.with_hint(format!("`{word}` is a reserved word; choose another name"));
        }
        Err(self.fail(error))
    }

    fn at_word(&self) -> bool {
        self.source(self.span()).starts_with(|letter: char| letter.is_ascii_alphabetic())
    }

    /// The name of a field or an operation, which no built-in function can be taken for.
    fn label(&mut self) -> Parsed<Name> {
        match self.kind() {
            Kind::Builtin(_) if self.at_word() => Ok(self.take_name()),
            _ => self.dotted_name(),
        }
    }

    /// A name, with the prefixes that it gets from a renamed machine.
    fn dotted_name(&mut self) -> Parsed<Name> {
        let mut name = self.name()?;
        while self.at(Kind::Dot) && self.kind_at(self.position + 1) == Kind::Name {
            self.advance();
            let part = self.take_name();
            name.text.push('.');
            name.text.push_str(&part.text);
            name.span = name.span.to(part.span);
        }
        Ok(name)
    }

    fn names(&mut self) -> Parsed<Vec<Name>> {
        self.list(Self::name)
    }

    fn parameters(&mut self) -> Parsed<Vec<Name>> {
        if self.at(Kind::OpenParen) { self.parenthesised(Self::names) } else { Ok(Vec::new()) }
    }
}
