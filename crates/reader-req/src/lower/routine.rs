//! Functions, operations and scenarios.

use reqwright_model::syntax::{
    Builtin, Clause, Declared, Definition, DefinitionKind, Expr, ExprKind, Former, InternalEvent,
    Module, Name, Operation, OperationKind, Scenario, Stmt, StmtKind,
};

use super::Lowerer;
use super::build::{block, builtin, named, skip, tagged};
use super::step::Callee;
use crate::ast::{self, Body, Declaration, Results, Routine, RoutineKind};

const RESULT: &str = "result";

impl<'a> Lowerer<'a> {
    pub(super) fn routine(
        &mut self,
        declaration: &Declaration,
        routine: &Routine,
        module: &mut Module,
    ) {
        if routine.is_callable() {
            module.definitions.extend(self.scoped(|lowerer| lowerer.function(routine)));
        }
        let kind = match routine.kind {
            RoutineKind::Function => return,
            RoutineKind::Query => OperationKind::Query,
            RoutineKind::Event | RoutineKind::Internal => OperationKind::Event,
            _ => OperationKind::Operation,
        };
        let operation = self.operation(declaration, routine, kind);
        if routine.kind == RoutineKind::Internal {
            let Operation { name, parameters, body, .. } = operation;
            module.internal_events.push(InternalEvent { name, parameters, body });
        } else {
            module.operations.push(operation);
        }
    }

    fn function(&mut self, routine: &Routine) -> Option<Definition> {
        let parameters = self.parameters(&routine.parameters);
        let result = self.scoped(|lowerer| lowerer.results(routine));
        let mut sets: Vec<_> = result.into_iter().filter_map(|result| result.set).collect();
        let result = match sets.len() {
            0 | 1 => sets.pop(),
            _ => Some(Expr { kind: ExprKind::Type(Former::Tuple, sets), span: routine.name.span }),
        };
        let body = self.function_body(&routine.name, routine.body.as_ref()?);
        Some(Definition {
            name: routine.name.clone(),
            kind: DefinitionKind::Function { parameters, result, body },
        })
    }

    fn results(&mut self, routine: &Routine) -> Vec<Declared> {
        let mut name = Name { text: RESULT.to_owned(), span: routine.name.span };
        let set = match &routine.results {
            Results::Named(fields) => return self.parameters(fields),
            Results::One(ty) => {
                name.span = ty.values.span;
                Some(self.ty(ty, Some(&name)))
            }
            Results::None if routine.has_result() => None,
            Results::None => return Vec::new(),
        };
        self.declare(RESULT);
        vec![Declared { name, set }]
    }

    pub(super) fn operation(
        &mut self,
        declaration: &Declaration,
        routine: &Routine,
        kind: OperationKind,
    ) -> Operation {
        let (parameters, results) = (self.parameters(&routine.parameters), self.results(routine));
        let body = match &routine.body {
            Some(Body::Block(body)) => self.block(body),
            Some(Body::Value(value)) => self
                .with_hoisted(value.span, |lowerer| StmtKind::Return(Some(lowerer.value(value)))),
            None => skip(routine.name.span),
        };
        Operation {
            name: routine.name.clone(),
            span: declaration.span,
            description: declaration.description.clone(),
            kind,
            parameters,
            results,
            errors: routine.errors.clone(),
            guard: None,
            body: tagged(&declaration.tags, body),
        }
    }

    pub(super) fn episode_declaration(
        &mut self,
        declaration: &Declaration,
        routine: &Routine,
    ) -> Scenario {
        let Operation { name, span, description, parameters, mut results, body, .. } =
            self.operation(declaration, routine, OperationKind::Operation);
        Scenario {
            name,
            span,
            description,
            is_episode: true,
            parameters,
            result: results.pop(),
            body,
        }
    }

    /// The same scenario, with its parameters bound by its first step, or else chosen.
    pub(super) fn main_scenario(
        &mut self,
        declaration: &Declaration,
        routine: &'a Routine,
        mut scenario: Scenario,
    ) -> Scenario {
        scenario.is_episode = false;
        let parameters = std::mem::take(&mut scenario.parameters);
        let Some(Body::Block(body)) = routine.body.as_ref().filter(|_| !parameters.is_empty())
        else {
            return scenario;
        };
        let mut open: Vec<_> =
            parameters.into_iter().filter_map(|each| Some((each.name, each.set?))).collect();
        open.iter().for_each(|(name, _)| self.declare(&name.text));
        let (mut statements, mut rest) = (Vec::new(), &body.statements[..]);
        if let Some((first, others)) = rest.split_first()
            && let Some(step) = self.as_plain_step(first)
        {
            let step = self
                .with_hoisted(first.span, |lowerer| lowerer.first_step(step, routine, &mut open));
            // Those that the step reads are needed before it. The rest can wait.
            let is_read = |(name, _): &mut (Name, _)| {
                self.locals.iter().any(|local| local.name == name.text && local.is_read)
            };
            statements.extend(open.extract_if(.., is_read).map(choice));
            statements.push(tagged(&first.tags, step));
            rest = others;
        }
        statements.extend(open.into_iter().map(choice));
        statements.extend(self.statements(rest));
        scenario.body = tagged(&declaration.tags, tagged(&body.tags, block(statements, body.span)));
        scenario
    }

    fn as_plain_step<'w>(&mut self, statement: &'w ast::Stmt) -> Option<&'w ast::Step> {
        let ast::StmtKind::Step(step) = &statement.kind else { return None };
        match self.callee(&step.call)? {
            Callee::Own(routine, _)
                if matches!(routine.kind, RoutineKind::Scenario | RoutineKind::Internal) =>
            {
                None
            }
            _ => Some(step),
        }
    }

    /// Takes the parameters that the step binds out of `open`.
    fn first_step(
        &mut self,
        written: &ast::Step,
        routine: &'a Routine,
        open: &mut Vec<(Name, Expr)>,
    ) -> StmtKind {
        self.unbound = routine.parameters.iter().collect();
        let step = self.step(written);
        let unbound = std::mem::take(&mut self.unbound);
        let Some(mut step) = step else { return StmtKind::Invalid };
        let is_bound =
            |(name, _): &mut (Name, _)| !unbound.iter().any(|field| field.name.text == name.text);
        let types = open
            .extract_if(.., is_bound)
            .map(|(name, set)| builtin(Builtin::In, [named(&name), set], name.span));
        step.filter.splice(0..0, types);
        StmtKind::Step(step)
    }
}

fn choice((name, set): (Name, Expr)) -> Stmt {
    Stmt { span: name.span.to(set.span), kind: StmtKind::Choose(vec![Clause::For(name, set)]) }
}
