//! What is said of an expression that has no value.

use reqwright_engine::Machine;

const STATE: &str = "
var m = {1: 2}
var flags = {true: true}
var xs = [1]
var none: Option<Int>
fn small(n: 0..3) -> Int = n
fn narrow(n: Int) -> 0..3 = n
";

#[test]
fn each_fault_is_named() {
    let cases = [
        ("let x = m[2]", "the key is not in the map"),
        ("let x = flags[false]", "the key is not in the map"),
        ("m[2] += 1", "the key is not in the map"),
        ("let x = xs[1]", "the index is out of range"),
        ("let x = \"a\"[1]", "the index is out of range"),
        ("xs[1] = 0", "the index is out of range"),
        ("let x = unwrap(none)", "`unwrap` is given `None`"),
        ("let x = small(m[1] + 2)", "the value is outside the type of its parameter or name"),
        ("let x = narrow(4)", "the value is outside the function's result type"),
        ("let x = {0: n for n in 1..2}", "the map gets two values for one key"),
    ];
    for (statement, words) in cases {
        let model = crate::model(&format!("{STATE}event e() {{ {statement} }}"));
        let machine = Machine::new(&model, &Default::default());
        let (mut stepper, mut starts) = (machine.stepper(), Vec::new());
        stepper.initial(&mut starts);
        let trouble = stepper.steps(&starts[0].0, &mut Vec::new());
        assert_eq!(trouble.map(|it| it.describe(&model)).as_deref(), Some(words), "{statement}");
    }
}
