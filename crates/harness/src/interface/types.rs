//! The model's types as Python annotations, and the classes that they need.

use std::collections::BTreeSet;

use reqwright_model::{CarrierId, Form, Members, Model, Type, Union};

use super::names::{Scope, class_case, quoted, recased, snake_case};
use crate::codec::{is_positional, tuple_items};

pub struct Types<'m> {
    model: &'m Model,
    /// The module's names.
    pub scope: Scope,
    /// Each comes after those that it needs.
    pub definitions: Vec<String>,
    /// Modules, with what is imported from them.
    pub imports: BTreeSet<(&'static str, &'static str)>,
    named: Vec<(Type, String)>,
}

impl<'m> Types<'m> {
    pub fn new(model: &'m Model) -> Self {
        let (definitions, imports, named) = Default::default();
        Self { model, scope: Scope::new(), definitions, imports, named }
    }

    pub fn import(&mut self, module: &'static str, name: &'static str) -> String {
        self.imports.insert((module, name));
        name.to_owned()
    }

    pub fn annotation(&mut self, ty: &Type) -> String {
        self.within(ty, false)
    }

    pub fn tuple<'t>(&mut self, items: impl Iterator<Item = &'t Type>, frozen: bool) -> String {
        format!("tuple[{}]", items.map(|it| self.within(it, frozen)).collect::<Vec<_>>().join(", "))
    }

    /// What is `frozen` stands in a set or a key.
    pub fn within(&mut self, ty: &Type, frozen: bool) -> String {
        if let Some((_, name)) = self.named.iter().find(|(named, _)| named == ty) {
            return name.clone();
        }
        let name = match ty {
            Type::Bool => return "bool".to_owned(),
            Type::Int => return "int".to_owned(),
            Type::String => return "str".to_owned(),
            Type::Real => return "float".to_owned(),
            Type::Decimal(_) => return self.import("decimal", "Decimal"),
            Type::Duration => return self.import("datetime", "timedelta"),
            Type::Instant => return self.import("datetime", "datetime"),
            Type::Pair(sides) => return self.tuple([&sides.0, &sides.1].into_iter(), frozen),
            Type::Set(element, form) => return self.collection(element, *form, frozen),
            Type::Record(fields) if ty.is_tuple() => {
                return self.tuple(tuple_items(fields, fields).map(|(_, ty)| ty), frozen);
            }
            Type::Union(_) if let Some(payload) = ty.optional() => {
                let mut inner = self.within(payload, frozen);
                if payload.optional().is_some() {
                    inner = format!("dict[str, {inner}]");
                }
                return format!("{}[{inner}]", self.import("typing", "Optional"));
            }
            Type::Carrier(carrier) => self.carrier(*carrier),
            Type::Record(fields) => {
                self.dataclass(self.model.name_of(ty).unwrap_or("Record"), fields)
            }
            Type::Union(union) => self.union(union),
        };
        self.named.push((ty.clone(), name.clone()));
        name
    }

    fn collection(&mut self, element: &Type, form: Form, frozen: bool) -> String {
        match (form, element.sides()) {
            (Form::Sequence, Some((_, item))) if frozen => {
                format!("tuple[{}, ...]", self.within(item, true))
            }
            (Form::Sequence, Some((_, item))) => format!("list[{}]", self.annotation(item)),
            (Form::Function, Some((key, value))) if !frozen => {
                format!("dict[{}, {}]", self.within(key, true), self.annotation(value))
            }
            _ => {
                format!("{}set[{}]", if frozen { "frozen" } else { "" }, self.within(element, true))
            }
        }
    }

    fn carrier(&mut self, carrier: CarrierId) -> String {
        let carrier = &self.model[carrier];
        let name = self.scope.take(&class_case(&carrier.name));
        let Members::Named(members) = &carrier.members else {
            self.definitions.push(format!("{name} = str\n"));
            return name;
        };
        let members: Vec<_> = members.iter().map(String::as_str).collect();
        let mut scope = Scope::new();
        let names = recased(&members, |member| snake_case(member).to_uppercase());
        let lines = names
            .iter()
            .zip(members)
            .map(|(name, member)| format!("    {} = {}\n", scope.take(name), quoted(member)));
        let (lines, base): (String, _) = (lines.collect(), self.import("enum", "Enum"));
        self.definitions.push(format!("class {name}({base}):\n{lines}"));
        name
    }

    fn dataclass(&mut self, name: &str, fields: &[(String, Type)]) -> String {
        let annotations: Vec<_> = fields.iter().map(|(_, ty)| self.annotation(ty)).collect();
        let name = self.scope.take(name);
        let names: Vec<_> = match fields {
            [_] if is_positional(fields) => vec!["value"],
            _ => fields.iter().map(|(name, _)| name.as_str()).collect(),
        };
        let mut scope = self.scope.clone();
        let lines = recased(&names, snake_case).into_iter().zip(annotations);
        let lines: String =
            lines.map(|(it, ty)| format!("    {}: {ty}\n", scope.take(&it))).collect();
        let body = if lines.is_empty() { "    pass\n" } else { &lines };
        let decorator = self.import("dataclasses", "dataclass");
        self.definitions.push(format!("@{decorator}(frozen=True)\nclass {name}:\n{body}"));
        name
    }

    fn union(&mut self, union: &Union) -> String {
        let name = self.scope.take(&union.name);
        let classes = union.variants.iter().map(|variant| {
            let prefix = if self.scope.has(&variant.name) { &union.name } else { "" };
            self.dataclass(&format!("{prefix}{}", variant.name), &variant.fields)
        });
        let classes = classes.collect::<Vec<_>>().join(", ");
        let either = self.import("typing", "Union");
        self.definitions.push(format!("{name} = {either}[{classes}]\n"));
        name
    }
}
