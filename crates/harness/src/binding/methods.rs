//! Which method takes each operation, query, event and tick.

use reqwright_model::{Model, Operation, OperationKind, nearest_name};

use super::clock::TICK_METHODS;
use super::listeners::event_methods;
use super::{BindingRow, Slots};
use crate::description::{Description, Parameter};
use crate::error::listed;
use crate::names::{Ambiguous, alike, find_beside};
use crate::{BindingConfig, SetupError};

pub struct Method {
    pub name: String,
    /// `None` for an attribute, which is read and not called.
    pub slots: Option<Slots>,
    pub row: BindingRow,
}

pub struct Methods<'a> {
    pub model: &'a Model,
    pub description: &'a Description,
    pub config: &'a BindingConfig,
    /// What messages call the target.
    pub subject: &'a str,
}

fn name_it(operation: &Operation) -> String {
    format!("set `bindings.operations.{}.method` in reqwright.toml", operation.name)
}

impl<'a> Methods<'a> {
    /// The method of each step that the test starts. Only an event or a tick may have none.
    pub fn bind(&self) -> Result<Vec<Option<Method>>, SetupError> {
        let mut bound = Vec::<Option<Method>>::new();
        for operation in &self.model.operations {
            let method = match operation.is_by_test() {
                true => self.choose(operation)?,
                false => None,
            };
            let Some((method, reason)) = method else {
                bound.push(None);
                continue;
            };
            let is_inferred =
                |name: &str| self.config.operations.get(name).is_none_or(|c| c.method.is_none());
            if let Some(other) = bound.iter().flatten().find(|other| other.name == method)
                && is_inferred(&operation.name)
                && is_inferred(&other.row.operation)
            {
                return Err(SetupError::new(format!(
                    "`{}` and `{}` both match `{method}`; {}",
                    other.row.operation,
                    operation.name,
                    name_it(operation)
                )));
            }
            bound.push(Some(self.fit(operation, method, reason.to_owned())?));
        }
        Ok(bound)
    }

    fn fit(
        &self,
        operation: &Operation,
        method: &str,
        mut reason: String,
    ) -> Result<Method, SetupError> {
        let slots = match self.description.methods.get(method).map(Option::as_deref) {
            Some(offered) => {
                let takes_nothing = offered.is_some_and(<[Parameter]>::is_empty);
                let parameters = match operation.kind {
                    OperationKind::Tick if takes_nothing => &[],
                    _ => &operation.parameters[..],
                };
                let own = self.config.operation(operation);
                let (slots, how) =
                    Slots::bind(self.model, operation, parameters, &own, method, offered)?;
                reason.extend(how.map(|how| format!("; parameters {how}")));
                Some(slots)
            }
            None => {
                reason.push_str("; read as an attribute");
                None
            }
        };
        let name = method.to_owned();
        let row = BindingRow { operation: operation.name.clone(), method: name.clone(), reason };
        Ok(Method { name, slots, row })
    }

    /// The method or attribute, and why it is the one.
    fn choose(&self, operation: &Operation) -> Result<Option<(&'a str, &'static str)>, SetupError> {
        let configured = self.config.operation(operation).method;
        let (names, is_needed) = match (&configured, operation.kind) {
            (Some(name), kind) => {
                let names_listener = self.config.operation(operation).listener.is_some();
                (vec![name.clone()], kind != OperationKind::Event || !names_listener)
            }
            (None, OperationKind::Event) => (event_methods(&operation.name).into(), false),
            (None, OperationKind::Tick) => (TICK_METHODS.map(str::to_owned).into(), false),
            (None, _) => (vec![operation.name.clone()], true),
        };
        for wanted in &names {
            let is_taken = *wanted != operation.name && self.siblings().any(|it| alike(it, wanted));
            let found = self.find(operation, wanted)?.filter(|_| configured.is_some() || !is_taken);
            let Some(found) = found else { continue };
            let reason = match configured {
                Some(_) => "named in reqwright.toml",
                None if found == operation.name => "same name",
                None if *wanted == operation.name => "same name but for case and underscores",
                None => "a usual name for it",
            };
            return Ok(Some((found, reason)));
        }
        if is_needed { Err(self.missing(operation, &names[0])) } else { Ok(None) }
    }

    fn siblings(&self) -> impl Iterator<Item = &str> + Clone {
        self.model.operations.iter().map(|other| other.name.as_str())
    }

    fn offered(&self, operation: &Operation, wanted: &str) -> Vec<&'a str> {
        let may_be_read = operation.is_query() && operation.parameters.is_empty();
        let attributes = self.description.attributes.iter().filter(|_| may_be_read);
        let all = self.description.methods.keys().chain(attributes).map(String::as_str);
        // A private `_size` would otherwise pass for `size`.
        all.filter(|&name| name == wanted || !name.starts_with('_')).collect()
    }

    fn find(&self, operation: &Operation, wanted: &str) -> Result<Option<&'a str>, SetupError> {
        let offered = self.offered(operation, wanted);
        match find_beside(wanted, self.siblings(), offered.iter().copied()) {
            Ok(found) => Ok(found.map(|at| offered[at])),
            Err(Ambiguous(candidates)) => Err(SetupError::new(format!(
                "`{wanted}` could be any of {} in {}; {}",
                listed(candidates.iter().map(String::as_str)),
                self.subject,
                name_it(operation)
            ))),
        }
    }

    pub fn missing(&self, operation: &Operation, wanted: &str) -> SetupError {
        let (subject, name_it) = (self.subject, name_it(operation));
        if self.description.attributes.iter().any(|name| name == wanted) {
            return SetupError::new(format!(
                "`{wanted}` in {subject} is an attribute, which suits only a query with no \
                 parameters; make it a method, or {name_it}"
            ));
        }
        let offered = self.offered(operation, wanted).into_iter();
        let free = offered.filter(|&name| !self.siblings().any(|sibling| sibling == name));
        let advice = match nearest_name(wanted, free) {
            Some(nearest) => format!("if `{nearest}` is meant, rename it or"),
            None => "add it, or".to_owned(),
        };
        SetupError::new(format!("{subject} has no method `{wanted}`; {advice} {name_it}"))
    }
}
