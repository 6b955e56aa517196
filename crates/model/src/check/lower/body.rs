//! What is known of the body in hand, and how it starts and ends: its old values and its results.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::{Lowering, build, exits, tidy};
use crate::check::MOST_DEPTH;
use crate::syntax::{self, Name};
use crate::{Expr, MarkKind, OperationId, Role, ScenarioId, Span, Stmt, StmtKind, Type, VarId};

#[derive(Default)]
pub struct Body {
    pub operation: Option<OperationId>,
    pub scenario: Option<ScenarioId>,
    /// It is interpreted as written. Any other is restructured for the compiler.
    pub interacts: bool,
    pub is_query: bool,
    pub ensures_is_check: bool,
    pub outcome: Option<VarId>,
    pub results: Vec<VarId>,
    pub written_by_episodes: BTreeSet<VarId>,
    /// Nothing has run yet, so a `requires` belongs to the guard.
    pub is_at_start: bool,
    pub guard: Vec<Expr>,
    pub flow: Flow,
    /// How many bodies that may run several times, or be broken off, enclose this place.
    pub loops: usize,
    /// The `fails` so far.
    pub refusals: Vec<Span>,
    /// How many statements so far take all that follows them inside.
    pub nestings: usize,
    /// Those of the blocks that are open.
    pub locals: Vec<VarId>,
    /// The local variables that never change.
    pub fixed: HashSet<VarId>,
    /// The variables of those `Any`s whose names reach to the end of a block that is open.
    pub open_choices: Vec<VarId>,
    /// The local variable that keeps a state variable's old value.
    pub snapshots: BTreeMap<VarId, VarId>,
    /// `old` always reads a snapshot, since the plain names stand for new values.
    pub is_in_ensures: bool,
    /// For a result that only some paths set, the local variable that says whether this one has.
    pub flags: BTreeMap<VarId, VarId>,
}

/// What the paths to this place have done.
#[derive(Clone, Default)]
pub struct Flow {
    /// By some path, with where.
    pub assigned: BTreeMap<VarId, Span>,
    pub ensured: BTreeMap<VarId, Span>,
    /// By every path.
    pub set: BTreeSet<VarId>,
    pub is_unreachable: bool,
}

impl Flow {
    pub fn join(&mut self, other: Flow) {
        if self.is_unreachable {
            *self = other;
        } else if !other.is_unreachable {
            self.assigned.extend(other.assigned);
            self.ensured.extend(other.ensured);
            self.set.retain(|variable| other.set.contains(variable));
        }
    }

    pub fn may_have_written(&self, variable: VarId) -> bool {
        self.assigned.contains_key(&variable) || self.ensured.contains_key(&variable)
    }
}

impl<'a> Lowering<'a, '_> {
    /// A request may also throw any of `errors` instead of running its body.
    pub(super) fn whole_body(&mut self, body: &'a syntax::Stmt, errors: &[Name]) -> Stmt {
        let (inner, tags) = body.untagged();
        let span = body.span;
        let run = |this: &mut Self| {
            this.with_old_values(|this| {
                build::in_order([this.block(inner), this.finish(span)], span)
            })
        };
        let mut whole = self.tagged(&tags.concat(), span, |this| {
            if errors.is_empty() {
                return run(this);
            }
            let mut alternatives = vec![this.marked(MarkKind::Alternative(0), span, run)];
            for (at, error) in (1..).zip(errors) {
                this.body.flow = Flow::default();
                alternatives.push(this.marked(MarkKind::Alternative(at), error.span, |this| {
                    this.refuse(error, error.span)
                }));
            }
            Stmt { kind: StmtKind::Choice(alternatives), span }
        });
        let flags = std::mem::take(&mut self.body.flags);
        raise_flags(&mut whole, &flags);
        let lowered =
            flags.values().map(|&flag| build::set_to(flag, build::boolean(false, span), span));
        let whole = build::with_locals(
            flags.values().copied().collect(),
            build::in_order(lowered.chain([whole]), span),
        );
        if self.body.interacts || self.body.nestings > MOST_DEPTH {
            return whole;
        }
        tidy::tidy(exits::remove(whole, &mut || {
            self.add_variable("_done".to_owned(), span, Type::Bool, Role::Local)
        }))
    }

    /// Counts a statement that takes all that follows it inside.
    pub(super) fn nest(&mut self, span: Span) {
        self.body.nestings += usize::from(!self.body.interacts);
        if self.body.nestings > MOST_DEPTH {
            self.report.too_deep(span);
        }
    }

    /// Runs the body with the snapshots that it needs.
    pub(super) fn with_old_values(&mut self, body: impl FnOnce(&mut Self) -> Stmt) -> Stmt {
        let outer = std::mem::take(&mut self.body.snapshots);
        let body = body(self);
        let mut snapshots = std::mem::replace(&mut self.body.snapshots, outer);
        let (reads, span) = (body.reads(), body.span);
        snapshots.retain(|_, snapshot| reads.contains(snapshot));
        let taken = snapshots
            .iter()
            .map(|(&variable, &kept)| build::set_to(kept, self.read(variable, span), span));
        build::with_locals(
            snapshots.values().copied().collect(),
            build::in_order(taken.chain([body]), span),
        )
    }

    pub(super) fn at_call(&mut self, value: &'a syntax::Expr) -> Expr {
        let mut value = self.expr(value);
        value.replace(&mut |part| {
            let variable = part.as_var().filter(|&it| self.role(it) == Role::State)?;
            let snapshot = self.body.snapshots.get(&variable).copied().unwrap_or_else(|| {
                let name = format!("old({})", self.variables[variable.index()].name);
                self.add_variable(name, part.span, part.ty.clone(), Role::Local)
            });
            self.body.snapshots.insert(variable, snapshot);
            Some(self.read(snapshot, part.span))
        });
        if !self.body.is_in_ensures {
            self.spare_snapshots(&mut value);
        }
        value
    }

    /// Reads a variable itself where it still has its old value.
    pub(super) fn spare_snapshots(&self, expr: &mut Expr) {
        let Body { interacts, loops, is_at_start, snapshots, flow, .. } = &self.body;
        if *is_at_start || (!interacts && *loops == 0) {
            expr.replace(&mut |part| {
                let (&variable, _) =
                    snapshots.iter().find(|(_, kept)| part.as_var() == Some(**kept))?;
                (!flow.may_have_written(variable)).then(|| self.read(variable, part.span))
            });
        }
    }

    pub(super) fn returned(&mut self, value: Option<&'a syntax::Expr>, span: Span) -> Stmt {
        let results = self.body.results.clone();
        let mut parts = Vec::new();
        match (value.map(|value| self.expr(value)), &results[..]) {
            (None, _) => {}
            (Some(value), &[result]) => parts.push(self.assign_variable(result, value, span)),
            // One part may read the result that another is for.
            (Some(tuple), _) => {
                let values = match tuple.kind {
                    crate::ExprKind::Record(values)
                        if tuple.free_variables().iter().all(|it| !results.contains(it)) =>
                    {
                        values
                    }
                    _ => {
                        let kept = self.hidden_local("_results", tuple.ty.clone(), span);
                        parts.push(build::set_to(kept, tuple, span));
                        (0..results.len())
                            .map(|at| build::field(self.read(kept, span), at))
                            .collect()
                    }
                };
                parts.extend(
                    results
                        .into_iter()
                        .zip(values)
                        .map(|(result, value)| self.assign_variable(result, value, span)),
                );
            }
        }
        parts.extend([self.finish(span), self.leave(span)]);
        build::in_order(parts, span)
    }

    pub(super) fn leave(&mut self, span: Span) -> Stmt {
        self.nest(span);
        self.body.flow.is_unreachable = true;
        Stmt { kind: StmtKind::Return, span }
    }

    /// Ends a call that does not fail: a result that nothing has set takes any value of its type.
    fn finish(&mut self, span: Span) -> Stmt {
        if self.body.flow.is_unreachable {
            return build::skip(span);
        }
        let mut unset = self.body.results.clone();
        unset.retain(|result| !self.body.flow.set.contains(result));
        let mut parts: Vec<_> =
            unset.into_iter().map(|result| self.any_result(result, span)).collect();
        if let Some((outcome, ok)) = self.body.outcome.zip(self.outcome(None, span)) {
            parts.push(self.write(outcome, ok, span));
        }
        build::in_order(parts, span)
    }

    /// It has no mark, since no answer could contradict it.
    fn any_result(&mut self, result: VarId, span: Span) -> Stmt {
        let crate::Variable { name, ty, span: declared, .. } =
            self.variables[result.index()].clone();
        let (chosen, value) = self.bound(&name, ty, declared);
        let condition = self.typing(value.clone(), self.sets.get(&result).copied());
        let choice = build::any(vec![chosen], condition, build::set_to(result, value, span), span);
        if !self.body.flow.may_have_written(result) && self.body.loops == 0 {
            return choice;
        }
        let known = self.body.flags.get(&result).copied();
        let flag = known.unwrap_or_else(|| {
            self.add_variable(format!("_has_{name}"), span, Type::Bool, Role::Local)
        });
        self.body.flags.insert(result, flag);
        build::branch(self.read(flag, span), build::skip(span), choice, span)
    }
}

fn raise_flags(stmt: &mut Stmt, flags: &BTreeMap<VarId, VarId>) {
    match &stmt.kind {
        StmtKind::Assign(result, _) if flags.contains_key(result) => {
            let span = stmt.span;
            let raise = build::set_to(flags[result], build::boolean(true, span), span);
            *stmt = build::in_order([tidy::take(stmt), raise], span);
        }
        _ => stmt.children_mut().into_iter().for_each(|child| raise_flags(child, flags)),
    }
}
