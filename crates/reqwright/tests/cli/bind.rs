use serde_json::json;

use crate::support::*;

const LAMP: &str = "MACHINE Lamp VARIABLES on INVARIANT on : BOOL INITIALISATION on := FALSE
OPERATIONS switchTo(state) = PRE state : BOOL THEN on := state END; r <-- lit = r := on END";

const PYTHON: &str = "
class Lamp:
    def __init__(self):
        raise AssertionError('nothing is to be called')
    def switch_to(self, wanted): ...
    def lit(self): ...

class Bulb:
    def lit(self): ...
";

fn lamp() -> Folder {
    Folder::with(&[("m.mch", LAMP), ("lamp.py", PYTHON)])
}

#[test]
fn each_row_has_its_reason() {
    let ran = lamp().json("bind m.mch --against python:lamp.py:Lamp").exits(0);
    let reason = "same name but for case and underscores; parameters by position";
    let first = json!({"operation": "switchTo", "method": "switch_to", "reason": reason});
    assert_eq!(ran.list("bindings")[0], first);
    let ran = lamp().run("bind m.mch --against python:lamp.py:Lamp").exits(0);
    assert!(ran.out.ends_with("\nlit       lit                  same name\n"), "{}", ran.out);
}

#[test]
fn a_target_that_does_not_bind_is_unusable() {
    let ran = lamp().run("bind m.mch --against python:lamp.py:Bulb").exits(2);
    assert!(ran.err.contains("has no method `switchTo`"), "{}", ran.err);
    assert!(lamp().run("bind m.mch").exits(2).err.contains("pass `--against"));
}
