//! Breadth-first model checking on all cores.
//!
//! Threads expand runs of states against a table that stands still, and one thread then adds
//! their successors in order. So states are numbered as a single thread would number them, and
//! under limits of count the answer is the same at any number of threads.

mod findings;
mod memo;
mod recent;
mod table;
mod worker;

use std::ops::ControlFlow;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use rustc_hash::FxHashSet;

pub use findings::{Finding, FindingKind};
use table::StateTable;
use worker::{Batch, Event, EventKey, Worker, warm_ahead};

use crate::machine::{Machine, Trouble};

/// The stack that a thread needs for the deepest model that a reader accepts.
pub const STACK_BYTES: usize = 256 << 20;
/// How many states one thread expands between two rounds of insertion.
const SOLO_RUN: usize = 256;
/// How long a round should keep each thread busy, and how short a one is not worth sharing.
const ROUND: Duration = Duration::from_millis(8);
const WORTH_SHARING: Duration = Duration::from_micros(400);
const RUNS_PER_THREAD: usize = 8;

#[derive(Clone, Debug)]
pub struct Limits {
    pub max_states: u64,
    pub max_transitions: u64,
    pub max_time: Duration,
    pub max_bytes: usize,
    pub threads: usize,
    /// Whether to go on past a finding.
    pub keep_going: bool,
    /// Whether a state with no step is a finding.
    pub find_deadlocks: bool,
    /// Whether to remember successors and verdicts by the variables that they depend on.
    pub caching: bool,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            max_states: 100_000_000,
            max_transitions: u64::MAX,
            max_time: Duration::from_secs(300),
            max_bytes: 4 << 30,
            threads: 1,
            keep_going: false,
            find_deadlocks: true,
            caching: true,
        }
    }
}

/// Why an exploration is not complete.
#[derive(Clone, Debug)]
pub enum Limit {
    States(u64),
    Transitions(u64),
    Time(Duration),
    Memory(usize),
    FirstFinding,
    /// A search that is directed, and not exhaustive, has given up.
    Effort,
    /// Something could not be evaluated, or only for a sample of values.
    Trouble(Trouble),
}

#[derive(Clone, Copy, Debug)]
pub struct Progress {
    pub states: u64,
    pub expanded: u64,
    pub transitions: u64,
}

#[derive(Clone, Debug)]
pub struct Exploration {
    pub states: u64,
    pub transitions: u64,
    /// Nearest first.
    pub findings: Vec<Finding>,
    /// Empty when every reachable state was expanded and checked in full.
    pub limits: Vec<Limit>,
    /// For each mark other than a write, whether some path got to it.
    pub reached: Vec<bool>,
}

pub fn explore(
    machine: &Machine,
    limits: &Limits,
    progress: &mut dyn FnMut(Progress),
) -> Exploration {
    let reached = vec![false; machine.model.marks.len()];
    let mut explorer = Explorer {
        machine,
        limits,
        table: StateTable::new(machine.packing.words),
        expanded: 0,
        seen: FxHashSet::default(),
        result: Exploration {
            states: 0,
            transitions: 0,
            findings: Vec::new(),
            limits: Vec::new(),
            reached,
        },
    };
    if let ControlFlow::Break(limit) = explorer.run(progress) {
        explorer.result.limits.push(limit);
    }
    let mut result = Exploration { states: explorer.table.len() as u64, ..explorer.result };
    for (at, mark) in machine.model.marks.iter().enumerate().rev() {
        if let Some(parent) = mark.parent.filter(|_| result.reached[at]) {
            result.reached[parent.index()] = true;
        }
    }
    if result.limits.is_empty() && result.states == 0 {
        result.findings.push(Finding::of_no_start(machine));
    } else if result.limits.is_empty() {
        result.findings.extend(Finding::of_unreached(machine.model, &result.reached));
    }
    result
}

struct Explorer<'m> {
    machine: &'m Machine<'m>,
    limits: &'m Limits,
    table: StateTable,
    /// The states before this one are done.
    expanded: usize,
    seen: FxHashSet<EventKey>,
    result: Exploration,
}

impl<'m> Explorer<'m> {
    fn run(&mut self, progress: &mut dyn FnMut(Progress)) -> ControlFlow<Limit> {
        let start = Instant::now();
        self.initialise()?;
        if self.table.len() == 0 {
            return ControlFlow::Continue(());
        }
        let mut workers = vec![Worker::new(self.machine, self.limits.caching)];
        let outcome = self.search(&mut workers, start, progress);
        for worker in &workers {
            self.result
                .reached
                .iter_mut()
                .zip(&worker.frame.reached)
                .for_each(|(all, one)| *all |= one);
        }
        outcome
    }

    fn initialise(&mut self) -> ControlFlow<Limit> {
        let mut initial = Vec::new();
        let trouble = self.machine.stepper().initial(&mut initial);
        if let Some(trouble) = trouble {
            self.result.findings.extend(
                trouble.is_fault().then(|| Finding::of_trouble(self.machine.model, None, &trouble)),
            );
            self.result.limits.push(Limit::Trouble(trouble));
        }
        for (state, marks) in &initial {
            marks.iter().for_each(|mark| self.result.reached[mark.index()] = true);
            self.add(&state.0, self.table.len())?;
        }
        self.after_findings()
    }

    fn search(
        &mut self,
        workers: &mut Vec<Worker<'m>>,
        start: Instant,
        progress: &mut dyn FnMut(Progress),
    ) -> ControlFlow<Limit> {
        let limits = self.limits;
        let machine = self.machine;
        let in_time = || start.elapsed() < limits.max_time;
        let in_bounds = || in_time() && machine.interned_bytes() <= limits.max_bytes;
        let mut batches = vec![Batch::default()];
        // The clock is read once in so many states, since a chain has a round for each state.
        let (mut last_look, mut expanded_then, mut stride) = (Instant::now(), 0, 1);
        let (mut state_time, mut work_then) = (Duration::ZERO, 0);
        while self.expanded < self.table.len() {
            let waiting = self.table.len() - self.expanded;
            let shared = limits.threads > 1
                && !(machine.model.is_scripted() && limits.max_transitions < u64::MAX)
                && waiting >= 2
                && state_time * waiting as u32 > WORTH_SHARING;
            let filled = if shared {
                workers.resize_with(limits.threads, || Worker::new(self.machine, limits.caching));
                let round = (ROUND.div_duration_f64(state_time) as usize).max(RUNS_PER_THREAD)
                    * limits.threads;
                self.share(workers, waiting.min(round), &mut batches, &in_bounds)
            } else {
                let run = self.expanded..self.expanded + waiting.min(stride);
                workers[0].expand(&self.table, run, &mut batches[0], in_bounds);
                1
            };
            for batch in &mut batches[..filled] {
                if batch.first == self.expanded {
                    self.merge(batch)?;
                } else {
                    // An earlier batch ended short, so these states will be expanded again.
                    batch.events.clear();
                    workers.iter_mut().for_each(Worker::forget);
                }
            }
            // Heavy work looks at the clock in any case, and a worker stops short when time is up.
            let work = workers[0].frame.heap.work;
            if self.expanded >= expanded_then + stride || work > work_then + Worker::CLOCK_WORK {
                work_then = work;
                let busy = last_look.elapsed() * if shared { limits.threads as u32 } else { 1 };
                state_time =
                    (busy / (self.expanded - expanded_then) as u32).max(Duration::from_nanos(1));
                stride = (ROUND.div_duration_f64(state_time) as usize)
                    .clamp(1, SOLO_RUN.min(stride * 2));
                (last_look, expanded_then) = (Instant::now(), self.expanded);
                let (states, expanded) = (self.table.len() as u64, self.expanded as u64);
                progress(Progress { states, expanded, transitions: self.result.transitions });
            } else {
                continue;
            }
            if self.expanded < self.table.len() && !in_time() {
                return ControlFlow::Break(Limit::Time(limits.max_time));
            } else if self.table.bytes() + self.machine.interned_bytes() > limits.max_bytes {
                return ControlFlow::Break(Limit::Memory(limits.max_bytes));
            }
        }
        ControlFlow::Continue(())
    }

    /// Has all workers expand the next `count` states, and says how many batches that filled.
    fn share(
        &self,
        workers: &mut [Worker],
        count: usize,
        batches: &mut Vec<Batch>,
        in_bounds: &(impl Fn() -> bool + Sync),
    ) -> usize {
        let size = count.div_ceil(workers.len() * RUNS_PER_THREAD);
        let end = self.expanded + count;
        let runs = (self.expanded..end).step_by(size).map(|start| start..end.min(start + size));
        batches.resize_with(batches.len().max(runs.len()), Batch::default);
        let (filled, table, words) = (runs.len(), &self.table, self.machine.packing.words);
        let queue = Mutex::new(runs.zip(batches.iter_mut()));
        let work = |worker: &mut Worker| {
            while let Some((run, batch)) = queue.lock().ok().and_then(|mut queue| queue.next()) {
                worker.expand(table, run, batch, in_bounds);
                batch.drop_known(table, words);
            }
        };
        std::thread::scope(|scope| {
            let (own, others) = workers.split_at_mut(1);
            for worker in others {
                // If no thread can be had, this one does the work.
                let _ = std::thread::Builder::new()
                    .stack_size(STACK_BYTES)
                    .spawn_scoped(scope, || work(worker));
            }
            work(&mut own[0]);
        });
        filled
    }

    fn merge(&mut self, batch: &mut Batch) -> ControlFlow<Limit> {
        let words = self.machine.packing.words;
        let mut events = batch.events.drain(..).peekable();
        let (mut start, mut warmed) = (0, 0);
        for &(end, transitions) in &batch.ends {
            while let Some((_, event)) = events.next_if(|(index, _)| *index == self.expanded) {
                self.record(event)?;
            }
            if self.result.transitions >= self.limits.max_transitions {
                return ControlFlow::Break(Limit::Transitions(self.limits.max_transitions));
            }
            self.result.transitions += u64::from(transitions);
            warmed = warm_ahead(&self.table, &batch.successors, words, warmed, end as usize);
            for state in batch.successors[start..end as usize].chunks_exact(words) {
                self.add(state, self.expanded)?;
            }
            start = end as usize;
            self.expanded += 1;
        }
        ControlFlow::Continue(())
    }

    #[inline(always)]
    fn add(&mut self, state: &[u64], parent: usize) -> ControlFlow<Limit> {
        if self.table.contains(state) {
            ControlFlow::Continue(())
        } else {
            self.add_new(state, parent)
        }
    }

    fn add_new(&mut self, state: &[u64], parent: usize) -> ControlFlow<Limit> {
        let most = self.limits.max_states.min(StateTable::CAPACITY);
        if self.table.len() as u64 >= most {
            return ControlFlow::Break(Limit::States(most));
        }
        match self.table.insert(state, parent) {
            Ok(()) => ControlFlow::Continue(()),
            Err(_) => ControlFlow::Break(Limit::Memory(self.table.bytes())),
        }
    }

    #[cold]
    fn record(&mut self, event: Event) -> ControlFlow<Limit> {
        let ignored = matches!(event, Event::Deadlock) && !self.limits.find_deadlocks;
        if ignored || !self.seen.insert(event.key()) {
            return ControlFlow::Continue(());
        }
        if !matches!(&event, Event::Trouble(_, trouble) if !trouble.is_fault()) {
            self.result.findings.push(Finding::of_event(
                self.machine,
                &self.table,
                self.expanded,
                &event,
            ));
        }
        // An undefined check hides no state; anything else that is unknown may hide a state or a
        // fault.
        if let Event::Trouble(operation, trouble) = event
            && (operation.is_some() || !trouble.is_fault() || self.machine.model.is_scripted())
        {
            self.result.limits.push(Limit::Trouble(trouble));
        }
        self.after_findings()
    }

    fn after_findings(&self) -> ControlFlow<Limit> {
        let stop = !self.limits.keep_going && !self.result.findings.is_empty();
        if stop { ControlFlow::Break(Limit::FirstFinding) } else { ControlFlow::Continue(()) }
    }
}
