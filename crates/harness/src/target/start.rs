//! Starting a target, and binding it to the model.

use std::time::Duration;

use reqwright_model::{
    Breakdown, BreakdownKind, Call, Environment, Integer, Model, OperationKind, Spelling, Value,
};

use super::{Target, TargetOptions};
use crate::binding::{
    Cast, Constructor, Detours, Listeners, Methods, Offer, Routes, Writer, keys_of,
};
use crate::constants::Constants;
use crate::description::Description;
use crate::launch::Launch;
use crate::process::{Listen, Process};
use crate::protocol::{Answer, CallOut, Message, Reply};
use crate::{BindingConfig, PROTOCOL_VERSION, SetupError, TargetSpec};

/// A system that polls until it likes the answer must not hold up the binding.
const MOST_TRIAL_ANSWERS: u32 = 100_000;

impl<'m> Target<'m> {
    /// Starts the target and binds it to the model. The first thing to call on it is `reset`.
    pub fn start(
        spec: &TargetSpec,
        model: &'m Model,
        sizes: &[u32],
        config: &BindingConfig,
        options: &TargetOptions,
    ) -> Result<Target<'m>, SetupError> {
        let codec = config.codec(model, sizes)?.with_identities(sizes);
        let launch = Launch::new(spec)?;
        let raised = config.operations.values().flat_map(|it| it.raises.values().cloned());
        let has_named_types = model.spelling == Spelling::Words;
        let surroundings = (launch.has_driver() && has_named_types).then(|| raised.collect());
        let (process, mut description) = introduce(&launch, &surroundings, options)
            .map_err(|Breakdown { message, detail, .. }| SetupError { message, detail })?;
        let subject = &launch.subject(description.is_fixture);
        let around = std::mem::take(&mut description.surroundings);
        let writer = Writer { codec, dialect: launch.dialect(), surroundings: around };
        let constants = Constants::fixed(model, sizes);
        let constructor =
            Constructor::bind(&writer, &constants, &description.settable, config, subject)?;
        let mut this = Target {
            cast: Cast::bind(&writer, &constructor.stand_ins, config)?,
            listeners: Listeners::new(model, config),
            routes: Routes::default(),
            reads_now: description.clock || constructor.clock.is_some(),
            now: Integer::ZERO,
            options: *options,
            process: Some(process),
            is_fresh: true,
            is_isolated: false,
            writer,
            constants,
            constructor,
            launch,
            surroundings,
        };
        this.check_keys(subject)?;
        this.bind(description, config, subject)?;
        Ok(this)
    }

    fn check_keys(&mut self, subject: &str) -> Result<(), SetupError> {
        let model = self.writer.codec.model;
        if self.constructor.stand_ins.is_empty() {
            return Ok(());
        }
        self.cast.list_keys(&self.constants.clone().sampled());
        for (stand_in, _) in &self.constructor.stand_ins {
            let actor = stand_in.actor;
            if let Some(key) = stand_in.unlisted_key(&self.cast.domains[actor.index()]) {
                return Err(SetupError::new(format!(
                    "`{}` in {subject} is a collection, but the values of `{}` in the actor `{}` \
                     cannot be listed; give it an enum or a range as its type",
                    stand_in.parameter,
                    model[keys_of(model, actor)[key]].name,
                    model[actor].name
                )));
            }
        }
        Ok(())
    }

    fn bind(
        &mut self,
        mut description: Description,
        config: &BindingConfig,
        subject: &str,
    ) -> Result<(), SetupError> {
        let model = self.writer.codec.model;
        let stand_ins = self.constructor.stand_ins.iter();
        let mut offers: Vec<_> = stand_ins.flat_map(|(it, _)| Offer::hinted(it)).collect();
        if description.needs_instance {
            let members = self.look_at_instance(&mut offers).map_err(|broken| SetupError {
                message: format!(
                    "{}; to bind {subject} without calling it, annotate the class that it returns",
                    broken.message
                ),
                detail: broken.detail,
            })?;
            let members: Description = serde_json::from_str(&members).map_err(|error| {
                SetupError::new(format!("the answer to the first `reset` is unfit: {error}"))
            })?;
            (description.methods, description.attributes) = (members.methods, members.attributes);
        }
        let offered = Methods { model, description: &description, config, subject };
        let methods = offered.bind()?;
        let is_unbound = |&id: &reqwright_model::OperationId| {
            model[id].kind == OperationKind::Event && methods[id.index()].is_none()
        };
        self.listeners.unbound = model.operation_ids().filter(is_unbound).collect();
        let may_subscribe =
            !self.listeners.unbound.is_empty() && !self.constructor.stand_ins.is_empty();
        let mut trouble = None;
        if may_subscribe && !description.needs_instance {
            // If it breaks down in a test too, that test says so.
            trouble = self.look_at_instance(&mut offers).err();
        }
        let Self { constructor, cast, listeners, .. } = self;
        let detours = Detours { constructor, cast, listeners, offers: &offers };
        self.routes = Routes::new(model, &offered, methods, &detours).map_err(|error| {
            let detail =
                trouble.map(|it| format!("{}\n{}", it.message, it.detail.unwrap_or_default()));
            SetupError { detail, ..error }
        })?;
        Ok(())
    }

    /// Makes an instance from plausible values, in a process that no test will use.
    fn look_at_instance(&mut self, offers: &mut Vec<Offer>) -> Result<String, Breakdown> {
        let constants = self.constants.clone().sampled();
        let model = self.writer.codec.model;
        let mut plausible = Plausible { model, constants: &constants, left: MOST_TRIAL_ANSWERS };
        let members = self.renew(&constants, &mut plausible, Some(offers));
        if let Some(process) = self.process.take() {
            process.close();
        }
        members
    }
}

struct Plausible<'a> {
    model: &'a Model,
    constants: &'a Constants<'a>,
    left: u32,
}

impl Environment for Plausible<'_> {
    fn answer(&mut self, call: &Call) -> Option<Vec<Value>> {
        self.left = self.left.checked_sub(1)?;
        let operation = &self.model[call.operation];
        let facts: Vec<_> = operation.answers.iter().flat_map(|it| it.conjuncts()).collect();
        let results = operation.results.iter().enumerate().map(|(at, &result)| match at {
            0 if operation.can_fail => Value::blank(&self.model[result].ty),
            _ => self.constants.sample(result, &facts),
        });
        Some(results.collect())
    }
}

/// There are no actors before the first reset.
struct Nobody;

impl Listen for Nobody {
    fn answer(&mut self, _: &CallOut) -> Answer {
        Answer::ABORT
    }

    fn thinking(&self) -> Duration {
        Duration::ZERO
    }
}

/// Starts a process and asks it to describe itself.
pub(super) fn introduce(
    launch: &Launch,
    surroundings: &Option<Vec<String>>,
    options: &TargetOptions,
) -> Result<(Process, Description), Breakdown> {
    let broken = |kind, message, detail| Breakdown { kind, message, detail };
    let mut process = Process::spawn(launch)
        .map_err(|error| broken(BreakdownKind::Exit, launch.cannot_spawn(&error), None))?;
    let message =
        Message::Describe { protocol: PROTOCOL_VERSION, surroundings: surroundings.as_deref() };
    let answer =
        process.exchange(&message, None, options.start_timeout, &mut Nobody, |reply| match reply {
            Reply::Return(json) => read_description(json.text())
                .map_err(|why| broken(BreakdownKind::Protocol, why, None)),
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
