//! Telling that the desktop app is running, and waiting for it to quit.

use std::thread::sleep;
use std::time::Duration;

use serde_json::json;

use crate::home::*;
use crate::sandbox::*;

const SWEEP: &str = "sweep --yes --keep 0";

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
    for (target, held) in [
        (format!("{host}-{pid}"), true),
        (format!("{host}-{DEAD_PID}"), false),
        (format!("not-{host}-{pid}"), false),
    ] {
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
fn a_waiting_sweep_starts_when_the_app_is_gone_and_sees_what_came_just_before() {
    let home = Home::new();
    for id in ["goes", "listed", "replied", "starred", "pinned", "lingers"] {
        home.run(id, "r", DAY);
        home.record(id, json!({}));
    }
    let app = home.start_app();
    let sweep = home.start("sweep --yes --keep 0 --live-window-minutes 0 --wait forever --json");
    eventually(|| home.last_result().as_deref() == Some("waiting"));

    home.config(r#"{"whitelist": ["listed"]}"#);
    append(&home.transcript("replied"), user("keep this"));
    home.record("starred", json!({"isStarred": true}));
    let pins =
        json!({"preferences": {"epitaxyPrefs": {"starred-local-code-sessions": ["local_pinned"]}}});
    write(&home.data.join("claude_desktop_config.json"), pins.to_string());
    home.registry_entry(
        "1",
        json!({"pid": null, "sessionId": "lingers", "entrypoint": "claude-desktop"}),
    );
    drop(app);
    let ran = sweep.finish();
    assert_eq!((ran.code, &ran.json()["deleted"]), (0, &json!(["goes"])));
}

#[test]
fn an_app_that_flaps_leaves_every_run_whole() {
    let home = Home::new();
    home.long_cleanup_period();
    for index in 0..300 {
        home.run(&format!("r{index}"), "r", DAY);
        home.record(&format!("r{index}"), json!({}));
    }
    let before = home.tree();
    let mut app = home.start_app();
    let mut sweep = home.start("sweep --yes --keep 0 --wait forever");
    eventually(|| home.last_result().is_some());
    for gap in (10..).step_by(10) {
        drop(app);
        sleep(Duration::from_millis(gap));
        app = home.start_app();
        sleep(Duration::from_millis(50));
        if !sweep.is_running() {
            break;
        }
    }
    assert_eq!(sweep.finish().out.matches("\ndeleted ").count(), 300);
    drop(app);
    home.ok("restore --routine r");
    assert_eq!(home.tree(), before);
}

#[test]
fn a_second_waiter_makes_an_attempt_and_leaves_the_waiting_only_to_its_twin() {
    let home = Home::new();
    home.run("a", "r", DAY);
    home.run("b", "other", DAY);
    let app = home.start_app();
    let narrow = "sweep --yes --keep 0 --routine other --wait forever";
    let first = home.start(narrow);
    eventually(|| home.last_result().is_some());
    std::fs::remove_file(home.own().join("last-sweep.json")).unwrap();
    home.ok(narrow).says("already waiting");
    assert_eq!(home.last_result().unwrap(), "waiting");

    std::fs::remove_file(home.own().join("last-sweep.json")).unwrap();
    let second = home.start("sweep --yes --keep 0 --wait forever");
    eventually(|| home.last_result().is_some());
    drop(app);
    assert_eq!((first.finish().code, second.finish().says("deleted a").code), (0, 0));
}

#[test]
fn a_timeout_is_one_line_and_the_wait_does_not_hold_up_purging() {
    let home = Home::new();
    home.run("old", "r", DAY);
    home.ok("sweep --yes --keep 0 --undo-days 0.00004");
    let run = home.run("a", "r", DAY);
    let _app = home.start_app();
    let mut waiter = home.start("sweep --yes --keep 0 --wait 1h");
    eventually(|| ids(&home.json("trash")["runs"]).is_empty());
    assert!(waiter.is_running());
    drop(waiter);

    let ran = home.exits(3, "sweep --yes --keep 0 --wait 1s");
    assert_eq!((ran.warns("refusing").err.lines().count(), &*ran.out), (1, ""));
    assert!(run.exists());
}

#[test]
fn removing_the_job_ends_its_waiter() {
    let home = Home::new();
    let run = home.run("a", "r", DAY);
    let mut app = home.start_app();
    let waiter = home.start("sweep --yes --keep 0 --wait forever");
    eventually(|| home.last_result().is_some());
    home.ok("status").says("A sweep is waiting now");
    home.ok("schedule remove").says("end the sweep");
    home.ok("schedule remove --yes").says("Ended the sweep");
    assert_eq!(waiter.finish().says("Stopped waiting").code, 0);
    assert!(run.exists() && app.is_running());
}

#[test]
fn check_fails_after_a_failure_or_a_week_of_refusals() {
    let home = Home::new();
    home.run("a", "r", DAY);
    home.ok("status").says("none yet");
    assert_eq!(home.ok("status --check").out, "");
    home.config("{");
    home.exits(2, SWEEP);
    home.exits(1, "status --check").says("The last sweep failed").warns("routine-sweeper.json");
    home.config("{}");
    home.exits(1, "status --check").says("The last sweep failed");

    let app = home.registry_entry("1", json!({"pid": null, "entrypoint": "claude-desktop"}));
    home.exits(3, SWEEP);
    home.ok("status --check");
    home.ok("status").says("Put off");
    let path = home.own().join("last-sweep.json");
    let last = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
    let since = jiff::Timestamp::from_millisecond(epoch_ms(7.1 * DAY)).unwrap();
    write(&path, with(last, json!({"put_off_since": since})).to_string());
    home.exits(3, SWEEP);
    home.ok("sweep --yes --routine another");
    home.exits(1, "status --check").says("put off for 7 days").says("No sweep is waiting");

    std::fs::remove_file(app).unwrap();
    home.ok(SWEEP);
    home.ok("status --check");
    home.ok("status").says("Swept 1 run");
}
