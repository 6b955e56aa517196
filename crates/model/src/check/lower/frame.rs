//! `ensures`, as a choice of new values for what it names.
//!
//! Each entry or field that is named gets an unknown of its own, and the new whole is an equation
//! over those. So a search binds them one by one, and never lists the maps or records.

use std::collections::{BTreeMap, BTreeSet};

use super::build::{self, apply, like, member};
use super::contract::Clause;
use super::mention::{Finder, Key, Mention, Selector};
use super::{Lowering, sets};
use crate::{
    Binder, Expr, ExprKind, Form, MarkKind, Op, RelationKind, Role, Span, Stmt, Type, VarId,
};

/// What is left of a mention's path.
type Path<'m> = (&'m [Selector], &'m Mention);

#[derive(Default)]
struct Frame {
    /// The variable that holds each new value.
    new: BTreeMap<VarId, VarId>,
    variables: Vec<VarId>,
    /// The sets of the unknowns, and the equations for the wholes.
    conjuncts: Vec<Expr>,
    /// Entries and fields, each with its unknown.
    parts: Vec<(Expr, Expr)>,
}

impl Frame {
    /// The expression over the new values, except that of `kept`.
    fn after(&self, expr: &Expr, kept: Option<VarId>) -> Expr {
        let mut expr = expr.clone();
        expr.replace(&mut |part| {
            let new = self.new.get(&part.as_var().filter(|&it| Some(it) != kept)?)?;
            Some(Expr { kind: ExprKind::Var(*new), ..part.clone() })
        });
        expr
    }
}

impl Lowering<'_, '_> {
    pub(super) fn ensure(&mut self, mut clauses: Vec<Clause>, span: Span) -> Stmt {
        clauses.iter_mut().for_each(|clause| self.unfold(&mut clause.condition));
        let mentions: Vec<_> =
            clauses.iter().map(|clause| self.changes(&clause.condition)).collect();
        let mut frame = Frame::default();
        for root in mentions.iter().flatten().map(|mention| mention.root).collect::<BTreeSet<_>>() {
            let new = self.unknown(self.read(root, span), &mut frame);
            frame.new.extend(new.as_var().map(|new| (root, new)));
        }
        if frame.new.is_empty() {
            let assert = |mut it: Clause| {
                self.spare_snapshots(&mut it.condition);
                self.tagged(&it.tags, it.span, |_| build::assertion(it.condition))
            };
            return build::in_order(clauses.into_iter().map(assert), span);
        }
        let mut last = Vec::new();
        for root in frame.new.clone().into_keys() {
            let own = mentions.iter().flatten().filter(|mention| mention.root == root);
            last.extend(self.define(
                root,
                own.map(|it| (&it.path[..], it)).collect(),
                &mut frame,
                span,
            ));
        }
        let mut conjuncts = std::mem::take(&mut frame.conjuncts);
        // Two keys may be equal, and a result that was seen gives its fields.
        for (place, unknown) in &frame.parts {
            let read_back = build::equal(unknown.clone(), frame.after(place, None));
            if super::inline::is_plain(place) {
                conjuncts.push(read_back)
            } else {
                last.push(read_back)
            }
        }
        for clause in &clauses {
            let mut condition = clause.condition.clone();
            condition.replace(&mut |part| {
                Some(frame.parts.iter().find(|it| it.0.is_same(part))?.1.clone())
            });
            conjuncts.push(frame.after(&condition, None));
        }
        let mut condition =
            self.copy(&Expr { span, ..build::all(conjuncts.into_iter().chain(last), span) });
        self.spare_snapshots(&mut condition);
        let body = self.take_new_values(&clauses, &mentions, &frame, span);
        build::required(build::any(frame.variables, condition, body, span))
    }

    /// The mentions of what may change here. A result that has no value yet is always among them.
    fn changes(&self, predicate: &Expr) -> Vec<Mention> {
        let flow = &self.body.flow;
        let mut places = predicate.free_variables();
        places.retain(|&it| {
            matches!(self.role(it), Role::State | Role::Result) && Some(it) != self.clock
        });
        let is_unset = |it: &VarId| self.role(*it) == Role::Result && !flow.may_have_written(*it);
        let unset_results = places.iter().copied().filter(is_unset).collect();
        let mut mentions =
            Finder { places: &places, unset_results: &unset_results }.mentions(predicate);
        let is_free = |it: VarId| {
            self.role(it) == Role::State && !self.body.is_query && !flow.assigned.contains_key(&it)
        };
        mentions.retain(|mention| is_free(mention.root) || is_unset(&mention.root));
        for root in unset_results {
            if mentions.iter().all(|mention| mention.root != root) {
                mentions.push(Mention { root, path: Vec::new(), value: None });
            }
        }
        mentions
    }

    /// Each clause has a write of each variable that it names, or else of each that it reads.
    fn take_new_values(
        &mut self,
        clauses: &[Clause],
        mentions: &[Vec<Mention>],
        frame: &Frame,
        span: Span,
    ) -> Stmt {
        let mut unwritten = frame.new.clone();
        let mut parts = Vec::new();
        for (Clause { condition, tags, span, .. }, mentions) in clauses.iter().zip(mentions) {
            let mut roots: BTreeSet<_> = mentions.iter().map(|mention| mention.root).collect();
            if roots.is_empty() {
                roots.extend(
                    condition.free_variables().into_iter().filter(|it| frame.new.contains_key(it)),
                );
            }
            parts.push(self.tagged(tags, *span, |this| {
                let write = |root| {
                    this.body.flow.ensured.insert(root, *span);
                    this.body.flow.set.insert(root);
                    match unwritten.remove(&root) {
                        Some(new) => this.write(root, this.read(new, *span), *span),
                        None => this.passed(MarkKind::Write(root), *span),
                    }
                };
                build::at_once(roots.into_iter().map(write).collect(), *span)
            }));
        }
        build::at_once(parts, span)
    }

    /// A new variable of the choice, named and typed after a place.
    fn unknown(&mut self, place: Expr, frame: &mut Frame) -> Expr {
        let name = place.as_var().map_or("part", |it| &self.variables[it.index()].name).to_owned();
        let (variable, read) = self.bound(&name, place.ty, place.span);
        frame.variables.push(variable);
        read
    }

    /// Says what the new value of a variable is made of. Returns what is to be tested at the end.
    fn define(
        &mut self,
        root: VarId,
        paths: Vec<Path>,
        frame: &mut Frame,
        span: Span,
    ) -> Option<Expr> {
        let (place, written) = (self.read(root, span), self.sets.get(&root).copied());
        let new = frame.after(&place, None);
        let typing = self.typing(new.clone(), written);
        let typing = frame.after(&typing, None);
        let old = (self.role(root) == Role::State).then(|| place.clone());
        if is_whole(&paths, old.as_ref(), &place.ty) {
            frame.conjuncts.push(typing);
            return None;
        }
        let set = written.map(|set| self.expr(set)).map(|set| frame.after(&set, None));
        let value = self.change(old, place, set, paths, frame);
        frame.conjuncts.push(build::equal(new, value));
        Some(typing)
    }

    /// The new value of a place, whose type is `set` if that is known.
    fn change(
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
            let keys = frame.after(&over(key, key.value.clone()), Some(root));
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
            let is_usable = |value: &&Expr| {
                fields.len() == path.len() && !value.free_variables().contains(&mention.root)
            };
            let value = mention.value.as_ref().filter(is_usable);
            let known = value.map(|value| {
                frame.after(
                    &over(key, build::pair(key.value.clone(), value.clone())),
                    Some(mention.root),
                )
            });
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
fn is_whole(paths: &[Path], old: Option<&Expr>, ty: &Type) -> bool {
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

/// The set of the values that `body` takes as the key takes its own.
fn over(key: &Key, body: Expr) -> Expr {
    match key.range.clone() {
        Some((variables, condition)) => build::bind(Binder::Collect, variables, condition, body),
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
