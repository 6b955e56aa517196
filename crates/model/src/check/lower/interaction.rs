//! Steps, and the forms that order them.

use super::{Lowering, build};
use crate::syntax::{self, Name, Order, Step};
use crate::{
    Deadline, Expr, Interaction, MarkId, MarkKind, Op, OperationId, Pattern, ScenarioId, Span,
    Stmt, StmtKind, Type,
};

/// A `repeat` with at most so many possible counts has a mark for each.
const MOST_COUNTS: u32 = 5;

pub fn interact(interaction: Interaction, span: Span) -> Stmt {
    Stmt { kind: StmtKind::Interaction(Box::new(interaction)), span }
}

impl<'a> Lowering<'a, '_> {
    /// Declares the step's bindings in the block.
    pub(super) fn pattern(&mut self, step: &'a Step, is_violation: bool) -> Option<Pattern> {
        let span = step.span;
        let index =
            self.module.operations.iter().position(|it| it.name.text == step.operation.text)?;
        let operation = OperationId(index as u32);
        let heading = self.heading(operation);
        for (name, &parameter) in step.parameters.iter().zip(&heading.parameters) {
            self.substitute(name, self.read(parameter, span));
        }
        if let Some(answer) = &step.answer {
            let mut results: Vec<_> =
                heading.results.iter().map(|&it| self.read(it, span)).collect();
            let tuple = Type::Record(
                results
                    .iter()
                    .enumerate()
                    .map(|(at, it)| (at.to_string(), it.ty.clone()))
                    .collect(),
            );
            self.substitute(
                answer,
                if results.len() == 1 {
                    results.pop()?
                } else {
                    build::record(results, tuple, span)
                },
            );
        }
        let mut conjuncts = self.all(&step.arguments);
        let outcome = heading.outcome.zip(self.outcome(step.error.as_ref(), span));
        conjuncts
            .extend(outcome.map(|(outcome, value)| build::equal(self.read(outcome, span), value)));
        let values: Vec<_> = step.bindings.iter().map(|(_, value)| self.expr(value)).collect();
        for ((name, _), value) in step.bindings.iter().zip(&values) {
            self.substitute(name, value.clone());
        }
        conjuncts.extend(self.all(&step.filter));
        let bindings = step.bindings.iter().zip(values);
        let bindings = bindings
            .filter_map(|((name, _), value)| Some((self.fixed_local(name)?, value)))
            .collect();
        let mark = self.add_mark(
            if is_violation { MarkKind::Violation } else { MarkKind::Step(operation) },
            span,
        );
        Some(Pattern { operation, condition: build::all(conjuncts, span), bindings, mark })
    }

    pub(super) fn episode(
        &mut self,
        name: &Name,
        arguments: &'a [syntax::Expr],
        result: Option<&'a Name>,
        span: Span,
    ) -> Option<Stmt> {
        let index = self.module.scenarios.iter().position(|it| it.name.text == name.text)?;
        let arguments = self.all(arguments);
        let mut parts = Vec::new();
        for (parameter, argument) in self.module.scenarios[index].parameters.iter().zip(&arguments)
        {
            parts.push(build::assertion(self.fits(argument, parameter.set.as_ref())));
            self.substitute(&parameter.name, argument.clone());
        }
        self.body.flow.assigned.extend(self.body.written_by_episodes.iter().map(|&it| (it, span)));
        let result = result.and_then(|result| self.fixed_local(result));
        parts.push(interact(
            Interaction::Episode { scenario: ScenarioId(index as u32), arguments, result },
            span,
        ));
        Some(build::in_order(parts, span))
    }

    pub(super) fn internal_event(
        &mut self,
        name: &Name,
        arguments: &'a [syntax::Expr],
        span: Span,
    ) -> Option<Stmt> {
        let event = self.module.internal_events.iter().find(|it| it.name.text == name.text)?;
        let arguments = self.all(arguments);
        let ensures_is_check = std::mem::take(&mut self.body.ensures_is_check);
        // Its `ensures` sees only its own assignments.
        let before = self.body.flow.clone();
        let is_snapshot_needed =
            usize::from(!before.assigned.is_empty() || !before.ensured.is_empty());
        (self.body.flow.assigned, self.body.flow.ensured) = Default::default();
        self.body.loops += is_snapshot_needed;
        let lowered = self.marked(MarkKind::Internal(name.text.clone()), span, |this| {
            this.scoped(|this| {
                let given = event.parameters.iter().zip(arguments);
                let mut parts: Vec<_> =
                    given.map(|(it, value)| this.keep_typed(it, value, span)).collect();
                parts.push(this.with_old_values(|this| this.block(&event.body)));
                build::in_order(parts, span)
            })
        });
        self.body.loops -= is_snapshot_needed;
        let own = std::mem::replace(&mut self.body.flow, before);
        self.body
            .flow
            .assigned
            .extend(own.assigned.into_keys().chain(own.ensured.into_keys()).map(|it| (it, span)));
        self.body.ensures_is_check = ensures_is_check;
        Some(lowered)
    }

    pub(super) fn repeat(
        &mut self,
        least: &'a syntax::Expr,
        most: Option<&'a syntax::Expr>,
        body: &'a syntax::Stmt,
        span: Span,
    ) -> Stmt {
        let (least, most) = (self.expr(least), most.map(|most| self.expr(most)));
        let body = self.perhaps(|this| this.block(body));
        let rounds = self.rounds(&least, most.as_ref(), span);
        interact(Interaction::Repeat { least, most, body, rounds }, span)
    }

    fn rounds(&mut self, least: &Expr, most: Option<&Expr>, span: Span) -> Vec<MarkId> {
        let count = |bound| u32::try_from(build::as_int(bound)?).ok();
        let counts = match (count(least), most.and_then(count)) {
            _ if most.is_some_and(|most| most.is_same(least)) => Vec::new(),
            (Some(least), Some(most)) if most.saturating_sub(least) < MOST_COUNTS => {
                (least..=most).collect()
            }
            (least, most) => least.into_iter().chain(most).collect(),
        };
        counts.into_iter().map(|count| self.add_mark(MarkKind::Rounds(count), span)).collect()
    }

    pub(super) fn for_each(
        &mut self,
        name: &'a Name,
        collection: &'a syntax::Expr,
        order: Order,
        body: &'a syntax::Stmt,
    ) -> Option<Interaction> {
        let items = self.sequence_of(collection);
        let variable = self.declare(name)?;
        self.body.fixed.insert(variable);
        let body = self.perhaps(|this| this.block(body));
        Some(Interaction::ForEach {
            variable,
            items,
            is_interleaved: order == Order::Interleaved,
            body,
        })
    }

    pub(super) fn interrupt(
        &mut self,
        body: &'a syntax::Stmt,
        trigger: &'a Step,
        handler: &'a syntax::Stmt,
    ) -> Option<Interaction> {
        let body = self.perhaps(|this| this.block(body));
        let trigger = self.pattern(trigger, false)?;
        Some(Interaction::Interrupt {
            body,
            trigger,
            handler: self.perhaps(|this| this.block(handler)),
        })
    }

    pub(super) fn owed(
        &mut self,
        body: &'a syntax::Stmt,
        deadline: &'a syntax::Deadline,
        is_detached: bool,
        span: Span,
    ) -> Option<Interaction> {
        let body =
            if is_detached { self.perhaps(|this| this.block(body)) } else { self.stmt(body) };
        let deadline = match deadline {
            syntax::Deadline::Before(step) => Deadline::Before(self.pattern(step, true)?),
            syntax::Deadline::Within(time) => {
                let instant = build::like(Op::Add, [self.now(time.span), self.expr(time)]);
                Deadline::At(instant, self.add_mark(MarkKind::Violation, span))
            }
        };
        Some(Interaction::Owed { body, deadline, is_detached })
    }
}
