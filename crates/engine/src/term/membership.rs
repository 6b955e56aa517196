//! Membership in a set that is not listed, said from its description.

use reqwright_model::{Binder, Op, RelationKind, SequenceKind};

use super::{Binding, Form, Term, Terms};
use crate::value::Layout;

impl Terms {
    /// `part` is a subset of the symbolic or huge `set`, said element by element.
    pub fn subset_by_description(&self, part: &Term, set: &Term) -> Term {
        let span = part.span.to(set.span);
        let at_most = |a: &Term, b: &Term| self.predicate(Op::LessEqual, a, b);
        self.with_parts(part, |part| {
            self.with_parts(set, |set| match (part.as_op(), set.as_op()) {
                (Some((Op::Interval, [low, high])), Some((Op::Interval | Op::AtLeast, _))) => {
                    let ends = vec![self.member(low, set), self.member(high, set)];
                    self.or(vec![self.not(&at_most(low, high)), self.and(ends, span)], span)
                }
                (Some((Op::AtLeast, [low])), Some((Op::AtLeast, [least]))) => at_most(least, low),
                _ => {
                    let x = self.fresh(part.layout.element(), span);
                    let (condition, body) = (self.member(&x, part), self.member(&x, set));
                    let binding = Binding { variables: vec![x], condition, body };
                    self.bind(Binder::ForAll, binding, Layout::bool(), span)
                }
            })
        })
    }

    /// `element` is in the symbolic `set`, said without the set's outermost operator.
    pub fn member_by_description(&self, element: &Term, set: &Term) -> Option<Term> {
        let mut described = true;
        let membership = self.share(element, |element| {
            self.with_parts(set, |set| {
                self.restate_membership(element, set).unwrap_or_else(|| {
                    described = false;
                    element.clone()
                })
            })
        });
        described.then_some(membership)
    }

    fn restate_membership(&self, x: &Term, set: &Term) -> Option<Term> {
        let span = x.span.to(set.span);
        let at_most = |a: &Term, b: &Term| self.predicate(Op::LessEqual, a, b);
        let subset = |a: &Term, b: &Term| self.predicate(Op::Subset, a, b);
        let (op, operands) = match &set.form {
            Form::Op(op, operands) => (*op, operands.as_slice()),
            Form::Bind(Binder::Collect, binding) => {
                let (variables, conjuncts) = self.open(binding, x);
                return Some(self.exists(variables, conjuncts, span));
            }
            Form::Let { variable, value, body } => {
                return Some(self.let_in(variable.clone(), value.clone(), self.member(x, body)));
            }
            _ => return None,
        };
        let conjuncts = match (op, operands) {
            (Op::Universe, []) => Vec::new(),
            (Op::Interval, [low, high]) => vec![at_most(low, x), at_most(x, high)],
            (Op::AtLeast, [low]) => vec![at_most(low, x)],
            (Op::Product, [a, b]) => {
                let (left, right) = self.sides(x);
                vec![self.member(&left, a), self.member(&right, b)]
            }
            (Op::Variants, sets) => self.in_variants(x, sets),
            (Op::PowerSet, [base]) => vec![subset(x, base)],
            (Op::NonEmptyPowerSet, [base]) => vec![subset(x, base), self.not(&self.is_empty(x))],
            (Op::Relations(kind), [from, to]) => self.is_relation(x, kind, from, to),
            (Op::Sequences(kind), [items]) => self.is_sequence_of(x, kind, items),
            (Op::Union, [a, b]) => vec![self.or(vec![self.member(x, a), self.member(x, b)], span)],
            (Op::If, [condition, a, b]) => {
                let operands = vec![condition.clone(), self.member(x, a), self.member(x, b)];
                vec![self.op(Op::If, operands, Layout::bool(), span)]
            }
            _ => return None,
        };
        Some(self.and(conjuncts, span))
    }

    /// The variables and conjuncts which say that a comprehension yields `element`.
    pub fn open(&self, binding: &Binding, element: &Term) -> (Vec<Term>, Vec<Term>) {
        let (mut values, mut equations) = (Vec::new(), Vec::new());
        let mut pending = vec![(binding.body.clone(), element.clone())];
        while let Some((made, given)) = pending.pop() {
            let unseen = |id| {
                binding.variables.iter().any(|v| v.id() == id)
                    && values.iter().all(|(v, _)| *v != id)
            };
            match &made.form {
                Form::Var(id) if unseen(*id) => values.push((*id, given)),
                Form::Op(Op::Pair, sides) => {
                    let (left, right) = self.sides(&given);
                    pending.extend([(sides[1].clone(), right), (sides[0].clone(), left)]);
                }
                _ => equations.push((given, made)),
            }
        }
        let mut variables = Vec::new();
        for variable in &binding.variables {
            if values.iter().all(|(id, _)| *id != variable.id()) {
                variables.push(self.fresh(&variable.layout, variable.span));
                values.extend(variables.last().map(|fresh| (variable.id(), fresh.clone())));
            }
        }
        let mut conjuncts = self.substitute(&binding.condition, &values).conjuncts();
        let equate =
            |(given, made): &(Term, Term)| self.equal(given, &self.substitute(made, &values));
        conjuncts.extend(equations.iter().map(equate));
        (variables, conjuncts)
    }

    /// `part`, which lies within `whole`, is all of it.
    fn fills(&self, part: &Term, whole: &Term) -> Term {
        if whole.is_huge() || part.is_huge() {
            return self.predicate(Op::Subset, whole, part);
        }
        self.equal(&self.card(part), &self.card(whole))
    }

    fn is_injective(&self, relation: &Term) -> Term {
        self.equal(&self.card(&self.range(relation)), &self.card(relation))
    }

    fn is_relation(&self, x: &Term, kind: RelationKind, from: &Term, to: &Term) -> Vec<Term> {
        let (domain, range) = (self.domain(x), self.range(x));
        let within = |part: &Term, whole: &Term| {
            (!whole.is_universe()).then(|| self.predicate(Op::Subset, part, whole))
        };
        let conjuncts = [
            kind.functional.then(|| self.is_function(x)),
            within(&domain, from),
            within(&range, to),
            kind.total.then(|| self.fills(&domain, from)),
            kind.injective.then(|| self.is_injective(x)),
            kind.surjective.then(|| self.fills(&range, to)),
        ];
        conjuncts.into_iter().flatten().collect()
    }

    fn is_sequence_of(&self, x: &Term, kind: SequenceKind, items: &Term) -> Vec<Term> {
        let conjuncts = [
            Some(self.is_sequence(x)),
            Some(self.predicate(Op::Subset, &self.range(x), items)),
            kind.non_empty.then(|| self.not(&self.is_empty(x))),
            kind.injective.then(|| self.is_injective(x)),
            kind.surjective.then(|| self.fills(&self.range(x), items)),
        ];
        conjuncts.into_iter().flatten().collect()
    }
}
