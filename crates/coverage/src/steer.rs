//! Chooses the test's moves in a scripted model: towards marks that are wanted, and otherwise by a
//! taste that holds for a while, so that one kind of answer can come many times in a row.

use std::collections::{BTreeSet, VecDeque};
use std::hash::BuildHasher;

use fastrand::Rng;
use hashbrown::{HashMap, HashSet};
use reqwright_engine::{Machine, State, Step, Stepper, Trouble};
use reqwright_model::{Call, MarkId, MarkKind, Value};
use rustc_hash::FxBuildHasher;

use crate::boundary;

/// A choice among more values than this is sampled.
const BREADTH: u64 = 12;
/// How many steps a look ahead may weigh, and for how many moves at most it rests after a miss.
const GLANCE: u64 = 400;
const LONGEST_REST: u32 = 256;

/// A step from one of the states that the system may be in.
#[derive(Clone)]
pub struct Move {
    pub from: usize,
    pub step: Step,
}

pub struct Steerer<'m> {
    pub random: Rng,
    /// For each mark, whether to head for it.
    pub wanted: Vec<bool>,
    /// Marks to keep away from, where there is a choice.
    pub shunned: Vec<MarkId>,
    /// Whether to give, before all else, the answers that leave a scenario waiting for the next call.
    pub lingers: bool,
    /// How many steps of the model it has weighed.
    pub work: u64,
    /// A fault in the model that the last call of [`Self::moves`] met, and so has left out.
    pub fault: Option<Trouble>,
    stepper: Stepper<'m>,
    misuses: BTreeSet<MarkId>,
    taste: HashMap<u64, f64>,
    /// The higher, the more one taste outweighs the others.
    sharpness: i32,
    /// States from which a correct system has no way on.
    pub(crate) dead_ends: HashSet<State>,
    /// The states on the way to a wanted mark.
    route: HashSet<State>,
    /// How many moves to go until the next look ahead, and how many the last rest took.
    rest: (u32, u32),
}

impl<'m> Steerer<'m> {
    pub fn new(machine: &'m Machine<'m>, seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        Steerer {
            stepper: machine.stepper().sampling(BREADTH).at_random(random.u64(..)).in_one_order(),
            random,
            wanted: vec![false; machine.model.marks.len()],
            shunned: Vec::new(),
            work: 0,
            lingers: false,
            fault: None,
            misuses: machine.model.misuses(),
            taste: HashMap::new(),
            sharpness: 1,
            route: HashSet::new(),
            dead_ends: HashSet::new(),
            rest: (0, 0),
        }
    }

    /// Begins a new run.
    pub fn restart(&mut self) {
        self.route.clear();
        (self.rest, self.lingers) = ((0, 0), false);
        self.change_taste();
    }

    pub fn change_taste(&mut self) {
        self.taste.clear();
        self.sharpness = [1, 4, 12, 32][self.random.usize(..4)];
    }

    /// Likes all moves alike, which ends most loops soon.
    pub fn lose_taste(&mut self) {
        self.taste.clear();
        (self.sharpness, self.lingers) = (0, false);
    }

    /// The index of one of `count` initial states. Those at the ends have the extreme constants.
    pub fn start(&mut self, count: usize) -> usize {
        let near = 1 << self.random.u32(..=count.ilog2());
        let near = self.random.usize(..near);
        match self.random.u8(..8) {
            0 => 0,
            1 => count - 1,
            2 | 3 => near,
            _ => self.random.usize(..count),
        }
    }

    pub fn is_misuse(&self, step: &Step) -> bool {
        self.stepper.machine.model[step.operation].is_by_test()
            && step.marks.iter().any(|mark| self.misuses.contains(mark))
    }

    /// A sample of the steps from these states, or of the answers to one request.
    pub fn moves(&mut self, states: &[State], request: Option<&Call>) -> Vec<Move> {
        let (mut moves, mut steps) = (Vec::new(), Vec::new());
        self.fault = None;
        for (from, state) in states.iter().enumerate() {
            let trouble = match request {
                Some(call) => self.stepper.steps_for(call, &[], state, &mut steps),
                None => self.stepper.steps(state, &mut steps),
            };
            let is_sampled = trouble.is_some();
            self.fault = self.fault.take().or(trouble.filter(Trouble::is_fault));
            if is_sampled && self.random.u8(..8) == 0 {
                steps.extend(boundary::between(&mut self.stepper, &mut self.random, state, &steps));
            }
            self.work += steps.len() as u64 + 1;
            steps.retain(|step| !self.is_misuse(step));
            moves.extend(steps.drain(..).map(|step| Move { from, step }));
        }
        moves
    }

    /// Those of a test and a correct system that does nothing needless.
    pub fn correct_moves(&mut self, states: &[State]) -> Vec<Move> {
        let (machine, mut moves) = (self.stepper.machine, self.moves(states, None));
        let model = machine.model;
        moves.retain(|Move { from, step }| {
            let from = &states[*from];
            let is_idle = step.next == *from
                || (machine.is_idle(from)
                    && machine.data(&step.next) == machine.data(from)
                    && machine.position(&step.next).is_empty()
                    && !step.marks.iter().any(|&it| model.is_in_script(it)));
            model.violation_in(&step.marks).is_none()
                && !self.dead_ends.contains(&step.next)
                && (!is_idle || self.gain(step) > 0)
        });
        moves
    }

    /// Boundaries come second to all else.
    pub fn worth(&self, mark: MarkId) -> usize {
        match self.stepper.machine.model[mark].kind {
            _ if !self.wanted[mark.index()] => 0,
            MarkKind::Boundary(_) => 1,
            _ => 16,
        }
    }

    fn gain(&self, step: &Step) -> usize {
        step.marks.iter().map(|&mark| self.worth(mark)).sum()
    }

    /// The index of the move to make. There is at least one.
    pub fn choose(&mut self, moves: &[Move]) -> usize {
        let is_open = |it: &Move| !it.step.marks.iter().any(|mark| self.shunned.contains(mark));
        let has_open = moves.iter().any(is_open);
        let mut open: Vec<_> =
            (0..moves.len()).filter(|&at| !has_open || is_open(&moves[at])).collect();
        if let [only] = open[..] {
            self.route.remove(&moves[only].step.next);
            return only;
        }
        if self.lingers {
            let mut known = HashMap::new();
            let waits = |at: &usize| {
                *known
                    .entry(&moves[*at].step.marks)
                    .or_insert_with(|| self.leaves_waiting(&moves[*at].step))
            };
            open = Some(Vec::from_iter(open.iter().copied().filter(waits)))
                .filter(|it| !it.is_empty())
                .unwrap_or(open);
        }
        let gains: Vec<_> = moves.iter().map(|it| self.gain(&it.step)).collect();
        if open.iter().any(|&at| gains[at] > 0) {
            open.retain(|&at| gains[at] > 0);
            self.route.clear();
            self.rest = (0, 0);
        } else if let Some(at) = self.on_route(moves, &open) {
            return at;
        }
        self.by_taste(moves, open)
    }

    fn leaves_waiting(&mut self, step: &Step) -> bool {
        let (machine, mut returns) = (self.stepper.machine, Vec::new());
        if machine.model[step.operation].actor().is_some() {
            self.stepper.steps_of(machine.model.return_from(None), &step.next, &mut returns);
        }
        returns.iter().any(|it| !machine.is_idle(&it.next))
    }

    fn on_route(&mut self, moves: &[Move], open: &[usize]) -> Option<usize> {
        let next = |route: &mut HashSet<State>| {
            open.iter().copied().find(|&at| route.remove(&moves[at].step.next))
        };
        if let Some(at) = next(&mut self.route) {
            return Some(at);
        } else if self.rest.0 > 0 || !self.wanted.contains(&true) {
            self.rest.0 = self.rest.0.saturating_sub(1);
            return None;
        }
        let rest = (self.rest.1 * 2 + 1).min(LONGEST_REST);
        let found = self.look_ahead(open.iter().map(|&at| &moves[at].step), GLANCE);
        self.rest = if found { (0, 0) } else { (rest, rest) };
        next(&mut self.route)
    }

    /// Searches on from these steps for a wanted mark, and keeps the way there. Unless the search is
    /// to be `work` long, it follows only one of the steps of a call that hit the same marks.
    pub fn look_ahead<'s>(&mut self, steps: impl Iterator<Item = &'s Step>, work: u64) -> bool {
        let (mut parents, mut queue) = (HashMap::<State, Option<State>>::new(), VecDeque::new());
        let mut add = |steps: &mut dyn Iterator<Item = &Step>,
                       parent: Option<&State>,
                       queue: &mut VecDeque<_>| {
            let mut kinds = HashSet::new();
            for step in steps {
                if (work > GLANCE || kinds.insert((step.operation, &step.marks)))
                    && !parents.contains_key(&step.next)
                {
                    parents.insert(step.next.clone(), parent.cloned());
                    queue.push_back(step.next.clone());
                }
            }
        };
        add(&mut steps.collect::<Vec<_>>().into_iter(), None, &mut queue);
        let last = self.work + work;
        self.route.clear();
        while let Some(state) = queue.pop_front().filter(|_| self.work < last) {
            let moves = self.correct_moves(std::slice::from_ref(&state));
            if moves.iter().any(|it| self.gain(&it.step) > 0) {
                self.route
                    .extend(std::iter::successors(Some(state), |state| parents[state].clone()));
                return true;
            }
            // A new cycle is for a new test.
            if work > GLANCE || !self.stepper.machine.is_idle(&state) {
                add(&mut moves.iter().map(|it| &it.step), Some(&state), &mut queue);
            }
        }
        false
    }

    /// Draws an operation, then a sort of answer, then a set of consequences, then any such move.
    fn by_taste(&mut self, moves: &[Move], mut open: Vec<usize>) -> usize {
        let machine = self.stepper.machine;
        for level in 0..3 {
            let kind = |&at: &usize| {
                let step = &moves[at].step;
                let is_answer = level > 0 && machine.model[step.operation].actor().is_some();
                let sort: Vec<_> = if is_answer {
                    machine.results(step).iter().map(sort_of).collect()
                } else {
                    Vec::new()
                };
                FxBuildHasher.hash_one((
                    step.operation,
                    level,
                    sort,
                    (level == 2).then_some(&step.marks),
                ))
            };
            let kinds: Vec<_> = open.iter().map(kind).collect();
            let mut distinct = Vec::<(u64, f64)>::new();
            for &kind in &kinds {
                if distinct.iter().all(|it| it.0 != kind) {
                    let draw = || self.random.f64().powi(self.sharpness).max(f64::MIN_POSITIVE);
                    distinct.push((kind, *self.taste.entry(kind).or_insert_with(draw)));
                }
            }
            let mut point = self.random.f64() * distinct.iter().map(|it| it.1).sum::<f64>();
            let drawn = distinct.iter().find(|(_, liking)| {
                point -= liking;
                point < 0.0
            });
            let drawn = drawn.unwrap_or(&distinct[0]).0;
            open = open.into_iter().zip(kinds).filter(|it| it.1 == drawn).map(|it| it.0).collect();
        }
        open[self.random.usize(..open.len())]
    }
}

/// Tells success from failure, and other such kinds of answer.
fn sort_of(answer: &Value) -> u32 {
    match answer {
        Value::Bool(truth) => (*truth).into(),
        Value::Member(_, index) | Value::Variant(index, _) => *index,
        _ => 0,
    }
}
