//! A fork shares its kickoff's `uuid` with its parent, and is no second firing.

use std::fs;

use serde_json::{Value, json};

use crate::home::*;
use crate::sandbox::*;
use crate::setups::*;

const NOTIFICATION: &str = "<task-notification>x</task-notification>";

fn cost(usd: f64) -> Value {
    json!({"type": "cost-state", "totalCostUSD": usd})
}

/// The parent spends 1 output token, and 100 after the fork. The fork spends 10, after `prompt`.
fn family(prompt: &str, uuid: Value) -> Home {
    let home = Home::new();
    let first =
        with(user(kickoff("r")), json!({"uuid": uuid, "timestamp": "2025-06-01T09:00:00Z"}));
    let shared = [first, billed("shared", 1, "Report.")];
    let later = [cost(1.0), user(NOTIFICATION), billed("later", 100, "Later."), cost(4.0)];
    home.session("parent", DAY, &[&shared[..], &later].concat());
    let opening = json!({"type": "queue-operation", "timestamp": "2025-06-02T09:00:00Z"});
    let added = [user(prompt), billed("added", 10, "Forked."), cost(1.5)];
    home.session("fork", DAY, &[&[opening][..], &shared, &added].concat());
    home
}

/// The number of runs, the output tokens and the cost.
fn totals(home: &Home) -> Value {
    let routine = home.json("stats")["routines"][0].take();
    json!([routine["runs"], routine["tokens"]["output"], routine["cost_usd"]])
}

#[test]
fn a_fork_counts_only_what_it_added_wherever_the_two_are() {
    let sweep = |flags: &str| format!("sweep --yes --keep 0 {flags}");
    for steps in each_case([
        vec![sweep(""), PURGE.into()],
        vec![sweep("--whitelist parent"), PURGE.into(), sweep("")],
        vec![sweep("--whitelist fork"), sweep("")],
    ]) {
        let home = family(NOTIFICATION, json!("k"));
        assert_eq!(totals(&home), json!([1, 111, 4.5]));
        for step in steps {
            home.ok(&step);
            assert_eq!(totals(&home), json!([1, 111, 4.5]), "after {step}");
            assert_eq!(home.json("show fork")["fork_of"], "parent", "after {step}");
        }
    }
}

#[test]
fn a_fork_of_a_purged_run_counts_what_it_has_beyond_its_parents_totals() {
    let home = family(NOTIFICATION, json!("k"));
    let parent = fs::read_to_string(home.transcript("parent")).unwrap();
    write(&home.transcript("parent"), parent.split_inclusive('\n').take(3).collect::<String>());
    set_age(&home.transcript("parent"), DAY);
    home.ok("sweep --yes --keep 0 --whitelist fork --undo-days 0");
    assert_eq!(totals(&home), json!([1, 11, 1.5]));
}

#[test]
fn the_export_leaves_out_what_a_fork_in_place_still_holds() {
    let home = family(NOTIFICATION, json!("k"));
    home.ok("sweep --yes --keep 0 --whitelist fork");
    home.ok("stats --export-usage usage");
    let line = fs::read(home.path.join("usage/projects/swept-runs/usage.jsonl")).unwrap();
    let line: Value = serde_json::from_slice(&line).unwrap();
    assert_eq!(line["message"]["usage"]["output_tokens"], 100);
}

#[test]
fn a_person_in_either_keeps_both() {
    let home = family("Go on.", json!("k"));
    assert_eq!(home.plan("--keep 0"), "fork:engaged parent:engaged");

    let home = family(NOTIFICATION, json!("k"));
    home.record("parent", json!({"titleSource": "user"}));
    assert_eq!(home.plan("--keep 0"), "fork:engaged parent:engaged");

    let home = family("Go on.", json!("k"));
    home.record("fork", json!({"scheduledTaskId": null}));
    assert_eq!(home.plan("--keep 0"), "parent:engaged");
}

#[test]
fn a_fork_takes_no_place_among_the_newest_and_stays_while_its_parent_does() {
    let home = family(NOTIFICATION, json!("k"));
    on_day(&home, "older", "r", 1, answer());
    set_age(&home.transcript("older"), 5000.0 * DAY);
    assert_eq!(home.plan("--keep 2"), "fork:newest older:newest parent:newest");
}

#[test]
fn kickoffs_with_no_uuid_are_never_forks() {
    assert_eq!(totals(&family(NOTIFICATION, Value::Null)), json!([2, 112, 5.5]));
}
