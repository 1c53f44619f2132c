//! Sweeping and restoring files that are on another drive than the trash.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::json;
use tempfile::TempDir;

use crate::home::*;
use crate::sandbox::*;
use crate::windows_helpers::*;

fn on_second_drive(home: &Home) -> Option<TempDir> {
    let place = PathBuf::from(std::env::var_os("SWEEPER_TEST_SECOND_DRIVE").unwrap_or_default());
    if !place.is_absolute() || place.components().next() == home.path.components().next() {
        say_skipped("SWEEPER_TEST_SECOND_DRIVE names no folder on another drive");
        return None;
    }
    let folder = TempDir::new_in(place).unwrap();
    let probe = home.path.join("probe");
    write(&probe, "");
    let refusal = fs::rename(&probe, folder.path().join("probe")).unwrap_err();
    assert_eq!(refusal.kind(), std::io::ErrorKind::CrossesDevices);
    fs::remove_file(probe).unwrap();
    Some(folder)
}

/// Makes an empty folder a link to one on the second drive.
fn link_to_second_drive(home: &Home, link: &Path) -> Option<TempDir> {
    let folder = on_second_drive(home)?;
    let (parent, name) = (link.parent().unwrap(), link.file_name().unwrap());
    fs::remove_dir(link).unwrap();
    if let Ok(drive) = std::env::var("SWEEPER_TEST_SECOND_DRIVE_IN_UNIX") {
        // Wine cannot make links, but follows those of the system beneath it.
        let target = format!("{drive}/{}", folder.path().file_name().unwrap().display());
        let mut ln = home.program(r"Z:\bin\ln");
        // Wine cannot wait for a Unix program and returns an error, so wait for the link instead.
        let _ = ln.current_dir(parent).args(["-s", &target]).arg(name).status();
        eventually(|| link.exists());
    } else {
        // A junction, which unlike a symbolic link takes no privilege.
        let mut mklink = home.program(system_folder().join("cmd.exe"));
        let target = std::path::absolute(folder.path()).unwrap();
        exits(
            0,
            mklink.current_dir(parent).args(["/D", "/C", "mklink", "/J"]).arg(name).arg(target),
        );
    }
    Some(folder)
}

/// The files in a folder outside the home, in the form in which the home's are compared.
fn tree_of(folder: &Path) -> Tree {
    let mut elsewhere = Home::new();
    elsewhere.path = folder.to_owned();
    elsewhere.whole_tree()
}

#[test]
fn a_restore_undoes_a_sweep_of_projects_on_another_drive() {
    let home = Home::new();
    let Some(projects) = link_to_second_drive(&home, &home.claude.join("projects")) else { return };
    home.long_cleanup_period();
    home.run("a", "r", DAY);
    home.side_files("a");
    let before = tree_of(projects.path());

    // Between drives a folder moves file by file, so a held file stops the move half-way.
    for file in each_case(["p/a.jsonl", "p/a/tool-results/out.txt"]) {
        let held = hold(&projects.path().join(file), SHARE_CONTENT);
        home.exits(1, SWEEP).warns("failed a: cannot move");
        drop(held);
        assert_eq!(tree_of(projects.path()), before, "{file}");
        assert_eq!(ids(&home.json("trash")["runs"]), "");
    }

    home.ok(SWEEP).says("deleted a");
    assert_eq!(names_in(&projects.path().join("p")), [""; 0]);
    home.ok("restore a");
    assert_eq!(tree_of(projects.path()), before);
}

#[test]
fn a_restore_undoes_a_sweep_of_a_data_dir_on_another_drive() {
    let mut home = Home::new();
    let Some(data) = on_second_drive(&home) else { return };
    home.data = data.path().join("Claude");
    home.long_cleanup_period();
    home.run("a", "r", DAY);
    let record = home.record("a", json!({}));
    let trees = || (home.tree(), tree_of(data.path()));
    let before = trees();
    let run = |code, arguments| exits(code, home.command(arguments).env("APPDATA", data.path()));

    let held = hold(&record, SHARE_CONTENT);
    run(1, SWEEP).warns("failed a: cannot move");
    drop(held);
    assert_eq!(trees(), before);

    run(0, SWEEP).says("deleted a");
    assert!(!record.exists());
    run(0, "restore a");
    assert_eq!(trees(), before);
}
