//! Where each of the model's values goes among a method's parameters.

use reqwright_model::{Model, Operation, VarId};

use crate::description::{Hint, Parameter, Passing};
use crate::error::listed;
use crate::names::{Ambiguous, contradicts_position, find_each};
use crate::protocol::Named;
use crate::{OperationConfig, SetupError};

/// Those passed by position come first, in their order.
#[derive(Default)]
pub struct Slots(Vec<Slot>);

pub struct Slot {
    /// Which of the model's values goes here.
    pub source: usize,
    /// The parameter's name; empty if it is not known.
    pub declared: String,
    pub hint: Option<Hint>,
    is_by_name: bool,
}

impl Slots {
    /// The slots, and how they were matched if there are any.
    pub(super) fn bind(
        model: &Model,
        operation: &Operation,
        parameters: &[VarId],
        config: &OperationConfig,
        method: &str,
        offered: Option<&[Parameter]>,
    ) -> Result<(Slots, Option<&'static str>), SetupError> {
        let variables: Vec<_> = parameters.iter().map(|&id| &model[id]).collect();
        let wanted = variables.iter().map(|v| config.parameters.get(&v.name).unwrap_or(&v.name));
        let wanted: Vec<_> = wanted.map(String::as_str).collect();
        let anything = [Parameter { passing: Passing::Rest, ..Parameter::default() }];
        let offered = offered.unwrap_or(&anything);
        let has_rest = offered.iter().any(|parameter| parameter.passing == Passing::Rest);
        let offered: Vec<_> = offered.iter().filter(|p| p.passing != Passing::Rest).collect();
        let names = offered.iter().map(|parameter| parameter.name.as_str());

        let misfit = |why: String| {
            SetupError::new(format!(
                "`{name}({})` does not fit the method `{method}({})`: {why}; change the method, or \
                 set `bindings.operations.{name}.parameters` in reqwright.toml",
                variables.iter().map(|v| v.name.as_str()).collect::<Vec<_>>().join(", "),
                names.clone().collect::<Vec<_>>().join(", "),
                name = operation.name,
            ))
        };
        let found = find_each(&wanted, names.clone()).map_err(|Ambiguous(candidates)| {
            misfit(format!("{} match equally well", listed(candidates.iter().map(String::as_str))))
        })?;
        let is_renamed = |at: usize| config.parameters.contains_key(&variables[at].name);
        if let Some(at) = (0..wanted.len()).find(|&at| is_renamed(at) && found[at].is_none()) {
            return Err(misfit(format!("it has no parameter `{}`", wanted[at])));
        }
        let (places, how) = match found.iter().copied().collect::<Option<Vec<_>>>() {
            Some(places) => (places, "by name"),
            None => {
                let room = offered.iter().take_while(|p| p.passing != Passing::Name).count();
                if wanted.len() > room && !has_rest {
                    return Err(misfit("it takes too few arguments".to_owned()));
                }
                if contradicts_position(&found) || found.iter().flatten().any(|&at| at >= room) {
                    return Err(misfit("their names and their order disagree".to_owned()));
                }
                // What overflows into the rest takes none of the parameters after it.
                let place = |at| if at < room { at } else { offered.len() + at };
                ((0..wanted.len()).map(place).collect(), "by position")
            }
        };
        if let Some(at) =
            (0..offered.len()).find(|at| !offered[*at].optional && !places.contains(at))
        {
            return Err(misfit(format!("nothing supplies `{}`", offered[at].name)));
        }
        let slots = Slots::arrange(&offered, places, |_| true).map_err(misfit)?;
        Ok((slots, (!wanted.is_empty()).then_some(how)))
    }

    /// `places` has, for each of the model's values, its place in `offered`.
    pub(super) fn arrange(
        offered: &[&Parameter],
        places: Vec<usize>,
        prefers_position: impl Fn(&Parameter) -> bool,
    ) -> Result<Slots, String> {
        let mut supplies: Vec<_> = places.into_iter().enumerate().collect();
        supplies.sort_by_key(|&(_, place)| place);
        if let Some(two) = supplies.windows(2).find(|two| two[0].1 == two[1].1) {
            return Err(format!("two values match `{}`", offered[two[0].1].name));
        }
        let slots = supplies.into_iter().enumerate().map(|(position, (source, place))| {
            let Some(&parameter) = offered.get(place) else {
                return Ok(Slot { source, declared: String::new(), hint: None, is_by_name: false });
            };
            let is_by_name = match (parameter.passing, position == place) {
                (Passing::Position, true) => false,
                (Passing::Position, false) => {
                    return Err(format!("`{}` cannot be passed by name", parameter.name));
                }
                (Passing::Either, true) => !prefers_position(parameter),
                _ => true,
            };
            let Parameter { name: declared, hint, .. } = parameter.clone();
            Ok(Slot { source, declared, hint, is_by_name })
        });
        slots.collect::<Result<_, _>>().map(Slots)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The arguments to pass by position, and those to pass by name.
    pub fn fill(
        &self,
        write: impl Fn(&Slot) -> serde_json::Value,
    ) -> (Vec<serde_json::Value>, Named) {
        let (mut args, mut named) = (Vec::new(), Named::new());
        for slot in &self.0 {
            match slot.is_by_name {
                true => drop(named.insert(slot.declared.clone(), write(slot))),
                false => args.push(write(slot)),
            }
        }
        (args, named)
    }
}
