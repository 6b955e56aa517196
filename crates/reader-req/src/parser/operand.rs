//! Literals, names, collections, quantifiers, and the expressions that start with a keyword.

use reqwright_model::syntax::Name;

use super::{Context, Parsed, Parser};
use crate::ast::{Arm, Expr, ExprKind, Generator, Yield};
use crate::lexer::{Kind, literal};
use crate::words;

/// What may stand between the braces of a set or a map.
enum Entry {
    Item(Yield),
    Comprehension(Yield, Vec<Generator>),
}

impl Parser<'_> {
    pub(super) fn operand(&mut self) -> Parsed<Expr> {
        let start = self.span();
        let kind = match self.kind() {
            Kind::Number => self.literal(literal::number)?,
            Kind::String => ExprKind::String(self.literal(literal::string)?),
            Kind::Char => self.character()?,
            Kind::OpenParen => return self.parenthesised(),
            Kind::OpenBracket => self.bracketed(Self::sequence)?,
            Kind::OpenBrace => self.set_or_map()?,
            Kind::Word | Kind::Tag if self.token().starts_line && self.at_declaration() => {
                return Err(self.missing("a value"));
            }
            Kind::Word => self.worded()?,
            _ => return Err(self.expected("a value")),
        };
        Ok(self.finish(start, kind))
    }

    fn character(&mut self) -> Parsed<ExprKind> {
        let text = self.literal(literal::string)?;
        if text.chars().count() != 1 {
            let (message, hint) = ("single quotes hold one character", "write double quotes");
            return Err(self.refuse(self.previous().span, message, hint));
        }
        Ok(ExprKind::String(text))
    }

    fn worded(&mut self) -> Parsed<ExprKind> {
        let before_name = self.is_name(1) && self.starts_operand(1);
        Ok(match self.source(0) {
            "true" | "false" => ExprKind::Bool(self.take_name().text == "true"),
            "_" => {
                self.advance();
                ExprKind::Wildcard
            }
            "let" if self.is_name(1) && self.goes_on(1) => {
                self.advance();
                ExprKind::Let(self.take_name())
            }
            "fresh" if before_name => {
                self.advance();
                ExprKind::Fresh(self.take_name())
            }
            "all" | "some" if before_name || self.is_generator(1) => self.quantifier()?,
            "if" => self.conditional()?,
            "match" if self.at_match() => {
                let (subject, arms) = self.arms(|parser, tags| {
                    if let Some(tag) = tags.first() {
                        let hint = "use `match` as a statement to trace its arms";
                        return Err(parser.refuse(tag.span, "a value cannot be traced", hint));
                    }
                    parser.expression()
                })?;
                ExprKind::Match(subject.into(), arms)
            }
            "not" => {
                return Err(self.expected_as_in("a value", "put `not …` in parentheses here"));
            }
            _ if self.is_name(0) => self.named()?,
            _ => return Err(self.expected("a value")),
        })
    }

    fn named(&mut self) -> Parsed<ExprKind> {
        let name = self.take_name();
        let takes_types = self.context.is_type || words::GENERICS.contains(&name.text.as_str());
        Ok(match self.kind() {
            _ if !self.goes_on(0) => ExprKind::Name(name.text),
            Kind::OpenParen => {
                ExprKind::Call { receiver: None, name, arguments: self.arguments()? }
            }
            Kind::Less if takes_types => ExprKind::Generic(name, self.angled(Self::type_values)?),
            Kind::OpenBrace if !self.context.is_head || self.at_fields() => self.record(name)?,
            _ => ExprKind::Name(name.text),
        })
    }

    pub(super) fn angled<T>(&mut self, item: fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let opener = self.advance();
        let items = self.separated(item, |parser| parser.eat(Kind::Comma))?;
        if self.at(Kind::GreaterEqual) {
            let token = &mut self.tokens[self.position];
            (token.kind, token.span.start) = (Kind::Assign, token.span.start + 1);
        } else {
            self.close(opener)?;
        }
        Ok(items)
    }

    /// Whether the `{` here can start no block.
    fn at_fields(&self) -> bool {
        match [1, 2, 3].map(|ahead| self.peek(ahead).kind) {
            [Kind::Spread, ..] | [Kind::Word, Kind::Colon, _] => true,
            [Kind::Word, Kind::Comma, _] => !self.context.is_type,
            [Kind::Word, Kind::CloseBrace, Kind::OpenBrace] => {
                self.goes_on(3) && self.source(1) != "break" && self.source(1) != "return"
            }
            _ => false,
        }
    }

    fn record(&mut self, name: Name) -> Parsed<ExprKind> {
        let (mut base, mut fields) = (None, Vec::new());
        self.braced_value(|parser| match base.is_none() && parser.eat(Kind::Spread) {
            true => parser.expression().map(|value| base = Some(value.into())),
            false => parser.field_value().map(|field| fields.push(field)),
        })?;
        Ok(ExprKind::Record { name, base, fields })
    }

    fn field_value(&mut self) -> Parsed<(Name, Expr)> {
        if self.at(Kind::Range) {
            let hint = "a copy is `Line { ...old_line }`; a pattern just leaves fields out";
            return Err(self.expected_as_in("a field", hint));
        }
        let field = self.name()?;
        let value = if self.eat(Kind::Colon) {
            self.expression()?
        } else if self.is_end_of_item(0) {
            Expr::named(&field)
        } else {
            let error =
                self.unexpected("`:`").with_hint("a record's field is given as `name: value`");
            return Err(self.fail(error));
        };
        Ok((field, value))
    }

    pub(super) fn arguments(&mut self) -> Parsed<Vec<Expr>> {
        let context = Context { is_type: false, ..self.context };
        self.within(context, |parser| parser.bracketed(|parser| parser.list(Self::argument)))
    }

    fn argument(&mut self) -> Parsed<Expr> {
        let start = self.span();
        if self.is_name(0) && matches!(self.peek(1).kind, Kind::Colon | Kind::Assign) {
            let hint = "give the arguments in order; a comparison is written `==`";
            return Err(self.refuse(start, "an argument has no name", hint));
        }
        let value = self.expression()?;
        if !self.at_word("for") {
            return Ok(value);
        }
        let generators = self.comprehension()?;
        Ok(self.finish(start, ExprKind::Comprehension(Yield::Sequence(value).into(), generators)))
    }

    fn parenthesised(&mut self) -> Parsed<Expr> {
        let start = self.span();
        let mut parts = self.bracketed(|parser| {
            let parts = parser.list(Self::expression)?;
            if parts.is_empty() { Err(parser.expected("a value")) } else { Ok(parts) }
        })?;
        Ok(if parts.len() == 1 {
            parts.remove(0)
        } else {
            self.finish(start, ExprKind::Tuple(parts))
        })
    }

    fn sequence(&mut self) -> Parsed<ExprKind> {
        let mut items = self.list(Self::expression)?;
        if items.len() == 1 && self.at_word("for") {
            let item = Yield::Sequence(items.remove(0));
            return Ok(ExprKind::Comprehension(item.into(), self.comprehension()?));
        }
        Ok(ExprKind::Sequence(items))
    }

    fn set_or_map(&mut self) -> Parsed<ExprKind> {
        let start = self.span();
        let entries = self.braced_value(Self::entry)?;
        let count = entries.len();
        let (mut items, mut pairs) = (Vec::new(), Vec::new());
        for entry in entries {
            match entry {
                Entry::Comprehension(item, generators) if count == 1 => {
                    return Ok(ExprKind::Comprehension(item.into(), generators));
                }
                Entry::Item(Yield::Set(item)) if pairs.is_empty() => items.push(item),
                Entry::Item(Yield::Map(key, value)) if items.is_empty() => pairs.push((key, value)),
                _ => {
                    let hint = "write `{a, b}`, `{key: value}` or `{e for x in S}`";
                    let message = "these braces hold items of different forms";
                    return Err(self.refuse(self.since(start), message, hint));
                }
            }
        }
        Ok(if pairs.is_empty() { ExprKind::Set(items) } else { ExprKind::Map(pairs) })
    }

    fn entry(&mut self) -> Parsed<Entry> {
        let first = self.expression()?;
        let item = match self.eat(Kind::Colon) {
            true => Yield::Map(first, self.expression()?),
            false => Yield::Set(first),
        };
        if self.at_word("for") {
            return Ok(Entry::Comprehension(item, self.comprehension()?));
        }
        Ok(Entry::Item(item))
    }

    fn comprehension(&mut self) -> Parsed<Vec<Generator>> {
        self.advance();
        self.separated(Self::generator, |parser| {
            parser.eat_word("for")
                || parser.advance_if(parser.at(Kind::Comma) && parser.is_generator(1))
        })
    }

    /// Whether `x in` or `(x, y) in` starts at that token.
    pub(super) fn is_generator(&self, ahead: usize) -> bool {
        let is_tuple = self.peek(ahead).kind == Kind::OpenParen
            && (!self.touches(ahead) || self.source(ahead + 2) == ",");
        let after =
            if is_tuple { self.past(ahead) } else { self.is_name(ahead).then_some(ahead + 1) };
        after.is_some_and(|after| self.source(after) == "in")
    }

    pub(super) fn generators(&mut self) -> Parsed<Vec<Generator>> {
        self.separated(Self::generator, |parser| {
            parser.advance_if(parser.at(Kind::Comma) && parser.is_generator(1))
        })
    }

    pub(super) fn generator(&mut self) -> Parsed<Generator> {
        self.deepen()?;
        let target = self.target()?;
        if !self.eat_word("in") {
            let hint = "write `x in S`, or `(k, v) in m.items()`; a type may stand for `S`";
            return Err(self.expected_as_in("`in`", hint));
        }
        Ok(Generator { target, source: self.range()?, filter: self.clause("where")? })
    }

    /// A name to bind, or a tuple of them, as a pattern.
    pub(super) fn target(&mut self) -> Parsed<Expr> {
        let start = self.span();
        let kind = if self.at(Kind::OpenParen) {
            let part = |parser: &mut Self| parser.nested(Self::target);
            let mut parts =
                self.bracketed(|parser| parser.separated(part, |parser| parser.eat(Kind::Comma)))?;
            if parts.len() == 1 { parts.remove(0).kind } else { ExprKind::Tuple(parts) }
        } else if self.eat_word("_") {
            ExprKind::Wildcard
        } else {
            ExprKind::Let(self.name()?)
        };
        Ok(self.finish(start, kind))
    }

    fn quantifier(&mut self) -> Parsed<ExprKind> {
        let is_all = self.take_name().text == "all";
        let generators = self.generators()?;
        if !self.eat(Kind::Colon) {
            return Err(self.expected_as_in("`:`", "write `all x in S: P` or `some x in S: P`"));
        }
        Ok(ExprKind::Quantifier { is_all, generators, body: self.expression()?.into() })
    }

    fn conditional(&mut self) -> Parsed<ExprKind> {
        self.advance();
        let (condition, then) = (self.head(Self::expression)?, self.branch()?);
        if !self.eat_word("else") {
            return Err(self.expected_as_in("`else`", "an `if` that gives a value has both sides"));
        }
        let otherwise =
            if self.at_word("if") { self.nested(Self::operand) } else { self.branch() }?;
        Ok(ExprKind::If([condition, then, otherwise].into()))
    }

    fn branch(&mut self) -> Parsed<Expr> {
        let opener = self.token();
        self.expect_block()?;
        self.advance();
        let context = Context { is_bracketed: true, ..Context::default() };
        let value = self.within(context, Self::expression)?;
        self.close(opener)?;
        Ok(value)
    }

    pub(super) fn at_match(&self) -> bool {
        if self.is_used_as_name() {
            return self.past(1).is_some_and(|after| self.peek(after).kind == Kind::OpenBrace);
        }
        self.starts_operand(1)
    }

    /// A whole `match`. `body` gets the tags that lead the arm.
    pub(super) fn arms<T>(
        &mut self,
        body: fn(&mut Self, Vec<Name>) -> Parsed<T>,
    ) -> Parsed<(Expr, Vec<Arm<T>>)> {
        let keyword = self.advance().span;
        let subject = self.head(Self::expression)?;
        self.expect_block()?;
        if self.peek(1).kind == Kind::CloseBrace {
            return Err(self.refuse(keyword, "this `match` has no arms", "add `pattern => …`"));
        }
        let arms = self.braced(|parser| {
            let tags = parser.tags();
            let (pattern, guard) = (parser.range()?, parser.clause("where")?);
            if matches!(parser.source(0), "|" | "or" | ",") {
                let hint = "write an arm for each, or `_ where x in {A, B}`";
                return Err(parser.refuse(parser.span(), "an arm has one pattern", hint));
            }
            if !parser.eat(Kind::FatArrow) {
                return Err(parser.expected_as_in("`=>`", "an arm is written `pattern => …`"));
            }
            Ok(Arm { pattern, guard, body: body(parser, tags)? })
        })?;
        Ok((subject, arms))
    }
}
