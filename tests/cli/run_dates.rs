//! How a run is dated, and so which runs count as the newest.

use serde_json::json;

use crate::home::*;
use crate::sandbox::*;
use crate::setups::*;

#[test]
fn runs_from_the_future_take_no_place() {
    let home = Home::new();
    home.run("future", "r", -365.0 * DAY);
    home.run("latest", "r", DAY);
    home.run("older", "r", 3.0 * DAY);
    assert_eq!(home.plan("--keep 1"), "future:recent latest:newest older:sweep");
    assert_eq!(home.plan("--keep 0 --keep-daily 1"), "future:recent latest:daily older:sweep");
}

#[test]
fn a_late_reply_makes_a_run_the_newest_and_leaves_its_date_alone() {
    let home = Home::new();
    on_day(&home, "replied", "r", 1, answer());
    (2..5).for_each(|day| on_day(&home, &format!("f{day}"), "r", day, api_error()));
    for line in [with(user("Caveat."), json!({"isMeta": true})), user("Thanks."), answer()] {
        append(
            &home.transcript("replied"),
            with(line, json!({"timestamp": "2025-06-04T20:00:00Z"})),
        );
    }
    set_age(&home.transcript("replied"), DAY);

    assert_eq!(home.plan("--keep 1"), "f2:sweep f3:sweep f4:sweep replied:newest");
    assert_eq!(home.plan("--keep 0 --keep-daily 2"), "f2:sweep f3:daily f4:daily replied:engaged");
    assert_eq!(ids(&home.json("runs --on 2025-06-01")["runs"]), "replied");
    assert_eq!(home.json("show replied")["seconds"], 120);
    home.ok("scan").says("Failing: r since 2025-06-02");
}

#[test]
fn rewritten_mtimes_do_not_change_which_run_is_newest() {
    let home = Home::new();
    for (id, day, mtime_age) in [("first", 1, 1.0), ("second", 2, 2.0), ("third", 3, 3.0)] {
        let stamped = with(answer(), json!({"timestamp": format!("2025-06-0{day}T09:00:00Z")}));
        home.session(id, mtime_age, &[user(kickoff("r")), stamped]);
    }
    assert_eq!(home.plan("--keep 1"), "first:sweep second:sweep third:newest");
}

#[test]
fn a_time_in_the_future_is_recent() {
    let home = Home::new();
    home.run("a", "r", -DAY);
    assert_eq!(home.plan("--keep 0 --live-window-minutes 0"), "a:recent");
}
