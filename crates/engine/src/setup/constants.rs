//! Solves the properties, with the deferred sets at given sizes.

use std::sync::Arc;

use reqwright_model::{Expr, Model, Op, Role, VarId};

use super::{Settings, pins};
use crate::compile::{self, Frame, Landmarks};
use crate::machine::Trouble;
use crate::term::{Term, Terms};
use crate::value::Word;

/// With more values than this for all the `given`s together, each range wider than the breadth is
/// sampled.
const MOST_GIVEN: usize = 1 << 17;
const GIVEN_BREADTH: u64 = 16;

pub struct Constants {
    /// It knows each constant that has the same value in all solutions.
    pub terms: Terms,
    /// The other constants, and their values in each solution.
    pub varying: Vec<VarId>,
    pub solutions: Vec<Vec<Word>>,
    /// Why there may be more solutions.
    pub trouble: Option<Trouble>,
    /// The first conjunct of the properties that is false whatever the search chooses.
    pub false_conjunct: Option<usize>,
}

impl Constants {
    pub fn solve(model: &Model, sizes: Vec<u32>, settings: &Settings) -> Constants {
        let mut terms = Terms::new(model, sizes);
        let properties: Vec<_> =
            model.properties.iter().flat_map(|claim| claim.predicate.conjuncts()).collect();
        if settings.pin_constants {
            pins::pin(model, &properties, &mut terms);
        }
        let conjuncts = take_definitions(model, &properties, &mut terms);
        let false_conjunct = conjuncts.iter().position(|conjunct| conjunct.as_const() == Some(0));
        let unknown: Vec<_> =
            model.with_role(Role::Constant).filter(|id| !terms.known.contains_key(id)).collect();

        terms.landmarks = Arc::new(Landmarks::among(&terms, conjuncts.clone()));
        let mut frame = Frame::new(&terms, 0);
        let conjuncts = terms.and(conjuncts, model.span).conjuncts();
        if !model.givens.is_empty() {
            frame.max_outcomes = MOST_GIVEN;
        }
        let mut outcome = compile::solve(&terms, model, &unknown, conjuncts.clone(), &mut frame);
        if frame.cut.is_some() && !model.givens.is_empty() {
            // Tests choose these, so a sample that has every boundary serves better than a long list.
            frame.landmarks = Arc::new(Landmarks::of(model, &terms));
            (frame.breadth, frame.random) = (GIVEN_BREADTH, Some(fastrand::Rng::with_seed(0)));
            outcome = compile::solve(&terms, model, &unknown, conjuncts, &mut frame);
        }
        let trouble = Trouble::after(model, &terms, &mut frame, outcome);
        let row = |at: usize| &frame.out.labels[at * unknown.len()..][..unknown.len()];
        let mut rows: Vec<_> = (0..frame.out.count).map(row).collect();
        if frame.random.is_some() {
            let layouts: Vec<_> = unknown.iter().map(|&id| terms.layout(&model[id].ty)).collect();
            rows.sort_by(|a, b| {
                let mut orders =
                    (0..a.len()).map(|at| layouts[at].compare(&terms.store, a[at], b[at]));
                orders.find(|order| order.is_ne()).unwrap_or(std::cmp::Ordering::Equal)
            });
        }

        let varies = |&column: &usize| {
            rows.is_empty() || rows.iter().any(|row| row[column] != rows[0][column])
        };
        let (varying, fixed): (Vec<_>, Vec<_>) = (0..unknown.len()).partition(varies);
        for column in fixed {
            let constant = &model[unknown[column]];
            let value =
                terms.known_value(rows[0][column], terms.layout(&constant.ty), constant.span);
            define(&mut terms, unknown[column], value);
        }
        let solutions =
            rows.iter().map(|row| varying.iter().map(|&column| row[column]).collect()).collect();
        let varying = varying.iter().map(|&column| unknown[column]).collect();
        Constants { terms, varying, solutions, trouble, false_conjunct }
    }

    pub fn is_unsatisfiable(&self) -> bool {
        self.solutions.is_empty() && (self.trouble.is_none() || self.false_conjunct.is_some())
    }

    /// Orders attempts by how far they got through the properties.
    pub(super) fn progress(&self) -> (bool, usize) {
        (!self.solutions.is_empty(), self.false_conjunct.unwrap_or(usize::MAX))
    }
}

fn define(terms: &mut Terms, constant: VarId, value: Term) {
    let binding = [(constant, value.clone())];
    let stale = terms.known.iter().filter(|(_, term)| term.reads(constant));
    let updated: Vec<_> = stale.map(|(&id, term)| (id, terms.substitute(term, &binding))).collect();
    terms.known.extend(updated.into_iter().chain(binding));
}

/// Defines each constant that an equation gives a value or a huge set, and returns what is left of
/// each property.
fn take_definitions(model: &Model, properties: &[&Expr], terms: &mut Terms) -> Vec<Term> {
    let mut conjuncts: Vec<Option<Term>> = vec![None; properties.len()];
    loop {
        let known = terms.known.len();
        // An equation must not hide an earlier conjunct that is undefined for other values.
        let mut past_barrier = false;
        for (property, conjunct) in properties.iter().zip(&mut conjuncts) {
            if conjunct
                .as_ref()
                .is_none_or(|term| term.free.iter().any(|id| terms.known.contains_key(id)))
            {
                *conjunct = None;
            }
            if let Some((constant, value)) = definition(model, property, terms, past_barrier) {
                define(terms, constant, value);
                *conjunct = Some(terms.truth(true, property.span));
            }
            past_barrier |= conjunct.get_or_insert_with(|| terms.lower(model, property)).partial;
        }
        if terms.known.len() == known {
            return conjuncts.into_iter().flatten().collect();
        }
    }
}

fn definition(
    model: &Model,
    property: &Expr,
    terms: &Terms,
    past_barrier: bool,
) -> Option<(VarId, Term)> {
    let (Op::Equal, [left, right]) = property.as_op()? else { return None };
    [(left, right), (right, left)].into_iter().find_map(|(side, value)| {
        let constant = side.as_var().filter(|id| !terms.known.contains_key(id))?;
        let value = terms.lower(model, value);
        let value = match value.as_const() {
            Some(word) => terms.known_value(word, value.layout.clone(), value.span),
            None => value,
        };
        let settled =
            value.free.is_empty() && !value.partial && (value.is_atom() || value.is_symbolic());
        let usable = (settled && !past_barrier) || (value.is_huge() && !value.reads(constant));
        usable.then_some((constant, value))
    })
}
