//! Sequences of steps arranged for reading: grouped by phase and by call, and folded when long.

use crate::{Phase, Step};

const SHOWN_AT_START: usize = 3;
const SHOWN_AT_END: usize = 6;
/// Fewer steps than this take hardly more room than the fold that would hide them.
const SHORTEST_FOLD: usize = 5;

/// Consecutive steps that are shown, or folded away, together.
pub struct Stretch<'a, T = Step> {
    pub folded: bool,
    /// The index of the first of them in the whole sequence.
    pub start: usize,
    pub steps: &'a [T],
}

pub fn fold<T>(steps: &[T]) -> Vec<Stretch<'_, T>> {
    fold_around(steps, None)
}

/// Folds the middle of a long sequence, but never the step at `focus` or its neighbours.
pub fn fold_around<T>(steps: &[T], focus: Option<usize>) -> Vec<Stretch<'_, T>> {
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

/// A call by the test, and the requests and signals that the system made within it.
pub struct Exchange<'a> {
    /// `None` for what the system did as it started.
    pub call: Option<&'a Step>,
    pub outgoing: &'a [Step],
}

fn by_call(steps: &[Step]) -> impl Iterator<Item = &[Step]> {
    steps.chunk_by(|_, next| next.outgoing.is_some())
}

pub fn exchanges(steps: &[Step]) -> Vec<Exchange<'_>> {
    by_call(steps)
        .map(|steps| match steps {
            [call, outgoing @ ..] if call.outgoing.is_none() => {
                Exchange { call: Some(call), outgoing }
            }
            outgoing => Exchange { call: None, outgoing },
        })
        .collect()
}

pub fn have_outgoing(steps: &[Step]) -> bool {
    steps.iter().any(|step| step.outgoing.is_some())
}

/// Requests and signals are in the phase of their call.
pub fn by_phase(mut steps: &[Step]) -> Vec<(Option<Phase>, &[Step])> {
    let mut groups = Vec::new();
    while let Some(&Step { phase, .. }) = steps.first() {
        let length = by_call(steps).take_while(|call| call[0].phase == phase).map(<[_]>::len).sum();
        groups.push((phase, &steps[..length]));
        steps = &steps[length..];
    }
    groups
}
