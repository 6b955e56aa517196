//! A program in another process, as an [`Implementation`].

use std::time::Duration;

use reqwright_model::{
    Breakdown, BreakdownKind, Call, Implementation, Model, Results, Value, VarId,
};

use crate::binding::{Bound, Constructor, bind_operations};
use crate::launch::Launch;
use crate::process::Process;
use crate::protocol::{Description, Message, Reply, SYSTEM, Thrown};
use crate::{BindingConfig, BindingRow, Codec, PROTOCOL_VERSION, SetupError, TargetSpec};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TargetOptions {
    pub call_timeout: Duration,
    /// For starting the process and loading the code, and for the first reset after that.
    pub start_timeout: Duration,
}

impl Default for TargetOptions {
    fn default() -> Self {
        Self { call_timeout: Duration::from_secs(5), start_timeout: Duration::from_secs(30) }
    }
}

pub struct Target<'m> {
    codec: Codec<'m>,
    launch: Launch,
    options: TargetOptions,
    constructor: Constructor,
    operations: Vec<Bound<'m>>,
    rows: Vec<BindingRow>,
    /// `None` after a breakdown that ended it.
    process: Option<Process>,
    /// The process has not been reset yet.
    is_fresh: bool,
    is_isolated: bool,
}

impl<'m> Target<'m> {
    /// Starts the target and binds it to the model. The first thing to call on it is `reset`.
    pub fn start(
        spec: &TargetSpec,
        model: &'m Model,
        sizes: &[u32],
        config: &BindingConfig,
        options: &TargetOptions,
    ) -> Result<Target<'m>, SetupError> {
        let codec = config.codec(model, sizes)?;
        let launch = Launch::new(spec)?;
        let (process, description) = introduce(&launch, options)
            .map_err(|Breakdown { message, detail, .. }| SetupError { message, detail })?;
        let subject = launch.subject();
        let (operations, rows) = bind_operations(model, &description, config, &subject)?;
        Ok(Target {
            constructor: Constructor::bind(model, &description.settable, config, &subject)?,
            codec,
            launch,
            options: *options,
            operations,
            rows,
            process: Some(process),
            is_fresh: true,
            is_isolated: false,
        })
    }

    pub fn bindings(&self) -> &[BindingRow] {
        &self.rows
    }

    /// A process that earlier tests have left no trace in, as far as can be told.
    fn clean_process(&mut self) -> Result<Process, Breakdown> {
        match self.process.take() {
            Some(process) if self.is_fresh => return Ok(process),
            // Emptying the folder would not do, since the target may hold its files open.
            Some(process) if self.is_isolated || process.has_written_files() => process.close(),
            Some(process) => return Ok(process),
            None => {}
        }
        self.is_fresh = true;
        Ok(introduce(&self.launch, &self.options)?.0)
    }

    /// Keeps the process for the next reset, unless the breakdown leaves it in doubt.
    fn settle<T>(
        &mut self,
        process: Process,
        outcome: Result<T, Breakdown>,
    ) -> Result<T, Breakdown> {
        if outcome.as_ref().err().is_none_or(|broken| broken.kind == BreakdownKind::Exception) {
            self.process = Some(process);
        }
        outcome
    }
}

impl Implementation for Target<'_> {
    fn settable(&self) -> &[VarId] {
        &self.constructor.settable
    }

    fn reset(
        &mut self,
        given: &[(VarId, Value)],
        _: &mut dyn reqwright_model::Environment,
    ) -> Result<(), Breakdown> {
        let values = self.settable().iter().map(|wanted| {
            let value = given.iter().find(|(variable, _)| variable == wanted);
            value.expect("`reset` is given each settable variable").1.clone()
        });
        let values: Vec<_> = values.collect();
        let (args, named) =
            &self.constructor.slots.fill(&self.codec, self.launch.dialect(), &values);
        let mut process = self.clean_process()?;
        let TargetOptions { call_timeout, start_timeout } = self.options;
        let timeout = if self.is_fresh { start_timeout.max(call_timeout) } else { call_timeout };
        self.is_fresh = false;
        process.forget_printed();
        let message = Message::Reset { object: SYSTEM, args, named };
        let outcome = process.exchange(&message, timeout, |reply| match reply {
            Reply::Return(_) => Ok(()),
            Reply::Throw(thrown) => Err(exception(thrown)),
        });
        let outcome = outcome.flatten().map_err(|broken| Breakdown {
            message: format!("while being reset, the target {}", broken.message),
            ..broken
        });
        self.settle(process, outcome)
    }

    fn call(
        &mut self,
        call: &Call,
        _: &mut dyn reqwright_model::Environment,
    ) -> Result<Results, Breakdown> {
        let Some(mut process) = self.process.take() else {
            let message = "the target has ended, and was not reset before this call".to_owned();
            return Err(Breakdown { kind: BreakdownKind::Exit, message, detail: None });
        };
        let Bound { method, slots, answers } = &self.operations[call.operation.index()];
        let (codec, depth) = (&self.codec, answers.depth);
        let arguments =
            slots.as_ref().map(|s| s.fill(codec, self.launch.dialect(), &call.arguments));
        let message = match &arguments {
            Some((args, named)) => Message::Call { object: SYSTEM, method, args, named, depth },
            None => Message::Get { object: SYSTEM, attribute: method, depth },
        };
        let outcome = process.exchange(&message, self.options.call_timeout, |reply| match reply {
            Reply::Return(json) => Ok(answers.returned(codec, json)),
            Reply::Throw(thrown) => answers.threw(&thrown).map(Ok).ok_or_else(|| exception(thrown)),
        });
        let outcome = outcome.flatten().and_then(|decoded| {
            decoded.map_err(|mismatch| {
                let message = format!("returned the wrong type: {mismatch}");
                process.breakdown(BreakdownKind::WrongType, message)
            })
        });
        let outcome = outcome.map_err(|broken| Breakdown {
            message: format!("in `{method}`, the target {}", broken.message),
            ..broken
        });
        self.settle(process, outcome)
    }

    fn isolate(&mut self, isolated: bool) -> bool {
        self.is_isolated = isolated;
        true
    }
}

impl Drop for Target<'_> {
    fn drop(&mut self) {
        if let Some(process) = self.process.take() {
            process.close();
        }
    }
}

fn exception(thrown: Thrown) -> Breakdown {
    let message = format!("threw {}", thrown.summary());
    Breakdown { kind: BreakdownKind::Exception, message, detail: thrown.trace }
}

/// Starts a process and asks it to describe itself.
fn introduce(
    launch: &Launch,
    options: &TargetOptions,
) -> Result<(Process, Description), Breakdown> {
    let broken = |kind, message, detail| Breakdown { kind, message, detail };
    let mut process = Process::spawn(launch)
        .map_err(|error| broken(BreakdownKind::Exit, launch.cannot_spawn(&error), None))?;
    let message = Message::Describe { protocol: PROTOCOL_VERSION };
    let answer = process.exchange(&message, options.start_timeout, |reply| match reply {
        Reply::Return(json) => {
            read_description(json.text()).map_err(|why| broken(BreakdownKind::Protocol, why, None))
        }
        Reply::Throw(thrown) => {
            Err(broken(BreakdownKind::Exception, launch.cannot_describe(&thrown), thrown.trace))
        }
    });
    let description = answer.map_err(|Breakdown { kind, message, detail }| {
        let mut message = format!("while starting, the target {message}");
        if kind != BreakdownKind::Protocol {
            message = format!("{message}; {}", launch.advice());
        }
        broken(kind, message, detail)
    })??;
    Ok((process, description))
}

fn read_description(text: &str) -> Result<Description, String> {
    let unfit = |error| format!("the answer to `describe` is unfit: {error}; see docs/protocol.md");
    let fields: serde_json::Value = serde_json::from_str(text).map_err(unfit)?;
    if fields["protocol"] != PROTOCOL_VERSION {
        return Err(format!(
            "the target gives `{}` as its protocol; answer `describe` with `\"protocol\": \
             {PROTOCOL_VERSION}`, as in docs/protocol.md",
            crate::error::excerpt(&fields["protocol"].to_string())
        ));
    }
    serde_json::from_value(fields).map_err(unfit)
}
