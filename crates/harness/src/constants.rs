//! The little that binding must read from a model's expressions: which keys an actor has, which
//! errors a step may give, and plausible values with which to look at an instance.

use std::collections::{BTreeMap, BTreeSet};

use reqwright_model::{
    Expr, ExprKind, Integer, Model, Op, Operation, Role, Stmt, Type, Value, VarId,
};

/// No larger set is listed.
const MOST_ELEMENTS: usize = 1 << 16;

/// Works out simple expressions over known constants. Anything else is `None`.
#[derive(Clone)]
pub struct Constants<'m> {
    model: &'m Model,
    sizes: Vec<u32>,
    pub values: BTreeMap<VarId, Value>,
}

impl<'m> Constants<'m> {
    /// Knows the constants that equations fix.
    pub fn fixed(model: &'m Model, sizes: &[u32]) -> Self {
        let mut this = Self { model, sizes: sizes.to_vec(), values: BTreeMap::new() };
        this.solve();
        this
    }

    /// Also has a plausible value for every other constant and state variable.
    pub fn sampled(mut self) -> Self {
        let model = self.model;
        let claims = model.properties.iter().chain(&model.invariants);
        let facts: Vec<_> = claims.flat_map(|claim| claim.predicate.conjuncts()).collect();
        let constants = model.givens.iter().copied().chain(model.with_role(Role::Constant));
        for variable in constants.chain(model.with_role(Role::State)) {
            if !self.values.contains_key(&variable) {
                self.values.insert(variable, self.sample(variable, &facts));
                self.solve();
            }
        }
        self
    }

    fn solve(&mut self) {
        let equations: Vec<_> = equations(self.model).collect();
        let mut known = usize::MAX;
        while std::mem::replace(&mut known, self.values.len()) != self.values.len() {
            for &(constant, definition) in &equations {
                if !self.values.contains_key(&constant) {
                    self.values.extend(self.value(definition).map(|value| (constant, value)));
                }
            }
        }
    }

    /// A value from the middle of those that the facts leave.
    pub fn sample(&self, variable: VarId, facts: &[&Expr]) -> Value {
        let mut values = self.candidates(variable, facts).unwrap_or_default();
        match &self.model[variable].ty {
            _ if !values.is_empty() => values.swap_remove(values.len() / 2),
            ty if ty.is_whole() => Value::int(1),
            ty => Value::blank(ty),
        }
    }

    /// Exactly the values that the guard allows one of an actor's keys, in order.
    pub fn domain(&self, operation: &Operation, key: usize) -> Option<Vec<Value>> {
        let (parameter, facts) = (operation.parameters[key], key_facts(self.model, operation, key));
        let (mut scope, mut domain) = (self.clone(), Vec::new());
        for value in self.candidates(parameter, &facts)? {
            scope.values.insert(parameter, value.clone());
            let truths: Option<Vec<_>> = facts.iter().map(|fact| scope.holds(fact)).collect();
            if truths?.into_iter().all(|truth| truth) {
                domain.push(value);
            }
        }
        Some(domain)
    }

    fn candidates(&self, variable: VarId, facts: &[&Expr]) -> Option<Vec<Value>> {
        let is_it = |expr: &Expr| expr.as_var() == Some(variable);
        let (mut low, mut high) = (None, None);
        for fact in facts {
            match fact.as_op() {
                Some((Op::Member, [it, set])) if is_it(it) => match self.elements(set) {
                    Some(elements) => return Some(elements),
                    None if let Some((Op::AtLeast, [least])) = set.as_op() => {
                        low = self.integer(least);
                    }
                    None => {}
                },
                Some((Op::Less | Op::LessEqual, [it, bound])) if is_it(it) => {
                    high = self.integer(bound).or(high);
                }
                Some((Op::Less | Op::LessEqual, [bound, it])) if is_it(it) => {
                    low = self.integer(bound).or(low);
                }
                _ => {}
            }
        }
        self.universe(&self.model[variable].ty).or_else(|| interval(low?, high?))
    }

    fn universe(&self, ty: &Type) -> Option<Vec<Value>> {
        match ty {
            Type::Bool => Some(vec![Value::Bool(false), Value::Bool(true)]),
            &Type::Carrier(set) if !self.model[set].is_opaque => {
                Some((0..self.sizes[set.index()]).map(|at| Value::Member(set, at)).collect())
            }
            _ => None,
        }
    }

    fn elements(&self, set: &Expr) -> Option<Vec<Value>> {
        let Value::Set(elements) = self.value(set)? else { return None };
        Some(elements.into_iter().collect())
    }

    fn integer(&self, expr: &Expr) -> Option<Integer> {
        let Value::Int(number) = self.value(expr)? else { return None };
        Some(number)
    }

    fn holds(&self, expr: &Expr) -> Option<bool> {
        Some(self.value(expr)? == Value::Bool(true))
    }

    fn value(&self, expr: &Expr) -> Option<Value> {
        let all = |parts: &[Expr]| parts.iter().map(|p| self.value(p)).collect::<Option<Vec<_>>>();
        let truths =
            |parts: &[Expr]| parts.iter().map(|p| self.holds(p)).collect::<Option<Vec<_>>>();
        let (op, operands) = match &expr.kind {
            ExprKind::Literal(value) => return Some(value.clone()),
            ExprKind::Var(variable) => return self.values.get(variable).cloned(),
            ExprKind::Record(fields) => return all(fields).map(Value::Record),
            _ => expr.as_op()?,
        };
        let set = |elements: Vec<Value>| Value::Set(elements.into_iter().collect());
        Some(match (op, operands) {
            (Op::And, parts) => Value::Bool(!truths(parts)?.contains(&false)),
            (Op::Or, parts) => Value::Bool(truths(parts)?.contains(&true)),
            (Op::Not, [it]) => Value::Bool(!self.holds(it)?),
            (Op::Equal, [a, b]) => Value::Bool(self.value(a)? == self.value(b)?),
            (Op::Less, [a, b]) => Value::Bool(self.integer(a)? < self.integer(b)?),
            (Op::LessEqual, [a, b]) => Value::Bool(self.integer(a)? <= self.integer(b)?),
            (Op::Member, [it, set]) => Value::Bool(match set.as_op() {
                Some((Op::Universe, _)) => true,
                Some((Op::AtLeast, [low])) => self.integer(low)? <= self.integer(it)?,
                Some((Op::Interval, [low, high])) => {
                    (self.integer(low)?..=self.integer(high)?).contains(&self.integer(it)?)
                }
                _ => self.elements(set)?.contains(&self.value(it)?),
            }),
            (Op::Negate, [it]) => Value::Int(-self.integer(it)?),
            (Op::Add, [a, b]) => Value::Int(self.integer(a)? + self.integer(b)?),
            (Op::Subtract, [a, b]) => Value::Int(self.integer(a)? - self.integer(b)?),
            (Op::Multiply, [a, b]) => Value::Int(self.integer(a)? * self.integer(b)?),
            (Op::Pair, [a, b]) => Value::pair(self.value(a)?, self.value(b)?),
            (Op::Interval, [a, b]) => set(interval(self.integer(a)?, self.integer(b)?)?),
            (Op::Universe, _) => set(self.universe(expr.ty.element()?)?),
            (Op::SetOf, parts) => set(all(parts)?),
            (Op::SequenceOf, parts) => Value::sequence(all(parts)?),
            (Op::Variant(index), parts) => Value::Variant(index, all(parts)?),
            _ => return None,
        })
    }
}

fn interval(low: Integer, high: Integer) -> Option<Vec<Value>> {
    let count = usize::try_from((high - &low + Integer::ONE).max(Integer::ZERO)).ok()?;
    (count <= MOST_ELEMENTS).then(|| (0..count).map(|at| Value::Int(&low + at)).collect())
}

/// Each constant that an equation defines, with its definition.
pub fn equations(model: &Model) -> impl Iterator<Item = (VarId, &Expr)> {
    let facts = model.properties.iter().flat_map(|claim| claim.predicate.conjuncts());
    facts.filter_map(|fact| match fact.as_op()? {
        (Op::Equal, [constant, definition]) => Some((constant.as_var()?, definition)),
        _ => None,
    })
}

/// What the guard says of one of an actor's keys, whatever the state and the arguments.
pub fn key_facts<'m>(model: &Model, operation: &'m Operation, key: usize) -> Vec<&'m Expr> {
    let keys = &operation.parameters[..operation.actor().map_or(0, |actor| model[actor].keys)];
    let mut facts = operation.guard.conjuncts();
    facts.retain(|fact| {
        let read = fact.free_variables();
        read.contains(&keys[key])
            && read.iter().all(|&it| keys[..=key].contains(&it) || model[it].role == Role::Constant)
    });
    facts
}

/// The members of the carrier of outcomes that it may refuse or fail with, and their names.
pub fn errors(model: &Model, operation: &Operation) -> Vec<(u32, String)> {
    let outcome = operation.results.first().filter(|_| operation.can_fail);
    let Some(&Type::Carrier(carrier)) = outcome.map(|&result| &model[result].ty) else {
        return Vec::new();
    };
    let written = operation.body.descendants().flat_map(Stmt::expressions);
    let mut pending: Vec<_> = written.chain(&operation.answers).collect();
    let mut found = BTreeSet::new();
    while let Some(expr) = pending.pop() {
        pending.extend(expr.children());
        let values = match &expr.kind {
            ExprKind::Literal(Value::Set(values)) => values.iter().collect(),
            ExprKind::Literal(value) => vec![value],
            _ => Vec::new(),
        };
        found.extend(values.into_iter().filter_map(|value| match *value {
            Value::Member(set, index @ 1..) if set == carrier => Some(index),
            _ => None,
        }));
    }
    found.into_iter().map(|index| (index, model[carrier].member_name(index))).collect()
}
