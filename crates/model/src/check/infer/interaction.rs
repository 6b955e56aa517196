//! The names and types in steps.

use super::Inference;
use super::unify::Ty;
use crate::Diagnostic;
use crate::check::structure::errors_of;
use crate::syntax::{Declared, Expr, Name, Operation, Step};

impl<'a> Inference<'a, '_> {
    /// That of the one result, or the tuple of several.
    pub(super) fn answer_type(&mut self, results: &'a [Declared]) -> Option<Ty> {
        let types: Vec<_> = results.iter().map(|it| self.type_of_declared(&it.name)).collect();
        match types[..] {
            [] => None,
            [only] => Some(only),
            _ => Some(self.facts.types.tuple(types)),
        }
    }

    fn find<T>(
        &mut self,
        name: &Name,
        noun: &str,
        all: &'a [T],
        name_of: fn(&T) -> &Name,
    ) -> Option<&'a T> {
        let found = all.iter().find(|it| name_of(it).text == name.text);
        if found.is_none() {
            let message = format!("unknown {noun} `{}`", name.text);
            let error = Diagnostic::error("unknown-name", name.span, message);
            let known = all.iter().map(|it| name_of(it).text.as_str());
            self.report.unknown(error, &name.text, known, "declare it");
        }
        found
    }

    pub(super) fn step(&mut self, step: &'a Step) {
        let operation = self.find(&step.operation, "step", &self.module.operations, |it| &it.name);
        let Name { text, span } = &step.operation;
        let operation = operation.filter(|it| {
            self.count(text, *span, it.parameters.len(), step.parameters.len(), "argument")
        });
        for (at, name) in step.parameters.iter().enumerate() {
            let ty = operation.map(|it| self.type_of_declared(&it.parameters[at].name));
            self.bind_or_unknown(name, ty);
        }
        if let Some(answer) = &step.answer {
            let ty =
                operation.and_then(|it| self.answer_or_error(&it.name, &it.results, step.span));
            self.bind_or_unknown(answer, ty);
        }
        if let (Some(operation), Some(error)) = (operation, &step.error) {
            self.error_of(operation, error);
        }
        step.arguments.iter().for_each(|argument| self.predicate(argument));
        let types: Vec<_> = step.bindings.iter().map(|(_, value)| self.expr(value).ty).collect();
        step.bindings.iter().zip(types).for_each(|((name, _), ty)| self.bind(name, ty));
        step.filter.iter().for_each(|condition| self.predicate(condition));
    }

    fn bind_or_unknown(&mut self, name: &'a Name, ty: Option<Ty>) {
        let ty = ty.unwrap_or_else(|| self.facts.types.unknown());
        self.bind(name, ty);
    }

    fn answer_or_error(
        &mut self,
        callee: &Name,
        results: &'a [Declared],
        span: crate::Span,
    ) -> Option<Ty> {
        let ty = self.answer_type(results);
        if ty.is_none() {
            let error =
                Diagnostic::error("no-result", span, format!("`{}` has no result", callee.text));
            self.report.add(error.with_label(callee.span, "declared here"));
        }
        ty
    }

    fn error_of(&mut self, operation: &Operation, error: &Name) {
        let known: Vec<_> = errors_of(operation).map(|it| it.text.as_str()).collect();
        if !known.contains(&error.text.as_str()) {
            let message = format!("`{}` never fails with `{}`", operation.name.text, error.text);
            let fault = Diagnostic::error("unknown-error", error.span, message)
                .with_label(operation.name.span, "declared here");
            self.report.unknown(fault, &error.text, known, "name the error there, after `fails`");
        }
    }

    pub(super) fn episode(&mut self, name: &Name, arguments: &'a [Expr], result: Option<&'a Name>) {
        let scenario = self.find(name, "scenario", &self.module.scenarios, |it| &it.name);
        scenario.iter().for_each(|it| self.arguments(name, &it.parameters, arguments));
        if let Some(result) = result {
            let ty = scenario
                .and_then(|it| self.answer_or_error(&it.name, it.result.as_slice(), name.span));
            self.bind_or_unknown(result, ty);
        }
    }

    pub(super) fn internal_event(&mut self, name: &Name, arguments: &'a [Expr]) {
        let event = self.find(name, "internal event", &self.module.internal_events, |it| &it.name);
        event.iter().for_each(|it| self.arguments(name, &it.parameters, arguments));
    }
}
