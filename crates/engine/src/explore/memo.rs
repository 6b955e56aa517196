//! Remembers what was computed from some of a state's bits.

use hashbrown::HashTable;

use super::table::{hash, same};

/// It starts again when it holds this many words.
const MAX_WORDS: usize = 1 << 19;
/// After each so many misses, it gives up if it has not had enough hits.
const TRIAL: u64 = 1 << 12;

pub struct Memo {
    /// The bits that make the key.
    bits: Vec<u64>,
    /// The key last looked up.
    key: Vec<u64>,
    /// Where each entry lies in `data`: its key, then its value.
    entries: HashTable<(u32, u32)>,
    data: Vec<u64>,
    hits: u64,
    misses: u64,
    /// The hits for every four misses that make it worth keeping.
    break_even: u64,
    pub enabled: bool,
}

impl Memo {
    pub fn new(bits: Vec<u64>, enabled: bool, is_costly: bool) -> Memo {
        let (key, break_even) = (bits.clone(), if is_costly { 1 } else { 16 });
        Memo {
            bits,
            key,
            entries: HashTable::new(),
            data: Vec::new(),
            hits: 0,
            misses: 0,
            break_even,
            enabled,
        }
    }

    #[inline]
    pub fn get(&mut self, state: &[u64]) -> Option<&[u64]> {
        for ((key, word), bits) in self.key.iter_mut().zip(state).zip(&self.bits) {
            *key = word & bits;
        }
        let is_key = |&(start, _): &(u32, u32)| same(&self.key, &self.data[start as usize..]);
        let &(start, end) = self.entries.find(hash(&self.key), is_key)?;
        self.hits += 1;
        Some(&self.data[start as usize + self.key.len()..end as usize])
    }

    /// Stores the value for the key that was last looked up, and was missing.
    pub fn put(&mut self, value: impl IntoIterator<Item = u64>) {
        self.misses += 1;
        if self.misses.is_multiple_of(TRIAL) && self.hits * 4 < self.misses * self.break_even {
            *self = Memo::new(Vec::new(), false, false);
            return;
        }
        if self.data.len() > MAX_WORDS {
            self.entries.clear();
            self.data.clear();
        }
        let start = self.data.len() as u32;
        self.data.extend(self.key.iter().copied().chain(value));
        let rehash =
            |&(start, _): &(u32, u32)| hash(&self.data[start as usize..][..self.key.len()]);
        self.entries.insert_unique(hash(&self.key), (start, self.data.len() as u32), rehash);
    }
}
