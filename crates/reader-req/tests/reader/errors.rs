use insta::assert_snapshot;

use crate::{Read, print, table};

fn with_hints(read: &Read) -> String {
    let hints = read.diagnostics.iter().filter_map(|each| each.hint.as_ref());
    format!("{}{}", read.faults(), print::join(hints, "", |hint| format!("\n    help: {hint}")))
}

fn in_file(text: &str) -> String {
    with_hints(&Read::with_prelude(text))
}

fn in_block(text: &str) -> String {
    in_file(&format!("scenario S {{\n{text}\n}}"))
}

#[test]
fn one_run_reports_each_fault_once() {
    let text = r#"model Gate
requirement PAY “A coin unlocks it.”
var credit: 0..200 =
var locked = true
operaton coin(cents: Int) {
    credit += cents
}
operation push() {
    if credit > 0 && !locked {
        credit = 0
    } else {
        credit = 1
    }
    credit = max(1, 2
    if credit = 3 { return }
}
operation reset() {
    if locked {
        credit = 0
    locked = false
}

@PAY
query name() -> String = "gate
}
/* The end
"#;
    assert_snapshot!(Read::file(text).rendered());
}

#[test]
fn habits_from_other_languages_get_advice() {
    let statements = "
        x = a || b
        x = !a
        x = a % 2
        x = a === b
        x = a ? 1 : 2
        x = a if p else b
        x = [a for a in s if a > 0]
        x = xs[1:2]
        x = True; y = null
        x = 'many'
        x = 5 s
        x = 5sec
        x = any(a for a in s)
        x = Colour::Red
        x = Line(1, 2)
        x = Line { sku = 1 }
        x = f(a = 1)
        x++
        var xs = []; xs.append(1)
        x == 1
        x = 1 # one
        x = 1⏎  + 2
        if x:⏎  y = 1
        if x then y = 1
        if x { } elif y { }
        if x { }⏎elif y { }
        if let Some(x) = y { }
        let mut x = 1
        const x = 1
        assert x > 0
        throw Stuck
        requries x > 0
        check forall x in S: p
        check exists(x)
        check all x: Int
        match x { Red | Green => { } }
        x = a\u{200b}
        x = a ≤ b
    ";
    let declarations = "
        def f(x):⏎    return x
        include \"a.req\"
        use a
        import a
        let x = 1
        var x: List<int>
        var x: Dict[str, int]
        var x: int; var y: str; var z: Set; var d: Decimal
        fn f(x) = x
        fn f(x: Int): Int = x
        enum E { A = 1 }
        MACHINE M⏎VARIABLES x⏎INVARIANT x : NAT⏎END
    ";
    assert_snapshot!([table(statements, in_block), table(declarations, in_file)].join("\n"));
}

#[test]
fn what_needs_no_types_is_checked() {
    let statements = r#"
        x = match c { Red => 1 }
        match r { Some(Failed) => { }, None => { } }
        match (a, b) { (true, _) => { }, (_, None) => { } }
        x = y is Line { skew: _ } or y is Lime { sku: _, quantity: _ }
        x = _
        x = "\q"
        x = 0.0001s
        sensor(1).raed()
        sensr(1).read()
        sensor.read()
        charge(1)
        stopp()
        stop
        stop() -> 1
        x = stop()
        x = bank.note(1)
        x = all z in S: bank.charge(z)
        never Read(1) until stop()
        eventually stop()
        go(1)⏎fails Stuck
        { stop() }
        either { stop() }
        stop() @A
        parallel a { } and a { } where a befor c, a meets a
        f(x) = 1
    "#;
    let declarations = "
        fn f() -> Int { if p { return 1 } }
        fn f() -> Int { x = 1; 2 }
        fn f() -> Int { return 1; return 2 }
        fn f() -> Int { @A return 1 }
        fn f() -> Bool = bank.charge(1)
        @A const N = 1
        var in = 1
        var x: Map<Int>
        model Late
        actor a { event e() }
        actor a { signal s() -> Int }
        timer t at x { return; while p { break }; break; y = old(y) }
        timer t { }
        event tick()⏎var t = now
    ";
    assert_snapshot!([table(statements, in_block), table(declarations, in_file)].join("\n"));
}

#[test]
fn what_this_version_lacks_is_one_error_each() {
    let text = r#"
scenario each Stay(item: Item) {
    add(item)
}
metric search_time = duration(search)
softgoal FastSearch "Finding an item is quick"
@FastSearch expect percentile(search_time, 99) < 2ms
entity Customer { name: String where name != "", identity: Int }
relationship owns(customer: Customer, account: Account) =
    some row in database: row.account == account
actor operator
flows {
    operator -> input: form
}
states Visit {
    start -> entered: input
}
scenario each { }
"#;
    assert_snapshot!(Read::file(text).faults().replace(" | ", "\n"));
}
