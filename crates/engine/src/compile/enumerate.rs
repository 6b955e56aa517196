//! Goes through the elements of a set, without listing it if it has a description.

use std::sync::{Arc, OnceLock};

use reqwright_model::{Binder, Op};

use super::blend::notable_first;
use super::search::{Rest, Target};
use super::{Cause, Code, Compiler, Next, Scope, then};
use crate::plan::{Move, UNBOUNDED};
use crate::term::{Form, Term};
use crate::value::{Bits, Kind, integer};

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
                    _ if target.layout.is_real() => target.run_reals(frame),
                    (_, Some(count)) => target.run_range(frame, 0, i128::from(count) - 1),
                    (_, None) => target.run_range(frame, -UNBOUNDED, UNBOUNDED),
                })
            }
            Form::Op(Product, _) if set.is_symbolic() => {
                self.each_of_product(variable, set, scope, rest)
            }
            Form::Op(Variants, fields) => self.each_of_variants(variable, set, fields, scope, rest),
            Form::Let { variable: name, value, body } if set.is_huge() => {
                let each = Move::Each { variable: variable.clone(), set: body.clone() };
                self.moves(&[Move::assign((name.clone(), value.clone())), each], scope, rest)
            }
            Form::Op(op @ (PowerSet | NonEmptyPowerSet | Relations(_) | Sequences(_)), parts) => {
                self.each_of_space(variable, *op, parts, scope, rest)
            }
            Form::Op(Union, parts) if set.is_huge() => {
                let target = Arc::new(self.target(variable, scope, rest));
                let element = terms.fresh(&variable.layout, variable.span);
                let [first, second] = [0, 1].map(|part| terms.member(&element, &parts[part]));
                let [first, second] =
                    [vec![first.clone()], vec![second, terms.not(&first)]].map(|conjuncts| {
                        self.search(
                            std::slice::from_ref(&element),
                            conjuncts,
                            scope,
                            |compiler, scope| compiler.hand_over(&element, scope, &target),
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
}

fn each_in_mask(set: Code, target: Target) -> Next {
    then(move |frame| {
        let mask = set.eval(frame)?;
        frame.charge(8, target.span)?;
        if frame.random.is_some() {
            let first = frame.first_of(u64::BITS.saturating_sub(mask.leading_zeros()).into());
            let early = mask & !(-1 << first);
            return Bits(mask ^ early)
                .chain(Bits(early))
                .try_for_each(|element| target.run(frame, element));
        }
        Bits(mask).try_for_each(|element| target.run(frame, element))
    })
}

fn each_in_list(set: Code, target: Target) -> Next {
    let reordered = OnceLock::new();
    then(move |frame| {
        let list = set.eval(frame)?;
        let size = frame.heap.list(list).len();
        frame.charge(size as u64, target.span)?;
        if size as u64 > frame.breadth && matches!(set, Code::Const(_)) && frame.random.is_none() {
            let order = || notable_first(frame, &target.layout, frame.heap.list(list));
            return reordered.get_or_init(order).iter().try_for_each(|&it| target.run(frame, it));
        }
        let first = frame.first_of(size as u64) as usize;
        (first..size)
            .chain(0..first)
            .try_for_each(|at| target.run(frame, frame.heap.list(list)[at]))
    })
}
