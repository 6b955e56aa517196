use serde_json::json;

use crate::support::*;

#[test]
fn the_next_command_passes() {
    let folder = Folder::with(&[]);
    let ran = folder.json("init new/gate").exits(0);
    assert_eq!(ran.json["next"], "reqwright test new/gate");
    assert_eq!(ran.list("files").len(), 3);
    let ran = folder.json("test new/gate").exits(0);
    assert_eq!(ran.with_status("passed"), ["BLOCK", "FULL", "PASS", "PAY"]);
}

#[test]
fn the_folder_is_quoted_for_a_shell() {
    let folder = Folder::with(&[]);
    let ran = Ran::from(folder.command("init --json").arg("my gate; $x").output().unwrap());
    assert_eq!(ran.json["next"], json!("reqwright test 'my gate; $x'"));
}

#[test]
fn nothing_is_written_if_a_file_is_there() {
    let folder = Folder::with(&[("reqwright.toml", "mine")]);
    let ran = folder.run("init").exits(2);
    assert!(ran.err.contains("`reqwright.toml` is there already"), "{}", ran.err);
    assert_eq!(std::fs::read_to_string(folder.path("reqwright.toml")).unwrap(), "mine");
    assert!(!folder.path("turnstile.req").exists());
}
