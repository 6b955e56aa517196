//! Substitutions.

use reqwright_model::syntax::{Expr, Name, Stmt, StmtKind};
use reqwright_model::{Op, Span, nearest_name};

use super::definition::Use;
use super::scope::{Meaning, Scope};
use super::tracing::ids;
use super::{Lowerer, build, conditional};
use crate::ast::{Arm, Branch, Formula, Statement, StatementKind};
use crate::unsupported;

#[derive(Clone, Copy, PartialEq)]
pub enum Position {
    /// The whole of an operation's body, where a `PRE` or a plain `SELECT` is its guard.
    Outermost,
    Inner,
}

/// The most levels that a chain and its tags put above a statement.
const LEVELS: usize = 3;

impl<'a> Lowerer<'a> {
    pub(super) fn statement(
        &mut self,
        statement: &Statement,
        position: Position,
        scope: &Scope,
    ) -> Stmt {
        let span = statement.span;
        let (lowered, met) = self.gathering(|lowerer| {
            lowerer.descend(LEVELS, span, |lowerer| lowerer.untagged(statement, position, scope))
        });
        self.tagged(met, lowered.unwrap_or(Stmt { kind: StmtKind::Invalid, span }))
    }

    fn untagged(&mut self, statement: &Statement, position: Position, scope: &Scope) -> Stmt {
        use StatementKind::*;
        let span = statement.span;
        if matches!(statement.kind, Assign(..) | AssignMember(..) | Become(..) | Call { .. }) {
            self.meet(self.annotations.inside(span));
        }
        let is_outermost = position == Position::Outermost;
        let kind = match &statement.kind {
            Invalid => StmtKind::Invalid,
            Skip => StmtKind::Skip,
            Assign(targets, values) => {
                let values = self.expressions(values, scope);
                self.assign(targets, values, span, scope)
            }
            AssignMember(targets, set) => self.assign_member(targets, set, span, scope),
            Become(targets, predicate) => self.become_such_that(targets, predicate, scope),
            Call { name, arguments, has_results } => match self.meaning(&name.text, scope) {
                Meaning::Definition(definition) if !has_results => {
                    return self.defined_statement(
                        Use { definition, arguments, span },
                        position,
                        scope,
                    );
                }
                _ => self.operation_call(name),
            },
            Block(chain) => return self.chain(chain, position, scope),
            Pre(arm) if is_outermost => return self.guarded_body(arm, scope),
            Select(arms, None) if is_outermost && arms.len() == 1 => {
                return self.guarded_body(&arms[0], scope);
            }
            Pre(arm) | Assert(arm) => {
                let (condition, body) = self.arm(arm, scope);
                StmtKind::Assert { condition, body: Box::new(body) }
            }
            If(arms, otherwise) => self.first_of(arms, otherwise, span, scope, |lowerer, test| {
                lowerer.predicate(test, scope)
            }),
            Case(subject, arms, otherwise) => {
                self.meet(self.annotations.around(subject.span));
                let test =
                    |lowerer: &mut Self, values: &Vec<_>| lowerer.is_one_of(subject, values, scope);
                self.first_of(arms, otherwise, span, scope, test)
            }
            Select(arms, otherwise) => self.select(arms, otherwise, scope),
            Choice(branches) => {
                StmtKind::Choice(branches.iter().map(|each| self.inner(each, scope)).collect())
            }
            Any(variables, arm) => scope.binding(variables, |variables, scope| {
                let (condition, body) = self.arm(arm, scope);
                StmtKind::Any { variables, condition, body: Box::new(body) }
            }),
            Var(variables, branch) => scope.binding(variables, |variables, scope| {
                StmtKind::Local { variables, body: Box::new(self.inner(branch, scope)) }
            }),
            While { arm, invariant, variant } => {
                let (condition, body) = self.arm(arm, scope);
                for clause in invariant.iter().chain(variant) {
                    self.meet(self.annotations.around(clause.span));
                }
                let invariant =
                    invariant.as_ref().map(|invariant| self.predicate(invariant, scope));
                let variant = variant.as_ref().map(|variant| self.expression(variant, scope));
                StmtKind::While { condition, body: Box::new(body), invariant, variant }
            }
        };
        Stmt { kind, span }
    }

    fn inner(&mut self, branch: &Branch, scope: &Scope) -> Stmt {
        self.branch(branch, Vec::new(), Position::Inner, scope)
    }

    fn arm(&mut self, arm: &Arm, scope: &Scope) -> (Expr, Stmt) {
        let (condition, met) = self.gathering(|lowerer| lowerer.predicate(&arm.test, scope));
        (condition, self.branch(&arm.branch, met, Position::Inner, scope))
    }

    fn guarded_body(&mut self, arm: &Arm, scope: &Scope) -> Stmt {
        let (guard, body) = self.arm(arm, scope);
        self.guard = Some(guard);
        body
    }

    /// Runs the first arm whose test holds.
    fn first_of<Test>(
        &mut self,
        arms: &[Arm<Test>],
        otherwise: &Option<Branch>,
        span: Span,
        scope: &Scope,
        test: impl Fn(&mut Self, &Test) -> Expr,
    ) -> StmtKind {
        let lowered = self.descend(conditional::depth(arms.len()), span, |lowerer| {
            let arm = |arm: &Arm<Test>| {
                let (condition, met) = lowerer.gathering(|lowerer| test(lowerer, &arm.test));
                let body = lowerer.branch(&arm.branch, met, Position::Inner, scope);
                conditional::Arm {
                    condition,
                    body,
                    span: Span { start: arm.branch.head.start, ..span },
                }
            };
            let arms = arms.iter().map(arm).collect();
            let otherwise = otherwise.as_ref().map(|branch| lowerer.inner(branch, scope));
            conditional::nest(arms, otherwise, &|arm, otherwise| {
                let (then, otherwise) = (Box::new(arm.body), otherwise.map(Box::new));
                Stmt {
                    kind: StmtKind::If { condition: arm.condition, then, otherwise },
                    span: arm.span,
                }
            })
        });
        lowered.flatten().map_or(StmtKind::Invalid, |statement| statement.kind)
    }

    fn is_one_of(&mut self, subject: &Formula, values: &[Formula], scope: &Scope) -> Expr {
        let span = values[0].span.to(values[values.len() - 1].span);
        let subject = self.expression(subject, scope);
        match <[Expr; 1]>::try_from(self.expressions(values, scope)) {
            Ok([value]) => build::op(Op::Equal, [subject, value], span),
            Err(values) => {
                build::op(Op::Member, [subject, build::op(Op::SetOf, values, span)], span)
            }
        }
    }

    fn select(&mut self, arms: &[Arm], otherwise: &Option<Branch>, scope: &Scope) -> StmtKind {
        let mut guarded: Vec<_> = arms.iter().map(|arm| self.arm(arm, scope)).collect();
        if let Some(branch) = otherwise {
            let mut refusals: Vec<_> = (guarded.iter())
                .map(|(condition, _)| build::op(Op::Not, [condition.clone()], branch.head))
                .collect();
            let none = match refusals.len() {
                1 => refusals.remove(0),
                _ => build::op(Op::And, refusals, branch.head),
            };
            guarded.push((none, self.inner(branch, scope)));
        }
        let branches = arms.iter().map(|arm| &arm.branch).chain(otherwise);
        let guard = |((condition, body), branch): (_, &Branch)| Stmt {
            kind: StmtKind::Any { variables: Vec::new(), condition, body: Box::new(body) },
            span: Span { start: branch.head.start, ..branch.body.span },
        };
        build::one_or(guarded.into_iter().zip(branches).map(guard).collect(), StmtKind::Choice)
    }

    fn operation_call(&mut self, name: &Name) -> StmtKind {
        let substitutions = (self.definitions.iter())
            .filter_map(|(name, definition)| definition.substitution.as_ref().map(|_| *name));
        let hint = match nearest_name(&name.text, substitutions) {
            Some(nearest) if nearest != name.text => {
                format!("did you mean the definition `{nearest}`?")
            }
            _ => "to share a substitution, make it a definition".to_owned(),
        };
        self.diagnostics.push(unsupported(name.span, "operation calls").with_hint(hint));
        StmtKind::Invalid
    }

    fn defined_statement(&mut self, used: Use<'a, '_>, position: Position, scope: &Scope) -> Stmt {
        let Use { definition, span, .. } = used;
        let invalid = Stmt { kind: StmtKind::Invalid, span };
        let Some(body) = &definition.substitution else {
            self.misused(definition, span, "a substitution");
            return invalid;
        };
        let body = self.expand(used, scope, |lowerer, scope| lowerer.chain(body, position, scope));
        self.tagged(ids(self.annotations.around(definition.head)), body.unwrap_or(invalid))
    }
}
