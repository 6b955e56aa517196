//! Plans the search for all values of some variables that satisfy a conjunction.
//!
//! A plan binds by equation or membership where it can, and tests each conjunct as early as it
//! can, yet it is undefined exactly when evaluation in source order would be. The first conjunct
//! that might be undefined is a *barrier*:
//!
//! - Nothing after it narrows the search before it has been evaluated.
//! - If it is evaluated ahead of earlier conjuncts and turns out undefined, that counts only when
//!   those conjuncts can hold.
//!
//! The one exception is a search that would otherwise be too large to run. It may use later
//! conjuncts, and then a [`Move::Probe`] samples what it skips.

mod cases;
mod entries;
mod fork;
mod length;
mod linear;
mod parts;
mod source;

use std::cell::Cell;

use reqwright_model::{Binder, Op, VarId};

pub use linear::{Bounds, Constraint, UNBOUNDED, propagate};
use source::{Source, WORTH_A_CLOSER_LOOK};

use crate::term::{Form, HUGE, Term, Terms};

/// Above this many candidates, it pays to bind a value part by part.
const WORTH_SPLITTING: f64 = 16.0;

pub enum Move {
    Test {
        predicate: Term,
        earlier: Goal,
    },
    Assign {
        variable: Term,
        value: Term,
        earlier: Goal,
    },
    Each {
        variable: Term,
        set: Term,
    },
    Range {
        variable: Term,
        bounds: Bounds,
    },
    /// Goes on by the first side if the condition holds, and else by the second. Each binds the
    /// variables.
    Fork {
        condition: Term,
        variables: Vec<Term>,
        sides: [Vec<Move>; 2],
    },
    /// Tries a few values on the goal, only to see whether it is undefined.
    Probe(Goal),
}

impl Move {
    /// An assignment that overtakes nothing.
    pub fn assign((variable, value): (Term, Term)) -> Move {
        Move::Assign { variable, value, earlier: Goal::default() }
    }

    /// Whether it always goes on, unless it is undefined.
    pub fn is_sure(&self) -> bool {
        matches!(self, Move::Assign { earlier, .. } if earlier.conjuncts.is_empty())
    }
}

/// Conjuncts, and the variables in them that have no value yet.
#[derive(Default)]
pub struct Goal {
    pub variables: Vec<Term>,
    pub conjuncts: Vec<Term>,
}

pub fn moves(terms: &Terms, variables: &[Term], conjuncts: Vec<Term>) -> Vec<Move> {
    plan(terms, variables, conjuncts, &Cell::new(fork::MAX_FORKS)).0
}

/// A guess at the number of solutions, which is huge only if some one move is.
pub fn size(terms: &Terms, variables: &[Term], conjuncts: Vec<Term>) -> f64 {
    plan(terms, variables, conjuncts, &Cell::new(0)).1
}

/// Whether there may be several solutions.
pub fn fans_out(moves: &[Move]) -> bool {
    moves.iter().any(|step| match step {
        Move::Each { .. } | Move::Range { .. } => true,
        Move::Fork { sides, .. } => sides.iter().any(|side| fans_out(side)),
        Move::Test { .. } | Move::Assign { .. } | Move::Probe(_) => false,
    })
}

fn plan(
    terms: &Terms,
    variables: &[Term],
    conjuncts: Vec<Term>,
    forks: &Cell<usize>,
) -> (Vec<Move>, f64) {
    let unbound = variables.to_vec();
    let mut planner = Planner {
        terms,
        unbound,
        conjuncts,
        moves: Vec::new(),
        assemblies: Vec::new(),
        probed: false,
        forks,
    };
    let (mut product, mut largest) = (1.0, 1.0_f64);
    while !planner.conjuncts.is_empty() || !planner.unbound.is_empty() {
        if planner.test_one() || planner.restate_one() {
            continue;
        }
        let size = planner.bind_one().max(1.0);
        (product, largest) = (product * size, largest.max(size));
    }
    planner.moves.extend(planner.assemblies.into_iter().rev());
    (planner.moves, if largest > HUGE { product } else { product.min(HUGE) })
}

struct Planner<'t> {
    terms: &'t Terms,
    unbound: Vec<Term>,
    /// Those not yet settled, in source order.
    conjuncts: Vec<Term>,
    moves: Vec<Move>,
    /// What puts together again the variables that were split.
    assemblies: Vec<Move>,
    /// Whether the present barrier has been probed.
    probed: bool,
    /// How many more forks the whole plan may have.
    forks: &'t Cell<usize>,
}

impl Planner<'_> {
    fn is_unbound(&self, variable: VarId) -> bool {
        self.unbound.iter().any(|other| other.id() == variable)
    }

    fn is_ready(&self, term: &Term) -> bool {
        !term.free.iter().any(|&variable| self.is_unbound(variable))
    }

    /// Whether `term` is ready once `other` is.
    fn needs_no_more(&self, term: &Term, other: &Term) -> bool {
        term.free.iter().all(|&variable| !self.is_unbound(variable) || other.reads(variable))
    }

    fn barrier(&self) -> Option<usize> {
        self.conjuncts.iter().position(|conjunct| conjunct.partial)
    }

    /// How many conjuncts may be used: those up to the barrier, itself included.
    fn window(&self) -> usize {
        self.barrier().map_or(self.conjuncts.len(), |barrier| barrier + 1)
    }

    fn goal(&self, conjuncts: &[Term]) -> Goal {
        let read =
            |variable: &&Term| conjuncts.iter().any(|conjunct| conjunct.reads(variable.id()));
        Goal {
            variables: self.unbound.iter().filter(read).cloned().collect(),
            conjuncts: conjuncts.to_vec(),
        }
    }

    /// Takes a conjunct out, with what must be able to hold for it to be reached.
    fn settle(&mut self, at: usize) -> (Term, Goal) {
        if self.barrier() == Some(at) {
            self.probed = false;
        }
        let conjunct = self.conjuncts.remove(at);
        let earlier =
            if conjunct.partial { self.goal(&self.conjuncts[..at]) } else { Goal::default() };
        (conjunct, earlier)
    }

    fn test_one(&mut self) -> bool {
        let ready = self.conjuncts[..self.window()].iter().position(|term| self.is_ready(term));
        let Some(at) = ready else { return false };
        let (predicate, earlier) = self.settle(at);
        self.moves.push(Move::Test { predicate, earlier });
        true
    }

    /// Replaces one conjunct by simpler ones that a variable can be bound from.
    fn restate_one(&mut self) -> bool {
        let window = self.window();
        let restated = (0..self.conjuncts.len()).find_map(|at| {
            let conjunct = &self.conjuncts[at];
            let restated = self.taken_apart(conjunct);
            Some((at, restated.or_else(|| (at < window).then(|| self.hoisted(conjunct))?)?))
        });
        let Some((at, goal)) = restated else { return false };
        self.replace(at..at + 1, goal);
        true
    }

    fn replace(&mut self, places: std::ops::Range<usize>, goal: Goal) {
        self.unbound.extend(goal.variables);
        self.conjuncts.splice(places, goal.conjuncts.iter().flat_map(Term::conjuncts));
    }

    /// Evaluates the parts of a barrier that can be, and so leaves the rest free to plan.
    fn hoisted(&self, conjunct: &Term) -> Option<Goal> {
        let binds = |side: &Term, other| side.as_var().is_some() && self.is_ready(other);
        match conjunct.as_op() {
            _ if !conjunct.partial => return None,
            Some((Op::Equal, [a, b])) if binds(a, b) || binds(b, a) => return None,
            _ => {}
        }
        let mut parts = Vec::new();
        let rest =
            self.terms.hoist(conjunct, &mut parts, &|part| part.partial && self.is_ready(part));
        let equations = parts.iter().map(|(variable, value)| self.terms.equal(variable, value));
        let conjuncts = equations.chain([rest]).collect();
        let variables: Vec<_> = parts.into_iter().map(|(variable, _)| variable).collect();
        (!variables.is_empty()).then_some(Goal { variables, conjuncts })
    }

    fn taken_apart(&self, conjunct: &Term) -> Option<Goal> {
        let terms = self.terms;
        let (op, [left, right]) = conjunct.as_op()? else { return None };
        if self.is_ready(conjunct) {
            return None;
        }
        let is_pattern = |term: &Term| {
            matches!(term.as_op(), Some((Op::Pair, _))) && !term.partial && !self.is_ready(term)
        };
        let sidewise = |op, a: (Term, Term), b: (Term, Term)| {
            vec![terms.predicate(op, &a.0, &b.0), terms.predicate(op, &a.1, &b.1)]
        };
        let only = |conjuncts| Some(Goal { variables: Vec::new(), conjuncts });
        match (op, &right.form) {
            (Op::Equal, _) => {
                let (pattern, value) = if is_pattern(left) { (left, right) } else { (right, left) };
                // A variable that waits for the whole pair could not be bound from its sides.
                let waits = value.as_var().is_some_and(|id| self.is_unbound(id));
                if !is_pattern(pattern) || value.partial || waits {
                    return None;
                }
                only(sidewise(Op::Equal, terms.sides(pattern), terms.sides(value)))
            }
            (Op::Member, Form::Op(Op::Product, sets)) if is_pattern(left) && !right.partial => {
                only(sidewise(Op::Member, terms.sides(left), (sets[0].clone(), sets[1].clone())))
            }
            (Op::Member, Form::Op(Op::Variants, sets)) if is_pattern(left) && !right.partial => {
                only(terms.in_variants(left, sets))
            }
            (Op::Member, Form::Bind(Binder::Collect, binding))
                if right.is_huge()
                    && !left.partial
                    && binding.body.determines(&binding.variables) =>
            {
                let (variables, conjuncts) = terms.open(binding, left);
                Some(Goal { variables, conjuncts })
            }
            (Op::Member, Form::Let { variable, value, body }) if right.is_huge() => {
                let fresh = terms.fresh(&variable.layout, variable.span);
                let body = terms.substitute(body, &[(variable.id(), fresh.clone())]);
                let conjuncts = vec![terms.equal(&fresh, value), terms.member(left, &body)];
                Some(Goal { variables: vec![fresh], conjuncts })
            }
            _ => None,
        }
    }

    /// Adds a move that binds a variable, or a conjunct that will, and guesses how far it fans out.
    fn bind_one(&mut self) -> f64 {
        let window = self.window();
        let mut best = self.best_source(window);
        if (best.size > WORTH_SPLITTING && self.split_one())
            || (best.size > HUGE && self.name_a_length())
        {
            return 1.0;
        }
        let later = (best.size > HUGE && window < self.conjuncts.len())
            .then(|| self.best_source(self.conjuncts.len()))
            .filter(|later| later.size < best.size);
        if later.as_ref().unwrap_or(&best).size > WORTH_A_CLOSER_LOOK
            && (self.read_entries() || self.cancel_one() || self.fork())
        {
            return 1.0;
        }
        if let Some(later) = later {
            best = later;
            if !std::mem::replace(&mut self.probed, true) {
                self.moves.push(Move::Probe(self.goal(&self.conjuncts[..window])));
            }
        }
        let size = best.size;
        let variable = best.variable.clone();
        match best.source {
            Source::Equation { at, value } => {
                let (_, earlier) = self.settle(at);
                self.moves.push(Move::Assign { variable, value, earlier });
            }
            Source::Set { set, settles, then } => {
                if let Some(at) = settles {
                    self.settle(at);
                }
                let set = self.narrowed(&variable, set);
                self.conjuncts.splice(0..0, then);
                self.moves.push(Move::Each { variable, set });
            }
            Source::Range { bounds, settles } => {
                settles.into_iter().rev().for_each(|at| drop(self.settle(at)));
                self.moves.push(Move::Range { variable, bounds });
            }
        }
        self.unbound.retain(|other| other.id() != best.variable.id());
        size
    }

    /// A mask without the elements that a conjunct would only test and reject.
    fn narrowed(&mut self, variable: &Term, set: Term) -> Term {
        let filter = |(at, conjunct): (usize, &Term)| {
            let (op, membership) = match conjunct.as_op()? {
                (Op::Not, [inner]) => (Op::Difference, inner),
                _ => (Op::Intersection, conjunct),
            };
            let (Op::Member, [element, other]) = membership.as_op()? else { return None };
            let fits =
                element.as_var() == variable.as_var() && other.is_simple && self.is_ready(other);
            fits.then(|| (at, op, other.clone()))
        };
        let found = self.conjuncts[..self.window()].iter().enumerate().find_map(filter);
        let Some((at, op, other)) = found.filter(|_| set.layout.is_mask() && !set.partial) else {
            return set;
        };
        self.settle(at);
        let set = self.terms.set(op, &[&set, &other], &variable.layout);
        self.narrowed(variable, set)
    }
}
