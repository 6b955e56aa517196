use std::collections::BTreeSet;
use std::sync::Arc;

use reqwright_harness::Codec;
use reqwright_model::{CarrierId, Form, Integer, Rational, Type, Union, Value, Variant};
use serde_json::json;

use crate::project::{Project, machine};

const COLOUR: Type = Type::Carrier(CarrierId(1));

fn relation(key: Type, value: Type, form: Form) -> Type {
    Type::Set(Arc::new(Type::pair(key, value)), form)
}

fn record(a: Type, b: Type) -> Type {
    Type::Record([("a".to_owned(), a), ("b".to_owned(), b)].into())
}

/// A few values of the type, among them ones that do not have its form.
fn samples(ty: &Type) -> Vec<Value> {
    let both = |left: &Type, right: &Type| {
        let (left, right) = (samples(left), samples(right));
        let places = [(0, 0), (1, 1), (0, 1), (2, 2), (3, 3), (1, 4)];
        places.map(|(l, r)| (left[l % left.len()].clone(), right[r % right.len()].clone()))
    };
    match ty {
        Type::Bool => vec![Value::Bool(true), Value::Bool(false)],
        Type::Int => [1.into(), 2.into(), Integer::from(-7).pow(99)].map(Value::Int).into(),
        Type::String => ["$set", "é\n\"", "", "1"].map(|text| Value::String(text.into())).into(),
        Type::Carrier(set) => vec![Value::Member(*set, 0), Value::Member(*set, 1)],
        Type::Pair(sides) => both(&sides.0, &sides.1).map(|(l, r)| Value::pair(l, r)).into(),
        Type::Record(f) => both(&f[0].1, &f[1].1).map(|(a, b)| Value::Record(vec![a, b])).into(),
        Type::Set(element, _) => {
            let all = samples(element);
            let part = |skip, take| all.iter().skip(skip).take(take).cloned().collect();
            [(0, 0), (0, 1), (1, 1), (0, 2), (0, 9)].map(|(s, t)| Value::Set(part(s, t))).into()
        }
        Type::Decimal(_) | Type::Duration | Type::Instant => {
            [0, 1500, -7, 120_000].map(Value::int).into()
        }
        Type::Real => {
            let ratio = |(a, b)| Value::Real(Rational::from(a) / Rational::from(b));
            [(1, 3), (-5, 8), (20, 1), (0, 1), (1, 1024)].map(ratio).into()
        }
        Type::Union(union) => {
            let variants = (0..).zip(&union.variants).flat_map(|(at, variant)| {
                let fields: Vec<_> = variant.fields.iter().map(|(_, ty)| samples(ty)).collect();
                [0, 1].map(|n| Value::Variant(at, fields.iter().map(|it| it[n].clone()).collect()))
            });
            variants.collect::<BTreeSet<_>>().into_iter().collect()
        }
    }
}

fn tuple(a: Type, b: Type) -> Type {
    Type::Record([("0".to_owned(), a), ("1".to_owned(), b)].into())
}

/// `enum Reading { Failed, Level(T), Between(low: T, high: Int) }`
fn reading(payload: &Type) -> Type {
    let variant = |name: &str, fields: &[(&str, &Type)]| Variant {
        name: name.to_owned(),
        fields: fields.iter().map(|&(name, ty)| (name.to_owned(), ty.clone())).collect(),
    };
    let variants = vec![
        variant("Failed", &[]),
        variant("Level", &[("0", payload)]),
        variant("Between", &[("low", payload), ("high", &Type::Int)]),
    ];
    Type::Union(Arc::new(Union { name: "Reading".to_owned(), variants }))
}

fn compounds(parts: &[Type]) -> Vec<Type> {
    let mut types = Vec::new();
    for part in parts {
        types.extend([Type::set(part.clone()), record(part.clone(), Type::Int)]);
        types.extend([Type::option(part.clone()), reading(part), tuple(Type::Int, part.clone())]);
        for key in [Type::Int, Type::String, COLOUR, part.clone()] {
            types.push(Type::pair(part.clone(), key.clone()));
            let forms = [Form::Set, Form::Function, Form::Sequence];
            types.extend(forms.map(|form| relation(key.clone(), part.clone(), form)));
        }
    }
    types
}

#[test]
fn decoding_undoes_encoding() {
    let project = Project::new(&machine("op = skip"));
    let codec = Codec::new(&project.model, &project.sizes);
    let mut scalars = vec![Type::Bool, Type::Int, Type::String, COLOUR];
    scalars.extend([Type::Decimal(2), Type::Real, Type::Duration, Type::Instant]);
    let simple = compounds(&scalars);
    for ty in [compounds(&simple), simple, scalars].concat() {
        for value in samples(&ty) {
            let json = codec.encode(&value, &ty);
            assert_eq!(codec.decode(&json, &ty), Ok(value), "{json} as {ty:?}");
        }
    }
}

#[test]
fn other_spellings_decode_to_the_usual_one() {
    let project = Project::new(&machine("op = skip"));
    let codec = Codec::new(&project.model, &project.sizes);
    let triple = Type::pair(Type::pair(Type::Int, Type::Bool), Type::Int);
    for (ty, given, usual) in [
        (COLOUR, json!("DARK_GREEN"), json!("DarkGreen")),
        (Type::Decimal(1), json!("2.50"), json!(2.5)),
        (Type::Real, json!({"$fraction": "2/6"}), json!("1/3")),
        (Type::Real, json!(25e-2), json!(0.25)),
        (Type::Duration, json!(0.1 + 0.2), json!(0.3)),
        (reading(&Type::Int), json!(null), json!("Failed")),
        (reading(&Type::Int), json!(4), json!({"Level": 4})),
        (reading(&Type::Int), json!([1, 2]), json!({"Between": {"low": 1, "high": 2}})),
        (triple, json!([1, true, 3]), json!([[1, true], 3])),
        (relation(COLOUR, Type::Int, Form::Function), json!([["red", 1]]), json!({"Red": 1})),
        (relation(COLOUR, Type::Int, Form::Set), json!({"Red": 1}), json!([["Red", 1]])),
        (relation(Type::Int, Type::Int, Form::Sequence), json!({"$map": [[1, 5]]}), json!([5])),
        (record(Type::Int, Type::Int), json!({"B": 2, "a": 1, "c": 3}), json!({"a": 1, "b": 2})),
    ] {
        assert_eq!(codec.encode(&codec.decode(&given, &ty).unwrap(), &ty), usual);
    }
}

#[test]
fn a_mismatch_names_the_place_and_both_sides() {
    let project = Project::new(&machine("op = skip"));
    let codec = Codec::new(&project.model, &project.sizes);
    let sequence = relation(Type::Int, Type::Int, Form::Sequence);
    for (ty, json, message) in [
        (Type::Int, json!(true), "expected an integer, found `true`"),
        (Type::Int, json!(1.0), "expected an integer, found `1.0`"),
        (Type::Int, json!("1"), "expected an integer, found `\"1\"`"),
        (Type::Decimal(1), json!(0.25), "expected a number that fits `Decimal(1)`, found `0.25`"),
        (Type::Real, json!("1/0"), "expected a number, found `\"1/0\"`"),
        (Type::Real, json!("1e999999999"), "expected a number, found `\"1e999999999\"`"),
        (Type::Real, json!(true), "expected a number, found `true`"),
        (Type::option(Type::Int), json!(true), "expected an integer, found `true`"),
        (
            reading(&Type::Int),
            json!("Level"),
            "expected one member of `Reading` (Failed, Level(…), Between(…)), found `\"Level\"`",
        ),
        (Type::Bool, json!(1), "expected a boolean, found `1`"),
        (COLOUR, json!(0), "expected a member of `COLOUR` (Red, DarkGreen), found `0`"),
        (sequence.clone(), json!({"$set": []}), "expected a sequence, found the set `[]`"),
        (sequence, json!({"$set": [1]}), "expected a sequence, found the set `[1]`"),
        (
            Type::set(COLOUR),
            json!(["Red", "RED"]),
            "at `[1]`, expected each element of a set once, found `\"RED\"` again",
        ),
        (
            relation(COLOUR, Type::Int, Form::Function),
            json!({"Red": 1, "red": 1}),
            "at `[\"red\"]`, expected each key once, found `\"red\"` again",
        ),
        (
            Type::set(record(Type::Int, Type::Int)),
            json!([{"a": 1}]),
            "at `[0].b`, expected an integer, found no such field",
        ),
    ] {
        assert_eq!(codec.decode(&json, &ty).unwrap_err().to_string(), message);
    }
}

#[test]
fn members_that_differ_only_in_case_must_be_exact() {
    let project = Project::new("MACHINE M SETS S = {ab, AB} END");
    let codec = Codec::new(&project.model, &project.sizes);
    let decode = |name| codec.decode(&json!(name), &Type::Carrier(CarrierId(0)));
    assert_eq!(decode("AB"), Ok(Value::Member(CarrierId(0), 1)));
    assert!(decode("Ab").is_err());
}
