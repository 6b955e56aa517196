//! Substitutions.

use reqwright_model::syntax::Name;
use reqwright_model::{Diagnostic, Span};

use super::{Parsed, Parser};
use crate::ast::{Arm, Branch, Chain, Formula, FormulaKind, Level, Statement, StatementKind};
use crate::lexer::{Clause, Kind, Token};

impl Parser<'_> {
    /// Substitutions joined by `||` and `;`.
    pub(super) fn chain(&mut self) -> Chain {
        let start = self.span();
        let mut steps = vec![self.parallel_step()];
        while !self.at_boundary() && self.eat(Kind::SEMICOLON) {
            steps.push(self.parallel_step());
        }
        Chain { steps, span: self.since(start) }
    }

    /// The body of an operation or a definition, which a `;` ends.
    pub(super) fn parallel_chain(&mut self) -> Chain {
        let start = self.span();
        Chain { steps: vec![self.parallel_step()], span: self.since(start) }
    }

    fn parallel_step(&mut self) -> Vec<Statement> {
        let mut statements = vec![self.statement()];
        while self.eat(Kind::PARALLEL) {
            statements.push(self.statement());
        }
        statements
    }

    /// A broken substitution is reported and skipped.
    fn statement(&mut self) -> Statement {
        let (position, start) = (self.position, self.span());
        let parsed = self.nested(Self::statement_kind);
        let parsed = parsed.and_then(|kind| self.require_statement_end().map(|()| kind));
        let kind = parsed.unwrap_or_else(|_| {
            self.skip_phrase(position, &[Kind::PARALLEL, Kind::SEMICOLON]);
            StatementKind::Invalid
        });
        Statement { kind, span: self.since(start) }
    }

    fn require_statement_end(&mut self) -> Parsed<()> {
        let kind = self.kind();
        let is_separator = matches!(kind, Kind::PARALLEL | Kind::SEMICOLON);
        let lacks_semicolon = self.nesting == 0 && self.is_header(self.position);
        if is_separator || kind.is_closing_keyword() || lacks_semicolon {
            return Ok(());
        }
        let mut error = self.unexpected("`||`, `;` or the end of the substitution");
        if error.hint.is_none() && (kind.opens_block() || matches!(kind, Kind::Name | Kind::AND)) {
            error = error.with_hint("join substitutions with `||` (at once) or `;` (in order)");
        } else if matches!(kind, Kind::Infix(infix) if infix.level() == Level::Comparison) {
            error = error.with_hint("to assign the value of a predicate, write `bool(P)`");
        }
        Err(self.fail(error))
    }

    fn statement_kind(&mut self) -> Parsed<StatementKind> {
        match self.kind() {
            Kind::Name => self.simple_statement(),
            Kind::Skip => {
                self.advance();
                Ok(StatementKind::Skip)
            }
            kind if kind.opens_block() && kind != Kind::Either => {
                let opener = self.advance();
                let kind = self.block(opener)?;
                self.end_of(opener)?;
                Ok(kind)
            }
            _ => Err(self.expected("a substitution")),
        }
    }

    fn end_of(&mut self, opener: Token) -> Parsed<()> {
        if self.eat(Kind::End) {
            return Ok(());
        }
        let error = self.unexpected("`END`").with_label(opener.span, "this is still open");
        Err(self.fail_once(error))
    }

    /// What lies between `opener` and its `END`.
    fn block(&mut self, opener: Token) -> Parsed<StatementKind> {
        // A tag before the opener belongs to the whole substitution, and not to its first branch.
        let head = Span { start: opener.span.end, ..opener.span };
        Ok(match opener.kind {
            Kind::Pre => StatementKind::Pre(Box::new(self.then_arm(head)?)),
            Kind::Assert => StatementKind::Assert(Box::new(self.then_arm(head)?)),
            Kind::If => {
                StatementKind::If(self.arms(head, Kind::Elsif, Self::then_arm)?, self.otherwise())
            }
            Kind::Select => {
                let arms = self.arms(head, Kind::When, Self::then_arm)?;
                StatementKind::Select(arms, self.otherwise())
            }
            Kind::Choice => {
                let branch = |parser: &mut Self, head| Ok(parser.branch(head));
                StatementKind::Choice(self.arms(head, Kind::Or, branch)?)
            }
            Kind::Case => self.case()?,
            Kind::Any => {
                let variables = self.names()?;
                self.expect(Kind::Where, "WHERE")?;
                StatementKind::Any(variables, Box::new(self.then_arm(head)?))
            }
            Kind::Let => {
                let variables = self.names()?;
                self.expect(Kind::Be, "BE")?;
                StatementKind::Any(variables, Box::new(self.arm(head, Kind::In, "IN")?))
            }
            Kind::Var => {
                let variables = self.names()?;
                self.expect(Kind::In, "IN")?;
                StatementKind::Var(variables, self.branch(head))
            }
            Kind::While => self.while_loop(head)?,
            _ => StatementKind::Block(self.chain()),
        })
    }

    /// The chain after the text that began at `start`.
    pub(super) fn branch(&mut self, start: Span) -> Branch {
        Branch { head: self.since(start), body: self.chain() }
    }

    fn arm(&mut self, start: Span, keyword: Kind, spelling: &str) -> Parsed<Arm> {
        let test = self.condition();
        self.expect(keyword, spelling)?;
        Ok(Arm { test, branch: self.branch(start) })
    }

    fn then_arm(&mut self, start: Span) -> Parsed<Arm> {
        self.arm(start, Kind::Then, "THEN")
    }

    fn arms<T>(
        &mut self,
        first: Span,
        keyword: Kind,
        arm: impl Fn(&mut Self, Span) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let mut arms = vec![arm(self, first)?];
        while self.eat(keyword) {
            arms.push(arm(self, self.previous().span)?);
        }
        Ok(arms)
    }

    fn otherwise(&mut self) -> Option<Branch> {
        self.eat(Kind::Else).then(|| self.branch(self.previous().span))
    }

    fn case(&mut self) -> Parsed<StatementKind> {
        let subject = self.bracketed()?;
        self.expect(Kind::Of, "OF")?;
        let either = self.token();
        self.expect(Kind::Either, "EITHER")?;
        let arms = self.arms(either.span, Kind::Or, |parser, start| {
            let test = parser.list(Self::expression)?;
            parser.expect(Kind::Then, "THEN")?;
            Ok(Arm { test, branch: parser.branch(start) })
        })?;
        let otherwise = self.otherwise();
        self.end_of(either)?;
        Ok(StatementKind::Case(subject, arms, otherwise))
    }

    fn while_loop(&mut self, head: Span) -> Parsed<StatementKind> {
        let arm = Box::new(self.arm(head, Kind::Do, "DO")?);
        let (mut invariant, mut variant) = (None, None);
        loop {
            if invariant.is_none() && self.eat(Kind::Clause(Clause::Invariant)) {
                invariant = Some(Box::new(self.condition()));
            } else if variant.is_none() && self.eat(Kind::Variant) {
                variant = Some(Box::new(self.expression()?));
            } else {
                return Ok(StatementKind::While { arm, invariant, variant });
            }
        }
    }

    /// An assignment of any form, or a call.
    fn simple_statement(&mut self) -> Parsed<StatementKind> {
        let starts_statement = |kind: Kind| kind.opens_block() || kind == Kind::Name;
        if self.misspelt_keyword().is_some() && starts_statement(self.kind_at(self.position + 1)) {
            return Err(self.expected("a substitution"));
        }
        let mut targets = self.list(Self::operand)?;
        if self.eat(Kind::Assign) {
            let values = self.list(Self::expression)?;
            self.require_one_value_each(&targets, &values)?;
            return Ok(StatementKind::Assign(targets, values));
        }
        if self.eat(Kind::AssignMember) {
            return Ok(StatementKind::AssignMember(targets, self.expression()?));
        }
        if self.eat(Kind::COLON) {
            if !self.at(Kind::OpenParen) {
                let hint = "to choose a member of a set, write `::`";
                return Err(self.fail(self.unexpected("`(`").with_hint(hint)));
            }
            return Ok(StatementKind::Become(targets, self.parenthesised(Self::predicate)?));
        }
        let has_results = self.eat(Kind::Returns);
        if has_results {
            targets = vec![self.operand()?];
        }
        match <[Formula; 1]>::try_from(targets).ok().and_then(|[callee]| as_call(callee)) {
            Some((name, arguments)) if !matches!(self.kind(), Kind::EQUALS | Kind::Defines) => {
                Ok(StatementKind::Call { name, arguments, has_results })
            }
            _ => Err(self.fail(self.unexpected("`:=`").with_hint("an assignment is `x := 1`"))),
        }
    }

    fn require_one_value_each(&mut self, targets: &[Formula], values: &[Formula]) -> Parsed<()> {
        if targets.len() == values.len() {
            return Ok(());
        }
        let (left, right) = (targets.len(), values.len());
        let message = format!("the sides of `:=` differ in length: {left} and {right}");
        let error = Diagnostic::error("assignment-count", self.since(targets[0].span), message);
        Err(self.fail(error.with_hint("give one value for each variable; a pair is `a |-> b`")))
    }
}

fn as_call(callee: Formula) -> Option<(Name, Vec<Formula>)> {
    let (callee, arguments) = match callee.kind {
        FormulaKind::Apply(function, arguments) => (*function, arguments),
        _ => (callee, Vec::new()),
    };
    match callee.kind {
        FormulaKind::Name(text) => Some((Name { text, span: callee.span }, arguments)),
        _ => None,
    }
}
