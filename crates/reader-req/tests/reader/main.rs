//! Source text in, and a printed tree or rendered diagnostics out.

mod declarations;
mod errors;
mod expressions;
mod files;
mod limits;
mod print;
mod statements;

use reqwright_model::syntax::Module;
use reqwright_model::{Diagnostic, FileId, Sources};
use reqwright_reader_req::{Loader, read};

/// What the tables' rows may use.
const PRELUDE: &str = "
enum Reading { Level(Int), Failed }
enum Colour { Red, Green, Blue }
record Line { sku: String, quantity: Int }
actor sensor(zone: Int) { request read() -> Reading fails Stuck }
actor bank { request charge(amount: Int) -> Bool; signal note(amount: Int) }
event go(n: Int)
event stop()
scenario Read(zone: Int) -> Int { }
";

struct Memory<'a>(&'a [(&'a str, &'a str)]);

impl Loader for Memory<'_> {
    fn load(&mut self, sources: &mut Sources, _: FileId, path: &str) -> Result<FileId, String> {
        let known = sources.files().find(|(_, file)| file.name == path).map(|(id, _)| id);
        let (_, text) = self.0.iter().find(|(name, _)| *name == path).ok_or("it does not exist")?;
        Ok(known.unwrap_or_else(|| sources.add(path, text)))
    }
}

struct Read {
    sources: Sources,
    module: Module,
    diagnostics: Vec<Diagnostic>,
}

impl Read {
    /// The first is the model.
    fn files(files: &[(&str, &str)]) -> Self {
        let mut sources = Sources::default();
        let file = sources.add(files[0].0, files[0].1);
        let (module, diagnostics) = read(&mut sources, file, &mut Memory(files));
        Self { sources, module, diagnostics }
    }

    fn file(text: &str) -> Self {
        Self::files(&[("m.req", text)])
    }

    fn with_prelude(text: &str) -> Self {
        Self::files(&[
            ("m.req", &format!("import \"prelude.req\"\n{text}")),
            ("prelude.req", PRELUDE),
        ])
    }

    fn rendered(&self) -> String {
        print::join(&self.diagnostics, "\n\n", |each| each.render(&self.sources, false))
    }

    /// Each diagnostic's underlined text, and its message.
    fn faults(&self) -> String {
        print::join(&self.diagnostics, " | ", |each| {
            format!("{}: {}", self.sources.quote(each.span), each.message)
        })
    }

    #[track_caller]
    fn accepted(self) -> Module {
        assert!(self.diagnostics.is_empty(), "{}", self.rendered());
        self.module
    }
}

/// Each line of `inputs`, in which `⏎` is a line end, and under it what `run` makes of it.
fn table(inputs: &str, run: impl Fn(&str) -> String) -> String {
    let inputs = inputs.lines().map(str::trim).filter(|input| !input.is_empty());
    print::join(inputs, "\n", |input| format!("{input}\n    {}", run(&input.replace('⏎', "\n"))))
}
