//! Exact fractions. One is the pair of its numerator and of its denominator less 1, in lowest
//! terms, so the word 0 is zero.

use std::sync::LazyLock;

use dashu_int::ops::{BitTest, UnsignedAbs};
use reqwright_model::{Integer, Op, Rational};

use super::integer::{self, DIVISION_BY_ZERO};
use super::{Computed, Layout, NoValue, Store, Word};

/// The most bits above or below the line. Reducing takes time that grows with their square.
const MAX_BITS: usize = 1 << 14;

static PAIR: LazyLock<Layout> = LazyLock::new(Layout::real);

pub fn pack(store: &Store, number: &Rational) -> Word {
    let below = Integer::from(number.denominator().clone()) - Integer::ONE;
    PAIR.join(store, integer::pack(store, number.numerator()), integer::pack(store, &below))
}

pub fn unpack(store: &Store, word: Word) -> Rational {
    let (above, below) = PAIR.split(store, word);
    let below = integer::unpack(store, below) + Integer::ONE;
    Rational::from_parts(integer::unpack(store, above), below.unsigned_abs())
}

fn bits(number: &Rational) -> usize {
    number.numerator().unsigned_abs().bit_len().max(number.denominator().bit_len())
}

/// The operators of two operands whose result is a fraction.
pub fn arithmetic(store: &Store, op: Op, a: Word, b: Word) -> Computed {
    let result = match op {
        Op::Ratio | Op::Divide if b == 0 => return Err(DIVISION_BY_ZERO),
        Op::Ratio => {
            Rational::from_parts_signed(integer::unpack(store, a), integer::unpack(store, b))
        }
        Op::Power => {
            let (above, below) = unpack(store, a).into_parts();
            let power = |base: Integer| {
                let power = integer::power(store, integer::pack(store, &base), b)?;
                if integer::bits(store, power) > MAX_BITS {
                    Err(NoValue::TooLarge)
                } else {
                    Ok(power)
                }
            };
            return arithmetic(store, Op::Ratio, power(above)?, power(below.into())?);
        }
        Op::Add => unpack(store, a) + unpack(store, b),
        Op::Subtract => unpack(store, a) - unpack(store, b),
        Op::Multiply => unpack(store, a) * unpack(store, b),
        Op::Divide => unpack(store, a) / unpack(store, b),
        _ => unreachable!("{op:?} does not make a fraction of two operands"),
    };
    if bits(&result) > MAX_BITS { Err(NoValue::TooLarge) } else { Ok(pack(store, &result)) }
}

pub fn floor(store: &Store, word: Word) -> Word {
    integer::pack(store, &unpack(store, word).floor())
}
