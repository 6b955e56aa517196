//! Definitions, which may come in any order. Each is inferred when it is first needed.

use std::collections::HashMap;

use super::Inference;
use super::facts::Meaning;
use super::unify::{Fields, MOST_PARTS, Term, Ty};
use crate::check::MOST_DEPTH;
use crate::syntax::{Definition, DefinitionKind, Expr, Name, Variant};
use crate::{Diagnostic, Members, Role, Span};

#[derive(Default)]
pub struct Definitions<'a> {
    progress: Vec<Progress>,
    /// Those that are being inferred, from the outermost.
    under_way: Vec<usize>,
    pub functions: HashMap<&'a str, usize>,
    /// The enums that have a member of each name.
    pub members: HashMap<&'a str, Vec<usize>>,
}

#[derive(Clone, Copy)]
enum Progress {
    Waiting,
    UnderWay,
    /// `None` after an error.
    Done(Option<Ty>),
}

impl<'a> Inference<'a, '_> {
    pub(super) fn all_definitions(&mut self) {
        let all = &self.module.definitions;
        self.definitions.progress = vec![Progress::Waiting; all.len()];
        for (index, definition) in all.iter().enumerate() {
            self.list(index, definition);
        }
        // Enums come first, so that carriers are in the order of the source.
        let (enums, others): (Vec<_>, Vec<_>) =
            (0..all.len()).partition(|&index| matches!(all[index].kind, DefinitionKind::Enum(_)));
        for index in enums.into_iter().chain(others) {
            let Definition { name, kind } = &all[index];
            let ty = self.definition(index, name.span);
            if let DefinitionKind::Var { set, value, tags } = kind {
                self.tags(tags);
                if let (Some(_), Some(value), Some(ty)) = (set, value, ty) {
                    self.expr_of_type(value, ty);
                }
            }
        }
    }

    fn list(&mut self, index: usize, Definition { name, kind }: &'a Definition) {
        if let DefinitionKind::Function { .. } = kind {
            match self.definitions.functions.get(name.text.as_str()) {
                Some(&first) => {
                    self.report.duplicate(name, self.module.definitions[first].name.span)
                }
                None => _ = self.definitions.functions.insert(&name.text, index),
            }
            return;
        }
        // The type is asked for at each use.
        let is_new = self.define(name, Meaning::Definition(index), Ty::BOOL);
        if let (true, DefinitionKind::Enum(variants)) = (is_new, kind) {
            self.report.duplicates(variants.iter().map(|variant| &variant.name));
            for variant in variants {
                let enums = self.definitions.members.entry(&variant.name.text).or_default();
                enums.push(index);
                enums.dedup();
            }
        }
    }

    /// The type of its value, or of a function's result. `None` after an error.
    pub(super) fn definition(&mut self, index: usize, used_at: Span) -> Option<Ty> {
        let definition = &self.module.definitions[index];
        let Name { text: name, span } = &definition.name;
        match self.definitions.progress[index] {
            Progress::Done(ty) => return ty,
            Progress::UnderWay => self.report_cycle(index, used_at),
            Progress::Waiting if self.depth > MOST_DEPTH => self.report.too_deep(used_at),
            Progress::Waiting => {
                self.definitions.progress[index] = Progress::UnderWay;
                self.definitions.under_way.push(index);
                let mut ty = self.apart(|this| this.infer_definition(definition));
                if ty.take_if(|ty| self.facts.types.is_too_large(*ty)).is_some() {
                    let message = format!("the type of `{name}` has more than {MOST_PARTS} parts");
                    self.report.add(Diagnostic::error("type-too-large", *span, message));
                    self.facts.records.retain(|(record, _)| record != name);
                }
                self.definitions.under_way.pop();
                self.definitions.progress[index] = Progress::Done(ty);
                return ty;
            }
        }
        None
    }

    fn report_cycle(&mut self, index: usize, used_at: Span) {
        let all = &self.module.definitions;
        let Definition { name, kind } = &all[index];
        let (fault, hint) = match kind {
            DefinitionKind::Function { .. } => {
                ("calls itself", "say it with `sum`, `all`, `some` or a comprehension")
            }
            DefinitionKind::Type(_) | DefinitionKind::Record(_) | DefinitionKind::Enum(_) => {
                ("contains itself", "keep such values in a `Map`, and refer to them by key")
            }
            _ => (
                "is defined in terms of itself",
                "state the condition in an invariant, or give a plain value",
            ),
        };
        let between = self.definitions.under_way.iter().skip_while(|&&it| it != index).skip(1);
        let error = Diagnostic::error("recursion", used_at, format!("`{}` {fault}", name.text));
        let error = between.fold(error.with_label(name.span, "declared here"), |error, &it| {
            error.with_label(all[it].name.span, "by way of this")
        });
        self.report.add(error.with_hint(hint));
    }

    fn infer_definition(&mut self, Definition { name, kind }: &'a Definition) -> Option<Ty> {
        let element = match kind {
            DefinitionKind::Const { set, value } => {
                return Some(self.type_of_value(set.as_ref(), value));
            }
            DefinitionKind::Given { set } => {
                let ty = self.element_of(set);
                self.introduce(name, Role::Constant, ty);
                return Some(ty);
            }
            DefinitionKind::Var { set, value, .. } => {
                let ty = match (set, value) {
                    (None, Some(value)) => self.expr(value).ty,
                    _ => self.written_type(set.as_ref()),
                };
                self.introduce(name, Role::State, ty);
                return Some(ty);
            }
            DefinitionKind::Function { parameters, result, body } => {
                self.declare_typed(parameters, Role::Parameter);
                return Some(self.type_of_value(result.as_ref(), body));
            }
            DefinitionKind::Type(set) => self.element_of(set),
            DefinitionKind::Record(fields) => {
                let mut fields = self.fields(fields).to_vec();
                fields.sort_by(|a, b| a.0.cmp(&b.0));
                fields.dedup_by(|a, b| a.0 == b.0);
                let ty = self.facts.types.add(Term::Record(fields.into()));
                self.facts.records.push((&name.text, ty));
                ty
            }
            DefinitionKind::Enum(variants) => self.enumeration(name, variants)?,
        };
        Some(self.facts.types.set(element))
    }

    fn fields(&mut self, fields: &'a [(Name, Expr)]) -> Fields {
        self.scoped(|this| {
            let field = |(name, set): &'a (Name, Expr)| {
                let ty = this.element_of(set);
                this.declare(name, Role::Bound, ty);
                (name.text.clone(), ty)
            };
            fields.iter().map(field).collect()
        })
    }

    fn enumeration(&mut self, name: &Name, variants: &'a [Variant]) -> Option<Ty> {
        let fault = match name.text.as_str() {
            "Option" => "is built in",
            _ if variants.is_empty() => "has no members",
            _ if variants.iter().all(|variant| variant.fields.is_empty()) => {
                let names = variants.iter().map(|variant| variant.name.text.clone()).collect();
                return Some(self.add_carrier(name, Members::Named(names), false).1);
            }
            _ => {
                let variant = |it: &'a Variant| (it.name.text.clone(), self.fields(&it.fields));
                let variants = variants.iter().map(variant).collect();
                return Some(
                    self.facts.types.add(Term::Union(name.text.as_str().into(), variants)),
                );
            }
        };
        let message = format!("the enum `{}` {fault}", name.text);
        self.report.add(Diagnostic::error("invalid-enum", name.span, message));
        None
    }
}
