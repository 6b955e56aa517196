//! What a stand-in returns or raises.

use crate::project::{Project, assert_has, documented_blocks};

const SENSOR: &str = "
enum Reading { Level(0..100), Failed }
actor sensor { request read() -> Reading fails Stuck }
operation look() -> String";

fn system(definitions: &str, returns: &str) -> String {
    format!(
        "from dataclasses import dataclass
from typing import *
{definitions}
class Sensor(Protocol):
    def read(self){returns}: ...
class It:
    def __init__(self, sensor: Sensor): self.sensor = sensor
    def look(self):
        try: return repr(self.sensor.read())
        except Exception as error: return 'raised ' + type(error).__name__"
    )
}

#[track_caller]
fn check(project: &Project, source: &str, expected: [&str; 3]) -> String {
    let mut it = project.python(source);
    it.script.answers.extend([r#"{"Level": 42}"#, r#""Failed""#, "Stuck"]);
    assert_eq!(expected.map(|_| it.call("look()")), expected.map(|text| format!("{text:?}")));
    it.row("sensor.read")
}

#[test]
fn an_answer_takes_the_form_that_the_code_has_for_it() {
    let project = Project::req(SENSOR);
    let classes = "@dataclass\nclass Level: percent: int\n@dataclass\nclass Failed: pass";
    let errors = "class SensorFailure(OSError): pass\nclass Failing(Exception): pass
class StuckSensorError(Exception):\n def __init__(self, why, code): pass";
    let instances = ["Level(percent=42)", "Failed()", "raised Stuck"];
    check(&project, &system("", ""), ["42", "None", "raised Stuck"]);
    check(&project, &system(classes, ""), instances);
    check(&project, &system(classes, " -> Union[Level, Failed]"), instances);
    check(&project, &system(classes, " -> Optional[int]"), ["42", "None", "raised Stuck"]);
    check(
        &project,
        &system(errors, " -> Optional[int]"),
        ["42", "None", "raised StuckSensorError"],
    );
    let raised = ["42", "raised SensorFailure", "raised StuckSensorError"];
    let row = check(&project, &system(errors, " -> int"), raised);
    assert_has(&row, "`Level` is its payload; `Failed` raises `SensorFailure`");
    assert_has(&project.python_refusal(&system("", " -> int")), "has no room for `Failed`");
}

#[test]
fn another_actors_exception_is_not_taken() {
    for error in ["LogbookError", "Full"] {
        let project = Project::req(&format!(
            "actor logbook {{ request sensor_failed() fails {error} }}\noperation run()"
        ));
        let it = project.python(
            "
class SensorError(Exception): pass
class LogbookError(Exception): pass
class It:
    def __init__(self, logbook, control=None): assert control is None
    def run(self): pass",
        );
        assert_has(&it.row("logbook.sensor_failed"), "raises `LogbookError`");
    }
}

#[test]
fn the_project_is_searched_beyond_the_file() {
    let project = Project::req(SENSOR);
    project.write("faults.py", "class FailedError(Exception): pass");
    check(&project, &system("import faults", ""), ["42", "raised FailedError", "raised Stuck"]);
}

#[test]
fn the_table_overrides_the_code() {
    let configured =
        |keys| Project::req(SENSOR).configured(&format!("[operations.'sensor.read']\n{keys}"));
    let source = system("class Failed(Exception): pass", " -> int");
    let project = configured("returns.Failed = -1\nraises.Stuck = 'TimeoutError'");
    check(&project, &source, ["42", "-1", "raised TimeoutError"]);
    let project = configured("raises.Failed = 'queue.Empty'\nreturns_none = ['Stuck']");
    check(&project, &source, ["42", "raised Empty", "None"]);
    let refusal = configured("raises.Stuck = 'Faild'").python_refusal(&source);
    assert_has(&refusal, "no exception that the target has; did you mean `Failed`?");
}

#[test]
fn the_documented_table_works() {
    let mut project = Project::req(
        "enum Reading { Level(0..100), Failed }
         actor sensor(zone: 1..2) { request read() -> Reading }
         actor valve { request open() fails Stuck }
         actor clock
         var is_late = false
         timer lapse at now + 1s { is_late = true }
         event minute()
         query seen() -> String = \"\"",
    );
    let mut file: toml::Table = documented_blocks("targets.md", "toml")[1].parse().unwrap();
    project.config = file.remove("bindings").unwrap().try_into().unwrap();
    let mut it = project.python(
        "
class It:
    def __init__(self, probes, valve, clock, wall):
        self.probes, self.valve, self.wall = probes, valve, wall
        clock.every(60, self.look)
    def run_timers(self): self.seen = str(self.wall())
    async def look(self):
        try: self.valve.open()
        except OSError: self.seen += f' {await self.probes[0].sample()}'",
    );
    it.call("tick(2)");
    assert_eq!(
        it.play("minute()", &["Stuck", r#""Failed""#]),
        ["valve.open()", "sensor(1).read()"]
    );
    assert_eq!(it.call("seen()"), r#""2000 -1""#);
}

#[test]
fn an_operation_whose_body_asks_has_results_and_errors() {
    let project = Project::req(
        "actor bank { request charge(amount: Decimal(2)) -> (paid: Bool, fee: Int) }
         operation checkout(amount: Decimal(2)) -> Int {
             fails Empty when amount == 0
             bank.charge(amount)
             return 1
         }",
    );
    let mut it = project.python(
        "
class Empty(Exception): pass
class It:
    def __init__(self, bank): self.bank = bank
    def checkout(self, amount):
        if not amount: raise Empty
        paid, fee = self.bank.charge(amount)
        return fee",
    );
    it.script.answers.push_back("3");
    assert_eq!(it.call("checkout(1.5)"), "3");
    assert_eq!(it.script.heard, ["bank.charge(1.50)"]);
    assert_eq!(it.call("checkout(0)"), "fails Empty");
    let interface = reqwright_harness::python_interface(&project.model, &project.sizes);
    assert_has(&interface, "-> int:\n        \"\"\"Raises: EmptyError.");
}

#[test]
fn a_command_calls_out_in_plain_json() {
    let project = Project::req(SENSOR);
    project.write(
        "it.sh",
        r#"read line; echo '{"id":1,"return":{"protocol":1,"methods":{"look":[]}}}'
        read line; echo '{"id":2,"return":null}'
        read line
        for actor in sensor sensor censor; do
            echo '{"type":"request","id":7,"actor":"'$actor'","method":"read"}'
            read line; echo "$line" >> "$1"
        done
        echo '{"id":3,"return":""}'; read line"#,
    );
    project.write("answers", "");
    let mut it = project.start("exec:sh it.sh answers").unwrap();
    it.script.answers.extend([r#"{"Level": 42}"#, "Stuck"]);
    let broken = it.try_call("look()").unwrap_err();
    assert_has(&broken.message, "`censor`, which is no actor of the model; did you mean `sensor`?");
    assert_eq!(
        std::fs::read_to_string(project.path("answers")).unwrap().lines().collect::<Vec<_>>(),
        [
            r#"{"reply":7,"return":{"Level":42}}"#,
            r#"{"reply":7,"throw":"Stuck"}"#,
            r#"{"reply":7,"abort":true}"#
        ]
    );
}
