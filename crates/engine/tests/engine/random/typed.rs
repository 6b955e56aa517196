//! Random typed models, with the types, operators and statements that B lacks.

use reqwright_model::{
    Binder, CarrierId, Expr, ExprKind, MarkKind, Model, Op, Rational, Role, Stmt, StmtKind, Type,
    Value,
};

use super::{EDGES, Random};
use crate::build::*;

pub struct Typed {
    random: Random,
    builder: Builder,
    /// The variables that may be read.
    scope: Vec<Expr>,
}

fn types_of(fields: &[(String, Type)]) -> Vec<Type> {
    fields.iter().map(|(_, ty)| ty.clone()).collect()
}

/// Whether it holds no set. The order of sets depends on their layout.
fn is_ordered(ty: &Type) -> bool {
    !format!("{ty:?}").contains("Set(")
}

impl Typed {
    pub fn model(seed: u64) -> Model {
        let mut random = Random::new(seed);
        (random.large, random.partial) = (random.one_in(3), random.one_in(2));
        let mut this = Typed { random, builder: Builder::new(), scope: Vec::new() };
        let types = [this.ty(2), this.ty(2), this.ty(1), Type::Real, Type::Int, Type::String];
        let state = types.map(|ty| this.declare(Role::State, &ty));
        let starts = state.iter().map(|variable| assign(variable, this.literal(&variable.ty)));
        this.builder.model.initialisation = stmt(StmtKind::Parallel(starts.collect()));
        for _ in 0..4 {
            this.nested(|this| this.operation(&state));
        }
        this.builder.model
    }

    fn declare(&mut self, role: Role, ty: &Type) -> Expr {
        self.scope.push(self.builder.variable(role, ty));
        self.scope[self.scope.len() - 1].clone()
    }

    fn nested<T>(&mut self, make: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.len();
        let made = make(self);
        self.scope.truncate(outer);
        made
    }

    fn several<T>(&mut self, least: usize, most: usize, make: impl Fn(&mut Self) -> T) -> Vec<T> {
        (0..least + self.random.below(most - least + 1)).map(|_| make(self)).collect()
    }

    fn ty(&mut self, depth: usize) -> Type {
        let inner = |this: &mut Self| this.ty(depth - 1);
        match self.random.below(if depth == 0 { 7 } else { 15 }) {
            0 => Type::Bool,
            1 => COLOUR,
            2 | 3 => Type::Int,
            4 => Type::Real,
            5 => Type::String,
            6 => self.random.pick(&[Type::Decimal(2), Type::Duration, Type::Instant]),
            7 | 8 => Type::option(inner(self)),
            9 | 10 => union(self.several(1, 3, |this| this.several(0, 2, inner))),
            11 | 12 => tuple(self.several(1, 3, inner)),
            13 => Type::set(inner(self)),
            _ => sequence(inner(self)),
        }
    }

    /// Mostly the type of a variable.
    fn operand_type(&mut self) -> Type {
        if self.random.one_in(3) { self.ty(1) } else { self.random.pick(&self.scope).ty }
    }

    fn number(&mut self) -> i128 {
        let small: i128 = self.random.pick(&[-7, -2, -1, 0, 1, 1, 2, 3, 6]);
        let is_large = self.random.large && self.random.one_in(4);
        if is_large { small.signum() * (1 << self.random.pick(&EDGES)) + small } else { small }
    }

    fn value(&mut self, ty: &Type) -> Value {
        let all = |this: &mut Self, fields: &[(String, Type)]| {
            fields.iter().map(|(_, ty)| this.value(ty)).collect()
        };
        match ty {
            Type::Bool => Value::Bool(self.random.one_in(2)),
            Type::String => Value::String(self.random.pick(&["", "b", "a", "ab", "éa"]).into()),
            Type::Carrier(_) => Value::Member(CarrierId(0), self.random.below(3) as u32),
            Type::Real => {
                let below = self.number().unsigned_abs().max(1);
                Value::Real(Rational::from_parts(self.number().into(), below.into()))
            }
            Type::Record(fields) => Value::Record(all(self, fields)),
            Type::Union(union) => {
                let variant = self.random.below(union.variants.len());
                Value::Variant(variant as u32, all(self, &union.variants[variant].fields))
            }
            Type::Pair(sides) => Value::pair(self.value(&sides.0), self.value(&sides.1)),
            Type::Set(element, _) => match element.sides() {
                Some((_, item)) => Value::sequence(self.several(0, 3, |this| this.value(item))),
                None => {
                    Value::Set(self.several(0, 3, |it| it.value(element)).into_iter().collect())
                }
            },
            _ => Value::int(self.number()),
        }
    }

    fn literal(&mut self, ty: &Type) -> Expr {
        expr(ExprKind::Literal(self.value(ty)), ty)
    }

    /// A variable, or a part of one at any depth.
    fn part(&mut self, whole: &Expr) -> Expr {
        let part = match &whole.ty {
            _ if self.random.one_in(5) => None,
            Type::Record(fields) => Some(field(whole, self.random.below(fields.len()))),
            Type::Union(union) => {
                let variant = self.random.below(union.variants.len());
                let count = union.variants[variant].fields.len();
                (count > 0).then(|| payload(whole, variant, self.random.below(count)))
            }
            _ => None,
        };
        part.map_or(whole.clone(), |part| self.part(&part))
    }

    fn atom(&mut self, ty: &Type) -> Expr {
        let scope = self.scope.clone();
        let mut fitting: Vec<_> = scope.iter().map(|variable| self.part(variable)).collect();
        fitting.extend(scope);
        fitting.retain(|part| part.ty == *ty);
        fitting.push(self.literal(ty));
        self.random.pick(&fitting)
    }

    /// The operators that give a type, with the types of their operands.
    fn forms(&mut self, ty: &Type) -> Vec<(Op, Vec<Type>)> {
        use Op::*;
        let (other, texts) = (self.operand_type(), sequence(Type::String));
        let all = |ops: &[Op], operands: &[&Type]| -> Vec<_> {
            ops.iter().map(|&op| (op, operands.iter().copied().cloned().collect())).collect()
        };
        let (int, real) = (&Type::Int, &Type::Real);
        let mut forms = match ty {
            Type::Bool => {
                let mut forms = vec![
                    all(&[Equal], &[&other, &other]),
                    all(&[Less, LessEqual], &[real, real]),
                    all(&[Holds, Holds, Not], &[ty]),
                    all(&[And, Or], &[ty, ty]),
                    all(&[Member], &[&other, &Type::set(other.clone())]),
                ];
                forms.extend(is_ordered(&other).then(|| all(&[Precedes; 2], &[&other, &other])));
                forms.concat()
            }
            Type::Real => [
                all(&[Add, Subtract, Multiply, Divide], &[real, real]),
                all(&[Negate], &[real]),
                all(&[Ratio], &[int, int]),
                all(&[Power], &[real, int]),
                all(&[Min, Max], &[&Type::set(Type::Real)]),
            ]
            .concat(),
            Type::String => all(&[JoinAll], &[&texts]),
            Type::Union(union) => (union.variants.iter().zip(0..))
                .map(|(variant, at)| (Variant(at), types_of(&variant.fields)))
                .collect(),
            Type::Set(element, _) => match element.sides() {
                Some((_, item)) if is_ordered(item) => all(&[Items], &[&Type::set(item.clone())]),
                _ => [all(&[SetOf], &[element, element]), all(&[Union], &[ty, ty])].concat(),
            },
            _ if ty.is_whole() => {
                [all(&[Add, FloorDivide, FloorModulo], &[ty, int]), all(&[Floor], &[real])].concat()
            }
            _ => Vec::new(),
        };
        forms.extend((*ty == texts).then_some((Characters, vec![Type::String])));
        let is_partial = |op| {
            matches!(op, Divide | Ratio | Power | Min | Max | JoinAll | FloorDivide | FloorModulo)
        };
        forms.retain(|form| self.random.partial || !is_partial(form.0));
        forms.push((If, vec![Type::Bool, ty.clone(), ty.clone()]));
        forms
    }

    fn expression(&mut self, ty: &Type, depth: usize) -> Expr {
        let Some(inner) = depth.checked_sub(1) else { return self.atom(ty) };
        let other = self.operand_type();
        match (self.random.below(10), ty) {
            (0, _) => self.nested(|this| {
                let value = this.expression(&other, inner);
                let name = this.declare(Role::Bound, &other);
                let equation = predicate(Op::Equal, [name.clone(), value]);
                bind(Binder::Let, &name, equation, this.expression(ty, inner), ty)
            }),
            (1, _) => payload(&self.expression(&Type::option(ty.clone()), inner), 1, 0),
            (2, Type::Bool | Type::Real) => self.nested(|this| {
                let (variable, condition) = this.condition(Role::Bound, &other);
                let binder = if *ty == Type::Real { Binder::Sum } else { Binder::ForAll };
                bind(binder, &variable, condition, this.expression(ty, inner), ty)
            }),
            (3, Type::Bool) => {
                predicate(Op::Member, [self.atom(&other), self.description(&other, true)])
            }
            (2..=4, Type::Set(element, _)) => self.description(element, false),
            (2.., Type::Record(fields)) => {
                let fields = fields.iter().map(|(_, ty)| self.expression(ty, inner));
                expr(ExprKind::Record(fields.collect()), ty)
            }
            _ => {
                let forms = self.forms(ty);
                let (operator, types) = self.random.pick(&forms);
                let operands: Vec<_> = types.iter().map(|ty| self.expression(ty, inner)).collect();
                op(operator, operands, ty)
            }
        }
    }

    fn description(&mut self, ty: &Type, may_be_endless: bool) -> Expr {
        let sets = Type::set(ty.clone());
        let is_finite = !["Int", "Real", "String", "Decimal", "Duration", "Instant"]
            .iter()
            .any(|name| format!("{ty:?}").contains(name));
        let all = |this: &mut Self, types: Vec<Type>| -> Vec<_> {
            types.iter().map(|ty| this.description(ty, may_be_endless)).collect()
        };
        match ty {
            _ if (is_finite || may_be_endless) && self.random.one_in(2) => universe(ty),
            Type::Record(fields) => expr(ExprKind::Records(all(self, types_of(fields))), &sets),
            Type::Union(union) => {
                let fields = union.variants.iter().flat_map(|variant| types_of(&variant.fields));
                op(Op::Variants, all(self, fields.collect()), &sets)
            }
            _ if ty.is_whole() && !self.random.one_in(4) => Expr {
                ty: sets,
                ..interval(self.random.pick(&[-2, 0, 1]), self.random.pick(&[0, 3, 18]))
            },
            _ => {
                let depth = usize::from(self.random.one_in(4));
                op(Op::SetOf, self.several(1, 3, |this| this.expression(ty, depth)), &sets)
            }
        }
    }

    /// Declares a variable, and gives it with a conjunction that starts by bounding it.
    fn condition(&mut self, role: Role, ty: &Type) -> (Expr, Expr) {
        let set = self.description(ty, false);
        let variable = self.declare(role, ty);
        let mut conjuncts = vec![predicate(Op::Member, [variable.clone(), set])];
        conjuncts.extend(self.several(0, 3, |this| this.conjunct(&variable)));
        (variable, predicate(Op::And, conjuncts))
    }

    /// Mostly of a shape from which a plan can bind the variable or a part of it.
    fn conjunct(&mut self, variable: &Expr) -> Expr {
        let part = if self.random.one_in(2) { variable.clone() } else { self.part(variable) };
        match (self.random.below(8), &part.ty) {
            (roll @ 0..=4, Type::Union(union)) => {
                let variant = self.random.below(union.variants.len()) as u32;
                let test = predicate(Op::IsVariant(variant), [part]);
                if roll == 0 { predicate(Op::Not, [test]) } else { test }
            }
            (0..=2, Type::Int | Type::Real) => {
                predicate(Op::LessEqual, [self.atom(&part.ty), part])
            }
            (0..=5, ty) => {
                let depth = self.random.below(2);
                predicate(Op::Equal, [self.expression(ty, depth), part])
            }
            (6, ty) => predicate(Op::Member, [part.clone(), self.description(ty, true)]),
            _ => self.expression(&Type::Bool, 1),
        }
    }

    fn operation(&mut self, state: &[Expr]) {
        let (ty, mut parameters) = (self.operand_type(), Vec::new());
        let mut guard = predicate(Op::And, []);
        if self.random.one_in(3) {
            let parameter;
            (parameter, guard) = self.condition(Role::Parameter, &ty);
            parameters.push(parameter);
        }
        let ty = if self.random.one_in(4) { Type::Bool } else { self.operand_type() };
        let result = self.builder.variable(Role::Result, &ty);
        let body = if self.random.one_in(2) {
            assign(&result, self.expression(&ty, 3))
        } else {
            self.answering(&result, &state[..3], 3)
        };
        self.builder.operation(&parameters, guard, &[result], body);
    }

    /// A statement whose every path ends by assigning `last`, and may write `targets` before.
    fn answering(&mut self, last: &Expr, targets: &[Expr], depth: usize) -> Stmt {
        let Some(inner) = depth.checked_sub(1) else {
            let depth = self.random.below(2);
            return assign(last, self.expression(&last.ty, depth));
        };
        let ty = if self.random.one_in(2) { last.ty.clone() } else { self.operand_type() };
        self.nested(|this| match this.random.below(7) {
            roll @ (0 | 1) => {
                let (variable, condition) = this.condition(Role::Bound, &ty);
                let choice = any(&variable, condition, this.answering(last, targets, inner));
                if roll == 0 || !this.random.partial { required(choice) } else { choice }
            }
            2 | 3 => {
                let name = this.builder.variable(Role::Local, &ty);
                let start = this.answering(&name, targets, inner / 2);
                this.scope.push(name.clone());
                let targets = [targets, std::slice::from_ref(&name)].concat();
                local(&name, vec![start, this.answering(last, &targets, inner)])
            }
            4 => {
                let target = this.random.pick(targets);
                let parts = [&target, last].map(|last| this.answering(last, targets, inner));
                stmt(StmtKind::Sequence(parts.into()))
            }
            5 => {
                let condition = this.expression(&Type::Bool, 1);
                let [then, otherwise] = [MarkKind::Check, MarkKind::Check].map(|kind| {
                    let body = this.answering(last, targets, inner);
                    Box::new(this.builder.marked(kind, body))
                });
                stmt(StmtKind::If { condition, then, otherwise })
            }
            _ => this.answering(last, targets, 0),
        })
    }
}
