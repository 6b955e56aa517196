//! The steps that can be taken.

use std::collections::hash_map::{Entry, HashMap};

use reqwright_engine::{State, Step, Stepper, Trouble};
use reqwright_model::MarkKind;

use crate::Session;

/// How many values of a choice are offered. A typed call may use any other.
pub const BREADTH: u64 = 32;

/// Steps that differ only in where they leave the scenarios, which what follows will decide.
#[derive(Clone)]
pub struct Move {
    /// The first of them, with the marks that all have.
    pub step: Step,
    pub states: Vec<State>,
}

#[derive(Default)]
pub struct Offer {
    /// In order of operation, arguments and results.
    pub moves: Vec<Move>,
    pub trouble: Option<Trouble>,
}

impl Session<'_> {
    pub(super) fn offer(
        &self,
        states: &[State],
        find: impl Fn(&mut Stepper, &State, &mut Vec<Step>) -> Option<Trouble>,
    ) -> Offer {
        let (model, machine) = (self.model, &self.machine);
        let (mut stepper, mut steps) = (machine.stepper().sampling(BREADTH), Vec::new());
        let troubles = states.iter().filter_map(|state| find(&mut stepper, state, &mut steps));
        let trouble = troubles.max_by_key(Trouble::is_fault);
        let (mut moves, mut places) = (Vec::<Move>::new(), HashMap::new());
        for step in &steps {
            let values =
                model.control.map(|id| machine.with_value_from(&step.next, &states[0], id));
            let violations = step.marks.iter().filter(|&&it| model[it].kind == MarkKind::Violation);
            let effect = (values.unwrap_or(step.next.clone()), Vec::from_iter(violations));
            match places.entry((step.operation, step.arguments(), step.results(), effect)) {
                Entry::Vacant(place) => {
                    place.insert(moves.len());
                    moves.push(Move { step: step.clone(), states: vec![step.next.clone()] });
                }
                Entry::Occupied(place) => {
                    let Move { step: first, states } = &mut moves[*place.get()];
                    first.marks.retain(|mark| step.marks.contains(mark));
                    states.extend((!states.contains(&step.next)).then(|| step.next.clone()));
                }
            }
        }
        moves.sort_by_cached_key(|it| (machine.call(&it.step), machine.results(&it.step)));
        Offer { moves, trouble }
    }
}
