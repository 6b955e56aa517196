use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

pub fn example(file: &str) -> String {
    std::fs::read_to_string(repository().join("examples/scheduler").join(file)).unwrap()
}

/// `text` with its one `old` replaced.
#[track_caller]
pub fn edited(text: &str, old: &str, new: &str) -> String {
    assert_eq!(text.matches(old).count(), 1, "`{old}` must be there exactly once");
    text.replace(old, new)
}

/// A temporary folder in which commands run.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Folder {
        let folder = Folder(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), contents).unwrap();
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_reqwright"));
        command.args(line.split_whitespace()).current_dir(self.0.path());
        command
    }

    pub fn run(&self, line: &str) -> Ran {
        Ran::from(self.command(line).output().unwrap())
    }

    /// Runs a command with this on its standard input.
    pub fn feed(&self, line: &str, input: &str) -> Ran {
        self.write("input.txt", input);
        let input = std::fs::File::open(self.path("input.txt")).unwrap();
        Ran::from(self.command(line).stdin(input).output().unwrap())
    }

    pub fn json(&self, line: &str) -> Ran {
        self.run(&format!("{line} --json"))
    }
}

pub struct Ran {
    pub code: i32,
    pub out: String,
    pub err: String,
    /// Null if the output is not JSON.
    pub json: Value,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Ran {
        let [out, err] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(!err.contains("panicked"), "{err}");
        let json = serde_json::from_str(&out).unwrap_or_default();
        Ran { code: output.status.code().unwrap(), out, err, json }
    }
}

impl Ran {
    #[track_caller]
    pub fn exits(self, code: i32) -> Ran {
        let brief = |field: &str| self.json[field].to_string();
        let shown = if self.json["verdict"].is_null() {
            self.out.clone()
        } else {
            ["failures", "violations", "requirements", "notes"].map(brief).join("\n")
        };
        assert_eq!(self.code, code, "{shown}\n{}", self.err);
        self
    }

    pub fn list(&self, field: &str) -> &[Value] {
        self.json[field].as_array().unwrap_or_else(|| panic!("no `{field}` in {}", self.out))
    }

    /// The ids of the requirements with this status.
    pub fn with_status(&self, status: &str) -> Vec<&str> {
        texts(self.list("requirements").iter().filter(|it| it["status"] == status), "id")
    }

    /// The status and reason of a requirement.
    pub fn standing(&self, id: &str) -> (&str, &str) {
        let requirement = self.list("requirements").iter().find(|it| it["id"] == id).unwrap();
        (requirement["status"].as_str().unwrap(), requirement["reason"].as_str().unwrap())
    }
}

pub fn texts<'v>(items: impl IntoIterator<Item = &'v Value>, field: &str) -> Vec<&'v str> {
    items.into_iter().map(|item| item[field].as_str().unwrap()).collect()
}

/// The calls of a failure, a finding or a test.
pub fn calls(holder: &Value) -> Vec<&str> {
    texts(holder["steps"].as_array().unwrap(), "call")
}

/// Tests the class `System` against a machine.
pub fn test(machine: &str, python: &str, flags: &str) -> Ran {
    let folder = Folder::with(&[("m.mch", machine), ("system.py", python)]);
    folder.json(&format!("test m.mch --against python:system.py:System {flags}"))
}

pub fn test_scheduler(python: &str, flags: &str) -> Ran {
    test(&example("Scheduler.mch"), &format!("{python}\nSystem = Scheduler\n"), flags)
}

pub fn explore(machine: &str, flags: &str) -> Ran {
    Folder::with(&[("m.mch", machine)]).json(&format!("explore m.mch {flags}"))
}
