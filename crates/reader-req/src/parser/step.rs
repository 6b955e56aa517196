//! Steps, and the statements that put them in order.

use reqwright_model::syntax::Name;

use super::{Parsed, Parser};
use crate::ast::{Block, Deadline, Expr, Step, Stmt, StmtKind};
use crate::lexer::Kind;

impl Parser<'_> {
    fn step(&mut self) -> Parsed<Box<Step>> {
        if !self.is_name(0) {
            return Err(self.expected_as_in("a step", "a step is a call, such as `door.open()`"));
        }
        let call = self.range()?;
        self.rest_of_step(call)
    }

    fn rest_of_step(&mut self, call: Expr) -> Parsed<Box<Step>> {
        let answer = self.eat(Kind::Arrow).then(|| self.range()).transpose()?;
        let error = (self.goes_on(0) && self.eat_word("fails")).then(|| self.name()).transpose()?;
        let condition = self.clause("where")?;
        Ok(Box::new(Step { span: self.since(call.span), call, answer, error, condition }))
    }

    pub(super) fn step_statement(&mut self, call: Expr) -> Parsed<StmtKind> {
        let step = self.rest_of_step(call)?;
        Ok(match self.clause("within")? {
            Some(duration) => {
                let deadline = Deadline::Within(duration);
                StmtKind::Owed { body: alone(step), deadline, is_detached: false }
            }
            None => StmtKind::Step(step),
        })
    }

    pub(super) fn repeat(&mut self) -> Parsed<StmtKind> {
        let count = (!self.at_block()).then(|| self.head(Self::range)).transpose()?;
        Ok(StmtKind::Repeat(count, self.block()?))
    }

    pub(super) fn interruptible(&mut self) -> Parsed<StmtKind> {
        let opener = self.span();
        let body = self.block()?;
        if !self.eat_word("until") {
            let hint = "write `{ … } until step`, or leave the braces out";
            return Err(self.refuse(opener, "this block belongs to no statement", hint));
        }
        let trigger = self.head(Self::step)?;
        let handler = (self.goes_on(0) && self.at_block()).then(|| self.block()).transpose()?;
        Ok(StmtKind::Until { body, trigger, handler })
    }

    pub(super) fn never(&mut self) -> Parsed<StmtKind> {
        let forbidden = self.step()?;
        if !self.eat_word("until") {
            return Err(self.expected_as_in("`until`", "write `never step until step`"));
        }
        Ok(StmtKind::Never { forbidden, until: self.step()? })
    }

    pub(super) fn eventually(&mut self) -> Parsed<StmtKind> {
        let keyword = self.previous().span;
        let body = if self.at_block() { self.block()? } else { alone(self.step()?) };
        let deadline = if self.eat_word("before") {
            Deadline::Before(self.step()?)
        } else if self.eat_word("within") {
            Deadline::Within(self.expression()?)
        } else {
            let hint = "add `before step` or `within 2s`: no test can wait for ever";
            return Err(self.refuse(self.since(keyword), "this has no deadline", hint));
        };
        Ok(StmtKind::Owed { body, deadline, is_detached: true })
    }

    pub(super) fn parallel(&mut self) -> Parsed<StmtKind> {
        let part = |parser: &mut Self| {
            let name = parser.is_name(0).then(|| parser.take_name());
            Ok((name, parser.block()?))
        };
        let keyword = self.previous().span;
        let parts = self.separated(part, |parser| parser.eat_word("and"))?;
        if parts.len() == 1 {
            let hint = "write `parallel { … } and { … }`";
            return Err(self.refuse(keyword, "this `parallel` has one part", hint));
        }
        let mut relations = Vec::new();
        if self.eat_clause("where") {
            relations = self.separated(Self::relation, |parser| {
                let is_relation = (1..=3).all(|ahead| parser.is_name(ahead));
                parser.eat_word("and") || parser.advance_if(parser.at(Kind::Comma) && is_relation)
            })?;
        }
        Ok(StmtKind::Parallel { parts, relations })
    }

    fn relation(&mut self) -> Parsed<[Name; 3]> {
        Ok([self.name()?, self.name()?, self.name()?])
    }
}

fn alone(step: Box<Step>) -> Block {
    Block::of(Stmt { span: step.span, kind: StmtKind::Step(step), tags: Vec::new() })
}
