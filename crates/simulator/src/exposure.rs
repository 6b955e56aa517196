//! Finds a deviation that breaks a requirement, by holding each against the model in random walks.

use std::collections::BTreeSet;

use fastrand::Rng;
use reqwright_engine::{Machine, Settings, State, Step, Stepper};
use reqwright_model::{
    Call, Environment, Implementation, MarkKind, Model, OperationKind, Refinement, RequirementId,
    RequirementKind, Value,
};

use crate::moves::{Moves, is_violation, next_states};
use crate::{Deviation, DeviationKind, Simulator, deviations, initial_states, pick_step};

const WALKS: usize = 100;
const WALK_CALLS: usize = 60;
/// How many steps all the walks of one deviation may take, and those of all deviations.
const MOST_STEPS: usize = 3_000;
const MOST_STEPS_IN_ALL: usize = 300_000;
/// How many of those a step counts as when it runs scenarios.
const SCRIPTED_COST: usize = 20;

/// The first deviation that is seen to depart from the model, at a place that is traced to the
/// requirement, or else by breaking an invariant or a check that is.
pub fn deviation_that_breaks<'m>(
    machine: &'m Machine<'m>,
    settings: &Settings,
    requirement: RequirementId,
) -> Option<Deviation> {
    let model = machine.model;
    let mut candidates = deviations(model, machine.sizes());
    let is_traced = |it: &Deviation| is_broken(model, requirement, &it.requirements);
    let violations = model.mark_ids().filter(|&mark| model[mark].kind == MarkKind::Violation);
    let checked = violations
        .flat_map(|mark| model.enclosing(mark))
        .flat_map(|it| model[it].kind.requirements());
    let claimed = model.invariants.iter().flat_map(|claim| &claim.requirements);
    let is_asserted =
        is_broken(model, requirement, &Vec::from_iter(checked.chain(claimed).copied()));
    let is_mere_answer = |it: &Deviation| {
        matches!(it.kind, DeviationKind::WrongResult(_) | DeviationKind::NoRefusal(_))
    };
    candidates.retain(|it| is_traced(it) || (is_asserted && !is_mere_answer(it)));
    candidates.sort_by_cached_key(|it| (!is_traced(it), it.requirements.len(), it.kind));
    let (initial, mut steps_left) = (initial_states(machine, &[]).0, MOST_STEPS_IN_ALL);
    candidates.into_iter().find(|deviation| {
        if steps_left == 0 {
            return false;
        }
        let changed = deviation.apply(model, machine.sizes());
        let changed = Machine::new(&changed, settings);
        let mut system = Simulator::new(&changed, Some(deviation.clone()), 0);
        let mut tester = Tester::new(machine);
        let is_found = (0..WALKS).any(|_| {
            if tester.steps >= MOST_STEPS {
                return false;
            }
            let Some(mut broken) = tester.walk(&initial, &mut system, &mut changed.stepper())
            else {
                return false;
            };
            broken.extend(&deviation.requirements);
            is_broken(model, requirement, &broken)
        });
        steps_left = steps_left
            .saturating_sub(tester.steps * if model.is_scripted() { SCRIPTED_COST } else { 1 });
        is_found
    })
}

/// Whether it fails when these do.
fn is_broken(model: &Model, requirement: RequirementId, broken: &[RequirementId]) -> bool {
    fn fails(model: &Model, parts: &Refinement, broken: &[RequirementId]) -> bool {
        match parts {
            Refinement::Part(part) => is_broken(model, *part, broken),
            Refinement::All(parts) => parts.iter().any(|part| fails(model, part, broken)),
            Refinement::Any(parts) => parts.iter().all(|part| fails(model, part, broken)),
        }
    }
    broken.contains(&requirement)
        || matches!(&model[requirement].kind,
            RequirementKind::Goal(Some(parts)) if fails(model, parts, broken))
}

struct Tester<'m> {
    machine: &'m Machine<'m>,
    moves: Moves<'m>,
    exact: Stepper<'m>,
    random: Rng,
    /// Empty once the system has departed from the model.
    states: Vec<State>,
    /// The requirements of the invariants and checks that this walk has broken.
    broken: BTreeSet<RequirementId>,
    steps: usize,
}

impl<'m> Tester<'m> {
    fn new(machine: &'m Machine<'m>) -> Self {
        let (moves, exact) = (Moves::new(machine, 0), machine.stepper());
        let (states, broken) = Default::default();
        Tester { machine, moves, exact, random: Rng::with_seed(0), states, broken, steps: 0 }
    }

    /// If the system departs from the model, the requirements that it has been seen to break.
    fn walk(
        &mut self,
        initial: &[State],
        system: &mut Simulator,
        of_system: &mut Stepper,
    ) -> Option<Vec<RequirementId>> {
        // The first have the smallest values, whose limits a short walk can reach.
        let at = (initial.len() as f64 + 1.0).powf(self.random.f64()) as usize - 1;
        let (machine, start) = (self.machine, initial.get(at)?);
        let given = system.settable().iter().map(|&id| Some((id, machine.value(start, id)?)));
        let given: Vec<_> = given.collect::<Option<_>>()?;
        let fits = |state: &&State| crate::start::has_values(machine, state, &given);
        self.states = initial.iter().filter(fits).cloned().collect();
        self.broken.clear();
        system.reset(&given, self).ok()?;
        for _ in 0..WALK_CALLS {
            let call = self.next_call().filter(|_| self.steps < MOST_STEPS)?;
            self.call(&call, system)?;
            // A test ends at the first wrong answer, and so never sees what that call has broken.
            if self.states.is_empty() {
                return Some(self.broken.iter().copied().collect());
            }
            let mut claims = Vec::new();
            of_system.broken_invariants(system.states.first()?, &mut claims);
            self.broken.extend(claims.iter().flat_map(|claim| &claim.requirements));
        }
        None
    }

    fn next_call(&mut self) -> Option<Call> {
        let mut steps = self.moves.all(&self.states[..1]).ok()?;
        let model = self.machine.model;
        steps.retain(|step| model[step.operation].is_by_test() && !is_violation(model, step));
        Some(self.machine.call(pick_step(&steps, &mut self.random)?))
    }

    /// `None` if the walk cannot be judged from here on.
    fn call(&mut self, call: &Call, system: &mut Simulator) -> Option<()> {
        let (machine, model) = (self.machine, self.machine.model);
        let mut steps = Vec::new();
        for state in &self.states {
            let before = steps.len();
            if self.exact.steps_for(call, &[], state, &mut steps).is_some() || steps.len() == before
            {
                return None;
            }
        }
        let opens = steps.iter().any(|step| machine.is_open(&step.next));
        self.advance(steps.clone());
        let Ok(results) = system.call(call, self) else {
            self.states.clear();
            return Some(());
        };
        let agrees = |step: &Step| machine.results(step).into_iter().map(Some).eq(results.clone());
        if !opens {
            steps.retain(agrees);
        } else {
            let is_right_at_once = steps.iter().any(agrees);
            steps = self.moves.all(&self.states).ok()?;
            steps.retain(|step| match model[step.operation].kind {
                OperationKind::Return(of) => of.map_or(is_right_at_once, |_| agrees(step)),
                _ => false,
            });
        }
        self.advance(steps);
        Some(())
    }

    fn advance(&mut self, steps: Vec<Step>) {
        let model = self.machine.model;
        self.steps += 1;
        self.states = next_states(steps.iter().filter(|step| !is_violation(model, step)));
        if self.states.is_empty() {
            let marks = steps.iter().flat_map(|step| step.marks.iter().copied());
            let violations = marks.filter(|&mark| model[mark].kind == MarkKind::Violation);
            let around = violations.flat_map(|mark| model.enclosing(mark));
            self.broken.extend(around.flat_map(|mark| model[mark].kind.requirements()));
        }
    }
}

impl Environment for Tester<'_> {
    fn answer(&mut self, call: &Call) -> Option<Vec<Value>> {
        let steps = self.moves.of_call(call, &[], &self.states).unwrap_or_default();
        let answer = pick_step(&steps, &mut self.random).map(|step| self.machine.results(step));
        let steps = answer.as_ref().and_then(|it| self.moves.of_call(call, it, &self.states).ok());
        self.advance(steps.unwrap_or_default());
        answer.filter(|_| !self.states.is_empty())
    }
}
