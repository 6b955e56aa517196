//! Sequences of bounded length, which are few although their space is endless.

use reqwright_model::{Op, RelationKind, SequenceKind};

use super::{Goal, Planner};
use crate::term::Term;
use crate::value::Layout;

impl Planner<'_> {
    /// Restates `s : seq(S) & size(s) <= 3` as `s : 1..n --> S & n <= 3`, and says whether it did.
    pub(super) fn name_a_length(&mut self) -> bool {
        let restated = (0..self.conjuncts.len()).find_map(|at| Some((at, self.with_length(at)?)));
        let Some((at, goal)) = restated else { return false };
        self.replace(at..self.conjuncts.len(), goal);
        true
    }

    /// The conjuncts from `at` on.
    fn with_length(&self, at: usize) -> Option<Goal> {
        let (terms, later) = (self.terms, &self.conjuncts[at + 1..]);
        let (Op::Member, [sequence, space]) = self.conjuncts[at].as_op()? else { return None };
        let (Op::Sequences(kind), [items]) = space.as_op()? else { return None };
        self.unbound_variable(sequence)?;
        let is_length = |term: &Term| matches!(term.as_op(), Some((Op::Size | Op::Card, [of])) if of.is_same(sequence));
        let is_cap = |conjunct: &Term| match conjunct.as_op() {
            Some((Op::Equal, [most, length])) if is_length(length) => self.is_ready(most),
            Some((Op::Equal | Op::Less | Op::LessEqual | Op::Member, [length, most])) => {
                is_length(length) && self.is_ready(most) && !most.is_huge()
            }
            _ => false,
        };
        later.iter().find(|conjunct| is_cap(conjunct))?;

        let SequenceKind { non_empty, injective, surjective } = kind;
        let kind = RelationKind { functional: true, total: true, injective, surjective };
        let (length, span) = (terms.fresh(&Layout::int(), sequence.span), space.span);
        let positions = terms.set(Op::Interval, &[&terms.int(1, span), &length], &length.layout);
        let functions = terms.set(Op::Relations(kind), &[&positions, items], &sequence.layout);
        let renamed = |conjunct: &Term| match conjunct.as_op() {
            Some((op, sides)) if sides.iter().any(is_length) => {
                let sides = sides.iter().map(|side| if is_length(side) { &length } else { side });
                terms.op(op, sides.cloned().collect(), Layout::bool(), conjunct.span)
            }
            _ => conjunct.clone(),
        };
        let least = terms.predicate(Op::LessEqual, &terms.int(non_empty.into(), span), &length);
        let own = [least, terms.member(sequence, &functions)];
        let conjuncts = own.into_iter().chain(later.iter().map(renamed)).collect();
        Some(Goal { variables: vec![length.clone()], conjuncts })
    }
}
