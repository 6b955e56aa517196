//! `test`: checks the model, generates a suite, runs it, and gathers the evidence.

mod failures;
mod goals;
mod refusals;
mod requirements;
mod shading;
mod tests;

use std::time::Duration;

use reqwright_coverage::{self as coverage, Criterion, Generator, Suite, Survey};
use reqwright_engine::{Exploration, Limit, Limits};
use reqwright_model::{Implementation, RequirementKind, Spelling, VarId};
use reqwright_report::{self as report, RESULTS_FORMAT, RunResults, Status};
use reqwright_runner::{self as runner, Run, Stop};

use crate::generate::{purpose, spoils_tests, test_id};
use crate::{Conclusion, Error, Progress, Session, StoredSuite, counted};

#[derive(Clone, Debug)]
pub struct TestOptions {
    /// In place of the project's target. Its paths start at the current folder.
    pub target: Option<String>,
    /// In place of generating a suite.
    pub suite: Option<StoredSuite>,
    pub criteria: Vec<Criterion>,
    pub seed: u64,
    pub max_calls: Option<u64>,
    pub call_timeout: Duration,
    /// For exploring and searching. Its time also limits the run.
    pub limits: Limits,
}

/// All that a run has come to, and the ids under which the results show it.
struct Findings<'f> {
    session: &'f Session<'f>,
    survey: &'f Survey,
    explored: &'f Exploration,
    run: &'f Run,
    /// The id and purpose of each of the run's tests.
    labels: Vec<(String, String)>,
    /// Whether the model's time cannot reach the implementation.
    lacks_clock: bool,
}

const NO_CLOCK: &str =
    "nothing binds the model's clock to the implementation's; see docs/targets.md";

fn failure_id(index: usize) -> String {
    format!("F{}", index + 1)
}

impl Session<'_> {
    pub fn test(&self, options: &TestOptions, progress: Progress) -> Result<RunResults, Error> {
        let (model, project) = (self.model, self.project);
        let (spec, mut target) =
            self.start_target(options.target.as_deref(), options.call_timeout)?;
        let (explored, mut survey) = self.survey(&options.limits, progress);
        options.suite.iter().for_each(|stored| self.admit_starts(stored, &mut survey));
        let is_sound = !explored.findings.iter().any(|finding| spoils_tests(finding.kind.name()));

        let stored_criteria = options
            .suite
            .iter()
            .flat_map(|suite| &suite.criteria)
            .filter_map(|name| name.parse().ok());
        let criteria = if options.suite.is_some() {
            stored_criteria.collect()
        } else {
            self.criteria(&options.criteria)
        };
        let objectives = coverage::objectives(model, &project.sources, &criteria);
        let suite = match &options.suite {
            Some(stored) => Suite {
                tests: stored
                    .tests
                    .iter()
                    .map(|test| self.restore(test, &objectives, &survey))
                    .collect::<Result<_, _>>()?,
            },
            None => {
                Generator::new(&self.machine, &survey, options.limits.max_time).suite(&objectives)
            }
        };
        let label = |index: usize| match &options.suite {
            Some(stored) => (stored.tests[index].id.clone(), stored.tests[index].purpose.clone()),
            None => (test_id(index), purpose(suite.tests[index].0.map(|at| &objectives[at]))),
        };

        let plans: Vec<_> = suite.tests.iter().map(|(_, plan)| plan.clone()).collect();
        let run_options = runner::Options {
            seed: options.seed,
            max_calls: options.max_calls,
            max_time: options.limits.max_time,
            check_invariants: !explored.limits.is_empty(),
        };
        let mut tell = |tests, calls, failures| {
            progress(&|| {
                format!(
                    "testing: {}, {}, {}",
                    counted(tests, "test"),
                    counted(calls, "call"),
                    counted(failures, "failure")
                )
            });
        };
        let run = match is_sound && !survey.initial.is_empty() {
            true => {
                runner::run(&self.machine, &survey, &plans, &mut target, &run_options, &mut tell)
            }
            false => {
                Run::not_started(model, if is_sound { Stop::NoStart } else { Stop::ModelFault })
            }
        };

        let findings = Findings {
            session: self,
            survey: &survey,
            explored: &explored,
            labels: self.label_tests(&run, &label),
            run: &run,
            lacks_clock: model.clock.is_some() && !target.follows_clock(),
        };
        let exploration = findings.exploration();
        let entries = findings.requirements(&exploration);
        let (goals, scenarios) =
            (findings.goals(&entries), findings.scenarios(&entries, &objectives));
        let failures = findings.failures(&entries);
        let stated = entries
            .into_iter()
            .zip(&model.requirements)
            .filter(|(_, it)| it.kind == RequirementKind::Stated);
        let requirements: Vec<_> = stated.map(|(entry, _)| entry).collect();
        let mut notes = findings.notes(&exploration);
        if options.suite.as_ref().is_some_and(|stored| stored.model_hash != project.hash()) {
            notes.push("the model has changed since the suite was generated".to_owned());
        }
        let has_fault = !is_sound || run.model_fault.is_some() || !run.failures.is_empty();
        let all_passed = requirements
            .iter()
            .map(|it| it.status)
            .chain(goals.iter().map(|it| it.status))
            .all(|status| status == Status::Passed);
        let verdict =
            Conclusion::of(has_fault, all_passed && findings.shortfall().is_none()).verdict();
        let tests = findings.tests();
        if model.spelling == Spelling::Words {
            notes.extend(findings.unpassed_givens(target.settable()));
            notes.extend(inconclusive(&tests).filter(|_| verdict == report::Verdict::Passed));
        }
        Ok(RunResults {
            format: RESULTS_FORMAT,
            tool_version: env!("CARGO_PKG_VERSION").to_owned(),
            model: model.name.clone(),
            description: model.description.clone(),
            model_hash: project.hash(),
            target: spec.to_string(),
            seed: options.seed,
            verdict,
            calls: run.calls,
            requirements,
            goals,
            scenarios,
            failures,
            tests,
            walks: report::Walks { count: run.walks, calls: run.walk_calls },
            objectives: self
                .present_objectives(&objectives, &suite, &survey, &|index| label(index).0),
            exploration,
            bindings: crate::bind::bindings(&target),
            untested_refusals: self.refusals(),
            notes,
            sources: findings.sources(),
        })
    }
}

/// Why a run passes although some of its tests did not.
fn inconclusive(tests: &[report::Test]) -> Option<String> {
    let open: Vec<_> =
        tests.iter().filter(|it| it.outcome == report::Outcome::Inconclusive).collect();
    let first = open.first()?;
    Some(format!(
        "{} ended inconclusive, and no requirement lacks evidence for that ({}: {})",
        counted(open.len(), "test"),
        first.id,
        first.reason.as_deref()?
    ))
}

fn describe_stop(stop: Stop) -> &'static str {
    match stop {
        Stop::Calls => "the limit on calls was hit (`--max-calls`)",
        Stop::Time => "the limit on time was hit (`--max-time`)",
        Stop::Timeouts => "the implementation hung too often",
        Stop::NoStart => "no test could start from a right initial state",
        Stop::ModelFault => "the model has a fault, so tests made from it would prove nothing",
    }
}

impl Findings<'_> {
    /// What keeps a run from passing, apart from its requirements. Without any, the model's own
    /// branches stand in for them.
    fn shortfall(&self) -> Option<String> {
        let model = self.session.model;
        if model.requirements.iter().any(|it| !matches!(it.kind, RequirementKind::Scenario(_))) {
            return None;
        } else if model.actors.is_empty()
            && model.operations.iter().all(|operation| operation.results.is_empty())
        {
            return Some(
                "no operation has a result, so nothing could have contradicted the model"
                    .to_owned(),
            );
        }
        let gap = runner::gap_in_whole(model, self.survey, self.run)?;
        Some(format!(
            "the model has no requirement tags, and not all of it was confirmed: {}",
            self.describe_gap(&gap)
        ))
    }

    /// Advice for a test that could not even begin.
    fn open_start(&self, test: &runner::TestRun) -> Option<String> {
        let runner::Outcome::Unknown(trouble) = &test.outcome else { return None };
        test.trial.as_ref()?.exchanges.is_empty().then(|| {
            format!(
                "the implementation may start in too many states to follow ({}); \
                 narrow the range, or have the constructor take the value",
                self.session.describe(trouble)
            )
        })
    }

    /// A note for each `given` that cannot reach the implementation. With actors or scenarios, a
    /// request or a call may pass it on.
    fn unpassed_givens(&self, settable: &[VarId]) -> Vec<String> {
        let model = self.session.model;
        let answers = model
            .operations
            .iter()
            .filter(|it| it.actor().is_some())
            .flat_map(|it| it.body.reads());
        let calls = model.patterns().filter(|it| model[it.operation].is_by_test());
        let told: Vec<_> =
            answers.chain(calls.flat_map(|it| it.condition.free_variables())).collect();
        let unpassed =
            model.givens.iter().filter(|id| !told.contains(id) && !settable.contains(id));
        let note = |&id: &VarId| {
            let name = &model[id].name;
            format!(
                "`{name}` was not passed to the implementation: no constructor parameter matches it"
            )
        };
        unpassed.map(note).collect()
    }

    /// The first limit on the exploration.
    fn unexplored(&self, exploration: &report::Exploration) -> Option<String> {
        let model = self.session.model;
        let is_time = matches!(self.explored.limits.first()?, Limit::Trouble(trouble)
            if model.tick().is_some_and(|tick| model[tick].span == trouble.span));
        let limit = if is_time {
            "time has too many values to try them all"
        } else {
            exploration.limits.first()?
        };
        Some(format!("the model was not explored in full: {limit}"))
    }

    fn notes(&self, exploration: &report::Exploration) -> Vec<String> {
        let has_fault = !self.run.failures.is_empty() || self.run.stop == Some(Stop::ModelFault);
        let notes = [
            self.run.stop.map(|stop| format!("testing stopped early: {}", describe_stop(stop))),
            self.shortfall().filter(|_| !has_fault),
            self.run.tests.iter().find_map(|test| self.open_start(test)),
            self.unexplored(exploration),
            self.lacks_clock.then(|| format!("time stood still: {NO_CLOCK}")),
            self.run.isolated.then(|| {
                "a reset left state behind, so the implementation was loaded anew for each test"
                    .to_owned()
            }),
        ];
        notes.into_iter().flatten().chain(exploration.assumptions.iter().cloned()).collect()
    }
}
