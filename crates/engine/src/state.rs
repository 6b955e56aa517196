//! States as a few words.
//!
//! Each variable has a field as wide as its type, or as the invariant's range, needs. A range is
//! only a hint: a state with a value that does not fit its field *escapes*. Then all its values are
//! interned as a list, and its first word holds [`ESCAPED`] and the list.

use std::sync::Arc;

use reqwright_model::{Op, VarId};
use smallvec::SmallVec;

use crate::compile::Frame;
use crate::term::Term;
use crate::value::{BOXED, Layout, Store, Word};

const ESCAPED: u64 = 1 << 63;
const DEFAULT_BITS: u32 = 31;

/// A state of one [`crate::Machine`]. Equal states have equal words, but the words depend on the
/// order of interning, so they have no order.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct State(pub(crate) SmallVec<[u64; 2]>);

#[derive(Clone, Copy, Default)]
struct Field {
    word: usize,
    shift: u32,
    /// The largest number that it holds, which is all ones.
    mask: u64,
    /// The value that 0 stands for.
    base: Word,
}

impl Field {
    #[inline]
    fn read(&self, state: &[u64]) -> Word {
        ((state[self.word] >> self.shift & self.mask) as Word).wrapping_add(self.base)
    }

    /// Whether the value fitted.
    #[inline]
    fn write(&self, state: &mut [u64], value: Word) -> bool {
        let number = value.wrapping_sub(self.base) as u64;
        state[self.word] = state[self.word] & !(self.mask << self.shift) | number << self.shift;
        number <= self.mask
    }
}

pub struct Packing {
    pub variables: Vec<VarId>,
    pub layouts: Vec<Layout>,
    fields: Vec<Field>,
    pub words: usize,
    /// [`ESCAPED`] if a state can escape, and otherwise 0.
    escape: u64,
}

/// The width and base of a variable's field, and whether every value of its type fits.
fn shape(variable: &Term, invariants: &[Term]) -> (u32, Word, bool) {
    let bits_for = |count: u64| u64::BITS - (count - 1).leading_zeros();
    let layout = &variable.layout;
    if let Some(count) = layout.count() {
        return (bits_for(count), 0, true);
    } else if layout.is_mask() {
        return (layout.element().count().unwrap_or(64) as u32, 0, true);
    }
    let range = invariants.iter().find_map(|invariant| {
        let (Op::Member, [element, set]) = invariant.as_op()? else { return None };
        let (Op::Interval, [low, high]) = set.as_op()? else { return None };
        let (low, high) = (low.as_const()?, high.as_const()?);
        let usable = element.as_var() == variable.as_var() && low <= high && high < BOXED;
        usable.then(|| (bits_for(high.abs_diff(low) + 1), low, false))
    });
    range.unwrap_or(match layout.kind() {
        crate::value::Kind::Int => (DEFAULT_BITS, -(1 << (DEFAULT_BITS - 1)), false),
        crate::value::Kind::Pair(..) => (64, 0, true),
        _ => (DEFAULT_BITS, 0, false),
    })
}

impl Packing {
    pub fn new(variables: &[Term], invariants: &[Term]) -> Packing {
        let shapes: Vec<_> = variables.iter().map(|variable| shape(variable, invariants)).collect();
        let escapes = shapes.iter().any(|shape| !shape.2);
        // The bits used, and the bits that there are, in each word.
        let mut words = vec![(0, if escapes { 63 } else { 64 })];
        let mut fields = vec![Field::default(); shapes.len()];
        let mut widest_first: Vec<_> = (0..shapes.len()).collect();
        widest_first.sort_by_key(|&at| std::cmp::Reverse(shapes[at].0));
        for at in widest_first {
            let (bits, base, _) = shapes[at];
            let word =
                words.iter().position(|&(used, room)| used + bits <= room).unwrap_or_else(|| {
                    words.push((0, 64));
                    words.len() - 1
                });
            let mask = u64::MAX.checked_shr(64 - bits).unwrap_or(0);
            fields[at] = Field { word, shift: words[word].0 % 64, mask, base };
            words[word].0 += bits;
        }
        Packing {
            variables: variables.iter().map(Term::id).collect(),
            layouts: variables.iter().map(|variable| variable.layout.clone()).collect(),
            fields,
            words: words.len(),
            escape: if escapes { ESCAPED } else { 0 },
        }
    }

    pub fn position(&self, variable: VarId) -> usize {
        self.variables.binary_search(&variable).expect("the variable is a part of the state")
    }

    #[inline]
    pub fn is_escaped(&self, state: &[u64]) -> bool {
        state[0] & self.escape != 0
    }

    /// The bits that hold these variables, in a state that has not escaped.
    pub fn bits_of(&self, variables: impl IntoIterator<Item = VarId>) -> Vec<u64> {
        let mut bits = vec![0; self.words];
        for position in
            variables.into_iter().filter_map(|id| self.variables.binary_search(&id).ok())
        {
            let field = self.fields[position];
            bits[field.word] |= field.mask << field.shift;
        }
        bits
    }

    pub fn value(&self, store: &Store, state: &[u64], position: usize) -> Word {
        if self.is_escaped(state) {
            return store.list((state[0] & !ESCAPED) as Word)[position];
        }
        self.fields[position].read(state)
    }

    /// Puts a state's values in the first slots of the frame.
    #[inline]
    pub fn load(&self, state: &[u64], frame: &mut Frame) {
        frame.reserve(self.fields.len());
        frame.current.clear();
        frame.current.extend(state.iter().copied());
        if self.is_escaped(state) {
            let values = frame.heap.store.list((state[0] & !ESCAPED) as Word);
            return frame.slots[..values.len()].copy_from_slice(values);
        }
        for (slot, field) in frame.slots.iter_mut().zip(&self.fields) {
            *slot = field.read(state);
        }
    }

    /// Values that fit, to stand in for variables that have none yet.
    pub fn blank(&self) -> Vec<Word> {
        self.fields.iter().map(|field| field.base).collect()
    }

    pub fn pack(&self, store: &Store, values: &[Word]) -> State {
        let mut state = SmallVec::from_elem(0, self.words);
        if !self.fields.iter().zip(values).all(|(field, &value)| field.write(&mut state, value)) {
            state.fill(0);
            state[0] = ESCAPED | store.intern_list(values) as u64;
        }
        State(state)
    }

    /// `writes` has the position of each variable that changes, and the slot of its new value.
    pub fn update(self: &Arc<Self>, writes: impl Iterator<Item = (usize, usize)>) -> Update {
        let write = |(position, slot): (usize, usize)| Write {
            position,
            slot,
            field: self.fields[position],
            is_list: self.layouts[position].is_list(),
        };
        Update { writes: writes.map(write).collect(), packing: self.clone() }
    }
}

struct Write {
    position: usize,
    slot: usize,
    field: Field,
    is_list: bool,
}

/// Makes the next state from the current one.
pub struct Update {
    writes: Vec<Write>,
    packing: Arc<Packing>,
}

impl Update {
    #[inline]
    fn value(&self, write: &Write, slots: &[Word], heap: &crate::value::Heap) -> Word {
        let value = slots[write.slot];
        if write.is_list { heap.keep(&self.packing.layouts[write.position], value) } else { value }
    }

    /// Adds the next state to the frame's outputs.
    #[inline]
    pub fn apply(&self, frame: &mut Frame) {
        let Frame { slots, heap, current, out, .. } = frame;
        let start = out.states.len();
        current.iter().for_each(|&word| out.states.push(word));
        let next = &mut out.states[start..];
        let mut fits = !self.packing.is_escaped(current);
        for write in &self.writes {
            fits &= write.field.write(next, self.value(write, slots, heap));
        }
        if !fits {
            let mut values = slots[..self.packing.fields.len()].to_vec();
            self.writes
                .iter()
                .for_each(|write| values[write.position] = self.value(write, slots, heap));
            next.copy_from_slice(&self.packing.pack(&heap.store, &values).0);
        }
    }
}
