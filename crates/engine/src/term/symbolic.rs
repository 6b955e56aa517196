//! Sets that are never listed: questions about them are rewritten from their descriptions.
//!
//! The body of a comprehension too large to list is evaluated only for the values asked about.

use reqwright_model::{Binder, Op, Span};

use super::{Binding, Form, Term, Terms};
use crate::value::Layout;

impl Term {
    /// The variables from whose values this tuple is put together.
    fn tuple_variables(&self) -> Vec<&Term> {
        match &self.form {
            Form::Var(_) => vec![self],
            Form::Op(Op::Pair, sides) => sides.iter().flat_map(Term::tuple_variables).collect(),
            _ => Vec::new(),
        }
    }

    /// Whether the values of all these variables can be read off this tuple.
    pub fn determines(&self, variables: &[Term]) -> bool {
        let shown = self.tuple_variables();
        variables.iter().all(|variable| shown.iter().any(|other| other.id() == variable.id()))
    }

    pub(super) fn is_lambda(&self) -> bool {
        let Form::Bind(Binder::Collect, binding) = &self.form else { return false };
        matches!(binding.body.as_op(), Some((Op::Pair, [key, _])) if key.determines(&binding.variables))
    }
}

impl Terms {
    /// An operator on symbolic operands, restated so that they need not be listed.
    pub(super) fn by_description(
        &self,
        op: Op,
        operands: &[Term],
        layout: &Layout,
        span: Span,
    ) -> Option<Term> {
        let number =
            |op, a: &Term, b: &Term| self.op(op, vec![a.clone(), b.clone()], Layout::int(), span);
        Some(match (op, operands) {
            (Op::Card, [set]) => match set.as_op()? {
                (Op::Interval, [low, high]) => {
                    self.share(&number(Op::Subtract, high, low), |gap| {
                        let empty = self.predicate(Op::Less, gap, &self.int(0, span));
                        let size = number(Op::Add, gap, &self.int(1, span));
                        self.op(Op::If, vec![empty, self.int(0, span), size], Layout::int(), span)
                    })
                }
                (Op::Product, [a, b]) => number(Op::Multiply, &self.card(a), &self.card(b)),
                (Op::PowerSet, [a]) => number(Op::Power, &self.int(2, span), &self.card(a)),
                _ => return None,
            },
            (Op::Iterate, [relation, times]) => return self.iterate(relation, times, span),
            (Op::DirectProduct | Op::ParallelProduct, [a, b]) => {
                self.share(a, |a| self.share(b, |b| self.relation_product(op, a, b)))
            }
            _ if !operands.iter().any(Term::is_huge) => return None,
            _ => {
                // A restated set is evaluated only in part, so what may be undefined goes first.
                let mut parts = Vec::new();
                let hoist = |operand| self.hoist(operand, &mut parts, &|part| part.partial);
                let operands: Vec<_> = operands.iter().map(hoist).collect();
                self.let_all(parts, self.on_huge(op, &operands, layout, span)?)
            }
        })
    }

    fn on_huge(&self, op: Op, operands: &[Term], layout: &Layout, span: Span) -> Option<Term> {
        let subset = |a: &Term, b: &Term| self.predicate(Op::Subset, a, b);
        Some(match (op, operands) {
            (Op::Equal | Op::StrictSubset, [a, b]) => self.share(a, |a| {
                self.share(b, |b| {
                    let back = if op == Op::Equal { subset(b, a) } else { self.not(&subset(b, a)) };
                    self.and(vec![subset(a, b), back], span)
                })
            }),
            (Op::Apply, [function, key]) => self.apply(function, key, layout, span),
            (Op::Image, [relation, keys]) if matches!(relation.as_op(), Some((Op::Union, _))) => {
                let parts = relation.as_op()?.1;
                let image = |part| self.set(Op::Image, &[part, keys], layout.element());
                self.set(Op::Union, &[&image(&parts[0]), &image(&parts[1])], layout.element())
            }
            (Op::Domain, [lambda]) if lambda.is_lambda() => {
                let Form::Bind(_, Binding { variables, condition, body }) = &lambda.form else {
                    return None;
                };
                self.collect(variables.clone(), condition.conjuncts(), body.as_op()?.1[0].clone())
            }
            _ => return self.as_comprehension(op, operands, span),
        })
    }

    fn as_comprehension(&self, op: Op, operands: &[Term], span: Span) -> Option<Term> {
        let element_of = |set: &Term| self.fresh(set.layout.element(), span);
        let pair_of = |relation: &Term| {
            let (left, right) = relation.layout.element().sides();
            let (x, y) = (self.fresh(left, span), self.fresh(right, span));
            let pair = self.pair(&x, &y);
            (self.member(&pair, relation), pair, x, y)
        };
        let within = |keep: bool, x: &Term, set: &Term| {
            if keep { self.member(x, set) } else { self.not(&self.member(x, set)) }
        };
        Some(match (op, operands) {
            (Op::Intersection | Op::Difference, [a, b]) => self.share(b, |b| {
                let x = element_of(a);
                let conjuncts = vec![self.member(&x, a), within(op == Op::Intersection, &x, b)];
                self.collect(vec![x.clone()], conjuncts, x)
            }),
            (Op::Identity, [set]) => {
                let x = element_of(set);
                self.collect(vec![x.clone()], vec![self.member(&x, set)], self.pair(&x, &x))
            }
            (Op::Domain | Op::Range | Op::Inverse, [relation]) => {
                let (related, _, x, y) = pair_of(relation);
                let body = match op {
                    Op::Domain => x.clone(),
                    Op::Range => y.clone(),
                    _ => self.pair(&y, &x),
                };
                self.collect(vec![x, y], vec![related], body)
            }
            (Op::Image, [relation, keys]) | (Op::KeepDomain | Op::DropDomain, [keys, relation]) => {
                let (related, pair, x, y) = pair_of(relation);
                let conjuncts = vec![within(op != Op::DropDomain, &x, keys), related];
                let body = if op == Op::Image { y.clone() } else { pair };
                self.collect(vec![x, y], conjuncts, body)
            }
            (Op::KeepRange | Op::DropRange, [relation, values]) => {
                let (related, pair, x, y) = pair_of(relation);
                let kept = within(op == Op::KeepRange, &y, values);
                self.collect(vec![x, y], vec![related, kept], pair)
            }
            (Op::Compose, [first, second]) => {
                let (related, _, x, y) = pair_of(first);
                let z = self.fresh(second.layout.element().sides().1, span);
                let onward = self.member(&self.pair(&y, &z), second);
                let body = self.pair(&x, &z);
                self.collect(vec![x, y, z], vec![related, onward], body)
            }
            (Op::Override, [base, changes]) => {
                let pair = base.layout.element();
                let rest = self.set(Op::DropDomain, &[&self.domain(changes), base], pair);
                self.set(Op::Union, &[&rest, changes], pair)
            }
            _ => return None,
        })
    }

    fn apply(&self, function: &Term, key: &Term, layout: &Layout, span: Span) -> Term {
        self.share(key, |key| {
            let value = self.fresh(layout, span);
            let keys = self.set(Op::SetOf, &[key], &key.layout);
            let condition = self.member(&value, &self.set(Op::Image, &[function, &keys], layout));
            let binding = Binding { variables: vec![value.clone()], condition, body: value };
            self.bind(Binder::Let, binding, layout.clone(), span)
        })
    }

    /// Takes out the case of 0 times, whose identity may be infinite.
    fn iterate(&self, relation: &Term, times: &Term, span: Span) -> Option<Term> {
        let pair = relation.layout.element();
        let identity = self.set(Op::Identity, &[&self.universe(pair.sides().0, span)], pair);
        (times.as_const() == Some(0)).then(|| self.share(relation, |_| identity))
    }

    fn relation_product(&self, op: Op, first: &Term, second: &Term) -> Term {
        let span = first.span;
        let ((x, y), (v, w)) = (first.layout.element().sides(), second.layout.element().sides());
        let (x, y, w) = (self.fresh(x, span), self.fresh(y, span), self.fresh(w, span));
        let direct = op == Op::DirectProduct;
        let v = if direct { x.clone() } else { self.fresh(v, span) };
        let conjuncts =
            vec![self.member(&self.pair(&x, &y), first), self.member(&self.pair(&v, &w), second)];
        let key = if direct { x.clone() } else { self.pair(&x, &v) };
        let body = self.pair(&key, &self.pair(&y, &w));
        let variables = [x, y, w].into_iter().chain((!direct).then_some(v)).collect();
        self.collect(variables, conjuncts, body)
    }
}
