//! The constants and the state that definitions declare: their types, and their starting values.

use std::collections::BTreeSet;

use super::{Lowering, build, tidy};
use crate::syntax::{self, Definition, DefinitionKind, Name, OperationKind};
use crate::{Claim, Diagnostic, Expr, MarkKind, Role, Span, Stmt, Type, VarId};

/// How a variable starts.
struct Start<'a> {
    variable: VarId,
    value: Expr,
    /// If the implementation chooses: the variable that `value` reads, and what holds of it.
    choice: Option<(VarId, Expr)>,
    tags: &'a [Name],
    span: Span,
}

impl<'a> Lowering<'a, '_> {
    /// Returns the givens.
    pub(super) fn declare_definitions(&mut self) -> Vec<VarId> {
        let module = self.module;
        let mut givens = Vec::new();
        for Definition { name, kind } in &module.definitions {
            match kind {
                DefinitionKind::Given { set } => givens.extend(self.declare_typed(name, Some(set))),
                DefinitionKind::Var { set, .. } => _ = self.declare_typed(name, set.as_ref()),
                _ => {}
            }
        }
        let tick = module.operations.iter().find(|it| it.kind == OperationKind::Tick);
        self.clock = tick.map(|tick| {
            self.add_variable("now".to_owned(), tick.name.span, Type::Instant, Role::State)
        });
        let bodies = module.operations.iter().map(|it| &it.body);
        let bodies = bodies
            .chain(module.scenarios.iter().map(|it| &it.body))
            .chain(module.internal_events.iter().map(|it| &it.body));
        let invented =
            bodies.flat_map(syntax::Stmt::descendants).filter_map(|stmt| match &stmt.kind {
                syntax::StmtKind::Fresh { of, .. } => Some(&of.text),
                _ => None,
            });
        let invented: BTreeSet<_> = invented.collect();
        for (id, carrier) in (0..).map(crate::CarrierId).zip(&module.carriers) {
            let Name { text, span } = &carrier.name;
            if invented.contains(text) {
                let used = self.add_variable(
                    format!("_used_{text}"),
                    *span,
                    Type::set(Type::Carrier(id)),
                    Role::State,
                );
                self.used_values.push((text, used));
            }
        }
        givens
    }

    pub(super) fn now(&mut self, span: Span) -> Expr {
        self.clock.map(|clock| self.read(clock, span)).unwrap_or_else(|| {
            self.report.add(Diagnostic::error("no-clock", span, "the model has no clock"));
            build::blank(Type::Instant, span)
        })
    }

    fn variable_of(&self, name: &'a Name) -> Option<VarId> {
        self.variable_ids.get(&self.facts.declared_by.get(name)?).copied()
    }

    /// The properties, and the invariants.
    pub(super) fn claims_of_definitions(&mut self) -> (Vec<Claim>, Vec<Claim>) {
        let (mut properties, mut invariants) = (Vec::new(), Vec::new());
        for Definition { name, kind } in &self.module.definitions {
            let read = self.variable_of(name).map(|variable| self.read(variable, name.span));
            match (kind, read) {
                (DefinitionKind::Const { set, value }, _) => {
                    let value = self.expr(value);
                    let constant = self.add_variable(
                        name.text.clone(),
                        name.span,
                        value.ty.clone(),
                        Role::Constant,
                    );
                    let read = self.read(constant, name.span);
                    properties.push(build::equal(read.clone(), value));
                    properties.extend(set.as_ref().map(|set| self.type_claim(read, set)));
                }
                (DefinitionKind::Given { set }, Some(read)) => {
                    properties.push(self.typing(read, Some(set)))
                }
                (DefinitionKind::Var { set: Some(set), .. }, Some(read)) => {
                    invariants.push(self.type_claim(read, set))
                }
                _ => {}
            }
        }
        let claims = |predicates: Vec<Expr>| {
            let telling = predicates.into_iter().filter(|it| !it.conjuncts().is_empty());
            telling.map(|predicate| Claim { predicate, requirements: Vec::new() }).collect()
        };
        (claims(properties), claims(invariants))
    }

    fn type_claim(&mut self, read: Expr, set: &'a syntax::Expr) -> Expr {
        Expr { span: read.span.to(set.span), ..self.narrowing(read, Some(set)) }
    }

    pub(super) fn initialisation(&mut self) -> Stmt {
        let module = self.module;
        let starts = self.starts();
        if starts.is_empty() {
            return self.marked_or_skip(
                MarkKind::Body,
                module.initialisation.as_ref(),
                module.span,
            );
        }
        self.marked(MarkKind::Body, module.span, |this| {
            let mut parts: Vec<_> = starts.into_iter().map(|start| this.start(start)).collect();
            parts.extend(module.initialisation.iter().map(|written| this.stmt(written)));
            tidy::tidy(build::in_order(parts, module.span))
        })
    }

    fn start(&mut self, Start { variable, value, choice, tags, span }: Start) -> Stmt {
        self.tagged(tags, span, |this| {
            let write = this.write(variable, value, span);
            match choice {
                Some((chosen, condition)) => build::any(vec![chosen], condition, write, span),
                None => write,
            }
        })
    }

    /// Each after those that it reads.
    fn starts(&mut self) -> Vec<Start<'a>> {
        let hidden = self.clock.into_iter().chain(self.used_values.iter().map(|it| it.1));
        let at_blank = |variable: VarId| {
            let crate::Variable { ty, span, .. } = self.variables[variable.index()].clone();
            Start { variable, value: build::blank(ty, span), choice: None, tags: &[], span }
        };
        let mut waiting: Vec<_> = hidden.map(at_blank).collect();
        let module = self.module;
        waiting
            .extend(module.definitions.iter().filter_map(|definition| self.start_of(definition)));
        let mut unset: BTreeSet<_> = waiting.iter().map(|start| start.variable).collect();
        let mut ordered = Vec::new();
        loop {
            let count = ordered.len();
            ordered.extend(waiting.extract_if(.., |start| {
                let source = start.choice.as_ref().map_or(&start.value, |(_, condition)| condition);
                source.free_variables().is_disjoint(&unset) && unset.remove(&start.variable)
            }));
            if ordered.len() == count {
                // Those that are left read each other, which the rules report.
                ordered.extend(waiting);
                return ordered;
            }
        }
    }

    fn start_of(&mut self, Definition { name, kind }: &'a Definition) -> Option<Start<'a>> {
        let DefinitionKind::Var { set, value, tags } = kind else { return None };
        let variable = self.variable_of(name)?;
        let ty = self.variables[variable.index()].ty.clone();
        let span =
            value.as_ref().or(set.as_ref()).map_or(name.span, |last| name.span.to(last.span));
        let (value, choice) = match value {
            Some(value) => (self.expr(value), None),
            None if ty.element().or(ty.optional()).is_some() => (build::blank(ty, span), None),
            None => {
                let (chosen, read) = self.bound(&name.text, ty, name.span);
                (read.clone(), Some((chosen, self.typing(read, set.as_ref()))))
            }
        };
        Some(Start { variable, value, choice, tags, span })
    }
}
