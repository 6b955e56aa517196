//! Operators, from the loosest to the tightest.

use reqwright_model::Span;
use reqwright_model::syntax::Name;

use super::{Context, Parsed, Parser};
use crate::ast::{Arithmetic, Comparison, Expr, ExprKind, Type};
use crate::lexer::Kind;
use crate::words;

impl Parser<'_> {
    pub(super) fn finish(&self, start: Span, kind: ExprKind) -> Expr {
        Expr { kind, span: self.since(start) }
    }

    pub(super) fn expression(&mut self) -> Parsed<Expr> {
        self.nested(|parser| {
            let start = parser.span();
            let conjunction =
                |parser: &mut Self| parser.joined("and", ExprKind::And, Self::negation);
            let premise = parser.joined("or", ExprKind::Or, conjunction)?;
            if !parser.eat_word("implies") {
                return Ok(premise);
            }
            let conclusion = parser.expression()?;
            Ok(parser.finish(start, ExprKind::Implies(premise.into(), conclusion.into())))
        })
    }

    /// The expression after `word`, if that is here.
    pub(super) fn clause(&mut self, word: &str) -> Parsed<Option<Expr>> {
        self.eat_clause(word).then(|| self.expression()).transpose()
    }

    fn joined(
        &mut self,
        word: &str,
        join: fn(Vec<Expr>) -> ExprKind,
        part: impl FnMut(&mut Self) -> Parsed<Expr>,
    ) -> Parsed<Expr> {
        let start = self.span();
        let mut parts = self.separated(part, |parser| parser.eat_word(word))?;
        Ok(if parts.len() == 1 { parts.remove(0) } else { self.finish(start, join(parts)) })
    }

    fn negation(&mut self) -> Parsed<Expr> {
        let start = self.span();
        if !self.eat_word("not") {
            return self.comparison();
        }
        let operand = self.nested(Self::negation)?;
        Ok(self.finish(start, ExprKind::Not(operand.into())))
    }

    fn comparison(&mut self) -> Parsed<Expr> {
        let start = self.span();
        let first = self.range()?;
        if self.goes_on(0) && self.eat_word("is") {
            let is_negated = self.eat_word("not");
            let pattern = self.range()?;
            let test = self.finish(start, ExprKind::Is(first.into(), pattern.into()));
            return Ok(if is_negated {
                self.finish(start, ExprKind::Not(test.into()))
            } else {
                test
            });
        }
        let mut rest = Vec::new();
        while let Some(comparison) = self.comparison_operator() {
            rest.push((comparison, self.range()?));
        }
        if rest.is_empty() {
            return Ok(first);
        }
        Ok(self.finish(start, ExprKind::Compare(first.into(), rest)))
    }

    fn comparison_operator(&mut self) -> Option<Comparison> {
        let comparison = match self.source(0) {
            _ if !self.goes_on(0) || self.at_any_order() => return None,
            "==" => Comparison::Equal,
            "!=" => Comparison::NotEqual,
            "<" => Comparison::Less,
            "<=" => Comparison::LessEqual,
            ">" => Comparison::Greater,
            ">=" => Comparison::GreaterEqual,
            "in" => Comparison::In,
            "not" if self.source(1) == "in" => {
                self.advance();
                Comparison::NotIn
            }
            _ => return None,
        };
        self.advance();
        Some(comparison)
    }

    pub(super) fn at_any_order(&self) -> bool {
        [0, 1, 2].map(|ahead| self.source(ahead)) == ["in", "any", "order"]
    }

    /// An expression with no comparison or logic at its top, as types and patterns are.
    pub(super) fn range(&mut self) -> Parsed<Expr> {
        let start = self.span();
        let low = self.sum()?;
        if !(self.goes_on(0) && self.eat(Kind::Range)) {
            return Ok(low);
        }
        let has_high = self.starts_operand(0) || self.at(Kind::Minus) && self.goes_on(0);
        let high = has_high.then(|| self.sum()).transpose()?;
        Ok(self.finish(start, ExprKind::Range(low.into(), high.map(Box::new))))
    }

    /// Whether that token starts an operand, in a place that need not have one.
    pub(super) fn starts_operand(&self, ahead: usize) -> bool {
        let source = self.source(ahead);
        self.goes_on(ahead)
            && match self.peek(ahead).kind {
                Kind::Word if words::CONNECTIVES.contains(&source) => self.touches(ahead),
                Kind::Word => self.is_name(ahead) || matches!(source, "true" | "false" | "if"),
                Kind::Number | Kind::String | Kind::Char | Kind::OpenParen | Kind::OpenBracket => {
                    true
                }
                _ => false,
            }
    }

    fn sum(&mut self) -> Parsed<Expr> {
        self.chain(&[("+", Arithmetic::Add), ("-", Arithmetic::Subtract)], Self::product)
    }

    fn product(&mut self) -> Parsed<Expr> {
        let operators = [
            ("*", Arithmetic::Multiply),
            ("/", Arithmetic::Divide),
            ("div", Arithmetic::FloorDivide),
            ("mod", Arithmetic::Modulo),
        ];
        self.chain(&operators, Self::unary)
    }

    fn chain(
        &mut self,
        operators: &[(&str, Arithmetic)],
        operand: fn(&mut Self) -> Parsed<Expr>,
    ) -> Parsed<Expr> {
        let (start, outer) = (self.span(), self.nesting);
        let mut left = operand(self)?;
        while self.goes_on(0)
            && let Some(&(_, operator)) = operators.iter().find(|(word, _)| self.eat_word(word))
        {
            self.deepen()?;
            let right = operand(self)?;
            left = self.finish(start, ExprKind::Arithmetic(operator, left.into(), right.into()));
        }
        self.nesting = outer;
        Ok(left)
    }

    fn unary(&mut self) -> Parsed<Expr> {
        let start = self.span();
        if self.eat(Kind::Minus) {
            let operand = self.nested(Self::unary)?;
            return Ok(self.finish(start, ExprKind::Negate(operand.into())));
        }
        let base = self.nested(Self::postfix)?;
        if !(self.goes_on(0) && self.eat(Kind::Power)) {
            return Ok(base);
        }
        let exponent = self.nested(Self::unary)?;
        Ok(self
            .finish(start, ExprKind::Arithmetic(Arithmetic::Power, base.into(), exponent.into())))
    }

    fn postfix(&mut self) -> Parsed<Expr> {
        let start = self.span();
        let mut value = self.operand()?;
        loop {
            let kind = if self.eat(Kind::Dot) {
                let name = self.field_name()?;
                if self.at(Kind::OpenParen) && self.goes_on(0) {
                    let arguments = self.arguments()?;
                    ExprKind::Call { receiver: Some(value.into()), name, arguments }
                } else {
                    ExprKind::Field(value.into(), name)
                }
            } else if self.at(Kind::OpenBracket) && self.goes_on(0) {
                if self.context.is_type {
                    let hint = "write `Seq<T>`, `Set<T>`, `Map<K, V>` or `Option<T>`";
                    let is_generic = self.peek(1).kind != Kind::Number;
                    if is_generic && value.as_name().is_some_and(is_foreign_or_generic) {
                        return Err(self.refuse(
                            self.span(),
                            "a type takes others in `<` and `>`",
                            hint,
                        ));
                    }
                }
                ExprKind::Index(value.into(), self.bracketed(Self::index)?.into())
            } else {
                return Ok(value);
            };
            self.deepen()?;
            value = self.finish(start, kind);
        }
    }

    fn index(&mut self) -> Parsed<Expr> {
        let hint = "a slice is `xs[a..b]`, which includes both ends";
        if matches!(self.kind(), Kind::Colon | Kind::Range) {
            return Err(self.expected_as_in("an index", hint));
        }
        let index = self.expression()?;
        if self.at(Kind::Colon) { Err(self.expected_as_in("`]`", hint)) } else { Ok(index) }
    }

    /// After a dot, any word or the number of a tuple's part.
    fn field_name(&mut self) -> Parsed<Name> {
        let (source, span) = (self.source(0), self.span());
        let digits = source.bytes().take_while(u8::is_ascii_digit).count();
        if self.at(Kind::Word) || self.at(Kind::Number) && digits == source.len() {
            return Ok(self.take_name());
        }
        if !self.at(Kind::Number) || !source[digits..].starts_with('.') {
            return Err(self.expected("the name of a field"));
        }
        // In `pair.0.1` the lexer saw a decimal. The dot before it stands in for the one inside.
        let dot = span.start + digits as u32;
        self.tokens[self.position].span.start = dot + 1;
        self.position -= 1;
        self.tokens[self.position].span = Span { start: dot, end: dot + 1, ..span };
        Ok(Name { text: source[..digits].to_owned(), span: Span { end: dot, ..span } })
    }

    pub(super) fn type_values(&mut self) -> Parsed<Expr> {
        if !self.starts_operand(0)
            && !matches!(self.kind(), Kind::Word | Kind::Minus | Kind::OpenBrace)
        {
            return Err(self.expected("a type"));
        }
        self.within(Context { is_type: true, is_head: true, ..self.context }, Self::range)
    }

    pub(super) fn ty(&mut self) -> Parsed<Type> {
        Ok(Type {
            values: self.type_values()?,
            narrowing: self.head(|parser| parser.clause("where"))?,
        })
    }

    /// The type after a `:`, if one is here.
    pub(super) fn annotation(&mut self) -> Parsed<Option<Type>> {
        self.eat(Kind::Colon).then(|| self.ty()).transpose()
    }
}

fn is_foreign_or_generic(name: &str) -> bool {
    words::GENERICS.contains(&name) || name == "set" || words::name_advice(name).is_some()
}
