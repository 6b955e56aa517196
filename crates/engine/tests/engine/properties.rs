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
    tally
}

#[test]
fn expressions() {
    agree(1_000, Random::expressions);
}

#[test]
fn guards() {
    agree(400, Random::guards);
}

#[test]
fn statements() {
    assert!(agree(200, Random::statements).explored >= 100);
}
