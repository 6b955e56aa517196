//! Which names are visible, and what they stand for.

use std::collections::{HashMap, HashSet};

use super::Inference;
use super::facts::{Declaration, DeclarationId, Meaning};
use super::unify::Ty;
use crate::syntax::Name;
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
    visible: HashMap<&'a str, Symbol>,
    /// Each name in order of declaration, with the symbol that it hides.
    hidden: Vec<(&'a str, Option<Symbol>)>,
    depth: usize,
    /// The unknown names already reported in this operation.
    pub reported: HashSet<&'a str>,
}

impl<'a> Inference<'a, '_> {
    /// What `within` declares is visible only in it.
    pub(super) fn scoped<T>(&mut self, within: impl FnOnce(&mut Self) -> T) -> T {
        let start = self.scopes.hidden.len();
        self.scopes.depth += 1;
        let answer = within(self);
        self.scopes.depth -= 1;
        for (name, hidden) in self.scopes.hidden.drain(start..) {
            match hidden {
                Some(symbol) => self.scopes.visible.insert(name, symbol),
                None => self.scopes.visible.remove(name),
            };
        }
        answer
    }

    /// Returns whether the name is new to the innermost scope.
    pub(super) fn define(&mut self, name: &'a Name, meaning: Meaning, ty: Ty) -> bool {
        let Scopes { visible, hidden, depth, .. } = &mut self.scopes;
        if let Some(first) = visible.get(name.text.as_str()).filter(|first| first.depth == *depth) {
            self.report.duplicate(name, first.span);
            return false;
        }
        let symbol = Symbol { meaning, ty, span: name.span, depth: *depth };
        hidden.push((&name.text, visible.insert(&name.text, symbol)));
        true
    }

    pub(super) fn declare(&mut self, name: &'a Name, role: Role, ty: Ty) {
        let id = DeclarationId(self.facts.declarations.len());
        if self.define(name, Meaning::Variable(id), ty) {
            self.facts.declarations.push(Declaration { name, role, ty });
            self.facts.declared_by.insert(name, id);
        }
    }

    pub(super) fn declare_all(&mut self, names: impl IntoIterator<Item = &'a Name>, role: Role) {
        for name in names {
            let ty = self.facts.types.unknown();
            self.declare(name, role, ty);
        }
    }

    pub(super) fn look_up(&mut self, name: &'a str, span: Span) -> Option<Symbol> {
        let symbol = self.scopes.visible.get(name).copied();
        if symbol.is_none() && self.scopes.reported.insert(name) {
            let error = Diagnostic::error("unknown-name", span, format!("unknown name `{name}`"));
            let known = self.scopes.visible.keys().copied();
            let advice = "nothing of this name is declared here or in an enclosing scope";
            self.report.unknown(error, name, known, advice);
        }
        symbol
    }

    /// What the name stands for, as a noun.
    pub(super) fn kind_of(&self, meaning: Meaning) -> &'static str {
        match meaning {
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
