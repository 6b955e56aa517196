//! A model as a transition system.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, PoisonError};

use reqwright_model::{
    Call, Claim, MarkId, Model, Op, Operation, OperationId, Role, Span, Value, VarId,
};
use rustc_hash::FxHashMap;

use crate::compile::{self, Cause, Frame, Halt, Landmarks, Mode, Predicate, Program};
use crate::script::Script;
use crate::setup::{self, Settings};
use crate::state::{Packing, State};
use crate::stepper::{Step, Stepper};
use crate::term::{Term, Terms};
use crate::value::{Heap, Layout, Word};

/// Why an answer may be short of the truth: a fault in the model, or a limit.
#[derive(Clone, Debug)]
pub struct Trouble {
    pub cause: Cause,
    pub span: Span,
    /// The parameters and bound variables at the time, outermost first.
    pub witness: Vec<(VarId, Value)>,
}

impl Trouble {
    /// What the run that has just ended left open.
    #[inline]
    pub(crate) fn after(
        model: &Model,
        terms: &Terms,
        frame: &mut Frame,
        outcome: Result<(), Halt>,
    ) -> Option<Trouble> {
        if outcome.is_ok() {
            return frame.cut.map(|span| Trouble {
                cause: Cause::SAMPLED,
                span,
                witness: Vec::new(),
            });
        }
        let problem = frame.take_problem();
        let named =
            problem.witness.iter().rev().filter(|(id, _)| id.index() < model.variables.len());
        let witness = named.map(|&(id, word)| {
            (id, frame.heap.unpack(&terms.layout(&model[id].ty), &model[id].ty, word))
        });
        Some(Trouble { cause: problem.cause, span: problem.span, witness: witness.collect() })
    }

    pub fn limit(why: &'static str, span: Span) -> Trouble {
        Trouble { cause: Cause::Limit(why), span, witness: Vec::new() }
    }

    pub fn is_fault(&self) -> bool {
        !matches!(self.cause, Cause::Limit(_))
    }

    /// The cause in words, with the values that led to it.
    pub fn describe(&self, model: &Model) -> String {
        let (Cause::Undefined(why) | Cause::Assertion(why) | Cause::Limit(why)) = self.cause;
        let named =
            self.witness.iter().filter(|(id, _)| model[*id].name.starts_with(char::is_alphabetic));
        let values: Vec<_> = named.map(|(id, value)| model.show_binding(*id, value)).collect();
        if values.is_empty() || !self.is_fault() {
            why.to_owned()
        } else {
            format!("{why}, for {}", values.join(", "))
        }
    }
}

/// A conjunct of the invariant, or an assertion.
pub(crate) struct Check<'m> {
    pub claim: &'m Claim,
    pub is_invariant: bool,
    pub predicate: Predicate,
    pub reads: Vec<VarId>,
    pub is_costly: bool,
}

/// By operation, with `None` for the initialisation.
pub(crate) type Programs = FxHashMap<(Option<OperationId>, Mode), Arc<Program>>;

pub struct Machine<'m> {
    pub model: &'m Model,
    pub(crate) terms: Terms,
    pub(crate) packing: Arc<Packing>,
    /// A state for each solution of the properties, before the initialisation.
    pub(crate) starts: Vec<State>,
    pub(crate) setup_trouble: Option<Trouble>,
    /// A property that cannot hold, if the search found one that is false by itself.
    pub(crate) false_property: Option<Span>,
    pub(crate) checks: Vec<Check<'m>>,
    /// The layout of each of the model's variables.
    pub(crate) layouts: Vec<Layout>,
    /// For each operation, the [`Self::variables`] that it reads.
    reads: Vec<Vec<VarId>>,
    programs: Mutex<Programs>,
    pub(crate) script: Option<Script>,
}

impl<'m> Machine<'m> {
    pub fn new(model: &'m Model, settings: &Settings) -> Machine<'m> {
        let constants = setup::settle(model, settings);
        let unsatisfiable = constants.is_unsatisfiable();
        let mut terms = constants.terms;
        terms.landmarks = Arc::new(Landmarks::of(model, &terms));
        let mut variables: Vec<_> =
            constants.varying.iter().copied().chain(model.with_role(Role::State)).collect();
        variables.sort_unstable();

        let lower = |claim: &Claim| terms.lower(model, &claim.predicate);
        let invariants: Vec<_> = model.invariants.iter().map(lower).collect();
        let hints: Vec<_> = invariants.iter().flat_map(|invariant| invariant.conjuncts()).collect();
        let packing = Arc::new(Packing::new(&terms.declare(model, &variables), &hints));
        let start = |solution: &Vec<Word>| {
            let mut values = packing.blank();
            constants
                .varying
                .iter()
                .zip(solution)
                .for_each(|(&id, &word)| values[packing.position(id)] = word);
            packing.pack(&terms.store, &values)
        };

        let invariants =
            model.invariants.iter().zip(invariants).map(|(claim, term)| (claim, term, true));
        let assertions = model.assertions.iter().map(|claim| (claim, lower(claim), false));
        let checks = invariants.chain(assertions).filter(|(_, term, _)| term.as_const() != Some(1));
        let checks = checks.map(|(claim, term, is_invariant)| Check {
            claim,
            is_invariant,
            predicate: Predicate::compile(&terms, &variables, &term),
            reads: term.free.to_vec(),
            is_costly: term.is_costly(),
        });
        let reads = |operation: &Operation| {
            let read = operation.body.reads().into_iter().chain(operation.guard.free_variables());
            let read: BTreeSet<_> = read.flat_map(|id| terms.stands_on(id)).collect();
            read.into_iter().filter(|id| variables.binary_search(id).is_ok()).collect()
        };
        let mut properties = model.properties.iter().flat_map(|claim| claim.predicate.conjuncts());
        Machine {
            model,
            starts: constants.solutions.iter().map(start).collect(),
            setup_trouble: constants.trouble.filter(|trouble| !unsatisfiable || trouble.is_fault()),
            false_property: constants.false_conjunct.and_then(|at| Some(properties.nth(at)?.span)),
            checks: checks.collect(),
            layouts: model.variables.iter().map(|variable| terms.layout(&variable.ty)).collect(),
            reads: model.operations.iter().map(reads).collect(),
            programs: Mutex::default(),
            script: Script::compile(model, &terms, &packing),
            packing,
            terms,
        }
    }

    /// The number of members of each carrier.
    pub fn sizes(&self) -> &[u32] {
        &self.terms.sizes
    }

    /// Why the constants may have more values than the machine knows of.
    pub fn doubt_about_constants(&self) -> Option<&Trouble> {
        self.setup_trouble.as_ref()
    }

    pub fn stepper(&self) -> Stepper<'_> {
        Stepper::new(self)
    }

    /// The program of an operation, or with `None` of the initialisation.
    pub(crate) fn program(&self, operation: Option<OperationId>, mode: Mode) -> Arc<Program> {
        let Machine { model, terms, packing, .. } = self;
        let compile = || match operation {
            Some(id) => {
                let probed = model.probed(id, |mark| mode != Mode::Fast || !model.is_detail(mark));
                Program::compile(terms, model, packing, &probed, &[], mode)
            }
            None => {
                let state: Vec<_> = model.with_role(Role::State).collect();
                let initialisation = Operation::of(model.initialisation.clone(), state.clone());
                Program::compile(terms, model, packing, &initialisation, &state, mode)
            }
        };
        let mut programs = self.programs.lock().unwrap_or_else(PoisonError::into_inner);
        programs.entry((operation, mode)).or_insert_with(|| Arc::new(compile())).clone()
    }

    /// The probes of operations that constants rule out, as the arguments of a function may.
    pub fn idle_probes(&self) -> BTreeSet<MarkId> {
        let Machine { model, terms, .. } = self;
        let probes = model.probes.iter().filter(|probe| model.host_of(probe.mark).is_some());
        let (idle, live): (Vec<_>, Vec<_>) =
            probes.partition(|probe| terms.lower(model, &probe.predicate).as_const() == Some(0));
        let marks = idle.into_iter().map(|probe| probe.mark);
        marks.filter(|&mark| live.iter().all(|probe| probe.mark != mark)).collect()
    }

    pub(crate) fn unpack(&self, variables: &[VarId], words: &[Word]) -> Vec<Value> {
        let heap = Heap::new(self.terms.store.clone());
        let unpack = |(&id, &word): (&VarId, _)| {
            heap.unpack(&self.layouts[id.index()], &self.model[id].ty, word)
        };
        variables.iter().zip(words).map(unpack).collect()
    }

    pub fn call(&self, step: &Step) -> Call {
        Call {
            operation: step.operation,
            arguments: self.unpack(&self.model[step.operation].parameters, step.arguments()),
        }
    }

    pub fn results(&self, step: &Step) -> Vec<Value> {
        self.unpack(&self.model[step.operation].results, step.results())
    }

    /// The state variables, and the constants that differ between states.
    pub fn variables(&self) -> &[VarId] {
        &self.packing.variables
    }

    /// The [`Self::variables`] that an operation reads.
    pub fn reads(&self, operation: OperationId) -> &[VarId] {
        &self.reads[operation.index()]
    }

    pub(crate) fn word(&self, state: &State, variable: VarId) -> Word {
        self.packing.value(&self.terms.store, &state.0, self.packing.position(variable))
    }

    /// The value of a state variable or a constant; `None` for a constant too large to list.
    pub fn value(&self, state: &State, variable: VarId) -> Option<Value> {
        let word = match self.terms.known.get(&variable) {
            Some(term) if !term.free.is_empty() => return None,
            Some(term) => compile::fold(&self.terms, term)?,
            None => self.word(state, variable),
        };
        self.unpack(&[variable], &[word]).pop()
    }

    /// Whether one of [`Self::variables`] has the same value in both states.
    pub fn agree(&self, a: &State, b: &State, variable: VarId) -> bool {
        self.word(a, variable) == self.word(b, variable)
    }

    /// `state`, with one of [`Self::variables`] as it is in `other`.
    pub fn with_value_from(&self, state: &State, other: &State, variable: VarId) -> State {
        self.with_word(state, variable, self.word(other, variable))
    }

    pub(crate) fn with_word(&self, state: &State, variable: VarId, word: Word) -> State {
        let word = |&id: &VarId| if id == variable { word } else { self.word(state, id) };
        let words: smallvec::SmallVec<[_; 16]> = self.variables().iter().map(word).collect();
        self.packing.pack(&self.terms.store, &words)
    }

    /// The state with these values of [`Self::variables`], and no scenario running. `None` if a
    /// value is missing.
    pub fn state_of(&self, values: &[(VarId, Value)]) -> Option<State> {
        let mut heap = Heap::new(self.terms.store.clone());
        let word = |&id: &VarId| match values.iter().find(|(other, _)| *other == id) {
            _ if Some(id) == self.model.control => Some(0),
            found => Some(heap.pack(&self.layouts[id.index()], &found?.1)),
        };
        let words = self.variables().iter().map(word).collect::<Option<Vec<_>>>()?;
        Some(self.packing.pack(&self.terms.store, &words))
    }

    /// The states that differ from `state` at most in these variables, and give each a value in
    /// the set that the invariant declares for it. `None` if there are more than `most`.
    pub fn variants(&self, state: &State, variables: &[VarId], most: usize) -> Option<Vec<State>> {
        let Machine { model, terms, packing, .. } = self;
        let conjuncts = model
            .invariants
            .iter()
            .flat_map(|claim| terms.lower(model, &claim.predicate).conjuncts());
        let declares = |conjunct: &Term| match conjunct.as_op() {
            Some((Op::Member | Op::Subset, [part, set])) => {
                part.as_var().is_some_and(|id| variables.contains(&id)) && set.free.is_empty()
            }
            _ => false,
        };
        let mut frame = Frame::new(terms, 0);
        frame.max_outcomes = most;
        compile::solve(terms, model, variables, conjuncts.filter(declares).collect(), &mut frame)
            .ok()?;
        let mut values: Vec<_> = self.variables().iter().map(|&id| self.word(state, id)).collect();
        let variant = |row: &[Word]| {
            variables.iter().zip(row).for_each(|(&id, &word)| values[packing.position(id)] = word);
            packing.pack(&terms.store, &values)
        };
        frame
            .cut
            .is_none()
            .then(|| frame.out.labels.chunks(variables.len().max(1)).map(variant).collect())
    }

    /// A line such as `count = 3` for each of [`Self::variables`].
    pub fn show_state(&self, state: &State) -> Vec<String> {
        let line = |&id: &VarId| Some(self.model.show_binding(id, &self.value(state, id)?));
        self.variables()
            .iter()
            .filter(|&&id| !self.model.is_internal(id))
            .filter_map(line)
            .collect()
    }

    /// About how much memory its interned values hold.
    pub fn interned_bytes(&self) -> usize {
        self.terms.store.bytes()
    }
}
