//! Splits a file into tokens, each of which knows its line's layout and its matching bracket.

mod brackets;
pub mod literal;
mod token;

use std::collections::HashMap;

use logos::Logos;
use reqwright_model::{Diagnostic, FileId, Span};

pub use token::Kind;

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: Kind,
    pub span: Span,
    pub starts_line: bool,
    /// How many bytes come before the first token of its line.
    pub indent: u32,
    /// For an opening bracket, the index of the one that closes it.
    pub partner: Option<usize>,
}

pub struct Lexed {
    /// The last is the end of the file.
    pub tokens: Vec<Token>,
    /// The `///` lines, by the index of the token that follows them.
    pub descriptions: HashMap<usize, Vec<String>>,
}

pub fn lex(text: &str, file: FileId, diagnostics: &mut Vec<Diagnostic>) -> Lexed {
    let (mut tokens, mut descriptions) = (Vec::<Token>::new(), HashMap::<_, Vec<_>>::new());
    let (mut line_start, mut indent) = (Some(0), 0);
    let mut lexer = Kind::lexer(text);
    while let Some(kind) = lexer.next() {
        let (source, span) = (lexer.slice(), Span::new(file, lexer.span()));
        let opening = |bytes| Span { end: span.start + bytes, ..span };
        let kind = match kind {
            Ok(Kind::LineEnd) => {
                line_start = Some(span.end);
                continue;
            }
            Ok(Kind::LineComment) => {
                // One that follows code on its line is not about the next line.
                let words = source.strip_prefix("///").filter(|_| line_start.is_some());
                if let Some(words) = words.filter(|words| !words.starts_with('/')) {
                    descriptions.entry(tokens.len()).or_default().push(words.trim().to_owned());
                }
                continue;
            }
            Ok(Kind::BlockComment) => {
                if !source[2..].ends_with("*/") {
                    let error =
                        Diagnostic::error("unclosed", opening(2), "this comment never ends");
                    diagnostics.push(error.with_hint("close it with `*/`"));
                }
                line_start = source.rfind('\n').map(|at| span.start + at as u32 + 1).or(line_start);
                continue;
            }
            Ok(Kind::HashComment) => {
                let error = Diagnostic::error("syntax", opening(1), "`#` does not start a comment");
                diagnostics.push(error.with_hint("write `//`"));
                continue;
            }
            Ok(Kind::CurlyString) => {
                let error = Diagnostic::error("syntax", span, "this text is in curly quotes");
                diagnostics.push(error.with_hint("write straight quotes: `\"`"));
                Kind::String
            }
            Ok(kind) => kind,
            Err(()) => Kind::Foreign,
        };
        indent = line_start.map_or(indent, |start| span.start - start);
        let starts_line = line_start.take().is_some();
        tokens.push(Token { kind, span, starts_line, indent, partner: None });
    }
    let end = tokens.last().map_or(0, |last| last.span.end as usize);
    let span = Span::new(file, end..end);
    tokens.push(Token { kind: Kind::EndOfFile, span, starts_line: true, indent: 0, partner: None });
    brackets::pair(text, &mut tokens);
    Lexed { tokens, descriptions }
}

/// Whether a tag can name it.
pub fn is_id(text: &str) -> bool {
    let tag = format!("@{text}");
    let mut lexer = Kind::lexer(&tag);
    lexer.next() == Some(Ok(Kind::Tag)) && lexer.remainder().is_empty()
}
