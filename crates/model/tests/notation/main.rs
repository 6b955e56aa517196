//! The checker, driven by `.req` source text. What a model means is read off the engine.

mod contracts;
mod errors;
mod examples;
mod faults;
mod marks;
mod statements;
mod timers;
mod values;

use reqwright_engine::{Machine, STACK_BYTES};
use reqwright_model::{Diagnostic, FileId, Model, Sources, check};

struct Table;

impl reqwright_reader_req::Loader for Table {
    fn load(&mut self, sources: &mut Sources, _: FileId, path: &str) -> Result<FileId, String> {
        Ok(sources.add(path, "id,text\nSAFE,Nobody is hurt.\n"))
    }
}

fn run(text: &str) -> (Sources, Option<Model>, Vec<Diagnostic>) {
    let read = || {
        let mut sources = Sources::default();
        let file = sources.add("M.req", text);
        let (module, mut diagnostics) = reqwright_reader_req::read(&mut sources, file, &mut Table);
        let checked = check(&module);
        diagnostics.extend(checked.diagnostics);
        (sources, checked.model, diagnostics)
    };
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
    std::thread::scope(|scope| thread.spawn_scoped(scope, read).unwrap().join().unwrap())
}

#[track_caller]
fn model(text: &str) -> Model {
    let (sources, model, diagnostics) = run(text);
    let errors = diagnostics.iter().filter(|it| it.is_error());
    let errors: Vec<_> = errors.map(|it| it.render(&sources, false)).collect();
    assert!(errors.is_empty(), "{}", errors.join("\n"));
    model.expect("it has no error")
}

/// Each step from the start, as its call, its results and the variables that it changes.
#[track_caller]
fn steps(text: &str) -> Vec<String> {
    let model = model(text);
    let machine = Machine::new(&model, &Default::default());
    let (mut stepper, mut starts, mut steps) = (machine.stepper(), Vec::new(), Vec::new());
    let trouble = stepper.initial(&mut starts).map(|it| it.describe(&model));
    let [(start, _)] = &starts[..] else { panic!("{} starts; {trouble:?}", starts.len()) };
    let trouble = stepper.steps(start, &mut steps);
    let before = machine.show_state(start);
    let lines = steps.iter().map(|step| {
        let results: Vec<_> = machine.results(step).into_iter().map(Some).collect();
        let call =
            [model.show_call(&machine.call(step)), model.show_results(step.operation, &results)];
        let changed = machine.show_state(&step.next).into_iter().filter(|it| !before.contains(it));
        call.into_iter().chain(changed).filter(|it| !it.is_empty()).collect::<Vec<_>>().join("; ")
    });
    let trouble = trouble.map(|it| if it.is_fault() { "fault" } else { "incomplete" }.to_owned());
    let lines: std::collections::BTreeSet<_> = lines.chain(trouble).collect();
    lines.into_iter().collect()
}

/// Holds the steps of each operation, added to the declarations, against those listed.
#[track_caller]
fn assert_steps(declarations: &str, cases: &[(&str, &[&str])]) {
    let wrong = cases.iter().filter_map(|(operation, expected)| {
        let found = steps(&format!("{declarations}\n{operation}"));
        (found != *expected)
            .then(|| format!("{operation}\n  found {found:?}\n  expected {expected:?}\n"))
    });
    let wrong: String = wrong.collect();
    assert!(wrong.is_empty(), "{wrong}");
}
