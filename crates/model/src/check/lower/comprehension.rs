//! Quantifiers and comprehensions, as binders.

use super::builtin::{extreme, items};
use super::inline::is_plain;
use super::{Lowering, build};
use crate::check::infer::Meaning;
use crate::syntax::{self, Builtin, Clause, ExprKind as Syntax, Fault, Gather, Name};
use crate::{Binder, Expr, ExprKind, Form, Op, Span, Type, VarId};

/// What some clauses range over.
#[derive(Default)]
pub struct Scope {
    pub variables: Vec<VarId>,
    pub conjuncts: Vec<Expr>,
    /// For each `for`, what says how far it has come.
    places: Vec<Expr>,
}

impl Scope {
    fn bind(self, binder: Binder, body: Expr, span: Span) -> Expr {
        build::bind(binder, self.variables, build::all(self.conjuncts, span), body)
    }

    /// The set that its one variable goes through, if that is all there is to it.
    fn as_set(&self) -> Option<&Expr> {
        let ([variable], [only]) = (&self.variables[..], &self.conjuncts[..]) else { return None };
        let (Op::Member, [element, set]) = only.as_op()? else { return None };
        (element.as_var() == Some(*variable) && !set.free_variables().contains(variable))
            .then_some(set)
    }

    fn collect(self, body: Expr, span: Span) -> Expr {
        match self.as_set().filter(|_| body.as_var() == Some(self.variables[0])) {
            Some(set) => Expr { ty: Type::set(body.ty), ..set.clone() },
            None => self.bind(Binder::Collect, body, span),
        }
    }

    fn place(&self) -> Option<Expr> {
        self.places.iter().cloned().reduce(build::pair)
    }

    fn require(&mut self, condition: &Expr) {
        for conjunct in condition.conjuncts() {
            match self.conjuncts.last().and_then(|last| select_by_value(last, conjunct)) {
                Some(both) => _ = self.conjuncts.splice(self.conjuncts.len() - 1.., [both]),
                None => self.conjuncts.push(conjunct.clone()),
            }
        }
    }
}

/// `k in keys(m) and m[k] == v` as one membership, which needs no loop over the keys.
fn select_by_value(membership: &Expr, filter: &Expr) -> Option<Expr> {
    let (Op::Member, [key, keys]) = membership.as_op()? else { return None };
    let (Op::Domain, [map]) = keys.as_op()? else { return None };
    let (restriction, filter) = match filter.as_op()? {
        (Op::Not, [inner]) => (Op::DropRange, inner),
        _ => (Op::KeepRange, filter),
    };
    let (entry, values) = match filter.as_op()? {
        (Op::Equal, [entry, value]) => (entry, build::singleton(value.clone())),
        (Op::Member, [entry, values]) => (entry, values.clone()),
        _ => return None,
    };
    let is_listed = matches!(values.as_op(), Some((Op::SetOf, all)) if all.iter().all(is_plain));
    let applies = is_plain(map)
        && (is_listed || is_plain(&values))
        && !values.free_variables().contains(&key.as_var()?)
        && entry.is_same(&build::apply(map.clone(), key.clone()));
    applies.then(|| {
        build::member(key.clone(), build::domain(build::like(restriction, [map.clone(), values])))
    })
}

impl<'a> Lowering<'a, '_> {
    /// With `counts_repeats`, equal items of a sequence are told apart by their places.
    pub(super) fn clauses(&mut self, clauses: &'a [Clause], counts_repeats: bool) -> Scope {
        let mut scope = Scope::default();
        for clause in clauses {
            match clause {
                Clause::For(name, collection) => {
                    self.each(name, collection, counts_repeats, &mut scope)
                }
                Clause::Let(name, value) => {
                    let value = self.expr(value);
                    self.substitute(name, value);
                }
                Clause::Where(condition) => scope.require(&self.expr(condition)),
            }
        }
        scope
    }

    fn each(
        &mut self,
        name: &'a Name,
        collection: &'a syntax::Expr,
        counts_repeats: bool,
        scope: &mut Scope,
    ) {
        let ty = self.type_of(collection);
        let mut bound = |this: &mut Self, set: &Type| {
            let (variable, read) = this.bound(&name.text, build::element(set), name.span);
            scope.variables.push(variable);
            read
        };
        let (item, place, membership) = if let Some(map) = self.map_of_items(collection) {
            let keys = build::domain(map.clone());
            let key = bound(self, &keys.ty);
            let parts = vec![key.clone(), build::apply(map, key.clone())];
            (
                build::record(parts, build::element(&ty), name.span),
                key.clone(),
                build::member(key, keys),
            )
        } else if build::form(&ty) == Some(Form::Set) {
            let item = bound(self, &ty);
            (item.clone(), item.clone(), self.contains(item, collection))
        } else if counts_repeats && build::form(&ty) != Some(Form::Function) {
            let sequence = build::spelt_out(self.expr(collection));
            let entry = bound(self, &sequence.ty);
            (
                build::right(entry.clone()),
                build::left(entry.clone()),
                build::member(entry, sequence),
            )
        } else {
            let set = items(self.expr(collection));
            let item = bound(self, &set.ty);
            (item.clone(), item.clone(), build::member(item, set))
        };
        self.substitute(name, item);
        scope.places.push(place);
        scope.require(&membership);
    }

    /// The `m` of `items(m)`, if it is a name.
    fn map_of_items(&mut self, collection: &'a syntax::Expr) -> Option<Expr> {
        let Syntax::Call(_, arguments) = &collection.kind else { return None };
        let is_items =
            matches!(self.facts.meaning_of.get(collection)?, Meaning::Builtin(Builtin::Items));
        let map = arguments.first().filter(|it| is_items && matches!(it.kind, Syntax::Name(_)))?;
        Some(self.expr(map)).filter(is_plain)
    }

    pub(super) fn comprehension(
        &mut self,
        gather: Gather,
        clauses: &'a [Clause],
        body: &'a syntax::Expr,
        span: Span,
    ) -> Option<Expr> {
        let mut scope = self.clauses(clauses, gather == Gather::Sequence);
        let (body, place) = (self.expr(body), scope.place()?);
        Some(match gather {
            Gather::All => scope.bind(Binder::ForAll, body, span),
            Gather::Some => {
                scope.require(&body);
                scope.bind(Binder::Exists, Expr::truth(span), span)
            }
            Gather::Set => scope.collect(body, span),
            Gather::Sequence if body.is_same(&place) => build::listed(scope.collect(body, span)),
            Gather::Sequence => {
                let placed = scope.collect(build::pair(place, body), span);
                self.each_item(build::listed(placed), build::right)
            }
            Gather::Map => {
                let ExprKind::Record(parts) = body.kind else { return None };
                let [key, value] = parts.try_into().ok()?;
                if let Some(keys) =
                    scope.as_set().filter(|_| key.is_same(&place) && is_plain(&value))
                    && !value.free_variables().contains(&scope.variables[0])
                {
                    let ty = Type::set(Type::pair(key.ty, value.ty.clone()));
                    return Some(build::op(
                        Op::Product,
                        [keys.clone(), build::singleton(value)],
                        ty,
                    ));
                }
                let keys_differ = key.is_same(&place);
                let entries = scope.collect(build::pair(key, value), span);
                if keys_differ {
                    return Some(entries);
                }
                self.share(entries, |this, map| {
                    let keys = build::len(build::domain(map.clone()));
                    let is_map = build::equal(keys, build::len(map.clone()));
                    this.provided(is_map, map, Fault::RepeatedKey, span)
                })
            }
        })
    }

    /// `sum(e for …)` and the like, without making the sequence.
    pub(super) fn reduce(
        &mut self,
        builtin: Builtin,
        clauses: &'a [Clause],
        body: &'a syntax::Expr,
        span: Span,
    ) -> Expr {
        let scope = self.clauses(clauses, !matches!(builtin, Builtin::Min | Builtin::Max));
        let body = self.expr(body);
        match (builtin, scope.as_set()) {
            (Builtin::Sum, _) => scope.bind(Binder::Sum, body, span),
            (Builtin::Min | Builtin::Max, _) => extreme(builtin, scope.collect(body, span)),
            (_, Some(set)) => build::len(set.clone()),
            (_, None) => scope.bind(Binder::Sum, build::int(1, span), span),
        }
    }

    pub(super) fn over(
        &mut self,
        binder: Binder,
        set: Expr,
        body: impl FnOnce(Expr) -> Expr,
    ) -> Expr {
        let (variable, element) = self.bound("item", build::element(&set.ty), set.span);
        build::bind(binder, vec![variable], build::member(element.clone(), set), body(element))
    }

    /// The sequence with each item changed.
    pub(super) fn each_item(&mut self, sequence: Expr, change: fn(Expr) -> Expr) -> Expr {
        let changed = self.over(Binder::Collect, sequence, |entry| {
            build::pair(build::left(entry.clone()), change(build::right(entry)))
        });
        Expr { ty: build::sequence_of(build::entry(&changed.ty).1), ..changed }
    }
}
