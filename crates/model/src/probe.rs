//! Marks for the parts of a scenario's conditions, and for the boundaries of their comparisons.

use crate::{
    Binder, Binding, Expr, ExprKind, Mark, MarkId, MarkKind, Model, Op, Probe, Span, Stmt,
    StmtKind, Value,
};

/// A mark, where it lies, and when it is hit.
type Case = (MarkKind, Span, Expr);

fn not(predicate: &Expr) -> Expr {
    Expr::predicate(Op::Not, vec![predicate.clone()], predicate.span)
}

impl Model {
    pub fn is_probe(&self, mark: MarkId) -> bool {
        matches!(self[mark].kind, MarkKind::Condition(_) | MarkKind::Boundary(_))
    }

    pub(crate) fn add_probes(&mut self) {
        let mut found = Vec::new();
        for statement in self.scripts().flat_map(Stmt::descendants) {
            if let StmtKind::If { condition, then: first, .. }
            | StmtKind::While { condition, body: first, .. } = &statement.kind
                && let Some(decision) = self.decision_of(first)
            {
                found.extend(self.cases(condition, false).into_iter().map(|case| (decision, case)));
            }
        }
        for (decision, (kind, span, predicate)) in found {
            let mark = MarkId(self.marks.len() as u32);
            self.marks.push(Mark { kind, span, parent: None, ..self[decision] });
            self.probes.push(Probe { decision, predicate, mark });
        }
    }

    /// A part counts only when evaluation gets to it.
    fn cases(&self, condition: &Expr, is_part: bool) -> Vec<Case> {
        let span = condition.span;
        match &condition.kind {
            ExprKind::Op(Op::Not, inner) => self.cases(&inner[0], is_part),
            ExprKind::Op(op @ (Op::And | Op::Or | Op::Implies), parts) => {
                let (mut cases, mut reached) = (Vec::new(), Vec::new());
                for part in parts {
                    let inner = self.cases(part, is_part || parts.len() > 1).into_iter();
                    cases.extend(inner.map(|(kind, place, predicate)| {
                        (
                            kind,
                            place,
                            Expr::predicate(Op::And, [&reached[..], &[predicate]].concat(), span),
                        )
                    }));
                    reached.push(if *op == Op::Or { not(part) } else { part.clone() });
                }
                cases
            }
            ExprKind::Bind(Binder::Let, binding) => {
                let within = |(kind, place, body)| {
                    let (variables, condition) =
                        (binding.variables.clone(), binding.condition.clone());
                    let named = ExprKind::Bind(
                        Binder::Let,
                        Box::new(Binding { variables, condition, body }),
                    );
                    (kind, place, Expr { kind: named, ..Expr::truth(span) })
                };
                self.cases(&binding.body, is_part).into_iter().map(within).collect()
            }
            ExprKind::Literal(_) => Vec::new(),
            _ => {
                let outcomes = [(true, condition.clone()), (false, not(condition))].into_iter();
                let outcomes =
                    outcomes.map(|(outcome, it)| (MarkKind::Condition(outcome), span, it));
                outcomes.filter(|_| is_part).chain(self.boundaries(condition)).collect()
            }
        }
    }

    fn boundaries(&self, comparison: &Expr) -> Vec<Case> {
        let Some((op @ (Op::Less | Op::LessEqual), [left, right])) = comparison.as_op() else {
            return Vec::new();
        };
        // Such as the test of the index that a `for` keeps.
        let is_invented = |side: &Expr| {
            let read = side.free_variables();
            !read.is_empty() && read.iter().all(|&id| self.is_internal(id))
        };
        if !left.ty.is_whole() || (is_invented(left) && is_invented(right)) {
            return Vec::new();
        }
        let case = |excess: i8| {
            let (span, ty) = (comparison.span, left.ty.clone());
            let offset = Expr { kind: ExprKind::Literal(Value::int(excess)), ty: ty.clone(), span };
            let moved = Expr::op(Op::Add, vec![right.clone(), offset], ty, span);
            (
                MarkKind::Boundary(excess),
                span,
                Expr::predicate(Op::Equal, vec![left.clone(), moved], span),
            )
        };
        vec![case(0), case(if op == Op::Less { -1 } else { 1 })]
    }
}
