//! What to try when there are too many values to try them all. Whatever is sampled is noted in
//! the frame, so that the search is never called complete.

use fastrand::Rng;
use reqwright_model::Rational;
use rustc_hash::FxHashSet;

use super::binder::EXACT_BREADTH;
use super::landmarks::{near_misses, parts};
use super::search::Target;
use super::{Frame, Halt};
use crate::plan::UNBOUNDED;
use crate::value::{Layout, Word, integer, real};

/// How many random values a sample gains.
pub(super) const DRAWS: usize = 8;
/// How many integers to try at each end of a range: for a choice, and for a quantifier.
const CHOICE_RUN: i128 = 3;
const QUANTIFIER_RUN: i128 = 128;
/// In a moderate sample: how far beyond the landmarks a draw may lie, how many times farther a value
/// that is taken from the state, and into how many steps the reals divide 1.
const MODERATE_REACH: i128 = 1_000_000;
const HINT_FACTOR: i128 = 100;
const REAL_STEPS: i128 = 1_024;
/// The fractions that every sample has.
const FRACTIONS: [(i128, i128); 8] =
    [(0, 1), (1, 1), (-1, 1), (2, 1), (1, 2), (-1, 2), (1, 3), (7, 4)];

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
        let (least, most) = frame.within_reach(low, high, HINT_FACTOR);
        let hinted = hinted.filter(|value| (least - 1..=most + 1).contains(value));
        let landmarks = frame.landmarks.integers.iter().copied().chain(hinted);
        let near_landmarks: Vec<_> =
            landmarks.flat_map(|landmark| landmark - 1..=landmark + 1).collect();
        let (least, most) = frame.within_reach(low, high, 1);
        let drawn = frame
            .random
            .iter_mut()
            .flat_map(|random| (0..DRAWS).map(|_| draw(random, least, most)).collect::<Vec<_>>());
        let within = |value: &i128| (low..=high).contains(value) && value.abs() < UNBOUNDED - run;
        let mut sample: Vec<_> = ends.chain(near_landmarks).chain(drawn).filter(within).collect();
        sample.sort_unstable_by_key(|&value| (value.abs(), value < 0));
        sample.dedup();
        let sample = sample.into_iter().map(|value| integer::pack_i128(&frame.heap.store, value));
        let sample = sample.collect();
        self.run_each(frame, sample)
    }

    /// Runs the landmarks, values just beside them, and one between each two.
    pub fn run_reals(&self, frame: &mut Frame) -> Result<(), Halt> {
        frame.cut.get_or_insert(self.span);
        let ratio =
            |(above, below): (i128, i128)| Rational::from_parts_signed(above.into(), below.into());
        let known = frame.landmarks.reals.iter().copied().chain(frame.hinted(Layout::is_real));
        let mut known: Vec<_> = known.map(|word| real::unpack(&frame.heap.store, word)).collect();
        known.sort_unstable();
        let mut sample = FRACTIONS.map(ratio).to_vec();
        let is_moderate = frame.landmarks.is_moderate;
        let widest = if is_moderate { REAL_STEPS } else { 1 << 30 };
        for step in [(0, 1), (1, 1000), (-1, 1000), (1, 1), (-1, 1)].map(ratio) {
            sample.extend(known.iter().map(|landmark| landmark + &step));
        }
        sample.extend(known.windows(2).map(|two| (&two[0] + &two[1]) * ratio((1, 2))));
        sample.extend(frame.landmarks.integers.iter().map(|&whole| ratio((whole, 1))));
        if let Some(random) = &mut frame.random {
            for _ in 0..DRAWS {
                let (low, high) = (known.first(), known.last());
                let share = ratio((random.i128(0..=1024), 1024));
                sample.extend(low.zip(high).map(|(low, high)| low + (high - low) * share));
                sample.push(ratio((draw(random, -widest, widest), 1 << random.u32(0..8))));
            }
        }
        if is_moderate {
            sample = frame.exact_in_floats(sample);
        }
        let mut tried = FxHashSet::default();
        let sample = sample.iter().map(|number| real::pack(&frame.heap.store, number));
        let sample = sample.filter(|&word| tried.insert(word)).collect();
        self.run_each(frame, sample)
    }

    fn run_each(&self, frame: &mut Frame, mut sample: Vec<Word>) -> Result<(), Halt> {
        let first = frame.first_of(sample.len() as u64);
        sample.rotate_left(first as usize);
        frame.charge(sample.len() as u64, self.span)?;
        sample.into_iter().try_for_each(|value| self.run(frame, value))
    }

    pub fn run_strings(&self, frame: &mut Frame) -> Result<(), Halt> {
        frame.cut.get_or_insert(self.span);
        let mut sample = frame.landmarks.strings.clone();
        let (mut drawn, literals) = (Vec::new(), &frame.landmarks.literals);
        if let Some(random) = &mut frame.random {
            drawn.extend((0..DRAWS / 2).map(|_| draw_text(random)));
            let literal = random.choice(literals);
            drawn.extend(literal.into_iter().flat_map(|it| near_misses(it, &draw_text(random))));
        }
        let drawn: Vec<_> = drawn.iter().map(|text| frame.heap.store.intern_string(text)).collect();
        for text in frame.hinted(Layout::is_string).into_iter().chain(drawn) {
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

    /// The range, with each open end brought in to a multiple of the reach if samples are moderate.
    fn within_reach(&self, low: i128, high: i128, factor: i128) -> (i128, i128) {
        let is_open = |end: i128| self.landmarks.is_moderate && end.abs() > UNBOUNDED / 2;
        let sizes = self.landmarks.integers.iter().map(|landmark| landmark.abs());
        let reach = (sizes.max().unwrap_or(0) + MODERATE_REACH).saturating_mul(factor);
        let (least, most) = (high.min(0).saturating_sub(reach), low.max(0).saturating_add(reach));
        (
            if is_open(low) { low.max(least) } else { low },
            if is_open(high) { high.min(most) } else { high },
        )
    }

    /// Moves each value to a near one of modest size that a float holds exactly. The landmarks stay,
    /// and so does a value between each two that are too close for that.
    fn exact_in_floats(&self, sample: Vec<Rational>) -> Vec<Rational> {
        let landmarks = self.landmarks.reals.iter().map(|&it| real::unpack(&self.heap.store, it));
        let mut landmarks: Vec<_> = landmarks.collect();
        landmarks.sort_unstable();
        let (steps, two) = (Rational::from(REAL_STEPS), Rational::from(2));
        let reach = Rational::from(self.within_reach(0, UNBOUNDED, 1).1);
        let low = landmarks.first().map_or(-&reach, |least| (least - &reach).min(-&reach));
        let high =
            landmarks.last().map_or(reach.clone(), |most| (most + &reach).max(reach.clone()));
        let close = landmarks.windows(2).filter(|it| (&it[1] - &it[0]) * &steps <= two);
        let between: Vec<_> = close.map(|it| (&it[0] + &it[1]) / &two).collect();
        let modest = sample.into_iter().filter(|value| (&low..=&high).contains(&value));
        let moved = modest.map(|value| match landmarks.contains(&value) {
            true => value,
            false => Rational::from((value * &steps).round()) / &steps,
        });
        moved.chain(between).collect()
    }

    fn hinted(&self, wanted: fn(&Layout) -> bool) -> Vec<Word> {
        let values = self.hints.iter().rev().map(|(slot, layout)| (layout, self.slots[*slot]));
        parts(&self.heap, values.collect(), wanted)
    }
}
