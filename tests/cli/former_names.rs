//! A routine keeps the names that it has had.

use serde_json::json;

use crate::home::*;
use crate::sandbox::*;

/// The runs `a` and `b` of a task that the app shows as "Old".
fn task_named_old() -> Home {
    let home = Home::new();
    home.tasks(json!({"displayName": "Old"}));
    home.run("a", "r", DAY);
    home.run("b", "r", 2.0 * DAY);
    home
}

fn rename(home: &Home) {
    home.tasks(json!({"displayName": "New"}));
}

#[test]
fn a_sweep_that_fails_notes_the_names_too() {
    let home = task_named_old();
    home.config(r#"{"whitelist": ["Old"], "kep": 1}"#);
    home.exits(2, SWEEP);
    rename(&home);
    home.config(r#"{"whitelist": ["Old"]}"#);
    assert_eq!(home.plan("--keep 0"), "a:whitelist b:whitelist");
}

#[test]
fn coworks_names_are_noted_while_its_runs_are_left_alone() {
    let home = Home::new();
    let name_it = |name: &str| {
        let list = json!({"scheduledTasks": [{"id": "r", "displayName": name}]});
        write(&home.cowork_org().join("scheduled-tasks.json"), list.to_string());
    };
    home.cowork_run("a", DAY, json!({}));
    name_it("Old");
    home.ok("policy set --whitelist Old --yes");
    name_it("New");
    assert_eq!(home.plan("--keep 0 --include-cowork"), "a:whitelist");
}

#[test]
fn a_whitelist_outlives_a_rename_once_any_sweep_or_edit_has_noted_the_name() {
    for (command, code) in
        each_case([(SWEEP, 3), ("policy set --keep 9 --yes", 0), ("keep other", 0)])
    {
        let home = task_named_old();
        home.run("other", "other", DAY);
        home.config(r#"{"whitelist": ["Old"]}"#);
        home.registry_entry("1", json!({"pid": null, "entrypoint": "claude-desktop"}));
        home.exits(code, command);
        rename(&home);
        assert_eq!(home.plan("--keep 0 --routine r"), "a:whitelist b:whitelist");
    }
}

#[test]
fn a_former_name_can_only_keep_more() {
    for (config, expected) in each_case([
        (json!({"keep": 1, "routines": {"Old": {"keep": 2}}}), "a:newest b:newest"),
        (json!({"keep": 2, "routines": {"Old": {"keep": 0}}}), "a:newest b:newest"),
        (
            json!({"keep": 2, "routines": {"Old": {"keep": 0}, "New": {"keep": 1}}}),
            "a:newest b:sweep",
        ),
    ]) {
        let home = task_named_old();
        home.ok("sweep --yes");
        rename(&home);
        home.config(config.to_string());
        assert_eq!(home.plan(""), expected);
        assert_eq!(home.plan("--keep 0 --routine Old"), "");
    }
}

#[test]
fn a_noted_name_is_no_near_miss() {
    let home = Home::new();
    home.config(r#"{"whitelist": ["report-1"]}"#);
    let retired = home.run("retired", "report-1", DAY);
    home.ok("sweep --yes");
    std::fs::remove_file(retired).unwrap();
    home.run("a", "report-2", DAY);
    home.ok(SWEEP).says("deleted a");
}

#[test]
fn names_that_cannot_be_read_hold_every_run_back_and_are_not_overwritten() {
    let home = task_named_old();
    let names = home.own().join("names.json");
    write(&names, "{");
    home.exits(1, SWEEP).warns("names.json").warns("former names").never_says("deleted");
    assert_eq!(std::fs::read_to_string(names).unwrap(), "{");
}
