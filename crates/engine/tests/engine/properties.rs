//! Seeded random machines, on which the engine must agree with the reference.

use std::panic::{AssertUnwindSafe, catch_unwind};

use reqwright_model::Model;

use crate::agreement::{Tally, compare};
use crate::random::{Random, Typed};

fn setting(name: &str) -> Option<u64> {
    std::env::var(name).ok().map(|text| text.parse().expect("it is a number"))
}

fn agree(cases: u64, machine: fn(Random) -> String) -> Tally {
    let text = |seed| machine(Random::new(seed));
    agree_on(cases, |seed| crate::model(&text(seed)), text)
}

fn agree_on(cases: u64, model: impl Fn(u64) -> Model, show: impl Fn(u64) -> String) -> Tally {
    let first = setting("REQWRIGHT_SEED").unwrap_or(0);
    let (mut tally, mut failed) = (Tally::default(), Vec::new());
    for seed in first..first + cases * setting("REQWRIGHT_CASES").unwrap_or(1) {
        if catch_unwind(AssertUnwindSafe(|| compare(&model(seed), &mut tally))).is_err() {
            eprintln!("REQWRIGHT_SEED={seed}\n{}\n", show(seed));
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
fn typed_models() {
    let tally =
        agree_on(1_500, Typed::model, |seed| format!("{:?}", Typed::model(seed).operations));
    let operators = "Characters JoinAll Items Precedes Holds FloorDivide FloorModulo Ratio Floor \
                     Variant Variants IsVariant Payload Power Min Max Binder::Sum Binder::Let";
    assert!(operators.split(' ').all(|name| tally.operators.contains(name)), "{tally:?}");
}

#[test]
fn guards() {
    agree(1_200, Random::guards);
}

#[test]
fn statements() {
    assert!(agree(800, Random::statements).explored >= 400);
}
