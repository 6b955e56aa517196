//! The `[bindings]` table of `reqwright.toml`: what names alone cannot tell.

use std::collections::BTreeMap;
use std::fmt;

use reqwright_model::{Actor, Members, Model, Operation, OperationKind, Role, Type, Value, VarId};
use serde::{Deserialize, Serialize};

use crate::error::{listed, suggest};
use crate::{Codec, SetupError};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct BindingConfig {
    /// The member that a normal return stands for, in each set that has it.
    pub normal_outcome: Option<String>,
    /// From an exception's class to the member that it stands for.
    pub exceptions: BTreeMap<String, String>,
    /// From a constant or state variable to a parameter of the constructor.
    pub constructor: BTreeMap<String, String>,
    /// For each set, from a member to the string or integer that the implementation uses.
    pub members: BTreeMap<String, BTreeMap<String, serde_json::Value>>,
    pub operations: BTreeMap<String, OperationConfig>,
    pub actors: BTreeMap<String, ActorConfig>,
    pub clock: ClockConfig,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ActorConfig {
    /// The parameter of the constructor or fixture that takes it.
    pub parameter: Option<String>,
    /// What holds the stand-ins, for each key from the first.
    pub containers: Vec<Container>,
    #[serde(rename = "async")]
    pub is_async: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Container {
    /// An object that can be indexed, called, or given the key as an argument.
    Any,
    Dict,
    List,
    Tuple,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ClockConfig {
    /// The parameter of the constructor or fixture that takes the clock.
    pub parameter: Option<String>,
    pub unit: Option<TimeUnit>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum TimeUnit {
    Datetime,
    Seconds,
    Milliseconds,
    Nanoseconds,
}

impl fmt::Display for TimeUnit {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            TimeUnit::Datetime => "a datetime",
            TimeUnit::Seconds => "seconds",
            TimeUnit::Milliseconds => "milliseconds",
            TimeUnit::Nanoseconds => "nanoseconds",
        })
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct OperationConfig {
    /// The method's name, or the event's in a log.
    pub method: Option<String>,
    /// From the model's name for a parameter to the implementation's.
    pub parameters: BTreeMap<String, String>,
    /// From the model's name for a result to the implementation's.
    pub results: BTreeMap<String, String>,
    pub normal_outcome: Option<String>,
    pub exceptions: BTreeMap<String, String>,
    /// From an error or a member to the exception that a stand-in raises for it.
    pub raises: BTreeMap<String, String>,
    /// From an error or a member to the value that is returned for it.
    pub returns: BTreeMap<String, serde_json::Value>,
    /// Those for which that value is `None`, which TOML cannot write.
    pub returns_none: Vec<String>,
    /// For an event, the method to which its listeners are handed, as in `clock.subscribe`.
    pub listener: Option<String>,
}

impl OperationConfig {
    pub(crate) fn literal(&self, name: &str) -> Option<serde_json::Value> {
        let none = self.returns_none.iter().any(|it| it == name).then_some(serde_json::Value::Null);
        self.returns.get(name).cloned().or(none)
    }

    /// Checks the keys that suit only some kinds of step.
    fn check_kind(&self, model: &Model, step: &Operation, table: &str) -> Result<(), SetupError> {
        let misplaced = |key: &str, kind: &str| {
            SetupError::new(format!("`{key}` in `[{table}]` suits only {kind}; remove it"))
        };
        if !self.raises.is_empty() && step.actor().is_none() {
            return Err(misplaced("raises", "a request"));
        }
        if let Some((name, _)) = self.returns.iter().find(|(_, value)| value.is_object()) {
            return Err(SetupError::new(format!(
                "`returns.{name}` in `[{table}]` is a table; give a number, a string, a boolean or \
                 an array"
            )));
        }
        let Some(listener) = &self.listener else { return Ok(()) };
        if step.kind != OperationKind::Event {
            return Err(misplaced("listener", "an event"));
        }
        let (actor, _) = listener.split_once('.').ok_or_else(|| {
            SetupError::new(format!(
                "`listener` in `[{table}]` is `{listener}`; name an actor and a method, as in \
                 `clock.subscribe`"
            ))
        })?;
        position(table, "an actor", actor, &actor_names(model)).map(drop)
    }
}

fn actor_names(model: &Model) -> Vec<String> {
    model.actors.iter().map(|actor| actor.name.clone()).collect()
}

impl BindingConfig {
    /// Checks that the model has everything that the table names.
    pub fn check(&self, model: &Model, sizes: &[u32]) -> Result<(), SetupError> {
        self.codec(model, sizes).map(drop)
    }

    /// The codec with this table's spellings, once the table is found to fit the model.
    pub fn codec<'m>(&self, model: &'m Model, sizes: &[u32]) -> Result<Codec<'m>, SetupError> {
        let names = |variables: &[VarId]| -> Vec<String> {
            variables.iter().map(|&variable| model[variable].name.clone()).collect()
        };
        let operations: Vec<_> = model.operations.iter().map(|o| o.name.clone()).collect();
        for (name, config) in &self.operations {
            let at = position("bindings.operations", "an operation", name, &operations)?;
            let (operation, table) = (&model.operations[at], format!("bindings.operations.{name}"));
            for name in config.parameters.keys() {
                position(&table, "a parameter", name, &names(&operation.parameters))?;
            }
            config.check_kind(model, operation, &table)?;
            for name in config.results.keys() {
                position(&table, "a result", name, &names(&operation.results))?;
            }
            let known = outcomes(model, std::slice::from_ref(operation));
            let given =
                config.raises.keys().chain(config.returns.keys()).chain(&config.returns_none);
            for name in config.normal_outcome.iter().chain(config.exceptions.values()).chain(given)
            {
                position(&table, "an outcome", name, &known)?;
            }
        }
        for name in self.normal_outcome.iter().chain(self.exceptions.values()) {
            position("bindings", "an outcome", name, &outcomes(model, &model.operations))?;
        }
        for name in self.actors.keys() {
            position("bindings.actors", "an actor", name, &actor_names(model))?;
        }
        for name in self.constructor.keys() {
            let known = names(&starting_variables(model));
            position("bindings.constructor", "a constant or variable", name, &known)?;
        }
        Codec::with_spellings(model, sizes, &self.members)
    }

    pub(crate) fn actor(&self, actor: &Actor) -> ActorConfig {
        self.actors.get(&actor.name).cloned().unwrap_or_default()
    }

    /// What the implementation calls it, without its actor.
    pub(crate) fn method<'a>(&'a self, operation: &'a Operation) -> &'a str {
        let configured = self.operations.get(&operation.name).and_then(|it| it.method.as_deref());
        configured.unwrap_or(operation.method())
    }

    pub(crate) fn operation(&self, operation: &Operation) -> OperationConfig {
        self.operations.get(&operation.name).cloned().unwrap_or_default()
    }
}

/// The variables that a reset could pass on.
pub(crate) fn starting_variables(model: &Model) -> Vec<VarId> {
    let variables = model.with_role(Role::Constant).chain(model.with_role(Role::State));
    variables.filter(|&variable| !model.is_internal(variable)).collect()
}

/// The values of a type that have only a name, and so could stand for an outcome.
pub(crate) fn constants_of(model: &Model, ty: &Type) -> Vec<(String, Value)> {
    match ty {
        &Type::Carrier(carrier) if let Members::Named(names) = &model[carrier].members => {
            (0..).zip(names).map(|(at, name)| (name.clone(), Value::Member(carrier, at))).collect()
        }
        Type::Union(union) => {
            let empty = (0..).zip(&union.variants).filter(|(_, it)| it.fields.is_empty());
            empty.map(|(at, it)| (it.name.clone(), Value::Variant(at, Vec::new()))).collect()
        }
        _ => Vec::new(),
    }
}

fn outcomes(model: &Model, operations: &[Operation]) -> Vec<String> {
    let results = operations.iter().flat_map(|operation| &operation.results);
    let mut names: Vec<_> =
        results.flat_map(|&result| constants_of(model, &model[result].ty)).map(|it| it.0).collect();
    names.sort();
    names.dedup();
    names
}

/// Where `name`, written in `table`, is among the `known` names of the model.
pub(crate) fn position(
    table: &str,
    kind: &str,
    name: &str,
    known: &[String],
) -> Result<usize, SetupError> {
    known.iter().position(|other| other == name).ok_or_else(|| {
        let names = known.iter().map(String::as_str);
        let advice = match known {
            [] => "remove it".to_owned(),
            _ => format!("choose from {}", listed(names.clone().take(12))),
        };
        let advice = suggest(name, names, &advice);
        SetupError::new(format!("`{name}` in `[{table}]` is not {kind} in the model; {advice}"))
    })
}
