//! Serves the call-outs that a target makes while one message is open.

use std::time::{Duration, Instant};

use reqwright_model::{ActorId, Breakdown, BreakdownKind, Environment};
use serde::Deserialize;

use crate::binding::{Cast, Listeners, Offer, Writer, keys_of};
use crate::codec::{Json, Shape};
use crate::description::Listener;
use crate::process::Listen;
use crate::protocol::{Answer, CallOut};

pub struct Stage<'a, 'm> {
    pub writer: &'a Writer<'m>,
    pub cast: &'a Cast<'m>,
    pub listeners: &'a mut Listeners<'m>,
    /// Present while an instance is only being looked at, and takes every listener.
    pub offers: Option<&'a mut Vec<Offer>>,
    pub environment: &'a mut dyn Environment,
    pub thinking: Duration,
    /// Why the call was broken off.
    pub fault: Option<Breakdown>,
}

impl Listen for Stage<'_, '_> {
    fn answer(&mut self, call_out: &CallOut) -> Answer {
        if self.fault.is_none() {
            match self.serve(call_out) {
                Ok(answer) => return answer,
                Err(fault) => self.fault = Some(fault),
            }
        }
        Answer::ABORT
    }

    fn thinking(&self) -> Duration {
        self.thinking
    }
}

impl Stage<'_, '_> {
    fn serve(&mut self, call_out: &CallOut) -> Result<Answer, Breakdown> {
        let actor = self.cast.actor(&call_out.actor)?;
        let Some(request) = self.cast.request(actor, &call_out.method) else {
            return self.subscribe(actor, call_out).map(|()| Answer::NOTHING);
        };
        let call = self.cast.call(self.writer, actor, request, call_out)?;
        let started = Instant::now();
        let results = self.environment.answer(&call);
        self.thinking += started.elapsed();
        let results = results.ok_or_else(|| Breakdown {
            kind: BreakdownKind::Abandoned,
            message: format!("was stopped at `{}`", self.writer.codec.model.show_call(&call)),
            detail: None,
        })?;
        Ok(request.replies.answer(self.writer, &results))
    }

    fn subscribe(&mut self, actor: ActorId, call_out: &CallOut) -> Result<(), Breakdown> {
        #[derive(Deserialize)]
        struct Tagged {
            #[serde(rename = "$listener")]
            listener: Listener,
        }

        let keys = keys_of(self.writer.codec.model, actor).iter().copied();
        let keys = keys.zip(call_out.keys.iter().copied());
        let keys = self.cast.decode(self.writer, actor, &call_out.method, keys)?;
        let arguments = call_out.args.iter().map(|&json| ("", json));
        let arguments = arguments.chain(call_out.named.0.iter().map(|(name, it)| (&**name, *it)));
        let texts: Vec<_> = arguments.clone().filter_map(|(_, json)| text(json)).collect();
        let mut is_understood = false;
        for (name, json) in arguments {
            let Some(Tagged { listener }) = json.parse() else { continue };
            let offer = Offer {
                actor,
                keys: keys.clone(),
                method: call_out.method.to_string(),
                texts: texts.iter().cloned().chain([name.to_owned()]).collect(),
                listener,
            };
            is_understood |= match &mut self.offers {
                Some(offers) => {
                    offers.push(offer);
                    true
                }
                None => self.listeners.take(&offer).map_err(|misfit| Breakdown {
                    kind: BreakdownKind::WrongType,
                    message: format!("handed over a listener, but {misfit}"),
                    detail: None,
                })?,
            };
        }
        is_understood.then_some(()).ok_or_else(|| self.cast.unknown_method(actor, &call_out.method))
    }
}

fn text(json: Json) -> Option<String> {
    match json.shape().ok()? {
        Shape::String(text) => Some(text.into_owned()),
        Shape::Enum(name, _) => text(name),
        _ => None,
    }
}
