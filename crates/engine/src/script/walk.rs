//! Runs one thread, through all that it can do unseen, towards an [`Aim`].

use std::hash::{DefaultHasher, Hash, Hasher};

use reqwright_model::{MarkId, Span};
use smallvec::SmallVec;

use super::code::{Address, AnyOrder, Fragment};
use super::dispatch::Interpreter;
use super::matching::Wanted;
use super::thread::{Locals, Thread};
use crate::compile::{Cause, Formula, Program};
use crate::value::Word;
use crate::{State, Step};

/// How many of a walk's latest rounds are searched for one that comes again.
const LAPS_REMEMBERED: usize = 32;

#[derive(Clone, Copy)]
pub enum Aim<'a> {
    /// To run on for as long as that takes no step and no choice.
    Advance,
    /// To end, with no step.
    Finish,
    /// To get to where the system owes nothing.
    Rest,
    /// To take this step.
    Take(&'a Step),
    /// To find whether it expects the step's call, whatever the results.
    Expect(&'a Step),
    /// To let each `never` and deadline see the step; if `lazily`, also a `never` behind a choice.
    Watch { step: &'a Step, lazily: bool },
    /// To note the steps that it could take.
    List(Wanted<'a>),
}

impl Aim<'_> {
    /// Whether the thread stays at a choice, or wherever else it would have to wait.
    pub fn stays(self) -> bool {
        matches!(self, Aim::Advance | Aim::Watch { lazily: false, .. })
    }
}

/// All that a thread's run can change, outside the thread itself.
pub struct World {
    pub state: State,
    /// Those of the thread at hand, after those of the threads above it.
    pub locals: Locals,
    pub marks: SmallVec<[MarkId; 8]>,
    /// The obligations that have been left behind.
    pub detached: Vec<Thread>,
    /// How many times a thread has come to rest with a deadline ahead.
    pub deadlines: u32,
}

/// A derived clone would copy the lists item by item.
impl Clone for World {
    fn clone(&self) -> World {
        World {
            state: State(SmallVec::from_slice(&self.state.0)),
            locals: SmallVec::from_slice(&self.locals),
            marks: SmallVec::from_slice(&self.marks),
            detached: self.detached.clone(),
            deadlines: self.deadlines,
        }
    }
}

impl World {
    pub fn new(state: State) -> World {
        World {
            state,
            locals: Locals::new(),
            marks: SmallVec::new(),
            detached: Vec::new(),
            deadlines: 0,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Status {
    Waiting,
    Took,
    Ended,
    /// It got through a body of this loop with no step.
    Skipped(AnyOrder),
}

pub struct Outcome {
    pub world: World,
    pub thread: Thread,
    pub status: Status,
}

/// A thread on the move. Its local variables are in the world.
#[derive(Clone)]
pub struct Walk {
    pub world: World,
    pub thread: Thread,
    /// Where the local variables of its scenario start, and where its own do.
    pub base: usize,
    own: usize,
    /// The loops in any order of which it is only trying a body.
    pub trying: SmallVec<[AnyOrder; 2]>,
    laps: SmallVec<[u64; 2]>,
}

impl Walk {
    pub fn local(&mut self, slot: usize) -> &mut Word {
        &mut self.world.locals[self.base + slot]
    }

    pub fn at(mut self, address: Address) -> Walk {
        self.thread.at = address;
        self
    }

    pub fn stop(self, status: Status) -> Outcome {
        let Walk { mut world, mut thread, own, .. } = self;
        thread.locals = world.locals.drain(own..).collect();
        Outcome { world, thread, status }
    }

    /// The same walk, in the world that one of its parts or trials has left.
    pub fn with(&self, world: World, thread: Thread) -> Walk {
        let Walk { base, own, .. } = *self;
        Walk { world, thread, base, own, trying: self.trying.clone(), laps: self.laps.clone() }
    }

    /// Takes up again an outcome of this walk.
    pub fn resumed(&self, Outcome { mut world, mut thread, .. }: Outcome) -> Walk {
        world.locals.extend(thread.locals.drain(..));
        self.with(world, thread)
    }

    /// Notes a new round of a loop, and says whether it is just like an earlier one.
    pub(super) fn repeats_itself(&mut self) -> bool {
        let mut hasher = DefaultHasher::new();
        (self.thread.at, &self.world.locals, &self.world.state).hash(&mut hasher);
        let lap = hasher.finish();
        let is_known = self.laps.contains(&lap);
        if self.laps.len() == LAPS_REMEMBERED {
            self.laps.remove(0);
        }
        self.laps.push(lap);
        is_known
    }
}

impl Interpreter<'_, '_> {
    /// The outcomes of a thread whose scenario's local variables start at `base`.
    pub(super) fn run(
        &mut self,
        aim: Aim,
        mut world: World,
        mut thread: Thread,
        base: usize,
    ) -> Vec<Outcome> {
        let own = world.locals.len();
        world.locals.extend(thread.locals.drain(..));
        let mut walk =
            Walk { world, thread, base, own, trying: SmallVec::new(), laps: SmallVec::new() };
        let mut out = Vec::new();
        if walk.thread.has_moved && !matches!(aim, Aim::Advance) {
            return vec![walk.stop(Status::Waiting)];
        }
        walk.thread.has_moved = false;
        let script = self.script;
        let mut interrupts = script.lines[walk.thread.at].interrupts.iter();
        if !interrupts.any(|&line| self.interrupt(aim, &walk, &script.lines[line], &mut out)) {
            self.go(aim, walk, &mut out);
        }
        out
    }

    /// Follows each of the ways on from the choice at which `here` stands.
    pub(super) fn fork(
        &mut self,
        aim: Aim,
        here: Walk,
        mut ways: Vec<Walk>,
        out: &mut Vec<Outcome>,
    ) -> Option<Walk> {
        if ways.len() < 2 {
            return ways.pop();
        }
        let first = out.len();
        ways.into_iter().for_each(|way| self.go(aim, way, out));
        leave_to_test(aim, here, first, out);
        None
    }

    pub(super) fn fault(&mut self, cause: Cause, span: Span) {
        self.note(Some(crate::Trouble { cause, span, witness: Vec::new() }));
    }

    /// `None` if it has no value, which is noted.
    pub(super) fn value(&mut self, formula: &Formula, walk: &Walk, label: &[Word]) -> Option<Word> {
        self.value_at(formula, &walk.world.state, &walk.world.locals[walk.base..], label)
    }

    pub(super) fn value_at(
        &mut self,
        formula: &Formula,
        state: &State,
        locals: &[Word],
        label: &[Word],
    ) -> Option<Word> {
        if let Some(constant) = formula.as_const() {
            return Some(constant);
        }
        let (machine, frame) = (self.stepper.machine, &mut self.stepper.frame);
        machine.packing.load(&state.0, frame);
        let value = formula.value(frame, machine.packing.variables.len(), [locals, label]);
        let trouble = crate::Trouble::after(machine.model, &machine.terms, frame, value.map(drop));
        self.note(trouble);
        value.ok()
    }

    pub(super) fn items(&mut self, sequence: &Formula, walk: &Walk) -> Option<Vec<Word>> {
        let word = self.value(sequence, walk, &[])?;
        Some(
            self.stepper
                .frame
                .heap
                .pairs((sequence.layout(), word))
                .map(|(_, item)| item)
                .collect(),
        )
    }

    /// Runs a program on some of a walk's local variables and then `given`, and says whether the
    /// outcomes that it leaves in the frame are all that there are.
    pub(super) fn launch(
        &mut self,
        program: &Program,
        slots: &[usize],
        walk: &Walk,
        given: &[Word],
    ) -> bool {
        let locals = slots.iter().map(|slot| walk.world.locals[walk.base + slot]);
        let given: Locals = locals.chain(given.iter().copied()).collect();
        let trouble = self.stepper.launch(program, &walk.world.state, &given);
        let is_exact = trouble.is_none();
        self.note(trouble);
        is_exact
    }

    /// The ways through a fragment, with what each has chosen as new local variables.
    pub(super) fn perform(
        &mut self,
        Fragment { program, slots }: &Fragment,
        walk: Walk,
    ) -> (Vec<Walk>, bool) {
        let is_exact = self.launch(program, slots, &walk, &[]);
        let way = |(state, label, marks): (State, &[Word], &[MarkId])| {
            let mut way = walk.clone();
            way.world.state = state;
            way.world.marks.extend_from_slice(marks);
            slots.iter().zip(label).for_each(|(&slot, &word)| *way.local(slot) = word);
            way.world.locals.extend_from_slice(&label[slots.len()..]);
            way
        };
        (self.stepper.outcomes(program).map(way).collect(), is_exact)
    }
}

pub fn wait(walk: Walk, out: &mut Vec<Outcome>) -> Option<Walk> {
    wait_if(true, walk, out)
}

pub fn wait_if(may_wait: bool, walk: Walk, out: &mut Vec<Outcome>) -> Option<Walk> {
    out.extend(may_wait.then(|| walk.stop(Status::Waiting)));
    None
}

/// When a call returns, a choice stays open if the test's next call may be what settles it. The
/// outcomes from `first` on are those of the choice.
pub fn leave_to_test(aim: Aim, mut here: Walk, first: usize, out: &mut Vec<Outcome>) {
    let only_waits =
        |it: &Outcome| it.status == Status::Waiting && it.world.state == here.world.state;
    // A deadline runs from now, and so cannot wait for the choice.
    let is_timeless = |it: &Outcome| it.world.deadlines == here.world.deadlines;
    let ways = &out[first..];
    if matches!(aim, Aim::Rest)
        && ways.len() > 1
        && ways.iter().any(only_waits)
        && ways.iter().all(is_timeless)
    {
        out.truncate(first);
        here.thread.has_rested = true;
        out.push(here.stop(Status::Waiting));
    }
}
