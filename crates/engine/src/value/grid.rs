//! The operators on a relation that fits a mask: a row of bits for each key.

use super::relation::{MISSING_KEY, SEVERAL_VALUES};
use super::{Bits, Computed, Layout, Word};

#[derive(Clone)]
pub struct Grid {
    width: Word,
    /// The bits of the first row.
    row: Word,
    /// The first bit of each row.
    column: Word,
    /// The key of each bit, to save a division.
    keys: [u8; 64],
}

impl Grid {
    pub fn of(relation: &Layout) -> Option<Grid> {
        if !relation.is_mask() {
            return None;
        }
        let (keys, values) = relation.element().sides();
        let (height, width) = (keys.count()?, values.count()?);
        Some(Grid {
            width: width as Word,
            row: (u64::MAX >> (64 - width)) as Word,
            column: (0..height).fold(0, |column, key| column | 1 << (key * width)),
            keys: std::array::from_fn(|bit| (bit as u64 / width) as u8),
        })
    }

    #[inline]
    fn key(&self, bit: Word) -> Word {
        self.keys[bit as usize & 63].into()
    }

    #[inline]
    pub fn values(&self, relation: Word, key: Word) -> Word {
        (relation as u64 >> (key * self.width)) as Word & self.row
    }

    #[inline]
    pub fn apply(&self, relation: Word, key: Word) -> Computed {
        match self.values(relation, key) {
            0 => Err(MISSING_KEY),
            values if values & values.wrapping_sub(1) != 0 => Err(SEVERAL_VALUES),
            values => Ok(values.trailing_zeros().into()),
        }
    }

    #[inline]
    pub fn domain(&self, relation: Word) -> Word {
        Bits(relation).fold(0, |keys, bit| keys | 1 << self.key(bit))
    }

    #[inline]
    pub fn range(&self, relation: Word) -> Word {
        Bits(relation).fold(0, |values, bit| values | 1 << (bit - self.key(bit) * self.width))
    }

    #[inline]
    pub fn image(&self, relation: Word, keys: Word) -> Word {
        Bits(keys).fold(0, |values, key| values | self.values(relation, key))
    }

    #[inline]
    pub fn product(&self, keys: Word, values: Word) -> Word {
        Bits(keys).fold(0, |pairs, key| pairs | values << (key * self.width))
    }

    /// Every pair with one of these keys.
    #[inline]
    pub fn rows(&self, keys: Word) -> Word {
        self.product(keys, self.row)
    }

    /// Every pair with one of these values.
    #[inline]
    pub fn columns(&self, values: Word) -> Word {
        values.wrapping_mul(self.column)
    }

    #[inline]
    pub fn overridden(&self, base: Word, changes: Word) -> Word {
        let clear = |base: Word, bit| base & !(self.row << (self.key(bit) * self.width));
        Bits(changes).fold(base, clear) | changes
    }

    #[inline]
    pub fn is_function(&self, relation: Word) -> bool {
        self.domain(relation).count_ones() == relation.count_ones()
    }
}
