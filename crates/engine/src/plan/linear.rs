//! Bounds for an integer variable, from the linear constraints that it takes part in.

use reqwright_model::Op;

use super::Planner;
use super::source::{Candidate, Source};
use crate::term::{HUGE, Term};
use crate::value::integer;

/// Stands for a missing bound.
pub const UNBOUNDED: i128 = 1 << 120;
/// The guess at the size of a range whose bounds are only known when a step runs.
const TYPICAL_RANGE: f64 = 16.0;
const MAX_FACTOR: u128 = 1 << 20;

/// The sum of all its parts is at most 0. `V` is what gives the value of a known part.
#[derive(Clone)]
pub struct Constraint<V> {
    /// Factors and unbound variables, by number; 0 is the variable to bound.
    pub unknown: Vec<(i128, usize)>,
    pub known: Vec<(i128, V)>,
    pub constant: i128,
}

pub struct Bounds {
    pub constraints: Vec<Constraint<Term>>,
    /// One more than the highest number of a variable.
    pub variables: usize,
}

/// The least and greatest value of variable 0, given the sum of each constraint's known parts.
pub fn propagate<V>(
    constraints: &[Constraint<V>],
    sums: &[i128],
    variables: usize,
) -> (i128, i128) {
    let mut ranges = smallvec::SmallVec::<[_; 2]>::from_elem((-UNBOUNDED, UNBOUNDED), variables);
    for _ in 0..variables {
        for (constraint, &sum) in constraints.iter().zip(sums) {
            for &(factor, variable) in &constraint.unknown {
                let mut others = constraint.unknown.iter().filter(|other| other.1 != variable);
                let least = others.try_fold(sum, |sum, &(factor, other)| {
                    let end = if factor > 0 { ranges[other].0 } else { ranges[other].1 };
                    sum.checked_add(end.checked_mul(factor).filter(|_| end.abs() < UNBOUNDED)?)
                });
                let Some(least) = least.filter(|least| least.unsigned_abs() < UNBOUNDED as u128)
                else {
                    continue;
                };
                let (low, high) = &mut ranges[variable];
                match factor {
                    1 => *high = (-least).min(*high),
                    -1 => *low = least.max(*low),
                    2.. => *high = (-least).div_euclid(factor).min(*high),
                    _ => *low = (-(-least).div_euclid(-factor)).max(*low),
                }
            }
        }
    }
    ranges[0]
}

impl Bounds {
    fn guess_size(&self) -> f64 {
        let sums: Vec<_> = self.constraints.iter().map(|constraint| constraint.constant).collect();
        let (low, high) = propagate(&self.constraints, &sums, self.variables);
        if low == -UNBOUNDED || high == UNBOUNDED {
            return f64::INFINITY;
        }
        let fixed = self.constraints.iter().all(|constraint| constraint.known.is_empty());
        ((high - low + 1) as f64).max(if fixed { 0.0 } else { TYPICAL_RANGE })
    }
}

impl Planner<'_> {
    pub(super) fn range(&self, variable: &Term, usable: usize) -> Option<Candidate> {
        if !variable.layout.is_int() {
            return None;
        }
        let mut numbering = vec![variable.clone()];
        let (mut own, mut settles, mut shared) = (Vec::new(), Vec::new(), Vec::new());
        for (at, conjunct) in self.conjuncts[..usable].iter().enumerate() {
            let Some(constraints) = self.constraints(conjunct, &mut numbering) else { continue };
            let alone = |constraint: &Constraint<Term>| matches!(constraint.unknown[..], [(_, 0)]);
            if constraints.iter().all(alone) {
                settles.push(at);
                own.extend(constraints);
            } else {
                shared.extend(constraints);
            }
        }
        let mut bounds = Bounds { constraints: own, variables: 1 };
        if bounds.guess_size() > HUGE && !shared.is_empty() {
            bounds.constraints.extend(shared);
            bounds.variables = numbering.len();
        }
        let size = bounds.guess_size();
        Some(Candidate {
            variable: variable.clone(),
            source: Source::Range { bounds, settles },
            size,
        })
    }

    /// Takes the variables out of a comparison in which they cancel, as in `x == x + 1`, and says
    /// whether there was one.
    pub(super) fn cancel_one(&mut self) -> bool {
        let cancelled = self.conjuncts.iter().enumerate().find_map(|(at, conjunct)| {
            let mut variables = Vec::new();
            let constraints = self.constraints(conjunct, &mut variables)?;
            let zero = |variable: &Term| (variable.id(), self.terms.int(0, variable.span));
            let zeros: Vec<_> = variables.iter().map(zero).collect();
            let cancels = constraints.iter().all(|it| it.unknown.is_empty());
            cancels.then(|| (at, self.terms.substitute(conjunct, &zeros)))
        });
        cancelled.map(|(at, conjunct)| self.conjuncts[at] = conjunct).is_some()
    }

    pub(super) fn is_linear(&self, term: &Term) -> bool {
        let mut sum = Constraint { unknown: Vec::new(), known: Vec::new(), constant: 0 };
        term.layout.is_int() && self.add(&mut sum, 1, term, &mut Vec::new()).is_some()
    }

    /// Constraints that together say the same as the conjunct.
    fn constraints(
        &self,
        conjunct: &Term,
        numbering: &mut Vec<Term>,
    ) -> Option<Vec<Constraint<Term>>> {
        if conjunct.partial || self.is_ready(conjunct) {
            return None;
        }
        // Each is `smaller + gap <= larger`.
        let comparisons = match conjunct.as_op()? {
            (Op::Less, [a, b]) => vec![(a, 1, b)],
            (Op::LessEqual, [a, b]) => vec![(a, 0, b)],
            (Op::Equal, [a, b]) if a.layout.is_int() => vec![(a, 0, b), (b, 0, a)],
            (Op::Not, [inner]) => match inner.as_op()? {
                (Op::Less, [a, b]) => vec![(b, 0, a)],
                (Op::LessEqual, [a, b]) => vec![(b, 1, a)],
                _ => return None,
            },
            (Op::Member, [x, set]) => match set.as_op()? {
                (Op::Interval, [low, high]) => vec![(low, 0, x), (x, 0, high)],
                (Op::AtLeast, [low]) => vec![(low, 0, x)],
                _ => return None,
            },
            _ => return None,
        };
        let constraint = |(smaller, gap, larger)| {
            let mut sum = Constraint { unknown: Vec::new(), known: Vec::new(), constant: gap };
            self.add(&mut sum, 1, smaller, numbering)?;
            self.add(&mut sum, -1, larger, numbering)?;
            sum.unknown.retain(|&(factor, _)| factor != 0);
            Some(sum)
        };
        comparisons.into_iter().map(constraint).collect()
    }

    fn add(
        &self,
        sum: &mut Constraint<Term>,
        factor: i128,
        term: &Term,
        numbering: &mut Vec<Term>,
    ) -> Option<()> {
        let number = |term: &Term| integer::as_bound(&self.terms.store, term.as_const()?);
        if factor.unsigned_abs() >= MAX_FACTOR {
            return None;
        } else if let Some(number) = number(term) {
            sum.constant = sum
                .constant
                .checked_add(factor * number)
                .filter(|sum| sum.abs() < UNBOUNDED / 4)?;
        } else if self.is_ready(term) {
            sum.known.push((factor, term.clone()));
        } else if let Some(id) = term.as_var() {
            let index = numbering.iter().position(|other| other.id() == id).unwrap_or_else(|| {
                numbering.push(term.clone());
                numbering.len() - 1
            });
            match sum.unknown.iter_mut().find(|part| part.1 == index) {
                Some(part) => part.0 += factor,
                None => sum.unknown.push((factor, index)),
            }
        } else {
            let parts = match term.as_op()? {
                (Op::Add, [a, b]) => vec![(factor, a), (factor, b)],
                (Op::Subtract, [a, b]) => vec![(factor, a), (-factor, b)],
                (Op::Negate, [a]) => vec![(-factor, a)],
                (Op::Multiply, [a, b]) => match number(a) {
                    Some(times) => vec![(factor * times, b)],
                    None => vec![(factor * number(b)?, a)],
                },
                _ => return None,
            };
            return parts
                .into_iter()
                .try_for_each(|(factor, part)| self.add(sum, factor, part, numbering));
        }
        Some(())
    }
}
