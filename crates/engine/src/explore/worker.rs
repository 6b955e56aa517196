//! Checks and expands states. Each thread has a worker, and what it reports for a state does not
//! depend on which states it saw before, except that it reports each kind of event only once.

use std::ops::Range;
use std::sync::Arc;

use reqwright_model::{MarkId, MarkKind, OperationId, Span};
use rustc_hash::FxHashSet;

use super::memo::Memo;
use super::recent::Recent;
use super::table::{StateTable, same};
use crate::compile::{Frame, Halt, Mode, Outputs, Program};
use crate::{Machine, State, Step, Stepper, Trouble};

/// Something that a state showed.
pub enum Event {
    /// The check with this index is false.
    Broken(usize),
    Deadlock,
    /// A `check` in an operation is false.
    Violation(MarkId),
    /// In an operation, or else in a check.
    Trouble(Option<OperationId>, Trouble),
}

/// Events with the same key are the same finding.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum EventKey {
    Broken(usize),
    Deadlock,
    Violation(MarkId),
    Trouble(Span, bool),
}

impl Event {
    pub fn key(&self) -> EventKey {
        match self {
            Event::Broken(check) => EventKey::Broken(*check),
            Event::Deadlock => EventKey::Deadlock,
            Event::Violation(mark) => EventKey::Violation(*mark),
            Event::Trouble(_, trouble) => EventKey::Trouble(trouble.span, trouble.is_fault()),
        }
    }
}

/// What came of a run of states.
#[derive(Default)]
pub struct Batch {
    pub first: usize,
    /// Successors that may be new.
    pub successors: Vec<u64>,
    /// For each state: where its successors end, and how many transitions it has.
    pub ends: Vec<(u32, u32)>,
    pub events: Vec<(usize, Event)>,
}

struct Expander {
    id: OperationId,
    program: Arc<Program>,
    /// The bits of a state that it may write.
    written: Vec<u64>,
    /// The number of outcomes, then the written bits of each.
    memo: Memo,
}

pub struct Worker<'m> {
    machine: &'m Machine<'m>,
    pub frame: Frame,
    /// Whether the frame holds the state at hand.
    loaded: bool,
    operations: Vec<Expander>,
    /// For each check: 1 if it holds, 0 if not, and nothing if it has no value.
    verdicts: Vec<Memo>,
    reported: FxHashSet<EventKey>,
    recent: Recent,
    /// For marks, and for a scripted model in place of `operations`.
    stepper: Stepper<'m>,
}

impl<'m> Worker<'m> {
    /// A batch ends early once its successors take this many words.
    const MAX_BATCH_WORDS: usize = 1 << 20;
    /// A table of up to this many states fits the processor's caches.
    const CACHED_STATES: usize = 1 << 16;
    /// How much work may pass between looks at the clock.
    pub const CLOCK_WORK: u64 = 1 << 20;

    pub fn new(machine: &'m Machine<'m>, caching: bool) -> Self {
        let (model, packing) = (machine.model, &machine.packing);
        let every_bit = packing.bits_of(packing.variables.iter().copied());
        let memo = |bits: Vec<u64>, wanted: bool, is_costly| {
            let enabled = caching && wanted && bits != every_bit;
            Memo::new(bits, enabled, is_costly)
        };
        let expander = |id: OperationId| {
            let operation = &model[id];
            let program = machine.program(Some(id), Mode::Fast);
            let kept = operation
                .writes
                .iter()
                .filter(|&&variable| !operation.body.always_writes(variable));
            let read = packing.bits_of(machine.reads(id).iter().chain(kept).copied());
            let written = packing.bits_of(operation.writes.iter().copied());
            Expander { id, written, memo: memo(read, true, program.is_costly), program }
        };
        let verdicts = machine
            .checks
            .iter()
            .map(|check| memo(packing.bits_of(check.reads.iter().copied()), check.is_costly, true));
        Worker {
            machine,
            frame: Frame::new(&machine.terms, model.marks.len()),
            loaded: false,
            operations: model
                .operation_ids()
                .filter(|_| !model.is_scripted())
                .map(expander)
                .collect(),
            stepper: machine.stepper(),
            verdicts: verdicts.collect(),
            reported: FxHashSet::default(),
            recent: Recent::default(),
        }
    }

    /// Expands the states in order, as far as one batch has room and `in_bounds` allows.
    pub fn expand(
        &mut self,
        table: &StateTable,
        states: Range<usize>,
        batch: &mut Batch,
        in_bounds: impl Fn() -> bool,
    ) {
        batch.first = states.start;
        batch.successors.clear();
        batch.ends.clear();
        let mut next_look = self.frame.heap.work + Self::CLOCK_WORK;
        for index in states {
            let state = table.state(index);
            self.loaded = false;
            self.check(index, state, batch);
            let start = batch.successors.len();
            let transitions = match self.machine.model.is_scripted() {
                false => self.step(index, state, batch),
                true => self.step_scripted(index, state, batch),
            };
            if state.len() == 1 && table.len() > Self::CACHED_STATES {
                self.recent.filter(&mut batch.successors, start);
            }
            batch.ends.push((batch.successors.len() as u32, transitions as u32));
            if self.frame.heap.work > next_look {
                next_look = self.frame.heap.work + Self::CLOCK_WORK;
                if !in_bounds() {
                    break;
                }
            }
            // A scripted step is slow, so the limits are looked at sooner.
            let shift = if self.machine.model.is_scripted() { 8 } else { 0 };
            if batch.successors.len() > Self::MAX_BATCH_WORDS >> shift {
                break;
            }
        }
    }

    /// To be called when batches are thrown away, since their events and successors are lost with
    /// them.
    pub fn forget(&mut self) {
        self.reported.clear();
        self.recent.clear();
    }

    #[cold]
    fn report(&mut self, index: usize, event: Event, batch: &mut Batch) {
        if self.reported.insert(event.key()) {
            batch.events.push((index, event));
        }
    }

    fn trouble(&mut self, outcome: Result<(), Halt>) -> Option<Trouble> {
        Trouble::after(self.machine.model, &self.machine.terms, &mut self.frame, outcome)
    }

    #[inline]
    fn load(&mut self, state: &[u64]) {
        if !std::mem::replace(&mut self.loaded, true) {
            self.machine.packing.load(state, &mut self.frame);
        }
    }

    #[inline]
    fn check(&mut self, index: usize, state: &[u64], batch: &mut Batch) {
        let escaped = self.machine.packing.is_escaped(state);
        // What comes after a false conjunct may rely on it to be defined.
        let mut broken = false;
        for (at, check) in self.machine.checks.iter().enumerate() {
            let memoised = self.verdicts[at].enabled && !escaped;
            let known = if memoised {
                self.verdicts[at].get(state).map(|verdict| verdict.first().copied())
            } else {
                None
            };
            let verdict = known.unwrap_or_else(|| {
                self.load(state);
                let verdict = check.predicate.holds(&mut self.frame);
                let trouble = verdict.err().and_then(|halt| self.trouble(Err(halt)));
                let settled = trouble
                    .as_ref()
                    .is_none_or(|trouble| !trouble.is_fault() && check.reads.is_empty() && !broken);
                if let Some(trouble) = trouble.filter(|_| !broken) {
                    self.report(index, Event::Trouble(None, trouble), batch);
                }
                let verdict = verdict.ok().map(u64::from);
                if memoised && settled {
                    self.verdicts[at].put(verdict);
                }
                verdict
            });
            if verdict == Some(0) {
                broken |= check.is_invariant;
                self.report(index, Event::Broken(at), batch);
            }
        }
    }

    /// Adds the state's successors to the batch, and counts its transitions.
    #[inline]
    fn step(&mut self, index: usize, state: &[u64], batch: &mut Batch) -> usize {
        let (packing, words) = (&self.machine.packing, state.len());
        let escaped = packing.is_escaped(state);
        let (mut transitions, mut exact) = (0, true);
        for at in 0..self.operations.len() {
            let operation = &mut self.operations[at];
            let memoised = operation.memo.enabled && !escaped;
            if memoised && let Some([count, changes @ ..]) = operation.memo.get(state) {
                transitions += *count as usize;
                for change in changes.chunks_exact(words) {
                    let parts = state.iter().zip(&operation.written).zip(change);
                    batch
                        .successors
                        .extend(parts.map(|((word, written), change)| word & !written | change));
                }
                continue;
            }
            self.load(state);
            let (operation, frame) = (&mut self.operations[at], &mut self.frame);
            let outcome = operation.program.run(frame, &[]);
            if operation.program.may_repeat && frame.out.count > 1 && outcome.is_ok() {
                drop_repeats(&mut frame.out, words);
            }
            let count = frame.out.count + frame.out.loops;
            transitions += count;
            let successors = frame.out.states.chunks_exact(words).take(frame.out.count);
            let is_whole = outcome.is_ok() && frame.cut.is_none();
            if memoised && is_whole && !successors.clone().any(|next| packing.is_escaped(next)) {
                let changing =
                    successors.clone().filter(|_| operation.written.iter().any(|&bits| bits != 0));
                let changes = changing.flat_map(|next| {
                    next.iter().zip(&operation.written).map(|(word, written)| word & written)
                });
                operation.memo.put(std::iter::once(count as u64).chain(changes));
            }
            for next in successors.filter(|next| !same(next, state)) {
                next.iter().for_each(|&word| batch.successors.push(word));
            }
            let id = operation.id;
            if frame.violation.is_some() {
                self.report_violations(index, id, state, batch);
            }
            if !is_whole {
                exact = false;
                if let Some(trouble) = self.trouble(outcome) {
                    self.report(index, Event::Trouble(Some(id), trouble), batch);
                }
            }
        }
        if transitions == 0 && exact {
            self.report(index, Event::Deadlock, batch);
        }
        transitions
    }

    /// The fast mode knows only that some path passed a false `check`, which may not lead to a step.
    #[cold]
    fn report_violations(
        &mut self,
        index: usize,
        id: OperationId,
        state: &[u64],
        batch: &mut Batch,
    ) {
        let (model, mut steps) = (self.machine.model, Vec::new());
        self.stepper.steps_of(id, &State(state.into()), &mut steps);
        let marks = steps.iter().flat_map(|step| step.marks.iter().copied());
        for mark in marks.filter(|&mark| model[mark].kind == MarkKind::Violation) {
            self.report(index, Event::Violation(mark), batch);
        }
    }

    /// A step that breaks a scenario's rules is a fault of whoever takes it, and not of the model.
    fn step_scripted(&mut self, index: usize, state: &[u64], batch: &mut Batch) -> usize {
        const STEP_WORK: u64 = 1_000;
        let (model, mut steps) = (self.machine.model, Vec::new());
        let trouble = self.stepper.steps(&State(state.into()), &mut steps);
        self.frame.heap.work += STEP_WORK * steps.len() as u64;
        let is_idle =
            |step: &Step| model[step.operation].actor().is_some() && same(&step.next.0, state);
        let is_systems_fault =
            || model.ties_steps_to_ticks() && self.machine.is_open(&State(state.into()));
        match trouble {
            Some(trouble) => self.report(index, Event::Trouble(None, trouble), batch),
            None if steps.iter().all(is_idle) && !is_systems_fault() => {
                self.report(index, Event::Deadlock, batch)
            }
            None => {}
        }
        let mut distinct = FxHashSet::default();
        for step in &steps {
            match model.violation_in(&step.marks) {
                Some(mark) if model.is_in_script(mark) => continue,
                Some(mark) => self.report(index, Event::Violation(mark), batch),
                None => {}
            }
            step.marks.iter().for_each(|mark| self.frame.reached[mark.index()] = true);
            if distinct.insert((step.operation, &step.label, &step.next)) {
                batch.successors.extend(&step.next.0);
            }
        }
        distinct.len()
    }
}

/// Keeps the first of the outcomes that have the same label and next state.
fn drop_repeats(out: &mut Outputs, words: usize) {
    const FEW: usize = 24;
    let width = out.labels.len() / out.count;
    let mut seen = FxHashSet::default();
    let mut kept = 0;
    for at in 0..out.count {
        let outcome =
            |at: usize| (&out.states[at * words..][..words], &out.labels[at * width..][..width]);
        let (state, label) = outcome(at);
        let is_new = if out.count <= FEW {
            !(0..kept).map(outcome).any(|other| same(other.0, state) && other.1.iter().eq(label))
        } else {
            seen.insert(
                state
                    .iter()
                    .copied()
                    .chain(label.iter().map(|&word| word as u64))
                    .collect::<smallvec::SmallVec<[u64; 4]>>(),
            )
        };
        if is_new && kept < at {
            out.states.copy_within(at * words..(at + 1) * words, kept * words);
            out.labels.copy_within(at * width..(at + 1) * width, kept * width);
        }
        kept += usize::from(is_new);
    }
    out.count = kept;
}

impl Batch {
    /// Drops the successors that the table has, so that the one thread that inserts has less to do.
    pub fn drop_known(&mut self, table: &StateTable, words: usize) {
        let (mut start, mut kept) = (0, 0);
        let mut warmed = 0;
        for (end, _) in &mut self.ends {
            warmed = warm_ahead(table, &self.successors, words, warmed, *end as usize);
            for at in (start..*end as usize).step_by(words) {
                if !table.contains(&self.successors[at..at + words]) {
                    self.successors.copy_within(at..at + words, kept);
                    kept += words;
                }
            }
            start = std::mem::replace(end, kept as u32) as usize;
        }
        self.successors.truncate(kept);
    }
}

/// Makes sure that the slots of the successors up to `needed` are warm, and says how far they are.
#[inline]
pub fn warm_ahead(
    table: &StateTable,
    successors: &[u64],
    words: usize,
    warmed: usize,
    needed: usize,
) -> usize {
    const AHEAD: usize = 128;
    if warmed >= needed {
        return warmed;
    }
    let end = successors.len().min(needed + AHEAD * words);
    table.warm(&successors[warmed..end]);
    end
}
