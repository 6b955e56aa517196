//! The ways in which a simulated system can be wrong.

use std::collections::{BTreeSet, HashMap};

use reqwright_model::{
    ExprKind, MarkId, MarkKind, Model, OperationId, RequirementId, Role, Span, Stmt, StmtKind,
    Value, VarId,
};

use crate::tracing::Tracing;

/// Those that show soonest come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum DeviationKind {
    /// It answers as if it had not refused with this error.
    NoRefusal(u32),
    Omit(OperationId),
    WrongResult(VarId),
    DropWrite(VarId),
    WrongStart(VarId),
    /// It takes the other branch of the decision instead.
    SkipBranch,
    /// The decision whose first outcome the mark is.
    Negate,
    WrongAddress(OperationId),
    WrongArgument(OperationId),
    Repeat(OperationId),
}

impl DeviationKind {
    pub fn name(self) -> &'static str {
        match self {
            DeviationKind::NoRefusal(_) => "no-refusal",
            DeviationKind::Omit(_) => "omit",
            DeviationKind::WrongResult(_) => "wrong-result",
            DeviationKind::DropWrite(_) => "drop-write",
            DeviationKind::WrongStart(_) => "wrong-start",
            DeviationKind::SkipBranch => "skip-branch",
            DeviationKind::Negate => "negate",
            DeviationKind::WrongAddress(_) => "wrong-address",
            DeviationKind::WrongArgument(_) => "wrong-argument",
            DeviationKind::Repeat(_) => "repeat",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Deviation {
    /// Its kind, its operation or scenario, what it concerns, and a count if there are several such.
    /// An edit elsewhere in the model leaves it as it is.
    pub id: String,
    pub kind: DeviationKind,
    /// It happens whenever a step passes this.
    pub mark: MarkId,
    pub span: Span,
    /// Those that are traced to its place.
    pub requirements: Vec<RequirementId>,
}

/// In source order. `sizes` are those of the carriers.
pub fn deviations(model: &Model, sizes: &[u32]) -> Vec<Deviation> {
    let bodies = (model.operations.iter().map(|it| &it.body))
        .chain(model.scenarios.iter().map(|it| &it.body))
        .chain([&model.initialisation]);
    let mut tracing = Tracing::new(model);
    let mut found: Vec<_> =
        bodies.flat_map(Stmt::descendants).flat_map(|part| of(model, part, &mut tracing)).collect();
    found.retain(|deviation| has_other_value(model, deviation.kind, sizes));
    found.sort_by_key(|deviation| (deviation.span.file, deviation.span.start, deviation.mark));
    let mut counts = HashMap::new();
    for deviation in &mut found {
        let count = *counts.entry(deviation.id.clone()).and_modify(|it| *it += 1).or_insert(1);
        if count > 1 {
            deviation.id = format!("{}:{count}", deviation.id);
        }
    }
    found
}

fn has_other_value(model: &Model, kind: DeviationKind, sizes: &[u32]) -> bool {
    let varies = |&id: &VarId| {
        !crate::values::others(&Value::blank(&model[id].ty), &model[id].ty, sizes).is_empty()
    };
    match kind {
        DeviationKind::WrongResult(id) | DeviationKind::WrongStart(id) => varies(&id),
        DeviationKind::WrongAddress(id) => {
            model[id].parameters[..keys(model, id)].iter().any(varies)
        }
        DeviationKind::WrongArgument(id) => {
            model[id].parameters[keys(model, id)..].iter().any(varies)
        }
        _ => true,
    }
}

/// How many of the parameters say which stand-in is meant.
pub(crate) fn keys(model: &Model, operation: OperationId) -> usize {
    model[operation].actor().map_or(0, |actor| model[actor].keys)
}

pub(crate) fn mark_of(statement: &Stmt) -> Option<MarkId> {
    match statement.kind {
        StmtKind::Marked(mark, _) => Some(mark),
        _ => None,
    }
}

fn of(model: &Model, statement: &Stmt, tracing: &mut Tracing) -> Vec<Deviation> {
    // `affected` are the marks whose tags it goes against.
    let mut at = |mark: MarkId, kind, affected: &[MarkId]| Deviation {
        id: id_of(model, mark, kind),
        kind,
        mark,
        span: model[mark].span,
        requirements: Vec::from_iter(BTreeSet::from_iter(
            affected.iter().flat_map(|&it| tracing.of(it)),
        )),
    };
    match &statement.kind {
        StmtKind::Marked(mark, body) => {
            Vec::from_iter(of_write(model, *mark, body).map(|kind| at(*mark, kind, &[*mark])))
        }
        StmtKind::If { condition, then, otherwise } => {
            let is_branch = |&mark: &MarkId| matches!(model[mark].kind, MarkKind::Branch { .. });
            let branches =
                [then, otherwise].into_iter().filter_map(|it| mark_of(it).filter(is_branch));
            let negation = mark_of(then).filter(is_branch).map(|first| {
                let around = Vec::from_iter(model[first].parent);
                Deviation { span: condition.span, ..at(first, DeviationKind::Negate, &around) }
            });
            let skipped = branches.map(|branch| {
                let is_own = |&mark: &MarkId| model.enclosing(mark).find(is_branch) == Some(branch);
                let affected = Vec::from_iter(model.within(branch).filter(is_own));
                at(branch, DeviationKind::SkipBranch, &affected)
            });
            negation.into_iter().chain(skipped).collect()
        }
        StmtKind::Interaction(interaction) => {
            let outgoing = interaction.patterns().into_iter().filter(|pattern| {
                model[pattern.operation].actor().is_some()
                    && model[pattern.mark].kind == MarkKind::Step(pattern.operation)
            });
            let kinds = [
                DeviationKind::Omit,
                DeviationKind::Repeat,
                DeviationKind::WrongAddress,
                DeviationKind::WrongArgument,
            ];
            outgoing
                .flat_map(|it| kinds.map(|kind| at(it.mark, kind(it.operation), &[it.mark])))
                .collect()
        }
        _ => Vec::new(),
    }
}

fn of_write(model: &Model, mark: MarkId, body: &Stmt) -> Option<DeviationKind> {
    let MarkKind::Write(variable) = model[mark].kind else { return None };
    let operation = model[mark].operation.map(|id| &model[id]);
    // What an actor does is the test's to do.
    if model.is_internal(variable) || operation.is_some_and(|it| it.actor().is_some()) {
        return None;
    }
    if model[variable].role == Role::State {
        let is_start = model[mark].is_initial();
        return Some(if is_start { DeviationKind::WrongStart } else { DeviationKind::DropWrite }(
            variable,
        ));
    }
    if !(operation?.can_fail && operation?.results[0] == variable) {
        return Some(DeviationKind::WrongResult(variable));
    }
    match &body.kind {
        StmtKind::Assign(_, value) => match value.kind {
            ExprKind::Literal(Value::Member(_, error @ 1..)) => {
                Some(DeviationKind::NoRefusal(error))
            }
            _ => None,
        },
        _ => None,
    }
}

fn owner(model: &Model, mark: MarkId) -> Option<&str> {
    let of_operation = model[mark].operation.map(|id| model[id].name.as_str());
    of_operation.or(model[mark].scenario.map(|id| model[id].name.as_str()))
}

/// The name of the error, variable, request or signal that it concerns.
fn subject(model: &Model, mark: MarkId, kind: DeviationKind) -> Option<String> {
    use DeviationKind::*;
    Some(match kind {
        NoRefusal(error) => {
            let ty = &model[model[model[mark].operation?].results[0]].ty;
            let Value::Member(carrier, _) = Value::blank(ty) else { return None };
            model[carrier].member_name(error)
        }
        WrongResult(id) | DropWrite(id) | WrongStart(id) => model[id].name.clone(),
        Omit(id) | WrongAddress(id) | WrongArgument(id) | Repeat(id) => model[id].name.clone(),
        SkipBranch | Negate => return None,
    })
}

fn id_of(model: &Model, mark: MarkId, kind: DeviationKind) -> String {
    let subject = subject(model, mark, kind);
    let parts = [Some(kind.name()), owner(model, mark), subject.as_deref()];
    parts.into_iter().flatten().collect::<Vec<_>>().join(":")
}

impl Deviation {
    /// What goes wrong at its place.
    pub fn describe(&self, model: &Model) -> String {
        let it = subject(model, self.mark, self.kind).unwrap_or_default();
        match self.kind {
            DeviationKind::NoRefusal(_) => format!("it does not refuse with `{it}`"),
            DeviationKind::Omit(_) => format!("it leaves out `{it}`"),
            DeviationKind::WrongResult(_) => format!("it gives a wrong `{it}`"),
            DeviationKind::DropWrite(_) => format!("it leaves `{it}` as it was"),
            DeviationKind::WrongStart(_) => format!("it starts with a wrong `{it}`"),
            DeviationKind::SkipBranch => match model[self.mark].kind {
                MarkKind::Branch { outcome: true, .. } => "it takes the condition to be false",
                _ => "it takes the condition to be true",
            }
            .to_owned(),
            DeviationKind::Negate => "it decides the other way".to_owned(),
            DeviationKind::WrongAddress(_) => format!("it sends `{it}` to another stand-in"),
            DeviationKind::WrongArgument(_) => format!("it sends `{it}` with a wrong argument"),
            DeviationKind::Repeat(_) => format!("it sends `{it}` twice"),
        }
    }
}
