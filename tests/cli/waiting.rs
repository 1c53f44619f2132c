//! `sweep --wait`: waiting for the desktop app to quit, and what ends the wait.

use std::thread::sleep;
use std::time::Duration;

use serde_json::json;

use crate::home::*;
use crate::sandbox::*;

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
    assert!(run.exists());
    assert!(app.is_running());
}

#[test]
#[cfg(unix)]
fn a_waiter_whose_folder_is_deleted_ends() {
    let home = Home::new();
    let run = home.run("a", "r", DAY);
    let _app = home.start_app();
    let mut waiter = home.start("sweep --yes --keep 0 --wait forever");
    eventually(|| home.last_result().is_some());
    std::fs::rename(home.own(), home.path.join("deleted")).unwrap();
    eventually(|| !waiter.is_running());
    waiter.finish().says("Stopped waiting");
    assert!(run.exists());
}
