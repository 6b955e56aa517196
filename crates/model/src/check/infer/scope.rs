//! Which names are visible, and what they stand for.

use std::collections::{HashMap, HashSet};

use super::Inference;
use super::facts::{Declaration, DeclarationId, Meaning};
use super::unify::Ty;
use crate::syntax::{Declared, DefinitionKind, Name};
use crate::{Diagnostic, Role, Span};

#[derive(Clone, Copy)]
pub struct Symbol {
    pub meaning: Meaning,
    pub ty: Ty,
    pub span: Span,
    depth: usize,
}

#[derive(Default)]
pub struct Scopes<'a> {
    outermost: HashMap<&'a str, Symbol>,
    inner: Inner<'a>,
    /// The unknown names already reported in this operation.
    pub reported: HashSet<&'a str>,
    /// Those that a statement declares and none may assign to.
    pub fixed: HashSet<DeclarationId>,
}

#[derive(Default)]
struct Inner<'a> {
    visible: HashMap<&'a str, Symbol>,
    /// Each name in order of declaration, with the symbol that it hides.
    hidden: Vec<(&'a str, Option<Symbol>)>,
    depth: usize,
}

impl<'a> Scopes<'a> {
    pub fn get(&self, name: &str) -> Option<Symbol> {
        self.inner.visible.get(name).or_else(|| self.outermost.get(name)).copied()
    }

    fn show(&mut self, name: &'a Name, meaning: Meaning, ty: Ty) {
        let Inner { visible, hidden, depth } = &mut self.inner;
        let symbol = Symbol { meaning, ty, span: name.span, depth: *depth };
        match depth {
            0 => _ = self.outermost.insert(&name.text, symbol),
            _ => hidden.push((&name.text, visible.insert(&name.text, symbol))),
        }
    }
}

impl<'a> Inference<'a, '_> {
    /// What `within` declares is visible only in it.
    pub(super) fn scoped<T>(&mut self, within: impl FnOnce(&mut Self) -> T) -> T {
        let start = self.scopes.inner.hidden.len();
        self.scopes.inner.depth += 1;
        let answer = within(self);
        let Inner { visible, hidden, depth } = &mut self.scopes.inner;
        *depth -= 1;
        for (name, hidden) in hidden.drain(start..).rev() {
            match hidden {
                Some(symbol) => visible.insert(name, symbol),
                None => visible.remove(name),
            };
        }
        answer
    }

    /// As `scoped`, but `within` sees only the outermost names.
    pub(super) fn apart<T>(&mut self, within: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (std::mem::take(&mut self.scopes.inner), std::mem::take(&mut self.context));
        let answer = self.scoped(within);
        (self.scopes.inner, self.context) = outer;
        answer
    }

    /// Returns whether the name is new to the innermost scope.
    pub(super) fn define(&mut self, name: &'a Name, meaning: Meaning, ty: Ty) -> bool {
        let depth = self.scopes.inner.depth;
        if let Some(first) = self.scopes.get(&name.text).filter(|first| first.depth == depth) {
            self.report.duplicate(name, first.span);
            return false;
        }
        self.scopes.show(name, meaning, ty);
        true
    }

    /// Makes a variable, which is not yet visible.
    pub(super) fn introduce(&mut self, name: &'a Name, role: Role, ty: Ty) -> DeclarationId {
        let id = DeclarationId(self.facts.declarations.len());
        self.facts.declarations.push(Declaration { name, role, ty });
        self.facts.declared_by.insert(name, id);
        id
    }

    /// Makes the variable that the name introduced visible, in place of any of its name.
    pub(super) fn reveal(&mut self, name: &'a Name) {
        if let Some(id) = self.facts.declared_by.get(name) {
            self.scopes.show(name, Meaning::Variable(id), self.facts.declarations[id.0].ty);
        }
    }

    /// Declares a name that cannot be assigned to, and that may hide one of the same scope.
    pub(super) fn bind(&mut self, name: &'a Name, ty: Ty) {
        let id = self.introduce(name, Role::Local, ty);
        self.scopes.fixed.insert(id);
        self.reveal(name);
    }

    pub(super) fn declare(&mut self, name: &'a Name, role: Role, ty: Ty) {
        let id = DeclarationId(self.facts.declarations.len());
        if self.define(name, Meaning::Variable(id), ty) {
            self.introduce(name, role, ty);
        }
    }

    pub(super) fn declare_all(&mut self, names: &'a [Name], role: Role) {
        for name in names {
            let ty = self.facts.types.unknown();
            self.declare(name, role, ty);
        }
    }

    pub(super) fn declare_typed(
        &mut self,
        all: impl IntoIterator<Item = &'a Declared>,
        role: Role,
    ) {
        for Declared { name, set } in all {
            let ty = self.written_type(set.as_ref());
            self.declare(name, role, ty);
        }
    }

    /// The type of what has been declared; an unknown if that failed.
    pub(super) fn type_of_declared(&mut self, name: &'a Name) -> Ty {
        match self.facts.declared_by.get(name) {
            Some(id) => self.facts.declarations[id.0].ty,
            None => self.facts.types.unknown(),
        }
    }

    pub(super) fn look_up(&mut self, name: &'a str, span: Span) -> Option<Symbol> {
        let Some(symbol) = self.scopes.get(name) else {
            self.unknown_name(name, span);
            return None;
        };
        let Meaning::Definition(index) = symbol.meaning else { return Some(symbol) };
        let ty = self.definition(index, span)?;
        let variable = self.facts.declared_by.get(&self.module.definitions[index].name);
        Some(Symbol { ty, meaning: variable.map_or(symbol.meaning, Meaning::Variable), ..symbol })
    }

    fn unknown_name(&mut self, name: &'a str, span: Span) {
        if !self.scopes.reported.insert(name) {
            return;
        }
        let error = Diagnostic::error("unknown-name", span, format!("unknown name `{name}`"));
        if self.definitions.functions.contains_key(name) {
            return self
                .report
                .add(error.with_hint(format!("to call the function, write `{name}(…)`")));
        }
        let Scopes { outermost, inner, .. } = &self.scopes;
        let known =
            outermost.keys().chain(inner.visible.keys()).chain(self.definitions.members.keys());
        let built_in: &[_] = match self.in_words() {
            true => {
                &["true", "false", "None", "Bool", "Int", "Real", "String", "Duration", "Instant"]
            }
            false => &[],
        };
        let known = known.chain(built_in).copied().filter(|name| !name.starts_with('$'));
        let advice = "nothing of this name is declared here or in an enclosing scope";
        self.report.unknown(error, name, known, advice);
    }

    /// What the name stands for, as a noun.
    pub(super) fn kind_of(&self, meaning: Meaning) -> &'static str {
        match meaning {
            Meaning::Carrier if self.in_words() => "type",
            Meaning::Variant(_) => "member",
            Meaning::Builtin(_) => "function",
            Meaning::Definition(index) => match self.module.definitions[index].kind {
                DefinitionKind::Const { .. } => "constant",
                _ => "type",
            },
            Meaning::Carrier => "set",
            Meaning::Member(..) => "set member",
            Meaning::Variable(id) => match self.facts.declarations[id.0].role {
                Role::Constant => "constant",
                Role::State => "variable",
                Role::Parameter => "parameter",
                Role::Result => "result",
                Role::Local => "local variable",
                Role::Bound => "bound variable",
            },
        }
    }
}
