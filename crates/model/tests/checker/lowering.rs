use reqwright_model::{MarkKind, OperationId};

use crate::{model, print, run};

fn machine(body: &str) -> String {
    format!(
        "VARIABLES n, f, r
         INVARIANT n : NAT & f : NAT +-> (NAT +-> NAT) & r : struct(c: NAT, b: NAT, a: NAT)
         INITIALISATION n := 0 || f := {{}} || r := rec(a: 0, b: 0, c: 0)
         OPERATIONS op = BEGIN {body} END"
    )
}

#[track_caller]
fn lower(body: &str) -> String {
    let model = model(&machine(body));
    print::stmt(&model, &model.operations[0].body)
}

#[test]
fn an_entry_is_assigned_by_override() {
    assert_eq!(lower("f(1) := {}"), "f := Override(f, SetOf(Pair(1, SetOf())))");
    assert_eq!(
        lower("f(1)(2) := 3"),
        "f := Override(f, SetOf(Pair(1, Override(Apply(f, 1), SetOf(Pair(2, 3))))))"
    );
}

#[test]
fn a_key_that_is_copied_binds_new_variables() {
    let lowered = lower("f(card({x | x = 1}))(2) := 3");
    assert!(lowered.contains("Collect[x#3]") && lowered.contains("Collect[x#4]"), "{lowered}");
}

#[test]
fn a_field_is_assigned_by_rebuilding_the_record() {
    assert_eq!(lower("r'b := 1"), "r := Record(r.0, 1, r.2)");
    assert_eq!(lower("r'c := 1 || n := 2 || r'a := 3"), "r := Record(3, r.1, 1) || n := 2");
}

#[test]
fn choices_of_value_become_any() {
    assert_eq!(lower("n :: {1}"), "any n#3 where Member(n#3, SetOf(1)) then n := n#3");
    assert_eq!(lower("n : (n$0 < n)"), "any n#3 where Less(n, n#3) then n := n#3");
}

#[test]
fn what_is_missing_does_nothing() {
    assert_eq!(lower("IF n = 0 THEN n := 1 END"), "if Equal(n, 0) then n := 1 else skip");
    let model = model("OPERATIONS op = skip");
    assert_eq!(print::stmt(&model, &model.initialisation), "skip");
    assert_eq!(print::expr(&model, &model.operations[0].guard), "TRUE");
}

#[test]
fn the_write_frame_holds_state_variables_only() {
    let model = model(
        "VARIABLES x, y INVARIANT x : NAT & y : NAT INITIALISATION x, y := 0, 0
         OPERATIONS out <-- op = VAR t IN t := x ; y := t ; out := t END",
    );
    let writes: Vec<_> = model.operations[0].writes.iter().map(|&v| &model[v].name).collect();
    assert_eq!(writes, ["y"]);
}

#[test]
fn marks_nest_in_source_order() {
    let (sources, checked) = run(&machine(
        "IF n = 0 THEN /*@REQ: R1 @*/ CHOICE n := 1 OR skip END END ;
         VAR i IN i := 0 ; WHILE i < 2 DO i := i + 1 INVARIANT i : NAT VARIANT 2 - i END END",
    ));
    let model = checked.model.expect("it has no errors");
    let marks = model.mark_ids().filter(|&id| model[id].operation == Some(OperationId(0)));
    let outline = marks.map(|id| {
        let text = sources.quote(model[id].span);
        let line = match &model[id].kind {
            MarkKind::Body => "body".to_owned(),
            MarkKind::Branch { outcome, written: true, .. } => format!("{outcome}"),
            MarkKind::Branch { outcome, .. } => format!("unwritten {outcome}: {text}"),
            MarkKind::Alternative(index) => format!("alternative {index}: {text}"),
            MarkKind::Tag(ids) => format!("tag {}", model[ids[0]].id),
            MarkKind::Write(variable) => format!("write {}: {text}", model[*variable].name),
            other => panic!("B has no {other:?}"),
        };
        "  ".repeat(model.enclosing(id).count() - 1) + &line
    });
    insta::assert_snapshot!(outline.collect::<Vec<_>>().join("\n"), @r"
    body
      true
        tag R1
          alternative 0: n := 1
            write n: n := 1
          alternative 1: skip
      unwritten false: n = 0
      true
    ");
}
