//! Decides which requirements a departure from the scenarios bears on.
//!
//! The place where a run goes wrong need not be at fault. If the run is just what the scenario would
//! do after one earlier decision went the other way, that decision is.

use hashbrown::HashMap;
use reqwright_model::{MarkId, MarkKind, RequirementId};
use reqwright_oracle::{Lapse, around, bearing_on, differing_results, due, has_traced, places_of};

use super::shrink::shrink;
use crate::blame::Blame;
use crate::rig::{Rig, Watch};
use crate::shrink::Symptom;
use crate::trial::Trial;

/// How many steps may be judged again in the search for such a decision, and how many of the latest
/// times that one decision was made are tried.
const MAX_REJUDGED: usize = 30_000;
const MAX_OCCASIONS: usize = 40;
/// How many more calls the implementation must stay true to the guess.
const CALLS_TO_CONFIRM: usize = 2;

/// The shortest trial with the symptom, and its blame.
pub fn examine(rig: &mut Rig, first: &Trial, symptom: &Symptom) -> (Trial, Blame) {
    rig.cast.steerer.wanted.fill(false);
    let trial = shrink(rig, first.clone(), symptom);
    let blame = blame(rig, &trial);
    (trial, blame)
}

fn blame(rig: &mut Rig, trial: &Trial) -> Blame {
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
    let marks = places_of(machine, lapse.unwrap_or(Lapse::Missing), operation, ways);
    let mut blame = Blame {
        operation: Some(operation),
        failed: around(machine, &marks, ways),
        marks,
        ..Blame::default()
    };
    if lapse.is_none() && !has_traced(model, &blame.failed) {
        // It broke down over the last answer.
        let (before, ways) =
            (trial.marks(Some(trial.accepted() - 1)), &trial.history.layers[trial.accepted() - 1]);
        let steps =
            before.into_iter().filter(|&mark| matches!(model[mark].kind, MarkKind::Step(_)));
        blame.failed.extend(around(machine, &Vec::from_iter(steps), ways));
    }
    if !matches!(lapse, Some(Lapse::Unexpected | Lapse::Missing)) {
        return blame;
    }
    let is_omission = due(model, ways).iter().any(|(_, step)| step.operation != operation);
    let guesses = wrong_decisions(rig, trial);
    let holds = |&&(at, decision): &&(usize, MarkId)| {
        !is_omission || is_borne_out(rig, trial, at, decision)
    };
    let Some(&(at, decision)) = guesses.iter().find(holds) else { return blame };
    let of_decision = |&(at, decision): &(usize, MarkId)| -> Vec<RequirementId> {
        let outcomes = model.mark_ids().filter(|&mark| model.first_outcome(mark) == Some(decision));
        let leading = |outcome: MarkId| {
            let tags = model
                .within(outcome)
                .skip(1)
                .take_while(|&it| matches!(model[it].kind, MarkKind::Tag(_)));
            tags.last().unwrap_or(outcome)
        };
        let own = around(machine, &[decision], &trial.history.layers[at]);
        if has_traced(model, &own) {
            own
        } else {
            around(machine, &Vec::from_iter(outcomes.map(leading)), &trial.history.layers[at])
        }
    };
    let failed = of_decision(&(at, decision));
    blame.suspected.extend(guesses.iter().flat_map(of_decision));
    match has_traced(model, &failed) {
        true => blame.suspected.extend(std::mem::replace(&mut blame.failed, failed)),
        false => blame.failed.extend(failed),
    }
    Blame { marks: vec![decision], ..blame }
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

/// The decisions that would explain the trial by going the other way once, each with the exchange in
/// which it was made, the latest first.
fn wrong_decisions(rig: &mut Rig, trial: &Trial) -> Vec<(usize, MarkId)> {
    let (model, layers) = (rig.machine.model, &trial.history.layers);
    let (mut found, mut occasions, mut work) = (Vec::new(), HashMap::<_, usize>::new(), 0);
    for at in (0..layers.len()).rev() {
        let marks = layers[at].iter().flat_map(|way| way.step.marks.iter());
        let decisions = std::collections::BTreeSet::from_iter(
            marks.filter_map(|&mark| model.first_outcome(mark)),
        );
        for decision in decisions.into_iter().rev() {
            let tried = occasions.entry(decision).or_default();
            *tried += 1;
            if *tried > MAX_OCCASIONS
                || work > MAX_REJUDGED
                || found.iter().any(|&(_, it)| it == decision)
            {
                continue;
            }
            rig.oracle.start(layers[at].iter().map(|way| way.from.clone()), None);
            let explains = trial.exchanges[at..].iter().enumerate().all(|(offset, exchange)| {
                rig.oracle.doubted = (offset == 0).then_some(decision);
                work += 1;
                rig.oracle.take(&exchange.call, &exchange.results)
                    && rig.oracle.violation().is_none()
            });
            found.extend(explains.then_some((at, decision)));
        }
    }
    rig.oracle.doubted = None;
    found
}

/// Whether the implementation goes on as the scenario would, if that decision is left open from the
/// exchange `at` on. If not, it has merely left something out.
fn is_borne_out(rig: &mut Rig, trial: &Trial, at: usize, decision: MarkId) -> bool {
    rig.tally.guess = Some((decision, at, trial.exchanges.len() - 1));
    let mut again = rig.play_quietly(&trial.recording(), Watch::EachStep);
    rig.end_cycle(&mut again, CALLS_TO_CONFIRM);
    (rig.tally.guess, rig.oracle.doubted) = (None, None);
    again.ending.is_none() || again.exchanges.len() < trial.exchanges.len()
}
