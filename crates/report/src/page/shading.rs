//! Flattens regions into stripes that do not overlap.
//!
//! The shortest region over a byte decides its shade, and among equally short ones the worst does.
//! Regions may come in any order and overlap in any way. Offsets are moved into the text and onto
//! character boundaries, so a stripe can always be sliced.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use crate::{Region, Shade, Source};

/// The text up to `end` from where the stripe before it ended.
pub struct Stripe<'a> {
    pub end: usize,
    pub region: Option<&'a Region>,
}

pub fn severity(shade: Shade) -> u8 {
    match shade {
        Shade::Covered => 0,
        Shade::Infeasible => 1,
        Shade::Uncovered => 2,
        Shade::Failed => 3,
    }
}

/// Together the stripes cover the whole text, and none is empty.
pub fn stripes(Source { text, regions, .. }: &Source) -> Vec<Stripe<'_>> {
    let mut edges = Vec::new();
    for (index, region) in regions.iter().enumerate() {
        let start = text.floor_char_boundary(region.start);
        let end = text.floor_char_boundary(region.end);
        if start < end {
            let rank = (end - start, Reverse(severity(region.shade)), index);
            edges.extend([(start, rank), (end, rank)]);
        }
    }
    edges.sort_unstable();

    let mut stripes = Vec::new();
    let mut open = BTreeSet::new();
    let mut done = 0;
    for (offset, rank) in edges {
        if offset > done {
            let region = open.first().map(|&(_, _, index)| &regions[index]);
            stripes.push(Stripe { end: offset, region });
            done = offset;
        }
        if !open.remove(&rank) {
            open.insert(rank);
        }
    }
    if done < text.len() {
        stripes.push(Stripe { end: text.len(), region: None });
    }
    stripes
}
