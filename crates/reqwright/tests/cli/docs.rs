//! Runs the commands that the docs show, and compares their output.
//!
//! A block after `<!-- file: NAME -->` is saved under that name. In a `console` block, a line of
//! `...` stands for any lines. A `req` block is explored, and must have no fault.

use std::path::Path;

use crate::support::*;

fn fits(expected: &[&str], actual: &[&str]) -> bool {
    match expected {
        [] => actual.is_empty(),
        ["...", rest @ ..] => (0..=actual.len()).any(|skipped| fits(rest, &actual[skipped..])),
        [line, rest @ ..] => actual.first() == Some(line) && fits(rest, &actual[1..]),
    }
}

/// Takes quotes and `< FILE` as a shell does, with `reqwright` on the path.
fn run_line(folder: &Folder, line: &str) -> Ran {
    let (line, input) =
        line.split_once(" < ").map_or((line, None), |(line, file)| (line, Some(file)));
    let binaries = Path::new(env!("CARGO_BIN_EXE_reqwright")).parent().unwrap().to_owned();
    let path = std::env::var_os("PATH").unwrap_or_default();
    let path = std::env::join_paths([binaries].into_iter().chain(std::env::split_paths(&path)));
    let mut command = folder.command("");
    command.args(shlex::split(line).unwrap()).env("PATH", path.unwrap());
    if let Some(file) = input {
        command.stdin(std::fs::File::open(folder.path(file)).unwrap());
    }
    Ran::from(command.output().unwrap())
}

/// Runs a page's commands, and says how many there were.
fn run_page(page: &str) -> usize {
    let text = std::fs::read_to_string(repository().join(page)).unwrap();
    let folder = Folder::with(&[]);
    std::fs::create_dir_all(folder.path("examples/scheduler")).unwrap();
    for file in ["Scheduler.mch", "scheduler.py", "reqwright.toml"] {
        folder.write(&format!("examples/scheduler/{file}"), example(file));
    }
    let mut commands = 0;
    for parts in text.split("```").collect::<Vec<_>>().chunks_exact(2) {
        let (language, block) = parts[1].split_once('\n').unwrap();
        let file = parts[0]
            .trim_end()
            .strip_suffix(" -->")
            .and_then(|before| before.rsplit_once("<!-- file: "));
        if let Some((_, name)) = file {
            folder.write(name, block);
        }
        if language == "req" {
            // Its invariants state what the page says, and a deadlock is no fault in a fragment.
            folder.write("example.req", block);
            let ran = folder.json("explore example.req --keep-going --max-states 3000");
            assert_ne!(ran.code, 2, "{page}: {}", ran.err);
            let faults = ran
                .list("findings")
                .iter()
                .filter(|it| it["kind"] != "deadlock" && it["kind"] != "unreachable");
            assert_eq!(texts(faults, "message"), [""; 0], "{block}{}", ran.out);
            assert!(ran.json["states"].as_u64() > Some(0), "{block}");
            commands += 1;
        }
        for session in format!("\n{block}").split("\n$ ").skip(1).filter(|_| language == "console")
        {
            let lines: Vec<_> = session.lines().collect();
            let arguments = ["reqwright ", "cargo run --release -- "]
                .iter()
                .find_map(|start| lines[0].strip_prefix(start));
            let ran = run_line(&folder, arguments.unwrap());
            let printed = ran.err + &ran.out;
            assert!(
                fits(&lines[1..], &printed.lines().collect::<Vec<_>>()),
                "{page}: `{}` printed\n{printed}",
                lines[0]
            );
            commands += 1;
        }
    }
    commands
}

#[test]
fn the_readme_is_true() {
    assert!(run_page("README.md") > 0);
}

#[test]
fn the_tutorial_is_true() {
    assert!(run_page("docs/tutorial.md") > 0);
    let read = |path| std::fs::read_to_string(repository().join(path)).unwrap();
    assert!(read("docs/tutorial.md").contains(&read("examples/turnstile/turnstile.req")));
}

#[test]
fn the_reference_is_true() {
    assert!(run_page("docs/language.md") > 10);
}
