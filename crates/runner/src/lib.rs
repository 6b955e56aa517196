//! Runs tests against an implementation, and weighs what they show.
//!
//! A run climbs three rungs: the readable suite; a test for each branch and effect that the suite
//! left unconfirmed; and random walks. Each fault is shrunk, blamed on a step, and then steered
//! around, so that it does not hide the evidence for other requirements.

mod blame;
mod calendar;
mod evidence;
mod failure;
mod follow;
mod inquiry;
mod rig;
mod script;
mod shrink;
mod standing;
mod trial;
mod walk;

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use reqwright_coverage::{Generator, Plan, Reach, Survey};
use reqwright_engine::{Machine, Trouble};
use reqwright_model::{Implementation, MarkId, Model};

pub use evidence::Evidence;
pub use failure::Failure;
use failure::{Faults, Hearing};
use rig::Rig;
pub use standing::{Gap, Standing, gap_in_whole, standings};
pub use trial::{Ending, Exchange, Trial};
use walk::Walker;

/// How many calls the walks make when no limit is given.
const DEFAULT_WALK_CALLS: u64 = 10_000;
/// In a scripted model, most of the calls are requests and signals.
const DEFAULT_SCRIPTED_WALK_CALLS: u64 = 20_000;
/// Where walks end soon, they stop at one for this many calls allowed, since a reset may be slow.
const CALLS_PER_WALK: u64 = 25;
/// Each hang costs the whole timeout, so a run gives up after this many.
const MAX_TIMEOUTS: u32 = 6;
/// How often a test starts again, to go around a fault that it has found on its way.
const MAX_RESTARTS: usize = 4;

#[derive(Clone, Debug)]
pub struct Options {
    pub seed: u64,
    /// No test or walk starts after this many calls. Shrinking a failure takes more.
    pub max_calls: Option<u64>,
    pub max_time: Duration,
    /// Whether the states of the tests are checked against the invariant.
    pub check_invariants: bool,
}

#[derive(Clone, Debug)]
pub enum Outcome {
    Passed,
    /// With the index of the failure.
    Failed(usize),
    Blocked(usize),
    /// The implementation's legal choices led away from the goal.
    LedAway,
    Unknown(Trouble),
    /// It was not run.
    Skipped(Stop),
}

/// Why a run ended before its tests did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    Calls,
    Time,
    Timeouts,
    /// The implementation cannot be started, or starts in a wrong state.
    NoStart,
    /// A test has shown a fault in the model.
    ModelFault,
}

#[derive(Clone, Debug)]
pub struct TestRun {
    pub goal: Option<MarkId>,
    pub origin: Origin,
    pub outcome: Outcome,
    pub trial: Option<Trial>,
    pub ends_with_reset: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// The plan with this index in the suite.
    Suite(usize),
    Added,
    /// A walk that gave evidence which no test had.
    Walk,
}

pub struct Run {
    pub tests: Vec<TestRun>,
    pub failures: Vec<Failure>,
    pub evidence: Evidence,
    pub calls: u64,
    pub walks: u64,
    pub walk_calls: u64,
    pub stop: Option<Stop>,
    /// The trial that showed a fault in the model.
    pub model_fault: Option<Trial>,
    /// A reset was seen to leave state behind, so the implementation was loaded anew for each test.
    pub isolated: bool,
    /// The marks around what some test left owing, since time could not be moved.
    pub left_owing: BTreeSet<MarkId>,
}

impl Run {
    pub fn not_started(model: &Model, stop: Stop) -> Run {
        let (evidence, stop) = (Evidence::new(model), Some(stop));
        Run {
            tests: Vec::new(),
            failures: Vec::new(),
            evidence,
            calls: 0,
            walks: 0,
            walk_calls: 0,
            stop,
            model_fault: None,
            isolated: false,
            left_owing: BTreeSet::new(),
        }
    }
}

/// `progress` is told the number of tests, calls and failures so far.
pub fn run<'r>(
    machine: &'r Machine<'r>,
    survey: &'r Survey,
    suite: &[Plan],
    implementation: &'r mut dyn Implementation,
    options: &Options,
    progress: &mut dyn FnMut(usize, u64, usize),
) -> Run {
    let began = Instant::now();
    let mut runner = Runner {
        rig: Rig::new(machine, survey, implementation, options),
        generator: Generator::new(machine, survey, options.max_time),
        faults: Faults::default(),
        evidence: Evidence::new(machine.model),
        tests: Vec::new(),
        model_fault: None,
        options,
        began,
        progress,
    };
    let is_scripted = machine.model.is_scripted();
    let test = if is_scripted { Runner::test_scripted } else { Runner::test };
    for (at, plan) in suite.iter().enumerate() {
        test(&mut runner, plan, Origin::Suite(at));
    }
    if is_scripted {
        runner.complete_scripted()
    } else {
        runner.complete_evidence()
    }
    let stop = runner.stop();
    let calls_before_walks = runner.rig.tally.calls;
    let walks = runner.walk();
    let walk_calls = runner.rig.tally.calls - calls_before_walks;
    runner.blame_again();
    let stop = stop.or(runner.stop().filter(|stop| *stop != Stop::Calls));
    let renumbered = runner.faults.consolidate(machine.model, &runner.evidence);
    for test in &mut runner.tests {
        if let Outcome::Failed(failure) | Outcome::Blocked(failure) = &mut test.outcome {
            *failure = renumbered[*failure];
        }
    }
    Run {
        stop,
        calls: runner.rig.tally.calls,
        walks,
        walk_calls,
        isolated: runner.faults.leaks_state,
        left_owing: runner.rig.cast.left_owing,
        tests: runner.tests,
        failures: runner.faults.failures,
        evidence: runner.evidence,
        model_fault: runner.model_fault,
    }
}

struct Runner<'r, 'o> {
    rig: Rig<'r>,
    generator: Generator<'r>,
    faults: Faults,
    evidence: Evidence,
    tests: Vec<TestRun>,
    model_fault: Option<Trial>,
    options: &'o Options,
    began: Instant,
    progress: &'o mut dyn FnMut(usize, u64, usize),
}

impl Runner<'_, '_> {
    fn stop(&self) -> Option<Stop> {
        let stops = [
            (self.model_fault.is_some(), Stop::ModelFault),
            (self.faults.failures.iter().any(Failure::prevents_start), Stop::NoStart),
            (self.rig.tally.timeouts >= MAX_TIMEOUTS, Stop::Timeouts),
            (self.options.max_calls.is_some_and(|most| self.rig.tally.calls >= most), Stop::Calls),
            (self.began.elapsed() > self.options.max_time, Stop::Time),
        ];
        stops.into_iter().find_map(|(applies, stop)| applies.then_some(stop))
    }

    /// Takes in a finished trial. Gives the marks that it is the first to confirm, and what became
    /// of its deviation, if it has one.
    fn hear(&mut self, trial: &mut Trial, test: Option<usize>) -> (Vec<MarkId>, Option<Hearing>) {
        trial.history.prune();
        let hearing = trial.deviation().map(|_| self.faults.hear(&mut self.rig, trial, test));
        self.faults.hear_strays(&mut self.rig);
        self.faults.remember(trial);
        let is_sound = !matches!(hearing, Some(Hearing::StateLeaked));
        let confirmed = if is_sound {
            self.evidence.credit(self.rig.machine, self.rig.survey, trial)
        } else {
            Vec::new()
        };
        if trial.shows_model_fault() {
            self.model_fault = Some(trial.clone());
        }
        (self.progress)(self.tests.len(), self.rig.tally.calls, self.faults.failures.len());
        (confirmed, hearing)
    }

    /// Whether a failure is a test's own, and not one that an earlier step of it prepared.
    fn bears_on(&self, failure: usize, plan: &Plan) -> bool {
        let (model, blame) = (self.rig.machine.model, &self.faults.failures[failure].blame);
        plan.goal.map(|goal| model.host_of(goal).unwrap_or(goal)).is_none_or(|goal| {
            let mut requirements =
                model.enclosing(goal).flat_map(|mark| model[mark].kind.requirements());
            blame.marks.contains(&goal) || requirements.any(|id| blame.failed.contains(id))
        })
    }

    fn test(&mut self, plan: &Plan, origin: Origin) {
        let mut run = TestRun {
            goal: plan.goal,
            origin,
            outcome: Outcome::LedAway,
            trial: None,
            ends_with_reset: plan.ends_with_reset,
        };
        for _ in 0..MAX_RESTARTS {
            if let Some(stop) = self.stop() {
                run.outcome =
                    if run.trial.is_some() { run.outcome } else { Outcome::Skipped(stop) };
                break;
            }
            let mut followed =
                follow::follow(&mut self.rig, &mut self.generator, &self.faults, plan);
            let (_, hearing) = self.hear(&mut followed.trial, Some(self.tests.len()));
            run.outcome = match (hearing, &followed.trial.ending) {
                (Some(Hearing::Fault(failure)), _)
                    if followed.ended_at_goal && self.bears_on(failure, plan) =>
                {
                    Outcome::Failed(failure)
                }
                (Some(Hearing::Fault(failure)), _) => Outcome::Blocked(failure),
                (_, Some(Ending::Unknown(trouble))) => Outcome::Unknown(trouble.clone()),
                (None, None) if followed.hit_goal => Outcome::Passed,
                _ => followed.obstacle.map_or(Outcome::LedAway, Outcome::Blocked),
            };
            (run.trial, run.ends_with_reset) = (Some(followed.trial), followed.ends_with_reset);
            if hearing.is_none() || matches!(run.outcome, Outcome::Failed(_)) {
                break;
            }
        }
        self.tests.push(run);
    }

    /// Adds a test for each mark that can be reached, and that no test so far has confirmed.
    fn complete_evidence(&mut self) {
        let (model, survey) = (self.rig.machine.model, self.rig.survey);
        let visible = &survey.visible;
        for mark in model.mark_ids() {
            let Reach::Found { route, .. } = survey.reach(mark) else { continue };
            let hopeless =
                model.state_write(mark).is_some_and(|variable| !visible.contains(&variable));
            let tried = |test: &TestRun| {
                !matches!(test.outcome, Outcome::Passed)
                    && test.goal.is_some_and(|goal| {
                        model.encloses(goal, mark) || model[goal].parent == Some(mark)
                    })
            };
            let is_faulty =
                route.steps.last().is_some_and(|step| self.faults.blocking(&step.marks).is_some());
            if self.evidence.is_confirmed(mark)
                || hopeless
                || is_faulty
                || self.tests.iter().any(tried)
                || self.stop().is_some()
            {
                continue;
            }
            let plan = self.generator.plan(Some(mark), route);
            self.test(&plan, Origin::Added);
            // A test that passes and confirms nothing is no evidence, and only lengthens the
            // report.
            let found_fault = self
                .faults
                .failures
                .iter()
                .any(|failure| failure.test == Some(self.tests.len() - 1));
            let is_evidence = found_fault || self.evidence.is_confirmed(mark);
            self.tests.pop_if(|test| matches!(test.outcome, Outcome::Passed) && !is_evidence);
        }
    }

    /// Walks until the calls run out, and says how many walks that was.
    fn walk(&mut self) -> u64 {
        let (model, first) = (self.rig.machine.model, self.rig.tally.calls);
        let calls =
            if model.is_scripted() { DEFAULT_SCRIPTED_WALK_CALLS } else { DEFAULT_WALK_CALLS };
        let last_call = self.options.max_calls.unwrap_or(first + calls);
        let mut walker = Walker::new(self.rig.machine, self.options.seed, first..last_call);
        let most_walks = last_call.saturating_sub(first).div_ceil(CALLS_PER_WALK);
        let (began, max_time, mut walks) = (self.began, self.options.max_time, 0);
        let in_time = || began.elapsed() < max_time;
        while self.rig.tally.calls < last_call && walks < most_walks && self.stop().is_none() {
            let mut trial = if model.is_scripted() {
                let (wanted, goes_on) =
                    (self.still_wanted(), |rig: &Rig| rig.tally.calls < last_call && in_time());
                self.shun_faults(walks % 2 == 0);
                script::walk(&mut self.rig, walks as usize, wanted, goes_on)
            } else {
                walker.walk(&mut self.rig, &self.faults, in_time)
            };
            walks += 1;
            let (confirmed, _) = self.hear(&mut trial, None);
            if let Some(&goal) = confirmed.last() {
                trial.keep_accepted();
                self.tests.push(TestRun {
                    goal: Some(goal),
                    origin: Origin::Walk,
                    outcome: Outcome::Passed,
                    trial: Some(trial),
                    ends_with_reset: true,
                });
            }
        }
        walks
    }
}
