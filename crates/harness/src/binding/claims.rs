//! Which actor each parameter of a constructor or fixture stands for.

use reqwright_model::{ActorId, Model, OperationId};

use super::standin::{StandIn, operations_of};
use crate::description::{Hint, Parameter};
use crate::error::{listed, suggest};
use crate::names::{alike, alike_in_any_number, mentions};
use crate::{BindingConfig, SetupError};

/// From the strongest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Ground {
    Configured,
    Name,
    Plural,
    Class,
    /// It is named after one request or signal.
    Method(OperationId),
    /// As `ValveDriver` has `valve`.
    PartOfClass,
}

/// Each stand-in, with the place of its parameter and why it goes there.
pub fn stand_ins(
    model: &Model,
    offered: &[&Parameter],
    config: &BindingConfig,
    subject: &str,
) -> Result<Vec<(usize, StandIn, &'static str)>, SetupError> {
    let mut claims = Vec::new();
    for (place, parameter) in offered.iter().enumerate() {
        for actor in model.actor_ids() {
            claims.extend(ground(model, actor, parameter, config).map(|it| (it, actor, place)));
        }
    }
    claims.sort();
    let mut found: Vec<(usize, StandIn, &str)> = Vec::new();
    while let Some(&(ground, actor, place)) = claims.first() {
        let rivals =
            claims.iter().filter(|it| it.0 == ground && (it.1 == actor) != (it.2 == place));
        if let Some(&(_, other_actor, other_place)) = rivals.clone().next() {
            let pair = |actor: ActorId, place: usize| {
                format!("`{}` could be `{}`", offered[place].name, model[actor].name)
            };
            return Err(SetupError::new(format!(
                "in {subject}, {} and {} as well; {}",
                pair(actor, place),
                pair(other_actor, other_place),
                name_it(model, actor)
            )));
        }
        let (only, reason) = match ground {
            Ground::Configured => (None, "named in reqwright.toml"),
            Ground::Name | Ground::Plural => (None, "by the parameter's name"),
            Ground::Class | Ground::PartOfClass => (None, "by the parameter's annotation"),
            Ground::Method(only) => (Some(only), "by the parameter's name"),
        };
        found.push((place, StandIn::new(model, actor, only, offered[place], config), reason));
        let is_other_method =
            |other| matches!(other, Ground::Method(id) if only.is_some_and(|o| o != id));
        claims.retain(|it| it.2 != place && (it.1 != actor || is_other_method(it.0)));
    }
    for actor in model.actor_ids() {
        let is_served = |id| found.iter().flat_map(|it| &it.1.methods).any(|method| method.0 == id);
        let Some(unserved) = operations_of(model, actor).find(|&id| !is_served(id)) else {
            continue;
        };
        let free = (0..offered.len()).filter(|&place| found.iter().all(|it| it.0 != place));
        let free = free.map(|place| offered[place].name.as_str());
        let name = &model[actor].name;
        return Err(SetupError::new(match config.actor(&model[actor]).parameter {
            Some(parameter) => format!(
                "`[bindings.actors.{name}]` names the parameter `{parameter}`, which {subject} does \
                 not take; {}",
                suggest(&parameter, free, "correct it or remove it")
            ),
            None => format!(
                "no parameter of {subject} takes the actor `{name}`, so nothing could call `{}`; \
                 add a parameter `{name}`, write a fixture function that has one, or {}{}",
                model[unserved].name,
                name_it(model, actor),
                Some(listed(free))
                    .filter(|it| !it.is_empty())
                    .map_or(String::new(), |free| { format!(" to one of {free}") })
            ),
        }));
    }
    Ok(found)
}

fn name_it(model: &Model, actor: ActorId) -> String {
    format!("set `bindings.actors.{}.parameter` in reqwright.toml", model[actor].name)
}

fn ground(
    model: &Model,
    actor: ActorId,
    parameter: &Parameter,
    config: &BindingConfig,
) -> Option<Ground> {
    let (own, name) = (&model[actor].name, &parameter.name);
    if let Some(configured) = config.actor(&model[actor]).parameter {
        return (configured == *name).then_some(Ground::Configured);
    }
    let layers: Vec<_> = parameter.hint.iter().flat_map(Hint::layers).collect();
    // `valves: int` is a number of valves.
    let is_data = !layers.iter().any(|layer| matches!(layer, Hint::Callable(_)))
        && matches!(layers.last(), Some(Hint::Scalar { .. } | Hint::Enum { .. }));
    if is_data || config.constructor.values().any(|taken| taken == name) {
        return None;
    }
    let class = match layers.last() {
        Some(Hint::Record { name, methods, .. }) if !methods.is_empty() => name.as_str(),
        _ => "",
    };
    let names_method = |&id: &OperationId| {
        let method = config.method(&model[id]);
        [method.to_owned(), format!("{own}{method}"), format!("{method}{own}")]
            .iter()
            .any(|spelling| alike(spelling, name))
    };
    if alike(name, own) {
        Some(Ground::Name)
    } else if alike_in_any_number(name, own) {
        Some(Ground::Plural)
    } else if !class.is_empty() && alike_in_any_number(class, own) {
        Some(Ground::Class)
    } else if let Some(only) = operations_of(model, actor).find(names_method) {
        Some(Ground::Method(only))
    } else {
        mentions(class, own).then_some(Ground::PartOfClass)
    }
}
