//! Statements. Each reads variables where its scope has them, and leaves all that it may write in
//! the places that it is given, whichever path it takes.

use std::collections::BTreeSet;

use reqwright_model::{Expr, MarkId, MarkKind, Model, Span, Stmt, StmtKind, VarId};

use smallvec::SmallVec;

use super::{Cause, Code, Compiler, Frame, Halt, Next, Place, Places, Scope, then};
use crate::plan::{self, Move};
use crate::term::Term;

pub(super) const BROKEN_ASSERTION: &str = "the condition does not hold here";
const UNSATISFIED: &str = "nothing satisfies this";

/// What a statement is compiled for.
#[derive(Clone, Copy)]
pub(super) struct Setting<'s> {
    pub model: &'s Model,
    /// Whether each path keeps its marks. If not, a mark only notes that it was reached.
    pub marked: bool,
    /// The variables whose values after the statement were seen, each with one that holds that value.
    pub seen: &'s [(VarId, Term)],
}

pub(super) type Marks = SmallVec<[MarkId; 4]>;

/// Marks and assignments that follow each other, which run as one closure.
#[derive(Default)]
pub(super) struct Block {
    pub marks: Marks,
    pub assignments: Vec<(usize, Code)>,
    violation: Option<MarkId>,
}

impl Block {
    pub fn has_violation(&self) -> bool {
        self.violation.is_some()
    }

    pub fn before(self, next: Next, marked: bool) -> Next {
        if self.marks.is_empty() && self.assignments.is_empty() {
            return next;
        }
        self.then(marked, move |frame| next(frame))
    }

    /// The block and `rest` as one closure.
    pub fn then(
        self,
        marked: bool,
        rest: impl Fn(&mut Frame) -> Result<(), Halt> + Send + Sync + 'static,
    ) -> Next {
        match self.violation {
            None => self.run_before(marked, rest),
            Some(mark) => self.run_before(marked, move |frame| {
                frame.violation.get_or_insert(mark);
                rest(frame)
            }),
        }
    }

    fn run_before(
        self,
        marked: bool,
        rest: impl Fn(&mut Frame) -> Result<(), Halt> + Send + Sync + 'static,
    ) -> Next {
        let Block { marks, assignments, .. } = self;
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
            rest(frame)
        })
    }

    fn copy(&mut self, from: Place, to: Place) {
        let slots = [(from.slot, to.slot)].into_iter().chain(from.flag.zip(to.flag));
        self.assignments.extend(slots.map(|(from, to)| (to, Code::Slot(from))));
    }
}

pub(super) fn either(condition: Code, [yes, no]: [Next; 2]) -> Next {
    then(move |frame| if condition.eval(frame)? != 0 { yes(frame) } else { no(frame) })
}

pub(super) fn each_of(arms: Vec<Next>, span: Span) -> Next {
    then(move |frame| {
        frame.charge(arms.len() as u64, span)?;
        arms.iter().try_for_each(|arm| frame.branch(arm.as_ref()))
    })
}

/// Whether every path through a statement starts by passing a mark that implies `outer`.
fn has_mark_at_once(model: &Model, outer: MarkId, statement: &Stmt) -> bool {
    match &statement.kind {
        StmtKind::Marked(mark, _) => {
            !matches!(model[*mark].kind, MarkKind::Write(_))
                && model.enclosing(*mark).any(|parent| parent == outer)
        }
        StmtKind::If { then, otherwise, .. } => {
            has_mark_at_once(model, outer, then) && has_mark_at_once(model, outer, otherwise)
        }
        _ => false,
    }
}

/// Whether a statement may read a variable before it has written it.
fn may_read_unset(statement: &Stmt, variable: VarId) -> bool {
    let mut children = statement.children();
    if matches!(statement.kind, StmtKind::Sequence(_))
        && let Some(writer) = children.iter().position(|part| part.always_writes(variable))
    {
        children.truncate(writer + 1);
    }
    statement.expressions().iter().any(|it| it.free_variables().contains(&variable))
        || children.into_iter().any(|child| may_read_unset(child, variable))
}

fn loops(statement: &Stmt) -> bool {
    matches!(statement.kind, StmtKind::While { .. }) || statement.children().into_iter().any(loops)
}

impl Compiler<'_> {
    /// Places for variables that start with no value, and the code that says so.
    pub(super) fn unset(
        &mut self,
        variables: &[VarId],
        body: &Stmt,
        scope: &Scope,
    ) -> (Scope, impl FnOnce(Next) -> Next + use<>) {
        let (reads, has_loop) = (body.reads(), loops(body));
        let mut block = Block::default();
        let mut place = |&variable: &VarId| {
            let is_read_early = reads.contains(&variable) && may_read_unset(body, variable);
            let flag = (is_read_early || !body.always_writes(variable)).then(|| self.slot());
            let slot = self.slot();
            // A loop stores all its variables, set or not, and must not take litter for a list.
            let cleared = flag.into_iter().chain(has_loop.then_some(slot));
            block.assignments.extend(cleared.map(|slot| (slot, Code::Const(0))));
            (variable, Place { slot, flag })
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

    pub(super) fn expression(
        &mut self,
        setting: Setting,
        expression: &Expr,
        scope: &Scope,
    ) -> Code {
        self.value(&self.terms.lower(setting.model, expression), scope)
    }

    /// Adds a statement to a block, or its parts to those pending. It refuses one that branches.
    pub(super) fn absorb<'s>(
        &mut self,
        setting: Setting,
        block: &mut Block,
        statement: &'s Stmt,
        pending: &mut Vec<&'s Stmt>,
        scope: &Scope,
        to: &Places,
    ) -> bool {
        match &statement.kind {
            StmtKind::Skip => {}
            StmtKind::Parallel(parts) => pending.extend(parts.iter().rev()),
            StmtKind::Marked(mark, body) => {
                let is_kept = match setting.model[*mark].kind {
                    MarkKind::Violation => {
                        block.violation.get_or_insert(*mark);
                        true
                    }
                    MarkKind::Write(_) => setting.marked,
                    _ => setting.marked || !has_mark_at_once(setting.model, *mark, body),
                };
                block.marks.extend(is_kept.then_some(*mark));
                pending.push(body);
            }
            StmtKind::Assign(target, value) => {
                block.assignments.push((to[target].slot, self.expression(setting, value, scope)));
                block.assignments.extend(to[target].flag.map(|flag| (flag, Code::Const(1))));
            }
            _ => return false,
        }
        true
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
            if !self.absorb(setting, block, statement, &mut pending, scope, to) {
                *after = Some(statement);
                blocks.push((Block::default(), None));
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
                either(
                    condition,
                    [yes, otherwise]
                        .map(|side| self.arm(setting, &[side], &writes, scope, to, next.clone())),
                )
            }
            StmtKind::Choice(alternatives) => {
                let arm = |alternative| {
                    self.arm(setting, &[alternative], &writes, scope, to, next.clone())
                };
                each_of(alternatives.iter().map(arm).collect(), statement.span)
            }
            StmtKind::Any { .. } | StmtKind::Required(_) => {
                self.choice(setting, statement, scope, &mut |compiler, body, scope, _| {
                    compiler.statement(setting, body, scope, to, next.clone())
                })
            }
            StmtKind::Assert { condition, body } => {
                let next = self.statement(setting, body, scope, to, next);
                self.assertion(setting, condition, BROKEN_ASSERTION, scope, next)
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
            StmtKind::Interaction(_) | StmtKind::Break | StmtKind::Return => {
                unreachable!("a body that interacts is interpreted, and not compiled whole")
            }
        }
    }

    /// An `Any`, which may be required. `rest` compiles its body, and is told whether that may run
    /// for several values.
    pub(super) fn choice(
        &mut self,
        setting: Setting,
        statement: &Stmt,
        scope: &Scope,
        rest: &mut dyn FnMut(&mut Self, &Stmt, &Scope, bool) -> Next,
    ) -> Next {
        let (choice, is_required) = match &statement.kind {
            StmtKind::Required(choice) => (&**choice, true),
            _ => (statement, false),
        };
        let StmtKind::Any { variables, condition, body } = &choice.kind else {
            unreachable!("only a choice is required")
        };
        let mut seen = self.seen_equations(setting, body);
        seen.retain(|equation| !is_required || variables.iter().any(|&id| equation.reads(id)));
        let (may_lack, found, span) =
            (!is_required || !seen.is_empty(), self.slot(), condition.span);
        let conjuncts = [self.terms.lower(setting.model, condition).conjuncts(), seen].concat();
        let moves =
            plan::moves(self.terms, &self.terms.declare(setting.model, variables), conjuncts);
        let is_unchecked = may_lack || moves.iter().all(Move::is_sure);
        let search = self.moves(&moves, scope, &mut |compiler, scope| {
            let body = rest(compiler, body, scope, plan::fans_out(&moves));
            if is_unchecked {
                return body;
            }
            then(move |frame| {
                frame.slots[found] = 1;
                body(frame)
            })
        });
        if is_unchecked {
            return search;
        }
        then(move |frame| {
            frame.slots[found] = 0;
            let earlier = frame.cut.take();
            let outcome = search(frame);
            let is_open = frame.slots[found] == 1 || frame.cut.is_some();
            frame.cut = earlier.or(frame.cut);
            outcome?;
            if is_open { Ok(()) } else { Err(frame.stop(Cause::Assertion(UNSATISFIED), span)) }
        })
    }

    pub(super) fn assertion(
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
}
