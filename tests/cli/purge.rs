//! Deleting runs from the trash for good, when they expire or with `trash --empty`.

use serde_json::json;

use crate::home::*;
use crate::sandbox::*;
use crate::setups::*;

#[test]
fn the_json_names_what_is_gone_for_good() {
    let home = Home::new();
    home.run("a", "r", DAY);
    assert_eq!(home.json("sweep --yes --keep 0 --undo-days 0")["purged"], json!(["a"]));
}

#[test]
fn listing_the_trash_during_a_purge_reports_no_damage() {
    let home = Home::new();
    for sweep in 0..6 {
        (0..40).for_each(|index| drop(home.run(&format!("s{sweep}-{index}"), "r", DAY)));
        home.ok(SWEEP);
    }
    let mut purge = home.start("trash --empty --yes");
    while purge.is_running() {
        assert_eq!(home.json("trash")["problems"], json!([]));
    }
    assert_eq!(purge.finish().code, 0);
}

#[test]
fn each_sweep_keeps_its_own_expiry() {
    let home = Home::new();
    home.run("week", "r", DAY);
    home.ok(SWEEP);
    home.run("now", "r", DAY);
    home.ok("sweep --yes --keep 0 --undo-days 0").says("Deleted 1 run for good");
    let runs = home.json("trash")["runs"].clone();
    assert_eq!(ids(&runs), "week");
    let time = |field: &str| runs[0][field].as_str().unwrap().parse::<jiff::Timestamp>().unwrap();
    assert_eq!(time("expires_at").duration_since(time("deleted_at")).as_hours(), 7 * 24);
    assert!(!home.own().join("trash/sweep-2").exists());
}

#[test]
fn a_refused_sweep_still_purges_what_has_expired() {
    let home = Home::new();
    home.run("a", "r", DAY);
    home.ok(SWEEP);
    expire(&home);
    home.ok("sweep --keep 0").says("would also purge 1 run");
    assert_eq!(trashed(&home), "a");
    home.run("b", "r", DAY);
    home.registry_entry("1", json!({"pid": null, "entrypoint": "claude-desktop"}));
    home.exits(3, SWEEP).warns("Purged 1 expired run");
    assert_eq!(trashed(&home), "");
}

#[test]
fn emptying_previews_and_spares_what_someone_wrote_to() {
    let home = Home::new();
    for (age, id) in [(1.0, "grown"), (2.0, "back"), (3.0, "plain")] {
        home.run(id, "r", age);
    }
    home.ok(SWEEP);
    append(&home.own().join("trash/sweep-1/run-0/0-grown.jsonl"), user("late reply"));
    home.session("back", HOUR, &[user("late reply")]);
    home.ok("trash --empty").says("dry run");
    assert_eq!(trashed(&home), "back grown plain");
    home.exits(1, "trash --empty --yes").warns("grown: spared").warns("back: spared");
    assert_eq!(trashed(&home), "back grown");
}
