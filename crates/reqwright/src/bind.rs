//! `bind`: how the model meets an implementation, and the interface for one that is yet to be written.

use std::path::Path;
use std::time::Duration;

use reqwright_harness::{BindingRow, Target, TargetOptions, TargetSpec};
use reqwright_report::Binding;
use serde::Serialize;

use crate::{Error, Session};

#[derive(Debug, Serialize)]
pub struct Bindings {
    pub target: String,
    pub bindings: Vec<Binding>,
}

impl Session<'_> {
    /// Loads the target, and calls nothing in it. `target` replaces the project's.
    pub fn bind(&self, target: Option<&str>, call_timeout: Duration) -> Result<Bindings, Error> {
        let (spec, target) = self.start_target(target, call_timeout)?;
        Ok(Bindings { target: spec.to_string(), bindings: bindings(&target) })
    }

    pub(crate) fn start_target(
        &self,
        target: Option<&str>,
        call_timeout: Duration,
    ) -> Result<(TargetSpec, Target<'_>), Error> {
        let (spec, config) = (self.target_spec(target)?, &self.project.config.bindings);
        let start_timeout = (call_timeout * 6).max(TargetOptions::default().call_timeout);
        let timeouts = TargetOptions { call_timeout, start_timeout };
        let target = Target::start(&spec, self.model, self.machine.sizes(), config, &timeouts)?;
        Ok((spec, target))
    }

    fn target_spec(&self, target: Option<&str>) -> Result<TargetSpec, Error> {
        match (target, &self.project.config.target) {
            (Some(text), _) => Ok(TargetSpec::parse(text, Path::new(""))?),
            (None, Some(text)) => Ok(TargetSpec::parse(text, &self.project.folder)?),
            (None, None) => Err(Error::new(
                "there is nothing to test; pass `--against python:FILE:CLASS`, \
                 or set `target` in `reqwright.toml`",
            )),
        }
    }
}

pub(crate) fn bindings(target: &Target) -> Vec<Binding> {
    let binding = |row: &BindingRow| Binding {
        operation: row.operation.clone(),
        method: row.method.clone(),
        reason: row.reason.clone(),
    };
    target.bindings().iter().map(binding).collect()
}
