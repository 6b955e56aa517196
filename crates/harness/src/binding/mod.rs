//! Which method each operation calls, inferred from what the target says of itself. A binding
//! that is in doubt is an error, never a guess.

mod answers;
mod arguments;
mod constructor;
mod native;

use reqwright_model::{Model, Operation, nearest_name};

pub use answers::Answers;
pub use arguments::{Dialect, Slots};
pub use constructor::Constructor;

use crate::error::listed;
use crate::names::{Ambiguous, find_beside};
use crate::protocol::Description;
use crate::{BindingConfig, SetupError};

/// One line of the binding table that people read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BindingRow {
    pub operation: String,
    pub method: String,
    pub reason: String,
}

pub struct Bound<'m> {
    pub method: String,
    /// `None` for an attribute, which is read and not called.
    pub slots: Option<Slots>,
    pub answers: Answers<'m>,
}

/// Binds every operation, in the model's order. `subject` names the target in messages.
pub fn bind_operations<'m>(
    model: &'m Model,
    description: &Description,
    config: &BindingConfig,
    subject: &str,
) -> Result<(Vec<Bound<'m>>, Vec<BindingRow>), SetupError> {
    let (mut bound, mut rows) = (Vec::new(), Vec::<BindingRow>::new());
    for operation in &model.operations {
        let own = config.operation(operation);
        let (method, mut reason) =
            choose_method(model, operation, description, own.method.as_deref(), subject)?;
        let is_inferred =
            |name: &str| config.operations.get(name).is_none_or(|c| c.method.is_none());
        if let Some(other) = rows.iter().find(|row| row.method == method)
            && is_inferred(&operation.name)
            && is_inferred(&other.operation)
        {
            return Err(SetupError::new(format!(
                "`{}` and `{}` both match `{method}`; {}",
                other.operation,
                operation.name,
                name_it(operation)
            )));
        }
        let slots = match description.methods.get(method) {
            Some(offered) => {
                let (slots, how) = Slots::bind(model, operation, &own, method, offered.as_deref())?;
                reason.extend(how.map(|how| format!("; parameters {how}")));
                Some(slots)
            }
            None => {
                reason.push_str("; read as an attribute");
                None
            }
        };
        let method = method.to_owned();
        rows.push(BindingRow { operation: operation.name.clone(), method: method.clone(), reason });
        bound.push(Bound { method, slots, answers: Answers::new(model, operation, config)? });
    }
    Ok((bound, rows))
}

fn name_it(operation: &Operation) -> String {
    format!("set `bindings.operations.{}.method` in reqwright.toml", operation.name)
}

/// The method or attribute, and why it is the one.
fn choose_method<'d>(
    model: &Model,
    operation: &Operation,
    description: &'d Description,
    configured: Option<&str>,
    subject: &str,
) -> Result<(&'d str, String), SetupError> {
    let may_be_read = operation.is_query() && operation.parameters.is_empty();
    let attributes = description.attributes.iter().filter(|_| may_be_read);
    let all = description.methods.keys().chain(attributes).map(String::as_str);
    let wanted = configured.unwrap_or(&operation.name);
    // A private `_size` would otherwise pass for `size`.
    let offered: Vec<_> = all.filter(|&name| name == wanted || !name.starts_with('_')).collect();
    let siblings = model.operations.iter().map(|other| other.name.as_str());
    let problem = match find_beside(wanted, siblings.clone(), offered.iter().copied()) {
        Ok(Some(at)) => {
            let reason = match configured {
                Some(_) => "named in reqwright.toml",
                None if offered[at] == wanted => "same name",
                None => "same name but for case and underscores",
            };
            return Ok((offered[at], reason.to_owned()));
        }
        Err(Ambiguous(candidates)) => format!(
            "`{wanted}` could be any of {} in {subject}; {}",
            listed(candidates.iter().map(String::as_str)),
            name_it(operation)
        ),
        Ok(None) if description.attributes.iter().any(|name| name == wanted) => format!(
            "`{wanted}` in {subject} is an attribute, which suits only a query with no \
             parameters; make it a method, or {}",
            name_it(operation)
        ),
        Ok(None) => {
            let free = offered.into_iter().filter(|&name| !siblings.clone().any(|s| s == name));
            let advice = match nearest_name(wanted, free) {
                Some(nearest) => format!("if `{nearest}` is meant, rename it or"),
                None => "add it, or".to_owned(),
            };
            format!("{subject} has no method `{wanted}`; {advice} {}", name_it(operation))
        }
    };
    Err(SetupError::new(problem))
}
