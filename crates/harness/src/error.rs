//! Why a target or its bindings cannot be used.

use reqwright_model::nearest_name;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct SetupError {
    /// One line that says what is wrong and what to do.
    pub message: String,
    /// A traceback, or the last that the target printed.
    pub detail: Option<String>,
}

impl SetupError {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), detail: None }
    }
}

/// Offers the nearest known name, or else gives the advice.
pub(crate) fn suggest<'a>(
    name: &str,
    known: impl IntoIterator<Item = &'a str>,
    advice: &str,
) -> String {
    match nearest_name(name, known) {
        Some(nearest) => format!("did you mean `{nearest}`?"),
        None => advice.to_owned(),
    }
}

/// Names in backticks, such as "`a`, `b`".
pub(crate) fn listed<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    names.into_iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ")
}

/// The start of a foreign text, fit for a one-line message.
pub(crate) fn excerpt(text: &str) -> String {
    const LONGEST: usize = 160;
    let mut characters = text.trim().chars().map(|c| if c.is_control() { ' ' } else { c });
    let mut start: String = characters.by_ref().take(LONGEST).collect();
    if characters.next().is_some() {
        start.push('…');
    }
    start
}
