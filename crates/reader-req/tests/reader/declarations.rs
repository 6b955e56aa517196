use insta::assert_snapshot;

use crate::{Read, print, table};

fn module(text: &str) -> String {
    print::module(&Read::file(text).accepted())
}

#[test]
fn each_kind_of_declaration() {
    let inputs = r#"
        model Box<Item, Key>; opaque type Id
        requirement SYS-4.2b "One."⏎requirement 1.2.3⏎  "Two."
        goal G "All" = A-1 and (B or C.2)⏎ or D⏎goal H "None"
        enum Reading { Level(0..100), Between(low: Int, high: Int where high > low)⏎Failed, }
        record Line { sku: String where sku != "", n: 1..⏎price: Decimal(2) where value > 0 }
        type Pairs = Map<Char, (Real, Seq<Bool>)> where len(value) < 3
        const N = 5; given budget: 0..N; @A var s: Set<Set<Int>>= {}; var t: 0..⏎var u = 1
        @A invariant paid: p and q⏎invariant all x in S: x
        /// Splits⏎/// it.⏎@A⏎operation split(n: 1..N) -> (half: Int, rest: Int) { }
        operation f() -> 0.. { return 1 } /// Not about the next.⏎event g⏎internal event h() { g() }
        query is_empty() -> Bool⏎  = items.is_empty()
        /// Pumps.⏎actor valve(n: 1..4) {⏎/// Opens.⏎@A request open() fails Stuck, Dry, signal shut()⏎}⏎actor operator
        event end(type: Int); event check(at: Int); event repeat(); event return(event: Int)⏎scenario S { end(1); check(2); repeat(); return(3); check (4) }
        scenario A(n: Int) { }⏎operation f() { A(1) }
    "#;
    assert_snapshot!(table(inputs, module));
}

#[test]
fn timers_are_the_body_of_tick() {
    let inputs = "
        var duration = now
        @T timer expire(id in ids) when ready[id]⏎at due[id] within 5s { n += 1 }
        timer a at x { n = 1 }⏎timer b(on: Bool) at y { n = 2 }
    ";
    assert_snapshot!(table(inputs, module));
}

#[test]
fn a_body_need_not_be_indented() {
    let printed = module("operation f() {\nvar x = 1\nx = [\ntype\n]\n}");
    assert_eq!(printed, "Operation f() -> () {var x = 1; x = SequenceOf(type)}");
}

#[test]
fn a_model_is_named_by_its_first_line_or_its_file() {
    let named = Read::file("/// Sells.\nmodel Shop").accepted();
    assert_eq!((&*named.name, named.description.as_deref()), ("Shop", Some("Sells.")));
    assert_eq!(Read::files(&[("specs/Gate.req", "")]).accepted().name, "Gate");
}

#[test]
fn how_a_file_is_saved_makes_no_difference() {
    let text = "/// Pays.\noperation pay(n: Int) {\n    total += n // All of it.\n}\n";
    let variants = [
        format!("\u{feff}{text}"),
        text.replace('\n', "\r\n"),
        text.replace("    ", "\t"),
        text.replace(' ', "\u{a0}").replace("All\u{a0}", ""),
        text.trim_end().to_owned(),
        text.replace(" {", "\n{"),
    ];
    for variant in variants {
        assert_eq!(module(&variant), module(text), "{variant:?}");
    }
}
