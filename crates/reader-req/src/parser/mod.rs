//! A recursive-descent parser that recovers at each declaration, and at each item in braces.

mod declaration;
mod expression;
mod operand;
mod recovery;
mod routine;
mod statement;
mod step;

use std::collections::HashMap;

use reqwright_model::syntax::Name;
use reqwright_model::{Diagnostic, FileId, Span};

use crate::ast::Declaration;
use crate::lexer::{self, Kind, Lexed, Token};
use crate::words;

/// How deeply brackets, blocks, operators and branches may nest.
const MAX_NESTING: usize = 500;

/// The declarations are whole only if no error is reported.
pub fn parse(text: &str, file: FileId, diagnostics: &mut Vec<Diagnostic>) -> Vec<Declaration> {
    let Lexed { tokens, descriptions } = lexer::lex(text, file, diagnostics);
    let mut parser = Parser {
        text,
        tokens,
        descriptions,
        position: 0,
        nesting: 0,
        context: Context::default(),
        last_fault: None,
        diagnostics,
    };
    parser.file()
}

/// The fault has been reported, and the caller is to skip to a place where it can go on.
struct Failed;

type Parsed<T> = Result<T, Failed>;

#[derive(Clone, Copy, Default)]
struct Context {
    /// Inside `(` or `[`, where a line end means nothing.
    is_bracketed: bool,
    /// A block may follow, so a `{` after a name starts a record only if it can start no block.
    is_head: bool,
    /// A `<` after a name starts its parameters.
    is_type: bool,
}

struct Parser<'a> {
    text: &'a str,
    tokens: Vec<Token>,
    descriptions: HashMap<usize, Vec<String>>,
    position: usize,
    nesting: usize,
    context: Context,
    /// The token at which the last fault was met.
    last_fault: Option<usize>,
    diagnostics: &'a mut Vec<Diagnostic>,
}

impl<'a> Parser<'a> {
    fn peek(&self, ahead: usize) -> Token {
        self.tokens[(self.position + ahead).min(self.tokens.len() - 1)]
    }

    fn token(&self) -> Token {
        self.peek(0)
    }

    fn kind(&self) -> Kind {
        self.token().kind
    }

    fn span(&self) -> Span {
        self.token().span
    }

    fn previous(&self) -> Token {
        self.tokens[self.position.saturating_sub(1)]
    }

    /// From `start` to the end of the last token taken.
    fn since(&self, start: Span) -> Span {
        Span { end: self.previous().span.end.max(start.start), ..start }
    }

    fn source(&self, ahead: usize) -> &'a str {
        &self.text[self.peek(ahead).span.range()]
    }

    /// Whether no space parts that token from the one before it.
    fn touches(&self, ahead: usize) -> bool {
        let before = ahead.checked_sub(1).map_or(self.previous(), |ahead| self.peek(ahead));
        before.span.end == self.peek(ahead).span.start
    }

    /// Whether no line end that counts comes before that token.
    fn goes_on(&self, ahead: usize) -> bool {
        self.context.is_bracketed || !self.peek(ahead).starts_line
    }

    /// How far ahead the token is that follows the bracket at `ahead`, with all that it holds.
    fn past(&self, ahead: usize) -> Option<usize> {
        self.peek(ahead).partner.map(|partner| partner + 1 - self.position)
    }

    fn at(&self, kind: Kind) -> bool {
        self.kind() == kind
    }

    fn at_word(&self, word: &str) -> bool {
        self.source(0) == word
    }

    fn is_name(&self, ahead: usize) -> bool {
        self.peek(ahead).kind == Kind::Word && !words::RESERVED.contains(&self.source(ahead))
    }

    /// Whether what follows the word here assigns to it, calls it or takes a part of it.
    fn is_used_as_name(&self) -> bool {
        match self.peek(1).kind {
            Kind::OpenParen | Kind::OpenBracket => self.touches(1),
            kind => kind == Kind::Dot || kind.is_assignment(),
        }
    }

    fn advance(&mut self) -> Token {
        let token = self.token();
        self.position += usize::from(token.kind != Kind::EndOfFile);
        token
    }

    fn advance_if(&mut self, is_wanted: bool) -> bool {
        if is_wanted {
            self.advance();
        }
        is_wanted
    }

    fn eat(&mut self, kind: Kind) -> bool {
        self.advance_if(self.at(kind))
    }

    fn eat_word(&mut self, word: &str) -> bool {
        self.advance_if(self.at_word(word))
    }

    /// Takes an optional clause's word, which may start a line unless it starts a statement there.
    fn eat_clause(&mut self, word: &str) -> bool {
        self.advance_if(self.at_word(word) && (self.goes_on(0) || !self.is_used_as_name()))
    }

    fn expect(&mut self, spelling: &str) -> Parsed<()> {
        if self.eat_word(spelling) { Ok(()) } else { Err(self.expected(&format!("`{spelling}`"))) }
    }

    fn within<T>(&mut self, context: Context, inside: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.context, context);
        let value = inside(self);
        self.context = outer;
        value
    }

    /// Parses what a block may follow.
    fn head<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> T {
        self.within(Context { is_head: true, ..self.context }, inside)
    }

    /// Parses what stands in the `(` or `[` that is here.
    fn bracketed<T>(&mut self, inside: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let opener = self.advance();
        let value =
            self.within(Context { is_bracketed: true, is_head: false, ..self.context }, inside)?;
        self.close(opener)?;
        Ok(value)
    }

    /// Items parted by commas, up to a closing bracket. A comma may follow the last.
    fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while !self.kind().is_closer() {
            items.push(item(self)?);
            if !self.eat(Kind::Comma) {
                break;
            }
        }
        Ok(items)
    }

    /// One item, and another each time that `goes_on` takes a separator.
    fn separated<T>(
        &mut self,
        mut item: impl FnMut(&mut Self) -> Parsed<T>,
        goes_on: impl Fn(&mut Self) -> bool,
    ) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while goes_on(self) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Items in braces, parted by commas, semicolons or line ends.
    fn braced<T>(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let opening = self.position;
        self.expect("{")?;
        let mut items = Vec::new();
        self.within(Context::default(), |parser| {
            loop {
                while parser.eat(Kind::Semicolon) {}
                if parser.eat(Kind::CloseBrace) {
                    return Ok(items);
                }
                if parser.has_left(opening) {
                    return Err(parser.unclosed(opening));
                }
                let start = parser.position;
                match parser.nested(&mut item).and_then(|item| parser.end_item().map(|()| item)) {
                    Ok(item) => items.push(item),
                    Err(Failed) => parser.skip_item(start),
                }
            }
        })
    }

    /// As [`Self::braced`], but one fault is enough: the braces may have been meant for a block.
    fn braced_value<T>(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let end = self.token().partner.unwrap_or(0);
        self.braced(|parser| {
            let item = item(parser).and_then(|item| parser.expect_end_of_item().map(|()| item));
            item.inspect_err(|_| parser.position = parser.position.max(end))
        })
    }

    fn is_end_of_item(&self, ahead: usize) -> bool {
        let token = self.peek(ahead);
        token.starts_line || matches!(token.kind, Kind::Semicolon | Kind::Comma | Kind::CloseBrace)
    }

    fn expect_end_of_item(&mut self) -> Parsed<()> {
        if self.is_end_of_item(0) { Ok(()) } else { Err(self.expected("the end of the line")) }
    }

    fn end_item(&mut self) -> Parsed<()> {
        self.expect_end_of_item()?;
        self.eat(Kind::Comma);
        Ok(())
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
        let failed = self.fail(Diagnostic::error("too-deep", self.span(), message));
        self.give_up();
        Err(failed)
    }

    fn take_name(&mut self) -> Name {
        Name { text: self.source(0).to_owned(), span: self.advance().span }
    }

    fn name(&mut self) -> Parsed<Name> {
        if self.is_name(0) && (self.goes_on(0) || !self.at_declaration()) {
            return Ok(self.take_name());
        }
        let mut error = self.unexpected("a name");
        if words::RESERVED.contains(&self.source(0)) {
            let word = self.source(0);
            error = error.with_hint(format!("`{word}` is a reserved word; choose another name"));
        }
        Err(self.fail(error))
    }

    fn tags(&mut self) -> Vec<Name> {
        let mut tags = Vec::new();
        while self.at(Kind::Tag) {
            let tag = self.take_name();
            tags.push(Name { text: tag.text[1..].to_owned(), ..tag });
        }
        tags
    }

    fn string(&mut self, what: &str) -> Parsed<Name> {
        if !self.at(Kind::String) {
            return Err(self.expected(&format!("{what} in double quotes")));
        }
        let text = self.literal(lexer::literal::string)?;
        Ok(Name { text, span: self.previous().span })
    }

    fn literal<T>(&mut self, read: fn(&str, Span) -> Result<T, Box<Diagnostic>>) -> Parsed<T> {
        let value = read(self.source(0), self.span()).map_err(|error| self.fail(*error))?;
        self.advance();
        Ok(value)
    }
}
