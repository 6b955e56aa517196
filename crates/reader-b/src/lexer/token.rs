//! The words and symbols of B, in their ASCII spelling.

use logos::Logos;
use reqwright_model::{Op, RelationKind, SequenceKind};

use crate::ast::{Builtin, Constant, Infix, Quantifier};

#[derive(Logos, Clone, Copy, Debug, PartialEq)]
#[logos(skip r"[ \t\x0b\x0c\u{a0}\u{2000}-\u{200a}\u{2028}\u{2029}\u{202f}\u{3000}\u{feff}]+")]
#[logos(subpattern letter = r"[A-Za-zªµºÀ-ÖØ-öø-κμ-\u{1fff}\u{3040}-\u{d7a3}]")]
pub enum Kind {
    #[regex(r"(?&letter)((?&letter)|[λ0-9_₀-₉′])*", priority = 1)]
    Name,
    #[regex("[0-9]+|0x[0-9a-fA-F]+")]
    Integer,
    #[regex(r"[0-9]+\.[0-9]+")]
    Real,
    #[token("\"")]
    #[token("'''")]
    String,

    #[token("MACHINE")]
    #[token("MODEL")]
    #[token("SYSTEM")]
    Machine,
    #[token("REFINEMENT")]
    #[token("IMPLEMENTATION")]
    Refinement,
    #[token("CONSTRAINTS", |_| Clause::Constraints)]
    #[token("SETS", |_| Clause::Sets)]
    #[regex("(ABSTRACT_|CONCRETE_)?CONSTANTS", |_| Clause::Constants)]
    #[token("PROPERTIES", |_| Clause::Properties)]
    #[regex("(ABSTRACT_|CONCRETE_)?VARIABLES", |_| Clause::Variables)]
    #[token("INVARIANT", |_| Clause::Invariant)]
    #[token("ASSERTIONS", |_| Clause::Assertions)]
    #[regex("INITIALI[SZ]ATION", |_| Clause::Initialisation)]
    #[regex("OPERATIONS|EVENTS", |_| Clause::Operations)]
    #[regex("DEFINITIONS|EXPRESSIONS|PREDICATES", |_| Clause::Definitions)]
    #[token("REFINES", |_| Clause::Refines)]
    #[regex("SEES|INCLUDES|EXTENDS|USES|PROMOTES|IMPORTS", |_| Clause::Unsupported)]
    #[regex("VALUES|LOCAL_OPERATIONS|FREETYPES", |_| Clause::Unsupported)]
    Clause(Clause),

    #[token("ANY")]
    Any,
    #[token("ASSERT")]
    Assert,
    #[token("BE")]
    Be,
    #[token("BEGIN")]
    Begin,
    #[token("CASE")]
    Case,
    #[token("CHOICE")]
    Choice,
    #[token("DO")]
    Do,
    #[token("EITHER")]
    Either,
    #[token("ELSE")]
    Else,
    #[token("ELSIF")]
    Elsif,
    #[token("END")]
    End,
    #[token("IF")]
    If,
    #[token("IN")]
    In,
    #[token("LET")]
    Let,
    #[token("OF")]
    Of,
    #[token("OR")]
    Or,
    #[token("PRE")]
    Pre,
    #[token("SELECT")]
    Select,
    #[token("THEN")]
    Then,
    #[token("VAR")]
    Var,
    #[token("VARIANT")]
    Variant,
    #[token("WHEN")]
    When,
    #[token("WHERE")]
    Where,
    #[token("WHILE")]
    While,
    #[token("skip")]
    Skip,
    #[token("rec")]
    Rec,
    #[token("struct")]
    Struct,

    #[token("TRUE", |_| Constant::Bool(true))]
    #[token("FALSE", |_| Constant::Bool(false))]
    #[token("btrue", |_| Constant::Truth(true))]
    #[token("bfalse", |_| Constant::Truth(false))]
    #[token("MAXINT", |_| Constant::MaxInt)]
    #[token("MININT", |_| Constant::MinInt)]
    #[token("BOOL", |_| Constant::Booleans)]
    #[token("STRING", |_| Constant::Strings)]
    #[token("INTEGER", |_| Constant::Integers)]
    #[token("INT", |_| Constant::Int)]
    #[token("NATURAL", |_| Constant::Natural(0))]
    #[regex("NATURAL1|ℕ[1₁]", |_| Constant::Natural(1))]
    #[token("NAT", |_| Constant::Nat(0))]
    #[token("NAT1", |_| Constant::Nat(1))]
    #[token("∅", |_| Constant::Empty(Op::SetOf))]
    #[regex("<[ \t]*>", |_| Constant::Empty(Op::SequenceOf))]
    #[token("succ", |_| Constant::Step(Op::Add))]
    #[token("pred", |_| Constant::Step(Op::Subtract))]
    Constant(Constant),

    #[token("not", |_| Builtin::Not)]
    #[token("bool", |_| Builtin::Bool)]
    #[token("closure", |_| Builtin::Closure)]
    #[token("iterate", |_| Builtin::Iterate)]
    #[token("fnc", |_| Builtin::Fnc)]
    #[token("rel", |_| Builtin::Rel)]
    #[token("prj1", |_| Builtin::Projection(Op::Left))]
    #[token("prj2", |_| Builtin::Projection(Op::Right))]
    #[token("min", |_| Builtin::Unary(Op::Min))]
    #[token("max", |_| Builtin::Unary(Op::Max))]
    #[token("card", |_| Builtin::Unary(Op::Card))]
    #[regex("POW|FIN", |_| Builtin::Unary(Op::PowerSet))]
    #[regex("POW1|FIN1|ℙ[1₁]", |_| Builtin::Unary(Op::NonEmptyPowerSet))]
    #[token("union", |_| Builtin::Unary(Op::UnionOfAll))]
    #[token("inter", |_| Builtin::Unary(Op::IntersectionOfAll))]
    #[token("dom", |_| Builtin::Unary(Op::Domain))]
    #[token("ran", |_| Builtin::Unary(Op::Range))]
    #[token("id", |_| Builtin::Unary(Op::Identity))]
    #[token("closure1", |_| Builtin::Unary(Op::TransitiveClosure))]
    #[token("size", |_| Builtin::Unary(Op::Size))]
    #[token("first", |_| Builtin::Unary(Op::First))]
    #[token("last", |_| Builtin::Unary(Op::Last))]
    #[token("front", |_| Builtin::Unary(Op::Front))]
    #[token("tail", |_| Builtin::Unary(Op::Tail))]
    #[token("rev", |_| Builtin::Unary(Op::Reverse))]
    #[token("conc", |_| Builtin::Unary(Op::Flatten))]
    #[regex("i?seq1?|perm", |lexer| sequences(lexer.slice()))]
    Builtin(Builtin),

    #[token("!", |_| Quantifier::ForAll)]
    #[token("#", |_| Quantifier::Exists)]
    #[token("%", |_| Quantifier::Lambda)]
    #[token("SIGMA", |_| Quantifier::Sum)]
    #[token("PI", |_| Quantifier::Product)]
    #[token("UNION", |_| Quantifier::Union)]
    #[token("INTER", |_| Quantifier::Intersection)]
    Quantifier(Quantifier),

    #[token(";", |_| Infix::Semicolon)]
    #[token("||", |_| Infix::Parallel)]
    #[token("=>", |_| Infix::Implies)]
    #[token("&", |_| Infix::And)]
    #[token("or", |_| Infix::Or)]
    #[token("<=>", |_| Infix::Equivalent)]
    #[token("=", |_| Infix::Is(Op::Equal))]
    #[token(":", |_| Infix::Is(Op::Member))]
    #[token("<", |_| Infix::Is(Op::Less))]
    #[token("<=", |_| Infix::Is(Op::LessEqual))]
    #[token("<:", |_| Infix::Is(Op::Subset))]
    #[token("<<:", |_| Infix::Is(Op::StrictSubset))]
    #[token("/=", |_| Infix::IsNot(Op::Equal))]
    #[token("/:", |_| Infix::IsNot(Op::Member))]
    #[token("/<:", |_| Infix::IsNot(Op::Subset))]
    #[token("/<<:", |_| Infix::IsNot(Op::StrictSubset))]
    #[token(">", |_| Infix::Converse(Op::Less))]
    #[token(">=", |_| Infix::Converse(Op::LessEqual))]
    #[token("⊇", |_| Infix::Converse(Op::Subset))]
    #[token("⊃", |_| Infix::Converse(Op::StrictSubset))]
    #[regex(r"(<<?[-−]|[-−+][-−]|>[-−+])>>?", |lexer| arrow(lexer.slice()))]
    #[token("|->", |_| Infix::Toolkit(Op::Pair))]
    #[token("\\/", |_| Infix::Toolkit(Op::Union))]
    #[token("/\\", |_| Infix::Toolkit(Op::Intersection))]
    #[token("<+", |_| Infix::Toolkit(Op::Override))]
    #[token("><", |_| Infix::Toolkit(Op::DirectProduct))]
    #[token("<|", |_| Infix::Toolkit(Op::KeepDomain))]
    #[token("<<|", |_| Infix::Toolkit(Op::DropDomain))]
    #[token("|>", |_| Infix::Toolkit(Op::KeepRange))]
    #[token("|>>", |_| Infix::Toolkit(Op::DropRange))]
    #[token("/|\\", |_| Infix::Toolkit(Op::Take))]
    #[token("\\|/", |_| Infix::Toolkit(Op::Drop))]
    #[regex("[-−]>", |_| Infix::Prepend)]
    #[token("<-", |_| Infix::Append)]
    #[token("^", |_| Infix::Caret)]
    #[token("..", |_| Infix::Interval)]
    #[token("+", |_| Infix::Plus)]
    #[token("-", |_| Infix::Minus)]
    #[token("\\", |_| Infix::Backslash)]
    #[token("*", |_| Infix::Times)]
    #[token("/", |_| Infix::Divide)]
    #[token("mod", |_| Infix::Modulo)]
    #[token("**", |_| Infix::Power)]
    Infix(Infix),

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
    #[token(".")]
    Dot,
    #[token("|")]
    Bar,
    #[token("'")]
    Quote,
    #[regex("~|⁻¹")]
    Tilde,
    #[token("$0")]
    Before,
    #[token(":=")]
    Assign,
    #[regex("::|:∈")]
    AssignMember,
    #[token("<--")]
    Returns,
    #[token("==")]
    Defines,

    #[token("\n")]
    LineEnd,
    #[token("/*")]
    BlockComment,
    #[token("//")]
    #[token("#!")]
    LineComment,
    /// A character that the lexer has reported, unless it is Unicode for one of the above.
    #[regex(".", priority = 0)]
    Unknown,
    EndOfFile,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Clause {
    Constraints,
    Sets,
    Constants,
    Properties,
    Variables,
    Invariant,
    Assertions,
    Initialisation,
    Operations,
    Definitions,
    Refines,
    Unsupported,
}

impl Kind {
    pub const SEMICOLON: Kind = Kind::Infix(Infix::Semicolon);
    pub const PARALLEL: Kind = Kind::Infix(Infix::Parallel);
    pub const AND: Kind = Kind::Infix(Infix::And);
    pub const EQUALS: Kind = Kind::Infix(Infix::Is(Op::Equal));
    pub const COLON: Kind = Kind::Infix(Infix::Is(Op::Member));
    pub const MINUS: Kind = Kind::Infix(Infix::Minus);

    /// Whether this keyword needs an `END` of its own.
    pub fn opens_block(self) -> bool {
        use Kind::*;
        matches!(self, Any | Assert | Begin | Case | Choice | Either)
            || matches!(self, If | Let | Pre | Select | Var | While)
    }

    /// Whether this ends the formula or the substitution before it.
    pub fn is_closing_keyword(self) -> bool {
        use Kind::*;
        matches!(self, End | Else | Elsif | When | Or | Then | Do | In | Of | Variant)
            || matches!(self, Clause(_) | EndOfFile)
    }

    pub fn opens_bracket(self) -> bool {
        matches!(self, Kind::OpenParen | Kind::OpenBracket | Kind::OpenBrace)
    }

    pub fn closes_bracket(self) -> bool {
        matches!(self, Kind::CloseParen | Kind::CloseBracket | Kind::CloseBrace)
    }

    /// Whether this can be the last token of a formula or a substitution.
    pub fn ends_phrase(self) -> bool {
        use Kind::*;
        self.closes_bracket()
            || matches!(self, Name | Integer | Real | String | Constant(_))
            || matches!(self, Tilde | Before | Skip | End)
    }
}

fn sequences(word: &str) -> Builtin {
    let surjective = word == "perm";
    let injective = surjective || word.starts_with('i');
    let non_empty = word.ends_with('1');
    Builtin::Unary(Op::Sequences(SequenceKind { non_empty, injective, surjective }))
}

fn arrow(symbol: &str) -> Infix {
    let symbol = symbol.replace('−', "-");
    Infix::Arrow(RelationKind {
        functional: !symbol.starts_with('<'),
        total: matches!(&symbol[..2], "--" | ">-" | "<<"),
        injective: symbol.starts_with('>'),
        surjective: symbol.ends_with(">>"),
    })
}
