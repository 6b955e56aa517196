//! `generate`, and suites that run later.

use crate::support::*;

fn scheduler() -> Folder {
    Folder::with(
        &["Scheduler.mch", "scheduler.py", "reqwright.toml"]
            .map(|name| (name, example(name)))
            .each_ref()
            .map(|(name, text)| (*name, text.as_str())),
    )
}

#[test]
fn the_schedulers_suite_is_short_and_each_test_has_one_body() {
    let folder = scheduler();
    for cover in ["", "--cover all-requirements", "--cover decision", "--cover operation"] {
        let ran = folder.json(&format!("generate . {cover}")).exits(0);
        assert!(ran.list("objectives").iter().all(|objective| objective["status"] == "covered"));
        let phases: Vec<_> = ran
            .list("tests")
            .iter()
            .map(|test| texts(test["steps"].as_array().unwrap(), "phase"))
            .collect();
        assert!(phases.len() <= 17 && phases.concat().len() <= 120, "{cover}");
        assert!(
            phases.iter().all(|test| test.iter().filter(|phase| **phase == "body").count() == 1)
        );
    }
}

const DOOR: &str = "MACHINE Door VARIABLES open, broken INVARIANT open : BOOL & broken : BOOL INITIALISATION open, broken := FALSE, FALSE
OPERATIONS
  push = IF broken = TRUE & broken = FALSE THEN /*@REQ: NEVER @*/ skip ELSE /*@REQ: PUSH @*/ open := TRUE END;
  pull = open := FALSE;
  kick = /*@REQ: KICK @*/ broken := TRUE;
  a, b <-- look = a, b := open, broken
END";

#[test]
fn a_postamble_leads_back_or_the_test_says_that_it_resets() {
    let ran = Folder::with(&[("m.mch", DOOR)]).json("generate m.mch --cover requirements").exits(0);
    let [kick, push] = ran.list("tests") else { panic!("{}", ran.out) };
    assert_eq!(
        (calls(push), &push["ends_with_reset"]),
        (vec!["push()", "look()", "pull()"], &false.into())
    );
    assert_eq!((calls(kick), &kick["ends_with_reset"]), (vec!["kick()", "look()"], &true.into()));
    assert_eq!(texts(ran.list("objectives"), "status"), ["covered", "infeasible", "covered"]);
}

#[test]
fn a_cut_or_sampled_search_leaves_an_objective_unknown() {
    let far = "MACHINE M VARIABLES n INVARIANT n : NATURAL INITIALISATION n := 0 OPERATIONS up = IF n = 999 THEN n := 0 ELSE n := n + 1 END END";
    let rare = "MACHINE M OPERATIONS r <-- f(x) = PRE x : NAT THEN IF x * x = 1524157877488187881 THEN r := 1 ELSE r := 0 END END END";
    for (machine, flags) in [(far, "--max-states 50"), (rare, "")] {
        let ran = Folder::with(&[("m.mch", machine)])
            .json(&format!("generate m.mch --cover decision {flags}"))
            .exits(3);
        assert_eq!(texts(ran.list("objectives"), "status"), ["unknown", "covered"]);
    }
}

#[test]
fn a_stored_suite_runs_later_and_must_still_fit_the_model() {
    let folder = scheduler();
    folder.run("generate . --cover requirements --out kept").exits(0);
    let ran = folder.json("test . --suite kept --max-calls 500").exits(0);
    assert_eq!(ran.list("tests").iter().filter(|test| test["in_suite"] == true).count(), 16);

    folder.write(
        "Scheduler.mch",
        edited(&example("Scheduler.mch"), "outcome := MemoryFull", "outcome := BusyProcess"),
    );
    assert!(
        folder.run("test . --suite kept").exits(2).err.contains("test `T2` does not fit the model")
    );
    folder.write("later.json", r#"{"format": 2}"#);
    assert!(folder.run("test . --suite later.json").exits(2).err.contains("format 2"));
}

/// What users have stored must open in every later release, so these files never change.
#[test]
fn what_format_1_stored_still_opens() {
    let stored = repository().join("crates/reqwright/tests/stored/format-1");
    let folder = Folder::with(&[]);
    let mut command = folder.command("test --json --max-calls 100 --suite");
    let ran =
        Ran::from(command.arg(stored.join("suite.json")).arg(&stored).output().unwrap()).exits(0);
    assert_eq!(ran.with_status("passed"), ["POP", "PUSH"]);
    let text = std::fs::read_to_string(stored.join("results.json")).unwrap();
    let results: reqwright::report::RunResults = serde_json::from_str(&text).unwrap();
    assert_eq!((results.requirements.len(), results.failures.len()), (2, 1));
}

#[test]
fn what_format_1_stored_of_scenarios_still_opens() {
    let stored = repository().join("crates/reqwright/tests/stored/format-1/alarm");
    let folder = Folder::with(&[]);
    let mut command = folder.command("test --json --max-calls 100 --suite");
    let ran =
        Ran::from(command.arg(stored.join("suite.json")).arg(&stored).output().unwrap()).exits(0);
    assert_eq!(ran.with_status("passed"), ["SOUND"]);
    let text = std::fs::read_to_string(stored.join("results.json")).unwrap();
    let results: reqwright::report::RunResults = serde_json::from_str(&text).unwrap();
    assert_eq!((results.goals.len(), results.scenarios.len()), (1, 1));
    assert_eq!(results.failures[0].goals, ["Safety"]);
}
