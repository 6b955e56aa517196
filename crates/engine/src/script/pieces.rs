//! Compiles the expressions, plain statements and patterns that the lines of a scenario run.

use super::assemble::Assembler;
use super::code::{Fragment, Matcher, Slot};
use crate::compile::{Formula, Mode, Program};
use reqwright_model::{Expr, Op, Operation, Pattern, Role, Stmt, StmtKind, VarId};
use std::collections::BTreeSet;

impl Assembler<'_> {
    pub(super) fn slot(&self, variable: VarId) -> Option<Slot> {
        self.scope.iter().rposition(|&other| other == Some(variable))
    }

    pub(super) fn formula_with(&self, expr: &Expr, label: &[VarId]) -> Formula {
        let state = self.packing.variables.iter().map(|&id| Some(id));
        let slots = state.chain(self.scope.iter().copied()).chain(label.iter().map(|&id| Some(id)));
        Formula::compile(self.terms, slots.collect(), &self.terms.lower(self.model, expr))
    }

    pub(super) fn formula(&self, expr: &Expr) -> Formula {
        self.formula_with(expr, &[])
    }

    /// The first `given` of `chosen` are given too.
    pub(super) fn fragment(
        &self,
        guard: &Expr,
        body: &Stmt,
        chosen: &[VarId],
        given: usize,
    ) -> Fragment {
        let (model, written) = (self.model, body.writes());
        let used = guard.free_variables().into_iter().chain(body.reads()).chain(written.clone());
        let locals = used.collect::<BTreeSet<_>>().into_iter().filter(|id| !chosen.contains(id));
        let (mut parameters, slots): (Vec<_>, Vec<_>) =
            locals.filter_map(|id| Some((id, self.slot(id)?))).unzip();
        parameters.extend(chosen);
        let writes = written.into_iter().filter(|&id| model[id].role == Role::State).collect();
        let operation =
            Operation { parameters, guard: guard.clone(), ..Operation::of(body.clone(), writes) };
        let mode = Mode::Partly { given: slots.len() + given };
        let program = Program::compile(self.terms, model, self.packing, &operation, &[], mode);
        Fragment { program, slots }
    }

    pub(super) fn matcher(&self, pattern: &Pattern) -> Box<Matcher> {
        let (operation, span) = (&self.model[pattern.operation], pattern.condition.span);
        let label = [&operation.parameters[..], &operation.results].concat();
        let all = |parts: Vec<&Expr>| {
            Expr::predicate(Op::And, parts.into_iter().cloned().collect(), span)
        };
        let conjuncts = pattern.condition.conjuncts();
        let is_about_arguments =
            |part: &&&Expr| !operation.results.iter().any(|id| part.free_variables().contains(id));
        let (early, late) =
            conjuncts.split_at(conjuncts.iter().take_while(is_about_arguments).count());
        let skip = Stmt { kind: StmtKind::Skip, span };
        let (lister, answerer) = match &operation.answers {
            Some(answers) => {
                let guard = all([&[&operation.guard], early, &[answers], late].concat());
                let answerer = self.fragment(&guard, &skip, &label, operation.parameters.len());
                (self.fragment(&guard, &skip, &label, 0), Some(answerer.program))
            }
            None => {
                let guard = all([&[&operation.guard], early].concat());
                (self.fragment(&guard, &skip, &operation.parameters, 0), None)
            }
        };
        let binding = |(variable, value): &(VarId, Expr)| {
            (self.slot(*variable).expect("it is in scope"), self.formula_with(value, &label))
        };
        Box::new(Matcher {
            operation: pattern.operation,
            mark: pattern.mark,
            depth: self.scope.len(),
            on_arguments: self.formula_with(&all(early.to_vec()), &label),
            on_results: self.formula_with(&all(late.to_vec()), &label),
            bindings: pattern.bindings.iter().map(binding).collect(),
            lister,
            answerer,
        })
    }

    pub(super) fn watcher(&mut self, pattern: &Pattern) -> Box<Matcher> {
        self.watched.insert(pattern.operation);
        self.matcher(pattern)
    }
}
