//! Tests in four parts: a preamble, one body, an observation and a postamble.

use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use hashbrown::HashSet;
use reqwright_engine::{Limit, Machine, State, Step, Stepper};
use reqwright_model::{Call, MarkId, Value};

use crate::{
    BREADTH, Bounds, Objective, Reach, Route, Rule, Survey, Thoroughness, Tree, distinguish,
    queries_after, search,
};

/// A postamble may be this long, or twice as long as the way there. A reset reads better than more.
const LONG_POSTAMBLE: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    Preamble,
    Body,
    Observation,
    Postamble,
}

#[derive(Clone, Debug)]
pub struct PlannedStep {
    pub phase: Phase,
    pub call: Call,
    /// What the model gives on the planned route. Other results may be legal too.
    pub results: Vec<Value>,
    /// Sorted.
    pub marks: Vec<MarkId>,
}

#[derive(Clone, Debug)]
pub struct Plan {
    /// What the body is to hit, or the initialisation if there is no body.
    pub goal: Option<MarkId>,
    pub start: State,
    pub start_marks: Vec<MarkId>,
    pub steps: Vec<PlannedStep>,
    /// No way back to the start was found.
    pub ends_with_reset: bool,
    /// It ends while a scenario is running, since it found no end to that.
    pub ends_in_scenario: bool,
}

#[derive(Clone, Debug)]
pub enum Status {
    /// By the tests with these indices.
    Covered(Vec<usize>),
    /// Every reachable state has been tried.
    Infeasible,
    /// The model has no behaviour for it.
    Untraced,
    /// It can be reached, but a suite that was generated earlier has no test for it.
    NotInSuite,
    Unknown(Limit),
}

pub struct Suite {
    /// Each with the index of the objective that it was made for.
    pub tests: Vec<(Option<usize>, Plan)>,
}

impl Suite {
    pub fn status(&self, objective: &Objective, survey: &Survey) -> Status {
        let covering: Vec<_> = (0..self.tests.len())
            .filter(|&at| objective.is_covered_by(&self.tests[at].1))
            .collect();
        let doubt = survey.initial_doubt.clone().map(Limit::Trouble);
        match objective.mark().map(|mark| survey.reach(mark)) {
            _ if !covering.is_empty() => Status::Covered(covering),
            _ if objective.rule == Rule::Untraced => Status::Untraced,
            Some(Reach::Unknown(limit)) => Status::Unknown(limit.clone()),
            Some(Reach::Infeasible) => Status::Infeasible,
            Some(Reach::Found { .. }) => Status::NotInSuite,
            None => doubt.map_or(Status::Infeasible, Status::Unknown),
        }
    }
}

pub struct Generator<'m> {
    pub(crate) machine: &'m Machine<'m>,
    pub(crate) survey: &'m Survey,
    pub(crate) stepper: Stepper<'m>,
    /// States from which no way was found back to the start that comes with them.
    no_way_back: HashSet<(State, State)>,
    /// Searches for a way back that may still hit their limit.
    patience: usize,
    /// After this, tests get only queries for an observation, and a reset for a postamble.
    deadline: Instant,
}

impl<'m> Generator<'m> {
    pub fn new(machine: &'m Machine<'m>, survey: &'m Survey, max_time: Duration) -> Self {
        Self {
            machine,
            survey,
            stepper: machine.stepper().sampling(BREADTH),
            no_way_back: HashSet::new(),
            patience: 2,
            deadline: Instant::now() + max_time,
        }
    }

    /// A test for each objective that needs a body of its own, and then for each that is still
    /// uncovered, the farthest first, since its route may cover the nearer ones.
    pub fn suite(&mut self, objectives: &[Objective]) -> Suite {
        let survey = self.survey;
        if self.machine.model.is_scripted() {
            return Suite { tests: self.scripted_suite(objectives) };
        }
        let routed = objectives.iter().enumerate().filter_map(|(at, objective)| {
            let mark = objective.mark()?;
            Some((at, mark, survey.route(mark)?))
        });
        let mut routed: Vec<_> = routed.collect();
        routed.sort_by_key(|&(at, mark, route)| match objectives[at].rule {
            Rule::Body(_) => (false, std::cmp::Reverse(0)),
            _ => {
                (true, std::cmp::Reverse(route.steps.len() * 2 + usize::from(!self.is_query(mark))))
            }
        });
        let mut tests: Vec<(Option<usize>, Plan)> = Vec::new();
        for (at, mark, route) in routed {
            if !tests.iter().any(|(_, plan)| objectives[at].is_covered_by(plan)) {
                tests.push((Some(at), self.plan(Some(mark), route)));
            }
        }
        tests.sort_by_key(|(objective, _)| *objective);
        if let Some(start) =
            survey.starts().next().filter(|_| tests.is_empty() && !objectives.is_empty())
        {
            tests.push((None, self.plan(None, &Route { start, steps: Vec::new() })));
        }
        Suite { tests }
    }

    fn is_query(&self, mark: MarkId) -> bool {
        let model = self.machine.model;
        model[mark].operation.is_some_and(|operation| model[operation].is_query())
    }

    /// A test whose body is the last step of the route.
    pub fn plan(&mut self, goal: Option<MarkId>, route: &Route) -> Plan {
        let (machine, observation) = (self.machine, self.observation(goal, route));
        let end = observation.last().map_or(route.end(), |step| &step.next);
        let postamble = self.way_back(end, &route.start, LONG_POSTAMBLE.max(route.steps.len() * 2));
        let (preamble, body) = route.steps.split_at(route.steps.len().saturating_sub(1));
        let parts = [
            (Phase::Preamble, preamble),
            (Phase::Body, body),
            (Phase::Observation, &observation),
            (Phase::Postamble, postamble.as_deref().unwrap_or_default()),
        ];
        let ways = self
            .survey
            .initial
            .iter()
            .filter(|(state, _)| *state == route.start)
            .map(|(_, marks)| marks);
        let start_marks = ways.max_by_key(|marks| goal.is_some_and(|goal| marks.contains(&goal)));
        Plan {
            goal,
            start: route.start.clone(),
            start_marks: start_marks.cloned().unwrap_or_default(),
            steps: parts
                .iter()
                .flat_map(|&(phase, steps)| {
                    steps.iter().map(move |step| planned(machine, phase, step))
                })
                .collect(),
            ends_with_reset: postamble.is_none(),
            ends_in_scenario: false,
        }
    }

    /// The queries, and then other calls if it takes them to show one of the goal's effects.
    fn observation(&mut self, goal: Option<MarkId>, route: &Route) -> Vec<Step> {
        let (machine, after) = (self.machine, route.end());
        let model = machine.model;
        let body = route.steps.last().map(|step| (route.state_after(route.steps.len() - 1), step));
        if body.is_some_and(|(_, step)| model[step.operation].is_query()) {
            return Vec::new();
        }
        let mut steps = queries_after(&mut self.stepper, after, body, Thoroughness::Brief);
        let visible = &self.survey.visible;
        let written = goal.into_iter().flat_map(|goal| model.within(goal));
        let written = written.filter(|mark| body.is_none_or(|(_, step)| step.marks.contains(mark)));
        for variable in written
            .filter_map(|mark| model.state_write(mark))
            .filter(|variable| visible.contains(variable) && Instant::now() < self.deadline)
        {
            let rivals = match body {
                Some((before, _)) if !machine.agree(before, after, variable) => {
                    vec![machine.with_value_from(after, before, variable)]
                }
                _ => self.survey.rivals(machine, after, variable),
            };
            let Some(showing) = rivals
                .iter()
                .find_map(|rival| distinguish(&mut self.stepper, after, rival, |_| true))
            else {
                continue;
            };
            if showing.len() > 1 || !model[showing[0].operation].is_query() {
                steps.extend(showing);
                break;
            } else if !steps.contains(&showing[0]) {
                steps.extend(showing);
            }
        }
        steps
    }

    fn way_back(&mut self, from: &State, start: &State, longest: usize) -> Option<Vec<Step>> {
        if from == start {
            return Some(Vec::new());
        } else if Instant::now() > self.deadline
            || self.no_way_back.contains(&(start.clone(), from.clone()))
        {
            return None;
        }
        let mut visited = Vec::new();
        let visit = |tree: &Tree, node: usize, steps: &mut Vec<Step>| {
            if tree.depth(node) >= longest {
                return ControlFlow::Break(None);
            } else if let Some(last) = steps.iter().find(|step| step.next == *start) {
                return ControlFlow::Break(Some(tree.route(node).then(last).steps));
            }
            visited.push((start.clone(), tree.state(node).clone()));
            steps.retain(|step| {
                step.next != *tree.state(node)
                    && !self.no_way_back.contains(&(start.clone(), step.next.clone()))
            });
            ControlFlow::Continue(())
        };
        let mut bounds = Bounds::SIDE_SEARCH;
        bounds.max_time =
            bounds.max_time.min(self.deadline.saturating_duration_since(Instant::now()));
        if self.patience == 0 {
            bounds.max_transitions /= 50;
        }
        match search(&mut self.stepper, [from.clone()], bounds, visit) {
            Ok(steps) => return steps,
            Err(None | Some(Limit::Trouble(_))) => self.no_way_back.extend(visited),
            Err(_) => self.patience = self.patience.saturating_sub(1),
        }
        None
    }
}

pub(crate) fn planned(machine: &Machine, phase: Phase, step: &Step) -> PlannedStep {
    PlannedStep {
        phase,
        call: machine.call(step),
        results: machine.results(step),
        marks: BTreeSet::from_iter(step.marks.iter().copied()).into_iter().collect(),
    }
}
