//! Decides which requirements a departure from the scenarios bears on.
//!
//! The place where a run goes wrong need not be at fault. If the run is just what the scenario would
//! do after one earlier decision went the other way, that decision is.

use reqwright_model::MarkKind;
use reqwright_oracle::{
    Lapse, around, bearing_on, broken_by, differing_results, due, has_traced, naming, places_of,
};

use super::guess::ranked_guesses;
use super::shrink::shrink;
use crate::blame::Blame;
use crate::rig::{Rig, Watch};
use crate::shrink::Symptom;
use crate::trial::Trial;

const MOST_EXTRAS: usize = 64;

/// The shortest trial with the symptom, and its blame.
pub fn examine(rig: &mut Rig, first: &Trial, symptom: &Symptom) -> (Trial, Blame) {
    rig.cast.steerer.wanted.fill(false);
    let trial = shrink(rig, first.clone(), symptom);
    let blame = blame(rig, &trial);
    (trial, blame)
}

pub fn blame(rig: &mut Rig, trial: &Trial) -> Blame {
    let (machine, model) = (rig.machine, rig.machine.model);
    let Some((last, ways)) = trial.exchanges.last().zip(trial.history.layers.last()) else {
        return crate::blame::on(rig, trial, None, &[]);
    };
    let operation = last.call.operation;
    let lapse = match trial.lapse() {
        Some(Lapse::Result) => return on_results(rig, trial),
        None if last.is_by_test => return on_results(rig, trial),
        lapse => lapse,
    };
    let before = trial.accepted().checked_sub(1).map_or(&[][..], |at| &trial.history.layers[at]);
    let failed = broken_by(machine, lapse.unwrap_or(Lapse::Missing), operation, ways, before);
    let marks = places_of(machine, lapse.unwrap_or(Lapse::Missing), operation, ways);
    let mut blame = Blame { operation: Some(operation), failed, marks, ..Blame::default() };
    if lapse.is_none() && !has_traced(model, &blame.failed) {
        // It broke down over the last answer.
        let passed = before.iter().flat_map(|way| way.step.marks.iter().copied());
        let steps = passed.filter(|&mark| matches!(model[mark].kind, MarkKind::Step(_)));
        blame.failed.extend(around(machine, &Vec::from_iter(steps), before));
    }
    if !matches!(lapse, Some(Lapse::Unexpected | Lapse::Missing)) {
        return blame;
    }
    let due = due(model, ways);
    let is_omission = due.iter().any(|(_, step)| step.operation != operation);
    let guesses = ranked_guesses(rig, trial);
    let (marks, failed) =
        match guesses.iter().find(|guess| !is_omission || guess.is_borne_out(rig, trial)) {
            Some(guess) => (vec![guess.decision], guess.requirements(machine, trial)),
            None if lapse == Some(Lapse::Unexpected)
                && !due.is_empty()
                && is_only_extra(rig, trial) =>
            {
                let places = naming(model, operation);
                let failed = around(machine, &places, ways);
                (places, failed)
            }
            None => return blame,
        };
    blame.suspected.extend(guesses.iter().flat_map(|guess| guess.requirements(machine, trial)));
    match has_traced(model, &failed) {
        true => blame.suspected.extend(std::mem::replace(&mut blame.failed, failed)),
        false => blame.failed.extend(failed),
    }
    Blame { marks, ..blame }
}

/// Whether the call would have been right but for a few steps too many, so that nothing was left out.
fn is_only_extra(rig: &mut Rig, trial: &Trial) -> bool {
    rig.tally.extras = MOST_EXTRAS;
    let again = rig.play_quietly(&trial.recording(), Watch::EachStep);
    rig.tally.extras = 0;
    let goes_on = |it: &crate::Exchange| rig.machine.model[it.call.operation].actor().is_some();
    again.ending.is_none() && again.exchanges.get(trial.exchanges.len() - 1).is_some_and(goes_on)
}

/// For wrong results. Queries follow each action, so a wrong answer to one is the last action's doing.
fn on_results(rig: &Rig, trial: &Trial) -> Blame {
    let (model, last) = (rig.machine.model, trial.exchanges.len() - 1);
    let exchange = &trial.exchanges[last];
    let differing = differing_results(rig.machine, &trial.history.layers[last], &exchange.results);
    let sources = Vec::from_iter(
        differing.iter().flat_map(|&it| model.sources_of(exchange.call.operation, it)),
    );
    let action = trial.last_action(model);
    let own = crate::blame::on(rig, trial, Some(last), &differing);
    if exchange.is_by_test && (action == Some(last) || sources.is_empty()) {
        return own;
    }
    let Some(action) = action else {
        return crate::blame::on(rig, trial, None, &sources).or_else(own);
    };
    let end = last + usize::from(!exchange.is_by_test);
    let steps = (action..end).filter(|&at| !model[trial.exchanges[at].call.operation].is_query());
    let marks: Vec<_> = steps.flat_map(|at| trial.marks(Some(at))).collect();
    let failed = bearing_on(model, &marks, &[sources, differing].concat());
    Blame {
        operation: Some(trial.exchanges[action].call.operation),
        failed,
        marks,
        ..Blame::default()
    }
    .or_else(own)
}
