//! Blocks, and the statements that operations and scenarios share.

use reqwright_model::syntax::Name;
use reqwright_model::{Diagnostic, nearest_name};

use super::{Failed, Parsed, Parser};
use crate::ast::{Arithmetic, Block, Order, Stmt, StmtKind};
use crate::lexer::Kind;
use crate::words;

impl Parser<'_> {
    pub(super) fn expect_block(&mut self) -> Parsed<()> {
        if self.at(Kind::OpenBrace) {
            return Ok(());
        }
        Err(self.expected_as_in("`{`", "a block is written in braces"))
    }

    pub(super) fn block(&mut self) -> Parsed<Block> {
        let tags = self.tags();
        self.tagged_block(tags)
    }

    fn tagged_block(&mut self, tags: Vec<Name>) -> Parsed<Block> {
        let start = self.span();
        self.expect_block()?;
        let statements = self.braced(Self::statement)?;
        Ok(Block { tags, statements, span: self.since(start) })
    }

    /// Whether a block is here, perhaps after tags.
    pub(super) fn at_block(&self) -> bool {
        let mut kinds = self.tokens[self.position..].iter().map(|token| token.kind);
        kinds.find(|&kind| kind != Kind::Tag) == Some(Kind::OpenBrace)
    }

    fn statement(&mut self) -> Parsed<Stmt> {
        let tags = self.tags();
        self.tagged_statement(tags)
    }

    fn tagged_statement(&mut self, tags: Vec<Name>) -> Parsed<Stmt> {
        if let Some(tag) = tags.last().filter(|_| self.at(Kind::CloseBrace)) {
            let hint = "a tag comes before what it traces";
            return Err(self.refuse(tag.span, "nothing follows this tag", hint));
        }
        let start = self.span();
        let kind = match self.source(0) {
            "if" => self.if_statement()?,
            "match" if self.at_match() => {
                let (subject, arms) = self.arms(Self::branch_body)?;
                StmtKind::Match(subject, arms)
            }
            "{" => self.interruptible()?,
            word if words::STATEMENTS.contains(&word) && word != "match" && self.at_keyword() => {
                self.advance();
                self.after_keyword(word)?
            }
            _ => self.assignment_or_step()?,
        };
        Ok(Stmt { kind, tags, span: self.since(start) })
    }

    /// Whether the word here is a keyword. Lowering decides about the likes of `check(x)`.
    fn at_keyword(&self) -> bool {
        if !self.is_used_as_name() {
            return self.source(1) != "(" || self.source(2) != ")";
        }
        let Some(after) = self.past(1) else { return self.peek(1).kind == Kind::OpenParen };
        let is_call = self.peek(1).kind == Kind::OpenParen;
        match self.source(after) {
            "->" | "fails" | "where" | "within" | "." | "[" => false,
            _ if self.is_end_of_item(after) => !is_call,
            _ => is_call || !self.peek(after).kind.is_assignment(),
        }
    }

    fn after_keyword(&mut self, word: &str) -> Parsed<StmtKind> {
        Ok(match word {
            "let" | "var" => self.local(word == "var")?,
            "while" => StmtKind::While(self.head(Self::expression)?, self.block()?),
            "for" => self.for_loop()?,
            "break" => StmtKind::Break,
            "return" => {
                StmtKind::Return((!self.is_end_of_item(0)).then(|| self.expression()).transpose()?)
            }
            "requires" => StmtKind::Requires(self.expression()?),
            "check" => StmtKind::Check(self.expression()?),
            "ensures" => StmtKind::Ensures(self.expression()?),
            "fails" => {
                let error = self.name()?;
                if !self.eat_word("when") {
                    let message = format!("expected `when` after `fails {}`", error.text);
                    let hint =
                        "write `fails E when P`; a step's `fails E` stays on the step's line";
                    return Err(self.refuse(error.span, &message, hint));
                }
                StmtKind::Fails(error, self.expression()?)
            }
            "choose" => StmtKind::Choose(self.generators()?),
            "either" => {
                let keyword = self.previous().span;
                let blocks = self.separated(Self::block, |parser| parser.eat_word("or"))?;
                if blocks.len() == 1 {
                    let hint = "add `or { … }`, or write `optional { … }`";
                    return Err(self.refuse(keyword, "this `either` has one alternative", hint));
                }
                StmtKind::Either(blocks)
            }
            "optional" => StmtKind::Optional(self.block()?),
            "repeat" => self.repeat()?,
            "parallel" => self.parallel()?,
            "never" => self.never()?,
            _ => self.eventually()?,
        })
    }

    fn local(&mut self, is_mutable: bool) -> Parsed<StmtKind> {
        if self.at_word("mut") && self.is_name(1) {
            let hint = "write `var` for a local name that changes";
            return Err(self.refuse(self.span(), "there is no `let mut`", hint));
        }
        let (target, ty) = (self.target()?, self.annotation()?.map(Box::new));
        self.expect("=")?;
        Ok(StmtKind::Let { target, is_mutable, ty, value: self.expression()? })
    }

    fn if_statement(&mut self) -> Parsed<StmtKind> {
        self.advance();
        if self.at_word("let") {
            let hint = "write `if x is Some(let n)`";
            return Err(self.refuse(self.span(), "there is no `if let`", hint));
        }
        let (condition, then) = (self.head(Self::expression)?, self.block()?);
        let otherwise = self.eat_word("else").then(|| {
            let tags = self.tags();
            if !self.at_word("if") {
                return self.tagged_block(tags);
            }
            self.nested(|parser| parser.tagged_statement(tags)).map(Block::of)
        });
        Ok(StmtKind::If { condition, then, otherwise: otherwise.transpose()? })
    }

    /// The body of an arm: a block, or one statement.
    fn branch_body(&mut self, mut tags: Vec<Name>) -> Parsed<Block> {
        tags.extend(self.tags());
        if self.at(Kind::OpenBrace) {
            return self.tagged_block(tags);
        }
        self.tagged_statement(tags).map(Block::of)
    }

    fn for_loop(&mut self) -> Parsed<StmtKind> {
        let mut generator = Box::new(self.head(Self::generator)?);
        let mut order = Order::Rising;
        if self.eat_word("in") {
            self.expect("any")?;
            self.expect("order")?;
            order = Order::Any;
        }
        if self.eat_word("interleaved") {
            order = Order::Interleaved;
        }
        if generator.filter.is_none() {
            generator.filter = self.head(|parser| parser.clause("where"))?;
        }
        Ok(StmtKind::For { generator, order, body: self.block()? })
    }

    fn assignment_or_step(&mut self) -> Parsed<StmtKind> {
        self.reject_strange_start()?;
        let target = self.expression()?;
        let operator = match self.kind() {
            Kind::Assign => None,
            Kind::PlusAssign => Some(Arithmetic::Add),
            Kind::MinusAssign => Some(Arithmetic::Subtract),
            Kind::StarAssign => Some(Arithmetic::Multiply),
            _ => return self.step_statement(target),
        };
        self.advance();
        Ok(StmtKind::Assign { target, operator, value: self.expression()? })
    }

    fn reject_strange_start(&mut self) -> Result<(), Failed> {
        let word = self.source(0);
        if !self.starts_operand(0) && !self.is_name(0) && self.token().starts_line {
            let is_operator = matches!(
                word,
                "+" | "-" | "*" | "/" | "==" | "!=" | "<" | "<=" | ">" | ">=" | "->" | "in" | "is"
            );
            if is_operator {
                let hint = format!("to go on with the line before, end that line with `{word}`");
                return Err(self.expected_as_in("a statement", &hint));
            }
        }
        let is_value = matches!(word, "all" | "some" | "fresh" | "not" | "true" | "false" | "-");
        let is_literal = matches!(self.kind(), Kind::Number | Kind::String | Kind::Char);
        if is_value || is_literal || self.kind().closer().is_some() {
            return Ok(());
        }
        if !self.is_name(0) {
            return Err(self.expected("a statement"));
        }
        // No expression has a name and then another operand.
        let is_spaced = !self.touches(1) && self.goes_on(1);
        let is_followed =
            self.starts_operand(1) || self.source(1) == "not" && self.source(2) != "in";
        let advice = words::statement_advice(word).map(str::to_owned).or_else(|| {
            nearest_name(word, words::STATEMENTS).map(|near| format!("did you mean `{near}`?"))
        });
        let is_block = self.peek(1).kind == Kind::OpenBrace && advice.is_some();
        if !is_spaced || !is_block && (!is_followed || self.source(1) == "(" && advice.is_none()) {
            return Ok(());
        }
        let mut error =
            Diagnostic::error("syntax", self.span(), format!("`{word}` starts no statement"));
        error.hint = match self.at_declaration() && word != "const" {
            true => Some("a declaration stands at the top level of the file".to_owned()),
            false => advice,
        };
        Err(self.fail(error))
    }
}
