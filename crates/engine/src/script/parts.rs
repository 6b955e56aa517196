//! Threads that wait for other threads: episodes, parts that overlap, and what is owed.

use reqwright_model::{Endpoint, OperationId, OperationKind, Relation};

use super::code::{Address, Due, Parts};
use super::dispatch::Interpreter;
use super::matching::Wanted;
use super::thread::{Locals, Thread};
use super::walk::{Aim, Outcome, Status, Walk, wait};
use crate::value::integer;

impl Walk {
    pub fn start_children(&mut self, mut children: Vec<Thread>) {
        children.iter_mut().for_each(|child| child.has_rested = self.thread.has_rested);
        self.thread.children = children;
    }

    fn has_passed(&self, endpoint: Endpoint) -> bool {
        match endpoint {
            Endpoint::Start(part) => self.thread.children[part].has_begun,
            Endpoint::End(part) => self.thread.children[part].has_ended(),
        }
    }

    fn is_held_back(&self, part: usize, relations: &[Relation]) -> bool {
        relations.iter().any(|relation| {
            matches!(*relation, Relation::Precedes(earlier, Endpoint::Start(later))
                if later == part && !self.has_passed(earlier))
        })
    }

    fn live_parts(&self) -> impl Iterator<Item = usize> + use<> {
        let parts = self.thread.children.iter().enumerate();
        parts
            .filter(|(_, part)| !part.has_ended())
            .map(|(at, _)| at)
            .collect::<Vec<_>>()
            .into_iter()
    }

    fn past_parts(mut self, next: Address) -> Walk {
        self.thread.children.clear();
        self.at(next)
    }

    /// It stops since one of its parts has taken a step.
    fn moved(mut self) -> Outcome {
        self.thread.has_rested = false;
        self.stop(Status::Took)
    }
}

impl Interpreter<'_, '_> {
    pub(super) fn resume(
        &mut self,
        aim: Aim,
        mut walk: Walk,
        result: Option<usize>,
        out: &mut Vec<Outcome>,
    ) -> Option<Walk> {
        let episode = walk.thread.children.pop()?;
        let outcomes = self.run(aim, walk.world.clone(), episode, walk.world.locals.len());
        let mut ways = Vec::new();
        for Outcome { world, thread, status } in outcomes {
            let mut way = walk.with(world, walk.thread.clone());
            if status == Status::Ended {
                if let Some((slot, &value)) = result.zip(thread.locals.last()) {
                    *way.local(slot) = value;
                }
                way.thread.has_rested |= thread.has_rested;
                ways.push(way.at(walk.thread.at + 1));
            } else {
                way.thread.children.push(thread);
                out.push(if status == Status::Took { way.moved() } else { way.stop(status) });
            }
        }
        self.go_on(aim, ways, out)
    }

    fn go_on(&mut self, aim: Aim, mut ways: Vec<Walk>, out: &mut Vec<Outcome>) -> Option<Walk> {
        let last = ways.pop();
        ways.into_iter().for_each(|way| self.go(aim, way, out));
        last
    }

    /// The walk after each outcome of one part whose status is `wanted`.
    fn run_part(
        &mut self,
        aim: Aim,
        walk: &Walk,
        part: usize,
        wanted: impl Fn(Status) -> bool,
    ) -> Vec<(Walk, Status)> {
        let outcomes =
            self.run(aim, walk.world.clone(), walk.thread.children[part].clone(), walk.base);
        let after = |Outcome { world, thread, status }| {
            let mut way = walk.with(world, walk.thread.clone());
            way.thread.children[part] =
                if status == Status::Ended { Thread::ended() } else { thread };
            (way, status)
        };
        outcomes.into_iter().filter(|it| wanted(it.status)).map(after).collect()
    }

    /// Runs these parts in turn. Each must get somewhere.
    fn run_parts(&mut self, aim: Aim, walk: Walk, parts: impl Iterator<Item = usize>) -> Vec<Walk> {
        let mut ways = vec![walk];
        for part in parts {
            for mut way in std::mem::take(&mut ways) {
                let thread = std::mem::take(&mut way.thread.children[part]);
                let mut outcomes = self.run(aim, way.world.clone(), thread, way.base);
                outcomes.retain(|it| !matches!(aim, Aim::Finish) || it.status == Status::Ended);
                let copies = std::iter::repeat_n(way, outcomes.len());
                for (mut way, Outcome { world, mut thread, status }) in copies.zip(outcomes) {
                    thread.has_begun |= status == Status::Took;
                    way.world = world;
                    way.thread.children[part] =
                        if status == Status::Ended { Thread::ended() } else { thread };
                    ways.push(way);
                }
            }
        }
        ways
    }

    fn finish_parts(&mut self, walk: Walk) -> Vec<Walk> {
        let parts = walk.live_parts();
        self.run_parts(Aim::Finish, walk, parts)
    }

    pub(super) fn spawn(&mut self, mut walk: Walk, parts: Vec<Thread>) -> Option<Walk> {
        walk.start_children(parts);
        let parts = walk.live_parts();
        self.run_parts(Aim::Advance, walk, parts).pop()
    }

    /// The ways to have every endpoint come after those that must precede it, if need be by ending
    /// a part that is free to end.
    fn in_order(&mut self, walk: Walk, relations: &[Relation]) -> Vec<Walk> {
        let late = relations.iter().find_map(|relation| match *relation {
            Relation::Precedes(earlier, later)
                if walk.has_passed(later) && !walk.has_passed(earlier) =>
            {
                Some(earlier)
            }
            _ => None,
        });
        match late {
            None => vec![walk],
            Some(Endpoint::Start(_)) => Vec::new(),
            Some(Endpoint::End(part)) => {
                let ways = self.run_parts(Aim::Finish, walk, [part].into_iter());
                ways.into_iter().flat_map(|way| self.in_order(way, relations)).collect()
            }
        }
    }

    pub(super) fn join(
        &mut self,
        aim: Aim,
        walk: Walk,
        parts: &Parts,
        next: Address,
        out: &mut Vec<Outcome>,
    ) -> Option<Walk> {
        let relations = &parts.relations[..];
        let ways = match aim {
            _ if aim.stays() => {
                let parts = walk.live_parts();
                self.run_parts(aim, walk, parts)
            }
            Aim::Rest => self.rest_parts(walk, parts),
            _ => {
                for way in self.offer(aim, &walk, relations) {
                    out.extend(self.in_order(way, relations).into_iter().map(Walk::moved));
                }
                self.finish_parts(walk)
            }
        };
        let mut ended = Vec::new();
        for mut way in
            ways.into_iter().flat_map(|way| self.in_order(way, relations)).collect::<Vec<_>>()
        {
            if way.live_parts().next().is_none() {
                ended.push(way.past_parts(next));
                continue;
            } else if relations.is_empty() {
                // Only relations tell parts apart by their position.
                way.thread.children.retain(|part| !part.has_ended());
                way.thread
                    .children
                    .iter_mut()
                    .for_each(|part| part.has_begun &= parts.may_take_turns);
            }
            wait(way, out);
        }
        self.go_on(aim, ended, out)
    }

    /// The ways for the parts to take a step: all that can for an event, and otherwise any one.
    fn offer(&mut self, aim: Aim, walk: &Walk, relations: &[Relation]) -> Vec<Walk> {
        let model = self.stepper.machine.model;
        let is_shared = matches!(aim, Aim::Take(step)
            if matches!(model[step.operation].kind, OperationKind::Event | OperationKind::Tick));
        let (mut ways, listed): (Vec<Walk>, _) = (Vec::new(), self.listed.len());
        for part in walk.live_parts().filter(|_| !matches!(aim, Aim::Finish)) {
            let mut take = |from: &Walk| -> Vec<Walk> {
                let taken = self.run_part(aim, from, part, |status| status == Status::Took);
                let begun = |(mut way, _): (Walk, _)| {
                    way.thread.children[part].has_begun = true;
                    way
                };
                taken.into_iter().map(begun).collect()
            };
            if is_shared && walk.is_held_back(part, relations) {
                continue;
            } else if is_shared && !ways.is_empty() {
                for way in std::mem::take(&mut ways) {
                    let taken = take(&way);
                    ways.extend(taken.is_empty().then_some(way).into_iter().chain(taken));
                }
            } else {
                ways.extend(take(walk));
            }
            let is_owed = |(operation, _): &(OperationId, _)| !model[*operation].is_by_test();
            if self.is_in_one_order
                && relations.is_empty()
                && self.listed[listed..].iter().any(is_owed)
            {
                break;
            }
        }
        ways
    }

    fn rest_parts(&mut self, walk: Walk, Parts { relations, may_take_turns }: &Parts) -> Vec<Walk> {
        let is_bound = |&part: &usize| !may_take_turns || walk.thread.children[part].has_begun;
        let (begun, unbegun): (Vec<_>, Vec<_>) = walk.live_parts().partition(is_bound);
        let mut ways = Vec::new();
        for way in self.run_parts(Aim::Rest, walk, begun.iter().copied()) {
            let is_under_way = begun.iter().any(|&part| !way.has_passed(Endpoint::End(part)));
            let waits_for_test = |&part: &usize| {
                !way.is_held_back(part, relations)
                    && !self
                        .run_part(Aim::Rest, &way, part, |status| status == Status::Waiting)
                        .is_empty()
            };
            let settled = if is_under_way || unbegun.iter().any(waits_for_test) {
                vec![way]
            } else {
                self.finish_parts(way)
            };
            ways.extend(
                settled.into_iter().flat_map(|way| self.in_order(way, &at_end_of_tick(relations))),
            );
        }
        ways
    }

    /// Leaves an obligation behind. The step at hand may be the very one that it waits for.
    pub(super) fn detach(
        &mut self,
        aim: Aim,
        mut walk: Walk,
        entry: Address,
        out: &mut Vec<Outcome>,
    ) -> Walk {
        let owed = Thread::new(entry, Locals::from_slice(&walk.world.locals[walk.base..]));
        if matches!(aim, Aim::Take(_) | Aim::List(_)) && !walk.thread.has_rested {
            let outcomes = self.run(aim, walk.world.clone(), owed.clone(), walk.world.locals.len());
            for Outcome { mut world, thread, .. } in
                outcomes.into_iter().filter(|it| it.status == Status::Took)
            {
                world.detached.push(thread);
                out.push(
                    walk.with(world, Thread { has_moved: true, ..walk.thread.clone() }).moved(),
                );
            }
        }
        walk.world.detached.push(owed);
        walk
    }

    pub(super) fn owe(
        &mut self,
        aim: Aim,
        mut walk: Walk,
        due: &Due,
        next: Address,
        out: &mut Vec<Outcome>,
    ) -> Option<Walk> {
        if walk.thread.children[0].has_ended() {
            return Some(walk.past_parts(next));
        }
        let machine = self.stepper.machine;
        // The time left, and the mark for being late.
        let (left, violation) = match due {
            Due::Before(deadline) => {
                let has_come = matches!(aim, Aim::Watch { step, lazily: false } if self.fits(deadline, &walk, step));
                (if has_come { -1 } else { 1 }, deadline.mark)
            }
            Due::At(slot, violation) => {
                let now = machine.word(&walk.world.state, machine.model.clock?);
                (integer::subtract(self.store(), *walk.local(*slot), now), *violation)
            }
        };
        if let (Aim::List(Wanted { operations, .. }), Due::At(..), Some(tick)) =
            (aim, due, machine.model.tick())
        {
            self.listed
                .extend((operations[tick.index()] && left > 0).then(|| (tick, [left][..].into())));
        }
        let left = if integer::less(self.store(), left, 0) { -1 } else { left };
        let is_resting = matches!(aim, Aim::Rest);
        if is_resting && left > 0 {
            walk.world.deadlines += 1;
            return wait(walk, out);
        }
        let inner = if left < 0 { Aim::Finish } else { aim };
        let outcomes =
            self.run_part(inner, &walk, 0, |status| left >= 0 || status == Status::Ended);
        if outcomes.is_empty() && (left < 0 || is_resting) {
            walk.world.marks.push(violation);
            return Some(walk.past_parts(next));
        }
        let mut ended = Vec::new();
        for (mut way, status) in outcomes {
            match status {
                Status::Ended => ended.push(way.past_parts(next)),
                Status::Took => out.push(way.moved()),
                _ => {
                    way.thread.children[0].has_rested = false;
                    out.push(way.stop(status));
                }
            }
        }
        self.go_on(aim, ended, out)
    }
}

/// At the end of a tick, two endpoints that share a tick have both been passed, or neither has.
fn at_end_of_tick(relations: &[Relation]) -> Vec<Relation> {
    let as_orders = |relation: &Relation| match *relation {
        Relation::SameTick(a, b) => vec![Relation::Precedes(a, b), Relation::Precedes(b, a)],
        order => vec![order],
    };
    relations.iter().flat_map(as_orders).collect()
}
