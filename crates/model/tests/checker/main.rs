//! The checker, driven by B source text.

mod errors;
mod forms;
mod inference;
mod lowering;
mod print;
mod scale;

use reqwright_model::{Checked, Model, Sources, check};

/// Checks a machine with these clauses, whatever the reader thinks of it.
fn run(clauses: &str) -> (Sources, Checked) {
    let mut sources = Sources::default();
    let file = sources.add("M.mch", &format!("MACHINE M\n{clauses}\nEND"));
    let (module, _) = reqwright_reader_b::read(&sources, file, &Default::default());
    (sources, check(&module))
}

#[track_caller]
fn model(clauses: &str) -> Model {
    let (sources, checked) = run(clauses);
    let errors: Vec<_> = checked.diagnostics.iter().map(|d| d.render(&sources, false)).collect();
    assert!(errors.is_empty(), "{}", errors.join("\n"));
    checked.model.expect("the reader accepts it")
}

/// The type of the first variable of this name.
#[track_caller]
fn type_of(model: &Model, name: &str) -> String {
    let variable = model.variables.iter().find(|variable| variable.name == name);
    model.show_type(&variable.expect("it is declared").ty)
}

/// Each error as its code and the text that it underlines.
#[track_caller]
fn assert_errors(clauses: &str, expected: &[(&str, &str)]) {
    let (sources, checked) = run(clauses);
    let found = checked.diagnostics.iter().map(|d| format!("{} {}", d.code, sources.quote(d.span)));
    let expected = expected.iter().map(|(code, text)| format!("{code} {text}"));
    assert_eq!(found.collect::<Vec<_>>(), expected.collect::<Vec<_>>());
    assert!(checked.model.is_none());
}
