//! The members of enums, which two enums may share, and the values of records.

use super::Inference;
use super::deferred::Answer;
use super::facts::Meaning;
use super::mismatch::Typed;
use super::unify::{Fields, Term, Ty};
use crate::syntax::{Expr, Member, Name};
use crate::{Diagnostic, Members, Span, Type};

impl<'a> Inference<'a, '_> {
    pub(super) fn is_member(&self, name: &str) -> bool {
        self.definitions.members.contains_key(name) || self.is_of_option(name)
    }

    fn is_of_option(&self, name: &str) -> bool {
        self.in_words() && matches!(name, "None" | "Some")
    }

    /// Whether the name also has another meaning, so that only a hint can tell.
    pub(super) fn is_shared_member(&self, name: &str) -> bool {
        let enums = self.definitions.members.get(name);
        enums.is_some_and(|enums| enums.len() > 1 || self.scopes.get(name).is_some())
    }

    /// A value hides a member of its name, and so does a type unless the member is expected.
    pub(super) fn means_member(&self, name: &str, hint: Option<Ty>) -> bool {
        use crate::syntax::DefinitionKind::{Enum, Record, Type};
        let is_type = |meaning| match meaning {
            Meaning::Definition(index) => {
                matches!(self.module.definitions[index].kind, Type(_) | Record(_) | Enum(_))
            }
            other => matches!(other, Meaning::Carrier),
        };
        let is_expected = || hint.is_some_and(|hint| self.find_member(hint, name).is_some());
        self.is_member(name)
            && self.scopes.get(name).is_none_or(|it| is_type(it.meaning) && is_expected())
    }

    /// `None` if the type is no enum.
    fn member_names(&self, ty: Ty) -> Option<Vec<&str>> {
        match self.facts.types.term(ty) {
            Term::Union(_, variants) => Some(variants.iter().map(|it| it.0.as_str()).collect()),
            Term::Atom(Type::Carrier(id)) => match &self.facts.carriers[id.index()].members {
                Members::Named(names) => Some(names.iter().map(String::as_str).collect()),
                Members::Deferred { .. } => None,
            },
            _ => None,
        }
    }

    fn find_member(&self, ty: Ty, name: &str) -> Option<(Meaning, Fields)> {
        let index = self.member_names(ty)?.iter().position(|it| *it == name)?;
        match self.facts.types.term(ty) {
            Term::Union(_, variants) => {
                Some((Meaning::Variant(index as u32), variants[index].1.clone()))
            }
            Term::Atom(Type::Carrier(id)) => {
                Some((Meaning::Member(*id, index as u32), Fields::default()))
            }
            _ => None,
        }
    }

    /// The enum that a member is looked for in.
    fn owner(
        &mut self,
        of: Option<&'a Name>,
        name: &str,
        span: Span,
        hint: Option<Ty>,
    ) -> Option<Ty> {
        if let Some(of) = of {
            return self.named_type(of);
        }
        let hint = hint.filter(|&hint| self.member_names(hint).is_some());
        if hint.is_some_and(|hint| self.find_member(hint, name).is_some() || !self.is_member(name))
        {
            return hint;
        }
        let enums = self.definitions.members.get(name).cloned().unwrap_or_default();
        let error = match enums[..] {
            [only] => {
                return self.definition(only, span).and_then(|set| self.facts.types.item(set));
            }
            [] if self.is_of_option(name) => {
                let payload = self.facts.types.unknown();
                return Some(self.facts.types.option(payload));
            }
            [] => Diagnostic::error("unknown-name", span, format!("unknown member `{name}`")),
            [first, ..] => {
                let name_of = |index: usize| &self.module.definitions[index].name;
                let message = format!("`{name}` is a member of more than one enum");
                let hint = format!("say which, as in `{}.{name}`", name_of(first).text);
                let error = Diagnostic::error("ambiguous-name", span, message).with_hint(hint);
                enums
                    .iter()
                    .fold(error, |error, &it| error.with_label(name_of(it).span, "it is in this"))
            }
        };
        self.report.add(error);
        None
    }

    /// The type of the members of a named set.
    fn named_type(&mut self, name: &'a Name) -> Option<Ty> {
        let ty = self.look_up(&name.text, name.span)?.ty;
        match *self.facts.types.term(ty) {
            Term::Set(element) => (!self.facts.types.is_unknown(element)).then_some(element),
            _ => self.not_a("a type", Typed { ty, span: name.span }),
        }
    }

    /// Notes which member the expression means, and gives its fields.
    fn resolve_member(
        &mut self,
        expr: &'a Expr,
        owner: Ty,
        name: &str,
        span: Span,
    ) -> Option<Fields> {
        if let Some((meaning, fields)) = self.find_member(owner, name) {
            self.facts.meaning_of.insert(expr, meaning);
            return Some(fields);
        }
        let message = format!("{} has no member `{name}`", self.describe(owner));
        let known: Vec<_> =
            self.member_names(owner).into_iter().flatten().map(str::to_owned).collect();
        let advice = match known.is_empty() {
            true => "it is not an enum".to_owned(),
            false => format!("its members are `{}`", known.join("`, `")),
        };
        let error = Diagnostic::error("unknown-member", span, message);
        self.report.unknown(error, name, known.iter().map(String::as_str), &advice);
        None
    }

    pub(super) fn member(
        &mut self,
        expr: &'a Expr,
        of: Option<&'a Name>,
        name: &str,
        span: Span,
        values: &'a [Expr],
        hint: Option<Ty>,
    ) -> Option<Ty> {
        let owner = self.owner(of, name, span, hint)?;
        let fields = self.resolve_member(expr, owner, name, span)?;
        if !self.count(name, span, fields.len(), values.len(), "field") {
            return None;
        }
        if let (Some(payload), [value]) = (self.facts.types.optional(owner), values) {
            // A hint must not bind: the other side of a comparison may have a fault of its own.
            let payload = self.one_type([value], Some(payload))?;
            return Some(self.facts.types.option(payload));
        }
        values.iter().zip(&*fields).for_each(|(value, field)| self.expr_of_type(value, field.1));
        Some(owner)
    }

    /// The fields of the member that a pattern holds the value against.
    pub(super) fn fields_of_matched(
        &mut self,
        expr: &'a Expr,
        value: &'a Expr,
        member: &'a Member,
    ) -> Option<Fields> {
        let (value, Name { text: name, span }) = (self.expr(value), &member.name);
        if self.report.failed && self.facts.types.is_unknown(value.ty) {
            return None;
        }
        let owner = self.owner(member.of.as_ref(), name, *span, Some(value.ty))?;
        let fits = self.expect(value.ty, Typed { ty: owner, span: *span }, Some(value));
        self.resolve_member(expr, fits.then_some(owner)?, name, *span)
    }

    pub(super) fn construct(
        &mut self,
        record: &'a Name,
        base: Option<&'a Expr>,
        values: &'a [(Name, Expr)],
    ) -> Option<Ty> {
        let whole = Typed { ty: self.named_type(record)?, span: record.span };
        let Term::Record(fields) = self.facts.types.term(whole.ty).clone() else {
            return self.not_a("a record", whole);
        };
        self.report.duplicates(values.iter().map(|(name, _)| name));
        base.into_iter().for_each(|base| self.expr_of_type(base, whole.ty));
        let mut is_misspelt = false;
        for (name, value) in values {
            match self.field(whole, name) {
                Answer::Type(ty) => self.expr_of_type(value, ty),
                _ => is_misspelt = true,
            }
        }
        let names = fields.iter().map(|field| field.0.as_str());
        let missing: Vec<_> =
            names.filter(|name| values.iter().all(|it| it.0.text != *name)).collect();
        if base.is_none() && !is_misspelt && !missing.is_empty() {
            let message = format!("this `{}` lacks `{}`", record.text, missing.join("`, `"));
            let error = Diagnostic::error("missing-field", record.span, message);
            self.report.add(error.with_hint("give each field, or copy the rest with `...other`"));
        }
        Some(whole.ty)
    }
}
