//! Variables that are bounded only case by case, as in `(c => x = 1) & (not(c) => x = 2)`.

use reqwright_model::Op;

use super::Planner;
use super::source::Candidate;
use crate::term::Term;

/// Each guard may double the time that planning takes.
const MAX_GUARDS: usize = 4;

impl Planner<'_> {
    /// Plans apart for each outcome of a disjunct that can be evaluated already.
    pub(super) fn by_cases(&self, usable: usize) -> Option<Candidate> {
        let terms = self.terms;
        let open = self.conjuncts[..usable].iter().filter(|c| !c.partial && !self.is_ready(c));
        let (first, guard) = open.clone().find_map(|c| Some((c, self.guards(c).next()?)))?;
        let goal = self.goal(std::slice::from_ref(first));
        let context: Vec<_> = open.filter(|conjunct| self.needs_no_more(conjunct, first)).collect();
        if context.iter().flat_map(|conjunct| self.guards(conjunct)).count() > MAX_GUARDS {
            return None;
        }
        let pattern = terms.tuple(&goal.variables)?;
        let given = |fact: &Term| {
            let conjuncts = context.iter().map(|conjunct| self.assuming(conjunct, fact)).collect();
            let set = terms.collect(goal.variables.clone(), conjuncts, pattern.clone());
            (!set.is_huge()).then_some(set)
        };
        let (then, otherwise) = (given(guard)?, given(&terms.not(guard))?);
        let set = terms.set(Op::If, &[guard, &then, &otherwise], &pattern.layout);
        Some(self.elements(&pattern, set, None))
    }

    fn guards<'t>(&self, conjunct: &'t Term) -> impl Iterator<Item = &'t Term> {
        let is_plain = |part: &Term| part.is_same(part);
        conjunct.disjuncts().iter().filter(move |part| self.is_ready(part) && is_plain(part))
    }

    fn assuming(&self, conjunct: &Term, fact: &Term) -> Term {
        let (terms, denial) = (self.terms, self.terms.not(fact));
        if conjunct.disjuncts().iter().any(|part| part.is_same(fact)) {
            return terms.truth(true, conjunct.span);
        }
        let possible = conjunct.disjuncts().iter().filter(|part| !part.is_same(&denial));
        terms.or(possible.cloned().collect(), conjunct.span)
    }
}
