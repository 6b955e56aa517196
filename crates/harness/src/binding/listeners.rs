//! Events that reach the system through a listener which it hands to a stand-in.

use reqwright_model::{ActorId, Call, Model, OperationId, OperationKind, Value, VarId};

use super::Slots;
use super::standin::{StandIn, keys_of};
use crate::description::{CALL, Hint, Listener, Methods, Parameter};
use crate::names::{alike, mentions, only, words};
use crate::{BindingConfig, SetupError};

const SUBSCRIBING: [&str; 14] = [
    "subscribe",
    "subscriber",
    "on",
    "listen",
    "listener",
    "register",
    "attach",
    "connect",
    "watch",
    "observe",
    "observer",
    "notify",
    "callback",
    "handler",
];
const UNSUBSCRIBING: [&str; 8] = [
    "unsubscribe",
    "off",
    "unlisten",
    "unregister",
    "deregister",
    "detach",
    "disconnect",
    "remove",
];

/// A call, with a listener, of a method that the model does not declare.
#[derive(Clone)]
pub struct Offer {
    pub actor: ActorId,
    pub keys: Vec<Value>,
    pub method: String,
    /// Its other arguments that are text, and the names of those passed by name.
    pub texts: Vec<String>,
    pub listener: Listener,
}

pub struct Subscription {
    event: OperationId,
    offer: Offer,
    pub method: String,
    /// The places of the event's parameters that the listener takes.
    pub taken: Vec<usize>,
    pub slots: Slots,
}

pub struct Listeners<'m> {
    model: &'m Model,
    config: BindingConfig,
    /// The events that no method of the system takes.
    pub unbound: Vec<OperationId>,
    current: Vec<Subscription>,
    /// The events that have had a listener in this test.
    claimed: Vec<OperationId>,
}

/// What a method that takes an event may be called.
pub fn event_methods(event: &str) -> [String; 3] {
    [event.to_owned(), format!("on_{event}"), format!("handle_{event}")]
}

impl Offer {
    /// The offers that a stand-in's hinted class has methods for.
    pub fn hinted(stand_in: &StandIn) -> Vec<Offer> {
        let Some(Hint::Record { methods, .. }) = &stand_in.leaf else { return Vec::new() };
        let is_declared = |name: &str| stand_in.methods.iter().any(|(_, it)| alike(it, name));
        let mut offers = Vec::new();
        for (method, signature) in methods.iter().filter(|(name, _)| !is_declared(name)) {
            if !signature.parameters.is_empty() {
                let methods = Methods::from([(CALL.to_owned(), None)]);
                offers.push(Offer {
                    actor: stand_in.actor,
                    keys: Vec::new(),
                    method: method.clone(),
                    texts: Vec::new(),
                    listener: Listener { object: 0, name: String::new(), methods },
                });
            }
        }
        offers
    }

    fn has_verb(&self, verbs: &[&str]) -> bool {
        words(&self.method).iter().any(|word| verbs.contains(&word.as_str()))
    }

    fn method_named_for(&self, event: &str) -> Option<&String> {
        let methods = self.listener.methods.keys();
        let named = |wanted: &String| methods.clone().find(|it| is_public(it) && alike(it, wanted));
        event_methods(event).iter().find_map(named)
    }

    fn method_for(&self, event: &str) -> Option<&String> {
        let methods = self.listener.methods.keys();
        let call = || methods.clone().find(|name| *name == CALL);
        let sole = || only(methods.clone().filter(|name| is_public(name)));
        self.method_named_for(event).or_else(call).or_else(sole)
    }
}

fn is_public(name: &str) -> bool {
    !name.starts_with('_')
}

impl<'m> Listeners<'m> {
    pub fn new(model: &'m Model, config: &BindingConfig) -> Self {
        let (unbound, current, claimed) = Default::default();
        Self { model, config: config.clone(), unbound, current, claimed }
    }

    pub fn forget(&mut self) {
        self.current.clear();
        self.claimed.clear();
    }

    /// The events that a listener is meant for. The strongest sign decides.
    pub fn events_for(&self, offer: &Offer) -> Vec<OperationId> {
        let model = self.model;
        let name = |id: OperationId| self.config.method(&model[id]);
        let configured =
            |id: OperationId| self.config.operations.get(&model[id].name)?.listener.as_ref();
        let events = model.operation_ids().filter(|&id| model[id].kind == OperationKind::Event);
        let events: Vec<_> = events.filter(|&id| offer.method_for(name(id)).is_some()).collect();
        let called = format!("{}.{}", model[offer.actor].name, offer.method);
        let is_called = |id| configured(id).is_some_and(|listener| alike(listener, &called));
        let is_open = |id| configured(id).is_none() && !offer.has_verb(&UNSUBSCRIBING);
        let is_named = |id| offer.texts.iter().any(|text| mentions(text, name(id)));
        let is_subscribing = |id| is_open(id) && offer.has_verb(&SUBSCRIBING);
        let rest = if self.unbound.is_empty() { &events } else { &self.unbound };
        let signs: [&dyn Fn(OperationId) -> bool; 6] = [
            &|id| (is_called(id) || is_open(id)) && is_named(id),
            &is_called,
            &|id| is_open(id) && mentions(&offer.method, name(id)),
            &|id| is_open(id) && offer.method_named_for(name(id)).is_some(),
            &|id| is_subscribing(id) && mentions(&offer.listener.name, name(id)),
            &|id| is_subscribing(id) && *rest == [id],
        ];
        let found =
            signs.iter().map(|sign| events.iter().copied().filter(|&id| sign(id)).collect());
        found.into_iter().find(|found: &Vec<_>| !found.is_empty()).unwrap_or_default()
    }

    /// Adds or removes the listener. Returns whether the call was understood.
    pub fn take(&mut self, offer: &Offer) -> Result<bool, SetupError> {
        let events = self.events_for(offer);
        if events.is_empty() && offer.has_verb(&UNSUBSCRIBING) {
            self.current.retain(|Subscription { offer: it, .. }| {
                (it.actor, &it.keys, it.listener.object)
                    != (offer.actor, &offer.keys, offer.listener.object)
            });
            return Ok(true);
        }
        for &event in &events {
            self.current.extend(self.subscription(event, offer).transpose()?);
            if !self.claimed.contains(&event) {
                self.claimed.push(event);
            }
        }
        Ok(!events.is_empty())
    }

    fn subscription(
        &self,
        event: OperationId,
        offer: &Offer,
    ) -> Option<Result<Subscription, SetupError>> {
        let (model, operation) = (self.model, &self.model[event]);
        let method = offer.method_for(self.config.method(operation))?;
        let offered: Option<&[Parameter]> = offer.listener.methods[method].as_deref();
        let shown = if method == CALL { &offer.listener.name } else { method };
        let bind = |taken: Vec<usize>| {
            let parameters: Vec<_> = taken.iter().map(|&at| operation.parameters[at]).collect();
            let config = self.config.operation(operation);
            let (slots, _) = Slots::bind(model, operation, &parameters, &config, shown, offered)?;
            Ok(Subscription { event, offer: offer.clone(), method: method.clone(), taken, slots })
        };
        // A listener on one zone's sensor need not be told the zone.
        let all = 0..operation.parameters.len();
        let own = all.clone().filter(|&at| self.key(offer, operation.parameters[at]).is_none());
        let (all, own): (Vec<_>, Vec<_>) = (all.collect(), own.collect());
        let needed = offered.map(|it| it.iter().filter(|parameter| !parameter.optional).count());
        Some(bind(if needed == Some(own.len()) { own } else { all }))
    }

    /// The key of the stand-in that has the name and type of an event's parameter.
    fn key<'o>(&self, offer: &'o Offer, parameter: VarId) -> Option<&'o Value> {
        let (model, wanted) = (self.model, &self.model[parameter]);
        let mut keys = keys_of(model, offer.actor).iter().zip(&offer.keys);
        let found =
            keys.find(|&(&key, _)| model[key].name == wanted.name && model[key].ty == wanted.ty);
        found.map(|(_, value)| value)
    }

    /// What `each` makes of the object and the subscription of every listener that gets the call.
    /// `None` if the event has had no listener.
    pub fn receivers<T>(
        &self,
        call: &Call,
        each: impl Fn(u64, &Subscription) -> T,
    ) -> Option<Vec<T>> {
        let arguments = self.model[call.operation].parameters.iter().zip(&call.arguments);
        let receives = |it: &&Subscription| {
            let fits = |(&id, value)| self.key(&it.offer, id).is_none_or(|key| key == value);
            it.event == call.operation && arguments.clone().all(fits)
        };
        let receivers = self.current.iter().filter(receives);
        let receivers = receivers.map(|it| each(it.offer.listener.object, it));
        self.claimed.contains(&call.operation).then(|| receivers.collect())
    }
}
