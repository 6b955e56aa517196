//! Which variables must be written, and which may be read or written where.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::Report;
use crate::{
    Diagnostic, Expr, Model, Op, Operation, OperationId, Role, Span, Spelling, Stmt, StmtKind,
    VarId,
};

/// What is missing from an `incomplete` operation or initialisation is not reported.
pub fn enforce(model: &Model, incomplete: &HashSet<Option<OperationId>>, report: &mut Report) {
    let mut rules = Rules { model, report };
    rules.properties();
    rules.initialisation(!incomplete.contains(&None));
    for id in model.operation_ids() {
        rules.operation(&model[id], !incomplete.contains(&Some(id)));
    }
}

struct Rules<'a> {
    model: &'a Model,
    report: &'a mut Report,
}

/// The state variables that the initialisation may have written so far.
#[derive(Default)]
struct Progress {
    written: BTreeSet<VarId>,
    reported: HashSet<VarId>,
}

impl<'a> Rules<'a> {
    fn properties(&mut self) {
        let model = self.model;
        let mut reported = HashSet::new();
        let reads = model.properties.iter().flat_map(|p| reads(model, &p.predicate, Role::State));
        for (variable, span) in reads.filter(|&(variable, _)| reported.insert(variable)) {
            let (subject, hint) = match model.spelling {
                Spelling::Symbols => {
                    ("a property", "properties are about constants; move this to the invariant")
                }
                Spelling::Words => ("a constant", "a value that follows the state is a `fn`"),
            };
            let message = format!("{subject} cannot read the variable `{}`", model[variable].name);
            let error = Diagnostic::error("variable-in-property", span, message)
                .with_label(model[variable].span, "declared here")
                .with_hint(hint);
            self.report.add(error);
        }
    }

    fn initialisation(&mut self, complete: bool) {
        let model = self.model;
        let written = self.writes(&model.initialisation);
        if !complete {
            return;
        }
        let mut progress = Progress::default();
        for variable in model.with_role(Role::State).filter(|v| !written.contains_key(v)) {
            let name = &model[variable].name;
            let message = format!("the variable `{name}` is never initialised");
            let error = Diagnostic::error("never-initialised", model[variable].span, message);
            self.report
                .add(error.with_hint(format!("give `{name}` a value in the initialisation")));
            progress.reported.insert(variable);
        }
        self.early_reads(&model.initialisation, &mut progress);
    }

    fn operation(&mut self, operation: &'a Operation, complete: bool) {
        let model = self.model;
        let mut reported = HashSet::new();
        for (result, span) in reads(model, &operation.guard, Role::Result) {
            if reported.insert(result) {
                let message =
                    format!("a precondition cannot read the result `{}`", model[result].name);
                let error = Diagnostic::error("result-in-guard", span, message).with_hint(match model.spelling {
                    Spelling::Symbols => "a result has no value before the call, and takes its type from what is \
                     assigned to it; remove this condition",
                    Spelling::Words => "say what holds of a result with `ensures`",
                });
                self.report.add(error);
            }
        }
        let written = self.writes(&operation.body);
        for &result in operation.results.iter().filter(|r| complete && !written.contains_key(r)) {
            let (name, span) = (&model[result].name, model[result].span);
            let message = format!("`{}` never sets its result `{name}`", operation.name);
            let error = Diagnostic::error("result-never-set", span, message);
            self.report.add(error.with_hint(format!("assign to `{name}`, or remove it")));
        }
    }

    /// The first assignment to each variable. Reports those that two parallel parts write.
    fn writes(&mut self, stmt: &'a Stmt) -> BTreeMap<VarId, &'a Stmt> {
        if let StmtKind::Assign(variable, _) = stmt.kind {
            return BTreeMap::from([(variable, stmt)]);
        }
        let mut children = stmt.children().into_iter();
        let mut all = children.next().map(|first| self.writes(first)).unwrap_or_default();
        for child in children {
            for (variable, write) in self.writes(child) {
                match all.get(&variable) {
                    None => _ = all.insert(variable, write),
                    Some(first) if matches!(stmt.kind, StmtKind::Parallel(_)) => {
                        self.written_twice(variable, first, write);
                    }
                    Some(_) => {}
                }
            }
        }
        all
    }

    fn written_twice(&mut self, variable: VarId, first: &Stmt, second: &Stmt) {
        let name = &self.model[variable].name;
        let hint = if overrides_itself(first) && overrides_itself(second) {
            format!("make both changes in one override: `{name} := {name} <+ {{a |-> x, b |-> y}}`")
        } else {
            "parallel parts happen at once; give the final value in one assignment".to_owned()
        };
        let message = format!("`{name}` is assigned twice in parallel");
        let error = Diagnostic::error("parallel-write", second.span, message);
        self.report.add(error.with_label(first.span, "also assigned here").with_hint(hint));
    }

    /// Returns the variables that the statement adds to those written.
    fn early_reads(&mut self, stmt: &Stmt, progress: &mut Progress) -> Vec<VarId> {
        let model = self.model;
        for (variable, span) in stmt.expressions().iter().flat_map(|e| reads(model, e, Role::State))
        {
            if !progress.written.contains(&variable) && progress.reported.insert(variable) {
                let name = &model[variable].name;
                let message = format!("`{name}` is read before it is initialised");
                let hint = match model.spelling {
                    Spelling::Symbols => {
                        format!("give all of `{name}` a value in an earlier step of a sequence")
                    }
                    Spelling::Words => {
                        "starting values cannot depend on each other in a circle".to_owned()
                    }
                };
                self.report.add(Diagnostic::error("read-too-early", span, message).with_hint(hint));
            }
        }
        let mut added = match stmt.kind {
            // One round of a loop may read what an earlier round wrote.
            StmtKind::Assign(..) | StmtKind::While { .. } => {
                stmt.writes().into_iter().filter(|&v| progress.written.insert(v)).collect()
            }
            _ => Vec::new(),
        };
        for child in stmt.children() {
            let by_child = self.early_reads(child, progress);
            if !matches!(stmt.kind, StmtKind::Sequence(_)) {
                by_child.iter().for_each(|variable| _ = progress.written.remove(variable));
            }
            added.extend(by_child);
        }
        progress.written.extend(&added);
        added
    }
}

/// Each mention of a variable of this role, in source order.
fn reads(model: &Model, expr: &Expr, role: Role) -> Vec<(VarId, Span)> {
    let mut found = Vec::new();
    let mut stack = vec![expr];
    while let Some(expr) = stack.pop() {
        found.extend(expr.as_var().filter(|&v| model[v].role == role).map(|v| (v, expr.span)));
        stack.extend(expr.children().into_iter().rev());
    }
    found
}

fn overrides_itself(stmt: &Stmt) -> bool {
    let StmtKind::Assign(variable, value) = &stmt.kind else { return false };
    matches!(value.as_op(), Some((Op::Override, [base, _])) if base.as_var() == Some(*variable))
}
