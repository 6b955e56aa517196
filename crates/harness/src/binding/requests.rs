//! From a call-out to one of the model's requests and signals.

use reqwright_model::{ActorId, Breakdown, BreakdownKind, Call, Model, OperationId, Value, VarId};

use super::Writer;
use super::replies::Replies;
use super::standin::{Domains, StandIn, keys_of, operations_of};
use crate::codec::{Decoder, Json};
use crate::constants::Constants;
use crate::description::CALL;
use crate::error::{excerpt, listed, suggest};
use crate::names::{find, only};
use crate::protocol::CallOut;
use crate::{BindingConfig, BindingRow, Mismatch, SetupError};

/// The model's actors, as the target calls them.
pub struct Cast<'m> {
    model: &'m Model,
    requests: Vec<Vec<Request<'m>>>,
    /// For each actor, in the test that is running.
    pub domains: Vec<Domains>,
}

pub struct Request<'m> {
    operation: OperationId,
    method: String,
    /// The implementation's name for each parameter.
    names: Vec<String>,
    /// The parameters that the hint declares, in its order.
    hinted: Vec<String>,
    /// Where each of those is in the model, if they all are.
    places: Option<Vec<usize>>,
    pub replies: Replies<'m>,
    row: BindingRow,
}

fn fault(kind: BreakdownKind, message: String) -> Breakdown {
    Breakdown { kind, message, detail: None }
}

impl<'m> Cast<'m> {
    pub fn bind(
        writer: &Writer<'m>,
        stand_ins: &[(StandIn, &str)],
        config: &BindingConfig,
    ) -> Result<Self, SetupError> {
        let model = writer.codec.model;
        let requests = model.actor_ids().map(|actor| {
            operations_of(model, actor)
                .map(|id| Request::bind(writer, id, stand_ins, config))
                .collect()
        });
        Ok(Self { model, requests: requests.collect::<Result<_, _>>()?, domains: Vec::new() })
    }

    pub fn row(&self, operation: OperationId) -> Option<BindingRow> {
        let request = self.requests.iter().flatten().find(|it| it.operation == operation)?;
        Some(request.row.clone())
    }

    pub fn list_keys(&mut self, constants: &Constants) {
        let model = self.model;
        let domain = |actor, key: usize| {
            let mut all = Vec::new();
            for operation in operations_of(model, actor).map(|id| &model[id]) {
                all.extend(constants.domain(operation, key)?);
            }
            all.sort();
            all.dedup();
            Some(all)
        };
        let domains = |actor| (0..keys_of(model, actor).len()).map(|k| domain(actor, k)).collect();
        self.domains = model.actor_ids().map(domains).collect();
    }

    pub fn actor(&self, name: &str) -> Result<ActorId, Breakdown> {
        let actors = self.model.actors.iter().map(|actor| actor.name.as_str());
        let found = find(name, actors.clone()).ok().flatten().map(|at| ActorId(at as u32));
        found.ok_or_else(|| {
            let advice = match listed(actors.clone()) {
                none if none.is_empty() => "it has none".to_owned(),
                some => format!("it has {some}"),
            };
            let (advice, name) = (suggest(name, actors, &advice), excerpt(name));
            let message = format!("called `{name}`, which is no actor of the model; {advice}");
            fault(BreakdownKind::Protocol, message)
        })
    }

    pub fn request(&self, actor: ActorId, method: &str) -> Option<&Request<'m>> {
        let requests = &self.requests[actor.index()];
        if method == CALL {
            return only(requests.iter());
        }
        Some(&requests[find(method, requests.iter().map(|it| it.method.as_str())).ok()??])
    }

    pub fn unknown_method(&self, actor: ActorId, method: &str) -> Breakdown {
        let known = self.requests[actor.index()].iter().map(|it| it.method.as_str());
        let advice = match listed(known.clone()) {
            none if none.is_empty() => "it has no requests or signals".to_owned(),
            some => format!("it has {some}"),
        };
        let actor = &self.model[actor].name;
        let message = match method {
            CALL => format!("called the actor `{actor}` itself; {advice}"),
            _ => format!(
                "called `{actor}.{}`, which the model does not have; {}",
                excerpt(method),
                suggest(method, known, &advice)
            ),
        };
        fault(BreakdownKind::Protocol, message)
    }

    /// The values of the first parameters of one of the actor's methods.
    pub fn decode<'a>(
        &self,
        writer: &Writer,
        actor: ActorId,
        called: &str,
        parts: impl IntoIterator<Item = (VarId, Json<'a>)>,
    ) -> Result<Vec<Value>, Breakdown> {
        let values = parts.into_iter().enumerate().map(|(at, (parameter, json))| {
            let variable = &self.model[parameter];
            let value = Decoder::new(&writer.codec).decode(json, &variable.ty);
            match (value, self.domains[actor.index()].get(at)) {
                (Ok(value), Some(Some(keys))) if keys.binary_search(&value).is_err() => {
                    let shown = keys.iter().take(40).map(|key| self.model.show(key, &variable.ty));
                    let shown = excerpt(&shown.collect::<Vec<_>>().join(", "));
                    Err(Mismatch::new(format!("one of the actor's keys ({shown})"), json))
                }
                (value, _) => value,
            }
            .map_err(|miss| miss.within(&variable.name))
        });
        values.collect::<Result<_, _>>().map_err(|mismatch| match mismatch.is_surplus {
            true => fault(BreakdownKind::Abandoned, format!("called `{called}`, but {mismatch}")),
            false => {
                let message = format!("called `{called}` with a wrong argument: {mismatch}");
                fault(BreakdownKind::WrongType, message)
            }
        })
    }

    pub fn call(
        &self,
        writer: &Writer,
        actor: ActorId,
        request: &Request,
        call_out: &CallOut,
    ) -> Result<Call, Breakdown> {
        let operation = &self.model[request.operation];
        let parts = request.arrange(call_out).map_err(|why| {
            let names = operation.parameters.iter().map(|&id| self.model[id].name.clone());
            let declared = self.model.spell_call(request.operation, &names.collect::<Vec<_>>());
            fault(BreakdownKind::WrongType, format!("called `{declared}` {why}"))
        })?;
        let parts = operation.parameters.iter().copied().zip(parts);
        let arguments = self.decode(writer, actor, &operation.name, parts)?;
        Ok(Call { operation: request.operation, arguments })
    }
}

impl<'m> Request<'m> {
    fn bind(
        writer: &Writer<'m>,
        id: OperationId,
        stand_ins: &[(StandIn, &str)],
        config: &BindingConfig,
    ) -> Result<Self, SetupError> {
        let model = writer.codec.model;
        let (operation, own) = (&model[id], config.operation(&model[id]));
        let method = config.method(operation).to_owned();
        let names = operation.parameters.iter().map(|&id| &model[id].name);
        let names: Vec<_> = names.map(|it| own.parameters.get(it).unwrap_or(it).clone()).collect();
        let served = stand_ins.iter().find(|(it, _)| it.methods.iter().any(|m| m.0 == id));
        let signature = served.and_then(|(stand_in, _)| stand_in.signature(&method));
        let hinted = signature.iter().flat_map(|it| &it.parameters).map(|it| it.name.clone());
        let hinted: Vec<_> = hinted.collect();
        let place = |name: &String| find(name, names.iter().map(String::as_str)).ok()?;
        let returns = signature.and_then(|signature| signature.returns.as_deref());
        let replies = Replies::bind(writer, operation, &own, returns)?;

        let (path, mut reasons) = match served {
            Some((stand_in, why)) => {
                (stand_in.path(model, &method), vec![format!("a stand-in, {why}")])
            }
            None => (operation.name.clone(), vec!["a call-out in the protocol".to_owned()]),
        };
        if served.is_some_and(|(stand_in, _)| stand_in.is_awaited(&method)) {
            reasons.push("awaited".to_owned());
        }
        reasons.extend(replies.notes.iter().cloned());
        let row = BindingRow {
            operation: operation.name.clone(),
            method: path,
            reason: reasons.join("; "),
        };
        let places = hinted.iter().map(place).collect();
        Ok(Self { operation: id, method, names, hinted, places, replies, row })
    }

    /// One part for each parameter, or what is wrong with the call.
    fn arrange<'a>(&self, call_out: &CallOut<'a>) -> Result<Vec<Json<'a>>, String> {
        let CallOut { keys, args, named, .. } = call_out;
        let count = keys.len() + args.len() + named.0.len();
        if count > self.names.len() {
            return Err(format!("with {count} keys and arguments, not {}", self.names.len()));
        }
        let mut parts: Vec<_> = keys.iter().copied().map(Some).collect();
        parts.resize(self.names.len(), None);
        let places = self.places.as_ref().filter(|it| keys.len() + it.len() == self.names.len());
        let place = |at: usize| places.map_or(keys.len() + at, |places| places[at]);
        for (at, &json) in args.iter().enumerate() {
            parts[place(at)] = Some(json);
        }
        for (name, json) in &named.0 {
            let among = |names: &[String]| find(name, names.iter().map(String::as_str)).ok()?;
            let at = among(&self.names).or_else(|| among(&self.hinted).map(|at| keys.len() + at));
            let part = at.and_then(|at| parts.get_mut(at));
            *part.ok_or_else(|| format!("with `{}`, which it does not take", excerpt(name)))? =
                Some(*json);
        }
        let present =
            |(part, name): (Option<_>, _)| part.ok_or_else(|| format!("without `{name}`"));
        parts.into_iter().zip(&self.names).map(present).collect()
    }
}
