//! Telling whether the desktop app is running.

use serde_json::json;

use crate::home::*;
use crate::sandbox::*;

#[test]
fn a_process_with_the_apps_name_blocks_only_its_own_home() {
    let (home, other) = (Home::new(), Home::new());
    let run = home.run("a", "r", DAY);
    other.run("a", "r", DAY);
    let app = home.start_app();
    home.exits(3, SWEEP).warns("refusing").warns(&format!("pid {}", app.0.id()));
    assert!(run.exists());
    assert_eq!(home.json("status")["app_running"], true);
    other.ok(SWEEP).says("deleted a");
    drop(app);
    home.ok(SWEEP).says("deleted a");
}

#[test]
#[cfg(target_os = "linux")]
fn a_zombie_is_not_the_app() {
    let home = Home::new();
    home.run("a", "r", DAY);
    let mut app = home.start_app();
    app.0.kill().unwrap();
    eventually(|| {
        std::fs::read_to_string(format!("/proc/{}/stat", app.0.id())).unwrap().contains(") Z")
    });
    home.ok(SWEEP).says("deleted a");
}

#[test]
#[cfg(unix)]
fn the_apps_lock_counts_only_while_its_process_lives() {
    let home = Home::new();
    home.record("a", json!({}));
    let (lock, host) = (home.data.join("SingletonLock"), sysinfo::System::host_name().unwrap());
    let is_running = || home.json("status")["app_running"] == true;
    write(&lock, format!("{host}-{}", std::process::id()));
    assert!(!is_running());
    let pid = std::process::id();
    for (target, held) in each_case([
        (format!("{host}-{pid}"), true),
        (format!("{host}-{DEAD_PID}"), false),
        (format!("not-{host}-{pid}"), false),
    ]) {
        std::fs::remove_file(&lock).unwrap();
        std::os::unix::fs::symlink(&target, &lock).unwrap();
        assert_eq!(is_running(), held, "{target}");
    }
}

#[test]
fn a_worker_that_has_lingered_for_a_day_is_not_the_app() {
    let home = Home::new();
    home.run("a", "r", DAY);
    home.run("b", "r", DAY);
    home.registry_entry("cli", json!({"pid": null, "sessionId": "x", "entrypoint": "cli"}));
    let entry = home.registry_entry(
        "1",
        json!({"pid": null, "sessionId": "a", "entrypoint": "claude-desktop"}),
    );
    home.exits(3, SWEEP);
    set_age(&entry, 25.0 * HOUR);
    assert_eq!(home.json(SWEEP)["deleted"], json!(["b"]));
}

#[test]
fn another_machines_session_keeps_its_run_and_is_not_the_app() {
    let home = Home::new();
    home.run("theirs", "r", DAY);
    home.run("a", "r", DAY);
    home.registry_entry("1", json!({"pid": 4242, "sessionId": "theirs", "entrypoint": "claude-desktop", "pidDomain": "linux:another"}));
    assert_eq!(home.json(SWEEP)["deleted"], json!(["a"]));
}

#[test]
fn force_says_that_rows_may_come_back_and_not_that_it_would_refuse() {
    let home = Home::new();
    home.run("a", "r", DAY);
    home.registry_entry("1", json!({"pid": null, "entrypoint": "claude-desktop"}));
    let preview = home.ok("sweep --keep 0 --force");
    preview.says("may come back").says("sweep --yes --force").never_says("refuse");
    home.ok("sweep --yes --keep 0 --force").says("may come back");
}
