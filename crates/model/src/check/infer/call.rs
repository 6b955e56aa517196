//! Calls, quantifiers and comprehensions.

use super::Inference;
use super::deferred::Question;
use super::facts::Meaning;
use super::unify::{Term, Ty};
use crate::syntax::{Builtin, Clause, Declared, DefinitionKind, Expr, Gather, Name};
use crate::{Diagnostic, Span};

impl<'a> Inference<'a, '_> {
    pub(super) fn call(
        &mut self,
        expr: &'a Expr,
        name: &'a Name,
        arguments: &'a [Expr],
        hint: Option<Ty>,
    ) -> Option<Ty> {
        let text = name.text.as_str();
        if let Some(&index) = self.definitions.functions.get(text)
            && let DefinitionKind::Function { parameters, .. } =
                &self.module.definitions[index].kind
        {
            let result = self.definition(index, name.span)?;
            self.facts.meaning_of.insert(expr, Meaning::Definition(index));
            self.arguments(name, parameters, arguments);
            return Some(result);
        }
        if self.is_member(text) {
            return self.member(expr, None, text, name.span, arguments, hint);
        }
        if let Some(&(_, builtin)) = Builtin::NAMED.iter().find(|(known, _)| *known == text) {
            self.facts.meaning_of.insert(expr, Meaning::Builtin(builtin));
            return self.builtin(expr, builtin, arguments, hint);
        }
        self.unknown_function(name);
        None
    }

    fn unknown_function(&mut self, Name { text, span }: &Name) {
        let error = Diagnostic::error("unknown-name", *span, format!("unknown function `{text}`"));
        if self.scopes.get(text).is_some() {
            return self
                .report
                .add(error.with_hint(format!("to look an entry up, write `{text}[key]`")));
        }
        let own = self.definitions.functions.keys().chain(self.definitions.members.keys()).copied();
        let known = own.chain(Builtin::NAMED.map(|(name, _)| name)).chain(["Some"]);
        self.report.unknown(error, text, known, "declare it with `fn`");
    }

    pub(super) fn arguments(
        &mut self,
        callee: &Name,
        parameters: &'a [Declared],
        arguments: &'a [Expr],
    ) {
        if self.count(&callee.text, callee.span, parameters.len(), arguments.len(), "argument") {
            for (parameter, argument) in parameters.iter().zip(arguments) {
                let ty = self.type_of_declared(&parameter.name);
                self.expr_of_type(argument, ty);
            }
        }
    }

    /// Returns whether as many are given as are needed.
    pub(super) fn count(
        &mut self,
        name: &str,
        span: Span,
        needed: usize,
        given: usize,
        noun: &str,
    ) -> bool {
        if needed != given {
            let plural = if needed == 1 { "" } else { "s" };
            let message = format!("`{name}` takes {needed} {noun}{plural}, not {given}");
            self.report.add(Diagnostic::error("operand-count", span, message));
        }
        needed == given
    }

    /// Declares `variable` as an item of the collection.
    pub(super) fn each(&mut self, variable: &'a Name, collection: &'a Expr) {
        let typed = self.expr(collection);
        let item = self.ask(collection, Question::Item(typed));
        self.bind(variable, item);
    }

    pub(super) fn clauses(&mut self, clauses: &'a [Clause]) {
        for clause in clauses {
            match clause {
                Clause::For(variable, collection) => self.each(variable, collection),
                Clause::Let(name, value) => {
                    let ty = self.expr(value).ty;
                    self.bind(name, ty);
                }
                Clause::Where(condition) => self.predicate(condition),
            }
        }
    }

    pub(super) fn gather(
        &mut self,
        gather: Gather,
        body: &'a Expr,
        hint: Option<Ty>,
    ) -> Option<Ty> {
        let item_hint = hint.and_then(|hint| self.facts.types.item(hint));
        let term = match gather {
            Gather::All | Gather::Some => {
                self.predicate(body);
                return Some(Ty::BOOL);
            }
            Gather::Set => Term::Set(self.one_type([body], item_hint)?),
            Gather::Sequence => Term::Sequence(self.one_type([body], item_hint)?),
            Gather::Map => {
                let entry = self.entry_of(hint).map(|entry| self.facts.types.tuple(entry));
                let entry = self.operand(body, entry).ty;
                let Term::Record(parts) = self.facts.types.term(entry) else { return None };
                Term::Map(parts.first()?.1, parts.get(1)?.1)
            }
        };
        Some(self.facts.types.add(term))
    }

    /// The types of a map's keys and values.
    pub(super) fn entry_of(&self, map: Option<Ty>) -> Option<[Ty; 2]> {
        match *self.facts.types.term(map?) {
            Term::Map(key, value) => Some([key, value]),
            _ => None,
        }
    }
}
