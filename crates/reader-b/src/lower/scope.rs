//! What a name means, as far as expanding definitions needs to know.

use reqwright_model::syntax::Name;

use super::Lowerer;
use crate::ast::{Definition, Formula, FormulaKind};

pub enum Scope<'s> {
    Machine,
    /// Bound variables hide definitions of the same name.
    Locals {
        names: &'s [Name],
        outer: &'s Scope<'s>,
    },
    Expansion {
        definition: &'s Definition,
        arguments: &'s [Formula],
        caller: &'s Scope<'s>,
    },
}

pub enum Meaning<'a, 's> {
    Local,
    /// A parameter of a definition: its argument, and the scope in which that was written.
    Argument(&'s Formula, &'s Scope<'s>),
    Definition(&'a Definition),
    /// Left for the checker to resolve.
    Global,
}

impl<'s> Scope<'s> {
    fn look_up<'a>(&self, name: &str) -> Meaning<'a, 's> {
        match *self {
            Scope::Machine => Meaning::Global,
            Scope::Locals { names, .. } if names.iter().any(|local| local.text == name) => {
                Meaning::Local
            }
            Scope::Locals { outer, .. } => outer.look_up(name),
            Scope::Expansion { definition, arguments, caller } => {
                match definition.parameters.iter().position(|parameter| parameter.text == name) {
                    Some(index) => (arguments.get(index))
                        .map_or(Meaning::Local, |argument| Meaning::Argument(argument, caller)),
                    None => Meaning::Global,
                }
            }
        }
    }

    pub fn is_expanding(&self, wanted: &Definition) -> bool {
        match *self {
            Scope::Machine => false,
            Scope::Locals { outer, .. } => outer.is_expanding(wanted),
            Scope::Expansion { definition, caller, .. } => {
                std::ptr::eq(definition, wanted) || caller.is_expanding(wanted)
            }
        }
    }

    /// The name that is passed for `name`, if that is a parameter whose argument is a name.
    pub fn passed_name(&self, name: &str) -> Option<String> {
        match self.look_up(name) {
            Meaning::Argument(Formula { kind: FormulaKind::Name(passed), .. }, caller) => {
                Some(caller.passed_name(passed).unwrap_or_else(|| passed.clone()))
            }
            _ => None,
        }
    }

    /// Runs `inside` with `variables` bound. A definition may bind a name that it is passed, so
    /// it is also given the names to declare.
    pub fn binding<T>(&self, variables: &[Name], inside: impl FnOnce(Vec<Name>, &Scope) -> T) -> T {
        let mut own = Vec::new();
        let declare = |variable: &Name| match self.passed_name(&variable.text) {
            Some(text) => Name { text, span: variable.span },
            None => {
                own.push(variable.clone());
                variable.clone()
            }
        };
        let declared = variables.iter().map(declare).collect();
        inside(declared, &Scope::Locals { names: &own, outer: self })
    }
}

impl<'a> Lowerer<'a> {
    pub(super) fn meaning<'s>(&self, name: &str, scope: &Scope<'s>) -> Meaning<'a, 's> {
        match (scope.look_up(name), self.definitions.get(name)) {
            (Meaning::Global, Some(definition)) => Meaning::Definition(definition),
            (meaning, _) => meaning,
        }
    }
}
