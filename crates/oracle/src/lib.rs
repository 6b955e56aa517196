//! The one oracle. It holds the model's states that agree with all that has been seen, and takes
//! one observed call at a time.
//!
//! It rejects a call only if it knows every state that the system may be in. Once it has had to
//! sample or to drop states, what it cannot accept is unknown.

mod history;
mod lapse;
mod mismatch;
mod tolerance;

use std::collections::BTreeSet;

use hashbrown::{HashMap, HashSet};
use reqwright_engine::{Cause, Machine, State, Step, Stepper, Trouble};
use reqwright_model::{Call, Claim, MarkId, Model, OperationId, Span, Value};

pub use history::{History, Transition, common_marks};
pub use lapse::{Lapse, around, broken_by, due, has_traced, naming, owed_by, places_of};
pub use mismatch::{bearing_on, differing_results, nearest};
use tolerance::{has_real, within_tolerance};

const MAX_CANDIDATES: usize = 100_000;
/// How many values of a choice are tried to see whether a call is permitted, or to say what was
/// expected.
const GLANCE_BREADTH: u64 = 64;
const GLIMPSE_BREADTH: u64 = 8;

#[derive(Clone, Debug)]
pub enum Verdict {
    Accepted,
    /// The call breaks its precondition, or no scenario expects it. No state has changed.
    Refused,
    /// The model allows the call, but not these results. It may have taken effect as the model
    /// says, or not at all, so that one wrong answer does not make all later ones wrong.
    Mismatch,
    /// A fault in the model, or a limit, leaves it open. From here on the state is in doubt.
    Unknown(Trouble),
}

pub struct Oracle<'m> {
    exact: Stepper<'m>,
    glance: Stepper<'m>,
    /// Finds some of the steps that scenarios expect.
    glimpse: Stepper<'m>,
    candidates: Vec<State>,
    /// Why there may be more candidates.
    doubt: Option<Trouble>,
    misuses: BTreeSet<MarkId>,
    last: Vec<Transition>,
    steps: Vec<Step>,
    /// A decision of a scenario, by its first mark, that may go either way. It tests a guess at what
    /// the implementation has got wrong.
    pub doubted: Option<MarkId>,
}

impl<'m> Oracle<'m> {
    pub fn new(machine: &'m Machine<'m>) -> Self {
        let (exact, glance) = (machine.stepper(), machine.stepper().sampling(GLANCE_BREADTH));
        Oracle {
            exact,
            glance,
            candidates: Vec::new(),
            doubt: None,
            misuses: machine.model.misuses(),
            glimpse: machine.stepper().sampling(GLIMPSE_BREADTH).in_one_order(),
            last: Vec::new(),
            steps: Vec::new(),
            doubted: None,
        }
    }

    /// Starts again from these states. `doubt` says why there may be others.
    pub fn start(&mut self, states: impl IntoIterator<Item = State>, doubt: Option<Trouble>) {
        self.doubt = doubt;
        self.last.clear();
        self.candidates.clear();
        self.candidates.extend(states);
        self.tidy(self.exact.machine.model.span);
    }

    pub fn model(&self) -> &'m Model {
        self.exact.machine.model
    }

    /// The states that the system may be in.
    pub fn candidates(&self) -> &[State] {
        &self.candidates
    }

    /// Whether a call is open, or something has happened that only its return can settle.
    pub fn is_open(&self) -> bool {
        self.candidates.iter().any(|state| self.exact.machine.is_open(state))
    }

    /// Why the system may be in other states too.
    pub fn doubt(&self) -> Option<&Trouble> {
        self.doubt.as_ref()
    }

    /// The model's steps that explain the last call; after a mismatch, those that it allowed.
    pub fn last(&self) -> &[Transition] {
        &self.last
    }

    /// The rule that the last step has broken, however it is explained. The step has taken effect.
    pub fn violation(&self) -> Option<MarkId> {
        self.exact.machine.model.violation_in(&self.last.first()?.step.marks)
    }

    /// Whether the call meets its precondition in every state that the system may be in. Where
    /// states differ only in how the scenarios go on, the call itself chooses among them.
    pub fn permits(&mut self, call: &Call) -> bool {
        let Self { exact, glance, steps, misuses, .. } = self;
        let machine = exact.machine;
        let mut is_permitted = |state| {
            steps.clear();
            let trouble = glance.steps_for(call, &[], state, steps);
            // A fault in the model is left for `observe` to report.
            let is_faulty = steps.is_empty()
                && trouble.is_some()
                && exact.steps_for(call, &[], state, steps).is_some_and(|it| it.is_fault());
            is_faulty
                || steps.iter().any(|step| !step.marks.iter().any(|mark| misuses.contains(mark)))
        };
        if self.candidates.len() == 1 || !machine.model.is_scripted() {
            return self.candidates.iter().all(is_permitted);
        }
        let mut by_data = HashMap::<_, bool>::new();
        for state in &self.candidates {
            let has_way = by_data.entry(machine.data(state)).or_default();
            *has_way = *has_way || is_permitted(state);
        }
        by_data.into_values().all(|has_way| has_way)
    }

    /// Takes in a step if the model allows it, and otherwise changes nothing.
    pub fn take(&mut self, call: &Call, results: &[Option<Value>]) -> bool {
        let trouble = self.explain(call, results);
        let is_allowed = !self.last.is_empty() && !trouble.as_ref().is_some_and(Trouble::is_fault);
        if is_allowed {
            self.advance(call, trouble);
        }
        is_allowed
    }

    /// The steps that the model allows for a call, whatever their results; a sample if they are
    /// many.
    pub fn allowed(&mut self, call: &Call) -> Vec<Transition> {
        let ways = self.candidates.clone().into_iter().flat_map(|from| {
            self.allowed_from(&from, call)
                .into_iter()
                .map(move |step| Transition { from: from.clone(), step })
        });
        ways.collect()
    }

    /// The same, from one state.
    pub fn allowed_from(&mut self, state: &State, call: &Call) -> Vec<Step> {
        let mut steps = Vec::new();
        self.glance.steps_for(call, &[], state, &mut steps);
        steps
    }

    /// Some of the steps that could come next, of each kind.
    pub fn expected(&mut self) -> Vec<Transition> {
        let mut ways = Vec::new();
        for from in self.candidates.iter().take(GLANCE_BREADTH as usize) {
            self.steps.clear();
            self.glimpse.steps(from, &mut self.steps);
            ways.extend(self.steps.drain(..).map(|step| Transition { from: from.clone(), step }));
        }
        ways
    }

    /// How a step with this verdict departs from the model, if it does. Then [`Self::last`] has what
    /// the model allows instead.
    pub fn lapse(&mut self, call: &Call, verdict: &Verdict) -> Option<Lapse> {
        let operation = &self.exact.machine.model[call.operation];
        match verdict {
            Verdict::Accepted => self.violation().map(Lapse::Violation),
            Verdict::Unknown(_) => None,
            Verdict::Refused if !operation.is_by_test() => {
                self.last = self.expected();
                Some(if operation.is_return() { Lapse::Missing } else { Lapse::Unexpected })
            }
            Verdict::Refused | Verdict::Mismatch => Some(Lapse::Result),
        }
    }

    /// Takes in that the operation may have been called, with arguments that were not seen.
    pub fn allow_for(&mut self, operation: OperationId) {
        for at in 0..self.candidates.len() {
            self.steps.clear();
            let trouble = self.exact.steps_of(operation, &self.candidates[at], &mut self.steps);
            self.doubt = self.doubt.take().or(trouble.filter(|trouble| !trouble.is_fault()));
            self.candidates.extend(self.steps.drain(..).map(|step| step.next));
            if self.candidates.len() > MAX_CANDIDATES * 10 {
                self.doubt.get_or_insert(too_many(self.exact.machine.model[operation].span));
                break;
            }
        }
        self.tidy(self.exact.machine.model[operation].span);
    }

    /// Judges a call that has returned. A result that is `None` was not seen.
    pub fn observe(&mut self, call: &Call, results: &[Option<Value>]) -> Verdict {
        let verdict = self.verdict(call, results);
        if let Verdict::Unknown(trouble) = &verdict {
            let cause = Cause::Limit("the state is unknown since an earlier call");
            let lost = Trouble { cause, span: trouble.span, witness: Vec::new() };
            self.doubt.get_or_insert(lost);
        }
        verdict
    }

    /// Takes in a call whose results are known to be wrong.
    pub fn observe_wrong(&mut self, call: &Call) -> Verdict {
        let before = self.candidates.clone();
        let verdict = self.observe(call, &[]);
        if !matches!(verdict, Verdict::Accepted) {
            return verdict;
        }
        self.candidates.extend(before);
        self.tidy(self.exact.machine.model[call.operation].span);
        Verdict::Mismatch
    }

    fn verdict(&mut self, call: &Call, results: &[Option<Value>]) -> Verdict {
        let trouble = self.explain(call, results);
        if let Some(fault) = trouble.as_ref().filter(|trouble| trouble.is_fault()) {
            return Verdict::Unknown(fault.clone());
        }
        if !self.last.is_empty() {
            self.advance(call, trouble);
            return Verdict::Accepted;
        }
        if let Some(open) = trouble.or_else(|| self.doubt.clone()) {
            return Verdict::Unknown(open);
        }
        if results.iter().all(Option::is_none) {
            let (model, operation) = (self.model(), call.operation);
            let is_idle = |way: &Transition| way.step.next == way.from;
            if !model[operation].is_by_test()
                && self.is_open()
                && !model.ties_steps_to_ticks()
                && self.expected().iter().all(is_idle)
            {
                return Verdict::Unknown(Trouble::limit(
                    "the model allows no way on from here",
                    model[operation].span,
                ));
            }
            return Verdict::Refused;
        }
        let machine = self.exact.machine;
        let allowed =
            if results.iter().flatten().any(has_real) { self.allowed(call) } else { Vec::new() };
        let exact =
            allowed.iter().find_map(|way| within_tolerance(results, machine.results(&way.step)));
        if exact.is_some_and(|exact| self.take(call, &exact)) {
            Verdict::Accepted
        } else {
            self.observe_wrong(call)
        }
    }

    fn explain(&mut self, call: &Call, results: &[Option<Value>]) -> Option<Trouble> {
        self.last.clear();
        let mut trouble = None;
        for from in &self.candidates {
            if self.last.len() > MAX_CANDIDATES * 10 {
                return Some(too_many(self.exact.machine.model[call.operation].span));
            }
            self.steps.clear();
            let found = self.exact.steps_for(call, results, from, &mut self.steps);
            if self.doubted.is_some() {
                self.exact.contrary = self.doubted;
                self.exact.steps_for(call, results, from, &mut self.steps);
                self.exact.contrary = None;
            }
            self.last
                .extend(self.steps.drain(..).map(|step| Transition { from: from.clone(), step }));
            if found.as_ref().is_some_and(Trouble::is_fault) {
                return found;
            }
            trouble = trouble.or(found);
        }
        let model = self.exact.machine.model;
        let is_clean = |way: &Transition| model.violation_in(&way.step.marks).is_none();
        if self.last.len() > 1 && self.last.iter().any(is_clean) {
            self.last.retain(is_clean);
        }
        trouble
    }

    fn advance(&mut self, call: &Call, trouble: Option<Trouble>) {
        self.doubt = self.doubt.take().or(trouble);
        self.candidates.clear();
        self.candidates.extend(self.last.iter().map(|transition| transition.step.next.clone()));
        self.tidy(self.exact.machine.model[call.operation].span);
    }

    fn tidy(&mut self, span: Span) {
        if self.candidates.len() > 1 {
            let mut seen = HashSet::new();
            self.candidates.retain(|state| seen.insert(state.clone()));
        }
        if self.candidates.len() > MAX_CANDIDATES {
            self.candidates.truncate(MAX_CANDIDATES);
            self.doubt.get_or_insert(too_many(span));
        }
    }

    /// The conjuncts of the invariant that are false in every candidate state.
    pub fn broken_invariants(&mut self) -> Vec<&'m Claim> {
        let mut common: Option<Vec<&Claim>> = None;
        for state in &self.candidates {
            let mut broken = Vec::new();
            self.exact.broken_invariants(state, &mut broken);
            broken.retain(|&claim| {
                common
                    .as_ref()
                    .is_none_or(|common| common.iter().any(|&other| std::ptr::eq(claim, other)))
            });
            if broken.is_empty() {
                return broken;
            }
            common = Some(broken);
        }
        common.unwrap_or_default()
    }
}

fn too_many(span: Span) -> Trouble {
    Trouble {
        cause: Cause::Limit("too many states of the model agree with what was seen"),
        span,
        witness: Vec::new(),
    }
}
