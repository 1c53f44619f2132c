//! Files that another program holds open, which Windows then refuses to move, replace or read.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::home::*;
use crate::sandbox::*;
use crate::windows_helpers::*;

const SET_PERIOD: &str = "retention --set 400 --yes";

fn is_being_written(folder: &Path) -> bool {
    names_in(folder).iter().any(|name| name.starts_with(".tmp"))
}

/// Runs a command, which must succeed, while `file` is held open. The file is released a moment
/// after `is_there` says that the command has reached it.
#[track_caller]
fn despite_a_brief_hold(home: &Home, file: &Path, arguments: &str, is_there: impl Fn() -> bool) {
    let held = hold(file, SHARE_CONTENT);
    let mut command = home.start(arguments);
    eventually(|| is_there() || !command.is_running());
    std::thread::sleep(Duration::from_millis(150));
    drop(held);
    let ran = command.finish();
    assert_eq!((ran.code, &*ran.err), (0, ""), "{}", file.display());
}

fn first_sweep(home: &Home) -> PathBuf {
    home.own().join("trash/sweep-1")
}

fn has_begun_to_move(home: &Home) -> bool {
    names_in(&first_sweep(home)).iter().any(|name| first_sweep(home).join(name).is_dir())
}

fn trashed_transcript(home: &Home) -> PathBuf {
    let is_transcript = |path: &PathBuf| {
        fs::read_to_string(path).is_ok_and(|text| text.contains("<scheduled-task"))
    };
    let paths = home.whole_tree().into_keys().map(|path| home.path.join(path));
    paths.filter(|path| path.starts_with(first_sweep(home))).find(is_transcript).unwrap()
}

#[test]
fn a_run_with_a_held_file_stays_whole_and_the_others_are_swept() {
    let home = home_with_a_whole_run();
    let before = home.tree();
    let record = home.org("account").join("local_a.json");
    for file in each_case([home.transcript("a"), home.claude.join("debug/a.txt"), record]) {
        home.run("free", "r", DAY);
        let held = hold(&file, SHARE_CONTENT);
        home.exits(1, SWEEP).warns("failed a: cannot move").says("deleted free");
        drop(held);
        assert_eq!(home.tree(), before);
        home.exits(1, "status --check").says("cannot move");
    }
    home.ok(SWEEP).says("deleted a");
}

#[test]
fn a_sweep_sits_out_a_brief_hold() {
    let home = home_with_a_whole_run();
    despite_a_brief_hold(&home, &home.transcript("a"), SWEEP, || has_begun_to_move(&home));
    assert_eq!(ids(&home.json("trash")["runs"]), "a");
}

#[test]
fn a_restore_of_a_held_file_loses_nothing_and_can_be_repeated() {
    let home = home_with_a_whole_run();
    let before = home.tree();
    home.ok(SWEEP);
    let held = hold(&trashed_transcript(&home), SHARE_CONTENT);
    home.exits(1, "restore a").warns("a: cannot");
    drop(held);
    home.ok("restore a");
    assert_eq!(home.tree(), before);
    assert_eq!(names_in(&home.own().join("trash")), [""; 0]);
}

#[test]
fn a_restore_sits_out_a_brief_hold() {
    let home = home_with_a_whole_run();
    let before = home.tree();
    home.ok(SWEEP);
    let has_begun = || home.own().join("restored.json").exists();
    despite_a_brief_hold(&home, &trashed_transcript(&home), "restore a", has_begun);
    assert_eq!(home.tree(), before);
}

#[test]
fn a_purge_of_a_held_file_is_reported_and_finished_later() {
    let home = home_with_a_whole_run();
    home.ok(SWEEP);
    let held = hold(&trashed_transcript(&home), SHARE_CONTENT);
    home.exits(1, "trash --empty --yes").warns("a: cannot");
    drop(held);
    home.ok("trash --empty --yes");
    assert_eq!(names_in(&home.own().join("trash")), [""; 0]);
}

#[test]
fn a_passing_reader_of_our_files_or_the_settings_fails_no_command() {
    let home = home_with_a_whole_run();
    home.run("b", "r", DAY);
    home.ok(SWEEP);
    home.ok("restore a");
    for (file, arguments) in each_case([
        (home.own().join("last-sweep.json"), SWEEP),
        (home.own().join("restored.json"), "restore b"),
        (home.claude.join("settings.json"), SET_PERIOD),
    ]) {
        let before = fs::read(&file).unwrap();
        despite_a_brief_hold(&home, &file, arguments, || is_being_written(file.parent().unwrap()));
        assert_ne!(fs::read(&file).unwrap(), before, "{arguments}");
    }
}

#[test]
fn a_reader_that_stays_but_shares_the_file_fails_no_command() {
    let home = home_with_a_whole_run();
    let [old, new] = ["old", "new"].map(|name| home.path.join(name));
    [&old, &new].iter().for_each(|path| write(path, ""));
    let _reader = File::open(&old).unwrap();
    if fs::rename(new, old).is_err() {
        return say_skipped("unlike NTFS, this file system cannot replace a file that is open");
    }
    home.ok(SWEEP);
    let settings = home.claude.join("settings.json");
    let _readers =
        [&settings, &home.own().join("last-sweep.json")].map(|path| File::open(path).unwrap());
    home.ok(SWEEP);
    home.ok(SET_PERIOD);
    assert!(fs::read_to_string(settings).unwrap().contains("400"));
}

#[test]
fn settings_that_stay_held_are_left_as_they_were() {
    let home = home_with_a_whole_run();
    let before = home.tree();
    let held = hold(&home.claude.join("settings.json"), SHARE_READING);
    let ran = home.exits(1, SET_PERIOD);
    assert!(!ran.warns("cannot write").warns("settings.json").err.contains(r"\\?\"), "{ran:?}");
    drop(held);
    assert_eq!(home.tree(), before);
}

#[test]
fn a_transcript_that_is_locked_against_reading_is_kept_and_named() {
    let home = home_with_a_whole_run();
    let before = home.tree();
    let held = hold(&home.transcript("a"), SHARE_NOTHING);
    let swept = home.exits(1, SWEEP);
    swept.warns("cannot read").warns("a.jsonl");
    let forced = home.exits(1, &format!("{SWEEP} --include-unreadable --include-unlinked --json"));
    assert_eq!(buckets(&forced.json()), "a:unreadable");
    let (scanned, explained) = (home.exits(1, "scan --keep 0"), home.ok("explain a"));
    for (command, ran) in [("sweep", swept), ("scan", scanned), ("explain", explained)] {
        let said = ran.out + &ran.err;
        assert!(said.contains("cannot be read"), "{command}: {said}");
        assert!(!said.contains("kickoff") && !said.contains(r"\\?\"), "{command}: {said}");
    }
    drop(held);
    assert_eq!(home.tree(), before);
}
