//! Exact integers. One that is smaller than [`BOXED`] in size is its own word.

use dashu_int::ops::{BitTest, UnsignedAbs};
use reqwright_model::Integer;

use super::{BOXED, Computed, NoValue, Store, Word};

/// The most bits that a product or power may have.
const MAX_BITS: usize = 1 << 20;
pub(super) const DIVISION_BY_ZERO: NoValue = NoValue::Undefined("division by zero");

#[inline]
fn fits(number: i64) -> bool {
    (-BOXED..BOXED).contains(&number)
}

#[inline]
fn small(a: Word, b: Word) -> bool {
    a < BOXED && b < BOXED
}

pub fn pack(store: &Store, number: &Integer) -> Word {
    let inline = i64::try_from(number).ok().filter(|&number| fits(number));
    inline.unwrap_or_else(|| BOXED + store.intern_integer(number))
}

#[inline]
pub fn pack_i128(store: &Store, number: i128) -> Word {
    let inline = i64::try_from(number).ok().filter(|&number| fits(number));
    inline.unwrap_or_else(|| pack(store, &number.into()))
}

pub fn unpack(store: &Store, word: Word) -> Integer {
    if word < BOXED { word.into() } else { store.integer(word - BOXED).clone() }
}

/// The number, if it leaves room in an `i128` for the arithmetic of ranges.
#[inline]
pub fn as_bound(store: &Store, word: Word) -> Option<i128> {
    if word < BOXED {
        return Some(word.into());
    }
    i128::try_from(store.integer(word - BOXED)).ok().filter(|n| n.unsigned_abs() < 1 << 100)
}

#[cold]
fn exactly(store: &Store, a: Word, b: Word, apply: fn(Integer, Integer) -> Integer) -> Word {
    pack(store, &apply(unpack(store, a), unpack(store, b)))
}

pub(super) fn bits(store: &Store, word: Word) -> usize {
    unpack(store, word).unsigned_abs().bit_len()
}

#[inline]
pub fn less(store: &Store, a: Word, b: Word) -> bool {
    if small(a, b) { a < b } else { exactly(store, a, b, |a, b| (a < b).into()) == 1 }
}

#[inline]
pub fn add(store: &Store, a: Word, b: Word) -> Word {
    if small(a, b) && fits(a + b) { a + b } else { exactly(store, a, b, |a, b| a + b) }
}

#[inline]
pub fn subtract(store: &Store, a: Word, b: Word) -> Word {
    if small(a, b) && fits(a - b) { a - b } else { exactly(store, a, b, |a, b| a - b) }
}

#[inline]
pub fn multiply(store: &Store, a: Word, b: Word) -> Computed {
    match a.checked_mul(b) {
        Some(product) if small(a, b) && fits(product) => Ok(product),
        _ if bits(store, a) + bits(store, b) > MAX_BITS => Err(NoValue::TooLarge),
        _ => Ok(exactly(store, a, b, |a, b| a * b)),
    }
}

#[inline]
pub fn divide(store: &Store, a: Word, b: Word) -> Computed {
    if b == 0 {
        return Err(DIVISION_BY_ZERO);
    }
    Ok(if small(a, b) && fits(a / b) { a / b } else { exactly(store, a, b, |a, b| a / b) })
}

#[inline]
pub fn modulo(store: &Store, a: Word, b: Word) -> Computed {
    if less(store, b, 1) {
        return Err(NoValue::Undefined("the divisor of `mod` is not positive"));
    }
    if less(store, a, 0) {
        return Err(NoValue::Undefined("`mod` of a negative number"));
    }
    Ok(if small(a, b) { a % b } else { exactly(store, a, b, |a, b| a % b) })
}

/// The quotient rounded down, and the remainder that goes with it.
#[inline]
pub fn floor_divide(store: &Store, a: Word, b: Word) -> Result<(Word, Word), NoValue> {
    let quotient = divide(store, a, b)?;
    let remainder = if small(a, b) { a % b } else { exactly(store, a, b, |a, b| a % b) };
    Ok(if remainder != 0 && less(store, remainder, 0) != less(store, b, 0) {
        (subtract(store, quotient, 1), add(store, remainder, b))
    } else {
        (quotient, remainder)
    })
}

pub fn power(store: &Store, base: Word, exponent: Word) -> Computed {
    if less(store, exponent, 0) {
        return Err(NoValue::Undefined("the exponent is negative"));
    }
    if exponent > 0 && (-1..=1).contains(&base) {
        return Ok(if modulo(store, exponent, 2)? == 0 { base * base } else { base });
    }
    if bits(store, base).saturating_mul(exponent as usize) > MAX_BITS {
        return Err(NoValue::TooLarge);
    }
    Ok(pack(store, &unpack(store, base).pow(exponent as usize)))
}
