//! How each step that the test starts reaches the system, and the table that says so.

use reqwright_model::{Model, Operation, OperationId, OperationKind, VarId};

use super::listeners::{Listeners, Offer};
use super::methods::{Method, Methods};
use super::requests::Cast;
use super::{Answers, BindingRow, Constructor};
use crate::SetupError;

#[derive(Default)]
pub struct Routes<'m> {
    /// For each operation of the model.
    pub methods: Vec<Option<Method>>,
    pub answers: Vec<Answers<'m>>,
    pub follows_clock: bool,
    pub rows: Vec<BindingRow>,
}

/// What else there is for an event or a tick that no method takes.
pub struct Detours<'a, 'm> {
    pub constructor: &'a Constructor,
    pub cast: &'a Cast<'m>,
    pub listeners: &'a Listeners<'m>,
    /// The listeners that the system was seen, or is declared, to hand over.
    pub offers: &'a [Offer],
}

impl<'m> Routes<'m> {
    pub fn new(
        model: &'m Model,
        offered: &Methods,
        methods: Vec<Option<Method>>,
        detours: &Detours,
    ) -> Result<Self, SetupError> {
        let (mut rows, mut follows_clock) = (Vec::new(), true);
        for (id, method) in model.operation_ids().zip(&methods) {
            let row = match (model[id].kind, method) {
                (OperationKind::Tick, _) => {
                    let row;
                    (row, follows_clock) = detours.tick(offered, &model[id], method.as_ref());
                    Some(row)
                }
                (_, Some(method)) => Some(method.row.clone()),
                (OperationKind::Event, None) => Some(detours.event(offered, id)?),
                _ => detours.cast.row(id),
            };
            rows.extend(row);
        }
        let answers = model.operations.iter().map(|it| Answers::new(model, it, offered.config));
        Ok(Self { methods, answers: answers.collect::<Result<_, _>>()?, follows_clock, rows })
    }
}

fn row(operation: &Operation, method: &str, reason: String) -> BindingRow {
    BindingRow { operation: operation.name.clone(), method: method.to_owned(), reason }
}

/// A request whose body reads one of these variables.
pub fn request_that_reads<'m>(model: &'m Model, variables: &[VarId]) -> Option<&'m Operation> {
    model.operations.iter().find(|operation| {
        matches!(operation.kind, OperationKind::Request(_))
            && operation.body.reads().iter().any(|read| variables.contains(read))
    })
}

impl Detours<'_, '_> {
    fn event(&self, offered: &Methods, id: OperationId) -> Result<BindingRow, SetupError> {
        let (model, event) = (offered.model, &offered.model[id]);
        if let Some(listener) = offered.config.operation(event).listener {
            return Ok(row(event, &listener, "its listeners; named in reqwright.toml".to_owned()));
        }
        if let Some(offer) =
            self.offers.iter().find(|it| self.listeners.events_for(it).contains(&id))
        {
            let method = format!("{}.{}", model[offer.actor].name, offer.method);
            return Ok(row(event, &method, "the listeners that are handed to it".to_owned()));
        }
        if let Some(request) = request_that_reads(model, &event.writes) {
            let reason = format!("no method; the system learns of it from `{}`", request.name);
            return Ok(row(event, "", reason));
        }
        let mut missing = offered.missing(event, &event.name);
        if !self.constructor.stand_ins.is_empty() {
            missing.message.push_str(", or `listener` there if it subscribes to the event");
        }
        Err(missing)
    }

    /// The row, and whether the time reaches the system.
    fn tick(
        &self,
        offered: &Methods,
        tick: &Operation,
        method: Option<&Method>,
    ) -> (BindingRow, bool) {
        let mut ways = Vec::new();
        if let Some(clock) = &self.constructor.clock {
            ways.push((clock.parameter.clone(), clock.describe()));
        }
        if offered.description.clock {
            ways.push(("now".to_owned(), "`now` in each message".to_owned()));
        }
        if let Some(request) = request_that_reads(offered.model, offered.model.clock.as_slice()) {
            ways.push((request.name.clone(), format!("the answers to `{}`", request.name)));
        }
        // Calling a bare `tick()` tells the system nothing of how far the clock has moved.
        let tells_time = |method: &Method| {
            method.slots.as_ref().is_some_and(|slots| !slots.is_empty())
                || offered.config.operation(tick).method.is_some()
        };
        if let Some(method) = method.filter(|method| !ways.is_empty() || tells_time(method)) {
            ways.insert(0, (method.name.clone(), method.row.reason.clone()));
        }
        let Some((first, _)) = ways.first() else {
            let reason = "the clock does not reach the target, so time is untested; give it a \
                          parameter `clock`, or a method `tick(duration)`";
            return (row(tick, "", reason.to_owned()), false);
        };
        let reasons: Vec<_> = ways.iter().map(|(_, reason)| reason.as_str()).collect();
        (row(tick, first, reasons.join("; ")), true)
    }
}
