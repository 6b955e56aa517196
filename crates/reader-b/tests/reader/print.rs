//! The syntax tree on one line.

use reqwright_model::syntax::{Claim, Expr, ExprKind, Name, Operation, Stmt, StmtKind};
use reqwright_model::{Op, RelationKind, SequenceKind};

pub fn join<T>(items: &[T], separator: &str, print: impl Fn(&T) -> String) -> String {
    items.iter().map(print).collect::<Vec<_>>().join(separator)
}

pub fn names(names: &[Name]) -> String {
    join(names, ",", |name| name.text.clone())
}

pub fn claims(claims: &[Claim]) -> String {
    join(claims, "; ", |claim| match claim.tags.as_slice() {
        [] => expr(&claim.predicate),
        tags => format!("@{}({})", names(tags), expr(&claim.predicate)),
    })
}

pub fn operation(operation: &Operation) -> String {
    let guard = operation.guard.as_ref().map(|guard| format!(" when {}", expr(guard)));
    format!("{}{}: {}", operation.name.text, guard.unwrap_or_default(), stmt(&operation.body))
}

fn op(op: &Op) -> String {
    let flags = |flags: &[(bool, char)]| -> String {
        flags.iter().filter_map(|&(is_set, letter)| is_set.then_some(letter)).collect()
    };
    match *op {
        Op::Relations(RelationKind { functional, total, injective, surjective }) => {
            let kind = [(functional, 'f'), (total, 't'), (injective, 'i'), (surjective, 's')];
            format!("Relations<{}>", flags(&kind))
        }
        Op::Sequences(SequenceKind { non_empty, injective, surjective }) => {
            format!(
                "Sequences<{}>",
                flags(&[(non_empty, '1'), (injective, 'i'), (surjective, 's')])
            )
        }
        _ => format!("{op:?}"),
    }
}

pub fn expr(whole: &Expr) -> String {
    let fields = |fields: &[(Name, Expr)]| {
        join(fields, ", ", |(name, value)| format!("{}: {}", name.text, expr(value)))
    };
    match &whole.kind {
        ExprKind::Invalid => "?".into(),
        ExprKind::Bool(value) => value.to_string(),
        ExprKind::Int(value) => value.to_string(),
        ExprKind::String(value) => format!("{value:?}"),
        ExprKind::Name(name) => name.clone(),
        ExprKind::Old(name) => format!("Old({name})"),
        ExprKind::All(primitive) => format!("{primitive:?}"),
        ExprKind::Op(name, operands) => format!("{}({})", op(name), join(operands, ", ", expr)),
        ExprKind::Overloaded(ops, operands) => {
            format!("{}({})", join(ops, "|", op), join(operands, ", ", expr))
        }
        ExprKind::Record(items) => format!("Record({})", fields(items)),
        ExprKind::Records(items) => format!("Records({})", fields(items)),
        ExprKind::Field(record, field) => format!("{}'{}", expr(record), field.text),
        ExprKind::Bind { binder, variables, condition, body } => {
            format!("{binder:?}[{}]({}, {})", names(variables), expr(condition), expr(body))
        }
        other => panic!("B has no {other:?}"),
    }
}

pub fn stmt(whole: &Stmt) -> String {
    match &whole.kind {
        StmtKind::Invalid => "?".into(),
        StmtKind::Skip => "skip".into(),
        StmtKind::Assign { target, value } => format!("{} := {}", expr(target), expr(value)),
        StmtKind::AssignMember { target, set } => format!("{} :: {}", expr(target), expr(set)),
        StmtKind::Become { targets, predicate } => {
            format!("Become[{}]({})", names(targets), expr(predicate))
        }
        StmtKind::Parallel(parts) => format!("Parallel({})", join(parts, ", ", stmt)),
        StmtKind::Sequence(parts) => format!("Sequence({})", join(parts, ", ", stmt)),
        StmtKind::Choice(parts) => format!("Choice({})", join(parts, ", ", stmt)),
        StmtKind::If { condition, then, otherwise } => {
            let otherwise = otherwise.as_ref().map(|otherwise| format!(", {}", stmt(otherwise)));
            format!("If({}, {}{})", expr(condition), stmt(then), otherwise.unwrap_or_default())
        }
        StmtKind::Any { variables, condition, body } => {
            format!("Any[{}]({}, {})", names(variables), expr(condition), stmt(body))
        }
        StmtKind::Assert { condition, body } => {
            format!("Assert({}, {})", expr(condition), stmt(body))
        }
        StmtKind::Local { variables, body } => {
            format!("Local[{}]({})", names(variables), stmt(body))
        }
        StmtKind::While { condition, body, invariant, variant } => {
            let proof: String =
                invariant.iter().chain(variant).map(|part| ", ".to_owned() + &expr(part)).collect();
            format!("While({}, {}{proof})", expr(condition), stmt(body))
        }
        StmtKind::Tagged { tags, body } => format!("@{}({})", names(tags), stmt(body)),
        other => panic!("B has no {other:?}"),
    }
}
