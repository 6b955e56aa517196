//! Splits a file into tokens and annotations.

mod comment;
mod token;
mod unicode;

use logos::Logos;
use reqwright_model::{Diagnostic, FileId, Severity, Span};

pub use comment::Remark;
pub use token::{Clause, Kind};

/// What a lossy conversion leaves in place of bytes that are not UTF-8.
const REPLACEMENT: char = '\u{fffd}';

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: Kind,
    pub span: Span,
    /// Counts only the line ends outside comments and strings.
    pub line: u32,
}

pub struct Annotation {
    pub remark: Remark,
    pub span: Span,
    pub line: u32,
    /// The index of the token that follows.
    pub next_token: usize,
}

#[derive(Default)]
pub struct Lexed {
    /// The last one is [`Kind::EndOfFile`].
    pub tokens: Vec<Token>,
    pub annotations: Vec<Annotation>,
}

/// An error after which the rest of the file cannot be trusted to mean anything.
type Unreadable = Box<Diagnostic>;

pub fn lex(
    text: &str,
    file: FileId,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<Lexed, Unreadable> {
    if text.chars().take(4).any(|letter| letter == '\0') {
        let error = Diagnostic::error("not-utf8", Span::new(file, 0..0), "this file is not UTF-8");
        return Err(error.with_hint("it looks like UTF-16; save it as UTF-8").into());
    }
    let lexed = Lexed::default();
    Lexer { logos: Kind::lexer(text), file, line: 0, lexed, diagnostics }.run()
}

/// The value of a [`Kind::String`] token.
pub fn string_value(literal: &str) -> String {
    let quotes = if literal.starts_with('"') { 1 } else { 3 };
    let mut letters = literal[quotes..literal.len() - quotes].chars();
    let mut value = String::new();
    while let Some(letter) = letters.next() {
        if letter != '\\' {
            value.push(letter);
            continue;
        }
        match letters.next() {
            Some('n') => value.push('\n'),
            Some('r') => value.push('\r'),
            Some('t') => value.push('\t'),
            Some(escaped @ ('"' | '\'' | '\\')) => value.push(escaped),
            other => value.extend(std::iter::once('\\').chain(other)),
        }
    }
    value
}

struct Lexer<'a> {
    logos: logos::Lexer<'a, Kind>,
    file: FileId,
    line: u32,
    lexed: Lexed,
    diagnostics: &'a mut Vec<Diagnostic>,
}

impl Lexer<'_> {
    fn run(mut self) -> Result<Lexed, Unreadable> {
        while let Some(kind) = self.logos.next() {
            match kind.unwrap_or(Kind::Unknown) {
                Kind::LineEnd => self.line += 1,
                Kind::LineComment => {
                    self.logos.bump(self.rest_of_line().len());
                    self.comment(0)?;
                }
                Kind::BlockComment => {
                    let length = self.logos.remainder().find("*/");
                    self.logos.bump(length.ok_or_else(|| self.unclosed("comment", "*/"))? + 2);
                    self.comment(2)?;
                }
                Kind::String => self.string()?,
                Kind::Unknown => self.other_character()?,
                kind => self.push(kind),
            }
        }
        let end = self.lexed.tokens.last().map_or(0, |last| last.span.end as usize);
        let span = Span::new(self.file, end..end);
        self.lexed.tokens.push(Token { kind: Kind::EndOfFile, span, line: self.line + 1 });
        Ok(self.lexed)
    }

    fn span(&self) -> Span {
        Span::new(self.file, self.logos.span())
    }

    fn push(&mut self, kind: Kind) {
        self.lexed.tokens.push(Token { kind, span: self.span(), line: self.line });
    }

    fn rest_of_line(&self) -> &str {
        self.logos.remainder().split('\n').next().unwrap_or_default()
    }

    fn unclosed(&self, what: &str, closer: &str) -> Diagnostic {
        Diagnostic::error("unclosed", self.span(), format!("this {what} is never closed"))
            .with_hint(format!("end it with `{closer}`"))
    }

    /// The error for the first byte of the current token that was not UTF-8.
    fn misencoded(&self) -> Option<Diagnostic> {
        let start = self.logos.span().start + self.logos.slice().find(REPLACEMENT)?;
        let span = Span::new(self.file, start..start + REPLACEMENT.len_utf8());
        let error = Diagnostic::error("not-utf8", span, "this file is not UTF-8");
        Some(error.with_hint("save it as UTF-8"))
    }

    fn require_utf8(&self) -> Result<(), Unreadable> {
        self.misencoded().map_or(Ok(()), |error| Err(error.into()))
    }

    fn comment(&mut self, closer_length: usize) -> Result<(), Unreadable> {
        let (text, span) = (self.logos.slice(), self.span());
        match comment::interpret(&text[2..text.len() - closer_length], span) {
            Ok(None) => {}
            Ok(Some(remark)) => {
                // A damaged description leaves the meaning of the model as it is.
                let warn = |error| Diagnostic { severity: Severity::Warning, ..error };
                self.diagnostics.extend(self.misencoded().map(warn));
                let next_token = self.lexed.tokens.len();
                let annotation = Annotation { remark, span, line: self.line, next_token };
                self.lexed.annotations.push(annotation);
            }
            Err(fault) => {
                if fault.is_error() {
                    self.require_utf8()?;
                }
                self.diagnostics.push(*fault);
            }
        }
        Ok(())
    }

    fn string(&mut self) -> Result<(), Unreadable> {
        let quote = self.logos.slice();
        let is_one_line = quote == "\"";
        let rest = self.logos.remainder().as_bytes();
        let mut at = 0;
        while at < rest.len() && !(is_one_line && rest[at] == b'\n') {
            if rest[at..].starts_with(quote.as_bytes()) {
                self.logos.bump(at + quote.len());
                self.push(Kind::String);
                return self.require_utf8();
            }
            at += if rest[at] == b'\\' && rest.get(at + 1) != Some(&b'\n') { 2 } else { 1 };
        }
        let error = self.unclosed("string", quote);
        if !is_one_line {
            return Err(error.into());
        }
        self.diagnostics.push(error);
        self.logos.bump(self.rest_of_line().len());
        self.push(Kind::Unknown);
        Ok(())
    }

    fn other_character(&mut self) -> Result<(), Unreadable> {
        let symbol = self.logos.slice();
        let ascii = unicode::ascii_spelling(symbol);
        if let Some(Ok(kind)) = ascii.and_then(|ascii| Kind::lexer(ascii).next()) {
            self.push(kind);
            return Ok(());
        }
        self.require_utf8()?;
        let (start, line) = (self.span(), self.line);
        let previous = self.lexed.tokens.last_mut();
        let touching = previous.filter(|previous| previous.span.end == start.start);
        let is_prime = symbol == "’" && !self.logos.remainder().starts_with(char::is_alphabetic);
        match touching {
            Some(name) if is_prime && name.kind == Kind::Name => name.span.end = start.end,
            Some(run) if run.kind == Kind::Unknown && run.line == line => run.span.end = start.end,
            _ => {
                if symbol == "“" {
                    let closer = self.rest_of_line().find('”');
                    self.logos.bump(closer.map_or(0, |at| at + '”'.len_utf8()));
                }
                self.diagnostics.push(unknown_character(symbol, start));
                self.push(Kind::Unknown);
            }
        }
        Ok(())
    }
}

fn unknown_character(symbol: &str, span: Span) -> Diagnostic {
    let shown =
        if symbol == "`" { "a backquote".into() } else { format!("`{}`", symbol.escape_debug()) };
    let error =
        Diagnostic::error("unknown-character", span, format!("{shown} has no meaning in B"));
    match symbol {
        "“" | "”" | "„" => error.with_hint("write strings with plain quotes: `\"`"),
        "‘" | "’" => {
            error.with_hint("write a plain quote: `'` before a field, `\"` for a string")
        }
        "–" | "—" => error.with_hint("write a plain minus sign: `-`"),
        "$" => error.with_hint("the value of `x` before a substitution is `x$0`"),
        "_" => error.with_hint("a name starts with a letter"),
        _ => error,
    }
}
