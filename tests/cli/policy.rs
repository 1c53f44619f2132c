//! Policy per routine, and `explain`.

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
fn a_section_that_matches_nothing_is_pointed_out() {
    let home = Home::new();
    home.run("a", "nightly", DAY);
    home.config(r#"{"routines": {"nigthly": {"keep": 99}}}"#);
    home.ok("sweep").says("\"nigthly\" matches no routine. Did you mean \"nightly\"?");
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
fn routines_that_never_exceed_keep_get_a_policy_by_age_suggested() {
    let home = Home::new();
    home.run("a", "once", DAY);
    home.ok("scan").says("never exceeded --keep").says("--older-than");
    assert!(!home.ok("scan --keep 0").out.contains("never exceeded"));
}

#[test]
fn explain_gives_every_rule_and_the_evidence_by_line() {
    let home = Home::new();
    let path =
        home.session("abc", DAY, &[user(kickoff("r")), answer(), user("private words"), answer()]);
    let record = home.record("abc", json!({"isStarred": true}));
    for id in ["abc", "ab", "local_abc"] {
        let explained = home.json(&format!("explain {id}"));
        assert_eq!(explained["bucket"], "keep-newest");
        let rules: Vec<_> =
            explained["rules"].as_array().unwrap().iter().map(|rule| &rule["bucket"]).collect();
        assert_eq!(rules, ["keep-newest", "keep-engaged", "keep-pinned"]);
        assert_eq!(
            explained["evidence"][1],
            json!({"file": path, "line": 3, "shows": "a person replied"})
        );
        assert_eq!(explained["files"].as_array().unwrap().len(), 2);
    }
    let ran = home.ok("explain abc");
    ran.says("line 3: a person replied").says(record.file_name().unwrap().to_str().unwrap());
    assert!(!ran.out.contains("private words"));
}

#[test]
fn explain_answers_for_candidates_ordinary_sessions_and_the_trash() {
    let home = Home::new();
    home.run("a1", "r", DAY);
    home.session("a2", DAY, &[user("hello")]);
    assert_eq!(home.json("explain a1 --keep 0")["bucket"], "sweep");
    assert_eq!(home.json("explain a2")["bucket"], "ordinary");
    home.ok("sweep --yes --keep 0");
    assert_eq!(home.json("explain a1")["bucket"], "trash");
    home.exits(2, "explain a").warns("ambiguous");
    home.exits(1, "explain b").warns("no session");
}
