//! Source text in, and a printed tree or rendered diagnostics out.

mod definitions;
mod errors;
mod formulas;
mod limits;
mod machines;
mod print;
mod substitutions;
mod tags;

use reqwright_model::syntax::Module;
use reqwright_model::{Diagnostic, Sources};
use reqwright_reader_b::{Options, read};

struct Read {
    sources: Sources,
    module: Module,
    diagnostics: Vec<Diagnostic>,
}

impl Read {
    fn with(text: &str, options: &Options) -> Self {
        let mut sources = Sources::default();
        let file = sources.add("M.mch", text);
        let (module, diagnostics) = read(&sources, file, options);
        Self { sources, module, diagnostics }
    }

    fn file(text: &str) -> Self {
        Self::with(text, &Options::default())
    }

    fn clauses(clauses: &str) -> Self {
        Self::file(&format!("MACHINE M\n{clauses}\nEND"))
    }

    fn rendered(&self) -> String {
        print::join(&self.diagnostics, "\n\n", |each| each.render(&self.sources, false))
    }

    /// Each diagnostic's code, and the text that it underlines.
    fn faults(&self) -> String {
        print::join(&self.diagnostics, ", ", |each| {
            format!("{} `{}`", each.code, self.sources.quote(each.span))
        })
    }

    #[track_caller]
    fn accepted(self) -> Self {
        assert!(self.diagnostics.is_empty(), "{}", self.rendered());
        self
    }
}

/// Checks a table whose lines are `input  ⟹  output`.
#[track_caller]
fn check(table: &str, run: impl Fn(&str) -> String) {
    for row in table.lines().filter(|row| !row.trim().is_empty()) {
        let (input, expected) = row.split_once('⟹').expect("a row has two columns");
        let input = input.trim().replace('⏎', "\n");
        assert_eq!(run(&input), expected.trim(), "for {input}");
    }
}

fn invariant(text: &str) -> String {
    print::claims(&Read::clauses(&format!("INVARIANT {text}")).accepted().module.invariants)
}

fn initialisation(text: &str) -> String {
    let module = Read::clauses(&format!("INITIALISATION {text}")).accepted().module;
    print::stmt(&module.initialisation.expect("the clause is there"))
}

fn operations(text: &str) -> String {
    let module = Read::clauses(&format!("OPERATIONS {text}")).accepted().module;
    print::join(&module.operations, "; ", print::operation)
}

fn faults(clauses: &str) -> String {
    Read::clauses(clauses).faults()
}
