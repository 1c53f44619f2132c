//! Failures never push out the last run that finished.

use crate::home::*;
use crate::sandbox::*;
use crate::setups::*;

fn failure(home: &Home, id: &str, hours_old: f64) {
    home.session(id, hours_old, &[user(kickoff("r")), api_error()]);
}

#[test]
fn an_outage_does_not_push_out_the_last_good_run() {
    let home = Home::new();
    home.run("good", "r", 3.0 * DAY);
    home.run("older", "r", 4.0 * DAY);
    failure(&home, "f1", 1.0);
    failure(&home, "f2", 2.0);
    failure(&home, "f3", 3.0);
    for (keep, expected) in each_case([
        (0, "f1:sweep f2:sweep f3:sweep good:sweep older:sweep"),
        (2, "f1:newest f2:newest f3:sweep good:last-good older:sweep"),
        // The good run is among the newest, so the failures keep no extra run.
        (4, "f1:newest f2:newest f3:newest good:newest older:sweep"),
    ]) {
        assert_eq!(home.plan(&format!("--keep {keep}")), expected);
    }
}

#[test]
fn a_period_keeps_its_last_run_that_finished_or_else_its_last() {
    let home = Home::new();
    for (id, time, last) in [
        ("good", "2026-03-02T08:00:00Z", answer()),
        ("later", "2026-03-02T09:00:00Z", api_error()),
        ("first", "2026-02-02T08:00:00Z", api_error()),
        ("last", "2026-02-02T09:00:00Z", api_error()),
    ] {
        home.session(
            id,
            DAY,
            &[user(kickoff("r")), with(last, serde_json::json!({"timestamp": time}))],
        );
    }
    for period in each_case(["daily", "weekly", "monthly"]) {
        let expected = format!("first:sweep good:{period} last:{period} later:sweep");
        assert_eq!(home.plan(&format!("--keep 0 --keep-{period} 2")), expected);
    }
}
