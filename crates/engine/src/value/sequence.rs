//! The operators on sequences, which are lists of pairs with the keys `1..n`.

use std::ops::Range;

use super::heap::within_limit;
use super::relation::Relation;
use super::{Computed, Heap, Layout, NoValue, Word};

const NO_ITEMS: NoValue = NoValue::Undefined("the sequence is empty");

impl Heap {
    pub fn is_sequence(&self, relation: Relation) -> bool {
        self.pairs(relation).zip(1..).all(|((key, _), position)| key == position)
    }

    pub fn length(&self, sequence: Relation) -> Result<usize, NoValue> {
        if !self.is_sequence(sequence) {
            return Err(NoValue::Undefined("the relation is not a sequence"));
        }
        Ok(self.list(sequence.1).len())
    }

    /// The position of the last item, counted from 0.
    pub fn last_position(&self, sequence: Relation) -> Result<usize, NoValue> {
        self.length(sequence)?.checked_sub(1).ok_or(NO_ITEMS)
    }

    /// `count`, if the sequence can be cut after that many items.
    pub fn cut_position(&self, sequence: Relation, count: Word) -> Result<usize, NoValue> {
        let length = self.length(sequence)?;
        let position = usize::try_from(count).ok().filter(|&count| count <= length);
        position.ok_or(NoValue::Undefined("the count is outside the sequence"))
    }

    pub fn item(&self, (layout, sequence): Relation, position: usize) -> Word {
        layout.element().split(&self.store, self.list(sequence)[position]).1
    }

    pub fn items<'a>(&'a self, sequence: Relation<'a>) -> impl Iterator<Item = Word> {
        self.pairs(sequence).map(|(_, item)| item)
    }

    /// The sequence of the items that `fill` gives.
    pub fn sequence(&mut self, layout: &Layout, fill: impl FnOnce(&Heap, &mut Vec<Word>)) -> Word {
        self.build_sorted(layout, |heap, out| {
            fill(heap, out);
            for (item, position) in out.iter_mut().zip(1..) {
                *item = layout.element().join(&heap.store, position, *item);
            }
        })
    }

    pub fn slice(&mut self, sequence: Relation, positions: Range<usize>) -> Word {
        self.sequence(sequence.0, |heap, out| {
            out.extend(heap.items(sequence).take(positions.end).skip(positions.start));
        })
    }

    pub fn reverse(&mut self, sequence: Relation) -> Computed {
        self.length(sequence)?;
        Ok(self.sequence(sequence.0, |heap, out| {
            out.extend(heap.items(sequence));
            out.reverse();
        }))
    }

    pub fn concat(&mut self, layout: &Layout, parts: &[Word]) -> Computed {
        let lengths = parts.iter().map(|&part| self.length((layout, part)));
        within_limit(lengths.sum::<Result<_, _>>()?)?;
        Ok(self.sequence(layout, |heap, out| {
            out.extend(parts.iter().flat_map(|&part| heap.items((layout, part))));
        }))
    }

    pub fn characters(&mut self, result: &Layout, text: Word) -> Word {
        self.sequence(result, |heap, out| {
            let intern = |one: char| heap.store.intern_string(one.encode_utf8(&mut [0; 4]));
            out.extend(heap.store.string(text).chars().map(intern));
        })
    }

    pub fn join_strings(&self, texts: impl Iterator<Item = Word>) -> Computed {
        let texts: Vec<_> = texts.map(|text| self.store.string(text)).collect();
        within_limit(texts.iter().map(|text| text.len()).sum())?;
        Ok(self.store.intern_string(&texts.concat()))
    }

    pub fn flatten(&mut self, result: &Layout, sequences: Relation) -> Computed {
        self.length(sequences)?;
        let parts: Vec<_> = self.items(sequences).collect();
        self.concat(result, &parts)
    }
}
