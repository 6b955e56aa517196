//! Inputs on which a checker that is quadratic or worse would seem to hang.

use crate::{assert_errors, model, type_of};

const MANY: usize = 10_000;

fn join(count: usize, separator: &str, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect::<Vec<_>>().join(separator)
}

/// The constants `c0` to `c{last}`, each but the last defined by the next.
fn chain(last: usize, link: impl Fn(&str) -> String, end: &str) -> String {
    let constants = join(last + 1, ", ", |i| format!("c{i}"));
    let links = join(last, " & ", |i| format!("c{i} = {}", link(&format!("c{}", i + 1))));
    format!("CONSTANTS {constants} PROPERTIES {links} & c{last} = {end}")
}

#[test]
fn a_large_literal() {
    let pairs = join(MANY, ", ", |i| format!("{i} |-> [{i}]"));
    let model = model(&format!("CONSTANTS c PROPERTIES c = {{{pairs}}}"));
    assert_eq!(type_of(&model, "c"), "POW(INTEGER*seq(INTEGER))");
}

#[test]
fn overloads_that_all_wait_for_the_last_conjunct() {
    let model = model(&chain(MANY, |next| format!("{next} - {next}"), "{TRUE}"));
    assert_eq!(type_of(&model, "c0"), "POW(BOOL)");
}

#[test]
fn a_type_that_doubles_again_and_again() {
    assert_errors(
        &chain(80, |next| format!("({next}, {next})"), "[1]"),
        &[("type-too-large", "c0")],
    );
}
