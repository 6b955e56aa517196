//! Verdicts on `.req` models: time, hidden effects, and blame.

use crate::support::{Folder, Ran, calls, edited};

fn test(model: &str, python: &str) -> Ran {
    let folder = Folder::with(&[("m.req", model), ("system.py", python)]);
    folder.json("test m.req --against python:system.py:System --max-states 2000 --max-calls 2000")
}

fn judge(model: &str, lines: &[&str]) -> Ran {
    Folder::with(&[("m.req", model), ("log.jsonl", &lines.join("\n"))])
        .json("judge m.req log.jsonl")
}

fn has_note(ran: &Ran, text: &str) -> bool {
    ran.list("notes").iter().any(|note| note.as_str().unwrap().contains(text))
}

const SESSION: &str = r#"
requirement USE "Only a live session can be used."
requirement EXPIRE "A session ends after 30 minutes."
var started: Option<Instant>
operation login() { started = Some(now) }
@USE operation use() { fails Expired when started is None }
query active() -> Bool = started is Some
@EXPIRE timer expire when started is Some(let t) at t + 30min within 5s { started = None }
"#;

const SESSION_PY: &str = "
from datetime import datetime, timedelta
class Expired(Exception): pass
class System:
    def __init__(self, clock): self.clock, self.end = clock, None
    def login(self): self.end = self.clock.now() + timedelta(seconds=1800)
    def use(self):
        if not self.active(): raise Expired()
    def active(self):
        assert self.clock.now().year < 2038
        if self.end is not None and self.clock.now() >= self.end: self.end = None
        return self.end is not None
";

#[test]
fn the_times_of_a_log_fire_timers() {
    let at = |time: &str, active: bool| {
        let query = format!(r#"{{"event": "active", "result": {active}, "time": "{time}"}}"#);
        judge(SESSION, &[r#"{"event": "login", "time": "2024-05-01T12:00:00Z"}"#, &query])
    };
    at("2024-05-01T12:29:59Z", true).exits(0);
    at("2024-05-01T12:29:59Z", false).exits(1);
    at("2024-05-01T13:00:00Z", true).exits(1);
    assert_eq!(at("2524-05-01T13:00:00Z", false).exits(0).json["judged"], 2);
}

#[test]
fn a_log_with_ticks_is_judged_by_them_alone() {
    let lines = [
        r#"{"event": "login", "time": 0}"#,
        r#"{"event": "active", "result": true, "time": 7200}"#,
        r#"{"event": "tick", "duration": 1, "time": 7201}"#,
        r#"{"event": "active", "result": true, "time": 9999}"#,
    ];
    assert_eq!(judge(SESSION, &lines).exits(0).json["judged"], 4);
}

#[test]
fn a_log_that_does_not_tell_the_time_is_incomplete() {
    for active in [true, false] {
        let query = format!(r#"{{"event": "active", "result": {active}}}"#);
        let ran = judge(SESSION, &[r#"{"event": "login"}"#, &query]).exits(3);
        assert!(ran.json["unjudged"].to_string().contains("give each line a `time`"));
    }
}

#[test]
fn a_stamped_signal_is_held_to_its_deadline() {
    let model = "
actor horn { signal arm(); signal sound() }
operation trip()
scenario Alarm { trip(); horn.arm(); horn.sound() within 2s }
";
    let at = |time: f64| {
        let sound = format!(r#"{{"event": "sound", "time": {time}}}"#);
        judge(
            model,
            &[r#"{"event": "trip", "time": 10}"#, r#"{"event": "arm", "time": 11}"#, &sound],
        )
    };
    for time in [11.0, 12.5, 13.0] {
        assert_eq!(at(time).exits(0).json["judged"], 3);
    }
    let late = at(13.001).exits(1);
    assert_eq!(
        (&late.list("violations")[0]["kind"], &late.json["judged"]),
        (&"missing".into(), &3.into())
    );
}

#[test]
fn tests_keep_the_clock_within_decades_and_say_what_was_left_open() {
    let ran = test(SESSION, SESSION_PY).exits(0);
    assert!(has_note(&ran, "time has too many values"));
    let is_open = ran.list("tests").iter().any(|it| it["outcome"] == "inconclusive");
    assert!(is_open && has_note(&ran, "ended inconclusive"));
}

#[test]
fn a_timer_of_centuries_is_still_tested() {
    let model = edited(SESSION, "30min within 5s", "200 * 365d");
    let python = edited(SESSION_PY, "seconds=1800", "days=200 * 365");
    test(&model, &edited(&python, "< 2038", "< 9000")).exits(0);
}

#[test]
fn an_expiry_that_only_a_query_notices_fails() {
    let ran = test(SESSION, &edited(SESSION_PY, "not self.active()", "self.end is None")).exits(1);
    let steps = calls(&ran.list("failures")[0]);
    assert_eq!((steps.len(), steps[0], steps[2]), (3, "login()", "use()"));
    assert_eq!(ran.with_status("failed"), ["USE"]);
}

#[test]
fn a_timer_that_fires_early_or_late_fails_its_requirement() {
    for seconds in ["1799.999", "1805.001"] {
        let ran = test(SESSION, &edited(SESSION_PY, "1800", seconds)).exits(1);
        assert_eq!(ran.standing("EXPIRE").0, "failed");
    }
}

const QUEUE: &str = r#"
model Queue<Item>
requirement PUSH "A full queue refuses an item."
requirement POP "First in, first out."
given capacity: 1..3
var items: Seq<Item> = []
@PUSH operation push(item: Item) {
    fails Full when len(items) == capacity
    items += [item]
}
@POP operation pop() -> Item {
    fails Empty when items.is_empty()
    ensures result == old(items)[0] and items == drop(old(items), 1)
}
query size() -> Int = len(items)
"#;

const QUEUE_PY: &str = "
class Full(Exception): pass
class Empty(Exception): pass
class System:
    def __init__(self, capacity): self.most, self.items = capacity, []
    def push(self, item):
        if len(self.items) == self.most: raise Full()
        self.items.append(item)
    def pop(self):
        if not self.items: raise Empty()
        return self.items.pop(0)
    def size(self): return len(self.items)
";

#[test]
fn a_step_that_spoils_what_only_another_shows_does_not_pass() {
    let overwrites = edited(QUEUE_PY, "raise Full()", "self.items[-1] = item; raise Full()");
    assert_eq!(test(QUEUE, &overwrites).exits(1).with_status("failed"), ["PUSH"]);
    let prepends = edited(QUEUE_PY, "append(item)", "insert(0, item)");
    assert_ne!(test(QUEUE, &prepends).exits(1).standing("PUSH").0, "passed");
}

#[test]
fn a_given_that_no_parameter_takes_is_noted() {
    let python = edited(
        QUEUE_PY,
        "capacity): self.most, self.items = capacity",
        "): self.most, self.items = 2",
    );
    assert!(has_note(&test(QUEUE, &python), "`capacity` was not passed"));
    assert!(!has_note(&test(QUEUE, QUEUE_PY).exits(0), "was not passed"));
}

#[test]
fn a_query_that_rounds_wrongly_is_blamed_although_an_operation_uses_it() {
    let model = r#"
requirement ADD "Adding an item adds its price."
requirement TOTAL "The total is the sum less a tenth."
var prices: Seq<Decimal(2)> = []
@ADD operation add(price: Decimal(2) where 0 < price <= 500) { prices += [price] }
@TOTAL query total() -> Decimal(2) = round(sum(prices) * 0.9, 2)
operation checkout() -> Decimal(2) { let due = total(); prices = []; return due }
"#;
    let python = "
from decimal import Decimal
class System:
    def __init__(self): self.sum = Decimal(0)
    def add(self, price): self.sum += price
    def total(self): return round(self.sum * Decimal('0.9'), 2)
    def checkout(self):
        due, self.sum = self.total(), Decimal(0)
        return due
";
    assert_eq!(test(model, python).exits(1).with_status("failed"), ["TOTAL"]);
}

const TURNSTILE: &str = r#"
requirement PAY  "A coin worth the fare unlocks the gate."
requirement PASS "One person passes for each payment."
const FARE = 50
var credit: 0..200 = 0
var locked = true
@PAY invariant paid: not locked implies credit >= FARE
operation coin(cents: 1..100) -> Bool {
    if credit + cents > 200 { return false }
    credit += cents
    if credit >= FARE { @PAY locked = false }
    return true
}
@PASS operation push() {
    fails Locked when locked
    ensures credit == old(credit) - FARE and locked == (credit < FARE)
}
query is_locked() -> Bool = locked
"#;

const TURNSTILE_PY: &str = "
class Locked(Exception): pass
class System:
    def __init__(self): self.credit = 0
    def coin(self, cents):
        if self.credit + cents > 200: return False
        self.credit += cents
        return True
    def push(self):
        if self.credit < 50: raise Locked()
        self.credit -= 50
    def is_locked(self): return self.credit < 50
";

#[test]
fn a_turnstile_that_admits_people_while_locked_fails() {
    let ran = test(TURNSTILE, &edited(TURNSTILE_PY, "raise Locked()", "return")).exits(1);
    assert_eq!(ran.with_status("failed"), ["PASS"]);
}

#[test]
fn a_refusal_shows_the_variable_that_it_rests_on() {
    let model = edited(TURNSTILE, "query is_locked() -> Bool = locked", "");
    test(&model, TURNSTILE_PY).exits(0);
    test(&model, &edited(TURNSTILE_PY, "self.credit -= 50", "pass")).exits(1);
}

#[test]
fn a_turnstile_whose_effects_nothing_shows_does_not_pass() {
    let model = edited(TURNSTILE, "query is_locked() -> Bool = locked", "");
    let model = edited(&model, "fails Locked when locked", "requires not locked");
    assert!(test(&model, TURNSTILE_PY).exits(3).with_status("passed").is_empty());
}
