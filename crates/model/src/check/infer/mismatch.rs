//! Holds a type against the one expected, and words the difference.

use super::unify::{Resolver, Term, Ty};
use super::{Facts, Inference};
use crate::check::spelling::Speller;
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
        if self.in_words() {
            return Diagnostic {
                hint: self.advice(expected, found.ty).map(str::to_owned),
                ..error
            };
        }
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

    fn advice(&self, expected: Ty, found: Ty) -> Option<&'static str> {
        let types = &self.facts.types;
        let is_number = |ty| self.width(ty).is_some();
        Some(match (types.term(expected), types.term(found)) {
            _ if is_number(expected) && is_number(found) => {
                "a number never narrows by itself; use `round`, `floor` or `ceil`"
            }
            (Term::Atom(Type::Duration), _) if is_number(found) => {
                "give it a unit, as in `5s`, or multiply it by `1s`"
            }
            (Term::Atom(Type::Instant), Term::Atom(Type::Duration)) => {
                "add it to an instant, such as `now`"
            }
            _ => match (types.optional(expected), types.optional(found)) {
                (Some(_), None) => "wrap it: `Some(x)`",
                (None, Some(_)) => {
                    "take the value out with `is Some(let x)`, `unwrap` or `unwrap_or`"
                }
                _ => match (types.term(expected), types.term(found)) {
                    (Term::Set(_), Term::Set(_)) | (Term::Sequence(_), Term::Sequence(_)) => {
                        return None;
                    }
                    (Term::Set(_), Term::Sequence(_)) => {
                        "`set(xs)` is the set of a sequence's items"
                    }
                    (Term::Set(_), Term::Map(..)) => "`keys(m)` is the set of a map's keys",
                    (Term::Sequence(_), Term::Set(_)) => "`sorted(s)` lists a set",
                    (Term::Set(_), _) => "for the set of one value, write `{x}`",
                    (Term::Sequence(_), _) => "for the sequence of one item, write `[x]`",
                    _ => return None,
                },
            },
        })
    }

    /// Reports that `found` is not what these words describe. It gives no type.
    pub(super) fn not_a<T>(&mut self, expected: &str, found: Typed) -> Option<T> {
        let message = format!("expected {expected}, found {}", self.describe(found.ty));
        self.report.add(Diagnostic::error("type-mismatch", found.span, message));
        None
    }

    /// Words for a type of which only the outline is known, and otherwise its spelling.
    pub(super) fn describe(&self, ty: Ty) -> String {
        let types = &self.facts.types;
        let outline = match *types.term(ty) {
            _ if types.is_too_large(ty) => Some("a very large type"),
            Term::Pair(left, right) if types.is_unknown(left) && types.is_unknown(right) => {
                Some("a pair")
            }
            Term::Sequence(item) if types.is_unknown(item) => Some("a sequence"),
            Term::Map(key, value) if types.is_unknown(key) && types.is_unknown(value) => {
                Some("a map")
            }
            _ if types.optional(ty).is_some_and(|it| types.is_unknown(it)) => Some("an `Option`"),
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
        let Facts { carriers, records, types, .. } = &self.facts;
        let mut resolver = Resolver::new(Type::Carrier(CarrierId(carriers.len() as u32)));
        let records =
            records.iter().map(|&(name, ty)| (name.to_owned(), resolver.resolve(types, ty)));
        let named_types: Vec<_> = records.collect();
        let speller =
            Speller { spelling: self.module.spelling, carriers, named_types: &named_types };
        speller.spell(&resolver.resolve(types, ty))
    }
}
