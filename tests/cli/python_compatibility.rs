//! The buckets, flags, defaults and JSON that users of the Python routine-sweeper rely on.

use serde_json::json;

use crate::home::*;
use crate::sandbox::*;

fn epoch_of(path: &std::path::Path) -> i64 {
    path.metadata()
        .unwrap()
        .modified()
        .unwrap()
        .duration_since(std::time::UNIX_EPOCH)
        .unwrap()
        .as_millis() as i64
}

#[test]
fn the_first_reason_that_fits_is_the_bucket() {
    let home = Home::new();
    home.run("newest", "r", 0.01);
    home.run("live", "r", 0.02);
    home.registry_entry("any-name", json!({"pid": null, "sessionId": "live"}));
    home.session("recent", 0.1, &[user(kickoff("r")), user("hi")]);
    home.session("w-engaged", HOUR, &[user(kickoff("r")), user("hi")]);
    home.run("w-listed", "r", 2.0 * HOUR);
    home.run("young", "r", DAY);
    home.run("old", "r", 3.0 * DAY);
    home.run("alone", "other", 90.0 * DAY);
    home.session("ordinary", 90.0 * DAY, &[user("hello")]);
    assert_eq!(
        home.plan("--keep 1 --older-than 2d --whitelist w-"),
        "alone:newest live:live newest:newest old:sweep recent:recent w-engaged:engaged \
         w-listed:whitelist young:young"
    );
}

#[test]
fn ten_runs_of_a_routine_stay_by_default_across_projects() {
    let home = Home::new();
    (10..22).for_each(|age| drop(home.run(&format!("d{age}"), "r", f64::from(age))));
    let moved = home.claude.join("projects/q/d10.jsonl");
    write(&moved, "");
    std::fs::rename(home.transcript("d10"), moved).unwrap();
    assert_eq!(ids(&home.json("scan")["sweep"]), "d20 d21");
}

#[test]
fn the_json_has_the_documented_fields() {
    let home = Home::new();
    let minimal =
        json!({"type": "user", "message": {"content": "<scheduled-task name=\"x\" file=\"y\">"}});
    let path = home.session("d1", 12.5 * DAY, std::slice::from_ref(&minimal));
    home.session("d2", 3.5 * HOUR, &[minimal, user("one"), user("two")]);
    let document = home.json("sweep --keep 0");
    assert_eq!(document["claude_dir"], json!(home.claude));
    assert_eq!(document["dry_run"], true);
    let row = json!({
        "session_id": "d1", "routine": "x", "project": "p", "age": "12d", "human_replies": 0,
        "size": path.metadata().unwrap().len(), "bytes": path.metadata().unwrap().len(), "path": path,
        "source": "code", "ran_at": format!("{:.0}", jiff::Timestamp::from_millisecond(epoch_of(&path)).unwrap()),
        "outcome": "cut-off", "desktop_session_id": null, "ghost": false,
    });
    assert_eq!(document["sweep"], json!([row]));
    let kept = &document["protected"][0];
    let fields = ["age", "human_replies", "bucket", "reason"].map(|field| kept[field].clone());
    assert_eq!(json!(fields), json!(["3h", 2, "keep-engaged", "a person replied"]));
    assert!(home.json("scan").get("dry_run").is_none());
}

#[test]
fn nothing_changes_without_yes_and_dry_run_beats_yes() {
    let home = Home::new();
    let run = home.run("a", "r", DAY);
    let before = home.whole_tree();
    home.ok("sweep --keep 0")
        .says("dry run")
        .says("To do it: routine-sweeper sweep --yes --keep 0");
    home.ok("sweep --keep 0 --yes --dry-run").says("dry run");
    for reading in each_case([
        "scan",
        "status",
        "trash",
        "trash --empty",
        "explain a",
        "retention --set 5",
        "schedule show",
        "runs",
        "show a",
        "stats",
        "policy",
        "policy set --keep 3",
    ]) {
        home.ok(reading);
    }
    assert_eq!(home.whole_tree(), before);
    home.ok("sweep --keep 0 --yes").says("\ndeleted a\n");
    assert!(!run.exists());
}

#[test]
fn flags_take_their_last_value_and_cannot_be_abbreviated() {
    let home = Home::new();
    home.run("a", "r", DAY);
    home.session("b", 2.0 * DAY, &[user(kickoff("r")), user("hi")]);
    assert_eq!(
        home.plan(
            "--keep 9 --keep 0 --older-than 0.5 --live-window-minutes 1 --include-engaged \
             --routine r"
        ),
        "a:sweep b:sweep"
    );
    assert_eq!(
        home.plan("--keep=0 --older-than 1.5D --whitelist x --whitelist b"),
        "a:young b:engaged"
    );
    home.exits(2, "sweep --y --f --keep 0 --u 0");
    assert!(home.transcript("a").exists());
    home.ok("--version").says("routine-sweeper 0.");
}

#[test]
fn an_unknown_routine_is_no_error_and_suggests_the_nearest() {
    let home = Home::new();
    let run = home.run("a", "nightly-report", DAY);
    home.ok("sweep --yes --keep 0 --routine nightly-reprot")
        .says("Did you mean \"nightly-report\"?");
    assert!(run.exists());
}

#[test]
fn numbers_that_would_switch_a_guard_off_are_refused() {
    let home = Home::new();
    for flag in each_case([
        "keep",
        "keep-daily",
        "keep-failed",
        "older-than",
        "live-window-minutes",
        "undo-days",
    ]) {
        for value in each_case(["-1", "nan", "inf", "7m"]) {
            home.exits(2, &format!("sweep --yes --{flag} {value}")).warns("0 or more");
        }
    }
}

#[test]
fn huge_numbers_keep_everything() {
    let home = Home::new();
    home.run("a", "r", DAY);
    assert_eq!(home.plan("--keep 0 --older-than 1e300"), "a:young");
    assert_eq!(home.plan("--keep 0 --live-window-minutes 1e300"), "a:recent");
    home.ok("sweep --yes --keep 0 --undo-days 1e300");
    assert_eq!(ids(&home.json("trash")["runs"]), "a");
}
