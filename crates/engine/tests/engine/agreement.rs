//! Compares all that the engine says of a machine with what the reference says.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use reqwright_engine::{
    self as engine, Cause, FindingKind, Limit, Limits, Machine, Settings, State, Stepper, Trouble,
};
use reqwright_model::{Call, ExprKind, Model, OperationId, Role, Stmt, Value};

use crate::reference::{Env, Fault, NoValue, Reference, Step, Steps};

/// The reference explores this many states, and the steps from the first few are compared.
const MAX_STATES: usize = 150;
const STEPPED_STATES: usize = 8;
const CALLS: usize = 3;

/// How much was compared, which shows that the tests do not pass by saying nothing.
#[derive(Debug, Default)]
pub struct Tally {
    pub defined: usize,
    pub faulty: usize,
    pub too_large: usize,
    /// The engine met a limit where the reference did not.
    pub limited: usize,
    pub explored: usize,
    /// The operators and binders in the operations that were defined.
    pub operators: BTreeSet<String>,
}

impl Tally {
    fn note_operators(&mut self, statement: &Stmt) {
        let mut pending = statement.expressions();
        while let Some(expression) = pending.pop() {
            self.operators.extend(match expression.kind {
                ExprKind::Op(op, _) => format!("{op:?}").split('(').next().map(String::from),
                ExprKind::Bind(binder, _) => Some(format!("Binder::{binder:?}")),
                _ => None,
            });
            pending.extend(expression.children());
        }
        statement.children().into_iter().for_each(|child| self.note_operators(child));
    }
}

/// What a plain breadth-first search finds.
#[derive(Default)]
struct Space {
    states: usize,
    transitions: usize,
    /// The length of the shortest path to each kind of finding.
    nearest: BTreeMap<&'static str, usize>,
    /// Whether an operation has a fault. The states behind it then depend on the order of search.
    has_faulty_step: bool,
}

struct Comparison<'a> {
    machine: &'a Machine<'a>,
    reference: Reference<'a>,
    stepper: Stepper<'a>,
    tally: &'a mut Tally,
}

pub fn compare(model: &Model, tally: &mut Tally) {
    let machine = &Machine::new(model, &Settings::default());
    let reference = Reference { model, sizes: machine.sizes() };
    let mut comparison = Comparison { machine, reference, stepper: machine.stepper(), tally };
    let limited = comparison.tally.limited;
    comparison.steps();
    if comparison.tally.limited == limited
        && let Some(space) = search(&comparison.reference)
    {
        comparison.tally.explored += 1;
        for (threads, caching) in [(1, true), (1, false), (2, true), (2, false)] {
            comparison.exploration(&space, Limits { threads, caching, ..Limits::default() });
        }
    }
}

fn search(reference: &Reference) -> Option<Space> {
    let mut seen: BTreeSet<_> =
        reference.initial().steps.into_iter().map(|step| step.next).collect();
    let mut queue: VecDeque<_> = seen.iter().map(|state| (state.clone(), 0)).collect();
    let mut space = Space::default();
    while let Some((state, depth)) = queue.pop_front() {
        let (mut found, mut enabled) = (Vec::new(), false);
        for claim in &reference.model.invariants {
            match reference.holds(&claim.predicate, &state) {
                Ok(true) => {}
                Ok(false) => found.push(FindingKind::Invariant),
                Err(NoValue::Undefined) => {
                    found.extend(found.is_empty().then_some(FindingKind::Undefined))
                }
                Err(NoValue::TooLarge) => return None,
            }
        }
        for operation in &reference.model.operations {
            let Steps { steps, faults } = reference.steps(operation, &state);
            enabled |= !steps.is_empty() || !faults.is_empty();
            space.has_faulty_step |= !faults.is_empty();
            for fault in faults {
                found.push(match fault {
                    Fault::Undefined => FindingKind::Undefined,
                    Fault::Assertion => FindingKind::Assertion,
                    Fault::Unknown => return None,
                });
            }
            let steps: BTreeSet<_> =
                steps.into_iter().map(|s| (s.arguments, s.results, s.next)).collect();
            space.transitions += steps.len();
            let new = steps.into_iter().filter(|(_, _, next)| seen.insert(next.clone()));
            queue.extend(new.map(|(_, _, next)| (next, depth + 1)));
        }
        found.extend((!enabled).then_some(FindingKind::Deadlock));
        found.into_iter().for_each(|kind| _ = space.nearest.entry(kind.name()).or_insert(depth));
        if seen.len() > MAX_STATES {
            return None;
        }
    }
    Some(Space { states: seen.len(), ..space })
}

impl Comparison<'_> {
    fn env(&self, state: &State) -> Env {
        let model = self.machine.model;
        let variables = model.with_role(Role::Constant).chain(model.with_role(Role::State));
        variables.map(|id| (id, self.machine.value(state, id).expect("it is small"))).collect()
    }

    fn plain(&self, steps: &[engine::Step]) -> BTreeSet<Step> {
        let plain = |step: &engine::Step| Step {
            arguments: self.machine.call(step).arguments,
            results: self.machine.results(step),
            next: self.env(&step.next),
            marks: step.marks.iter().copied().collect(),
        };
        steps.iter().map(plain).collect()
    }

    fn steps(&mut self) {
        let mut initial = Vec::new();
        assert!(self.stepper.initial(&mut initial).is_none());
        let mut states: Vec<_> = initial.into_iter().map(|(state, _)| state).collect();
        let expected: BTreeSet<_> =
            self.reference.initial().steps.into_iter().map(|s| s.next).collect();
        assert_eq!(states.iter().map(|state| self.env(state)).collect::<BTreeSet<_>>(), expected);
        for at in 0..STEPPED_STATES {
            let Some(state) = states.get(at).cloned() else { break };
            let operations = self.machine.model.operation_ids();
            let each: Vec<_> = operations.map(|id| self.operation(id, &state)).collect();
            if let Some(each) = each.iter().cloned().collect::<Option<Vec<_>>>() {
                let mut all = Vec::new();
                assert!(self.stepper.steps(&state, &mut all).is_none());
                assert_eq!(all, each.concat());
            }
            for step in each.into_iter().flatten().flatten().take(STEPPED_STATES) {
                states.extend((!states.contains(&step.next)).then_some(step.next));
            }
        }
    }

    /// The operation's steps, if it has no fault.
    fn operation(&mut self, id: OperationId, state: &State) -> Option<Vec<engine::Step>> {
        let (model, env) = (self.machine.model, self.env(state));
        let expected = self.reference.steps(&model[id], &env);
        if expected.faults.contains(&Fault::Unknown) {
            self.tally.too_large += 1;
            return None;
        }
        let place = format!("`{}` in {:?}", model[id].name, self.machine.show_state(state));
        let mut steps = Vec::new();
        let trouble = self.stepper.steps_of(id, state, &mut steps);
        let fault = trouble.as_ref().map(|Trouble { cause, .. }| match cause {
            Cause::Undefined(_) => Fault::Undefined,
            Cause::Assertion(_) => Fault::Assertion,
            Cause::Limit(_) => Fault::Unknown,
        });
        if fault == Some(Fault::Unknown) {
            eprintln!("{place}: {trouble:?}");
            self.tally.limited += 1;
            return None;
        }
        // The reference does not run the other paths of a search that is undefined.
        let may_hide = expected.faults.contains(&Fault::Undefined);
        let agrees = fault.map_or(expected.faults.is_empty(), |fault| {
            expected.faults.contains(&fault) || (may_hide && fault == Fault::Assertion)
        });
        assert!(agrees, "{place}: {trouble:?}, but the reference has {:?}", expected.faults);
        if fault.is_some() {
            self.tally.faulty += 1;
            return None;
        }
        self.tally.defined += 1;
        self.tally.note_operators(&model[id].body);
        assert_eq!(self.plain(&steps), expected.steps, "{place}");
        for step in steps.iter().step_by(steps.len() / CALLS + 1) {
            let call = self.machine.call(step);
            let (mut like, mut called) = (Vec::new(), expected.steps.clone());
            called.retain(|other| other.arguments == call.arguments);
            assert!(self.stepper.steps_like(step, state, &mut like).is_none(), "{place}");
            assert_eq!(self.plain(&like), called, "{place}, called like {call:?}");
            // The results of another call may well be impossible for this one.
            for results in [step, &steps[0]].map(|step| self.machine.results(step)) {
                self.observed(&call, results, state, called.clone(), &place);
            }
        }
        Some(steps)
    }

    fn observed(
        &mut self,
        call: &Call,
        results: Vec<Value>,
        state: &State,
        mut expected: BTreeSet<Step>,
        place: &str,
    ) {
        expected.retain(|step| step.results == results);
        let (seen, mut steps): (Vec<_>, _) = (results.into_iter().map(Some).collect(), Vec::new());
        assert!(self.stepper.steps_for(call, &seen, state, &mut steps).is_none(), "{place}");
        assert_eq!(self.plain(&steps), expected, "{place}, seeing {seen:?} for {call:?}");
    }

    fn exploration(&self, space: &Space, limits: Limits) {
        let first = engine::explore(self.machine, &limits, &mut |_| {});
        let first = first.findings.first().filter(|found| found.kind != FindingKind::Unreachable);
        assert_eq!(first.map(|found| found.steps.len()), space.nearest.values().min().copied());

        let limits = Limits { keep_going: true, max_states: MAX_STATES as u64 * 10, ..limits };
        let found = engine::explore(self.machine, &limits, &mut |_| {});
        if space.has_faulty_step {
            return assert!(
                matches!(found.limits[..], [Limit::Trouble(_), ..]),
                "{:?}",
                found.limits
            );
        }
        assert!(found.limits.is_empty(), "{:?}", found.limits);
        assert_eq!(
            (found.states as usize, found.transitions as usize),
            (space.states, space.transitions)
        );
        let mut nearest = BTreeMap::new();
        for finding in found.findings.iter().filter(|found| found.kind != FindingKind::Unreachable)
        {
            nearest.entry(finding.kind.name()).or_insert(finding.steps.len());
            assert!(
                finding.steps.last().is_none_or(|step| Some(&step.next) == finding.state.as_ref())
            );
        }
        assert_eq!(nearest, space.nearest);
    }
}
