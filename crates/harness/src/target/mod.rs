//! A program in another process, as an [`Implementation`].

mod stage;
mod start;

use std::time::Duration;

use reqwright_model::{
    Breakdown, BreakdownKind, Call, Environment, Implementation, Integer, OperationKind, Results,
    Type, Value, VarId,
};

use crate::BindingRow;
use crate::binding::{
    Cast, Constructor, Listeners, Method, Offer, Routes, Slot, Writer, count_of, milliseconds_in,
};
use crate::codec::number_json;
use crate::constants::Constants;
use crate::description::{Hint, Scalar};
use crate::launch::Launch;
use crate::names::alike;
use crate::process::Process;
use crate::protocol::{Message, Reply, SYSTEM, Thrown};
use stage::Stage;
use start::introduce;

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
    writer: Writer<'m>,
    launch: Launch,
    /// What `describe` asks a driver for.
    surroundings: Option<Vec<String>>,
    options: TargetOptions,
    /// Those that are the same in every test.
    constants: Constants<'m>,
    constructor: Constructor,
    routes: Routes<'m>,
    cast: Cast<'m>,
    listeners: Listeners<'m>,
    /// The virtual time in milliseconds, and whether each message carries it.
    now: Integer,
    reads_now: bool,
    /// `None` after a breakdown that ended it.
    process: Option<Process>,
    /// The process has not been reset yet.
    is_fresh: bool,
    is_isolated: bool,
}

impl<'m> Target<'m> {
    pub fn bindings(&self) -> &[BindingRow] {
        &self.routes.rows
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
        Ok(introduce(&self.launch, &self.surroundings, &self.options)?.0)
    }

    /// Makes a new instance, and gives the text of what the reset returned.
    fn renew(
        &mut self,
        constants: &Constants,
        environment: &mut dyn Environment,
        offers: Option<&mut Vec<Offer>>,
    ) -> Result<String, Breakdown> {
        self.now = Integer::ZERO;
        self.listeners.forget();
        self.writer.codec.forget_identities();
        self.cast.list_keys(constants);
        let (args, named) =
            &self.constructor.arguments(&self.writer, &constants.values, &self.cast.domains);
        let mut process = self.clean_process()?;
        let TargetOptions { call_timeout, start_timeout } = self.options;
        let timeout = if self.is_fresh { start_timeout.max(call_timeout) } else { call_timeout };
        self.is_fresh = false;
        process.forget_printed();
        self.process = Some(process);
        let Self { writer, cast, listeners, process, .. } = self;
        let (thinking, fault) = Default::default();
        let stage = Stage { writer, cast, listeners, offers, environment, thinking, fault };
        let message = Message::Reset { object: SYSTEM, args, named };
        let outcome = converse(process, &message, None, timeout, stage, |reply| match reply {
            Reply::Return(json) => Ok(json.text().to_owned()),
            Reply::Throw(thrown) => Err(exception(thrown)),
        });
        outcome.map_err(|broken| Breakdown {
            message: format!("while being reset, the target {}", broken.message),
            ..broken
        })
    }

    fn send(
        &mut self,
        call: &Call,
        delivery: &Delivery,
        environment: &mut dyn Environment,
    ) -> Result<Results, Breakdown> {
        let Self { writer, cast, listeners, process, routes, .. } = self;
        let answers = &routes.answers[call.operation.index()];
        let (object, depth) = (delivery.object, answers.depth);
        let own = routes.methods[call.operation.index()].as_ref().map(|method| &method.name);
        let method = delivery.listener_method.as_ref().or(own).map_or("", String::as_str);
        let message = match &delivery.arguments {
            Some((args, named)) => Message::Call { object, method, args, named, depth },
            None => Message::Get { object, attribute: method, depth },
        };
        let now = self.reads_now.then(|| number_json(self.now.to_string()));
        let (offers, thinking, fault) = Default::default();
        let stage = Stage { writer, cast, listeners, offers, environment, thinking, fault };
        let timeout = self.options.call_timeout;
        let outcome =
            converse(process, &message, now.as_ref(), timeout, stage, |reply| match reply {
                Reply::Return(json) => answers.returned(&writer.codec, json).map_err(|mismatch| {
                    let message = format!("returned the wrong type: {mismatch}");
                    Breakdown { kind: BreakdownKind::WrongType, message, detail: None }
                }),
                Reply::Throw(thrown) => answers.threw(&thrown).ok_or_else(|| exception(thrown)),
            });
        outcome.map_err(|broken| {
            let place = match object {
                SYSTEM => format!("`{method}`"),
                _ => format!("a listener of `{}`", writer.codec.model[call.operation].name),
            };
            Breakdown { message: format!("in {place}, the target {}", broken.message), ..broken }
        })
    }

    fn argument(&self, call: &Call, at: usize, slot: &Slot) -> serde_json::Value {
        let model = self.writer.codec.model;
        let (operation, value) = (&model[call.operation], &call.arguments[at]);
        let hint = slot.hint.as_ref();
        if let (OperationKind::Tick, Value::Int(duration)) = (operation.kind, value) {
            let scalar = hint.and_then(Hint::required).and_then(Hint::scalar);
            if alike(&slot.declared, "now") || scalar == Some(Scalar::Datetime) {
                return self.writer.write(&Value::Int(self.now.clone()), &Type::Instant, hint);
            }
            if let Some(unit) = milliseconds_in(&slot.declared) {
                return count_of(duration, unit);
            }
        }
        self.writer.write(value, &model[operation.parameters[at]].ty, hint)
    }
}

/// One message that carries a call to the system or to a listener.
struct Delivery {
    object: u64,
    listener_method: Option<String>,
    /// `None` to read an attribute.
    arguments: Option<(Vec<serde_json::Value>, crate::protocol::Named)>,
}

/// Exchanges one message. Keeps the process for the next, unless a breakdown leaves it in doubt.
fn converse<T>(
    kept: &mut Option<Process>,
    message: &Message,
    now: Option<&serde_json::Value>,
    timeout: Duration,
    mut stage: Stage,
    read: impl FnOnce(Reply) -> Result<T, Breakdown>,
) -> Result<T, Breakdown> {
    let Some(process) = kept else {
        let message = "has ended, and was not reset before this call".to_owned();
        return Err(Breakdown { kind: BreakdownKind::Exit, message, detail: None });
    };
    let outcome = process.exchange(message, now, timeout, &mut stage, read);
    let (breakdown, is_sound) = match (outcome, stage.fault) {
        (Ok(Ok(value)), None) => return Ok(value),
        (Ok(Err(thrown)), None) if thrown.kind == BreakdownKind::Exception => (thrown, true),
        (Ok(Err(wrong)), None) => (process.breakdown(wrong.kind, wrong.message), false),
        (Err(broken), None) => (broken, false),
        (outcome, Some(fault)) => {
            let has_unwound = outcome.is_ok();
            let detail = outcome.flatten().err().and_then(|broken| broken.detail);
            (Breakdown { detail, ..fault }, has_unwound)
        }
    };
    if !is_sound {
        *kept = None;
    }
    Err(breakdown)
}

impl Implementation for Target<'_> {
    fn settable(&self) -> &[VarId] {
        &self.constructor.settable
    }

    fn reset(
        &mut self,
        given: &[(VarId, Value)],
        environment: &mut dyn Environment,
    ) -> Result<(), Breakdown> {
        let mut constants = self.constants.clone();
        constants.values.extend(given.iter().cloned());
        self.renew(&constants, environment, None).map(drop)
    }

    fn call(
        &mut self,
        call: &Call,
        environment: &mut dyn Environment,
    ) -> Result<Results, Breakdown> {
        let kind = self.writer.codec.model[call.operation].kind;
        if let (OperationKind::Tick, [Value::Int(duration)]) = (kind, &call.arguments[..]) {
            self.now += duration;
        }
        let to_listeners = self.listeners.receivers(call, |object, it| Delivery {
            object,
            listener_method: Some(it.method.clone()),
            arguments: Some(it.slots.fill(|slot| self.argument(call, it.taken[slot.source], slot))),
        });
        let to_method = |Method { slots, .. }: &Method| Delivery {
            object: SYSTEM,
            listener_method: None,
            arguments: slots.as_ref().map(|s| s.fill(|it| self.argument(call, it.source, it))),
        };
        let method = self.routes.methods[call.operation.index()].iter();
        let deliveries = to_listeners.unwrap_or_else(|| method.map(to_method).collect());
        let mut results = None;
        for delivery in &deliveries {
            results = Some(self.send(call, delivery, environment)?);
        }
        Ok(results.unwrap_or_else(|| self.routes.answers[call.operation.index()].unseen()))
    }

    fn follows_clock(&self) -> bool {
        self.routes.follows_clock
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
