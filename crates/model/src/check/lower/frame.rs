//! `ensures`, as a choice of new values for what it names.

use std::collections::{BTreeMap, BTreeSet};

use super::change::{Path, is_whole};
use super::contract::Clause;
use super::mention::{Finder, Mention, Selector, taken_apart};
use super::{Lowering, build};
use crate::{Expr, ExprKind, Form, MarkKind, Role, Span, Stmt, VarId};

#[derive(Default)]
pub struct Frame<'m> {
    /// The mentions of state variables.
    changes: Vec<&'m Mention>,
    /// The variable that holds each new value.
    pub new: BTreeMap<VarId, VarId>,
    variables: Vec<VarId>,
    /// The sets of the unknowns, and the equations for the wholes.
    pub conjuncts: Vec<Expr>,
    /// Entries and fields, each with its unknown.
    pub parts: Vec<(Expr, Expr)>,
    /// The maps of which just one entry changes. Each stays a map, and has that entry.
    simple: BTreeSet<VarId>,
}

impl Frame<'_> {
    /// The expression over the new values, except that of `kept`.
    ///
    /// A part that cannot change is read from the old whole, which is known before the new one.
    pub fn after(&self, expr: &Expr, kept: Option<VarId>) -> Expr {
        let mut expr = expr.clone();
        expr.replace(&mut |part| {
            if let Some(root) = self.untouched_root(part).filter(|_| kept.is_none()) {
                return Some(self.after(part, Some(root)));
            }
            let new = self.new.get(&part.as_var().filter(|&it| Some(it) != kept)?)?;
            Some(Expr { kind: ExprKind::Var(*new), ..part.clone() })
        });
        expr
    }

    fn untouched_root(&self, place: &Expr) -> Option<VarId> {
        let (root, path) = super::mention::taken_apart(place)?;
        let mut changes = self.changes.iter().filter(|it| it.root == root).peekable();
        (changes.peek().is_some() && changes.all(|it| it.is_apart_from(&path))).then_some(root)
    }
}

impl Lowering<'_, '_> {
    pub(super) fn ensure(&mut self, mut clauses: Vec<Clause>, span: Span) -> Stmt {
        clauses.iter_mut().for_each(|clause| self.unfold(&mut clause.condition));
        let mentions: Vec<_> =
            clauses.iter().map(|clause| self.changes(&clause.condition)).collect();
        let changes = mentions.iter().flatten().filter(|it| self.role(it.root) == Role::State);
        let mut frame = Frame { changes: changes.collect(), ..Frame::default() };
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
            } else if taken_apart(place).is_none_or(|(root, _)| !frame.simple.contains(&root)) {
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
    pub(super) fn unknown(&mut self, place: Expr, frame: &mut Frame) -> Expr {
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
        let typing = if self.role(root) == Role::State && is_one_entry(root, &place, &paths) {
            frame.simple.insert(root);
            self.narrowing(new.clone(), written)
        } else {
            self.typing(new.clone(), written)
        };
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
}

/// Whether the paths all name one entry of a map, by a key that does not depend on the map.
fn is_one_entry(root: VarId, place: &Expr, paths: &[Path]) -> bool {
    let Some(([Selector::Entry(first)], _)) = paths.first() else { return false };
    let is_same = |(path, _): &Path| matches!(path, [Selector::Entry(key)] if key.range.is_none() && key.value.is_same(&first.value));
    build::form(&place.ty) == Some(Form::Function)
        && !first.value.free_variables().contains(&root)
        && paths.iter().all(is_same)
}
