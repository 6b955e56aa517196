//! The types that arithmetic gives, on numbers and on times.

use super::Inference;
use super::unify::Ty;
use super::widening::Operand;
use crate::syntax::Builtin::{self, *};
use crate::syntax::ExprKind;
use crate::{Diagnostic, Span, Type};

impl<'a> Inference<'a, '_> {
    /// A number or a time.
    pub(super) fn is_quantity(&self, ty: Ty) -> bool {
        self.facts.types.atom(ty).is_some_and(|atom| atom.is_whole() || *atom == Type::Real)
    }

    pub(super) fn quantity(&mut self, operands: &[Operand<'a>]) -> Option<Ty> {
        match operands.iter().find(|it| !self.is_quantity(it.ty)) {
            Some(other) => self.not_a("a number", other.typed()),
            None => self.common(operands, None),
        }
    }

    pub(super) fn arithmetic(
        &mut self,
        builtin: Builtin,
        left: Operand<'a>,
        right: Operand<'a>,
        span: Span,
    ) -> Option<Ty> {
        use Type::{Decimal, Duration, Instant, Int, Real};
        let atom = |it: Operand| self.facts.types.atom(it.ty).cloned();
        let are_numbers = self.width(left.ty).and(self.width(right.ty)).is_some();
        let places = |ty: &Type| if let Decimal(places) = ty { *places } else { 0 };
        let atoms = atom(left).zip(atom(right)).unwrap_or((Type::Bool, Type::Bool));
        Some(match (builtin, &atoms.0, &atoms.1) {
            (Add | Subtract | Mod, Duration, Duration)
            | (Subtract, Instant, Instant)
            | (Multiply | Div, Duration, Int)
            | (Multiply, Int, Duration)
            | (Mod, Instant, Duration) => Ty::DURATION,
            (Add | Subtract, Instant, Duration) | (Add, Duration, Instant) => Ty::INSTANT,
            (Divide, Duration | Instant, Duration) => Ty::REAL,
            (Div, Duration | Instant, Duration) | (Power | Multiply, Int, Int) => Ty::INT,
            _ if !are_numbers => return self.cannot_combine(builtin, left, right, span),
            (Power, _, Int) => self.common(&[left], Some(Ty::REAL))?,
            (Power, ..) => return self.not_a("an `Int` as the exponent", right.typed()),
            (Div | Mod, Real, _) | (Div | Mod, _, Real) => {
                return self.cannot_combine(builtin, left, right, span);
            }
            (Add | Subtract | Mod, ..) | (Multiply, Real, _) | (Multiply, _, Real) => {
                self.common(&[left, right], None)?
            }
            (Multiply, a, b) => match places(a).checked_add(places(b)) {
                Some(places) => self.facts.types.decimal(places),
                None => self.common(&[left, right], Some(Ty::REAL))?,
            },
            (Div, ..) => self.common(&[left, right], None).map(|_| Ty::INT)?,
            _ => self.common(&[left, right], None).map(|_| Ty::REAL)?,
        })
    }

    fn cannot_combine(
        &mut self,
        builtin: Builtin,
        left: Operand,
        right: Operand,
        span: Span,
    ) -> Option<Ty> {
        let symbol = match builtin {
            Add => "+",
            Subtract => "-",
            Multiply => "*",
            Divide => "/",
            Div => "div",
            Mod => "mod",
            _ => "**",
        };
        let (a, b) = (self.describe(left.ty), self.describe(right.ty));
        let types = &self.facts.types;
        let hint = match (builtin, types.atom(left.ty), types.atom(right.ty)) {
            (Add | Subtract, Some(Type::Duration | Type::Instant), Some(Type::Int)) => {
                Some("give the number a unit, as in `5s`")
            }
            (Divide, Some(Type::Duration), Some(Type::Int)) => {
                Some("`div` gives whole milliseconds")
            }
            _ if types.optional(left.ty).or(types.optional(right.ty)).is_some() => {
                Some("take the value out with `is Some(let x)`, `unwrap` or `unwrap_or`")
            }
            _ => None,
        };
        let error = Diagnostic::error(
            "type-mismatch",
            span,
            format!("`{symbol}` does not take {a} and {b}"),
        )
        .with_label(left.expr.span, format!("this is {a}"))
        .with_label(right.expr.span, format!("this is {b}"));
        self.report.add(Diagnostic { hint: hint.map(str::to_owned), ..error });
        None
    }

    /// The type that `round`, `floor` and `ceil` give.
    pub(super) fn rounded(&mut self, number: Operand, places: Option<&Operand>) -> Option<Ty> {
        if self.width(number.ty).is_none() {
            return self.not_a("a number", number.typed());
        }
        let Some(places) = places else { return Some(Ty::INT) };
        if let ExprKind::Int(count) = &places.expr.kind
            && let Ok(count) = u8::try_from(count)
        {
            return Some(self.facts.types.decimal(count));
        }
        let message = "the places must be a plain number from 0 to 255";
        let error = Diagnostic::error("invalid-places", places.expr.span, message);
        self.report.add(error.with_hint("they decide the type: `round(x, 2)` is a `Decimal(2)`"));
        None
    }
}
