//! The main job on the example, correct and with a fault in each branch.

use crate::support::*;

#[test]
fn all_twenty_requirements_pass_and_the_report_is_written() {
    let folder = Folder::with(&[]);
    let example = repository().join("examples/scheduler");
    let ran =
        Ran::from(folder.command("test --json --out evidence").arg(example).output().unwrap())
            .exits(0);
    assert_eq!(ran.with_status("passed").len(), 20);
    assert!(ran.list("requirements").iter().all(|it| it["tests"] != serde_json::json!([])));
    assert_eq!(ran.json["exploration"]["states"], 22_846);
    let stored = std::fs::read_to_string(folder.path("evidence/results.json")).unwrap();
    assert_eq!(stored, ran.out);
    assert_eq!(ran.json["format"], 1);
    let page = std::fs::read_to_string(folder.path("evidence/report.html")).unwrap();
    assert!(page.contains("status lists the processes in each of the five states."));
}

#[test]
fn equal_seeds_give_equal_results_at_any_number_of_threads() {
    let faulty = edited(&example("scheduler.py"), "        self._terminated.discard(pid)\n", "");
    let [one, two] =
        [1, 2].map(|threads| test_scheduler(&faulty, &format!("--seed 7 --threads {threads}")));
    assert_eq!(one.out, two.out);
}

#[test]
fn any_choice_of_the_next_process_passes() {
    let choices = [
        "min(self._queue)",
        "max(self._queue)",
        "self._queue[-1]",
        "__import__('random').choice(self._queue)",
    ];
    for choice in choices {
        let swap = format!(
            "        running = self._having(State.RUNNING)
        if running and self._queue:
            chosen = {choice}
            self._queue.remove(chosen)
            self._queue.appendleft(chosen)
        for pid in running:\n"
        );
        let python = edited(
            &example("scheduler.py"),
            "        for pid in self._having(State.RUNNING):\n",
            &swap,
        );
        assert_eq!(
            test_scheduler(&python, "").exits(0).with_status("passed").len(),
            20,
            "{choice}"
        );
    }
}

/// Each fault must fail just these requirements, and first show after just these operations.
#[track_caller]
fn assert_found(old: &str, new: &str, failed: &[&str], operations: &str) {
    let ran =
        test_scheduler(&edited(&example("scheduler.py"), old, new), "--max-calls 4000").exits(1);
    assert_eq!(ran.with_status("failed"), failed, "{}", ran.json["failures"]);
    let shortest = ran
        .list("failures")
        .iter()
        .map(|failure| texts(failure["steps"].as_array().unwrap(), "operation"))
        .min_by_key(Vec::len);
    assert_eq!(shortest.unwrap().join(" "), operations);
}

macro_rules! seeded {
    ($($name:ident: $old:expr => $new:expr, $failed:expr, $operations:expr;)*) => {
        $(#[test] fn $name() { assert_found($old, $new, &$failed, $operations) })*
    };
}

const SIX_CREATED: &str = "create create create create create create create";
const DELETE_BUSY: &str =
    "(State.READY, State.RUNNING):\n            raise BusyProcess(f\"cannot delete";
const ADMIT_BUSY: &str =
    "(State.READY, State.RUNNING):\n            raise BusyProcess(f\"cannot admit";
const ADMIT: &str = "        self._enqueue(pid)\n        self._dispatch()\n\n    def swap";
const SWAP: &str = "            self._states[pid] = State.WAITING\n";
const INTERRUPT: &str = "        self._enqueue(pid)\n        self._dispatch()\n\n    def status";

seeded! {
    starts_with_a_process: "dict[str, State] = {}" => "dict[str, State] = {'p6': State.WAITING}", ["REQ3"], "status";
    create_leaves_a_wrong_state: "] = State.CREATED" => "] = State.WAITING", ["REQ4"], "create status";
    create_does_nothing: "self._states[pid] = State.CREATED" => "pass", ["REQ4"], "create status";
    create_forgets_a_reused_id: "self._terminated.discard(pid)" => "pass", ["REQ4"], "create delete create status";
    create_is_full_too_soon: "CAPACITY = 6" => "CAPACITY = 5", ["REQ4"], "create create create create create create";
    create_is_never_full: "raise MemoryFull" => "pass", ["REQ5"], SIX_CREATED;
    create_accepts_a_duplicate: "raise AlreadyExists(pid)" => "return", ["REQ6"], "create create";
    a_refused_create_has_an_effect: "raise AlreadyExists(pid)" => "self._states[pid] = State.CREATED; raise AlreadyExists(pid)",
        ["REQ6"], "create admit create status";
    delete_keeps_the_process: "del self._states[pid]" => "pass", ["REQ7"], "create delete status";
    delete_forgets_the_process: "self._terminated.add(pid)" => "pass", ["REQ7"], "create delete status";
    delete_accepts_a_stranger: "raise UnknownProcess(f\"cannot delete {pid}\")" => "return", ["REQ8"], "delete";
    delete_takes_a_ready_process: DELETE_BUSY => "(State.RUNNING,):\n            raise BusyProcess(f\"",
        ["REQ9"], "create create admit admit delete";
    admit_ignores_a_waiting_process: ADMIT => &format!("        if self._states[pid] is State.WAITING: return\n{ADMIT}"),
        ["REQ10"], "create admit swap admit status";
    admit_ignores_a_created_process: ADMIT => &format!("        if self._states[pid] is State.CREATED: return\n{ADMIT}"),
        ["REQ11"], "create admit status";
    admit_leaves_the_processor_idle: ADMIT => &ADMIT.replace("self._dispatch()", "pass"), ["REQ2", "REQ11"], "create admit status";
    admit_crashes_on_a_stranger: "raise UnknownProcess(f\"cannot admit {pid}\")" => "pass", ["REQ12"], "admit";
    admit_takes_a_running_process: ADMIT_BUSY => "(State.READY,):\n            raise BusyProcess(f\"", ["REQ13"], "create admit admit";
    swap_keeps_the_process_ready: SWAP => &format!("{SWAP}            if self._queue: self._enqueue(pid)\n"),
        ["REQ14"], "create create admit admit swap status";
    swap_never_goes_idle: SWAP => "            if self._queue: self._states[pid] = State.WAITING\n", ["REQ15"], "create admit swap status";
    an_idle_swap_wakes_a_process: "    def swap(self) -> None:\n" => "    def swap(self) -> None:
        if not self._having(State.RUNNING):
            for pid in self._having(State.WAITING): self._enqueue(pid)
            return self._dispatch()\n", ["REQ16"], "create admit swap swap status";
    interrupt_makes_the_process_wait: INTERRUPT => &INTERRUPT.replace("self._enqueue(pid)", "self._states[pid] = State.WAITING"),
        ["REQ17"], "create admit interrupt status";
    interrupt_does_nothing: INTERRUPT => "\n    def status", ["REQ17"], "create create admit admit interrupt status";
    interrupt_gives_a_wrong_error: "raise UnknownProcess(f\"cannot interrupt {pid}\")" => "raise NoActiveProcess", ["REQ18"], "interrupt";
    interrupt_takes_a_waiting_process: "is not State.RUNNING:" => "not in (State.RUNNING, State.WAITING):",
        ["REQ19"], "create admit swap interrupt";
    status_mixes_up_two_states: "running=self._having(State.RUNNING)" => "running=self._having(State.READY)", ["REQ20"], "create admit status";
    status_lists_a_process_twice: "ready=self._having(State.READY)" => "ready=self._having(State.READY) | self._having(State.RUNNING)",
        ["REQ20"], "create admit status";
    status_omits_waiting_processes: "waiting=self._having(State.WAITING)" => "waiting=set()", ["REQ20"], "create admit swap status";
    only_the_last_id_is_mishandled: "self._terminated.add(pid)" => "self._terminated.add(pid if pid != 'p6' else 'p5')",
        ["REQ7"], "create delete status";
}

#[test]
fn both_notations_give_the_same_counts_and_verdicts() {
    let correct = example("scheduler.py");
    let faults: [(&str, &str, &[&str]); 4] = [
        ("raise MemoryFull", "pass", &["REQ5"]),
        ("self._terminated.add(pid)", "pass", &["REQ7"]),
        ("raise NoActiveProcess(pid)", "return", &["REQ19"]),
        ("waiting=self._having(State.WAITING)", "waiting=set()", &["REQ20"]),
    ];
    let faulty = faults.map(|(old, new, failed)| (edited(&correct, old, new), failed));
    for (python, failed) in [(correct, &[][..])].into_iter().chain(faulty) {
        let [b, req] = ["Scheduler.mch", "scheduler.req"].map(|file| {
            let folder = Folder::with(&[(file, &example(file)), ("s.py", &python)]);
            let line = format!("test {file} --against python:s.py:Scheduler");
            let ran = folder.json(&line).exits(i32::from(!failed.is_empty()));
            assert_eq!(ran.with_status("failed"), failed, "{file}");
            let counts =
                ["states", "transitions"].map(|it| ran.json["exploration"][it].as_u64().unwrap());
            let standings =
                ["id", "text", "status"].map(|it| texts(ran.list("requirements"), it).join("\n"));
            (counts, standings)
        });
        assert_eq!(b, req, "{failed:?}");
    }
}

#[test]
fn a_requirement_behind_a_fault_does_not_pass() {
    let python = edited(&example("scheduler.py"), "self._states[pid] = State.CREATED", "pass");
    let ran = test_scheduler(&python, "").exits(1);
    assert_eq!(ran.with_status("passed"), ["REQ3", "REQ8", "REQ12", "REQ16", "REQ18", "REQ20"]);
    assert_eq!(ran.standing("REQ14").0, "untested");
    assert!(ran.standing("REQ14").1.contains("F1"));
}

#[test]
fn two_faults_are_told_apart() {
    let python = edited(&example("scheduler.py"), "raise MemoryFull", "pass");
    let ran = test_scheduler(&edited(&python, "raise NoActiveProcess(pid)", "return"), "").exits(1);
    assert_eq!(ran.with_status("failed"), ["REQ5", "REQ19"]);
    assert_eq!(
        (ran.with_status("passed").len(), ran.with_status("partial")),
        (16, vec!["REQ1", "REQ2"])
    );
    let found_after: Vec<_> =
        ran.list("failures").iter().map(|it| it["found_after_calls"].as_u64().unwrap()).collect();
    assert!(
        found_after.len() == 2
            && found_after.is_sorted()
            && found_after[1] <= ran.json["calls"].as_u64().unwrap()
    );
}
