//! Finding, importing and resetting a Python class.

use std::path::Path;

use reqwright_model::Implementation;

use crate::project::{Project, assert_has, machine};

fn counter() -> Project {
    Project::new(&machine("r <-- count = r := total"))
}

#[test]
fn a_target_that_cannot_start_says_what_to_do() {
    let project = counter();
    project.write("shop.py", "class Basket: pass");
    project.write("needy.py", "import not_installed_here");
    project.write("slip.py", "class Basket(:");
    project.write("script.py", "import sys\nsys.exit('usage: script FILE')");
    for (target, why) in [
        ("java:a:B", "not supported yet; use `python:FILE:CLASS` or `exec:COMMAND`"),
        ("shop.py", "not a known kind of target"),
        ("python:shop.py", "needs a file and a class"),
        ("python:shpo.py:Basket", "did you mean `shop.py`?"),
        (
            "python:shop.py:Baskit",
            "`shop.py` has no class or function `Baskit`; did you mean `Basket`?",
        ),
        ("python:needy.py:Basket", "No module named 'not_installed_here'`; install the module"),
        ("python:slip.py:Basket", "(slip.py, line 1)"),
        ("python:script.py:Basket", "exited with status 1"),
        ("exec:", "needs a command"),
        ("exec:sh 'open", "open quote"),
        ("exec:./absent", "install it, or correct its path"),
        ("exec:shop.py", "make it executable"),
    ] {
        assert_has(&project.refusal(target).message, why);
    }
    assert_eq!(project.refusal("python:script.py:Basket").detail.unwrap(), "usage: script FILE");
}

#[test]
fn imports_work_as_in_the_project_and_leave_no_cache() {
    let project = counter();
    project.write("lib/four.py", "FOUR = 4");
    project.write("shop/__init__.py", "");
    project.write("shop/four.py", "FOUR = 4");
    for (file, import) in [
        ("lib/sibling.py", "from four import FOUR"),
        ("lib/rooted.py", "from lib.four import FOUR"),
        ("lib/relative.py", "from .four import FOUR"),
        ("lib/collections.py", "from collections import deque\nFOUR = 4"),
        ("shop/relative.py", "from .four import FOUR"),
        ("shop/absolute.py", "from shop.four import FOUR"),
    ] {
        let main = "if __name__ == '__main__': raise SystemExit(1)";
        project.write(file, &format!("{import}\nclass It:\n count = FOUR\n{main}"));
        assert_eq!(project.start(&format!("python:{file}:It")).unwrap().call("count()"), "4");
    }
    assert!(!project.path("lib/__pycache__").exists());
    assert!(!project.path("shop/__pycache__").exists());
}

#[test]
fn printing_and_reading_disturb_nothing() {
    let project = counter();
    let mut it = project.python(
        r#"
import os, subprocess, sys
print("importing", end="")
class It:
    def count(self):
        print('{"id": 3, "return": 9}', "é" * 500_000)
        os.write(1, b"\xff\n")
        subprocess.run(["sh", "-c", "echo child; cat"])
        return len(sys.stdin.read())"#,
    );
    assert_eq!(it.call("count()"), "0");
    assert_eq!(it.call("count()"), "0");
}

#[test]
fn isolation_forgets_class_variables() {
    let project = counter();
    let mut it = project.python("class It:\n count = 0\n def __init__(self): It.count += 1");
    it.reset().unwrap();
    assert_eq!(it.call("count()"), "2");
    assert!(it.target.isolate(true));
    for _ in 0..2 {
        it.reset().unwrap();
        assert_eq!(it.call("count()"), "1");
    }
}

#[test]
fn each_test_starts_in_an_empty_folder() {
    let project = Project::new(&machine("r <-- folder = r := \"\""));
    let mut it = project.python(
        "
import os
class It:
    def __init__(self):
        assert os.listdir() == [] and 'CARGO_MANIFEST_DIR' in os.environ
        os.makedirs('data/inner')
        os.chmod('data', 0o500)
        self.folder = os.getcwd()",
    );
    let first = it.call("folder()");
    it.reset().unwrap();
    let second = it.call("folder()");
    drop(it);
    for folder in [first, second] {
        assert!(!Path::new(folder.trim_matches('"')).parent().unwrap().exists());
    }
}

#[test]
fn a_constructor_may_start_tasks() {
    let project = counter();
    let mut it = project.python(
        "
import asyncio
class It:
    def __init__(self):
        self.loop = asyncio.get_running_loop()
        self.idle = asyncio.create_task(asyncio.sleep(1000))
    async def count(self):
        assert self.loop is asyncio.get_running_loop()
        return len(asyncio.all_tasks())",
    );
    it.reset().unwrap();
    assert_eq!(it.call("count()"), "2");
}
