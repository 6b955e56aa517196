use crate::{check, initialisation, operations};

#[test]
fn substitutions_lower() {
    let table = "
        a := 1 || b := 2 ; skip         ⟹ Sequence(Parallel(a := 1, b := 2), skip)
        f(1), r'g := 2, 3               ⟹ Parallel(Apply(f, 1) := 2, r'g := 3)
        a :: S                          ⟹ a :: S
        a, b :: S                       ⟹ Any[$1,$2](Member(Pair($1, $2), S), Parallel(a := $1, b := $2))
        a, b :(a < b$0)                 ⟹ Become[a,b](Less(a, Old(b)))
        LET x BE x = 1 IN a := x END    ⟹ Any[x](Equal(x, 1), a := x)
        VAR x IN x := 1 END             ⟹ Local[x](x := 1)
        CHOICE skip OR a := 1 END       ⟹ Choice(skip, a := 1)
        PRE btrue THEN skip END         ⟹ Assert(true, skip)
        IF a = 1 THEN skip ELSIF a = 2 THEN b := 1 END ⟹ If(Equal(a, 1), skip, If(Equal(a, 2), b := 1))
        CASE a OF EITHER 1 THEN skip OR 2, 3 THEN b := 1 ELSE b := 2 END END ⟹ If(Equal(a, 1), skip, If(Member(a, SetOf(2, 3)), b := 1, b := 2))
        SELECT btrue THEN skip WHEN bfalse THEN a := 1 ELSE a := 2 END ⟹ Choice(Any[](true, skip), Any[](false, a := 1), Any[](And(Not(true), Not(false)), a := 2))
        WHILE a < 3 DO a := 3 INVARIANT btrue VARIANT b END ⟹ While(Less(a, 3), a := 3, true, b)
    ";
    check(table, initialisation);
}

#[test]
fn only_the_outermost_condition_is_a_guard() {
    let table = "
        o = BEGIN SELECT a = 1 THEN skip END END           ⟹ o when Equal(a, 1): skip
        o = PRE a = 1 THEN PRE b = 1 THEN skip END END     ⟹ o when Equal(a, 1): Assert(Equal(b, 1), skip)
        o = ASSERT a = 1 THEN skip END                     ⟹ o: Assert(Equal(a, 1), skip)
        o = PRE a = 1 THEN skip END || skip                ⟹ o: Parallel(Assert(Equal(a, 1), skip), skip)
        o = d; p = skip DEFINITIONS d == PRE a = 1 THEN skip END ⟹ o when Equal(a, 1): skip; p: skip
    ";
    check(table, operations);
}
