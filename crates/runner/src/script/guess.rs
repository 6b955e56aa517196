//! Decisions of a scenario that would explain a failing trial, had one gone the other way.

use std::collections::BTreeSet;

use hashbrown::HashMap;
use reqwright_engine::{Machine, Step};
use reqwright_model::{MarkId, MarkKind, Model, RequirementId, Stmt, StmtKind, VarId};
use reqwright_oracle::{around, has_traced};

use crate::rig::{Rig, Watch};
use crate::trial::Trial;

/// How many steps may be judged again in the search, and how many of the latest times that one
/// decision was made are tried.
const MAX_REJUDGED: usize = 30_000;
const MAX_OCCASIONS: usize = 40;
/// How many more calls the implementation must stay true to a guess.
const CALLS_TO_CONFIRM: usize = 2;

pub struct Guess {
    /// Its first mark.
    pub decision: MarkId,
    /// The exchange in which it was made, and the outcome that the model gives it there.
    at: usize,
    outcome: MarkId,
}

/// The likeliest first.
pub fn ranked_guesses(rig: &mut Rig, trial: &Trial) -> Vec<Guess> {
    let mut guesses = guesses(rig, trial);
    if guesses.len() > 1 {
        guesses.sort_by_cached_key(|guess| std::cmp::Reverse(guess.likelihood(rig, trial)));
    }
    guesses
}

/// The latest first.
fn guesses(rig: &mut Rig, trial: &Trial) -> Vec<Guess> {
    let (model, layers) = (rig.machine.model, &trial.history.layers);
    let (mut found, mut occasions, mut work) = (Vec::<Guess>::new(), HashMap::<_, usize>::new(), 0);
    for at in (0..layers.len()).rev() {
        let marks =
            BTreeSet::from_iter(layers[at].iter().flat_map(|way| way.step.marks.iter().copied()));
        for (outcome, decision) in
            marks.into_iter().rev().filter_map(|it| Some((it, model.first_outcome(it)?)))
        {
            let tried = occasions.entry(decision).or_default();
            *tried += 1;
            if *tried > MAX_OCCASIONS
                || read_by(model, decision).is_empty()
                || work > MAX_REJUDGED
                || found.iter().any(|it| it.decision == decision)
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
            found.extend(explains.then_some(Guess { decision, at, outcome }));
        }
    }
    rig.oracle.doubted = None;
    found
}

fn read_by(model: &Model, decision: MarkId) -> BTreeSet<VarId> {
    let read = model.scripts().flat_map(Stmt::descendants).find_map(|part| match &part.kind {
        StmtKind::If { condition, then: first, .. }
        | StmtKind::While { condition, body: first, .. } => {
            (first.mark() == Some(decision)).then(|| condition.free_variables())
        }
        _ => None,
    });
    read.unwrap_or_default()
}

/// The local variables that steps and episodes give their values, and those that are made from them.
fn holding_answers(model: &Model) -> BTreeSet<VarId> {
    let mut holding = BTreeSet::new();
    for part in model.scripts().flat_map(Stmt::descendants) {
        match &part.kind {
            StmtKind::Interaction(_) if part.children().is_empty() => holding.extend(part.writes()),
            StmtKind::Assign(target, value) if !value.free_variables().is_disjoint(&holding) => {
                holding.insert(*target);
            }
            _ => {}
        }
    }
    holding
}

impl Guess {
    /// Those around the decision, or with none those that its outcomes begin with.
    pub fn requirements(&self, machine: &Machine, trial: &Trial) -> Vec<RequirementId> {
        let (model, ways) = (machine.model, &trial.history.layers[self.at]);
        let own = around(machine, &[self.decision], ways);
        if has_traced(model, &own) {
            return own;
        }
        let outcomes =
            model.mark_ids().filter(|&mark| model.first_outcome(mark) == Some(self.decision));
        let leading = |outcome: MarkId| {
            let tags = model
                .within(outcome)
                .skip(1)
                .take_while(|&it| matches!(model[it].kind, MarkKind::Tag(_)));
            tags.last().unwrap_or(outcome)
        };
        around(machine, &Vec::from_iter(outcomes.map(leading)), ways)
    }

    /// Whether the implementation goes on as the scenario would, if the decision is left open. If
    /// not, it has merely left something out.
    pub fn is_borne_out(&self, rig: &mut Rig, trial: &Trial) -> bool {
        rig.tally.guess = Some((self.decision, self.at, trial.exchanges.len() - 1));
        let mut again = rig.play_quietly(&trial.recording(), Watch::EachStep);
        rig.end_cycle(&mut again, CALLS_TO_CONFIRM);
        (rig.tally.guess, rig.oracle.doubted) = (None, None);
        again.ending.is_none() || again.exchanges.len() < trial.exchanges.len()
    }

    /// A decision that rests on an answer is at fault if another answer with the same consequences goes
    /// right. It is not, if that goes wrong too although the outcome has worked elsewhere.
    fn likelihood(&self, rig: &mut Rig, trial: &Trial) -> i8 {
        let (machine, exchange) = (rig.machine, &trial.exchanges[self.at]);
        let mut nexts = trial.history.layers.get(self.at + 1).into_iter().flatten();
        let has_worked =
            nexts.any(|way| rig.cast.has_worked.contains(&(self.outcome, way.step.operation)));
        let Some(way) = trial.history.layers[self.at].first().filter(|_| has_worked) else {
            return 2;
        };
        let answers = rig.oracle.allowed_from(&way.from, &exchange.call);
        let is_answer = !exchange.is_by_test && !exchange.results.is_empty();
        if !is_answer
            || read_by(machine.model, self.decision).is_disjoint(&holding_answers(machine.model))
        {
            return 1;
        }
        let path = |step: &Step| {
            Vec::from_iter(step.marks.iter().copied().filter(|&it| !machine.model.is_probe(it)))
        };
        let alike: Vec<_> = answers
            .iter()
            .filter(|it| path(it) == path(&way.step) && it.results() != way.step.results())
            .collect();
        let is_answered = |it: &&crate::Exchange| {
            machine.model[it.call.operation].actor().is_some() && !it.results.is_empty()
        };
        let (index, mut recording) =
            (trial.exchanges[..self.at].iter().filter(is_answered).count(), trial.recording());
        let Some((other, answer)) =
            alike.get(alike.len() / 2).zip(recording.answers.get_mut(index))
        else {
            return 0;
        };
        answer.results = machine.results(other);
        let again = rig.play_quietly(&recording, Watch::EachStep);
        if again.ending.is_some() && again.exchanges.len() == trial.exchanges.len() { 0 } else { 3 }
    }
}
