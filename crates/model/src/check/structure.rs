//! Where each kind of statement may stand.

use std::collections::HashSet;

use super::{Report, cycles};
use crate::syntax::{Module, Name, Operation, OperationKind, Order, Stmt, StmtKind};
use crate::{Diagnostic, Span};

/// The errors that an operation may refuse with. Some may come twice.
pub fn errors_of(operation: &Operation) -> impl Iterator<Item = &Name> {
    let refusals = operation.body.descendants().filter_map(|stmt| match &stmt.kind {
        StmtKind::Fails { error, .. } => Some(error),
        _ => None,
    });
    operation.errors.iter().chain(refusals)
}

pub fn episodes_of(body: &Stmt) -> impl Iterator<Item = &Name> {
    body.descendants().filter_map(|stmt| match &stmt.kind {
        StmtKind::Episode { scenario, .. } => Some(scenario),
        _ => None,
    })
}

/// The indices of the scenarios that a body runs, at once or through others.
pub fn episodes_reached(module: &Module, body: &Stmt) -> Vec<usize> {
    let (mut pending, mut seen) = (Vec::from_iter(episodes_of(body)), HashSet::new());
    let mut reached = Vec::new();
    while let Some(name) = pending.pop() {
        let index = module.scenarios.iter().position(|it| it.name.text == name.text);
        if let Some(index) = index.filter(|&index| seen.insert(index)) {
            reached.push(index);
            pending.extend(episodes_of(&module.scenarios[index].body));
        }
    }
    reached
}

/// What a statement may do where it stands.
#[derive(Clone, Copy)]
struct Place {
    /// What holds it, as a noun with its article.
    owner: &'static str,
    may_interact: bool,
    may_fail: bool,
    is_internal: bool,
    is_in_loop: bool,
    /// The body that a `break` or a `return` would have to leave, and cannot.
    break_barrier: Option<Span>,
    return_barrier: Option<Span>,
}

pub fn enforce(module: &Module, report: &mut Report) {
    let place = |owner, may_interact, may_fail| Place {
        owner,
        may_interact,
        may_fail,
        is_internal: false,
        is_in_loop: false,
        break_barrier: None,
        return_barrier: None,
    };
    for operation in &module.operations {
        let place = match operation.kind {
            OperationKind::Inferred => continue,
            OperationKind::Operation | OperationKind::Event => place("an operation", true, true),
            OperationKind::Tick => place("a timer", true, false),
            OperationKind::Query => place("a query", false, true),
            OperationKind::Request(_) => place("a request", false, true),
            OperationKind::Signal(_) => place("a signal", false, false),
        };
        statement(&operation.body, place, report);
        if place.may_interact {
            forbid_calls_by_test(module, operation, report);
        }
        for error in errors_of(operation).filter(|error| error.text == "ok") {
            let message = "`ok` is the outcome of a call that does not fail";
            report.add(Diagnostic::error("duplicate-name", error.span, message));
        }
    }
    for event in &module.internal_events {
        statement(
            &event.body,
            Place { is_internal: true, ..place("an internal event", false, false) },
            report,
        );
        let message = format!("no test can see the internal event `{}`", event.name.text);
        let warning = Diagnostic::warning("internal-event", event.name.span, message);
        report.add(warning.with_hint("what is traced to it is untestable"));
    }
    for scenario in &module.scenarios {
        statement(&scenario.body, place("a scenario", true, false), report);
    }
    let uses = module.scenarios.iter().map(|it| (&it.name, episodes_of(&it.body).collect()));
    cycles::report(&uses.collect::<Vec<_>>(), "leads back to itself", report);
}

fn statement(stmt: &Stmt, mut place: Place, report: &mut Report) {
    let misplaced = |message: String| Diagnostic::error("misplaced-statement", stmt.span, message);
    let cannot = |what: &str| misplaced(format!("{} cannot {what}", place.owner));
    let leaves = |word: &str, barrier: Option<Span>| {
        let error = misplaced(format!("`{word}` cannot leave a body that runs beside others"));
        Some(
            error
                .with_label(barrier?, "it would leave this")
                .with_hint("note the outcome in a `var`, and test that afterwards"),
        )
    };
    let fault = match &stmt.kind {
        _ if stmt.is_interaction() && !place.may_interact => Some(
            cannot("have steps or the forms that order them")
                .with_hint("move this to an operation or a scenario"),
        ),
        StmtKind::Internal { .. } if place.is_internal => Some(cannot("have another in its body")),
        StmtKind::Return(_) if place.is_internal => Some(cannot("return")),
        StmtKind::Fails { .. } if !place.may_fail => Some(cannot("refuse with `fails`")),
        StmtKind::Fails { .. } => leaves("fails", place.return_barrier),
        StmtKind::Return(_) => leaves("return", place.return_barrier),
        StmtKind::Break if !place.is_in_loop => {
            Some(misplaced("`break` is outside any loop".to_owned()))
        }
        StmtKind::Break => leaves("break", place.break_barrier),
        _ => None,
    };
    if let Some(error) = fault {
        return report.add(error);
    }
    if let StmtKind::While { .. } | StmtKind::For { .. } | StmtKind::Repeat { .. } = stmt.kind {
        (place.is_in_loop, place.break_barrier) = (true, None);
    }
    if let StmtKind::For { order: Order::Interleaved, .. }
    | StmtKind::Concurrent { .. }
    | StmtKind::Owed { .. } = stmt.kind
    {
        (place.break_barrier, place.return_barrier) = (Some(stmt.span), Some(stmt.span));
    }
    stmt.children().into_iter().for_each(|child| statement(child, place, report));
}

fn forbid_calls_by_test(module: &Module, operation: &Operation, report: &mut Report) {
    let episodes = episodes_reached(module, &operation.body).into_iter();
    let bodies = [&operation.body].into_iter().chain(episodes.map(|it| &module.scenarios[it].body));
    for step in bodies.flat_map(Stmt::descendants).flat_map(Stmt::steps) {
        let name = &step.operation.text;
        let called = module.operations.iter().find(|it| it.name.text == *name);
        if called.is_some_and(|it| {
            !matches!(it.kind, OperationKind::Request(_) | OperationKind::Signal(_))
        }) {
            let message = format!("the test cannot call `{name}` while another call is open");
            let error = Diagnostic::error("misplaced-statement", step.span, message)
                .with_label(operation.name.span, "this runs it")
                .with_hint("say the order of calls in a scenario; share logic through a `fn` or an episode");
            report.add(error);
        }
    }
}
