//! The declarations that have parameters and a body.

use reqwright_model::syntax::Name;

use super::{Parsed, Parser};
use crate::ast::{Body, DeclarationKind, Field, Generator, Results, Routine, RoutineKind, Timer};
use crate::lexer::Kind;

impl Parser<'_> {
    pub(super) fn routine(&mut self, kind: RoutineKind) -> Parsed<DeclarationKind> {
        let (name, parameters) = (self.name()?, self.parameters()?);
        if self.at(Kind::Colon) && !self.peek(1).starts_line {
            let hint = "write `->` before the type of the result";
            return Err(self.refuse(self.span(), "expected `->`, found `:`", hint));
        }
        let results = self.results(kind)?;
        let mut errors = Vec::new();
        if kind == RoutineKind::Request && self.eat_word("fails") {
            errors = self.separated(Self::name, |parser| {
                parser
                    .advance_if(parser.at(Kind::Comma) && parser.is_name(1) && !parser.at_member(1))
            })?;
        }
        let needs_body = matches!(kind, RoutineKind::Function | RoutineKind::Scenario);
        let has_value = !matches!(
            kind,
            RoutineKind::Event
                | RoutineKind::Internal
                | RoutineKind::Signal
                | RoutineKind::Scenario
        );
        let body = if has_value && self.eat(Kind::Assign) {
            Some(Body::Value(self.expression()?))
        } else if self.at_block() {
            Some(Body::Block(self.block()?))
        } else if needs_body || !self.is_end_of_item(0) {
            let what = if kind == RoutineKind::Function { "`=` or `{`" } else { "`{`" };
            return Err(self.expected_as_in(what, "the body is written in braces"));
        } else {
            None
        };
        Ok(DeclarationKind::Routine(Routine { kind, name, parameters, results, errors, body }))
    }

    fn results(&mut self, kind: RoutineKind) -> Parsed<Results> {
        if !self.eat(Kind::Arrow) {
            return Ok(Results::None);
        }
        let refusal = match kind {
            RoutineKind::Signal => Some(("a signal gets no answer", "declare a `request`")),
            RoutineKind::Scenario
                if self.at(Kind::OpenParen) && self.peek(2).kind == Kind::Colon =>
            {
                Some(("a scenario's result has no name", "write a type, such as `(Int, Bool)`"))
            }
            RoutineKind::Event | RoutineKind::Internal => {
                Some(("an event has no result", "declare an `operation`"))
            }
            _ => None,
        };
        if let Some((message, hint)) = refusal {
            return Err(self.refuse(self.previous().span, message, hint));
        }
        if self.at(Kind::OpenParen) && self.peek(2).kind == Kind::Colon {
            return self.parameters().map(Results::Named);
        }
        Ok(Results::One(self.ty()?.into()))
    }

    fn parameters(&mut self) -> Parsed<Vec<Field>> {
        if !self.at(Kind::OpenParen) {
            return Ok(Vec::new());
        }
        self.bracketed(|parser| parser.list(Self::field))
    }

    pub(super) fn field(&mut self) -> Parsed<Field> {
        let name = self.name()?;
        let Some(ty) = self.annotation()? else {
            let hint = format!("give it a type, as in `{}: Int`", name.text);
            return Err(self.expected_as_in("`:`", &hint));
        };
        Ok(Field { name, ty })
    }

    /// An enum's member, and its payload.
    pub(super) fn member(&mut self) -> Parsed<(Name, Vec<Field>)> {
        let name = self.name()?;
        if self.at(Kind::Assign) {
            let hint = "members are ordered as they are listed";
            return Err(self.refuse(self.span(), "a member has no number", hint));
        }
        if !self.at(Kind::OpenParen) {
            return Ok((name, Vec::new()));
        }
        let mut count = 0;
        let part = |parser: &mut Self| {
            let name = Name { text: count.to_string(), span: parser.span() };
            count += 1;
            let is_named = parser.peek(1).kind == Kind::Colon;
            if is_named { parser.field() } else { Ok(Field { name, ty: parser.ty()? }) }
        };
        Ok((name, self.bracketed(|parser| parser.list(part))?))
    }

    fn at_member(&self, ahead: usize) -> bool {
        matches!(self.source(ahead), "request" | "signal") && self.is_name(ahead + 1)
    }

    pub(super) fn actor(&mut self) -> Parsed<DeclarationKind> {
        let (name, parameters) = (self.name()?, self.parameters()?);
        let member = |parser: &mut Self| {
            parser.described(|parser| {
                if parser.eat_word("request") {
                    parser.routine(RoutineKind::Request)
                } else if parser.eat_word("signal") {
                    parser.routine(RoutineKind::Signal)
                } else {
                    let hint = "an actor lists what the system asks it and tells it";
                    Err(parser.expected_as_in("`request` or `signal`", hint))
                }
            })
        };
        let members = if self.at(Kind::OpenBrace) { self.braced(member)? } else { Vec::new() };
        Ok(DeclarationKind::Actor { name, parameters, members })
    }

    pub(super) fn timer(&mut self) -> Parsed<DeclarationKind> {
        let name = self.name()?;
        let mut instances = Vec::new();
        if self.at(Kind::OpenParen) {
            instances = self.bracketed(|parser| parser.list(Self::instances))?;
        }
        let clause = |parser: &mut Self, word| {
            parser.eat_word(word).then(|| parser.head(Self::expression)).transpose()
        };
        let when = clause(self, "when")?;
        let Some(at) = clause(self, "at")? else {
            let hint = "write `timer name when P at instant within 5s { … }`";
            return Err(self.expected_as_in("`at`", hint));
        };
        let (within, body) = (clause(self, "within")?, self.block()?);
        Ok(DeclarationKind::Timer(Box::new(Timer { name, instances, when, at, within, body })))
    }

    /// A timer's parameter: `id in S`, or `zone: Zone`.
    fn instances(&mut self) -> Parsed<Generator> {
        if self.peek(1).kind != Kind::Colon {
            return self.generator();
        }
        self.deepen()?;
        let target = self.target()?;
        self.advance();
        let ty = self.ty()?;
        Ok(Generator { target, source: ty.values, filter: ty.narrowing })
    }
}
