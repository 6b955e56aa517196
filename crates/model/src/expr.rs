//! Typed expressions.

use std::collections::BTreeSet;

use crate::{Binder, Op, Span, Type, Value, VarId};

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: Type,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Literal(Value),
    Var(VarId),
    Op(Op, Vec<Expr>),
    /// The fields, in the order of the type.
    Record(Vec<Expr>),
    /// The set of the records whose fields lie in these sets.
    Records(Vec<Expr>),
    Field(Box<Expr>, usize),
    Bind(Binder, Box<Binding>),
}

#[derive(Clone, Debug)]
pub struct Binding {
    pub variables: Vec<VarId>,
    pub condition: Expr,
    pub body: Expr,
}

impl Expr {
    pub fn op(op: Op, operands: Vec<Expr>, ty: Type, span: Span) -> Expr {
        Expr { kind: ExprKind::Op(op, operands), ty, span }
    }

    pub fn predicate(op: Op, operands: Vec<Expr>, span: Span) -> Expr {
        Expr::op(op, operands, Type::Bool, span)
    }

    pub fn truth(span: Span) -> Expr {
        Expr { kind: ExprKind::Literal(Value::Bool(true)), ty: Type::Bool, span }
    }

    /// The operator and its operands, if this applies one.
    pub fn as_op(&self) -> Option<(Op, &[Expr])> {
        match &self.kind {
            ExprKind::Op(op, operands) => Some((*op, operands)),
            _ => None,
        }
    }

    pub fn as_var(&self) -> Option<VarId> {
        match self.kind {
            ExprKind::Var(variable) => Some(variable),
            _ => None,
        }
    }

    pub fn children(&self) -> Vec<&Expr> {
        match &self.kind {
            ExprKind::Literal(_) | ExprKind::Var(_) => Vec::new(),
            ExprKind::Op(_, parts) | ExprKind::Record(parts) | ExprKind::Records(parts) => {
                parts.iter().collect()
            }
            ExprKind::Field(record, _) => vec![record],
            ExprKind::Bind(_, binding) => vec![&binding.condition, &binding.body],
        }
    }

    pub fn children_mut(&mut self) -> Vec<&mut Expr> {
        match &mut self.kind {
            ExprKind::Literal(_) | ExprKind::Var(_) => Vec::new(),
            ExprKind::Op(_, parts) | ExprKind::Record(parts) | ExprKind::Records(parts) => {
                parts.iter_mut().collect()
            }
            ExprKind::Field(record, _) => vec![record],
            ExprKind::Bind(_, binding) => vec![&mut binding.condition, &mut binding.body],
        }
    }

    /// The parts of a conjunction at any depth, in source order.
    pub fn conjuncts(&self) -> Vec<&Expr> {
        match &self.kind {
            ExprKind::Op(Op::And, parts) => parts.iter().flat_map(Expr::conjuncts).collect(),
            ExprKind::Literal(Value::Bool(true)) => Vec::new(),
            _ => vec![self],
        }
    }

    /// Whether the two are written alike, wherever they stand.
    pub fn is_same(&self, other: &Expr) -> bool {
        let have_one_head = match (&self.kind, &other.kind) {
            (ExprKind::Literal(a), ExprKind::Literal(b)) => a == b,
            (ExprKind::Var(a), ExprKind::Var(b)) => a == b,
            (ExprKind::Op(a, _), ExprKind::Op(b, _)) => a == b,
            (ExprKind::Field(_, a), ExprKind::Field(_, b)) => a == b,
            (ExprKind::Bind(a, one), ExprKind::Bind(b, other)) => {
                a == b && one.variables == other.variables
            }
            (a, b) => std::mem::discriminant(a) == std::mem::discriminant(b),
        };
        let (ours, theirs) = (self.children(), other.children());
        have_one_head
            && ours.len() == theirs.len()
            && ours.iter().zip(theirs).all(|(a, b)| a.is_same(b))
    }

    /// Replaces the outermost parts for which `with` gives something. Each keeps its span.
    pub fn replace(&mut self, with: &mut impl FnMut(&Expr) -> Option<Expr>) {
        match with(self) {
            Some(new) => *self = Expr { span: self.span, ..new },
            None => self.children_mut().into_iter().for_each(|child| child.replace(with)),
        }
    }

    /// The variables that it reads and does not bind.
    pub fn free_variables(&self) -> BTreeSet<VarId> {
        if let ExprKind::Var(variable) = self.kind {
            return BTreeSet::from([variable]);
        }
        let mut free: BTreeSet<_> =
            self.children().into_iter().flat_map(Expr::free_variables).collect();
        if let ExprKind::Bind(_, binding) = &self.kind {
            free.retain(|variable| !binding.variables.contains(variable));
        }
        free
    }
}
