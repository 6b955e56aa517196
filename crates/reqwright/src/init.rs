//! `init`: starts a project from the turnstile example.

use std::io::Write;
use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::Error;

const FILES: [(&str, &str); 3] = [
    ("turnstile.req", include_str!("../../../examples/turnstile/turnstile.req")),
    ("turnstile.py", include_str!("../../../examples/turnstile/turnstile.py")),
    ("reqwright.toml", include_str!("../../../examples/turnstile/reqwright.toml")),
];

#[derive(Debug, Serialize)]
pub struct Initialised {
    pub files: Vec<String>,
    /// The command to run next, quoted for a shell.
    pub next: String,
}

/// Writes the example into a folder. If one of its files is there already, it writes none.
pub fn init(folder: &Path) -> Result<Initialised, Error> {
    let is_here = folder == Path::new(".");
    let paths = FILES.map(|(name, _)| if is_here { name.into() } else { folder.join(name) });
    if let Some(taken) = paths.iter().find(|path: &&PathBuf| path.symlink_metadata().is_ok()) {
        return Err(Error::new(format!(
            "`{}` is there already, so nothing was written; name another folder",
            taken.display()
        )));
    }
    std::fs::create_dir_all(folder).map_err(|error| Error::io("create", folder, &error))?;
    for (path, (_, text)) in paths.iter().zip(FILES) {
        let written =
            std::fs::File::create_new(path).and_then(|mut it| it.write_all(text.as_bytes()));
        written.map_err(|error| Error::io("write", path, &error))?;
    }
    let name = folder.display().to_string();
    let name = if name.starts_with('-') { format!("./{name}") } else { name };
    let quoted =
        shlex::try_quote(&name).map_err(|why| Error::new(format!("in `{name}`, {why}")))?;
    Ok(Initialised {
        files: paths.iter().map(|path| path.display().to_string()).collect(),
        next: format!("reqwright test {quoted}"),
    })
}
