//! The constants of a model: the likeliest places for behaviour to change.

use reqwright_model::{Expr, ExprKind, Model, Op, Spelling, Stmt, Type, Value};

use crate::term::{Term, Terms};
use crate::value::{Heap, Kind, Layout, Word, integer};

/// How many of each kind are taken from a model, and from one value or state.
const MAX_LANDMARKS: usize = 256;
const MAX_PARTS: usize = 32;
/// Around how many literals and lengths every sample has strings, and the longest such length.
const MAX_VARIED: usize = 6;
const MAX_LENGTH: usize = 1_024;

#[derive(Default)]
pub struct Landmarks {
    pub(super) integers: Vec<i128>,
    pub(super) reals: Vec<Word>,
    pub(super) strings: Vec<Word>,
    /// The strings that the model spells out, if samples are to be built around them.
    pub(super) literals: Vec<String>,
    /// Whether values that no type bounds stay within what everyday numbers hold exactly.
    pub(super) is_moderate: bool,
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
        let lowered = expressions.iter().map(|expression| terms.lower(model, expression));
        let mut found = Landmarks::among(terms, lowered.collect());
        if model.spelling == Spelling::Words {
            found.is_moderate = true;
            found.add_strings(terms, expressions);
        }
        found
    }

    /// Strings that nearly are the literals, or hold them, or have lengths that may matter.
    fn add_strings(&mut self, terms: &Terms, mut pending: Vec<&Expr>) {
        let mut looks_inside = false;
        while let Some(expression) = pending.pop() {
            match &expression.kind {
                ExprKind::Literal(Value::String(text)) if !text.is_empty() => {
                    add(&mut self.literals, [text.to_string()]);
                }
                ExprKind::Op(Op::Characters | Op::Size | Op::Card, of) => {
                    looks_inside |= of[0].ty == Type::String;
                }
                _ => {}
            }
            pending.extend(expression.children());
        }
        let lengths = self.integers.iter().filter_map(|&it| usize::try_from(it).ok());
        let lengths = lengths.filter(|length| looks_inside && (2..=MAX_LENGTH).contains(length));
        let lengths = lengths.take(MAX_VARIED).flat_map(|length| length - 1..=length + 1);
        let literals = &self.literals[..self.literals.len().min(MAX_VARIED)];
        let mut texts: Vec<_> = literals.iter().flat_map(|it| near_misses(it, "x")).collect();
        texts.extend(lengths.clone().map(|length| "a".repeat(length)));
        let few = literals.iter().take(if looks_inside { MAX_VARIED / 2 } else { 0 });
        for literal in few.clone() {
            texts.extend(few.clone().map(|other| format!("{literal}{other}")));
            texts.extend(lengths.clone().take(9).map(|width| format!("{literal:x<width$}")));
        }
        add(&mut self.strings, texts.iter().map(|text| terms.store.intern_string(text)));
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

/// The literal with letters after it, with letters before it, one character short, and in the other
/// case.
pub(super) fn near_misses(literal: &str, letters: &str) -> [String; 4] {
    let (mut short, upper) = (literal.to_owned(), literal.to_uppercase());
    short.pop();
    let recased = if upper == literal { literal.to_lowercase() } else { upper };
    [format!("{literal}{letters}"), format!("{letters}{literal}"), short, recased]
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
