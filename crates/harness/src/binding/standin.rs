//! The shape of what a parameter gets in place of an actor, as its hint asks for it.

use reqwright_model::{ActorId, Model, OperationId, Value, VarId};
use serde_json::{Value as JsonValue, json};

use super::native::Native;
use super::{Writer, depth};
use crate::BindingConfig;
use crate::codec::tagged;
use crate::config::Container;
use crate::description::{CALL, Hint, Parameter, Signature};
use crate::names::{alike, fold};

/// For each key of an actor, its values in order, if they can be listed.
pub type Domains = Vec<Option<Vec<Value>>>;

pub struct StandIn {
    pub actor: ActorId,
    pub parameter: String,
    /// Those that it serves, with the implementation's name for each.
    pub methods: Vec<(OperationId, String)>,
    /// It is a function that makes its one request, and no object.
    is_function: bool,
    levels: Vec<Level>,
    /// What is left of the hint inside the levels.
    pub leaf: Option<Hint>,
    is_async: bool,
}

struct Level {
    container: Container,
    /// A hint for each key that it takes. Several make a tuple.
    keys: Vec<Option<Hint>>,
}

pub fn operations_of(model: &Model, actor: ActorId) -> impl Iterator<Item = OperationId> {
    model.operation_ids().filter(move |&id| model[id].actor() == Some(actor))
}

/// An actor with no requests or signals shows none of its keys.
pub fn keys_of(model: &Model, actor: ActorId) -> &[VarId] {
    let first = operations_of(model, actor).next();
    first.map_or(&[], |operation| &model[operation].parameters[..model[actor].keys])
}

impl StandIn {
    /// With `only`, the parameter stands for that one request or signal.
    pub fn new(
        model: &Model,
        actor: ActorId,
        only: Option<OperationId>,
        parameter: &Parameter,
        config: &BindingConfig,
    ) -> Self {
        let own = config.actor(&model[actor]);
        let served = operations_of(model, actor).filter(|&id| only.is_none_or(|only| only == id));
        let mut this = Self {
            actor,
            parameter: parameter.name.clone(),
            methods: served.map(|id| (id, config.method(&model[id]).to_owned())).collect(),
            is_function: only.is_some(),
            levels: Vec::new(),
            leaf: None,
            is_async: own.is_async,
        };
        let mut hint = parameter.hint.as_ref().and_then(Hint::required);
        let mut keys = keys_of(model, actor);
        while let [key, ..] = keys {
            let configured = own.containers.get(this.levels.len()).copied();
            let (container, hints) = match hint {
                Some(Hint::Map { key: Some(tuple), .. })
                    if let Hint::Tuple { items } = &**tuple
                        && (2..=keys.len()).contains(&items.len()) =>
                {
                    (Container::Dict, items.clone())
                }
                Some(Hint::Map { key, .. }) => (Container::Dict, vec![key.as_deref().cloned()]),
                Some(Hint::Collection { container, .. }) if container != "tuple" => {
                    (Container::List, vec![None])
                }
                Some(Hint::Collection { .. } | Hint::Tuple { .. }) => {
                    (Container::Tuple, vec![None])
                }
                _ if this.is_direct(hint) || (this.is_function && configured.is_none()) => break,
                Some(Hint::Callable(lookup)) if !lookup.parameters.is_empty() => {
                    for parameter in lookup.parameters.iter().take(keys.len()) {
                        let hints = vec![parameter.hint.clone()];
                        this.levels.push(Level { container: Container::Any, keys: hints });
                        keys = &keys[1..];
                    }
                    hint = hint.and_then(Hint::inner);
                    continue;
                }
                _ => (Container::Any, vec![flat_key_hint(hint, &model[*key].name)]),
            };
            if !matches!(hint, Some(Hint::Record { .. })) {
                hint = hint.and_then(Hint::inner);
            }
            keys = &keys[hints.len()..];
            this.levels.push(Level { container: configured.unwrap_or(container), keys: hints });
        }
        this.is_function |= this.is_direct(hint) && matches!(hint, Some(Hint::Callable(_)));
        this.is_function |= this.is_direct(hint) && !keys.is_empty();
        Self { leaf: hint.cloned(), ..this }
    }

    /// Whether calling what has this hint makes the request, and does not look up a stand-in.
    fn is_direct(&self, hint: Option<&Hint>) -> bool {
        let [(_, only)] = &self.methods[..] else { return false };
        let has_method = |hint: &Hint| match hint {
            Hint::Record { methods, .. } => methods.keys().any(|name| alike(name, only)),
            _ => false,
        };
        let Some(call) = hint.filter(|hint| !has_method(hint)).and_then(call_signature) else {
            return false;
        };
        call.returns.as_ref().is_some_and(|returned| {
            !returned.layers().any(|it| has_method(it) || matches!(it, Hint::Callable(_)))
        })
    }

    /// What the hint declares for one of its methods.
    pub fn signature(&self, method: &str) -> Option<&Signature> {
        let leaf = self.leaf.as_ref()?;
        let declared = match leaf {
            Hint::Record { methods, .. } => methods.iter().find(|(name, _)| alike(name, method)),
            _ => None,
        };
        let call = call_signature(leaf).filter(|_| self.methods.len() == 1);
        declared.map(|(_, signature)| signature).or(call)
    }

    pub fn is_awaited(&self, method: &str) -> bool {
        self.is_async || self.signature(method).is_some_and(|signature| signature.is_async)
    }

    /// The first key that has to be listed, and cannot be.
    pub fn unlisted_key(&self, domains: &Domains) -> Option<usize> {
        let containers = self.levels.iter().flat_map(|l| l.keys.iter().map(|_| l.container));
        containers.zip(domains).position(|(it, domain)| it != Container::Any && domain.is_none())
    }

    /// How the code reaches a method, such as `valves[zone][number].open`.
    pub fn path(&self, model: &Model, method: &str) -> String {
        let mut keys = keys_of(model, self.actor).iter().map(|&key| model[key].name.as_str());
        let mut path = self.parameter.clone();
        for level in &self.levels {
            let names: Vec<_> = keys.by_ref().take(level.keys.len()).collect();
            path.push_str(&format!("[{}]", names.join(", ")));
        }
        if self.is_function { path } else { format!("{path}.{method}") }
    }

    /// What tells a driver how to build it.
    pub fn spec(&self, writer: &Writer, domains: &Domains) -> JsonValue {
        let model = writer.codec.model;
        let keys = keys_of(model, self.actor);
        let mut columns = keys.iter().zip(domains);
        let levels = self.levels.iter().map(|level| {
            let own = level.keys.iter().zip(columns.by_ref()).map(|(hint, (&key, domain))| {
                let write = |v| Native::new(writer).freeze().encode(v, &model[key].ty, hint.as_ref());
                Some(domain.as_ref()?.iter().map(write).collect::<Vec<_>>())
            });
            let own: Option<Vec<_>> = own.collect::<Vec<_>>().into_iter().collect();
            let container = if own.is_some() { level.container } else { Container::Any };
            json!({"container": container, "is_spread": level.keys.len() > 1, "keys": own.map(product)})
        });
        let levels: Vec<_> = levels.collect();
        let mut names: Vec<_> = self.methods.iter().map(|(_, name)| (&**name, &**name)).collect();
        if let [(only, _)] = names[..] {
            names.push((CALL, only));
        }
        let awaited = names.iter().filter(|(_, method)| self.is_awaited(method));
        let mut awaited: Vec<_> = awaited.map(|(name, _)| fold(name)).collect();
        let mut class = None;
        if let Some(Hint::Record { class: hinted, methods, .. }) = &self.leaf {
            awaited.extend(methods.iter().filter(|it| it.1.is_async).map(|(name, _)| fold(name)));
            class = Some(hinted);
        }
        let parameters = self.methods.iter().flat_map(|&(id, _)| &model[id].parameters);
        let spec = json!({
            "actor": model[self.actor].name,
            "keys": keys.iter().map(|&key| &model[key].name).collect::<Vec<_>>(),
            "levels": levels,
            "methods": names.iter().map(|(name, _)| fold(name)).collect::<Vec<_>>(),
            "method": self.methods.first().filter(|_| self.is_function).map(|(_, name)| name),
            "async": awaited,
            "class": class,
            "depth": parameters.map(|&id| depth(&model[id].ty)).max().unwrap_or(1),
        });
        tagged("$standin", spec)
    }
}

fn call_signature(hint: &Hint) -> Option<&Signature> {
    match hint {
        Hint::Callable(signature) => Some(signature),
        Hint::Record { methods, .. } => methods.get(CALL),
        _ => None,
    }
}

/// The hint of a key that a class takes as an argument of its methods.
fn flat_key_hint(hint: Option<&Hint>, key: &str) -> Option<Hint> {
    let Hint::Record { methods, .. } = hint? else { return None };
    let mut parameters = methods.values().flat_map(|method| &method.parameters);
    parameters.find(|parameter| alike(&parameter.name, key))?.hint.clone()
}

/// The keys of one column as they are, and those of several as tuples.
fn product(mut columns: Vec<Vec<JsonValue>>) -> Vec<JsonValue> {
    if columns.len() == 1 {
        return columns.remove(0);
    }
    let rows = columns.iter().fold(vec![Vec::new()], |rows, column| {
        let longer = |row| column.iter().map(move |key| [row, std::slice::from_ref(key)].concat());
        rows.iter().map(Vec::as_slice).flat_map(longer).collect()
    });
    rows.into_iter().map(|row| tagged("$tuple", row.into())).collect()
}
