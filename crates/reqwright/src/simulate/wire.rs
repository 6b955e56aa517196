//! The target's end of the protocol: its lines, its values, and its call-outs.

use std::collections::VecDeque;
use std::io::{self, BufRead, Write};

use reqwright_harness::{BindingConfig, Codec};
use reqwright_model::{Call, Environment, Model, Operation, OperationKind, Value, VarId};
use serde_json::{Value as Json, json};

pub struct Wire<'w> {
    pub model: &'w Model,
    pub config: &'w BindingConfig,
    pub codec: Codec<'w>,
    input: &'w mut dyn BufRead,
    output: &'w mut dyn Write,
    /// Messages that came while a call-out waited for its answer.
    early: VecDeque<Result<Json, String>>,
    call_outs: u64,
    /// Why the last answer to a call-out could not be used.
    pub complaint: Option<String>,
}

impl<'w> Wire<'w> {
    pub fn new(
        model: &'w Model,
        config: &'w BindingConfig,
        codec: Codec<'w>,
        input: &'w mut dyn BufRead,
        output: &'w mut dyn Write,
    ) -> Self {
        Wire {
            model,
            config,
            codec,
            input,
            output,
            early: VecDeque::new(),
            call_outs: 0,
            complaint: None,
        }
    }

    /// The next message, or why its line is none. `None` at the end of the input.
    pub fn receive(&mut self) -> io::Result<Option<Result<Json, String>>> {
        self.early.pop_front().map_or_else(|| self.read(), |message| Ok(Some(message)))
    }

    fn read(&mut self) -> io::Result<Option<Result<Json, String>>> {
        let mut line = Vec::new();
        while line.trim_ascii().is_empty() {
            if self.input.read_until(b'\n', &mut line)? == 0 {
                return Ok(None);
            }
        }
        let message = serde_json::from_slice(line.trim_ascii());
        Ok(Some(message.map_err(|error| format!("the line is not JSON: {error}"))))
    }

    pub fn send(&mut self, message: &Json) -> io::Result<()> {
        self.output.write_all(format!("{message}\n").as_bytes())?;
        self.output.flush()
    }

    pub fn decode(&self, variable: VarId, json: &Json) -> Result<Value, String> {
        let variable = &self.model[variable];
        let value = self.codec.decode(json, &variable.ty);
        value.map_err(|mismatch| format!("in `{}`, {mismatch}", variable.name))
    }

    fn encode(&self, variables: &[VarId], values: &[Value]) -> Vec<Json> {
        let encode = |(&id, value): (&VarId, _)| self.codec.encode(value, &self.model[id].ty);
        variables.iter().zip(values).map(encode).collect()
    }

    /// The fields of a reply that has these results.
    pub fn reply(&self, operation: &Operation, results: &[Option<Value>]) -> Json {
        if let Some(&Value::Member(outcomes, error)) = operation.refusal(results) {
            return json!({ "throw": self.model[outcomes].member_name(error) });
        }
        let values: Vec<_> = results.iter().flatten().cloned().collect();
        let mut values = self.encode(&operation.results, &values);
        values.drain(..usize::from(operation.can_fail));
        json!({ "return": if values.len() > 1 { Some(values.into()) } else { values.pop() } })
    }

    /// The error or member that `[bindings]` has this answer stand for.
    fn configured(&self, operation: &Operation, answer: &Json) -> Option<&str> {
        let (own, returned) = (self.config.operations.get(&operation.name)?, answer.get("return"));
        let raised = own.raises.iter().filter(|(_, class)| answer["throw"] == **class);
        let literal = own.returns.iter().filter(|(_, value)| returned == Some(value));
        let none = own.returns_none.iter().filter(|_| returned.is_some_and(Json::is_null));
        raised.map(|it| it.0).chain(literal.map(|it| it.0)).chain(none).next().map(String::as_str)
    }

    /// The results that an answer to a call-out stands for.
    fn results(&self, operation: &Operation, answer: &Json) -> Result<Vec<Value>, String> {
        let model = self.model;
        let mut results: Vec<_> =
            operation.results.iter().map(|&id| Value::blank(&model[id].ty)).collect();
        let first = usize::from(operation.can_fail);
        if let Some(name) = self.configured(operation, answer) {
            let named = |at: usize| {
                Some((at, self.decode(*operation.results.get(at)?, &json!(name)).ok()?))
            };
            let (at, value) = named(0).or(named(first)).ok_or(format!("`{name}` is no answer"))?;
            results[at] = value;
            return Ok(results);
        }
        if let Some(error) = answer.get("throw") {
            let outcome = operation.results.first().filter(|_| operation.can_fail);
            let outcome = outcome.ok_or_else(|| format!("`{}` cannot fail", operation.name))?;
            results[0] = self.decode(*outcome, error)?;
            return Ok(results);
        }
        let returned = answer.get("return").ok_or("it has no `return`, `throw` or `abort`")?;
        let values = match (results.len() - first, returned.as_array()) {
            (0, _) => &[],
            (1, _) => std::slice::from_ref(returned),
            (count, Some(values)) if values.len() == count => &values[..],
            (count, _) => return Err(format!("`return` must be an array of {count} results")),
        };
        for (at, json) in (first..).zip(values) {
            results[at] = self.decode(operation.results[at], json)?;
        }
        Ok(results)
    }

    fn call_out(&mut self, call: &Call) -> io::Result<Option<Json>> {
        let operation = &self.model[call.operation];
        let Some(actor) = operation.actor().map(|actor| &self.model[actor]) else {
            return Ok(None);
        };
        let is_signal = matches!(operation.kind, OperationKind::Signal(_));
        let arguments = self.encode(&operation.parameters, &call.arguments);
        self.call_outs += 1;
        self.send(&json!({
            "type": if is_signal { "signal" } else { "request" },
            "id": self.call_outs,
            "actor": actor.name,
            "keys": arguments[..actor.keys],
            "method": operation.method(),
            "args": arguments[actor.keys..],
        }))?;
        loop {
            match self.read()? {
                None => return Ok(None),
                Some(Ok(answer)) if answer["reply"] == self.call_outs => return Ok(Some(answer)),
                Some(other) => self.early.push_back(other),
            }
        }
    }
}

impl Environment for Wire<'_> {
    fn answer(&mut self, call: &Call) -> Option<Vec<Value>> {
        // A broken pipe shows again when the reply is sent.
        let answer = self.call_out(call).ok()?.filter(|answer| answer["abort"] != true)?;
        let (results, shown) = (self.results(&self.model[call.operation], &answer), self.model);
        self.complaint = results
            .as_ref()
            .err()
            .map(|why| format!("the answer to `{}` is unfit: {why}", shown.show_call(call)));
        results.ok()
    }
}
