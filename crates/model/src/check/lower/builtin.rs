//! Built-in operators and functions, in terms of the core's. There a sequence is counted from 1.

use super::build::{
    self, apply, domain, either, form, len, like, member, op, plus, spelt_out, test,
};
use super::{Lowering, number};
use crate::syntax::Builtin::{self, *};
use crate::syntax::{self, ExprKind as Syntax, Fault, Gather};
use crate::{Binder, Expr, ExprKind, Form, Op, Span, Type};

const SOME: u32 = 1;

impl<'a> Lowering<'a, '_> {
    pub(super) fn builtin(
        &mut self,
        builtin: Builtin,
        operands: &'a [syntax::Expr],
        ty: Type,
        span: Span,
    ) -> Option<Expr> {
        match (builtin, operands) {
            (In, [item, set]) if form(&self.type_of(set)) == Some(Form::Set) => {
                let item = self.expr(item);
                return Some(self.contains(item, set));
            }
            (
                Sum | Min | Max | Count | Len,
                [
                    syntax::Expr {
                        kind: Syntax::Over { gather: Gather::Sequence, clauses, body },
                        ..
                    },
                ],
            ) => {
                return Some(self.reduce(builtin, clauses, body, span));
            }
            _ => {}
        }
        let operands: Vec<_> = operands.iter().map(|operand| self.expr(operand)).collect();
        Some(match (builtin, operands.len()) {
            (If, _) => {
                self.conditions.insert(operands.first()?.span);
                Expr::op(Op::If, operands, ty, span)
            }
            (SetOf, _) => Expr::op(Op::SetOf, operands, ty, span),
            (SequenceOf, _) => Expr::op(Op::SequenceOf, operands, ty, span),
            (Tuple, _) => build::record(operands, ty, span),
            (MapOf, _) => {
                let mut rest = operands.into_iter();
                let entries = std::iter::from_fn(|| Some(build::pair(rest.next()?, rest.next()?)));
                map_of(entries.collect(), &ty, span)
            }
            (Range, _) => self.interval(operands, ty, span),
            (Min | Max, 2..) => {
                let all = Expr::op(Op::SetOf, operands, Type::set(ty), span);
                extreme(builtin, all)
            }
            (_, 1) => self.unary(builtin, operands.into_iter().next()?, ty)?,
            (_, 2) => {
                let [left, right] = operands.try_into().ok()?;
                self.binary(builtin, left, right, ty)
            }
            _ => {
                let [whole, second, third] = operands.try_into().ok()?;
                match builtin {
                    Get => self.look_up(whole, second, |value| value, third),
                    _ => by_items(whole, |items| {
                        like(Op::Drop, [like(Op::Take, [items, plus(third, 1)]), second])
                    }),
                }
            }
        })
    }

    fn unary(&mut self, builtin: Builtin, value: Expr, ty: Type) -> Option<Expr> {
        let is_sequence = form(&value.ty) == Some(Form::Sequence);
        Some(match builtin {
            Negate => number::negate(value),
            Abs => self.absolute(value),
            Floor | Ceil | Round => self.rounded(builtin, value, ty),
            Len | Count => len(value),
            IsEmpty => build::is_empty(value),
            Min | Max => extreme(builtin, items(value)),
            Sum if is_sequence => self.over(Binder::Sum, value, build::right),
            Sum => self.over(Binder::Sum, value, |element| element),
            Keys | Set => items(value),
            Values => self.each_item(build::listed(value), build::right),
            Items => self.over(Binder::Collect, value, |entry| {
                let (span, parts) =
                    (entry.span, vec![build::left(entry.clone()), build::right(entry)]);
                build::record(parts, build::element(&ty), span)
            }),
            First => op(Op::First, [spelt_out(value)], ty),
            Last => op(Op::Last, [spelt_out(value)], ty),
            Reversed => by_items(value, |items| like(Op::Reverse, [items])),
            // An item is paired with its place, so that equal ones stay apart.
            Sorted if is_sequence || value.ty == Type::String => {
                let placed = Type::set(Type::pair(build::entry(&ty).1, Type::Int));
                self.each_item(
                    build::listed(op(Op::Inverse, [spelt_out(value)], placed)),
                    build::left,
                )
            }
            Sorted => build::listed(items(value)),
            Unwrap => {
                let fault = self.undefined(Fault::UnwrapNone, ty, value.span);
                self.unwrap_or(value, fault)
            }
            _ => return None,
        })
    }

    fn binary(&mut self, builtin: Builtin, left: Expr, right: Expr, ty: Type) -> Expr {
        let is_quantity = left.ty.is_whole() || left.ty == Type::Real;
        match (builtin, form(&left.ty)) {
            (Equal, _) => build::equal(left, right),
            (Less, Some(_)) => test(Op::StrictSubset, [left, right]),
            (LessEqual, Some(_)) => test(Op::Subset, [left, right]),
            (Less, _) if is_quantity => test(Op::Less, [left, right]),
            (LessEqual, _) if is_quantity => test(Op::LessEqual, [left, right]),
            (Less, _) => test(Op::Precedes, [left, right]),
            (LessEqual, _) => build::not(test(Op::Precedes, [right, left])),
            (In, _) if right.ty == Type::String => self.is_substring(left, right),
            (In, _) => member(left, items(right)),

            (Add, Some(Form::Set)) => like(Op::Union, [left, right]),
            (Add, Some(Form::Sequence)) => like(Op::Concat, [left, right]),
            (Add, Some(Form::Function)) => like(Op::Override, [left, right]),
            (Add, _) if left.ty == Type::String => like(Op::Join, [left, right]),
            (Subtract, Some(Form::Function)) => build::without_keys(left, right),
            (Subtract, Some(_)) => like(Op::Difference, [left, right]),
            (Intersection, _) => like(Op::Intersection, [left, right]),
            (Floor | Ceil | Round, _) => self.rounded(builtin, left, ty),

            (Index, Some(Form::Function)) => apply(left, right),
            (Index, _) => apply(spelt_out(left), plus(right, 1)),
            (Get, _) => {
                let none = Expr::op(Op::Variant(0), Vec::new(), ty.clone(), left.span);
                self.look_up(left, right, |value| op(Op::Variant(SOME), [value], ty), none)
            }
            (Slice, _) => by_items(left, |items| like(Op::Drop, [items, right])),
            (Take | Drop, _) => self.share(left, |_, whole| {
                let counts = op(Op::SetOf, [right, len(whole.clone())], Type::set(Type::Int));
                let cut = if builtin == Take { Op::Take } else { Op::Drop };
                by_items(whole, |items| like(cut, [items, extreme(Min, counts)]))
            }),
            (IndexOf, _) => {
                plus(extreme(Min, domain(like(Op::KeepRange, [left, build::singleton(right)]))), -1)
            }
            (StartsWith | EndsWith, _) => {
                self.share_both(spelt_out(left), spelt_out(right), |_, whole, part| {
                    let (all, some) = (len(whole.clone()), len(part.clone()));
                    let end = match builtin {
                        StartsWith => like(Op::Take, [whole, some.clone()]),
                        _ => {
                            like(Op::Drop, [whole, like(Op::Subtract, [all.clone(), some.clone()])])
                        }
                    };
                    test(Op::And, [test(Op::LessEqual, [some, all]), build::equal(end, part)])
                })
            }
            (UnwrapOr, _) => self.unwrap_or(left, right),
            _ => number::binary(builtin, left, right, ty),
        }
    }

    fn look_up(
        &mut self,
        map: Expr,
        key: Expr,
        found: impl FnOnce(Expr) -> Expr,
        absent: Expr,
    ) -> Expr {
        self.share_both(map, key, |_, map, key| {
            either(member(key.clone(), domain(map.clone())), found(apply(map, key)), absent)
        })
    }

    fn unwrap_or(&mut self, option: Expr, otherwise: Expr) -> Expr {
        self.share(option, |_, option| {
            let payload = op(Op::Payload(SOME, 0), [option.clone()], otherwise.ty.clone());
            either(test(Op::IsVariant(SOME), [option]), payload, otherwise)
        })
    }

    fn is_substring(&mut self, part: Expr, whole: Expr) -> Expr {
        let span = part.span.to(whole.span);
        self.share_both(spelt_out(part), spelt_out(whole), |this, part, whole| {
            let (variable, skipped) = this.bound("start", Type::Int, span);
            let slack = like(Op::Subtract, [len(whole.clone()), len(part.clone())]);
            let starts = op(Op::Interval, [build::int(0, span), slack], Type::set(Type::Int));
            let window =
                like(Op::Take, [like(Op::Drop, [whole, skipped.clone()]), len(part.clone())]);
            let condition = test(Op::And, [member(skipped, starts), build::equal(window, part)]);
            build::bind(Binder::Exists, vec![variable], condition, Expr::truth(span))
        })
    }
}

/// The set of what `for` goes through.
pub fn items(collection: Expr) -> Expr {
    match form(&collection.ty) {
        Some(Form::Set) => collection,
        Some(Form::Function) => domain(collection),
        _ => build::range(spelt_out(collection)),
    }
}

pub fn extreme(builtin: Builtin, set: Expr) -> Expr {
    let ty = build::element(&set.ty);
    op(if builtin == Min { Op::Min } else { Op::Max }, [set], ty)
}

/// Changes a sequence, or a string as the sequence of its characters.
fn by_items(whole: Expr, change: impl FnOnce(Expr) -> Expr) -> Expr {
    match whole.ty {
        Type::String => op(Op::JoinAll, [change(spelt_out(whole))], Type::String),
        _ => change(whole),
    }
}

/// Of two entries with one key, the later wins.
fn map_of(mut entries: Vec<Expr>, ty: &Type, span: Span) -> Expr {
    let literal_keys = entries.iter().filter_map(|entry| match &entry.children()[0].kind {
        ExprKind::Literal(key) => Some(key),
        _ => None,
    });
    if entries.len() <= literal_keys.collect::<std::collections::HashSet<_>>().len().max(1) {
        return Expr::op(Op::SetOf, entries, ty.clone(), span);
    }
    let later = entries.split_off(entries.len() / 2);
    like(Op::Override, [map_of(entries, ty, span), map_of(later, ty, span)])
}
