//! The preconditions that tests never break, and whose refusal is therefore untested.

use reqwright_model::{Expr, ExprKind, Op, Operation, OperationKind, Spelling};
use reqwright_report::Refusal;

use crate::Session;

fn is_type(set: &Expr) -> bool {
    match set.as_op() {
        Some((Op::Universe | Op::PowerSet | Op::Product | Op::Variants, parts)) => {
            parts.iter().all(is_type)
        }
        Some((Op::Sequences(kind), parts)) if kind == Default::default() => {
            parts.iter().all(is_type)
        }
        _ => matches!(&set.kind, ExprKind::Records(fields) if fields.iter().all(is_type)),
    }
}

/// Whether a conjunct says more than a parameter's type does.
fn is_condition(conjunct: &&Expr) -> bool {
    !matches!(conjunct.as_op(), Some((Op::Member | Op::Subset, [_, set])) if is_type(set))
}

impl Session<'_> {
    pub(super) fn refusals(&self) -> Vec<Refusal> {
        let refusal = |operation: &Operation| {
            let conditions = operation.guard.conjuncts().into_iter().filter(is_condition);
            let spans: Vec<_> = conditions.map(|condition| condition.span).collect();
            let quotes: Vec<_> =
                spans.iter().map(|&span| self.project.sources.quote(span)).collect();
            Some(Refusal {
                operation: operation.name.clone(),
                location: self.project.location(*spans.first()?),
                precondition: quotes.join(if self.model.spelling == Spelling::Words {
                    " and "
                } else {
                    " & "
                }),
            })
        };
        let calls = self
            .model
            .operations
            .iter()
            .filter(|it| it.is_by_test() && it.kind != OperationKind::Tick);
        calls.filter_map(refusal).collect()
    }
}
