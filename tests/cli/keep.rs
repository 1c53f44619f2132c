//! `keep`: bringing a run back, listing what is kept, and letting go again.

use serde_json::json;

use crate::home::*;
use crate::sandbox::*;

const ID: &str = "5bc8fbbc-bde5-4099-8164-d8399f767c45";

#[test]
fn a_restored_run_of_coworks_is_listed_and_let_go_without_a_flag() {
    let home = Home::new();
    home.cowork_run(ID, DAY, json!({}));
    home.ok("sweep --yes --keep 0 --include-cowork");
    home.ok("restore --last");
    assert_eq!(ids(&home.json("keep")["runs"]), ID);
    home.ok("keep --remove 5bc8");
    assert_eq!(home.plan("--keep 0 --include-cowork"), format!("{ID}:sweep"));
}

#[test]
fn whitelisting_a_swept_run_does_not_pass_for_a_rescue() {
    let home = Home::new();
    home.run(ID, "r", DAY);
    home.ok(SWEEP);
    home.ok("policy set --whitelist other").never_says("already swept");
    home.ok("policy set --whitelist r").says("already swept: 1 run");
    home.ok(&format!("policy set --whitelist {ID} --yes")).says("already swept: 1 run");
    home.ok("keep").says("swept; purged on").says("To bring a swept one back");
}

#[test]
fn keep_brings_a_run_back_and_remove_undoes_that() {
    let home = Home::new();
    let run = home.run(ID, "r", DAY);
    home.ok(SWEEP);
    assert_eq!(home.json("keep 5bc8")["kept"], json!([ID]));
    assert!(run.exists());
    assert_eq!(home.plan("--keep 0 --include-restored"), format!("{ID}:whitelist"));
    assert_eq!(ids(&home.json("keep")["runs"]), ID);

    assert_eq!(home.json("keep --remove 5b")["removed"], json!([ID]));
    assert_eq!(home.plan("--keep 0"), format!("{ID}:sweep"));
    home.exits(1, "keep --remove 5b").warns("neither keep nor restore");
}

#[test]
fn remove_lifts_one_restore_and_leaves_the_others() {
    let home = Home::new();
    for id in ["a", "b"] {
        home.run(id, "r", DAY);
        home.record(id, json!({}));
    }
    home.ok(SWEEP);
    home.ok("restore --last").says("keep --remove").never_says("--include-restored");
    assert_eq!(home.json("keep")["runs"][0]["by"], "restore");
    home.ok("keep --remove a");
    assert_eq!(home.plan("--keep 0"), "a:sweep b:restored");
}

#[test]
fn remove_finds_the_id_of_a_run_that_has_vanished_and_never_a_routines_name() {
    let home = Home::new();
    home.config(json!({"whitelist": [ID, "5bc8-report"]}).to_string());
    assert_eq!(ids(&home.json("keep")["runs"]), ID);
    home.ok("keep --remove 5bc8");
    home.exits(1, "keep --remove 5bc8");
    assert_eq!(home.json("policy")["policy"]["whitelist"], json!(["5bc8-report"]));
}
