//! Turns a plan into nested loops.

use reqwright_model::{Span, VarId};
use smallvec::SmallVec;

use super::stmt::{Block, either};
use super::{Cause, Code, Compiler, Frame, Halt, Next, Scope, then};
use crate::plan::{self, Bounds, Constraint, Goal, Move, UNBOUNDED};
use crate::term::Term;
use crate::value::{Layout, Word, integer};

const PROBE_BREADTH: u64 = 16;
const PROBE_WORK: u64 = 2_000;

/// Compiles the rest of a path, once the variables before it are in scope. It is called once.
pub(super) type Rest<'r, 'a> = &'r mut dyn FnMut(&mut Compiler<'a>, &Scope) -> Next;

/// A variable that gets its values one by one, and what runs for each.
pub(super) struct Target {
    variable: VarId,
    pub layout: Layout,
    pub span: Span,
    slot: usize,
    next: Next,
}

impl Target {
    #[inline(always)]
    pub fn run(&self, frame: &mut Frame, value: Word) -> Result<(), Halt> {
        frame.slots[self.slot] = value;
        frame.branch(self.next.as_ref()).inspect_err(|&halt| self.testify(frame, halt, value))
    }

    #[cold]
    fn testify(&self, frame: &mut Frame, halt: Halt, value: Word) {
        if let (Halt::Stop, Some(problem)) = (halt, &mut frame.problem) {
            problem.witness.push((self.variable, frame.heap.keep(&self.layout, value)));
        }
    }
}

impl<'a> Compiler<'a> {
    /// Runs `rest` for all values of the variables that satisfy the conjuncts.
    pub(super) fn search(
        &mut self,
        variables: &[Term],
        conjuncts: Vec<Term>,
        scope: &Scope,
        mut rest: impl FnMut(&mut Compiler<'a>, &Scope) -> Next,
    ) -> Next {
        self.moves(&plan::moves(self.terms, variables, conjuncts), scope, &mut rest)
    }

    pub(super) fn target(&mut self, variable: &Term, scope: &Scope, rest: Rest<'_, 'a>) -> Target {
        let (slot, scope) = self.declare(scope, variable.id());
        let (layout, span) = (variable.layout.clone(), variable.span);
        Target { variable: variable.id(), layout, span, slot, next: rest(self, &scope) }
    }

    pub(super) fn moves(&mut self, moves: &[Move], scope: &Scope, rest: Rest<'_, 'a>) -> Next {
        let is_plain_test = |step: &&Move| match step {
            Move::Test { earlier, .. } => earlier.conjuncts.is_empty(),
            _ => false,
        };
        let plain_tests = moves.iter().take_while(is_plain_test).count();
        let Some(first) = moves.first() else { return rest(self, scope) };
        let later = &moves[plain_tests.max(1)..];
        let mut onward =
            |compiler: &mut Compiler<'a>, scope: &Scope| compiler.moves(later, scope, rest);
        match first {
            Move::Test { predicate, earlier } if plain_tests == 0 => {
                let (test, reachable) =
                    (self.value(predicate, scope), self.reachable(earlier, scope));
                let next = onward(self, scope);
                then(move |frame| match ahead_of_turn(frame, &test, &reachable)? {
                    Some(1) => next(frame),
                    _ => Ok(()),
                })
            }
            Move::Test { predicate, .. } => {
                let tests = moves[..plain_tests].iter().filter_map(|step| match step {
                    Move::Test { predicate, .. } => Some(predicate.clone()),
                    _ => None,
                });
                let test = self.value(&self.terms.and(tests.collect(), predicate.span), scope);
                let next = onward(self, scope);
                then(move |frame| if test.eval(frame)? != 0 { next(frame) } else { Ok(()) })
            }
            Move::Assign { variable, value, .. } if first.is_sure() => {
                let value = self.value(value, scope);
                let target = self.target(variable, scope, &mut onward);
                then(move |frame| value.eval(frame).and_then(|value| target.run(frame, value)))
            }
            Move::Assign { variable, value, earlier } => {
                let (value, reachable) = (self.value(value, scope), self.reachable(earlier, scope));
                let target = self.target(variable, scope, &mut onward);
                then(move |frame| {
                    ahead_of_turn(frame, &value, &reachable)?
                        .map_or(Ok(()), |value| target.run(frame, value))
                })
            }
            Move::Each { variable, set } => self
                .with_prelude(scope, |compiler| compiler.each(variable, set, scope, &mut onward)),
            Move::Range { variable, bounds } => self.with_prelude(scope, |compiler| {
                compiler.range(variable, bounds, scope, &mut onward)
            }),
            Move::Fork { condition, variables, sides } => {
                let (mut slots, mut joined) = (Vec::new(), scope.clone());
                for variable in variables {
                    let slot;
                    (slot, joined) = self.declare(&joined, variable.id());
                    slots.push(slot);
                }
                let next = onward(self, &joined);
                let mut join = |compiler: &mut Compiler<'a>, scope: &Scope| {
                    let values = variables.iter().map(|variable| compiler.value(variable, scope));
                    let mut block = Block::default();
                    block.assignments.extend(slots.iter().copied().zip(values));
                    block.before(next.clone(), false)
                };
                let sides = sides.each_ref().map(|side| self.moves(side, scope, &mut join));
                either(self.value(condition, scope), sides)
            }
            Move::Probe(goal) => {
                let ignore = |_: &mut Compiler, _: &Scope| then(|_| Ok(()));
                let probe = self.search(&goal.variables, goal.conjuncts.clone(), scope, ignore);
                let next = onward(self, scope);
                then(move |frame| run_probe(frame, &probe).and_then(|()| next(frame)))
            }
        }
    }

    /// Whether the conjuncts that a move has overtaken can hold.
    fn reachable(&mut self, earlier: &Goal, scope: &Scope) -> Code {
        if earlier.conjuncts.is_empty() {
            return Code::Const(1);
        }
        // Planning the partial ones too would take time that doubles with each.
        let (partial, total): (Vec<_>, Vec<_>) =
            earlier.conjuncts.iter().cloned().partition(|term| term.partial);
        let possible = self.witness(&earlier.variables, total, None, scope);
        let Some(span) = partial.first().map(|term| term.span) else { return possible };
        let cause =
            Cause::Limit("it is not known whether this guards an undefined expression after it");
        Code::new(
            move |frame| {
                if possible.eval(frame)? == 0 { Ok(0) } else { Err(frame.stop(cause, span)) }
            },
        )
    }

    fn range(
        &mut self,
        variable: &Term,
        bounds: &Bounds,
        scope: &Scope,
        rest: Rest<'_, 'a>,
    ) -> Next {
        let mut compile = |constraint: &Constraint<Term>| Constraint {
            unknown: constraint.unknown.clone(),
            known: constraint
                .known
                .iter()
                .map(|(factor, term)| (*factor, self.value(term, scope)))
                .collect(),
            constant: constraint.constant,
        };
        let constraints: Vec<_> = bounds.constraints.iter().map(&mut compile).collect();
        let variables = bounds.variables;
        let target = self.target(variable, scope, rest);
        if constraints.iter().all(|constraint| constraint.known.is_empty()) {
            let sums: Vec<_> = constraints.iter().map(|constraint| constraint.constant).collect();
            let (low, high) = plan::propagate(&constraints, &sums, variables);
            return then(move |frame| target.run_range(frame, low, high));
        }
        then(move |frame| {
            let mut sums = SmallVec::<[i128; 4]>::new();
            for constraint in &constraints {
                let mut sum = constraint.constant;
                for (factor, part) in &constraint.known {
                    let part = part.eval(frame)?;
                    let part = integer::as_bound(&frame.heap.store, part);
                    let total = part
                        .map(|part| sum + factor * part)
                        .filter(|sum| sum.abs() < UNBOUNDED / 2);
                    sum = total.ok_or_else(|| frame.stop(Cause::TOO_LARGE, target.span))?;
                }
                sums.push(sum);
            }
            let (low, high) = plan::propagate(&constraints, &sums, variables);
            target.run_range(frame, low, high)
        })
    }
}

/// Evaluates code that may be ahead of its turn. It has no value if it fails where the source
/// would never have got to it.
#[inline]
fn ahead_of_turn(frame: &mut Frame, code: &Code, reachable: &Code) -> Result<Option<Word>, Halt> {
    let stack = frame.stack.len();
    let halt = match code.eval(frame) {
        Ok(value) => return Ok(Some(value)),
        Err(halt) => halt,
    };
    let problem = frame.problem.take();
    frame.stack.truncate(stack);
    if reachable.eval(frame)? == 0 {
        return Ok(None);
    }
    frame.problem = problem;
    Err(halt)
}

fn run_probe(frame: &mut Frame, probe: &Next) -> Result<(), Halt> {
    let saved = (frame.breadth, frame.cut, frame.work_limit, frame.stack.len());
    (frame.breadth, frame.work_limit) = (PROBE_BREADTH, frame.heap.work + PROBE_WORK);
    let result = frame.branch(probe.as_ref());
    (frame.breadth, frame.cut, frame.work_limit) = (saved.0, saved.1, saved.2);
    frame.stack.truncate(saved.3);
    let gave_up = frame.problem.take_if(|problem| matches!(problem.cause, Cause::Limit(_)));
    if gave_up.is_some() { Ok(()) } else { result }
}
