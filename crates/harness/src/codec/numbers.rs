//! Exact numbers to and from text.

use reqwright_model::{Integer, Rational, Type, Value, show_decimal};

/// Beyond any float, and short of what would exhaust the memory.
const GREATEST_EXPONENT: u32 = 5000;

pub fn integer(digits: &str) -> Option<Integer> {
    digits.parse::<i64>().map(Integer::from).ok().or_else(|| digits.parse().ok())
}

fn signed_digits(text: &str) -> Option<Integer> {
    let digits = text.strip_prefix(['-', '+']).unwrap_or(text);
    integer(text).filter(|_| digits.bytes().all(|byte| byte.is_ascii_digit()))
}

fn power_of_ten(exponent: usize) -> Rational {
    Integer::from(10).pow(exponent).into()
}

/// Reads `7`, `-0.25`, `1e-3` or `1/3`.
pub fn rational(text: &str) -> Option<Rational> {
    if let Some((above, below)) = text.split_once('/') {
        let below = signed_digits(below).filter(|below| !below.is_zero())?;
        return Some(Rational::from(signed_digits(above)?) / Rational::from(below));
    }
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let exponent =
        exponent.parse::<i32>().ok().filter(|e| e.unsigned_abs() <= GREATEST_EXPONENT)?;
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = signed_digits(&format!("{whole}{fraction}"))
        .filter(|_| !fraction.starts_with(['-', '+']))?;
    let number = Rational::from(digits) / power_of_ten(fraction.len());
    let scale = power_of_ten(exponent.unsigned_abs() as usize);
    Some(if exponent < 0 { number / scale } else { number * scale })
}

/// How many units of the last place it is, if it has no further places.
pub fn units(number: Rational, places: u8) -> Option<Integer> {
    let (above, below) = (number * power_of_ten(places.into())).into_parts();
    below.is_one().then_some(above)
}

/// Forgives the microsecond that floating-point arithmetic on times may be off by.
pub fn whole_milliseconds(milliseconds: Rational) -> Option<Integer> {
    let nearest = milliseconds.round();
    let microseconds_off = (milliseconds - Rational::from(nearest.clone())) * power_of_ten(3);
    (Rational::NEG_ONE..=Rational::ONE).contains(&microseconds_off).then_some(nearest)
}

/// With a point if that is exact, and otherwise as a fraction.
fn exact_text(number: &Rational) -> String {
    if number.denominator().is_one() {
        return number.to_string();
    }
    // Each place takes at least one bit of the denominator.
    let enough = (number.denominator().to_string().len() * 4).min(u8::MAX.into()) as u8;
    match units(number.clone(), enough) {
        Some(units) => show_decimal(&units, enough).trim_end_matches('0').to_owned(),
        None => number.to_string(),
    }
}

pub fn ratio(above: &Integer, below: u32) -> String {
    exact_text(&(Rational::from(above.clone()) / Rational::from(below)))
}

/// A number of any type; a time in seconds.
pub fn number_text(value: &Value, ty: &Type) -> Option<String> {
    Some(match (value, ty) {
        (Value::Int(units), Type::Decimal(places)) => show_decimal(units, *places),
        (Value::Int(milliseconds), Type::Duration | Type::Instant) => ratio(milliseconds, 1000),
        (Value::Int(number), _) => number.to_string(),
        (Value::Real(number), _) => exact_text(number),
        _ => return None,
    })
}

/// A JSON number, or a string for a fraction.
pub fn number_json(text: String) -> serde_json::Value {
    text.parse().map_or(serde_json::Value::String(text), serde_json::Value::Number)
}
