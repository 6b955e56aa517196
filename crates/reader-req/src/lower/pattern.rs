//! Patterns, as tests on the parts of a value and names for them.

use reqwright_model::Span;
use reqwright_model::syntax::{Builtin, Expr, ExprKind, Member, Name};

use super::Lowerer;
use super::build::{builtin, field, named};
use super::condition::Part;
use crate::ast::{self, ExprKind as Written};

/// The name at the root of a chain of fields.
pub fn root(value: &Expr) -> Option<&str> {
    match &value.kind {
        ExprKind::Name(name) => Some(name),
        ExprKind::Field(of, _) | ExprKind::Tupled(of, _) => root(of),
        _ => None,
    }
}

impl Lowerer<'_> {
    /// Declares a name or a tuple of them, and gives a name for the whole.
    pub(super) fn target(&mut self, target: &ast::Expr) -> (Name, Vec<Part>) {
        if let Written::Let(name) = &target.kind {
            self.declare(&name.text);
            return (name.clone(), Vec::new());
        }
        let (whole, mut parts) = (self.invent(target.span), Vec::new());
        self.add_pattern(named(&whole), target, false, &mut parts);
        (whole, parts)
    }

    /// Adds what `value is pattern` comes to.
    pub(super) fn add_match(
        &mut self,
        mut value: Expr,
        pattern: &ast::Expr,
        span: Span,
        parts: &mut Vec<Part>,
    ) {
        // Unless it is compared as a whole, it is read many times, perhaps past a name that hides it.
        let is_read_once = self.inner_patterns(pattern).is_none();
        let is_stable = root(&value).is_some_and(|root| !self.binds(pattern, root));
        if !is_read_once && !is_stable && self.link(span) {
            let whole = self.invent(value.span);
            parts.push(Part::Bind(whole.clone(), std::mem::replace(&mut value, named(&whole))));
        }
        let first = parts.len();
        self.add_pattern(value, pattern, false, parts);
        let mut tests = parts[first..].iter_mut().filter_map(|part| match part {
            Part::Test(test) => Some(test),
            _ => None,
        });
        if let Some(test) = tests.next() {
            test.span = span;
        }
    }

    fn inner_patterns<'w>(&self, pattern: &'w ast::Expr) -> Option<Vec<&'w ast::Expr>> {
        match &pattern.kind {
            Written::Tuple(parts) => Some(parts.iter().collect()),
            Written::Record { base: None, fields, .. } => {
                Some(fields.iter().map(|field| &field.1).collect())
            }
            _ => Some(self.member(pattern)?.1?.iter().collect()),
        }
    }

    fn binds(&self, pattern: &ast::Expr, name: &str) -> bool {
        matches!(&pattern.kind, Written::Let(bound) if bound.text == name)
            || self.inner_patterns(pattern).into_iter().flatten().any(|part| self.binds(part, name))
    }

    /// Whether it fits one value alone.
    fn is_plain(&self, pattern: &ast::Expr) -> bool {
        let is_whole = match &pattern.kind {
            Written::Wildcard | Written::Let(_) | Written::Range(..) => false,
            Written::Name(name) if self.unbound.iter().any(|field| field.name.text == *name) => {
                false
            }
            Written::Record { name, base: None, fields } => {
                let declared = self.globals.records.get(name.text.as_str());
                declared.is_none_or(|declared| declared.len() <= fields.len())
            }
            _ => match self.member(pattern) {
                Some((member, None)) => !self.lacks_payload(&member),
                _ => true,
            },
        };
        is_whole
            && self.inner_patterns(pattern).into_iter().flatten().all(|part| self.is_plain(part))
    }

    /// Whether this name alone, as `Some` is, stands for a member with any payload.
    fn lacks_payload(&self, member: &Member) -> bool {
        self.globals.members(&member.name.text).any(|fields| fields > 0)
    }

    /// In a step, what a pattern names is not in scope for the other arguments, so the part of the
    /// value is put in its place.
    pub(super) fn add_pattern(
        &mut self,
        value: Expr,
        pattern: &ast::Expr,
        in_step: bool,
        parts: &mut Vec<Part>,
    ) {
        let span = pattern.span;
        let mut compare = |lowerer: &mut Self, how, value| {
            let other = match in_step {
                true => lowerer.value(pattern),
                false => lowerer.reached(parts, |lowerer| lowerer.value(pattern)),
            };
            parts.push(Part::Test(builtin(how, [value, other], span)));
        };
        match &pattern.kind {
            _ if self.is_plain(pattern) => compare(self, Builtin::Equal, value),
            Written::Range(..) => compare(self, Builtin::In, value),
            Written::Wildcard => {}
            Written::Let(name) => self.bind(name.clone(), value, in_step, parts),
            Written::Name(name) if self.is_local(name) => {
                self.bind(Name { text: name.clone(), span }, value, in_step, parts);
            }
            Written::Tuple(inner) => {
                let value = Expr { kind: ExprKind::Tupled(value.into(), inner.len()), span };
                for (index, part) in inner.iter().enumerate() {
                    self.add_pattern(field(value.clone(), index, part.span), part, in_step, parts);
                }
            }
            Written::Record { name: record, fields, .. } => {
                for (name, part) in fields {
                    if self.has_field(record, name) {
                        self.add_pattern(
                            field(value.clone(), &name.text, name.span),
                            part,
                            in_step,
                            parts,
                        );
                    }
                }
            }
            _ => {
                let Some((member, inner)) = self.member(pattern) else { return };
                let count = inner.map(<[_]>::len);
                let (member, inner) = (Box::new(member), inner.unwrap_or_default());
                let kind = ExprKind::Is(value.clone().into(), member.clone(), count);
                parts.push(Part::Test(Expr { kind, span }));
                for (index, part) in inner.iter().enumerate() {
                    let (value, member) = (value.clone().into(), member.clone());
                    let kind = ExprKind::Payload { value, member, index, count: inner.len() };
                    self.add_pattern(Expr { kind, span: part.span }, part, in_step, parts);
                }
            }
        }
    }

    fn has_field(&mut self, record: &Name, name: &Name) -> bool {
        let Some(&fields) = self.globals.records.get(record.text.as_str()) else {
            let known: Vec<_> = self.globals.records.keys().copied().collect();
            self.unknown(record, format!("there is no record `{}`", record.text), known);
            return true;
        };
        let known = || fields.iter().map(|field| field.name.text.as_str());
        let is_known = known().any(|field| field == name.text);
        if !is_known {
            self.unknown(name, format!("`{}` has no field `{}`", record.text, name.text), known());
        }
        is_known
    }

    fn bind(&mut self, name: Name, value: Expr, in_step: bool, parts: &mut Vec<Part>) {
        self.unbound.retain(|field| field.name.text != name.text);
        if in_step {
            self.alias(&name.text, value.clone());
        } else {
            self.declare(&name.text);
        }
        if self.link(name.span) {
            parts.push(Part::Bind(name, value));
        }
    }
}
