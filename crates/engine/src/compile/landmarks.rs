//! The constants of a model: the likeliest places for behaviour to change.

use reqwright_model::{Expr, Model, Op, Stmt};

use crate::term::{Term, Terms};
use crate::value::{Heap, Kind, Layout, Word, integer};

/// How many of each kind are taken from a model, and from one value or state.
const MAX_LANDMARKS: usize = 256;
const MAX_PARTS: usize = 32;

#[derive(Default)]
pub struct Landmarks {
    pub(super) integers: Vec<i128>,
    pub(super) reals: Vec<Word>,
    pub(super) strings: Vec<Word>,
}

impl Landmarks {
    /// The values that the model's expressions fold to, as far as `terms` knows its constants.
    pub fn of(model: &Model, terms: &Terms) -> Landmarks {
        let bodies = model.operations.iter().map(|operation| &operation.body);
        let scenarios = model.scenarios.iter().map(|scenario| &scenario.body);
        let mut statements: Vec<&Stmt> =
            [&model.initialisation].into_iter().chain(bodies).chain(scenarios).collect();
        let claims = model.invariants.iter().map(|claim| &claim.predicate);
        let guards = model.operations.iter().map(|operation| &operation.guard);
        let answers = model.operations.iter().flat_map(|operation| &operation.answers);
        let mut expressions: Vec<&Expr> = claims.chain(guards).chain(answers).collect();
        while let Some(statement) = statements.pop() {
            expressions.extend(statement.expressions());
            statements.extend(statement.children());
        }
        Landmarks::among(
            terms,
            expressions.into_iter().map(|expression| terms.lower(model, expression)).collect(),
        )
    }

    pub fn among(terms: &Terms, expressions: Vec<Term>) -> Landmarks {
        let invented = ["a", "b", "c1"].map(|text| terms.store.intern_string(text));
        let mut found = Landmarks { strings: invented.to_vec(), ..Landmarks::default() };
        let heap = Heap::new(terms.store.clone());
        let mut pending: Vec<_> = expressions.iter().map(|term| (term, false)).collect();
        while let Some((term, is_padded)) = pending.pop() {
            // The zeros that stand for the fields of other variants are none of the model's values.
            let pads = matches!(term.as_op(), Some((Op::Pair, _)))
                && (is_padded || term.layout.is_union());
            pending.extend(term.form.children().into_iter().map(|child| (child, pads)));
            let Some(value) = term.as_const() else { continue };
            let parts = |wanted| {
                let parts = parts(&heap, vec![(&term.layout, value)], wanted).into_iter();
                parts.filter(|&word| word != 0 || !is_padded)
            };
            let integers = parts(Layout::is_int);
            let integers = integers.filter_map(|word| integer::as_bound(&terms.store, word));
            add(&mut found.integers, integers);
            add(&mut found.reals, parts(Layout::is_real));
            add(&mut found.strings, parts(Layout::is_string));
        }
        found
    }

    pub(super) fn is_near(&self, integer: Word) -> bool {
        self.integers.iter().any(|landmark| landmark.abs_diff(integer.into()) <= 1)
    }
}

fn add<T: PartialEq>(known: &mut Vec<T>, values: impl IntoIterator<Item = T>) {
    for value in values {
        known.extend((known.len() < MAX_LANDMARKS && !known.contains(&value)).then_some(value));
    }
}

/// Some of the values with a `wanted` layout that lie in these values, at any depth.
pub(super) fn parts(
    heap: &Heap,
    mut pending: Vec<(&Layout, Word)>,
    wanted: fn(&Layout) -> bool,
) -> Vec<Word> {
    let mut found = Vec::new();
    while let Some((layout, word)) = pending.pop().filter(|_| found.len() < MAX_PARTS) {
        match layout.kind() {
            _ if wanted(layout) => add(&mut found, [word]),
            _ if layout.is_real() => {}
            _ if layout.is_union() => pending.extend(layout.open(&heap.store, word).1),
            Kind::Pair(left, right) => {
                let sides = layout.split(&heap.store, word);
                pending.extend([(right, sides.1), (left, sides.0)]);
            }
            Kind::Set(element) if layout.is_list() => {
                let list = heap.list(word);
                let ends = list.iter().take(4).chain(list.iter().skip(4).rev().take(4));
                pending.extend(ends.map(|&word| (element, word)));
            }
            _ => {}
        }
    }
    found
}
