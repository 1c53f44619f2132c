//! Finding the desktop app's data dirs, and telling which Claude folder each belongs to.

use std::fs;

use serde_json::json;

use crate::home::*;
use crate::sandbox::*;
use crate::setups::*;

#[test]
fn a_task_defined_in_a_folder_that_is_gone_leaves_the_data_dir_ours() {
    let home = Home::new();
    let former = home.path.join("former/.claude");
    home.run("a", "r", DAY);
    home.record("a", json!({}));
    home.tasks(json!({"filePath": former.join("scheduled-tasks/r/SKILL.md")}));
    assert_eq!(home.json("status")["desktop_dirs"][0]["swept"], true);
    std::fs::create_dir_all(former).unwrap();
    assert_eq!(home.json("status")["desktop_dirs"][0]["swept"], false);
}

#[test]
fn data_dirs_add_up_on_both_sides_of_the_subcommand() {
    let home = Home::new();
    run_with_record(&home, "starred", json!({"isStarred": true}));
    std::fs::rename(&home.data, home.path.join("first")).unwrap();
    run_with_record(&home, "plain", json!({}));
    std::fs::rename(&home.data, home.path.join("second")).unwrap();
    let plan = home.json("--desktop-dir first scan --keep 0 --desktop-dir second");
    assert_eq!(buckets(&plan), "plain:sweep starred:pinned");
}

#[test]
fn another_claude_folder_never_costs_the_app_a_record() {
    for (has_tasks, has_config) in
        each_case([(false, false), (false, true), (true, false), (true, true)])
    {
        let home = Home::new();
        run_with_record(&home, "a", json!({}));
        run_with_record(&home, "starred", json!({"isStarred": true}));
        home.record("ghost", json!({}));
        if has_tasks {
            home.tasks(json!({}));
        }
        if has_config {
            home.config(json!({"desktop_dirs": [home.data]}).to_string());
        }
        let before = home.tree();
        copy_tree(&home.claude, &home.path.join("copy"));
        fs::create_dir_all(home.path.join("empty/projects")).unwrap();
        // This lets the home folder (`.` below) pass for a Claude folder. The tasks' files are
        // inside it too, but that must not make the data dir its own.
        fs::create_dir(home.path.join("projects")).unwrap();
        for folder in each_case(["copy", "empty", "."]) {
            let arguments =
                format!("--claude-dir {folder} sweep --yes --keep 0 --live-window-minutes 0");
            home.ok(&arguments).says("belong to another Claude folder");
        }
        let left = |id: &str| home.path.join(format!("copy/projects/p/{id}.jsonl")).exists();
        assert_eq!((left("a"), left("starred")), (false, true));
        let mut after = home.tree();
        after.retain(|path, _| path.starts_with(".claude") || before.contains_key(path));
        assert_eq!(after, before);
    }
}

#[test]
fn named_data_dirs_replace_the_conventional_ones() {
    for (flag, config) in
        each_case([("--desktop-dir profile", "{}"), ("", r#"{"desktop_dirs": ["~/profile"]}"#)])
    {
        let home = Home::new();
        let conventional = run_with_record(&home, "a", json!({}));
        copy_tree(&home.data, &home.path.join("profile"));
        home.config(config);
        let named = home.path.join("profile/claude-code-sessions/account/org/local_a.json");
        home.ok(&format!("sweep --yes --keep 0 {flag}"));
        assert!(conventional.exists());
        assert!(!named.exists());
        home.ok("restore a");
        assert!(named.exists());
    }
}

#[test]
#[cfg(unix)]
fn a_data_dir_behind_a_broken_link_is_not_taken_for_no_app() {
    let home = Home::new();
    home.run("a", "r", DAY);
    fs::create_dir_all(home.data.parent().unwrap()).unwrap();
    std::os::unix::fs::symlink("/unmounted", &home.data).unwrap();
    assert_eq!(buckets(&home.exits(1, "sweep --yes --keep 0 --json").json()), "a:unreadable");
}

#[test]
#[cfg(unix)]
fn a_record_that_two_data_dirs_share_is_moved_once() {
    let home = Home::new();
    let record = run_with_record(&home, "a", json!({}));
    let second = home.data.with_file_name("Claude-3p");
    fs::create_dir(&second).unwrap();
    let name = "claude-code-sessions";
    std::os::unix::fs::symlink(home.data.join(name), second.join(name)).unwrap();
    home.ok("sweep --yes --keep 0").says("deleted a");
    assert!(!record.exists());
}
