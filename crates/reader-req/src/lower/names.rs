//! What names stand for, as far as that can be told without types.

use std::collections::{BTreeMap, HashSet};

use reqwright_model::Span;
use reqwright_model::syntax::{Builtin, Expr, ExprKind, Name, Primitive};

use super::Lowerer;
use crate::ast::{Body, Declaration, DeclarationKind, Field, Routine, RoutineKind};
use crate::words;

pub const TICK: &str = "tick";

#[derive(Default)]
pub struct Globals<'a> {
    /// Constants, variables and types.
    pub values: HashSet<&'a str>,
    /// Each member has the number of its fields.
    pub enums: BTreeMap<&'a str, Vec<(&'a str, usize)>>,
    pub records: BTreeMap<&'a str, &'a [Field]>,
    /// What an expression may call.
    pub functions: BTreeMap<&'a str, &'a Routine>,
    /// What a step may call, other than through an actor.
    pub routines: BTreeMap<&'a str, &'a Routine>,
    pub actors: BTreeMap<&'a str, Actor<'a>>,
}

pub struct Actor<'a> {
    pub parameters: &'a [Field],
    pub members: Vec<&'a Routine>,
}

pub struct Local {
    pub name: String,
    /// What is put in the name's place.
    pub alias: Option<Expr>,
    pub is_read: bool,
}

impl<'a> Globals<'a> {
    pub fn of(declarations: &'a [Declaration]) -> Self {
        let mut globals = Self::default();
        globals.enums.insert("Option", vec![("None", 0), ("Some", 1)]);
        for declaration in declarations {
            globals.add(declaration);
        }
        globals
    }

    fn add(&mut self, declaration: &'a Declaration) {
        use DeclarationKind::*;
        match &declaration.kind {
            Model { parameters, .. } => {
                self.values.extend(parameters.iter().map(|name| &*name.text))
            }
            Enum { name, members } => {
                let members = members.iter().map(|(name, fields)| (&*name.text, fields.len()));
                self.enums.insert(&name.text, members.collect());
                self.values.insert(&name.text);
            }
            Record { name, fields } => {
                self.records.insert(&name.text, fields);
                self.values.insert(&name.text);
            }
            Alias { name, .. }
            | Opaque(name)
            | Const { name, .. }
            | Given { name, .. }
            | Var { name, .. } => {
                self.values.insert(&name.text);
            }
            Routine(routine) => {
                if routine.is_callable() {
                    self.functions.insert(&routine.name.text, routine);
                }
                if routine.kind != RoutineKind::Function {
                    self.routines.insert(&routine.name.text, routine);
                }
            }
            Actor { name, parameters, members } => {
                let members = members.iter().filter_map(Declaration::as_routine).collect();
                self.actors.insert(&name.text, self::Actor { parameters, members });
            }
            Import(_)
            | Requirement { .. }
            | RequirementsFrom(_)
            | Goal { .. }
            | Invariant { .. }
            | Timer(_) => {}
        }
    }

    /// The numbers of fields of the members with this name.
    pub fn members(&self, name: &str) -> impl Iterator<Item = usize> {
        let members = self.enums.values().flatten();
        members.filter(move |(member, _)| *member == name).map(|&(_, fields)| fields)
    }

    pub fn is_member(&self, name: &str) -> bool {
        self.members(name).next().is_some()
    }
}

impl Routine {
    /// Whether an expression may call it.
    pub fn is_callable(&self) -> bool {
        self.kind == RoutineKind::Function
            || self.kind == RoutineKind::Query && matches!(self.body, Some(Body::Value(_)))
    }
}

impl Declaration {
    pub fn as_routine(&self) -> Option<&Routine> {
        match &self.kind {
            DeclarationKind::Routine(routine) => Some(routine),
            _ => None,
        }
    }
}

pub fn builtin_named(name: &str) -> Option<Builtin> {
    Builtin::NAMED.into_iter().find(|&(known, _)| known == name).map(|(_, builtin)| builtin)
}

impl Lowerer<'_> {
    /// The local names that `inside` declares end with it.
    pub(super) fn scoped<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.locals.len();
        let value = inside(self);
        self.locals.truncate(outer);
        value
    }

    pub(super) fn declare(&mut self, name: &str) {
        self.locals.push(Local { name: name.to_owned(), alias: None, is_read: false });
    }

    pub(super) fn alias(&mut self, name: &str, value: Expr) {
        self.locals.push(Local { name: name.to_owned(), alias: Some(value), is_read: false });
    }

    pub(super) fn is_local(&self, name: &str) -> bool {
        self.locals.iter().any(|local| local.name == name)
    }

    pub(super) fn is_value(&self, name: &str) -> bool {
        self.globals.values.contains(name) || self.is_local(name)
    }

    pub(super) fn name(&mut self, name: &str, span: Span) -> ExprKind {
        if let Some(local) = self.locals.iter_mut().rfind(|local| local.name == name) {
            local.is_read = true;
            let alias = local.alias.as_ref().map(|alias| alias.kind.clone());
            return alias.unwrap_or_else(|| ExprKind::Name(name.to_owned()));
        }
        if self.globals.values.contains(name) || self.globals.is_member(name) {
            return ExprKind::Name(name.to_owned());
        }
        ExprKind::All(match name {
            "Bool" => Primitive::Bool,
            "Int" => Primitive::Int,
            "Real" => Primitive::Real,
            "String" => Primitive::String,
            "Char" => Primitive::Char,
            "Duration" => Primitive::Duration,
            "Instant" => Primitive::Instant,
            "now" => {
                self.use_time(span);
                return ExprKind::Now;
            }
            _ => return self.undeclared(&Name { text: name.to_owned(), span }),
        })
    }

    /// Leaves the name to the checker, unless there is better advice than it could give.
    pub(super) fn undeclared(&mut self, name: &Name) -> ExprKind {
        let text = name.text.as_str();
        let hint = match text {
            "Decimal" => "give its number of places, as in `Decimal(2)`".to_owned(),
            "Map" => "write `Map<K, V>`".to_owned(),
            _ if words::GENERICS.contains(&text) => format!("write `{text}<T>`"),
            _ if self.globals.actors.contains_key(text) => {
                format!("`{text}` is an actor: call one of its requests or signals")
            }
            _ if self.globals.functions.contains_key(text) => format!("call it: `{text}(…)`"),
            _ => match words::name_advice(text) {
                Some(advice) => advice.to_owned(),
                None => return ExprKind::Name(name.text.clone()),
            },
        };
        self.refuse(
            "unknown-name",
            name.span,
            &format!("no value or type is called `{text}`"),
            &hint,
        )
    }
}
