//! `--routine` takes a routine's own name, or the one that the app shows.

use serde_json::json;

use crate::home::*;
use crate::sandbox::*;

#[test]
fn every_command_takes_the_name_that_the_app_shows() {
    let home = Home::new();
    home.tasks(json!({"displayName": "Health"}));
    home.run("a", "r", DAY);
    home.run("b", "other", DAY);
    assert_eq!(home.plan("--routine Health"), "a:newest");
    assert_eq!(home.json(&format!("{SWEEP} --routine Health"))["deleted"], json!(["a"]));
    assert_eq!(ids(&home.json("trash --routine Health")["runs"]), "a");
    assert_eq!(ids(&home.json("runs --routine Health")["runs"]), "a");
    assert_eq!(home.json("show Health")["session_id"], "a");
    assert_eq!(home.json("stats --routine Health")["routines"][0]["routine"], "r");
    assert_eq!(home.json("restore --routine Health")["restored"], json!(["a"]));
}

#[test]
fn a_routines_own_name_never_means_another_that_the_app_shows_so() {
    let home = Home::new();
    home.tasks(json!({"displayName": "backup"}));
    home.run("a", "r", DAY);
    home.run("script", "backup", DAY);
    for expected in each_case([json!(["script"]), json!([])]) {
        assert_eq!(home.json(&format!("{SWEEP} --routine backup"))["deleted"], expected);
    }
}

#[test]
fn a_name_that_the_app_shows_twice_is_refused() {
    let home = Home::new();
    let tasks = ["one", "two"].map(|id| json!({"id": id, "displayName": "Check"}));
    write(
        &home.org("account").join("scheduled-tasks.json"),
        json!({"scheduledTasks": tasks}).to_string(),
    );
    let run = home.run("a", "one", DAY);
    home.exits(2, &format!("{SWEEP} --routine Check")).warns("both one and two");
    assert!(run.exists());
}
