//! What only Windows has: files that others hold, the app's lockfile, drives, and Task Scheduler.

use std::fs::{self, File};
use std::io::Write;
use std::os::windows::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::json;
use tempfile::TempDir;

use crate::home::*;
use crate::sandbox::*;

const SWEEP: &str = "sweep --yes --keep 0";
const SET_PERIOD: &str = "retention --set 400 --yes";

const SHARE_NOTHING: u32 = 0;
const SHARE_READING: u32 = 1;
/// As C's `fopen` does: others may read and write, but not rename or delete.
const SHARE_CONTENT: u32 = 3;

fn hold(path: &Path, sharing: u32) -> File {
    File::options().read(true).share_mode(sharing).open(path).unwrap()
}

/// Past the test runner's capture, so that it shows although the test passes.
#[allow(clippy::explicit_write)]
fn say_skipped(why: &str) {
    let test = std::thread::current();
    writeln!(std::io::stderr(), "SKIPPED {}: {why}", test.name().unwrap_or("a test")).unwrap();
}

fn names_in(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.map(|entry| entry.file_name().into_string().unwrap()).collect()
}

fn is_being_written(folder: &Path) -> bool {
    names_in(folder).iter().any(|name| name.starts_with(".tmp"))
}

/// Holds the file until the command has come to it, and a moment longer.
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

fn home_with_a_whole_run() -> Home {
    let home = Home::new();
    home.long_cleanup_period();
    home.run("a", "r", DAY);
    home.side_files("a");
    home.record("a", json!({}));
    home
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
    for file in [home.transcript("a"), home.claude.join("debug/a.txt"), record] {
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
    for (file, arguments) in [
        (home.own().join("last-sweep.json"), SWEEP),
        (home.own().join("restored.json"), "restore b"),
        (home.claude.join("settings.json"), SET_PERIOD),
    ] {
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
    for ran in [swept, home.exits(1, "scan --keep 0"), home.ok("explain a")] {
        let said = ran.out + &ran.err;
        assert!(said.contains("cannot be read"), "{said}");
        assert!(!said.contains("kickoff") && !said.contains(r"\\?\"), "{said}");
    }
    drop(held);
    assert_eq!(home.tree(), before);
}

/// As the app holds it, but for its removal on closing, which can fail.
fn hold_lockfile(home: &Home) -> File {
    let mut options = File::options();
    options.write(true).create(true).share_mode(SHARE_READING);
    options.open(home.data.join("lockfile")).unwrap()
}

#[test]
fn the_lockfile_counts_only_while_it_is_held() {
    let home = home_with_a_whole_run();
    let held = hold_lockfile(&home);
    home.exits(3, SWEEP).warns("refusing").warns("lockfile");
    assert_eq!(home.json("status")["app_running"], true);
    drop(held);
    home.ok(SWEEP).says("deleted a");
    assert!(home.data.join("lockfile").exists());
}

#[test]
fn a_waiting_sweep_starts_once_the_lockfile_is_released_although_it_stays() {
    let home = home_with_a_whole_run();
    let held = hold_lockfile(&home);
    let mut sweep = home.start("sweep --yes --keep 0 --wait forever");
    eventually(|| home.last_result().as_deref() == Some("waiting"));
    drop(held);
    // This gives up long before the waiter's next full look.
    eventually(|| !sweep.is_running());
    assert_eq!(sweep.finish().says("deleted a").code, 0);
    assert!(home.data.join("lockfile").exists());
}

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
        // Nor can it wait for a program of that system, which is reported as an error.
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

fn system_folder() -> PathBuf {
    Path::new(&std::env::var_os("SYSTEMROOT").unwrap()).join("System32")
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

    // Here a folder moves file by file, so one that is held stops it half-way.
    for file in ["p/a.jsonl", "p/a/tool-results/out.txt"] {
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

/// Returns the folder in which the stand-in keeps its files.
fn fake_schtasks(home: &Home) -> PathBuf {
    let built = Path::new(BINARY).with_file_name("examples").join("stand-in-for-schtasks.exe");
    let program = fs::read(built).expect("`cargo build --examples` builds the stand-in");
    write(&home.path.join("bin/schtasks.exe"), program);
    home.path.join("bin")
}

fn from_utf16(path: &Path) -> String {
    encoding_rs::UTF_16LE.decode(&fs::read(path).unwrap()).0.into_owned()
}

#[test]
fn the_task_is_installed_started_and_removed() {
    let home = Home::named("my home & é日");
    let scheduler = fake_schtasks(&home);
    let tasks = || names_in(&scheduler.join("tasks"));
    home.ok("schedule install").says("Task Scheduler").says("dry run");
    assert_eq!(tasks(), [""; 0]);

    home.ok("schedule install --yes");
    let [name] = &tasks()[..] else { panic!("not one task: {:?}", tasks()) };
    let calls = fs::read_to_string(scheduler.join("calls")).unwrap();
    assert!(calls.contains(&format!("/End /TN {name}\n/Run /TN {name}\n")), "{calls}");
    let xml = from_utf16(&scheduler.join("tasks").join(name));
    let folder = home.claude.display().to_string().replace('&', "&amp;");
    assert!(xml.contains(&format!(r#"--claude-dir "{folder}" sweep --yes"#)), "{xml}");
    assert!(!xml.contains(r"\\?\"), "{xml}");
    assert_eq!(home.json("schedule show")["job"]["scheduler"], "schtasks");
    home.ok("status --check");

    home.ok("schedule remove --yes");
    assert!(tasks().is_empty() && !home.own().join("task.xml").exists());
    assert_eq!(home.json("schedule show")["installed"], false);
}

#[test]
fn a_task_that_is_disabled_or_deleted_is_a_fault() {
    let home = Home::new();
    let tasks = fake_schtasks(&home).join("tasks");
    home.ok("schedule install --yes");
    let task = tasks.join(&names_in(&tasks)[0]);
    let disabled = from_utf16(&task).replace("<Settings>", "<Settings><Enabled>false</Enabled>");
    write(&task, disabled.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    home.exits(1, "status --check").says("removed or switched off");
    fs::remove_file(task).unwrap();
    home.exits(1, "status --check").says("removed or switched off");
}

#[test]
fn a_task_that_is_refused_is_not_recorded_as_installed() {
    let home = Home::new();
    write(&fake_schtasks(&home).join("refuse"), "");
    home.exits(1, "schedule install --yes").warns("Access is denied");
    assert_eq!(home.json("schedule show")["installed"], false);
    assert!(!home.own().join("task.xml").exists());
}

#[test]
fn the_real_schtasks_takes_the_task() {
    if std::env::var_os("SWEEPER_TEST_REAL_SCHTASKS").is_none_or(|value| value != "1") {
        return say_skipped("only .ci/windows-tests has a Task Scheduler to throw away");
    }
    let home = Home::new();
    let run = |arguments| exits(0, home.command(arguments).env("PATH", system_folder()));
    let tasks = system_folder().join("Tasks");
    let ours = || names_in(&tasks).into_iter().filter(|name| name.starts_with("routine-sweeper-"));
    run("schedule install --yes");
    assert_eq!(ours().count(), 1);
    run("schedule remove --yes");
    assert_eq!(ours().count(), 0);
}
