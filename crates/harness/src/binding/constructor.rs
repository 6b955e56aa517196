//! What a reset passes on: constants, starting values, stand-ins and a clock.

use std::collections::BTreeMap;

use reqwright_model::{Model, Role, Value, VarId};

use super::claims::stand_ins;
use super::clock::Clock;
use super::standin::{Domains, StandIn};
use super::{Dialect, Slots, Writer};
use crate::config::starting_variables;
use crate::constants::{Constants, key_facts};
use crate::description::{Parameter, Passing};
use crate::error::{listed, suggest};
use crate::names::{Ambiguous, find_beside};
use crate::protocol::Named;
use crate::{BindingConfig, SetupError};

const ADVICE: &str = "set `bindings.constructor` in reqwright.toml";

#[derive(Default)]
pub struct Constructor {
    /// Also those that only say which keys an actor has.
    pub settable: Vec<VarId>,
    /// Each with the reason for its parameter.
    pub stand_ins: Vec<(StandIn, &'static str)>,
    pub clock: Option<Clock>,
    supplies: Vec<Supply>,
    slots: Slots,
}

enum Supply {
    Variable(VarId),
    StandIn(usize),
    Clock,
}

impl Constructor {
    pub fn bind(
        writer: &Writer,
        constants: &Constants,
        offered: &[Parameter],
        config: &BindingConfig,
        subject: &str,
    ) -> Result<Self, SetupError> {
        let model = writer.codec.model;
        let offered: Vec<_> = offered.iter().filter(|p| p.passing != Passing::Rest).collect();
        let parameters = offered.iter().map(|parameter| parameter.name.as_str());
        let has_driver = writer.dialect == Dialect::Tagged;
        let (mut this, mut supplies) = (Self::default(), BTreeMap::new());
        if has_driver {
            for (place, stand_in, reason) in stand_ins(model, &offered, config, subject)? {
                supplies.insert(place, Supply::StandIn(this.stand_ins.len()));
                this.stand_ins.push((stand_in, reason));
            }
        }
        for (place, parameter) in offered.iter().enumerate() {
            if supplies.contains_key(&place) {
                continue;
            }
            if has_driver && model.clock.is_some() && this.clock.is_none() {
                this.clock = Clock::for_parameter(writer, parameter, config);
                if this.clock.is_some() {
                    supplies.insert(place, Supply::Clock);
                    continue;
                }
            }
            if let Some(id) = variable(model, parameter, parameters.clone(), config, subject)? {
                this.settable.push(id);
                supplies.insert(place, Supply::Variable(id));
            }
        }
        let is_passed =
            |variable: &String| this.settable.iter().any(|&id| model[id].name == *variable);
        let unpassed = config.constructor.iter().find(|(variable, _)| !is_passed(variable));
        let unpassed =
            unpassed.map(|(variable, name)| ("constructor", format!("`{variable}`"), name));
        let clock = config.clock.parameter.as_ref().filter(|_| this.clock.is_none());
        if let Some((table, what, name)) =
            unpassed.or(clock.map(|it| ("clock", "a clock".into(), it)))
        {
            let advice = suggest(name, parameters.clone(), "correct it or remove it");
            return Err(SetupError::new(format!(
                "`[bindings.{table}]` passes {what} as `{name}`, which {subject} does not take; \
                 {advice}"
            )));
        }
        for constant in key_constants(model).filter(|_| has_driver) {
            if !constants.values.contains_key(&constant) && !this.settable.contains(&constant) {
                this.settable.push(constant);
            }
        }
        let slots = Slots::arrange(&offered, supplies.keys().copied().collect(), |_| false)
            .map_err(|why| SetupError::new(format!("cannot start {subject}: {why}; {ADVICE}")))?;
        Ok(Self { supplies: supplies.into_values().collect(), slots, ..this })
    }

    /// `values` has one for each of `settable`, and `domains` the keys of each actor.
    pub fn arguments(
        &self,
        writer: &Writer,
        values: &BTreeMap<VarId, Value>,
        domains: &[Domains],
    ) -> (Vec<serde_json::Value>, Named) {
        self.slots.fill(|slot| match self.supplies[slot.source] {
            Supply::Variable(id) => {
                let value = values.get(&id).expect("`reset` is given each settable variable");
                writer.write(value, &writer.codec.model[id].ty, slot.hint.as_ref())
            }
            Supply::StandIn(at) => {
                let (stand_in, _) = &self.stand_ins[at];
                stand_in.spec(writer, &domains[stand_in.actor.index()])
            }
            Supply::Clock => self.clock.as_ref().map(Clock::spec).unwrap_or_default(),
        })
    }
}

/// The constants on which the keys of actors depend.
fn key_constants(model: &Model) -> impl Iterator<Item = VarId> {
    let facts = model.operations.iter().flat_map(move |operation| {
        let keys = operation.actor().map_or(0, |actor| model[actor].keys);
        (0..keys).flat_map(move |key| key_facts(model, operation, key))
    });
    facts.flat_map(|fact| fact.free_variables()).filter(|&id| model[id].role == Role::Constant)
}

/// The constant or state variable that a parameter is named after.
fn variable<'p>(
    model: &Model,
    parameter: &Parameter,
    siblings: impl Iterator<Item = &'p str> + Clone,
    config: &BindingConfig,
    subject: &str,
) -> Result<Option<VarId>, SetupError> {
    let (name, variables) = (&parameter.name, starting_variables(model));
    let names = variables
        .iter()
        .map(|&id| config.constructor.get(&model[id].name).unwrap_or(&model[id].name).as_str());
    match find_beside(name, siblings, names.clone()) {
        Ok(Some(at)) => Ok(Some(variables[at])),
        Ok(None) if parameter.optional => Ok(None),
        Ok(None) => {
            let advice = match reqwright_model::nearest_name(name, names) {
                Some(nearest) => format!("if `{nearest}` is meant, rename it or"),
                None => "give it a default, name it after a constant, or".to_owned(),
            };
            Err(SetupError::new(format!(
                "{subject} needs `{name}` to start, which nothing in the model supplies; {advice} \
                 {ADVICE}"
            )))
        }
        Err(Ambiguous(candidates)) => Err(SetupError::new(format!(
            "{subject} starts with `{name}`, which could be any of {}; {ADVICE}",
            listed(candidates.iter().map(String::as_str))
        ))),
    }
}
