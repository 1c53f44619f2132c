//! The faults that `status --check` reports, and what clears them. Those of the scheduled job are
//! in `schedule_faults.rs`, and those that take days to arise are tested in `src/tests`.

use serde_json::{Value, json};

use crate::home::*;
use crate::sandbox::*;

fn newest_sessions(home: &Home, count: usize, lines: &[Value]) {
    (0..count).for_each(|index| drop(home.session(&format!("new{index}"), HOUR, lines)));
}

#[test]
fn a_new_shape_of_kickoff_is_a_fault() {
    for has_records in each_case([false, true]) {
        let home = Home::new();
        home.run("old", "r", DAY);
        home.run("wrongly-dated", "r", -300.0 * DAY);
        let lines = [user(format!("<context>7</context>{}", kickoff("r"))), answer()];
        for (count, code) in each_case([(4, 0), (5, 1)]) {
            newest_sessions(&home, count, &lines);
            (0..count)
                .filter(|_| has_records)
                .for_each(|index| drop(home.record(&format!("new{index}"), json!({}))));
            home.exits(code, "status --check");
        }
        home.exits(1, "sweep --yes").warns("not recognised");
        home.run("latest", "r", 0.5 * HOUR);
        home.ok("sweep --yes");
    }
}

#[test]
fn records_that_no_longer_name_their_task_are_a_fault() {
    let home = Home::new();
    newest_sessions(&home, 5, &[user(kickoff("r")), answer()]);
    (0..5).for_each(|index| {
        drop(
            home.record(&format!("new{index}"), json!({"scheduledTaskId": null, "routineId": "r"})),
        )
    });
    home.exits(1, "status --check").says("not recognised");
}

#[test]
fn being_put_off_is_cleared_only_by_a_sweep_that_shows_that_nothing_is_stuck() {
    let home = Home::new();
    let is_put_off = || home.json("status")["last_sweep"]["put_off_since"].is_string();
    home.config(r#"{"keep": 0}"#);
    for blocked in each_case(["", "--routine r"]) {
        home.run("a", "r", DAY);
        home.run("b", "s", DAY);
        let app = home.registry_entry("1", json!({"pid": null, "entrypoint": "claude-desktop"}));
        home.exits(3, &format!("sweep --yes {blocked}"));
        std::fs::remove_file(app).unwrap();
        ["--routine s", "--keep 9"]
            .iter()
            .for_each(|flags| drop(home.ok(&format!("sweep --yes {flags}"))));
        assert!(is_put_off());
        home.ok(&format!("sweep --yes {blocked}"));
        assert!(!is_put_off());
    }
}

#[test]
fn a_new_injected_text_is_a_fault_and_a_persons_replies_are_not() {
    for (reply, code) in each_case([
        ("<sum-up>Now.</sum-up>", 1),
        ("Thanks.", 0),
        ("<command-name>/compact</command-name>", 0),
    ]) {
        let home = Home::new();
        newest_sessions(&home, 5, &[user(kickoff("r")), answer(), user(reply), answer()]);
        home.run("unaffected", "other", 0.5 * HOUR);
        assert_eq!(home.exits(code, "status --check").out.contains("<sum-up>"), code == 1);
    }
}

#[test]
fn a_sweep_of_one_routine_clears_only_its_own_failure() {
    let home = Home::new();
    home.run("a", "r", DAY);
    for (failing, other) in each_case([
        ("sweep --yes", "sweep --yes --routine r"),
        ("sweep --yes --routine r", "sweep --yes --routine s"),
    ]) {
        home.config("{");
        home.exits(2, failing);
        home.config("{}");
        home.ok(other);
        home.exits(1, "status --check").says("failed");
        home.ok(&failing.replace("--routine r", "--routine r --routine s"));
        home.ok("status --check");
    }
}

#[test]
fn status_puts_faults_first_and_check_prints_nothing_else() {
    let home = Home::new();
    home.run("a", "nightly", DAY);
    home.config(r#"{"whitelist": ["Nightly"]}"#);
    home.exits(1, SWEEP);
    let check = home.exits(1, "status --check").out;
    assert!(check.starts_with("Fault: ") && check.lines().count() == 1, "{check}");
    assert!(home.ok("status").says("Claude folder").out.starts_with(&check));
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

#[test]
fn check_opens_nothing_in_a_project() {
    let home = Home::new();
    let project = home.path.join("Documents/shop");
    write(&project.join(".claude/settings.json"), r#"{"cleanupPeriodDays": 2}"#);
    home.session("a", DAY, &[with(user(kickoff("r")), json!({"cwd": project})), answer()]);
    home.ok("status --json").says("2-day cleanup");
    home.ok("status --check --json").never_says("cleanup");
}

#[test]
fn the_failure_of_a_narrow_sweep_does_not_replace_that_of_a_wider_one() {
    let home = Home::new();
    home.config("{");
    home.exits(2, "sweep --yes");
    home.exits(2, "sweep --yes --routine r");
    home.config("{}");
    home.ok("sweep --yes --routine r");
    home.exits(1, "status --check");
    home.ok("sweep --yes");
    home.ok("status --check");
}
