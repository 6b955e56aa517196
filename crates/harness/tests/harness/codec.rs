use std::sync::Arc;

use reqwright_harness::Codec;
use reqwright_model::{CarrierId, Form, Integer, Type, Value};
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
        _ => unimplemented!(),
    }
}

fn compounds(parts: &[Type]) -> Vec<Type> {
    let mut types = Vec::new();
    for part in parts {
        types.extend([Type::set(part.clone()), record(part.clone(), Type::Int)]);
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
    let scalars = vec![Type::Bool, Type::Int, Type::String, COLOUR];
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
