//! Leaves out the orders of firing that cannot matter.
//!
//! Instances that are due at one instant may fire in any order. If each touches only its own
//! entries of what timers change, or only adds to it, all orders have the same outcomes. Then the
//! least instance goes first.

use std::collections::{BTreeMap, BTreeSet};

use super::{Lowering, build};
use crate::{Binder, Expr, ExprKind, Op, Role, Stmt, StmtKind, VarId};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Access {
    /// To the instance's own entry or element.
    Own,
    /// It adds to a number or a set, without looking at it.
    Adds,
    Other,
}

/// What one timer does to each variable.
struct Accesses {
    /// The variable for its instance, if it has just one.
    instance: Option<VarId>,
    of: BTreeMap<VarId, BTreeSet<Access>>,
}

impl Lowering<'_, '_> {
    /// `tick` does not interact, and its outermost required choices are those of the instances.
    pub(super) fn order_timers(&mut self, tick: &mut Stmt) {
        let mut firings = firings(tick);
        let mut changed = BTreeSet::new();
        for firing in &firings {
            // The record of what has fired is declared at the timer's name, and kept by instance.
            let is_users = |it: &VarId| self.variables[it.index()].span != firing.span;
            changed.extend(firing.writes().into_iter().filter(is_users));
        }
        changed.retain(|&variable| self.role(variable) == Role::State);
        let timers: Vec<_> = firings.iter().map(|it| Accesses::by(it, &changed)).collect();
        let contested = contested(&timers, changed);
        for (firing, timer) in firings.iter_mut().zip(&timers) {
            if let (Some(instance), StmtKind::Any { condition, .. }) =
                (timer.instance, &mut firing.kind)
                && !timer.touches(&contested)
            {
                let (read, span) = (self.read(instance, condition.span), condition.span);
                let due =
                    build::bind(Binder::Collect, vec![instance], condition.clone(), read.clone());
                let least = build::op(Op::First, [build::listed(self.copy(&due))], read.ty.clone());
                *condition = Expr { span, ..build::equal(read, least) };
            }
        }
    }
}

fn firings(stmt: &mut Stmt) -> Vec<&mut Stmt> {
    let is_firing = matches!(stmt.kind, StmtKind::Required(_));
    let children = stmt.children_mut();
    if is_firing { children } else { children.into_iter().flat_map(firings).collect() }
}

/// The variables through which an order may show, with all else that their timers touch.
fn contested(timers: &[Accesses], mut changed: BTreeSet<VarId>) -> BTreeSet<VarId> {
    changed.retain(|variable| {
        let ways: BTreeSet<_> =
            timers.iter().filter_map(|it| it.of.get(variable)).flatten().collect();
        ways.len() > 1 || ways.contains(&Access::Other)
    });
    for _ in timers {
        let involved: Vec<_> = timers.iter().filter(|it| it.touches(&changed)).collect();
        changed.extend(involved.into_iter().flat_map(|it| it.of.keys()));
    }
    changed
}

impl Accesses {
    fn by(firing: &Stmt, changed: &BTreeSet<VarId>) -> Accesses {
        let instance = match &firing.kind {
            StmtKind::Any { variables, .. } if variables.len() == 1 => Some(variables[0]),
            _ => None,
        };
        let mut accesses = Accesses { instance, of: BTreeMap::new() };
        for stmt in firing.descendants() {
            match &stmt.kind {
                StmtKind::Assign(target, value) if changed.contains(target) => {
                    accesses.write(*target, value)
                }
                _ => stmt.expressions().into_iter().for_each(|it| accesses.read(it)),
            }
        }
        accesses.of.retain(|variable, _| changed.contains(variable));
        accesses
    }

    fn touches(&self, variables: &BTreeSet<VarId>) -> bool {
        self.of.keys().any(|it| variables.contains(it))
    }

    fn note(&mut self, variable: VarId, access: Access) {
        self.of.entry(variable).or_default().insert(access);
    }

    fn is_instance(&self, key: &Expr) -> bool {
        self.instance.is_some() && key.as_var() == self.instance
    }

    fn read(&mut self, expr: &Expr) {
        if let Some((whole, rest)) = self.own_part(expr) {
            self.note(whole, Access::Own);
            return rest.into_iter().for_each(|it| self.read(it));
        }
        expr.as_var().into_iter().for_each(|variable| self.note(variable, Access::Other));
        expr.children().into_iter().for_each(|it| self.read(it));
    }

    /// The variable of which it reads just the instance's part, and what else it reads.
    fn own_part<'e>(&self, expr: &'e Expr) -> Option<(VarId, Option<&'e Expr>)> {
        match expr.as_op()? {
            (Op::Apply, [map, key]) if self.is_instance(key) => Some((map.as_var()?, None)),
            (Op::Member, [key, set]) if self.is_instance(key) => match set.as_op() {
                Some((Op::Domain, [map])) => match map.as_op() {
                    Some((Op::KeepRange | Op::DropRange, [map, values])) => {
                        Some((map.as_var()?, Some(values)))
                    }
                    _ => Some((map.as_var()?, None)),
                },
                _ => Some((set.as_var()?, None)),
            },
            _ => None,
        }
    }

    fn write(&mut self, target: VarId, value: &Expr) {
        let place = Expr { kind: ExprKind::Var(target), ..value.clone() };
        let (access, read) = (self.own_change(&place, value).map(|read| (Access::Own, read)))
            .or_else(|| Some((Access::Adds, additions(&place, value)?)))
            .unwrap_or((Access::Other, vec![value]));
        self.note(target, access);
        read.into_iter().for_each(|it| self.read(it));
    }

    /// What else the value reads, if it is the place with just the instance's part changed.
    fn own_change<'e>(&self, place: &Expr, value: &'e Expr) -> Option<Vec<&'e Expr>> {
        let (whole, key, read) = match value.as_op()? {
            (Op::Union | Op::Difference, [whole, keys]) | (Op::DropDomain, [keys, whole]) => {
                (whole, only(keys)?, Vec::new())
            }
            _ => entry(value).map(|(whole, key, value)| (whole, key, vec![value]))?,
        };
        (whole.is_same(place) && self.is_instance(key)).then_some(read)
    }
}

/// What else the value reads, if it is the place with something added to it or to an entry.
fn additions<'e>(place: &Expr, value: &'e Expr) -> Option<Vec<&'e Expr>> {
    if let (Op::Add | Op::Subtract | Op::Union, [whole, more]) = value.as_op()? {
        return whole.is_same(place).then(|| vec![more]);
    }
    let (whole, key, value) = entry(value).filter(|it| it.0.is_same(place))?;
    Some([additions(&build::apply(whole.clone(), key.clone()), value)?, vec![key]].concat())
}

/// The map, key and value of `m + {k: v}`.
fn entry(changed: &Expr) -> Option<(&Expr, &Expr, &Expr)> {
    let (Op::Override, [map, entries]) = changed.as_op()? else { return None };
    let (Op::Pair, [key, value]) = only(entries)?.as_op()? else { return None };
    Some((map, key, value))
}

fn only(set: &Expr) -> Option<&Expr> {
    let (Op::SetOf, [element]) = set.as_op()? else { return None };
    Some(element)
}
