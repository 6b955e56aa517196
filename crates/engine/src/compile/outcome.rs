//! The ends of an operation's paths. A branch that nothing follows gets an end of its own, which
//! packs only what that branch writes.

use std::collections::BTreeSet;
use std::sync::Arc;

use reqwright_model::{ExprKind, Model, Operation, Role, Stmt, StmtKind, Value, VarId};

use super::stmt::{BROKEN_ASSERTION, Block, Marks, Setting, each_of};
use super::{Cause, Compiler, Frame, Halt, Next, Places, Scope};
use crate::state::Packing;

/// What the end of a path needs to know of the path.
#[derive(Clone)]
pub(super) struct Path<'p> {
    pub operation: &'p Operation,
    pub packing: &'p Arc<Packing>,
    /// Whether outcomes carry their arguments and results.
    pub labelled: bool,
    /// Whether it has made a choice, so that another path may have the same outcome.
    pub has_chosen: bool,
    /// Where it has put what it has written.
    pub written: Places,
    /// The marks that it has passed and has yet to note.
    pub marks: Marks,
}

pub(super) fn chooses(statement: &Stmt) -> bool {
    match &statement.kind {
        StmtKind::Choice(_) => true,
        StmtKind::Any { variables, .. } if !variables.is_empty() => true,
        _ => statement.children().into_iter().any(chooses),
    }
}

/// The first result that it sets, if it gives that one literal on every path.
fn answer<'s>(model: &Model, statement: &'s Stmt) -> Option<(VarId, &'s Value)> {
    let mut answers = statement.descendants().filter_map(|it| match &it.kind {
        StmtKind::Assign(target, value) if model[*target].role == Role::Result => {
            Some((*target, &value.kind))
        }
        _ => None,
    });
    let (result, ExprKind::Literal(value)) = answers.next()? else { return None };
    (statement.always_writes(result) && answers.all(|it| it.0 != result)).then_some((result, value))
}

/// Whether no two alternatives can have the same outcome, as with refusals that have different errors.
fn answers_differ(model: &Model, alternatives: &[Stmt]) -> bool {
    let answers: Option<Vec<_>> = alternatives.iter().map(|it| answer(model, it)).collect();
    answers.is_some_and(|answers| {
        let differs = |(at, one): (usize, &(VarId, &Value))| {
            answers[..at].iter().all(|other| other.0 == one.0 && other.1 != one.1)
        };
        answers.iter().enumerate().all(differs)
    })
}

impl Compiler<'_> {
    /// Runs a statement that nothing follows, and adds each outcome to the frame's outputs.
    pub(super) fn finish(
        &mut self,
        setting: Setting,
        statement: &Stmt,
        scope: &Scope,
        mut path: Path,
    ) -> Next {
        let (mut block, mut pending) = (Block::default(), vec![statement]);
        block.marks = std::mem::take(&mut path.marks);
        // A path that only answers, and has made no choice, is merely counted in the fast mode.
        let is_counted = || {
            let mut written = statement.writes().into_iter().chain(path.written.keys().copied());
            !chooses(statement) && written.all(|id| setting.model[id].role == Role::Result)
        };
        let needs_results = path.labelled && (setting.marked || path.has_chosen || !is_counted());
        while let Some(part) = pending.pop() {
            match &part.kind {
                StmtKind::Assign(target, value) => {
                    let is_unread = setting.model[*target].role == Role::Result
                        && scope.place(*target).flag.is_none();
                    if needs_results || !is_unread || self.terms.lower(setting.model, value).partial
                    {
                        path.written.extend(self.places([*target], scope));
                        self.absorb(setting, &mut block, part, &mut pending, scope, &path.written);
                    }
                }
                _ if self.absorb(setting, &mut block, part, &mut pending, scope, &path.written) => {
                }
                _ => {
                    pending.push(part);
                    pending.reverse();
                    // Marks wait for the end of a chain of conditions, and so need no closure.
                    if let [Stmt { kind: StmtKind::If { .. }, .. }] = pending[..]
                        && !block.has_violation()
                    {
                        path.marks = std::mem::take(&mut block.marks);
                    }
                    let rest = self.finish_control(setting, &pending, scope, path);
                    return block.before(rest, setting.marked);
                }
            }
        }
        self.end(setting, block, scope, path)
    }

    fn finish_control(
        &mut self,
        setting: Setting,
        parts: &[&Stmt],
        scope: &Scope,
        mut path: Path,
    ) -> Next {
        match parts {
            [Stmt { kind: StmtKind::If { condition, then: yes, otherwise }, .. }] => {
                let condition = self.expression(setting, condition, scope);
                super::stmt::either(
                    condition,
                    [yes, otherwise].map(|side| self.finish(setting, side, scope, path.clone())),
                )
            }
            [Stmt { kind: StmtKind::Choice(alternatives), span }] => {
                path.has_chosen |= !answers_differ(setting.model, alternatives);
                let arm = |alternative| self.finish(setting, alternative, scope, path.clone());
                each_of(alternatives.iter().map(arm).collect(), *span)
            }
            [choice @ Stmt { kind: StmtKind::Any { .. } | StmtKind::Required(_), .. }] => self
                .choice(setting, choice, scope, &mut |compiler, body, scope, fans_out| {
                    let has_chosen = path.has_chosen || fans_out;
                    compiler.finish(setting, body, scope, Path { has_chosen, ..path.clone() })
                }),
            [Stmt { kind: StmtKind::Assert { condition, body }, .. }] => {
                let rest = self.finish(setting, body, scope, path);
                self.assertion(setting, condition, BROKEN_ASSERTION, scope, rest)
            }
            [Stmt { kind: StmtKind::Local { variables, body }, .. }] => {
                let (scope, declare) = self.unset(variables, body, scope);
                declare(self.finish(setting, body, &scope, path))
            }
            [Stmt { kind: StmtKind::Sequence(all), .. }] if !all.is_empty() => {
                let (front, last) = (&all[..all.len() - 1], &all[all.len() - 1]);
                let written: BTreeSet<_> = front.iter().flat_map(Stmt::writes).collect();
                let to = self.places(written, scope);
                path.written.extend(to.clone());
                path.has_chosen |= front.iter().any(chooses);
                let rest = self.finish(setting, last, &scope.with(to.clone()), path);
                let seen = self.seen_before(setting, last);
                self.sequence(Setting { seen: &seen, ..setting }, front, scope, &to, rest)
            }
            _ => {
                let to = self.places(parts.iter().flat_map(|part| part.writes()), scope);
                path.written.extend(to.clone());
                path.has_chosen |= parts.iter().any(|part| chooses(part));
                let end = self.end(setting, Block::default(), scope, path);
                self.arm(setting, parts, &Default::default(), scope, &to, end)
            }
        }
    }

    fn end(&mut self, setting: Setting, block: Block, scope: &Scope, path: Path) -> Next {
        let (Setting { model, marked, .. }, Path { operation, packing, .. }) = (setting, &path);
        let (scope, span) = (scope.with(path.written.clone()), operation.span);
        self.may_repeat |= path.has_chosen;
        let outputs = operation.results.iter().chain(&operation.writes);
        let flags: Vec<_> =
            outputs.filter_map(|&id| Some((scope.place(id).flag?, model[id].span))).collect();
        let all_set = move |frame: &mut Frame| -> Result<(), Halt> {
            match flags.iter().find(|(flag, _)| frame.slots[*flag] == 0) {
                Some(&(_, span)) => {
                    Err(frame.stop(Cause::Undefined("it is not given a value on this path"), span))
                }
                None => Ok(()),
            }
        };
        let writes = operation.writes.iter().filter(|id| path.written.contains_key(id));
        let writes: Vec<_> =
            writes.map(|&id| (packing.position(id), scope.place(id).slot)).collect();
        if writes.is_empty() && !marked && !path.has_chosen {
            return block.then(marked, move |frame| {
                all_set(frame)?;
                frame.out.loops += 1;
                Ok(())
            });
        }
        let label = if path.labelled {
            [&operation.parameters[..], &operation.results].concat()
        } else {
            Vec::new()
        };
        let label: Vec<_> = self
            .terms
            .declare(model, &label)
            .iter()
            .map(|term| self.kept_value(term, &scope))
            .collect();
        let update = packing.update(writes.into_iter());
        block.then(marked, move |frame| {
            all_set(frame)?;
            update.apply(frame);
            frame.emit_label(&label)?;
            if marked {
                frame.out.marks.extend_from_slice(&frame.marks);
                frame.out.mark_ends.push(frame.out.marks.len());
            }
            frame.count_outcome(span)
        })
    }
}
