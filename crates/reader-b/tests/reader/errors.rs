use crate::{Read, check, faults};

#[test]
fn one_run_reports_each_fault_with_a_hint() {
    let text = "MACHINE M
VARIABLES a, b, s
INVARIANT
    a : NAT
    b : BOOL &
    a != 3 &
    b
INITIALISATION a := 0 & b := TRUE || s := “none”
OPERATIONS
    one = IF a == 1 THEN a = 2 END;
    two = PRE a > 0 THEN IF a = 1 THEN skip END;
    three = BEGIN a := card(s; END
    four = BEGIN b := a < 1 || END
END";
    insta::assert_snapshot!(format!("{text}\n\n{}", Read::file(text).rendered()));
}

#[test]
fn a_fault_gives_one_error() {
    let table = r#"
        VARIABLES a INVARIENT a : NAT INITIALISATION a := 1  ⟹ syntax `INVARIENT`
        VARIABLES size                                       ⟹ syntax `size`
        SETS A, B                                            ⟹ syntax `,`
        INVARIANT btrue INVARIANT btrue                      ⟹ duplicate-clause `INVARIANT`
        INVARIANT (a = 1 & b = 2 INITIALISATION skip         ⟹ syntax `INITIALISATION`
        INVARIANT a = 1 && b = 2                             ⟹ syntax `&`
        INVARIANT a = 1; b = 2                               ⟹ syntax `;`
        INVARIANT 1 < a < 3                                  ⟹ syntax `1 < a < 3`
        INVARIANT a = (b = 1)                                ⟹ expected-expression `(b = 1)`
        INVARIANT a = "open                                  ⟹ unclosed `"`
        INVARIANT /* open                                    ⟹ unclosed `/*`
        INITIALISATION a, b := 1                             ⟹ assignment-count `a, b := 1`
        INITIALISATION r~ := 1                               ⟹ invalid-target `r~`
        INITIALISATION BEGIN skip; END                       ⟹ syntax `END`
        OPERATIONS o = BEGIN skip END END; p = skip          ⟹ syntax `END`
        OPERATIONS o = skip ⏎ p = skip                       ⟹ syntax `p`
        OPERATIONS o = skip;                                 ⟹ syntax `END`
        OPERATIONS o = IF btrue THEN skip ELSEIF btrue THEN skip END; p = skip ⟹ syntax `ELSEIF`
        OPERATIONS o = WHILE a DO + INVARIANT btrue VARIANT 1 END; p = skip ⟹ expected-predicate `a`, syntax `+`
    "#;
    check(table, faults);
    assert_eq!(Read::file("").faults(), "syntax ``");
    assert_eq!(Read::file("MACHINE M(n) END").faults(), "missing-clause `n`");
}

#[test]
fn what_is_not_supported_has_no_follow_on_errors() {
    let table = r#"
        SEES N INVARIANT n.x = 1 OPERATIONS o = r <-- n.get  ⟹ unsupported `SEES`
        INCLUDES a.N(1), b.N(2) INITIALISATION a.reset       ⟹ unsupported `INCLUDES`
        FREETYPES T = leaf, node(T * T)                      ⟹ unsupported `FREETYPES`
        DEFINITIONS "more.def"; d == e INVARIANT d           ⟹ unsupported `"more.def"`
        INITIALISATION a <-- get(1)                          ⟹ unsupported `get`
        INVARIANT t : tree(NAT) & r : REAL                   ⟹ unsupported `tree`, unsupported `REAL`
        CONSTANTS left PROPERTIES left(1) = 2                ⟹
        DEFINITIONS EXTERNAL_FUNCTION_F == S; F(x) == x INVARIANT F(1) = 1 ⟹ unsupported `F(1)`
    "#;
    check(table, faults);
    let read = Read::file("REFINEMENT R REFINES M INVARIANT hidden = 1 END");
    assert_eq!(read.faults(), "unsupported `REFINEMENT`");
    assert!(read.module.invariants.is_empty());
}

#[test]
fn other_encodings_are_named() {
    let table = "
        /* caf\u{fffd} */                                  ⟹
        VARIABLES caf\u{fffd}, th\u{fffd}                  ⟹ not-utf8 `\u{fffd}`
        INVARIANT s = \"caf\u{fffd}\"                      ⟹ not-utf8 `\u{fffd}`
        /*@REQ: \u{fffd}1 @*/                              ⟹ not-utf8 `\u{fffd}`
        /*? caf\u{fffd} ?*/                                ⟹ not-utf8 `\u{fffd}`
    ";
    check(table, faults);
    let utf16: Vec<u8> =
        "\u{feff}MACHINE M END".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(Read::file(&String::from_utf8_lossy(&utf16)).faults(), "not-utf8 ``");
}

#[test]
fn a_machine_with_any_piece_cut_out_is_reported_without_a_panic() {
    let text = include_str!("../../../../examples/scheduler/Scheduler.mch");
    let pieces: Vec<_> =
        text.split_inclusive(|letter: char| letter.is_ascii_punctuation()).collect();
    for cut in 0..pieces.len() {
        let before = pieces[..cut].concat();
        assert!(!Read::file(&before).rendered().is_empty());
        Read::file(&(before + &pieces[cut + 1..].concat())).rendered();
    }
}
