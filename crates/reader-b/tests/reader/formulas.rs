use crate::{check, initialisation, invariant};

fn expression(text: &str) -> String {
    initialisation(&format!("v := {text}")).replacen("v := ", "", 1)
}

#[test]
fn predicates_group_as_in_prob() {
    let table = "
        a = 1 or b = 2 & c = 3           ⟹ Or(Equal(a, 1), Equal(b, 2)); Equal(c, 3)
        a = 1 & b = 2 or c = 3           ⟹ Or(And(Equal(a, 1), Equal(b, 2)), Equal(c, 3))
        btrue & bfalse <=> btrue         ⟹ true; Equal(false, true)
        btrue & btrue => bfalse => btrue ⟹ Implies(Implies(And(true, true), false), true)
        btrue or (bfalse or btrue)       ⟹ Or(true, false, true)
        a > b & a >= b & a ⊇ b           ⟹ Less(b, a); LessEqual(b, a); Subset(b, a)
        a /= b & a /: b & a /<<: b       ⟹ Not(Equal(a, b)); Not(Member(a, b)); Not(StrictSubset(a, b))
        !(x, y).(x < y => x : S)         ⟹ ForAll[x,y](Less(x, y), Member(x, S))
        #x.(x : S)                       ⟹ Exists[x](Member(x, S), true)
        LET x BE x = 1 IN x < y END      ⟹ Let[x](Equal(x, 1), Less(x, y))
        IF a = 1 THEN btrue ELSE bfalse END      ⟹ If(Equal(a, 1), true, false)
        (f ; g) = IF btrue THEN f ELSE g END     ⟹ Equal(Compose(f, g), If(true, f, g))
    ";
    check(table, invariant);
}

#[test]
fn expressions_group_as_in_prob() {
    let table = r"
        a + b * c - d     ⟹ Subtract|Difference(Add(a, Multiply|Product(b, c)), d)
        -a ** b ** c      ⟹ Power(Negate(a), Power(b, c))
        a+-1..b mod 2     ⟹ Interval(Add(a, -1), Modulo(b, 2))
        1..2              ⟹ Interval(1, 2)
        a \/ b |-> c /\ d ⟹ Intersection(Pair(Union(a, b), c), d)
        a <+ b +-> c      ⟹ Relations<f>(Override(a, b), c)
        r~[s](x)'f        ⟹ Apply(Image(Inverse(r), s), x)'f
        (f ; g || h)      ⟹ ParallelProduct(Compose(f, g), h)
        f(a, b, c)        ⟹ Apply(f, Pair(Pair(a, b), c))
    ";
    check(table, expression);
}

#[test]
fn the_toolkit_lowers_to_shared_operators() {
    let table = r#"
        [NAT1, NATURAL, INTEGER]   ⟹ SequenceOf(Interval(1, 2147483647), AtLeast(0), Int)
        {0xff, {}, <>, []}         ⟹ SetOf(255, SetOf(), SequenceOf(), SequenceOf())
        "a\"\n" ^ '''b⏎"'''        ⟹ Concat|Join("a\"\n", "b\n\"")
        x -> s <- y                ⟹ Concat(Concat(SequenceOf(x), s), SequenceOf(y))
        bool(a = b)                ⟹ Equal(a, b)
        FIN1(iseq1(perm(S)))       ⟹ NonEmptyPowerSet(Sequences<1i>(Sequences<is>(S)))
        a --> b >->> c             ⟹ Relations<ftis>(Relations<ft>(a, b), c)
        a >+> b +->> c             ⟹ Relations<fs>(Relations<fi>(a, b), c)
        a <-> b <<->> c            ⟹ Relations<ts>(Relations<>(a, b), c)
        closure(r)                 ⟹ Union(Iterate(r, 0), TransitiveClosure(r))
        {x, y | x < y}             ⟹ Collect[x,y](Less(x, y), Pair(x, y))
        %x.(x : S | y)             ⟹ Collect[x](Member(x, S), Pair(x, y))
        INTER x.(x : S | y)        ⟹ IntersectionOfAll(Collect[x](Member(x, S), y))
        SIGMA(x).(x : S | x)       ⟹ Sum[x](Member(x, S), x)
        pred(x)                    ⟹ Subtract(x, 1)
        succ                       ⟹ Collect[$1](Member($1, Int), Pair($1, Add($1, 1)))
        prj1(S, T)(p)              ⟹ Let[$1](And(Equal($1, p), Member($1, Product(S, T))), Left($1))
        prj2(S, T)                 ⟹ Collect[$1](Member($1, Product(S, T)), Pair($1, Right($1)))
        fnc(r)                     ⟹ Collect[$1](Member($1, Domain(r)), Pair($1, Image(r, SetOf($1))))
        rel(f)                     ⟹ Collect[$1,$2](And(Member($1, f), Member($2, Right($1))), Pair(Left($1), $2))
        rec(size: 1, b: TRUE)'size ⟹ Record(size: 1, b: true)'size
        struct(a: BOOL)            ⟹ Records(a: Bool)
    "#;
    check(table, expression);
}

#[test]
fn unicode_means_what_ascii_does() {
    let pairs = [
        ("∀x·(x ∈ ℕ₁ ∧ ¬(x ≥ 2) ⇒ x ≠ y′)", "!x.(x : NATURAL1 & not(x >= 2) => x /= y′)"),
        ("f ∈ ℙ(ℤ × ℕ) ⇸ ℙ1(∅) −−> größe", "f : POW(INTEGER * NATURAL) +-> POW1({}) --> größe"),
        ("λx·(⊤ ∣ x − 1) ⊆ (s ⩤ r⁻¹) ∪ {1 ↦ 2}", r"%x.(btrue | x - 1) <: (s <<| r~) \/ {1 |-> 2}"),
        ("x’\u{a0}= 1", "x’ = 1"),
    ];
    for (unicode, ascii) in pairs {
        assert_eq!(invariant(unicode), invariant(ascii));
    }
}
