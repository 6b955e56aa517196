//! Experiments on whether a step of a failing trial left the right state.
//!
//! A *rival* is a wrong state after the step that would explain all that was seen later. The
//! experiments tell it from the right state without the branches that the trial went on through,
//! since the fault may lie in those.

use std::collections::BTreeSet;

use reqwright_coverage::{Phase, distinguish, route_to};
use reqwright_engine::{State, Step};
use reqwright_model::{Call, MarkId, Operation, Stmt, VarId};
use reqwright_oracle::{Verdict, differing_results};

use crate::rig::{Rig, Watch};
use crate::trial::{Trial, passes, passes_any};

/// How many states are tried, to find those that a wrong answer describes.
const MAX_VARIANTS: usize = 300_000;
const MAX_NEIGHBOURS: usize = 300;
const MAX_RIVALS: usize = 3;
const BLIND_WALKS: u64 = 12;
const BLIND_STEPS: usize = 16;
/// After how many further actions a failing query is asked again.
const SEQUELS: usize = 12;

pub struct Rival {
    pub state: State,
    /// The variables in which it is wrong.
    pub variables: Vec<VarId>,
    /// Whether it is the state that the step would leave if it omitted a write.
    pub is_omission: bool,
}

pub enum Probe {
    /// The state after the step is wrong.
    Wrong(Rival),
    /// The rivals are ruled out.
    Right,
    /// Nothing but the failing way can tell this rival from the right state.
    Open(Rival),
    /// No wrong state here would explain the failure.
    NoRival,
}

/// What random calls after the last action show, while the failing query is not called.
#[derive(PartialEq, Eq)]
pub enum Blind {
    Nothing,
    /// Another operation goes wrong.
    Deviation,
    /// Once the rival and the right state have become one, the query gives a wrong answer again.
    QueryAgain,
}

pub struct Inquiry<'i, 'r> {
    pub rig: &'i mut Rig<'r>,
    /// It has at least one exchange, and deviates in the last.
    pub trial: &'i Trial,
}

impl Inquiry<'_, '_> {
    fn last(&self) -> usize {
        self.trial.exchanges.len() - 1
    }

    /// The model's state before an exchange; one of them, if there may be several.
    fn state_before(&self, exchange: usize) -> Option<State> {
        Some(self.trial.history.layers[exchange].first()?.from.clone())
    }

    /// The actions up to and including `step`.
    fn lead(&self, step: Option<usize>) -> Vec<Call> {
        let calls = self.trial.exchanges[..step.map_or(0, |at| at + 1)]
            .iter()
            .map(|exchange| &exchange.call);
        calls.filter(|call| !self.rig.machine.model[call.operation].is_query()).cloned().collect()
    }

    /// The operations that use the failing query, or the queries that the failing operation uses.
    /// They may share its fault, so they cannot speak for it.
    fn echoes(&self) -> Vec<Vec<MarkId>> {
        let model = self.rig.machine.model;
        let failing = self.trial.exchanges[self.last()].call.operation;
        let others = model.operation_ids().filter(|&id| self.rig.is_req() && id != failing);
        let echoes = others
            .filter(|&id| uses(&model[id], &model[failing]) || uses(&model[failing], &model[id]));
        echoes.map(|id| Vec::from_iter(model[id].body.mark())).collect()
    }

    /// Whether the failing query is mostly right again after one more action, in answers that still
    /// rest on the last one. A wrong state would mostly keep them wrong.
    pub fn recovers(&mut self) -> bool {
        let (machine, trial, last) = (self.rig.machine, self.trial, self.last());
        let action = trial.last_action(machine.model);
        let before = action.and_then(|at| self.state_before(at));
        let Some((before, after)) = before.zip(self.state_before(last)) else { return false };
        let (query, lead) = (&trial.exchanges[last].call, self.lead(action));
        let mut steps = Vec::new();
        self.rig.stepper.steps(&after, &mut steps);
        steps.retain(|step| step.next != after);
        fastrand::Rng::with_seed(0).shuffle(&mut steps);
        let mut answer_after = |call: &Call, state: &State| {
            let next = self.rig.oracle.allowed_from(state, call).pop()?.next;
            Some(machine.results(&self.rig.oracle.allowed_from(&next, query).pop()?))
        };
        let sequels = steps.iter().map(|step| machine.call(step));
        let sequels =
            sequels.filter(|call| answer_after(call, &after) != answer_after(call, &before));
        let sequels: Vec<_> = sequels.take(SEQUELS).collect();
        let is_right = |sequel: &&Call| {
            let calls = [&lead[..], &[(*sequel).clone(), query.clone()]].concat();
            let again = self.rig.replay(&trial.start, &calls, Watch::Never);
            again.ending.is_none() && again.exchanges.len() == calls.len()
        };
        sequels.iter().filter(is_right).count() * 2 > SEQUELS
    }

    /// A trial in which the failing call goes right in the same state of the model.
    pub fn by_another_way(&mut self) -> Option<Trial> {
        let (machine, trial, last) = (self.rig.machine, self.trial, self.last());
        let (target, origin) = (self.state_before(last)?, &trial.live_origins().next()?.0);
        let suspect = trial
            .last_action(machine.model)
            .filter(|&at| at < last)
            .map(|at| trial.marks(Some(at)));
        [None].into_iter().chain(suspect.map(Some)).find_map(|avoided| {
            let usable =
                |step: &Step| avoided.as_ref().is_none_or(|marks| !passes(&step.marks, marks));
            let arrives = |_: &State, step: &Step| step.next == target && usable(step);
            let steps = match *origin == target {
                true => Vec::new(),
                false => route_to(&mut self.rig.stepper, [origin.clone()], usable, arrives)?.steps,
            };
            let calls: Vec<_> = steps
                .iter()
                .map(|step| machine.call(step))
                .chain([trial.exchanges[last].call.clone()])
                .collect();
            let other = (calls != trial.script())
                .then(|| self.rig.replay(&trial.start, &calls, Watch::Never))?;
            let arrived = other.exchanges.len() == calls.len()
                && other.history.layers.last()?.first()?.from == target;
            (arrived && other.ending.is_none()).then_some(other)
        })
    }

    /// The states in which the failing query would have been right, if they can all be found.
    pub fn described_states(&mut self) -> Option<Vec<State>> {
        let (machine, exchange) = (self.rig.machine, self.trial.exchanges.last()?);
        let operation = exchange.call.operation;
        let results =
            machine.model[operation].results.iter().filter(|_| !exchange.results.is_empty());
        let read: BTreeSet<_> =
            results.flat_map(|&result| machine.model.sources_of(operation, result)).collect();
        let mut states = machine.variants(
            &self.state_before(self.last())?,
            &Vec::from_iter(read),
            MAX_VARIANTS,
        )?;
        let mut steps = Vec::new();
        states.retain(|state| {
            steps.clear();
            self.rig.stepper.steps_for(&exchange.call, &exchange.results, state, &mut steps);
            !steps.is_empty()
        });
        Some(states)
    }

    /// Whether the exchanges from `first` on could have gone as they did from this state. A failing
    /// call whose precondition does not hold there could have, if `may_be_refused`.
    fn explains(&mut self, state: &State, first: usize, may_be_refused: bool) -> bool {
        let (oracle, last) = (&mut self.rig.oracle, self.trial.exchanges.len() - 1);
        oracle.start([state.clone()], None);
        self.trial.exchanges.iter().enumerate().skip(first).all(|(at, exchange)| {
            match oracle.observe(&exchange.call, &exchange.results) {
                Verdict::Accepted => at < last || self.trial.deviation().flatten().is_none(),
                Verdict::Refused => at == last && may_be_refused,
                Verdict::Mismatch | Verdict::Unknown(_) => false,
            }
        })
    }

    /// The rivals of `right`, the state after a step or the initialisation, simplest first.
    fn rivals(&mut self, step: Option<usize>, right: &State, described: &[State]) -> Vec<Rival> {
        let machine = self.rig.machine;
        let differing = |state: &State| -> Vec<_> {
            machine
                .variables()
                .iter()
                .copied()
                .filter(|&id| !machine.agree(state, right, id))
                .collect()
        };
        let before = step.and_then(|at| self.state_before(at));
        let omissions = before.iter().flat_map(|before| {
            differing(before)
                .into_iter()
                .map(|id| machine.with_value_from(right, before, id))
                .chain([before.clone()])
        });
        let mut near = vec![before.clone().unwrap_or(right.clone())];
        let (mut steps, mut expanded) = (Vec::new(), 0);
        while expanded < near.len() && near.len() < MAX_NEIGHBOURS {
            self.rig.stepper.steps(&near[expanded], &mut steps);
            for step in steps.drain(..) {
                near.extend(
                    (near.len() < MAX_NEIGHBOURS && !near.contains(&step.next))
                        .then_some(step.next),
                );
            }
            expanded += 1;
        }
        let altered =
            machine.variables().iter().flat_map(|&id| self.rig.survey.rivals(machine, right, id));
        let mut others: Vec<_> =
            described.iter().take(MAX_NEIGHBOURS).cloned().chain(altered).chain(near).collect();
        others.sort_by_cached_key(|state| differing(state).len());
        let mut seen = std::collections::HashSet::from([right.clone()]);
        let states = omissions
            .map(|state| (state, true))
            .chain(others.into_iter().map(|state| (state, false)));
        let first = step.map_or(0, |at| at + 1);
        let explaining = states.filter(|(state, is_omission)| {
            seen.insert(state.clone()) && self.explains(state, first, *is_omission)
        });
        explaining
            .take(MAX_RIVALS)
            .map(|(state, is_omission)| Rival { variables: differing(&state), state, is_omission })
            .collect()
    }

    /// Examines the state after a step that is not the last, or with `None` the initial state.
    /// `described` are states that are known to explain the failure.
    pub fn probe(&mut self, step: Option<usize>, described: &[State]) -> Probe {
        let (machine, trial, last) = (self.rig.machine, self.trial, self.last());
        let first = step.map_or(0, |at| at + 1);
        let Some(right) = self.state_before(first) else { return Probe::NoRival };
        let is_query = |&at: &usize| !trial.is_action(machine.model, at);
        let later = (first..=last).filter(|at| !is_query(at) || *at == last);
        let barred: Vec<_> = later
            .map(|at| trial.marks(Some(at)))
            .chain(self.rig.muted.clone())
            .chain(self.echoes())
            .collect();
        let usable = |step: &Step| !passes_any(&step.marks, &barred);
        let (lead, mut outcome) = (self.lead(step), Probe::NoRival);
        for rival in self.rivals(step, &right, described) {
            let telling = distinguish(&mut self.rig.stepper, &right, &rival.state, usable);
            let calls = telling.map(|steps| {
                lead.iter()
                    .cloned()
                    .chain(steps.iter().map(|step| machine.call(step)))
                    .collect::<Vec<_>>()
            });
            match calls
                .map(|calls| (self.rig.replay(&trial.start, &calls, Watch::Never), calls.len()))
            {
                Some((told, _))
                    if told.deviation().is_some() && told.exchanges.len() > lead.len() =>
                {
                    return Probe::Wrong(rival);
                }
                Some((told, length)) if told.exchanges.len() == length && told.ending.is_none() => {
                    if matches!(outcome, Probe::NoRival) {
                        outcome = Probe::Right;
                    }
                }
                _ if matches!(outcome, Probe::NoRival) => outcome = Probe::Open(rival),
                _ => {}
            }
        }
        outcome
    }

    /// For a trial that fails in a query. `rival` is one of the state after the last action.
    pub fn walk_blind(&mut self, rival: Option<&State>) -> Blind {
        let (muted, action) =
            (self.rig.muted.clone(), self.trial.last_action(self.rig.machine.model));
        let shown = (0..BLIND_WALKS).map(|seed| {
            self.rig.muted =
                [&muted[..], &self.echoes(), &[self.trial.marks(Some(self.last()))]].concat();
            let suspect = action.map(|at| self.trial.marks(Some(at))).unwrap_or_default();
            self.walk_once(action, &suspect, rival.cloned(), seed)
        });
        let shown = shown.into_iter().find(|shown| *shown != Blind::Nothing);
        self.rig.muted = muted;
        shown.unwrap_or(Blind::Nothing)
    }

    /// Whether something goes wrong after a step by another way than the `barred` branch.
    pub fn goes_wrong_elsewhere(&mut self, step: usize, barred: &[MarkId]) -> bool {
        (0..BLIND_WALKS)
            .any(|seed| self.walk_once(Some(step), barred, None, seed) != Blind::Nothing)
    }

    /// Walks on from a step, mostly on the arguments that the trial used. With a rival, the failing
    /// query is the last of the muted.
    fn walk_once(
        &mut self,
        step: Option<usize>,
        barred: &[MarkId],
        mut rival: Option<State>,
        seed: u64,
    ) -> Blind {
        let (machine, trial, lead) = (self.rig.machine, self.trial, self.lead(step));
        let used: Vec<_> = lead.iter().flat_map(|call| &call.arguments).collect();
        let (rig, mut random) = (&mut *self.rig, fastrand::Rng::with_seed(seed));
        let mut walk = rig.replay(&trial.start, &lead, Watch::EachStep);
        let mut steps = Vec::new();
        for _ in 0..BLIND_STEPS {
            let Some(state) = rig.oracle.candidates().first().cloned() else { break };
            rig.stepper.steps(&state, &mut steps);
            steps.retain(|step| {
                !passes_any(&step.marks, &rig.muted) && !passes(&step.marks, barred)
            });
            let mut calls: Vec<_> = steps.drain(..).map(|step| machine.call(&step)).collect();
            random.shuffle(&mut calls);
            let familiar =
                calls.iter().find(|call| call.arguments.iter().all(|value| used.contains(&value)));
            let Some(call) = familiar.filter(|_| random.u8(..4) > 0).or(calls.first()) else {
                break;
            };
            if !rig.call(&mut walk, call, Some(Phase::Preamble)) {
                break;
            }
            rival.take().map(|rival| rig.stepper.steps_for(call, &[], &rival, &mut steps));
            // Through the suspect branch, the model does not say where the rival would go.
            let only = steps
                .pop()
                .filter(|step| steps.drain(..).count() == 0 && !passes(&step.marks, barred));
            rival = only.map(|step| step.next);
            if rival.take_if(|rival| rig.oracle.candidates() == [rival.clone()]).is_some() {
                rig.muted.pop();
            }
            rig.observe(&mut walk);
        }
        let wrong_results = |trial: &Trial| {
            let (exchange, allowed) = trial.exchanges.last().zip(trial.history.layers.last())?;
            Some((exchange.call.operation, differing_results(machine, allowed, &exchange.results)))
        };
        match (walk.deviation(), wrong_results(&walk).zip(wrong_results(trial))) {
            (None, _) => Blind::Nothing,
            (_, Some((now, then)))
                if now.0 == then.0 && now.1.iter().any(|result| then.1.contains(result)) =>
            {
                Blind::QueryAgain
            }
            _ => Blind::Deviation,
        }
    }
}

/// Whether an operation has a query's expression in it, which keeps the place where it is written.
fn uses(operation: &Operation, query: &Operation) -> bool {
    let written = query.body.span;
    let statements = operation.body.descendants().filter(|_| query.is_query());
    let mut pending: Vec<_> = statements.flat_map(Stmt::expressions).collect();
    let mut parts =
        std::iter::from_fn(|| pending.pop().inspect(|it| pending.extend(it.children())));
    parts.any(|it| it.span.file == written.file && written.range().contains(&it.span.range().start))
}
