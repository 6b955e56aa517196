//! Numbers and statuses as people read them.

use std::fmt::Display;

use serde::Serialize;

/// A count with its thousands separated: `12,345`.
pub fn number(count: impl Display) -> String {
    let digits = count.to_string();
    let mut grouped = String::new();
    for (index, digit) in digits.chars().enumerate() {
        if index > 0 && (digits.len() - index).is_multiple_of(3) {
            grouped.push(',');
        }
        grouped.push(digit);
    }
    grouped
}

/// `1 test` or `2 tests`.
pub fn counted(count: impl Display, noun: &str) -> String {
    let count = number(count);
    let ending = if count == "1" { "" } else { "s" };
    format!("{count} {noun}{ending}")
}

/// The name under which a status is stored. It is also the word shown, and the CSS class.
pub fn word(status: impl Serialize) -> String {
    match serde_json::to_value(status) {
        Ok(serde_json::Value::String(name)) => name,
        _ => String::new(),
    }
}

/// Splits a message at its backticks, so that every second part is a name. If they do not pair up,
/// it stays whole.
pub fn split_names(message: &str) -> Vec<&str> {
    let paired = message.matches('`').count().is_multiple_of(2);
    if paired { message.split('`').collect() } else { vec![message] }
}
