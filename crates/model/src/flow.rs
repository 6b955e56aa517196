//! Which variables a result can depend on.

use std::collections::BTreeSet;

use crate::{Expr, MarkId, MarkKind, Model, Op, OperationId, Role, Stmt, StmtKind, VarId};

/// Adds the variables on which the value that a statement gives `target` can depend, and says
/// whether it gives one.
fn add_sources(statement: &Stmt, target: VarId, sources: &mut BTreeSet<VarId>) -> bool {
    let children = statement.children().into_iter();
    let writers = children.filter(|child| add_sources(child, target, sources)).count();
    let writes = writers > 0 || matches!(statement.kind, StmtKind::Assign(id, _) if id == target);
    match &statement.kind {
        _ if !writes => {}
        StmtKind::Sequence(_) | StmtKind::While { .. } => sources.extend(statement.reads()),
        _ => sources.extend(statement.expressions().into_iter().flat_map(Expr::free_variables)),
    }
    writes
}

impl Model {
    /// The state variables on which an operation's result, or its write to a variable, can depend.
    pub fn sources_of(&self, operation: OperationId, target: VarId) -> BTreeSet<VarId> {
        let mut sources = BTreeSet::new();
        add_sources(&self[operation].body, target, &mut sources);
        sources.retain(|&variable| self[variable].role == Role::State);
        sources
    }

    /// The state variables that can influence a result or a scenario, at once or after other steps.
    pub fn visible_variables(&self) -> BTreeSet<VarId> {
        let results = self
            .operation_ids()
            .flat_map(|id| self[id].results.iter().map(move |&result| (id, result)));
        let results = results.flat_map(|(operation, result)| self.sources_of(operation, result));
        // All that a scenario reads bears on its steps, unless it only goes into another variable.
        let (mut pending, mut visible): (Vec<_>, _) = (results.collect(), BTreeSet::new());
        let is_write =
            |it: &&Stmt| matches!(it.kind, StmtKind::Assign(id, _) if self[id].role == Role::State);
        let (writes, others): (Vec<_>, Vec<_>) =
            self.scripts().flat_map(Stmt::descendants).partition(is_write);
        pending
            .extend(others.into_iter().flat_map(Stmt::expressions).flat_map(Expr::free_variables));
        while let Some(variable) = pending.pop() {
            if self[variable].role == Role::State && visible.insert(variable) {
                let writers =
                    self.operation_ids().filter(|&id| self[id].writes.contains(&variable));
                pending.extend(writers.flat_map(|id| self.sources_of(id, variable)));
                let own = writes.iter().filter(|write| write.always_writes(variable));
                pending.extend(own.flat_map(|write| write.reads()));
            }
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

    /// The mark and those inside it, apart from probes.
    pub fn within(&self, mark: MarkId) -> impl Iterator<Item = MarkId> {
        let later = self.mark_ids().skip(mark.index());
        later.take_while(move |&it| self.encloses(mark, it) && (it == mark || !self.is_probe(it)))
    }

    /// Whether `inner` is `outer` or lies inside it.
    pub fn encloses(&self, outer: MarkId, inner: MarkId) -> bool {
        self.enclosing(inner).find(|&mark| mark <= outer) == Some(outer)
    }

    /// The state variable that a mark writes.
    pub fn state_write(&self, mark: MarkId) -> Option<VarId> {
        match self[mark].kind {
            MarkKind::Write(variable) if self[variable].role == Role::State => Some(variable),
            _ => None,
        }
    }
}
