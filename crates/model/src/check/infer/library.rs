//! The types that built-in operators and functions give, once those of their operands are known.

use super::Inference;
use super::deferred::Answer;
use super::unify::{Term, Ty};
use super::widening::Operand;
use crate::syntax::Builtin::{self, *};
use crate::{Members, Span, Type};

impl<'a> Inference<'a, '_> {
    pub(super) fn builtin_type(
        &mut self,
        builtin: Builtin,
        operands: &[Operand<'a>],
        span: Span,
    ) -> Answer {
        self.assume_shapes(builtin, operands);
        let is_collection = self.facts.types.item(operands[0].ty).is_some();
        let telling = match builtin {
            In => &operands[1..],
            Add | Subtract if is_collection => &operands[..1],
            Add | Subtract | Multiply | Divide | Div | Mod | Power | Range | Min | Max => operands,
            _ => &operands[..1],
        };
        let mut needed: Vec<_> = telling.iter().map(|operand| operand.ty).collect();
        if matches!(builtin, Sum | Min | Max) {
            needed.extend(self.facts.types.item(operands[0].ty));
        }
        match needed.into_iter().find_map(|ty| self.wait_for(ty)) {
            Some(waiting) => waiting,
            None => self.result_of(builtin, operands, span).into(),
        }
    }

    /// Gives the first operand, if nothing is known of it, the only shape that could fit.
    fn assume_shapes(&mut self, builtin: Builtin, operands: &[Operand]) {
        let (types, first) = (&mut self.facts.types, operands[0].ty);
        if !types.is_unknown(first) {
            return;
        }
        let is_braces = self.agenda.braces.iter().any(|&braces| types.are_one(braces, first));
        let (a, b) = (types.unknown(), types.unknown());
        let shape = match (builtin, operands) {
            (Keys | Values | Items | Get, _) => types.add(Term::Map(a, b)),
            (Index, _) if is_braces => types.add(Term::Map(a, b)),
            (Unwrap | UnwrapOr, _) => types.option(a),
            (Add | Less | LessEqual, [_, other]) if types.item(other.ty).is_some() => other.ty,
            _ => return,
        };
        types.unify(first, shape);
    }

    /// Converts each of the others to `ty`, which `first` calls for.
    fn all_of(&mut self, others: &[Operand<'a>], ty: Ty, first: Option<Operand>) -> Option<()> {
        others.iter().all(|&it| self.convert(it, ty, first.map(Operand::typed))).then_some(())
    }

    fn result_of(&mut self, builtin: Builtin, operands: &[Operand<'a>], span: Span) -> Option<Ty> {
        let (&first, rest) = operands.split_first()?;
        let term = self.facts.types.term(first.ty).clone();
        let item = self.facts.types.item(first.ty);
        let is_text = matches!(term, Term::Atom(Type::String));
        let is_listed = is_text || matches!(term, Term::Sequence(_));
        let term = match (builtin, term) {
            (Less | LessEqual, _) => return self.ordered(operands).map(|()| Ty::BOOL),
            (In, _) => {
                let item = self.facts.types.item(rest[0].ty);
                let item = item.or_else(|| self.not_a("a collection", rest[0].typed()))?;
                return self.all_of(&[first], item, Some(rest[0])).map(|()| Ty::BOOL);
            }
            (Range, _) => Term::Set(self.quantity(operands)?),
            (Subtract, Term::Map(key, _)) => {
                let keys = self.facts.types.set(key);
                return self.all_of(rest, keys, Some(first)).map(|()| first.ty);
            }
            (Subtract | Intersection, Term::Set(_)) => return self.common(operands, None),
            (Add, _) if item.is_some() => return self.common(operands, None),
            (Add | Subtract | Multiply | Divide | Div | Mod | Power, _) => {
                return self.arithmetic(builtin, first, rest[0], span);
            }
            (Negate | Abs, _) => return self.quantity(operands),
            (Min | Max, _) if !rest.is_empty() => return self.quantity(operands),
            (Sum | Min | Max, Term::Set(item) | Term::Sequence(item)) if self.is_quantity(item) => {
                return Some(item);
            }
            (Floor | Ceil | Round, _) => return self.rounded(first, rest.first()),
            (Len | Count, _) if item.is_some() => return Some(Ty::INT),
            (IsEmpty, _) if item.is_some() => return Some(Ty::BOOL),

            (Index, Term::Map(key, value)) => {
                return self.all_of(rest, key, Some(first)).map(|()| value);
            }
            (Get, Term::Map(key, value)) => {
                self.all_of(&rest[..1], key, Some(first))?;
                self.all_of(&rest[1..], value, Some(first))?;
                return Some(if rest.len() == 1 { self.facts.types.option(value) } else { value });
            }
            (Keys, Term::Map(key, _)) => Term::Set(key),
            (Values, Term::Map(_, value)) => Term::Sequence(value),
            (Items, Term::Map(key, value)) => Term::Set(self.facts.types.tuple([key, value])),

            (Index | First | Last, _) if is_listed => {
                return self.all_of(rest, Ty::INT, None).and(item);
            }
            (Slice | Take | Drop | Reversed, _) if is_listed => {
                return self.all_of(rest, Ty::INT, None).map(|()| first.ty);
            }
            (IndexOf, Term::Sequence(item)) => {
                return self.all_of(rest, item, Some(first)).map(|()| Ty::INT);
            }
            (Sorted, _) if item.is_some() => Term::Sequence(item?),
            (Set, _) if item.is_some() => Term::Set(item?),
            (StartsWith | EndsWith, _) if is_listed => {
                return self.common(operands, None).map(|_| Ty::BOOL);
            }
            (Unwrap | UnwrapOr, _) => {
                let payload = self.facts.types.optional(first.ty);
                let payload = payload.or_else(|| self.not_a("an `Option`", first.typed()))?;
                return self.all_of(rest, payload, Some(first)).map(|()| payload);
            }
            _ => return self.not_a(first_operand(builtin), first.typed()),
        };
        Some(self.facts.types.add(term))
    }

    fn ordered(&mut self, operands: &[Operand<'a>]) -> Option<()> {
        let ty = self.common(operands, None)?;
        let has_order = match self.facts.types.term(ty) {
            Term::Atom(Type::Carrier(id)) => {
                matches!(self.facts.carriers[id.index()].members, Members::Named(_))
            }
            Term::Atom(atom) => *atom != Type::Bool,
            Term::Union(..) => self.facts.types.optional(ty).is_none(),
            Term::Record(fields) => fields.first().is_some_and(|field| field.0 == "0"),
            other => matches!(other, Term::Set(_)),
        };
        match has_order {
            true => Some(()),
            false => self.not_a("a number, a string, an enum or a set", operands[0].typed()),
        }
    }
}

fn first_operand(builtin: Builtin) -> &'static str {
    match builtin {
        Sum | Min | Max => "a set or a sequence of numbers",
        Index => "a sequence, a map or a string",
        Get | Keys | Values | Items => "a map",
        First | Last | Slice | Take | Drop | Reversed | IndexOf => "a sequence",
        StartsWith | EndsWith => "a string",
        Intersection => "a set",
        _ => "a collection",
    }
}
