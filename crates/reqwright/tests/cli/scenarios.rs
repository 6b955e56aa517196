//! What each construct of a scenario accepts and rejects, judged on streams of events.

use crate::support::*;

const PREAMBLE: &str = "
actor io {
    signal a()
    signal b()
    signal c()
    signal d()
    signal put(n: Int)
    request ask() -> 0..9 fails Down
}
operation go()
operation stop()
operation add(n: 0..9)
event beat()
";

/// The kinds of violation in a stream such as `go put:1 ask=3 tick:2`, where `:` gives the argument
/// and `=` the result.
#[track_caller]
fn violations(model: &str, stream: &str) -> Vec<String> {
    let line = |word: &str| {
        let (call, result) = word.split_once('=').unwrap_or((word, ""));
        let (name, argument) = call.split_once(':').unwrap_or((call, ""));
        let mut event = serde_json::json!({ "event": name });
        let parameter = if name == "tick" { "duration" } else { "n" };
        for (field, text) in [(parameter, argument), ("result", result)] {
            if !text.is_empty() {
                event[field] = serde_json::from_str(text).unwrap_or(text.into());
            }
        }
        format!("{event}\n")
    };
    let log: String = stream.split_whitespace().map(line).collect();
    let folder = Folder::with(&[("m.req", &format!("{PREAMBLE}\n{model}")), ("log.jsonl", &log)]);
    let ran = folder.json("judge m.req log.jsonl");
    assert!(ran.code < 2 || ran.list("unjudged").len() == 1, "{stream}: {}\n{}", ran.out, ran.err);
    assert_eq!(ran.json["ignored"], 0, "{stream}");
    texts(ran.list("violations"), "kind").into_iter().map(str::to_owned).collect()
}

#[track_caller]
fn judge_model(model: &str, accepted: &[&str], rejected: &[(&str, &str)]) {
    for stream in accepted {
        assert_eq!(violations(model, stream), [""; 0], "{stream}");
    }
    for (stream, kind) in rejected {
        assert_eq!(violations(model, stream).first().map(String::as_str), Some(*kind), "{stream}");
    }
}

/// For a scenario that starts with `go()`.
#[track_caller]
fn judge(body: &str, accepted: &[&str], rejected: &[(&str, &str)]) {
    judge_model(&format!("scenario S {{\ngo()\n{body}\n}}"), accepted, rejected);
}

#[test]
fn steps_are_due_in_order_before_the_call_returns() {
    judge(
        "io.a(); io.b(); beat(); io.c()",
        &["go a b beat c", "go a b beat c go a b", "beat go a b"],
        &[
            ("go b a", "unexpected"),
            ("go a beat", "missing"),
            ("go a b c", "unexpected"),
            ("a", "unexpected"),
            ("go a b go", "precondition"),
            ("go a b beat c beat c", "unexpected"),
        ],
    );
}

#[test]
fn alternatives_are_told_apart_by_what_comes_later() {
    judge(
        "either { io.a(); io.b() } or { io.a(); io.c() }; optional { io.d() }",
        &["go a b", "go a c d"],
        &[("go a", "missing"), ("go a b c", "unexpected"), ("go a b beat d", "unexpected")],
    );
}

#[test]
fn a_repeat_keeps_to_its_bounds() {
    judge(
        "repeat 1..2 { io.a() }; repeat 2 { io.b() }; repeat { io.c() }",
        &["go a b b", "go a a b b c c c"],
        &[("go b b", "unexpected"), ("go a a a", "unexpected"), ("go a b", "missing")],
    );
}

#[test]
fn a_loop_that_may_do_nothing_still_ends() {
    judge("repeat { optional { io.a() } }; io.b()", &["go b", "go a a b"], &[("go a", "missing")]);
}

#[test]
fn answers_and_errors_select_the_way_on() {
    judge(
        "either { io.ask() -> let n where n > 4; io.put(n) } or { io.ask() -> 0..4 } or { io.ask() fails Down; io.a() }",
        &["go ask=7 put:7", "go ask=2", "go ask=Down a"],
        &[
            ("go ask=7 put:6", "unexpected"),
            ("go ask=2 put:2", "unexpected"),
            ("go ask=Down", "missing"),
        ],
    );
}

#[test]
fn a_request_in_a_condition_is_made_each_time() {
    judge(
        "while io.ask() > 0 { io.a() }",
        &["go ask=0", "go ask=1 a ask=2 a ask=0"],
        &[("go ask=1 a", "missing")],
    );
}

#[test]
fn bodies_in_any_order_do_not_overlap() {
    judge(
        "for n in 1..3 in any order { io.put(n); io.put(-n) }",
        &["go put:2 put:-2 put:3 put:-3 put:1 put:-1"],
        &[
            ("go put:1 put:2", "unexpected"),
            ("go put:1 put:-1 put:1", "unexpected"),
            ("go put:1 put:-1 put:2 put:-2", "missing"),
        ],
    );
}

#[test]
fn many_bodies_with_nothing_to_do_cost_nothing() {
    judge(
        "var skipped = 0
         for n in 1..200 in any order { if n mod 50 == 0 { io.put(n) } else { skipped += 1 } }
         for n in 1..200 in any order { optional { io.put(-n) } }
         io.put(skipped)",
        &["go put:100 put:50 put:200 put:150 put:-7 put:-3 put:196"],
        &[("go put:100 put:50 put:200 put:196", "unexpected")],
    );
}

#[test]
fn a_body_that_could_have_had_nothing_to_do_is_excused() {
    judge(
        "var is_on = false
         for n in 1..2 in any order { if n == 1 { io.a(); is_on = true } else if is_on { io.b() } }",
        &["go a", "go a b"],
        &[("go b", "unexpected"), ("go", "missing")],
    );
}

#[test]
fn interleaved_bodies_overlap_and_share_events() {
    judge(
        "for n in 1..2 interleaved { io.put(n); beat(); io.put(-n) }; io.a()",
        &["go put:2 put:1 beat put:-1 put:-2 a", "go put:2 beat put:-2 put:1 beat put:-1 a"],
        &[("go put:2 beat put:-2", "missing"), ("go put:2 put:1 beat put:-1 a", "unexpected")],
    );
}

#[test]
fn parallel_parts_each_take_their_own_calls() {
    judge(
        "parallel { add(let x); io.put(x) } and { add(let y); io.put(-y) }; io.a()",
        &["go add:1 put:-1 add:2 put:2 a", "go add:1 put:1 add:2 put:-2 a"],
        &[("go add:1 put:1 a", "unexpected"), ("go add:1 put:1 add:2 put:2", "unexpected")],
    );
}

#[test]
fn an_interruption_breaks_off_the_body_and_its_episodes() {
    judge_model(
        "scenario Pulse { beat(); io.a() }
         scenario S { go(); { repeat 2 { Pulse() }; io.b() } until stop() { io.c() }; io.d() }",
        &["go beat a beat a b d", "go stop c d", "go beat a stop c d beat"],
        &[
            ("go stop d", "unexpected"),
            ("go stop c d beat a", "unexpected"),
            ("go beat a beat a b d stop", "precondition"),
        ],
    );
}

#[test]
fn never_forbids_a_step_until_another() {
    judge_model(
        "actor door { signal open() { } }
         scenario Shut { never door.open() until add(1) }",
        &["add:1 open open"],
        &[("open", "violation"), ("go open", "violation"), ("add:2", "precondition")],
    );
    judge(
        "parallel { never io.put(2) until io.a() } and { repeat { io.put(_) }; io.a(); repeat { io.put(_) } }",
        &["go put:1 a put:2"],
        &[("go put:2 a", "violation")],
    );
}

#[test]
fn what_is_owed_may_come_until_its_deadline() {
    judge(
        "eventually io.a() before beat(); io.b()",
        &["go a b beat", "go b a beat", "go b add:1 a beat"],
        &[("go b beat", "missing"), ("go b a a", "unexpected"), ("go b go b a beat", "missing")],
    );
}

#[test]
fn what_is_owed_after_a_choice_may_be_the_next_step() {
    judge(
        "optional { io.b() }; eventually io.a() before beat()",
        &["go a beat", "go b a beat"],
        &[("go beat", "missing")],
    );
}

#[test]
fn a_deadline_in_time_falls_when_the_clock_reaches_it() {
    judge(
        "io.a() within 2s; io.b()",
        &["go a b", "go tick:1 a b", "go tick:1 tick:1 a b"],
        &[("go tick:2 tick:1", "missing"), ("go tick:3", "missing"), ("go tick:1 a", "missing")],
    );
}

#[test]
fn a_check_is_reported_and_the_scenario_goes_on() {
    let body = "var sent = 0; repeat { io.put(let n); sent += n; check sent <= 5 }; io.a()";
    judge(body, &["go put:2 put:3 a"], &[]);
    let model = format!("scenario S {{ go(); {body} }}");
    assert_eq!(violations(&model, "go put:6 put:-6 a"), ["violation"]);
}

#[test]
fn two_scenarios_tell_two_outcomes_or_add_to_each_other() {
    judge_model(
        "scenario Good { go(); io.ask() -> 1; io.a() }
         scenario Bad { go(); io.ask() -> 0; io.b() }
         scenario Logged { go(); io.c() }",
        &["go ask=1 a c", "go c ask=0 b go ask=1 c a"],
        &[("go ask=1 b", "unexpected"), ("go ask=1 a", "missing")],
    );
}

#[test]
fn the_first_step_gives_a_scenario_its_parameters() {
    judge_model(
        "scenario Echo(n: 0..9) { add(n); io.put(n * 2) }",
        &["add:2 put:4 add:3 put:6"],
        &[("add:2 put:6", "unexpected")],
    );
}

#[test]
fn an_operation_may_call_actors_for_its_result() {
    judge_model(
        "operation twice() -> Int { let n = io.ask(); if n == 0 { io.a() }; return 2 * n }",
        &["twice=6 ask=3 twice=0 ask=0 a"],
        &[("twice=5 ask=3", "result"), ("twice=0 ask=0", "missing"), ("ask=1", "unexpected")],
    );
}

#[test]
fn a_missing_step_is_one_violation() {
    let model = "scenario S { go(); io.a(); beat(); io.b(); beat(); io.c() }";
    assert_eq!(violations(model, "go beat b go a beat b beat c"), ["missing"]);
}

/// Part `x` is `a` and `b`, and part `y` is `c` and `d`. Each may wait for beats in between.
#[test]
fn each_of_allens_relations_accepts_its_own_arrangement() {
    let arrangements = [
        ("before", "after", "go a beat b c beat d"),
        ("meets", "met_by", "go a beat c b beat d"),
        ("overlaps", "overlapped_by", "go a beat c beat b beat d"),
        ("starts", "started_by", "go c a beat b beat d"),
        ("during", "contains", "go c beat a beat b beat d"),
        ("finishes", "finished_by", "go c beat a beat d b"),
        ("equals", "equals", "go a c beat b d"),
    ];
    let model = |relation: &str| {
        format!(
            "scenario S {{
                go()
                {{
                    parallel {{ repeat {{ beat() }} }} and {{
                        parallel x {{ io.a(); repeat {{ beat() }}; io.b() }}
                        and y {{ io.c(); repeat {{ beat() }}; io.d() }} where {relation}
                    }}
                }} until stop()
            }}"
        )
    };
    // Within one tick the steps still have an order, which another relation may ask for.
    let also = [
        ("meets", "before"),
        ("overlaps", "meets"),
        ("during", "starts"),
        ("overlaps", "equals"),
        ("starts", "equals"),
    ];
    for (relation, converse, _) in arrangements {
        for (other, _, stream) in arrangements {
            let is_right = other == relation || also.contains(&(relation, other));
            for stated in [format!("x {relation} y"), format!("y {converse} x")] {
                let found = violations(&model(&stated), stream);
                assert_eq!(found.is_empty(), is_right, "`{stated}` on `{stream}`: {found:?}");
            }
        }
    }
}
