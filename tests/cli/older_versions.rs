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

/// A home with the fixture of 0.3.0, whose records go back to this home's data dir.
fn home_from_0_3_0() -> Home {
    let home = Home::new();
    copy_tree(&in_project("fixtures/stored-0.3.0/claude"), &home.claude);
    copy_tree(&in_project("fixtures/stored-0.3.0/data-dir"), &home.data);
    let manifest = home.own().join("trash/sweep-1/manifest.json");
    let text = std::fs::read_to_string(&manifest).unwrap();
    write(&manifest, text.replace("\"/home/dev/.config/Claude\"", &json!(home.data).to_string()));
    home
}

#[test]
fn what_0_3_0_stored_opens_whole() {
    let home = home_from_0_3_0();
    assert_eq!(ids(&home.json("runs")["runs"]), "other purged restored swept waiting");
    assert_eq!(home.json("show purged")["tokens"]["input"], 100);
    assert_eq!(home.json("show swept")["answer"], "Done.");
    assert_eq!(
        home.plan("--keep 0 --live-window-minutes 0"),
        "other:sweep restored:restored waiting:sweep"
    );
    let status = home.json("status");
    assert_eq!(status["job"]["at"], "04:30");
    assert!(status["last_sweep"]["put_off_since"].is_string(), "{status}");

    home.ok("restore --last");
    assert!(home.claude.join("projects/-home-dev-proj/swept/tool-results/out.txt").exists());
    assert!(home.org("account").join("local_swept.json").exists());
}

#[test]
fn the_failures_that_0_3_0_listed_stand_until_a_sweep_covers_them_all() {
    let home = home_from_0_3_0();
    home.ok("sweep --yes --routine hourly");
    home.ok("status").says("The last sweep of hourly and report failed");
    home.ok("sweep --yes --routine hourly --routine report");
    home.ok("status").never_says("failed:");
}

/// A job keeps the command line with which it was installed.
#[test]
fn the_command_line_of_an_older_job_still_sweeps() {
    for flags in each_case(["", "--notify"]) {
        let home = Home::new();
        home.config(r#"{"keep": 0}"#);
        let run = home.run("a", "r", DAY);
        home.ok(&format!(
            "--claude-dir .claude sweep --yes --wait forever --log sweeper.log {flags}"
        ));
        assert!(!run.exists());
    }
}
