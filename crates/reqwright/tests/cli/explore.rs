//! `check` and `explore`.

use serde_json::json;

use crate::support::*;

const COUNTER: &str = "MACHINE M VARIABLES n INVARIANT n : 0..5 INITIALISATION n := 0
    OPERATIONS up(by) = PRE by : 1..2 & n < 6 THEN n := n + by END END";

#[test]
fn it_stops_at_the_nearest_finding_unless_told_to_go_on() {
    let first = explore(COUNTER, "").exits(1);
    assert_eq!(
        (texts(first.list("findings"), "kind"), &first.json["complete"]),
        (vec!["invariant"], &json!(false))
    );
    assert_eq!(calls(&first.list("findings")[0]), ["up(2)"; 3]);
    let all = explore(COUNTER, "--keep-going").exits(1);
    assert_eq!(texts(all.list("findings"), "kind"), ["invariant", "deadlock"]);
    assert_eq!(
        (&all.json["states"], &all.json["transitions"], &all.json["complete"]),
        (&json!(8), &json!(12), &json!(true))
    );
}

#[test]
fn a_limit_makes_it_incomplete_and_is_named() {
    let endless = "MACHINE M VARIABLES n INVARIANT n : NATURAL INITIALISATION n := 0 OPERATIONS up = n := n + 1 END";
    for flag in ["--max-states 100", "--max-memory 1", "--max-time 0.05"] {
        let ran = explore(endless, flag).exits(3);
        assert!(ran.list("limits")[0].as_str().unwrap().contains(flag.split(' ').next().unwrap()));
    }
}

#[test]
fn an_undefined_expression_is_located() {
    let ran = explore(&edited(COUNTER, "n := n + by", "\n n := 4 / (2 - by)"), "").exits(1);
    let finding = &ran.list("findings")[0];
    assert_eq!((&finding["kind"], &finding["line"]), (&json!("undefined"), &json!(3)));
    assert_eq!(
        finding["message"],
        "an expression is undefined in `up`: division by zero, for by = 2"
    );
}

#[test]
fn the_sizes_of_deferred_sets_are_stated_and_can_be_set() {
    let machine = "MACHINE M SETS S VARIABLES v INVARIANT v <: S INITIALISATION v := {} OPERATIONS put(x) = PRE x : S THEN v := v \\/ {x} END END";
    for (flags, size) in [("", 3), ("--prob-defaults", 2), ("--set-size S=5 --set-size 4", 5)] {
        let ran = explore(machine, flags).exits(0);
        assert_eq!(ran.json["states"], 1 << size);
        assert_eq!(
            ran.json["assumptions"],
            json!([format!("the deferred set `S` has {size} elements")])
        );
    }
    explore(machine, "--set-size T=2").exits(2);
}

#[test]
fn a_broken_model_is_unusable_for_every_command() {
    let folder = Folder::with(&[("log", "")]);
    let broken: [&[u8]; 5] = [
        b"",
        b"MACHINE",
        b"\xff\xfeM\0A\0",
        b"MACHINE M VARIABLES x INVARIANT x : y END",
        &[b'('; 100_000],
    ];
    for text in broken {
        folder.write("m.mch", text);
        for command in [
            "check m.mch",
            "explore m.mch",
            "generate m.mch",
            "test m.mch --against exec:true",
            "judge m.mch log",
        ] {
            assert!(folder.run(command).exits(2).err.contains("m.mch"));
            assert!(folder.json(command).exits(2).list("diagnostics")[0]["line"].is_number());
        }
    }
    assert!(folder.run("check missing.mch").exits(2).err.contains("cannot read `missing.mch`"));
}

#[test]
fn a_slip_in_the_settings_is_named() {
    let folder = Folder::with(&[
        ("m.mch", COUNTER),
        ("reqwright.toml", "model = \"m.mch\"\ntargt = \"exec:x\"\n"),
    ]);
    let ran = folder.run("check .").exits(2);
    assert!(ran.err.contains("`targt`") && ran.err.contains("line 2"), "{}", ran.err);
}

#[test]
fn check_lists_the_requirements_and_warns_of_hidden_variables() {
    let machine = edited(COUNTER, "n := n + by", "/*@REQ: UP @*/ /*? It counts. ?*/ n := n + by");
    let ran = Folder::with(&[("m.mch", &machine)]).json("check m.mch").exits(0);
    assert_eq!(ran.json["requirements"], json!([{"id": "UP", "text": "It counts."}]));
    assert_eq!(texts(ran.list("diagnostics"), "code"), ["hidden-variable"]);
}

#[test]
fn a_large_search_is_the_same_at_any_number_of_threads() {
    let machine = std::fs::read_to_string(repository().join("benchmarks/models/Pool.mch")).unwrap();
    let broken = edited(&machine, "card(running) <= 1 &", "card(running) <= 1 & card(ready) < 6 &");
    for (flags, code) in [("--keep-going", 1), ("", 1), ("--max-states 100000", 3)] {
        let [one, three] = [1, 3].map(|threads| {
            explore(&broken, &format!("--set-size 10 --threads {threads} {flags}")).exits(code)
        });
        assert_eq!(one.out, three.out);
        // With none running, each process waits or not; with one, each other may also be ready.
        assert_eq!(one.json["states"] == 1024 + 10 * 3_u64.pow(9), flags == "--keep-going");
    }
}
