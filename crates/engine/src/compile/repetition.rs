//! Loops. Each keeps the rounds that are still to run on a stack of its own, since its body may
//! have several outcomes and it may run more often than calls could nest.

use std::collections::BTreeSet;

use reqwright_model::{MarkId, Span, Stmt, StmtKind};
use rustc_hash::FxHashSet;

use super::outcome::chooses;
use super::stmt::Setting;
use super::{Cause, Code, Compiler, Frame, Next, Places, Scope, then};
use crate::value::{Layout, Word, integer};

const ROUND_WORK: u64 = 4;
/// How many words of earlier rounds a loop remembers.
const MAX_REMEMBERED: usize = 1 << 22;
const BROKEN_INVARIANT: &str = "the loop's invariant does not hold";
const BROKEN_VARIANT: &str = "the loop's variant is negative or does not fall";

/// The slots of a loop's variables and of their flags, at one point of a round.
type Slots = Vec<(usize, Layout)>;

impl Compiler<'_> {
    pub(super) fn repetition(
        &mut self,
        setting: Setting,
        statement: &Stmt,
        outer: &Scope,
        to: &Places,
        next: Next,
    ) -> Next {
        let StmtKind::While { condition, body, invariant, variant } = &statement.kind else {
            return next;
        };
        let setting = Setting { seen: &[], ..setting };
        let (writes, span, id) = (statement.writes(), statement.span, self.loops);
        self.loops += 1;
        let [at_head, after_body] = [0; 2].map(|_| self.places(writes.clone(), outer));
        let (scope, scope_after) = (outer.with(at_head), outer.with(after_body.clone()));
        let [at_entry, at_head, at_end] = [outer, &scope, &scope_after].map(|scope| {
            let slots = writes.iter().flat_map(|&variable| {
                let (place, ty) = (scope.place(variable), &setting.model[variable].ty);
                let flag = place.flag.map(|flag| (flag, Layout::bool()));
                [(place.slot, self.terms.layout(ty))].into_iter().chain(flag)
            });
            slots.collect::<Slots>()
        });
        let (age, may_meet) = (self.slot(), chooses(body));
        let [enter, again] = [at_entry, at_end].map(|slots| push_round(id, slots, age, span));

        let round = match variant {
            None => self.statement(setting, body, &scope, &after_body, again),
            Some(variant) => {
                let before = self.slot();
                let [start, end] =
                    [&scope, &scope_after].map(|scope| self.expression(setting, variant, scope));
                let again = falling(end, before, variant.span, again);
                let body = self.statement(setting, body, &scope, &after_body, again);
                then(move |frame| {
                    frame.slots[before] = start.eval(frame)?;
                    body(frame)
                })
            }
        };
        let condition = self.expression(setting, condition, &scope);
        let leave = self.arm(setting, &[], &writes, &scope, to, next);
        let mut head = then(move |frame| {
            let onward = if condition.eval(frame)? != 0 { &round } else { &leave };
            onward(frame)
        });
        if let Some(invariant) = invariant {
            head = self.assertion(setting, invariant, BROKEN_INVARIANT, &scope, head);
        }
        then(move |frame| {
            frame.rounds.resize_with(frame.rounds.len().max(id + 1), Vec::new);
            frame.rounds[id].clear();
            let marks = frame.marks.clone();
            frame.slots[age] = 0;
            enter(frame)?;
            let mut earlier = Earlier::default();
            while let Some(start) = last_round(&frame.rounds[id], &at_head) {
                if may_meet && earlier.has(&frame.rounds[id], start) {
                    frame.rounds[id].truncate(start);
                } else {
                    pop_round(frame, id, start, &at_head, age);
                    frame.branch(head.as_ref())?;
                }
            }
            frame.marks = marks;
            Ok(())
        })
    }
}

fn falling(variant: Code, before: usize, span: Span, next: Next) -> Next {
    then(move |frame| {
        let (now, before) = (variant.eval(frame)?, frame.slots[before]);
        let less = |a, b| integer::less(&frame.heap.store, a, b);
        if less(before, 0) || !less(now, before) {
            return Err(frame.stop(Cause::Assertion(BROKEN_VARIANT), span));
        }
        next(frame)
    })
}

/// The rounds that have run, which paths that differ only in their order would run again.
#[derive(Default)]
struct Earlier {
    rounds: FxHashSet<Box<[Word]>>,
    words: usize,
}

impl Earlier {
    /// Whether the last of the pending rounds has run. From now on it has.
    fn has(&mut self, pending: &[Word], start: usize) -> bool {
        let round = &pending[start..];
        if self.rounds.contains(round) {
            return true;
        }
        if self.words > MAX_REMEMBERED {
            *self = Earlier::default();
        }
        // With no other pending, all later rounds are older, and so differ.
        if start > 0 {
            self.words += round.len();
            self.rounds.insert(round.into());
        }
        false
    }
}

/// A round is its age, the loop's variables with their flags, the marks so far, and the count of
/// marks. The age counts the rounds before it, so that a loop that never ends is not taken for
/// paths that meet.
fn push_round(id: usize, slots: Slots, age: usize, span: Span) -> Next {
    then(move |frame| {
        frame.rounds[id].push(frame.slots[age] + 1);
        for (slot, layout) in &slots {
            let word = frame.keep(layout, frame.slots[*slot], span)?;
            frame.rounds[id].push(word);
        }
        let marks: BTreeSet<_> = frame.marks.iter().map(|mark| Word::from(mark.0)).collect();
        frame.rounds[id].extend(marks.iter().copied().chain([marks.len() as Word]));
        frame.charge(ROUND_WORK, span)
    })
}

/// Where it starts.
fn last_round(rounds: &[Word], slots: &Slots) -> Option<usize> {
    rounds.last().map(|&marks| rounds.len() - marks as usize - slots.len() - 2)
}

fn pop_round(frame: &mut Frame, id: usize, start: usize, slots: &Slots, age: usize) {
    frame.rounds[id].pop();
    let mut round = frame.rounds[id].drain(start..);
    for (slot, value) in [age].into_iter().chain(slots.iter().map(|it| it.0)).zip(&mut round) {
        frame.slots[slot] = value;
    }
    frame.marks.clear();
    frame.marks.extend(round.map(|mark| MarkId(mark as u32)));
}
