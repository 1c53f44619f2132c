//! Reporting routines whose runs keep failing, or hang.

use serde_json::json;

use crate::home::*;
use crate::sandbox::*;
use crate::setups::*;

#[test]
fn a_streak_of_failures_is_dated_from_its_first_run_even_once_that_is_gone() {
    let home = Home::new();
    home.tasks(json!({}));
    on_day(&home, "earlier", "r", 1, api_error());
    on_day(&home, "fine", "r", 2, answer());
    on_day(&home, "f3", "r", 3, api_error());
    home.ok("sweep --yes --keep 0 --undo-days 0");
    on_day(&home, "f4", "r", 4, api_error());
    home.ok(SWEEP);
    assert_eq!(home.json("status")["failing"], json!([]));
    on_day(&home, "f5", "r", 5, user(json!([{"type": "tool_result"}])));
    let failing = json!([{"routine": "r", "source": "code", "since": "2025-06-03T09:02:00Z", "runs": 3, "hung": false, "error": null}]);
    assert_eq!(home.json("status")["failing"], failing);
    home.ok("scan").says("Failing: r since 2025-06-03").says("3 runs in a row (cut off).");
    assert_eq!(home.ok("status --check").out, "");
    for task in each_case([json!({"enabled": false}), json!({"fireAt": 0})]) {
        home.tasks(task);
        assert_eq!(home.json("status")["failing"], json!([]));
    }
}

#[test]
fn a_run_that_is_open_with_no_answer_for_a_day_is_hung() {
    let home = Home::new();
    for (id, hours) in [("slow", 23.0), ("stuck", 25.0)] {
        home.session(id, hours, &[user(kickoff(id))]);
        home.registry_entry(id, json!({"pid": null, "sessionId": id}));
    }
    on_day(&home, "resumed", "resumed", 1, answer());
    append(
        &home.transcript("resumed"),
        with(user("Go on."), json!({"timestamp": jiff::Timestamp::now()})),
    );
    home.registry_entry("resumed", json!({"pid": null, "sessionId": "resumed"}));
    assert_eq!(home.ok("status").says("Hung: stuck").out.matches("Hung").count(), 1);
}

#[test]
fn a_failing_routine_is_named_with_the_keyword_of_its_latest_error() {
    let home = Home::new();
    home.tasks(json!({}));
    on_day(&home, "f1", "r", 1, tool_result(json!({})));
    on_day(&home, "f2", "r", 2, tool_result(json!({})));
    on_day(&home, "f3", "r", 3, api_error());
    for next in each_case([SWEEP, PURGE, "scan"]) {
        home.ok("status").says("3 runs in a row (overloaded).").never_says("529");
        home.ok(next);
    }
}

#[test]
fn what_a_person_interrupted_counts_toward_no_streak() {
    let home = Home::new();
    home.tasks(json!({}));
    for day in 1..=3 {
        on_day(&home, &format!("i{day}"), "r", day, user("[Request interrupted by user]"));
    }
    on_day(&home, "f4", "r", 4, api_error());
    for next in each_case(["sweep --yes --keep 0 --include-engaged", PURGE, "scan"]) {
        assert_eq!(home.json("status")["failing"], json!([]));
        home.ok(next);
    }
}
