//! Picks the code for each operator by the layouts of its operands.

use reqwright_model::{Op, Span};

use super::{Code, Compiler, Scope};
use crate::term::Term;
use crate::value::{Computed, EMPTY, Grid, Heap, Layout, NoValue, Word, integer, real};

trait Sendable: Send + Sync + 'static {}
impl<T: Send + Sync + 'static> Sendable for T {}

fn unary(a: Code, apply: impl Fn(&mut Heap, Word) -> Word + Sendable) -> Code {
    Code::new(move |frame| a.eval(frame).map(|a| apply(&mut frame.heap, a)))
}

fn try_unary(a: Code, span: Span, apply: impl Fn(&mut Heap, Word) -> Computed + Sendable) -> Code {
    Code::new(move |frame| {
        let a = a.eval(frame)?;
        let computed = apply(&mut frame.heap, a);
        frame.defined(computed, span)
    })
}

/// The commonest shapes of operands get code of their own, which does not look at their kind.
fn binary(a: Code, b: Code, apply: impl Fn(&mut Heap, Word, Word) -> Word + Sendable) -> Code {
    match (a, b) {
        (Code::Slot(a), Code::Const(b)) => {
            Code::new(move |f| Ok(apply(&mut f.heap, f.slots[a], b)))
        }
        (Code::Slot(a), Code::Slot(b)) => {
            Code::new(move |f| Ok(apply(&mut f.heap, f.slots[a], f.slots[b])))
        }
        (Code::Run(a), Code::Const(b)) => {
            Code::new(move |f| a(f).map(|a| apply(&mut f.heap, a, b)))
        }
        (a, b) => Code::new(move |frame| {
            let (a, b) = (a.eval(frame)?, b.eval(frame)?);
            Ok(apply(&mut frame.heap, a, b))
        }),
    }
}

fn try_binary(
    a: Code,
    b: Code,
    span: Span,
    apply: impl Fn(&mut Heap, Word, Word) -> Computed + Sendable,
) -> Code {
    Code::new(move |frame| {
        let (a, b) = (a.eval(frame)?, b.eval(frame)?);
        let computed = apply(&mut frame.heap, a, b);
        frame.defined(computed, span)
    })
}

impl Compiler<'_> {
    pub(super) fn operator(
        &mut self,
        term: &Term,
        op: Op,
        operands: &[Term],
        scope: &Scope,
    ) -> Code {
        use Op::*;
        match (op, operands) {
            (Not, [inner]) => self.predicate(inner, true, scope),
            (Equal | Less | LessEqual | Member | Subset | StrictSubset, _) => {
                self.predicate(term, false, scope)
            }
            (SetOf | SequenceOf, _) => self.listing(term, op, operands, scope),
            (
                Universe | Variants | AtLeast | PowerSet | NonEmptyPowerSet | Relations(_)
                | Sequences(_),
                _,
            ) => self.listed(term, scope),
            (_, [a]) => self.unary_operator(term, op, a, scope),
            (_, [a, b]) => self
                .operator_on_masks(term, op, a, b, scope)
                .unwrap_or_else(|| self.binary_operator(term, op, a, b, scope)),
            _ => unreachable!("the type checker has counted the operands of {op:?}"),
        }
    }

    /// A predicate, or its negation at no further cost.
    fn predicate(&mut self, term: &Term, negated: bool, scope: &Scope) -> Code {
        use Op::*;
        let answer = move |truth: bool| Word::from(truth != negated);
        let Some((op @ (Equal | Less | LessEqual | Member | Subset | StrictSubset), [a, b])) =
            term.as_op()
        else {
            let code = self.value(term, scope);
            return if negated { unary(code, |_, truth| 1 - truth) } else { code };
        };
        let restated = match (op, b.as_op()) {
            (Member, Some((Interval, [low, high]))) => {
                let [x, low, high] = [a, low, high].map(|operand| self.value(operand, scope));
                return Code::new(move |frame| {
                    let (x, low, high) = (x.eval(frame)?, low.eval(frame)?, high.eval(frame)?);
                    let less = |a, b| integer::less(&frame.heap.store, a, b);
                    Ok(answer(!less(x, low) && !less(high, x)))
                });
            }
            (Member, Some((Domain, [relation]))) if !relation.is_huge() => {
                let (key, layout) = (self.kept_value(a, scope), relation.layout.clone());
                let relation = self.value(relation, scope);
                return match Grid::of(&layout) {
                    Some(grid) => {
                        binary(key, relation, move |_, key, r| answer(grid.values(r, key) != 0))
                    }
                    None => binary(key, relation, move |heap, key, r| {
                        answer(heap.in_domain((&layout, r), key))
                    }),
                };
            }
            (Member, _) if b.is_symbolic() || a.is_huge() => self.terms.member_by_description(a, b),
            (Subset, _) if b.is_symbolic() || a.is_huge() => {
                Some(self.terms.subset_by_description(a, b))
            }
            _ => None,
        };
        if let Some(restated) = restated {
            return self.predicate(&restated, negated, scope);
        }
        let layout = b.layout.clone();
        let a = if op == Member { self.kept_value(a, scope) } else { self.value(a, scope) };
        let b = self.value(b, scope);
        match (op, layout.is_list()) {
            (Less, _) => binary(a, b, move |heap, a, b| answer(integer::less(&heap.store, a, b))),
            (LessEqual, _) => {
                binary(a, b, move |heap, a, b| answer(!integer::less(&heap.store, b, a)))
            }
            (Equal, false) => binary(a, b, move |_, a, b| answer(a == b)),
            (Equal, true) => binary(a, b, move |heap, a, b| answer(heap.equal_lists(a, b))),
            (Member, false) => binary(a, b, move |_, x, set| answer(set >> x & 1 == 1)),
            (Member, true) => {
                binary(a, b, move |heap, x, set| answer(heap.contains(&layout, set, x)))
            }
            (Subset, false) => binary(a, b, move |_, a, b| answer(a & !b == 0)),
            (Subset, true) => binary(a, b, move |heap, a, b| answer(heap.is_subset(&layout, a, b))),
            _ => binary(a, b, move |heap, a, b| {
                answer(
                    heap.size(&layout, a) < heap.size(&layout, b) && heap.is_subset(&layout, a, b),
                )
            }),
        }
    }

    pub(super) fn is_function(&mut self, relation: &Term, scope: &Scope) -> Code {
        let (code, layout) = (self.value(relation, scope), relation.layout.clone());
        match Grid::of(&layout) {
            Some(grid) => unary(code, move |_, relation| grid.is_function(relation).into()),
            None => unary(code, move |heap, relation| heap.is_function((&layout, relation)).into()),
        }
    }

    pub(super) fn is_sequence(&mut self, relation: &Term, scope: &Scope) -> Code {
        let (code, layout) = (self.value(relation, scope), relation.layout.clone());
        unary(code, move |heap, relation| heap.is_sequence((&layout, relation)).into())
    }

    fn listing(&mut self, term: &Term, op: Op, items: &[Term], scope: &Scope) -> Code {
        let mut items: Vec<_> = items.iter().map(|item| self.kept_value(item, scope)).collect();
        let layout = term.layout.clone();
        if layout.is_mask() && items.len() == 1 {
            return unary(items.remove(0), |_, element| 1 << element);
        }
        Code::new(move |frame| {
            let start = frame.stack.len();
            for item in &items {
                let word = item.eval(frame)?;
                frame.stack.push(word);
            }
            let fill = |_: &Heap, out: &mut Vec<Word>| out.extend(frame.stack.drain(start..));
            Ok(if op == Op::SetOf {
                frame.heap.build(&layout, fill)
            } else {
                frame.heap.sequence(&layout, fill)
            })
        })
    }

    fn unary_operator(&mut self, term: &Term, op: Op, operand: &Term, scope: &Scope) -> Code {
        use Op::*;
        let (result, of, span) = (term.layout.clone(), operand.layout.clone(), term.span);
        let a = self.value(operand, scope);
        let grid = matches!(op, Domain | Range).then(|| Grid::of(&of)).flatten();
        match (op, grid) {
            (Domain, Some(grid)) => unary(a, move |_, relation| grid.domain(relation)),
            (Range, Some(grid)) => unary(a, move |_, relation| grid.range(relation)),
            (Domain, _) => unary(a, move |heap, relation| heap.domain(&result, (&of, relation))),
            (Range, _) => unary(a, move |heap, relation| heap.range(&result, (&of, relation))),
            (Negate, _) => unary(a, |heap, a| integer::subtract(&heap.store, 0, a)),
            (Card, _) => unary(a, move |heap, set| heap.size(&of, set) as Word),
            (Min | Max, _) => try_unary(a, span, move |heap, set| {
                let end = if op == Min { heap.list(set).first() } else { heap.list(set).last() };
                end.copied().ok_or(NoValue::Undefined("the set is empty"))
            }),
            (Left, _) => unary(a, move |heap, pair| of.split(&heap.store, pair).0),
            (Right, _) => unary(a, move |heap, pair| of.split(&heap.store, pair).1),
            (UnionOfAll, _) => unary(a, move |heap, sets| heap.union_of_all(&of, sets)),
            (IntersectionOfAll, _) => {
                try_unary(a, span, move |heap, sets| heap.intersection_of_all(&of, sets))
            }
            (Inverse, _) => unary(a, move |heap, relation| heap.inverse(&result, (&of, relation))),
            (Identity, _) => unary(a, move |heap, set| heap.identity(&result, (&of, set))),
            (TransitiveClosure, _) => {
                try_unary(a, span, move |heap, r| heap.transitive_closure((&of, r)))
            }
            (Size, _) if !of.is_set() => {
                unary(a, |heap, text| heap.store.string(text).chars().count() as Word)
            }
            (Size, _) => try_unary(a, span, move |heap, s| Ok(heap.length((&of, s))? as Word)),
            (First | Last, _) => try_unary(a, span, move |heap, s| {
                let last = heap.last_position((&of, s))?;
                Ok(heap.item((&of, s), if op == First { 0 } else { last }))
            }),
            (Front | Tail, _) => try_unary(a, span, move |heap, s| {
                let last = heap.last_position((&of, s))?;
                Ok(heap.slice((&of, s), if op == Front { 0..last } else { 1..last + 1 }))
            }),
            (Characters, _) => unary(a, move |heap, text| heap.characters(&result, text)),
            (JoinAll, _) => try_unary(a, span, move |heap, s| {
                heap.length((&of, s))?;
                heap.join_strings(heap.items((&of, s)))
            }),
            (Items, _) => unary(a, move |heap, set| {
                heap.sequence(&result, |heap, out| out.extend(heap.elements(&of, set)))
            }),
            (Floor, _) => unary(a, |heap, number| real::floor(&heap.store, number)),
            (Reverse, _) => try_unary(a, span, move |heap, s| heap.reverse((&of, s))),
            (Flatten, _) => try_unary(a, span, move |heap, s| heap.flatten(&result, (&of, s))),
            _ => unreachable!("{op:?} does not take one operand"),
        }
    }

    fn operator_on_masks(
        &mut self,
        term: &Term,
        op: Op,
        a: &Term,
        b: &Term,
        scope: &Scope,
    ) -> Option<Code> {
        use Op::*;
        let relation = match op {
            Union | Intersection | Difference if term.layout.is_mask() => {
                let (a, b) = (self.value(a, scope), self.value(b, scope));
                return Some(match op {
                    Union => binary(a, b, |_, a, b| a | b),
                    Intersection => binary(a, b, |_, a, b| a & b),
                    _ => binary(a, b, |_, a, b| a & !b),
                });
            }
            Product | Override | KeepDomain | DropDomain | KeepRange | DropRange => term,
            Apply | Image => a,
            _ => return None,
        };
        let grid = Grid::of(&relation.layout)?;
        let (a, b) = (self.value(a, scope), self.value(b, scope));
        Some(match op {
            Product => binary(a, b, move |_, keys, values| grid.product(keys, values)),
            Override => binary(a, b, move |_, base, changes| grid.overridden(base, changes)),
            KeepDomain => binary(a, b, move |_, keys, relation| relation & grid.rows(keys)),
            DropDomain => binary(a, b, move |_, keys, relation| relation & !grid.rows(keys)),
            KeepRange => binary(a, b, move |_, relation, values| relation & grid.columns(values)),
            DropRange => binary(a, b, move |_, relation, values| relation & !grid.columns(values)),
            Image => binary(a, b, move |_, relation, keys| grid.image(relation, keys)),
            _ => self.lookup(a, b, term.span, move |_, relation, key| grid.apply(relation, key)),
        })
    }

    fn lookup(
        &self,
        relation: Code,
        key: Code,
        span: Span,
        apply: impl Fn(&mut Heap, Word, Word) -> Computed + Sendable,
    ) -> Code {
        let fault = self.terms.lookups().get(&span).map(|it| NoValue::Undefined(it.words()));
        try_binary(relation, key, span, move |heap, relation, key| {
            apply(heap, relation, key).map_err(|reason| fault.unwrap_or(reason))
        })
    }

    fn binary_operator(
        &mut self,
        term: &Term,
        op: Op,
        left: &Term,
        right: &Term,
        scope: &Scope,
    ) -> Code {
        use Op::*;
        let (result, span) = (term.layout.clone(), term.span);
        let (of_a, of_b) = (left.layout.clone(), right.layout.clone());
        let a = if matches!(op, Pair | Precedes) {
            self.kept_value(left, scope)
        } else {
            self.value(left, scope)
        };
        let b = if matches!(op, Pair | Precedes | Apply) {
            self.kept_value(right, scope)
        } else {
            self.value(right, scope)
        };
        match op {
            Add | Subtract | Multiply | Divide | Power | Ratio if result.is_real() => {
                try_binary(a, b, span, move |heap, a, b| real::arithmetic(&heap.store, op, a, b))
            }
            FloorDivide | FloorModulo => try_binary(a, b, span, move |heap, a, b| {
                let (quotient, remainder) = integer::floor_divide(&heap.store, a, b)?;
                Ok(if op == FloorDivide { quotient } else { remainder })
            }),
            Precedes => {
                binary(a, b, move |heap, a, b| of_a.compare(&heap.store, a, b).is_lt().into())
            }
            Add => binary(a, b, |heap, a, b| integer::add(&heap.store, a, b)),
            Subtract => binary(a, b, |heap, a, b| integer::subtract(&heap.store, a, b)),
            Multiply => try_binary(a, b, span, |heap, a, b| integer::multiply(&heap.store, a, b)),
            Divide => try_binary(a, b, span, |heap, a, b| integer::divide(&heap.store, a, b)),
            Modulo => try_binary(a, b, span, |heap, a, b| integer::modulo(&heap.store, a, b)),
            Power => try_binary(a, b, span, |heap, a, b| integer::power(&heap.store, a, b)),
            Pair => binary(a, b, move |heap, a, b| result.join(&heap.store, a, b)),
            Interval => {
                try_binary(a, b, span, move |heap, low, high| heap.interval(&result, low, high))
            }
            Union => binary(a, b, move |heap, a, b| heap.union_of_lists(&result, a, b)),
            Intersection | Difference => binary(a, b, move |heap, a, b| {
                heap.filter(&result, a, |heap, x| {
                    heap.contains(&result, b, x) == (op == Intersection)
                })
            }),
            Product => try_binary(a, b, span, move |heap, a, b| {
                heap.product(&result, (&of_a, a), (&of_b, b))
            }),
            Image => {
                binary(a, b, move |heap, r, keys| heap.image(&result, (&of_a, r), (&of_b, keys)))
            }
            Apply => self.lookup(a, b, span, move |heap, r, key| heap.apply((&of_a, r), key)),
            Override => binary(a, b, move |heap, a, b| heap.override_lists(&result, a, b)),
            KeepDomain | DropDomain => binary(a, b, move |heap, keys, r| {
                restrict(heap, (&result, r), (&of_a, keys), op == KeepDomain, |pair| pair.0)
            }),
            KeepRange | DropRange => binary(a, b, move |heap, r, values| {
                restrict(heap, (&result, r), (&of_b, values), op == KeepRange, |pair| pair.1)
            }),
            Compose => try_binary(a, b, span, move |heap, a, b| {
                heap.compose(&result, (&of_a, a), (&of_b, b))
            }),
            Iterate => {
                let none = self.terms.constant(EMPTY, result.clone(), span);
                let identity = self.terms.op(
                    Iterate,
                    vec![none, self.terms.int(0, span)],
                    result.clone(),
                    span,
                );
                let identity = self.value(&identity, scope);
                Code::new(move |frame| match (a.eval(frame)?, b.eval(frame)?) {
                    (_, 0) => identity.eval(frame),
                    (relation, times) => {
                        let computed = frame.heap.iterate((&result, relation), times);
                        frame.defined(computed, span)
                    }
                })
            }
            Concat => try_binary(a, b, span, move |heap, a, b| heap.concat(&result, &[a, b])),
            Take | Drop => try_binary(a, b, span, move |heap, s, count| {
                let cut = heap.cut_position((&result, s), count)?;
                Ok(heap.slice((&result, s), if op == Take { 0..cut } else { cut..usize::MAX }))
            }),
            Join => try_binary(a, b, span, |heap, a, b| heap.join_strings([a, b].into_iter())),
            _ => unreachable!(
                "{op:?} does not take two operands, or is restated before it is compiled"
            ),
        }
    }
}

fn restrict(
    heap: &mut Heap,
    (layout, relation): (&Layout, Word),
    (of_set, set): (&Layout, Word),
    keep: bool,
    side: impl Fn((Word, Word)) -> Word,
) -> Word {
    heap.filter(layout, relation, |heap, pair| {
        heap.contains(of_set, set, side(layout.element().split(&heap.store, pair))) == keep
    })
}
