//! The trash folder itself: its privacy, and manifests, links and half-moved runs in it that cannot
//! be trusted.

use std::fs;

use serde_json::json;

use crate::home::*;
use crate::sandbox::*;
use crate::setups::*;

#[test]
#[cfg(unix)]
fn the_trash_is_private() {
    let home = Home::new();
    home.run("a", "r", DAY);
    home.ok(SWEEP);
    let permissions = home.own().join("trash").metadata().unwrap().permissions();
    assert_eq!(std::os::unix::fs::PermissionsExt::mode(&permissions) & 0o777, 0o700);
}

#[test]
fn a_manifest_that_cannot_be_trusted_is_reported_and_left_alone() {
    let bad_paths = [
        "../outside/a.jsonl",
        "projects/../a.jsonl",
        "projects/p/../../../a.jsonl",
        "/tmp/a.jsonl",
        "projects/p/b.jsonl",
        "projects/p/memory",
        "settings.json",
        "skills/a",
    ];
    let mut edits: Vec<_> = bad_paths.map(|path| ("/runs/0/files/0/path", json!(path))).into();
    edits.extend([("/version", json!(2)), ("/runs", json!([])), ("", json!("damaged"))]);
    for (pointer, value) in each_case(edits) {
        let home = Home::new();
        home.run("a", "r", DAY);
        home.ok(SWEEP);
        expire(&home);
        edit_manifest(&home, |manifest| *manifest.pointer_mut(pointer).unwrap() = value.clone());
        let without_result = || {
            let mut tree = home.whole_tree();
            tree.retain(|path, _| {
                !path.ends_with("last-sweep.json") && !path.ends_with("clock.json")
            });
            tree
        };
        let before = without_result();
        for command in each_case(["trash", "restore a", "trash --empty --yes", SWEEP]) {
            home.exits(1, command).warns("manifest.json");
        }
        assert_eq!(without_result(), before, "{value}");
    }
}

#[test]
fn a_manifest_cannot_send_a_record_to_a_folder_that_is_no_data_dir() {
    let home = Home::new();
    home.run("a", "r", DAY);
    home.record("a", json!({}));
    home.ok(SWEEP);
    let outside = home.path.join("outside");
    fs::create_dir(&outside).unwrap();
    edit_manifest(&home, |manifest| manifest["runs"][0]["files"][0]["data_dir"] = json!(outside));
    home.exits(1, "restore a").says("data dir is missing");
    assert_eq!(fs::read_dir(outside).unwrap().count(), 0);
}

#[test]
#[cfg(unix)]
fn a_link_in_the_trash_is_never_followed() {
    for name in each_case(["trash/sweep-1", "trash/sweep-1/run-0"]) {
        let home = Home::new();
        home.run("a", "r", DAY);
        home.ok(SWEEP);
        fs::rename(home.own().join(name), home.path.join("outside")).unwrap();
        std::os::unix::fs::symlink(home.path.join("outside"), home.own().join(name)).unwrap();
        let before = home.tree();
        home.exits(1, "trash --empty --yes");
        home.exits(1, "restore a");
        assert_eq!(home.tree(), before);
    }
}

#[test]
fn a_half_moved_run_is_not_judged_on_half_its_evidence() {
    let home = Home::new();
    home.run("a", "r", DAY);
    home.record("a", json!({}));
    home.ok(SWEEP);
    let folder = home.own().join("trash/sweep-1/run-0");
    fs::rename(folder.join("1-a.jsonl"), home.transcript("a")).unwrap();
    fs::rename(&folder, folder.with_extension("sweeping")).unwrap();
    assert_eq!(home.plan("--keep 0"), "a:unverified");
    home.ok("sweep --yes").says("Put back 1 run");
    assert_eq!(home.plan("--keep 0"), "a:sweep");
}

#[test]
fn the_trash_moves_with_the_claude_folder() {
    let home = Home::new();
    home.run("a", "r", DAY);
    let record = home.record("a", json!({}));
    home.ok(SWEEP);
    fs::rename(&home.claude, home.path.join("moved")).unwrap();
    home.ok("--claude-dir moved restore a");
    assert!(home.path.join("moved/projects/p/a.jsonl").exists());
    assert!(record.exists());
    assert!(!home.claude.exists());
}
