//! Arithmetic. A decimal or a time is an integer that counts its smallest unit.

use super::Lowering;
use super::build::{self, arithmetic, either, int, like, test};
use crate::syntax::Builtin;
use crate::{Expr, Integer, Op, Type, Value};

fn places(ty: &Type) -> u8 {
    if let Type::Decimal(places) = ty { *places } else { 0 }
}

fn scale(places: u8) -> Integer {
    Integer::from(10).pow(places.into())
}

/// The same number, in a type that is at least as wide.
pub fn widen(number: Expr, to: &Type) -> Expr {
    let span = number.span;
    match (to, places(to).saturating_sub(places(&number.ty))) {
        _ if number.ty == *to => number,
        (Type::Real, _) => {
            let unit = int(scale(places(&number.ty)), span);
            build::op(Op::Ratio, [number, unit], Type::Real)
        }
        (_, more) => arithmetic(Op::Multiply, number, int(scale(more), span), to.clone()),
    }
}

pub fn negate(number: Expr) -> Expr {
    match build::as_int(&number) {
        Some(units) => build::literal(Value::Int(-units), number.ty, number.span),
        None => like(Op::Negate, [number]),
    }
}

/// The operands have one type, unless they are times or are multiplied.
pub fn binary(builtin: Builtin, left: Expr, right: Expr, ty: Type) -> Expr {
    let op = match builtin {
        Builtin::Add => Op::Add,
        Builtin::Subtract => Op::Subtract,
        Builtin::Multiply => Op::Multiply,
        Builtin::Divide if left.ty == Type::Real => Op::Divide,
        Builtin::Divide => Op::Ratio,
        Builtin::Div => Op::FloorDivide,
        Builtin::Mod => Op::FloorModulo,
        _ => Op::Power,
    };
    arithmetic(op, left, right, ty)
}

/// Rounds down to the places of `ty`, after adding half of the last if `to_nearest`.
fn floor(number: Expr, ty: Type, to_nearest: bool) -> Expr {
    let span = number.span;
    if number.ty == Type::Real {
        let ratio =
            |above, below| build::op(Op::Ratio, [int(above, span), int(below, span)], Type::Real);
        let units = like(Op::Multiply, [number, ratio(scale(places(&ty)), 1)]);
        let units = if to_nearest { like(Op::Add, [units, ratio(Integer::ONE, 2)]) } else { units };
        return build::op(Op::Floor, [units], ty);
    }
    let unit = scale(places(&number.ty) - places(&ty));
    let number = if to_nearest { like(Op::Add, [number, int(&unit / 2, span)]) } else { number };
    build::op(Op::FloorDivide, [number, int(unit, span)], ty)
}

fn is_negative(number: &Expr) -> Expr {
    test(Op::Less, [number.clone(), build::blank(number.ty.clone(), number.span)])
}

impl Lowering<'_, '_> {
    pub(super) fn rounded(&mut self, builtin: Builtin, number: Expr, ty: Type) -> Expr {
        match builtin {
            _ if number.ty != Type::Real && places(&number.ty) <= places(&ty) => widen(number, &ty),
            Builtin::Floor => floor(number, ty, false),
            Builtin::Ceil => negate(floor(negate(number), ty, false)),
            _ => self.share(number, |_, number| {
                let below_zero = negate(floor(negate(number.clone()), ty.clone(), true));
                either(is_negative(&number), below_zero, floor(number, ty, true))
            }),
        }
    }

    pub(super) fn absolute(&mut self, number: Expr) -> Expr {
        self.share(number, |_, number| either(is_negative(&number), negate(number.clone()), number))
    }

    pub(super) fn interval(&mut self, ends: Vec<Expr>, ty: Type, span: crate::Span) -> Expr {
        if ty.element() != Some(&Type::Real) {
            return Expr::op(
                if ends.len() == 1 { Op::AtLeast } else { Op::Interval },
                ends,
                ty,
                span,
            );
        }
        self.such_that(Type::Real, span, |_, value| {
            let mut ends = ends.into_iter();
            let above = ends.next().map(|low| test(Op::LessEqual, [low, value.clone()]));
            let below = ends.next().map(|high| test(Op::LessEqual, [value, high]));
            build::all(above.into_iter().chain(below), span)
        })
    }
}
