//! The settings that decide how many runs stay, for all routines and for each.

use serde_json::json;

use crate::home::*;
use crate::sandbox::*;

#[test]
fn the_setting_that_keeps_more_wins_unless_the_routine_is_named() {
    let home = Home::new();
    for age in 1..=4 {
        home.run(&format!("n{age}"), "nightly-a", f64::from(age));
        home.run(&format!("o{age}"), "other", f64::from(age));
    }
    let swept = |flags: &str| ids(&home.json(&format!("scan {flags}"))["sweep"]);
    home.config(r#"{"keep": 3, "routines": {"nightly-*": {"keep": 1}, "*-a": {"keep": 2}}}"#);
    assert_eq!(swept(""), "n3 n4 o4");
    assert_eq!(swept("--keep 0"), "n3 n4 o1 o2 o3 o4");
    assert_eq!(swept("--keep 3"), "n4 o4");
    assert_eq!(swept("--keep 0 --routine nightly-a"), "n1 n2 n3 n4");
    home.config(r#"{"keep": 0, "whitelist": ["n1"], "routines": {"nightly-a": {"whitelist": ["n2", "o2"]}}}"#);
    assert_eq!(swept("--whitelist n3"), "n4 o1 o2 o3 o4");
}

#[test]
fn a_section_can_refuse_a_flag_that_lifts_a_protection() {
    let home = Home::new();
    for routine in ["precious", "other"] {
        home.session(routine, DAY, &[user(kickoff(routine)), user("hi")]);
    }
    home.config(
        r#"{"keep": 0, "routines": {"precious": {"include_engaged": false, "undo_days": 30}}}"#,
    );
    assert_eq!(home.plan("--include-engaged"), "other:sweep precious:engaged");
    home.ok("sweep --yes --include-engaged --routine precious");
    assert_eq!(ids(&home.json("trash")["runs"]), "precious");
}

#[test]
fn the_newest_failures_can_be_kept() {
    let home = Home::new();
    let error = with(answer(), json!({"isApiErrorMessage": true}));
    home.session("running", 0.5, &[user(kickoff("r"))]);
    home.registry_entry("1", json!({"pid": null, "sessionId": "running"}));
    home.session("recovered", 1.0, &[user(kickoff("r")), error.clone(), answer()]);
    home.session("error", 2.0, &[user(kickoff("r")), error.clone()]);
    home.session("cut", 3.0, &[user(kickoff("r"))]);
    home.session("older", 4.0, &[user(kickoff("r")), error]);
    assert_eq!(
        home.plan("--keep 0 --keep-failed 2"),
        "cut:failed error:failed older:sweep recovered:sweep running:live"
    );
    let table = home.ok("scan").out;
    assert_eq!(
        table.lines().nth(1).unwrap().split_whitespace().take(5).collect::<Vec<_>>(),
        ["r", "5", "0", "5", "3"]
    );
}

#[test]
#[cfg(unix)]
fn days_are_the_machines_local_days() {
    let home = Home::new();
    for (id, time) in [("a", "03:00"), ("b", "06:00")] {
        let stamped = with(answer(), json!({"timestamp": format!("2025-01-10T{time}:00Z")}));
        home.session(id, DAY, &[user(kickoff("r")), stamped]);
    }
    let plan = |zone| {
        buckets(
            &exits(0, home.command("scan --json --keep 0 --keep-daily 2").env("TZ", zone)).json(),
        )
    };
    assert_eq!(plan("UTC"), "a:sweep b:daily");
    assert_eq!(plan("EST5"), "a:daily b:daily");
}

#[test]
fn several_routines_can_be_named_wherever_one_can() {
    let home = Home::new();
    ["a", "b", "c"].iter().for_each(|name| drop(home.run(name, name, DAY)));
    home.ok("sweep --keep 0 --routine a --routine b").says("--routine a --routine b");
    assert_eq!(
        home.json("sweep --yes --keep 0 --routine a --routine b")["deleted"],
        json!(["a", "b"])
    );
    home.exits(1, "restore --routine a --routine x").warns("no run of \"x\"");
    assert_eq!(home.json("restore --routine a --routine b")["restored"], json!(["a", "b"]));
}

#[test]
fn weeks_and_months_keep_their_last_runs() {
    let home = Home::new();
    // 2024-12-29 is a Sunday, so 12-30 and 01-02 are in the same week but in different months.
    for day in ["2024-11-20", "2024-12-28", "2024-12-29", "2024-12-30", "2025-01-02"] {
        let stamped = with(answer(), json!({"timestamp": format!("{day}T12:00:00Z")}));
        home.session(&day[5..], DAY, &[user(kickoff("r")), stamped]);
    }
    let kept = |flags| ids(&home.json(&format!("scan --keep 0 {flags}"))["protected"]);
    assert_eq!(kept("--keep-weekly 2"), "01-02 12-29");
    assert_eq!(kept("--keep-monthly 3"), "01-02 11-20 12-30");
}

#[test]
fn old_runs_of_finished_tasks_lose_the_counts_and_nothing_else() {
    let home = Home::new();
    for id in ["fired", "deleted", "paused", "active", "armed", "pinned", "young"] {
        let age = if id == "young" { DAY } else { 40.0 * DAY };
        home.run(id, id, age);
        home.record(id, json!({"scheduledTaskId": id, "isStarred": id == "pinned"}));
    }
    home.run("scripted", "deleted", 41.0 * DAY);
    let swept = |flags| ids(&home.json(&format!("scan {flags}"))["sweep"]);
    let flag = "--finished-tasks-days 2w";
    assert_eq!(swept(flag), "", "with no task list");
    let tasks = json!({"scheduledTasks": [
        {"id": "fired", "fireAt": epoch_ms(40.0 * DAY), "enabled": false},
        {"id": "armed", "fireAt": epoch_ms(-DAY)},
        {"id": "paused", "cronExpression": "0 9 * * *", "enabled": false},
        {"id": "active", "cronExpression": "0 9 * * *"},
    ]});
    let list = home.org("account").join("scheduled-tasks.json");
    write(&list, tasks.to_string());
    assert_eq!((swept(""), swept(flag)), ("".into(), "deleted fired".into()));
    write(&home.org("second").join("scheduled-tasks.json"), r#"{"tasksUnderANewName": []}"#);
    assert_eq!(swept(flag), "fired");
}

#[test]
fn the_setting_for_finished_tasks_is_suggested_only_where_it_would_let_a_run_go() {
    for (task, record, config, is_suggested) in each_case([
        (json!({"fireAt": 0}), json!({}), "{}", true),
        (json!({"id": "another"}), json!({}), "{}", true),
        (json!({}), json!({}), "{}", false),
        (json!({"fireAt": 0}), json!({"isStarred": true}), "{}", false),
        (json!({"fireAt": 0}), json!({}), r#"{"finished_tasks_days": 90}"#, false),
    ]) {
        let home = Home::new();
        home.run("a", "r", DAY);
        home.run("b", "a-script", DAY);
        home.record("a", record);
        home.tasks(task);
        home.config(config);
        let ran = home.ok("scan");
        assert_eq!(ran.out.contains("--finished-tasks-days"), is_suggested, "{}", ran.out);
        ran.never_says("a-script stay");
    }
}

#[test]
fn a_setting_that_has_no_effect_says_which_one_wins() {
    let home = Home::new();
    home.run("a", "hourly-check", DAY);
    home.run("b", "notes", DAY);
    home.config(r#"{"whitelist": ["notes"], "routines": {"hourly-*": {"keep": 20}}}"#);
    for command in
        each_case(["policy set hourly-check --keep 1", "policy set --keep 1", "sweep --keep 1"])
    {
        home.ok(command)
            .says(r#"--keep has no effect on hourly-check: the section "hourly-*" wins, with 20."#);
    }
    home.ok("policy set notes --keep 1").says("no effect on notes, which is never swept");
    home.ok("policy set hourly-check --keep 30").never_says("no effect");
}

#[test]
fn a_preview_of_a_change_counts_coworks_runs_before_it_too() {
    let home = Home::new();
    home.cowork_run("a", DAY, json!({}));
    home.config(r#"{"keep": 0, "include_cowork": true}"#);
    let document = home.json("policy unset --include-cowork");
    assert_eq!(json!([document["to_sweep_before"], document["to_sweep"]]), json!([1, 0]));
}
