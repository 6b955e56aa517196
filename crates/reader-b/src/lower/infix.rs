//! Chains of infix operators.

use reqwright_model::syntax::{Expr, ExprKind};
use reqwright_model::{Diagnostic, Op, Span};

use super::formula::Sort;
use super::scope::Scope;
use super::{Lowerer, build};
use crate::ast::{Formula, Infix, Level};

/// A longer chain of one associative operator becomes a balanced tree.
const MAX_UNBALANCED: usize = 64;

impl Lowerer<'_> {
    pub(super) fn infix_chain(
        &mut self,
        first: &Formula,
        rest: &[(Infix, Formula)],
        span: Span,
        scope: &Scope,
    ) -> Expr {
        let infix = rest[0].0;
        let sort = match infix.level() {
            Level::Implication | Level::Junction | Level::Equivalence => Sort::Predicate,
            Level::Comparison if rest.len() > 1 => {
                let error = Diagnostic::error("syntax", span, "comparisons cannot be chained");
                return self.invalid(error.with_hint("join them with `&`, as in `a < b & b < c`"));
            }
            _ => Sort::Expression,
        };
        let runs: Vec<_> = rest.chunk_by(|a, b| a.0 == b.0).collect();
        let levels = runs.iter().map(|run| depth(run[0].0, run.len())).sum::<usize>();
        let lowered = self.descend(levels - 1, span, |lowerer| {
            let mut left = (lowerer.formula(first, sort, scope), first.span);
            for run in runs {
                let operand =
                    |(_, right): &(_, Formula)| (lowerer.formula(right, sort, scope), right.span);
                let operands = std::iter::once(left).chain(run.iter().map(operand)).collect();
                left = join_all(run[0].0, operands);
            }
            left.0
        });
        lowered.unwrap_or_else(|| build::invalid(span))
    }
}

/// An operand, and its span with any brackets around it.
type Operand = (Expr, Span);

fn is_balanced(infix: Infix, operators: usize) -> bool {
    let is_associative = matches!(
        infix,
        Infix::Plus
            | Infix::Caret
            | Infix::Semicolon
            | Infix::Toolkit(Op::Union | Op::Intersection | Op::Override)
    );
    is_associative && operators > MAX_UNBALANCED
}

fn depth(infix: Infix, operators: usize) -> usize {
    match infix {
        Infix::And | Infix::Or => 1,
        _ if is_balanced(infix, operators) => MAX_UNBALANCED + operators.ilog2() as usize,
        _ => operators,
    }
}

fn join_all(infix: Infix, mut operands: Vec<Operand>) -> Operand {
    let join = |(left, from): Operand, (right, to): Operand| {
        (binary(infix, left, right, from.to(to)), from.to(to))
    };
    if is_balanced(infix, operands.len() - 1) {
        let right = operands.split_off(operands.len() / 2);
        return join(join_all(infix, operands), join_all(infix, right));
    }
    let first = operands.remove(0);
    operands.into_iter().fold(first, join)
}

fn binary(infix: Infix, left: Expr, right: Expr, span: Span) -> Expr {
    let overloaded =
        |ops, left, right| Expr { kind: ExprKind::Overloaded(ops, vec![left, right]), span };
    let singleton = |item: Expr| {
        let span = item.span;
        build::op(Op::SequenceOf, [item], span)
    };
    let op = match infix {
        Infix::And => return build::junction(Op::And, [left, right], span),
        Infix::Or => return build::junction(Op::Or, [left, right], span),
        Infix::IsNot(op) => return build::op(Op::Not, [build::op(op, [left, right], span)], span),
        Infix::Converse(op) => return build::op(op, [right, left], span),
        Infix::Prepend => return build::op(Op::Concat, [singleton(left), right], span),
        Infix::Append => return build::op(Op::Concat, [left, singleton(right)], span),
        Infix::Minus => return overloaded(&[Op::Subtract, Op::Difference], left, right),
        Infix::Times => return overloaded(&[Op::Multiply, Op::Product], left, right),
        Infix::Caret => return overloaded(&[Op::Concat, Op::Join], left, right),
        Infix::Is(op) | Infix::Toolkit(op) => op,
        Infix::Arrow(kind) => Op::Relations(kind),
        Infix::Semicolon => Op::Compose,
        Infix::Parallel => Op::ParallelProduct,
        Infix::Implies => Op::Implies,
        Infix::Equivalent => Op::Equal,
        Infix::Interval => Op::Interval,
        Infix::Plus => Op::Add,
        Infix::Backslash => Op::Difference,
        Infix::Divide => Op::Divide,
        Infix::Modulo => Op::Modulo,
        Infix::Power => Op::Power,
    };
    build::op(op, [left, right], span)
}
