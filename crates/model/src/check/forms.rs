//! Decides which variables hold sequences and functions, at any depth of their types.
//!
//! A form flows one way only: into a variable, from the set that it is declared to be in. A
//! variable with no such declaration takes the forms of what it equals or is assigned.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::{
    Binder, Binding, Claim, Expr, ExprKind, Form, Model, Op, Role, Stmt, StmtKind, Type, VarId,
};

pub fn assign(mut model: Model) -> Model {
    let mut forms = Forms {
        types: model.variables.iter().map(|variable| variable.ty.clone()).collect(),
        declared: vec![false; model.variables.len()],
    };
    forms.claims(&model.properties, model.with_role(Role::Constant));
    forms.claims(&model.invariants, model.with_role(Role::State));
    forms.stmt(&model.initialisation);
    for operation in &model.operations {
        forms.condition(&operation.guard, &operation.parameters);
        forms.stmt(&operation.body);
    }
    for (variable, ty) in model.variables.iter_mut().zip(forms.types) {
        variable.ty = ty;
    }
    model
}

/// Both tables are indexed by variable.
struct Forms {
    types: Vec<Type>,
    declared: Vec<bool>,
}

impl Forms {
    fn claims(&mut self, claims: &[Claim], subjects: impl Iterator<Item = VarId>) {
        let conjuncts = claims.iter().flat_map(|claim| claim.predicate.conjuncts());
        self.conjuncts(&conjuncts.collect::<Vec<_>>(), &subjects.collect());
    }

    fn condition(&mut self, condition: &Expr, subjects: &[VarId]) {
        self.conjuncts(&condition.conjuncts(), &subjects.iter().copied().collect());
    }

    fn conjuncts(&mut self, conjuncts: &[&Expr], subjects: &BTreeSet<VarId>) {
        let facts = conjuncts.iter().filter_map(|conjunct| match conjunct.as_op()? {
            (op @ (Op::Member | Op::Subset | Op::StrictSubset | Op::Equal), [left, right]) => {
                Some((left.as_var().filter(|variable| subjects.contains(variable))?, op, right))
            }
            _ => None,
        });
        for (variable, op, _) in facts.clone() {
            self.declared[variable.index()] |= op != Op::Equal;
        }
        for (variable, op, right) in facts {
            let ty = match op {
                Op::Equal if self.declared[variable.index()] => continue,
                Op::Equal => self.of(right),
                Op::Member => element(&self.of(right)),
                _ => with_form(&self.of(right), Form::Set),
            };
            self.strengthen(variable, &ty);
        }
    }

    fn strengthen(&mut self, variable: VarId, ty: &Type) {
        self.types[variable.index()] = strongest(&self.types[variable.index()], ty);
    }

    fn stmt(&mut self, stmt: &Stmt) {
        match &stmt.kind {
            StmtKind::Assign(variable, value) if !self.declared[variable.index()] => {
                let ty = self.of(value);
                self.strengthen(*variable, &ty);
            }
            StmtKind::Any { variables, condition, .. } => self.condition(condition, variables),
            _ => {}
        }
        stmt.children().into_iter().for_each(|child| self.stmt(child));
    }

    /// The expression's type, with the forms that its value is known to have.
    fn of(&mut self, expr: &Expr) -> Type {
        let formed = match &expr.kind {
            _ if !matches!(expr.ty, Type::Set(..) | Type::Pair(_) | Type::Record(_)) => None,
            ExprKind::Literal(_) => None,
            ExprKind::Var(variable) => Some(self.types[variable.index()].clone()),
            ExprKind::Op(op, operands) => {
                let operands: Vec<_> = operands.iter().map(|operand| self.of(operand)).collect();
                of_operator(*op, &operands, &expr.ty)
            }
            ExprKind::Record(values) => record(&expr.ty, values.iter().map(|v| self.of(v))),
            ExprKind::Records(sets) => {
                let fields = sets.iter().map(|set| element(&self.of(set)));
                record(&element(&expr.ty), fields).map(Type::set)
            }
            ExprKind::Field(record, index) => match self.of(record) {
                Type::Record(fields) => fields.get(*index).map(|(_, ty)| ty.clone()),
                _ => None,
            },
            ExprKind::Bind(binder, binding) => {
                self.condition(&binding.condition, &binding.variables);
                let body = self.of(&binding.body);
                Some(match binder {
                    Binder::Collect if is_lambda(binding) => Type::Set(body.into(), Form::Function),
                    Binder::Collect => Type::set(body),
                    _ => body,
                })
            }
        };
        formed.unwrap_or_else(|| expr.ty.clone())
    }
}

fn of_operator(op: Op, operands: &[Type], plain: &Type) -> Option<Type> {
    let relation = |key, value, form| Type::Set(Arc::new(Type::pair(key, value)), form);
    let sequence = |item| relation(Type::Int, item, Form::Sequence);
    let key = |relation: &Type| Some(relation.element()?.sides()?.0.clone());
    let value = |relation: &Type| Some(relation.element()?.sides()?.1.clone());
    let all = |plain: Type| operands.iter().fold(plain, |ty, operand| strongest(&ty, operand));
    Some(match (op, operands) {
        (Op::If, [_, then, otherwise]) => strongest(then, otherwise),
        (Op::Pair, [left, right]) => Type::pair(left.clone(), right.clone()),
        (Op::Left, [pair]) => pair.sides()?.0.clone(),
        (Op::Right, [pair]) => pair.sides()?.1.clone(),
        (Op::SetOf, _) => Type::set(all(element(plain))),
        (Op::Union, _) => with_form(&all(plain.clone()), Form::Set),
        (Op::Product, [a, b]) => relation(element(a), element(b), Form::Set),
        (Op::PowerSet | Op::NonEmptyPowerSet, [set]) => Type::set(with_form(set, Form::Set)),
        (Op::Relations(kind), [from, to]) => {
            let form = if kind.functional { Form::Function } else { Form::Set };
            Type::set(relation(element(from), element(to), form))
        }
        (Op::Domain, [relation]) => Type::set(key(relation)?),
        (Op::Range | Op::Image, [relation, ..]) => Type::set(value(relation)?),
        (Op::Apply | Op::First | Op::Last, [relation, ..]) => value(relation)?,
        (Op::Override, [base, _]) => with_form(&all(plain.clone()), form(base)),
        // What is left of a sequence may have gaps.
        (Op::Intersection | Op::Difference | Op::KeepRange | Op::DropRange, [whole, _])
        | (Op::KeepDomain | Op::DropDomain, [_, whole]) => {
            with_form(whole, form(whole).min(Form::Function))
        }
        (Op::Sequences(_), [items]) => Type::set(sequence(element(items))),
        (Op::SequenceOf, _) => sequence(all(value(plain)?)),
        (Op::Concat, _) => with_form(&all(plain.clone()), Form::Sequence),
        (Op::Front | Op::Tail | Op::Reverse | Op::Take | Op::Drop, [items, ..]) => {
            with_form(items, Form::Sequence)
        }
        (Op::Flatten, [sequences]) => with_form(&value(sequences)?, Form::Sequence),
        _ => return None,
    })
}

/// Whether it collects pairs whose left side fixes every bound variable.
fn is_lambda(binding: &Binding) -> bool {
    fn holds(pattern: &Expr, variable: VarId) -> bool {
        match pattern.as_op() {
            Some((Op::Pair, sides)) => sides.iter().any(|side| holds(side, variable)),
            _ => pattern.as_var() == Some(variable),
        }
    }
    let Some((Op::Pair, [key, _])) = binding.body.as_op() else { return false };
    binding.variables.iter().all(|&variable| holds(key, variable))
}

/// Of two types that differ only in forms, the one with the more telling form at each place.
fn strongest(one: &Type, other: &Type) -> Type {
    match (one, other) {
        _ if one == other => None,
        (Type::Pair(a), Type::Pair(b)) => {
            Some(Type::pair(strongest(&a.0, &b.0), strongest(&a.1, &b.1)))
        }
        (Type::Set(a, a_form), Type::Set(b, b_form)) => {
            Some(Type::Set(Arc::new(strongest(a, b)), *a_form.max(b_form)))
        }
        (Type::Record(a), Type::Record(b)) => {
            record(one, a.iter().zip(b.iter()).map(|(a, b)| strongest(&a.1, &b.1)))
        }
        _ => None,
    }
    .unwrap_or_else(|| one.clone())
}

/// A record type with the field names of `like`.
fn record(like: &Type, types: impl Iterator<Item = Type>) -> Option<Type> {
    let Type::Record(fields) = like else { return None };
    Some(Type::Record(fields.iter().map(|(name, _)| name.clone()).zip(types).collect()))
}

fn element(set: &Type) -> Type {
    set.element().unwrap_or(set).clone()
}

fn form(set: &Type) -> Form {
    match set {
        Type::Set(_, form) => *form,
        _ => Form::Set,
    }
}

fn with_form(set: &Type, form: Form) -> Type {
    match set {
        Type::Set(element, _) => Type::Set(element.clone(), form),
        _ => set.clone(),
    }
}
