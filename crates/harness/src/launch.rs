//! All that differs between kinds of target: how each is started, and what to advise if it will
//! not.

use std::ffi::{OsStr, OsString};
use std::io::{self, ErrorKind};
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use crate::binding::Dialect;
use crate::error::{listed, suggest};
use crate::protocol::Thrown;
use crate::spec::TargetKind;
use crate::{SetupError, TargetSpec};

const PYTHON_VARIABLE: &str = "REQWRIGHT_PYTHON";

const PYTHON_DRIVER: [(&str, &str); 6] = [
    ("reqwright_driver.py", include_str!("../drivers/python/reqwright_driver.py")),
    ("reqwright_channel.py", include_str!("../drivers/python/reqwright_channel.py")),
    ("reqwright_standins.py", include_str!("../drivers/python/reqwright_standins.py")),
    ("reqwright_loading.py", include_str!("../drivers/python/reqwright_loading.py")),
    ("reqwright_reflection.py", include_str!("../drivers/python/reqwright_reflection.py")),
    ("reqwright_values.py", include_str!("../drivers/python/reqwright_values.py")),
];

pub struct Launch {
    spec: TargetSpec,
    program: OsString,
}

impl Launch {
    pub fn new(spec: &TargetSpec) -> Result<Self, SetupError> {
        let program = match &spec.kind {
            TargetKind::Python { file, .. } if !file.is_file() => return Err(missing_file(file)),
            TargetKind::Python { .. } => python(),
            TargetKind::Exec { program, .. } => program.clone(),
        };
        Ok(Self { spec: spec.clone(), program })
    }

    pub fn has_driver(&self) -> bool {
        matches!(self.spec.kind, TargetKind::Python { .. })
    }

    pub fn dialect(&self) -> Dialect {
        if self.has_driver() { Dialect::Tagged } else { Dialect::Plain }
    }

    /// What messages call the target.
    pub fn subject(&self, is_fixture: bool) -> String {
        match &self.spec.kind {
            TargetKind::Python { class, .. } if is_fixture => format!("the fixture `{class}`"),
            TargetKind::Python { class, .. } => format!("the class `{class}`"),
            TargetKind::Exec { .. } => "the target".to_owned(),
        }
    }

    /// The command, with its driver written to `folder`.
    pub fn command(&self, folder: &Path) -> io::Result<Command> {
        let mut command = Command::new(&self.program);
        match &self.spec.kind {
            TargetKind::Exec { arguments, .. } => drop(command.args(arguments)),
            TargetKind::Python { file, class } => {
                for (name, source) in PYTHON_DRIVER {
                    fs::write(folder.join(name), source)?;
                }
                // Unbuffered, so that the last printed survives a kill; and no `__pycache__`.
                command.args(["-u", "-B"]).arg(folder.join(PYTHON_DRIVER[0].0));
                command.arg(file).arg(class).arg(&self.spec.base);
                // The order of a set of strings must repeat, or a failure might not.
                if env::var_os("PYTHONHASHSEED").is_none() {
                    command.env("PYTHONHASHSEED", "0");
                }
                if let Some(paths) = env::var_os("PYTHONPATH").and_then(|p| absolute_paths(&p)) {
                    command.env("PYTHONPATH", paths);
                }
            }
        }
        Ok(command)
    }

    pub fn cannot_spawn(&self, error: &io::Error) -> String {
        let advice = match error.kind() {
            ErrorKind::Other => return error.to_string(),
            _ if self.has_driver() => {
                format!("install Python 3.9 or later, or set `{PYTHON_VARIABLE}` to an interpreter")
            }
            ErrorKind::NotFound => "install it, or correct its path or its `#!` line".to_owned(),
            _ => "make it executable, or put its interpreter before it".to_owned(),
        };
        format!("cannot run `{}` ({}); {advice}", self.program.display(), error.kind())
    }

    /// Explains an exception in answer to `describe`.
    pub fn cannot_describe(&self, thrown: &Thrown) -> String {
        let TargetKind::Python { file, class } = &self.spec.kind else {
            return format!(
                "the target threw {} at `describe`; {}",
                thrown.summary(),
                self.advice()
            );
        };
        let file = file.strip_prefix(&self.spec.base).unwrap_or(file).display();
        let advice = match thrown.class() {
            "NoSuchClassError" => {
                let known = thrown.known.iter().map(String::as_str);
                let advice = match thrown.known.as_slice() {
                    [] => "define it there".to_owned(),
                    _ => format!("choose from {}", listed(known.clone().take(12))),
                };
                return format!(
                    "`{file}` has no class or function `{class}`; {}",
                    suggest(class, known, &advice)
                );
            }
            "ModuleNotFoundError" => {
                format!(
                    "install the module, or set `{PYTHON_VARIABLE}` to an interpreter that has it"
                )
            }
            _ => "mend it so that it can be imported".to_owned(),
        };
        format!("importing `{file}` raised {}; {advice}", thrown.summary())
    }

    /// What to do about a target that gives no description.
    pub fn advice(&self) -> &'static str {
        if self.has_driver() {
            "check that Python 3.9 or later can import the file, and that importing it returns"
        } else {
            "it must answer each line of input with one flushed line, as in docs/protocol.md"
        }
    }
}

/// A relative path is made absolute but not resolved: a virtual environment is found by its link.
fn python() -> OsString {
    match env::var_os(PYTHON_VARIABLE).filter(|name| !name.is_empty()) {
        Some(path) if path.as_encoded_bytes().contains(&b'/') => {
            std::path::absolute(&path).map_or(path, Into::into)
        }
        Some(name) => name,
        None => "python3".into(),
    }
}

fn absolute_paths(paths: &OsStr) -> Option<OsString> {
    let here = env::current_dir().ok().filter(|_| !paths.is_empty())?;
    env::join_paths(env::split_paths(paths).map(|path| here.join(path))).ok()
}

fn missing_file(file: &Path) -> SetupError {
    let entries = file.parent().and_then(|folder| fs::read_dir(folder).ok());
    let names = entries.into_iter().flatten().flatten().filter(|entry| entry.path().is_file());
    let names: Vec<_> = names.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let advice = suggest(&name, names.iter().map(String::as_str), "correct the target's path");
    SetupError::new(format!("there is no file `{}`; {advice}", file.display()))
}
