//! Sets that are never listed: questions about them are rewritten from their descriptions.
//!
//! The body of a comprehension too large to list is evaluated only for the values asked about.

use reqwright_model::{Binder, Op, RelationKind, SequenceKind, Span};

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
        let subset = |a: &Term, b: &Term| self.predicate(Op::Subset, a, b);
        let any_huge = operands.iter().any(Term::is_huge);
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
            _ if !any_huge => return None,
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

    /// Calls `body` with the description of `set`, after evaluating once each part that is not
    /// itself a description.
    fn with_parts(&self, set: &Term, body: impl FnOnce(&Term) -> Term) -> Term {
        let mut parts = Vec::new();
        let set = self.hoist(set, &mut parts, &|part| !part.is_atom());
        let inner = body(&set);
        parts.into_iter().rfold(inner, |body, (variable, value)| self.let_in(variable, value, body))
    }

    /// Replaces by a fresh variable each largest part that is `wanted`, can be listed, and is
    /// evaluated whenever the whole is.
    pub fn hoist(
        &self,
        term: &Term,
        parts: &mut Vec<(Term, Term)>,
        wanted: &impl Fn(&Term) -> bool,
    ) -> Term {
        if wanted(term) && !term.is_symbolic() {
            let variable = self.fresh(&term.layout, term.span);
            parts.push((variable.clone(), term.clone()));
            return variable;
        }
        match term.as_op() {
            None | Some((Op::And | Op::Or | Op::If, _)) => term.clone(),
            Some((op, operands)) => {
                let before = parts.len();
                let operands =
                    operands.iter().map(|part| self.hoist(part, parts, wanted)).collect();
                if parts.len() == before {
                    term.clone()
                } else {
                    self.op(op, operands, term.layout.clone(), term.span)
                }
            }
        }
    }

    /// `part` is a subset of the symbolic or huge `set`, said element by element.
    pub fn subset_by_description(&self, part: &Term, set: &Term) -> Term {
        let span = part.span.to(set.span);
        let at_most = |a: &Term, b: &Term| self.predicate(Op::LessEqual, a, b);
        self.with_parts(part, |part| {
            self.with_parts(set, |set| match (part.as_op(), set.as_op()) {
                (Some((Op::Interval, [low, high])), Some((Op::Interval | Op::AtLeast, _))) => {
                    let ends = vec![self.member(low, set), self.member(high, set)];
                    self.or(vec![self.not(&at_most(low, high)), self.and(ends, span)], span)
                }
                (Some((Op::AtLeast, [low])), Some((Op::AtLeast, [least]))) => at_most(least, low),
                _ => {
                    let x = self.fresh(part.layout.element(), span);
                    let (condition, body) = (self.member(&x, part), self.member(&x, set));
                    let binding = Binding { variables: vec![x], condition, body };
                    self.bind(Binder::ForAll, binding, Layout::bool(), span)
                }
            })
        })
    }

    /// `element` is in the symbolic `set`, said without the set's outermost operator.
    pub fn member_by_description(&self, element: &Term, set: &Term) -> Option<Term> {
        let mut described = true;
        let membership = self.share(element, |element| {
            self.with_parts(set, |set| {
                self.restate_membership(element, set).unwrap_or_else(|| {
                    described = false;
                    element.clone()
                })
            })
        });
        described.then_some(membership)
    }

    fn restate_membership(&self, x: &Term, set: &Term) -> Option<Term> {
        let span = x.span.to(set.span);
        let at_most = |a: &Term, b: &Term| self.predicate(Op::LessEqual, a, b);
        let subset = |a: &Term, b: &Term| self.predicate(Op::Subset, a, b);
        let (op, operands) = match &set.form {
            Form::Op(op, operands) => (*op, operands.as_slice()),
            Form::Bind(Binder::Collect, binding) => {
                let (variables, conjuncts) = self.open(binding, x);
                return Some(self.exists(variables, conjuncts, span));
            }
            Form::Let { variable, value, body } => {
                return Some(self.let_in(variable.clone(), value.clone(), self.member(x, body)));
            }
            _ => return None,
        };
        let conjuncts = match (op, operands) {
            (Op::Universe, []) => Vec::new(),
            (Op::Interval, [low, high]) => vec![at_most(low, x), at_most(x, high)],
            (Op::AtLeast, [low]) => vec![at_most(low, x)],
            (Op::Product, [a, b]) => {
                let (left, right) = self.sides(x);
                vec![self.member(&left, a), self.member(&right, b)]
            }
            (Op::PowerSet, [base]) => vec![subset(x, base)],
            (Op::NonEmptyPowerSet, [base]) => vec![subset(x, base), self.not(&self.is_empty(x))],
            (Op::Relations(kind), [from, to]) => self.is_relation(x, kind, from, to),
            (Op::Sequences(kind), [items]) => self.is_sequence_of(x, kind, items),
            (Op::Union, [a, b]) => vec![self.or(vec![self.member(x, a), self.member(x, b)], span)],
            (Op::If, [condition, a, b]) => {
                let operands = vec![condition.clone(), self.member(x, a), self.member(x, b)];
                vec![self.op(Op::If, operands, Layout::bool(), span)]
            }
            _ => return None,
        };
        Some(self.and(conjuncts, span))
    }

    /// The variables and conjuncts which say that a comprehension yields `element`.
    pub fn open(&self, binding: &Binding, element: &Term) -> (Vec<Term>, Vec<Term>) {
        let (mut values, mut equations) = (Vec::new(), Vec::new());
        let mut pending = vec![(binding.body.clone(), element.clone())];
        while let Some((made, given)) = pending.pop() {
            let unseen = |id| {
                binding.variables.iter().any(|v| v.id() == id)
                    && values.iter().all(|(v, _)| *v != id)
            };
            match &made.form {
                Form::Var(id) if unseen(*id) => values.push((*id, given)),
                Form::Op(Op::Pair, sides) => {
                    let (left, right) = self.sides(&given);
                    pending.extend([(sides[1].clone(), right), (sides[0].clone(), left)]);
                }
                _ => equations.push((given, made)),
            }
        }
        let mut variables = Vec::new();
        for variable in &binding.variables {
            if values.iter().all(|(id, _)| *id != variable.id()) {
                variables.push(self.fresh(&variable.layout, variable.span));
                values.extend(variables.last().map(|fresh| (variable.id(), fresh.clone())));
            }
        }
        let mut conjuncts = self.substitute(&binding.condition, &values).conjuncts();
        let equate =
            |(given, made): &(Term, Term)| self.equal(given, &self.substitute(made, &values));
        conjuncts.extend(equations.iter().map(equate));
        (variables, conjuncts)
    }

    /// `part`, which lies within `whole`, is all of it.
    fn fills(&self, part: &Term, whole: &Term) -> Term {
        if whole.is_huge() || part.is_huge() {
            return self.predicate(Op::Subset, whole, part);
        }
        self.equal(&self.card(part), &self.card(whole))
    }

    fn is_injective(&self, relation: &Term) -> Term {
        self.equal(&self.card(&self.range(relation)), &self.card(relation))
    }

    fn is_relation(&self, x: &Term, kind: RelationKind, from: &Term, to: &Term) -> Vec<Term> {
        let (domain, range) = (self.domain(x), self.range(x));
        let within = |part: &Term, whole: &Term| {
            (!whole.is_universe()).then(|| self.predicate(Op::Subset, part, whole))
        };
        let conjuncts = [
            kind.functional.then(|| self.is_function(x)),
            within(&domain, from),
            within(&range, to),
            kind.total.then(|| self.fills(&domain, from)),
            kind.injective.then(|| self.is_injective(x)),
            kind.surjective.then(|| self.fills(&range, to)),
        ];
        conjuncts.into_iter().flatten().collect()
    }

    fn is_sequence_of(&self, x: &Term, kind: SequenceKind, items: &Term) -> Vec<Term> {
        let conjuncts = [
            Some(self.is_sequence(x)),
            Some(self.predicate(Op::Subset, &self.range(x), items)),
            kind.non_empty.then(|| self.not(&self.is_empty(x))),
            kind.injective.then(|| self.is_injective(x)),
            kind.surjective.then(|| self.fills(&self.range(x), items)),
        ];
        conjuncts.into_iter().flatten().collect()
    }
}
