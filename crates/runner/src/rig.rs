//! An implementation and the oracle, in step with each other.

use std::time::Duration;

use reqwright_coverage::{BREADTH, Phase, Survey, Thoroughness, queries_after};
use reqwright_engine::{Machine, State, Stepper};
use reqwright_model::{
    Breakdown, BreakdownKind, Call, Implementation, MarkId, Results, Role, VarId,
};
use reqwright_oracle::{History, Oracle, Transition, Verdict};

use crate::Options;
use crate::trial::{Ending, Exchange, Trial, passes_any};

/// A trial ends when its history holds this many steps of the model.
const MAX_HISTORY: usize = 2_000_000;

/// Whether a replay looks at the effect of each step.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Watch {
    EachStep,
    Never,
}

pub struct Rig<'r> {
    pub machine: &'r Machine<'r>,
    pub survey: &'r Survey,
    pub implementation: &'r mut dyn Implementation,
    pub oracle: Oracle<'r>,
    pub stepper: Stepper<'r>,
    pub calls: u64,
    pub timeouts: u32,
    /// Branches of queries that are known to be faulty, and so show nothing.
    pub muted: Vec<Vec<MarkId>>,
    /// Replays that deviated, which may have met other faults than the one that they were for.
    pub strays: Vec<Trial>,
    /// How long one stage of shrinking may take.
    pub patience: Duration,
    check_invariants: bool,
    history_size: usize,
}

impl<'r> Rig<'r> {
    pub fn new(
        machine: &'r Machine<'r>,
        survey: &'r Survey,
        implementation: &'r mut dyn Implementation,
        options: &Options,
    ) -> Self {
        let (oracle, stepper) = (Oracle::new(machine), machine.stepper().sampling(BREADTH));
        Rig {
            machine,
            survey,
            implementation,
            oracle,
            stepper,
            calls: 0,
            timeouts: 0,
            muted: Vec::new(),
            strays: Vec::new(),
            patience: options.max_time / 8,
            check_invariants: options.check_invariants,
            history_size: 0,
        }
    }

    /// Resets the implementation, with as much of `start` as it can be given.
    pub fn begin(&mut self, start: &State) -> Trial {
        let (machine, settable) = (self.machine, self.implementation.settable().to_vec());
        let given: Vec<_> =
            settable.iter().filter_map(|&id| Some((id, machine.value(start, id)?))).collect();
        let (fixed, open): (Vec<VarId>, Vec<VarId>) =
            machine.variables().iter().partition(|id| settable.contains(id));
        let agrees =
            |(state, _): &&(State, _)| fixed.iter().all(|&id| machine.agree(state, start, id));
        let origins: Vec<_> = self.survey.initial.iter().filter(agrees).cloned().collect();
        // A sample of starting values is no gap in what the oracle knows, if the test chooses them.
        let doubt = self.survey.initial_doubt.clone().filter(|doubt| {
            let about_constants =
                machine.doubt_about_constants().is_some_and(|other| other.span == doubt.span);
            fixed.is_empty()
                || open
                    .iter()
                    .any(|&id| !about_constants || machine.model[id].role == Role::Constant)
        });
        self.oracle.start(origins.iter().map(|(state, _)| state.clone()), doubt);
        self.history_size = 0;
        let ending = match self.implementation.reset(&given, &mut reqwright_model::NoActors) {
            Err(breakdown) => Some(self.deviation(Some(breakdown))),
            Ok(()) => self.oracle.doubt().cloned().map(Ending::Unknown),
        };
        Trial {
            start: start.clone(),
            given,
            origins,
            exchanges: Vec::new(),
            history: History::default(),
            ending,
        }
    }

    fn deviation(&mut self, breakdown: Option<Breakdown>) -> Ending {
        self.timeouts += u32::from(
            breakdown.as_ref().is_some_and(|broken| broken.kind == BreakdownKind::Timeout),
        );
        Ending::Deviation { breakdown, after_calls: self.calls }
    }

    /// Whether the trial can go on with this call.
    pub fn permits(&mut self, trial: &Trial, call: &Call) -> bool {
        trial.ending.is_none() && self.history_size < MAX_HISTORY && self.oracle.permits(call)
    }

    /// Makes the call if it is permitted, and says whether it was.
    pub fn call(&mut self, trial: &mut Trial, call: &Call, phase: Option<Phase>) -> bool {
        if !self.permits(trial, call) {
            return false;
        }
        self.calls += 1;
        let (results, layer, ending) = match self
            .implementation
            .call(call, &mut reqwright_model::NoActors)
        {
            Err(breakdown) => {
                (Vec::new(), Some(self.oracle.allowed(call)), Some(self.deviation(Some(breakdown))))
            }
            Ok(results) => {
                let (layer, ending) = self.judge(call, &results);
                (results, layer, ending)
            }
        };
        self.history_size += layer.as_ref().map_or(0, Vec::len);
        trial.history.layers.extend(layer);
        trial.exchanges.push(Exchange { call: call.clone(), results, phase });
        trial.ending = ending;
        true
    }

    fn judge(
        &mut self,
        call: &Call,
        results: &Results,
    ) -> (Option<Vec<Transition>>, Option<Ending>) {
        match (self.oracle.observe(call, results), self.oracle.doubt()) {
            (Verdict::Mismatch | Verdict::Refused, _) => {
                (Some(self.oracle.last().to_vec()), Some(self.deviation(None)))
            }
            (Verdict::Unknown(trouble), _) => (None, Some(Ending::Unknown(trouble))),
            (Verdict::Accepted, Some(doubt)) => (None, Some(Ending::Unknown(doubt.clone()))),
            (Verdict::Accepted, None) => {
                let broken = if self.check_invariants {
                    self.oracle.broken_invariants()
                } else {
                    Vec::new()
                };
                let ending = broken.first().map(|claim| {
                    Ending::BrokenInvariant(claim.predicate.span, claim.requirements.clone())
                });
                (Some(self.oracle.last().to_vec()), ending)
            }
        }
    }

    /// Looks at the effect of the last action through the queries, apart from those called since.
    pub fn observe(&mut self, trial: &mut Trial) {
        let model = self.machine.model;
        let Some(state) =
            self.oracle.candidates().first().filter(|_| trial.ending.is_none()).cloned()
        else {
            return;
        };
        let action = trial.last_action(model);
        let way = action
            .and_then(|at| trial.history.layers[at].iter().find(|way| way.step.next == state));
        let thoroughness = Thoroughness::Full { turn: trial.exchanges.len() };
        let queries = queries_after(
            &mut self.stepper,
            &state,
            way.map(|way| (&way.from, &way.step)),
            thoroughness,
        );
        for query in queries {
            let call = self.machine.call(&query);
            let since = &trial.exchanges[action.map_or(0, |at| at + 1)..];
            if !passes_any(&query.marks, &self.muted)
                && since.iter().all(|exchange| exchange.call != call)
            {
                self.call(trial, &call, None);
            }
        }
    }

    /// Makes those of the calls that are permitted when their turn comes.
    pub fn replay(&mut self, start: &State, calls: &[Call], watch: Watch) -> Trial {
        let mut trial = self.begin(start);
        for call in calls {
            if watch == Watch::EachStep && !self.machine.model[call.operation].is_query() {
                self.observe(&mut trial);
            }
            self.call(&mut trial, call, Some(Phase::Preamble));
        }
        if watch == Watch::EachStep {
            self.observe(&mut trial);
        }
        trial.history.prune();
        let ends_alike = |other: &Trial| other.last_marks() == trial.last_marks();
        if trial.deviation().is_some() && !self.strays.iter().any(ends_alike) {
            self.strays.push(trial.clone());
        }
        trial
    }
}
