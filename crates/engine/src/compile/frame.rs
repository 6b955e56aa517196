//! All that one thread's compiled code reads and writes.

use std::sync::Arc;

use reqwright_model::{MarkId, Span, VarId};

use super::{Code, Landmarks, Run};
use crate::term::Terms;
use crate::value::{Computed, Heap, Layout, NoValue, Word};

/// How much work one operation may do in one state.
pub const STEP_WORK: u64 = 60_000_000;
/// How many outcomes one operation may have in one state.
const MAX_OUTCOMES: usize = 1 << 21;
/// How many values a choice may have before it is sampled.
pub const FULL_BREADTH: u64 = 1 << 20;

/// Why compiled code returns early. It is as wide as a word, so that a result comes back in
/// registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(i64)]
pub enum Halt {
    /// The innermost search has its answer.
    Done,
    /// There is a problem, which the frame holds.
    Stop,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cause {
    /// A fault in the model: an expression has no value.
    Undefined(&'static str),
    /// A fault in the model: something that a statement asserts is false.
    Assertion(&'static str),
    /// No fault, but the answer is unknown.
    Limit(&'static str),
}

impl Cause {
    pub const SAMPLED: Cause = Cause::Limit("there are too many values to try them all");
    pub const TOO_LARGE: Cause = Cause::Limit("the value is too large to compute");
    pub const TOO_SLOW: Cause = Cause::Limit("the search takes too much work");
}

#[derive(Clone, Debug)]
pub struct Problem {
    pub cause: Cause,
    pub span: Span,
    /// The values that the enclosing searches had chosen, innermost first.
    pub witness: Vec<(VarId, Word)>,
}

/// The outcomes of an operation, one after another.
#[derive(Default)]
pub struct Outputs {
    pub count: usize,
    /// Further outcomes, of the fast mode only, that change nothing and are known to be distinct.
    pub loops: usize,
    /// The packed next states.
    pub states: Vec<u64>,
    /// The arguments and results.
    pub labels: Vec<Word>,
    pub marks: Vec<MarkId>,
    pub mark_ends: Vec<usize>,
}

impl Outputs {
    #[inline]
    pub fn clear(&mut self) {
        (self.count, self.loops) = (0, 0);
        self.states.clear();
        self.labels.clear();
        self.marks.clear();
        self.mark_ends.clear();
    }
}

pub struct Frame {
    pub slots: Vec<Word>,
    pub heap: Heap,
    /// The packed state whose variables are in the first slots.
    pub current: Vec<u64>,
    pub out: Outputs,
    /// A choice among more values than this is sampled.
    pub breadth: u64,
    /// A run is cut off after this many outcomes.
    pub max_outcomes: usize,
    /// The first choice that was sampled, or whose outcomes were cut off.
    pub cut: Option<Span>,
    pub problem: Option<Problem>,
    /// The first [`reqwright_model::MarkKind::Violation`] that a path of this run has passed.
    pub violation: Option<MarkId>,
    pub landmarks: Arc<Landmarks>,
    /// The slots whose values are worth trying in a sample.
    pub hints: Vec<(usize, Layout)>,
    /// If there is one, choices start anywhere, and samples have random values too.
    pub random: Option<fastrand::Rng>,
    /// For each mark, whether any path has got to it. The fast mode leaves out marks around these.
    pub reached: Vec<bool>,
    /// The marks on the present path.
    pub(super) marks: Vec<MarkId>,
    /// What comprehensions have gathered so far.
    pub(super) stack: Vec<Word>,
    /// For each loop, the rounds that are still to run.
    pub(super) rounds: Vec<Vec<Word>>,
    pub(super) work_limit: u64,
}

impl Frame {
    pub fn new(terms: &Terms, marks: usize) -> Frame {
        Frame {
            slots: Vec::new(),
            heap: Heap::new(terms.store.clone()),
            current: Vec::new(),
            out: Outputs::default(),
            breadth: FULL_BREADTH,
            max_outcomes: MAX_OUTCOMES,
            cut: None,
            problem: None,
            violation: None,
            landmarks: terms.landmarks.clone(),
            hints: Vec::new(),
            random: None,
            reached: vec![false; marks],
            marks: Vec::new(),
            stack: Vec::new(),
            rounds: Vec::new(),
            work_limit: 0,
        }
    }

    #[inline]
    pub fn reserve(&mut self, slots: usize) {
        if self.slots.len() < slots {
            self.slots.resize(slots, 0);
        }
    }

    #[inline]
    pub(super) fn begin(&mut self, slots: usize, work: u64) {
        self.reserve(slots);
        self.work_limit = self.heap.work + work;
        self.heap.top = 0;
        self.cut = None;
        self.violation = None;
        self.stack.clear();
        self.marks.clear();
    }

    /// Runs a search to its end, which may come early.
    #[inline]
    pub(super) fn finish(&mut self, search: &Run<()>) -> Result<(), Halt> {
        match search(self) {
            Err(Halt::Stop) => Err(Halt::Stop),
            _ => Ok(()),
        }
    }

    /// The problem behind a [`Halt::Stop`].
    pub fn take_problem(&mut self) -> Problem {
        self.problem.take().expect("whatever stops leaves its problem")
    }

    #[cold]
    pub(super) fn stop(&mut self, cause: Cause, span: Span) -> Halt {
        self.problem = Some(Problem { cause, span, witness: Vec::new() });
        Halt::Stop
    }

    #[inline]
    pub(super) fn defined(&mut self, computed: Computed, span: Span) -> Result<Word, Halt> {
        computed.map_err(|reason| match reason {
            NoValue::Undefined(why) => self.stop(Cause::Undefined(why), span),
            NoValue::TooLarge => self.stop(Cause::TOO_LARGE, span),
        })
    }

    #[inline]
    pub(super) fn charge(&mut self, work: u64, span: Span) -> Result<(), Halt> {
        self.heap.work += work;
        if self.heap.work > self.work_limit {
            Err(self.stop(Cause::TOO_SLOW, span))
        } else {
            Ok(())
        }
    }

    /// Keeps one of many values. Its memory counts as work, and so the work limit bounds both.
    #[inline]
    pub(super) fn keep(&mut self, layout: &Layout, value: Word, span: Span) -> Result<Word, Halt> {
        self.charge(self.heap.weight(layout, value), span)?;
        Ok(self.heap.keep(layout, value))
    }

    /// Runs one of several outcomes, and then drops its scratch lists and its marks.
    #[inline(always)]
    pub(super) fn branch(&mut self, next: &Run<()>) -> Result<(), Halt> {
        let (top, marks) = (self.heap.top, self.marks.len());
        let result = next(self);
        self.heap.top = top;
        self.marks.truncate(marks);
        result
    }

    #[inline]
    pub(super) fn emit_label(&mut self, values: &[Code]) -> Result<(), Halt> {
        for value in values {
            let word = value.eval(self)?;
            self.out.labels.push(word);
        }
        Ok(())
    }

    #[inline]
    pub(super) fn count_outcome(&mut self, span: Span) -> Result<(), Halt> {
        self.out.count += 1;
        if self.out.count <= self.max_outcomes {
            return Ok(());
        }
        self.cut.get_or_insert(span);
        Err(Halt::Done)
    }
}
