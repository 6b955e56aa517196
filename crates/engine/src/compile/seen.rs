//! What the results that were seen say of the choices before them. It is bound first, however many
//! values a choice has.

use reqwright_model::{Expr, Stmt, StmtKind, VarId};

use super::Compiler;
use super::stmt::Setting;
use crate::term::Term;

/// Each assignment may double a term, so one with more parts than this is given up.
const MAX_PARTS: usize = 200;

/// A term, and the variable that holds the value that it must have.
type Wanted = (Term, Term);

fn is_small(term: &Term) -> bool {
    let mut pending = vec![term];
    let mut parts =
        std::iter::from_fn(|| pending.pop().map(|it| pending.extend(it.form.children())));
    parts.nth(MAX_PARTS).is_none()
}

/// The assignments that a statement makes at once and on every path.
fn assignments(statement: &Stmt) -> Vec<(VarId, &Expr)> {
    match &statement.kind {
        StmtKind::Assign(target, value) => vec![(*target, value)],
        StmtKind::Marked(..) | StmtKind::Parallel(_) => {
            statement.children().into_iter().flat_map(assignments).collect()
        }
        _ => Vec::new(),
    }
}

impl Compiler<'_> {
    /// The conjuncts of a choice, with an equation for each result that it settles and that was
    /// seen.
    pub(super) fn choice_conjuncts(
        &self,
        setting: Setting,
        condition: &Expr,
        body: &Stmt,
    ) -> Vec<Term> {
        [self.terms.lower(setting.model, condition).conjuncts(), self.seen_equations(setting, body)]
            .concat()
    }

    /// What must hold before a statement, for it to write what was seen.
    pub(super) fn seen_equations(&self, setting: Setting, statement: &Stmt) -> Vec<Term> {
        let written = setting.seen.iter().filter(|(id, _)| statement.always_writes(*id));
        let wanted = self.wanted_before(setting, statement, self.wanted(written));
        wanted.iter().map(|(value, seen)| self.terms.equal(seen, value)).collect()
    }

    /// The variables whose values are known before a statement, from those known after it.
    pub(super) fn seen_before(&self, setting: Setting, statement: &Stmt) -> Vec<(VarId, Term)> {
        let wanted = self.wanted_before(setting, statement, self.wanted(setting.seen.iter()));
        wanted.into_iter().filter_map(|(value, seen)| Some((value.as_var()?, seen))).collect()
    }

    fn wanted<'s>(&self, seen: impl Iterator<Item = &'s (VarId, Term)>) -> Vec<Wanted> {
        let variable = |id, seen: &Term| self.terms.variable(id, seen.layout.clone(), seen.span);
        seen.map(|(id, seen)| (variable(*id, seen), seen.clone())).collect()
    }

    fn wanted_before(
        &self,
        setting: Setting,
        statement: &Stmt,
        mut wanted: Vec<Wanted>,
    ) -> Vec<Wanted> {
        match &statement.kind {
            _ if wanted.is_empty() => wanted,
            StmtKind::Sequence(parts) => {
                parts.iter().rfold(wanted, |wanted, part| self.wanted_before(setting, part, wanted))
            }
            StmtKind::Marked(_, body)
            | StmtKind::Required(body)
            | StmtKind::Assert { body, .. } => self.wanted_before(setting, body, wanted),
            StmtKind::Any { variables, body, .. } | StmtKind::Local { variables, body } => {
                wanted = self.wanted_before(setting, body, wanted);
                wanted.retain(|(value, _)| !variables.iter().any(|&id| value.reads(id)));
                wanted
            }
            _ => {
                let (mut unknown, mut values) = (statement.writes(), Vec::new());
                for (target, value) in assignments(statement) {
                    if wanted.iter().any(|(term, _)| term.reads(target)) {
                        unknown.remove(&target);
                        values.push((target, self.terms.lower(setting.model, value)));
                    }
                }
                wanted.retain(|(value, _)| !unknown.iter().any(|&id| value.reads(id)));
                for (value, _) in &mut wanted {
                    *value = self.terms.substitute(value, &values);
                }
                wanted.retain(|(value, _)| !value.partial && (value.is_atom() || is_small(value)));
                wanted
            }
        }
    }
}
