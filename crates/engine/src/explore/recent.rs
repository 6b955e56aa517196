//! Drops successors that were seen a moment ago, which spares the big table a cache miss for each.

use super::table::hash;

/// Few enough to stay in a core's own cache.
const SLOTS: usize = 1 << 15;

/// The latest state for each hash, for states of one word.
#[derive(Default)]
pub struct Recent(Vec<u64>);

impl Recent {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Filters `successors[start..]`, without a branch that depends on a state.
    #[inline]
    pub fn filter(&mut self, successors: &mut Vec<u64>, start: usize) {
        let slot = |state: u64| hash(&[state]) as usize % SLOTS;
        if self.0.is_empty() {
            // Each slot starts with a state that does not belong in it, and so is never found.
            self.0 = vec![0; SLOTS];
            self.0[slot(0)] = (1..).find(|&state| slot(state) != slot(0)).unwrap_or(1);
        }
        let mut kept = start;
        for at in start..successors.len() {
            let state = successors[at];
            successors[kept] = state;
            kept += usize::from(std::mem::replace(&mut self.0[slot(state)], state) != state);
        }
        successors.truncate(kept);
    }
}
