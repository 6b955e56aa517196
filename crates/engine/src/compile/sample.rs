//! What to try when there are too many values to try them all. Whatever is sampled is noted in
//! the frame, so that the search is never called complete.

use fastrand::Rng;
use reqwright_model::{Expr, Model, Stmt};

use super::binder::EXACT_BREADTH;
use super::search::Target;
use super::{Frame, Halt};
use crate::plan::UNBOUNDED;
use crate::term::{Term, Terms};
use crate::value::{Heap, Kind, Layout, Word, integer};

/// How many random values a sample gains.
pub(super) const DRAWS: usize = 8;
const MAX_LANDMARKS: usize = 32;
/// How many integers to try at each end of a range: for a choice, and for a quantifier.
const CHOICE_RUN: i128 = 3;
const QUANTIFIER_RUN: i128 = 128;

/// The constants of a model: the likeliest places for behaviour to change.
#[derive(Default)]
pub struct Landmarks {
    integers: Vec<i128>,
    strings: Vec<Word>,
}

impl Landmarks {
    /// The values that the model's expressions fold to, as far as `terms` knows its constants.
    pub fn of(model: &Model, terms: &Terms) -> Landmarks {
        let bodies = model.operations.iter().map(|operation| &operation.body);
        let mut statements: Vec<&Stmt> =
            [&model.initialisation].into_iter().chain(bodies).collect();
        let claims = model.invariants.iter().map(|claim| &claim.predicate);
        let guards = model.operations.iter().map(|operation| &operation.guard);
        let mut expressions: Vec<&Expr> = claims.chain(guards).collect();
        while let Some(statement) = statements.pop() {
            expressions.extend(statement.expressions());
            statements.extend(statement.children());
        }
        Landmarks::among(
            terms,
            expressions.into_iter().map(|expression| terms.lower(model, expression)).collect(),
        )
    }

    pub fn among(terms: &Terms, mut pending: Vec<Term>) -> Landmarks {
        let invented = ["a", "b", "c1"].map(|text| terms.store.intern_string(text));
        let mut found = Landmarks { integers: Vec::new(), strings: invented.to_vec() };
        let heap = Heap::new(terms.store.clone());
        while let Some(term) = pending.pop() {
            pending.extend(term.form.children().into_iter().cloned());
            let Some(value) = term.as_const() else { continue };
            let integers = parts(&heap, vec![(&term.layout, value)], Layout::is_int);
            add(
                &mut found.integers,
                integers.into_iter().filter_map(|word| integer::as_bound(&terms.store, word)),
            );
            add(&mut found.strings, parts(&heap, vec![(&term.layout, value)], is_string));
        }
        found
    }
}

fn add<T: PartialEq>(known: &mut Vec<T>, values: impl IntoIterator<Item = T>) {
    for value in values {
        known.extend((known.len() < MAX_LANDMARKS && !known.contains(&value)).then_some(value));
    }
}

fn is_string(layout: &Layout) -> bool {
    matches!(layout.kind(), Kind::String)
}

/// Some of the values with a `wanted` layout that lie in these values, at any depth.
fn parts(heap: &Heap, mut pending: Vec<(&Layout, Word)>, wanted: fn(&Layout) -> bool) -> Vec<Word> {
    let mut found = Vec::new();
    while let Some((layout, word)) = pending.pop().filter(|_| found.len() < MAX_LANDMARKS) {
        match layout.kind() {
            _ if wanted(layout) => add(&mut found, [word]),
            Kind::Pair(left, right) => {
                let sides = layout.split(&heap.store, word);
                pending.extend([(right, sides.1), (left, sides.0)]);
            }
            Kind::Set(element) if layout.is_list() => {
                let list = heap.list(word);
                let ends = list.iter().take(4).chain(list.iter().skip(4).rev().take(4));
                pending.extend(ends.map(|&word| (element, word)));
            }
            _ => {}
        }
    }
    found
}

impl Target {
    /// Runs each integer from `low` to `high`, or a sample of them.
    #[inline]
    pub fn run_range(&self, frame: &mut Frame, low: i128, high: i128) -> Result<(), Halt> {
        if high - low >= frame.breadth.into() {
            return self.run_sample(frame, low, high);
        }
        let count = (high - low + 1).max(0) as u64;
        frame.charge(count, self.span)?;
        let first = frame.first_of(count);
        for offset in (first..count).chain(0..first) {
            let value = integer::pack_i128(&frame.heap.store, low + i128::from(offset));
            self.run(frame, value)?;
        }
        Ok(())
    }

    #[cold]
    fn run_sample(&self, frame: &mut Frame, low: i128, high: i128) -> Result<(), Halt> {
        frame.cut.get_or_insert(self.span);
        let run = if frame.breadth == EXACT_BREADTH { QUANTIFIER_RUN } else { CHOICE_RUN };
        let ends = [low, 0, high].into_iter().flat_map(|end| end - run..=end + run);
        let hinted = frame.hinted(Layout::is_int);
        let hinted =
            hinted.into_iter().filter_map(|word| integer::as_bound(&frame.heap.store, word));
        let landmarks = frame.landmarks.integers.iter().copied().chain(hinted);
        let near_landmarks: Vec<_> =
            landmarks.flat_map(|landmark| landmark - 1..=landmark + 1).collect();
        let drawn = frame
            .random
            .iter_mut()
            .flat_map(|random| (0..DRAWS).map(|_| draw(random, low, high)).collect::<Vec<_>>());
        let within = |value: &i128| (low..=high).contains(value) && value.abs() < UNBOUNDED - run;
        let mut sample: Vec<_> = ends.chain(near_landmarks).chain(drawn).filter(within).collect();
        sample.sort_unstable_by_key(|&value| (value.abs(), value < 0));
        sample.dedup();
        let first = frame.first_of(sample.len() as u64);
        sample.rotate_left(first as usize);
        frame.charge(sample.len() as u64, self.span)?;
        sample
            .into_iter()
            .try_for_each(|value| self.run(frame, integer::pack_i128(&frame.heap.store, value)))
    }

    pub fn run_strings(&self, frame: &mut Frame) -> Result<(), Halt> {
        frame.cut.get_or_insert(self.span);
        let mut sample = frame.landmarks.strings.clone();
        let drawn = frame
            .random
            .iter_mut()
            .flat_map(|random| (0..DRAWS / 2).map(|_| draw_text(random)).collect::<Vec<_>>());
        let drawn: Vec<_> = drawn.map(|text| frame.heap.store.intern_string(&text)).collect();
        for text in frame.hinted(is_string).into_iter().chain(drawn) {
            sample.extend((!sample.contains(&text)).then_some(text));
        }
        sample.into_iter().try_for_each(|text| self.run(frame, text))
    }
}

/// An integer in the range: anywhere in it, or of any size near 0.
fn draw(random: &mut Rng, low: i128, high: i128) -> i128 {
    const WIDEST: i128 = i64::MAX as i128;
    let (low, high) = (low.max(high.min(0) - WIDEST), high.min(low.max(0) + WIDEST));
    let (nearest, reach) = (0.clamp(low, high), 1 << random.u32(2..=40));
    let is_near = random.bool();
    random.i128(if is_near {
        low.max(nearest - reach)..=high.min(nearest + reach)
    } else {
        low..=high
    })
}

fn draw_text(random: &mut Rng) -> String {
    let longest = 1 << random.u32(1..=5);
    (0..random.usize(1..=longest)).map(|_| random.alphanumeric()).collect()
}

impl Frame {
    /// Where a choice among `count` values starts. Outcomes are cut off after a number, and this
    /// spreads those that are kept.
    #[inline]
    pub(super) fn first_of(&mut self, count: u64) -> u64 {
        self.random.as_mut().map_or(0, |random| random.u64(..count.max(1)))
    }

    fn hinted(&self, wanted: fn(&Layout) -> bool) -> Vec<Word> {
        let values = self.hints.iter().rev().map(|(slot, layout)| (layout, self.slots[*slot]));
        parts(&self.heap, values.collect(), wanted)
    }
}
