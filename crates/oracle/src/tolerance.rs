//! A `Real` result may have been computed in floating point.

use reqwright_model::{Rational, Value};

/// A result may be off by one part in this many, or by this fraction of 1 if that is more.
const PARTS: u64 = 1_000_000_000;

pub fn has_real(value: &Value) -> bool {
    match value {
        Value::Real(_) => true,
        Value::Pair(pair) => has_real(&pair.0) || has_real(&pair.1),
        Value::Set(set) => set.iter().any(has_real),
        Value::Record(fields) | Value::Variant(_, fields) => fields.iter().any(has_real),
        _ => false,
    }
}

/// The exact results, if each that was seen is close to them.
pub fn within_tolerance(seen: &[Option<Value>], exact: Vec<Value>) -> Option<Vec<Option<Value>>> {
    let fits =
        seen.iter().zip(&exact).all(|(seen, exact)| seen.iter().all(|it| is_close(it, exact)));
    fits.then(|| exact.into_iter().map(Some).collect())
}

fn are_close<'v>(
    seen: impl ExactSizeIterator<Item = &'v Value>,
    exact: impl ExactSizeIterator<Item = &'v Value>,
) -> bool {
    seen.len() == exact.len() && seen.zip(exact).all(|(seen, exact)| is_close(seen, exact))
}

fn is_close(seen: &Value, exact: &Value) -> bool {
    match (seen, exact) {
        (Value::Real(seen), Value::Real(exact)) => {
            let margin = exact.clone().max(-exact).max(Rational::ONE) / Rational::from(PARTS);
            exact - &margin <= *seen && *seen <= exact + margin
        }
        (Value::Pair(a), Value::Pair(b)) => is_close(&a.0, &b.0) && is_close(&a.1, &b.1),
        (Value::Set(a), Value::Set(b)) => are_close(a.iter(), b.iter()),
        (Value::Record(a), Value::Record(b)) => are_close(a.iter(), b.iter()),
        (Value::Variant(i, a), Value::Variant(j, b)) => i == j && are_close(a.iter(), b.iter()),
        _ => seen == exact,
    }
}
