//! What is kept on disk, and the way back from a stored suite to plans.

use std::io::Write;
use std::path::Path;

use reqwright_coverage::{Objective, Phase, Plan, PlannedStep, Survey};
use reqwright_engine::State;
use reqwright_model::{Call, Role, Value, VarId};
use reqwright_report::{self as report, Finding};
use reqwright_simulator::{has_values, marked_initial_states};
use serde::{Deserialize, Serialize};

use crate::{Error, Session};

/// The version of a stored suite. Adding a field does not change it.
pub(crate) const SUITE_FORMAT: u32 = 1;

type Fields = serde_json::Map<String, serde_json::Value>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StoredSuite {
    pub format: u32,
    pub tool_version: String,
    pub model: String,
    pub model_hash: String,
    pub criteria: Vec<String>,
    pub assumptions: Vec<String>,
    pub tests: Vec<StoredTest>,
    pub objectives: Vec<report::Objective>,
    /// Faults in the model, which the tests may share.
    pub findings: Vec<Finding>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StoredTest {
    pub id: String,
    /// The id of the objective that its body is for.
    pub objective: Option<String>,
    pub purpose: String,
    /// The initial state, with the constants that may have several values.
    pub start: Fields,
    pub steps: Vec<report::Step>,
    pub ends_with_reset: bool,
}

impl StoredSuite {
    pub const FILE_NAME: &str = "suite.json";

    /// Reads a suite from its file, or from the folder that it was written to.
    pub fn read(path: &Path) -> Result<StoredSuite, Error> {
        #[derive(Deserialize)]
        struct Version {
            format: u32,
        }
        let path = if path.is_dir() { path.join(Self::FILE_NAME) } else { path.to_owned() };
        let text =
            std::fs::read_to_string(&path).map_err(|error| Error::io("read", &path, &error))?;
        let text = text.trim_start_matches('\u{feff}');
        let unusable = |error| Error::new(format!("`{}` is not a suite: {error}", path.display()));
        let Version { format } = serde_json::from_str(text).map_err(unusable)?;
        if format != SUITE_FORMAT {
            let path = path.display();
            return Err(Error::new(format!(
                "`{path}` has format {format}, which needs a later Reqwright"
            )));
        }
        serde_json::from_str(text).map_err(unusable)
    }
}

/// Writes a whole file or nothing, so that an interrupted run leaves the old one as it was.
pub fn write_file(path: &Path, text: &str) -> Result<(), Error> {
    let folder =
        path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let write = || {
        std::fs::create_dir_all(folder)?;
        let mut file =
            tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))?;
        file.write_all(text.as_bytes())?;
        file.persist(path).map(drop).map_err(|error| error.error)
    };
    write().map_err(|error| Error::io("write", path, &error))
}

impl Session<'_> {
    /// Adds the initial states of the tests whose constants the survey's sample has missed.
    pub(crate) fn admit_starts(&self, suite: &StoredSuite, survey: &mut Survey) {
        let (model, machine) = (self.model, &self.machine);
        let variables = machine.variables().iter().copied();
        let constants = Vec::from_iter(variables.filter(|&id| model[id].role == Role::Constant));
        for values in
            suite.tests.iter().filter_map(|test| self.decode(&test.start, &constants).ok())
        {
            let values = Vec::from_iter(constants.iter().copied().zip(values));
            if !survey.initial.iter().any(|(state, _)| has_values(machine, state, &values)) {
                survey.initial.extend(marked_initial_states(machine, &values).0);
            }
        }
    }

    /// The plan of a stored test, with the index of its objective. It must still fit the model.
    pub(crate) fn restore(
        &self,
        test: &StoredTest,
        objectives: &[Objective],
        survey: &Survey,
    ) -> Result<(Option<usize>, Plan), Error> {
        let plan = self.fit(test, survey).map_err(|why| {
            Error::new(format!(
                "test `{}` does not fit the model: {why}; generate the suite again",
                test.id
            ))
        })?;
        if self.model.is_scripted() {
            let objective =
                objectives.iter().position(|it| test.objective.as_ref() == Some(&it.id));
            return Ok((
                objective,
                Plan { goal: objective.and_then(|at| objectives[at].mark()), ..plan },
            ));
        }
        let body = plan
            .steps
            .iter()
            .find(|step| step.phase == Phase::Body)
            .map_or(&plan.start_marks, |step| &step.marks);
        let objective = objectives.iter().position(|objective| {
            test.objective.as_ref() == Some(&objective.id)
                && objective.mark().is_some_and(|mark| body.contains(&mark))
        });
        // A test with no objective is its steps, and no other way to their end will do.
        let last = test.objective.as_ref().and(body.last().copied());
        let goal = objective.and_then(|at| objectives[at].mark()).or(last);
        Ok((objective, Plan { goal, ..plan }))
    }

    fn decode(&self, fields: &Fields, variables: &[VarId]) -> Result<Vec<Value>, String> {
        let decode = |&id: &VarId| {
            let variable = &self.model[id];
            let json = fields
                .get(&variable.name)
                .ok_or_else(|| format!("it has no value for `{}`", variable.name))?;
            self.codec
                .decode(json, &variable.ty)
                .map_err(|mismatch| format!("in `{}`, {mismatch}", variable.name))
        };
        variables.iter().map(decode).collect()
    }

    fn fit(&self, test: &StoredTest, survey: &Survey) -> Result<Plan, String> {
        let (model, machine) = (self.model, &self.machine);
        let own = Vec::from_iter(
            machine.variables().iter().copied().filter(|&id| !model.is_internal(id)),
        );
        let values = self.decode(&test.start, &own)?;
        let is_start = |(state, _): &&(State, _)| {
            own.iter()
                .zip(&values)
                .all(|(&id, value)| machine.value(state, id).as_ref() == Some(value))
        };
        let (start, start_marks) = survey
            .initial
            .iter()
            .find(is_start)
            .ok_or("its start is not an initial state")?
            .clone();
        let mut oracle = reqwright_oracle::Oracle::new(machine);
        oracle.start([start.clone()], None);
        let (mut steps, mut history) = (Vec::new(), reqwright_oracle::History::default());
        let mut open = None;
        for (number, step) in (1..).zip(test.steps.iter().map(Some).chain([None])) {
            let stored = step.map(|step| self.planned(step)).transpose()?;
            let is_outgoing =
                stored.as_ref().is_some_and(|it| !model[it.call.operation].is_by_test());
            let returns = (model.is_scripted() && !is_outgoing).then(|| PlannedStep {
                phase: Phase::Body,
                call: Call { operation: model.return_from(open), arguments: Vec::new() },
                results: Vec::new(),
                marks: Vec::new(),
            });
            open = stored.as_ref().filter(|_| !is_outgoing).map(|it| it.call.operation).or(open);
            for planned in returns.into_iter().chain(stored) {
                let is_early = model[planned.call.operation].body.interacts();
                let seen: Vec<_> =
                    planned.results.iter().filter(|_| !is_early).cloned().map(Some).collect();
                if oracle.take(&planned.call, &seen) {
                    history.layers.push(oracle.last().to_vec());
                    steps.push(planned);
                } else if let Some(step) = step {
                    // A path that was saved by hand may end within a call.
                    return Err(format!(
                        "the model does not allow step {number}, `{}`, as it is stored",
                        step.call
                    ));
                }
            }
        }
        history.prune();
        for (step, ways) in steps.iter_mut().zip(&history.layers) {
            step.marks = ways.iter().flat_map(|way| way.step.marks.iter().copied()).collect();
            step.marks.sort();
        }
        let ends_in_scenario = !oracle.candidates().iter().any(|state| machine.is_idle(state));
        Ok(Plan {
            goal: None,
            start,
            start_marks,
            steps,
            ends_with_reset: test.ends_with_reset,
            ends_in_scenario,
        })
    }

    fn planned(&self, step: &report::Step) -> Result<PlannedStep, String> {
        let model = self.model;
        let operation = model.operation_ids().find(|&id| model[id].name == step.operation);
        let operation =
            operation.ok_or_else(|| format!("there is no operation `{}`", step.operation))?;
        let call = Call {
            operation,
            arguments: self.decode(&step.arguments, &model[operation].parameters)?,
        };
        let is_early = model[operation].body.interacts();
        let results =
            self.decode(&step.results, if is_early { &[] } else { &model[operation].results })?;
        let phases = [Phase::Preamble, Phase::Body, Phase::Observation, Phase::Postamble];
        let phase =
            phases.into_iter().find(|&phase| Some(crate::generate::phase(phase)) == step.phase);
        Ok(PlannedStep {
            phase: phase.unwrap_or(Phase::Preamble),
            call,
            results,
            marks: Vec::new(),
        })
    }
}
