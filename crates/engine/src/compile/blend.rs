//! Goes through records and unions. Outcomes are cut off after a number, so where choices are
//! sampled, every variant and every value of every field comes early.

use std::collections::BTreeMap;
use std::sync::Arc;

use fastrand::Rng;
use reqwright_model::Op;
use rustc_hash::FxHashSet;

use super::binder::EXACT_BREADTH;
use super::frame::FULL_BREADTH;
use super::search::{Rest, Target};
use super::{Compiler, Frame, Halt, Next, Scope, then};
use crate::plan::Move;
use crate::term::{HUGE, Term};
use crate::value::{Kind, Layout, Store, Word};

/// How many combinations of the fields' samples are all tried.
const MAX_COMBINATIONS: u64 = 1024;
/// How many combinations are drawn, after those that give each field each of its values.
const DRAWN_COMBINATIONS: u64 = 64;
/// How many values at each end of a column of a list come early.
const COLUMN_RUN: usize = 4;

/// Whether the parts of a set with so many elements are listed and then blended.
fn blends(frame: &Frame, size: f64) -> bool {
    frame.breadth < FULL_BREADTH || (frame.breadth != EXACT_BREADTH && size.is_infinite())
}

/// The elements that each search puts on the stack, and whether any search was cut.
fn lists(frame: &mut Frame, searches: &[Next]) -> Result<(Vec<Vec<Word>>, bool), Halt> {
    let (earlier, start) = (frame.cut.take(), frame.stack.len());
    let list = |search: &Next| {
        frame.branch(search.as_ref())?;
        Ok(frame.stack.split_off(start))
    };
    let lists: Result<_, _> = searches.iter().map(list).collect();
    let is_cut = frame.cut.is_some();
    frame.cut = earlier.or(frame.cut);
    Ok((lists?, is_cut))
}

impl<'a> Compiler<'a> {
    /// Hands a value to a target that several searches share.
    pub(super) fn hand_over(&mut self, value: &Term, scope: &Scope, to: &Arc<Target>) -> Next {
        let (value, target) = (self.value(value, scope), to.clone());
        then(move |frame| value.eval(frame).and_then(|value| target.run(frame, value)))
    }

    pub(super) fn each_of_variants(
        &mut self,
        variable: &Term,
        set: &Term,
        fields: &[Term],
        scope: &Scope,
        rest: Rest<'_, 'a>,
    ) -> Next {
        let target = Arc::new(self.target(variable, scope, rest));
        let (mut direct, mut stacked, size) = (Vec::new(), Vec::new(), set.size);
        for values in self.terms.variant_sets(set.layout.element(), fields, set.span) {
            let value = self.terms.fresh(values.layout.element(), variable.span);
            direct.push(self.each(&value, &values, scope, &mut |compiler, scope| {
                compiler.hand_over(&value, scope, &target)
            }));
            stacked.push(self.stacked(&values, variable.span, scope));
        }
        then(move |frame| {
            if !blends(frame, size) {
                return direct.iter().try_for_each(|variant| variant(frame));
            }
            let (mut lists, _) = lists(frame, &stacked)?;
            let first = frame.first_of(lists.len() as u64);
            lists.rotate_left(first as usize);
            let longest = lists.iter().map(Vec::len).max().unwrap_or(0);
            (0..longest)
                .flat_map(|at| lists.iter().filter_map(move |list| list.get(at)))
                .try_for_each(|&value| target.run(frame, value))
        })
    }

    /// It makes no plan, which might choose to go through this very product, and so never end.
    pub(super) fn each_of_product(
        &mut self,
        variable: &Term,
        set: &Term,
        scope: &Scope,
        rest: Rest<'_, 'a>,
    ) -> Next {
        let terms = self.terms;
        let (mut front, mut factors, mut joints) = (set, Vec::new(), Vec::new());
        while let Some((Op::Product, [left, right])) = front.as_op().filter(|_| front.is_symbolic())
        {
            factors.insert(0, right.clone());
            joints.insert(0, front.layout.element().clone());
            front = left;
        }
        factors.insert(0, front.clone());
        let mut parts = Vec::new();
        for factor in &mut factors {
            *factor = terms.hoist(factor, &mut parts, &|part| !part.is_atom());
        }
        let fresh = |set: &Term| terms.fresh(set.layout.element(), variable.span);
        let fields: Vec<_> = factors.iter().map(fresh).collect();
        let tuple = terms.tuple(&fields).expect("a product has factors");
        let each = |(variable, set)| Move::Each { variable, set };
        let loops: Vec<_> = fields.into_iter().zip(factors.clone()).map(each).collect();
        let parts: Vec<_> = parts.into_iter().map(Move::assign).collect();
        self.moves(&parts, scope, &mut |compiler, scope| {
            let target = Arc::new(compiler.target(variable, scope, rest));
            let nested = compiler.moves(&loops, scope, &mut |compiler, scope| {
                compiler.hand_over(&tuple, scope, &target)
            });
            let stacked: Vec<_> =
                factors.iter().map(|set| compiler.stacked(set, variable.span, scope)).collect();
            let (joints, size) = (joints.clone(), set.size);
            then(move |frame| {
                if !blends(frame, size) {
                    return nested(frame);
                }
                let (lists, is_cut) = lists(frame, &stacked)?;
                combine(frame, &target, &joints, &lists, is_cut)
            })
        })
    }
}

/// Runs the tuples with an element from each list, or a sample of them.
fn combine(
    frame: &mut Frame,
    target: &Target,
    joints: &[Layout],
    lists: &[Vec<Word>],
    is_cut: bool,
) -> Result<(), Halt> {
    let sizes = || lists.iter().map(|list| list.len() as u64);
    let total = sizes().fold(1, u64::saturating_mul);
    let mut tried = FxHashSet::default();
    let mut run = |frame: &mut Frame, place: &mut dyn FnMut(u64) -> u64| {
        frame.charge(lists.len() as u64, target.span)?;
        let mut row: Vec<_> =
            lists.iter().rev().map(|list| list[place(list.len() as u64) as usize]).collect();
        let first = row.pop().expect("a product has factors");
        let join = |left, (joint, &right): (&Layout, _)| joint.join(&frame.heap.store, left, right);
        let tuple = joints.iter().zip(row.iter().rev()).fold(first, join);
        if tried.insert(tuple) { target.run(frame, tuple) } else { Ok(()) }
    };
    if total > frame.breadth.min(MAX_COMBINATIONS) {
        let mut random = frame.random.as_mut().map_or(Rng::with_seed(0), Rng::fork);
        for round in 0..sizes().max().unwrap_or(0) {
            run(frame, &mut |size| round % size)?;
        }
        for _ in 0..DRAWN_COMBINATIONS {
            run(frame, &mut |size| random.u64(..size))?;
        }
    }
    let square = frame.breadth * frame.breadth;
    if total > if is_cut { square.min(MAX_COMBINATIONS) } else { square.max(HUGE as u64) } {
        frame.cut.get_or_insert(target.span);
        return Ok(());
    }
    (0..total).try_for_each(|mut digits| {
        run(frame, &mut |size| {
            let digit = digits % size;
            digits /= size;
            digit
        })
    })
}

/// A list's elements, starting with those in which a field is at an end or near a landmark.
pub(super) fn notable_first(frame: &Frame, element: &Layout, list: &[Word]) -> Vec<Word> {
    fn note(frame: &Frame, layout: &Layout, column: Vec<Word>, is_notable: &mut [bool]) {
        let store: &Store = &frame.heap.store;
        if let (Kind::Pair(left, right), false) = (layout.kind(), layout.is_real()) {
            let (lefts, rights) = column.iter().map(|&pair| layout.split(store, pair)).unzip();
            note(frame, left, lefts, is_notable);
            return note(frame, right, rights, is_notable);
        }
        let mut places = BTreeMap::new();
        for (at, word) in column.into_iter().enumerate() {
            places.entry(word).or_insert([at; 2])[1] = at;
        }
        let mut places: Vec<_> = places.into_iter().collect();
        places.sort_by(|a, b| layout.compare(store, a.0, b.0));
        for (rank, &(word, ends)) in places.iter().enumerate() {
            let is_at_an_end = rank.min(places.len() - 1 - rank) < COLUMN_RUN;
            let is_finite = matches!(layout.kind(), Kind::Finite);
            if is_at_an_end || is_finite || (layout.is_int() && frame.landmarks.is_near(word)) {
                ends.into_iter().for_each(|at| is_notable[at] = true);
            }
        }
    }
    let mut is_notable = vec![false; list.len()];
    note(frame, element, list.to_vec(), &mut is_notable);
    let mut order: Vec<_> = (0..list.len()).collect();
    order.sort_by_key(|&at| !is_notable[at]);
    order.into_iter().map(|at| list[at]).collect()
}
