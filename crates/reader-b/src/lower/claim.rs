//! Splits a predicate into its conjuncts, through brackets and definitions, each with its tags.

use reqwright_model::syntax::{Claim, Expr, ExprKind, Name};
use reqwright_model::{Op, Span};

use super::Lowerer;
use super::formula::Sort;
use super::scope::Scope;
use super::tracing::ids;
use crate::ast::{Formula, FormulaKind, Infix};

impl Lowerer<'_> {
    pub(super) fn claims<'f>(&mut self, all: impl IntoIterator<Item = &'f Formula>) -> Vec<Claim> {
        let mut claims = Vec::new();
        for predicate in all {
            self.conjuncts(predicate, &[], &Scope::Machine, &mut claims);
        }
        claims
    }

    /// Adds the conjuncts of `formula` to `claims`. The `outer` tags cover them all.
    fn conjuncts(
        &mut self,
        formula: &Formula,
        outer: &[Name],
        scope: &Scope,
        claims: &mut Vec<Claim>,
    ) {
        let span = formula.span;
        self.descend(1, span, |lowerer| match &formula.kind {
            FormulaKind::Infix(first, rest)
                if rest.iter().all(|(infix, _)| *infix == Infix::And) =>
            {
                for part in std::iter::once(&**first).chain(rest.iter().map(|(_, part)| part)) {
                    lowerer.conjuncts(part, outer, scope, claims);
                }
            }
            FormulaKind::Parenthesised(inner) => {
                let opening =
                    ids(lowerer.annotations.around(Span { end: inner.span.start, ..span }));
                let closing =
                    ids(lowerer.annotations.around(Span { start: inner.span.end, ..span }));
                let tags = [outer, &opening, &closing].concat();
                lowerer.conjuncts(inner, &tags, scope, claims);
            }
            _ => {
                let tags = [outer, &ids(lowerer.annotations.around(span))].concat();
                lowerer.conjunct(formula, tags, scope, claims);
            }
        });
    }

    fn conjunct(
        &mut self,
        formula: &Formula,
        mut tags: Vec<Name>,
        scope: &Scope,
        claims: &mut Vec<Claim>,
    ) {
        if let Some(used) = self.as_use(formula, scope)
            && let Some(body) =
                used.definition.formula.as_ref().filter(|body| Sort::of(body) == Sort::Predicate)
        {
            tags.extend(ids(self.annotations.around(used.definition.head)));
            let before = claims.len();
            self.expand(used, scope, |lowerer, scope| {
                lowerer.conjuncts(body, &tags, scope, claims)
            });
            if let [only] = &mut claims[before..] {
                only.predicate.span = formula.span;
            }
            return;
        }
        let (predicate, met) = self.gathering(|lowerer| lowerer.predicate(formula, scope));
        tags.extend(met);
        let tags = self.trace(tags);
        let parts = match predicate {
            Expr { kind: ExprKind::Op(Op::And, parts), .. } => parts,
            whole => vec![whole],
        };
        claims.extend(parts.into_iter().map(|predicate| Claim { predicate, tags: tags.clone() }));
    }
}
