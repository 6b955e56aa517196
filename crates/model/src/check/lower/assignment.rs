//! Reduces each kind of assignment to assignments of whole variables.

use std::collections::{BTreeMap, HashMap};

use super::{Lowering, build};
use crate::check::target::{self, Part};
use crate::syntax::{self, Fault, Name};
use crate::{
    Diagnostic, Expr, ExprKind, Form, MarkKind, Op, Role, Span, Stmt, StmtKind, Type, VarId,
};

/// One part of a parallel statement.
enum Piece<'a> {
    Plain(&'a syntax::Stmt),
    /// Assignments to distinct fields of one record variable, by index of field.
    Fields {
        record: &'a syntax::Expr,
        values: BTreeMap<usize, &'a syntax::Expr>,
        span: Span,
    },
}

impl<'a> Lowering<'a, '_> {
    pub(super) fn assign(
        &mut self,
        target: &'a syntax::Expr,
        value: Expr,
        span: Span,
    ) -> Option<Stmt> {
        let Some((whole, part)) = target::split(target) else {
            let variable =
                self.variable(target).filter(|&v| target::is_assignable(self.role(v)))?;
            return Some(self.assign_variable(variable, value, span));
        };
        let updated = match part {
            Part::Entry(key) => self.with_entry(whole, key, value, span),
            Part::Field(field) => {
                let index = self.field_index(whole, field)?;
                self.with_fields(whole, BTreeMap::from([(index, value)]), span)?
            }
        };
        self.assign(whole, updated, span)
    }

    pub(super) fn assign_member(
        &mut self,
        target: &'a syntax::Expr,
        set: &'a syntax::Expr,
        span: Span,
    ) -> Option<StmtKind> {
        let name = self.variables[self.variable(target::root(target))?.index()].name.clone();
        let ty = self.type_of(target);
        let chosen = self.add_variable(name, target.span, ty, Role::Bound);
        let value = self.read(chosen, target.span);
        let condition = Expr::predicate(Op::Member, vec![value.clone(), self.expr(set)], span);
        let body = Box::new(self.assign(target, value, span)?);
        Some(StmtKind::Any { variables: vec![chosen], condition, body })
    }

    pub(super) fn become_such_that(
        &mut self,
        targets: &'a [Name],
        predicate: &'a syntax::Expr,
        span: Span,
    ) -> StmtKind {
        let mut variables = Vec::new();
        let mut writes = Vec::new();
        for name in targets {
            let changed = self.facts.changed_by.get(name);
            let changed = changed.and_then(|id| self.variable_ids.get(&id).copied());
            writes.push(match changed.zip(self.declare(name)) {
                Some((variable, chosen)) => {
                    variables.push(chosen);
                    self.write(variable, self.read(chosen, name.span), span)
                }
                None => self.or_skip(None, span),
            });
        }
        let body = Box::new(Stmt { span, ..build::at_once(writes, span) });
        StmtKind::Any { variables, condition: self.expr(predicate), body }
    }

    pub(super) fn parallel(&mut self, parts: &'a [syntax::Stmt]) -> StmtKind {
        let mut pieces = Vec::new();
        self.gather(parts, &mut pieces, &mut HashMap::new());
        let lower = |piece| match piece {
            Piece::Plain(stmt) => self.stmt(stmt),
            Piece::Fields { record, values, span } => {
                let values = values.into_iter().map(|(at, value)| (at, self.expr(value))).collect();
                let updated = self.with_fields(record, values, span);
                let assignment = updated.and_then(|updated| self.assign(record, updated, span));
                self.or_skip(assignment.map(|stmt| stmt.kind), span)
            }
        };
        build::at_once(pieces.into_iter().map(lower).collect(), Span::default()).kind
    }

    /// Flattens nested parallel statements. `records` holds the index of each variable's `Fields`.
    fn gather(
        &mut self,
        parts: &'a [syntax::Stmt],
        pieces: &mut Vec<Piece<'a>>,
        records: &mut HashMap<VarId, usize>,
    ) {
        for part in parts {
            if let syntax::StmtKind::Parallel(nested) = &part.kind {
                self.gather(nested, pieces, records);
                continue;
            }
            if let syntax::StmtKind::Assign { target, value } = &part.kind
                && let Some((record, Part::Field(field))) = target::split(target)
                && let Some(variable) = self.variable(record)
                && let Some(index) = self.field_index(record, field)
            {
                let at = *records.entry(variable).or_insert_with(|| {
                    pieces.push(Piece::Fields { record, values: BTreeMap::new(), span: part.span });
                    pieces.len() - 1
                });
                if let Piece::Fields { values, span, .. } = &mut pieces[at]
                    && !values.contains_key(&index)
                {
                    values.insert(index, value);
                    *span = span.to(part.span);
                    continue;
                }
            }
            pieces.push(Piece::Plain(part));
        }
    }

    /// An assignment that the source makes. The type of a state variable is left to the invariant.
    pub(super) fn assign_variable(&mut self, variable: VarId, value: Expr, span: Span) -> Stmt {
        let is_state = self.role(variable) == Role::State;
        let name = &self.variables[variable.index()].name;
        if is_state && self.body.is_query {
            let error = Diagnostic::error("query-writes", span, "a query cannot change the state");
            self.report.add(error.with_hint("declare it as an `operation`"));
        } else if let Some(&chosen) = self.body.flow.ensured.get(&variable) {
            let message = format!("`{name}` is assigned after an `ensures` that changes it");
            let error = Diagnostic::error("late-assignment", span, message)
                .with_label(chosen, "this gives it a value")
                .with_hint("put the `ensures` after the assignment, where it checks the value");
            self.report.add(error);
        }
        self.body.flow.assigned.insert(variable, span);
        self.body.flow.set.insert(variable);
        let set = self.sets.get(&variable).copied().filter(|_| !is_state);
        let check = build::assertion(self.fits(&value, set));
        let write = self.write(variable, value, span);
        match check.kind {
            StmtKind::Skip => write,
            _ if self.body.interacts => build::in_order([check, write], span),
            _ => build::at_once(vec![write, check], span),
        }
    }

    pub(super) fn write(&mut self, variable: VarId, value: Expr, span: Span) -> Stmt {
        let assignment = build::set_to(variable, value, span);
        match self.role(variable) {
            Role::Result if self.body.scenario.is_some() => assignment,
            Role::State | Role::Result => {
                self.marked(MarkKind::Write(variable), span, |_| assignment)
            }
            _ => assignment,
        }
    }

    fn with_entry(
        &mut self,
        function: &'a syntax::Expr,
        key: &'a syntax::Expr,
        value: Expr,
        span: Span,
    ) -> Expr {
        let (function, key) = (self.expr(function), self.expr(key));
        if build::form(&function.ty) == Some(Form::Sequence) {
            return self.share_both(function, build::plus(key, 1), |this, sequence, place| {
                let is_there = build::member(place.clone(), build::domain(sequence.clone()));
                let changed = build::with_entry(sequence, place, value);
                this.provided(is_there, changed, Fault::IndexOutOfRange, span)
            });
        }
        let ty = function.ty.clone();
        let entry = Expr { span, ..build::pair(key, value) };
        let entries = Expr::op(Op::SetOf, vec![entry], ty.clone(), span);
        Expr::op(Op::Override, vec![function, entries], ty, span)
    }

    fn with_fields(
        &mut self,
        record: &'a syntax::Expr,
        mut values: BTreeMap<usize, Expr>,
        span: Span,
    ) -> Option<Expr> {
        let ty = self.type_of(record);
        let Type::Record(fields) = &ty else { return None };
        let fields = fields.iter().enumerate().map(|(index, (_, ty))| {
            values.remove(&index).unwrap_or_else(|| {
                let kept = ExprKind::Field(Box::new(self.expr(record)), index);
                Expr { kind: kept, ty: ty.clone(), span: record.span }
            })
        });
        Some(Expr { kind: ExprKind::Record(fields.collect()), ty, span })
    }
}
