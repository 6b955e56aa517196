//! Built-in operators: the literals, and the hints that pass between the operands of the others.

use std::ops::RangeInclusive;

use super::Inference;
use super::deferred::Question;
use super::unify::{Term, Ty};
use super::widening::Operand;
use crate::syntax::Builtin::{self, *};
use crate::syntax::{Expr, ExprKind};
use crate::{Diagnostic, Span};

fn operand_counts(builtin: Builtin) -> RangeInclusive<usize> {
    match builtin {
        SetOf | SequenceOf | MapOf | Tuple => 0..=usize::MAX,
        Min | Max => 1..=usize::MAX,
        Range | Floor | Ceil | Round => 1..=2,
        Slice | Get => 2..=3,
        If => 3..=3,
        Negate | Len | IsEmpty | Sum | Count | Abs | Keys | Values | Items | First | Last
        | Reversed | Sorted | Set | Unwrap => 1..=1,
        Equal | Less | LessEqual | In | Add | Subtract | Multiply | Divide | Div | Mod | Power
        | Index | Take | Drop | IndexOf | Intersection | StartsWith | EndsWith | UnwrapOr => 2..=2,
    }
}

impl<'a> Inference<'a, '_> {
    pub(super) fn builtin(
        &mut self,
        expr: &'a Expr,
        builtin: Builtin,
        operands: &'a [Expr],
        hint: Option<Ty>,
    ) -> Option<Ty> {
        self.check_operand_count(builtin, operands.len(), expr.span)?;
        let item_hint = hint.and_then(|hint| self.facts.types.item(hint));
        let term = match (builtin, operands) {
            (If, [condition, sides @ ..]) => {
                self.predicate(condition);
                return self.one_type(sides, hint);
            }
            (Equal, _) => return self.one_type(operands, None).map(|_| Ty::BOOL),
            (SetOf, []) => return Some(self.braces(expr, hint)),
            (SetOf, _) => Term::Set(self.one_type(operands, item_hint)?),
            (SequenceOf, _) => Term::Sequence(self.one_type(operands, item_hint)?),
            (MapOf, _) => {
                let value_hint = self.entry_of(hint).map(|[_, value]| value);
                let key = self.one_type(operands.iter().step_by(2), item_hint);
                let value = self.one_type(operands.iter().skip(1).step_by(2), value_hint);
                Term::Map(key?, value?)
            }
            (Tuple, _) => return self.tuple(operands, hint),
            _ => {
                let operands = self.operands(builtin, operands, hint);
                if let (Range, Some(item)) = (builtin, item_hint)
                    && self.is_quantity(item)
                {
                    let item = self.common(&operands, Some(item))?;
                    return Some(self.facts.types.set(item));
                }
                return Some(self.ask(expr, Question::Builtin { builtin, operands }));
            }
        };
        Some(self.facts.types.add(term))
    }

    fn check_operand_count(&mut self, builtin: Builtin, given: usize, span: Span) -> Option<()> {
        let counts = operand_counts(builtin);
        if counts.contains(&given) {
            return Some(());
        }
        let name = Builtin::NAMED.iter().find(|it| it.1 == builtin).map_or("this", |it| it.0);
        let needed = match counts.into_inner() {
            (1, 1) => "1 argument".to_owned(),
            (least, usize::MAX) => format!("{least} or more arguments"),
            (least, most) if least == most => format!("{least} arguments"),
            (least, most) => format!("{least} or {most} arguments"),
        };
        let message = format!("`{name}` takes {needed}, not {given}");
        self.report.add(Diagnostic::error("operand-count", span, message));
        None
    }

    fn braces(&mut self, expr: &'a Expr, hint: Option<Ty>) -> Ty {
        match hint.map(|hint| (hint, self.facts.types.term(hint))) {
            Some((hint, Term::Set(_) | Term::Map(..))) => hint,
            _ => {
                let ty = self.ask(expr, Question::Braces);
                self.agenda.braces.push(ty);
                ty
            }
        }
    }

    fn tuple(&mut self, parts: &'a [Expr], hint: Option<Ty>) -> Option<Ty> {
        let hints = match hint.map(|hint| self.facts.types.term(hint)) {
            Some(Term::Record(fields)) => fields.clone(),
            _ => Default::default(),
        };
        let part = |(at, part)| self.one_type([part], hints.get(at).map(|it: &(_, Ty)| it.1));
        let parts: Option<Vec<_>> = parts.iter().enumerate().map(part).collect();
        Some(self.facts.types.tuple(parts?))
    }

    fn operands(
        &mut self,
        builtin: Builtin,
        operands: &'a [Expr],
        hint: Option<Ty>,
    ) -> Vec<Operand<'a>> {
        let is_collection = |this: &Self, ty: &Ty| this.facts.types.item(*ty).is_some();
        match (builtin, operands) {
            (Less | LessEqual | Intersection, _) => self.siblings(operands, None),
            (In, [item, collection])
                if self.leans_on_context(item)
                    && (matches!(item.kind, ExprKind::Name(_))
                        || !self.leans_on_context(collection)) =>
            {
                let collection = self.operand(collection, None);
                vec![self.operand(item, self.facts.types.item(collection.ty)), collection]
            }
            (Add, [left, right])
                if self.leans_on_context(left) && !self.leans_on_context(right) =>
            {
                let right = self.operand(right, None);
                vec![self.operand(left, Some(right.ty).filter(|ty| is_collection(self, ty))), right]
            }
            (_, [first, rest @ ..]) => {
                let is_passed_on = matches!(builtin, Add | Subtract);
                let first =
                    self.operand(first, hint.filter(|ty| is_passed_on && is_collection(self, ty)));
                let mut all = vec![first];
                for operand in rest {
                    let hint = self.hint_after(builtin, first.ty, all.len());
                    all.push(self.operand(operand, hint));
                }
                all
            }
            (_, []) => Vec::new(),
        }
    }

    /// What the type of the first operand suggests for the one at this index.
    fn hint_after(&mut self, builtin: Builtin, first: Ty, at: usize) -> Option<Ty> {
        let types = &mut self.facts.types;
        match (builtin, types.term(first).clone(), at) {
            (In, ..) => Some(types.set(first)),
            (Subtract, Term::Map(key, _), _) => Some(types.set(key)),
            (Add | Subtract, ..) => types.item(first).map(|_| first),
            (Index | Get, Term::Map(key, _), 1) => Some(key),
            (Get, Term::Map(_, value), _) => Some(value),
            (IndexOf, ..) => types.item(first),
            (UnwrapOr, ..) => types.optional(first),
            _ => None,
        }
    }
}
