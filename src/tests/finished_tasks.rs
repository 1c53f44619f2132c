//! When the runs of a task that is over lose the counts, on a clock that the test sets.

use serde_json::json;

use super::days_later;
use super::home::*;

/// A task that is no longer listed, with runs of these ages in days.
fn unlisted_task(ages: [f64; 2]) -> Home {
    let home = Home::new();
    home.long_cleanup_period();
    home.config(r#"{"finished_tasks_days": 30}"#);
    for (id, days) in ["new", "old"].into_iter().zip(ages) {
        home.run(id, "r", days * DAY);
        home.record(id, json!({"lastActivityAt": epoch_ms(days * DAY)}));
    }
    home.tasks(json!({"id": "another"}));
    home
}

fn is_swept_on(home: &Home, day: i64) -> bool {
    days_later(home, day, "sweep --yes");
    !home.transcript("old").exists()
}

#[test]
fn touching_the_files_as_a_restore_does_leaves_the_task_finished() {
    let home = unlisted_task([40.0, 100.0]);
    let at = jiff::Timestamp::from_millisecond(epoch_ms(40.0 * DAY)).unwrap();
    home.session("new", DAY, &[user(kickoff("r")), with(answer(), json!({"timestamp": at}))]);
    assert!(is_swept_on(&home, 0));
}

#[test]
fn its_runs_go_together_once_the_newest_is_old_enough() {
    let home = unlisted_task([2.0, 100.0]);
    assert_eq!([0, 27, 29].map(|day| is_swept_on(&home, day)), [false, false, true]);
}

#[test]
fn a_task_that_was_deleted_long_ago_goes_at_once() {
    assert!(is_swept_on(&unlisted_task([40.0, 100.0]), 0));
}

#[test]
fn a_wiped_task_list_takes_nothing_for_as_long_again() {
    let home = unlisted_task([40.0, 100.0]);
    home.tasks(json!({"enabled": false}));
    assert!(!is_swept_on(&home, 0));
    write(&home.org("account").join("scheduled-tasks.json"), r#"{"scheduledTasks": []}"#);
    assert_eq!([1, 29, 31].map(|day| is_swept_on(&home, day)), [false, false, true]);
}
