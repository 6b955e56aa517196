//! The kinds of token. Keywords are words like any other: the parser decides where they count.

use logos::{Lexer, Logos};

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[\s&&[^\n]]+")]
pub enum Kind {
    #[regex(r"[\p{XID_Start}_]\p{XID_Continue}*")]
    Word,
    /// With its unit, or whatever other letters follow it.
    #[regex(r"[0-9][0-9_]*(\.[0-9])?\p{XID_Continue}*")]
    Number,
    #[regex(r#""([^"\\\n]|\\[^\n])*""#)]
    String,
    #[regex(r"'([^'\\\n]|\\[^\n])*'")]
    Char,
    #[regex(r"@[\p{XID_Continue}.\-]+")]
    Tag,

    #[token("(")]
    OpenParen,
    #[token(")")]
    CloseParen,
    #[token("[")]
    OpenBracket,
    #[token("]")]
    CloseBracket,
    #[token("{")]
    OpenBrace,
    #[token("}")]
    CloseBrace,
    #[token(",")]
    Comma,
    #[token(":")]
    Colon,
    #[token(";")]
    Semicolon,
    #[token(".")]
    Dot,
    #[token("..")]
    Range,
    #[token("...")]
    Spread,
    #[token("->")]
    Arrow,
    #[token("=>")]
    FatArrow,
    #[token("=")]
    Assign,
    #[token("+=")]
    PlusAssign,
    #[token("-=")]
    MinusAssign,
    #[token("*=")]
    StarAssign,
    #[token("==")]
    Equal,
    #[token("!=")]
    NotEqual,
    #[token("<")]
    Less,
    #[token("<=")]
    LessEqual,
    #[token(">")]
    Greater,
    #[token(">=")]
    GreaterEqual,
    #[token("+")]
    Plus,
    #[token("-")]
    Minus,
    #[token("*")]
    Star,
    #[token("/")]
    Slash,
    #[token("**")]
    Power,
    /// A symbol of another language, or a character of none. The parser reports it.
    #[regex(r"&&|\|\||===|!==|::|:=|\+\+|/=|%=|\.\.=|<>|==>|<=>")]
    Foreign,

    // These never reach the parser.
    #[token("\n")]
    LineEnd,
    #[regex(r"//[^\n]*", allow_greedy = true)]
    LineComment,
    #[token("/*", block_comment)]
    BlockComment,
    #[regex(r"#[^\n]*", allow_greedy = true)]
    HashComment,
    #[regex(r#"[“”„][^“”"\n]*[“”"]|[‘’][^‘’'\n]*[‘’']"#)]
    CurlyString,

    EndOfFile,
}

/// One that is not closed takes the rest of the file.
fn block_comment(lexer: &mut Lexer<Kind>) {
    let rest = lexer.remainder();
    lexer.bump(rest.find("*/").map_or(rest.len(), |end| end + 2));
}

impl Kind {
    pub fn closer(self) -> Option<Kind> {
        match self {
            Kind::OpenParen => Some(Kind::CloseParen),
            Kind::OpenBracket => Some(Kind::CloseBracket),
            Kind::OpenBrace => Some(Kind::CloseBrace),
            _ => None,
        }
    }

    pub fn is_closer(self) -> bool {
        matches!(self, Kind::CloseParen | Kind::CloseBracket | Kind::CloseBrace)
    }

    pub fn is_assignment(self) -> bool {
        matches!(self, Kind::Assign | Kind::PlusAssign | Kind::MinusAssign | Kind::StarAssign)
    }
}
