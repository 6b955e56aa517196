//! Records and unions that are known part by part, as in `x is Level(p) and p == 12345`.

use reqwright_model::Op;

use super::{Move, Planner};
use crate::term::Term;
use crate::value::Layout;

impl Planner<'_> {
    /// Replaces a variable by its parts, which can be bound each by itself, and says whether it did.
    pub(super) fn split_one(&mut self) -> bool {
        let split = self.unbound.iter().find_map(|whole| Some((whole.clone(), self.split(whole)?)));
        let Some((whole, (parts, value))) = split else { return false };
        let values = [(whole.id(), value.clone())];
        let restated = |conjunct: &Term| self.terms.substitute(conjunct, &values).conjuncts();
        self.conjuncts = self.conjuncts.iter().flat_map(restated).collect();
        self.unbound.retain(|other| other.id() != whole.id());
        self.unbound.extend(parts);
        self.assemblies.push(Move::assign((whole, value)));
        true
    }

    /// Fresh variables, and the value that they make up.
    fn split(&self, whole: &Term) -> Option<(Vec<Term>, Term)> {
        let (terms, layout) = (self.terms, &whole.layout);
        let fresh = |layout: &Layout| terms.fresh(layout, whole.span);
        if Layout::set(layout).is_mask() || layout.is_real() {
            None
        } else if layout.is_union() {
            let variant = self.only_variant(whole)?;
            let fields = &layout.columns()[layout.fields_of(variant)];
            let fields: Vec<_> = fields.iter().copied().map(fresh).collect();
            Some((fields.clone(), terms.variant(layout, variant, &fields, whole.span)))
        } else if self.has_bounded_part(whole) {
            let (left, right) = (fresh(layout.sides().0), fresh(layout.sides().1));
            Some((vec![left.clone(), right.clone()], terms.pair(&left, &right)))
        } else {
            None
        }
    }

    /// The one variant that is left by the conjuncts before the barrier.
    fn only_variant(&self, union: &Term) -> Option<usize> {
        let says = |fact: &Term| self.conjuncts[..self.window()].iter().any(|c| c.is_same(fact));
        let is = |variant| self.terms.is_variant(union, variant);
        let mut open = 0..union.layout.variants();
        open.clone().find(|&variant| says(&is(variant))).or_else(|| {
            let mut is_open = |&variant: &usize| !says(&self.terms.not(&is(variant)));
            open.find(&mut is_open).filter(|_| open.find(&mut is_open).is_none())
        })
    }

    /// Whether a part is in an equation or a membership, or in two comparisons.
    fn has_bounded_part(&self, whole: &Term) -> bool {
        let is_part = |side: &&Term| !side.is_atom() && side.part_of() == whole.as_var();
        let mut compared: Vec<&Term> = Vec::new();
        self.conjuncts.iter().filter_map(Term::as_op).any(|(op, sides)| {
            sides.iter().filter(is_part).any(|part| match op {
                Op::Equal | Op::Member => true,
                Op::Less | Op::LessEqual => {
                    let is_second = compared.iter().any(|other| other.is_same(part));
                    compared.push(part);
                    is_second
                }
                _ => false,
            })
        })
    }
}
