//! The types of expressions.

use std::collections::BTreeMap;

use super::Inference;
use super::deferred::Question;
use super::mismatch::Typed;
use super::scope::Symbol;
use super::signature::Signature;
use super::unify::{Term, Ty};
use crate::syntax::{Expr, ExprKind, Name, Primitive};
use crate::{Binder, Diagnostic, Op, Role, Span};

impl<'a> Inference<'a, '_> {
    pub(super) fn predicate(&mut self, expr: &'a Expr) {
        self.expr_of_type(expr, Ty::BOOL);
    }

    pub(super) fn expr_of_type(&mut self, expr: &'a Expr, expected: Ty) {
        let found = self.expr(expr);
        self.expect(expected, found, None);
    }

    pub(super) fn expr(&mut self, expr: &'a Expr) -> Typed {
        let ty = self.infer(expr).unwrap_or_else(|| self.facts.types.unknown());
        self.facts.type_of.insert(expr, ty);
        self.revisit_deferred();
        Typed { ty, span: expr.span }
    }

    /// `None` after an error.
    fn infer(&mut self, expr: &'a Expr) -> Option<Ty> {
        match &expr.kind {
            ExprKind::Invalid => {
                self.report.failed = true;
                None
            }
            ExprKind::Bool(_) => Some(Ty::BOOL),
            ExprKind::Int(_) => Some(Ty::INT),
            ExprKind::String(_) => Some(Ty::STRING),
            ExprKind::Name(name) => self.look_up(name, expr.span).map(|s| self.refer(expr, s)),
            ExprKind::Old(name) => self.old_value(name, expr.span).map(|s| self.refer(expr, s)),
            ExprKind::All(primitive) => Some(self.facts.types.set(match primitive {
                Primitive::Bool => Ty::BOOL,
                Primitive::Int => Ty::INT,
                Primitive::String => Ty::STRING,
                _ => unimplemented!(),
            })),

            ExprKind::Op(op, operands) => self.operator(expr, &[*op], operands),
            ExprKind::Overloaded(ops, operands) => self.operator(expr, ops, operands),
            ExprKind::Record(fields) => self.record(fields, |this, value| this.expr(value).ty),
            ExprKind::Records(fields) => {
                let record = self.record(fields, |this, set| this.element_of(set))?;
                Some(self.facts.types.set(record))
            }
            ExprKind::Field(record, field) => {
                let record = self.expr(record);
                Some(self.ask(expr, Question::Field { record, field }))
            }
            ExprKind::Bind { binder, variables, condition, body } => {
                Some(self.scoped(|this| this.binding(*binder, variables, condition, body)))
            }
            _ => unimplemented!(),
        }
    }

    fn refer(&mut self, expr: &'a Expr, symbol: Symbol) -> Ty {
        self.facts.meaning_of.insert(expr, symbol.meaning);
        symbol.ty
    }

    fn old_value(&mut self, name: &str, span: Span) -> Option<Symbol> {
        if let Some(&symbol) = self.old_values.get(name) {
            return symbol;
        }
        let message = format!("`{name}` has no old value here");
        let hint = format!(
            "an old value belongs in a predicate that gives `{name}` its new one; \
             elsewhere, write plain `{name}`"
        );
        self.report.add(Diagnostic::error("misplaced-old-value", span, message).with_hint(hint));
        None
    }

    /// The type of the set's elements.
    fn element_of(&mut self, set: &'a Expr) -> Ty {
        let found = self.expr(set);
        let element = self.facts.types.unknown();
        let expected = self.facts.types.set(element);
        self.expect(expected, found, None);
        element
    }

    fn operator(&mut self, expr: &'a Expr, ops: &[Op], operands: &'a [Expr]) -> Option<Ty> {
        if let [op @ (Op::And | Op::Or)] = ops {
            // Each part types the next, and each may have a fault of its own.
            operands.iter().for_each(|operand| self.predicate(operand));
            self.facts.op_of.insert(expr, *op);
            return Some(Ty::BOOL);
        }
        let operands = operands.iter().map(|operand| self.expr(operand)).collect();
        self.choose_signature(expr, ops, operands)
    }

    fn choose_signature(&mut self, expr: &'a Expr, ops: &[Op], operands: Vec<Typed>) -> Option<Ty> {
        let count = operands.len();
        let signatures: Vec<_> = ops.iter().flat_map(|&op| Signature::all(op, count)).collect();
        match signatures[..] {
            [] => {
                let message = format!("this operator does not take {count} operands");
                self.report.add(Diagnostic::error("operand-count", expr.span, message));
                None
            }
            [only] => self.apply(expr, only, &operands),
            _ => Some(self.ask(expr, Question::Overload { signatures, operands })),
        }
    }

    /// The result's type; `None` after reporting the first operand that does not fit.
    pub(super) fn apply(
        &mut self,
        expr: &'a Expr,
        signature: Signature,
        operands: &[Typed],
    ) -> Option<Ty> {
        self.facts.op_of.insert(expr, signature.op);
        let instance = signature.instantiate(operands.len(), &mut self.facts.types);
        let mut pairs: Vec<_> = instance.operands.into_iter().zip(operands).collect();
        if signature.op == Op::Member {
            // People take the set as given, and the member as the slip.
            pairs.reverse();
        }
        let mut previous = None;
        for (expected, &found) in pairs {
            let fixed = [Ty::BOOL, Ty::INT, Ty::STRING].contains(&expected);
            if !self.expect(expected, found, previous.filter(|_| !fixed)) {
                return None;
            }
            previous = Some(found);
        }
        Some(instance.result)
    }

    fn record(
        &mut self,
        fields: &'a [(Name, Expr)],
        field_type: impl Fn(&mut Self, &'a Expr) -> Ty,
    ) -> Option<Ty> {
        let mut sorted = BTreeMap::new();
        for (name, value) in fields {
            let ty = field_type(self, value);
            if let Some((_, first)) = sorted.insert(&name.text, (ty, name.span)) {
                self.report.duplicate(name, first);
            }
        }
        let distinct = sorted.len() == fields.len();
        let sorted = sorted.into_iter().map(|(name, (ty, _))| (name.clone(), ty)).collect();
        distinct.then(|| self.facts.types.add(Term::Record(sorted)))
    }

    fn binding(
        &mut self,
        binder: Binder,
        variables: &'a [Name],
        condition: &'a Expr,
        body: &'a Expr,
    ) -> Ty {
        self.declare_all(variables, Role::Bound);
        self.predicate(condition);
        let body = self.expr(body);
        let ty = match binder {
            Binder::Let => return body.ty,
            Binder::Collect => return self.facts.types.set(body.ty),
            Binder::ForAll | Binder::Exists => Ty::BOOL,
            Binder::Sum | Binder::Product => Ty::INT,
        };
        self.expect(ty, body, None);
        ty
    }
}
