//! Expressions as the planner and the compiler see them: shared, with records turned into pairs,
//! constants folded, and the facts that planning needs worked out once.

mod build;
mod lower;
mod membership;
mod sharing;
mod size;
mod symbolic;
mod variant;

use std::ops::Deref;
use std::sync::Arc;

use reqwright_model::{Binder, Op, Span, VarId};
use smallvec::SmallVec;

pub use build::Terms;
pub use size::HUGE;

use crate::value::{Layout, Word};

#[derive(Clone, Debug)]
pub struct Term(Arc<Node>);

#[derive(Debug)]
pub struct Node {
    pub form: Form,
    pub layout: Layout,
    pub span: Span,
    /// Sorted.
    pub free: SmallVec<[VarId; 4]>,
    /// Whether it might be undefined.
    pub partial: bool,
    /// Whether it is a few instructions on words, which always have a value.
    pub is_simple: bool,
    /// For a set, a guess at its number of elements.
    pub size: f64,
    /// Folding has failed on a part of it, and so is not worth trying on the whole.
    unfoldable: bool,
}

#[derive(Debug)]
pub enum Form {
    Const(Word),
    Var(VarId),
    Op(Op, Vec<Term>),
    /// It has no value, for this reason.
    Fault(&'static str),
    IsFunction(Term),
    IsSequence(Term),
    Bind(Binder, Binding),
    /// Evaluates `value` once, and then `body`, in which `variable` names it.
    Let {
        variable: Term,
        value: Term,
        body: Term,
    },
}

#[derive(Clone, Debug)]
pub struct Binding {
    pub variables: Vec<Term>,
    pub condition: Term,
    pub body: Term,
}

impl Deref for Term {
    type Target = Node;

    fn deref(&self) -> &Node {
        &self.0
    }
}

impl Form {
    pub fn children(&self) -> Vec<&Term> {
        match self {
            Form::Const(_) | Form::Var(_) | Form::Fault(_) => Vec::new(),
            Form::Op(_, operands) => operands.iter().collect(),
            Form::IsFunction(relation) | Form::IsSequence(relation) => vec![relation],
            Form::Bind(_, binding) => vec![&binding.condition, &binding.body],
            Form::Let { value, body, .. } => vec![value, body],
        }
    }
}

impl Term {
    pub fn as_op(&self) -> Option<(Op, &[Term])> {
        match &self.form {
            Form::Op(op, operands) => Some((*op, operands)),
            _ => None,
        }
    }

    pub fn as_const(&self) -> Option<Word> {
        match self.form {
            Form::Const(word) => Some(word),
            _ => None,
        }
    }

    pub fn as_var(&self) -> Option<VarId> {
        match self.form {
            Form::Var(variable) => Some(variable),
            _ => None,
        }
    }

    /// The id of a term that a binder declares.
    pub fn id(&self) -> VarId {
        self.as_var().expect("a binder declares only variables")
    }

    /// The variable that it is, or is a field of at any depth.
    pub fn part_of(&self) -> Option<VarId> {
        match self.as_op() {
            Some((Op::Left | Op::Right, [pair])) => pair.part_of(),
            _ => self.as_var(),
        }
    }

    pub fn reads(&self, variable: VarId) -> bool {
        self.free.binary_search(&variable).is_ok()
    }

    pub fn is_atom(&self) -> bool {
        matches!(self.form, Form::Const(_) | Form::Var(_))
    }

    /// Whether it is a set too large to list.
    pub fn is_huge(&self) -> bool {
        self.size > HUGE
    }

    /// Whether it is a set that is best asked about through its description.
    pub fn is_symbolic(&self) -> bool {
        use Op::*;
        let describes = |op| {
            matches!(
                op,
                Universe
                    | Interval
                    | Product
                    | Variants
                    | PowerSet
                    | NonEmptyPowerSet
                    | Relations(_)
                    | Sequences(_)
            )
        };
        self.is_huge()
            || (self.layout.is_list() && self.as_op().is_some_and(|(op, _)| describes(op)))
    }

    /// Whether it is a set that holds every value of its element type.
    pub fn is_universe(&self) -> bool {
        match &self.form {
            Form::Const(mask) if self.layout.is_mask() => {
                Some(mask.count_ones().into()) == self.layout.element().count()
            }
            Form::Op(Op::Universe | Op::Product | Op::PowerSet | Op::Variants, parts) => {
                parts.iter().all(Term::is_universe)
            }
            _ => false,
        }
    }

    pub fn conjuncts(&self) -> Vec<Term> {
        match &self.form {
            Form::Op(Op::And, parts) => parts.clone(),
            Form::Const(1) => Vec::new(),
            _ => vec![self.clone()],
        }
    }

    pub fn disjuncts(&self) -> &[Term] {
        match &self.form {
            Form::Op(Op::Or, parts) => parts,
            _ => std::slice::from_ref(self),
        }
    }

    /// Whether the two are written alike. Terms with binders never are.
    pub fn is_same(&self, other: &Term) -> bool {
        match (&self.form, &other.form) {
            (Form::Const(a), Form::Const(b)) => a == b && self.layout == other.layout,
            (Form::Var(a), Form::Var(b)) => a == b,
            (Form::Op(op, a), Form::Op(other_op, b)) => {
                op == other_op
                    && self.layout == other.layout
                    && a.len() == b.len()
                    && a.iter().zip(b).all(|(a, b)| a.is_same(b))
            }
            _ => false,
        }
    }

    /// Whether evaluating it takes more than a few instructions.
    pub fn is_costly(&self) -> bool {
        let loops = match &self.form {
            Form::Const(_) | Form::Var(_) => false,
            Form::Bind(..) => true,
            Form::Op(Op::Interval | Op::AtLeast, _) => false,
            form => {
                form.children().iter().any(|child| child.layout.is_list() && !child.is_symbolic())
            }
        };
        loops || self.form.children().into_iter().any(Term::is_costly)
    }
}
