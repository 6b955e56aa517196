//! Conditions, which may name values and take steps on their way.

use reqwright_model::syntax::{Builtin, Clause, Expr, Name, Stmt};
use reqwright_model::{Op, Span};

use super::Lowerer;
use super::build::{
    after, all_of, assign, block, builtin, declare, enclosed, if_else, integer, let_in, logic,
    named, not, truth,
};
use crate::ast::{self, Comparison, ExprKind as Written};

/// A condition is a list of these. Each is reached only if the tests before it hold.
#[derive(Clone)]
pub enum Part {
    Test(Expr),
    Bind(Name, Expr),
    Run(Vec<Stmt>),
}

/// A value, and what must run before it.
pub type Branch = (Vec<Stmt>, Expr);

impl Part {
    pub fn into_clause(self) -> Option<Clause> {
        match self {
            Part::Test(test) => Some(Clause::Where(test)),
            Part::Bind(name, value) => Some(Clause::Let(name, value)),
            Part::Run(_) => None,
        }
    }

    fn as_binding(&self) -> Option<(Name, Expr)> {
        match self {
            Part::Bind(name, value) => Some((name.clone(), value.clone())),
            _ => None,
        }
    }
}

pub fn runs(parts: &[Part]) -> bool {
    parts.iter().any(|part| matches!(part, Part::Run(_)))
}

/// The parts, which run nothing, as one expression.
pub fn conjunction(parts: Vec<Part>, span: Span) -> Expr {
    let mut reversed: Vec<Expr> = Vec::new();
    for part in parts.into_iter().rev() {
        match part {
            Part::Test(test) => reversed.push(test),
            Part::Bind(name, value) if !reversed.is_empty() => {
                let rest = all_of(reversed.drain(..).rev().collect(), span);
                reversed.push(let_in(name.into(), value, rest));
            }
            _ => {}
        }
    }
    reversed.reverse();
    Expr { span, ..all_of(reversed, span) }
}

/// The body, with the names that the parts bind.
pub fn under(parts: &[Part], body: Expr) -> Expr {
    let bindings = parts.iter().rev().filter_map(Part::as_binding);
    bindings.fold(body, |body, (name, value)| let_in(name.into(), value, body))
}

/// Declares the names that the parts bind.
pub fn lets(parts: &[Part], may_change: bool) -> Vec<Stmt> {
    let bindings = parts.iter().filter_map(Part::as_binding);
    bindings.map(|(name, value)| declare(&name, value, may_change)).collect()
}

/// Runs `then` if the parts hold, and `otherwise` if not, provided that they run nothing.
fn guarded(mut parts: Vec<Part>, test: Span, mut then: Stmt, otherwise: Option<Stmt>) -> Stmt {
    let is_run = |part: &Part| matches!(part, Part::Run(_));
    while let Some(last) = parts.iter().rposition(is_run) {
        let rest = parts.split_off(last + 1);
        let Some(Part::Run(first)) = parts.pop() else { break };
        then = enclosed(first, guarded(rest, test, then, None));
    }
    let then = enclosed(lets(&parts, false), then);
    if otherwise.is_none() && !parts.iter().any(|part| matches!(part, Part::Test(_))) {
        return then;
    }
    let span = otherwise.iter().fold(test.to(then.span), |span, last| span.to(last.span));
    if_else(conjunction(parts, test), then, otherwise, span)
}

impl Lowerer<'_> {
    /// Declares the names that it binds.
    pub(super) fn condition(&mut self, written: &ast::Expr) -> Vec<Part> {
        let mut parts = Vec::new();
        self.add_condition(written, &mut parts);
        parts
    }

    pub(super) fn add_condition(&mut self, written: &ast::Expr, parts: &mut Vec<Part>) {
        match &written.kind {
            Written::And(conjuncts) => {
                conjuncts.iter().for_each(|conjunct| self.add_condition(conjunct, parts));
            }
            Written::Is(subject, pattern) => {
                let value = self.reached(parts, |lowerer| lowerer.copyable(subject));
                self.add_match(value, pattern, written.span, parts);
            }
            Written::Compare(first, rest) => self.add_comparisons(first, rest, parts),
            _ => {
                let test = self.reached(parts, |lowerer| lowerer.value(written));
                parts.push(Part::Test(test));
            }
        }
    }

    /// Lowers what is worked out only if the parts so far hold.
    pub(super) fn reached<T>(
        &mut self,
        parts: &mut Vec<Part>,
        lower: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let (first, value) = self.collecting(lower);
        match first.first() {
            Some(_) if parts.is_empty() => self.hoist(first),
            Some(statement) if self.link(statement.span) => parts.push(Part::Run(first)),
            _ => {}
        }
        value
    }

    fn add_comparisons(
        &mut self,
        first: &ast::Expr,
        rest: &[(Comparison, ast::Expr)],
        parts: &mut Vec<Part>,
    ) {
        let mut carried = Some(self.reached(parts, |lowerer| lowerer.value(first)));
        for (index, (comparison, written)) in rest.iter().enumerate() {
            let is_shared = index + 1 < rest.len();
            let right = self.reached(parts, |lowerer| match comparison {
                _ if is_shared => lowerer.copyable(written),
                Comparison::In | Comparison::NotIn => lowerer.collection(written),
                _ => lowerer.value(written),
            });
            let left = std::mem::replace(&mut carried, is_shared.then(|| right.clone()));
            parts.extend(left.map(|left| Part::Test(compare(left, *comparison, right))));
        }
    }

    /// Whether the parts hold.
    pub(super) fn holds(&mut self, parts: Vec<Part>, span: Span) -> Expr {
        if !runs(&parts) {
            return conjunction(parts, span);
        }
        let flag = self.invent(span);
        let set = guarded(parts, span, assign(&flag, truth(true, span)), None);
        self.hoist([declare(&flag, truth(false, span), true), set]);
        named(&flag)
    }

    pub(super) fn disjunction(&mut self, alternatives: &[ast::Expr], span: Span) -> Expr {
        let mut parts = Vec::new();
        for alternative in alternatives {
            let test = self.reached(&mut parts, |lowerer| lowerer.value(alternative));
            parts.push(Part::Test(test));
        }
        if runs(&parts) {
            let negate =
                |part| if let Part::Test(test) = part { Part::Test(not(test)) } else { part };
            return not(self.holds(parts.into_iter().map(negate).collect(), span));
        }
        let tests = parts.into_iter().filter_map(|part| match part {
            Part::Test(test) => Some(test),
            _ => None,
        });
        logic(Op::Or, tests.collect::<Vec<_>>(), span)
    }

    pub(super) fn implication(
        &mut self,
        premise: &ast::Expr,
        conclusion: &ast::Expr,
        span: Span,
    ) -> Expr {
        let (mut parts, conclusion) = self.scoped(|lowerer| {
            let mut parts = lowerer.condition(premise);
            let conclusion = lowerer.reached(&mut parts, |lowerer| lowerer.value(conclusion));
            (parts, conclusion)
        });
        if runs(&parts) {
            parts.push(Part::Test(not(conclusion)));
            return not(self.holds(parts, span));
        }
        let conclusion = under(&parts, conclusion);
        logic(Op::Implies, [conjunction(parts, premise.span), conclusion], span)
    }

    pub(super) fn conditional(
        &mut self,
        [test, then, otherwise]: &[ast::Expr; 3],
        span: Span,
    ) -> Expr {
        let (parts, then) = self.scoped(|lowerer| {
            (lowerer.condition(test), lowerer.collecting(|lowerer| lowerer.value(then)))
        });
        let otherwise = self.collecting(|lowerer| lowerer.value(otherwise));
        let (first, value) = self.select(parts, test.span, then, otherwise, span);
        self.hoist(first);
        value
    }

    /// One of two values.
    pub(super) fn select(
        &mut self,
        parts: Vec<Part>,
        test: Span,
        then: Branch,
        otherwise: Branch,
        span: Span,
    ) -> Branch {
        if !runs(&parts) && then.0.is_empty() && otherwise.0.is_empty() {
            let then = under(&parts, then.1);
            return (
                Vec::new(),
                builtin(Builtin::If, [conjunction(parts, test), then, otherwise.1], span),
            );
        }
        // A name cannot be declared without a value, so the value is kept in a sequence.
        let slot = self.invent(span);
        let [then, otherwise] = [then, otherwise].map(|(first, value)| {
            let span = value.span;
            enclosed(first, assign(&slot, builtin(Builtin::SequenceOf, [value], span)))
        });
        let empty = declare(&slot, builtin(Builtin::SequenceOf, [], span), true);
        let value = builtin(Builtin::Index, [named(&slot), integer(0, span)], span);
        (vec![empty, self.branch(parts, test, then, Some(otherwise))], value)
    }

    /// One of two statements. `test` is the place of the condition.
    pub(super) fn branch(
        &mut self,
        mut parts: Vec<Part>,
        test: Span,
        then: Stmt,
        otherwise: Option<Stmt>,
    ) -> Stmt {
        // What a pattern takes apart is worked out once, for the test and for the names.
        let is_subject =
            |part: &&Part| matches!(part, Part::Bind(name, _) if name.text.starts_with('$'));
        let subjects = parts.iter().take_while(is_subject).count();
        let first = lets(&parts.drain(..subjects).collect::<Vec<_>>(), false);
        let branch = match otherwise {
            Some(otherwise) if runs(&parts) => {
                let (is_taken, span) = (self.invent(test), test.to(otherwise.span));
                let then = after(vec![assign(&is_taken, truth(true, test))], then);
                let statements = [
                    declare(&is_taken, truth(false, test), true),
                    guarded(parts, test, then, None),
                    if_else(not(named(&is_taken)), otherwise, None, span),
                ];
                block(statements, span)
            }
            _ => guarded(parts, test, then, otherwise),
        };
        enclosed(first, branch)
    }
}

fn compare(left: Expr, comparison: Comparison, right: Expr) -> Expr {
    let span = left.span.to(right.span);
    let test = match comparison {
        Comparison::Equal | Comparison::NotEqual => builtin(Builtin::Equal, [left, right], span),
        Comparison::In | Comparison::NotIn => builtin(Builtin::In, [left, right], span),
        Comparison::Less => builtin(Builtin::Less, [left, right], span),
        Comparison::LessEqual => builtin(Builtin::LessEqual, [left, right], span),
        Comparison::Greater => builtin(Builtin::Less, [right, left], span),
        Comparison::GreaterEqual => builtin(Builtin::LessEqual, [right, left], span),
    };
    if matches!(comparison, Comparison::NotEqual | Comparison::NotIn) { not(test) } else { test }
}
