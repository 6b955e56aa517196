//! Expressions.

use reqwright_model::syntax::{Builtin, Clause, Expr, ExprKind, Gather, Name, Stmt, StmtKind};
use reqwright_model::{Op, Span};

use super::Lowerer;
use super::build::{builtin, named};
use super::condition::Part;
use crate::ast::{self, Arithmetic, ExprKind as Written, Generator, Yield};

pub fn arithmetic(operator: Arithmetic) -> Builtin {
    match operator {
        Arithmetic::Add => Builtin::Add,
        Arithmetic::Subtract => Builtin::Subtract,
        Arithmetic::Multiply => Builtin::Multiply,
        Arithmetic::Divide => Builtin::Divide,
        Arithmetic::FloorDivide => Builtin::Div,
        Arithmetic::Modulo => Builtin::Mod,
        Arithmetic::Power => Builtin::Power,
    }
}

impl Lowerer<'_> {
    pub(super) fn value(&mut self, written: &ast::Expr) -> Expr {
        self.size.expressions += 1;
        Expr { kind: self.kind(written), span: written.span }
    }

    pub(super) fn values<'w>(&mut self, all: impl IntoIterator<Item = &'w ast::Expr>) -> Vec<Expr> {
        all.into_iter().map(|written| self.value(written)).collect()
    }

    fn apply<'w>(&mut self, to: Builtin, all: impl IntoIterator<Item = &'w ast::Expr>) -> ExprKind {
        ExprKind::Builtin(to, self.values(all))
    }

    fn kind(&mut self, written: &ast::Expr) -> ExprKind {
        let span = written.span;
        match &written.kind {
            Written::Bool(value) => ExprKind::Bool(*value),
            Written::Int(value) => ExprKind::Int(value.clone()),
            Written::Decimal(units, places) => ExprKind::Decimal(units.clone(), *places),
            Written::Duration(milliseconds) => ExprKind::Duration(milliseconds.clone()),
            Written::String(text) => ExprKind::String(text.clone()),
            Written::Name(name) => self.name(name, span),
            Written::Wildcard | Written::Let(_) => {
                let hint = "a pattern follows `is`, leads an arm of `match`, or stands in a step";
                self.refuse("misplaced", span, "this is a pattern, where a value is needed", hint)
            }
            Written::Generic(name, arguments) => self.generic(name, arguments, span),
            Written::Fresh(of) => {
                let variable = self.invent(span);
                self.fresh(&variable, of, span)
            }
            Written::Tuple(parts) => self.apply(Builtin::Tuple, parts),
            Written::Set(items) => self.apply(Builtin::SetOf, items),
            Written::Sequence(items) => self.apply(Builtin::SequenceOf, items),
            Written::Map(pairs) => {
                self.apply(Builtin::MapOf, pairs.iter().flat_map(|(key, value)| [key, value]))
            }
            Written::Record { name, base, fields } => ExprKind::Construct {
                record: name.clone(),
                base: base.as_ref().map(|base| self.value(base).into()),
                fields: fields
                    .iter()
                    .map(|(name, value)| (name.clone(), self.value(value)))
                    .collect(),
            },
            Written::Comprehension(item, generators) => self.comprehension(item, generators),
            Written::Quantifier { is_all, generators, body } => {
                let gather = if *is_all { Gather::All } else { Gather::Some };
                self.over(gather, generators, |lowerer| lowerer.value(body))
            }
            Written::If(parts) => self.conditional(parts, span).kind,
            Written::Match(subject, arms) => self.match_value(subject, arms, span).kind,
            Written::Not(operand) => ExprKind::Op(Op::Not, vec![self.value(operand)]),
            Written::Negate(operand) => self.apply(Builtin::Negate, [&**operand]),
            Written::And(_) | Written::Is(..) | Written::Compare(..) => {
                let parts = self.scoped(|lowerer| lowerer.condition(written));
                self.holds(parts, span).kind
            }
            Written::Or(alternatives) => self.disjunction(alternatives, span).kind,
            Written::Implies(premise, conclusion) => {
                self.implication(premise, conclusion, span).kind
            }
            Written::Range(low, high) => {
                self.apply(Builtin::Range, [&**low].into_iter().chain(high.as_deref()))
            }
            Written::Arithmetic(operator, left, right) => {
                self.apply(arithmetic(*operator), [&**left, right])
            }
            Written::Call { receiver, name, arguments } => {
                self.call(written, receiver.as_deref(), name, arguments)
            }
            Written::Field(of, name) => match self.member(written) {
                Some((member, _)) => ExprKind::Member(member.into(), Vec::new()),
                None => ExprKind::Field(self.value(of).into(), name.clone()),
            },
            Written::Index(of, index) => match &index.kind {
                Written::Range(low, high) => {
                    self.apply(Builtin::Slice, [&**of, low].into_iter().chain(high.as_deref()))
                }
                _ => self.apply(Builtin::Index, [&**of, index]),
            },
        }
    }

    pub(super) fn fresh(&mut self, variable: &Name, of: &Name, span: Span) -> ExprKind {
        let kind = StmtKind::Fresh { variable: variable.clone(), of: of.clone() };
        self.hoisted_value("`fresh`", Stmt { kind, span }, variable)
    }

    /// The value of a name that a statement declares, which runs before the expression in hand.
    pub(super) fn hoisted_value(&mut self, what: &str, statement: Stmt, name: &Name) -> ExprKind {
        if self.hoisted.is_none() {
            let hint = "give its value a name first, with `let` in an operation or a scenario";
            return self.refuse(
                "misplaced",
                statement.span,
                &format!("{what} cannot stand here"),
                hint,
            );
        }
        self.hoist([statement]);
        named(name).kind
    }

    fn comprehension(&mut self, item: &Yield, generators: &[Generator]) -> ExprKind {
        match item {
            Yield::Set(item) => self.over(Gather::Set, generators, |lowerer| lowerer.value(item)),
            Yield::Sequence(item) => {
                self.over(Gather::Sequence, generators, |lowerer| lowerer.value(item))
            }
            Yield::Map(key, value) => self.over(Gather::Map, generators, |lowerer| {
                builtin(Builtin::Tuple, lowerer.values([key, value]), key.span.to(value.span))
            }),
        }
    }

    fn over(
        &mut self,
        gather: Gather,
        generators: &[Generator],
        body: impl FnOnce(&mut Self) -> Expr,
    ) -> ExprKind {
        self.scoped(|lowerer| {
            let clauses = lowerer.clauses(generators);
            ExprKind::Over { gather, clauses, body: lowerer.without_hoisting(body).into() }
        })
    }

    /// Declares the generators' names. Only the first source is worked out once, and so may hoist.
    pub(super) fn clauses(&mut self, generators: &[Generator]) -> Vec<Clause> {
        let mut clauses = Vec::new();
        for (index, generator) in generators.iter().enumerate() {
            let source = |lowerer: &mut Self| lowerer.collection(&generator.source);
            let items = if index == 0 { source(self) } else { self.without_hoisting(source) };
            let (variable, mut parts) = self.target(&generator.target);
            if let Some(filter) = &generator.filter {
                parts.extend(self.without_hoisting(|lowerer| lowerer.condition(filter)));
            }
            clauses.push(Clause::For(variable, items));
            clauses.extend(parts.into_iter().filter_map(Part::into_clause));
        }
        clauses
    }
}
