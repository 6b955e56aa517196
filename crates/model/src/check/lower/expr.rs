//! Typed expressions from untyped ones.

use super::Lowering;
use crate::check::infer::Meaning;
use crate::syntax::{self, ExprKind as Syntax, Name};
use crate::{Binding, Expr, ExprKind, Op, Span, Type, Value, VarId};

impl<'a> Lowering<'a, '_> {
    pub(super) fn expr(&mut self, expr: &'a syntax::Expr) -> Expr {
        match self.expr_kind(expr) {
            Some(kind) => Expr { kind, ty: self.type_of(expr), span: expr.span },
            None => Expr::truth(expr.span),
        }
    }

    pub(super) fn type_of(&mut self, expr: &'a syntax::Expr) -> Type {
        let ty = self.facts.type_of.get(expr);
        ty.map_or(Type::Bool, |ty| self.resolver.resolve(&self.facts.types, ty))
    }

    pub(super) fn read(&self, variable: VarId, span: Span) -> Expr {
        let ty = self.variables[variable.index()].ty.clone();
        Expr { kind: ExprKind::Var(variable), ty, span }
    }

    /// The variable that the expression names, if it is such a name.
    pub(super) fn variable(&self, name: &'a syntax::Expr) -> Option<VarId> {
        match self.facts.meaning_of.get(name)? {
            Meaning::Variable(id) => self.variable_ids.get(&id).copied(),
            Meaning::Carrier | Meaning::Member(..) => None,
        }
    }

    pub(super) fn field_index(&mut self, record: &'a syntax::Expr, field: &Name) -> Option<usize> {
        let Type::Record(fields) = self.type_of(record) else { return None };
        fields.binary_search_by(|(name, _)| name.cmp(&field.text)).ok()
    }

    fn expr_kind(&mut self, expr: &'a syntax::Expr) -> Option<ExprKind> {
        let universe = ExprKind::Op(Op::Universe, Vec::new());
        Some(match &expr.kind {
            Syntax::Invalid => return None,
            Syntax::Bool(truth) => ExprKind::Literal(Value::Bool(*truth)),
            Syntax::Int(number) => ExprKind::Literal(Value::Int(number.clone())),
            Syntax::String(text) => ExprKind::Literal(Value::String(text.clone())),
            Syntax::Name(_) | Syntax::Old(_) => match self.facts.meaning_of.get(expr)? {
                Meaning::Carrier => universe,
                Meaning::Member(carrier, index) => ExprKind::Literal(Value::Member(carrier, index)),
                Meaning::Variable(_) => ExprKind::Var(self.variable(expr)?),
            },
            Syntax::All(_) => universe,
            Syntax::Op(_, operands) | Syntax::Overloaded(_, operands) => {
                let op = self.facts.op_of.get(expr)?;
                ExprKind::Op(op, operands.iter().map(|operand| self.expr(operand)).collect())
            }
            Syntax::Record(fields) => ExprKind::Record(self.fields(fields)),
            Syntax::Records(fields) => ExprKind::Records(self.fields(fields)),
            Syntax::Field(record, field) => {
                let index = self.field_index(record, field)?;
                ExprKind::Field(Box::new(self.expr(record)), index)
            }
            Syntax::Bind { binder, variables, condition, body } => {
                let variables = self.declare_all(variables);
                let (condition, body) = (self.expr(condition), self.expr(body));
                ExprKind::Bind(*binder, Box::new(Binding { variables, condition, body }))
            }
            _ => unimplemented!(),
        })
    }

    fn fields(&mut self, fields: &'a [(Name, syntax::Expr)]) -> Vec<Expr> {
        let mut sorted: Vec<_> = fields.iter().collect();
        sorted.sort_by_key(|(name, _)| &name.text);
        sorted.into_iter().map(|(_, value)| self.expr(value)).collect()
    }
}
