//! What each line of a scenario does.

use super::code::{Instruction, Line};
use super::dispatch::Interpreter;
use super::thread::{Locals, Thread};
use super::walk::{Aim, Outcome, Status, Walk, wait, wait_if};
use crate::compile::Cause;
use crate::value::Word;

/// How many lines a thread may run between two steps.
const MAX_SILENT_LINES: u64 = 3_000_000;
/// How many choices one walk may pass.
const MAX_NESTING: usize = 4_000;

impl Interpreter<'_, '_> {
    pub(super) fn go(&mut self, aim: Aim, walk: Walk, out: &mut Vec<Outcome>) {
        let (script, mut walk) = (self.script, walk);
        self.nesting += 1;
        let least_fuel = self.fuel.saturating_sub(MAX_SILENT_LINES);
        loop {
            let line = &script.lines[walk.thread.at];
            if self.fuel == 0 || self.nesting > MAX_NESTING {
                self.fuel = 0;
                self.fault(Cause::TOO_SLOW, line.span);
                break;
            }
            if self.fuel < least_fuel && matches!(aim, Aim::Advance) {
                self.fuel = 0;
                self.fault(Cause::Assertion("the scenario runs on and on with no step"), line.span);
                break;
            }
            self.fuel -= 1;
            if walk.world.locals.len() != walk.base + line.depth {
                walk.world.locals.resize(walk.base + line.depth, 0);
            }
            // The commonest lines are done in place, since a walk is slow to move.
            match line.instruction {
                Instruction::Pass => walk.thread.at += 1,
                Instruction::Jump if line.target > walk.thread.at => walk.thread.at = line.target,
                Instruction::Mark(mark) => {
                    walk.world.marks.push(mark);
                    walk.thread.at += 1;
                }
                _ => match self.execute(aim, walk, line, out) {
                    Some(next) => walk = next,
                    None => break,
                },
            }
        }
        self.nesting -= 1;
    }

    /// Gives the walk if it goes on by itself.
    #[inline]
    pub(super) fn execute(
        &mut self,
        aim: Aim,
        mut walk: Walk,
        line: &Line,
        out: &mut Vec<Outcome>,
    ) -> Option<Walk> {
        let next = walk.thread.at + 1;
        match &line.instruction {
            Instruction::Pass | Instruction::Mark(_) => unreachable!("`go` does these"),
            Instruction::Jump => {
                if walk.repeats_itself() {
                    if matches!(aim, Aim::Advance) {
                        self.fault(
                            Cause::Assertion("the loop never ends, and has no step"),
                            line.span,
                        );
                    }
                    return None;
                }
                return Some(walk.at(line.target));
            }

            Instruction::Set(slot, value) => *walk.local(*slot) = self.value(value, &walk, &[])?,
            Instruction::Do(fragment) => walk = self.perform(fragment, walk).0.pop()?,
            Instruction::Choose { fragment, count: 1.., is_required } if aim.stays() => {
                // With no value left to invent, the step that leads here cannot be taken.
                let has_way = *is_required || !self.perform(fragment, walk.clone()).0.is_empty();
                return wait_if(has_way, walk, out);
            }
            Instruction::Choose { fragment, is_required, .. } => {
                let here = walk.clone();
                let (ways, is_exact) = self.perform(fragment, walk);
                if ways.is_empty() && is_exact && *is_required {
                    self.fault(Cause::Assertion("nothing satisfies this"), line.span);
                }
                return self.fork(
                    aim,
                    here,
                    ways.into_iter().map(|way| way.at(next)).collect(),
                    out,
                );
            }
            Instruction::Assert(condition) => {
                if self.value(condition, &walk, &[])? == 0 {
                    self.fault(Cause::Assertion("the condition does not hold here"), line.span);
                    return None;
                }
            }
            Instruction::Branch { condition, decision, probes } => {
                let holds = self.value(condition, &walk, &[])? != 0;
                for (predicate, mark) in probes {
                    if self.value(predicate, &walk, &[])? != 0 {
                        walk.world.marks.push(*mark);
                    }
                }
                let is_contrary = decision.is_some() && *decision == self.stepper.contrary;
                if holds == is_contrary {
                    return Some(walk.at(line.target));
                }
            }
            Instruction::Fork(_) if aim.stays() => return wait(walk, out),
            Instruction::Fork(entries) => {
                let ways = entries.iter().map(|&entry| walk.clone().at(entry)).collect();
                return self.fork(aim, walk, ways, out);
            }
            Instruction::Await(matcher) => return self.wait_for(aim, walk, matcher, out),
            Instruction::Never { forbidden, until } => {
                return self.never(aim, walk, forbidden, until, out);
            }
            Instruction::Interruptible(_) => {
                if self.interrupt(aim, &walk, line, out) {
                    return None;
                }
            }
            Instruction::Round { count, is_bounded, marks } => {
                let [done, least, most] = [0, 1, 2].map(|offset| *walk.local(count + offset));
                let (may_end, may_go_on) = (done >= least, !is_bounded || done < most);
                if may_end && may_go_on && aim.stays() {
                    return wait(walk, out);
                }
                let mut ways = Vec::from_iter(may_go_on.then(|| walk.clone().at(next)));
                if may_end {
                    let mut end = walk.clone().at(line.target);
                    let mark = marks.iter().find(|(rounds, _)| Word::from(*rounds) == done);
                    end.world.marks.extend(mark.map(|&(_, mark)| mark));
                    ways.push(end);
                }
                return self.fork(aim, walk, ways, out);
            }
            // With no upper bound, all counts past the lower one are alike.
            Instruction::Count { count, is_bounded } => {
                let least = *walk.local(count + 1);
                *walk.local(*count) += Word::from(*is_bounded || *walk.local(*count) <= least);
            }
            Instruction::List(slots, items) => {
                let items = self.items(items, &walk)?;
                *walk.local(slots.remaining()) = self.store().intern_list(&items);
                walk.trying.retain(|other| other != slots);
            }
            Instruction::Sweep(slots) => walk = self.sweep(walk, *slots),
            Instruction::Pick(slots, openings) => {
                return self.pick(aim, walk, (*slots, openings), line.target, out);
            }
            Instruction::Picked(slots) if walk.trying.contains(slots) => {
                out.push(walk.stop(Status::Skipped(*slots)));
                return None;
            }
            Instruction::Picked(slots) => {
                self.cross_off(&mut walk, *slots);
                return Some(walk.at(line.target));
            }
            Instruction::Episode { scenario, arguments } => {
                let entry = self.script.entries[scenario.index()];
                let values = arguments.iter().map(|argument| self.value(argument, &walk, &[]));
                walk.start_children(vec![Thread::new(entry, values.collect::<Option<_>>()?)]);
            }
            Instruction::Resume(result) => return self.resume(aim, walk, *result, out),
            Instruction::Spawn(entries) => {
                let parts = entries.iter().map(|&entry| Thread::new(entry, Locals::new()));
                return self.spawn(walk.at(next), parts.collect());
            }
            Instruction::Interleave(items) => {
                let items = self.items(items, &walk)?.into_iter();
                let parts = items.map(|item| Thread::new(line.target, Locals::from_slice(&[item])));
                return self.spawn(walk.at(next), parts.collect());
            }
            Instruction::Join(parts) => {
                return self.join(aim, walk, parts, line.target, out);
            }
            Instruction::Owe(due) => return self.owe(aim, walk, due, line.target, out),
            Instruction::Detach => {
                return Some(self.detach(aim, walk.at(line.target), next, out));
            }
            Instruction::Yield if !matches!(aim, Aim::Rest) => {
                return wait_if(aim.stays(), walk, out);
            }
            Instruction::Yield | Instruction::End => {
                out.push(walk.stop(Status::Ended));
                return None;
            }
        }
        Some(walk.at(next))
    }
}
