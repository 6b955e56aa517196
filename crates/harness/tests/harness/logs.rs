use std::io::{self, BufRead, BufReader, Read};

use reqwright_harness::{LogEntry, LogReader};
use reqwright_model::CarrierId;

use crate::project::{Project, STACK, assert_has, documented, machine};

/// Each entry as its line number and a short text.
fn read(project: &Project, log: impl BufRead) -> Vec<String> {
    let model = &project.model;
    let show = |entry| match entry {
        LogEntry::Event { call, results, time } => {
            let results = model.show_results(call.operation, &results);
            let time = time.map(|time| format!(" at {time}")).unwrap_or_default();
            format!("{} -> {results}{time}", model.show_call(&call))
        }
        LogEntry::Undeclared(name) => format!("undeclared {name}"),
        LogEntry::Unreadable(why) => format!("unreadable: {why}"),
        LogEntry::Refused { why, .. } => format!("refused: {why}"),
        LogEntry::WrongResult { why, .. } => format!("wrong result: {why}"),
    };
    let lines = LogReader::new(log, model, &project.sizes, &project.config);
    lines.map(|line| format!("{} {}", line.line, show(line.entry))).collect()
}

/// Reads the lines as one log, and checks how each entry starts.
#[track_caller]
fn check(project: &Project, cases: &[(&str, &str)]) {
    let log: Vec<_> = cases.iter().map(|(line, _)| *line).collect();
    let entries = read(project, log.join("\n").as_bytes());
    assert_eq!(entries.len(), cases.len());
    for (at, (entry, (_, expected))) in entries.iter().zip(cases).enumerate() {
        assert_has(&format!("^{entry}$"), &format!("^{} {expected}", at + 1));
    }
}

#[test]
fn the_documented_log_is_read_however_it_was_saved() {
    let log = format!("\u{feff}{}", documented("targets.md", "json").replace('\n', "\r\n \r\n"));
    assert_eq!(
        read(&Project::new(STACK), log.as_bytes()),
        [
            "1 push(7) -> OK at 12.5",
            "3 pop() -> outcome = OK, item = 7 at 1714564800",
            "5 pop() -> outcome = Empty"
        ]
    );
}

#[test]
fn each_line_is_classed_and_the_rest_is_still_read() {
    let cases = [
        (r#"{"ITEM": 1, "ev\u0065nt": "Push", "result": null}"#, "push(1) -> $"),
        (r#"{"event": "pop", "result": {"item": 2}}"#, "pop() -> item = 2$"),
        (r#"{"event": "pop", "result": ["empty", null]}"#, "pop() -> outcome = Empty$"),
        (r#"{"event": "tick", "time": "soon"}"#, "undeclared tick"),
        (r#"{"event": "push", "item": "1"}"#, "refused: at `item`, expected an integer"),
        (r#"{"event": "size", "result": 1.0}"#, "wrong result: at `count`, expected an integer"),
        (r#"{"event": "pop", "result": {"error": 1}}"#, "wrong result: expected fields named"),
        (r#"{"event": "push"}"#, "unreadable: the event `push` has no field for its parameter"),
        (r#"{"event": "push", "item": 1, "item": 2}"#, "unreadable: the key `item` appears twice"),
        (r#"{"event": "pop", "result": {"item": 1, "item": 2}}"#, "unreadable: the key `item`"),
        (r#"{"event": "push", "Item": 1, "ITEM": 2}"#, "unreadable: the fields `Item`, `ITEM`"),
        (r#"{"event": "size", "result": 1, "count": 2}"#, "unreadable: the fields `result` and"),
        (r#"{"event": "size", "time": "noon"}"#, "unreadable: `time` is `\"noon\"`"),
        (r#"{"event": "size"}{"event": "size"}"#, "unreadable: the line is not valid JSON"),
        (r#"{"event": 3}"#, "unreadable: `event` is `3`, not a string"),
        (r#"{"name": "size"}"#, "unreadable: the line has no `event` field"),
        ("event,item", "unreadable: the line looks like CSV"),
        (r#"{"event": "push", "it"#, "unreadable: the line is cut off"),
        (r#"{"event": "size", "time": "1970-01-01T01:00:01.5+01:00"}"#, "size() ->  at 1.5$"),
    ];
    check(&Project::new(STACK), &cases);
}

#[test]
fn configured_and_clashing_names() {
    let project = Project::new(&machine(
        "result, n <-- wait(time) = PRE time : COLOUR THEN result := 1 || n := 1 END;
         on(event) = PRE event : INTEGER THEN skip END",
    ))
    .configured("operations.wait = { method = 'sleep', parameters.time = 'until' }");
    let cases = [
        (r#"{"event": "sleep", "until": "Red", "result": 2}"#, "wait(Red) -> result = 2$"),
        (r#"{"event": "wait", "until": "Red", "time": 4}"#, "wait(Red) ->  at 4$"),
        (r#"{"event": "on"}"#, "unreadable: the parameter `event` of `on` needs a field"),
    ];
    check(&project, &cases);
}

#[test]
fn names_take_the_members_of_a_deferred_set() {
    let project = Project::new(&machine("use(key, n) = PRE key : ID & n : INTEGER THEN skip END"));
    let cases = [
        (r#"{"event": "use", "key": "ID2", "n": 0}"#, "use(ID1, 0)"),
        (r#"{"event": "use", "key": "never judged"}"#, "unreadable"),
        (r#"{"event": "use", "key": 404, "n": 0}"#, "use(ID2, 0)"),
        (
            r#"{"event": "use", "key": "id2", "n": 0}"#,
            "unreadable: at `key`, `id2` is one name more than the 2 members of `ID`; raise `--set-size`",
        ),
        (r#"{"event": "use", "key": "ID2", "n": 0}"#, "use(ID1, 0)"),
    ];
    check(&project, &cases);
    let mut log =
        LogReader::new(cases[2].0.as_bytes(), &project.model, &project.sizes, &project.config);
    log.next();
    assert_eq!([0, 1].map(|index| log.member_name(CarrierId(2), index)), [Some("404"), None]);
}

#[test]
fn a_file_of_another_format_is_named_and_not_judged() {
    let project = Project::new(STACK);
    let event = r#"{"event": "size"}"#;
    let utf16 = |text: String| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    for (log, why) in [
        (format!("[\n{event},\n{event}\n]").into_bytes(), "one JSON array"),
        (utf16(format!("\u{feff}{event}\n{event}")), "UTF-16"),
        (utf16(format!("{event}\n{event}")), "UTF-16"),
        (format!("{event}\r{event}").into_bytes(), "bare CR"),
    ] {
        let entries = read(&project, log.as_slice());
        assert_eq!(entries.len(), 1);
        assert_has(&entries[0], why);
    }
}

#[test]
fn a_long_or_binary_line_spoils_only_itself() {
    let log = io::repeat(b'x').take(40 << 20).chain(&b"\n\xff\n{\"event\": \"size\"}"[..]);
    assert_eq!(
        read(&Project::new(STACK), BufReader::new(log)),
        [
            "1 unreadable: the line is longer than 16 MiB",
            "2 unreadable: the line is not UTF-8; write the log as UTF-8",
            "3 size() -> "
        ]
    );
}

#[test]
fn a_read_error_does_not_look_like_the_end() {
    struct Failing;
    impl Read for Failing {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            Err(io::Error::other("disk gone"))
        }
    }
    let project = Project::new(STACK);
    let input = BufReader::new(b"{\"event\": \"size\"}\n".chain(Failing));
    let mut log = LogReader::new(input, &project.model, &project.sizes, &project.config);
    let lines: Vec<_> = log.by_ref().collect();
    let why = "cannot read the log from here on: disk gone";
    assert_eq!((lines.len(), &lines[1].entry), (2, &LogEntry::Unreadable(why.to_owned())));
    assert_eq!(log.failure(), Some(why));
}

#[test]
fn a_line_may_be_a_request_or_a_refusal() {
    let project = Project::req(
        "enum Reading { Level(Int), Failed }
         actor sensor(zone: 1..2) { request read() -> Reading fails Stuck; signal stop() }
         actor valve { request open() fails Stuck; signal stop() }
         operation find() -> Option<Int>",
    );
    let cases = [
        (
            r#"{"event": "sensor.read", "zone": 1, "result": {"Level": 4}}"#,
            "sensor(1).read() -> Level(4)$",
        ),
        (r#"{"event": "read", "zone": 2, "result": "Stuck"}"#, "sensor(2).read() -> fails Stuck$"),
        (r#"{"event": "open", "throw": "StuckError"}"#, "valve.open() -> fails Stuck$"),
        (r#"{"event": "open", "error": null}"#, "valve.open() -> ok$"),
        (r#"{"event": "open"}"#, "valve.open() -> $"),
        (
            r#"{"event": "open", "error": "KeyError"}"#,
            "wrong result: at `error`, expected an error",
        ),
        (
            r#"{"event": "stop"}"#,
            "unreadable: the event `stop` could be any of `sensor.stop`, `valve.stop`",
        ),
        (r#"{"event": "find", "result": null}"#, "find() -> None$"),
        (r#"{"event": "find"}"#, "find() -> $"),
    ];
    check(&project, &cases);
}
