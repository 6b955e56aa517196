//! The interned values that all threads share. Reading takes no lock.

use std::borrow::Borrow;
use std::hash::{BuildHasher, Hash};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use hashbrown::HashTable;
use reqwright_model::Integer;
use rustc_hash::FxBuildHasher;

use super::Word;

const SHARDS: usize = 64;
/// What the tables and the allocator spend on each entry, beyond its contents.
const ENTRY_OVERHEAD: usize = 56;

struct Table<T> {
    items: boxcar::Vec<T>,
    /// Each entry is a hash and an index into `items`.
    shards: [Mutex<HashTable<(u64, usize)>>; SHARDS],
    bytes: AtomicUsize,
}

impl<T> Table<T> {
    fn new() -> Self {
        let shards = std::array::from_fn(|_| Mutex::default());
        Self { items: boxcar::Vec::new(), shards, bytes: AtomicUsize::new(0) }
    }

    fn intern<K>(&self, key: &K, size: usize, own: impl FnOnce() -> T) -> Word
    where
        K: Hash + Eq + ?Sized,
        T: Borrow<K>,
    {
        let hash = FxBuildHasher.hash_one(key);
        let shard = &self.shards[(hash >> 40) as usize % SHARDS];
        let mut shard = shard.lock().unwrap_or_else(PoisonError::into_inner);
        let is_key = |&(other, at): &(u64, usize)| other == hash && self.items[at].borrow() == key;
        let entry = shard.entry(hash, is_key, |&(hash, _)| hash).or_insert_with(|| {
            self.bytes.fetch_add(size + ENTRY_OVERHEAD, Ordering::Relaxed);
            (hash, self.items.push(own()))
        });
        entry.get().1 as Word
    }
}

pub struct Store {
    lists: Table<Box<[Word]>>,
    integers: Table<Integer>,
    strings: Table<Box<str>>,
}

impl Default for Store {
    fn default() -> Self {
        let store = Self { lists: Table::new(), integers: Table::new(), strings: Table::new() };
        // The word 0 is the empty set in every layout.
        store.intern_list(&[]);
        store.intern_string("");
        store
    }
}

impl Store {
    pub fn intern_list(&self, words: &[Word]) -> Word {
        self.lists.intern(words, size_of_val(words), || words.into())
    }

    #[inline]
    pub fn list(&self, index: Word) -> &[Word] {
        &self.lists.items[index as usize]
    }

    pub fn intern_integer(&self, number: &Integer) -> Word {
        let size = size_of_val(number.as_sign_words().1);
        self.integers.intern(number, size, || number.clone())
    }

    pub fn integer(&self, index: Word) -> &Integer {
        &self.integers.items[index as usize]
    }

    pub fn intern_string(&self, text: &str) -> Word {
        self.strings.intern(text, text.len(), || text.into())
    }

    pub fn string(&self, index: Word) -> &str {
        &self.strings.items[index as usize]
    }

    /// About how much memory it holds.
    pub fn bytes(&self) -> usize {
        let tables = [&self.lists.bytes, &self.integers.bytes, &self.strings.bytes];
        tables.iter().map(|bytes| bytes.load(Ordering::Relaxed)).sum()
    }
}
