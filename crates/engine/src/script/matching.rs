//! The places at which a thread meets a step.

use reqwright_model::OperationId;

use super::code::{Instruction, Line, Matcher};
use super::dispatch::Interpreter;
use super::walk::{Aim, Outcome, Status, Walk, wait, wait_if};
use crate::Step;
use crate::value::Word;

/// The steps that are to be listed.
#[derive(Clone, Copy)]
pub struct Wanted<'a> {
    /// For each operation, whether its steps are.
    pub operations: &'a [bool],
    /// If given, only the answers for these arguments are.
    pub arguments: Option<&'a [Word]>,
}

impl Interpreter<'_, '_> {
    fn is_by_test(&self, operation: OperationId) -> bool {
        self.stepper.machine.model[operation].is_by_test()
    }

    /// What the system could have done in an earlier call, it may not do in a later one.
    fn may_take(&self, walk: &Walk, matcher: &Matcher) -> bool {
        !walk.thread.has_rested || self.is_by_test(matcher.operation)
    }

    fn holds(
        &mut self,
        formula: &crate::compile::Formula,
        matcher: &Matcher,
        walk: &Walk,
        step: &Step,
    ) -> bool {
        let locals = &walk.world.locals[walk.base..][..matcher.depth];
        self.value_at(formula, &walk.world.state, locals, &step.label) == Some(1)
    }

    fn expects(&mut self, matcher: &Matcher, walk: &Walk, step: &Step) -> bool {
        matcher.operation == step.operation
            && self.holds(&matcher.on_arguments, matcher, walk, step)
    }

    pub(super) fn fits(&mut self, matcher: &Matcher, walk: &Walk, step: &Step) -> bool {
        self.expects(matcher, walk, step) && self.holds(&matcher.on_results, matcher, walk, step)
    }

    /// The walk after a step that fits, which goes on from `next`.
    fn taken(
        &mut self,
        matcher: &Matcher,
        mut walk: Walk,
        step: &Step,
        next: usize,
    ) -> Option<Outcome> {
        walk.world.locals.truncate(walk.base + matcher.depth);
        for (slot, value) in &matcher.bindings {
            *walk.local(*slot) = self.value(value, &walk, &step.label)?;
        }
        walk.world.marks.push(matcher.mark);
        walk.thread.children.clear();
        (walk.thread.has_moved, walk.thread.has_rested) = (true, false);
        Some(walk.at(next).stop(Status::Took))
    }

    fn list(&mut self, matcher: &Matcher, walk: &Walk, wanted: Wanted) {
        if !wanted.operations[matcher.operation.index()] {
            return;
        }
        let (program, given) = match (wanted.arguments, &matcher.answerer) {
            (Some(arguments), Some(answerer)) => (answerer, arguments),
            _ => (&matcher.lister.program, &[][..]),
        };
        self.launch(program, &matcher.lister.slots, walk, given);
        let labels = self.stepper.outcomes(program);
        let labels = labels.map(|(_, label, _)| label[matcher.lister.slots.len()..].into());
        self.listed.extend(labels.map(|label| (matcher.operation, label)));
    }

    /// Tries the aim on a pattern, and says whether that gave an outcome.
    fn meet(
        &mut self,
        aim: Aim,
        walk: &Walk,
        matcher: &Matcher,
        next: usize,
        out: &mut Vec<Outcome>,
    ) -> bool {
        let outcome = match aim {
            Aim::Take(step) if self.fits(matcher, walk, step) => {
                self.taken(matcher, walk.clone(), step, next)
            }
            Aim::Expect(step) if self.expects(matcher, walk, step) => {
                Some(walk.clone().stop(Status::Took))
            }
            Aim::List(wanted) => {
                self.list(matcher, walk, wanted);
                None
            }
            _ => None,
        };
        outcome.map(|outcome| out.push(outcome)).is_some()
    }

    pub(super) fn wait_for(
        &mut self,
        aim: Aim,
        walk: Walk,
        matcher: &Matcher,
        out: &mut Vec<Outcome>,
    ) -> Option<Walk> {
        if self.may_take(&walk, matcher) {
            self.meet(aim, &walk, matcher, walk.thread.at + 1, out);
        }
        let may_rest = matches!(aim, Aim::Rest) && self.is_by_test(matcher.operation);
        wait_if(aim.stays() || may_rest, walk, out)
    }

    /// Whether the step of an `Interruptible` line breaks the walk off.
    pub(super) fn interrupt(
        &mut self,
        aim: Aim,
        walk: &Walk,
        line: &Line,
        out: &mut Vec<Outcome>,
    ) -> bool {
        let Instruction::Interruptible(trigger) = &line.instruction else { return false };
        self.meet(aim, walk, trigger, line.target, out)
    }

    pub(super) fn never(
        &mut self,
        aim: Aim,
        mut walk: Walk,
        forbidden: &Matcher,
        until: &Matcher,
        out: &mut Vec<Outcome>,
    ) -> Option<Walk> {
        let next = walk.thread.at + 1;
        match aim {
            Aim::Watch { step, lazily } => {
                if self.fits(until, &walk, step) {
                    self.is_awaited |= !lazily;
                    out.extend(if lazily { None } else { self.taken(until, walk, step, next) });
                    return None;
                } else if self.fits(forbidden, &walk, step) {
                    walk.world.marks.push(forbidden.mark);
                    self.forbidden.push(forbidden.mark);
                }
                wait_if(!lazily, walk, out)
            }
            Aim::Advance | Aim::Rest => wait(walk, out),
            _ => {
                self.meet(aim, &walk, until, next, out);
                None
            }
        }
    }
}
