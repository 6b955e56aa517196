//! Holds a type against the one expected, and words the difference.

use super::Inference;
use super::unify::{Resolver, Term, Ty};
use crate::check::spelling::spell;
use crate::{CarrierId, Diagnostic, Span, Type};

/// An expression, once its type is inferred.
#[derive(Clone, Copy)]
pub struct Typed {
    pub ty: Ty,
    pub span: Span,
}

impl Inference<'_, '_> {
    /// Returns whether `found` fits. `because` is the expression that led us to expect this type.
    pub(super) fn expect(&mut self, expected: Ty, found: Typed, because: Option<Typed>) -> bool {
        if self.facts.types.unify(expected, found.ty) {
            return true;
        }
        let mut error = self.mismatch(expected, found);
        if let Some(cause) = because.filter(|cause| !self.facts.types.is_unknown(cause.ty)) {
            error = error.with_label(cause.span, format!("this is {}", self.describe(cause.ty)));
        }
        self.report.add(error);
        false
    }

    fn mismatch(&self, expected: Ty, found: Typed) -> Diagnostic {
        let types = &self.facts.types;
        // An unknown fits anything that does not contain it.
        if types.is_unknown(expected) || types.is_unknown(found.ty) {
            let message = "this would need a type that contains itself";
            return Diagnostic::error("infinite-type", found.span, message);
        }
        let message =
            format!("expected {}, found {}", self.describe(expected), self.describe(found.ty));
        let error = Diagnostic::error("type-mismatch", found.span, message);
        let is_set = |ty| matches!(types.term(ty), Term::Set(..));
        match (is_set(expected), is_set(found.ty)) {
            (true, false) => error
                .with_hint("for the set of one element, write `{x}`; for a relation, `{x |-> y}`"),
            (false, true) => error.with_hint(
                "to test for an element of a set, write `x : S`; to look one up, `f(x)`",
            ),
            _ => error,
        }
    }

    /// Words for a type of which only the outline is known, and otherwise its spelling.
    pub(super) fn describe(&self, ty: Ty) -> String {
        let types = &self.facts.types;
        let outline = match *types.term(ty) {
            _ if types.is_too_large(ty) => Some("a very large type"),
            Term::Pair(left, right) if types.is_unknown(left) && types.is_unknown(right) => {
                Some("a pair")
            }
            Term::Set(element) => match *types.term(element) {
                Term::Unknown => Some("a set"),
                Term::Pair(key, value) if types.is_unknown(value) => match types.term(key) {
                    Term::Unknown => Some("a relation"),
                    Term::Atom(Type::Int) => Some("a sequence"),
                    _ => None,
                },
                _ => None,
            },
            _ => None,
        };
        outline.map_or_else(|| format!("`{}`", self.spell(ty)), str::to_owned)
    }

    /// Unknowns are spelt `?`, as the members of a carrier that does not exist.
    fn spell(&self, ty: Ty) -> String {
        let carriers = &self.module.carriers;
        let unknown = Type::Carrier(CarrierId(carriers.len() as u32));
        let ty = Resolver::new(unknown).resolve(&self.facts.types, ty);
        spell(&ty, &|id| carriers.get(id.index()).map_or("?", |carrier| &carrier.name.text))
    }
}
