//! Follows a plan, and plans again whenever the implementation takes another legal turn.

use std::borrow::Cow;

use reqwright_coverage::{
    Generator, Phase, Plan, PlannedStep, Reach, Survey, is_effective, route_to,
};
use reqwright_engine::{Machine, State, Step};
use reqwright_model::MarkId;

use crate::failure::Faults;
use crate::rig::Rig;
use crate::trial::{Trial, passes_any};

const MAX_PLANS: usize = 12;
/// How many of the states that a plan may lead to are followed, to see whether it is still good.
const MAX_FRONTIER: usize = 64;

pub struct Followed {
    pub trial: Trial,
    /// Whether it ended in its body or observation, if it ended early.
    pub ended_at_goal: bool,
    pub hit_goal: bool,
    /// The failure that left no way to the goal.
    pub obstacle: Option<usize>,
    pub ends_with_reset: bool,
}

pub fn follow(rig: &mut Rig, generator: &mut Generator, faults: &Faults, plan: &Plan) -> Followed {
    let mut trial = rig.begin(&plan.start);
    let mut plan = Cow::Borrowed(plan);
    let (mut got_to_body, mut hit_goal, mut obstacle) = (false, false, None);
    for _ in 0..MAX_PLANS {
        got_to_body = approach(rig, faults, &mut trial, &plan);
        if got_to_body {
            let body = of_phase(&plan, Phase::Body).next().map(|_| trial.exchanges.len() - 1);
            run_phase(rig, &mut trial, &plan, Phase::Observation);
            rig.observe(&mut trial);
            trial.history.prune();
            hit_goal = trial.ending.is_none()
                && plan.goal.is_none_or(|goal| trial.hits(body).contains(&goal));
        }
        let Some(goal) = plan.goal.filter(|_| !hit_goal && trial.ending.is_none()) else { break };
        obstacle = obstacle
            .or(of_phase(&plan, Phase::Preamble).find_map(|step| faults.blocking(&step.marks)));
        let Some(next) = replan(rig, generator, faults, goal) else { break };
        // What missed the goal is a part of the way to it.
        for exchange in &mut trial.exchanges {
            let is_query = rig.machine.model[exchange.call.operation].is_query();
            exchange.phase = (!is_query).then_some(Phase::Preamble);
        }
        plan = Cow::Owned(next);
    }
    let is_as_planned = matches!(plan, Cow::Borrowed(_));
    if hit_goal
        && is_as_planned
        && of_phase(&plan, Phase::Postamble).all(|step| faults.blocking(&step.marks).is_none())
    {
        run_phase(rig, &mut trial, &plan, Phase::Postamble);
        rig.observe(&mut trial);
    }
    let is_back = |state: &State| trial.origins.iter().any(|(origin, _)| origin == state);
    let ends_with_reset =
        trial.ending.is_some() || !rig.oracle.candidates().iter().take(MAX_FRONTIER).all(is_back);
    Followed { trial, ended_at_goal: got_to_body && !hit_goal, hit_goal, obstacle, ends_with_reset }
}

fn of_phase(plan: &Plan, phase: Phase) -> impl Iterator<Item = &PlannedStep> {
    plan.steps.iter().filter(move |step| step.phase == phase)
}

fn run_phase(rig: &mut Rig, trial: &mut Trial, plan: &Plan, phase: Phase) {
    for step in of_phase(plan, phase) {
        let is_query = rig.machine.model[step.call.operation].is_query();
        if !is_query {
            rig.observe(trial);
        }
        if !passes_any(&step.marks, &rig.muted)
            && !rig.call(trial, &step.call, Some(phase))
            && !is_query
        {
            return;
        }
    }
}

/// Runs the preamble and the body for as long as they still lead to the goal, and says whether it
/// got to the end.
fn approach(rig: &mut Rig, faults: &Faults, trial: &mut Trial, plan: &Plan) -> bool {
    let steps: Vec<_> =
        of_phase(plan, Phase::Preamble).chain(of_phase(plan, Phase::Body)).collect();
    let mut was_open = true;
    for (at, step) in steps.iter().enumerate() {
        let is_query = rig.machine.model[step.call.operation].is_query();
        if !is_query {
            rig.observe(trial);
        }
        if trial.ending.is_some()
            || (was_open && !plan.goal.is_none_or(|goal| leads_to(rig, faults, &steps[at..], goal)))
        {
            return false;
        }
        was_open = rig.oracle.allowed(&step.call).len() > 1;
        if !rig.call(trial, &step.call, Some(step.phase)) {
            return false;
        }
    }
    true
}

/// Whether a step does for the goal as much as any step can.
fn serves(machine: &Machine, survey: &Survey, goal: MarkId, from: &State, step: &Step) -> bool {
    let can_be_effective = matches!(survey.reach(goal), Reach::Found { effective: true, .. });
    step.marks.contains(&goal) && (!can_be_effective || is_effective(machine, from, step, goal))
}

/// Whether these calls can end at the goal from where the system is, by no step known to be faulty.
fn leads_to(rig: &mut Rig, faults: &Faults, planned: &[&PlannedStep], goal: MarkId) -> bool {
    let mut frontier: Vec<_> = rig.oracle.candidates().iter().take(MAX_FRONTIER).cloned().collect();
    let mut steps = Vec::new();
    for (at, PlannedStep { call, .. }) in planned.iter().enumerate() {
        for state in std::mem::take(&mut frontier) {
            rig.stepper.steps_for(call, &[], &state, &mut steps);
            for step in steps.drain(..) {
                if at + 1 == planned.len() && serves(rig.machine, rig.survey, goal, &state, &step) {
                    return true;
                } else if frontier.len() < MAX_FRONTIER
                    && faults.blocking(&step.marks).is_none()
                    && !frontier.contains(&step.next)
                {
                    frontier.push(step.next);
                }
            }
        }
    }
    false
}

fn replan(rig: &mut Rig, generator: &mut Generator, faults: &Faults, goal: MarkId) -> Option<Plan> {
    let here = rig.oracle.candidates().first()?.clone();
    rig.machine.model[goal].operation?;
    let usable = |step: &Step| faults.blocking(&step.marks).is_none();
    let wanted = |from: &State, step: &Step| serves(rig.machine, rig.survey, goal, from, step);
    let route = route_to(&mut rig.stepper, [here], usable, wanted)?;
    Some(generator.plan(Some(goal), &route))
}
