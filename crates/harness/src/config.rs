//! The `[bindings]` table of `reqwright.toml`: what names alone cannot tell.

use std::collections::BTreeMap;

use reqwright_model::{Model, Operation, Role, Type, VarId};
use serde::Deserialize;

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
}

impl BindingConfig {
    /// Checks that the model has everything that the table names.
    pub fn check(&self, model: &Model, sizes: &[u32]) -> Result<(), SetupError> {
        self.codec(model, sizes).map(drop)
    }

    /// The codec with this table's spellings, once the table is found to fit the model.
    pub fn codec<'m>(
        &self,
        model: &'m Model,
        sizes: &[u32],
    ) -> Result<Codec<'m>, SetupError> {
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
            for name in config.results.keys() {
                position(&table, "a result", name, &names(&operation.results))?;
            }
            let known = outcomes(model, std::slice::from_ref(operation));
            for name in config.normal_outcome.iter().chain(config.exceptions.values()) {
                position(&table, "an outcome", name, &known)?;
            }
        }
        for name in self.normal_outcome.iter().chain(self.exceptions.values()) {
            position("bindings", "an outcome", name, &outcomes(model, &model.operations))?;
        }
        for name in self.constructor.keys() {
            let known = names(&starting_variables(model));
            position("bindings.constructor", "a constant or variable", name, &known)?;
        }
        Codec::with_spellings(model, sizes, &self.members)
    }

    pub(crate) fn operation(&self, operation: &Operation) -> OperationConfig {
        self.operations.get(&operation.name).cloned().unwrap_or_default()
    }
}

/// The variables that a reset could pass on.
pub(crate) fn starting_variables(model: &Model) -> Vec<VarId> {
    model.with_role(Role::Constant).chain(model.with_role(Role::State)).collect()
}

/// The members that a value of this type could stand for as an outcome.
pub(crate) fn named_members<'m>(model: &'m Model, ty: &Type) -> &'m [String] {
    match ty {
        Type::Carrier(carrier) => match &model[*carrier].members {
            reqwright_model::Members::Named(names) => names,
            reqwright_model::Members::Deferred { .. } => &[],
        },
        _ => &[],
    }
}

fn outcomes(model: &Model, operations: &[Operation]) -> Vec<String> {
    let results = operations.iter().flat_map(|operation| &operation.results);
    let mut names: Vec<_> =
        results.flat_map(|&result| named_members(model, &model[result].ty)).cloned().collect();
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
