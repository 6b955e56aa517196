//! The typed tree as compact text. A bound variable is written with its id.

use reqwright_model::{Expr, ExprKind, Model, Role, Stmt, StmtKind, VarId};

fn variable(model: &Model, id: VarId) -> String {
    match model[id].role {
        Role::Bound => format!("{}#{}", model[id].name, id.0),
        _ => model[id].name.clone(),
    }
}

fn list(items: impl IntoIterator<Item = String>, separator: &str) -> String {
    items.into_iter().collect::<Vec<_>>().join(separator)
}

fn variables(model: &Model, ids: &[VarId]) -> String {
    list(ids.iter().map(|&id| variable(model, id)), " ")
}

pub fn expr(model: &Model, whole: &Expr) -> String {
    let head = match &whole.kind {
        ExprKind::Literal(value) => return model.show(value, &whole.ty),
        ExprKind::Var(id) => return variable(model, *id),
        ExprKind::Field(record, index) => return format!("{}.{index}", expr(model, record)),
        ExprKind::Op(op, _) => format!("{op:?}"),
        ExprKind::Record(_) => "Record".to_owned(),
        ExprKind::Records(_) => "Records".to_owned(),
        ExprKind::Bind(binder, bound) => {
            format!("{binder:?}[{}]", variables(model, &bound.variables))
        }
    };
    format!("{head}({})", list(whole.children().iter().map(|child| expr(model, child)), ", "))
}

/// Leaves out the marks.
pub fn stmt(model: &Model, whole: &Stmt) -> String {
    let expressions = list(whole.expressions().iter().map(|e| expr(model, e)), ", ");
    let parts = |separator| list(whole.children().iter().map(|s| stmt(model, s)), separator);
    match &whole.kind {
        StmtKind::Skip => "skip".to_owned(),
        StmtKind::Assign(target, _) => format!("{} := {expressions}", variable(model, *target)),
        StmtKind::Parallel(_) => parts(" || "),
        StmtKind::Sequence(_) | StmtKind::Marked(..) => parts("; "),
        StmtKind::If { .. } => format!("if {expressions} then {}", parts(" else ")),
        StmtKind::Any { variables: ids, .. } => {
            format!("any {} where {expressions} then {}", variables(model, ids), parts(""))
        }
        other => format!("{other:?}"),
    }
}
