//! Unions, said with pairs: a tag and then the fields of every variant, those of the other
//! variants being 0.

use reqwright_model::{Op, Span};

use super::{Term, Terms};
use crate::value::Layout;

impl Terms {
    /// The tag and all the fields of a union's value.
    fn columns(&self, union: &Term) -> Vec<Term> {
        let (mut front, mut columns) = (union.clone(), Vec::new());
        for _ in 1..union.layout.columns().len() {
            let last;
            (front, last) = self.sides(&front);
            columns.push(last);
        }
        columns.push(front);
        columns.reverse();
        columns
    }

    pub fn tag(&self, union: &Term) -> Term {
        self.columns(union).swap_remove(0)
    }

    pub fn is_variant(&self, union: &Term, variant: usize) -> Term {
        let tag = self.tag(union);
        self.equal(&tag, &self.constant(variant as _, tag.layout.clone(), union.span))
    }

    pub fn payload(&self, union: &Term, variant: usize) -> Vec<Term> {
        self.columns(union)[union.layout.fields_of(variant)].to_vec()
    }

    /// The columns of a variant, with `pad` applied to its tag and to the fields of the others.
    fn padded(
        &self,
        (union, variant): (&Layout, usize),
        fields: &[Term],
        span: Span,
        pad: impl Fn(Term) -> Term,
    ) -> Vec<Term> {
        let own = union.fields_of(variant);
        let column = |(at, layout): (usize, &Layout)| match at {
            0 => pad(self.constant(variant as _, layout.clone(), span)),
            _ if own.contains(&at) => fields[at - own.start].clone(),
            _ => pad(self.constant(0, layout.clone(), span)),
        };
        union.columns().into_iter().enumerate().map(column).collect()
    }

    pub fn variant(&self, union: &Layout, variant: usize, fields: &[Term], span: Span) -> Term {
        let mut columns = self.padded((union, variant), fields, span, |word| word);
        let last = columns.pop().expect("there is a tag");
        match self.tuple(&columns) {
            Some(front) => self.op(Op::Pair, vec![front, last], union.clone(), span),
            None => self.constant(variant as _, union.clone(), span),
        }
    }

    /// For each variant, its values among those of `Op::Variants` on these sets.
    pub fn variant_sets(&self, union: &Layout, sets: &[Term], span: Span) -> Vec<Term> {
        let only = |word: Term| self.set(Op::SetOf, &[&word], &word.layout);
        let values = |variant| {
            let factors = self.padded((union, variant), union.sets_of(variant, sets), span, only);
            factors.into_iter().reduce(|left, right| self.product(&left, &right))
        };
        (0..union.variants()).filter_map(values).collect()
    }

    /// The conjuncts which say that a value is in `Op::Variants` on these sets.
    pub fn in_variants(&self, value: &Term, sets: &[Term]) -> Vec<Term> {
        let union = &value.layout;
        let fits = |variant| {
            let fields = self.payload(value, variant).into_iter();
            let fields = fields.zip(union.sets_of(variant, sets));
            let fit = fields.map(|(field, set)| self.member(&field, set)).collect();
            let is_other = self.not(&self.is_variant(value, variant));
            self.or(vec![is_other, self.and(fit, value.span)], value.span)
        };
        (0..union.variants()).map(fits).collect()
    }
}
