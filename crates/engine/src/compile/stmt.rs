//! Statements. Each reads variables where its scope has them, and leaves all that it may write in
//! the places that it is given, whichever path it takes.

use std::collections::BTreeSet;

use reqwright_model::{Expr, MarkId, MarkKind, Model, Span, Stmt, StmtKind, VarId};

use super::{Cause, Code, Compiler, Frame, Halt, Next, Place, Places, Scope, then};
use crate::term::Term;
use crate::value::{Word, integer};

/// What a statement is compiled for.
#[derive(Clone, Copy)]
pub(super) struct Setting<'s> {
    pub model: &'s Model,
    /// Whether each path keeps its marks. If not, a mark only notes that it was reached.
    pub marked: bool,
    /// The results that were seen, each with a variable that holds what was seen.
    pub seen: &'s [(VarId, Term)],
}

/// Marks and assignments that follow each other, which run as one closure.
#[derive(Default)]
struct Block {
    marks: Vec<MarkId>,
    assignments: Vec<(usize, Code)>,
}

impl Block {
    fn before(self, next: Next, marked: bool) -> Next {
        let Block { marks, assignments } = self;
        if marks.is_empty() && assignments.is_empty() {
            return next;
        }
        then(move |frame| {
            for &mark in &marks {
                frame.reached[mark.index()] = true;
            }
            if marked {
                frame.marks.extend_from_slice(&marks);
            }
            for (slot, value) in &assignments {
                frame.slots[*slot] = value.eval(frame)?;
            }
            next(frame)
        })
    }

    fn copy(&mut self, from: Place, to: Place) {
        let slots = [(from.slot, to.slot)].into_iter().chain(from.flag.zip(to.flag));
        self.assignments.extend(slots.map(|(from, to)| (to, Code::Slot(from))));
    }
}

impl Compiler<'_> {
    /// Places for variables that start with no value, and the code that says so.
    pub(super) fn unset(
        &mut self,
        variables: &[VarId],
        body: &Stmt,
        scope: &Scope,
    ) -> (Scope, impl FnOnce(Next) -> Next + use<>) {
        let reads = body.reads();
        let mut block = Block::default();
        let mut place = |&variable: &VarId| {
            let flag =
                (reads.contains(&variable) || !body.always_writes(variable)).then(|| self.slot());
            block.assignments.extend(flag.map(|flag| (flag, Code::Const(0))));
            (variable, Place { slot: self.slot(), flag })
        };
        let scope = scope.with(variables.iter().map(&mut place).collect::<Vec<_>>());
        (scope, |next| block.before(next, false))
    }

    /// New places for variables, like those that they have.
    pub(super) fn places(
        &mut self,
        variables: impl IntoIterator<Item = VarId>,
        scope: &Scope,
    ) -> Places {
        let mut place = |variable| Place {
            slot: self.slot(),
            flag: scope.place(variable).flag.map(|_| self.slot()),
        };
        variables.into_iter().map(|variable| (variable, place(variable))).collect()
    }

    fn expression(&mut self, setting: Setting, expression: &Expr, scope: &Scope) -> Code {
        self.value(&self.terms.lower(setting.model, expression), scope)
    }

    /// The conjuncts of a choice, with an equation for each result that it settles and that was
    /// seen. So what was seen is bound first, however many values the choice has.
    pub(super) fn choice_conjuncts(
        &self,
        setting: Setting,
        condition: &Expr,
        body: &Stmt,
    ) -> Vec<Term> {
        let mut conjuncts = self.terms.lower(setting.model, condition).conjuncts();
        let mut pending = vec![body];
        while let Some(statement) = pending.pop().filter(|_| !setting.seen.is_empty()) {
            match &statement.kind {
                StmtKind::Marked(..) | StmtKind::Parallel(_) => {
                    pending.extend(statement.children())
                }
                StmtKind::Assign(target, value) => {
                    let seen = setting.seen.iter().filter(|(result, _)| result == target);
                    let equations = seen.map(|(_, seen)| {
                        self.terms.equal(seen, &self.terms.lower(setting.model, value))
                    });
                    conjuncts.extend(equations.filter(|equation| !equation.partial));
                }
                _ => {}
            }
        }
        conjuncts
    }

    /// Runs `parts` in parallel, and copies over whatever else is `owed`.
    pub(super) fn arm(
        &mut self,
        setting: Setting,
        parts: &[&Stmt],
        owed: &BTreeSet<VarId>,
        scope: &Scope,
        to: &Places,
        next: Next,
    ) -> Next {
        let mut blocks = vec![(Block::default(), None)];
        let written: BTreeSet<_> = parts.iter().flat_map(|part| part.writes()).collect();
        owed.difference(&written)
            .for_each(|variable| blocks[0].0.copy(scope.place(*variable), to[variable]));
        let mut pending: Vec<_> = parts.iter().copied().rev().collect();
        while let Some(statement) = pending.pop() {
            let last = blocks.len() - 1;
            let (block, after) = &mut blocks[last];
            match &statement.kind {
                StmtKind::Skip => {}
                StmtKind::Parallel(parts) => pending.extend(parts.iter().rev()),
                StmtKind::Marked(mark, body) => {
                    let implied = matches!(setting.model[*mark].kind, MarkKind::Write(_));
                    block.marks.extend((setting.marked || !implied).then_some(*mark));
                    pending.push(body);
                }
                StmtKind::Assign(target, value) => {
                    block
                        .assignments
                        .push((to[target].slot, self.expression(setting, value, scope)));
                    block.assignments.extend(to[target].flag.map(|flag| (flag, Code::Const(1))));
                }
                _ => {
                    *after = Some(statement);
                    blocks.push((Block::default(), None));
                }
            }
        }
        blocks.into_iter().rfold(next, |next, (block, after)| {
            let next = match after {
                Some(statement) => self.control(setting, statement, scope, to, next),
                None => next,
            };
            block.before(next, setting.marked)
        })
    }

    pub(super) fn statement(
        &mut self,
        setting: Setting,
        statement: &Stmt,
        scope: &Scope,
        to: &Places,
        next: Next,
    ) -> Next {
        self.arm(setting, &[statement], &BTreeSet::new(), scope, to, next)
    }

    fn control(
        &mut self,
        setting: Setting,
        statement: &Stmt,
        scope: &Scope,
        to: &Places,
        next: Next,
    ) -> Next {
        let writes = statement.writes();
        match &statement.kind {
            StmtKind::If { condition, then: yes, otherwise } => {
                let condition = self.expression(setting, condition, scope);
                let [yes, no] = [yes, otherwise]
                    .map(|side| self.arm(setting, &[side], &writes, scope, to, next.clone()));
                then(move |frame| if condition.eval(frame)? != 0 { yes(frame) } else { no(frame) })
            }
            StmtKind::Choice(alternatives) => {
                let arm = |alternative| {
                    self.arm(setting, &[alternative], &writes, scope, to, next.clone())
                };
                let (arms, span): (Vec<_>, _) =
                    (alternatives.iter().map(arm).collect(), statement.span);
                then(move |frame| {
                    frame.charge(arms.len() as u64, span)?;
                    arms.iter().try_for_each(|arm| frame.branch(arm.as_ref()))
                })
            }
            StmtKind::Any { variables, condition, body } => {
                let variables = self.terms.declare(setting.model, variables);
                let conjuncts = self.choice_conjuncts(setting, condition, body);
                self.search(&variables, conjuncts, scope, |compiler, scope| {
                    compiler.statement(setting, body, scope, to, next.clone())
                })
            }
            StmtKind::Assert { condition, body } => {
                let next = self.statement(setting, body, scope, to, next);
                self.assertion(setting, condition, "the condition does not hold here", scope, next)
            }
            StmtKind::Local { variables, body } => {
                let (scope, declare) = self.unset(variables, body, scope);
                let mut to = to.clone();
                to.extend(self.places(variables.iter().copied(), &scope));
                declare(self.statement(setting, body, &scope, &to, next))
            }
            StmtKind::Sequence(parts) => self.sequence(setting, parts, scope, to, next),
            StmtKind::While { .. } => self.repetition(setting, statement, scope, to, next),
            StmtKind::Skip
            | StmtKind::Assign(..)
            | StmtKind::Parallel(_)
            | StmtKind::Marked(..) => self.statement(setting, statement, scope, to, next),
        }
    }

    fn assertion(
        &mut self,
        setting: Setting,
        condition: &Expr,
        message: &'static str,
        scope: &Scope,
        next: Next,
    ) -> Next {
        let (span, holds) = (condition.span, self.expression(setting, condition, scope));
        then(move |frame| {
            if holds.eval(frame)? != 0 {
                next(frame)
            } else {
                Err(frame.stop(Cause::Assertion(message), span))
            }
        })
    }

    fn sequence(
        &mut self,
        setting: Setting,
        parts: &[Stmt],
        scope: &Scope,
        to: &Places,
        next: Next,
    ) -> Next {
        let writes: Vec<_> = parts.iter().map(Stmt::writes).collect();
        let mut scope = scope.clone();
        let mut stages = Vec::new();
        for (at, written) in writes.iter().enumerate() {
            let is_final =
                |variable: &VarId| !writes[at + 1..].iter().any(|later| later.contains(variable));
            let mut places =
                self.places(written.iter().copied().filter(|variable| !is_final(variable)), &scope);
            places.extend(
                written
                    .iter()
                    .filter(|variable| is_final(variable))
                    .map(|variable| (*variable, to[variable])),
            );
            let seen: Vec<_> =
                setting.seen.iter().filter(|(result, _)| is_final(result)).cloned().collect();
            let after = scope.with(places.clone());
            stages.push((std::mem::replace(&mut scope, after), places, seen));
        }
        parts.iter().zip(stages).rfold(next, |next, (part, (scope, places, seen))| {
            self.statement(Setting { seen: &seen, ..setting }, part, &scope, &places, next)
        })
    }

    /// A loop keeps the rounds that are still to run on the frame's stack, since its body may have
    /// several outcomes and it may run more often than calls could nest.
    fn repetition(
        &mut self,
        setting: Setting,
        statement: &Stmt,
        outer: &Scope,
        to: &Places,
        next: Next,
    ) -> Next {
        let StmtKind::While { condition, body, invariant, variant } = &statement.kind else {
            return next;
        };
        let (setting, writes, span) =
            (Setting { seen: &[], ..setting }, statement.writes(), statement.span);
        let (at_head, after_body) =
            (self.places(writes.clone(), outer), self.places(writes.clone(), outer));
        let (scope, scope_after) = (outer.with(at_head.clone()), outer.with(after_body.clone()));
        let slots_of = |place: Place| [place.slot].into_iter().chain(place.flag);
        let mut push = |scope: &Scope| {
            let mut values = Vec::new();
            for variable in
                self.terms.declare(setting.model, &Vec::from_iter(writes.iter().copied()))
            {
                let place = scope.place(variable.id());
                let unflagged =
                    Scope::default().with([(variable.id(), Place { flag: None, ..place })]);
                values.push((self.kept_value(&variable, &unflagged), place.flag));
            }
            then(move |frame| push_round(frame, &values))
        };
        let (enter, mut again) = (push(outer), push(&scope_after));
        let before = self.slot();
        if let Some(variant) = variant {
            again = falling(
                self.expression(setting, variant, &scope_after),
                before,
                variant.span,
                again,
            );
        }
        let mut round = self.statement(setting, body, &scope, &after_body, again);
        if let Some(variant) = variant {
            round = Block {
                marks: Vec::new(),
                assignments: vec![(before, self.expression(setting, variant, &scope))],
            }
            .before(round, false);
        }
        let (condition, leave) = (
            self.expression(setting, condition, &scope),
            self.arm(setting, &[], &writes, &scope, to, next),
        );
        let mut head = then(
            move |frame| if condition.eval(frame)? != 0 { round(frame) } else { leave(frame) },
        );
        if let Some(invariant) = invariant {
            head = self.assertion(
                setting,
                invariant,
                "the loop's invariant does not hold",
                &scope,
                head,
            );
        }
        let slots: Vec<_> =
            writes.iter().flat_map(|variable| slots_of(at_head[variable])).collect();
        then(move |frame| {
            let (base, marks) = (frame.stack.len(), frame.marks.clone());
            enter(frame)?;
            while frame.stack.len() > base {
                frame.charge(4, span)?;
                pop_round(frame, &slots);
                frame.branch(head.as_ref())?;
            }
            frame.marks = marks;
            Ok(())
        })
    }
}

fn falling(variant: Code, before: usize, span: Span, next: Next) -> Next {
    then(move |frame| {
        let (now, before) = (variant.eval(frame)?, frame.slots[before]);
        if integer::less(&frame.heap.store, before, 0)
            || !integer::less(&frame.heap.store, now, before)
        {
            return Err(frame
                .stop(Cause::Assertion("the loop's variant is negative or does not fall"), span));
        }
        next(frame)
    })
}

/// A round is the loop's variables with their flags, the marks so far, and the count of marks.
fn push_round(frame: &mut Frame, values: &[(Code, Option<usize>)]) -> Result<(), Halt> {
    for (value, flag) in values {
        // A slot that was never written may hold anything, so it must not be read as a list.
        let word =
            if flag.is_some_and(|flag| frame.slots[flag] == 0) { 0 } else { value.eval(frame)? };
        frame.stack.push(word);
        frame.stack.extend(flag.map(|flag| frame.slots[flag]));
    }
    let marks: BTreeSet<_> = frame.marks.iter().map(|mark| Word::from(mark.0)).collect();
    frame.stack.extend(marks.iter().copied().chain([marks.len() as Word]));
    Ok(())
}

fn pop_round(frame: &mut Frame, slots: &[usize]) {
    let count = frame.stack.pop().unwrap_or(0) as usize;
    let marks = frame.stack.len() - count;
    frame.marks.clear();
    frame.marks.extend(frame.stack.drain(marks..).map(|mark| MarkId(mark as u32)));
    let values = frame.stack.len() - slots.len();
    for (slot, value) in slots.iter().zip(frame.stack.drain(values..)) {
        frame.slots[*slot] = value;
    }
}
