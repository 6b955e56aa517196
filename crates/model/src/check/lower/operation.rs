//! Operations and scenarios as wholes.

use super::body::Body;
use super::{Lowering, build};
use crate::check::structure::{episodes_reached, errors_of};
use crate::syntax::{self, Declared, OperationKind as Kind};
use crate::{
    ActorId, Carrier, CarrierId, Expr, MarkKind, Members, Op, Operation, OperationId,
    OperationKind, Role, Scenario, ScenarioId, Span, Type, Value, VarId,
};

const OK: &str = "ok";

#[derive(Clone)]
pub struct Heading {
    pub parameters: Vec<VarId>,
    pub outcome: Option<VarId>,
    /// Without the outcome.
    pub results: Vec<VarId>,
}

impl<'a> Lowering<'a, '_> {
    pub(super) fn declare_outcomes(&mut self) {
        let mut errors = self.module.operations.iter().flat_map(errors_of).peekable();
        let Some(span) = errors.peek().map(|first| first.span) else { return };
        let mut names = vec![OK.to_owned()];
        for error in errors {
            if !names.contains(&error.text) {
                names.push(error.text.clone());
            }
        }
        self.outcomes = Some(CarrierId(self.facts.carriers.len() as u32));
        let members = Members::Named(names);
        self.facts.carriers.push(Carrier {
            name: "Outcome".to_owned(),
            span,
            members,
            is_opaque: false,
        });
    }

    /// The outcome of refusing with this error, or of not refusing.
    pub(super) fn outcome(&self, error: Option<&syntax::Name>, span: Span) -> Option<Expr> {
        let carrier = self.outcomes?;
        let Members::Named(names) = &self.facts.carriers[carrier.index()].members else {
            return None;
        };
        let index = names.iter().position(|name| name == error.map_or(OK, |it| &it.text))?;
        Some(build::literal(Value::Member(carrier, index as u32), Type::Carrier(carrier), span))
    }

    fn declare_each(&mut self, all: &'a [Declared]) -> Vec<VarId> {
        all.iter().filter_map(|it| self.declare_typed(&it.name, it.set.as_ref())).collect()
    }

    pub(super) fn heading(&mut self, id: OperationId) -> Heading {
        if let Some(known) = self.headings.get(&id) {
            return known.clone();
        }
        let operation = &self.module.operations[id.index()];
        let parameters = self.declare_each(&operation.parameters);
        let outcome = errors_of(operation).next().and(self.outcomes).map(|outcomes| {
            self.add_variable(
                "outcome".to_owned(),
                operation.name.span,
                Type::Carrier(outcomes),
                Role::Result,
            )
        });
        let heading =
            Heading { parameters, outcome, results: self.declare_each(&operation.results) };
        self.headings.insert(id, heading.clone());
        heading
    }

    /// That each variable is in its type.
    fn typings(&mut self, variables: &[VarId]) -> Vec<Expr> {
        let typing = |&variable: &VarId| {
            let read = self.read(variable, self.variables[variable.index()].span);
            self.typing(read, self.sets.get(&variable).copied())
        };
        variables.iter().map(typing).collect()
    }

    pub(super) fn operation(
        &mut self,
        id: OperationId,
        operation: &'a syntax::Operation,
    ) -> Operation {
        let span = operation.name.span;
        let heading = self.heading(id);
        let episodes = episodes_reached(self.module, &operation.body).into_iter();
        let by_episodes = episodes.flat_map(|index| self.scenarios[index].body.writes());
        self.body = Body {
            operation: Some(id),
            interacts: operation.body.descendants().any(syntax::Stmt::is_interaction),
            is_query: operation.kind == Kind::Query,
            is_at_start: true,
            outcome: heading.outcome,
            results: heading.results.clone(),
            written_by_episodes: by_episodes.filter(|&it| self.role(it) == Role::State).collect(),
            ..Body::default()
        };
        let stated = operation.guard.as_ref().map_or(Expr::truth(span), |guard| self.expr(guard));
        let is_answered_by_test = matches!(operation.kind, Kind::Request(_) | Kind::Signal(_))
            && matches!(operation.body.untagged().0.kind, syntax::StmtKind::Skip);
        let (guard, body) = if operation.kind == Kind::Inferred {
            (stated, self.marked_block(MarkKind::Body, &operation.body))
        } else {
            self.incomplete.insert(Some(id));
            let types = self.typings(&heading.parameters);
            let mut body =
                self.marked(MarkKind::Body, operation.span, |this| match is_answered_by_test {
                    true => this.stmt(&operation.body),
                    false => this.whole_body(&operation.body, &operation.errors),
                });
            if operation.kind == Kind::Tick && !self.body.interacts && !self.report.failed {
                self.order_timers(&mut body);
            }
            let required = std::mem::take(&mut self.body.guard);
            (build::all(types.into_iter().chain([stated]).chain(required), span), body)
        };
        let mut writes = body.writes();
        writes.retain(|&variable| self.role(variable) == Role::State);
        writes.extend(&self.body.written_by_episodes);
        let kind = match operation.kind {
            Kind::Inferred if writes.is_empty() && !heading.results.is_empty() => {
                OperationKind::Query
            }
            Kind::Inferred | Kind::Operation => OperationKind::Operation,
            Kind::Query => OperationKind::Query,
            Kind::Event => OperationKind::Event,
            Kind::Tick => OperationKind::Tick,
            Kind::Request(actor) => OperationKind::Request(ActorId(actor as u32)),
            Kind::Signal(actor) => OperationKind::Signal(ActorId(actor as u32)),
        };
        Operation {
            name: operation.name.text.clone(),
            span,
            description: operation.description.clone(),
            kind,
            can_fail: heading.outcome.is_some(),
            answers: is_answered_by_test.then(|| self.answers(operation, &heading)),
            results: heading.outcome.into_iter().chain(heading.results).collect(),
            parameters: heading.parameters,
            guard,
            body,
            writes: writes.into_iter().collect(),
        }
    }

    fn answers(&mut self, operation: &syntax::Operation, heading: &Heading) -> Expr {
        let span = operation.name.span;
        let typed = build::all(self.typings(&heading.results), span);
        let Some((outcome, ok)) = heading.outcome.zip(self.outcome(None, span)) else {
            return typed;
        };
        let outcome = self.read(outcome, span);
        let errors =
            operation.errors.iter().filter_map(|error| self.outcome(Some(error), error.span));
        let outcomes = [ok.clone()].into_iter().chain(errors).collect();
        let possible = build::member(
            outcome.clone(),
            Expr::op(Op::SetOf, outcomes, Type::set(ok.ty.clone()), span),
        );
        if heading.results.is_empty() {
            return possible;
        }
        let blanks = heading.results.iter().map(|&result| build::is_empty(self.read(result, span)));
        let is_ok = build::equal(outcome, ok);
        let refused = build::all([build::not(is_ok.clone())].into_iter().chain(blanks), span);
        build::all(
            [possible, build::test(Op::Or, [build::all([is_ok, typed], span), refused])],
            span,
        )
    }

    pub(super) fn scenario(&mut self, id: ScenarioId, scenario: &'a syntax::Scenario) -> Scenario {
        let parameters = self.declare_each(&scenario.parameters);
        let results = self.declare_each(scenario.result.as_slice());
        let result = results.first().copied();
        let typings = self.typings(&[&parameters[..], &results].concat());
        self.body = Body {
            scenario: Some(id),
            interacts: true,
            ensures_is_check: true,
            results,
            ..Body::default()
        };
        let body = self.marked(MarkKind::Body, scenario.span, |this| {
            this.tagged(std::slice::from_ref(&scenario.name), scenario.span, |this| {
                this.whole_body(&scenario.body, &[])
            })
        });
        Scenario {
            name: scenario.name.text.clone(),
            span: scenario.name.span,
            description: scenario.description.clone(),
            is_episode: scenario.is_episode,
            parameters,
            result,
            typings,
            body,
        }
    }
}
