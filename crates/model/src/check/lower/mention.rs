//! The variables, entries and fields that a postcondition names, and so may change.
//!
//! What only selects or conditions is read and not named: a key, the other side of an equation, the
//! premise of `implies`, the condition of `if`, and the range of `all`.

use std::collections::BTreeSet;

use super::build;
use crate::{Binder, Binding, Expr, ExprKind, Form, Op, VarId};

pub struct Mention {
    pub root: VarId,
    pub path: Vec<Selector>,
    /// What the postcondition says that it equals, in every case.
    pub value: Option<Expr>,
}

pub enum Selector {
    Field(usize),
    Entry(Key),
    /// Whether the key or element is there, with the answer if the postcondition gives it outright.
    Presence(Key, Option<bool>),
}

pub struct Key {
    pub value: Expr,
    /// The variables that it reads of the `all`s around it, and their conditions.
    pub range: Option<(Vec<VarId>, Expr)>,
}

/// The variable of which this is a part, and the entries and fields on the way to it.
pub fn taken_apart(place: &Expr) -> Option<(VarId, Vec<&Expr>)> {
    if !matches!(place.kind, ExprKind::Field(..) | ExprKind::Op(Op::Apply, _)) {
        return Some((place.as_var()?, Vec::new()));
    }
    let (root, mut path) = taken_apart(place.children()[0])?;
    path.push(place);
    Some((root, path))
}

impl Mention {
    /// Whether it surely names no part of what lies along this path from the same variable.
    pub fn is_apart_from(&self, path: &[&Expr]) -> bool {
        self.path.iter().zip(path).any(|(ours, theirs)| match (ours, &theirs.kind) {
            (Selector::Field(a), ExprKind::Field(_, b)) => a != b,
            (Selector::Entry(key) | Selector::Presence(key, _), ExprKind::Op(_, operands)) => {
                matches!((&key.value.kind, &operands[1].kind), (ExprKind::Literal(a), ExprKind::Literal(b)) if a != b)
            }
            _ => false,
        })
    }
}

/// How a part of the postcondition bears on the whole.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Force {
    /// It is an operand of something else.
    Operand,
    /// It holds in some cases.
    Possible,
    /// It holds for each value of the `all`s around it.
    Certain,
}

pub struct Finder<'e> {
    /// The state variables and the results.
    pub places: &'e BTreeSet<VarId>,
    pub unset_results: &'e BTreeSet<VarId>,
}

struct Search<'e> {
    finder: &'e Finder<'e>,
    /// Each with whether it is an `all` whose body we are in.
    binders: Vec<(&'e Binding, bool)>,
    found: Vec<Mention>,
}

impl Finder<'_> {
    pub fn mentions(&self, predicate: &Expr) -> Vec<Mention> {
        let mut search = Search { finder: self, binders: Vec::new(), found: Vec::new() };
        search.visit(predicate, Force::Certain);
        search.found
    }

    fn root(&self, place: &Expr) -> Option<VarId> {
        taken_apart(place).map(|(root, _)| root).filter(|root| self.places.contains(root))
    }

    /// The side that an equation is for, and the other.
    fn subject<'x>(&self, left: &'x Expr, right: &'x Expr) -> Option<(&'x Expr, &'x Expr)> {
        let rank = |side| self.root(side).map(|root| self.unset_results.contains(&root));
        if rank(right) > rank(left) {
            Some((right, left))
        } else {
            rank(left).map(|_| (left, right))
        }
    }

    /// The collection and the key of `key in collection`, if the collection is a place.
    fn presence<'x>(&self, test: &'x Expr) -> Option<(&'x Expr, &'x Expr)> {
        let (Op::Member, [key, set]) = test.as_op()? else { return None };
        let collection = match set.as_op() {
            Some((Op::Domain, [map])) => map,
            _ if build::form(&set.ty) == Some(Form::Set) => set,
            _ => return None,
        };
        self.root(collection).map(|_| (collection, key))
    }
}

impl<'e> Search<'e> {
    fn visit(&mut self, expr: &'e Expr, force: Force) {
        let (test, holds) = match expr.as_op() {
            Some((Op::Not, [inner])) => (inner, false),
            _ => (expr, true),
        };
        let is_certain = force == Force::Certain;
        if let Some((collection, key)) = self.finder.presence(test) {
            return self.name(collection, Some((key, is_certain.then_some(holds))), None);
        } else if self.finder.root(expr).is_some() {
            return self.name(expr, None, None);
        }
        let possible = if is_certain { Force::Possible } else { force };
        let before = self.found.len();
        match &expr.kind {
            _ if force == Force::Operand => self.visit_parts(expr, Force::Operand),
            ExprKind::Op(Op::And, _) => self.visit_parts(expr, force),
            ExprKind::Op(Op::Or, _) | ExprKind::Bind(Binder::Exists, _) => {
                self.visit_parts(expr, possible)
            }
            ExprKind::Op(Op::Equal, sides) => match self.finder.subject(&sides[0], &sides[1]) {
                Some((place, value)) => self.name(place, None, is_certain.then_some(value)),
                None => self.visit_parts(expr, Force::Operand),
            },
            // A condition is named only if what it guards names nothing.
            ExprKind::Op(Op::Implies | Op::If, parts) => {
                parts[1..].iter().for_each(|part| self.visit(part, possible));
                if self.found.len() == before {
                    self.visit(&parts[0], Force::Operand);
                }
            }
            ExprKind::Bind(Binder::ForAll, binding) => {
                self.binders.push((binding, true));
                self.visit(&binding.body, force);
                self.binders.pop();
                if self.found.len() == before {
                    self.visit_parts(expr, Force::Operand);
                }
            }
            _ => self.visit_parts(expr, Force::Operand),
        }
    }

    fn visit_parts(&mut self, expr: &'e Expr, force: Force) {
        let outer = self.binders.len();
        if let ExprKind::Bind(_, binding) = &expr.kind {
            self.binders.push((binding, false));
        }
        expr.children().into_iter().for_each(|part| self.visit(part, force));
        self.binders.truncate(outer);
    }

    fn name(
        &mut self,
        place: &Expr,
        presence: Option<(&Expr, Option<bool>)>,
        value: Option<&Expr>,
    ) {
        let Some(root) = self.finder.root(place) else { return };
        let mut path = Vec::new();
        let is_exact = self.follow(place, &mut path).is_some();
        if let Some((key, answer)) = presence.filter(|_| is_exact)
            && let Some(key) = self.key(key)
        {
            // The range of an `all` may be empty.
            let answer = answer.filter(|_| self.binders.is_empty() || key.range.is_some());
            path.push(Selector::Presence(key, answer));
        }
        self.found.push(Mention { root, path, value: value.filter(|_| is_exact).cloned() });
    }

    /// `None` if the path stops short, at a key that may be any.
    fn follow(&self, place: &Expr, path: &mut Vec<Selector>) -> Option<()> {
        let parts = place.children();
        let Some(whole) = parts.first() else { return Some(()) };
        self.follow(whole, path)?;
        path.push(match place.kind {
            ExprKind::Field(_, index) => Selector::Field(index),
            _ => Selector::Entry(self.key(parts[1])?),
        });
        Some(())
    }

    fn key(&self, value: &Expr) -> Option<Key> {
        let free = value.free_variables();
        let is_read =
            |(binding, _): &(&Binding, bool)| binding.variables.iter().any(|it| free.contains(it));
        let Some(innermost) = self.binders.iter().rposition(is_read) else {
            return Some(Key { value: value.clone(), range: None });
        };
        let around = &self.binders[..=innermost];
        let variables = around.iter().flat_map(|it| it.0.variables.iter().copied()).collect();
        let condition = build::all(around.iter().map(|it| it.0.condition.clone()), value.span);
        around
            .iter()
            .all(|it| it.1)
            .then(|| Key { value: value.clone(), range: Some((variables, condition)) })
    }
}
