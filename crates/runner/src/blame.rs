//! Decides which step of a failing trial is at fault, and so which requirements fail.
//!
//! The call that goes wrong need not be the one at fault: an earlier step may have left a wrong
//! state that nothing showed at the time. The earliest step that is shown to have done so is
//! blamed.

use std::collections::BTreeSet;

use reqwright_engine::State;
use reqwright_model::{BreakdownKind, MarkId, OperationId, RequirementId, Role, VarId};
use reqwright_oracle::{bearing_on, differing_results};

use crate::inquiry::{Blind, Inquiry, Probe, Rival};
use crate::rig::Rig;
use crate::trial::Trial;

/// How many actions before the failing call are examined.
const MAX_EXAMINED: usize = 12;

#[derive(Clone, Debug, Default)]
pub struct Blame {
    /// The operation at fault; `None` for the initialisation.
    pub operation: Option<OperationId>,
    /// The marks of the step at fault.
    pub marks: Vec<MarkId>,
    pub failed: Vec<RequirementId>,
    /// Requirements whose steps may be at fault instead, for all that the experiments show.
    pub suspected: Vec<RequirementId>,
    /// Earlier steps in which an omitted write would be the very same behaviour.
    pub(crate) inseparable: Vec<Blame>,
    /// The query that showed the fault, if nothing has cleared it.
    pub(crate) uncleared_query: Option<Box<Blame>>,
}

impl Blame {
    pub(crate) fn or_else(mut self, other: Blame) -> Blame {
        self.suspected.extend(other.failed);
        self
    }
}

pub fn blame(rig: &mut Rig, trial: &Trial) -> Blame {
    let model = rig.machine.model;
    let Some(last) = trial.exchanges.len().checked_sub(1) else { return on(rig, trial, None, &[]) };
    let exchange = &trial.exchanges[last];
    let differing = differing_results(rig.machine, &trial.history.layers[last], &exchange.results);
    let mut blame = on(rig, trial, Some(last), &differing);
    let is_hang = trial.deviation().flatten().is_some_and(|it| it.kind == BreakdownKind::Timeout);
    let mut inquiry = Inquiry { rig, trial };
    let passing = (!is_hang).then(|| inquiry.by_another_way()).flatten();
    let is_action = |&at: &usize| trial.is_action(model, at);
    let mut earlier = (0..last).rev().filter(is_action).map(Some).chain([None]);
    let mut broken = Vec::new();
    let reads_state =
        model[exchange.call.operation].body.reads().iter().any(|&id| model[id].role == Role::State);
    if !is_action(&last) && reads_state {
        let action = earlier.next().flatten();
        let sources =
            differing.iter().flat_map(|&result| model.sources_of(exchange.call.operation, result));
        let of_action = on(inquiry.rig, trial, action, &Vec::from_iter(sources));
        let described = inquiry.described_states();
        blame = match passing {
            Some(_) => of_action,
            None => action_or_query(&mut inquiry, action, described.as_deref(), of_action, blame),
        };
        if blame.operation != Some(exchange.call.operation) {
            broken =
                broken_in_all(inquiry.rig, exchange.call.operation, &described.unwrap_or_default());
        }
    }

    // An omitted write that only the failing way can show is the same behaviour as a fault there.
    // So is a hidden write in a branch that a passing way to the same state does not take.
    let is_the_difference = |step: Option<usize>| {
        step.zip(passing.as_ref()).is_some_and(|(at, passing)| {
            let queries = model.operations.iter().filter(|operation| operation.is_query());
            let is_hidden = |id| queries.clone().all(|query| !query.body.reads().contains(id));
            let frame = &model[trial.exchanges[at].call.operation].writes;
            frame.iter().any(is_hidden) && passing.position_of(&trial.marks(step)).is_none()
        })
    };
    let may_write = |step: Option<usize>, rival: &Rival| {
        step.is_some_and(|at| {
            rival
                .variables
                .iter()
                .all(|id| model[trial.exchanges[at].call.operation].writes.contains(id))
        })
    };
    let mut unexplained = None;
    let mut inseparable = Vec::new();
    for step in earlier.take(MAX_EXAMINED) {
        match inquiry.probe(step, &[]) {
            Probe::Wrong(rival) => {
                blame = on(inquiry.rig, trial, step, &rival.variables);
                inseparable.clear();
            }
            Probe::Open(rival)
                if rival.is_omission || (is_the_difference(step) && may_write(step, &rival)) =>
            {
                // A branch that the shortest trial needs twice does have its effect.
                let other = on(inquiry.rig, trial, step, &rival.variables);
                let uses = trial.positions_of(&other.marks).filter(|&at| at < last).count();
                if uses > 1 { blame = blame.or_else(other) } else { inseparable.push(other) }
            }
            Probe::NoRival if is_the_difference(step) => unexplained = unexplained.or(step),
            Probe::Open(_) | Probe::Right | Probe::NoRival => {}
        }
    }
    if let Some(passing) = passing {
        // The same call in the same state can go right, so the way there matters.
        let hit = |trial: &Trial| -> BTreeSet<_> {
            let actions = (0..trial.accepted()).filter(|&at| trial.is_action(model, at));
            actions.flat_map(|at| bearing_on(model, &trial.marks(Some(at)), &[])).collect()
        };
        if passing.position_of(&blame.marks).is_some() {
            let culprit = (!inseparable.is_empty()).then(|| inseparable.remove(0));
            let is_apart = |&at: &usize| passing.position_of(&trial.marks(Some(at))).is_none();
            let apart = (0..last).rev().filter(is_action).find(is_apart);
            let unexplained = unexplained.or_else(|| {
                apart.filter(|&at| {
                    culprit.is_none() && inquiry.goes_wrong_elsewhere(at, &blame.marks)
                })
            });
            if let Some(culprit) =
                culprit.or(unexplained.map(|at| on(inquiry.rig, trial, Some(at), &[])))
            {
                blame = culprit.or_else(blame);
            }
        }
        blame.suspected.extend(hit(trial).difference(&hit(&passing)));
    }
    blame.failed.extend(broken);
    Blame { inseparable, ..blame }
}

/// Either the last action left a wrong state, or the failing query misreports a right one.
fn action_or_query(
    inquiry: &mut Inquiry,
    action: Option<usize>,
    described: Option<&[State]>,
    of_action: Blame,
    of_query: Blame,
) -> Blame {
    let probe = inquiry.probe(action, described.unwrap_or_default());
    let rival = match &probe {
        Probe::Wrong(_) => return of_action,
        Probe::Open(rival) => Some(&rival.state),
        Probe::Right | Probe::NoRival => None,
    };
    let broke_down = inquiry.trial.deviation().flatten().is_some();
    // A wrong answer at the very start is put down to the initialisation, unless arguments choose
    // it.
    let has_arguments =
        inquiry.trial.exchanges.last().is_some_and(|last| !last.call.arguments.is_empty());
    let describes_no_state = match action {
        Some(_) => described.is_some_and(<[_]>::is_empty),
        None => has_arguments,
    };
    match (inquiry.walk_blind(rival), probe) {
        (Blind::Nothing, Probe::Right) => of_query,
        (Blind::QueryAgain, _) => of_query.or_else(of_action),
        _ if broke_down && action.is_none() => of_query.or_else(of_action),
        (Blind::Nothing, Probe::NoRival) if broke_down || describes_no_state => {
            of_query.or_else(of_action)
        }
        // What goes wrong on a walk may be another fault altogether, so it does not clear the
        // query.
        _ => Blame { uncleared_query: Some(Box::new(of_query.clone())), ..of_action }
            .or_else(of_query),
    }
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
        ..Blame::default()
    }
}

/// The requirements whose invariants, as far as the query shows them, all these states break.
fn broken_in_all(rig: &mut Rig, query: OperationId, states: &[State]) -> Vec<RequirementId> {
    let model = rig.machine.model;
    let read = model[query].body.reads();
    rig.oracle.start(states.iter().cloned(), None);
    let broken =
        rig.oracle.broken_invariants().into_iter().filter(|_| rig.oracle.doubt().is_none());
    let is_shown =
        |variable: &VarId| read.contains(variable) || model[*variable].role != Role::State;
    let shown = broken.filter(|claim| claim.predicate.free_variables().iter().all(is_shown));
    shown.flat_map(|claim| claim.requirements.iter().copied()).collect()
}
