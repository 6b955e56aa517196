//! Makes terms, simplifying as it goes. No simplification hides an undefined part that
//! evaluation in source order would reach.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex};

use reqwright_model::syntax::Fault;
use reqwright_model::{Binder, Op, Span, VarId};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::{Binding, Form, Node, Term};
use crate::compile;
use crate::value::{BOXED, EMPTY, Kind, Layout, Store, Word};

/// What the terms of one model, with its sets at one size, have in common.
pub struct Terms {
    pub store: Arc<Store>,
    /// The number of members of each carrier.
    pub sizes: Vec<u32>,
    /// The constants that stand for one term.
    pub known: FxHashMap<VarId, Term>,
    /// Values worth trying when there are too many to try all.
    pub landmarks: Arc<crate::compile::Landmarks>,
    /// What to say of the lookup at each place when it finds nothing, in the model's own words.
    pub(super) lookups: Mutex<FxHashMap<Span, Fault>>,
    pub(super) next_variable: AtomicU32,
}

impl Terms {
    pub(super) fn node(&self, form: Form, layout: Layout, span: Span) -> Term {
        let children = form.children();
        let mut free: SmallVec<_> = match form {
            Form::Var(variable) => smallvec![variable],
            _ => children.iter().flat_map(|child| child.free.iter().copied()).collect(),
        };
        free.sort_unstable();
        free.dedup();
        match &form {
            Form::Bind(_, binding) => {
                free.retain(|v| binding.variables.iter().all(|b| b.id() != *v))
            }
            Form::Let { variable, .. } => free.retain(|v| variable.id() != *v),
            _ => {}
        }
        let partial = !matches!(form, Form::Op(Op::Holds, _))
            && (is_partial(&form) || children.iter().any(|child| child.partial));
        let is_word_sized = matches!(form, Form::Const(_) | Form::Var(_) | Form::Op(..))
            && !matches!(form, Form::Op(Op::Multiply | Op::Power | Op::Join | Op::Variants, _))
            && !(layout.is_real() && matches!(form, Form::Op(..)));
        let is_simple = is_word_sized
            && !partial
            && !layout.is_list()
            && children.iter().all(|child| child.is_simple);
        let unfoldable = children.iter().any(|child| child.unfoldable);
        let size = self.guess_size(&form, &layout);
        Term(Arc::new(Node { form, layout, span, free, partial, is_simple, size, unfoldable }))
    }

    /// The term, or its value if it has one that depends on nothing.
    pub(super) fn folded(&self, form: Form, layout: Layout, span: Span) -> Term {
        let mut term = self.node(form, layout, span);
        if !term.free.is_empty() || term.unfoldable || term.is_symbolic() {
            return term;
        }
        if let Some(value) = compile::fold(self, &term) {
            return self.constant(value, term.layout.clone(), span);
        }
        if let Some(node) = Arc::get_mut(&mut term.0) {
            node.unfoldable = true;
        }
        term
    }

    pub fn constant(&self, value: Word, layout: Layout, span: Span) -> Term {
        self.node(Form::Const(value), layout, span)
    }

    pub fn truth(&self, truth: bool, span: Span) -> Term {
        self.constant(truth.into(), Layout::bool(), span)
    }

    pub fn int(&self, number: Word, span: Span) -> Term {
        self.constant(number, Layout::int(), span)
    }

    pub fn variable(&self, variable: VarId, layout: Layout, span: Span) -> Term {
        self.node(Form::Var(variable), layout, span)
    }

    pub fn fresh(&self, layout: &Layout, span: Span) -> Term {
        let id = VarId(self.next_variable.fetch_add(1, Ordering::Relaxed));
        self.variable(id, layout.clone(), span)
    }

    /// The set of all values of a layout.
    pub fn universe(&self, element: &Layout, span: Span) -> Term {
        let layout = Layout::set(element);
        let (op, operands) = match element.kind() {
            _ if layout.is_mask() && !element.has_gaps() => {
                let all = u64::MAX >> (64 - element.count().unwrap_or(64));
                return self.constant(all as Word, layout, span);
            }
            Kind::Pair(..) if element.is_real() => (Op::Universe, Vec::new()),
            Kind::Pair(..) if element.is_union() => {
                let fields = element.columns().into_iter().skip(1);
                (Op::Variants, fields.map(|field| self.universe(field, span)).collect())
            }
            Kind::Pair(left, right) => {
                (Op::Product, vec![self.universe(left, span), self.universe(right, span)])
            }
            Kind::Set(inner) => (Op::PowerSet, vec![self.universe(inner, span)]),
            _ => (Op::Universe, Vec::new()),
        };
        self.folded(Form::Op(op, operands), layout, span)
    }

    pub fn op(&self, op: Op, operands: Vec<Term>, layout: Layout, span: Span) -> Term {
        let simpler = match (op, operands.as_slice()) {
            (Op::And | Op::Or, _) => return self.connective(op, operands, span),
            (Op::Universe, _) | (Op::Variants, []) => Some(self.universe(layout.element(), span)),
            (Op::Variant(variant), _) => {
                Some(self.variant(&layout, variant as usize, &operands, span))
            }
            (Op::IsVariant(variant), [union]) => Some(self.is_variant(union, variant as usize)),
            (Op::Payload(variant, field), [union]) => {
                Some(self.payload(union, variant as usize).swap_remove(field as usize))
            }
            (Op::Holds, [predicate]) if !predicate.partial => Some(predicate.clone()),
            (Op::Precedes, [a, b]) if a.layout.is_int() => Some(self.predicate(Op::Less, a, b)),
            (Op::Less, [a, b]) if a.layout.is_real() => Some(self.predicate(Op::Precedes, a, b)),
            (Op::LessEqual, [a, b]) if a.layout.is_real() => {
                Some(self.share(a, |a| self.not(&self.predicate(Op::Precedes, b, a))))
            }
            (Op::Negate, [a]) if a.layout.is_real() => {
                let zero = self.constant(0, layout.clone(), span);
                Some(self.op(Op::Subtract, vec![zero, a.clone()], layout.clone(), span))
            }
            (Op::Implies, [premise, conclusion]) => {
                Some(self.or(vec![self.not(premise), conclusion.clone()], span))
            }
            (Op::Not, [inner]) => match inner.as_op() {
                Some((Op::Not, [positive])) => Some(positive.clone()),
                _ => None,
            },
            (Op::If, [condition, then, otherwise]) => {
                condition.as_const().map(|truth| if truth == 1 { then } else { otherwise }.clone())
            }
            (Op::Left | Op::Right, [pair]) if !pair.partial => match pair.as_op() {
                Some((Op::Pair, sides)) => Some(sides[usize::from(op == Op::Right)].clone()),
                _ => None,
            },
            (Op::Member | Op::Subset, [part, set]) if set.is_universe() && !part.partial => {
                Some(self.truth(true, span))
            }
            _ => None,
        };
        simpler
            .or_else(|| self.by_description(op, &operands, &layout, span))
            .unwrap_or_else(|| self.folded(Form::Op(op, operands), layout, span))
    }

    fn connective(&self, op: Op, operands: Vec<Term>, span: Span) -> Term {
        let deciding = Word::from(op == Op::Or);
        let mut parts = Vec::new();
        for operand in operands {
            match &operand.form {
                Form::Op(inner, nested) if *inner == op => parts.extend_from_slice(nested),
                Form::Const(value) if *value != deciding => {}
                _ => parts.push(operand),
            }
        }
        if let Some(decided) = parts.iter().position(|part| part.as_const() == Some(deciding)) {
            parts.truncate(decided + 1);
            if !parts.iter().any(|part| part.partial) {
                parts.drain(..decided);
            }
        }
        match parts.len() {
            0 => self.truth(op == Op::And, span),
            1 => parts.remove(0),
            _ => self.node(Form::Op(op, parts), Layout::bool(), span),
        }
    }

    pub fn bind(&self, binder: Binder, binding: Binding, layout: Layout, span: Span) -> Term {
        let always = binding.body.as_const() == Some(1) && !binding.condition.partial;
        if binder == Binder::ForAll && always {
            return self.truth(true, span);
        }
        if binder == Binder::Let
            && let Some(named) = self.named(&binding)
        {
            return named;
        }
        if let (Binder::Collect, [only]) = (binder, binding.variables.as_slice())
            && binding.body.as_var() == only.as_var()
        {
            match binding.condition.as_op() {
                Some((Op::Member, [x, set]))
                    if x.as_var() == only.as_var() && !set.reads(x.id()) =>
                {
                    return set.clone();
                }
                _ if binding.condition.as_const() == Some(1) => {
                    return self.universe(&only.layout, span);
                }
                _ => {}
            }
        }
        self.folded(Form::Bind(binder, binding), layout, span)
    }

    /// Replaces free variables.
    pub fn substitute(&self, term: &Term, values: &[(VarId, Term)]) -> Term {
        let values: Vec<_> = values.iter().filter(|(from, _)| term.reads(*from)).cloned().collect();
        let again = |inner: &Term| self.substitute(inner, &values);
        match &term.form {
            _ if values.is_empty() => term.clone(),
            Form::Const(_) | Form::Var(_) | Form::Fault(_) => values[0].1.clone(),
            Form::Op(op, operands) => {
                self.op(*op, operands.iter().map(again).collect(), term.layout.clone(), term.span)
            }
            Form::IsFunction(relation) => self.is_function(&again(relation)),
            Form::IsSequence(relation) => self.is_sequence(&again(relation)),
            Form::Bind(binder, Binding { variables, condition, body }) => {
                let variables = variables.clone();
                let binding = Binding { variables, condition: again(condition), body: again(body) };
                self.bind(*binder, binding, term.layout.clone(), term.span)
            }
            Form::Let { variable, value, body } => {
                self.let_in(variable.clone(), again(value), again(body))
            }
        }
    }

    /// Replaces the outermost parts, outside binders, for which `with` gives something, if any.
    pub fn rewritten(&self, term: &Term, with: &impl Fn(&Term) -> Option<Term>) -> Option<Term> {
        with(term).or_else(|| {
            let (op, operands) = term.as_op()?;
            let new: Vec<_> = operands.iter().map(|part| self.rewritten(part, with)).collect();
            new.iter().any(Option::is_some).then(|| {
                let parts = new.into_iter().zip(operands);
                let parts = parts.map(|(new, old)| new.unwrap_or_else(|| old.clone()));
                self.op(op, parts.collect(), term.layout.clone(), term.span)
            })
        })
    }

    pub fn predicate(&self, op: Op, left: &Term, right: &Term) -> Term {
        self.op(op, vec![left.clone(), right.clone()], Layout::bool(), left.span.to(right.span))
    }

    pub fn equal(&self, left: &Term, right: &Term) -> Term {
        self.predicate(Op::Equal, left, right)
    }

    pub fn member(&self, element: &Term, set: &Term) -> Term {
        self.predicate(Op::Member, element, set)
    }

    pub fn and(&self, parts: Vec<Term>, span: Span) -> Term {
        self.connective(Op::And, parts, span)
    }

    pub fn or(&self, parts: Vec<Term>, span: Span) -> Term {
        self.connective(Op::Or, parts, span)
    }

    pub fn not(&self, predicate: &Term) -> Term {
        self.op(Op::Not, vec![predicate.clone()], Layout::bool(), predicate.span)
    }

    pub fn pair(&self, left: &Term, right: &Term) -> Term {
        let layout = Layout::pair(&left.layout, &right.layout);
        self.op(Op::Pair, vec![left.clone(), right.clone()], layout, left.span.to(right.span))
    }

    pub fn tuple(&self, parts: &[Term]) -> Option<Term> {
        parts.iter().cloned().reduce(|left, right| self.pair(&left, &right))
    }

    pub fn sides(&self, pair: &Term) -> (Term, Term) {
        let (left, right) = pair.layout.sides();
        let side = |op, layout: &Layout| self.op(op, vec![pair.clone()], layout.clone(), pair.span);
        (side(Op::Left, left), side(Op::Right, right))
    }

    /// Applies an operator whose result is a set of `element`.
    pub fn set(&self, op: Op, operands: &[&Term], element: &Layout) -> Term {
        let all = operands.iter().copied().cloned().collect();
        self.op(op, all, Layout::set(element), operands[0].span)
    }

    pub fn product(&self, left: &Term, right: &Term) -> Term {
        let pair = Layout::pair(left.layout.element(), right.layout.element());
        self.set(Op::Product, &[left, right], &pair)
    }

    pub fn domain(&self, relation: &Term) -> Term {
        self.set(Op::Domain, &[relation], relation.layout.element().sides().0)
    }

    pub fn range(&self, relation: &Term) -> Term {
        self.set(Op::Range, &[relation], relation.layout.element().sides().1)
    }

    pub fn card(&self, set: &Term) -> Term {
        self.op(Op::Card, vec![set.clone()], Layout::int(), set.span)
    }

    pub fn is_empty(&self, set: &Term) -> Term {
        self.equal(set, &self.constant(EMPTY, set.layout.clone(), set.span))
    }

    pub fn is_function(&self, relation: &Term) -> Term {
        if relation.is_lambda() && relation.is_huge() {
            return self.truth(true, relation.span);
        }
        self.folded(Form::IsFunction(relation.clone()), Layout::bool(), relation.span)
    }

    pub fn is_sequence(&self, relation: &Term) -> Term {
        self.folded(Form::IsSequence(relation.clone()), Layout::bool(), relation.span)
    }

    pub fn collect(&self, variables: Vec<Term>, conjuncts: Vec<Term>, body: Term) -> Term {
        let (layout, span) = (Layout::set(&body.layout), body.span);
        let binding = Binding { variables, condition: self.and(conjuncts, span), body };
        self.bind(Binder::Collect, binding, layout, span)
    }

    pub fn exists(&self, variables: Vec<Term>, conjuncts: Vec<Term>, span: Span) -> Term {
        let (condition, body) = (self.and(conjuncts, span), self.truth(true, span));
        if variables.is_empty() {
            return condition;
        }
        self.bind(Binder::Exists, Binding { variables, condition, body }, Layout::bool(), span)
    }
}

/// Whether the form itself can be undefined when all its parts are defined.
fn is_partial(form: &Form) -> bool {
    use Op::*;
    let constant_in = |term: &Term, range: std::ops::Range<Word>| {
        term.as_const().is_some_and(|value| range.contains(&value))
    };
    match form {
        Form::Op(Divide | FloorDivide | FloorModulo | Ratio, operands) => {
            operands[1].as_const().is_none_or(|divisor| divisor == 0)
        }
        Form::Op(Power | Iterate, operands) => !constant_in(&operands[1], 0..BOXED),
        Form::Op(Size, operands) => operands[0].layout.is_set(),
        Form::Op(Modulo | Min | Max | IntersectionOfAll | Apply | JoinAll, _) => true,
        Form::Op(First | Last | Front | Tail | Reverse | Concat | Flatten | Take | Drop, _) => true,
        Form::Bind(Binder::Let, _) | Form::Fault(_) => true,
        _ => false,
    }
}
