//! Names the parts of a term, so that each is evaluated once, and before the rest.

use reqwright_model::Op;

use super::{Binding, Form, Term, Terms};

impl Terms {
    /// Calls `body` with a term that costs nothing to repeat and stands for `value`.
    pub fn share(&self, value: &Term, body: impl FnOnce(&Term) -> Term) -> Term {
        if value.is_atom() || value.is_huge() {
            return body(value);
        }
        let variable = self.fresh(&value.layout, value.span);
        let body = body(&variable);
        self.let_in(variable, value.clone(), body)
    }

    /// The body of a binding whose condition only gives its one variable a value.
    pub(super) fn named(&self, Binding { variables, condition, body }: &Binding) -> Option<Term> {
        let ([variable], (Op::Equal, [a, b])) = (&variables[..], condition.as_op()?) else {
            return None;
        };
        let (_, value) = [(a, b), (b, a)].into_iter().find(|(name, value)| {
            name.as_var() == variable.as_var() && !value.reads(variable.id())
        })?;
        // Where it costs nothing, the value is put in place, so that plans see through the name.
        Some(
            if value.is_atom() || value.part_of().is_some() || (value.is_huge() && !value.partial) {
                self.substitute(body, &[(variable.id(), value.clone())])
            } else {
                self.let_in(variable.clone(), value.clone(), body.clone())
            },
        )
    }

    pub fn let_in(&self, variable: Term, value: Term, body: Term) -> Term {
        if !body.reads(variable.id()) && !value.partial {
            return body;
        }
        let (layout, span) = (body.layout.clone(), body.span);
        self.node(Form::Let { variable, value, body }, layout, span)
    }

    /// Calls `body` with the description of `set`, after evaluating once each part that is not
    /// itself a description.
    pub(super) fn with_parts(&self, set: &Term, body: impl FnOnce(&Term) -> Term) -> Term {
        let mut parts = Vec::new();
        let set = self.hoist(set, &mut parts, &|part| !part.is_atom());
        self.let_all(parts, body(&set))
    }

    pub(super) fn let_all(&self, parts: Vec<(Term, Term)>, body: Term) -> Term {
        parts.into_iter().rfold(body, |body, (variable, value)| self.let_in(variable, value, body))
    }

    /// Replaces by a fresh variable each largest part that is `wanted`, can be listed, and is
    /// evaluated whenever the whole is.
    pub fn hoist(
        &self,
        term: &Term,
        parts: &mut Vec<(Term, Term)>,
        wanted: &impl Fn(&Term) -> bool,
    ) -> Term {
        if wanted(term) && !term.is_symbolic() {
            let variable = self.fresh(&term.layout, term.span);
            parts.push((variable.clone(), term.clone()));
            return variable;
        }
        match &term.form {
            Form::Let { variable, value, body } if term.is_huge() && wanted(value) => {
                let value = self.hoist(value, parts, wanted);
                self.hoist(&self.substitute(body, &[(variable.id(), value)]), parts, wanted)
            }
            Form::Op(op, operands) if !matches!(op, Op::And | Op::Or | Op::If | Op::Holds) => {
                let before = parts.len();
                let operands =
                    operands.iter().map(|part| self.hoist(part, parts, wanted)).collect();
                if parts.len() == before {
                    term.clone()
                } else {
                    self.op(*op, operands, term.layout.clone(), term.span)
                }
            }
            _ => term.clone(),
        }
    }
}
