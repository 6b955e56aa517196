//! Seeded random machines, on which the engine must agree with the reference.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::agreement::{Tally, compare};
use crate::random::Random;

fn setting(name: &str) -> Option<u64> {
    std::env::var(name).ok().map(|text| text.parse().expect("it is a number"))
}

fn agree(cases: u64, machine: fn(Random) -> String) -> Tally {
    let first = setting("REQWRIGHT_SEED").unwrap_or(0);
    let (mut tally, mut failed) = (Tally::default(), Vec::new());
    for seed in first..first + cases * setting("REQWRIGHT_CASES").unwrap_or(1) {
        let text = machine(Random::new(seed));
        if catch_unwind(AssertUnwindSafe(|| compare(&crate::model(&text), &mut tally))).is_err() {
            eprintln!("REQWRIGHT_SEED={seed}\n{text}\n");
            failed.push(seed);
        }
    }
    assert!(failed.is_empty(), "the engine disagrees for the seeds {failed:?}");
    eprintln!("{tally:?}");
    assert!(tally.defined > tally.faulty + tally.too_large && tally.faulty > 0, "{tally:?}");
    // A set that is guessed to be small and turns out huge is an honest limit, but must be rare.
    assert!(tally.limited * 10_000 <= tally.defined, "{tally:?}");
    tally
}

#[test]
fn expressions() {
    let (operators, binders) = (66, 6);
    assert_eq!(agree(3_000, Random::expressions).operators.len(), operators + binders);
}

#[test]
fn guards() {
    agree(1_200, Random::guards);
}

#[test]
fn statements() {
    assert!(agree(800, Random::statements).explored >= 400);
}
