//! Makes the test's calls: those of a plan while they still fit, and otherwise by steering.

use reqwright_coverage::{Move, Phase, Plan, Reach};
use reqwright_model::{Call, MarkId, OperationKind};

use super::Answer;
use crate::rig::Rig;
use crate::trial::Trial;

/// How many calls may go into ending a cycle, and into making what is owed fall due.
const CALLS_TO_END: usize = 64;
const CALLS_TO_COLLECT: usize = 32;
/// The cycles and the calls that walks may have, in turn.
const WALKS: [(usize, usize); 10] = [
    (1, 40),
    (1, 400),
    (2, 40),
    (1, 400),
    (4, 100),
    (1, 400),
    (3, 20),
    (1, 400),
    (1, 400),
    (64, 600),
];

impl Rig<'_> {
    fn is_idle(&self) -> bool {
        self.oracle.candidates().iter().any(|state| self.machine.is_idle(state))
    }

    /// The calls that the test may make, and the steps that they would be.
    fn options(&mut self) -> Vec<Move> {
        let (model, has_clock) = (self.machine.model, self.implementation.follows_clock());
        let mut moves = self.cast.steerer.moves(self.oracle.candidates(), None);
        moves.retain(|it| {
            let operation = &model[it.step.operation];
            // These are called anyway, to observe each step.
            let is_plain_query = operation.is_query()
                && operation.parameters.is_empty()
                && !self.machine.is_open(&it.step.next);
            operation.is_by_test()
                && !is_plain_query
                && (has_clock || operation.kind != OperationKind::Tick)
        });
        moves
    }

    fn call_and_observe(&mut self, trial: &mut Trial, call: &Call) -> bool {
        let is_made = self.call(trial, call, Some(Phase::Body));
        if is_made && !self.cast.is_quiet && !self.machine.model[call.operation].is_query() {
            self.observe(trial);
        }
        is_made
    }

    /// Makes one of these calls, and says whether it could.
    fn steer_among(&mut self, trial: &mut Trial, mut moves: Vec<Move>) -> bool {
        while !moves.is_empty() && trial.ending.is_none() {
            let chosen = moves.swap_remove(self.cast.steerer.choose(&moves));
            if self.call_and_observe(trial, &self.machine.call(&chosen.step)) {
                return true;
            }
            moves.retain(|other| !other.step.same_call(&chosen.step));
        }
        false
    }

    /// Goes on until a cycle has ended, with at most so many calls.
    pub(super) fn end_cycle(&mut self, trial: &mut Trial, calls: usize) {
        self.cast.steerer.lose_taste();
        for _ in 0..calls {
            let moves =
                if trial.ending.is_none() && !self.is_idle() { self.options() } else { Vec::new() };
            if !self.steer_among(trial, moves) {
                return;
            }
        }
    }

    /// Brings on the deadline of whatever is still owed, since what never comes is a failure too.
    fn collect(&mut self, trial: &mut Trial) {
        self.bring_on_deadlines(trial);
        let is_stuck = trial.ending.is_none()
            && self.machine.model.clock.is_some()
            && !self.implementation.follows_clock();
        let places = self
            .oracle
            .candidates()
            .iter()
            .filter(|_| is_stuck)
            .flat_map(|it| self.machine.position(it));
        self.cast
            .left_owing
            .extend(places.filter(|place| place.is_owed).filter_map(|place| place.mark));
    }

    fn bring_on_deadlines(&mut self, trial: &mut Trial) {
        let (machine, model) = (self.machine, self.machine.model);
        for _ in 0..CALLS_TO_COLLECT {
            let owes = |state| machine.position(state).iter().any(|place| place.is_owed);
            if trial.ending.is_some() || !self.oracle.candidates().iter().all(owes) {
                return;
            }
            let mut moves = self.options();
            let is_deadline = |it: &Move| model.violation_in(&it.step.marks).is_some();
            let ticks =
                moves.iter().filter(|it| model[it.step.operation].kind == OperationKind::Tick);
            let longest = ticks.max_by_key(|it| it.step.arguments()[0]).cloned();
            if moves.iter().any(is_deadline) {
                moves.retain(is_deadline);
            } else if let Some(tick) = longest.filter(|_| self.cast.steerer.random.u8(..4) > 0) {
                moves = vec![tick];
            }
            if !self.steer_among(trial, moves) {
                return;
            }
        }
    }
}

/// `wanted` marks are steered for where the system's order leaves the plan without an answer.
pub fn follow(rig: &mut Rig, plan: &Plan, wanted: Vec<bool>) -> Trial {
    let model = rig.machine.model;
    let requests = plan.steps.iter().filter(|step| model[step.call.operation].actor().is_some());
    let answers =
        requests.map(|step| Answer { request: step.call.clone(), results: step.results.clone() });
    rig.cast.cue(model, answers, false);
    rig.cast.steerer.wanted = wanted;
    let mut trial = rig.begin(&plan.start);
    rig.observe(&mut trial);
    let calls = plan.steps.iter().filter(|step| model[step.call.operation].is_by_test());
    let mut is_as_planned = true;
    for step in calls.filter(|step| step.phase != Phase::Observation) {
        is_as_planned &= rig.call_and_observe(&mut trial, &step.call);
    }
    rig.cast.steerer.wanted.fill(false);
    let mut checks = plan.steps.iter().filter(|step| step.phase == Phase::Observation);
    let is_complete = |rig: &Rig| rig.is_idle() || (is_as_planned && plan.ends_in_scenario);
    if !is_complete(rig) {
        rig.end_cycle(&mut trial, CALLS_TO_END);
    }
    checks.all(|step| rig.call(&mut trial, &step.call, Some(Phase::Observation)));
    rig.collect(&mut trial);
    trial
}

/// The walk with this number, which may head for the `wanted` marks.
pub fn walk(
    rig: &mut Rig,
    number: usize,
    wanted: Vec<bool>,
    goes_on: impl Fn(&Rig) -> bool,
) -> Trial {
    let (cycles, calls) = WALKS[number % WALKS.len()];
    rig.cast.cue(rig.machine.model, [], false);
    let steerer = &mut rig.cast.steerer;
    steerer.wanted = wanted;
    // What the system never does would draw every walk the same way.
    if steerer.random.u8(..3) > 0 {
        steerer.wanted.fill(false);
    }
    // Some faults need two rare things at once, or one and then a long wait.
    if steerer.random.u8(..3) > 0 {
        let is_found = |mark: &MarkId| matches!(rig.survey.reach(*mark), Reach::Found { .. });
        let share = steerer.random.f64() / 2.0;
        for mark in rig.machine.model.mark_ids().filter(is_found) {
            steerer.wanted[mark.index()] |= steerer.random.f64() < share;
        }
        steerer.lingers = cycles == 1 && steerer.random.u8(..4) > 0;
    }
    let start = rig.cast.steerer.start(rig.survey.initial.len());
    // A query may put right what a step has left undone.
    rig.cast.is_quiet = rig.cast.steerer.random.u8(..4) == 0;
    let mut trial = rig.begin(&rig.survey.initial[start].0);
    rig.observe(&mut trial);
    let (mut cycle, mut was_idle) = (0, rig.is_idle());
    for _ in 0..calls {
        let moves = if trial.ending.is_none() && goes_on(rig) { rig.options() } else { Vec::new() };

        if !rig.steer_among(&mut trial, moves) {
            break;
        }
        cycle += usize::from(rig.is_idle() && !was_idle);
        was_idle = rig.is_idle();
        // A call after the last cycle shows whether the system has really stopped.
        if cycle >= cycles && rig.cast.steerer.random.bool() {
            break;
        } else if rig.cast.steerer.random.usize(..calls.min(32)) == 0 {
            rig.cast.steerer.change_taste();
        }
    }
    if goes_on(rig) {
        rig.end_cycle(&mut trial, CALLS_TO_END);
    }
    rig.observe(&mut trial);
    rig.collect(&mut trial);
    trial
}
