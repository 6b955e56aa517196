//! From the model's expressions to terms.

use std::sync::atomic::AtomicU32;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use reqwright_model::syntax::Fault;
use reqwright_model::{Expr, ExprKind, Model, Op, Span, Type, VarId};
use rustc_hash::FxHashMap;

use super::{Binding, Form, Term, Terms};

use crate::value::{BOXED, Heap, Layout, Store, Word};

impl Terms {
    pub fn new(model: &Model, sizes: Vec<u32>) -> Self {
        let store = Arc::new(Store::default());
        Self {
            landmarks: Arc::default(),
            store,
            sizes,
            known: FxHashMap::default(),
            lookups: Mutex::default(),
            next_variable: AtomicU32::new(model.variables.len() as u32),
        }
    }

    pub fn layout(&self, ty: &Type) -> Layout {
        Layout::of(ty, &self.sizes)
    }

    /// The variables that reading this one reads: a constant may stand for a term over others.
    pub fn stands_on(&self, variable: VarId) -> Vec<VarId> {
        self.known.get(&variable).map_or(vec![variable], |term| term.free.to_vec())
    }

    pub fn declare(&self, model: &Model, variables: &[VarId]) -> Vec<Term> {
        let declare = |&id: &VarId| self.variable(id, self.layout(&model[id].ty), model[id].span);
        variables.iter().map(declare).collect()
    }

    /// A constant's value. A run of integers becomes an interval, which bounds can be read from.
    pub fn known_value(&self, value: Word, layout: Layout, span: Span) -> Term {
        if layout.is_list()
            && layout.element().is_int()
            && let list @ &[low, .., high] = self.store.list(value)
            && low.max(high) < BOXED
            && high - low + 1 == list.len() as Word
        {
            let bounds = vec![self.int(low, span), self.int(high, span)];
            return self.op(Op::Interval, bounds, layout, span);
        }
        self.constant(value, layout, span)
    }

    pub fn lookups(&self) -> MutexGuard<'_, FxHashMap<Span, Fault>> {
        self.lookups.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn lower(&self, model: &Model, expr: &Expr) -> Term {
        let (layout, span) = (self.layout(&expr.ty), expr.span);
        let lower = |inner: &Expr| self.lower(model, inner);
        match Fault::of(model, expr) {
            Some(fault) if expr.as_op().is_some() => _ = self.lookups().insert(span, fault),
            Some(fault) => return self.folded(Form::Fault(fault.words()), layout, span),
            None => {}
        }
        match &expr.kind {
            ExprKind::Literal(value) => {
                let word = Heap::new(self.store.clone()).pack(&layout, value);
                self.constant(word, layout, span)
            }
            ExprKind::Var(variable) => match self.known.get(variable) {
                Some(value) => match value.as_const() {
                    Some(word) => self.constant(word, layout, span),
                    None => value.clone(),
                },
                None => self.variable(*variable, layout, span),
            },
            ExprKind::Op(op, operands) => {
                self.op(*op, operands.iter().map(lower).collect(), layout, span)
            }
            ExprKind::Record(fields) => {
                let record = self.tuple(&fields.iter().map(lower).collect::<Vec<_>>());
                record.unwrap_or_else(|| self.constant(0, layout, span))
            }
            ExprKind::Records(fields) => {
                let records = fields.iter().map(lower).reduce(|a, b| self.product(&a, &b));
                records.unwrap_or_else(|| self.universe(layout.element(), span))
            }
            ExprKind::Field(record, index) => {
                let Type::Record(fields) = &record.ty else {
                    unreachable!("the type checker has made sure that this is a record")
                };
                let front = (index + 1..fields.len()).fold(lower(record), |t, _| self.sides(&t).0);
                if *index == 0 { front } else { self.sides(&front).1 }
            }
            ExprKind::Bind(binder, binding) => {
                let variables = self.declare(model, &binding.variables);
                let (condition, body) = (lower(&binding.condition), lower(&binding.body));
                self.bind(*binder, Binding { variables, condition, body }, layout, span)
            }
        }
    }
}
