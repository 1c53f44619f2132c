//! The scheduled job in Task Scheduler, against a stand-in for `schtasks` and the real one.

use std::fs;
use std::path::{Path, PathBuf};

use crate::home::*;
use crate::sandbox::*;
use crate::windows_helpers::*;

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
    assert_eq!(xml.matches("<UserId>S-1-").count(), 2, "{xml}");
    assert_eq!(home.json("schedule show")["job"]["scheduler"], "schtasks");
    home.ok("status --check");

    home.ok("schedule remove --yes");
    assert!(tasks().is_empty());
    assert!(!home.own().join("task.xml").exists());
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
    write(&fake_schtasks(&home).join("refuse"), "ERROR: Access is denied.");
    home.exits(1, "schedule install --yes").warns("Access is denied");
    assert_eq!(home.json("schedule show")["installed"], false);
    assert!(!home.own().join("task.xml").exists());
}

#[test]
fn a_refusal_is_no_missing_task_and_is_read_in_the_consoles_code_page() {
    let home = Home::new();
    let scheduler = fake_schtasks(&home);
    home.ok("schedule install --yes");
    // In code pages 437 and 850, which English and Western European systems use.
    write(&scheduler.join("refuse"), b"ERREUR : Acc\x8as refus\x82.\r\n");
    home.exits(1, "status --check").says("Accès refusé. Mend");
    home.exits(1, "schedule remove --yes").warns("Accès refusé");
    assert!(home.own().join("job.json").exists());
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
