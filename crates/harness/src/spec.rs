//! What the user wrote after `--against`.

use std::ffi::OsString;
use std::fmt;
use std::path::{Path, PathBuf};

use crate::SetupError;

const FORMS: &str = "use `python:FILE:CLASS` or `exec:COMMAND`";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TargetSpec {
    text: String,
    /// Absolute, like every path here, since the target starts in another folder.
    pub(crate) base: PathBuf,
    pub(crate) kind: TargetKind,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum TargetKind {
    Python { file: PathBuf, class: String },
    Exec { program: OsString, arguments: Vec<OsString> },
}

impl TargetSpec {
    /// Reads a target whose relative paths start at `base`.
    pub fn parse(text: &str, base: &Path) -> Result<TargetSpec, SetupError> {
        let base = std::path::absolute(Path::new(".").join(base)).map_err(|error| {
            SetupError::new(format!("cannot find the folder `{}`: {error}", base.display()))
        })?;
        let kind = match text.split_once(':') {
            Some(("python", rest)) => python(rest, &base),
            Some(("exec", command)) => exec(command, &base),
            Some((scheme @ ("java" | "node" | "http" | "https"), _)) => {
                Err(format!("`{scheme}:` targets are not supported yet; {FORMS}"))
            }
            _ => Err(format!("`{text}` is not a known kind of target; {FORMS}")),
        };
        Ok(TargetSpec { text: text.to_owned(), kind: kind.map_err(SetupError::new)?, base })
    }
}

/// The target as the user wrote it.
impl fmt::Display for TargetSpec {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.text)
    }
}

fn python(text: &str, base: &Path) -> Result<TargetKind, String> {
    match text.rsplit_once(':') {
        Some((file, class)) if !file.is_empty() && !class.is_empty() => {
            Ok(TargetKind::Python { file: base.join(file), class: class.to_owned() })
        }
        _ => Err(format!("`python:{text}` needs a file and a class; write `python:FILE:CLASS`")),
    }
}

fn exec(command: &str, base: &Path) -> Result<TargetKind, String> {
    let words = shlex::split(command)
        .ok_or_else(|| format!("`exec:{command}` has an open quote or escape; close it"))?;
    let (program, arguments) =
        words.split_first().ok_or("`exec:` needs a command; write `exec:COMMAND`")?;
    let local = base.join(program);
    let is_local = program.contains('/') || local.is_file();
    Ok(TargetKind::Exec {
        program: if is_local { local.into() } else { program.into() },
        arguments: arguments.iter().map(|word| anchored(word, base)).collect(),
    })
}

/// Makes `FILE` and `--option=FILE` absolute, where there is such a file or folder.
fn anchored(word: &str, base: &Path) -> OsString {
    let start = if word.starts_with('-') { word.find('=').map_or(0, |at| at + 1) } else { 0 };
    let (option, name) = word.split_at(start);
    let path = base.join(name);
    if name.is_empty() || !path.exists() {
        return word.into();
    }
    let mut word = OsString::from(option);
    word.push(path);
    word
}
