//! Predicates and expressions. B keeps the two apart, and the shared tree does not, so this is
//! where one in the place of the other is caught.

use reqwright_model::syntax::{Expr, ExprKind, Name};
use reqwright_model::{Binder, Diagnostic, Op, Span};

use super::definition::Use;
use super::scope::{Meaning, Scope};
use super::{Lowerer, build, conditional};
use crate::ast::{Builtin, Constant, Formula, FormulaKind, Level, Quantifier};
use crate::unsupported;

#[derive(Clone, Copy, PartialEq)]
pub enum Sort {
    Predicate,
    Expression,
    Either,
}

impl Sort {
    /// What the form of a formula shows it to be, with no definition expanded.
    pub fn of(formula: &Formula) -> Sort {
        match &formula.kind {
            FormulaKind::Parenthesised(inner) => Sort::of(inner),
            FormulaKind::Infix(_, rest) => match rest[0].0.level() {
                Level::Implication | Level::Junction | Level::Equivalence | Level::Comparison => {
                    Sort::Predicate
                }
                _ => Sort::Expression,
            },
            FormulaKind::Constant(Constant::Truth(_))
            | FormulaKind::Builtin(Builtin::Not, _)
            | FormulaKind::Quantified {
                quantifier: Quantifier::ForAll | Quantifier::Exists, ..
            }
            | FormulaKind::Substituted => Sort::Predicate,
            FormulaKind::Invalid
            | FormulaKind::Name(_)
            | FormulaKind::Apply(..)
            | FormulaKind::If(..)
            | FormulaKind::Quantified { quantifier: Quantifier::Let, .. } => Sort::Either,
            _ => Sort::Expression,
        }
    }

    fn excludes(self, other: Sort) -> bool {
        self != other && self != Sort::Either && other != Sort::Either
    }

    /// The error for a formula that should have been of this sort.
    fn expected_at(self, span: Span) -> Diagnostic {
        if self == Sort::Predicate {
            Diagnostic::error(
                "expected-predicate",
                span,
                "expected a predicate, found an expression",
            )
            .with_hint("to test a `BOOL`, write `b = TRUE`")
        } else {
            Diagnostic::error(
                "expected-expression",
                span,
                "expected an expression, found a predicate",
            )
            .with_hint("`bool(P)` is the value of a predicate, and `<=>` compares two")
        }
    }
}

impl<'a> Lowerer<'a> {
    pub(super) fn predicate(&mut self, formula: &Formula, scope: &Scope) -> Expr {
        self.formula(formula, Sort::Predicate, scope)
    }

    pub(super) fn expression(&mut self, formula: &Formula, scope: &Scope) -> Expr {
        self.formula(formula, Sort::Expression, scope)
    }

    pub(super) fn expressions(&mut self, formulas: &[Formula], scope: &Scope) -> Vec<Expr> {
        formulas.iter().map(|formula| self.expression(formula, scope)).collect()
    }

    /// What `name` stands for as an expression at the level of the machine.
    pub(super) fn expression_named(&mut self, name: &Name) -> Expr {
        let kind = FormulaKind::Name(name.text.clone());
        self.expression(&Formula { kind, span: name.span }, &Scope::Machine)
    }

    pub(super) fn tuple(&mut self, items: &[Formula], span: Span, scope: &Scope) -> Expr {
        let items =
            self.descend(items.len() - 1, span, |lowerer| lowerer.expressions(items, scope));
        build::tuple(items.unwrap_or_default(), span)
    }

    pub(super) fn formula(&mut self, formula: &Formula, sort: Sort, scope: &Scope) -> Expr {
        let span = formula.span;
        if sort.excludes(Sort::of(formula)) {
            return self.invalid(sort.expected_at(span));
        }
        let lowered = self.descend(1, span, |lowerer| match lowerer.as_use(formula, scope) {
            Some(used) => lowerer.defined_formula(used, sort, scope),
            None => lowerer.plain_formula(formula, sort, scope),
        });
        lowered.unwrap_or_else(|| build::invalid(span))
    }

    /// The definition that `formula` as a whole is a use of.
    pub(super) fn as_use<'s>(&self, formula: &'s Formula, scope: &Scope) -> Option<Use<'a, 's>> {
        let (callee, arguments) = match &formula.kind {
            FormulaKind::Apply(callee, arguments) => (&**callee, arguments.as_slice()),
            _ => (formula, [].as_slice()),
        };
        let FormulaKind::Name(name) = &callee.kind else { return None };
        let Meaning::Definition(definition) = self.meaning(name, scope) else { return None };
        // One without parameters may stand for a function, which is then applied.
        let is_whole = arguments.is_empty() || !definition.parameters.is_empty();
        is_whole.then_some(Use { definition, arguments, span: formula.span })
    }

    fn defined_formula(&mut self, used: Use<'a, '_>, sort: Sort, scope: &Scope) -> Expr {
        let Use { definition, span, .. } = used;
        let Some(body) = &definition.formula else {
            self.misused(definition, span, "an expression or a predicate");
            return build::invalid(span);
        };
        if sort.excludes(Sort::of(body)) {
            let error = sort.expected_at(span).with_label(definition.name.span, "defined here");
            return self.invalid(error);
        }
        self.meet(self.annotations.around(definition.head.to(body.span)));
        let body = self.expand(used, scope, |lowerer, scope| lowerer.formula(body, sort, scope));
        Expr { kind: body.map_or(ExprKind::Invalid, |body| body.kind), span }
    }

    fn plain_formula(&mut self, formula: &Formula, sort: Sort, scope: &Scope) -> Expr {
        let span = formula.span;
        let kind = match &formula.kind {
            FormulaKind::Invalid => ExprKind::Invalid,
            FormulaKind::Integer(value) => ExprKind::Int(value.clone()),
            FormulaKind::String(value) => ExprKind::String(value.clone()),
            FormulaKind::Before(name) => {
                ExprKind::Old(scope.passed_name(name).unwrap_or_else(|| name.clone()))
            }
            FormulaKind::Set(items) => ExprKind::Op(Op::SetOf, self.expressions(items, scope)),
            FormulaKind::Sequence(items) => {
                ExprKind::Op(Op::SequenceOf, self.expressions(items, scope))
            }
            FormulaKind::Record(fields) => ExprKind::Record(self.fields(fields, scope)),
            FormulaKind::Struct(fields) => ExprKind::Records(self.fields(fields, scope)),
            FormulaKind::Field(record, field) => {
                ExprKind::Field(Box::new(self.expression(record, scope)), field.clone())
            }
            FormulaKind::Negate(operand) => match self.expression(operand, scope) {
                Expr { kind: ExprKind::Int(value), .. } => ExprKind::Int(-value),
                operand => ExprKind::Op(Op::Negate, vec![operand]),
            },
            FormulaKind::Inverse(relation) => {
                ExprKind::Op(Op::Inverse, vec![self.expression(relation, scope)])
            }
            FormulaKind::Image(relation, set) => {
                let operands = vec![self.expression(relation, scope), self.expression(set, scope)];
                ExprKind::Op(Op::Image, operands)
            }
            FormulaKind::Real => return self.invalid(unsupported(span, "real numbers")),
            FormulaKind::Substituted => {
                return self.invalid(unsupported(span, "substitutions inside predicates"));
            }
            FormulaKind::Name(name) => return self.name(name, span, sort, scope),
            FormulaKind::Apply(..) if sort == Sort::Predicate => {
                return self.invalid(sort.expected_at(span));
            }
            FormulaKind::Apply(function, arguments) => {
                self.apply(function, arguments, span, scope).kind
            }
            FormulaKind::Parenthesised(inner) => return self.formula(inner, sort, scope),
            FormulaKind::Tuple(items) => self.tuple(items, span, scope).kind,
            FormulaKind::Constant(constant) => self.constant(*constant, span).kind,
            FormulaKind::Builtin(builtin, arguments) => {
                self.builtin(*builtin, arguments, span, scope).kind
            }
            FormulaKind::Infix(first, rest) => self.infix_chain(first, rest, span, scope).kind,
            FormulaKind::If(arms, otherwise) => {
                self.if_formula(arms, otherwise, sort, span, scope).kind
            }
            FormulaKind::Quantified { quantifier, variables, predicate, body } => {
                let sort = if *quantifier == Quantifier::Let { sort } else { Sort::Expression };
                // A comprehension and a lambda nest their variables in pairs.
                let levels = variables.len() + 1;
                let lowered = scope.binding(variables, |variables, scope| {
                    self.descend(levels, span, |lowerer| {
                        let predicate = lowerer.predicate(predicate, scope);
                        let body = body.as_ref().map(|body| lowerer.formula(body, sort, scope));
                        quantified(*quantifier, variables, predicate, body, span).kind
                    })
                });
                lowered.unwrap_or(ExprKind::Invalid)
            }
        };
        Expr { kind, span }
    }

    fn name(&mut self, name: &str, span: Span, sort: Sort, scope: &Scope) -> Expr {
        match self.meaning(name, scope) {
            Meaning::Argument(argument, caller) => self.formula(argument, sort, caller),
            _ if sort == Sort::Predicate => self.invalid(sort.expected_at(span)),
            _ if matches!(name, "REAL" | "FLOAT" | "ℝ") && self.is_unknown(name, scope) => {
                self.invalid(unsupported(span, "real numbers"))
            }
            _ => Expr { kind: ExprKind::Name(name.to_owned()), span },
        }
    }

    pub(super) fn is_unknown(&self, name: &str, scope: &Scope) -> bool {
        matches!(self.meaning(name, scope), Meaning::Global) && !self.declared.contains(name)
    }

    fn fields(&mut self, fields: &[(Name, Formula)], scope: &Scope) -> Vec<(Name, Expr)> {
        fields.iter().map(|(name, value)| (name.clone(), self.expression(value, scope))).collect()
    }

    fn if_formula(
        &mut self,
        arms: &[(Formula, Formula)],
        otherwise: &Formula,
        sort: Sort,
        span: Span,
        scope: &Scope,
    ) -> Expr {
        let lowered = self.descend(conditional::depth(arms.len()), span, |lowerer| {
            let arm = |(condition, value): &(Formula, Formula)| conditional::Arm {
                span: Span { start: condition.span.start, ..span },
                condition: lowerer.predicate(condition, scope),
                body: lowerer.formula(value, sort, scope),
            };
            let arms = arms.iter().map(arm).collect();
            let otherwise = Some(lowerer.formula(otherwise, sort, scope));
            conditional::nest(arms, otherwise, &|arm, otherwise| {
                let operands = [arm.condition, arm.body].into_iter().chain(otherwise);
                build::op(Op::If, operands.collect::<Vec<_>>(), arm.span)
            })
        });
        lowered.flatten().unwrap_or_else(|| build::invalid(span))
    }
}

fn quantified(
    quantifier: Quantifier,
    variables: Vec<Name>,
    predicate: Expr,
    body: Option<Expr>,
    span: Span,
) -> Expr {
    let tuple = || build::tuple(variables.iter().map(build::variable), span);
    let body = body.unwrap_or_else(|| build::truth(span));
    let (binder, condition, body) = match quantifier {
        Quantifier::ForAll => match predicate.kind {
            ExprKind::Op(Op::Implies, mut sides) => {
                (Binder::ForAll, sides.remove(0), sides.remove(0))
            }
            _ => (Binder::ForAll, body, predicate),
        },
        Quantifier::Exists => (Binder::Exists, predicate, body),
        Quantifier::Comprehension => (Binder::Collect, predicate, tuple()),
        Quantifier::Lambda => (Binder::Collect, predicate, build::tuple([tuple(), body], span)),
        Quantifier::Sum => (Binder::Sum, predicate, body),
        Quantifier::Product => (Binder::Product, predicate, body),
        Quantifier::Union | Quantifier::Intersection => (Binder::Collect, predicate, body),
        Quantifier::Let => (Binder::Let, predicate, body),
    };
    let bound = build::bind(binder, variables, condition, body, span);
    match quantifier {
        Quantifier::Union => build::op(Op::UnionOfAll, [bound], span),
        Quantifier::Intersection => build::op(Op::IntersectionOfAll, [bound], span),
        _ => bound,
    }
}
