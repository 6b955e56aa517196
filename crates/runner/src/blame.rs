//! Decides which step of a failing trial is at fault, and so which requirements fail.
//!
//! When a query gives a wrong answer, either the step before it left a wrong state or the query
//! misreports a right one. Experiments that do without the query tell the two apart.

use std::collections::BTreeSet;

use reqwright_coverage::{Phase, distinguish, route_to};
use reqwright_engine::{State, Step};
use reqwright_model::{Call, MarkId, OperationId, RequirementId, VarId};
use reqwright_oracle::{Transition, bearing_on, differing_results};

use crate::rig::{Rig, Trial, Watch};

/// How many states are tried, to find those that a wrong answer describes.
const MAX_VARIANTS: usize = 300_000;
const BLIND_WALKS: u64 = 12;
const BLIND_STEPS: usize = 16;

#[derive(Clone, Debug, Default)]
pub struct Blame {
    /// The operation at fault; `None` for the initialisation.
    pub operation: Option<OperationId>,
    /// The marks of the step at fault.
    pub marks: Vec<MarkId>,
    pub failed: Vec<RequirementId>,
    /// Requirements whose steps may be at fault instead, for all that the experiments show.
    pub suspected: Vec<RequirementId>,
}

#[derive(PartialEq)]
enum Culprit {
    Action,
    Query,
    Either,
}

pub fn blame(rig: &mut Rig, trial: &Trial) -> Blame {
    let model = rig.machine.model;
    let Some(last) = trial.exchanges.len().checked_sub(1) else { return on(rig, trial, None, &[]) };
    let (exchange, allowed) = (&trial.exchanges[last], &trial.history.layers[last]);
    let differing = differing_results(rig.machine, allowed, &exchange.results);
    let mut blame = on(rig, trial, Some(last), &differing);
    let is_hang = rig.timeouts > 0 && trial.deviation().flatten().is_some();
    let passing = (!is_hang).then(|| by_another_way(rig, trial)).flatten();
    if model[exchange.call.operation].is_query() {
        let sources =
            differing.iter().flat_map(|&result| model.sources_of(exchange.call.operation, result));
        let of_action = on(rig, trial, trial.last_action(model), &Vec::from_iter(sources));
        let described = described_states(rig, trial);
        let culprit = if passing.is_some() {
            Culprit::Action
        } else {
            experiment(rig, trial, described.as_deref())
        };
        if culprit != Culprit::Query {
            let of_query = std::mem::replace(&mut blame, of_action);
            blame
                .suspected
                .extend(of_query.failed.into_iter().filter(|_| culprit == Culprit::Either));
            blame.failed.extend(broken_in_all(
                rig,
                exchange.call.operation,
                &described.unwrap_or_default(),
            ));
        }
    }
    if let Some(passing) = passing {
        // The same call in the same state can go right, so the way there matters.
        let hit = |trial: &Trial| -> BTreeSet<_> {
            let actions = (0..trial.accepted())
                .filter(|&at| !model[trial.exchanges[at].call.operation].is_query());
            actions.flat_map(|at| bearing_on(model, &trial.marks(Some(at)), &[])).collect()
        };
        blame.suspected.extend(hit(trial).difference(&hit(&passing)));
    }
    blame
}

/// The blame for a fault in `variables` that an exchange, or the initialisation, has caused.
pub fn on(rig: &Rig, trial: &Trial, exchange: Option<usize>, variables: &[VarId]) -> Blame {
    let (model, marks) = (rig.machine.model, trial.marks(exchange));
    let mut failed = bearing_on(model, &marks, variables);
    if failed.is_empty() {
        // The step had a choice of tagged branches, and met none of them.
        let ways = exchange.iter().flat_map(|&at| &trial.history.layers[at]);
        failed = bearing_on(
            model,
            &Vec::from_iter(ways.flat_map(|way| way.step.marks.iter().copied())),
            variables,
        );
    }
    Blame {
        operation: exchange.map(|at| trial.exchanges[at].call.operation),
        marks,
        failed,
        suspected: Vec::new(),
    }
}

fn expected_state(trial: &Trial) -> Option<&State> {
    trial.history.layers.last()?.first().map(|Transition { from, .. }| from)
}

/// A trial in which the failing call goes right in the same state of the model.
fn by_another_way(rig: &mut Rig, trial: &Trial) -> Option<Trial> {
    let (machine, target, failing) =
        (rig.machine, expected_state(trial)?, &trial.exchanges.last()?.call);
    let action = trial.last_action(machine.model).filter(|&at| at + 1 < trial.exchanges.len());
    let suspect = action.map(|at| trial.marks(Some(at)));
    let origin = &trial.live_origins().next()?.0;
    [None, suspect]
        .into_iter()
        .enumerate()
        .filter(|(at, avoided)| *at == 0 || avoided.is_some())
        .find_map(|(_, avoided)| {
            let usable = |step: &Step| {
                avoided
                    .as_ref()
                    .is_none_or(|marks| !marks.iter().all(|mark| step.marks.contains(mark)))
            };
            let steps = match origin == target {
                true => Vec::new(),
                false => {
                    route_to(&mut rig.stepper, [origin.clone()], usable, |_, step| {
                        step.next == *target && usable(step)
                    })?
                    .steps
                }
            };
            let calls: Vec<_> =
                steps.iter().map(|step| machine.call(step)).chain([failing.clone()]).collect();
            let other = (calls != trial.script())
                .then(|| rig.replay(&trial.start, &calls, Watch::Never))?;
            let arrived =
                other.exchanges.len() == calls.len() && expected_state(&other) == Some(target);
            (arrived && other.ending.is_none()).then_some(other)
        })
}

/// The states in which the failing query would have been right, if they can all be found.
fn described_states(rig: &mut Rig, trial: &Trial) -> Option<Vec<State>> {
    let (machine, exchange) = (rig.machine, trial.exchanges.last()?);
    let operation = exchange.call.operation;
    let results = machine.model[operation].results.iter().filter(|_| !exchange.results.is_empty());
    let read: BTreeSet<_> =
        results.flat_map(|&result| machine.model.sources_of(operation, result)).collect();
    let mut states =
        machine.variants(expected_state(trial)?, &Vec::from_iter(read), MAX_VARIANTS)?;
    let mut steps = Vec::new();
    states.retain(|state| {
        steps.clear();
        rig.stepper.steps_for(&exchange.call, &exchange.results, state, &mut steps);
        !steps.is_empty()
    });
    Some(states)
}

/// The requirements whose invariants, as far as the query shows them, all these states break.
fn broken_in_all(rig: &mut Rig, query: OperationId, states: &[State]) -> Vec<RequirementId> {
    let model = rig.machine.model;
    let read = model[query].body.reads();
    rig.oracle.start(states.iter().cloned(), None);
    let broken =
        rig.oracle.broken_invariants().into_iter().filter(|_| rig.oracle.doubt().is_none());
    let is_shown = |variable: &VarId| {
        read.contains(variable) || model[*variable].role != reqwright_model::Role::State
    };
    let shown = broken.filter(|claim| claim.predicate.free_variables().iter().all(is_shown));
    shown.flat_map(|claim| claim.requirements.iter().copied()).collect()
}

fn experiment(rig: &mut Rig, trial: &Trial, described: Option<&[State]>) -> Culprit {
    let machine = rig.machine;
    let (Some(expected), Some(failing)) = (expected_state(trial), trial.exchanges.last()) else {
        return Culprit::Either;
    };
    let query = failing.call.operation;
    let lead: Vec<Call> =
        trial.script().into_iter().filter(|call| call.operation != query).collect();
    rig.muted.push(query);
    let muted = rig.muted.clone();

    // The state that the query describes, and the state that the action may have left as it was.
    let before = trial
        .last_action(machine.model)
        .and_then(|at| trial.history.layers[at].first())
        .map(|way| &way.from);
    let nearest = described.into_iter().flatten().min_by_key(|state| {
        machine.variables().iter().filter(|&&id| !machine.agree(state, expected, id)).count()
    });
    let rival = nearest.or(before).filter(|rival| *rival != expected);
    let telling = rival.and_then(|rival| distinguish(&mut rig.stepper, expected, rival, &muted));
    let directed = telling.map(|steps| {
        let calls: Vec<_> =
            lead.iter().cloned().chain(steps.iter().map(|step| machine.call(step))).collect();
        let told = rig.replay(&trial.start, &calls, Watch::EachStep);
        (told.deviation().is_some(), told.script().len() >= calls.len())
    });
    let describes_no_state =
        trial.deviation().flatten().is_some() || described.is_some_and(<[_]>::is_empty);
    let culprit = match directed {
        Some((true, _)) => Culprit::Action,
        // What goes wrong on a walk may be another fault altogether, so it does not clear the query.
        _ if (0..BLIND_WALKS).any(|seed| goes_wrong_blind(rig, trial, &lead, seed)) => {
            Culprit::Either
        }
        Some((_, true)) if nearest.is_some() => Culprit::Query,
        _ if describes_no_state && nearest.is_none() => Culprit::Query,
        _ => Culprit::Either,
    };
    rig.muted.pop();
    culprit
}

/// Whether other operations go wrong after `lead`, on a walk that mostly reuses its arguments.
fn goes_wrong_blind(rig: &mut Rig, trial: &Trial, lead: &[Call], seed: u64) -> bool {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut blind = rig.replay(&trial.start, lead, Watch::EachStep);
    let used: Vec<_> = lead.iter().flat_map(|call| &call.arguments).collect();
    let mut steps = Vec::new();
    for _ in 0..BLIND_STEPS {
        let Some(state) = rig.oracle.candidates().first().cloned() else { break };
        rig.stepper.steps(&state, &mut steps);
        steps.retain(|step| !rig.muted.contains(&step.operation));
        let mut calls: Vec<_> = steps.drain(..).map(|step| rig.machine.call(&step)).collect();
        random.shuffle(&mut calls);
        let familiar =
            calls.iter().find(|call| call.arguments.iter().all(|value| used.contains(&value)));
        let Some(call) = familiar.filter(|_| random.u8(..4) > 0).or(calls.first()) else { break };
        rig.call(&mut blind, call, Some(Phase::Preamble));
        rig.observe(&mut blind);
    }
    blind.deviation().is_some()
}
