//! One thread's view of the values, and the operators on plain sets.
//!
//! A list made during an evaluation lives in scratch space, under a negative word, until it is
//! released. It is interned only when it goes into a state or into another value.

use std::cmp::Ordering;
use std::sync::Arc;

use super::{BOXED, Computed, Kind, Layout, MAX_ELEMENTS, NoValue, Store, Word, integer};

pub const EMPTY: Word = 0;

/// The positions of a mask's bits, from the lowest.
#[derive(Clone, Copy)]
pub struct Bits(pub Word);

impl Iterator for Bits {
    type Item = Word;

    #[inline]
    fn next(&mut self) -> Option<Word> {
        let position = (self.0 != 0).then(|| self.0.trailing_zeros().into());
        self.0 &= self.0.wrapping_sub(1);
        position
    }
}

pub struct Heap {
    pub store: Arc<Store>,
    scratch: Vec<Vec<Word>>,
    /// The scratch lists from here on are free. Lowering it releases lists.
    pub top: usize,
    /// A measure of effort: the elements made and the candidates tried.
    pub work: u64,
}

impl Heap {
    pub fn new(store: Arc<Store>) -> Self {
        Self { store, scratch: Vec::new(), top: 0, work: 0 }
    }

    #[inline]
    pub fn list(&self, list: Word) -> &[Word] {
        if list < 0 { &self.scratch[!list as usize] } else { self.store.list(list) }
    }

    /// The value's one word, which outlives the scratch space.
    #[inline]
    pub fn keep(&self, layout: &Layout, value: Word) -> Word {
        if layout.is_list() && value < 0 { self.store.intern_list(self.list(value)) } else { value }
    }

    /// About how many words of the store a value that has just been made takes.
    #[inline]
    pub fn weight(&self, layout: &Layout, value: Word) -> u64 {
        const ENTRY: u64 = 16;
        let contents = match layout.kind() {
            Kind::Set(_) if layout.is_list() && value < 0 => self.list(value).len(),
            Kind::Int if value >= BOXED => {
                self.store.integer(value - BOXED).as_sign_words().1.len()
            }
            Kind::Pair(..) if value >= BOXED => 2,
            Kind::String => return self.store.string(value).len() as u64 / 8,
            _ => return 0,
        };
        ENTRY + contents as u64
    }

    /// A set's elements, in order.
    #[inline]
    pub fn elements(&self, layout: &Layout, set: Word) -> impl Iterator<Item = Word> + use<'_> {
        let (mask, list) = if layout.is_list() { (0, self.list(set)) } else { (set, &[][..]) };
        Bits(mask).chain(list.iter().copied())
    }

    #[inline]
    pub fn size(&self, layout: &Layout, set: Word) -> usize {
        if layout.is_list() { self.list(set).len() } else { set.count_ones() as usize }
    }

    #[inline]
    pub fn contains(&self, layout: &Layout, set: Word, value: Word) -> bool {
        if !layout.is_list() {
            return set >> value & 1 == 1;
        }
        let element = layout.element();
        self.list(set).binary_search_by(|&other| element.compare(&self.store, other, value)).is_ok()
    }

    #[inline]
    pub fn equal_lists(&self, a: Word, b: Word) -> bool {
        a == b || ((a < 0 || b < 0) && self.list(a) == self.list(b))
    }

    /// The set of the elements that `fill` gives, in any order and with any repeats.
    #[inline]
    pub fn build(&mut self, layout: &Layout, fill: impl FnOnce(&Heap, &mut Vec<Word>)) -> Word {
        self.build_sorted(layout, |heap, out| {
            fill(heap, out);
            let order = |a: &Word, b: &Word| layout.element().compare(&heap.store, *a, *b);
            if layout.is_list() && !out.is_sorted_by(|a, b| order(a, b).is_lt()) {
                out.sort_unstable_by(order);
                out.dedup();
            }
        })
    }

    /// The set of the elements that `fill` gives in rising order.
    #[inline]
    pub fn build_sorted(
        &mut self,
        layout: &Layout,
        fill: impl FnOnce(&Heap, &mut Vec<Word>),
    ) -> Word {
        if self.top == self.scratch.len() {
            self.scratch.push(Vec::new());
        }
        let at = self.top;
        let mut out = std::mem::take(&mut self.scratch[at]);
        out.clear();
        fill(self, &mut out);
        self.work += out.len() as u64 / 8;
        let set = if layout.is_list() && !out.is_empty() {
            self.top += 1;
            !(at as Word)
        } else {
            out.iter().fold(EMPTY, |mask, element| mask | 1 << element)
        };
        self.scratch[at] = out;
        set
    }

    /// The elements of a set that pass the test.
    #[inline]
    pub fn filter(
        &mut self,
        layout: &Layout,
        set: Word,
        keep: impl Fn(&Heap, Word) -> bool,
    ) -> Word {
        self.build_sorted(layout, |heap, out| {
            out.extend(heap.elements(layout, set).filter(|&element| keep(heap, element)));
        })
    }

    pub fn union_of_lists(&mut self, layout: &Layout, a: Word, b: Word) -> Word {
        if a == EMPTY || b == EMPTY {
            return a | b;
        }
        self.build_sorted(layout, |heap, out| {
            let element = layout.element();
            merge(heap.list(a), heap.list(b), out, |a, b| element.compare(&heap.store, a, b));
        })
    }

    pub fn is_subset(&self, layout: &Layout, a: Word, b: Word) -> bool {
        self.size(layout, a) <= self.size(layout, b)
            && self.elements(layout, a).all(|element| self.contains(layout, b, element))
    }

    pub fn union_of_all(&mut self, family: &Layout, sets: Word) -> Word {
        let layout = family.element();
        self.build(layout, |heap, out| {
            out.extend(heap.elements(family, sets).flat_map(|set| heap.elements(layout, set)));
        })
    }

    pub fn intersection_of_all(&mut self, family: &Layout, sets: Word) -> Computed {
        let first = self.elements(family, sets).next();
        let first = first.ok_or(NoValue::Undefined("the intersection of no sets"))?;
        let layout = family.element();
        Ok(self.filter(layout, first, |heap, element| {
            heap.elements(family, sets).all(|set| heap.contains(layout, set, element))
        }))
    }

    pub fn interval(&mut self, layout: &Layout, low: Word, high: Word) -> Computed {
        if integer::less(&self.store, high, low) {
            return Ok(EMPTY);
        }
        let span = integer::subtract(&self.store, high, low);
        within_limit(span as usize)?;
        Ok(self.build_sorted(layout, |heap, out| {
            out.extend((0..=span).map(|offset| integer::add(&heap.store, low, offset)));
        }))
    }
}

pub(super) fn within_limit(elements: usize) -> Result<(), NoValue> {
    if elements < MAX_ELEMENTS { Ok(()) } else { Err(NoValue::TooLarge) }
}

/// Merges two sorted lists. Where elements tie, those of `b` replace those of `a`.
#[inline]
pub(super) fn merge(
    mut a: &[Word],
    b: &[Word],
    out: &mut Vec<Word>,
    order: impl Fn(Word, Word) -> Ordering,
) {
    for &element in b {
        let before = a.partition_point(|&other| order(other, element).is_lt());
        out.extend_from_slice(&a[..before]);
        let ties = a[before..].iter().take_while(|&&other| order(other, element).is_eq()).count();
        a = &a[before + ties..];
        out.push(element);
    }
    out.extend_from_slice(a);
}
