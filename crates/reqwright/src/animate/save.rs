//! Saves the path as a test.

use std::path::Path;

use reqwright_report::{Phase, Step};
use reqwright_simulator::is_violation;
use serde_json::json;

use super::{Animation, Reply};
use crate::project::read_text;
use crate::stored::SUITE_FORMAT;
use crate::{Error, StoredSuite, StoredTest, counted, write_file};

impl Animation<'_> {
    pub(super) fn save(&self, path: &Path) -> Result<Reply, Error> {
        let path = if path.is_dir() { path.join(StoredSuite::FILE_NAME) } else { path.to_owned() };
        let (suite, mut document) = self.open_suite(&path)?;
        let ids = (1..).map(|number| format!("S{number}"));
        let id = ids.into_iter().find(|id| suite.tests.iter().all(|test| test.id != *id));
        let test = self.test(id.unwrap_or_default())?;
        let (id, steps) = (&test.id, counted(test.steps.len(), "step"));
        let text = format!("saved {steps} as test {id} in {}", path.display());
        // The document keeps the fields that a later release has added.
        if let Some(tests) = document["tests"].as_array_mut() {
            tests.push(json!(test));
        }
        write_file(&path, &format!("{document:#}\n"))?;
        Ok(Reply { text: Some(text), ..Reply::default() })
    }

    fn open_suite(&self, path: &Path) -> Result<(StoredSuite, serde_json::Value), Error> {
        let session = self.session;
        if path.symlink_metadata().is_err() {
            let suite = StoredSuite {
                format: SUITE_FORMAT,
                tool_version: env!("CARGO_PKG_VERSION").to_owned(),
                model: session.model.name.clone(),
                model_hash: session.project.hash(),
                criteria: Vec::new(),
                assumptions: session.assumptions(),
                tests: Vec::new(),
                objectives: Vec::new(),
                findings: Vec::new(),
            };
            return Ok((suite.clone(), json!(suite)));
        }
        let (suite, shown) = (StoredSuite::read(path)?, path.display());
        if suite.model != session.model.name {
            let model = suite.model;
            return Err(Error::new(format!(
                "`{shown}` is a suite of `{model}`; name another file"
            )));
        }
        let document = serde_json::from_str(read_text(path)?.trim_start_matches('\u{feff}'));
        Ok((suite, document.map_err(|why| Error::new(format!("`{shown}` is not a suite: {why}")))?))
    }

    fn test(&self, id: String) -> Result<StoredTest, Error> {
        let (session, model, machine) = (self.session, self.session.model, &self.session.machine);
        if let Some(at) = self.steps().position(|step| is_violation(model, step)) {
            let message =
                format!("step {} is a violation, which no test expects; go `back`", at + 1);
            return Err(Error::new(message));
        }
        if machine.is_open(self.state()) {
            return Err(Error::new("a call is still open; go on until it returns"));
        }
        let own = machine.variables().iter().filter(|&&id| !model.is_internal(id));
        let start: Vec<_> =
            own.filter_map(|id| Some((id, machine.value(&self.start, *id)?))).collect();
        Ok(StoredTest {
            id,
            objective: None,
            purpose: "a path saved from `animate`".to_owned(),
            start: session.fields(start.iter().map(|(id, value)| (*id, value))),
            steps: self.stored_steps(),
            ends_with_reset: true,
        })
    }

    /// The last call is the body.
    fn stored_steps(&self) -> Vec<Step> {
        let mut steps = self.session.model_steps(&Vec::from_iter(self.steps().cloned()));
        let body = steps.iter().rposition(|step| step.outgoing.is_none()).unwrap_or(0);
        for (at, step) in steps.iter_mut().enumerate() {
            step.phase = Some(if at < body { Phase::Preamble } else { Phase::Body });
        }
        steps
    }
}
