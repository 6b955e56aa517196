//! Definitions are expanded as trees: each argument and each body keeps its own grouping.

use reqwright_model::{Diagnostic, Span};

use super::Lowerer;
use super::formula::Sort;
use super::scope::Scope;
use super::statement::Position;
use crate::ast::{Definition, Formula};
use crate::unsupported;

const RECURSIVE: &str = "recursive-definition";

/// A definition, where it is used.
pub struct Use<'a, 's> {
    pub definition: &'a Definition,
    pub arguments: &'s [Formula],
    pub span: Span,
}

impl<'a> Lowerer<'a> {
    pub(super) fn learn_definitions(&mut self, definitions: &'a [Definition]) {
        for definition in definitions {
            let name = &definition.name;
            let first = *self.definitions.entry(&name.text).or_insert(definition);
            if first.name.span != name.span {
                let message = format!("`{}` is defined twice", name.text);
                let error = Diagnostic::error("duplicate-definition", name.span, message);
                self.diagnostics.push(error.with_label(first.name.span, "first defined here"));
            }
        }
    }

    /// Runs `lower` in the scope of the definition's body. `None` if the use is at fault.
    pub(super) fn expand<T>(
        &mut self,
        Use { definition, arguments, span }: Use<'a, '_>,
        caller: &Scope,
        lower: impl FnOnce(&mut Self, &Scope) -> T,
    ) -> Option<T> {
        let name = definition.name.text.as_str();
        if self.recursive.contains(name) {
            return None;
        }
        if let Some(error) = self.fault_in_use(definition, arguments, span, caller) {
            if error.code == RECURSIVE {
                self.recursive.insert(name);
            }
            self.diagnostics.push(error);
            return None;
        }
        let outer_use = self.limits.outermost_use;
        self.limits.outermost_use = outer_use.or(Some(span));
        let lowered = lower(self, &Scope::Expansion { definition, arguments, caller });
        self.limits.outermost_use = outer_use;
        Some(lowered)
    }

    fn fault_in_use(
        &self,
        definition: &Definition,
        arguments: &[Formula],
        span: Span,
        caller: &Scope,
    ) -> Option<Diagnostic> {
        let name = &definition.name.text;
        let (wanted, given) = (definition.parameters.len(), arguments.len());
        let error = if self.is_external(name) {
            return Some(unsupported(span, &format!("external functions such as `{name}`")));
        } else if caller.is_expanding(definition) {
            Diagnostic::error(RECURSIVE, span, format!("`{name}` is defined in terms of itself"))
                .with_hint("a definition is copied at each use; a recursive function is a constant")
        } else if wanted != given {
            argument_count(&format!("`{name}`"), wanted, given, span)
        } else {
            return None;
        };
        Some(error.with_label(definition.name.span, "defined here"))
    }

    fn is_external(&self, name: &str) -> bool {
        let declares =
            |kind| self.definitions.contains_key(format!("EXTERNAL_{kind}_{name}").as_str());
        ["FUNCTION", "PREDICATE", "SUBSTITUTION"].into_iter().any(declares)
    }

    /// Reports the use of a definition as what it is not, unless its body has been reported.
    pub(super) fn misused(&mut self, definition: &Definition, span: Span, wanted: &str) {
        if definition.formula.is_some() || definition.substitution.is_some() {
            let message = format!("`{}` is not {wanted}", definition.name.text);
            let error = Diagnostic::error("misused-definition", span, message);
            self.diagnostics.push(error.with_label(definition.name.span, "defined here"));
        }
    }

    /// Expands every definition for the sake of one check, and forgets all else that it finds.
    pub(super) fn find_unused_recursion(&mut self, definitions: &[Definition]) {
        let (reported, traced) = (self.diagnostics.len(), self.traced.clone());
        for definition in definitions {
            let scope = Scope::Expansion { definition, arguments: &[], caller: &Scope::Machine };
            if let Some(body) = &definition.formula {
                self.formula(body, Sort::Either, &scope);
            }
            if let Some(body) = &definition.substitution {
                self.chain(body, Position::Inner, &scope);
            }
        }
        let found = self.diagnostics.split_off(reported);
        self.diagnostics.extend(found.into_iter().filter(|error| error.code == RECURSIVE));
        self.traced = traced;
    }
}

pub fn argument_count(callee: &str, wanted: usize, given: usize, span: Span) -> Diagnostic {
    let plural = if wanted == 1 { "" } else { "s" };
    let message = format!("{callee} takes {wanted} argument{plural}, but is given {given}");
    Diagnostic::error("argument-count", span, message)
}
