//! What to try when there are too many values to try them all. Whatever is sampled is noted in
//! the frame, so that the search is never called complete.

use std::collections::BTreeSet;

use fastrand::Rng;
use reqwright_model::{Expr, ExprKind, Model, Stmt, Value};

use super::binder::EXACT_BREADTH;
use super::search::Target;
use super::{Frame, Halt};
use crate::plan::UNBOUNDED;
use crate::value::{Kind, Layout, Store, Word, integer};

/// How many random values a sample gains.
pub(super) const DRAWS: usize = 8;
const MAX_LANDMARKS: usize = 24;
/// How many integers to try at each end of a range: for a choice, and for a quantifier.
const CHOICE_RUN: i128 = 3;
const QUANTIFIER_RUN: i128 = 128;

/// The literals of a model: the likeliest places for behaviour to change.
pub struct Landmarks {
    integers: Vec<i128>,
    strings: Vec<Word>,
}

impl Landmarks {
    pub fn of(model: &Model, store: &Store) -> Landmarks {
        let mut statements: Vec<&Stmt> =
            model.operations.iter().map(|operation| &operation.body).collect();
        statements.push(&model.initialisation);
        let claims = model.properties.iter().chain(&model.invariants).map(|claim| &claim.predicate);
        let mut expressions: Vec<&Expr> =
            claims.chain(model.operations.iter().map(|operation| &operation.guard)).collect();
        while let Some(statement) = statements.pop() {
            expressions.extend(statement.expressions());
            statements.extend(statement.children());
        }
        let (mut integers, mut strings) = (Vec::new(), BTreeSet::new());
        while let Some(expression) = expressions.pop() {
            match &expression.kind {
                ExprKind::Literal(Value::Int(number)) => {
                    let number = i64::try_from(number).ok().map(i128::from);
                    integers.extend(
                        number.filter(|n| integers.len() < MAX_LANDMARKS && !integers.contains(n)),
                    );
                }
                ExprKind::Literal(Value::String(text)) => drop(strings.insert(text.as_str())),
                _ => expressions.extend(expression.children()),
            }
        }
        let strings =
            strings.into_iter().take(MAX_LANDMARKS).filter(|text| !["a", "b", "c1"].contains(text));
        let strings =
            ["a", "b", "c1"].into_iter().chain(strings).map(|text| store.intern_string(text));
        Landmarks { integers, strings: strings.collect() }
    }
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
        let hinted = frame.hinted(|layout| layout.is_int());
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
        for text in
            frame.hinted(|layout| matches!(layout.kind(), Kind::String)).into_iter().chain(drawn)
        {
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

    /// Some of the values with a `wanted` layout that lie in the hinted slots, at any depth.
    fn hinted(&self, wanted: impl Fn(&Layout) -> bool) -> Vec<Word> {
        let mut pending: Vec<_> =
            self.hints.iter().rev().map(|(slot, layout)| (layout, self.slots[*slot])).collect();
        let mut found = Vec::new();
        while let Some((layout, word)) = pending.pop().filter(|_| found.len() < MAX_LANDMARKS) {
            match layout.kind() {
                _ if wanted(layout) => found.extend((!found.contains(&word)).then_some(word)),
                Kind::Pair(left, right) => {
                    let sides = layout.split(&self.heap.store, word);
                    pending.extend([(right, sides.1), (left, sides.0)]);
                }
                Kind::Set(element) if layout.is_list() => {
                    let list = self.heap.list(word);
                    let ends = list.iter().take(2).chain(list.iter().skip(2).rev().take(2));
                    pending.extend(ends.map(|&word| (element, word)));
                }
                _ => {}
            }
        }
        found
    }
}
