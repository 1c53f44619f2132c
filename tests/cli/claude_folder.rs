//! Finding the Claude folder, and what happens when it is missing or is the demo.

use serde_json::json;

use crate::home::*;
use crate::sandbox::*;

#[test]
fn the_demo_has_a_plan_with_rows_straight_after_cloning() {
    let home = Home::new();
    copy_tree(&in_project("fixtures/demo"), &home.path.join("demo"));
    let document = home.json("--claude-dir demo sweep --yes");
    assert_eq!(document["deleted"].as_array().unwrap().len(), 9);
    assert_eq!(home.json("--claude-dir demo status")["desktop_dirs"][0]["rows"], 8);
}

#[test]
fn the_claude_folder_comes_from_the_flag_then_the_variable_then_home() {
    let home = Home::new();
    let [by_flag, by_variable] = ["flag", "variable"].map(|name| home.path.join(name));
    std::fs::create_dir(&by_flag).unwrap();
    let folder = |arguments: &str, variable: &std::path::Path| {
        exits(0, home.command(arguments).env("CLAUDE_CONFIG_DIR", variable)).json()["claude_dir"]
            .clone()
    };
    assert_eq!(folder("--claude-dir flag scan --json", &by_variable), json!(by_flag));
    assert_eq!(folder("scan --json --claude-dir ~/flag", &by_variable), json!(by_flag));
    assert_eq!(folder("scan --json", &by_variable), json!(by_variable));
    assert_eq!(folder("scan --json", "".as_ref()), json!(home.claude));
}

#[test]
fn a_missing_folder_is_an_error_only_when_named() {
    let home = Home::new();
    home.exits(2, "--claude-dir nowhere sweep --yes").warns("does not exist");
    home.exits(2, "--desktop-dir nowhere scan").warns("does not exist");
    std::fs::remove_dir_all(&home.claude).unwrap();
    for command in each_case(["scan", "sweep", "status"]) {
        home.ok(command).says("No sessions");
    }
    home.ok("sweep --yes").says("no sessions");
    assert!(home.whole_tree().is_empty());
}

#[test]
#[cfg(unix)]
fn a_claude_folder_behind_a_broken_link_is_no_empty_one() {
    let home = Home::new();
    std::fs::remove_dir_all(&home.claude).unwrap();
    std::os::unix::fs::symlink("unmounted", &home.claude).unwrap();
    home.exits(2, SWEEP).warns(".claude");
}
