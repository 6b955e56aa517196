use reqwright_model::{Form, Model, Type};

use crate::{model, type_of};

fn machine(operation: &str) -> Model {
    model(&format!(
        "SETS A
         VARIABLES f, r, s, sub, table
         INVARIANT sub <: r & r : NAT <-> A & f : NAT +-> A & s : seq(A) & table : A +-> seq(A)
         INITIALISATION f, s, sub, table := {{}}, [], {{}}, {{}} ; r := f ; sub := s
         OPERATIONS {operation}"
    ))
}

#[track_caller]
fn form_of(model: &Model, name: &str) -> Form {
    match model.variables.iter().find(|variable| variable.name == name).map(|found| &found.ty) {
        Some(Type::Set(_, form)) => *form,
        other => panic!("{name} is {other:?}"),
    }
}

#[test]
fn a_declaration_beats_what_is_assigned() {
    let model = machine("op(p) = PRE p : iseq(A) & r : NAT --> A THEN f := p END");
    let forms = ["f", "r", "s", "sub", "p"].map(|name| form_of(&model, name));
    assert_eq!(forms, [Form::Function, Form::Set, Form::Sequence, Form::Set, Form::Sequence]);
    assert_eq!(type_of(&model, "table"), "POW(A*seq(A))");
}

#[test]
fn a_result_has_the_form_of_its_value() {
    for (body, form) in [
        ("out := f", Form::Function),
        ("out := f <+ r", Form::Function),
        ("out := r <+ f", Form::Set),
        ("out := f \\/ f", Form::Set),
        ("out := f~", Form::Set),
        ("out := {1} <<| s", Form::Function),
        ("out := %x.(x : A | 1)", Form::Function),
        ("out := {x, y | x : A & y : A}", Form::Set),
        ("out := tail(f)", Form::Sequence),
        ("out := table(first(s))", Form::Sequence),
        ("out := rec(items: s)'items", Form::Sequence),
        ("out :: perm(A)", Form::Sequence),
        ("out : (out : A --> A)", Form::Function),
        ("IF s = [] THEN out := {} ELSE out := s END", Form::Sequence),
        ("VAR copy IN copy := s ; out := copy END", Form::Sequence),
    ] {
        let model = machine(&format!("out <-- op = BEGIN {body} END"));
        assert_eq!(form_of(&model, "out"), form, "{body}");
    }
}

#[test]
fn forms_pass_through_constants_and_records() {
    let model = model(
        "CONSTANTS Rows, row, copy
         PROPERTIES Rows = struct(cells: seq(BOOL)) & row : Rows & copy = row'cells",
    );
    assert_eq!(type_of(&model, "row"), "struct(cells: seq(BOOL))");
    assert_eq!(type_of(&model, "copy"), "seq(BOOL)");
}
