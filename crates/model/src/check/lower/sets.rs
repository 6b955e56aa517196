//! Types as the sets of their values, and membership in them.

use super::{Lowering, build};
use crate::check::infer::Meaning;
use crate::syntax::{self, DefinitionKind, ExprKind as Syntax, Fault, Name, Primitive};
use crate::{Binder, Expr, ExprKind, Form, Op, RelationKind, SequenceKind, Span, Type, Union};

pub const MAPS: RelationKind =
    RelationKind { functional: true, total: false, injective: false, surjective: false };
const SEQUENCES: SequenceKind =
    SequenceKind { non_empty: false, injective: false, surjective: false };

/// The values of the type whose parts lie in these sets.
pub fn formed(ty: Type, parts: Vec<Expr>, span: Span) -> Expr {
    let kind = match ty {
        Type::Set(_, Form::Sequence) => ExprKind::Op(Op::Sequences(SEQUENCES), parts),
        Type::Set(_, Form::Function) => ExprKind::Op(Op::Relations(MAPS), parts),
        _ if parts.iter().all(build::is_universe) => return build::universe(ty, span),
        Type::Set(..) => ExprKind::Op(Op::PowerSet, parts),
        Type::Union(_) => ExprKind::Op(Op::Variants, parts),
        _ => ExprKind::Records(parts),
    };
    Expr { kind, ty: Type::set(ty), span }
}

/// As the universe, but without the relations that are no sequences or maps.
pub fn values_of(ty: &Type, span: Span) -> Expr {
    let parts = match ty {
        Type::Set(_, Form::Sequence) => vec![build::entry(ty).1],
        Type::Set(_, Form::Function) => <[Type; 2]>::from(build::entry(ty)).into(),
        Type::Set(..) => vec![build::element(ty)],
        Type::Union(union) => {
            union.variants.iter().flat_map(|it| &it.fields).map(|it| it.1.clone()).collect()
        }
        _ => build::fields(ty).iter().map(|field| field.1.clone()).collect(),
    };
    formed(ty.clone(), parts.iter().map(|part| values_of(part, span)).collect(), span)
}

/// Whether every value of its type is in it.
fn is_whole(set: &Expr) -> bool {
    let is_formed = matches!(
        set.kind,
        ExprKind::Records(_)
            | ExprKind::Op(
                Op::Universe
                    | Op::PowerSet
                    | Op::Variants
                    | Op::Sequences(SEQUENCES)
                    | Op::Relations(MAPS),
                _
            )
    );
    is_formed && set.children().into_iter().all(is_whole)
}

impl<'a> Lowering<'a, '_> {
    /// Membership, said so that a search can use the conditions of a narrowed type.
    pub(super) fn contains(&mut self, value: Expr, set: &'a syntax::Expr) -> Expr {
        match (&set.kind, self.facts.meaning_of.get(set)) {
            (Syntax::Name(_), Some(Meaning::Definition(index))) => {
                if let DefinitionKind::Type(named) = &self.module.definitions[index].kind {
                    return self.expand(Type::Bool, set.span, |this| this.contains(value, named));
                }
            }
            (Syntax::All(Primitive::Char), _) => {
                return build::equal(build::len(value), build::int(1, set.span));
            }
            (Syntax::Where { variable, set: base, condition }, _) => {
                return self.share(value, |this, value| {
                    let within = this.contains(value.clone(), base);
                    this.substitute(variable, value);
                    build::all([within, this.expr(condition)], set.span)
                });
            }
            _ => {}
        }
        build::member(value, self.expr(set))
    }

    /// What a value that is chosen must meet, whether or not its type is written.
    pub(super) fn typing(&mut self, value: Expr, set: Option<&'a syntax::Expr>) -> Expr {
        let span = set.map_or(value.span, |set| value.span.to(set.span));
        let typing = match set {
            Some(set) => self.contains(value, set),
            None => build::member(value.clone(), values_of(&value.ty, span)),
        };
        Expr { span, ..typing }
    }

    /// What a plain value must meet to be in the set, beyond having its type.
    pub(super) fn narrowing(&mut self, value: Expr, set: Option<&'a syntax::Expr>) -> Expr {
        let span = value.span;
        let Some(set) = set else { return Expr::truth(span) };
        let typing = self.contains(value, set);
        let tells =
            |part: &&Expr| !matches!(part.as_op(), Some((Op::Member, [_, set])) if is_whole(set));
        Expr { span, ..build::all(typing.conjuncts().into_iter().filter(tells).cloned(), span) }
    }

    /// As `narrowing`, for any value.
    pub(super) fn fits(&mut self, value: &Expr, set: Option<&'a syntax::Expr>) -> Expr {
        if set.is_none() {
            return Expr::truth(value.span);
        }
        let (variable, read) = self.bound("value", value.ty.clone(), value.span);
        let mut condition = self.narrowing(read, set);
        condition.replace(&mut |part| (part.as_var() == Some(variable)).then(|| self.copy(value)));
        condition
    }

    /// The value, which is undefined if it is not in the set.
    pub(super) fn narrowed(&mut self, value: Expr, set: Option<&'a syntax::Expr>) -> Expr {
        let span = value.span;
        let (variable, read) = self.bound("result", value.ty.clone(), span);
        let condition = self.narrowing(read.clone(), set);
        if condition.conjuncts().is_empty() {
            return value;
        }
        let checked = self.provided(condition, read.clone(), Fault::ResultOutsideType, span);
        build::bind(Binder::Let, vec![variable], build::equal(read, value), checked)
    }

    /// The values of the type that meet a condition.
    pub(super) fn such_that(
        &mut self,
        ty: Type,
        span: Span,
        condition: impl FnOnce(&mut Self, Expr) -> Expr,
    ) -> Expr {
        let (variable, value) = self.bound("value", ty, span);
        build::bind(Binder::Collect, vec![variable], condition(self, value.clone()), value)
    }

    pub(super) fn record_set(
        &mut self,
        fields: &'a [(Name, syntax::Expr)],
        ty: Type,
        span: Span,
    ) -> Expr {
        let (variable, whole) = self.bound("value", ty.clone(), span);
        let index =
            |name: &Name| build::fields(&ty).iter().position(|it| it.0 == name.text).unwrap_or(0);
        let (mut sets, mut ties) = (Vec::new(), Vec::new());
        for field in fields {
            let part = build::field(whole.clone(), index(&field.0));
            sets.push((index(&field.0), self.field_set(field, part, &mut ties)));
        }
        sets.sort_by_key(|&(index, _)| index);
        tied(
            formed(ty, sets.into_iter().map(|(_, set)| set).collect(), span),
            variable,
            whole,
            ties,
        )
    }

    pub(super) fn enum_set(
        &mut self,
        variants: &'a [syntax::Variant],
        ty: Type,
        span: Span,
    ) -> Expr {
        let Type::Union(union) = &ty else { return build::universe(ty, span) };
        let Union { variants: typed, .. } = &**union;
        let (variable, whole) = self.bound("value", ty.clone(), span);
        let (mut sets, mut ties) = (Vec::new(), Vec::new());
        for ((index, variant), typed) in (0..).zip(variants).zip(typed) {
            let mut own = Vec::new();
            for ((at, field), (_, ty)) in (0..).zip(&variant.fields).zip(&typed.fields) {
                let part = build::op(Op::Payload(index, at), [whole.clone()], ty.clone());
                sets.push(self.field_set(field, part, &mut own));
            }
            let is_this = build::test(Op::IsVariant(index), [whole.clone()]);
            ties.extend(
                own.into_iter().map(|tie| build::test(Op::Implies, [is_this.clone(), tie])),
            );
        }
        tied(formed(ty, sets, span), variable, whole, ties)
    }

    /// The set that a field lies in whatever the others are. What rests on them goes to `ties`.
    fn field_set(
        &mut self,
        (name, written): &'a (Name, syntax::Expr),
        part: Expr,
        ties: &mut Vec<Expr>,
    ) -> Expr {
        let whole = part.free_variables();
        let is_free = |set: &Expr| set.free_variables().is_disjoint(&whole);
        self.substitute(name, part.clone());
        let set = self.expr(written);
        if is_free(&set) {
            return set;
        }
        ties.push(self.contains(part.clone(), written));
        let base = match &written.kind {
            Syntax::Where { set, .. } => Some(self.expr(set)),
            _ => None,
        };
        base.filter(is_free).unwrap_or_else(|| values_of(&part.ty, written.span))
    }
}

fn tied(set: Expr, variable: crate::VarId, whole: Expr, ties: Vec<Expr>) -> Expr {
    if ties.is_empty() {
        return set;
    }
    let condition =
        build::all([build::member(whole.clone(), set)].into_iter().chain(ties), whole.span);
    build::bind(Binder::Collect, vec![variable], condition, whole)
}
