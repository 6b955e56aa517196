//! Whole types, spaces of sets, and membership in sets too large to list.

use reqwright_model::{Expr, ExprKind, Op, RelationKind, SequenceKind, Type, Value};

use super::{
    Answer, Env, NoValue, Reference, Set, WINDOW, all, int, pairs, set, set_of, sides, small,
};

type Test = Box<dyn Fn(&Value) -> bool>;

/// Every way to take one element from each set.
pub fn choices<'a>(sets: impl IntoIterator<Item = &'a Set>) -> Answer<Vec<Vec<Value>>> {
    sets.into_iter().try_fold(vec![Vec::new()], |rows, set| {
        small(rows.len() * set.len())?;
        let longer =
            |row: &Vec<Value>, last: &Value| [&row[..], std::slice::from_ref(last)].concat();
        Ok(rows.iter().flat_map(|row| set.iter().map(move |last| longer(row, last))).collect())
    })
}

pub fn product(left: &Value, right: &Value) -> Answer<Value> {
    let rows = choices([set(left), set(right)])?;
    set_of(rows.iter().map(|row| Value::pair(row[0].clone(), row[1].clone())))
}

/// For each variant of a union, its share of what is given for each field of each variant.
fn by_variant<T>(ty: &Type, fields: impl IntoIterator<Item = T>) -> Vec<Vec<T>> {
    let (Type::Union(union), mut fields) = (ty, fields.into_iter()) else { panic!("{ty:?}") };
    union.variants.iter().map(|it| fields.by_ref().take(it.fields.len()).collect()).collect()
}

pub fn variants(ty: &Type, sets: &[Value]) -> Answer<Value> {
    let rows = all(by_variant(ty, sets.iter().map(set)).into_iter().map(choices))?;
    let tagged = |(rows, at): (Vec<_>, u32)| rows.into_iter().map(move |it| Value::Variant(at, it));
    set_of(rows.into_iter().zip(0..).flat_map(tagged))
}

pub fn subsets(whole: &Value, fits: impl Fn(&Value) -> bool) -> Answer<Value> {
    small(1 << set(whole).len().min(30))?;
    let subset = |bits: u32| {
        let chosen = set(whole).iter().enumerate().filter(|(at, _)| bits >> at & 1 == 1);
        Value::Set(chosen.map(|(_, element)| element.clone()).collect())
    };
    set_of((0..1 << set(whole).len()).map(subset).filter(fits))
}

/// `keys` and `values` are the sizes of the two sets, in whose product the relation lies.
pub fn is_of_kind(relation: &Value, kind: RelationKind, keys: usize, values: usize) -> bool {
    let domain: Set = pairs(relation).map(|(key, _)| key.clone()).collect();
    let range: Set = pairs(relation).map(|(_, value)| value.clone()).collect();
    (!kind.functional || domain.len() == set(relation).len())
        && (!kind.injective || range.len() == set(relation).len())
        && (!kind.total || domain.len() == keys)
        && (!kind.surjective || range.len() == values)
}

pub fn is_sequence_of_kind(relation: &Value, kind: SequenceKind, items: usize) -> bool {
    let SequenceKind { non_empty, injective, surjective } = kind;
    let kind = RelationKind { injective, surjective, ..RelationKind::default() };
    relation.as_sequence().is_some_and(|sequence| !(non_empty && sequence.is_empty()))
        && is_of_kind(relation, kind, 0, items)
}

impl Reference<'_> {
    /// With `windowed`, the integers are those of [`WINDOW`].
    pub(super) fn universe(&self, ty: &Type, windowed: bool) -> Answer<Value> {
        let of = |ty| self.universe(ty, windowed);
        match ty {
            Type::Bool => set_of([false, true].map(Value::Bool)),
            Type::Int if windowed => set_of(WINDOW.map(Value::int)),
            Type::Carrier(id) => {
                set_of((0..self.sizes[id.index()]).map(|at| Value::Member(*id, at)))
            }
            Type::Pair(sides) => product(&of(&sides.0)?, &of(&sides.1)?),
            Type::Set(element, _) => subsets(&of(element)?, |_| true),
            Type::Record(fields) => {
                let fields = all(fields.iter().map(|(_, ty)| of(ty)))?;
                set_of(choices(fields.iter().map(set))?.into_iter().map(Value::Record))
            }
            Type::Union(union) => {
                let fields = union.variants.iter().flat_map(|variant| &variant.fields);
                variants(ty, &all(fields.map(|(_, ty)| of(ty)))?)
            }
            _ => Err(NoValue::TooLarge),
        }
    }

    /// Evaluates the parts of a set's description, and gives the test of membership.
    pub(super) fn test(&self, description: &Expr, env: &Env) -> Answer<Test> {
        use Op::*;
        let tests = |parts: &[Expr]| all(parts.iter().map(|part| self.test(part, env)));
        let size_if = |needed: bool, whole: &Expr| {
            if needed { self.value(whole, env).map(|whole| set(&whole).len()) } else { Ok(0) }
        };
        Ok(match &description.kind {
            ExprKind::Op(Universe, _) => Box::new(|_| true),
            ExprKind::Op(Interval | AtLeast, ends) => {
                let ends = self.values(ends, env)?;
                Box::new(move |x| int(&ends[0]) <= int(x) && ends.get(1).is_none_or(|end| x <= end))
            }
            ExprKind::Op(Variants, fields) => {
                let tests = by_variant(description.ty.element().unwrap(), tests(fields)?);
                Box::new(move |value| {
                    let Value::Variant(at, fields) = value else { return false };
                    tests[*at as usize].iter().zip(fields).all(|(test, field)| test(field))
                })
            }
            ExprKind::Records(fields) => {
                let tests = tests(fields)?;
                Box::new(move |record| {
                    let Value::Record(fields) = record else { return false };
                    tests.iter().zip(fields).all(|(test, field)| test(field))
                })
            }
            &ExprKind::Op(
                op @ (Union | Intersection | Difference | Product | PowerSet | NonEmptyPowerSet),
                ref parts,
            ) => {
                let tests = tests(parts)?;
                Box::new(move |x| match op {
                    Union => tests[0](x) || tests[1](x),
                    Intersection => tests[0](x) && tests[1](x),
                    Difference => tests[0](x) && !tests[1](x),
                    Product => tests[0](sides(x).0) && tests[1](sides(x).1),
                    _ => set(x).iter().all(&tests[0]) && (op == PowerSet || !set(x).is_empty()),
                })
            }
            &ExprKind::Op(Relations(kind), ref parts) => {
                let sizes =
                    all([size_if(kind.total, &parts[0]), size_if(kind.surjective, &parts[1])])?;
                let tests = tests(parts)?;
                Box::new(move |x| {
                    pairs(x).all(|(key, value)| tests[0](key) && tests[1](value))
                        && is_of_kind(x, kind, sizes[0], sizes[1])
                })
            }
            &ExprKind::Op(Sequences(kind), ref parts) => {
                let (size, tests) = (size_if(kind.surjective, &parts[0])?, tests(parts)?);
                Box::new(move |x| {
                    pairs(x).all(|(_, item)| tests[0](item)) && is_sequence_of_kind(x, kind, size)
                })
            }
            _ => {
                let listed = self.value(description, env)?;
                Box::new(move |x| set(&listed).contains(x))
            }
        })
    }
}
