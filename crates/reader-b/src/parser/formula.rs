//! Predicates and expressions, parsed as one language by precedence climbing.

use reqwright_model::syntax::Name;
use reqwright_model::{Integer, Span};

use super::{Parsed, Parser};
use crate::ast::{Formula, FormulaKind, Infix, Level, Quantifier};
use crate::lexer::{Kind, Token, string_value};

impl Parser<'_> {
    /// A predicate outside all brackets. A broken conjunct is reported and skipped.
    pub(super) fn condition(&mut self) -> Formula {
        let mut parts = Vec::new();
        loop {
            let start = self.position;
            let part = self.predicate().and_then(|part| self.require_conjunct_end().map(|()| part));
            parts.push(part.unwrap_or_else(|_| {
                self.skip_phrase(start, &[Kind::AND, Kind::SEMICOLON]);
                self.formula_from(self.token_at(start).span, FormulaKind::Invalid)
            }));
            if !self.eat(Kind::AND) {
                break;
            }
        }
        let first = parts.remove(0);
        self.chain_of(first, parts.into_iter().map(|part| (Infix::And, part)).collect())
    }

    fn require_conjunct_end(&mut self) -> Parsed<()> {
        if self.kind().is_closing_keyword() || self.at(Kind::SEMICOLON) {
            return Ok(());
        }
        let mut error = self.unexpected("an operator or the end of the predicate");
        if error.hint.is_none() && self.token().line > self.previous().line {
            error = error.with_hint("is an `&` or a keyword missing before this line?");
        }
        Err(self.fail(error))
    }

    pub(super) fn predicate(&mut self) -> Parsed<Formula> {
        self.formula(&|level| level >= Level::Implication)
    }

    pub(super) fn expression(&mut self) -> Parsed<Formula> {
        self.formula(&|level| level >= Level::Arrow)
    }

    /// A formula in brackets, where `;` and `||` are operators.
    pub(super) fn bracketed(&mut self) -> Parsed<Formula> {
        self.formula(&|_| true)
    }

    fn formula(&mut self, admits: &dyn Fn(Level) -> bool) -> Parsed<Formula> {
        let mut left = self.operand()?;
        while let Some(level) = self.infix().map(Infix::level).filter(|&level| admits(level)) {
            let mut rest = Vec::new();
            while let Some(infix) = self.infix().filter(|infix| infix.level() == level) {
                self.advance();
                let right = match level {
                    // The one operator that groups to the right.
                    Level::Power => self.nested(|parser| parser.formula(&|next| next == level))?,
                    _ => self.formula(&|next| next > level)?,
                };
                rest.push((infix, right));
            }
            left = self.chain_of(left, rest);
        }
        Ok(left)
    }

    fn infix(&self) -> Option<Infix> {
        match self.kind() {
            // This `;` was meant as a separator, and a bracket before it is still open.
            Kind::SEMICOLON if self.kind_at(self.position + 1).is_closing_keyword() => None,
            Kind::Infix(infix) if !self.at_boundary() => Some(infix),
            _ => None,
        }
    }

    fn chain_of(&self, first: Formula, rest: Vec<(Infix, Formula)>) -> Formula {
        if rest.is_empty() {
            return first;
        }
        self.formula_from(first.span, FormulaKind::Infix(Box::new(first), rest))
    }

    fn formula_from(&self, start: Span, kind: FormulaKind) -> Formula {
        Formula { kind, span: self.since(start) }
    }

    pub(super) fn operand(&mut self) -> Parsed<Formula> {
        self.nested(|parser| {
            let start = parser.span();
            let kind = match parser.eat(Kind::MINUS) {
                true => FormulaKind::Negate(Box::new(parser.operand()?)),
                false => parser.primary()?,
            };
            parser.postfixes(parser.formula_from(start, kind))
        })
    }

    fn postfixes(&mut self, mut operand: Formula) -> Parsed<Formula> {
        loop {
            let (start, token) = (operand.span, self.token());
            let kind = match token.kind {
                Kind::OpenParen => FormulaKind::Apply(Box::new(operand), self.arguments()?),
                Kind::OpenBracket => {
                    self.advance();
                    let set = self.bracketed()?;
                    self.close(token)?;
                    FormulaKind::Image(Box::new(operand), Box::new(set))
                }
                Kind::Tilde => {
                    self.advance();
                    FormulaKind::Inverse(Box::new(operand))
                }
                Kind::Quote => {
                    self.advance();
                    FormulaKind::Field(Box::new(operand), self.label()?)
                }
                _ => return Ok(operand),
            };
            operand = self.formula_from(start, kind);
            self.deepen()?;
        }
    }

    pub(super) fn arguments(&mut self) -> Parsed<Vec<Formula>> {
        self.parenthesised(|parser| parser.list(Self::bracketed))
    }

    fn primary(&mut self) -> Parsed<FormulaKind> {
        match self.kind() {
            Kind::Name => {
                let name = self.dotted_name()?.text;
                let is_before = self.eat(Kind::Before);
                return Ok(if is_before {
                    FormulaKind::Before(name)
                } else {
                    FormulaKind::Name(name)
                });
            }
            Kind::OpenParen => {
                let mut items = self.arguments()?;
                return Ok(match items.len() {
                    1 => FormulaKind::Parenthesised(Box::new(items.remove(0))),
                    _ => FormulaKind::Tuple(items),
                });
            }
            _ => {}
        }
        let start = self.position;
        let token = self.advance();
        Ok(match token.kind {
            Kind::Integer => integer(self.source(token.span)),
            Kind::Real => FormulaKind::Real,
            Kind::String => FormulaKind::String(string_value(self.source(token.span))),
            Kind::Constant(constant) => FormulaKind::Constant(constant),
            Kind::Builtin(builtin) => FormulaKind::Builtin(builtin, self.arguments()?),
            Kind::Rec => FormulaKind::Record(self.fields()?),
            Kind::Struct => FormulaKind::Struct(self.fields()?),
            Kind::OpenBrace => self.braces(token)?,
            Kind::OpenBracket => self.square_brackets(token)?,
            Kind::Quantifier(quantifier) => self.quantified(quantifier)?,
            Kind::If => self.if_formula()?,
            Kind::Let => self.let_formula()?,
            _ => {
                self.position = start;
                return Err(self.expected("an expression or a predicate"));
            }
        })
    }

    fn fields(&mut self) -> Parsed<Vec<(Name, Formula)>> {
        let field = |parser: &mut Self| {
            let name = parser.label()?;
            parser.expect(Kind::COLON, ":")?;
            Ok((name, parser.bracketed()?))
        };
        self.parenthesised(|parser| {
            parser.list(|parser| match parser.kind() {
                Kind::OpenParen => parser.parenthesised(field),
                _ => field(parser),
            })
        })
    }

    fn items(&mut self) -> Parsed<Vec<Formula>> {
        if self.kind().closes_bracket() { Ok(Vec::new()) } else { self.list(Self::predicate) }
    }

    fn braces(&mut self, opener: Token) -> Parsed<FormulaKind> {
        let is_variable_list =
            |kind| matches!(kind, Kind::Name | Kind::Comma | Kind::OpenParen | Kind::CloseParen);
        let mut kinds = self.tokens[self.position..].iter().map(|token| token.kind);
        let kind = if kinds.find(|&kind| !is_variable_list(kind)) == Some(Kind::Bar) {
            let variables = self.bound_variables()?;
            self.expect(Kind::Bar, "|")?;
            let predicate = Box::new(self.predicate()?);
            let quantifier = Quantifier::Comprehension;
            FormulaKind::Quantified { quantifier, variables, predicate, body: None }
        } else {
            FormulaKind::Set(self.items()?)
        };
        if self.at(Kind::Bar) {
            let hint = "only names come before the `|`, as in `{x | x : S & x > 0}`";
            return Err(self.fail(self.unexpected("`}`").with_hint(hint)));
        }
        self.close(opener)?;
        Ok(kind)
    }

    fn square_brackets(&mut self, opener: Token) -> Parsed<FormulaKind> {
        let items = self.items()?;
        if !self.eat(Kind::Assign) {
            self.close(opener)?;
            return Ok(FormulaKind::Sequence(items));
        }
        self.items()?;
        self.close(opener)?;
        self.formula(&|level| level >= Level::Comparison)?;
        Ok(FormulaKind::Substituted)
    }

    fn bound_variables(&mut self) -> Parsed<Vec<Name>> {
        if self.at(Kind::OpenParen) { self.parameters() } else { self.names() }
    }

    fn quantified(&mut self, quantifier: Quantifier) -> Parsed<FormulaKind> {
        let variables = self.bound_variables()?;
        self.expect(Kind::Dot, ".")?;
        self.parenthesised(|parser| {
            let predicate = Box::new(parser.predicate()?);
            let mut body = None;
            if !matches!(quantifier, Quantifier::ForAll | Quantifier::Exists) {
                parser.expect(Kind::Bar, "|")?;
                body = Some(Box::new(parser.bracketed()?));
            }
            Ok(FormulaKind::Quantified { quantifier, variables, predicate, body })
        })
    }

    fn if_formula(&mut self) -> Parsed<FormulaKind> {
        let mut arms = Vec::new();
        loop {
            let condition = self.predicate()?;
            self.expect(Kind::Then, "THEN")?;
            arms.push((condition, self.predicate()?));
            if !self.eat(Kind::Elsif) {
                break;
            }
        }
        self.expect(Kind::Else, "ELSE")?;
        let otherwise = Box::new(self.predicate()?);
        self.expect(Kind::End, "END")?;
        Ok(FormulaKind::If(arms, otherwise))
    }

    fn let_formula(&mut self) -> Parsed<FormulaKind> {
        let variables = self.names()?;
        self.expect(Kind::Be, "BE")?;
        let predicate = Box::new(self.predicate()?);
        self.expect(Kind::In, "IN")?;
        let body = Some(Box::new(self.predicate()?));
        self.expect(Kind::End, "END")?;
        Ok(FormulaKind::Quantified { quantifier: Quantifier::Let, variables, predicate, body })
    }
}

fn integer(digits: &str) -> FormulaKind {
    let (digits, radix) = digits.strip_prefix("0x").map_or((digits, 10), |digits| (digits, 16));
    Integer::from_str_radix(digits, radix).map_or(FormulaKind::Invalid, FormulaKind::Integer)
}
