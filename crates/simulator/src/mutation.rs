//! The deviations that are changes to the model. The others change what crosses the boundary.

use reqwright_model::{Expr, Model, Op, Stmt, StmtKind, Type, Value};

use crate::deviation::mark_of;
use crate::values::{literal, others};
use crate::{Deviation, DeviationKind};

impl Deviation {
    /// The model that a [`crate::Simulator`] with this deviation follows.
    pub fn apply(&self, model: &Model, sizes: &[u32]) -> Model {
        let mut changed = model.clone();
        let mut pending: Vec<_> = (changed.operations.iter_mut().map(|it| &mut it.body))
            .chain(changed.scenarios.iter_mut().map(|it| &mut it.body))
            .chain([&mut changed.initialisation])
            .collect();
        while let Some(statement) = pending.pop() {
            self.change(statement, sizes);
            pending.extend(statement.children_mut());
        }
        changed
    }

    fn change(&self, statement: &mut Stmt, sizes: &[u32]) {
        match (self.kind, &mut statement.kind) {
            (DeviationKind::DropWrite(_), StmtKind::Marked(mark, body)) if *mark == self.mark => {
                body.kind = StmtKind::Skip;
            }
            (DeviationKind::WrongStart(_), StmtKind::Marked(mark, body)) if *mark == self.mark => {
                if let StmtKind::Assign(_, value) = &mut body.kind {
                    *value = another(value, sizes);
                }
            }
            (DeviationKind::Negate, StmtKind::If { condition, then, .. })
                if mark_of(then) == Some(self.mark) =>
            {
                *condition = Expr::predicate(Op::Not, vec![condition.clone()], condition.span);
            }
            (DeviationKind::SkipBranch, StmtKind::If { condition, then, otherwise }) => {
                let skipped = [then, otherwise].map(|branch| mark_of(branch) == Some(self.mark));
                if skipped.contains(&true) {
                    *condition = literal(Value::Bool(skipped[1]), &Type::Bool, condition.span);
                }
            }
            _ => {}
        }
    }
}

/// An expression whose value is never that of this one, if the type has two.
fn another(value: &Expr, sizes: &[u32]) -> Expr {
    let Expr { ty, span, .. } = value;
    let blank = Value::blank(ty);
    let other = others(&blank, ty, sizes).into_iter().next().unwrap_or(blank.clone());
    let [blank, other] = [blank, other].map(|it| literal(it, ty, *span));
    let is_blank = Expr::predicate(Op::Equal, vec![value.clone(), blank.clone()], *span);
    Expr::op(Op::If, vec![is_blank, other, blank], ty.clone(), *span)
}
