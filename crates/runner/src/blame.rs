//! Decides which step of a failing trial is at fault, and so which requirements fail.
//!
//! The call that goes wrong need not be the one at fault: an earlier step may have left a wrong
//! state that nothing showed at the time. The earliest step that is shown to have done so is
//! blamed.

use std::collections::BTreeSet;
use std::mem::take;

use reqwright_engine::State;
use reqwright_model::{BreakdownKind, MarkId, Model, OperationId, RequirementId, Role, VarId};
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
    /// Those of `suspected` that belong to other branches of the operation.
    pub(crate) neighbours: Vec<RequirementId>,
    /// Earlier steps in which an omitted write would be the very same behaviour.
    pub(crate) inseparable: Vec<Blame>,
    /// The query that showed the fault, if nothing has cleared it.
    pub(crate) uncleared_query: Option<Box<Blame>>,
}

impl Blame {
    pub(crate) fn or_else(mut self, other: Blame) -> Blame {
        self.suspected.extend(other.failed.into_iter().chain(other.neighbours));
        self
    }
}

pub fn blame(rig: &mut Rig, trial: &Trial) -> Blame {
    let model = rig.machine.model;
    let Some(last) = trial.exchanges.len().checked_sub(1) else { return on(rig, trial, None, &[]) };
    let exchange = &trial.exchanges[last];
    let differing = differing_results(rig.machine, &trial.history.layers[last], &exchange.results);
    let blame = on(rig, trial, Some(last), &differing);
    let is_hang = trial.deviation().flatten().is_some_and(|it| it.kind == BreakdownKind::Timeout);
    let mut inquiry = Inquiry { rig, trial };
    let passing = (!is_hang).then(|| inquiry.by_another_way()).flatten();
    let mut case = Case { inquiry, last, passing, blame, findings: Findings::default() };
    let mut earlier = case.actions().map(Some).chain([None]);
    let reads_state =
        model[exchange.call.operation].body.reads().iter().any(|&id| model[id].role == Role::State);
    if !trial.is_action(model, last) && reads_state {
        case.examine_query(earlier.next().flatten(), &differing);
    }
    earlier.take(MAX_EXAMINED).for_each(|step| case.examine(step));
    case.compare_ways();
    let Case { mut blame, findings, .. } = case;
    blame.failed.extend(findings.broken);
    blame.suspected.extend(findings.uncleared);
    Blame { inseparable: findings.inseparable, ..blame }
}

/// A blame in the making.
struct Case<'i, 'r> {
    inquiry: Inquiry<'i, 'r>,
    /// The failing exchange.
    last: usize,
    /// A trial in which that call goes right in the same state.
    passing: Option<Trial>,
    blame: Blame,
    findings: Findings,
}

#[derive(Default)]
struct Findings {
    /// The requirements whose invariants the wrong answer breaks.
    broken: Vec<RequirementId>,
    /// Those of steps that may have left a wrong state which only the failing call can show.
    uncleared: Vec<RequirementId>,
    inseparable: Vec<Blame>,
    /// A step that sets the failing way apart, although no wrong state after it was found.
    unexplained: Option<usize>,
}

impl Case<'_, '_> {
    /// The actions before the failing call, latest first.
    fn actions(&self) -> std::vec::IntoIter<usize> {
        let is_action =
            |&at: &usize| self.inquiry.trial.is_action(self.inquiry.rig.machine.model, at);
        Vec::from_iter((0..self.last).rev().filter(is_action)).into_iter()
    }

    fn on(&self, step: Option<usize>, variables: &[VarId]) -> Blame {
        on(self.inquiry.rig, self.inquiry.trial, step, variables)
    }

    fn frame(&self, step: usize) -> &[VarId] {
        &self.inquiry.rig.machine.model[self.inquiry.trial.exchanges[step].call.operation].writes
    }

    /// Whether there is a passing way, which does not take the step's branch.
    fn is_apart(&self, step: usize) -> bool {
        let marks = self.inquiry.trial.marks(Some(step));
        self.passing.as_ref().is_some_and(|passing| passing.position_of(&marks).is_none())
    }

    /// Whether it is such a step, and may write what no query reads.
    fn is_the_difference(&self, step: usize) -> bool {
        let queries = self.inquiry.rig.machine.model.operations.iter().filter(|it| it.is_query());
        let is_hidden = |id| queries.clone().all(|query| !query.body.reads().contains(id));
        self.is_apart(step) && self.frame(step).iter().any(is_hidden)
    }

    /// Decides between the failing query and the action before it.
    fn examine_query(&mut self, action: Option<usize>, differing: &[VarId]) {
        let model = self.inquiry.rig.machine.model;
        let query = self.inquiry.trial.exchanges[self.last].call.operation;
        let sources = differing.iter().flat_map(|&result| model.sources_of(query, result));
        let of_action = self.on(action, &Vec::from_iter(sources));
        let (described, of_query) = (self.inquiry.described_states(), take(&mut self.blame));
        self.blame = match self.passing {
            Some(_) => of_action,
            None => action_or_query(
                &mut self.inquiry,
                action,
                described.as_deref(),
                of_action,
                of_query,
            ),
        };
        if self.blame.operation != Some(query) {
            self.findings.broken =
                broken_in_all(self.inquiry.rig, query, &described.unwrap_or_default());
        }
    }

    /// Moves the blame to an earlier step, if that left a wrong state.
    fn examine(&mut self, step: Option<usize>) {
        let difference = step.filter(|&at| self.is_the_difference(at));
        match self.inquiry.probe(step, &[]) {
            Probe::Wrong(rival) => {
                self.blame = self.on(step, &rival.variables);
                self.findings.inseparable.clear();
            }
            Probe::Open(rival) => self.weigh_open(step, &rival, difference.is_some()),
            Probe::NoRival => self.findings.unexplained = self.findings.unexplained.or(difference),
            Probe::Right => {}
        }
    }

    /// An omitted write that only the failing way can show is the same behaviour as a fault there.
    /// So is a hidden write in a branch that a passing way to the same state does not take.
    fn weigh_open(&mut self, step: Option<usize>, rival: &Rival, is_the_difference: bool) {
        let other = self.on(step, &rival.variables);
        let may_write =
            step.is_some_and(|at| rival.variables.iter().all(|id| self.frame(at).contains(id)));
        if rival.is_omission || (is_the_difference && may_write) {
            // A branch that the shortest trial needs twice does have its effect.
            let uses = self.inquiry.trial.positions_of(&other.marks).filter(|&at| at < self.last);
            if uses.count() > 1 {
                self.blame = take(&mut self.blame).or_else(other);
            } else {
                self.findings.inseparable.push(other);
            }
        } else if may_write && self.inquiry.rig.is_req() {
            self.findings.uncleared.extend(other.failed.into_iter().chain(other.suspected));
        }
    }

    /// Where the same call in the same state can go right, the way there matters.
    fn compare_ways(&mut self) {
        let (model, trial) = (self.inquiry.rig.machine.model, self.inquiry.trial);
        let Some(passing) = &self.passing else { return };
        let hit = |trial: &Trial| -> BTreeSet<_> {
            let actions = (0..trial.accepted()).filter(|&at| trial.is_action(model, at));
            actions.flat_map(|at| bearing_on(model, &trial.marks(Some(at)), &[])).collect()
        };
        let mut suspected = &hit(trial) - &hit(passing);
        if self.inquiry.rig.is_req() {
            let apart = self.actions().filter(|&at| self.is_apart(at));
            suspected.extend(apart.flat_map(|at| bearing_on(model, &trial.marks(Some(at)), &[])));
        }
        if passing.position_of(&self.blame.marks).is_some()
            && let Some(culprit) = self.culprit_on_the_way()
        {
            self.blame = culprit.or_else(take(&mut self.blame));
        }
        self.blame.suspected.extend(suspected);
    }

    /// For a blamed branch that the passing way takes too: the step that makes it go wrong.
    fn culprit_on_the_way(&mut self) -> Option<Blame> {
        if !self.findings.inseparable.is_empty() {
            return Some(self.findings.inseparable.remove(0));
        }
        let step = self.findings.unexplained.or_else(|| {
            let apart = self.actions().find(|&at| self.is_apart(at))?;
            // The shortest trial needs it, so it changes something although it should not.
            let ways = &self.inquiry.trial.history.layers[apart];
            let meddles =
                self.inquiry.rig.is_req() && ways.iter().all(|way| way.from == way.step.next);
            (meddles || self.inquiry.goes_wrong_elsewhere(apart, &self.blame.marks))
                .then_some(apart)
        })?;
        Some(self.on(Some(step), &[]))
    }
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
        (Blind::Nothing, Probe::NoRival | Probe::Open(_))
            if inquiry.rig.is_req() && described.is_none() && inquiry.recovers() =>
        {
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
    let operation = exchange.map(|at| trial.exchanges[at].call.operation);
    let mut blame = Blame { operation, marks, failed, ..Blame::default() };
    if rig.is_req() {
        add_other_branches(model, &mut blame, variables);
    }
    blame
}

/// A step with no tag may have gone wrong by taking a tagged branch of its operation, and any tick
/// by firing a timer that is not due.
fn add_other_branches(model: &Model, blame: &mut Blame, variables: &[VarId]) {
    if blame.operation.is_none() || !(blame.failed.is_empty() || blame.operation == model.tick()) {
        return;
    }
    let is_wrong = |id: VarId| variables.contains(&id) && Some(id) != model.clock;
    let writes_wrong = |mark: &MarkId| model.state_write(*mark).is_some_and(is_wrong);
    let all = model.mark_ids().filter(|&mark| model[mark].operation == blame.operation);
    let around = all.clone().filter(writes_wrong).flat_map(|mark| model.enclosing(mark));
    let writers = bearing_on(model, &Vec::from_iter(around), &[]);
    if writers.is_empty() {
        blame.neighbours = bearing_on(model, &Vec::from_iter(all), &[]);
    } else if blame.failed.is_empty() && !blame.marks.iter().any(writes_wrong) {
        blame.failed = writers;
    } else {
        blame.neighbours = writers;
    }
    blame.suspected.clone_from(&blame.neighbours);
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
