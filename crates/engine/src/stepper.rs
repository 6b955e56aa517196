//! Steps with their marks, one state at a time.

use reqwright_model::{Call, Claim, MarkId, OperationId, Value};
use smallvec::SmallVec;

use crate::compile::{Frame, Mode};
use crate::machine::{Machine, Programs, Trouble};
use crate::state::State;
use crate::value::Word;

type Words = SmallVec<[Word; 6]>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    pub operation: OperationId,
    pub next: State,
    /// In the order hit; a loop may repeat one.
    pub marks: SmallVec<[MarkId; 8]>,
    /// The arguments, then the results.
    label: Words,
    arity: u32,
}

impl Step {
    /// Packed, and so good only for comparing and hashing.
    pub fn arguments(&self) -> &[Word] {
        &self.label[..self.arity as usize]
    }

    /// Packed, and so good only for comparing and hashing.
    pub fn results(&self) -> &[Word] {
        &self.label[self.arity as usize..]
    }

    pub fn same_call(&self, other: &Step) -> bool {
        self.operation == other.operation && self.arguments() == other.arguments()
    }
}

/// Each method adds what it finds to `out`, in an order that is the same on every run, and returns
/// the reason if there may be more.
pub struct Stepper<'m> {
    pub machine: &'m Machine<'m>,
    frame: Frame,
    programs: Programs,
}

impl<'m> Stepper<'m> {
    pub(crate) fn new(machine: &'m Machine<'m>) -> Self {
        let frame = Frame::new(&machine.terms, machine.model.marks.len());
        Self { machine, frame, programs: Programs::default() }
    }

    /// Samples each choice among more than `breadth` values: at its ends, and around the values of
    /// the model and the state.
    pub fn sampling(mut self, breadth: u64) -> Self {
        self.frame.breadth = breadth.min(self.frame.breadth);
        self.frame.max_outcomes = self.frame.max_outcomes.min((breadth * breadth) as usize);
        self.frame.hints = self.machine.packing.layouts.iter().cloned().enumerate().collect();
        self
    }

    /// Adds random values to samples, and gives a few hundred of an operation's steps, at random.
    pub fn at_random(mut self, seed: u64) -> Self {
        const MAX_OUTCOMES: usize = 256;
        (self.frame.random, self.frame.max_outcomes) =
            (Some(fastrand::Rng::with_seed(seed)), MAX_OUTCOMES);
        self
    }

    fn run(
        &mut self,
        operation: Option<OperationId>,
        mode: Mode,
        state: &State,
        given: &[Word],
    ) -> Option<Trouble> {
        let Self { machine, frame, programs, .. } = self;
        machine.packing.load(&state.0, frame);
        let program =
            programs.entry((operation, mode)).or_insert_with(|| machine.program(operation, mode));
        let outcome = program.run(frame, given);
        Trouble::after(machine.model, &machine.terms, frame, outcome)
    }

    fn outcomes(&self) -> impl Iterator<Item = (State, &[MarkId])> {
        let out = &self.frame.out;
        let starts = std::iter::once(&0).chain(&out.mark_ends);
        let marks = starts.zip(&out.mark_ends).map(|(&start, &end)| &out.marks[start..end]);
        out.states
            .chunks_exact(self.machine.packing.words)
            .map(|words| State(words.into()))
            .zip(marks)
    }

    fn steps_found(&self, operation: OperationId) -> impl Iterator<Item = Step> {
        let declared = &self.machine.model[operation];
        let (arity, width) =
            (declared.parameters.len() as u32, declared.parameters.len() + declared.results.len());
        self.outcomes().enumerate().map(move |(at, (next, marks))| {
            let label = SmallVec::from_slice(&self.frame.out.labels[at * width..][..width]);
            Step { operation, next, marks: SmallVec::from_slice(marks), label, arity }
        })
    }

    /// The initial states, each with the marks of a way to it. A state may come more than once.
    pub fn initial(&mut self, out: &mut Vec<(State, Vec<MarkId>)>) -> Option<Trouble> {
        const MAX_INITIAL_STATES: usize = 1 << 22;
        let mut trouble = None;
        for start in &self.machine.starts {
            if out.len() > MAX_INITIAL_STATES {
                let span = self.machine.model.initialisation.span;
                return trouble.or(Some(Trouble {
                    cause: crate::Cause::SAMPLED,
                    span,
                    witness: Vec::new(),
                }));
            }
            let found = self.run(None, Mode::Marked, start, &[]);
            out.extend(self.outcomes().map(|(state, marks)| (state, marks.to_vec())));
            trouble = graver(trouble, found);
        }
        graver(trouble, self.machine.setup_trouble.clone())
    }

    /// Every step of one operation.
    pub fn steps_of(
        &mut self,
        operation: OperationId,
        state: &State,
        out: &mut Vec<Step>,
    ) -> Option<Trouble> {
        let trouble = self.run(Some(operation), Mode::Marked, state, &[]);
        out.extend(self.steps_found(operation));
        trouble
    }

    /// Every step. Those of one call are not always next to each other.
    pub fn steps(&mut self, state: &State, out: &mut Vec<Step>) -> Option<Trouble> {
        let operations = self.machine.model.operation_ids();
        operations
            .fold(None, |trouble, operation| graver(trouble, self.steps_of(operation, state, out)))
    }

    /// The steps that make the same call as `step`, from any state.
    pub fn steps_like(
        &mut self,
        step: &Step,
        state: &State,
        out: &mut Vec<Step>,
    ) -> Option<Trouble> {
        let trouble =
            self.run(Some(step.operation), Mode::Called { seen: 0 }, state, step.arguments());
        out.extend(self.steps_found(step.operation));
        trouble
    }

    /// The steps that make a call and agree with the results that were seen, which are bound before
    /// any choice is made. `seen` may be empty.
    pub fn steps_for(
        &mut self,
        call: &Call,
        seen: &[Option<Value>],
        state: &State,
        out: &mut Vec<Step>,
    ) -> Option<Trouble> {
        let (machine, heap) = (self.machine, &mut self.frame.heap);
        let declared = &machine.model[call.operation];
        let mut pack =
            |id: &reqwright_model::VarId, value| heap.pack(&machine.layouts[id.index()], value);
        let mut given: Words = declared
            .parameters
            .iter()
            .zip(&call.arguments)
            .map(|(id, value)| pack(id, value))
            .collect();
        let seen = declared.results.iter().zip(seen).enumerate();
        let seen: SmallVec<[_; 6]> =
            seen.filter_map(|(at, (id, value))| Some((at, pack(id, value.as_ref()?)))).collect();
        let mut bits = 0;
        for &(at, word) in seen.iter().filter(|(at, _)| *at < 64) {
            bits |= 1 << at;
            given.push(word);
        }
        let trouble = self.run(Some(call.operation), Mode::Called { seen: bits }, state, &given);
        let agrees = |step: &Step| seen.iter().all(|&(at, word)| step.results()[at] == word);
        out.extend(self.steps_found(call.operation).filter(agrees));
        trouble
    }

    /// The conjuncts of the invariant that are false in a state, up to the first that has no value.
    pub fn broken_invariants(
        &mut self,
        state: &State,
        out: &mut Vec<&'m Claim>,
    ) -> Option<Trouble> {
        let Self { machine, frame, .. } = self;
        machine.packing.load(&state.0, frame);
        for check in machine.checks.iter().filter(|check| check.is_invariant) {
            match check.predicate.holds(frame) {
                Ok(holds) => out.extend((!holds).then_some(check.claim)),
                Err(halt) => {
                    return Trouble::after(machine.model, &machine.terms, frame, Err(halt));
                }
            }
        }
        None
    }
}

/// A fault says more than a limit, and otherwise the first is kept.
fn graver(first: Option<Trouble>, second: Option<Trouble>) -> Option<Trouble> {
    match (first, second) {
        (Some(first), Some(second)) if second.is_fault() && !first.is_fault() => Some(second),
        (first, second) => first.or(second),
    }
}
