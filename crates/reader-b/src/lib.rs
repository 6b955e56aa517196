//! Reads classical B into the syntax tree.
//!
//! The lexer splits a file into tokens and annotations, the parser builds a tree of B as written,
//! and lowering expands definitions, places tags and translates. No input causes a panic, and the
//! size and depth of the result are bounded.

mod annotations;
mod ast;
mod lexer;
mod lower;
mod parser;

use reqwright_model::{Diagnostic, FileId, Sources, Span, syntax};

use annotations::Annotations;

/// What the command line says about integers. It beats the machine's own settings.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub max_int: Option<i64>,
    pub min_int: Option<i64>,
    /// Fall back on ProB's `MAXINT` and `MININT`, 3 and -1, and not on the 32-bit ones.
    pub prob_defaults: bool,
}

/// Reads one machine, and reports its faults in source order.
///
/// When an error leaves some declarations unknown, the module holds only its name and its
/// requirements, so that checking it adds no errors that follow from the first.
pub fn read(
    sources: &Sources,
    file: FileId,
    options: &Options,
) -> (syntax::Module, Vec<Diagnostic>) {
    let text = &sources.file(file).text;
    let mut module = syntax::Module { span: Span::new(file, 0..0), ..Default::default() };
    let mut diagnostics = Vec::new();
    let lexed = match lexer::lex(text, file, &mut diagnostics) {
        Ok(lexed) => lexed,
        Err(unreadable) => return (module, vec![*unreadable]),
    };
    let annotations = Annotations::place(&lexed);
    module.requirements = annotations.requirements();
    if let Some(machine) = parser::parse(text, &lexed.tokens, &mut diagnostics) {
        module.name = machine.name.text.clone();
        module.span = machine.name.span;
        module.description = annotations.description_of(machine.span);
        if !machine.has_unknown_declarations {
            lower::lower(&machine, &annotations, options, &mut module, &mut diagnostics);
        }
    }
    // A fault in a definition is met once for each use.
    diagnostics.sort_by_key(|diagnostic| (diagnostic.span, diagnostic.code));
    diagnostics.dedup_by_key(|diagnostic| (diagnostic.span, diagnostic.code));
    (module, diagnostics)
}

/// Valid B that we do not read. `what` is a plural, such as "real numbers".
fn unsupported(span: Span, what: &str) -> Diagnostic {
    Diagnostic::error("unsupported", span, format!("{what} are not supported"))
}
