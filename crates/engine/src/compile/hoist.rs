//! Evaluates once, before a loop, the simple terms in it that do not depend on it.

use super::stmt::Block;
use super::{Code, Compiler, Next, Scope};
use crate::term::Term;

/// A loop that is being compiled.
pub(super) struct Prelude {
    /// The scope just outside it.
    scope: Scope,
    hoisted: Vec<(Term, usize)>,
    block: Block,
}

impl Compiler<'_> {
    /// Compiles a loop, and puts before it whatever is hoisted out of it.
    pub(super) fn with_prelude(
        &mut self,
        scope: &Scope,
        compile: impl FnOnce(&mut Self) -> Next,
    ) -> Next {
        self.preludes.push(Prelude {
            scope: scope.clone(),
            hoisted: Vec::new(),
            block: Block::default(),
        });
        let repeated = compile(self);
        let prelude = self.preludes.pop().expect("it was pushed above");
        prelude.block.before(repeated, false)
    }

    /// The slot that holds a term's value, if it can be hoisted out of some enclosing loop.
    pub(super) fn hoisted(&mut self, term: &Term, scope: &Scope) -> Option<Code> {
        if self.preludes.is_empty() || term.is_atom() || !term.is_simple {
            return None;
        }
        let is_unchanged = |prelude: &Prelude| {
            term.free.iter().all(|&id| {
                prelude
                    .scope
                    .find(id)
                    .is_some_and(|place| place.flag.is_none() && place == scope.place(id))
            })
        };
        let depth = self.preludes.iter().position(is_unchanged)?;
        if let Some((_, slot)) =
            self.preludes[depth].hoisted.iter().find(|(other, _)| other.is_same(term))
        {
            return Some(Code::Slot(*slot));
        }
        let (code, slot) = (self.compute(term, scope), self.slot());
        self.preludes[depth].hoisted.push((term.clone(), slot));
        self.preludes[depth].block.assignments.push((slot, code));
        Some(Code::Slot(slot))
    }
}
