//! Whitelist entries and config sections that miss the routine they were meant for. A "slip" is
//! such a name that is close to a real one.

use serde_json::json;

use crate::home::*;
use crate::sandbox::*;
use crate::setups::*;

#[test]
fn a_slip_holds_its_routine_back_and_is_a_fault_until_it_is_mended() {
    let configs = [
        json!({"whitelist": ["Release-Notes"]}),
        json!({"whitelist": ["relase-*"]}),
        json!({"whitelist": ["ID-RELEASE"]}),
        json!({"routines": {"release_notes": {"keep": 5}}}),
        json!({"routines": {"*": {"whitelist": ["release notes"]}}}),
    ];
    for config in each_case(configs) {
        let home = home_with(&["release-notes", "other"]);
        home.config(config.to_string());
        assert_eq!(home.plan("--keep 0"), "id-other:sweep id-release-notes:unverified", "{config}");
        home.exits(1, "status --check").says("matches no routine");
        home.exits(1, SWEEP).says("deleted id-other").warns("Did you mean \"release-notes\"?");
        home.config(r#"{"whitelist": ["release-notes"]}"#);
        home.ok(SWEEP);
        home.ok("status --check");
    }
}

#[test]
fn a_name_that_is_or_was_right_holds_no_neighbour_back() {
    let home = home_with(&["report-1", "report-2", "report-3"]);
    home.ok("sweep --yes --keep 0 --routine report-3");
    home.tasks(json!({"id": "report-4"}));
    home.session("report-5", DAY, &[user("a conversation with an odd id")]);
    home.config(r#"{"whitelist": ["report-1", "report-3", "report-4", "report-5"]}"#);
    let document = home.json("scan --keep 0");
    assert_eq!(buckets(&document), "id-report-1:whitelist id-report-2:sweep");
    assert_eq!(
        json!([document["faults"], document["notes"]]).to_string().matches("matches no").count(),
        0
    );
}

#[test]
fn an_entry_that_is_near_nothing_is_only_a_note() {
    let home = home_with(&["nightly"]);
    home.ok("sweep --yes --keep 0 --whitelist payroll")
        .says("\"payroll\" matches no routine")
        .says("deleted id-nightly");
}

#[test]
fn the_name_that_the_app_shows_counts_as_a_name() {
    let home = home_with(&["r"]);
    home.tasks(json!({"displayName": "Morning brief"}));
    for (config, bucket) in each_case([
        (json!({"whitelist": ["Morning brief"]}), "whitelist"),
        (json!({"routines": {"Morning*": {"keep": 1}}}), "newest"),
        (json!({"whitelist": ["morning-brief"]}), "unverified"),
    ]) {
        home.config(config.to_string());
        assert_eq!(home.plan("--keep 0"), format!("id-r:{bucket}"));
    }
}

#[test]
fn a_records_id_is_matched_only_by_more_than_its_common_start() {
    let home = home_with(&["r"]);
    home.record("id-r", json!({}));
    for (entry, bucket) in each_case([
        ("*cal*", "sweep"),
        ("local_", "sweep"),
        ("lo", "sweep"),
        ("local_i", "whitelist"),
    ]) {
        assert_eq!(
            home.plan(&format!("--keep 0 --whitelist {entry}")),
            format!("id-r:{bucket}"),
            "{entry}"
        );
    }
}

#[test]
fn an_entry_in_another_routines_section_is_pointed_out() {
    let home = home_with(&["a", "b"]);
    home.config(r#"{"routines": {"a": {"whitelist": ["id-a", "id-b"]}}}"#);
    assert_eq!(
        home.ok("scan").says("\"id-b\" protects nothing").out.matches("protects nothing").count(),
        1
    );
}

#[test]
fn the_name_of_a_cowork_task_is_no_slip() {
    let home = home_with(&["daily-report"]);
    write(
        &home.cowork_org().join("scheduled-tasks.json"),
        r#"{"scheduledTasks": [{"id": "daily-reports"}]}"#,
    );
    assert_eq!(home.plan("--keep 0 --whitelist daily-reports"), "id-daily-report:sweep");
}

#[test]
fn an_id_that_fits_by_chance_does_not_excuse_a_slip() {
    let home = home_with(&["E2E-tests", "DB"]);
    home.session("db41e2e9", DAY, &[user("a conversation")]);
    for (entry, plan) in each_case([
        ("*e2e*", "id-DB:sweep id-E2E-tests:unverified"),
        ("db", "id-DB:unverified id-E2E-tests:sweep"),
    ]) {
        assert_eq!(home.plan(&format!("--keep 0 --whitelist {entry}")), plan);
    }
    home.ok("scan --whitelist db4 --whitelist *41e*").never_says("matches no");
}

#[test]
fn a_section_that_matches_nothing_is_pointed_out() {
    let home = Home::new();
    home.run("a", "nightly", DAY);
    home.config(r#"{"routines": {"nigthly": {"keep": 99}}}"#);
    home.ok("sweep").says("\"nigthly\" matches no routine. Did you mean \"nightly\"?");
}

#[test]
fn a_name_that_only_the_history_knows_is_no_slip() {
    let home = Home::new();
    home.run("a", "report-1", DAY);
    home.ok("sweep --yes --keep 0 --undo-days 0");
    home.run("b", "report-2", DAY);
    assert_eq!(home.plan("--keep 0 --whitelist report-1"), "b:sweep");
}
