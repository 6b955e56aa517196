//! `match`, as a chain of conditions.

use reqwright_model::Span;
use reqwright_model::syntax::{Expr, ExprKind, Name, Stmt, StmtKind};

use super::Lowerer;
use super::build::{declare, enclosed, let_in, named, skip, truth};
use super::condition::{Part, lets, under};
use super::exhaustive::Coverage;
use super::pattern::root;
use crate::ast::{self, Arm};

const MAX_EXAMPLES: usize = 5;

struct Case<T> {
    parts: Vec<Part>,
    test: Span,
    body: T,
}

struct Cases<T> {
    /// A name for the subject, if it needs one.
    subject: Option<(Name, Expr)>,
    tested: Vec<Case<T>>,
    /// The arm that takes whatever is left.
    last: Option<Case<T>>,
}

impl Lowerer<'_> {
    pub(super) fn match_value(
        &mut self,
        subject: &ast::Expr,
        arms: &[Arm<ast::Expr>],
        span: Span,
    ) -> Expr {
        let lower =
            |lowerer: &mut Self, body: &_| lowerer.collecting(|lowerer| lowerer.value(body));
        let Cases { subject, tested, last } = self.cases(subject, arms, lower);
        let mut rest = match last {
            Some(Case { parts, body: (first, value), .. }) if first.is_empty() => {
                (first, under(&parts, value))
            }
            Some(Case { parts, test, body }) => {
                self.select(parts, test, body, undefined(span), span)
            }
            None => undefined(span),
        };
        for Case { parts, test, body } in tested.into_iter().rev() {
            rest = self.select(parts, test, body, rest, span);
        }
        let (first, value) = rest;
        match subject {
            Some((name, whole)) if first.is_empty() => return let_in(name.into(), whole, value),
            _ => self.hoist(subject.map(|(name, whole)| declare(&name, whole, false))),
        }
        self.hoist(first);
        value
    }

    pub(super) fn match_statement(
        &mut self,
        subject: &ast::Expr,
        arms: &[Arm<ast::Block>],
    ) -> Stmt {
        let span = subject.span;
        let Cases { subject, tested, last } = self.cases(subject, arms, Self::block);
        let mut rest = match last {
            Some(Case { parts, body, .. }) => enclosed(lets(&parts, false), body),
            None => {
                let kind =
                    StmtKind::Assert { condition: truth(false, span), body: skip(span).into() };
                Stmt { kind, span }
            }
        };
        for Case { parts, test, body } in tested.into_iter().rev() {
            rest = self.branch(parts, test, body, Some(rest));
        }
        enclosed(
            subject.map(|(name, whole)| declare(&name, whole, false)).into_iter().collect(),
            rest,
        )
    }

    fn cases<W, T>(
        &mut self,
        written: &ast::Expr,
        arms: &[Arm<W>],
        lower: impl Fn(&mut Self, &W) -> T,
    ) -> Cases<T> {
        let (mut value, mut subject) = (self.value(written), None);
        if root(&value).is_none() {
            let name = self.invent(value.span);
            subject = Some((name.clone(), std::mem::replace(&mut value, named(&name))));
        }
        let mut tested = Vec::new();
        for Arm { pattern, guard, body } in arms {
            if !self.link(pattern.span) {
                return Cases { subject, tested, last: None };
            }
            let (first, mut case) = self.collecting(|lowerer| {
                lowerer.scoped(|lowerer| {
                    let mut parts = Vec::new();
                    lowerer.add_match(value.clone(), pattern, pattern.span, &mut parts);
                    guard.iter().for_each(|guard| lowerer.add_condition(guard, &mut parts));
                    let test =
                        guard.as_ref().map_or(pattern.span, |guard| pattern.span.to(guard.span));
                    Case { parts, test, body: lower(lowerer, body) }
                })
            });
            if !first.is_empty() {
                case.parts.insert(0, Part::Run(first));
            }
            tested.push(case);
        }
        let last = match self.coverage(arms) {
            Coverage::Whole => tested.pop(),
            Coverage::Unknown => None,
            Coverage::Missing(examples) => {
                let shown: Vec<_> = examples
                    .iter()
                    .take(MAX_EXAMPLES)
                    .map(|example| format!("`{example}`"))
                    .collect();
                let more = if examples.len() > MAX_EXAMPLES { " and others" } else { "" };
                let message = format!("no arm of this `match` fits {}{more}", shown.join(", "));
                let hint = "add an arm for each, or a last one with the pattern `_`";
                self.refuse("incomplete-match", written.span, &message, hint);
                None
            }
        };
        Cases { subject, tested, last }
    }
}

fn undefined(span: Span) -> (Vec<Stmt>, Expr) {
    (Vec::new(), Expr { kind: ExprKind::Undefined, span })
}
