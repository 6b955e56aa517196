//! The states found so far, in the order found.

use memmap2::MmapMut;

use crate::value::Bits;

/// The table grows when its buckets hold this many states on average.
const FULL: usize = 7;
const EMPTY: u64 = 0;
const INDEX_BITS: u64 = u32::MAX as u64;

#[inline]
pub fn hash(state: &[u64]) -> u64 {
    state.iter().fold(0x243f_6a88_85a3_08d3, |hash, &word| {
        let product = u128::from(hash ^ word) * 0x9e37_79b9_7f4a_7c15;
        product as u64 ^ (product >> 64) as u64
    })
}

#[inline]
pub fn same(a: &[u64], b: &[u64]) -> bool {
    // States are a word or two, for which a call to `memcmp` costs more than the comparison.
    a.iter().zip(b).all(|(a, b)| a == b)
}

/// The slots of one cache line. They fill from the front, and a full bucket spills into the next.
type Bucket = [u64; 8];

/// Zeroed buckets, on huge pages where the system has them: lookups land anywhere, and with small
/// pages each would miss the address cache too.
struct Buckets(MmapMut);

impl Buckets {
    fn new(count: usize) -> std::io::Result<Buckets> {
        let pages = MmapMut::map_anon(count * size_of::<Bucket>())?;
        #[cfg(target_os = "linux")]
        let _ = pages.advise(memmap2::Advice::HugePage);
        Ok(Buckets(pages))
    }

    #[inline]
    fn all(&self) -> &[Bucket] {
        bytemuck::cast_slice(&self.0)
    }

    /// Puts an entry in the first free slot from its bucket on.
    #[inline]
    fn place(&mut self, hash: u64, entry: u64) {
        let buckets: &mut [Bucket] = bytemuck::cast_slice_mut(&mut self.0);
        let mut at = hash as usize;
        loop {
            let bucket = &mut buckets[at & (buckets.len() - 1)];
            let used = bucket.iter().filter(|&&slot| slot != EMPTY).count();
            if let Some(slot) = bucket.get_mut(used) {
                return *slot = entry;
            }
            at += 1;
        }
    }
}

pub struct StateTable {
    words: usize,
    states: Vec<u64>,
    /// The state from which each was first reached; for an initial state, itself.
    parents: Vec<u32>,
    /// A state of one word is kept in its slot, inverted, which saves a second cache miss; for a
    /// longer one the slot holds half its hash and its index plus 1.
    buckets: Buckets,
    /// Whether it holds the one state that would look like an empty slot.
    has_all_ones: bool,
}

impl StateTable {
    /// The most states that it can number.
    pub const CAPACITY: u64 = INDEX_BITS - 1;

    pub fn new(words: usize) -> Self {
        let buckets = Buckets::new(64).expect("there is one page of memory to be had");
        Self { words, states: Vec::new(), parents: Vec::new(), buckets, has_all_ones: false }
    }

    pub fn len(&self) -> usize {
        self.parents.len()
    }

    /// The memory that it holds, or will hold when it next grows.
    pub fn bytes(&self) -> usize {
        let growth = if self.len() >= self.buckets.all().len() * FULL * 31 / 32 { 2 } else { 1 };
        size_of_val(&self.states[..])
            + size_of_val(&self.parents[..])
            + self.buckets.0.len() * growth
    }

    #[inline]
    pub fn state(&self, index: usize) -> &[u64] {
        &self.states[index * self.words..][..self.words]
    }

    /// The states on a shortest path to this one, from the initial state on.
    pub fn path(&self, index: usize) -> Vec<&[u64]> {
        let parent = |&at: &usize| Some(self.parents[at] as usize).filter(|&parent| parent != at);
        let mut path: Vec<_> =
            std::iter::successors(Some(index), parent).map(|at| self.state(at)).collect();
        path.reverse();
        path
    }

    /// Reads the buckets of states that are about to be looked up. These loads do not depend on
    /// each other, so their cache misses overlap.
    #[inline]
    pub fn warm(&self, states: &[u64]) {
        let buckets = self.buckets.all();
        let first_slot = |state| buckets[hash(state) as usize & (buckets.len() - 1)][0];
        let slots = states.chunks_exact(self.words).map(first_slot);
        std::hint::black_box(slots.fold(0, |sum, slot| sum ^ slot));
    }

    /// It compares a whole bucket without branching, since where in it a state lies is random.
    #[inline(always)]
    pub fn contains(&self, state: &[u64]) -> bool {
        if matches!(state, [u64::MAX]) {
            return self.has_all_ones;
        }
        let (buckets, hash) = (self.buckets.all(), hash(state));
        let mut at = hash as usize;
        loop {
            let bucket = &buckets[at & (buckets.len() - 1)];
            let found = match state {
                [word] => bucket.iter().fold(false, |found, &slot| found | (slot == !word)),
                _ => {
                    let is_alike = |slot: u64| slot != EMPTY && slot >> 32 == hash >> 32;
                    let alike =
                        bucket.iter().rfold(0, |bits, &slot| bits << 1 | i64::from(is_alike(slot)));
                    let index = |bit| (bucket[bit as usize] & INDEX_BITS) as usize - 1;
                    Bits(alike).any(|bit| same(self.state(index(bit)), state))
                }
            };
            if found || bucket[7] == EMPTY {
                return found;
            }
            at += 1;
        }
    }

    #[inline]
    fn place(&mut self, index: usize) {
        let state = self.state(index);
        let hash = hash(state);
        let entry = match state {
            [word] => !word,
            _ => hash & !INDEX_BITS | (index as u64 + 1),
        };
        self.buckets.place(hash, entry);
    }

    /// Adds a state that it does not contain. It fails if the system has no memory to grow into.
    pub fn insert(&mut self, state: &[u64], parent: usize) -> std::io::Result<()> {
        if self.len() >= self.buckets.all().len() * FULL {
            self.grow()?;
        }
        self.states.try_reserve(state.len()).and(self.parents.try_reserve(1))?;
        self.has_all_ones |= matches!(state, [u64::MAX]);
        state.iter().for_each(|&word| self.states.push(word));
        self.parents.push(parent as u32);
        self.place(self.len() - 1);
        Ok(())
    }

    /// Rebuilds from the states, so that the old and new buckets are never in memory together.
    #[cold]
    fn grow(&mut self) -> std::io::Result<()> {
        const BATCH: usize = 256;
        self.buckets = Buckets::new(self.buckets.all().len() * 2)?;
        // A page that is read before it is written would fault twice.
        self.buckets.0.fill(0);
        for start in (0..self.len()).step_by(BATCH) {
            let end = self.len().min(start + BATCH);
            self.warm(&self.states[start * self.words..end * self.words]);
            (start..end).for_each(|index| self.place(index));
        }
        Ok(())
    }
}
