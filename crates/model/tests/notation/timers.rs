//! Timers that are due at one instant.

use std::collections::BTreeSet;

use reqwright_engine::Machine;
use reqwright_model::{Call, Value};

/// The states after a tick of one second from the start, without the record of what has fired.
#[track_caller]
fn after_tick(text: &str) -> Vec<String> {
    let model = crate::model(&format!("const DUE = 1s\nvar start: Instant = now\n{text}"));
    let machine = Machine::new(&model, &Default::default());
    let (mut stepper, mut starts, mut steps) = (machine.stepper(), Vec::new(), Vec::new());
    assert!(stepper.initial(&mut starts).is_none());
    let operation = model.operation_ids().find(|&id| model[id].name == "tick").unwrap();
    let call = Call { operation, arguments: vec![Value::int(1_000)] };
    let trouble = stepper.steps_for(&call, &[], &starts[0].0, &mut steps);
    assert!(trouble.is_none(), "{trouble:?}");
    let shown = steps.iter().map(|step| {
        let lines = machine.show_state(&step.next).into_iter();
        lines.filter(|it| it.starts_with("seen")).collect::<Vec<_>>().join("; ")
    });
    shown.collect::<BTreeSet<_>>().into_iter().collect()
}

#[test]
fn instances_that_keep_to_themselves_fire_in_one_order() {
    let text = "
        record Order { open: Bool, warned: Bool, item: 1..2 }
        var orders = {n: Order { open: true, warned: false, item: n mod 2 + 1 } for n in 1..40}
        var seen_stock = {1: 0, 2: 0}
        var seen_count = 0
        fn is_open(id: Int) -> Bool = orders[id].open
        timer expire(id in orders) when is_open(id) at start + DUE {
            orders[id].open = false
            seen_stock[orders[id].item] += 1
            seen_count += 1
        }
        timer warn(id in orders) when id == 7 and is_open(id) at start + DUE {
            orders[id].warned = true
            seen_count += 100
        }";
    assert_eq!(
        after_tick(text),
        [
            "seen_stock = {1: 20, 2: 20}; seen_count = 140",
            "seen_stock = {1: 20, 2: 20}; seen_count = 40"
        ]
    );
}

#[test]
fn orders_that_meet_go_on_as_one() {
    let text = "var seen = 0\ntimer t(n in 1..11) at start + DUE { seen = max(seen, n) }";
    assert_eq!(after_tick(text), ["seen = 11"]);
}

#[test]
fn an_order_that_shows_is_kept() {
    let timer = |body| format!("timer t(n in 1..2) at start + DUE {{ {body} }}");
    let cases: [(&str, String, &[&str]); 4] = [
        ("var seen = 0", timer("seen = n"), &["seen = 1", "seen = 2"]),
        ("var seen = 1", timer("seen += seen + n"), &["seen = 8", "seen = 9"]),
        (
            "var seen = {1: 0, 2: 0}",
            timer("seen[n] = seen[3 - n] + 1"),
            &["seen = {1: 1, 2: 2}", "seen = {1: 2, 2: 1}"],
        ),
        (
            "var seen: Seq<Int>\nvar done: Set<Int>
            timer look(n in 1..2) at start + DUE { if n in done { seen += [n] } else { seen += [0] } }",
            timer("done += {n}"),
            &[
                "seen = [0, 0]",
                "seen = [0, 1]",
                "seen = [0, 2]",
                "seen = [1, 0]",
                "seen = [1, 2]",
                "seen = [2, 0]",
                "seen = [2, 1]",
            ],
        ),
    ];
    for (state, timer, expected) in cases {
        assert_eq!(after_tick(&format!("{state}\n{timer}")), expected, "{timer}");
    }
}
