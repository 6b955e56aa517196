//! Goes through the elements of a set, without listing it if it has a description.

use reqwright_model::{Binder, Op, RelationKind, SequenceKind};

use super::search::{Rest, Target};
use super::{Cause, Code, Compiler, Frame, Halt, Next, Scope, then};
use crate::plan::{Move, UNBOUNDED};
use crate::term::{Form, Term};
use crate::value::{Bits, Heap, Kind, Word, integer};

/// How many members of an endless space of sets or sequences are tried.
const ENDLESS_BREADTH: u64 = 64;

impl<'a> Compiler<'a> {
    /// Runs `rest` once for each element of the set.
    pub(super) fn each(
        &mut self,
        variable: &Term,
        set: &Term,
        scope: &Scope,
        rest: Rest<'_, 'a>,
    ) -> Next {
        use Op::*;
        let terms = self.terms;
        match &set.form {
            Form::Op(Interval | AtLeast, ends) => {
                let ends: Vec<_> = ends.iter().map(|end| self.value(end, scope)).collect();
                let target = self.target(variable, scope, rest);
                then(move |frame| {
                    let mut bounds = [UNBOUNDED; 2];
                    for (bound, end) in bounds.iter_mut().zip(&ends) {
                        let end = end.eval(frame)?;
                        let end = integer::as_bound(&frame.heap.store, end);
                        *bound = end.ok_or_else(|| frame.stop(Cause::TOO_LARGE, target.span))?;
                    }
                    target.run_range(frame, bounds[0], bounds[1])
                })
            }
            Form::Op(Universe, _) => {
                let target = self.target(variable, scope, rest);
                then(move |frame| match (target.layout.kind(), target.layout.count()) {
                    (Kind::String, _) => target.run_strings(frame),
                    (_, Some(count)) => target.run_range(frame, 0, i128::from(count) - 1),
                    (_, None) => target.run_range(frame, -UNBOUNDED, UNBOUNDED),
                })
            }
            Form::Op(Product, sides) if set.is_symbolic() => {
                // A plan might choose to go through this very product, and so never end.
                let mut parts = Vec::new();
                let sides = [0, 1]
                    .map(|side| terms.hoist(&sides[side], &mut parts, &|part| !part.is_atom()));
                let [x, y] =
                    [0, 1].map(|side| terms.fresh(sides[side].layout.element(), variable.span));
                let pair = Move::assign((variable.clone(), terms.pair(&x, &y)));
                let loops = [x, y]
                    .into_iter()
                    .zip(sides)
                    .map(|(variable, set)| Move::Each { variable, set });
                let moves = parts.into_iter().map(Move::assign).chain(loops).chain([pair]);
                self.moves(&moves.collect::<Vec<_>>(), scope, rest)
            }
            Form::Let { variable: name, value, body } if set.is_huge() => {
                let each = Move::Each { variable: variable.clone(), set: body.clone() };
                self.moves(&[Move::assign((name.clone(), value.clone())), each], scope, rest)
            }
            Form::Op(op @ (PowerSet | NonEmptyPowerSet | Relations(_) | Sequences(_)), parts) => {
                self.each_of_space(variable, *op, parts, scope, rest)
            }
            Form::Op(Union, parts) if set.is_huge() => {
                let target = std::sync::Arc::new(self.target(variable, scope, rest));
                let element = terms.fresh(&variable.layout, variable.span);
                let [first, second] = [0, 1].map(|part| terms.member(&element, &parts[part]));
                let [first, second] =
                    [vec![first.clone()], vec![second, terms.not(&first)]].map(|conjuncts| {
                        self.search(
                            std::slice::from_ref(&element),
                            conjuncts,
                            scope,
                            |compiler, scope| {
                                let (value, target) =
                                    (compiler.value(&element, scope), target.clone());
                                then(move |frame| {
                                    value.eval(frame).and_then(|value| target.run(frame, value))
                                })
                            },
                        )
                    });
                then(move |frame| first(frame).and_then(|()| second(frame)))
            }
            Form::Bind(Binder::Collect, binding)
                if set.is_huge() && binding.body.determines(&binding.variables) =>
            {
                let mut conjuncts = binding.condition.conjuncts();
                conjuncts.push(terms.equal(variable, &binding.body));
                self.search(
                    &[&binding.variables[..], std::slice::from_ref(variable)].concat(),
                    conjuncts,
                    scope,
                    rest,
                )
            }
            _ => {
                let (code, target) = (self.value(set, scope), self.target(variable, scope, rest));
                if set.layout.is_list() {
                    each_in_list(code, target)
                } else {
                    each_in_mask(code, target)
                }
            }
        }
    }

    fn each_of_space(
        &mut self,
        variable: &Term,
        op: Op,
        parts: &[Term],
        scope: &Scope,
        rest: Rest<'_, 'a>,
    ) -> Next {
        let layouts: Vec<_> = parts.iter().map(|part| part.layout.clone()).collect();
        let endless = parts.iter().any(Term::is_huge);
        // A member built on a sample could not be total or surjective.
        let needs_every_element = match op {
            Op::Relations(kind) => {
                (kind.total && parts[0].is_huge()) || (kind.surjective && parts[1].is_huge())
            }
            Op::Sequences(kind) => kind.surjective && endless,
            _ => false,
        };
        let parts: Vec<_> = parts.iter().map(|part| self.sampled(part, scope)).collect();
        let target = self.target(variable, scope, rest);
        then(move |frame| {
            let mut lists = [Vec::new(), Vec::new()];
            for ((list, part), layout) in lists.iter_mut().zip(&parts).zip(&layouts) {
                let set = part.eval(frame)?;
                list.extend(frame.heap.elements(layout, set));
            }
            let allowed = if endless { ENDLESS_BREADTH.min(frame.breadth) } else { frame.breadth };
            let mut space = Space { target: &target, allowed, chosen: Vec::new() };
            let [first, second] = &lists;
            let outcome = match op {
                _ if needs_every_element => Err(Interrupted::Exhausted),
                Op::Relations(kind) => space.relations(frame, kind, first, second),
                Op::Sequences(kind) => space.sequences(frame, kind, first),
                _ => space
                    .subsets(frame, first, &|_, chosen| op == Op::PowerSet || !chosen.is_empty()),
            };
            match outcome {
                Err(Interrupted::Exhausted) => drop(frame.cut.get_or_insert(target.span)),
                Err(Interrupted::Halted(halt)) => return Err(halt),
                Ok(()) => {}
            }
            Ok(())
        })
    }
}

fn each_in_mask(set: Code, target: Target) -> Next {
    then(move |frame| {
        let mask = set.eval(frame)?;
        frame.charge(8, target.span)?;
        Bits(mask).try_for_each(|element| target.run(frame, element))
    })
}

fn each_in_list(set: Code, target: Target) -> Next {
    then(move |frame| {
        let list = set.eval(frame)?;
        let size = frame.heap.list(list).len();
        frame.charge(size as u64, target.span)?;
        (0..size).try_for_each(|at| target.run(frame, frame.heap.list(list)[at]))
    })
}

enum Interrupted {
    /// As many members were tried as are allowed.
    Exhausted,
    Halted(Halt),
}

impl From<Halt> for Interrupted {
    fn from(halt: Halt) -> Self {
        Interrupted::Halted(halt)
    }
}

/// A walk through a space of sets, which builds each member from the elements chosen so far.
struct Space<'t> {
    target: &'t Target,
    allowed: u64,
    chosen: Vec<Word>,
}

impl Space<'_> {
    fn emit(&mut self, frame: &mut Frame) -> Result<(), Interrupted> {
        self.allowed = self.allowed.checked_sub(1).ok_or(Interrupted::Exhausted)?;
        let top = frame.heap.top;
        let set = frame.heap.build_sorted(&self.target.layout, |_, out| out.extend(&self.chosen));
        let result = self.target.run(frame, set);
        frame.heap.top = top;
        Ok(result?)
    }

    /// Counts in binary, so that the first subsets are small.
    fn subsets(
        &mut self,
        frame: &mut Frame,
        elements: &[Word],
        fits: &dyn Fn(&Heap, &[Word]) -> bool,
    ) -> Result<(), Interrupted> {
        let count = 1_u64.checked_shl(elements.len() as u32).unwrap_or(u64::MAX);
        for bits in 0..count {
            frame.charge(4, self.target.span)?;
            self.chosen.clear();
            self.chosen.extend(Bits(bits as Word).map(|at| elements[at as usize]));
            if fits(&frame.heap, &self.chosen) {
                self.emit(frame)?;
            }
        }
        Ok(())
    }

    fn relations(
        &mut self,
        frame: &mut Frame,
        kind: RelationKind,
        keys: &[Word],
        values: &[Word],
    ) -> Result<(), Interrupted> {
        if kind.functional {
            return self.functions(frame, kind, keys, values, &mut vec![0; values.len()]);
        }
        let (pair, store) = (self.target.layout.element(), &frame.heap.store);
        let pairs = keys
            .iter()
            .flat_map(|&key| values.iter().map(move |&value| pair.join(store, key, value)));
        let pairs: Vec<_> = pairs.take(64).collect();
        self.subsets(frame, &pairs, &|heap, chosen| {
            let sides = || chosen.iter().map(|&element| pair.split(&heap.store, element));
            let uses = |value: &Word| sides().filter(|side| side.1 == *value).count();
            (!kind.total || keys.iter().all(|&key| sides().any(|side| side.0 == key)))
                && (!kind.surjective || values.iter().all(|value| uses(value) >= 1))
                && (!kind.injective || values.iter().all(|value| uses(value) <= 1))
        })
    }

    /// Extends the function chosen so far over `keys`. `uses` counts the keys of each value.
    fn functions(
        &mut self,
        frame: &mut Frame,
        kind: RelationKind,
        keys: &[Word],
        values: &[Word],
        uses: &mut [usize],
    ) -> Result<(), Interrupted> {
        frame.charge(1, self.target.span)?;
        let unused = || uses.iter().filter(|&&count| count == 0).count();
        if (kind.surjective && unused() > keys.len())
            || (kind.injective && kind.total && unused() < keys.len())
        {
            return Ok(());
        }
        let Some((&key, keys)) = keys.split_first() else { return self.emit(frame) };
        if !kind.total {
            self.functions(frame, kind, keys, values, uses)?;
        }
        for (at, &value) in values.iter().enumerate() {
            if !kind.injective || uses[at] == 0 {
                uses[at] += 1;
                self.chosen.push(self.target.layout.element().join(&frame.heap.store, key, value));
                self.functions(frame, kind, keys, values, uses)?;
                self.chosen.pop();
                uses[at] -= 1;
            }
        }
        Ok(())
    }

    fn sequences(
        &mut self,
        frame: &mut Frame,
        kind: SequenceKind,
        items: &[Word],
    ) -> Result<(), Interrupted> {
        let SequenceKind { non_empty, injective, surjective } = kind;
        let endless = !injective && !items.is_empty();
        if endless {
            self.allowed = self.allowed.min(ENDLESS_BREADTH);
        }
        let kind = RelationKind { functional: true, total: true, injective, surjective };
        let shortest = if surjective { items.len() } else { 0 }.max(non_empty.into());
        (shortest..=if endless { usize::MAX } else { items.len() }).try_for_each(|length| {
            let positions: Vec<_> = (1..=length as Word).collect();
            self.relations(frame, kind, &positions, items)
        })
    }
}
