//! Settles the sizes of deferred sets and the values of constants.

mod constants;
mod pins;

use std::collections::BTreeSet;

use reqwright_model::{CarrierId, Expr, ExprKind, Members, Model, Op, Type, Value};

pub use constants::Constants;

/// When the properties rule out a deferred set's size, these sizes are tried, and those near the
/// numbers that the properties mention.
const SMALL_SIZES: std::ops::RangeInclusive<u32> = 1..=8;
const MAX_SIZE: u32 = 100_000;
const MAX_ATTEMPTS: usize = 200;

#[derive(Clone, Debug)]
pub struct Settings {
    /// The size of a deferred set that neither the model nor `set_sizes` gives one.
    pub default_set_size: u32,
    /// Sizes that replace those that the model asks for.
    pub set_sizes: Vec<(CarrierId, u32)>,
    /// Whether to fix constants in deferred sets to one of their symmetric values, as ProB does.
    pub pin_constants: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self { default_set_size: 3, set_sizes: Vec::new(), pin_constants: false }
    }
}

pub fn settle(model: &Model, settings: &Settings) -> Constants {
    let size = |id: CarrierId| match &model[id].members {
        Members::Named(names) => names.len() as u32,
        Members::Deferred { size } => {
            let asked =
                settings.set_sizes.iter().rfind(|(other, _)| *other == id).map(|&(_, size)| size);
            asked.or(*size).unwrap_or(settings.default_set_size).max(1)
        }
    };
    let mut attempts = 0..MAX_ATTEMPTS;
    let mut attempt =
        |sizes: Vec<u32>| attempts.next().map(|_| Constants::solve(model, sizes, settings));
    let conjuncts: Vec<_> =
        model.properties.iter().flat_map(|claim| claim.predicate.conjuncts()).collect();
    let candidates = candidate_sizes(&conjuncts);
    let resized = |from: &Constants, sets: &[CarrierId], size: u32| {
        let mut sizes = from.terms.sizes.clone();
        sets.iter().for_each(|set| sizes[set.index()] = size);
        sizes
    };
    let mut best = Constants::solve(model, model.carrier_ids().map(size).collect(), settings);

    // A conjunct that is false outright says which sets to resize, so each set is settled by
    // itself.
    while best.is_unsatisfiable() {
        let blamed = best.false_conjunct.map_or(&conjuncts[..], |at| &conjuncts[at..=at]);
        let sets = deferred_sets(model, blamed);
        let groups = sets.chunks(1).rev().chain((sets.len() > 1).then_some(&sets[..]));
        let trials = groups.flat_map(|group| candidates.iter().map(move |&size| (group, size)));
        let progress = |trial: &Constants| trial.progress() > best.progress();
        let mut trials = trials.map_while(|(group, size)| attempt(resized(&best, group, size)));
        match trials.find(progress) {
            Some(better) => best = better,
            None => break,
        }
    }
    best
}

fn parts<'e>(conjuncts: &[&'e Expr]) -> impl Iterator<Item = &'e Expr> {
    let mut pending = conjuncts.to_vec();
    std::iter::from_fn(move || pending.pop().inspect(|expr| pending.extend(expr.children())))
}

fn candidate_sizes(conjuncts: &[&Expr]) -> BTreeSet<u32> {
    let mentioned = parts(conjuncts).filter_map(|expr| match &expr.kind {
        ExprKind::Literal(Value::Int(number)) => u32::try_from(number).ok(),
        ExprKind::Op(Op::SetOf, members) => Some(members.len() as u32),
        _ => None,
    });
    let near =
        mentioned.filter(|size| (1..MAX_SIZE).contains(size)).flat_map(|size| [size, size + 1]);
    SMALL_SIZES.chain(near).collect()
}

fn deferred_sets(model: &Model, conjuncts: &[&Expr]) -> Vec<CarrierId> {
    let sets =
        parts(conjuncts).filter_map(|expr| deferred(model, expr.ty.element().unwrap_or(&expr.ty)));
    sets.collect::<BTreeSet<_>>().into_iter().collect()
}

fn deferred(model: &Model, ty: &Type) -> Option<CarrierId> {
    match ty {
        Type::Carrier(id) if matches!(model[*id].members, Members::Deferred { .. }) => Some(*id),
        _ => None,
    }
}
