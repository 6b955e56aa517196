//! Numbers and times as the implementation's language would have them.

use reqwright_model::{Type, Value};
use serde_json::{Value as JsonValue, json};

use crate::codec::{number_json, number_text, tagged};
use crate::description::{Hint, Scalar};

/// The classes that can hold a value of the type, the usual one first.
pub fn scalars_for(ty: &Type) -> &'static [Scalar] {
    use Scalar::{Bool, Datetime, Decimal, Float, Fraction, Int, Str, Timedelta, Uuid};
    match ty {
        Type::Bool => &[Bool],
        Type::Int => &[Int, Float],
        Type::String => &[Str],
        Type::Carrier(_) => &[Str, Int, Uuid],
        Type::Decimal(_) => &[Decimal, Fraction, Float, Int, Str],
        Type::Real => &[Float, Fraction, Decimal, Int, Str],
        Type::Duration => &[Timedelta, Float, Decimal, Fraction, Int],
        Type::Instant => &[Datetime, Float, Decimal, Fraction, Int],
        _ => &[],
    }
}

/// `None` if the value is no number, or is an integer, which needs no tag.
pub fn quantity(
    value: &Value,
    ty: &Type,
    hint: Option<&Hint>,
    uses_datetime: bool,
) -> Option<JsonValue> {
    let text = (*ty != Type::Int).then(|| number_text(value, ty))??;
    let usual = match ty {
        Type::Duration | Type::Instant if !uses_datetime => Scalar::Int,
        _ => scalars_for(ty)[0],
    };
    let hinted = hint.and_then(Hint::scalar).filter(|it| scalars_for(ty).contains(it));
    let whole = text.trim_end_matches('0').strip_suffix('.').unwrap_or(&text);
    Some(match (hinted.unwrap_or(usual), value) {
        (Scalar::Timedelta, Value::Int(time)) => tagged("$duration", number_json(time.to_string())),
        (Scalar::Datetime, Value::Int(time)) => tagged("$instant", number_json(time.to_string())),
        (Scalar::Decimal, _) => tagged("$decimal", json!(text)),
        (Scalar::Fraction, _) => tagged("$fraction", json!(text)),
        (Scalar::Str, _) => json!(text),
        (Scalar::Int, _) if !whole.contains(['.', '/']) => number_json(whole.to_owned()),
        _ => tagged("$float", json!(text)),
    })
}
