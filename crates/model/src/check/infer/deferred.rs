//! Overloaded operators and field accesses, which wait until enough is known of their operands.
//!
//! A question is asked again only when one of the unknowns that it waits for is bound.

use std::collections::{BTreeSet, HashMap};

use super::Inference;
use super::mismatch::Typed;
use super::signature::Signature;
use super::unify::{Term, Ty};
use crate::Diagnostic;
use crate::syntax::{Expr, Name};

pub enum Question<'a> {
    Overload { signatures: Vec<Signature>, operands: Vec<Typed> },
    Field { record: Typed, field: &'a Name },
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
}

enum Answer {
    Type(Ty),
    /// An error is reported.
    Failed,
    WaitFor(Vec<Ty>),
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
            if let Question::Field { record, .. } = open.question {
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
        result.map_or(Answer::Failed, Answer::Type)
    }

    fn field(&mut self, record: Typed, field: &Name) -> Answer {
        let fields = match self.facts.types.term(record.ty) {
            Term::Unknown => return Answer::WaitFor(self.facts.types.unknowns([record.ty])),
            Term::Record(fields) => fields,
            _ => {
                let message = format!("expected a record, found {}", self.describe(record.ty));
                self.report.add(Diagnostic::error("type-mismatch", record.span, message));
                return Answer::Failed;
            }
        };
        if let Ok(index) = fields.binary_search_by(|(name, _)| name.cmp(&field.text)) {
            return Answer::Type(fields[index].1);
        }
        let message = format!("this record has no field `{}`", field.text);
        let error = Diagnostic::error("unknown-field", field.span, message);
        let known = fields.iter().map(|(name, _)| name.as_str());
        let advice = format!("its type is {}", self.describe(record.ty));
        self.report.unknown(error, &field.text, known, &advice);
        Answer::Failed
    }
}
