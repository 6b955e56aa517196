//! Finds tests for a scripted model by playing both sides, since its states are too many to search.
//!
//! Each round steers a few runs towards the marks that are still wanted, and keeps the best. Runs
//! of one cycle come first. Longer ones are tried only for what those cannot reach.

use std::collections::BTreeSet;
use std::time::Instant;

use reqwright_engine::{Machine, State, Step, Trouble};
use reqwright_model::MarkId;

use crate::steer::{Move, Steerer};
use crate::{Bounds, Route};

const RUNS_PER_ROUND: usize = 4;
/// For each round in a row that finds nothing: how many cycles a run may have, after how many
/// calls with no gain it heads for the end, and how far it searches before it starts.
const EFFORTS: [(usize, usize, u64); 12] = [
    (1, 16, 0),
    (1, 16, 0),
    (1, 64, 0),
    (1, 64, 0),
    (1, 256, 0),
    (1, 16, 0),
    (8, 16, 20_000),
    (1, 1_024, 0),
    (8, 64, 0),
    (64, 64, 0),
    (256, 256, 0),
    (1_024, 1_024, 0),
];
/// How many steps may be weighed with no gain, beyond what the first round took.
const FRUITLESS_WORK: u64 = 120_000;
/// After so many, it gives up if only boundaries are left, since many cannot be met exactly.
const MISSES_FOR_BOUNDARIES: usize = 5;
/// How many steps one run may take, and weigh.
const MAX_STEPS: usize = 50_000;
const MAX_WORK: u64 = 200_000;
const MAX_CANDIDATES: usize = 64;

/// A run of the model, and what an observer of it would know to have happened.
#[derive(Clone, Debug)]
pub struct Rehearsal {
    pub route: Route,
    /// Each mark with the index of the step that makes it certain, in order of that.
    pub marks: Vec<(usize, MarkId)>,
    /// A fault in the model that a step from its end would meet.
    pub fault: Option<Trouble>,
}

/// A state that agrees with the run, and the marks that would be new if it is the true one.
struct Candidate {
    state: State,
    marks: BTreeSet<MarkId>,
}

/// The runs that are kept. `note` hears of each step that any run takes.
pub fn rehearse(
    machine: &Machine,
    starts: &[State],
    wanted: Vec<bool>,
    bounds: Bounds,
    note: &mut dyn FnMut(&State, &Step),
    progress: &mut dyn FnMut(usize),
) -> Vec<Rehearsal> {
    let (model, mut steerer, began) = (machine.model, Steerer::new(machine, 0), Instant::now());
    let (mut wanted, mut kept, mut misses) = (wanted, Vec::new(), 0);
    let (mut allowance, mut last_gain) = (None, 0);
    while let Some(&effort) =
        EFFORTS.get(misses).filter(|_| wanted.contains(&true) && !starts.is_empty())
    {
        progress(wanted.iter().filter(|&&wanted| wanted).count());
        let runs =
            (0..RUNS_PER_ROUND).take_while(|_| began.elapsed() < bounds.max_time).map(|at| {
                steerer.wanted.clone_from(&wanted);
                let start = &starts[steerer.start(starts.len())];
                let effort = if at == 0 { effort } else { (effort.0, effort.1, 0) };
                let run = play(machine, &mut steerer, start, effort, note);
                steerer.wanted.clone_from(&wanted);
                let gain: usize = run.marks.iter().map(|&(_, mark)| steerer.worth(mark)).sum();
                let gain = if run.fault.is_some() { usize::MAX } else { gain };
                ((gain, std::cmp::Reverse(run.route.steps.len())), run)
            });
        let best = runs.max_by_key(|(score, _)| *score);
        let allowance = *allowance.get_or_insert(FRUITLESS_WORK + 6 * steerer.work);
        match best {
            Some((_, run)) if run.fault.is_some() => {
                return kept.into_iter().chain([run]).collect();
            }
            Some(((1.., _), run)) => {
                run.marks.iter().for_each(|(_, mark)| wanted[mark.index()] = false);
                // What needed a search may be followed by more of its kind.
                misses = if effort.2 > 0 { misses } else { 0 };
                last_gain = steerer.work;
                kept.push(run);
            }
            Some(_)
                if misses + 1 >= MISSES_FOR_BOUNDARIES
                    && model.mark_ids().all(|it| steerer.worth(it) < 2) =>
            {
                break;
            }
            Some(_) if steerer.work - last_gain < allowance => misses += 1,
            _ => break,
        }
    }
    kept
}

fn play(
    machine: &Machine,
    steerer: &mut Steerer,
    start: &State,
    (cycles, patience, search): (usize, usize, u64),
    note: &mut dyn FnMut(&State, &Step),
) -> Rehearsal {
    let model = machine.model;
    let mut run = Rehearsal {
        route: Route { start: start.clone(), steps: Vec::new() },
        marks: Vec::new(),
        fault: None,
    };
    let mut candidates = vec![Candidate { state: start.clone(), marks: BTreeSet::new() }];
    let (mut known, mut cycle, mut calls_since_gain) = (BTreeSet::new(), 0, 0);
    // Where the run may be cut: at the first return after its last gain, or better at the first end
    // of a cycle after that.
    let (mut cut, mut is_cut_due, mut is_cut_final) = (0, false, true);
    let mut past = Vec::new();
    steerer.restart();
    let last_work = steerer.work + search + if cycles == 1 { MAX_WORK } else { MAX_WORK / 16 };
    while steerer.work < last_work
        && cycle < cycles
        && calls_since_gain < 2 * patience
        && run.route.steps.len() < MAX_STEPS
    {
        let states: Vec<_> = candidates.iter().map(|it| it.state.clone()).collect();
        let moves = steerer.correct_moves(&states);
        if let Some(fault) = steerer.fault.take() {
            return Rehearsal { fault: Some(fault), ..run };
        }
        if let Some(earlier) = past.pop_if(|_| moves.is_empty() && machine.is_open(&states[0])) {
            steerer.dead_ends.extend(states);
            run.route.steps.pop();
            let lost = run.marks.extract_if(.., |&mut (at, _)| at == run.route.steps.len());
            lost.for_each(|(_, mark)| _ = known.remove(&mark));
            (candidates, cut) = (earlier, cut.min(run.route.steps.len()));
            continue;
        }
        let is_first = run.route.steps.is_empty();
        if moves.is_empty()
            || (is_first
                && search > 0
                && !steerer.look_ahead(moves.iter().map(|it| &it.step), search))
        {
            break;
        }
        let Move { from, step } = &moves[steerer.choose(&moves)];
        note(&states[*from], step);
        let next = follow(&candidates, &moves, step, &known);
        past.push(std::mem::replace(&mut candidates, next));
        // These are being tried, and so no longer lure.
        let tried = candidates.iter().flat_map(|it| &it.marks);
        let lures: Vec<_> = tried.filter(|mark| steerer.wanted[mark.index()]).collect();
        lures.iter().for_each(|mark| steerer.wanted[mark.index()] = false);
        if !lures.is_empty() {
            (calls_since_gain, is_cut_due, is_cut_final) = (0, true, false);
        }
        let is_certain = |mark: &&MarkId| candidates.iter().all(|it| it.marks.contains(mark));
        for mark in candidates[0].marks.iter().filter(is_certain).copied().collect::<Vec<_>>() {
            candidates.iter_mut().for_each(|it| _ = it.marks.remove(&mark));
            known.insert(mark);
            run.marks.push((run.route.steps.len(), mark));
        }
        run.route.steps.push(step.clone());
        if model[step.operation].is_by_test() {
            calls_since_gain += 1;
            if calls_since_gain == patience {
                steerer.lose_taste();
            } else if calls_since_gain < patience && steerer.random.usize(..patience) == 0 {
                steerer.change_taste();
            }
        }
        let is_idle = machine.is_idle(&step.next);
        if (is_cut_due && !machine.is_open(&step.next)) || (is_idle && !is_cut_final) {
            (cut, is_cut_due, is_cut_final) = (run.route.steps.len(), false, is_idle);
        }
        // Calls that no scenario takes up are no cycle of their own.
        cycle += usize::from(
            is_idle && run.route.steps.iter().rev().take(2).any(|it| is_eventful(machine, it)),
        );
    }
    run.route.steps.truncate(cut);
    run.marks.retain(|&(at, _)| at < cut);
    run
}

fn is_eventful(machine: &Machine, step: &Step) -> bool {
    machine.model[step.operation].actor().is_some()
        || step.marks.iter().any(|&mark| machine.model.is_in_script(mark))
}

/// The candidates after a step, as one who sees only its call and results would have them.
fn follow(
    candidates: &[Candidate],
    moves: &[Move],
    taken: &Step,
    known: &BTreeSet<MarkId>,
) -> Vec<Candidate> {
    let mut next: Vec<Candidate> = Vec::new();
    for Move { from, step } in
        moves.iter().filter(|it| it.step.same_call(taken) && it.step.results() == taken.results())
    {
        let new = step.marks.iter().filter(|mark| !known.contains(mark));
        let marks: BTreeSet<_> = candidates[*from].marks.iter().chain(new).copied().collect();
        match next.iter_mut().find(|it| it.state == step.next) {
            Some(same) => same.marks.retain(|mark| marks.contains(mark)),
            None => next.push(Candidate { state: step.next.clone(), marks }),
        }
    }
    next.truncate(MAX_CANDIDATES);
    next
}
