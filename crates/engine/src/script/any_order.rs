//! Loops in any order. A body is entered only to take a step, so orders are never enumerated.

use reqwright_model::OperationId;

use super::code::{Address, AnyOrder};
use super::dispatch::Interpreter;
use super::matching::Wanted;
use super::openings::Openings;
use super::walk::{Aim, Outcome, Status, Walk, leave_to_test, wait};
use crate::value::Word;

impl Interpreter<'_, '_> {
    fn listed_in(&self, walk: &Walk, slot: usize) -> Vec<Word> {
        self.store().list(walk.world.locals[walk.base + slot]).to_vec()
    }

    /// Takes the item whose body has run out of those that remain.
    pub(super) fn cross_off(&self, walk: &mut Walk, slots: AnyOrder) {
        let item = std::mem::take(walk.local(slots.item()));
        for slot in [slots.remaining(), slots.excused()] {
            let mut items = self.listed_in(walk, slot);
            if let Some(at) = items.iter().position(|&other| other == item) {
                items.remove(at);
                *walk.local(slot) = self.store().intern_list(&items);
            }
        }
    }

    /// The outcomes of the body at `body` for one item, up to its end at most.
    fn try_body(
        &mut self,
        aim: Aim,
        walk: &Walk,
        slots: AnyOrder,
        body: Address,
        item: Word,
    ) -> Vec<Outcome> {
        let (mut trial, mut out) = (walk.clone().at(body), Vec::new());
        *trial.local(slots.item()) = item;
        trial.trying.push(slots);
        self.go(aim, trial, &mut out);
        out
    }

    /// The walk after a body that was skipped through.
    fn after_body(&self, walk: &Walk, slots: AnyOrder, skipped: Outcome) -> Walk {
        let mut after = walk.resumed(skipped).at(walk.thread.at);
        self.cross_off(&mut after, slots);
        after
    }

    /// Runs each body that has an effect and needs no step. One that has no effect either may need
    /// a step after some other body has run, so it is only excused, until all the rest are like it.
    pub(super) fn sweep(&mut self, mut walk: Walk, slots: AnyOrder) -> Walk {
        let (model, body) = (self.stepper.machine.model, walk.thread.at + 2);
        let mut remaining = self.listed_in(&walk, slots.remaining());
        let (mut idle, mut marks, mut at) = (Vec::new(), Vec::new(), 0);
        while let Some(&item) = remaining.get(at) {
            at += 1;
            let outcome = self.try_body(Aim::Advance, &walk, slots, body, item).pop();
            let Some(outcome) = outcome.filter(|it| it.status == Status::Skipped(slots)) else {
                continue;
            };
            let after = self.after_body(&walk, slots, outcome);
            let (old, new, outer) = (&walk.world, &after.world, walk.base + slots.remaining());
            let hit = &new.marks[old.marks.len()..];
            if old.state == new.state
                && old.locals[..outer] == new.locals[..outer]
                && old.detached.len() == new.detached.len()
                && model.violation_in(hit).is_none()
            {
                idle.push(item);
                marks.extend_from_slice(hit);
            } else {
                remaining.remove(at - 1);
                (walk, at) = (after, 0);
                (idle, marks) = (Vec::new(), Vec::new());
            }
        }
        if idle.len() == remaining.len() {
            walk.world.marks.extend(marks);
            (*walk.local(slots.remaining()), *walk.local(slots.excused())) = (0, 0);
        } else if !idle.is_empty() {
            let excused = self.listed_in(&walk, slots.excused());
            remaining.retain(|item| idle.contains(item) || excused.contains(item));
            *walk.local(slots.excused()) = self.store().intern_list(&remaining);
        }
        walk
    }

    pub(super) fn pick(
        &mut self,
        aim: Aim,
        mut walk: Walk,
        (slots, openings): (AnyOrder, &Openings),
        exit: Address,
        out: &mut Vec<Outcome>,
    ) -> Option<Walk> {
        let (remaining, body) = (self.listed_in(&walk, slots.remaining()), walk.thread.at + 1);
        match remaining[..] {
            [] => return Some(walk.at(exit)),
            [only] if *walk.local(slots.excused()) == 0 => {
                *walk.local(slots.item()) = only;
                return Some(walk.at(body));
            }
            _ if aim.stays() => return wait(walk, out),
            _ => {}
        }
        let (first, listed) = (out.len(), self.listed.len());
        let is_worth_trying = |&&item: &&Word| match aim {
            Aim::List(Wanted { operations, arguments: Some(arguments) }) => {
                let asked = operations.iter().position(|&it| it).map(|at| OperationId(at as u32));
                asked.is_some_and(|operation| openings.may_take(item, operation, arguments))
            }
            Aim::Take(step) | Aim::Expect(step) | Aim::Watch { step, .. } => {
                openings.may_take(item, step.operation, step.arguments())
            }
            Aim::List(wanted) => openings.may_offer(wanted.operations),
            Aim::Rest => openings.may_rest(),
            Aim::Advance | Aim::Finish => openings.may_leave(),
        };
        for &item in remaining.iter().filter(is_worth_trying) {
            let outcomes = self.try_body(aim, &walk, slots, body, item);
            out.extend(outcomes.into_iter().filter(|it| it.status != Status::Skipped(slots)));
            let has_one = match aim {
                Aim::List(_) => self.listed.len() > listed,
                Aim::Take(_) => out[first..].iter().any(|it| it.status == Status::Took),
                _ => false,
            };
            if has_one && self.is_in_one_order {
                break;
            }
        }
        let ends =
            if openings.may_pass { self.skip_all(&walk, slots, &remaining) } else { Vec::new() };
        for end in ends {
            self.go(aim, end.at(exit), out);
        }
        leave_to_test(aim, walk, first, out);
        None
    }

    /// The ways to get through all the remaining bodies with no step.
    fn skip_all(&mut self, walk: &Walk, slots: AnyOrder, remaining: &[Word]) -> Vec<Walk> {
        let (excused, body) = (self.listed_in(walk, slots.excused()), walk.thread.at + 1);
        let mut ways = vec![walk.clone()];
        for item in remaining {
            for way in std::mem::take(&mut ways) {
                let mut outcomes = self.try_body(Aim::Finish, &way, slots, body, *item);
                outcomes.retain(|it| it.status == Status::Skipped(slots));
                let after: Vec<_> =
                    outcomes.into_iter().map(|it| self.after_body(&way, slots, it)).collect();
                let unseen = (after.is_empty() && excused.contains(item)).then_some(way);
                after.into_iter().chain(unseen).for_each(|way| merge(&mut ways, way));
            }
        }
        ways
    }
}

/// Adds a way, unless one leads to the same place. Then only the marks of both are known to be hit.
fn merge(ways: &mut Vec<Walk>, way: Walk) {
    let is_same = |other: &&mut Walk| {
        (&other.world.state, &other.world.locals, other.world.detached.len())
            == (&way.world.state, &way.world.locals, way.world.detached.len())
    };
    match ways.iter_mut().find(is_same) {
        Some(other) => other.world.marks.retain(|mark| way.world.marks.contains(mark)),
        None => ways.push(way),
    }
}
