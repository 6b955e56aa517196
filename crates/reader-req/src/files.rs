//! Gathers the declarations of a model's files, each of which is read once.

use std::collections::HashMap;
use std::path::Path;

use reqwright_model::syntax::{Module, Requirement};
use reqwright_model::{Diagnostic, FileId, Sources, Span, Spelling};

use crate::ast::{Declaration, DeclarationKind};
use crate::{Loader, parser, table};

type Reader = fn(&str, FileId, &mut Vec<Diagnostic>) -> Vec<Declaration>;

/// The module has only its heading.
pub fn gather(
    sources: &mut Sources,
    root: FileId,
    loader: &mut dyn Loader,
    diagnostics: &mut Vec<Diagnostic>,
) -> (Module, Vec<Declaration>) {
    let mut declarations = parse(&sources.file(root).text, root, diagnostics);
    let module = heading(sources, root, declarations.first());
    let (mut seen, mut next) = (vec![(root, false)], 0);
    while let Some(declaration) = declarations.get(next) {
        next += 1;
        let (path, is_table, read): (_, _, Reader) = match &declaration.kind {
            DeclarationKind::Import(path) => (path, false, parse),
            DeclarationKind::RequirementsFrom(path) => (path, true, table::read),
            _ => continue,
        };
        let fault = |message: String| Diagnostic::error("unreadable", path.span, message);
        if !is_table && path.text.to_lowercase().ends_with(".csv") {
            let hint = format!("write `requirements from {:?}`", path.text);
            diagnostics.push(fault("a CSV file cannot be imported".to_owned()).with_hint(hint));
            continue;
        }
        match loader.load(sources, path.span.file, &path.text) {
            Ok(file) if seen.contains(&(file, is_table)) => {}
            Ok(file) => {
                seen.push((file, is_table));
                declarations.extend(read(&sources.file(file).text, file, diagnostics));
            }
            Err(why) => diagnostics.push(fault(format!("cannot read `{}`: {why}", path.text))),
        }
    }
    (module, declarations)
}

fn parse(text: &str, file: FileId, diagnostics: &mut Vec<Diagnostic>) -> Vec<Declaration> {
    let declarations = parser::parse(text, file, diagnostics);
    for declaration in declarations.iter().skip(1) {
        if let DeclarationKind::Model { name, .. } = &declaration.kind {
            let message = "`model` comes first in its file, and once";
            diagnostics.push(Diagnostic::error("syntax", name.span, message));
        }
    }
    declarations
}

fn heading(sources: &Sources, root: FileId, first: Option<&Declaration>) -> Module {
    let (name, span, description) = match first {
        Some(Declaration { kind: DeclarationKind::Model { name, .. }, description, .. }) => {
            (name.text.clone(), name.span, description.clone())
        }
        _ => {
            let stem = Path::new(&sources.file(root).name).file_stem().unwrap_or_default();
            (stem.to_string_lossy().into_owned(), Span::new(root, 0..0), None)
        }
    };
    Module { name, span, description, spelling: Spelling::Words, ..Module::default() }
}

/// Each id once.
pub fn requirements(
    sources: &Sources,
    declarations: &[Declaration],
    diagnostics: &mut Vec<Diagnostic>,
) -> Vec<Requirement> {
    let (mut places, mut requirements) = (HashMap::new(), Vec::new());
    for (index, declaration) in declarations.iter().enumerate() {
        let DeclarationKind::Requirement { id, text } = &declaration.kind else { continue };
        let (first, span) = *places.entry(&id.text).or_insert((index, id.span));
        if first == index {
            requirements.push(Requirement { id: id.clone(), text: text.clone() });
            continue;
        }
        let message = format!("two requirements have the id `{}`", id.text);
        let (file, line) = (&sources.file(span.file).name, sources.position(span).line);
        let error = Diagnostic::error("duplicate-id", id.span, message);
        diagnostics.push(error.with_hint(format!("the other is on line {line} of `{file}`")));
    }
    requirements
}
