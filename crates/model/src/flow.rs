//! Which variables a result can depend on.

use std::collections::BTreeSet;

use crate::{MarkId, MarkKind, Model, Op, OperationId, Role, Stmt, StmtKind, VarId};

/// The variables on which the value that a statement gives `target` can depend.
fn sources(statement: &Stmt, target: VarId) -> BTreeSet<VarId> {
    match &statement.kind {
        _ if !statement.writes().contains(&target) => BTreeSet::new(),
        StmtKind::Sequence(_) | StmtKind::While { .. } => statement.reads(),
        _ => {
            let own = statement.expressions().into_iter().flat_map(|expr| expr.free_variables());
            let inner = statement.children().into_iter().flat_map(|child| sources(child, target));
            own.chain(inner).collect()
        }
    }
}

impl Model {
    /// The state variables on which an operation's result, or its write to a variable, can depend.
    pub fn sources_of(&self, operation: OperationId, target: VarId) -> BTreeSet<VarId> {
        let mut sources = sources(&self[operation].body, target);
        sources.retain(|&variable| self[variable].role == Role::State);
        sources
    }

    /// The state variables that can influence a result, at once or after other steps.
    pub fn visible_variables(&self) -> BTreeSet<VarId> {
        let mut pending: Vec<_> = self.with_role(Role::Result).collect();
        let mut visible = BTreeSet::new();
        while let Some(target) = pending.pop() {
            let writes = |&id: &OperationId| {
                self[id].results.contains(&target) || self[id].writes.contains(&target)
            };
            let sources =
                self.operation_ids().filter(writes).flat_map(|id| self.sources_of(id, target));
            pending.extend(sources.filter(|&source| visible.insert(source)));
        }
        visible
    }

    /// Whether an equation of the invariant gives the variable in terms of other state variables,
    /// so that an implementation need not keep it.
    pub fn is_derived(&self, variable: VarId) -> bool {
        self.invariants.iter().any(|claim| {
            let Some((Op::Equal, [left, right])) = claim.predicate.as_op() else { return false };
            let (defined, value) =
                if left.as_var().is_some() { (left, right) } else { (right, left) };
            let mut others = value.free_variables();
            others.retain(|&other| self[other].role == Role::State);
            defined.as_var() == Some(variable) && !others.is_empty() && !others.contains(&variable)
        })
    }

    /// The mark and those inside it.
    pub fn within(&self, mark: MarkId) -> impl Iterator<Item = MarkId> {
        let later = self.mark_ids().skip(mark.index());
        later.take_while(move |&inner| self.enclosing(inner).any(|outer| outer == mark))
    }

    /// The state variable that a mark writes.
    pub fn state_write(&self, mark: MarkId) -> Option<VarId> {
        match self[mark].kind {
            MarkKind::Write(variable) if self[variable].role == Role::State => Some(variable),
            _ => None,
        }
    }
}
