//! Typed expressions from untyped ones.

use super::{Lowering, build, number, sets};
use crate::check::infer::Meaning;
use crate::syntax::{self, ExprKind as Syntax, Fault, Name, Primitive};
use crate::{Binding, Expr, ExprKind, Op, Span, Type, Value, VarId};

impl<'a> Lowering<'a, '_> {
    pub(super) fn expr(&mut self, expr: &'a syntax::Expr) -> Expr {
        let (ty, span) = (self.type_of(expr), expr.span);
        self.growth.copied += usize::from(self.growth.outermost_use.is_some());
        self.growth.depth += 1;
        let kind = self.expr_kind(expr, &ty);
        self.growth.depth -= 1;
        let Some(kind) = kind else { return Expr::truth(span) };
        let lowered = Expr { kind, ty, span };
        match self.facts.widened_to.get(expr) {
            Some(wider) => number::widen(lowered, &self.resolver.resolve(&self.facts.types, wider)),
            None => lowered,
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
        match (&name.kind, self.facts.meaning_of.get(name)) {
            (Syntax::Now, _) => self.clock,
            (_, Some(Meaning::Variable(id))) => self.variable_ids.get(&id).copied(),
            _ => None,
        }
    }

    pub(super) fn field_index(&mut self, record: &'a syntax::Expr, field: &Name) -> Option<usize> {
        build::fields(&self.type_of(record)).iter().position(|(name, _)| *name == field.text)
    }

    fn expr_kind(&mut self, expr: &'a syntax::Expr, ty: &Type) -> Option<ExprKind> {
        let span = expr.span;
        Some(match &expr.kind {
            Syntax::Invalid => return None,
            Syntax::Bool(truth) => ExprKind::Literal(Value::Bool(*truth)),
            Syntax::Int(number) | Syntax::Decimal(number, _) | Syntax::Duration(number) => {
                ExprKind::Literal(Value::Int(number.clone()))
            }
            Syntax::String(text) => ExprKind::Literal(Value::String(text.clone())),
            Syntax::Now => self.now(span).kind,
            Syntax::Undefined => self.undefined(Fault::NoArm, ty.clone(), span).kind,
            Syntax::Name(_) | Syntax::Old(_) => self.meaning(expr, &[], ty)?,
            Syntax::Call(_, arguments) | Syntax::Member(_, arguments) => {
                self.meaning(expr, arguments, ty)?
            }
            Syntax::All(Primitive::Char) | Syntax::Where { .. } => {
                self.such_that(build::element(ty), span, |this, value| this.contains(value, expr))
                    .kind
            }
            Syntax::All(_) => ExprKind::Op(Op::Universe, Vec::new()),
            Syntax::Type(_, parts) => sets::formed(build::element(ty), self.all(parts), span).kind,
            Syntax::Op(_, operands) | Syntax::Overloaded(_, operands) => {
                ExprKind::Op(self.facts.op_of.get(expr)?, self.all(operands))
            }
            Syntax::Builtin(builtin, operands) => {
                self.builtin(*builtin, operands, ty.clone(), span)?.kind
            }
            Syntax::Record(fields) => ExprKind::Record(self.fields(fields)),
            Syntax::Records(fields) => ExprKind::Records(self.fields(fields)),
            Syntax::Construct { base: None, fields, .. } => ExprKind::Record(self.fields(fields)),
            Syntax::Construct { base: Some(base), fields, .. } => {
                self.changed_copy(base, fields).kind
            }
            Syntax::Field(record, field) => {
                let index = self.field_index(record, field)?;
                match self.expr(record) {
                    // The name stands for parts that are known to be defined.
                    Expr { kind: ExprKind::Record(mut parts), .. } if is_name(record) => {
                        parts.swap_remove(index).kind
                    }
                    record => ExprKind::Field(Box::new(record), index),
                }
            }
            Syntax::Bind { binder, variables, condition, body } => {
                let variables = self.declare_all(variables);
                let (condition, body) = (self.expr(condition), self.expr(body));
                ExprKind::Bind(*binder, Box::new(Binding { variables, condition, body }))
            }
            Syntax::AtCall(value) => self.at_call(value).kind,
            Syntax::Tupled(value, _) => self.expr(value).kind,
            Syntax::Is(value, ..) => match (self.facts.meaning_of.get(expr)?, self.expr(value)) {
                (Meaning::Variant(index), value) => ExprKind::Op(Op::IsVariant(index), vec![value]),
                (_, value) => {
                    let member = Expr {
                        kind: self.meaning(expr, &[], &value.ty)?,
                        ty: value.ty.clone(),
                        span,
                    };
                    build::equal(value, member).kind
                }
            },
            Syntax::Payload { value, index, .. } => {
                let Meaning::Variant(variant) = self.facts.meaning_of.get(expr)? else {
                    return None;
                };
                ExprKind::Op(Op::Payload(variant, *index as u32), vec![self.expr(value)])
            }
            Syntax::Let { variable, value, body } => {
                let value = self.expr(value);
                self.with_values([(&**variable, value)], |this| this.expr(body)).kind
            }
            Syntax::Over { gather, clauses, body } => {
                self.comprehension(*gather, clauses, body, span)?.kind
            }
        })
    }

    pub(super) fn all(&mut self, exprs: &'a [syntax::Expr]) -> Vec<Expr> {
        exprs.iter().map(|expr| self.expr(expr)).collect()
    }

    /// What a name stands for, applied to these arguments.
    fn meaning(
        &mut self,
        expr: &'a syntax::Expr,
        arguments: &'a [syntax::Expr],
        ty: &Type,
    ) -> Option<ExprKind> {
        Some(match self.facts.meaning_of.get(expr)? {
            Meaning::Carrier => ExprKind::Op(Op::Universe, Vec::new()),
            Meaning::Member(carrier, index) => ExprKind::Literal(Value::Member(carrier, index)),
            Meaning::Variant(index) if arguments.is_empty() => {
                ExprKind::Literal(Value::Variant(index, Vec::new()))
            }
            Meaning::Variant(index) => ExprKind::Op(Op::Variant(index), self.all(arguments)),
            Meaning::Variable(id) => match self.values.get(&id).cloned() {
                Some(value) => self.copy(&value).kind,
                None => ExprKind::Var(self.variable(expr)?),
            },
            Meaning::Definition(index) => {
                self.definition(index, arguments, ty.clone(), expr.span).kind
            }
            Meaning::Builtin(builtin) => {
                self.builtin(builtin, arguments, ty.clone(), expr.span)?.kind
            }
        })
    }

    fn fields(&mut self, fields: &'a [(Name, syntax::Expr)]) -> Vec<Expr> {
        let mut sorted: Vec<_> = fields.iter().collect();
        sorted.sort_by_key(|(name, _)| &name.text);
        sorted.into_iter().map(|(_, value)| self.expr(value)).collect()
    }

    fn changed_copy(
        &mut self,
        base: &'a syntax::Expr,
        changes: &'a [(Name, syntax::Expr)],
    ) -> Expr {
        let base = self.expr(base);
        self.share(base, |this, base| {
            let field = |(index, (name, _)): (usize, &(String, Type))| match changes
                .iter()
                .find(|it| it.0.text == *name)
            {
                Some((_, value)) => this.expr(value),
                None => build::field(base.clone(), index),
            };
            let fields = build::fields(&base.ty).iter().enumerate().map(field).collect();
            build::record(fields, base.ty.clone(), base.span)
        })
    }
}

fn is_name(expr: &syntax::Expr) -> bool {
    match &expr.kind {
        Syntax::Tupled(value, _) => is_name(value),
        other => matches!(other, Syntax::Name(_)),
    }
}
