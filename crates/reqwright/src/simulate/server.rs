//! Answers `describe`, `reset` and `call`, under the names that `[bindings]` gives the system.

use std::io::ErrorKind;

use reqwright_harness::{BindingConfig, PROTOCOL_VERSION};
use reqwright_model::{Breakdown, Call, Implementation, Model, Operation, VarId, nearest_name};
use reqwright_simulator::Simulator;
use serde::Deserialize;
use serde_json::{Map, Value as Json, json};

use super::wire::Wire;
use crate::{Conclusion, Error, counted};

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
enum Kind {
    Describe,
    Reset,
    Call { method: String },
}

struct Server<'s> {
    model: &'s Model,
    system: Simulator<'s>,
    config: &'s BindingConfig,
    wire: Wire<'s>,
}

pub fn serve<'s>(system: Simulator<'s>, wire: Wire<'s>) -> Result<Conclusion, Error> {
    let mut server = Server { model: wire.model, system, config: wire.config, wire };
    let mut conclusion = Conclusion::Holds;
    let broken = |error| Error::new(format!("cannot talk to the client: {error}"));
    while let Some(message) = server.wire.receive().map_err(broken)? {
        let id = message.as_ref().map_or(Json::Null, |message| message["id"].clone());
        let fields = message.and_then(|message| server.answer(&message)).unwrap_or_else(|why| {
            conclusion = Conclusion::Unusable;
            json!({ "throw": "ProtocolError", "message": why })
        });
        let mut reply = Map::from_iter([("id".to_owned(), id)]);
        reply.extend(fields.as_object().cloned().unwrap_or_default());
        match server.wire.send(&reply.into()) {
            Err(error) if error.kind() == ErrorKind::BrokenPipe => break,
            other => other.map_err(broken)?,
        }
    }
    Ok(conclusion)
}

impl<'s> Server<'s> {
    fn method(&self, operation: &'s Operation) -> &'s str {
        let configured = self.config.operations.get(&operation.name);
        configured.and_then(|it| it.method.as_deref()).unwrap_or(&operation.name)
    }

    fn parameters(&self, operation: &Operation) -> Vec<(VarId, &'s str)> {
        let renamed = self.config.operations.get(&operation.name).map(|it| &it.parameters);
        let named = |&id: &VarId| {
            let name = &self.model[id].name;
            (id, renamed.and_then(|it| it.get(name)).unwrap_or(name).as_str())
        };
        operation.parameters.iter().map(named).collect()
    }

    fn settable(&self) -> Vec<(VarId, &'s str)> {
        let (model, renamed) = (self.model, &self.config.constructor);
        let settable = self.system.settable();
        let is_offered =
            |id: &VarId| settable.contains(id) || renamed.contains_key(&model[*id].name);
        let roles = [reqwright_model::Role::Constant, reqwright_model::Role::State];
        let offered = roles.into_iter().flat_map(|role| model.with_role(role)).filter(is_offered);
        offered
            .map(|id| (id, renamed.get(&model[id].name).unwrap_or(&model[id].name).as_str()))
            .collect()
    }

    /// The fields of the reply, or why the message is not the protocol.
    fn answer(&mut self, message: &Json) -> Result<Json, String> {
        let kind =
            Kind::deserialize(message).map_err(|why| format!("the message is unfit: {why}"))?;
        let outcome = match kind {
            Kind::Describe => Ok(json!({ "return": self.description() })),
            Kind::Reset => {
                self.wire.codec.forget_identities();
                let given = self.values(message, &self.settable())?;
                self.system.reset(&given, &mut self.wire).map(|()| json!({ "return": null }))
            }
            Kind::Call { method } => {
                let call = self.call(&method, message)?;
                let results = self.system.call(&call, &mut self.wire);
                results.map(|results| self.wire.reply(&self.model[call.operation], &results))
            }
        };
        let thrown =
            |Breakdown { message, .. }| json!({ "throw": "SimulationError", "message": message });
        self.wire.complaint.take().map_or_else(|| Ok(outcome.unwrap_or_else(thrown)), Err)
    }

    fn description(&self) -> Json {
        let method = |operation| {
            let names = self.parameters(operation).into_iter().map(|(_, name)| name);
            (self.method(operation).to_owned(), names.collect())
        };
        let methods: Map<_, _> =
            self.model.operations.iter().filter(|it| it.is_by_test()).map(method).collect();
        let settable = self.settable().into_iter().map(|(_, name)| name);
        let settable: Json =
            settable.map(|name| json!({ "name": name, "optional": true })).collect();
        json!({ "protocol": PROTOCOL_VERSION, "methods": methods, "settable": settable })
    }

    fn call(&self, method: &str, message: &Json) -> Result<Call, String> {
        let model = self.model;
        let offered = model.operation_ids().filter(|&id| model[id].is_by_test());
        let Some(operation) = offered.clone().find(|&id| self.method(&model[id]) == method) else {
            let near = nearest_name(method, offered.map(|id| self.method(&model[id])));
            let advice = near.map(|near| format!("; did you mean `{near}`?")).unwrap_or_default();
            return Err(format!("there is no method `{method}`{advice}"));
        };
        let parameters = self.parameters(&model[operation]);
        let values = self.values(message, &parameters)?;
        if values.len() < parameters.len() {
            return Err(format!("`{method}` takes {}", counted(parameters.len(), "argument")));
        }
        Ok(Call { operation, arguments: values.into_iter().map(|(_, value)| value).collect() })
    }

    /// What `args` and `named` give these parameters, in their order.
    fn values(
        &self,
        message: &Json,
        parameters: &[(VarId, &str)],
    ) -> Result<Vec<(VarId, reqwright_model::Value)>, String> {
        let field = |name| message.get(name).filter(|it| !it.is_null());
        let args = field("args").map_or(Some(&[][..]), |it| it.as_array().map(Vec::as_slice));
        let args = args.ok_or("`args` must be an array")?;
        let named = field("named").map(|it| it.as_object().ok_or("`named` must be an object"));
        let named = named.transpose()?;
        let by_name = parameters.get(args.len()..).ok_or_else(|| {
            format!(
                "`args` has {}, and {} would do",
                counted(args.len(), "value"),
                parameters.len()
            )
        })?;
        let mut names = named.into_iter().flat_map(Map::keys);
        if let Some(name) = names.find(|&name| by_name.iter().all(|(_, known)| known != name)) {
            return Err(format!("no parameter `{name}` is left for `named` to give"));
        }
        let given = parameters.iter().enumerate().filter_map(|(at, &(id, name))| {
            let json = args.get(at).or_else(|| named?.get(name))?;
            Some(self.wire.decode(id, json).map(|value| (id, value)))
        });
        given.collect()
    }
}
