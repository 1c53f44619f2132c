//! Files and folders that the system refuses to read or write, and running as root.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use serde_json::json;

use crate::home::*;
use crate::sandbox::*;

fn with_mode<T>(path: &Path, mode: u32, action: impl FnOnce() -> T) -> T {
    let before = path.metadata().unwrap().permissions();
    fs::set_permissions(path, PermissionsExt::from_mode(mode)).unwrap();
    let result = action();
    fs::set_permissions(path, before).unwrap();
    result
}

#[test]
fn what_cannot_be_read_is_never_taken_for_absent() {
    let org = "DATA/claude-code-sessions/account/org";
    let cases = [
        (".claude/projects/q", "a:sweep ghost:unverified"),
        (".claude/uploads", "a:unreadable ghost:unreadable"),
        (".claude/sessions", "a:unreadable ghost:unreadable"),
        (org, "a:unreadable"),
        ("DATA/claude-code-sessions", "a:unreadable"),
        ("DATA/claude_desktop_config.json", "a:unreadable ghost:unreadable"),
    ];
    for (name, expected) in each_case(cases) {
        let home = Home::new();
        home.run("a", "r", DAY);
        home.record("a", json!({}));
        home.record("ghost", json!({}));
        write(&home.data.join("claude_desktop_config.json"), "{}");
        let path = home.path.join(name.replace("DATA", home.data.to_str().unwrap()));
        if !path.exists() {
            fs::create_dir(&path).unwrap();
        }
        let ran =
            with_mode(&path, 0o000, || home.exits_unprivileged(1, &format!("{SWEEP} --json")));
        ran.warns("cannot read").warns(path.file_name().unwrap().to_str().unwrap());
        assert_eq!(buckets(&ran.json()), expected, "{name}");
        assert!(home.org("account").join("local_ghost.json").exists());
    }
}

#[test]
fn a_run_in_a_read_only_folder_stays_whole_and_the_sweep_says_so() {
    let home = Home::new();
    home.run("a", "r", DAY);
    home.record("a", json!({}));
    write(&home.claude.join("debug/a.txt"), "x");
    let before = home.tree();
    for folder in
        each_case([home.claude.join("projects/p"), home.claude.join("debug"), home.org("account")])
    {
        with_mode(&folder, 0o555, || home.exits_unprivileged(1, SWEEP))
            .warns("failed a: cannot move");
        assert_eq!(home.tree(), before);
        assert_eq!(home.last_result().unwrap(), "failed");
    }
}

#[test]
fn a_restore_into_a_read_only_folder_loses_nothing() {
    let home = Home::new();
    home.run("a", "r", DAY);
    let before = home.tree();
    home.exits_unprivileged(0, SWEEP);
    with_mode(&home.claude.join("projects/p"), 0o555, || home.exits_unprivileged(1, "restore a"));
    home.exits_unprivileged(0, "restore a");
    assert_eq!(home.tree(), before);
}

#[test]
fn a_read_only_folder_among_a_runs_files_is_purged() {
    let home = Home::new();
    home.run("a", "r", DAY);
    let folder = home.claude.join("projects/p/a/modules");
    write(&folder.join("file"), "x");
    fs::set_permissions(&folder, PermissionsExt::from_mode(0o555)).unwrap();
    home.exits_unprivileged(0, "sweep --yes --keep 0 --undo-days 0");
    assert_eq!(fs::read_dir(home.own().join("trash")).unwrap().count(), 0);
}

#[test]
fn a_sweep_that_cannot_even_record_its_failure_is_a_fault() {
    let home = Home::new();
    home.run("a", "r", DAY);
    with_mode(&home.claude, 0o555, || {
        home.exits_unprivileged(1, SWEEP);
        home.exits_unprivileged(1, "status --check").says("No sweep can write in");
    });
    home.exits_unprivileged(0, "status --check");
}

#[test]
fn a_failure_to_move_is_not_cleared_by_a_sweep_that_the_app_puts_off() {
    let home = Home::new();
    home.run("a", "r", DAY);
    with_mode(&home.claude.join("projects/p"), 0o555, || home.exits_unprivileged(1, SWEEP));
    let app = home.registry_entry("1", json!({"pid": null, "entrypoint": "claude-desktop"}));
    home.exits_unprivileged(3, SWEEP);
    home.exits_unprivileged(1, "status --check").says("cannot move");
    fs::remove_file(app).unwrap();
    home.exits_unprivileged(0, "sweep --yes --keep 100");
    home.exits_unprivileged(1, "status --check");
    home.exits_unprivileged(0, SWEEP);
    home.exits_unprivileged(0, "status --check");
}

#[test]
fn root_writes_nothing_in_anothers_folder() {
    let home = Home::new();
    home.run("a", "r", DAY);
    // Only root can test this: the system itself keeps other users out of the folder.
    if !home.give_away() {
        return;
    }
    let before = home.whole_tree();
    for command in each_case([
        SWEEP,
        "sweep --log x",
        "sweep --yes --kepp --log x",
        "restore a",
        "trash --empty --yes",
        "retention --set 9 --yes",
        "schedule install --yes",
        "schedule remove --yes",
    ]) {
        home.exits(2, command).warns("sudo -u");
    }
    home.ok("sweep --keep 0");
    assert_eq!(home.whole_tree(), before);
}

#[test]
fn a_purge_is_reported_although_the_sweep_then_fails() {
    let home = Home::new();
    home.run("old", "r", DAY);
    home.ok(SWEEP);
    crate::setups::expire(&home);
    home.run("new", "r", DAY);
    let trash = home.own().join("trash");
    std::fs::set_permissions(&trash, std::os::unix::fs::PermissionsExt::from_mode(0o555)).unwrap();
    let document = home.exits_unprivileged(1, &format!("{SWEEP} --json")).json();
    std::fs::set_permissions(&trash, std::os::unix::fs::PermissionsExt::from_mode(0o700)).unwrap();
    assert_eq!(document["purged"], serde_json::json!(["old"]));
    assert!(document["error"].as_str().unwrap().contains("cannot create"), "{document}");
}

#[test]
fn the_advice_for_a_data_dir_that_is_denied_is_to_grant_access() {
    let home = Home::new();
    home.session(
        "a",
        DAY,
        &[with(user(kickoff("r")), json!({"entrypoint": "claude-desktop"})), answer()],
    );
    home.record("a", json!({}));
    with_mode(&home.data, 0o000, || {
        for (command, code) in
            each_case([("scan --keep 0", 1), ("explain a --keep 0", 0), (SWEEP, 1)])
        {
            let ran = home.exits_unprivileged(code, command);
            for wrong_advice in ["unlinked", "move it away"] {
                assert!(!format!("{ran:?}").contains(wrong_advice), "{ran:?}");
            }
        }
        home.exits_unprivileged(1, "status --check")
            .says("Full Disk Access")
            .never_says("move it away");
        home.exits_unprivileged(1, &format!("{SWEEP} --include-unlinked --include-unreadable"));
    });
    assert!(home.transcript("a").exists());
}
