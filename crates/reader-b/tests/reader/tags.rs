use crate::{Read, check, faults, initialisation, invariant, operations, print};

/// Spells out `@A` as a tag.
fn tagged(text: &str) -> String {
    let word = |word: &str| match word.strip_prefix('@') {
        Some(id) => format!("/*@REQ: {id} @*/"),
        None => word.to_owned(),
    };
    text.split(' ').map(word).collect::<Vec<_>>().join(" ")
}

#[test]
fn tags_have_three_spellings() {
    let table = "
        /*@REQ: A @*/ skip                   ⟹ @A(skip)
        /* @REQ: SYS-4.2, REQ_1 */ skip      ⟹ @SYS-4.2,REQ_1(skip)
        // @REQ: A ⏎ skip                    ⟹ @A(skip)
        /* @REQUIRES nothing */ skip         ⟹ skip
    ";
    check(table, initialisation);
}

#[test]
fn a_tag_applies_to_its_conjunct() {
    let table = "
        @A btrue & bfalse                    ⟹ @A(true); false
        btrue & @A bfalse                    ⟹ true; @A(false)
        btrue & @A ⏎ bfalse                  ⟹ @A(true); false
        btrue @A & bfalse @B                 ⟹ @A(true); @B(false)
        btrue ⏎ @A ⏎ & bfalse                ⟹ true; @A(false)
        @A ( btrue & @B bfalse ) & btrue     ⟹ @A(true); @A,B(false); true
        @A d DEFINITIONS d == btrue & @B bfalse ⟹ @A(true); @A,B(false)
        x = d & btrue DEFINITIONS @A d == 1  ⟹ @A(Equal(x, 1)); true
    ";
    check(table, |text| invariant(&tagged(text)));
}

#[test]
fn a_tag_covers_statements_up_to_the_next() {
    let table = "
        @A a := 1 || b := 1 ; c := 1                ⟹ @A(Sequence(Parallel(a := 1, b := 1), c := 1))
        a := 1 || @A b := 1 || c := 1 || @B d := 1  ⟹ Parallel(a := 1, @A(Parallel(b := 1, c := 1)), @B(d := 1))
        a := 1 || @A ⏎ b := 1                       ⟹ @A(Parallel(a := 1, b := 1))
        a := 1 || @A ⏎ b := 1 @B ⏎ || c := 1        ⟹ Parallel(@A(a := 1), @B(b := 1), c := 1)
        @A IF btrue THEN @B ⏎ skip END              ⟹ @A(If(true, @B(skip)))
        IF btrue @A THEN skip @B ELSE skip END      ⟹ If(true, @A,B(skip), skip)
        IF btrue THEN skip ⏎ @A ⏎ ELSIF bfalse THEN skip ⏎ @B ⏎ ELSE skip END ⟹ If(true, skip, If(false, @A(skip), @B(skip)))
        CHOICE skip ⏎ @A ⏎ OR skip END              ⟹ Choice(skip, @A(skip))
        d ; d DEFINITIONS d == @A skip              ⟹ Sequence(@A(skip), @A(skip))
        IF p THEN skip END DEFINITIONS p == @A btrue ⟹ If(true, @A(skip))
    ";
    check(table, |text| initialisation(&tagged(text)));
}

#[test]
fn a_tag_covers_an_operation() {
    let table = "
        o = skip; ⏎ @A p = @B skip                ⟹ o: skip; p: @A,B(skip)
        o = skip; @A ⏎ p = skip                   ⟹ o: @A(skip); p: skip
        o = PRE btrue & @A bfalse THEN skip END   ⟹ o when And(true, false): @A(skip)
    ";
    check(table, |text| operations(&tagged(text)));
}

#[test]
fn no_tag_is_lost_in_silence() {
    let table = "
        VARIABLES @A x                    ⟹ untraced-tag `/*@REQ: A @*/`
        DEFINITIONS d == @A skip          ⟹ untraced-tag `/*@REQ: A @*/`
        @A INITIALISATION skip            ⟹
        /* see:@REQ: A */                 ⟹ ignored-tag `/* see:@REQ: A */`
        /*@REQ A@*/                       ⟹ malformed-tag `/*@REQ A@*/`
        /*@REQ: A,@*/                     ⟹ malformed-tag `/*@REQ: A,@*/`
        /*@REQ: A, B C@*/                 ⟹ malformed-tag `B C`
    ";
    check(table, |text| faults(&tagged(text)));
}

#[test]
fn descriptions_find_what_they_describe() {
    let text = r#"/*? The   whole. ?*/ MACHINE M OPERATIONS
        /*? Of o. ?*/ @A /*? Of
            A. ?*/ o = skip;
        /*? Of B. ?*/ @B p = @A skip;
        q = @C skip /*@desc "Of q." */ END"#;
    let module = Read::file(&tagged(text)).accepted().module;
    assert_eq!(module.description.as_deref(), Some("The whole."));
    let texts =
        print::join(&module.requirements, " ", |each| format!("{}={}", each.id.text, each.text));
    assert_eq!(texts, "A=Of A. B=Of B. C=");
    let texts = print::join(&module.operations, " ", |each| each.description.clone().unwrap());
    assert_eq!(texts, "Of o. Of B. Of q.");
}
