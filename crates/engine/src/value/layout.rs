//! How the values of a type lie in a word.
//!
//! A type with few values is *dense*: its values are numbered from 0. A set of at most 64 possible
//! elements is a *mask*, with a bit for each; any other set is a sorted *list*. A record is laid
//! out as pairs nested to the left. So is a union, whose *columns* are a tag and then the fields of
//! every variant. The word 0 is the blank value in every layout.

use std::cmp::Ordering;
use std::ops::Range;
use std::sync::Arc;

use reqwright_model::{Type, Union};

use super::{BOXED, Store, Word, integer, real};

const MAX_DENSE: u64 = 1 << 30;
/// A pair that is not dense keeps its right side in the low bits, as a signed digit. The left side
/// gets more room, because tuples nest to the left.
const RIGHT_BITS: u32 = 21;
const RIGHT_HALF: Word = 1 << (RIGHT_BITS - 1);
const LEFT_HALF: Word = 1 << 40;

#[derive(Debug, PartialEq)]
pub enum Kind {
    Finite,
    Int,
    String,
    Pair(Layout, Layout),
    Set(Layout),
}

/// What a pair stands for.
#[derive(Clone, Debug, PartialEq)]
enum Coding {
    Plain,
    Real,
    /// The first column of each variant's fields, and then the number of columns.
    Union(Arc<Vec<usize>>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Layout {
    kind: Arc<Kind>,
    coding: Coding,
    /// Whether it holds a union, so that some of the numbers below `count` are no values.
    has_gaps: bool,
    /// The number of values if it is dense, and otherwise 0.
    count: u32,
    /// For a dense pair, the number of values of its right side, and otherwise 0.
    width: u32,
    /// Whether words below [`BOXED`] sort as their values do.
    ordered: bool,
    is_list: bool,
}

impl Layout {
    fn new(kind: Kind, count: Option<u64>, ordered: bool) -> Self {
        let count = count.filter(|&count| count <= MAX_DENSE).unwrap_or(0) as u32;
        let width = match &kind {
            Kind::Pair(_, right) if count > 0 => right.count,
            _ => 0,
        };
        let is_list = matches!(kind, Kind::Set(_)) && !ordered;
        let has_gaps = match &kind {
            Kind::Pair(left, right) => left.has_gaps || right.has_gaps,
            Kind::Set(element) => element.has_gaps,
            _ => false,
        };
        Self {
            kind: Arc::new(kind),
            coding: Coding::Plain,
            has_gaps,
            count,
            width,
            ordered,
            is_list,
        }
    }

    pub fn bool() -> Self {
        Self::new(Kind::Finite, Some(2), true)
    }

    pub fn int() -> Self {
        Self::new(Kind::Int, None, true)
    }

    pub fn real() -> Self {
        Self { coding: Coding::Real, ordered: false, ..Self::pair(&Self::int(), &Self::int()) }
    }

    fn union(union: &Union, sizes: &[u32]) -> Self {
        let mut layout = Self::new(Kind::Finite, Some(union.variants.len() as u64), true);
        let mut starts = vec![1];
        for variant in &union.variants {
            starts.push(starts[starts.len() - 1] + variant.fields.len());
            for (_, ty) in &variant.fields {
                layout = Self::pair(&layout, &Self::of(ty, sizes));
            }
        }
        let has_gaps = matches!(layout.kind(), Kind::Pair(..));
        Self { coding: Coding::Union(Arc::new(starts)), has_gaps, ..layout }
    }

    pub fn pair(left: &Layout, right: &Layout) -> Self {
        let count = left.count().zip(right.count()).map(|(left, right)| left * right);
        Self::new(Kind::Pair(left.clone(), right.clone()), count, left.ordered && right.ordered)
    }

    pub fn set(element: &Layout) -> Self {
        let bits = element.count().filter(|&count| count <= 64);
        let count = bits.and_then(|bits| 1_u64.checked_shl(bits as u32));
        Self::new(Kind::Set(element.clone()), count, bits.is_some())
    }

    /// `sizes` has the number of members of each carrier.
    pub fn of(ty: &Type, sizes: &[u32]) -> Self {
        match ty {
            Type::Bool => Self::bool(),
            Type::Int | Type::Decimal(_) | Type::Duration | Type::Instant => Self::int(),
            Type::Real => Self::real(),
            Type::Union(union) => Self::union(union, sizes),
            Type::String => Self::new(Kind::String, None, false),
            Type::Carrier(id) => Self::new(Kind::Finite, Some(sizes[id.index()].into()), true),
            Type::Pair(sides) => Self::pair(&Self::of(&sides.0, sizes), &Self::of(&sides.1, sizes)),
            Type::Set(element, _) => Self::set(&Self::of(element, sizes)),
            Type::Record(fields) => {
                let fields = fields.iter().map(|(_, ty)| Self::of(ty, sizes));
                let unit = || Self::new(Kind::Finite, Some(1), true);
                fields.reduce(|left, right| Self::pair(&left, &right)).unwrap_or_else(unit)
            }
        }
    }

    #[inline]
    pub fn kind(&self) -> &Kind {
        &self.kind
    }

    /// The number of values, if it is dense.
    pub fn count(&self) -> Option<u64> {
        (self.count > 0).then_some(self.count.into())
    }

    pub fn is_int(&self) -> bool {
        matches!(self.kind(), Kind::Int)
    }

    pub fn is_real(&self) -> bool {
        self.coding == Coding::Real
    }

    pub fn is_string(&self) -> bool {
        matches!(self.kind(), Kind::String)
    }

    pub fn is_union(&self) -> bool {
        matches!(self.coding, Coding::Union(_))
    }

    pub fn has_gaps(&self) -> bool {
        self.has_gaps
    }

    fn starts(&self) -> &[usize] {
        match &self.coding {
            Coding::Union(starts) => starts,
            _ => unreachable!("the type checker has made sure that this is a union"),
        }
    }

    pub fn variants(&self) -> usize {
        self.starts().len() - 1
    }

    /// The columns that hold a variant's fields.
    pub fn fields_of(&self, variant: usize) -> Range<usize> {
        self.starts()[variant]..self.starts()[variant + 1]
    }

    /// A variant's share of a list that has an entry for each field of each variant.
    pub fn sets_of<'s, T>(&self, variant: usize, sets: &'s [T]) -> &'s [T] {
        &sets[self.fields_of(variant).start - 1..][..self.fields_of(variant).len()]
    }

    pub fn columns(&self) -> Vec<&Layout> {
        let (mut front, mut columns) = (self, Vec::new());
        for _ in 1..self.starts()[self.variants()] {
            columns.push(front.sides().1);
            front = front.sides().0;
        }
        columns.push(front);
        columns.reverse();
        columns
    }

    /// A union's variant, and its fields.
    pub fn open(&self, store: &Store, mut word: Word) -> (usize, Vec<(&Layout, Word)>) {
        let (mut front, mut fields) = (self, Vec::new());
        for _ in 1..self.starts()[self.variants()] {
            let (left, right) = front.split(store, word);
            fields.push((front.sides().1, right));
            (front, word) = (front.sides().0, left);
        }
        fields.reverse();
        (word as usize, self.sets_of(word as usize, &fields).to_vec())
    }

    pub fn is_set(&self) -> bool {
        matches!(self.kind(), Kind::Set(_))
    }

    #[inline]
    pub fn is_list(&self) -> bool {
        self.is_list
    }

    pub fn is_mask(&self) -> bool {
        self.is_set() && !self.is_list
    }

    #[inline]
    pub fn element(&self) -> &Layout {
        match self.kind() {
            Kind::Set(element) => element,
            _ => unreachable!("the type checker has made sure that this is a set"),
        }
    }

    #[inline]
    pub fn sides(&self) -> (&Layout, &Layout) {
        match self.kind() {
            Kind::Pair(left, right) => (left, right),
            _ => unreachable!("the type checker has made sure that this is a pair"),
        }
    }

    /// The pair of two words, neither of which is a scratch list.
    #[inline]
    pub fn join(&self, store: &Store, left: Word, right: Word) -> Word {
        if self.width > 0 {
            left * Word::from(self.width) + right
        } else if (-LEFT_HALF..LEFT_HALF).contains(&left)
            && (-RIGHT_HALF..RIGHT_HALF).contains(&right)
        {
            (left << RIGHT_BITS) + right
        } else {
            BOXED + store.intern_list(&[left, right])
        }
    }

    #[inline]
    pub fn split(&self, store: &Store, pair: Word) -> (Word, Word) {
        if let Some(left) = (pair as u32).checked_div(self.width) {
            (left.into(), (pair as u32 % self.width).into())
        } else if pair < BOXED {
            let left = (pair + RIGHT_HALF) >> RIGHT_BITS;
            (left, pair - (left << RIGHT_BITS))
        } else {
            let cell = store.list(pair - BOXED);
            (cell[0], cell[1])
        }
    }

    /// Orders two words, neither of which is a scratch list. Pairs sort by their left side first.
    #[inline]
    pub fn compare(&self, store: &Store, a: Word, b: Word) -> Ordering {
        if self.ordered && a < BOXED && b < BOXED {
            a.cmp(&b)
        } else {
            self.compare_structure(store, a, b)
        }
    }

    fn compare_structure(&self, store: &Store, a: Word, b: Word) -> Ordering {
        match self.kind() {
            _ if a == b => Ordering::Equal,
            _ if self.is_real() => real::unpack(store, a).cmp(&real::unpack(store, b)),
            Kind::Int => integer::unpack(store, a).cmp(&integer::unpack(store, b)),
            Kind::String => store.string(a).cmp(store.string(b)),
            Kind::Pair(left, right) => {
                let (a, b) = (self.split(store, a), self.split(store, b));
                left.compare(store, a.0, b.0).then_with(|| right.compare(store, a.1, b.1))
            }
            Kind::Set(element) if self.is_list => {
                let (a, b) = (store.list(a), store.list(b));
                let difference = a.iter().zip(b).find(|(a, b)| a != b);
                difference.map_or(a.len().cmp(&b.len()), |(&a, &b)| element.compare(store, a, b))
            }
            Kind::Finite | Kind::Set(_) => a.cmp(&b),
        }
    }
}
