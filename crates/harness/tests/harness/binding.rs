use reqwright_harness::BindingConfig;
use reqwright_model::{BreakdownKind, Implementation};

use crate::project::{Project, STACK, assert_has, documented, machine};

const SUBTRACT: &str =
    "r <-- takeAway(big, small) = PRE big : INTEGER & small : INTEGER THEN r := big - small END";

#[test]
fn the_scheduler_example_binds_with_no_glue() {
    let project = Project::new(include_str!("../../../../examples/scheduler/Scheduler.mch"));
    project.write("scheduler.py", include_str!("../../../../examples/scheduler/scheduler.py"));
    let mut it = project.start("python:scheduler.py:Scheduler").unwrap();
    assert_eq!(it.call(r#"create("p1")"#), "OK");
    assert_eq!(it.call(r#"create("p1")"#), "AlreadyExists");
    assert_eq!(it.call(r#"admit("p1")"#), "OK");
    assert_eq!(it.call("swap()"), "");
    assert_has(&it.call("status()"), "running = {}, waiting = {p1}");
    it.reset().unwrap();
    assert_has(&it.call("status()"), "waiting = {}");
}

#[test]
fn parameters_bind_by_name_or_else_by_position() {
    let project = Project::new(&machine(SUBTRACT));
    for (method, how) in [
        ("def take_away(self, small, BIG): return BIG - small", "by name"),
        ("def take_away(self, extra=0, big=0, *, small): return big - small - extra", "by name"),
        ("def take_away(self, a, b, c=0): return a - b", "by position"),
        ("def take_away(self, *both): return both[0] - both[1]", "by position"),
        ("@staticmethod\n def take_away(big, b, /): return big - b", "by position"),
        ("@classmethod\n async def take_away(cls, big, small): return big - small", "by name"),
    ] {
        let mut it = project.python(&format!("class It:\n {method}"));
        assert_eq!(it.call("takeAway(5, 3)"), "2", "{method}");
        let row = &it.target.bindings()[0];
        assert_eq!((&*row.operation, &*row.method), ("takeAway", "take_away"));
        assert_eq!(row.reason, format!("same name but for case and underscores; parameters {how}"));
    }
}

#[test]
fn a_doubtful_binding_is_refused() {
    let project = Project::new(&machine(SUBTRACT));
    for (body, why) in [
        ("def take_awya(self, a, b): pass", "no method `takeAway`; if `take_awya` is meant"),
        ("def _take_away(self, a, b): pass", "no method `takeAway`; add it"),
        ("def take_away(s, a, b): pass\n def TakeAway(s): pass", "any of `TakeAway`, `take_away`"),
        ("takeAway = 3", "is an attribute"),
        ("def takeAway(self, a): pass", "too few arguments"),
        ("def takeAway(self, a, b, c): pass", "nothing supplies `c`"),
        ("def takeAway(self, small, other): pass", "names and their order disagree"),
        ("def takeAway(s, a, b): pass\n def __init__(s, clock): pass", "needs `clock` to start"),
        ("def takeAway(s, a, b): pass\n def __init__(s, totl): pass", "if `total` is meant"),
    ] {
        assert_has(&project.python_refusal(&format!("class It:\n {body}")), why);
    }
}

#[test]
fn a_query_may_be_a_property_or_an_attribute() {
    let project = Project::new(&machine("r <-- count = r := total"));
    for body in [
        "class It:\n count = property(lambda self: 4)",
        "class It:\n def __init__(self): self._count, self.Count = 0, 4",
        "import dataclasses\n@dataclasses.dataclass\nclass It:\n count: int = 4",
    ] {
        assert_eq!(project.python(body).call("count()"), "4");
    }
}

#[test]
fn reset_passes_what_the_constructor_takes() {
    let project = Project::new(&machine("r <-- count = r := total"));
    let mut it = project
        .python("class It:\n def __init__(self, step=1, Total=0): self.count = Total + step");
    assert_eq!(it.target.settable().len(), 1);
    assert_eq!(it.call("count()"), "3");
}

#[test]
fn a_class_written_in_c_binds() {
    let project = Project::new(STACK).configured(
        "exceptions.IndexError = 'Empty'
         operations = { push.method = 'append', size.method = '__len__' }",
    );
    let mut it = project.python("from collections import deque as It");
    assert_eq!(it.call("push(7)"), "OK");
    assert_eq!(it.call("size()"), "1");
    assert_eq!(it.call("pop()"), "outcome = OK, item = 7");
    assert_eq!(it.call("pop()"), "outcome = Empty");
}

#[test]
fn a_crash_is_no_outcome_whatever_the_members_are_called() {
    let project = Project::new(
        "MACHINE M SETS R = {Success, Error, Exception} OPERATIONS r <-- op = r := Error END",
    );
    let broken = project.python("class It:\n def op(self): return self.typo").broken("op()");
    assert_eq!(broken.kind, BreakdownKind::Exception);
    let trace = broken.detail.unwrap();
    assert_has(&trace, "it.py\", line 2, in op");
    assert!(!trace.contains("reqwright_"), "{trace}");
}

#[test]
fn the_documented_table_works() {
    let mut project = Project::new(
        "MACHINE M SETS OUTCOME = {Done, Full, Empty}; COLOUR = {Red, Green}
         CONSTANTS capacity PROPERTIES capacity : NAT
         OPERATIONS outcome, same <-- push(item) =
             PRE item : COLOUR THEN outcome := Done || same := item END
         END",
    );
    let mut file: toml::Table = documented("targets.md", "toml").parse().unwrap();
    project.config = file.remove("bindings").unwrap().try_into().unwrap();
    let mut it = project.python(
        "
class It:
    def __init__(self, max_size): self.room = max_size
    def append(self, spare=None, value=None):
        self.room -= 1
        if self.room < 0: raise OverflowError
        return {'#f00': value, 2: dict(status='Empty', same=value)}[value]",
    );
    assert_eq!(it.call(r#"push("Red")"#), "outcome = Done, same = Red");
    assert_eq!(it.call(r#"push("Green")"#), "outcome = Empty, same = Green");
    assert_eq!(it.call(r#"push("Red")"#), "outcome = Full");
}

#[test]
fn a_slip_in_the_table_is_named() {
    assert!(toml::from_str::<BindingConfig>("operations.push.metod = 'x'").is_err());
    for (table, why) in [
        ("operations.psuh.method = 'x'", "did you mean `push`?"),
        (
            "operations.push.parameters.x = 'y'",
            "is not a parameter in the model; choose from `item`",
        ),
        ("exceptions.KeyError = 'Emty'", "did you mean `Empty`?"),
        ("constructor.limit = 'x'", "is not a constant or variable"),
        ("members.OUTCOME.Full = 'Empty'", "two members with one spelling"),
        ("members.OUTCOME.Full = 1.5", "give a string or an integer"),
    ] {
        let project = Project::new(STACK).configured(table);
        assert_has(&project.config.check(&project.model, &project.sizes).unwrap_err().message, why);
    }
}
