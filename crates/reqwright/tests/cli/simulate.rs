use serde_json::{Value, json};

use crate::support::*;

const COUNTER: &str = "MACHINE Counter
CONSTANTS most PROPERTIES most : NATURAL1
VARIABLES n INVARIANT n : 0..most INITIALISATION n := 0
OPERATIONS
    add(k) = PRE k : 1..most - n THEN n := n + k END;
    r, left <-- read = r, left := n, most - n
END";

/// Tests a model against its own simulation.
pub fn test_simulation(folder: &Folder, model: &str, flags: &str) -> Ran {
    let target = format!("exec:'{}' simulate {model} {flags}", env!("CARGO_BIN_EXE_reqwright"));
    let mut command = folder.command(&format!("test {model} --json --max-calls 2000 --against"));
    Ran::from(command.arg(target).output().unwrap())
}

fn scheduler() -> Folder {
    Folder::with(&[("m.mch", &example("Scheduler.mch"))])
}

fn replies(ran: &Ran) -> Vec<Value> {
    ran.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn lines(messages: &[Value]) -> String {
    messages.iter().map(|message| format!("{message}\n")).collect()
}

#[test]
fn a_model_passes_against_its_simulation() {
    for seed in 0..3 {
        test_simulation(&scheduler(), "m.mch", &format!("--seed {seed}")).exits(0);
    }
    test_simulation(&Folder::with(&[("m.mch", COUNTER)]), "m.mch", "").exits(0);
}

#[test]
fn it_answers_to_the_names_of_the_bindings() {
    let folder = scheduler();
    let bindings = "model = 'm.mch'\n[bindings.members.PID]\np1 = 101
                    [bindings.operations.create]\nmethod = 'spawn'\nparameters = { pid = 'id' }";
    folder.write("reqwright.toml", bindings);
    let ran = test_simulation(&folder, ".", "").exits(0);
    assert_eq!(ran.json["bindings"][0]["method"], "spawn");
}

#[test]
fn a_deviation_chosen_by_requirement_breaks_it() {
    for id in ["REQ2", "REQ3", "REQ4", "REQ9", "REQ14", "REQ20"] {
        let ran = test_simulation(&scheduler(), "m.mch", &format!("--deviate {id}")).exits(1);
        assert!(ran.with_status("failed").contains(&id), "{id}: {:?}", ran.with_status("failed"));
    }
}

#[test]
fn each_listed_deviation_can_be_made() {
    let folder = Folder::with(&[("m.mch", COUNTER)]);
    let listed = folder.json("simulate m.mch --list").exits(0);
    let ids = texts(listed.list("deviations"), "id");
    assert_eq!(
        ids,
        ["wrong-start:n", "drop-write:add:n", "wrong-result:read:r", "wrong-result:read:left"]
    );
    for id in ids {
        test_simulation(&folder, "m.mch", &format!("--deviate {id}")).exits(1);
    }
    test_simulation(&scheduler(), "m.mch", "--deviate negate:create:2").exits(1);
}

#[test]
fn a_deviation_that_cannot_be_made_is_refused() {
    let folder = scheduler();
    let ran = folder.run("simulate m.mch --deviate negate:crete").exits(2);
    assert!(ran.err.contains("did you mean `negate:create`?"), "{}", ran.err);
    let ran = folder.run("simulate m.mch --deviate REQ1").exits(2);
    assert!(ran.err.contains("no deviation was seen to break `REQ1`"), "{}", ran.err);
}

#[test]
fn a_client_chooses_the_constants_and_must_keep_the_preconditions() {
    let messages = [
        json!({"id": 1, "type": "describe", "protocol": 1}),
        json!({"id": 2, "type": "call", "method": "read"}),
        json!({"id": 3, "type": "reset", "named": {"most": 0}}),
        json!({"id": 4, "type": "reset", "named": {"most": 987_654}}),
        json!({"id": 5, "type": "call", "method": "add", "args": [987_000]}),
        json!({"id": 6, "type": "call", "method": "add", "named": {"k": 655}}),
        json!({"id": 7, "type": "call", "method": "read", "args": []}),
    ];
    let ran = Folder::with(&[("m.mch", COUNTER)]).feed("simulate m.mch", &lines(&messages));
    let replies = replies(&ran.exits(0));
    assert_eq!(replies[0]["return"]["methods"], json!({"add": ["k"], "read": []}));
    assert_eq!(replies[1]["message"], "it must be reset before this call");
    assert_eq!(replies[2]["message"], "the model has no initial state with `most = 0`");
    assert_eq!(replies[5]["message"], "`add(655)` breaks its precondition");
    assert_eq!(replies[6], json!({"id": 7, "return": [987_000, 654]}));
}

#[test]
fn a_message_that_is_not_the_protocol_is_answered_and_remembered() {
    let cases = [
        ("hello", "not JSON"),
        ("[1]", "unfit"),
        (r#"{"id": 1, "type": "fly"}"#, "unknown variant `fly`"),
        (r#"{"id": 1, "type": "call", "method": "ad"}"#, "did you mean `add`?"),
        (r#"{"id": 1, "type": "call", "method": "add"}"#, "`add` takes 1 argument"),
        (r#"{"id": 1, "type": "call", "method": "add", "args": [1, 2]}"#, "`args` has 2 values"),
        (r#"{"id": 1, "type": "call", "method": "add", "args": ["1"]}"#, "in `k`"),
        (r#"{"id": 1, "type": "reset", "named": {"least": 1}}"#, "no parameter `least`"),
    ];
    let input: String = cases.iter().map(|(line, _)| format!("{line}\n")).collect();
    let ran = Folder::with(&[("m.mch", COUNTER)]).feed("simulate m.mch", &input).exits(2);
    assert_eq!(replies(&ran).len(), cases.len());
    for (reply, (_, expected)) in replies(&ran).iter().zip(cases) {
        assert_eq!(reply["throw"], "ProtocolError");
        assert!(reply["message"].as_str().unwrap().contains(expected), "{reply}");
    }
}

/// Has a given, free orders, retries, a deadline, a free request, and a check that one choice breaks.
pub const GREENHOUSE: &str = r#"model Greenhouse
requirement RETRY "A sensor is tried twice."
requirement ALERT "A dead sensor is reported within the minute."
requirement OPEN "A dry bed is watered."
requirement BUDGET "The budget is kept."
enum Bed { North, South }
enum Reading { Level(0..100), Failed }
given budget: 0..
actor sensor(bed: Bed) { request read() -> Reading }
actor valve(bed: Bed) { signal open() }
actor clock { request time() -> Int = minutes }
actor operator { signal alert(bed: Bed) }
var minutes: 0..1 = 0
var used: 0..2 = 0
event minute() { minutes = 1 - minutes }
operation start() { used = 0 }

scenario Read(bed: Bed) -> Option<0..100> {
    either {
        optional { sensor(bed).read() -> Failed }
        sensor(bed).read() -> Level(let percent)
        return Some(percent)
    } or {
        @RETRY repeat 2 { sensor(bed).read() -> Failed }
        @ALERT eventually operator.alert(bed) before minute()
        return None
    }
}

scenario Cycle {
    start()
    for bed in Bed in any order {
        if Read(bed) is Some(let percent) and percent < 30 and used < budget {
            @OPEN Water(bed)
            used += 1
        }
    }
    minute()
    @BUDGET check used <= budget
}

scenario Water(bed: Bed) { valve(bed).open() }
"#;

const SHOP: &str = r#"model Shop
opaque type Order
actor bank { request charge(amount: Decimal(2)) -> Bool fails Offline }
var orders: Map<Order, Decimal(2)> = {}
operation buy(price: Decimal(2) where price in {0.5, 9.99}) -> Option<Order> {
    requires len(orders) < 2
    either {
        bank.charge(price) fails Offline
        return None
    } or {
        bank.charge(price) -> let paid
        if not paid { return None }
    }
    let order = fresh Order
    orders[order] = price
    return Some(order)
}
query price_of(order: Order) -> Decimal(2) {
    fails Unknown when order not in orders
    return orders[order]
}
"#;

/// Opening the vent is the system's own idea, and it must be shut by the time that night falls.
const VENT: &str = r#"model Vent
requirement SHUT "The vent is shut at night."
var is_open = true
actor vent { signal set(wanted: Bool) { is_open = wanted } }
actor bell { signal ring() }
operation dusk()
event night()
scenario Evening {
    dusk()
    optional { bell.ring() }
    night()
    @SHUT check not is_open
}
"#;

const DESK: &str = r#"model Desk
requirement CLOSE "A ticket closes after half an hour."
opaque type Ticket
actor mail { signal confirm(ticket: Ticket) }
var filed: 0..2 = 0
var closes: Map<Ticket, Instant> = {}
operation file() -> Ticket {
    requires filed < 2
    filed += 1
    let ticket = fresh Ticket
    closes[ticket] = now + 30min
    mail.confirm(ticket)
    return ticket
}
query is_open(ticket: Ticket) -> Bool = ticket in closes
@CLOSE timer close(ticket in closes.keys()) at closes[ticket] within 5s { closes -= {ticket} }
"#;

#[test]
fn it_calls_out_and_waits_for_the_answers() {
    let messages = [
        json!({"id": 1, "type": "reset", "named": {"budget": 0}}),
        json!({"id": 2, "type": "call", "method": "start"}),
        json!({"reply": 1, "return": "Failed"}),
        json!({"id": 3, "type": "call", "method": "minute"}),
        json!({"reply": 2, "return": "Failed"}),
        json!({"reply": 3, "return": null}),
        json!({"reply": 4, "return": {"Level": 7}}),
        json!({"id": 4, "type": "call", "method": "start"}),
        json!({"reply": 5, "abort": true}),
    ];
    let ran = Folder::with(&[("m.req", GREENHOUSE)]).feed("simulate m.req", &lines(&messages));
    let sent = replies(&ran.exits(0));
    let methods: Vec<_> = sent.iter().map(|it| it["method"].as_str().unwrap_or("-")).collect();
    assert_eq!(methods, ["-", "read", "read", "alert", "read", "-", "-", "read", "-"]);
    assert_eq!((&sent[3]["type"], &sent[3]["args"]), (&json!("signal"), &sent[1]["keys"]));
    assert_eq!(sent[5..7], [json!({"id": 2, "return": null}), json!({"id": 3, "return": null})]);
}

#[test]
fn it_takes_a_free_step_to_avoid_a_later_violation() {
    let folder = Folder::with(&[("m.req", VENT)]);
    let mut messages = vec![json!({"id": 1, "type": "reset"})];
    messages.push(json!({"id": 2, "type": "call", "method": "dusk"}));
    messages.push(json!({"id": 3, "type": "call", "method": "night"}));
    messages.extend((1..=4).map(|id| json!({"reply": id, "return": null})));
    for seed in 0..4 {
        let sent =
            replies(&folder.feed(&format!("simulate m.req --seed {seed}"), &lines(&messages)));
        let before_night = sent.iter().take_while(|it| **it != json!({"id": 2, "return": null}));
        let set: Vec<_> = before_night.filter(|it| it["method"] == "set").collect();
        assert!(set.len() == 1 && set[0]["args"] == json!([false]), "{sent:?}");
    }
}

#[test]
fn models_with_actors_pass_against_their_simulations() {
    for (model, seed) in
        [GREENHOUSE, SHOP, VENT, DESK].into_iter().flat_map(|it| [(it, 0), (it, 1)])
    {
        test_simulation(&Folder::with(&[("m.req", model)]), "m.req", &format!("--seed {seed}"))
            .exits(0);
    }
}

#[test]
fn it_understands_the_answers_of_the_bindings() {
    let bindings = "model = 'm.req'
        [bindings.operations]
        'sensor.read' = { returns = { Failed = -1 } }
        minute = { listener = 'clock.every' }";
    test_simulation(&Folder::with(&[("m.req", GREENHOUSE), ("reqwright.toml", bindings)]), ".", "")
        .exits(0);
}

#[test]
fn deviations_in_what_is_sent_are_found() {
    let folder = Folder::with(&[("m.req", GREENHOUSE), ("shop.req", SHOP)]);
    let ids = [
        "omit:Read:operator.alert",
        "repeat:Water:valve.open",
        "wrong-address:Water:valve.open",
        "wrong-argument:Read:operator.alert",
        "negate:Cycle",
    ];
    for id in ids {
        test_simulation(&folder, "m.req", &format!("--deviate {id}")).exits(1);
    }
    test_simulation(&folder, "shop.req", "--deviate no-refusal:price_of:Unknown").exits(1);
    for id in ["ALERT", "OPEN", "RETRY"] {
        let ran = test_simulation(&folder, "m.req", &format!("--deviate {id}")).exits(1);
        assert!(ran.with_status("failed").contains(&id), "{id}: {:?}", ran.with_status("failed"));
    }
}
