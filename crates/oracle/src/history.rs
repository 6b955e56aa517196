//! The model's steps that explain a whole run.

use hashbrown::HashSet;
use reqwright_engine::{State, Step};
use reqwright_model::MarkId;

#[derive(Clone, Debug)]
pub struct Transition {
    pub from: State,
    pub step: Step,
}

/// For each call of a run, the steps that explained it when it was made.
#[derive(Clone, Debug, Default)]
pub struct History {
    pub layers: Vec<Vec<Transition>>,
}

impl History {
    /// Drops the steps that later calls ruled out. Only then is a mark that all steps of a layer
    /// share known to have been hit.
    pub fn prune(&mut self) {
        for at in (1..self.layers.len()).rev() {
            let (earlier, later) = self.layers.split_at_mut(at);
            if earlier[at - 1].len() > 1 && !later[0].is_empty() {
                let alive: HashSet<_> =
                    later[0].iter().map(|transition| &transition.from).collect();
                earlier[at - 1].retain(|transition| alive.contains(&transition.step.next));
            }
        }
    }
}

/// The marks that every one of these ways hit, in order and once each.
pub fn common_marks<'a>(ways: impl IntoIterator<Item = &'a [MarkId]>) -> Vec<MarkId> {
    let mut ways = ways.into_iter();
    let mut common = ways.next().map(<[_]>::to_vec).unwrap_or_default();
    ways.for_each(|marks| common.retain(|mark| marks.contains(mark)));
    common.sort();
    common.dedup();
    common
}
