//! Marks that enclose no statement, and are hit when a predicate holds: those of the cases of
//! expressions. They come after all other marks, and those of operations come last.

use std::borrow::Cow;
use std::collections::HashSet;

use crate::cases::{Case, Finder, Use, holds};
use crate::{
    Expr, Mark, MarkId, MarkKind, Model, Operation, OperationId, Probe, Span, Spelling, Stmt,
    StmtKind,
};

impl Model {
    pub fn is_probe(&self, mark: MarkId) -> bool {
        self.is_detail(mark) || matches!(self[mark].kind, MarkKind::Arm { .. })
    }

    /// Whether it is a probe that no verdict waits for.
    pub fn is_detail(&self, mark: MarkId) -> bool {
        matches!(self[mark].kind, MarkKind::Condition(_) | MarkKind::Boundary(_))
    }

    /// For a probe of an operation that does not interact, the innermost mark around it.
    pub fn host_of(&self, mark: MarkId) -> Option<MarkId> {
        self[mark].parent.filter(|_| self.is_probe(mark))
    }

    /// The first mark that has a host. All later ones have one too.
    pub fn first_hosted(&self) -> Option<MarkId> {
        self.probes.iter().map(|probe| probe.mark).find(|&mark| self.host_of(mark).is_some())
    }

    /// The arms of the `if` expressions inside a mark.
    pub fn arms_in(&self, mark: MarkId) -> impl Iterator<Item = MarkId> {
        let arms = self.probes.iter().map(|probe| probe.mark).filter(|&it| !self.is_detail(it));
        arms.filter(move |&arm| self.encloses(mark, arm))
    }

    /// `written` are the places of the conditions of the `if` expressions.
    pub(crate) fn add_probes(&mut self, written: HashSet<Span>) {
        let (mut found, finder) = (Vec::new(), Finder::new(self, None));
        for statement in self.scripts().flat_map(Stmt::descendants) {
            if let StmtKind::If { condition, then: first, .. }
            | StmtKind::While { condition, body: first, .. } = &statement.kind
                && let Some(decision) = self.decision_of(first)
            {
                let cases = finder.find(condition, Use::Condition);
                found.extend(cases.into_iter().map(|case| (decision, None, case)));
            }
        }
        let operations = self.operations.iter().filter(|_| self.spelling == Spelling::Words);
        for operation in operations.filter(|it| !it.body.interacts()) {
            let note = &mut |host, case| {
                found.push((host, Some(host), case));
                None
            };
            let finder = Finder::new(self, Some(&written));
            Weaver { finder, mark_for: note }.weave(&mut operation.body.clone(), None);
        }
        for (decision, parent, (kind, span, predicate)) in found {
            let mark = parent.and_then(|host| self.probe_at(host, &kind, span));
            let mark = mark.unwrap_or_else(|| {
                self.marks.push(Mark { kind, span, parent, ..self[decision] });
                MarkId(self.marks.len() as u32 - 1)
            });
            self.probes.push(Probe { decision, predicate, mark });
        }
    }

    fn conditions_of_arms(&self) -> HashSet<Span> {
        let condition = |mark: &Mark| match mark.kind {
            MarkKind::Arm { condition, .. } => Some(condition),
            _ => None,
        };
        self.marks.iter().filter_map(condition).collect()
    }

    /// The copies of a function in one place share their probes.
    fn probe_at(&self, host: MarkId, kind: &MarkKind, span: Span) -> Option<MarkId> {
        let is_it = |it: &Mark| it.parent == Some(host) && it.span == span && it.kind == *kind;
        self.marks.iter().rposition(is_it).map(|at| MarkId(at as u32))
    }

    /// [`Self::at_once`], with statements that hit those of its probes that are `wanted`.
    pub fn probed(&self, id: OperationId, wanted: impl Fn(MarkId) -> bool) -> Cow<'_, Operation> {
        let mut operation = self.at_once(id);
        let is_own =
            |mark: MarkId| self[mark].operation == Some(id) && self.host_of(mark).is_some();
        if self.probes.iter().any(|probe| is_own(probe.mark) && wanted(probe.mark)) {
            let written = self.conditions_of_arms();
            let finder = Finder::new(self, Some(&written));
            let mark_for = &mut |host, (kind, span, _): Case| {
                self.probe_at(host, &kind, span).filter(|&mark| wanted(mark))
            };
            Weaver { finder, mark_for }.weave(&mut operation.to_mut().body, None);
        }
        operation
    }
}

/// Puts the tests for probes into a body.
struct Weaver<'w> {
    finder: Finder<'w>,
    /// The mark, if any, for a case inside a mark.
    mark_for: &'w mut dyn FnMut(MarkId, Case) -> Option<MarkId>,
}

fn join(statement: &mut Stmt, before: Vec<Stmt>, after: Vec<Stmt>) {
    if !before.is_empty() || !after.is_empty() {
        let span = statement.span;
        let own = Stmt { kind: std::mem::replace(&mut statement.kind, StmtKind::Skip), span };
        let [before, after] = [before, after].map(|tests| {
            (!tests.is_empty()).then_some(Stmt { kind: StmtKind::Parallel(tests), span })
        });
        statement.kind = StmtKind::Sequence(before.into_iter().chain([own]).chain(after).collect());
    }
}

impl Weaver<'_> {
    fn weave(&mut self, statement: &mut Stmt, host: Option<MarkId>) {
        let tests = self.tests_before(statement, host);
        join(statement, tests, Vec::new());
    }

    /// Weaves the statement's parts, and gives the tests for what it works out at once. Those stay
    /// outside its assignments, from which the compiler tells what a result that was seen implies.
    fn tests_before(&mut self, statement: &mut Stmt, host: Option<MarkId>) -> Vec<Stmt> {
        let (tests, parts) = match &mut statement.kind {
            StmtKind::Marked(mark, body) => return self.tests_before(body, Some(*mark)),
            StmtKind::Required(choice) => return self.tests_before(choice, host),
            StmtKind::Parallel(parts) => {
                return parts.iter_mut().flat_map(|part| self.tests_before(part, host)).collect();
            }
            StmtKind::Assign(target, value) => {
                let is_internal = self.finder.model.is_internal(*target);
                let used_as = if is_internal { Use::Value } else { Use::of_result(value) };
                (self.tests(value, used_as, host), Vec::new())
            }
            StmtKind::If { condition, then, otherwise } => {
                (self.tests(condition, self.use_of(condition), host), vec![&mut **then, otherwise])
            }
            StmtKind::While { condition, body, .. } => {
                let tests = self.tests(condition, self.use_of(condition), host);
                self.weave(body, host);
                join(body, Vec::new(), tests.clone());
                return tests;
            }
            StmtKind::Any { condition, body, .. } => {
                let mut tests = self.tests(condition, Use::Value, host);
                tests.extend(self.tests_before(body, host));
                join(body, tests, Vec::new());
                return Vec::new();
            }
            StmtKind::Assert { body, .. } | StmtKind::Local { body, .. } => {
                (Vec::new(), vec![&mut **body])
            }
            StmtKind::Sequence(parts) | StmtKind::Choice(parts) => {
                (Vec::new(), parts.iter_mut().collect())
            }
            StmtKind::Skip | StmtKind::Interaction(_) | StmtKind::Break | StmtKind::Return => {
                return Vec::new();
            }
        };
        parts.into_iter().for_each(|part| self.weave(part, host));
        tests
    }

    /// The checker's own decisions have no marks.
    fn use_of(&self, condition: &Expr) -> Use {
        let is_its = |mark: &Mark| match mark.kind {
            MarkKind::Branch { condition: place, .. } => place == condition.span,
            _ => false,
        };
        if self.finder.model.marks.iter().any(is_its) { Use::Condition } else { Use::Value }
    }

    fn tests(&mut self, expr: &Expr, used_as: Use, host: Option<MarkId>) -> Vec<Stmt> {
        let cases = self.finder.find(expr, used_as);
        let test = |case: Case| {
            let (span, condition) = (case.1, holds(case.2.clone()));
            let boxed = |kind| Box::new(Stmt { kind, span });
            let hit = StmtKind::Marked((self.mark_for)(host?, case)?, boxed(StmtKind::Skip));
            let (then, otherwise) = (boxed(hit), boxed(StmtKind::Skip));
            Some(Stmt { kind: StmtKind::If { condition, then, otherwise }, span })
        };
        cases.into_iter().filter_map(test).collect()
    }
}
