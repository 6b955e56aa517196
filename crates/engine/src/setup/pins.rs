//! Fixes constants to one of several values that differ only by a renaming of a deferred set's
//! members. No behaviour is lost, and the counts of states agree with ProB's.

use std::collections::BTreeSet;

use reqwright_model::{CarrierId, Expr, ExprKind, Model, Op, RelationKind, Role, Value, VarId};

use super::deferred;
use crate::term::Terms;
use crate::value::Heap;

const BIJECTION: RelationKind =
    RelationKind { functional: true, total: true, injective: true, surjective: true };

pub fn pin(model: &Model, properties: &[&Expr], terms: &mut Terms) {
    let mut values = Vec::new();
    let mut pinned = BTreeSet::new();
    for set in model.carrier_ids() {
        let members = model
            .with_role(Role::Constant)
            .filter(|&id| deferred(model, &model[id].ty) == Some(set));
        let distinct =
            distinct_constants(&members.collect::<Vec<_>>(), properties, terms.sizes[set.index()]);
        pinned.extend((!distinct.is_empty()).then_some(set));
        let places = distinct.into_iter().zip(0..terms.sizes[set.index()]);
        values.extend(places.map(|(constant, index)| (constant, Value::Member(set, index))));
    }
    let free = |&(_, from, to): &(VarId, CarrierId, CarrierId)| {
        from != to && !(pinned.contains(&from) && pinned.contains(&to))
    };
    if let Some((constant, from, to)) =
        properties.iter().filter_map(|property| bijection(model, property)).find(free)
    {
        let size = terms.sizes[from.index()].min(terms.sizes[to.index()]);
        let pairs = (0..size)
            .map(|index| Value::pair(Value::Member(from, index), Value::Member(to, index)));
        values.push((constant, Value::Set(pairs.collect())));
    }
    let mut heap = Heap::new(terms.store.clone());
    for (constant, value) in values {
        let layout = terms.layout(&model[constant].ty);
        let value = terms.constant(heap.pack(&layout, &value), layout, model[constant].span);
        terms.known.insert(constant, value);
    }
}

/// A lone constant, or several that the properties say are all different.
fn distinct_constants(constants: &[VarId], properties: &[&Expr], size: u32) -> Vec<VarId> {
    let groups: Vec<_> =
        properties.iter().filter_map(|property| all_different(property, size)).collect();
    let differ =
        |a: &VarId, b: &VarId| groups.iter().any(|group| group.contains(a) && group.contains(b));
    let mut distinct = Vec::new();
    for constant in constants {
        let involved = constants.len() == 1
            || constants.iter().any(|other| other != constant && differ(constant, other));
        if involved && distinct.iter().all(|other| differ(constant, other)) {
            distinct.push(*constant);
        }
    }
    distinct
}

/// The variables that a property sets apart, when their carrier has `size` members.
fn all_different(property: &Expr, size: u32) -> Option<Vec<VarId>> {
    let members = match property.as_op()? {
        (Op::Not, [equation]) => equation.as_op().filter(|(op, _)| *op == Op::Equal)?.1,
        (Op::Equal, [left, right]) => match (left.as_op()?, &right.kind) {
            ((Op::Universe, _), ExprKind::Op(Op::SetOf, members))
                if members.len() == size as usize =>
            {
                members
            }
            ((Op::Card, [set]), ExprKind::Literal(count)) => {
                set.as_op()
                    .filter(|(op, members)| {
                        *op == Op::SetOf && *count == Value::int(members.len())
                    })?
                    .1
            }
            _ => return None,
        },
        _ => return None,
    };
    members.iter().map(Expr::as_var).collect()
}

fn bijection(model: &Model, property: &Expr) -> Option<(VarId, CarrierId, CarrierId)> {
    let (Op::Member, [function, space]) = property.as_op()? else { return None };
    let (Op::Relations(BIJECTION), [from, to]) = space.as_op()? else { return None };
    let whole = |set: &Expr| {
        deferred(model, set.ty.element()?)
            .filter(|_| matches!(set.as_op(), Some((Op::Universe, _))))
    };
    Some((function.as_var()?, whole(from)?, whole(to)?))
}
