//! Overloaded operators, field accesses and the like, which wait until enough is known of their operands.
//!
//! A question is asked again only when one of the unknowns that it waits for is bound.

use std::collections::{BTreeSet, HashMap};

use super::Inference;
use super::mismatch::Typed;
use super::signature::Signature;
use super::unify::{Term, Ty};
use super::widening::Operand;
use crate::syntax::{Builtin, Expr, Name};
use crate::{Diagnostic, Span};

pub enum Question<'a> {
    Overload {
        signatures: Vec<Signature>,
        operands: Vec<Typed>,
    },
    Field {
        record: Typed,
        field: &'a Name,
    },
    Tuple {
        value: Typed,
        count: usize,
    },
    Builtin {
        builtin: Builtin,
        operands: Vec<Operand<'a>>,
    },
    /// What `for` goes through.
    Item(Typed),
    /// Whether `{}` is a set or a map.
    Braces,
}

struct Deferred<'a> {
    question: Question<'a>,
    expr: &'a Expr,
    /// The type that the rest of the model sees.
    result: Ty,
}

#[derive(Default)]
pub struct Agenda<'a> {
    /// `None` once answered.
    questions: Vec<Option<Deferred<'a>>>,
    waiting_for: HashMap<Ty, BTreeSet<usize>>,
    /// The types of the `{}` that were not known at once.
    pub braces: Vec<Ty>,
}

pub enum Answer {
    Type(Ty),
    /// An error is reported.
    Failed,
    WaitFor(Vec<Ty>),
}

impl From<Option<Ty>> for Answer {
    fn from(ty: Option<Ty>) -> Self {
        ty.map_or(Answer::Failed, Answer::Type)
    }
}

impl<'a> Inference<'a, '_> {
    /// The expression's type, which stays unknown until the question is answered.
    pub(super) fn ask(&mut self, expr: &'a Expr, question: Question<'a>) -> Ty {
        let result = self.facts.types.unknown();
        self.agenda.questions.push(Some(Deferred { question, expr, result }));
        self.attempt(self.agenda.questions.len() - 1, false);
        result
    }

    pub(super) fn revisit_deferred(&mut self) {
        loop {
            let bound = self.facts.types.take_bound();
            if bound.is_empty() {
                return;
            }
            for unknown in bound {
                for index in self.agenda.waiting_for.remove(&unknown).unwrap_or_default() {
                    self.attempt(index, false);
                }
            }
        }
    }

    /// Gives each operator that the types leave open its first reading.
    pub(super) fn settle_by_default(&mut self) {
        self.revisit_deferred();
        // After an error, what is open may be so because of it, and a guess could add false ones.
        for index in 0..self.agenda.questions.len() {
            if !self.report.failed {
                self.attempt(index, true);
                self.revisit_deferred();
            }
        }
        if self.report.failed {
            return;
        }
        for open in self.agenda.questions.iter().flatten() {
            if self.in_words() {
                let message = "cannot tell what type this works on";
                let error = Diagnostic::error("unknown-type", open.expr.span, message);
                return self
                    .report
                    .add(error.with_hint("write the type of the variable that it reads"));
            } else if let Question::Field { record, .. } = open.question {
                let message = "cannot tell which fields this record has";
                let error = Diagnostic::error("unknown-type", record.span, message);
                self.report.add(error.with_hint("say which set of records it belongs to"));
            }
        }
    }

    fn attempt(&mut self, index: usize, take_first: bool) {
        let Some(deferred) = self.agenda.questions[index].take() else { return };
        let answer = match &deferred.question {
            Question::Overload { signatures, operands } => {
                self.overload(&deferred, signatures, operands, take_first)
            }
            Question::Field { record, field } => self.field(*record, field),
            Question::Tuple { value, count } => {
                self.taken_as_tuple(*value, *count, deferred.expr.span)
            }
            Question::Builtin { builtin, operands } => {
                self.builtin_type(*builtin, operands, deferred.expr.span)
            }
            Question::Item(collection) => self.wait_for(collection.ty).unwrap_or_else(|| {
                let item = self.facts.types.item(collection.ty);
                item.or_else(|| self.not_a("a collection", *collection)).into()
            }),
            Question::Braces => match self.facts.types.term(deferred.result) {
                Term::Unknown if !take_first => {
                    Answer::WaitFor(self.facts.types.unknowns([deferred.result]))
                }
                Term::Map(..) => Answer::Type(deferred.result),
                _ => {
                    let element = self.facts.types.unknown();
                    Answer::Type(self.facts.types.set(element))
                }
            },
        };
        match answer {
            Answer::Type(ty) => {
                self.expect(deferred.result, Typed { ty, span: deferred.expr.span }, None);
            }
            Answer::Failed => {}
            Answer::WaitFor(unknowns) => {
                for unknown in unknowns {
                    self.agenda.waiting_for.entry(unknown).or_default().insert(index);
                }
                self.agenda.questions[index] = Some(deferred);
            }
        }
    }

    /// The answer to give while nothing is known of the type.
    pub(super) fn wait_for(&self, ty: Ty) -> Option<Answer> {
        let types = &self.facts.types;
        types.is_unknown(ty).then(|| Answer::WaitFor(types.unknowns([ty])))
    }

    fn overload(
        &mut self,
        deferred: &Deferred<'a>,
        signatures: &[Signature],
        operands: &[Typed],
        take_first: bool,
    ) -> Answer {
        let types = &mut self.facts.types;
        let actual: Vec<_> = operands.iter().map(|o| o.ty).chain([deferred.result]).collect();
        let fits = signatures.iter().map(|signature| {
            let instance = signature.instantiate(operands.len(), types);
            let expected = instance.operands.into_iter().chain([instance.result]);
            types.count_unifiable(expected.zip(actual.iter().copied()))
        });
        let fits: Vec<_> = fits.collect();
        if !take_first && fits.iter().filter(|&&fit| fit == actual.len()).count() > 1 {
            return Answer::WaitFor(types.unknowns(actual));
        }
        // When none fits, the one that gets furthest words the error.
        let ranked = signatures.iter().zip(fits);
        let best = ranked.min_by_key(|&(_, fit)| std::cmp::Reverse(fit));
        let result = best.and_then(|(&best, _)| self.apply(deferred.expr, best, operands));
        result.into()
    }

    fn taken_as_tuple(&mut self, value: Typed, count: usize, pattern: Span) -> Answer {
        let parts = match self.facts.types.term(value.ty) {
            Term::Unknown => return Answer::WaitFor(self.facts.types.unknowns([value.ty])),
            Term::Record(fields) if fields.iter().any(|field| field.0 == "0") => fields.len(),
            _ => return self.not_a("a tuple", value).into(),
        };
        if parts == count {
            return Answer::Type(value.ty);
        }
        let message = format!("the tuple has {parts} parts, not {count}");
        let error = Diagnostic::error("operand-count", pattern, message);
        self.report.add(error.with_hint("write `_` for a part that is not needed"));
        Answer::Failed
    }

    pub(super) fn field(&mut self, record: Typed, field: &Name) -> Answer {
        let fields = match self.facts.types.term(record.ty) {
            Term::Unknown => return Answer::WaitFor(self.facts.types.unknowns([record.ty])),
            Term::Record(fields) => fields,
            _ => return self.not_a("a record", record).into(),
        };
        if let Some(&(_, ty)) = fields.iter().find(|(name, _)| *name == field.text) {
            return Answer::Type(ty);
        }
        let message = format!("this record has no field `{}`", field.text);
        let error = Diagnostic::error("unknown-field", field.span, message);
        let known = fields.iter().map(|(name, _)| name.as_str());
        let advice = format!("its type is {}", self.describe(record.ty));
        self.report.unknown(error, &field.text, known, &advice);
        Answer::Failed
    }
}
