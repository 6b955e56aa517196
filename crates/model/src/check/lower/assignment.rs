//! Reduces each kind of assignment to assignments of whole variables.

use std::collections::{BTreeMap, HashMap};

use super::Lowering;
use crate::check::target::{self, Part};
use crate::syntax::{self, Name};
use crate::{Expr, ExprKind, MarkKind, Op, Role, Span, Stmt, StmtKind, Type, VarId};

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
            return Some(self.write(variable, value, span));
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
        let body = Box::new(Stmt { kind: together(writes), span });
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
        together(pieces.into_iter().map(lower).collect())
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

    fn write(&mut self, variable: VarId, value: Expr, span: Span) -> Stmt {
        let assignment = Stmt { kind: StmtKind::Assign(variable, value), span };
        match self.role(variable) {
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
        let ty = function.ty.clone();
        let pair_type = Type::pair(key.ty.clone(), value.ty.clone());
        let entry = Expr::op(Op::Pair, vec![key, value], pair_type, span);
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

fn together(parts: Vec<Stmt>) -> StmtKind {
    match <[Stmt; 1]>::try_from(parts) {
        Ok([only]) => only.kind,
        Err(parts) => StmtKind::Parallel(parts),
    }
}
