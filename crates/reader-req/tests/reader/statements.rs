use insta::assert_snapshot;

use crate::{Read, print, table};

fn scenario(text: &str) -> String {
    let module = Read::with_prelude(&format!("scenario S{text}")).accepted();
    print::stmt(&module.scenarios[0].body)
}

fn block(text: &str) -> String {
    scenario(&format!(" {{\n{text}\n}}"))
}

#[test]
fn statements_of_operations() {
    let inputs = "
        m[k].n += 1; x -= {y}; z *= 2
        let (a, b) = p⏎var n: 0.. = 0⏎let id = fresh Id
        if a { x = 1 }⏎else if b @B { x = 2 } else @C @D { x = 3 }
        if s == {} { return }
        if m.get(k) is Some(let v) and v > 0 { x = v } else { x = 0 }
        match r { @A Level(let n) => x = n⏎Failed => @B { } }
        match n { 1 => break, 2 => { } }
        while x is Some(let n) { x = n }
        for (k, v) in m where v > 0 { x = k }
        @A⏎@B requires p⏎fails E when q⏎check (a or b) and c⏎ensures(r)
        choose x in S, y in T where x < y
        either { x = 1 }⏎or @A { x = 2 }
        check = 1; repeat[0] = 2; at.end += 3; match = 4⏎within = 5⏎let let = for
    ";
    assert_snapshot!(table(inputs, block));
}

#[test]
fn steps_and_their_order() {
    let inputs = "
        sensor(zone).read() -> Level(let percent) where percent > 5
        sensor(_).read() fails Stuck⏎fails E when p
        go(1..5); go(let n); bank.note(n + 1)
        Read(1); Read(2) -> 1..5; Read(3) -> let n
        optional { stop() }
        repeat 3 { }⏎repeat 0..N { }⏎repeat 1.. { }⏎repeat { }
        for z in Colour in any order { }⏎for z in S interleaved { }
        for z in S where z > 0 in any order interleaved { }
        { go(1) } until sensor(1).read() -> Failed { stop() }
        { go(1) }⏎until stop()
        never go(let n) where n > 1 until stop()
        @A eventually bank.note(1) before stop()
        eventually { stop() } within 2s
        bank.note(let n)⏎within 2s
        tick(5s)
    ";
    assert_snapshot!(table(inputs, block));
}

#[test]
fn allens_relations() {
    let words = "before after meets met_by overlaps overlapped_by starts started_by during \
                 contains finishes finished_by equals";
    let relation = |word: &str| block(&format!("parallel a {{ }} and b {{ }}\nwhere a {word} b"));
    assert_snapshot!(table(&words.replace(' ', "\n"), relation));
}

#[test]
fn steps_in_expressions_run_only_when_they_are_reached() {
    let inputs = "
        @A let paid = bank.charge(Read(1))
        if Read(1) is 1..5 and p { stop() }
        if p and bank.charge(1) { stop() }
        if x is Some(let n) and bank.charge(n) { go(n) } else { stop() }
        x = p or bank.charge(1)
        check p implies bank.charge(1)
        x = if p { Read(1) } else { 0 }
        x = match Read(1) { 0 => 0, let n => Read(n) }
        x = 0 < Read(1) < Read(2)
        while bank.charge(1) { stop() }
        for z in S where bank.charge(z) { stop() }
    ";
    assert_snapshot!(table(inputs, block));
}

#[test]
fn the_first_step_gives_a_main_scenario_its_parameters() {
    let inputs = "
        (n: 1..3) { go(n); go(n) }
        (z: Int, n: Int where n > z) { @A sensor(z).read() -> Level(n) }
        (n: 1..3, later: Bool) { go(n + 1) }
        (n: 1..3) { either { go(n) } or { stop() } }
    ";
    assert_snapshot!(table(inputs, scenario));
}
