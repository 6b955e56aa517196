//! Small pieces of the typed tree. Each takes its type and its span from its operands.

use std::sync::Arc;

use crate::{
    Binder, Binding, Expr, ExprKind, Form, Integer, Op, Span, Stmt, StmtKind, Type, Value, VarId,
};

pub fn literal(value: Value, ty: Type, span: Span) -> Expr {
    Expr { kind: ExprKind::Literal(value), ty, span }
}

pub fn int(number: impl Into<Integer>, span: Span) -> Expr {
    literal(Value::int(number), Type::Int, span)
}

pub fn boolean(truth: bool, span: Span) -> Expr {
    literal(Value::Bool(truth), Type::Bool, span)
}

pub fn blank(ty: Type, span: Span) -> Expr {
    literal(Value::blank(&ty), ty, span)
}

pub fn as_int(expr: &Expr) -> Option<&Integer> {
    match &expr.kind {
        ExprKind::Literal(Value::Int(number)) => Some(number),
        _ => None,
    }
}

pub fn op<const N: usize>(op: Op, operands: [Expr; N], ty: Type) -> Expr {
    let span = operands.iter().map(|operand| operand.span).reduce(Span::to).unwrap_or_default();
    Expr::op(op, operands.into(), ty, span)
}

pub fn test<const N: usize>(operator: Op, operands: [Expr; N]) -> Expr {
    op(operator, operands, Type::Bool)
}

/// An operator whose result has the type of its first operand.
pub fn like<const N: usize>(operator: Op, operands: [Expr; N]) -> Expr {
    let ty = operands[0].ty.clone();
    op(operator, operands, ty)
}

/// Works out sums and products of literals, so that constant bounds stay literals.
pub fn arithmetic(operator: Op, left: Expr, right: Expr, ty: Type) -> Expr {
    let number = match (operator, as_int(&left).zip(as_int(&right))) {
        (Op::Add, Some((a, b))) => a + b,
        (Op::Subtract, Some((a, b))) => a - b,
        (Op::Multiply, Some((a, b))) if i64::try_from(a).and(i64::try_from(b)).is_ok() => a * b,
        _ => return op(operator, [left, right], ty),
    };
    literal(Value::Int(number), ty, left.span.to(right.span))
}

pub fn plus(left: Expr, number: i32) -> Expr {
    let (number, ty) = (int(number, left.span), left.ty.clone());
    arithmetic(Op::Add, left, number, ty)
}

/// A flat conjunction.
pub fn all(parts: impl IntoIterator<Item = Expr>, span: Span) -> Expr {
    let flatten = |part: Expr| part.conjuncts().into_iter().cloned().collect::<Vec<_>>();
    match <[Expr; 1]>::try_from(parts.into_iter().flat_map(flatten).collect::<Vec<_>>()) {
        Ok([only]) => only,
        Err(parts) if parts.is_empty() => Expr::truth(span),
        Err(parts) => Expr::predicate(Op::And, parts, span),
    }
}

pub fn not(predicate: Expr) -> Expr {
    test(Op::Not, [predicate])
}

pub fn equal(left: Expr, right: Expr) -> Expr {
    test(Op::Equal, [left, right])
}

pub fn member(element: Expr, set: Expr) -> Expr {
    if is_universe(&set) { Expr::truth(set.span) } else { test(Op::Member, [element, set]) }
}

pub fn either(condition: Expr, then: Expr, otherwise: Expr) -> Expr {
    let ty = then.ty.clone();
    op(Op::If, [condition, then, otherwise], ty)
}

pub fn bind(binder: Binder, variables: Vec<VarId>, condition: Expr, body: Expr) -> Expr {
    let ty = if binder == Binder::Collect { Type::set(body.ty.clone()) } else { body.ty.clone() };
    let span = condition.span.to(body.span);
    Expr {
        kind: ExprKind::Bind(binder, Box::new(Binding { variables, condition, body })),
        ty,
        span,
    }
}

pub fn universe(element: Type, span: Span) -> Expr {
    Expr::op(Op::Universe, Vec::new(), Type::set(element), span)
}

pub fn is_universe(set: &Expr) -> bool {
    matches!(set.as_op(), Some((Op::Universe, _)))
}

pub fn singleton(element: Expr) -> Expr {
    let ty = Type::set(element.ty.clone());
    op(Op::SetOf, [element], ty)
}

pub fn pair(left: Expr, right: Expr) -> Expr {
    let ty = Type::pair(left.ty.clone(), right.ty.clone());
    op(Op::Pair, [left, right], ty)
}

pub fn left(pair: Expr) -> Expr {
    let ty = sides(&pair.ty).0;
    op(Op::Left, [pair], ty)
}

pub fn right(pair: Expr) -> Expr {
    let ty = sides(&pair.ty).1;
    op(Op::Right, [pair], ty)
}

pub fn record(fields: Vec<Expr>, ty: Type, span: Span) -> Expr {
    Expr { kind: ExprKind::Record(fields), ty, span }
}

pub fn field(record: Expr, index: usize) -> Expr {
    let (ty, span) = (fields(&record.ty)[index].1.clone(), record.span);
    Expr { kind: ExprKind::Field(Box::new(record), index), ty, span }
}

pub fn domain(relation: Expr) -> Expr {
    let ty = Type::set(entry(&relation.ty).0);
    op(Op::Domain, [relation], ty)
}

pub fn range(relation: Expr) -> Expr {
    let ty = Type::set(entry(&relation.ty).1);
    op(Op::Range, [relation], ty)
}

pub fn apply(function: Expr, key: Expr) -> Expr {
    let ty = entry(&function.ty).1;
    op(Op::Apply, [function, key], ty)
}

pub fn with_entry(function: Expr, key: Expr, value: Expr) -> Expr {
    like(Op::Override, [function, singleton(pair(key, value))])
}

pub fn without_keys(function: Expr, keys: Expr) -> Expr {
    let ty = function.ty.clone();
    op(Op::DropDomain, [keys, function], ty)
}

/// A set's elements in rising order.
pub fn listed(set: Expr) -> Expr {
    let ty = sequence_of(element(&set.ty));
    op(Op::Items, [set], ty)
}

pub fn len(collection: Expr) -> Expr {
    let is_listed = collection.ty == Type::String || form(&collection.ty) == Some(Form::Sequence);
    op(if is_listed { Op::Size } else { Op::Card }, [collection], Type::Int)
}

pub fn is_empty(collection: Expr) -> Expr {
    let empty = blank(collection.ty.clone(), collection.span);
    equal(collection, empty)
}

/// A string as the sequence of its characters, and anything else as it is.
pub fn spelt_out(value: Expr) -> Expr {
    match value.ty {
        Type::String => op(Op::Characters, [value], sequence_of(Type::String)),
        _ => value,
    }
}

pub fn sequence_of(item: Type) -> Type {
    Type::Set(Arc::new(Type::pair(Type::Int, item)), Form::Sequence)
}

pub fn form(ty: &Type) -> Option<Form> {
    match ty {
        Type::Set(_, form) => Some(*form),
        _ => None,
    }
}

/// This and those below give any type for one of the wrong shape, which only a faulty model has.
pub fn element(set: &Type) -> Type {
    set.element().unwrap_or(set).clone()
}

fn sides(pair: &Type) -> (Type, Type) {
    let (left, right) = pair.sides().unwrap_or((pair, pair));
    (left.clone(), right.clone())
}

/// The types of a relation's keys and values.
pub fn entry(relation: &Type) -> (Type, Type) {
    sides(&element(relation))
}

pub fn fields(record: &Type) -> &[(String, Type)] {
    match record {
        Type::Record(fields) => fields,
        _ => &[],
    }
}

pub fn skip(span: Span) -> Stmt {
    Stmt { kind: StmtKind::Skip, span }
}

pub fn set_to(variable: VarId, value: Expr, span: Span) -> Stmt {
    Stmt { kind: StmtKind::Assign(variable, value), span }
}

/// Leaves out the parts that do nothing, and takes apart those that are sequences.
pub fn in_order(parts: impl IntoIterator<Item = Stmt>, span: Span) -> Stmt {
    let flatten = |part: Stmt| match part.kind {
        StmtKind::Skip => Vec::new(),
        StmtKind::Sequence(parts) => parts,
        _ => vec![part],
    };
    grouped(StmtKind::Sequence, parts.into_iter().flat_map(flatten).collect(), span)
}

pub fn at_once(parts: Vec<Stmt>, span: Span) -> Stmt {
    grouped(StmtKind::Parallel, parts, span)
}

/// A lone part stands for itself.
pub fn grouped(kind: fn(Vec<Stmt>) -> StmtKind, parts: Vec<Stmt>, span: Span) -> Stmt {
    match <[Stmt; 1]>::try_from(parts) {
        Ok([only]) => only,
        Err(parts) if parts.is_empty() => skip(span),
        Err(parts) => Stmt { kind: kind(parts), span },
    }
}

pub fn branch(condition: Expr, then: Stmt, otherwise: Stmt, span: Span) -> Stmt {
    Stmt { kind: StmtKind::If { condition, then: then.into(), otherwise: otherwise.into() }, span }
}

pub fn any(variables: Vec<VarId>, condition: Expr, body: Stmt, span: Span) -> Stmt {
    Stmt { kind: StmtKind::Any { variables, condition, body: body.into() }, span }
}

pub fn required(choice: Stmt) -> Stmt {
    Stmt { span: choice.span, kind: StmtKind::Required(choice.into()) }
}

pub fn assertion(condition: Expr) -> Stmt {
    let span = condition.span;
    if condition.conjuncts().is_empty() {
        return skip(span);
    }
    Stmt { kind: StmtKind::Assert { condition, body: skip(span).into() }, span }
}

pub fn with_locals(variables: Vec<VarId>, body: Stmt) -> Stmt {
    if variables.is_empty() {
        return body;
    }
    Stmt { span: body.span, kind: StmtKind::Local { variables, body: body.into() } }
}
