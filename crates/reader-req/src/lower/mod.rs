//! Turns declarations as written into the syntax tree, whose comments say what is to be done.

mod build;
mod call;
mod condition;
mod declaration;
mod exhaustive;
mod expression;
mod function;
mod matching;
mod names;
mod parallel;
mod pattern;
mod routine;
mod statement;
mod step;
mod timer;
mod types;

use std::collections::HashSet;

use reqwright_model::syntax::{Expr, ExprKind, Module, Name, Stmt};
use reqwright_model::{Diagnostic, Span, nearest_name};

use crate::ast::{self, Declaration};
use names::{Globals, Local};

/// How many levels lowering may add to one declaration: one for each arm, pattern name and so on.
const MAX_LINKS: usize = 2_000;
/// How many expressions the copies that lowering makes may hold.
const MAX_COPIED: usize = 1_000_000;

/// Adds the declarations to the module. `None` if it would be too large to check.
pub fn lower(
    declarations: &[Declaration],
    mut module: Module,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Module> {
    let mut lowerer = Lowerer {
        globals: Globals::of(declarations),
        locals: Vec::new(),
        unbound: Vec::new(),
        hoisted: None,
        place: Place::Routine,
        episodes: HashSet::new(),
        first_use_of_time: None,
        invented: 0,
        size: Size::default(),
        diagnostics,
    };
    lowerer.declarations(declarations, &mut module);
    (!lowerer.size.is_excessive).then_some(module)
}

struct Lowerer<'a> {
    globals: Globals<'a>,
    /// The innermost is last.
    locals: Vec<Local>,
    /// The parameters of a main scenario that its first step may yet bind.
    unbound: Vec<&'a ast::Field>,
    /// What must run before the expression in hand; `None` where nothing can.
    hoisted: Option<Vec<Stmt>>,
    place: Place,
    episodes: HashSet<String>,
    first_use_of_time: Option<Span>,
    invented: usize,
    size: Size,
    diagnostics: &'a mut Vec<Diagnostic>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Routine,
    Function,
    Timer { is_in_loop: bool },
}

#[derive(Default)]
struct Size {
    expressions: usize,
    copied: usize,
    links: usize,
    is_excessive: bool,
}

impl Lowerer<'_> {
    fn report(&mut self, error: Diagnostic) -> ExprKind {
        self.diagnostics.push(error);
        ExprKind::Invalid
    }

    fn refuse(&mut self, code: &'static str, span: Span, message: &str, hint: &str) -> ExprKind {
        self.report(Diagnostic::error(code, span, message).with_hint(hint))
    }

    fn unknown<'k>(
        &mut self,
        name: &Name,
        message: String,
        known: impl IntoIterator<Item = &'k str>,
    ) -> ExprKind {
        let mut error = Diagnostic::error("unknown-name", name.span, message);
        error.hint = nearest_name(&name.text, known).map(|near| format!("did you mean `{near}`?"));
        self.report(error)
    }

    fn invent(&mut self, span: Span) -> Name {
        self.invented += 1;
        Name { text: format!("${}", self.invented), span }
    }

    fn use_time(&mut self, span: Span) {
        self.first_use_of_time.get_or_insert(span);
    }

    /// Gives what `inside` hoists, and keeps it from the statement in hand.
    fn collecting<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> (Vec<Stmt>, T) {
        let inner = self.hoisted.as_ref().map(|_| Vec::new());
        let outer = std::mem::replace(&mut self.hoisted, inner);
        let value = inside(self);
        (std::mem::replace(&mut self.hoisted, outer).unwrap_or_default(), value)
    }

    fn without_hoisting<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.hoisted.take();
        let value = inside(self);
        self.hoisted = outer;
        value
    }

    fn hoist(&mut self, statements: impl IntoIterator<Item = Stmt>) {
        if let Some(hoisted) = &mut self.hoisted {
            hoisted.extend(statements);
        }
    }

    /// Lowers an expression of which the tree will hold a copy.
    fn copyable(&mut self, written: &ast::Expr) -> Expr {
        let before = self.size.expressions + self.size.copied;
        let value = self.value(written);
        self.size.copied += self.size.expressions + self.size.copied - before;
        if self.size.copied <= MAX_COPIED {
            return value;
        }
        self.size.copied = MAX_COPIED;
        self.too_large(written.span);
        Expr { kind: ExprKind::Invalid, span: written.span }
    }

    /// Counts a level, and says whether there is room for it.
    fn link(&mut self, span: Span) -> bool {
        self.size.links += 1;
        if self.size.links > MAX_LINKS {
            self.too_large(span);
        }
        self.size.links <= MAX_LINKS
    }

    fn too_large(&mut self, span: Span) {
        if !std::mem::replace(&mut self.size.is_excessive, true) {
            let hint = "move a part of it to a function, or a table of values to a map";
            self.refuse("too-large", span, "this declaration is too large", hint);
        }
    }
}
