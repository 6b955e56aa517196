//! Entries of a map that is known but for some of them, as in `new == m + {a: x} and x == new[b] + 1`.

use reqwright_model::Op;

use super::Planner;
use crate::term::Term;

/// `map` is `base`, but with `value` for `key`.
struct Update {
    map: Term,
    base: Term,
    key: Term,
    value: Term,
}

impl Planner<'_> {
    /// Has later conjuncts read a map's entries from what it is made of, so that they need not wait
    /// for the whole. Says whether any did.
    pub(super) fn read_entries(&mut self) -> bool {
        let (terms, mut has_changed) = (self.terms, false);
        for at in (0..self.conjuncts.len()).rev() {
            let Some(Update { map, base, key, value }) = self.update(at) else { continue };
            let entry = |part: &Term| {
                let (Op::Apply, [whole, wanted]) = part.as_op()? else { return None };
                let op = |op, operands| terms.op(op, operands, part.layout.clone(), part.span);
                whole.is_same(&map).then(|| match wanted.is_same(&key) {
                    true => value.clone(),
                    false => {
                        let kept = op(Op::Apply, vec![base.clone(), wanted.clone()]);
                        op(Op::If, vec![terms.equal(wanted, &key), value.clone(), kept])
                    }
                })
            };
            for later in &mut self.conjuncts[at + 1..] {
                if let Some(rewritten) = terms.rewritten(later, &entry) {
                    (*later, has_changed) = (rewritten, true);
                }
            }
        }
        has_changed
    }

    /// What a conjunct says, if it is the first to read the map.
    fn update(&self, at: usize) -> Option<Update> {
        let (Op::Equal, [map, whole]) = self.conjuncts[at].as_op()? else { return None };
        let (Op::Override, [base, entries]) = whole.as_op()? else { return None };
        let (Op::SetOf, [entry]) = entries.as_op()? else { return None };
        let id = self.unbound_variable(map)?.id();
        let is_first = !self.conjuncts[..at].iter().chain([whole]).any(|it| it.reads(id));
        (is_first && !whole.partial).then(|| {
            let (key, value) = self.terms.sides(entry);
            Update { map: map.clone(), base: base.clone(), key, value }
        })
    }
}
