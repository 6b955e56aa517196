use insta::assert_snapshot;
use reqwright_model::syntax::DefinitionKind;

use crate::{Read, print, table};

/// The body of a function.
fn body(text: &str) -> String {
    let module = Read::with_prelude(&format!("fn f() {text}")).accepted();
    match &module.definitions[0].kind {
        DefinitionKind::Function { body, .. } => print::expr(body),
        other => panic!("{other:?}"),
    }
}

fn value(text: &str) -> String {
    body(&format!("= {text}"))
}

#[test]
fn operators_and_literals() {
    let inputs = r#"
        a or b and not c implies d implies e
        not a == b
        -x ** 2 ** n * y div 2 mod 3 / z
        a - b - c
        0 <= x < 9 != y
        a > b and a >= b and x not in s
        x in 1..len(xs) - 1
        x in 0.. and y in -5..-1
        1..10
        [1_000, 9.99, 250ms, 1.5s, 30min, 2h, 1d]
        ("a\n\"\u{e9}", 'c', größe, 速度)
        t.0.1.name.2
        xs[i][1..2][3..].len()
        ({}, {1, 2,}, {"a": 1}, [], (1))
        {1⏎2}
        (a⏎+ b)
        a +⏎b⏎and c⏎.d
        Line { sku: "a", quantity }
        Line {⏎...old_line⏎quantity: 2⏎}
        (Reading.Failed, Reading.Level(5), Level(5), None, old(x), now)
        p in (Int, Set<Option<0..100>>)
        [match + all + fresh + at + type.end for all in s]
    "#;
    assert_snapshot!(table(inputs, value));
}

#[test]
fn quantifiers_and_comprehensions() {
    let inputs = "
        all i in 1..len(xs) - 1: xs[i - 1] <= xs[i] and p
        p and some x in S, y in T where x < y: q or r
        all (k, v) in m.items(): k < v
        sum(l.quantity * l.price for l in lines)
        { l.sku for l in lines where l.price < 5 }
        {⏎k: v⏎for (k, (v, _)) in m⏎where k > 0⏎}
        [n for x in xs for y in x where y is Level(let n) and n > 0]
    ";
    assert_snapshot!(table(inputs, value));
}

#[test]
fn patterns_and_the_scope_of_their_names() {
    let inputs = "
        x is None or x is not Some(_) or x is Some or x is Level(3)
        x is Some(Level(1..5))
        a and x is Some(let n) and n > 0
        f2(x) is (let a, _) implies a > 0
        x is (let x, let y) and x < y
        x is Line { quantity: let n } and n > 0
        if x is Some(let n) { n } else if p { 1 } else { 0 }
        if x == Line { sku, quantity } { a } else { b }
        match x { Some(let n) => n, None => 0 }
        match x { Some(let n) where n > 0 => n, Some(1..) => 1, None => 0 }
        match g(x) {⏎1 => a⏎2..3 => b⏎_ => c⏎}
        match (a, b) { (true, Red) => 1, (false, _) => 2, (_, Green) => 3, (true, Blue) => 4 }
        match x { _ => 1, Red => 2 }
    ";
    assert_snapshot!(table(inputs, value));
}

#[test]
fn the_block_of_a_function_is_one_expression() {
    let inputs = "
        { let (a, b) = p; if a { return 1 }⏎return(b) }
        { if a { return 1 } else if b { return 2 } else { return 3 } }
        { if a { let x = 1; if x > y { return x } }⏎return x }
        { match c { Red => return 1, Green => { }, Blue => { return 3 } }⏎return 2 }
        { match n { 1 => return 1 } }
    ";
    assert_snapshot!(table(inputs, body));
}
