use serde_json::json;

use crate::simulate::GREENHOUSE;
use crate::support::*;

const TANK: &str = "MACHINE Tank
SETS PIPE
CONSTANTS most PROPERTIES most : NATURAL1
VARIABLES level, open
INVARIANT open <: PIPE & /*@REQ: ROOM @*/ level : 0..most
INITIALISATION level := 0 || open := {}
OPERATIONS
    fill(litres) = PRE litres : NATURAL1 THEN level := level + litres END;
    state(pipe) = PRE pipe : PIPE - open THEN open := open \\/ {pipe} END;
    r <-- share = r := 12 / (level - 7)
END";

fn scheduler() -> Folder {
    let files = ["Scheduler.mch", "scheduler.py", "reqwright.toml"].map(|it| (it, example(it)));
    Folder::with(&files.each_ref().map(|(name, text)| (*name, text.as_str())))
}

fn tank(script: &str) -> Ran {
    Folder::with(&[("m.mch", TANK)]).feed("animate m.mch --json", script)
}

#[test]
fn steps_are_listed_taken_and_undone() {
    let script = "steps create\n2\n# a comment\n\nadmit(p2)\ncreate(p1)\nback\n";
    let ran = scheduler().feed("animate . --json", script).exits(0);
    let listed = &ran.json["commands"][1]["choices"];
    assert_eq!(listed.as_array().unwrap().len(), 6);
    assert_eq!((&listed[1]["number"], &listed[1]["call"]), (&json!(2), &json!("create(p2)")));
    assert_eq!(
        (&listed[1]["answer"], &listed[1]["requirements"]),
        (&json!("OK"), &json!(["REQ4"]))
    );
    assert_eq!(calls(&ran.json), ["create(p2)", "admit(p2)"]);
    assert_eq!(ran.json["state"], json!(["state = {(p2 |-> Running)}"]));
}

#[test]
fn a_call_with_several_outcomes_waits_for_a_number() {
    let script = "create(p1)\ncreate(p2)\ncreate(p3)\nadmit(p1)\nadmit(p2)\nadmit(p3)\nswap\n2
                  eval having(Running)\neval idle";
    let ran = scheduler().feed("animate .", script).exits(0);
    assert!(ran.out.contains("2. swap() [REQ14], then state = {(p1 |-> Waiting)"), "{}", ran.out);
    assert!(ran.out.ends_with("> eval having(Running)\n{p3}\n> eval idle\nFALSE\n"), "{}", ran.out);
    let ran = scheduler().feed("animate .", &script.replace("swap\n2", "swap")).exits(2);
    assert!(ran.err.contains("line 8: the call before has several ways"), "{}", ran.err);
}

#[test]
fn long_lists_are_cut_and_samples_are_admitted() {
    let ran = Folder::with(&[("m.mch", TANK)]).feed("animate m.mch", "steps").exits(0);
    assert!(ran.out.contains("note: these are a sample"), "{}", ran.out);
    let wide = "MACHINE m OPERATIONS set(n) = PRE n : 1..30 THEN skip END END";
    let ran = Folder::with(&[("m.mch", wide)]).feed("animate m.mch", "steps\n30").exits(0);
    assert!(ran.out.contains("6. set(6)\n       … and 24 more: `steps set`"), "{}", ran.out);
    assert!(ran.out.ends_with("step 1: set(30)\n") && !ran.out.contains("sample"), "{}", ran.out);
}

#[test]
fn typed_values_reach_beyond_the_sample() {
    let ran = tank("given most = 987 * 1000\nfill(most - 4321)\nstate(PIPE2)\neval open - {PIPE1}");
    let ran = ran.exits(0);
    assert_eq!(ran.json["state"], json!(["most = 987000", "level = 982679", "open = {PIPE2}"]));
    assert_eq!(ran.json["commands"][4]["value"], json!(["PIPE2"]));
}

#[test]
fn faults_are_reported_at_the_step_that_meets_them() {
    let ran = tank("given most = 9\nfill(10)\nback\nfill(7)").exits(1);
    let found = |at: usize| &ran.json["commands"][at]["findings"][0];
    assert_eq!(
        (&found(2)["kind"], &found(2)["requirements"]),
        (&json!("invariant"), &json!(["ROOM"]))
    );
    assert_eq!((&found(4)["kind"], &found(4)["line"]), (&json!("undefined"), &json!(10)));
}

#[test]
fn a_failed_command_ends_a_script_and_points_into_what_was_typed() {
    let cases = [
        ("eval 1 + levl", "1 | 1 + levl\n  |     ^^^^"),
        ("eval 2 + 1 / level", "1 | 2 + 1 / level\n  |     ^^^^^^^^^"),
        ("fill(TRUE)", "1 | fill(TRUE)\n  |      ^^^^"),
        ("fill(0)", "`fill(0)` cannot happen here"),
        ("fill", "`fill` takes 1 argument"),
        ("fil(1)", "did you mean `fill`?"),
        ("state(PIPE4)", "unknown name `PIPE4`"),
        ("given most = 0", "no initial state with `most = 0`"),
        ("back", "the path has 0 steps"),
        ("0", "there is no step 0"),
        ("random lots", "`random` takes a whole number"),
    ];
    for (command, expected) in cases {
        let folder = Folder::with(&[("m.mch", TANK)]);
        let ran = folder.feed("animate m.mch", &format!("state\n{command}\nsave s.json")).exits(2);
        assert!(ran.err.contains("error: line 2: ") && ran.err.contains(expected), "{}", ran.err);
        assert!(!folder.path("s.json").exists());
    }
}

#[test]
fn the_seed_decides_a_random_run() {
    let run = |seed| scheduler().feed(&format!("animate . --json --seed {seed}"), "random 30").json;
    assert_eq!(calls(&run(1)).len(), 30);
    assert_eq!(run(1), run(1));
    assert_ne!(calls(&run(1)), calls(&run(2)));
}

#[test]
fn a_saved_path_joins_a_suite_and_runs() {
    let folder = scheduler();
    let generated = folder.json("generate . --out s.json").exits(0);
    folder.feed("animate .", "create(p4)\nadmit(p4)\nsave s.json\nswap\nsave s.json").exits(0);
    let ran = folder.json("test . --suite s.json --max-calls 3000").exits(0);
    let kept = texts(generated.list("tests"), "id");
    assert!(texts(ran.list("tests"), "id").starts_with(&[&kept[..], &["S1", "S2"]].concat()));
    let saved = &ran.list("tests")[kept.len() + 1];
    let actions: Vec<_> = calls(saved).into_iter().filter(|call| *call != "status()").collect();
    assert_eq!(actions, ["create(p4)", "admit(p4)", "swap()"]);
    assert_eq!(saved["outcome"], "passed");
}

#[test]
fn saving_leaves_other_files_alone() {
    let folder = scheduler();
    folder.write("m.mch", TANK);
    folder.feed("animate m.mch", "save tank.json").exits(0);
    for (file, expected) in [("scheduler.py", "is not a suite"), ("tank.json", "a suite of `Tank`")]
    {
        let before = std::fs::read(folder.path(file)).unwrap();
        let ran = folder.feed("animate .", &format!("save {file}")).exits(2);
        assert!(ran.err.contains(expected), "{}", ran.err);
        assert_eq!(std::fs::read(folder.path(file)).unwrap(), before);
    }
}

const CYCLE: &str = "given budget = 1_234_567
start()
sensor(South).read() -> Failed
sensor(South).read() -> Failed
sensor(North).read() -> Level(10 + 7)
valve(North).open()
";

fn greenhouse() -> Folder {
    Folder::with(&[("m.req", GREENHOUSE)])
}

#[test]
fn a_scenario_is_played_from_both_sides() {
    let script = format!("{CYCLE}state\neval (budget - used, Level(used))\nreturn\nminute()");
    let ran = greenhouse().feed("animate m.req", &script).exits(1);
    assert!(ran.out.contains("step 4: sensor(North).read() ← Level(17)\n"), "{}", ran.out);
    assert!(ran.out.contains("step 3: sensor(South).read() ← Failed [RETRY]"), "{}", ran.out);
    assert!(ran.out.contains("\n(1234566, Level(1))\n"), "{}", ran.out);
    assert!(ran.out.contains("waiting in Cycle, line 38"), "{}", ran.out);
    assert!(ran.out.ends_with("did not come before `minute()` [ALERT]\n"), "{}", ran.out);
}

#[test]
fn errors_in_a_step_point_into_it() {
    let cases = [
        ("sensor(Nort).read()", "1 | sensor(Nort).read()\n  |        ^^^^"),
        ("sensor(North).reed()", "did you mean `read`?"),
        ("eval [1, 2][used + 2]", "1 | [1, 2][used + 2]\n  | ^^^^^^^^^^^^^^^^"),
        ("given budget = 0.5", "for `budget`"),
        ("save s.json", "a call is still open"),
    ];
    for (command, expected) in cases {
        let ran = greenhouse().feed("animate m.req", &format!("start()\n{command}")).exits(2);
        assert!(ran.err.contains(expected), "{}", ran.err);
    }
}

#[test]
fn a_path_with_actors_is_saved_without_its_returns() {
    let folder = greenhouse();
    let script = format!("{CYCLE}operator.alert(South)\nreturn\nminute\nreturn\nsave s.json");
    folder.feed("animate m.req", &script).exits(0);
    let target = format!("exec:'{}' simulate m.req", env!("CARGO_BIN_EXE_reqwright"));
    let mut command = folder.command("test m.req --json --suite s.json --max-calls 2000 --against");
    let ran = Ran::from(command.arg(target).output().unwrap()).exits(0);
    let saved = &ran.list("tests")[0];
    assert_eq!((&saved["id"], &saved["outcome"]), (&json!("S1"), &json!("passed")));
    assert_eq!(saved["given"], json!(["budget = 1234567"]));
}
