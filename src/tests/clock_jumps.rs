//! A clock that is suddenly far ahead.

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};

use super::home::*;
use super::{Stopped, environment, run, run_in};
use crate::sys::environment::Environment;

const YEAR: i64 = 365 * 24;

/// Returns whether the run is still in the trash.
fn sweep_hours_ahead(home: &Home, hours: i64) -> bool {
    let clock = Arc::new(Stopped(Timestamp::now() + SignedDuration::from_hours(hours)));
    run_in(Environment { clock, ..environment(home) }, "sweep --yes", |_| {});
    home.own().join("trash/sweep-1/run-0").exists()
}

fn home_with_a_swept_run() -> Home {
    let home = Home::new();
    home.run("a", "r", DAY);
    run(&home, "sweep --yes --keep 0");
    home
}

#[test]
fn nothing_is_purged_until_the_new_time_has_held_for_20_hours() {
    let home = home_with_a_swept_run();
    assert_eq!(
        [YEAR, YEAR + 1, YEAR + 19, YEAR + 20].map(|hours| sweep_hours_ahead(&home, hours)),
        [true, true, true, false]
    );
}

#[test]
fn a_clock_that_comes_back_costs_nothing_and_delays_nothing() {
    let home = home_with_a_swept_run();
    assert_eq!([YEAR, 0, 8 * 24].map(|hours| sweep_hours_ahead(&home, hours)), [true, true, false]);
}

#[test]
fn what_one_jump_swept_does_not_vouch_for_the_next() {
    let home = home_with_a_swept_run();
    home.run("b", "r", DAY);
    home.config(r#"{"keep": 0}"#);
    assert_eq!([YEAR, 0, YEAR + 24].map(|hours| sweep_hours_ahead(&home, hours)), [true; 3]);
}

#[test]
fn a_sweep_that_fails_does_not_vouch_for_the_clock() {
    let home = home_with_a_swept_run();
    home.config("{");
    sweep_hours_ahead(&home, YEAR);
    home.config("{}");
    assert!(sweep_hours_ahead(&home, YEAR + 1));
}

#[test]
fn sweeping_once_a_month_still_purges() {
    let home = home_with_a_swept_run();
    assert_eq!([31, 62].map(|days| sweep_hours_ahead(&home, days * 24)), [true, false]);
}

#[test]
fn one_jump_does_not_vouch_for_a_second() {
    let home = Home::new();
    home.run("a", "r", DAY);
    run(&home, "sweep --yes --keep 0 --undo-days 1y");
    assert_eq!([31 * 24, 10 * YEAR].map(|hours| sweep_hours_ahead(&home, hours)), [true, true]);
}

#[test]
fn failed_sweeps_do_not_vouch_for_the_clock_however_long_they_go_on() {
    for lost in ["last-sweep.json", "clock.json"] {
        let home = home_with_a_swept_run();
        // Without clock.json, the folder is as 0.3.0 left it.
        std::fs::remove_file(home.own().join(lost)).unwrap();
        home.config("{");
        sweep_hours_ahead(&home, YEAR);
        sweep_hours_ahead(&home, YEAR + 24);
        home.config("{}");
        assert!(sweep_hours_ahead(&home, YEAR + 48), "without {lost}");
    }
}

#[test]
fn a_doubt_that_0_3_0_recorded_still_holds() {
    let home = home_with_a_swept_run();
    let at = Timestamp::now() + SignedDuration::from_hours(YEAR);
    let last = serde_json::json!({"version": 1, "at": at, "result": "idle", "message": "", "failures": [], "clock_doubted_at": at});
    std::fs::remove_file(home.own().join("clock.json")).unwrap();
    write(&home.own().join("last-sweep.json"), last.to_string());
    assert_eq!([YEAR + 1, YEAR + 20].map(|hours| sweep_hours_ahead(&home, hours)), [true, false]);
}
