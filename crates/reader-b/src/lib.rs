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
    let (module, _, diagnostics) = read_beside(sources, file, None, options);
    (module, diagnostics)
}

/// Reads a machine, and another file that is one predicate or expression. That may use the
/// machine's definitions.
pub fn read_with_formula(
    sources: &Sources,
    file: FileId,
    formula: FileId,
    options: &Options,
) -> (syntax::Module, Option<syntax::Expr>, Vec<Diagnostic>) {
    let (text, mut own) = (&sources.file(formula).text, Vec::new());
    let lexed = lexer::lex(text, formula, &mut own).map_err(|unreadable| own.push(*unreadable));
    let parsed = lexed.ok().and_then(|lexed| parser::parse_formula(text, &lexed.tokens, &mut own));
    let (module, formula, diagnostics) = read_beside(sources, file, parsed.as_ref(), options);
    (module, formula, [own, diagnostics].concat())
}

fn read_beside(
    sources: &Sources,
    file: FileId,
    formula: Option<&ast::Formula>,
    options: &Options,
) -> (syntax::Module, Option<syntax::Expr>, Vec<Diagnostic>) {
    let text = &sources.file(file).text;
    let mut module = syntax::Module { span: Span::new(file, 0..0), ..Default::default() };
    let (mut diagnostics, mut lowered) = (Vec::new(), None);
    let lexed = match lexer::lex(text, file, &mut diagnostics) {
        Ok(lexed) => lexed,
        Err(unreadable) => return (module, None, vec![*unreadable]),
    };
    let annotations = Annotations::place(&lexed);
    module.requirements = annotations.requirements();
    if let Some(machine) = parser::parse(text, &lexed.tokens, &mut diagnostics) {
        module.name = machine.name.text.clone();
        module.span = machine.name.span;
        module.description = annotations.description_of(machine.span);
        if !machine.has_unknown_declarations {
            lowered = lower::lower(
                &machine,
                formula,
                &annotations,
                options,
                &mut module,
                &mut diagnostics,
            );
        }
    }
    // A fault in a definition is met once for each use.
    diagnostics.sort_by_key(|diagnostic| (diagnostic.span, diagnostic.code));
    diagnostics.dedup_by_key(|diagnostic| (diagnostic.span, diagnostic.code));
    (module, lowered, diagnostics)
}

/// Valid B that we do not read. `what` is a plural, such as "real numbers".
fn unsupported(span: Span, what: &str) -> Diagnostic {
    Diagnostic::error("unsupported", span, format!("{what} are not supported"))
}
