//! The operators on relations of any layout. [`super::Grid`] has quicker ones for masks.

use rustc_hash::FxHashSet;

use super::heap::{merge, within_limit};
use super::{Computed, EMPTY, Heap, Layout, NoValue, Word, integer};

pub(super) const MISSING_KEY: NoValue = NoValue::Undefined("the argument is not in the domain");
pub(super) const SEVERAL_VALUES: NoValue =
    NoValue::Undefined("the relation gives several values for the argument");

/// A relation and its layout.
pub type Relation<'a> = (&'a Layout, Word);

impl Heap {
    #[inline]
    pub fn pairs<'a>(
        &'a self,
        (layout, relation): Relation<'a>,
    ) -> impl Iterator<Item = (Word, Word)> {
        let pair = layout.element();
        self.elements(layout, relation).map(move |element| pair.split(&self.store, element))
    }

    /// The values that a relation gives for a key.
    #[inline]
    fn row<'a>(&'a self, relation: Relation<'a>, key: Word) -> impl Iterator<Item = Word> {
        let (layout, word) = relation;
        let pair = layout.element();
        let split = move |&element: &Word| pair.split(&self.store, element);
        let (mask, list) =
            if layout.is_list() { (EMPTY, self.list(word)) } else { (word, &[][..]) };
        let keys = pair.sides().0;
        let start = list.partition_point(|e| keys.compare(&self.store, split(e).0, key).is_lt());
        let in_list = list[start..].iter().map(split).take_while(move |entry| entry.0 == key);
        let in_mask = super::Bits(mask).map(move |e| split(&e)).filter(move |entry| entry.0 == key);
        in_mask.chain(in_list).map(|(_, value)| value)
    }

    #[inline]
    pub fn apply(&self, relation: Relation, key: Word) -> Computed {
        let mut values = self.row(relation, key);
        let value = values.next().ok_or(MISSING_KEY)?;
        if values.next().is_some() { Err(SEVERAL_VALUES) } else { Ok(value) }
    }

    pub fn in_domain(&self, relation: Relation, key: Word) -> bool {
        self.row(relation, key).next().is_some()
    }

    pub fn is_function(&self, relation: Relation) -> bool {
        let mut last = None;
        self.pairs(relation).all(|(key, _)| last.replace(key) != Some(key))
    }

    pub fn domain(&mut self, result: &Layout, relation: Relation) -> Word {
        self.build_sorted(result, |heap, out| {
            out.extend(heap.pairs(relation).map(|(key, _)| key));
            out.dedup();
        })
    }

    pub fn range(&mut self, result: &Layout, relation: Relation) -> Word {
        self.build(result, |heap, out| out.extend(heap.pairs(relation).map(|(_, value)| value)))
    }

    pub fn image(&mut self, result: &Layout, relation: Relation, keys: (&Layout, Word)) -> Word {
        self.build(result, |heap, out| {
            out.extend(heap.elements(keys.0, keys.1).flat_map(|key| heap.row(relation, key)));
        })
    }

    pub fn inverse(&mut self, result: &Layout, relation: Relation) -> Word {
        self.build(result, |heap, out| {
            let pairs = heap.pairs(relation);
            out.extend(pairs.map(|(key, value)| result.element().join(&heap.store, value, key)));
        })
    }

    pub fn override_lists(&mut self, layout: &Layout, base: Word, changes: Word) -> Word {
        self.build_sorted(layout, |heap, out| {
            let pair = layout.element();
            let key = |element| pair.split(&heap.store, element).0;
            let order = |a, b| pair.sides().0.compare(&heap.store, key(a), key(b));
            merge(heap.list(base), heap.list(changes), out, order);
        })
    }

    pub fn identity(&mut self, result: &Layout, set: (&Layout, Word)) -> Word {
        self.build_sorted(result, |heap, out| {
            let elements = heap.elements(set.0, set.1);
            out.extend(elements.map(|x| result.element().join(&heap.store, x, x)));
        })
    }

    pub fn product(&mut self, result: &Layout, a: (&Layout, Word), b: (&Layout, Word)) -> Computed {
        within_limit(self.size(a.0, a.1) * self.size(b.0, b.1))?;
        Ok(self.build_sorted(result, |heap, out| {
            for x in heap.elements(a.0, a.1) {
                let ys = heap.elements(b.0, b.1);
                out.extend(ys.map(|y| result.element().join(&heap.store, x, y)));
            }
        }))
    }

    pub fn compose(&mut self, result: &Layout, first: Relation, second: Relation) -> Computed {
        let mut fits = Ok(());
        let composed = self.build(result, |heap, out| {
            fits = heap.pairs(first).try_for_each(|(x, y)| {
                out.extend(heap.row(second, y).map(|z| result.element().join(&heap.store, x, z)));
                within_limit(out.len())
            });
        });
        fits.map(|()| composed)
    }

    /// Searches from each key in turn.
    pub fn transitive_closure(&mut self, relation: Relation) -> Computed {
        let (layout, mut fits) = (relation.0, Ok(()));
        let closure = self.build(layout, |heap, out| {
            let mut keys: Vec<_> = heap.pairs(relation).map(|(key, _)| key).collect();
            keys.dedup();
            let (mut seen, mut pending) = (FxHashSet::default(), Vec::new());
            fits = keys.into_iter().try_for_each(|key| {
                pending.push(key);
                while let Some(next) = pending.pop() {
                    pending.extend(heap.row(relation, next).filter(|&value| seen.insert(value)));
                }
                out.extend(
                    seen.drain().map(|value| layout.element().join(&heap.store, key, value)),
                );
                within_limit(out.len()).inspect_err(|_| out.clear())
            });
        });
        fits.map(|()| closure)
    }

    /// The relation composed with itself; `times` is not 0.
    pub fn iterate(&mut self, relation: Relation, times: Word) -> Computed {
        if integer::less(&self.store, times, 0) {
            return Err(NoValue::Undefined("a relation is iterated a negative number of times"));
        }
        let times = integer::as_bound(&self.store, times).ok_or(NoValue::TooLarge)?;
        let (layout, mut result) = relation;
        for bit in (0..times.ilog2()).rev() {
            result = self.compose(layout, (layout, result), (layout, result))?;
            if times >> bit & 1 == 1 {
                result = self.compose(layout, (layout, result), relation)?;
            }
        }
        Ok(result)
    }
}
