//! The new value of a variable of which a postcondition names some entries or fields.
//!
//! Each of those gets an unknown of its own, and the whole is an expression over them. So a search
//! binds them one by one, and never lists the maps or records.

use std::collections::BTreeMap;

use super::build::{self, apply, like, member};
use super::frame::Frame;
use super::mention::{Key, Mention, Selector};
use super::{Lowering, sets};
use crate::{Binder, Expr, ExprKind, Form, Op, RelationKind, Type, VarId};

/// What is left of a mention's path.
pub type Path<'m> = (&'m [Selector], &'m Mention);

impl Lowering<'_, '_> {
    /// The new value of a place, whose type is `set` if that is known.
    pub(super) fn change(
        &mut self,
        old: Option<Expr>,
        place: Expr,
        set: Option<Expr>,
        paths: Vec<Path>,
        frame: &mut Frame,
    ) -> Expr {
        if is_whole(&paths, old.as_ref(), &place.ty) {
            let unknown = self.unknown(place.clone(), frame);
            frame.conjuncts.push(member(unknown.clone(), or_all(set, &place)));
            frame.parts.push((place, unknown.clone()));
            return unknown;
        }
        if let Some(old) = old.clone().filter(|old| old.ty.element().is_some()) {
            return self.change_entries(old, &place, part_of(set, None), paths, frame);
        }
        let field = |index| {
            let own = paths.iter().filter_map(|&(path, mention)| match path {
                [Selector::Field(at), rest @ ..] if *at == index => Some((rest, mention)),
                _ => None,
            });
            match (old.clone().map(|old| build::field(old, index)), own.collect::<Vec<_>>()) {
                (Some(kept), own) if own.is_empty() => kept,
                (old, own) => self.change(
                    old,
                    build::field(place.clone(), index),
                    part_of(set.clone(), Some(index)),
                    own,
                    frame,
                ),
            }
        };
        build::record(
            (0..build::fields(&place.ty).len()).map(field).collect(),
            place.ty.clone(),
            place.span,
        )
    }

    /// `values` is the type of a map's values or a sequence's items, if that is known.
    fn change_entries(
        &mut self,
        mut new: Expr,
        place: &Expr,
        values: Option<Expr>,
        mut paths: Vec<Path>,
        frame: &mut Frame,
    ) -> Expr {
        while let Some((key, root)) = paths.first().and_then(|it| Some((key_of(it.0)?, it.1.root)))
        {
            let own: Vec<_> = paths
                .extract_if(.., |it| key_of(it.0).is_some_and(|it| it.value.is_same(&key.value)))
                .collect();
            let answers: Vec<_> = own
                .iter()
                .filter_map(|it| match it.0 {
                    [Selector::Presence(_, answer)] => Some(*answer),
                    _ => None,
                })
                .collect();
            let is_there =
                answers.iter().flatten().next().copied().or(answers.is_empty().then_some(true));
            let entries = own.iter().filter(|it| matches!(it.0[0], Selector::Entry(_)));
            let entries: Vec<_> = entries.map(|&(path, mention)| (&path[1..], mention)).collect();
            let keys = over(key, root, frame, |key| key);
            if !super::inline::is_plain(&new) {
                let named = self.unknown(new.clone(), frame);
                frame.conjuncts.push(build::equal(named.clone(), new));
                new = named;
            }
            new = match (build::form(&place.ty) == Some(Form::Set), is_there) {
                (true, Some(true)) => like(Op::Union, [new, keys]),
                (true, Some(false)) => like(Op::Difference, [new, keys]),
                (true, None) => {
                    let some = self.unknown(keys.clone(), frame);
                    frame.conjuncts.push(build::test(Op::Subset, [some.clone(), keys.clone()]));
                    like(Op::Union, [like(Op::Difference, [new, keys]), some])
                }
                (false, Some(false)) => build::without_keys(new, keys),
                (false, None) => {
                    let values = or_all(values.clone(), &apply(place.clone(), key.value.clone()));
                    let patch = self.patch(sets::MAPS, keys.clone(), values, None, frame);
                    like(Op::Union, [build::without_keys(new, keys), patch])
                }
                (false, Some(true)) if key.range.is_some() => {
                    self.change_many(new, key, keys, &values, &entries, frame)
                }
                (false, Some(true)) => {
                    let (at, place) = (
                        frame.after(&key.value, Some(root)),
                        apply(place.clone(), key.value.clone()),
                    );
                    let value = self.change(
                        Some(apply(new.clone(), at.clone())),
                        place,
                        values.clone(),
                        entries,
                        frame,
                    );
                    build::with_entry(new, at, value)
                }
            };
        }
        new
    }

    /// Changes the entries that an `all` goes through, or the fields of them that it names.
    fn change_many(
        &mut self,
        new: Expr,
        key: &Key,
        keys: Expr,
        values: &Option<Expr>,
        entries: &[Path],
        frame: &mut Frame,
    ) -> Expr {
        let mut named = BTreeMap::new();
        for &(path, mention) in entries {
            let fields: Vec<_> = path
                .iter()
                .map_while(|it| if let Selector::Field(at) = it { Some(*at) } else { None })
                .collect();
            let new_root = frame.new[&mention.root];
            let value = mention.value.as_ref().filter(|_| fields.len() == path.len());
            let value = value
                .map(|it| frame.after(it, None))
                .filter(|it| !it.free_variables().contains(&new_root));
            let known =
                value.map(|value| over(key, mention.root, frame, |key| build::pair(key, value)));
            let earlier = named.remove(&fields).flatten();
            named.insert(fields, earlier.or(known));
        }
        if named.is_empty() {
            named.insert(Vec::new(), None);
        }
        let (variable, at) = self.bound("key", key.value.ty.clone(), key.value.span);
        let mut entry = apply(new.clone(), at.clone());
        for (fields, known) in named {
            let part =
                fields.iter().fold(entry.clone(), |whole, &index| build::field(whole, index));
            let set = fields.iter().fold(values.clone(), |set, &index| part_of(set, Some(index)));
            let patch = self.patch(
                RelationKind { total: true, ..sets::MAPS },
                keys.clone(),
                or_all(set, &part),
                known,
                frame,
            );
            entry = with_field(entry, &fields, apply(patch, at.clone()));
        }
        let changed = build::bind(
            Binder::Collect,
            vec![variable],
            member(at.clone(), keys),
            build::pair(at, entry),
        );
        like(Op::Override, [new, changed])
    }

    /// An unknown map, which is `known` if that is given.
    fn patch(
        &mut self,
        kind: RelationKind,
        keys: Expr,
        values: Expr,
        known: Option<Expr>,
        frame: &mut Frame,
    ) -> Expr {
        let ty = Type::set(Type::pair(build::element(&keys.ty), build::element(&values.ty)));
        let patch = self.unknown(build::blank(ty.clone(), keys.span), frame);
        frame.conjuncts.extend(known.map(|known| build::equal(patch.clone(), known)));
        frame.conjuncts.push(member(
            patch.clone(),
            build::op(Op::Relations(kind), [keys, values], Type::set(ty)),
        ));
        patch
    }
}

/// Whether nothing of the place is kept.
pub fn is_whole(paths: &[Path], old: Option<&Expr>, ty: &Type) -> bool {
    paths.is_empty()
        || paths.iter().any(|it| it.0.is_empty())
        || (old.is_none() && ty.element().is_some())
}

fn key_of(path: &[Selector]) -> Option<&Key> {
    match path.first()? {
        Selector::Entry(key) | Selector::Presence(key, _) => Some(key),
        Selector::Field(_) => None,
    }
}

/// The set of the values that `body` takes as a key of `root` takes its own.
fn over(key: &Key, root: VarId, frame: &Frame, body: impl FnOnce(Expr) -> Expr) -> Expr {
    let body = body(frame.after(&key.value, Some(root)));
    match &key.range {
        Some((variables, condition)) => build::bind(
            Binder::Collect,
            variables.clone(),
            frame.after(condition, Some(root)),
            body,
        ),
        None => build::singleton(body),
    }
}

fn or_all(set: Option<Expr>, place: &Expr) -> Expr {
    set.unwrap_or_else(|| sets::values_of(&place.ty, place.span))
}

/// From the type of a whole, that of a field, or else of a map's values or a sequence's items.
fn part_of(set: Option<Expr>, field: Option<usize>) -> Option<Expr> {
    match (set?.kind, field) {
        (ExprKind::Records(mut sets), Some(index)) => Some(sets.swap_remove(index)),
        (ExprKind::Op(Op::Relations(_) | Op::Sequences(_), mut sets), None) => sets.pop(),
        (ExprKind::Bind(Binder::Collect, binding), _) => {
            match binding.condition.conjuncts().first()?.as_op()? {
                (Op::Member, [element, base]) if element.is_same(&binding.body) => {
                    part_of(Some(base.clone()), field)
                }
                _ => None,
            }
        }
        _ => None,
    }
}

fn with_field(record: Expr, path: &[usize], value: Expr) -> Expr {
    let [index, rest @ ..] = path else { return value };
    let mut fields = match &record.kind {
        ExprKind::Record(fields) => fields.clone(),
        _ => (0..build::fields(&record.ty).len())
            .map(|at| build::field(record.clone(), at))
            .collect(),
    };
    fields[*index] = with_field(fields[*index].clone(), rest, value);
    build::record(fields, record.ty, record.span)
}
