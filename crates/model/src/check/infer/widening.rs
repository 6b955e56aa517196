//! Numbers widen where needed: from `Int`, to `Decimal` with more and more places, to `Real`.

use super::Inference;
use super::mismatch::Typed;
use super::unify::Ty;
use crate::Type;
use crate::syntax::{Builtin, Expr, ExprKind};

/// An expression whose type is inferred, and which may still be widened.
#[derive(Clone, Copy)]
pub struct Operand<'a> {
    pub expr: &'a Expr,
    pub ty: Ty,
}

impl Operand<'_> {
    pub fn typed(self) -> Typed {
        Typed { ty: self.ty, span: self.expr.span }
    }
}

impl<'a> Inference<'a, '_> {
    /// Orders the types of numbers.
    pub(super) fn width(&self, ty: Ty) -> Option<u32> {
        match self.facts.types.atom(ty)? {
            Type::Int => Some(0),
            Type::Decimal(places) => Some(1 + u32::from(*places)),
            Type::Real => Some(u32::MAX),
            _ => None,
        }
    }

    /// A plain `0` is also a time, and a literal such as `5s` is also the instant so long after 0.
    fn widens(&self, operand: Operand, to: Ty) -> bool {
        match (&operand.expr.kind, self.facts.types.atom(to)) {
            (ExprKind::Int(number), Some(Type::Duration | Type::Instant)) => number.is_zero(),
            (ExprKind::Duration(_), Some(Type::Instant)) => true,
            _ => self.width(operand.ty).zip(self.width(to)).is_some_and(|(from, to)| from < to),
        }
    }

    /// As [`Inference::expect`], but a narrower number fits too.
    pub(super) fn convert(&mut self, found: Operand<'a>, to: Ty, because: Option<Typed>) -> bool {
        if self.widens(found, to) {
            self.facts.widened_to.insert(found.expr, to);
            return true;
        }
        self.expect(to, found.typed(), because)
    }

    /// Brings the operands to one type: `hint` if they widen to it, or else the widest of theirs.
    pub(super) fn common(&mut self, operands: &[Operand<'a>], hint: Option<Ty>) -> Option<Ty> {
        let known = operands.iter().copied().filter(|it| !self.facts.types.is_unknown(it.ty));
        let widest = known.reduce(|a, b| if self.widens(a, b.ty) { b } else { a });
        let ty = match (widest, hint) {
            (Some(widest), Some(hint)) if self.widens(widest, hint) => hint,
            (Some(widest), _) => widest.ty,
            (None, _) => self.facts.types.unknown(),
        };
        let because = widest.map(Operand::typed);
        operands.iter().all(|&operand| self.convert(operand, ty, because)).then_some(ty)
    }

    /// Infers expressions that are to have one type, and last those that take it from the others.
    pub(super) fn siblings(
        &mut self,
        all: impl IntoIterator<Item = &'a Expr>,
        mut hint: Option<Ty>,
    ) -> Vec<Operand<'a>> {
        let mut all: Vec<_> = all.into_iter().enumerate().collect();
        all.sort_by_key(|(_, expr)| self.leans_on_context(expr));
        let mut operands = Vec::new();
        for (at, expr) in all {
            let operand = self.operand(expr, hint);
            hint = hint.filter(|&hint| !self.facts.types.is_unknown(hint)).or(Some(operand.ty));
            operands.push((at, operand));
        }
        operands.sort_by_key(|&(at, _)| at);
        operands.into_iter().map(|(_, operand)| operand).collect()
    }

    pub(super) fn one_type(
        &mut self,
        all: impl IntoIterator<Item = &'a Expr>,
        hint: Option<Ty>,
    ) -> Option<Ty> {
        let operands = self.siblings(all, hint);
        self.common(&operands, hint)
    }

    /// Whether a hint may bear on its type.
    pub(super) fn leans_on_context(&self, expr: &Expr) -> bool {
        use Builtin::{If, MapOf, Range, SequenceOf, SetOf, Tuple};
        match &expr.kind {
            ExprKind::Name(name) | ExprKind::Call(crate::syntax::Name { text: name, .. }, _) => {
                matches!(name.as_str(), "None" | "Some") || self.is_shared_member(name)
            }
            ExprKind::Builtin(If | Range | Tuple | SetOf | SequenceOf | MapOf, _) => true,
            _ => false,
        }
    }
}
