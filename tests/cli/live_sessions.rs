//! Claude Code's registry of open sessions, and which runs it keeps as live.

use serde_json::json;

use crate::home::*;
use crate::sandbox::*;

#[test]
fn an_empty_registry_entry_from_before_its_pid_was_reused_holds_nothing() {
    let home = Home::new();
    home.run("a", "r", DAY);
    let entry = home.claude.join(format!("sessions/{}.json", std::process::id()));
    write(&entry, "");
    set_age(&entry, 20.0 * DAY);
    home.ok(SWEEP).says("deleted a");
}

#[test]
fn one_live_entry_among_several_keeps_a_run() {
    let home = Home::new();
    home.run("a", "r", DAY);
    home.run("b", "r", DAY);
    for (name, pid) in [("1", DEAD_PID), ("2", std::process::id()), ("3", DEAD_PID)] {
        home.registry_entry(name, json!({"pid": pid, "sessionId": "a"}));
    }
    home.registry_entry("4", json!({"pid": DEAD_PID, "sessionId": "b"}));
    assert_eq!(home.plan("--keep 0"), "a:live b:sweep");
    assert_eq!(home.json("status")["lingering"], json!(["a"]));
}

#[test]
#[cfg(target_os = "linux")]
fn a_reused_pid_is_told_by_its_start() {
    let home = Home::new();
    let stat = std::fs::read_to_string("/proc/self/stat").unwrap();
    let ticks = stat.split(' ').nth(21).unwrap();
    for (id, start) in [("same", ticks), ("reused", "1")] {
        home.run(id, "r", DAY);
        home.registry_entry(
            id,
            json!({"pid": std::process::id(), "sessionId": id, "procStart": start}),
        );
    }
    assert_eq!(home.plan("--keep 0"), "reused:sweep same:live");
}

#[test]
fn a_cut_off_registry_entry_holds_back_every_run_while_its_process_lives() {
    let home = Home::new();
    let run = home.run("a", "r", DAY);
    let entry = |pid: u32| home.claude.join(format!("sessions/{pid}.json"));
    write(&entry(DEAD_PID), "{\"pid\":");
    assert_eq!(home.plan("--keep 0"), "a:sweep");
    write(&entry(std::process::id()), "{\"pid\":");
    home.exits(1, "sweep --yes --keep 0 --include-unreadable")
        .says("1 run held back")
        .warns("cannot read");
    assert!(run.exists());
}
