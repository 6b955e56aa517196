//! Reads the `.req` notation into the syntax tree.
//!
//! The parser builds a tree of each file as written, and lowering, which knows every declaration by
//! name, does all that needs no types. No input causes a panic, and the size and depth of the result
//! are bounded. Files come through a [`Loader`].

mod ast;
mod files;
mod lexer;
mod lower;
mod parser;
mod table;
mod words;

use reqwright_model::{Diagnostic, FileId, Sources, syntax};

/// Finds the files that a model imports, or takes requirements from.
pub trait Loader {
    /// Adds the file that `from` calls `path` to the sources, unless it is there already: however it
    /// is named, one file has one id. An error says why it cannot be read, as in "it is a folder".
    fn load(&mut self, sources: &mut Sources, from: FileId, path: &str) -> Result<FileId, String>;
}

/// Reads a model, and reports its faults in source order.
///
/// When an error leaves some declarations unknown, the module holds only its name and its
/// requirements, so that checking it adds no errors that follow from the first.
pub fn read(
    sources: &mut Sources,
    file: FileId,
    loader: &mut dyn Loader,
) -> (syntax::Module, Vec<Diagnostic>) {
    let mut diagnostics = Vec::new();
    let (mut module, declarations) = files::gather(sources, file, loader, &mut diagnostics);
    let is_whole = !diagnostics.iter().any(Diagnostic::is_error);
    module.requirements = files::requirements(sources, &declarations, &mut diagnostics);
    if is_whole {
        module = lower::lower(&declarations, module.clone(), &mut diagnostics).unwrap_or(module);
    }
    diagnostics.sort_by_key(|diagnostic| (diagnostic.span, diagnostic.code));
    diagnostics.dedup_by_key(|diagnostic| (diagnostic.span, diagnostic.code));
    (module, diagnostics)
}
