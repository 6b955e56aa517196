//! The states found so far, in the order found.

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

pub struct StateTable {
    words: usize,
    states: Vec<u64>,
    /// The state from which each was first reached; for an initial state, itself.
    parents: Vec<u32>,
    /// Open addressing. A state of one word is kept in its slot, inverted, which saves a second
    /// cache miss; for a longer one the slot holds half its hash and its index plus 1.
    slots: Vec<u64>,
    /// Whether it holds the one state that would look like an empty slot.
    has_all_ones: bool,
}

impl StateTable {
    /// The most states that it can number.
    pub const CAPACITY: u64 = INDEX_BITS - 1;

    pub fn new(words: usize) -> Self {
        Self {
            words,
            states: Vec::new(),
            parents: Vec::new(),
            slots: vec![EMPTY; 1 << 8],
            has_all_ones: false,
        }
    }

    pub fn len(&self) -> usize {
        self.parents.len()
    }

    /// The memory that it holds, or will hold when it next grows.
    pub fn bytes(&self) -> usize {
        let growth = if self.len() * 10 >= self.slots.len() * 7 { 2 } else { 1 };
        size_of_val(&self.states[..])
            + size_of_val(&self.parents[..])
            + size_of_val(&self.slots[..]) * growth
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

    /// Reads the slots of states that are about to be looked up. These loads do not depend on each
    /// other, so their cache misses overlap.
    #[inline]
    pub fn warm(&self, states: &[u64]) {
        let slot = |state| self.slots[hash(state) as usize & (self.slots.len() - 1)];
        std::hint::black_box(
            states.chunks_exact(self.words).fold(0, |sum, state| sum ^ slot(state)),
        );
    }

    /// The empty slot where a state belongs, or `None` if it is there already.
    #[inline]
    pub fn vacancy(&self, state: &[u64]) -> Option<usize> {
        if matches!(state, [u64::MAX]) && self.has_all_ones {
            return None;
        }
        let hash = hash(state);
        let mut at = hash as usize;
        loop {
            at &= self.slots.len() - 1;
            let slot = self.slots[at];
            let found = match state {
                _ if slot == EMPTY => return Some(at),
                [word] => slot == !word,
                _ => {
                    slot >> 32 == hash >> 32
                        && same(self.state((slot & INDEX_BITS) as usize - 1), state)
                }
            };
            if found {
                return None;
            }
            at += 1;
        }
    }

    #[inline]
    fn entry(state: &[u64], index: usize) -> u64 {
        match state {
            [word] => !word,
            _ => hash(state) & !INDEX_BITS | (index as u64 + 1),
        }
    }

    #[inline]
    pub fn insert(&mut self, vacancy: usize, state: &[u64], parent: usize) {
        self.slots[vacancy] = Self::entry(state, self.len());
        self.has_all_ones |= matches!(state, [u64::MAX]);
        state.iter().for_each(|&word| self.states.push(word));
        self.parents.push(parent as u32);
        if self.len() * 4 > self.slots.len() * 3 {
            self.grow();
        }
    }

    /// Rebuilds from the states, so that the old and new slots are never in memory together.
    #[cold]
    fn grow(&mut self) {
        const BATCH: usize = 256;
        let size = std::mem::take(&mut self.slots).len() * 2;
        // Written rather than zeroed lazily: a page that is read first would fault twice.
        self.slots = vec![std::hint::black_box(1); size];
        self.slots.fill(EMPTY);
        for start in (0..self.len()).step_by(BATCH) {
            let end = self.len().min(start + BATCH);
            self.warm(&self.states[start * self.words..end * self.words]);
            for index in start..end {
                let mut at = hash(self.state(index)) as usize & (size - 1);
                while self.slots[at] != EMPTY {
                    at = (at + 1) & (size - 1);
                }
                self.slots[at] = Self::entry(self.state(index), index);
            }
        }
    }
}
