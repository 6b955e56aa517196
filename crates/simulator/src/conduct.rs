//! What a correct system does next while a call is open.
//!
//! It delivers what is owed as soon as it can, and makes a request or a signal that no scenario
//! expects only to get past a violation. Among its choices it avoids those from which the test can
//! force a violation, as far as a bounded search shows.

use std::collections::{HashMap, HashSet, VecDeque};

use fastrand::Rng;
use reqwright_engine::{Machine, State, Step, Stepper};
use reqwright_model::{Interaction, MarkId, MarkKind, Model, Stmt};

use crate::moves::{by_call, is_violation};

/// How many new states are expanded to judge one choice, and how many steps ahead.
const MOST_EXPANSIONS: usize = 48;
const MOST_DEPTH: u32 = 16;
const BREADTH: u64 = 4;
/// How many states are searched for a way past a violation.
const MOST_DETOUR: usize = 4096;
const MOST_REMEMBERED: usize = 1 << 18;
/// After so many steps in one call, what is owed no longer comes before returning.
const MOST_EAGER: usize = 100_000;

#[derive(Clone, Copy)]
enum Outlook {
    /// A violation can be forced.
    Doomed,
    /// None can be forced in so many steps.
    SafeFor(u32),
}

pub struct Conduct<'m> {
    model: &'m Model,
    glance: Stepper<'m>,
    /// The marks of the steps that have a deadline.
    owed: HashSet<MarkId>,
    can_violate: bool,
    outlooks: HashMap<State, Outlook>,
    expansions_left: usize,
    /// The states that the open call has passed.
    passed: HashSet<State>,
}

impl<'m> Conduct<'m> {
    pub fn new(machine: &'m Machine<'m>) -> Self {
        let model = machine.model;
        Conduct {
            model,
            glance: machine.stepper().sampling(BREADTH).in_one_order(),
            owed: owed_marks(model),
            can_violate: model.ties_steps_to_ticks()
                || model.marks.iter().any(|mark| mark.kind == MarkKind::Violation),
            outlooks: HashMap::new(),
            expansions_left: 0,
            passed: HashSet::new(),
        }
    }

    pub fn begin_call(&mut self) {
        self.passed.clear();
        if self.outlooks.len() > MOST_REMEMBERED {
            self.outlooks.clear();
        }
    }

    /// One of the ways of a call that the test has made, or of an answer that it has given.
    pub fn outcome<'s>(&mut self, steps: &'s [Step], random: &mut Rng) -> Option<&'s Step> {
        let mut order: Vec<_> = steps.iter().collect();
        random.shuffle(&mut order);
        // A branch with few outcomes gets the same chance as one with many.
        order.splice(0..0, crate::pick_step(steps, random));
        let sound = (steps.len() > 1).then(|| order.iter().find(|step| self.is_sound(&[step])));
        let lawful = order.iter().find(|step| !is_violation(self.model, step));
        sound.flatten().or(lawful).or(order.first()).copied()
    }

    /// A step that stands for the system's next request, signal or return.
    pub fn next<'s>(
        &mut self,
        states: &[State],
        steps: &'s [Step],
        random: &mut Rng,
    ) -> Option<&'s Step> {
        self.passed.extend(states.iter().cloned());
        let mut options = by_call(steps);
        random.shuffle(&mut options);
        let (mut wanted, mut free): (Vec<_>, Vec<_>) =
            options.into_iter().partition(|ways| self.is_wanted(ways));
        free.retain(|ways| ways.iter().any(|step| !self.passed.contains(&step.next)));
        let returns_early = random.bool();
        wanted.sort_by_key(|ways| self.model[ways[0].operation].is_return() != returns_early);
        if wanted.iter().any(|ways| self.is_pressing(ways)) {
            wanted.retain(|ways| self.is_pressing(ways));
        }
        if let ([only], []) = (&wanted[..], &free[..]) {
            return self.outcome_among(only, random);
        }
        let sound = wanted.iter().find(|ways| self.is_sound(ways));
        let is_lawful = |ways: &&Vec<&Step>| ways.iter().any(|it| !is_violation(self.model, it));
        let lawful = wanted.iter().find(is_lawful);
        let chosen = sound.or_else(|| self.detour(&free)).or(lawful).or(wanted.first());
        self.outcome_among(chosen?, random)
    }

    /// The results of a return are the system's choice, and those of a request are not.
    fn outcome_among<'s>(&mut self, ways: &[&'s Step], random: &mut Rng) -> Option<&'s Step> {
        if !self.model[ways[0].operation].is_return() {
            return Some(ways[0]);
        }
        let steps: Vec<_> = ways.iter().map(|&step| step.clone()).collect();
        let chosen = self.outcome(&steps, random)?;
        ways.iter().copied().find(|&step| step == chosen)
    }

    /// Whether it is a return, or something that a scenario expects.
    fn is_wanted(&self, ways: &[&Step]) -> bool {
        let expected = MarkKind::Step(ways[0].operation);
        self.model[ways[0].operation].is_return()
            || ways.iter().flat_map(|step| &step.marks).any(|&it| self.model[it].kind == expected)
    }

    fn is_pressing(&self, ways: &[&Step]) -> bool {
        let pays = |step: &&Step| {
            step.marks.iter().any(|mark| self.owed.contains(mark))
                && !is_violation(self.model, step)
                && !self.passed.contains(&step.next)
        };
        self.passed.len() < MOST_EAGER && ways.iter().any(pays)
    }

    /// The first of the fewest unexpected steps after which a wanted one is sound.
    fn detour<'o, 's>(&mut self, free: &'o [Vec<&'s Step>]) -> Option<&'o Vec<&'s Step>> {
        let model = self.model;
        let firsts =
            free.iter().flat_map(|ways| ways.iter().map(move |&step| (ways, step.clone())));
        let (mut queue, mut seen) = (VecDeque::from_iter(firsts), self.passed.clone());
        while let Some((first, step)) = queue.pop_front() {
            if is_violation(model, &step) || !seen.insert(step.next.clone()) {
                continue;
            }
            let steps = self.steps_from(&step.next);
            for ways in by_call(&steps) {
                if !self.is_wanted(&ways) {
                    let room = MOST_DETOUR.saturating_sub(seen.len() - self.passed.len());
                    queue.extend(ways.into_iter().take(room).map(|step| (first, step.clone())));
                } else if self.is_sound(&ways) {
                    return Some(first);
                }
            }
            if seen.len() > self.passed.len() + MOST_DETOUR {
                break;
            }
        }
        None
    }

    fn steps_from(&mut self, state: &State) -> Vec<Step> {
        let mut steps = Vec::new();
        self.glance.steps(state, &mut steps);
        steps
    }

    /// Whether no violation is known to be forced after the call that these steps make.
    fn is_sound(&mut self, ways: &[&Step]) -> bool {
        self.expansions_left = MOST_EXPANSIONS;
        !self.can_violate || (0..=MOST_DEPTH).all(|depth| !self.is_forced(ways, depth))
    }

    /// The test picks the answer to a request, and the system picks all else.
    fn is_forced(&mut self, ways: &[&Step], depth: u32) -> bool {
        let is_asked = self.model[ways[0].operation].actor().is_some();
        let by_answer = crate::moves::grouped(ways, |step| is_asked.then(|| step.results()));
        by_answer.iter().any(|steps| {
            steps.iter().all(|it| is_violation(self.model, it) || self.is_doomed(&it.next, depth))
        })
    }

    fn is_doomed(&mut self, state: &State, depth: u32) -> bool {
        match self.outlooks.get(state) {
            Some(Outlook::Doomed) => return true,
            Some(&Outlook::SafeFor(steps)) if steps >= depth => return false,
            _ if depth == 0 || self.expansions_left == 0 => return false,
            _ => self.expansions_left -= 1,
        }
        let (model, steps) = (self.model, self.steps_from(state));
        let is_open = self.glance.machine.is_open(state);
        // A step that changes nothing is no way out.
        let mut options = by_call(&steps).into_iter().filter(|ways| {
            model[ways[0].operation].is_by_test() != is_open
                && ways.iter().any(|step| step.next != *state || is_violation(model, step))
        });
        let is_doomed = match is_open {
            true => options.all(|ways| self.is_forced(&ways, depth - 1)),
            false => options.any(|ways| self.is_forced(&ways, depth - 1)),
        };
        if is_doomed {
            self.outlooks.insert(state.clone(), Outlook::Doomed);
        } else if self.expansions_left > 0 {
            self.outlooks.insert(state.clone(), Outlook::SafeFor(depth));
        }
        is_doomed
    }
}

fn owed_marks(model: &Model) -> HashSet<MarkId> {
    let bodies = model.scenarios.iter().map(|it| &it.body);
    let all = bodies.chain(model.operations.iter().map(|it| &it.body)).flat_map(Stmt::descendants);
    let owed = all.filter(|it| matches!(it.as_interaction(), Some(Interaction::Owed { .. })));
    let mut pending: Vec<_> = owed.collect();
    let (mut marks, mut episodes) = (HashSet::new(), HashSet::new());
    while let Some(body) = pending.pop() {
        for interaction in body.descendants().filter_map(Stmt::as_interaction) {
            match interaction {
                Interaction::Episode { scenario, .. } if episodes.insert(*scenario) => {
                    pending.push(&model[*scenario].body);
                }
                Interaction::Step(pattern)
                | Interaction::Never { until: pattern, .. }
                | Interaction::Interrupt { trigger: pattern, .. } => {
                    marks.insert(pattern.mark);
                }
                _ => {}
            }
        }
    }
    marks
}
