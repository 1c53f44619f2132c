//! Every command that takes an id agrees with `runs` on what it names.

use serde_json::json;

use crate::home::*;
use crate::sandbox::*;

#[test]
fn a_session_whose_record_names_no_task_is_no_run_for_any_command() {
    let home = Home::new();
    home.run("a", "r", DAY);
    home.record("a", json!({"scheduledTaskId": null}));
    assert_eq!(ids(&home.json("runs")["runs"]), "");
    home.exits(1, "show a");
    home.exits(1, "keep a");
    assert_eq!(home.json("explain a")["bucket"], "ordinary");
}

#[test]
fn explain_knows_every_run_that_is_listed() {
    let home = Home::new();
    home.run("purged", "r", DAY);
    home.ok("sweep --yes --keep 0 --undo-days 0");
    home.cowork_run("not-included", DAY, json!({}));
    home.config(r#"{"routines": {"another": {"include_cowork": true}}}"#);
    assert_eq!(ids(&home.json("runs")["runs"]), "not-included purged");
    assert_eq!(home.json("explain not")["bucket"], "cowork");
    assert_eq!(home.json("explain purged")["bucket"], "gone");
}

#[test]
fn the_start_of_an_id_is_ambiguous_for_every_command_or_for_none() {
    let home = Home::new();
    home.run("ab-swept", "r", DAY);
    home.ok(SWEEP);
    home.run("ab-in-place", "r", DAY);
    for command in each_case(["show", "explain", "keep", "restore"]) {
        home.exits(2, &format!("{command} ab")).warns("ambiguous");
    }
}
