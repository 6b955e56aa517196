//! Sequences of steps arranged for reading: grouped by phase, and folded when long.

use crate::{Phase, Step};

const SHOWN_AT_START: usize = 3;
const SHOWN_AT_END: usize = 6;
/// Fewer steps than this take hardly more room than the fold that would hide them.
const SHORTEST_FOLD: usize = 5;

/// Consecutive steps that are shown, or folded away, together.
pub struct Stretch<'a> {
    pub folded: bool,
    /// The index of the first of them in the whole sequence.
    pub start: usize,
    pub steps: &'a [Step],
}

pub fn fold(steps: &[Step]) -> Vec<Stretch<'_>> {
    fold_around(steps, None)
}

/// Folds the middle of a long sequence, but never the step at `focus` or its neighbours.
pub fn fold_around(steps: &[Step], focus: Option<usize>) -> Vec<Stretch<'_>> {
    let foldable: Vec<bool> = (0..steps.len())
        .map(|index| {
            (SHOWN_AT_START..steps.len().saturating_sub(SHOWN_AT_END)).contains(&index)
                && focus.is_none_or(|focus| focus.abs_diff(index) > 1)
        })
        .collect();
    let mut stretches = Vec::new();
    let mut start = 0;
    for alike in foldable.chunk_by(PartialEq::eq) {
        let folded = alike[0] && alike.len() >= SHORTEST_FOLD;
        stretches.push(Stretch { folded, start, steps: &steps[start..start + alike.len()] });
        start += alike.len();
    }
    stretches
}

pub fn by_phase(steps: &[Step]) -> Vec<(Option<Phase>, &[Step])> {
    steps.chunk_by(|a, b| a.phase == b.phase).map(|group| (group[0].phase, group)).collect()
}
