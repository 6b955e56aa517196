//! How the body of a loop in any order can begin. It tells which items are worth trying for a step,
//! so that a step costs no more for there being many.

use reqwright_model::{
    ExprKind, Interaction, Model, Op, OperationId, Pattern, Stmt, StmtKind, Value, VarId,
};

use crate::value::Word;

/// Each field errs on the side of what is possible.
#[derive(Default)]
pub struct Openings {
    /// Its first steps, each with the argument that must equal the item, if one must.
    steps: Vec<(OperationId, Option<usize>)>,
    /// It may get to its end with no step.
    pub may_pass: bool,
    /// It may leave the loop with no step.
    may_leave: bool,
    /// A call may return before its first step.
    may_wait: bool,
}

/// The ways out of a statement that take no step.
#[derive(Clone, Copy, Default)]
struct Exits {
    onward: bool,
    by_break: bool,
    by_return: bool,
}

impl Exits {
    const ONWARD: Exits = Exits { onward: true, by_break: false, by_return: false };

    fn or(self, other: Exits) -> Exits {
        Exits {
            onward: self.onward || other.onward,
            by_break: self.by_break || other.by_break,
            by_return: self.by_return || other.by_return,
        }
    }
}

impl Openings {
    pub fn of(model: &Model, item: VarId, body: &Stmt) -> Openings {
        let mut openings = Openings::default();
        let exits = openings.statement(model, body, &[item]);
        Openings {
            may_pass: exits.onward,
            may_leave: exits.by_break || exits.by_return,
            ..openings
        }
    }

    pub fn may_take(&self, item: Word, operation: OperationId, arguments: &[Word]) -> bool {
        let fits = |&(first, key): &(OperationId, Option<usize>)| {
            first == operation && key.is_none_or(|at| arguments[at] == item)
        };
        self.may_leave || self.steps.iter().any(fits)
    }

    pub fn may_offer(&self, operations: &[bool]) -> bool {
        self.may_leave
            || self.may_wait
            || self.steps.iter().any(|(operation, _)| operations[operation.index()])
    }

    pub fn may_rest(&self) -> bool {
        self.may_leave || self.may_wait
    }

    pub fn may_leave(&self) -> bool {
        self.may_leave
    }

    fn add(&mut self, model: &Model, pattern: &Pattern, names: &[VarId]) {
        let operation = &model[pattern.operation];
        let key = pattern.condition.conjuncts().into_iter().find_map(|conjunct| {
            let (Op::Equal, [parameter, value]) = conjunct.as_op()? else { return None };
            let at = operation.parameters.iter().position(|&id| Some(id) == parameter.as_var());
            at.filter(|_| value.as_var().is_some_and(|id| names.contains(&id)))
        });
        self.steps.push((pattern.operation, key));
        self.may_wait |= operation.is_by_test();
    }

    /// `names` are the variables that hold the item.
    fn statement(&mut self, model: &Model, statement: &Stmt, names: &[VarId]) -> Exits {
        let interaction = statement.as_interaction();
        interaction
            .into_iter()
            .flat_map(Interaction::patterns)
            .for_each(|it| self.add(model, it, names));
        let mut parts = statement.children().into_iter();
        let mut exits_of = |part| self.statement(model, part, names);
        match (&statement.kind, interaction) {
            (StmtKind::Break, _) => Exits { by_break: true, ..Exits::default() },
            (StmtKind::Return, _) => Exits { by_return: true, ..Exits::default() },
            (StmtKind::If { .. } | StmtKind::Choice(_), _) => {
                parts.map(exits_of).fold(Exits::default(), Exits::or)
            }
            (StmtKind::While { .. }, _)
            | (_, Some(Interaction::Repeat { .. } | Interaction::ForEach { .. })) => {
                let inner = parts.map(exits_of).fold(Exits::default(), Exits::or);
                let is_required = matches!(interaction, Some(Interaction::Repeat { least, .. })
                    if matches!(&least.kind, ExprKind::Literal(it) if *it > Value::int(0)));
                Exits {
                    onward: !is_required || inner.onward || inner.by_break,
                    by_break: false,
                    ..inner
                }
            }
            (_, Some(Interaction::Step(_))) => Exits::default(),
            (_, Some(Interaction::Episode { scenario, arguments, .. })) => {
                let passed = arguments.iter().zip(&model[*scenario].parameters);
                let passed =
                    passed.filter(|(it, _)| it.as_var().is_some_and(|id| names.contains(&id)));
                let inner = self.statement(
                    model,
                    &model[*scenario].body,
                    &Vec::from_iter(passed.map(|it| *it.1)),
                );
                Exits { onward: inner.onward || inner.by_return, ..Exits::default() }
            }
            (_, Some(_)) => {
                let inner = parts.map(exits_of).fold(Exits::ONWARD, Exits::or);
                self.may_wait = true;
                inner
            }
            _ => {
                let mut exits = Exits::ONWARD;
                while let Some(part) = parts.next().filter(|_| exits.onward) {
                    exits = Exits { onward: false, ..exits }.or(exits_of(part));
                }
                exits
            }
        }
    }
}
