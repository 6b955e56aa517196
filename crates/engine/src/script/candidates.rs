//! The steps that are worth offering to the scenarios.

use super::dispatch::{Interpreter, Way};
use super::matching::Wanted;
use super::walk::Aim;
use crate::stepper::Question;
use crate::{State, Step};
use reqwright_model::OperationId;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

impl Interpreter<'_, '_> {
    /// The steps that may be possible, with the effects of their operations alone.
    pub(super) fn bare_steps(
        &mut self,
        question: Question,
        here: &Way,
        is_open: bool,
    ) -> Vec<Step> {
        let (model, script, state) = (self.stepper.machine.model, self.script, &here.world.state);
        let is_due = |id: OperationId| {
            question.operation.is_none_or(|asked| asked == id)
                && !model[id].is_return()
                && !(is_open && model[id].is_by_test())
        };
        let mut bare = Vec::new();
        if let Some((id, _)) = question.operation.zip(question.arguments) {
            let is_whole =
                model[id].answers.is_none() || question.seen.len() == model[id].results.len();
            if is_whole || !is_due(id) {
                self.add_bare(is_due(id).then_some(question), state, &mut bare);
                return bare;
            }
        }
        let operations: Vec<_> = model.operation_ids().map(is_due).collect();
        let aim = Aim::List(Wanted { operations: &operations, arguments: question.arguments });
        (0..script.owners.len()).for_each(|owner| drop(self.attempt(aim, here, owner)));
        let mut seen = FxHashSet::default();
        for (id, label) in std::mem::take(&mut self.listed) {
            if seen.insert((id, label.clone())) {
                self.add_bare_with(id, &label, state, &mut bare);
            }
        }
        bare.retain(|step| question.is_answered_by(step));
        for id in model.operation_ids().filter(|id| operations[id.index()]) {
            let is_unbidden = match model[id].actor() {
                Some(_) => script.is_free[id.index()] && (is_open || question.operation.is_some()),
                None => model[id].can_fail || script.is_unbidden[id.index()],
            };
            self.add_bare(
                is_unbidden.then_some(Question { operation: Some(id), ..question }),
                state,
                &mut bare,
            );
        }
        bare
    }

    pub(super) fn add_bare(
        &mut self,
        question: Option<Question>,
        state: &State,
        out: &mut Vec<Step>,
    ) {
        let trouble = question.and_then(|question| self.stepper.bare_steps(question, state, out));
        self.note(trouble);
    }

    /// `label` has the arguments, and may go on with the results.
    pub(super) fn add_bare_with(
        &mut self,
        id: OperationId,
        label: &[i64],
        state: &State,
        out: &mut Vec<Step>,
    ) {
        let (arguments, results) = label.split_at(self.stepper.machine.model[id].parameters.len());
        let seen: SmallVec<[_; 4]> = results.iter().copied().enumerate().collect();
        self.add_bare(
            Some(Question { operation: Some(id), arguments: Some(arguments), seen: &seen }),
            state,
            out,
        );
    }
}
