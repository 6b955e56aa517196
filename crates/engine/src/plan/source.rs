//! The ways to give a variable its values, and the choice among them.

use reqwright_model::{Binder, Op};

use super::{Bounds, Planner};
use crate::term::{Form, HUGE, Term};

/// Above this many candidates, it pays to look inside disjunctions and existentials for fewer.
pub(super) const WORTH_A_CLOSER_LOOK: f64 = 1_000.0;

pub(super) enum Source {
    Equation {
        at: usize,
        value: Term,
    },
    /// `then` must hold of each element.
    Set {
        set: Term,
        settles: Option<usize>,
        then: Option<Term>,
    },
    Range {
        bounds: Bounds,
        settles: Vec<usize>,
    },
}

pub(super) struct Candidate {
    pub variable: Term,
    pub source: Source,
    pub size: f64,
}

impl Planner<'_> {
    /// The best way on from the first `usable` conjuncts.
    pub(super) fn best_source(&self, usable: usize) -> Candidate {
        if let Some(equation) = (0..usable).find_map(|at| self.equation(at)) {
            return equation;
        }
        let barrier = self.barrier().map(|at| &self.conjuncts[at]);
        let rank = |candidate: &Candidate| {
            let binds = match &candidate.source {
                Source::Set { then: Some(equation), .. } => equation,
                _ => &candidate.variable,
            };
            let needs =
                |barrier: &Term| binds.free.iter().any(|&v| self.is_unbound(v) && barrier.reads(v));
            let aside = candidate.size > 1.0 && barrier.is_some_and(|barrier| !needs(barrier));
            (candidate.size > HUGE, aside, candidate.size)
        };
        let better = |a: Candidate, b: Candidate| if rank(&b) < rank(&a) { b } else { a };
        let members = (0..usable).filter_map(|at| self.membership(at));
        let ranges = self.unbound.iter().filter_map(|variable| self.range(variable, usable));
        let universes =
            self.unbound.iter().filter(|variable| !variable.layout.is_int()).map(|variable| {
                let set = self.terms.universe(&variable.layout, variable.span);
                self.elements(variable, set, None)
            });
        let best = members.chain(ranges).chain(universes).reduce(better);
        let best = best.expect("a conjunct that cannot be tested has an unbound variable");
        if best.size <= WORTH_A_CLOSER_LOOK {
            return best;
        }
        let best = (0..usable).filter_map(|at| self.solutions(at)).fold(best, better);
        if best.size <= HUGE { best } else { self.by_cases(usable).unwrap_or(best) }
    }

    pub(super) fn unbound_variable<'a>(&self, term: &'a Term) -> Option<&'a Term> {
        self.is_unbound(term.as_var()?).then_some(term)
    }

    fn equation(&self, at: usize) -> Option<Candidate> {
        let (Op::Equal, [left, right]) = self.conjuncts[at].as_op()? else { return None };
        [(left, right), (right, left)].into_iter().find_map(|(side, value)| {
            let variable = self.unbound_variable(side).filter(|_| self.is_ready(value))?.clone();
            Some(Candidate {
                variable,
                source: Source::Equation { at, value: value.clone() },
                size: 1.0,
            })
        })
    }

    /// Binds a variable, or a tuple with variables in it, to each element of a set.
    pub(super) fn elements(&self, pattern: &Term, set: Term, settles: Option<usize>) -> Candidate {
        let (variable, then) = match pattern.as_var() {
            Some(_) => (pattern.clone(), None),
            None => {
                let whole = self.terms.fresh(&pattern.layout, pattern.span);
                (whole.clone(), Some(self.terms.equal(pattern, &whole)))
            }
        };
        Candidate { variable, size: set.size, source: Source::Set { set, settles, then } }
    }

    fn membership(&self, at: usize) -> Option<Candidate> {
        let terms = self.terms;
        let (op, [pattern, set]) = self.conjuncts[at].as_op()? else { return None };
        // A loop cannot take back what it has run, so it must not overtake a conjunct that guards
        // it.
        let in_order = !set.partial || at == 0;
        if !self.is_ready(set) || self.is_ready(pattern) || pattern.partial || !in_order {
            return None;
        }
        // The image of any other huge relation is restated as this very conjunct.
        let has_image = !set.is_huge() || matches!(set.as_op(), Some((Op::Union, _)));
        match (op, pattern.as_op()) {
            (Op::Subset | Op::StrictSubset, _) => {
                let subsets = terms.set(Op::PowerSet, &[set], &set.layout);
                let variable = self.unbound_variable(pattern)?;
                Some(self.elements(variable, subsets, (op == Op::Subset).then_some(at)))
            }
            (Op::Member, Some((Op::Pair, [key, value]))) if self.is_ready(key) && has_image => {
                let keys = terms.set(Op::SetOf, &[key], &key.layout);
                let values = terms.set(Op::Image, &[set, &keys], &value.layout);
                Some(self.elements(value, values, Some(at)))
            }
            (Op::Member, Some((Op::Pair, _))) => {
                Some(self.elements(pattern, set.clone(), Some(at)))
            }
            (Op::Member, _) if !matches!(set.as_op(), Some((Op::Interval | Op::AtLeast, _))) => {
                let solvable = pattern.as_var().is_some() || self.is_linear(pattern);
                solvable.then(|| self.elements(pattern, set.clone(), Some(at)))
            }
            _ => None,
        }
    }

    /// Collects the solutions of a disjunction or an existential, each part planned by itself.
    fn solutions(&self, at: usize) -> Option<Candidate> {
        let (terms, conjunct) = (self.terms, &self.conjuncts[at]);
        let variables = self.goal(std::slice::from_ref(conjunct)).variables;
        let pattern = terms.tuple(&variables)?;
        let shared = |earlier: &&Term| self.needs_no_more(earlier, conjunct);
        let looked_into =
            |term: &Term| matches!(term.form, Form::Op(Op::Or, _) | Form::Bind(Binder::Exists, _));
        let mut context: Vec<_> = self.conjuncts[..at].iter().filter(shared).cloned().collect();
        // A part that might be undefined must be reached only as the source would reach it.
        if conjunct.partial && context.len() < at {
            return None;
        }
        context.retain(|earlier| conjunct.partial || !(earlier.partial || looked_into(earlier)));
        let collect = |inner: &[Term], context: &[Term], part: &Term| {
            let conjuncts = context.iter().chain([part]).cloned().collect();
            terms.collect([&variables, inner].concat(), conjuncts, pattern.clone())
        };
        let set = match &conjunct.form {
            Form::Bind(Binder::Exists, binding) => {
                collect(&binding.variables, &context, &binding.condition)
            }
            Form::Op(Op::Or, parts) => {
                let mut union = None;
                for (index, part) in parts.iter().enumerate() {
                    let set = Some(collect(&[], &context, part)).filter(|set| !set.is_huge())?;
                    if parts[index + 1..].iter().any(|later| later.partial) {
                        context.push(terms.not(part));
                    }
                    let with = |rest: Term| terms.set(Op::Union, &[&rest, &set], &pattern.layout);
                    union = Some(union.map_or(set.clone(), with));
                }
                union?
            }
            _ => return None,
        };
        (!set.is_huge()).then(|| self.elements(&pattern, set, Some(at)))
    }
}
