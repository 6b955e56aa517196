//! Typed models put together by hand, for what B cannot say.

use std::sync::{Arc, LazyLock};

use reqwright_model::{
    Binder, Binding, CarrierId, Expr, ExprKind, Mark, MarkId, MarkKind, Model, Op, Operation, Role,
    Span, Stmt, StmtKind, Type, Union, Value, VarId, Variable, Variant,
};

static SPAN: LazyLock<Span> = LazyLock::new(|| crate::model("MACHINE M END").span);
/// It has three members.
pub const COLOUR: Type = Type::Carrier(CarrierId(0));

fn numbered(types: Vec<Type>) -> Vec<(String, Type)> {
    types.into_iter().enumerate().map(|(at, ty)| (at.to_string(), ty)).collect()
}

pub fn tuple(fields: Vec<Type>) -> Type {
    Type::Record(numbered(fields).into())
}

/// Its variants are `V0`, `V1` and so on.
pub fn union(variants: Vec<Vec<Type>>) -> Type {
    let variant = |(at, fields)| Variant { name: format!("V{at}"), fields: numbered(fields) };
    let variants = variants.into_iter().enumerate().map(variant).collect();
    Type::Union(Arc::new(Union { name: "U".into(), variants }))
}

pub fn sequence(item: Type) -> Type {
    Type::set(Type::pair(Type::Int, item))
}

pub fn expr(kind: ExprKind, ty: &Type) -> Expr {
    Expr { kind, ty: ty.clone(), span: *SPAN }
}

pub fn op(op: Op, operands: impl Into<Vec<Expr>>, ty: &Type) -> Expr {
    expr(ExprKind::Op(op, operands.into()), ty)
}

pub fn predicate(operator: Op, operands: impl Into<Vec<Expr>>) -> Expr {
    op(operator, operands, &Type::Bool)
}

pub fn int(number: i64) -> Expr {
    expr(ExprKind::Literal(Value::int(number)), &Type::Int)
}

pub fn interval(low: i64, high: i64) -> Expr {
    op(Op::Interval, [int(low), int(high)], &Type::set(Type::Int))
}

pub fn universe(ty: &Type) -> Expr {
    op(Op::Universe, [], &Type::set(ty.clone()))
}

pub fn field(record: &Expr, index: usize) -> Expr {
    let Type::Record(fields) = &record.ty else { panic!("it is not a record") };
    expr(ExprKind::Field(Box::new(record.clone()), index), &fields[index].1)
}

pub fn payload(value: &Expr, variant: usize, index: usize) -> Expr {
    let Type::Union(union) = &value.ty else { panic!("it is not a union") };
    let ty = &union.variants[variant].fields[index].1;
    op(Op::Payload(variant as u32, index as u32), [value.clone()], ty)
}

pub fn bind(binder: Binder, variable: &Expr, condition: Expr, body: Expr, ty: &Type) -> Expr {
    let binding = Binding { variables: vec![id(variable)], condition, body };
    expr(ExprKind::Bind(binder, Box::new(binding)), ty)
}

pub fn id(variable: &Expr) -> VarId {
    variable.as_var().expect("it is a variable")
}

pub fn stmt(kind: StmtKind) -> Stmt {
    Stmt { kind, span: *SPAN }
}

pub fn assign(variable: &Expr, value: Expr) -> Stmt {
    stmt(StmtKind::Assign(id(variable), value))
}

pub fn any(variable: &Expr, condition: Expr, body: Stmt) -> Stmt {
    stmt(StmtKind::Any { variables: vec![id(variable)], condition, body: Box::new(body) })
}

pub fn required(choice: Stmt) -> Stmt {
    stmt(StmtKind::Required(Box::new(choice)))
}

pub fn local(variable: &Expr, parts: Vec<Stmt>) -> Stmt {
    let body = Box::new(stmt(StmtKind::Sequence(parts)));
    stmt(StmtKind::Local { variables: vec![id(variable)], body })
}

pub struct Builder {
    pub model: Model,
    template: Operation,
}

impl Builder {
    pub fn new() -> Builder {
        let mut model = crate::model("MACHINE M SETS C = {c0, c1, c2} OPERATIONS op = skip END");
        model.marks.iter_mut().for_each(|mark| mark.operation = None);
        Builder { template: model.operations.remove(0), model }
    }

    pub fn variable(&mut self, role: Role, ty: &Type) -> Expr {
        let index = self.model.variables.len();
        let name = format!("v{index}");
        self.model.variables.push(Variable { name, span: *SPAN, ty: ty.clone(), role });
        expr(ExprKind::Var(VarId(index as u32)), ty)
    }

    pub fn marked(&mut self, kind: MarkKind, body: Stmt) -> Stmt {
        let mark = MarkId(self.model.marks.len() as u32);
        let (operation, scenario, parent) = (None, None, None);
        self.model.marks.push(Mark { kind, span: *SPAN, operation, scenario, parent });
        stmt(StmtKind::Marked(mark, Box::new(body)))
    }

    pub fn operation(&mut self, parameters: &[Expr], guard: Expr, results: &[Expr], body: Stmt) {
        let writes = body.writes().into_iter().filter(|&id| self.model[id].role == Role::State);
        let operation = Operation {
            name: format!("op{}", self.model.operations.len()),
            parameters: parameters.iter().map(id).collect(),
            results: results.iter().map(id).collect(),
            writes: writes.collect(),
            guard,
            body,
            ..self.template.clone()
        };
        self.model.operations.push(operation);
    }
}
