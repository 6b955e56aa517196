//! An implementation and the oracle, in step with each other.

use std::time::Duration;

use reqwright_coverage::{BREADTH, Phase, Survey, Thoroughness, queries_after};
use reqwright_engine::{Machine, State, Stepper};
use reqwright_model::{
    Breakdown, BreakdownKind, Call, Implementation, MarkId, NoActors, OperationKind, Role,
    Spelling, VarId,
};
use reqwright_oracle::{History, Lapse, Oracle, Verdict};

use crate::Options;
use crate::calendar::Calendar;
use crate::script::Cast;
use crate::trial::{Ending, Exchange, Recording, Trial, passes_any};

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
    pub tally: Tally,
    pub cast: Cast<'r>,
    pub calendar: Calendar,
    /// Branches of queries that are known to be faulty, and so show nothing.
    pub muted: Vec<Vec<MarkId>>,
    /// Replays that deviated, which may have met other faults than the one that they were for.
    pub strays: Vec<Trial>,
    /// How long one stage of shrinking may take.
    pub patience: Duration,
}

/// Keeps the counts, and writes down what the oracle has made of each exchange.
pub struct Tally {
    /// Requests and signals count too.
    pub calls: u64,
    pub timeouts: u32,
    /// A decision that the oracle is to doubt: in the exchange with the first index, and in all
    /// from the second on.
    pub guess: Option<(MarkId, usize, usize)>,
    /// How many requests and signals that nothing expects are to be let through.
    pub extras: usize,
    check_invariants: bool,
    history_size: usize,
}

impl Tally {
    pub fn deviation(&mut self, lapse: Option<Lapse>, breakdown: Option<Breakdown>) -> Ending {
        self.timeouts += u32::from(
            breakdown.as_ref().is_some_and(|broken| broken.kind == BreakdownKind::Timeout),
        );
        Ending::Deviation { lapse, breakdown, after_calls: self.calls }
    }

    /// Makes the oracle ready for the exchange with this index.
    fn prepare(&self, oracle: &mut Oracle, next: usize) {
        oracle.doubted =
            self.guess.filter(|&(_, once, from)| next == once || next >= from).map(|it| it.0);
    }

    /// Adds an exchange that the oracle has just judged. Its doubt ends the trial, unless the
    /// exchange `is_provisional`.
    pub fn record(
        &mut self,
        oracle: &mut Oracle,
        trial: &mut Trial,
        exchange: Exchange,
        verdict: Verdict,
        is_provisional: bool,
    ) {
        let lapse = oracle.lapse(&exchange.call, &verdict);
        let doubt = oracle.doubt().filter(|_| lapse.is_some() || !is_provisional).cloned();
        trial.exchanges.push(exchange);
        trial.ending = match (verdict, doubt, lapse) {
            (Verdict::Unknown(trouble), ..) | (Verdict::Accepted, Some(trouble), _) => {
                return trial.ending = Some(Ending::Unknown(trouble));
            }
            (.., Some(Lapse::Violation(mark))) if !oracle.model().is_in_script(mark) => {
                Some(Ending::BrokenCheck(mark))
            }
            (.., Some(lapse)) => Some(self.deviation(Some(lapse), None)),
            _ => {
                let broken =
                    if self.check_invariants { oracle.broken_invariants() } else { Vec::new() };
                broken.first().map(|claim| {
                    Ending::BrokenInvariant(claim.predicate.span, claim.requirements.clone())
                })
            }
        };
        self.history_size += oracle.last().len();
        trial.history.layers.push(oracle.last().to_vec());
        self.prepare(oracle, trial.exchanges.len());
    }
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
            tally: Tally {
                calls: 0,
                timeouts: 0,
                guess: None,
                extras: 0,
                check_invariants: options.check_invariants,
                history_size: 0,
            },
            cast: Cast::new(machine, options.seed),
            calendar: Calendar::default(),
            muted: Vec::new(),
            strays: Vec::new(),
            patience: options.max_time / 8,
        }
    }

    /// Whether the model is written in `.req`.
    pub fn is_req(&self) -> bool {
        self.machine.model.spelling == Spelling::Words
    }

    /// Resets the implementation, with as much of `start` as it can be given.
    pub fn begin(&mut self, start: &State) -> Trial {
        let (machine, settable) = (self.machine, self.implementation.settable().to_vec());
        let given: Vec<_> =
            settable.iter().filter_map(|&id| Some((id, machine.value(start, id)?))).collect();
        // In a scripted model, a request or a call may be what passes a `given` on.
        let told = machine
            .model
            .givens
            .iter()
            .filter(|id| machine.model.is_scripted() && !settable.contains(id));
        let told: Vec<_> = told.filter_map(|&id| Some((id, machine.value(start, id)?))).collect();
        let is_fixed =
            |id: &&VarId| settable.contains(id) || told.iter().any(|(other, _)| other == *id);
        let (fixed, open): (Vec<VarId>, Vec<VarId>) =
            machine.variables().iter().partition(is_fixed);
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
        self.calendar = Calendar::new(machine, start);
        self.tally.history_size = 0;
        self.tally.prepare(&mut self.oracle, 0);
        let mut trial = Trial {
            start: start.clone(),
            given: [&given[..], &told].concat(),
            origins,
            first_probe: self.machine.model.first_hosted(),
            exchanges: Vec::new(),
            answers: Vec::new(),
            history: History::default(),
            ending: None,
        };
        if machine.model.is_scripted() {
            self.reset_scripted(&mut trial, &given);
        } else if let Err(breakdown) = self.implementation.reset(&given, &mut NoActors) {
            trial.ending = Some(self.tally.deviation(None, Some(breakdown)));
        }
        trial.ending = trial.ending.or_else(|| self.oracle.doubt().cloned().map(Ending::Unknown));
        trial
    }

    /// Whether the trial can go on with this call.
    pub fn permits(&mut self, trial: &Trial, call: &Call) -> bool {
        let is_tick = self.machine.model[call.operation].kind == OperationKind::Tick;
        let has_room = |state| self.calendar.has_room(self.machine, state, call);
        trial.ending.is_none()
            && (!is_tick || self.oracle.candidates().first().is_none_or(has_room))
            && self.tally.history_size < MAX_HISTORY
            && (!is_tick || self.implementation.follows_clock())
            && self.oracle.permits(call)
    }

    /// Makes the call if it is permitted, and says whether it was.
    pub fn call(&mut self, trial: &mut Trial, call: &Call, phase: Option<Phase>) -> bool {
        if !self.permits(trial, call) {
            return false;
        }
        self.tally.calls += 1;
        if self.machine.model.is_scripted() {
            self.call_scripted(trial, call, phase);
            return true;
        }
        let exchange = |results| Exchange { call: call.clone(), results, phase, is_by_test: true };
        match self.implementation.call(call, &mut NoActors) {
            Ok(results) => {
                let verdict = self.oracle.observe(call, &results);
                self.tally.record(&mut self.oracle, trial, exchange(results), verdict, false);
            }
            Err(breakdown) => {
                trial.exchanges.push(exchange(Vec::new()));
                trial.history.layers.push(self.oracle.allowed(call));
                trial.ending = Some(self.tally.deviation(None, Some(breakdown)));
            }
        }
        true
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
        let way = action.and_then(|at| {
            trial.history.layers[at]
                .iter()
                .find(|way| way.step.next == state || model.is_scripted())
        });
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
        self.play(
            &Recording { start: start.clone(), calls: calls.to_vec(), answers: Vec::new() },
            watch,
        )
    }

    /// The same, with answers to requests.
    pub(crate) fn play(&mut self, recording: &Recording, watch: Watch) -> Trial {
        let trial = self.play_quietly(recording, watch);
        let ends_alike = |other: &Trial| other.last_marks() == trial.last_marks();
        if trial.deviation().is_some()
            && !self.machine.model.is_scripted()
            && !self.strays.iter().any(ends_alike)
        {
            self.strays.push(trial.clone());
        }
        trial
    }

    /// The same, without keeping a deviation for later.
    pub(crate) fn play_quietly(
        &mut self,
        Recording { start, calls, answers }: &Recording,
        watch: Watch,
    ) -> Trial {
        self.cast.cue(self.machine.model, answers.iter().cloned(), true);
        let mut trial = self.begin(start);
        for call in calls {
            if watch == Watch::EachStep && !self.machine.model[call.operation].is_query() {
                self.observe(&mut trial);
            }
            self.call(
                &mut trial,
                call,
                Some(if self.machine.model.is_scripted() { Phase::Body } else { Phase::Preamble }),
            );
        }
        if watch == Watch::EachStep {
            self.observe(&mut trial);
        }
        trial.history.prune();
        trial
    }
}
