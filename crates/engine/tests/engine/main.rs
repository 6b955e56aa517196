//! Holds the engine against a naive reference on random machines, and against worked examples.
//!
//! `REQWRIGHT_CASES=50` runs fifty times as many random cases, and `REQWRIGHT_SEED` gives the first
//! seed.

mod agreement;
mod build;
mod examples;
mod marks;
mod properties;
mod random;
mod reference;
mod sampling;

use reqwright_model::{Model, Sources};

fn model(text: &str) -> Model {
    let mut sources = Sources::default();
    let file = sources.add("test.mch", text);
    let (module, faults) = reqwright_reader_b::read(&sources, file, &Default::default());
    let checked = reqwright_model::check(&module);
    checked.model.unwrap_or_else(|| panic!("{text}\n{faults:?}\n{:?}", checked.diagnostics))
}
