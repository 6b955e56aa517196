//! What is tried of records, unions and fractions, and what is bound without trying.

use std::collections::BTreeSet;

use reqwright_engine::{Cause, Machine, Settings};
use reqwright_model::{
    Binder, Call, Expr, ExprKind, Op, OperationId, Rational, Role, SequenceKind, Stmt, StmtKind,
    Type, Value,
};

use crate::build::*;

const BREADTH: u64 = 64;

/// The arguments that a sampling stepper gives a parameter, and why there may be more.
fn sample(
    ty: &Type,
    guard: impl Fn(&mut Builder, &Expr) -> Vec<Expr>,
) -> (Vec<Value>, Option<Cause>) {
    let mut builder = Builder::new();
    let parameter = builder.variable(Role::Parameter, ty);
    let guard = predicate(Op::And, guard(&mut builder, &parameter));
    builder.operation(&[parameter], guard, &[], stmt(StmtKind::Skip));
    let machine = Machine::new(&builder.model, &Settings::default());
    let (mut stepper, mut initial) = (machine.stepper().sampling(BREADTH), Vec::new());
    stepper.initial(&mut initial);
    let mut steps = Vec::new();
    let trouble = stepper.steps(&initial[0].0, &mut steps);
    let arguments = steps.iter().map(|step| machine.call(step).arguments.remove(0));
    (arguments.collect(), trouble.map(|trouble| trouble.cause))
}

fn member(element: &Expr, set: Expr) -> Expr {
    predicate(Op::Member, [element.clone(), set])
}

fn within(set: Expr) -> (Vec<Value>, Option<Cause>) {
    sample(set.ty.element().unwrap(), |_, x| vec![member(x, set.clone())])
}

fn line() -> Type {
    tuple(vec![Type::String, Type::Int, Type::Int, Type::Real, Type::Int])
}

fn lines() -> Expr {
    let whole = universe(&Type::Int);
    let fields =
        [universe(&Type::String), interval(1, 999), whole.clone(), universe(&Type::Real), whole];
    expr(ExprKind::Records(fields.into()), &Type::set(line()))
}

fn column(records: &[Value], index: usize) -> BTreeSet<Value> {
    let field = |record: &Value| match record {
        Value::Record(fields) | Value::Variant(_, fields) => fields.get(index).cloned(),
        _ => None,
    };
    records.iter().filter_map(field).collect()
}

#[test]
fn every_variant_comes_early_and_a_payload_is_sampled_at_its_ends() {
    let ty = union(vec![vec![line()], vec![Type::Int], vec![]]);
    let (values, cause) = within(op(Op::Variants, [lines(), interval(5, 5000)], &Type::set(ty)));
    assert_eq!(cause, Some(Cause::SAMPLED));
    assert_eq!(values[2], Value::Variant(2, vec![]));
    let levels: Vec<_> =
        values.into_iter().filter(|it| matches!(it, Value::Variant(1, _))).collect();
    assert!(levels.len() < 30);
    assert!([5, 999, 5000].iter().all(|&end| column(&levels, 0).contains(&Value::int(end))));
}

#[test]
fn a_listed_union_starts_with_its_ends() {
    let sets = Type::set(union(vec![vec![Type::Int], vec![]]));
    let (values, _) = sample(sets.element().unwrap(), |builder, x| {
        let v = builder.variable(Role::Bound, &x.ty);
        let is_seven = predicate(Op::Equal, [payload(&v, 0, 0), int(7)]);
        let all = op(Op::Variants, [interval(1, 9000)], &sets);
        let condition = predicate(Op::And, [member(&v, all), predicate(Op::Not, [is_seven])]);
        vec![member(x, bind(Binder::Collect, &v, condition, v.clone(), &sets))]
    });
    assert!(values[..40].contains(&Value::Variant(1, vec![])));
    assert!(values[..40].contains(&Value::Variant(0, vec![Value::int(9000)])));
}

#[test]
fn a_known_payload_is_bound_and_not_sampled() {
    let ty = Type::option(tuple(vec![Type::Int, Type::Bool]));
    let is_some = |x: &Expr| predicate(Op::IsVariant(1), [x.clone()]);
    let is_not_none = |x: &Expr| predicate(Op::Not, [predicate(Op::IsVariant(0), [x.clone()])]);
    for test in [is_some, is_not_none] {
        let (values, cause) = sample(&ty, |_, x| {
            vec![test(x), predicate(Op::Equal, [field(&payload(x, 1, 0), 0), int(12345)])]
        });
        let some = |truth| {
            Value::Variant(1, vec![Value::Record(vec![Value::int(12345), Value::Bool(truth)])])
        };
        assert_eq!((values, cause), (vec![some(false), some(true)], None));
    }
}

#[test]
fn a_sample_of_records_is_small_and_varies_each_field() {
    let (values, cause) = within(lines());
    assert!(cause == Some(Cause::SAMPLED) && values.len() < 200, "{}", values.len());
    assert!((0..5).all(|index| column(&values, index).len() >= 3));
    assert!([1, 999].iter().all(|&end| column(&values, 1).contains(&Value::int(end))));
}

#[test]
fn a_sample_of_collections_has_several_sizes() {
    let sequences = Op::Sequences(SequenceKind::default());
    for (space, ty) in [(sequences, sequence(line())), (Op::PowerSet, Type::set(line()))] {
        let (values, _) = within(op(space, [lines()], &Type::set(ty)));
        let size = |value: &Value| if let Value::Set(set) = value { set.len() } else { usize::MAX };
        let sizes: BTreeSet<_> = values.iter().map(size).collect();
        assert!(values.len() < 200 && (0..=3).all(|size| sizes.contains(&size)), "{sizes:?}");
    }
}

#[test]
fn padding_is_no_mention_of_the_empty_string() {
    let ty = union(vec![vec![Type::String], vec![Type::String]]);
    let (values, _) = sample(&Type::String, |_, x| {
        let named = op(Op::Variant(1), [x.clone()], &ty);
        let other = Value::Variant(0, vec![Value::String("x".into())]);
        vec![predicate(Op::Precedes, [expr(ExprKind::Literal(other), &ty), named])]
    });
    assert!(values.contains(&Value::String("x".into())));
    assert!(!values.contains(&Value::String(String::new())));
}

#[test]
fn fractions_are_sampled_at_and_between_their_bounds() {
    let ratio =
        |above: i64, below: u64| Value::Real(Rational::from_parts(above.into(), below.into()));
    let (values, cause) = sample(&Type::Real, |_, x| {
        let [low, high] =
            [ratio(1, 10_000), ratio(3, 10_000)].map(|it| expr(ExprKind::Literal(it), &Type::Real));
        vec![predicate(Op::Less, [low, x.clone()]), predicate(Op::LessEqual, [x.clone(), high])]
    });
    assert_eq!((values, cause), (vec![ratio(3, 10_000), ratio(2, 10_000)], Some(Cause::SAMPLED)));
}

#[test]
fn a_narrowed_type_is_planned_by_its_bounds() {
    let (values, cause) = sample(&Type::Int, |builder, x| {
        let v = builder.variable(Role::Bound, &x.ty);
        let narrowed = [member(&v, universe(&v.ty)), predicate(Op::LessEqual, [int(0), v.clone()])];
        let sets = Type::set(Type::Int);
        let ty = bind(Binder::Collect, &v, predicate(Op::And, narrowed), v.clone(), &sets);
        vec![member(x, ty), predicate(Op::Less, [x.clone(), int(2)])]
    });
    assert_eq!((values, cause), (vec![Value::int(0), Value::int(1)], None));
}

/// The number of steps of a body, given the result that was seen, and why there may be more.
fn observed(
    body: impl Fn(&mut Builder, &Expr) -> Stmt,
    seen: Option<i64>,
) -> (usize, Option<Cause>) {
    let mut builder = Builder::new();
    let result = builder.variable(Role::Result, &Type::Int);
    let body = body(&mut builder, &result);
    builder.operation(&[], predicate(Op::And, []), &[result], body);
    let machine = Machine::new(&builder.model, &Settings::default());
    let (mut stepper, mut initial, mut steps) = (machine.stepper(), Vec::new(), Vec::new());
    stepper.initial(&mut initial);
    let call = Call { operation: OperationId(0), arguments: Vec::new() };
    let trouble = stepper.steps_for(&call, &[seen.map(Value::int)], &initial[0].0, &mut steps);
    (steps.len(), trouble.map(|trouble| trouble.cause))
}

#[test]
fn what_was_seen_is_bound_through_sequences_and_locals() {
    let body = |builder: &mut Builder, result: &Expr| {
        let [x, kept, more] =
            [Role::Bound, Role::Local, Role::Local].map(|role| builder.variable(role, &Type::Int));
        let next = assign(&more, op(Op::Add, [x.clone(), int(1)], &Type::Int));
        let keep = local(&more, vec![next, assign(&kept, more.clone())]);
        let choice = required(any(&x, predicate(Op::Less, [int(0), x.clone()]), keep));
        local(&kept, vec![choice, assign(result, kept.clone())])
    };
    assert_eq!(observed(body, Some(987_654_321)), (1, None));
    assert_eq!(observed(body, Some(1)), (0, None));
}

#[test]
fn a_required_choice_is_at_fault_only_if_every_value_was_tried() {
    let unsatisfied = Cause::Assertion("nothing satisfies this");
    for (set, cause) in [(interval(0, 9), unsatisfied), (universe(&Type::Int), Cause::SAMPLED)] {
        let body = |builder: &mut Builder, result: &Expr| {
            let x = builder.variable(Role::Bound, &Type::Int);
            let square = op(Op::Multiply, [x.clone(), x.clone()], &Type::Int);
            let parts = [member(&x, set.clone()), predicate(Op::Equal, [square, int(2)])];
            required(any(&x, predicate(Op::And, parts), assign(result, x.clone())))
        };
        assert_eq!(observed(body, None), (0, Some(cause)));
    }
}
