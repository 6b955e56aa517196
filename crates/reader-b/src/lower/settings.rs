//! The definitions through which a machine sets its integer bounds and the sizes of its sets.

use reqwright_model::syntax::{Expr, ExprKind, Name};
use reqwright_model::{Diagnostic, Integer, Op};

use super::Lowerer;
use crate::Options;

impl Lowerer<'_> {
    pub(super) fn choose_integer_bounds(&mut self, options: &Options) {
        let (min, max) = if options.prob_defaults { (-1, 3) } else { (i32::MIN, i32::MAX) };
        // A setting may itself mention the bounds.
        (self.min_int, self.max_int) = (min.into(), max.into());
        let mut bound = |flag: Option<i64>, setting, fall_back: i32| {
            flag.or_else(|| self.setting(setting, "an integer", evaluate))
                .unwrap_or(fall_back.into())
        };
        let max = bound(options.max_int, "SET_PREF_MAXINT", max);
        let min = bound(options.min_int, "SET_PREF_MININT", min);
        (self.min_int, self.max_int) = (Integer::from(min), Integer::from(max));
    }

    pub(super) fn deferred_size(&mut self, set: &Name) -> Option<u32> {
        let wanted = "a size of 1 or more, such as `4` or `1..4`";
        self.setting(&format!("scope_{}", set.text), wanted, size)
            .or_else(|| self.setting("SET_PREF_DEFAULT_SETSIZE", wanted, size))
    }

    fn setting<T>(&mut self, name: &str, wanted: &str, read: fn(&Expr) -> Option<T>) -> Option<T> {
        let name = &self.definitions.get(name)?.name;
        let body = self.expression_named(name);
        let value = read(&body);
        if value.is_none() && !matches!(body.kind, ExprKind::Invalid) {
            let message = format!("`{}` must be {wanted}", name.text);
            self.diagnostics.push(Diagnostic::error("invalid-setting", name.span, message));
        }
        value
    }
}

fn size(expr: &Expr) -> Option<u32> {
    let size = match &expr.kind {
        ExprKind::Op(Op::Interval, ends) => {
            evaluate(&ends[1])?.checked_sub(evaluate(&ends[0])?)?.checked_add(1)?
        }
        _ => evaluate(expr)?,
    };
    u32::try_from(size).ok().filter(|&size| size > 0)
}

fn evaluate(expr: &Expr) -> Option<i64> {
    arithmetic(expr)?.try_into().ok()
}

/// Wider than its result, so that `2 ** 63 - 1` has a value.
fn arithmetic(expr: &Expr) -> Option<i128> {
    let (op, operands) = match &expr.kind {
        ExprKind::Int(value) => return value.try_into().ok(),
        ExprKind::Op(op, operands) => (*op, operands),
        ExprKind::Overloaded(ops, operands) => (ops[0], operands),
        _ => return None,
    };
    match (op, operands.iter().map(arithmetic).collect::<Option<Vec<_>>>()?.as_slice()) {
        (Op::Negate, [a]) => a.checked_neg(),
        (Op::Add, [a, b]) => a.checked_add(*b),
        (Op::Subtract, [a, b]) => a.checked_sub(*b),
        (Op::Multiply, [a, b]) => a.checked_mul(*b),
        (Op::Divide, [a, b]) => a.checked_div(*b),
        (Op::Power, [a, b]) => a.checked_pow((*b).try_into().ok()?),
        _ => None,
    }
}
