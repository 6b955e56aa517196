//! A route to each mark of a model, or the reason that there is none.

use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::time::Instant;

use hashbrown::HashMap;
use reqwright_engine::{Exploration, Finding, Limit, Machine, State, Step, Trouble};
use reqwright_model::{MarkId, MarkKind, Model, VarId};

use crate::rehearsal::{Rehearsal, rehearse};
use crate::wander::shorten;
use crate::{BREADTH, Bounds, Route, Tree, Wanderer, boundary, search};

/// Once every mark has a route, the search for better ones ends at this many steps.
const POLISH_TRANSITIONS: u64 = 200_000;
const DIVE_TRANSITIONS: u64 = 1_000_000;
/// A search for nothing but parts of conditions and boundaries ends at this many steps.
const DETAIL_TRANSITIONS: u64 = 30_000;
const DIVE_DEPTHS: [usize; 6] = [50, 50, 200, 200, 200, 2_000];
const FULL_BREADTH: u64 = 1 << 24;
const MAX_DONORS: usize = 4;

#[derive(Clone, Debug)]
pub enum Reach {
    Found {
        /// Its last step hits the mark. It has no steps for a mark of the initialisation, or in a
        /// scripted model.
        route: Route,
        /// Whether the last call hits the mark whatever the implementation chooses.
        forced: bool,
        /// Whether every assignment under the mark changes its variable in the last step.
        effective: bool,
    },
    /// Every reachable state has been tried.
    Infeasible,
    Unknown(Limit),
}

pub struct Survey {
    pub initial: Vec<(State, Vec<MarkId>)>,
    /// Why there may be more initial states.
    pub initial_doubt: Option<Trouble>,
    /// The state variables that can influence a result.
    pub visible: BTreeSet<VarId>,
    reach: Vec<Option<Reach>>,
    /// Whether a search has taken every step from every reachable state.
    has_seen_all: bool,
    /// For each variable, a few reachable states that give it different values.
    donors: HashMap<VarId, Vec<State>>,
    /// For a scripted model: runs that together hit each mark that was found.
    pub(crate) rehearsals: Vec<Rehearsal>,
    /// The marks that types and conditions rule out, whatever the reachable states are.
    pub impossible: BTreeSet<MarkId>,
}

impl Survey {
    /// `explored` saves searching for marks that are known to be out of reach.
    pub fn new(
        machine: &Machine,
        explored: &Exploration,
        bounds: Bounds,
        progress: &mut dyn FnMut(usize),
    ) -> Survey {
        let model = machine.model;
        let mut initial = Vec::new();
        let initial_doubt = machine.stepper().initial(&mut initial);
        let mut reach = vec![None; model.marks.len()];
        for (state, marks) in initial.iter().rev() {
            let route = Route { start: state.clone(), steps: Vec::new() };
            for mark in marks {
                reach[mark.index()] =
                    Some(Reach::Found { route: route.clone(), forced: false, effective: false });
            }
        }
        let was_reached = |mark: MarkId| {
            let is_noted = |&id: &MarkId| {
                !matches!(model[id].kind, MarkKind::Write(_)) && !model.is_detail(id)
            };
            explored.reached[model.enclosing(mark).find(is_noted).unwrap_or(mark).index()]
        };
        let impossible = &machine.impossible_marks() | &machine.idle_probes();
        for mark in model.mark_ids() {
            let settled = match &initial_doubt {
                _ if impossible.contains(&mark) || model[mark].kind == MarkKind::Violation => {
                    Reach::Infeasible
                }
                _ if explored.limits.is_empty() && !was_reached(mark) => Reach::Infeasible,
                _ if !model[mark].is_initial() => continue,
                Some(doubt) => Reach::Unknown(Limit::Trouble(doubt.clone())),
                None => Reach::Infeasible,
            };
            reach[mark.index()].get_or_insert(settled);
        }
        let mut survey = Survey {
            initial,
            initial_doubt,
            visible: model.visible_variables(),
            reach,
            has_seen_all: false,
            donors: HashMap::new(),
            rehearsals: Vec::new(),
            impossible,
        };
        let ending = match model.is_scripted() {
            true => Some(survey.rehearse(machine, bounds, progress)),
            false => survey.search(machine, explored, &was_reached, bounds, progress),
        };
        let ending = ending.or(survey.initial_doubt.clone().map(Limit::Trouble));
        let rest = ending.map_or(Reach::Infeasible, Reach::Unknown);
        for (mark, reach) in model.mark_ids().zip(&mut survey.reach) {
            let was_given_up = model.is_detail(mark) && !survey.has_seen_all;
            reach.get_or_insert_with(|| match rest {
                Reach::Infeasible if was_given_up => Reach::Unknown(Limit::Effort),
                _ => rest.clone(),
            });
        }
        survey
    }

    /// Gives the limit that leaves the other marks unknown.
    fn rehearse(
        &mut self,
        machine: &Machine,
        bounds: Bounds,
        progress: &mut dyn FnMut(usize),
    ) -> Limit {
        let (model, starts): (_, Vec<_>) = (machine.model, self.starts().collect());
        let mut has_effect = vec![false; model.marks.len()];
        let wanted = self.reach.iter().map(Option::is_none).collect();
        let mut note = |from: &State, step: &Step| {
            self.note_donor(machine, from, step);
            for &mark in &step.marks {
                has_effect[mark.index()] =
                    has_effect[mark.index()] || is_effective(machine, from, step, mark);
            }
        };
        self.rehearsals = rehearse(machine, &starts, wanted, bounds, &mut note, progress);
        let avoidable = model.avoidable_marks();
        for run in &self.rehearsals {
            for &(_, mark) in &run.marks {
                self.reach[mark.index()].get_or_insert_with(|| Reach::Found {
                    route: Route { start: run.route.start.clone(), steps: Vec::new() },
                    forced: !avoidable.contains(&mark),
                    effective: has_effect[mark.index()],
                });
            }
        }
        Limit::Effort
    }

    /// Gives the limit that leaves the other marks unknown, if there is one.
    fn search(
        &mut self,
        machine: &Machine,
        explored: &Exploration,
        was_reached: &dyn Fn(MarkId) -> bool,
        bounds: Bounds,
        progress: &mut dyn FnMut(usize),
    ) -> Option<Limit> {
        let model = machine.model;

        // Where the explorer ran out of room, a search that goes the same way is of no use.
        let is_roomy = explored.limits.iter().all(|limit| matches!(limit, Limit::Trouble(_)));
        let promising: Vec<_> = model
            .mark_ids()
            .map(|it| !model.is_detail(it) && (is_roomy || was_reached(it)))
            .collect();
        let is_missing = |survey: &Survey| {
            survey.reach.iter().zip(&promising).any(|(reach, &hope)| hope && reach.is_none())
        };
        let mut ending = self.look(machine, BREADTH, bounds, &promising, progress);
        let was_sampled = ending.is_some() || self.initial.len() > BREADTH as usize;
        if was_sampled && is_missing(self) {
            self.dive(machine, bounds, progress);
        }
        if was_sampled && is_missing(self) {
            ending = self.look(machine, FULL_BREADTH, bounds, &promising, progress);
        } else if !is_roomy || (!self.has_seen_all && self.lacks_details(machine.model)) {
            self.close_in(machine);
            self.dive(machine, bounds, progress);
        }
        self.close_in(machine);
        ending.or(explored.limits.last().filter(|_| !is_roomy).cloned())
    }

    fn lacks_details(&self, model: &Model) -> bool {
        model.mark_ids().any(|mark| model.is_detail(mark) && self.reach[mark.index()].is_none())
    }

    /// Looks for the boundaries that are missing beside the routes that end in their operations.
    fn close_in(&mut self, machine: &Machine) {
        let (model, mut stepper) = (machine.model, machine.stepper().sampling(BREADTH));
        let mut tried = Vec::new();
        for mark in model.mark_ids() {
            let is_missing = |other: MarkId| {
                matches!(model[other].kind, MarkKind::Boundary(_))
                    && model[other].operation == model[mark].operation
                    && self.reach[other.index()].is_none()
            };
            let Some(Reach::Found { route, .. }) = &self.reach[mark.index()] else { continue };
            if !model.probes.iter().any(|it| is_missing(it.mark)) || tried.contains(&route.steps) {
                continue;
            }
            tried.push(route.steps.clone());
            for route in boundary::beside(&mut stepper, route) {
                let Some(last) = route.steps.last() else { continue };
                let (from, mut siblings) = (route.state_after(route.steps.len() - 1), Vec::new());
                stepper.steps_like(last, from, &mut siblings);
                for &hit in &last.marks {
                    if self.reach[hit.index()].is_none() {
                        self.offer(machine, hit, (from, last), &siblings, || route.clone());
                    }
                }
            }
        }
    }

    /// A fault in the model that the search for tests has come upon.
    pub fn finding(&self, machine: &Machine) -> Option<Finding> {
        let run = self.rehearsals.last()?;
        let finding = Finding::of_trouble(machine.model, None, run.fault.as_ref()?);
        Some(Finding {
            steps: run.route.steps.clone(),
            state: Some(run.route.end().clone()),
            ..finding
        })
    }

    pub fn reach(&self, mark: MarkId) -> &Reach {
        self.reach[mark.index()].as_ref().expect("the survey has settled every mark")
    }

    pub fn route(&self, mark: MarkId) -> Option<&Route> {
        match self.reach(mark) {
            Reach::Found { route, .. } => Some(route),
            _ => None,
        }
    }

    pub fn starts(&self) -> impl Iterator<Item = State> + use<'_> {
        self.initial.iter().map(|(state, _)| state.clone())
    }

    /// States like `state`, but for another value of one variable.
    pub fn rivals(&self, machine: &Machine, state: &State, variable: VarId) -> Vec<State> {
        let donors = self.donors.get(&variable).into_iter().flatten();
        let donors = donors.filter(|donor| !machine.agree(donor, state, variable));
        donors.map(|donor| machine.with_value_from(state, donor, variable)).collect()
    }

    /// Searches until no mark is left to improve on, and gives the limit that ended it, if any did.
    fn look(
        &mut self,
        machine: &Machine,
        breadth: u64,
        bounds: Bounds,
        promising: &[bool],
        progress: &mut dyn FnMut(usize),
    ) -> Option<Limit> {
        let (count, half) = (self.initial.len(), breadth as usize / 2);
        let at_an_end = |&(at, _): &(usize, State)| at < half || at + half >= count;
        let starts: Vec<_> =
            self.starts().enumerate().filter(at_an_end).map(|(_, state)| state).collect();
        let mut is_open: Vec<_> = self.reach.iter().map(Option::is_none).collect();
        let mut missing =
            is_open.iter().zip(promising).filter(|(open, hope)| **open && **hope).count();
        let (mut open, mut transitions) = (is_open.iter().filter(|&&open| open).count(), 0);
        let visit = |tree: &Tree, node: usize, steps: &mut Vec<Step>| {
            progress(missing);
            for step in steps.iter() {
                for &mark in &step.marks {
                    if !is_open[mark.index()] {
                        continue;
                    }
                    missing -=
                        usize::from(promising[mark.index()] && self.reach[mark.index()].is_none());
                    if self.offer(machine, mark, (tree.state(node), step), steps, || {
                        tree.route(node).then(step)
                    }) {
                        is_open[mark.index()] = false;
                        open -= 1;
                    }
                }
            }
            transitions += steps.len() as u64;
            let is_detail = |mark: MarkId| !is_open[mark.index()] || machine.model.is_detail(mark);
            let done = open == 0
                || (missing == 0 && transitions > POLISH_TRANSITIONS)
                || (transitions > DETAIL_TRANSITIONS && machine.model.mark_ids().all(is_detail));
            if done { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let has_all_starts = starts.len() == count;
        let ending = search(&mut machine.stepper().sampling(breadth), starts, bounds, visit).err();
        self.has_seen_all |= has_all_starts && matches!(ending, Some(None));
        ending.flatten()
    }

    /// Keeps the route to a step if it is the best yet for the mark, and says whether none can be
    /// better. `siblings` are the steps from the same state.
    fn offer(
        &mut self,
        machine: &Machine,
        mark: MarkId,
        (from, step): (&State, &Step),
        siblings: &[Step],
        route: impl FnOnce() -> Route,
    ) -> bool {
        self.note_donor(machine, from, step);
        let forced =
            siblings.iter().all(|other| !other.same_call(step) || other.marks.contains(&mark));
        let effective = is_effective(machine, from, step, mark);
        let reach = &mut self.reach[mark.index()];
        let best = match reach {
            Some(Reach::Found { forced, effective, .. }) => Some((*effective, *forced)),
            _ => None,
        };
        if best < Some((effective, forced)) {
            *reach = Some(Reach::Found { route: route(), forced, effective });
        }
        forced && effective
    }

    /// Walks the model at random, for marks that lie deeper than a breadth-first search gets.
    fn dive(&mut self, machine: &Machine, bounds: Bounds, progress: &mut dyn FnMut(usize)) {
        let (mut wanderer, mut stepper) =
            (Wanderer::new(machine, 0), machine.stepper().sampling(BREADTH));
        let (mut transitions, began) = (0, Instant::now());
        for depth in
            DIVE_DEPTHS.map(|depth| depth.min(bounds.max_states as usize)).into_iter().cycle()
        {
            let missing = machine.model.mark_ids().filter(|it| self.reach[it.index()].is_none());
            let are_details = missing.clone().all(|mark| machine.model.is_detail(mark));
            let most = if are_details { DETAIL_TRANSITIONS } else { DIVE_TRANSITIONS };
            let goes_on = |transitions| transitions < most && began.elapsed() < bounds.max_time;
            let missing = missing.count();
            let start = wanderer
                .random
                .choice(&self.initial)
                .filter(|_| missing > 0 && goes_on(transitions));
            let Some((start, _)) = start else { return };
            let mut route = Route { start: start.clone(), steps: Vec::new() };
            progress(missing);
            wanderer.change_taste();
            while route.steps.len() < depth && goes_on(transitions) {
                let state = route.end().clone();
                let steps = wanderer.options(&state);
                transitions += steps.len() as u64 + 1;
                for step in &steps {
                    for &mark in &step.marks {
                        if self.reach[mark.index()].is_none() {
                            let effective = is_effective(machine, &state, step, mark);
                            let wanted = |from: &State, step: &Step| {
                                step.marks.contains(&mark)
                                    && (!effective || is_effective(machine, from, step, mark))
                            };
                            let short = || shorten(&mut stepper, route.clone().then(step), wanted);
                            self.offer(machine, mark, (&state, step), &steps, short);
                        }
                    }
                }
                let Some(step) = wanderer.choose(&state, &steps, |step| step.next != state) else {
                    break;
                };
                route.steps.push(step.clone());
            }
        }
    }

    fn note_donor(&mut self, machine: &Machine, before: &State, step: &Step) {
        let written = step.marks.iter().filter_map(|&mark| machine.model.state_write(mark));
        for variable in machine.model[step.operation].writes.iter().copied().chain(written) {
            let donors = self.donors.entry(variable).or_default();
            for state in [before, &step.next] {
                if donors.len() < MAX_DONORS
                    && donors.iter().all(|donor| !machine.agree(donor, state, variable))
                {
                    donors.push(state.clone());
                }
            }
        }
    }
}

/// Whether each assignment under `mark` that the step runs changes its variable.
pub fn is_effective(machine: &Machine, before: &State, step: &Step, mark: MarkId) -> bool {
    let model = machine.model;
    let is_idle = |&&inner: &&MarkId| {
        model.state_write(inner).is_some_and(|variable| machine.agree(before, &step.next, variable))
    };
    !step.marks.iter().filter(is_idle).any(|&inner| model.encloses(mark, inner))
}
