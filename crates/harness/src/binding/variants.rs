//! The form in which the implementation's language gets each variant of a union.

use reqwright_model::{Type, Union, Variant};
use serde_json::Value as JsonValue;

use super::native::{member, suits};
use crate::codec::{lone_empty_variant, names_variant};
use crate::description::{Hint, Parameter, Scalar, Surroundings};
use crate::names::alike;

pub enum Way<'h> {
    Instance {
        class: &'h str,
        name: &'h str,
        fields: &'h [Parameter],
    },
    /// An enum member or a literal.
    Member(JsonValue),
    Nothing,
    /// The payload alone.
    Bare(Option<&'h Hint>),
    /// As in plain JSON.
    Plain,
}

pub struct Ways<'a> {
    pub union: &'a Union,
    pub hint: Option<&'a Hint>,
    pub surroundings: &'a Surroundings,
    /// No enclosing `Option` needs `None` for itself.
    pub may_be_none: bool,
}

impl<'a> Ways<'a> {
    pub fn of(&self, at: usize) -> Way<'a> {
        self.declared(at).unwrap_or_else(|| match &self.union.variants[at].fields[..] {
            [] if self.is_none(at) => Way::Nothing,
            [_, ..] if self.is_told_apart(at) => Way::Bare(None),
            _ => Way::Plain,
        })
    }

    /// What the hint says, or else the classes that the code has.
    pub fn declared(&self, at: usize) -> Option<Way<'a>> {
        let variant = &self.union.variants[at];
        let options = self.hint.map_or(&[][..], Hint::options);
        let named = options.iter().find_map(|option| self.named(variant, option));
        let unnamed = || match &variant.fields[..] {
            [] => (self.is_none(at) && options.iter().any(|o| o.scalar() == Some(Scalar::None)))
                .then_some(Way::Nothing),
            [(_, ty)] if self.is_told_apart(at) => {
                let is_own = |option: &&Hint| !self.is_class_of_union(option);
                options.iter().filter(is_own).find(|o| suits(o, ty)).map(|o| Way::Bare(Some(o)))
            }
            _ => None,
        };
        // A hinted class may be the base of the variants' own.
        let is_open = self.hint.is_none() || options.iter().any(|o| o.class_name().is_some());
        let around = self.surroundings.classes.iter().filter(|_| is_open);
        let around = around
            .filter(|class| matches!(class, Hint::Record { .. }) || self.is_class_of_union(class));
        named.or_else(unnamed).or_else(|| around.clone().find_map(|c| self.named(variant, c)))
    }

    fn is_class_of_union(&self, hint: &Hint) -> bool {
        hint.class_name().is_some_and(|name| alike(name, &self.union.name))
    }

    fn named(&self, variant: &Variant, hint: &'a Hint) -> Option<Way<'a>> {
        let count = variant.fields.len();
        match hint {
            Hint::Record { class, name, fields, .. }
                if names_variant(name, self.union, variant) =>
            {
                let needed = fields.iter().filter(|field| !field.optional).count();
                (needed..=fields.len()).contains(&count).then_some(Way::Instance {
                    class,
                    name,
                    fields,
                })
            }
            _ if count == 0 => member(&variant.name, hint).map(Way::Member),
            _ => None,
        }
    }

    fn is_none(&self, at: usize) -> bool {
        self.may_be_none && lone_empty_variant(self.union) == Some(at)
    }

    /// Whether its payload cannot be taken for another variant's.
    fn is_told_apart(&self, at: usize) -> bool {
        let kind = |variant: &Variant| match &variant.fields[..] {
            [] => None,
            [(_, Type::Bool)] => Some("boolean"),
            [(_, Type::String | Type::Carrier(_))] => Some("text"),
            [(_, ty)] if ty.is_whole() || *ty == Type::Real => Some("number"),
            _ => Some("compound"),
        };
        let variants = &self.union.variants;
        variants.iter().filter(|other| kind(other) == kind(&variants[at])).count() == 1
    }
}

impl Way<'_> {
    pub fn describe(&self) -> String {
        match self {
            Way::Instance { name, .. } => format!("an instance of `{name}`"),
            Way::Member(_) => "the member of that name".to_owned(),
            Way::Nothing => "`None`".to_owned(),
            Way::Bare(_) => "its payload".to_owned(),
            Way::Plain => "as in JSON".to_owned(),
        }
    }
}
