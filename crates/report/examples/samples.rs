//! Writes the tests' made-up reports into a folder, for looking at while changing the design:
//! `cargo run -p reqwright-report --example samples -- FOLDER`.

#[path = "../tests/common/mod.rs"]
mod common;

use std::path::PathBuf;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let folder = PathBuf::from(env::args_os().nth(1).unwrap_or_else(|| "target/samples".into()));
    fs::create_dir_all(&folder)?;
    for (name, results) in [
        ("passing.html", common::passing()),
        ("failing.html", common::failing()),
        ("incomplete.html", common::incomplete()),
        ("hostile.html", common::hostile(common::irrigation())),
        ("scenarios.html", common::irrigation()),
        ("goals.html", common::many_goals(50)),
        ("large.html", common::large(5_000)),
    ] {
        fs::write(folder.join(name), reqwright_report::html(&results))?;
    }
    Ok(())
}
