//! Guesses at the sizes of sets. They steer plans, and never change an answer.

use reqwright_model::{Binder, Op, RelationKind, SequenceKind};

use super::{Form, Term, Terms};
use crate::plan;
use crate::value::{Layout, Store, integer};

/// A set guessed to be larger than this is kept symbolic.
pub const HUGE: f64 = 100_000.0;
/// The guess for a set that is only known when a step runs.
const TYPICAL: f64 = 8.0;

/// About how many relations of a kind there are between sets of these sizes.
fn space_size(kind: RelationKind, from: f64, to: f64) -> f64 {
    let choices = if kind.total { to } else { to + 1.0 };
    match kind {
        RelationKind { functional: false, .. } => (from * to).exp2(),
        RelationKind { injective: true, total: true, .. } if from <= 64.0 => {
            (0..from as u32).map(|taken| (choices - f64::from(taken)).max(1.0)).product()
        }
        _ => choices.powf(from),
    }
}

impl Terms {
    pub(super) fn guess_size(&self, form: &Form, layout: &Layout) -> f64 {
        if !layout.is_set() {
            return 1.0;
        }
        let possible = layout.element().count().map_or(f64::INFINITY, |count| count as f64);
        let guess = match form {
            Form::Const(set) if layout.is_list() => (self.store.list(*set).len() as f64).min(HUGE),
            Form::Const(mask) => mask.count_ones().into(),
            Form::Op(Op::Variants, sets) => {
                let union = layout.element();
                let sizes = |variant| union.sets_of(variant, sets).iter().map(|set| set.size);
                // As with a product, an empty factor does not make a huge one fit to be listed.
                let values = |variant| sizes(variant).map(|size| size.max(1.0)).product::<f64>();
                (0..union.variants()).map(values).sum()
            }
            Form::Op(op, operands) => of_operator(&self.store, *op, operands),
            Form::Bind(Binder::Collect, binding) => {
                plan::size(self, &binding.variables, binding.condition.conjuncts())
            }
            Form::Let { body, .. } => body.size,
            _ => TYPICAL.min(possible / 2.0),
        };
        guess.min(possible)
    }
}

fn of_operator(store: &Store, op: Op, operands: &[Term]) -> f64 {
    let size = |at: usize| operands[at].size;
    match op {
        Op::Universe | Op::AtLeast => f64::INFINITY,
        Op::SetOf | Op::SequenceOf => (operands.len() as f64).min(HUGE),
        Op::Interval => {
            let number = |bound: &Term| integer::unpack(store, bound.as_const().unwrap_or(0));
            let gap = (number(&operands[1]) - number(&operands[0])).to_f64().value();
            let least =
                if operands.iter().all(|bound| bound.as_const().is_some()) { 0.0 } else { TYPICAL };
            (gap + 1.0).max(least)
        }
        Op::Union if operands.iter().any(Term::is_huge) => size(0) + size(1),
        Op::Union => (size(0) + size(1)).min(HUGE),
        Op::Intersection => size(0).min(size(1)),
        // Even an empty product cannot be listed by listing its sides.
        Op::Product | Op::Relations(_) if operands.iter().any(|side| side.size < 1.0) => {
            let huge = operands.iter().find(|side| side.is_huge());
            huge.map_or(1.0, |side| side.size)
        }
        Op::Product => size(0) * size(1),
        Op::Relations(_) if size(0) > HUGE => f64::INFINITY,
        Op::PowerSet | Op::NonEmptyPowerSet => size(0).exp2(),
        Op::Relations(kind) => space_size(kind, size(0), size(1)),
        Op::Sequences(SequenceKind { injective: true, .. }) => {
            let kind =
                RelationKind { functional: true, total: true, injective: true, surjective: false };
            space_size(kind, size(0), size(0))
        }
        Op::Sequences(_) => f64::INFINITY,
        Op::Items => size(0).min(HUGE),
        Op::If => size(1).max(size(2)),
        Op::Difference | Op::Domain | Op::Range | Op::Inverse | Op::Identity | Op::Override => {
            size(0)
        }
        _ => TYPICAL,
    }
}
