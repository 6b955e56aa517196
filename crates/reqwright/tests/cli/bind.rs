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

#[test]
fn the_interface_replaces_only_itself() {
    let folder = lamp();
    let printed = folder.run("bind m.mch --interface").exits(0).out;
    assert!(printed.contains("def switch_to(self, state: bool)"), "{printed}");
    folder.write("api.py", printed.replace("switch_to", "stale"));
    assert_eq!(folder.json("bind m.mch --interface api.py").exits(0).json["file"], "api.py");
    assert_eq!(std::fs::read_to_string(folder.path("api.py")).unwrap(), printed);

    let ran = folder.run("bind m.mch --interface lamp.py").exits(2);
    assert!(ran.err.contains("`bind` did not write it"), "{}", ran.err);
    assert_eq!(std::fs::read_to_string(folder.path("lamp.py")).unwrap(), PYTHON);
}
