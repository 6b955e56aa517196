//! What to try when there are too many values to try them all. Whatever is sampled is noted in
//! the frame, so that the search is never called complete.

use std::collections::BTreeSet;

use reqwright_model::{Expr, ExprKind, Model, Stmt, Value};

use super::binder::EXACT_BREADTH;
use super::search::Target;
use super::{Frame, Halt};
use crate::plan::UNBOUNDED;
use crate::value::{Store, Word, integer};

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
        for offset in 0..count {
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
        let landmarks = frame.landmarks.integers.iter().chain(&frame.hints);
        let near_landmarks = landmarks.flat_map(|&landmark| landmark - 1..=landmark + 1);
        let within = |value: &i128| (low..=high).contains(value) && value.abs() < UNBOUNDED - run;
        let mut sample: Vec<_> = ends.chain(near_landmarks).filter(within).collect();
        sample.sort_unstable_by_key(|&value| (value.abs(), value < 0));
        sample.dedup();
        frame.charge(sample.len() as u64, self.span)?;
        sample
            .into_iter()
            .try_for_each(|value| self.run(frame, integer::pack_i128(&frame.heap.store, value)))
    }

    pub fn run_strings(&self, frame: &mut Frame) -> Result<(), Halt> {
        frame.cut.get_or_insert(self.span);
        frame.landmarks.clone().strings.iter().try_for_each(|&text| self.run(frame, text))
    }
}
