//! Which constants and starting values a reset passes on.

use reqwright_model::{Model, VarId};

use super::Slots;
use crate::config::starting_variables;
use crate::error::{listed, suggest};
use crate::names::{Ambiguous, find_beside};
use crate::protocol::{Parameter, Passing};
use crate::{BindingConfig, SetupError};

const ADVICE: &str = "set `bindings.constructor` in reqwright.toml";

pub struct Constructor {
    pub settable: Vec<VarId>,
    /// Filled from one value for each of `settable`.
    pub slots: Slots,
}

impl Constructor {
    pub fn bind(
        model: &Model,
        offered: &[Parameter],
        config: &BindingConfig,
        subject: &str,
    ) -> Result<Self, SetupError> {
        let offered: Vec<_> = offered.iter().filter(|p| p.passing != Passing::Rest).collect();
        let parameters = offered.iter().map(|parameter| parameter.name.as_str());
        let variables = starting_variables(model);
        let names = variables
            .iter()
            .map(|&id| config.constructor.get(&model[id].name).unwrap_or(&model[id].name).as_str());
        let (mut settable, mut supplies) = (Vec::new(), Vec::new());
        for (place, parameter) in offered.iter().enumerate() {
            let name = &parameter.name;
            match find_beside(name, parameters.clone(), names.clone()) {
                Ok(Some(at)) => {
                    settable.push(variables[at]);
                    supplies.push((place, model[variables[at]].ty.clone()));
                }
                Ok(None) if parameter.optional => {}
                Ok(None) => {
                    let advice = match reqwright_model::nearest_name(name, names.clone()) {
                        Some(nearest) => format!("if `{nearest}` is meant, rename it or"),
                        None => "give it a default, name it after a constant, or".to_owned(),
                    };
                    return Err(SetupError::new(format!(
                        "{subject} needs `{name}` to start, which nothing in the model supplies; \
                         {advice} {ADVICE}"
                    )));
                }
                Err(Ambiguous(candidates)) => {
                    return Err(SetupError::new(format!(
                        "{subject} starts with `{name}`, which could be any of {}; {ADVICE}",
                        listed(candidates.iter().map(String::as_str))
                    )));
                }
            }
        }
        for (variable, name) in &config.constructor {
            if !settable.iter().any(|&id| model[id].name == *variable) {
                let advice = suggest(name, parameters.clone(), "correct it or remove it");
                return Err(SetupError::new(format!(
                    "`[bindings.constructor]` passes `{variable}` as `{name}`, which {subject} \
                     does not take; {advice}"
                )));
            }
        }
        let slots = Slots::arrange(&offered, supplies, |_| false)
            .map_err(|why| SetupError::new(format!("cannot start {subject}: {why}; {ADVICE}")))?;
        Ok(Self { settable, slots })
    }
}
