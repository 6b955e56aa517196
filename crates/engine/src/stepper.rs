//! Steps with their marks, one state at a time.

use std::sync::Arc;

use reqwright_model::{Call, Claim, MarkId, OperationId, Value};
use smallvec::SmallVec;

use crate::compile::{Frame, Mode, Program};
use crate::machine::{Machine, Programs, Trouble};
use crate::script::Interpreter;
use crate::state::State;
use crate::value::Word;

pub(crate) type Label = SmallVec<[Word; 6]>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Step {
    pub operation: OperationId,
    pub next: State,
    /// In the order hit; a loop may repeat one.
    pub marks: SmallVec<[MarkId; 8]>,
    /// The arguments, then the results.
    pub(crate) label: Label,
    pub(crate) arity: u32,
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

/// The steps that are asked for: all, those of one operation, or those of one call.
#[derive(Clone, Copy, Default)]
pub(crate) struct Question<'q> {
    pub operation: Option<OperationId>,
    pub arguments: Option<&'q [Word]>,
    /// The position and value of each result that was seen.
    pub seen: &'q [(usize, Word)],
}

impl Question<'_> {
    pub fn is_answered_by(&self, step: &Step) -> bool {
        self.operation.is_none_or(|operation| operation == step.operation)
            && self.arguments.is_none_or(|arguments| arguments == step.arguments())
            && self.seen.iter().all(|&(at, word)| step.results()[at] == word)
    }
}

/// Each method adds what it finds to `out`, in an order that is the same on every run, and returns
/// the reason if there may be more.
pub struct Stepper<'m> {
    pub machine: &'m Machine<'m>,
    /// A decision of a scenario, by its first mark, that is to go the wrong way.
    pub contrary: Option<MarkId>,
    pub(crate) frame: Frame,
    pub(crate) is_in_one_order: bool,
    programs: Programs,
}

impl<'m> Stepper<'m> {
    pub(crate) fn new(machine: &'m Machine<'m>) -> Self {
        let frame = Frame::new(&machine.terms, machine.model.marks.len());
        Self {
            machine,
            contrary: None,
            frame,
            is_in_one_order: false,
            programs: Programs::default(),
        }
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

    /// Offers the steps of just one order, where a scenario leaves it free. It still follows any
    /// order when it is asked about a call.
    pub fn in_one_order(mut self) -> Self {
        self.is_in_one_order = true;
        self
    }

    fn program(&mut self, operation: Option<OperationId>, mode: Mode) -> Arc<Program> {
        let compile = || self.machine.program(operation, mode);
        self.programs.entry((operation, mode)).or_insert_with(compile).clone()
    }

    pub(crate) fn launch(
        &mut self,
        program: &Program,
        state: &State,
        given: &[Word],
    ) -> Option<Trouble> {
        let Self { machine, frame, .. } = self;
        machine.packing.load(&state.0, frame);
        let outcome = program.run(frame, given);
        Trouble::after(machine.model, &machine.terms, frame, outcome)
    }

    /// The next state, label and marks of each outcome of the program that ran last.
    pub(crate) fn outcomes(
        &self,
        program: &Program,
    ) -> impl Iterator<Item = (State, &[Word], &[MarkId])> {
        let (out, width) = (&self.frame.out, program.width);
        let starts = std::iter::once(&0).chain(&out.mark_ends);
        let marks = starts.zip(&out.mark_ends).map(|(&start, &end)| &out.marks[start..end]);
        let states = out.states.chunks_exact(self.machine.packing.words).zip(marks).enumerate();
        states.map(move |(at, (words, marks))| {
            (State(words.into()), &out.labels[at * width..][..width], marks)
        })
    }

    /// Answers a question about one operation, as if the model had no scenarios.
    pub(crate) fn bare_steps(
        &mut self,
        question: Question,
        state: &State,
        out: &mut Vec<Step>,
    ) -> Option<Trouble> {
        let operation = question.operation.expect("the question is about one operation");
        let declared = &self.machine.model[operation];
        let mut given = Label::from_slice(question.arguments.unwrap_or_default());
        let seen = question.seen.iter().filter(|(at, _)| *at < 64);
        let mode = match question.arguments {
            None => Mode::Marked,
            Some(_) if declared.answers.is_some() => {
                given.extend(
                    seen.zip(0..).take_while(|((at, _), next)| at == next).map(|(it, _)| it.1),
                );
                Mode::Partly { given: given.len() }
            }
            Some(_) => {
                given.extend(seen.clone().map(|&(_, word)| word));
                Mode::Called { seen: seen.fold(0, |bits, (at, _)| bits | 1 << at) }
            }
        };
        let (program, arity) =
            (self.program(Some(operation), mode), declared.parameters.len() as u32);
        let trouble = self.launch(&program, state, &given);
        let steps = self.outcomes(&program).map(|(next, label, marks)| {
            let (label, marks) = (Label::from_slice(label), SmallVec::from_slice(marks));
            Step { operation, next, marks, label, arity }
        });
        out.extend(steps.filter(|step| question.seen.is_empty() || question.is_answered_by(step)));
        trouble
    }

    fn answer(
        &mut self,
        question: Question,
        state: &State,
        out: &mut Vec<Step>,
    ) -> Option<Trouble> {
        match (&self.machine.script, question.operation) {
            (Some(script), _) => Interpreter::answer(self, script, question, state, out),
            (None, Some(_)) => self.bare_steps(question, state, out),
            (None, None) => self.machine.model.operation_ids().fold(None, |trouble, operation| {
                graver(trouble, self.steps_of(operation, state, out))
            }),
        }
    }

    /// The initial states, each with the marks of a way to it. A state may come more than once.
    pub fn initial(&mut self, out: &mut Vec<(State, Vec<MarkId>)>) -> Option<Trouble> {
        const MAX_INITIAL_STATES: usize = 1 << 22;
        let (mut trouble, program) = (None, self.program(None, Mode::Marked));
        for start in &self.machine.starts {
            if out.len() > MAX_INITIAL_STATES {
                let span = self.machine.model.initialisation.span;
                return trouble.or(Some(Trouble {
                    cause: crate::Cause::SAMPLED,
                    span,
                    witness: Vec::new(),
                }));
            }
            let found = self.launch(&program, start, &[]);
            out.extend(self.outcomes(&program).map(|(state, _, marks)| (state, marks.to_vec())));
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
        self.answer(Question { operation: Some(operation), ..Question::default() }, state, out)
    }

    /// Every step. Those of one call are not always next to each other.
    pub fn steps(&mut self, state: &State, out: &mut Vec<Step>) -> Option<Trouble> {
        self.answer(Question::default(), state, out)
    }

    /// The steps that make the same call as `step`, from any state.
    pub fn steps_like(
        &mut self,
        step: &Step,
        state: &State,
        out: &mut Vec<Step>,
    ) -> Option<Trouble> {
        self.answer(
            Question {
                operation: Some(step.operation),
                arguments: Some(step.arguments()),
                seen: &[],
            },
            state,
            out,
        )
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
        let given: Label = declared
            .parameters
            .iter()
            .zip(&call.arguments)
            .map(|(id, value)| pack(id, value))
            .collect();
        let seen = declared.results.iter().zip(seen).enumerate();
        let seen: SmallVec<[_; 6]> =
            seen.filter_map(|(at, (id, value))| Some((at, pack(id, value.as_ref()?)))).collect();
        self.answer(
            Question { operation: Some(call.operation), arguments: Some(&given), seen: &seen },
            state,
            out,
        )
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
pub(crate) fn graver(first: Option<Trouble>, second: Option<Trouble>) -> Option<Trouble> {
    match (first, second) {
        (Some(first), Some(second)) if second.is_fault() && !first.is_fault() => Some(second),
        (first, second) => first.or(second),
    }
}
