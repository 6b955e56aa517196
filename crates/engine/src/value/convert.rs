//! Between packed values and the plain trees that other stages see.

use reqwright_model::{Type, Value};

use super::{Heap, Layout, Word, integer, real};

impl Heap {
    /// The value's one word.
    pub fn pack(&mut self, layout: &Layout, value: &Value) -> Word {
        match value {
            Value::Bool(truth) => Word::from(*truth),
            Value::Int(number) => integer::pack(&self.store, number),
            Value::String(text) => self.store.intern_string(text),
            Value::Member(_, index) => Word::from(*index),
            Value::Pair(pair) => {
                let (left, right) = layout.sides();
                let (left, right) = (self.pack(left, &pair.0), self.pack(right, &pair.1));
                layout.join(&self.store, left, right)
            }
            Value::Record(fields) => self.pack_fields(layout, fields),
            Value::Set(set) => {
                let elements: Vec<_> = set.iter().map(|e| self.pack(layout.element(), e)).collect();
                let top = self.top;
                let set = self.build(layout, |_, out| out.extend(elements));
                self.top = top;
                self.keep(layout, set)
            }
            Value::Real(number) => real::pack(&self.store, number),
            Value::Variant(variant, fields) => {
                let (columns, own) = (layout.columns(), layout.fields_of(*variant as usize));
                let mut words = vec![0; columns.len()];
                words[0] = Word::from(*variant);
                for (at, field) in own.zip(fields) {
                    words[at] = self.pack(columns[at], field);
                }
                self.join_all(layout, &words)
            }
        }
    }

    fn join_all(&self, layout: &Layout, words: &[Word]) -> Word {
        match words {
            [front @ .., last] if !front.is_empty() => {
                layout.join(&self.store, self.join_all(layout.sides().0, front), *last)
            }
            _ => words[0],
        }
    }

    fn pack_fields(&mut self, layout: &Layout, fields: &[Value]) -> Word {
        match fields {
            [] => 0,
            [only] => self.pack(layout, only),
            [front @ .., last] => {
                let (left, right) = layout.sides();
                let (left, right) = (self.pack_fields(left, front), self.pack(right, last));
                layout.join(&self.store, left, right)
            }
        }
    }

    pub fn unpack(&self, layout: &Layout, ty: &Type, word: Word) -> Value {
        match ty {
            Type::Bool => Value::Bool(word != 0),
            Type::Int | Type::Decimal(_) | Type::Duration | Type::Instant => {
                Value::Int(integer::unpack(&self.store, word))
            }
            Type::Real => Value::Real(real::unpack(&self.store, word)),
            Type::String => Value::String(self.store.string(word).to_owned()),
            Type::Carrier(carrier) => Value::Member(*carrier, word as u32),
            Type::Pair(sides) => {
                let ((left, right), (a, b)) = (layout.sides(), layout.split(&self.store, word));
                Value::pair(self.unpack(left, &sides.0, a), self.unpack(right, &sides.1, b))
            }
            Type::Set(element, _) => {
                let elements = self.elements(layout, word);
                Value::Set(elements.map(|e| self.unpack(layout.element(), element, e)).collect())
            }
            Type::Record(fields) => Value::Record(self.unpack_fields(layout, fields, word)),
            Type::Union(union) => {
                let (variant, words) = layout.open(&self.store, word);
                let fields = words.into_iter().zip(&union.variants[variant].fields);
                let fields = fields.map(|((layout, word), (_, ty))| self.unpack(layout, ty, word));
                Value::Variant(variant as u32, fields.collect())
            }
        }
    }

    fn unpack_fields(&self, layout: &Layout, fields: &[(String, Type)], word: Word) -> Vec<Value> {
        match fields {
            [] => Vec::new(),
            [(_, ty)] => vec![self.unpack(layout, ty, word)],
            [front @ .., (_, ty)] => {
                let ((left, right), (a, b)) = (layout.sides(), layout.split(&self.store, word));
                let mut values = self.unpack_fields(left, front, a);
                values.push(self.unpack(right, ty, b));
                values
            }
        }
    }
}
