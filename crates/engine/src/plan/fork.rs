//! A plan for each outcome of a condition that is known before the variables, as in
//! `(a == 0 implies x == 1) and (a > 0 implies x == 2)`. The cases need not cover everything.

use reqwright_model::Op;

use super::{Move, Planner, plan};
use crate::term::Term;

pub const MAX_FORKS: usize = 256;

impl Planner<'_> {
    /// Ends the plan with a fork, and says whether it did.
    pub(super) fn fork(&mut self) -> bool {
        let Some(left) = self.forks.get().checked_sub(1) else { return false };
        let fork = (0..self.conjuncts.len()).find_map(|at| self.sides(at));
        let Some((condition, sides)) = fork else { return false };
        self.forks.set(left);
        self.conjuncts.clear();
        let variables = std::mem::take(&mut self.unbound);
        let sides = sides.map(|side| {
            let conjuncts = side.iter().flat_map(Term::conjuncts).collect();
            plan(self.terms, &variables, conjuncts, self.forks).0
        });
        self.moves.push(Move::Fork { condition, variables, sides });
        true
    }

    /// A condition from this conjunct, and the conjuncts for when it holds and when it does not.
    fn sides(&self, at: usize) -> Option<(Term, [Vec<Term>; 2])> {
        let (terms, conjunct) = (self.terms, &self.conjuncts[at]);
        let span = conjunct.span;
        if self.is_ready(conjunct) {
            return None;
        } else if let Some(condition) = self.plain_condition(conjunct) {
            let given = |truth| {
                let denial = terms.not(condition);
                let known = |part: &Term| {
                    let is_it = part.is_same(condition);
                    (is_it || part.is_same(&denial)).then(|| terms.truth(truth == is_it, part.span))
                };
                let simpler = |it: &Term| terms.rewritten(it, &known).unwrap_or_else(|| it.clone());
                self.conjuncts.iter().map(simpler).collect()
            };
            return Some((condition.clone(), [true, false].map(given)));
        }
        let (condition, then, otherwise) = match conjunct.as_op()? {
            (Op::Or, [first, rest @ ..]) => {
                (first, terms.truth(true, span), terms.or(rest.to_vec(), span))
            }
            (Op::If, [condition, then, otherwise]) => (condition, then.clone(), otherwise.clone()),
            _ => return None,
        };
        if !self.is_ready(condition) {
            return None;
        }
        // One that does not hold may be undefined, which must show in its turn.
        let defined = terms.or(vec![condition.clone(), terms.truth(true, span)], span);
        let sides = [then, terms.and(vec![defined, otherwise], span)].map(|side| {
            let mut conjuncts = self.conjuncts.clone();
            conjuncts[at] = side;
            conjuncts
        });
        Some((terms.op(Op::Holds, vec![condition.clone()], condition.layout.clone(), span), sides))
    }

    /// A known disjunct or condition of an `if`, which is always defined and can be told wherever it
    /// recurs.
    fn plain_condition<'c>(&self, term: &'c Term) -> Option<&'c Term> {
        let (op, parts) = term.as_op().filter(|_| !self.is_ready(term))?;
        let conditions = match op {
            Op::Or => parts,
            Op::If => &parts[..1],
            _ => &[],
        };
        let is_plain = |it: &&Term| {
            self.is_ready(it) && !it.partial && it.as_const().is_none() && it.is_same(it)
        };
        match conditions {
            [] => parts.iter().find_map(|part| self.plain_condition(part)),
            _ => conditions.iter().find(is_plain),
        }
    }
}
