//! What follows from the scenarios of a checked model.

use std::borrow::Cow;
use std::collections::BTreeSet;

use crate::{
    Deadline, Diagnostic, Expr, ExprKind, Interaction, MarkId, MarkKind, Model, Operation,
    OperationId, OperationKind, Pattern, Relation, Role, ScenarioId, Stmt, StmtKind, Type, Value,
    VarId, Variable,
};

fn assign_blank(variable: VarId, ty: &Type, span: crate::Span) -> Stmt {
    let value = Expr { kind: ExprKind::Literal(Value::blank(ty)), ty: ty.clone(), span };
    Stmt { kind: StmtKind::Assign(variable, value), span }
}

impl Model {
    /// Whether the system may call out, or scenarios order its steps.
    pub fn is_scripted(&self) -> bool {
        self.control.is_some()
    }

    /// Adds the control variable and the returns, if the model needs them. Gives the
    /// steps that cannot be told apart when they happen.
    pub(crate) fn complete_script(&mut self) -> Vec<Diagnostic> {
        if self.scenarios.is_empty()
            && self.operations.iter().all(|it| it.actor().is_none() && !it.body.interacts())
        {
            return Vec::new();
        }
        let (control, span) = (VarId(self.variables.len() as u32), self.span);
        let name = "_control".to_owned();
        self.variables.push(Variable { name, span, ty: Type::Int, role: Role::State });
        self.control = Some(control);
        let parts = vec![self.initialisation.clone(), assign_blank(control, &Type::Int, span)];
        self.initialisation.kind = StmtKind::Parallel(parts);
        let interacting = self.operation_ids().filter(|&id| self[id].body.interacts());
        for called in interacting.map(Some).chain([None]).collect::<Vec<_>>() {
            self.operations.push(Operation {
                name: "return".to_owned(),
                kind: OperationKind::Return(called),
                results: called.map(|id| self[id].results.clone()).unwrap_or_default(),
                can_fail: called.is_some_and(|id| self[id].can_fail),
                ..Operation::of(Stmt { kind: StmtKind::Skip, span }, Vec::new())
            });
        }
        self.patterns().filter_map(|pattern| self.looks_ahead(pattern)).collect()
    }

    fn looks_ahead(&self, pattern: &Pattern) -> Option<Diagnostic> {
        let operation = &self[pattern.operation];
        let values = pattern.bindings.iter().map(|(_, value)| value).chain([&pattern.condition]);
        let mut read = values.flat_map(Expr::free_variables);
        (operation.body.interacts() && read.any(|id| operation.results.contains(&id))).then(|| {
            let message = format!("this step happens before `{}` has its outcome", operation.name);
            Diagnostic::error("outcome-too-early", self[pattern.mark].span, message)
                .with_label(operation.span, "its body calls actors")
                .with_hint("move its calls to the scenario, or say in its body what follows")
        })
    }

    /// The bodies of the scenarios, and of the operations that interact.
    pub fn scripts(&self) -> impl Iterator<Item = &Stmt> {
        let operations = self.operations.iter().map(|operation| &operation.body);
        self.scenarios.iter().map(|it| &it.body).chain(operations.filter(|body| body.interacts()))
    }

    pub fn patterns(&self) -> impl Iterator<Item = &Pattern> {
        let interactions =
            self.scripts().flat_map(Stmt::descendants).filter_map(Stmt::as_interaction);
        interactions.flat_map(Interaction::patterns)
    }

    /// All the statements in one, in source order, with those of each episode where it is first used.
    pub fn statements_of<'m>(&'m self, statement: &'m Stmt) -> impl Iterator<Item = &'m Stmt> {
        let (mut pending, mut used) = (vec![statement], BTreeSet::new());
        std::iter::from_fn(move || {
            let next = pending.pop()?;
            pending.extend(next.children().into_iter().rev());
            if let Some(&Interaction::Episode { scenario, .. }) = next.as_interaction() {
                pending.extend(used.insert(scenario).then_some(&self[scenario].body));
            }
            Some(next)
        })
    }

    /// The patterns of the steps that a statement takes, and does not merely watch for.
    pub fn steps_of<'m>(&'m self, statement: &'m Stmt) -> impl Iterator<Item = &'m Pattern> {
        self.statements_of(statement).filter_map(|part| match part.as_interaction()? {
            Interaction::Step(pattern) | Interaction::Interrupt { trigger: pattern, .. } => {
                Some(pattern)
            }
            _ => None,
        })
    }

    /// The operations of those steps.
    pub fn steps_in(&self, statement: &Stmt) -> BTreeSet<OperationId> {
        self.steps_of(statement).map(|pattern| pattern.operation).collect()
    }

    /// Each use of an episode, with the innermost mark around it.
    pub fn episode_uses(&self) -> Vec<(MarkId, ScenarioId)> {
        let (mut pending, mut uses): (Vec<_>, _) =
            (self.scripts().map(|it| (it, None)).collect(), Vec::new());
        while let Some((statement, outer)) = pending.pop() {
            let mark =
                if let StmtKind::Marked(mark, _) = statement.kind { Some(mark) } else { outer };
            if let Some(&Interaction::Episode { scenario, .. }) = statement.as_interaction() {
                uses.extend(mark.map(|mark| (mark, scenario)));
            }
            pending.extend(statement.children().into_iter().map(|child| (child, mark)));
        }
        uses
    }

    /// The mark of a statement that is one outcome of a decision.
    pub fn decision_of(&self, outcome: &Stmt) -> Option<MarkId> {
        let StmtKind::Marked(mark, _) = outcome.kind else { return None };
        matches!(self[mark].kind, MarkKind::Branch { .. }).then_some(mark)
    }

    /// Whether a step that is legal in itself can leave the system with no way to return.
    pub fn ties_steps_to_ticks(&self) -> bool {
        let mut interactions =
            self.scripts().flat_map(Stmt::descendants).filter_map(Stmt::as_interaction);
        let is_tie = |relation: &Relation| matches!(relation, Relation::SameTick(..));
        interactions.any(|it| matches!(it, Interaction::Parallel { relations, .. } if relations.iter().any(is_tie)))
    }

    pub fn violation_in(&self, marks: &[MarkId]) -> Option<MarkId> {
        marks.iter().copied().find(|&mark| self[mark].kind == MarkKind::Violation)
    }

    /// Whether the mark is in a scenario, or in an operation that interacts.
    pub fn is_in_script(&self, mark: MarkId) -> bool {
        let returns =
            |id| self.operations.iter().any(|it| it.kind == OperationKind::Return(Some(id)));
        self[mark].scenario.is_some()
            || (self.is_scripted() && self[mark].operation.is_some_and(returns))
    }

    /// Whether a variable is the tool's own, and no part of what the model says.
    pub fn is_internal(&self, variable: VarId) -> bool {
        let variable = &self[variable];
        variable.name.starts_with('$')
            || (variable.name.starts_with('_') && self.spelling == crate::Spelling::Words)
    }

    pub fn tick(&self) -> Option<OperationId> {
        self.operation_ids().find(|&id| self[id].kind == OperationKind::Tick)
    }

    /// The step by which a call returns in a scripted model, or with `None` the reset.
    pub fn return_from(&self, called: Option<OperationId>) -> OperationId {
        let find = |called| {
            self.operation_ids().find(|&id| self[id].kind == OperationKind::Return(called))
        };
        find(called).or_else(|| find(None)).expect("a scripted model has a plain return")
    }

    /// What an operation does in the step that calls it. Answers that the test is free to choose
    /// are further parameters, and a body that interacts is left to later steps.
    pub fn at_once(&self, id: OperationId) -> Cow<'_, Operation> {
        let operation = &self[id];
        if let Some(answers) = &operation.answers {
            let guard = vec![operation.guard.clone(), answers.clone()];
            return Cow::Owned(Operation {
                parameters: [&operation.parameters[..], &operation.results].concat(),
                guard: Expr::predicate(crate::Op::And, guard, operation.guard.span),
                ..Operation::of(operation.body.clone(), Vec::new())
            });
        } else if !operation.body.interacts() {
            return Cow::Borrowed(operation);
        }
        let blanks =
            operation.results.iter().map(|&id| assign_blank(id, &self[id].ty, operation.span));
        let body = Stmt { kind: StmtKind::Parallel(blanks.collect()), span: operation.span };
        Cow::Owned(Operation { body, writes: Vec::new(), ..operation.clone() })
    }

    /// The violations that are the caller's doing when a call by the test hits them. The others
    /// show that the system has gone wrong.
    pub fn misuses(&self) -> BTreeSet<MarkId> {
        let interactions =
            self.scripts().flat_map(Stmt::descendants).filter_map(Stmt::as_interaction);
        let misuse = |interaction: &Interaction| match interaction {
            Interaction::Never { forbidden, .. } => Some(forbidden.mark),
            Interaction::Owed { deadline: Deadline::At(_, late), .. } => Some(*late),
            Interaction::Owed { deadline: Deadline::Before(deadline), body, .. } => self
                .steps_of(body)
                .any(|it| self[it.operation].is_by_test())
                .then_some(deadline.mark),
            _ => None,
        };
        interactions.filter_map(misuse).collect()
    }
}
