//! A route to each mark of a model, or the reason that there is none.

use std::ops::ControlFlow;

use hashbrown::HashMap;
use reqwright_engine::{Exploration, Limit, Machine, State, Step, Trouble};
use reqwright_model::{MarkId, MarkKind, VarId};

use crate::{BREADTH, Bounds, Route, Tree, search};

/// Once every mark has a route, the search for better ones ends at this many steps.
const POLISH_TRANSITIONS: u64 = 200_000;
const FULL_BREADTH: u64 = 1 << 24;
const MAX_DONORS: usize = 4;

#[derive(Clone, Debug)]
pub enum Reach {
    Found {
        /// Its last step hits the mark. It has no steps for a mark of the initialisation.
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
    reach: Vec<Option<Reach>>,
    /// For each variable, a few reachable states that give it different values.
    donors: HashMap<VarId, Vec<State>>,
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
        for mark in model.mark_ids() {
            let is_write = |&id: &MarkId| matches!(model[id].kind, MarkKind::Write(_));
            let place = model.enclosing(mark).find(|id| !is_write(id)).unwrap_or(mark);
            let settled = match &initial_doubt {
                _ if explored.limits.is_empty() && !explored.reached[place.index()] => {
                    Reach::Infeasible
                }
                _ if model[mark].operation.is_some() => continue,
                Some(doubt) => Reach::Unknown(Limit::Trouble(doubt.clone())),
                None => Reach::Infeasible,
            };
            reach[mark.index()].get_or_insert(settled);
        }
        let mut survey = Survey { initial, initial_doubt, reach, donors: HashMap::new() };

        let mut ending = survey.look(machine, BREADTH, bounds, progress);
        let was_sampled =
            matches!(ending, Some(Limit::Trouble(_))) || survey.initial.len() > BREADTH as usize;
        if was_sampled && survey.reach.iter().any(Option::is_none) {
            ending = survey.look(machine, FULL_BREADTH, bounds, progress);
        }
        let ending = ending.or(survey.initial_doubt.clone().map(Limit::Trouble));
        let rest = ending.map_or(Reach::Infeasible, Reach::Unknown);
        survey
            .reach
            .iter_mut()
            .filter(|reach| reach.is_none())
            .for_each(|reach| *reach = Some(rest.clone()));
        survey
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
        progress: &mut dyn FnMut(usize),
    ) -> Option<Limit> {
        let (count, half) = (self.initial.len(), breadth as usize / 2);
        let at_an_end = |&(at, _): &(usize, State)| at < half || at + half >= count;
        let starts: Vec<_> =
            self.starts().enumerate().filter(at_an_end).map(|(_, state)| state).collect();
        let mut is_open: Vec<_> = self.reach.iter().map(Option::is_none).collect();
        let mut missing = is_open.iter().filter(|&&open| open).count();
        let (mut open, mut transitions) = (missing, 0);
        let visit = |tree: &Tree, node: usize, steps: &mut Vec<Step>| {
            progress(missing);
            for step in steps.iter() {
                for &mark in &step.marks {
                    if !is_open[mark.index()] {
                        continue;
                    }
                    self.note_donor(machine, tree.state(node), step);
                    let forced = steps
                        .iter()
                        .all(|other| !other.same_call(step) || other.marks.contains(&mark));
                    let effective = is_effective(machine, tree.state(node), step, mark);
                    let reach = &mut self.reach[mark.index()];
                    missing -= usize::from(reach.is_none());
                    if !matches!(reach, Some(Reach::Found { forced: f, effective: e, .. }) if (*e, *f) >= (effective, forced))
                    {
                        *reach = Some(Reach::Found {
                            route: tree.route(node).then(step),
                            forced,
                            effective,
                        });
                    }
                    if forced && effective {
                        is_open[mark.index()] = false;
                        open -= 1;
                    }
                }
            }
            transitions += steps.len() as u64;
            let done = open == 0 || (missing == 0 && transitions > POLISH_TRANSITIONS);
            if done { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        search(&mut machine.stepper().sampling(breadth), starts, bounds, visit).err().flatten()
    }

    fn note_donor(&mut self, machine: &Machine, before: &State, step: &Step) {
        for &variable in &machine.model[step.operation].writes {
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
    let under =
        step.marks.iter().filter(|&&inner| model.enclosing(inner).any(|outer| outer == mark));
    under
        .filter_map(|&inner| model.state_write(inner))
        .all(|variable| !machine.agree(before, &step.next, variable))
}
