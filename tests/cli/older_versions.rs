//! Reading what earlier versions of the program stored.

use serde_json::json;

use crate::home::*;
use crate::sandbox::*;
use crate::setups::*;

#[test]
fn a_failure_that_0_2_0_recorded_is_still_a_fault() {
    let home = Home::new();
    let last = json!({"version": 1, "at": jiff::Timestamp::now(), "result": "failed", "message": "disk on fire", "put_off_since": null});
    write(&home.own().join("last-sweep.json"), last.to_string());
    home.ok("sweep --yes --routine r");
    home.exits(1, "status --check").says("disk on fire");
}

#[test]
fn what_0_2_0_swept_is_listed_too() {
    let home = Home::new();
    copy_tree(&in_project("fixtures/stored-v1"), &home.claude);
    assert_eq!(ids(&home.json("runs")["runs"]), "back held one");
    assert!(home.json("trash")["runs"][0]["ran_at"].is_string());
}

#[test]
fn format_version_1_opens_whole() {
    let home = Home::new();
    copy_tree(&in_project("fixtures/stored-v1"), &home.claude);
    let status = home.json("status");
    assert_eq!(
        json!([status["last_sweep"]["result"], status["job"]["at"]]),
        json!(["swept", "03:05"])
    );
    assert_eq!(home.plan("--keep 0 --live-window-minutes 0"), "back:restored");
    assert_eq!(trashed(&home), "held one");
    home.ok("restore --last");
    for file in
        ["projects/p/one.jsonl", "projects/p/one/out.txt", "debug/one.txt", "projects/p/held.jsonl"]
    {
        assert!(home.claude.join(file).exists(), "{file}");
    }
}
