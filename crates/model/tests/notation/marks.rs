//! The marks, which keep the nesting of the source.

use reqwright_model::{MarkId, MarkKind, Model};

use crate::model;

/// The marks of the last body, each with those that it encloses.
fn outline(text: &str) -> String {
    fn spell(model: &Model, mark: MarkId) -> String {
        let head = match &model[mark].kind {
            MarkKind::Tag(ids) => ids.iter().map(|&id| format!("@{}", model[id].id)).collect(),
            MarkKind::Write(variable) => format!("{}=", model[*variable].name),
            MarkKind::Branch { outcome, .. } => outcome.to_string(),
            MarkKind::Step(operation) => model[*operation].name.clone(),
            other => format!("{other:?}"),
        };
        let inner = model.within(mark).filter(|&it| model[it].parent == Some(mark));
        let inner: Vec<_> = inner.map(|it| spell(model, it)).collect();
        if inner.is_empty() { head } else { format!("{head}[{}]", inner.join(" ")) }
    }
    let model =
        model(&format!("requirement A \"\"\nrequirement B \"\"\nvar x = 0\nvar y = 0\n{text}"));
    let bodies = model.mark_ids().filter(|&it| model[it].kind == MarkKind::Body);
    let last = bodies.max_by_key(|&it| model[it].span.start).expect("it has a body");
    spell(&model, last)
}

#[test]
fn a_tag_does_not_enclose_what_follows_a_return() {
    assert_eq!(outline("event e() { @A if x > 0 { return }; y = 1 }"), "Body[@A[true false] y=]");
}

#[test]
fn the_tags_of_a_refusal_enclose_only_that() {
    assert_eq!(
        outline("event e() { @A fails One when x > 0; @B fails Two when y > 0; x = 1 }"),
        "Body[true[@A[outcome=]] false true[@B[outcome=]] false x= outcome=]"
    );
}

#[test]
fn each_ensures_encloses_the_writes_of_what_it_names() {
    assert_eq!(
        outline("event e() { @A ensures x == 1; @B ensures y == x and x > 0 }"),
        "Body[@A[x=] @B[x= y=]]"
    );
}

#[test]
fn a_scenario_marks_its_steps_and_rounds() {
    let text = "event a()\nevent b()
        @A scenario S {
            a()
            repeat 0..2 { b() }
            repeat 1..9 { let n = x }
            while x > 0 { a() }
            optional { @B check y == 0 }
            never a() until b()
        }";
    assert_eq!(
        outline(text),
        "Body[@S[@A[a b Rounds(0) Rounds(1) Rounds(2) Rounds(1) Rounds(9) true[a] false \
         Alternative(0)[@B[Check Violation]] Alternative(1) Violation b]]]"
    );
}
