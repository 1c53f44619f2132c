//! The archive, on a clock that the test sets.

use serde_json::json;

use super::home::*;
use super::{days_later, places, run};
use crate::sys::exit::Exit;

const SWEEP: &str = "sweep --yes --keep 0";
const ARCHIVE: &str = r#"{"routines": {"report": {"undo_days": "1y"}}}"#;

/// `a` is a run of `report`, and `b` of another routine.
fn two_routines() -> Home {
    let home = Home::new();
    home.run("a", "report", DAY);
    home.run("b", "r", DAY);
    home
}

#[test]
fn policy_set_says_so_if_a_longer_time_is_too_short_to_extend_the_trash() {
    let home = two_routines();
    run(&home, &format!("{SWEEP} --routine report"));
    let warns = |flags| run(&home, &format!("policy set {flags}")).1.contains("still purged");
    let flags = ["--undo-days 30", "--undo-days 31", "--undo-days 3", "r --undo-days 30"];
    assert_eq!(flags.map(warns), [true, false, false, false]);
}

#[test]
fn a_slip_in_the_name_of_a_routine_that_is_only_in_the_trash_is_refused() {
    let home = two_routines();
    run(&home, SWEEP);
    let (exit, output) = run(&home, "policy set reprot --undo-days 1y --yes");
    assert!(exit == Exit::Usage && output.contains("did you mean \"report\""), "{output}");
}

#[test]
fn policy_set_promises_only_the_archive_that_it_writes_down() {
    let home = two_routines();
    run(&home, SWEEP);
    home.config(r#"{"routines": {"reprot": {"keep": 1}}}"#);
    let says_archive = |name| {
        run(&home, &format!("policy set {name} --undo-days 1y --yes")).1.contains("has taken in")
    };
    assert_eq!((says_archive("reprot"), says_archive("report")), (false, true));
}

#[test]
fn emptying_the_trash_spares_the_archive_unless_told_otherwise() {
    let home = two_routines();
    home.config(ARCHIVE);
    run(&home, SWEEP);
    for command in ["trash --empty", "trash --empty --yes", "trash a --empty --yes"] {
        let (_, output) = run(&home, command);
        assert!(
            output.contains("archive keeps 1 run (") && output.contains("--include-archived"),
            "{command}: {output}"
        );
    }
    assert_eq!(places(&home), "a:trash b:gone");
    run(&home, "trash --empty --include-archived --yes");
    assert_eq!(places(&home), "a:gone b:gone");
}

#[test]
fn an_archive_begins_above_30_days() {
    for (days, expected) in [(30, "a:gone b:gone"), (31, "a:trash b:trash")] {
        let home = two_routines();
        run(&home, &format!("{SWEEP} --undo-days {days}"));
        run(&home, "trash --empty --yes");
        assert_eq!(places(&home), expected, "{days} days");
    }
}

#[test]
fn ids_and_routines_narrow_what_is_emptied() {
    for which in ["a", "--routine report"] {
        let home = two_routines();
        run(&home, SWEEP);
        assert_eq!(run(&home, &format!("trash {which} --empty --yes")).0, Exit::Done);
        assert_eq!(places(&home), "a:gone b:trash", "{which}");
        for unknown in ["zzz", "--routine zzz"] {
            assert_eq!(run(&home, &format!("trash {unknown} --empty --yes")).0, Exit::Failed);
            assert_eq!(places(&home), "a:gone b:trash", "{unknown}");
        }
    }
}

#[test]
fn an_archive_takes_in_what_was_swept_before_and_no_later_config_shortens_it() {
    type Step = fn(&Home);
    let ways: [(&str, Step); 4] = [
        ("policy set", |home| drop(run(home, "policy set report --undo-days 1y --yes"))),
        ("a sweep", |home| {
            home.config(ARCHIVE);
            run(home, "sweep --yes");
        }),
        ("emptying", |home| {
            home.config(ARCHIVE);
            run(home, "trash --empty --yes");
        }),
        ("policy unset", |home| {
            home.config(ARCHIVE);
            run(home, "policy unset report --yes");
        }),
    ];
    for (name, record) in ways {
        let home = two_routines();
        run(&home, SWEEP);
        record(&home);
        home.config("{}");
        days_later(&home, 8, "sweep --yes");
        assert_eq!(places(&home), "a:trash b:gone", "{name}");
        // The clock guard doubts the first of these.
        for (day, expected) in [(363, "trash"), (364, "trash"), (366, "gone")] {
            days_later(&home, day, "sweep --yes");
            assert_eq!(places(&home), format!("a:{expected} b:gone"), "{name}, day {day}");
        }
    }
}

#[test]
fn a_section_takes_in_swept_runs_by_the_name_in_the_app_and_spares_them_if_it_has_a_slip() {
    for section in ["Board pack", "Report"] {
        let home = two_routines();
        run(&home, SWEEP);
        home.tasks(json!({"id": "report", "displayName": "Board pack"}));
        home.config(json!({"routines": {section: {"undo_days": "1y"}}}).to_string());
        days_later(&home, 8, "sweep --yes");
        assert_eq!(places(&home), "a:trash b:gone", "{section}");
    }
}

#[test]
fn a_shorter_time_extends_nothing_and_0_still_deletes_at_once() {
    let home = two_routines();
    home.config(r#"{"undo_days": 30}"#);
    run(&home, &format!("{SWEEP} --routine r --undo-days 1"));
    days_later(&home, 2, "sweep --yes --undo-days 1y");
    assert_eq!(places(&home), "a:kept b:gone");
    home.config(ARCHIVE);
    run(&home, &format!("{SWEEP} --routine report --undo-days 0"));
    assert_eq!(places(&home), "a:gone b:gone");
}

#[test]
fn emptying_needs_a_config_that_can_be_read() {
    let home = two_routines();
    run(&home, SWEEP);
    home.config(r#"{"kep": 1}"#);
    assert_eq!(run(&home, "trash --empty --yes").0, Exit::Usage);
    assert_eq!(places(&home), "a:trash b:trash");
    assert_eq!(run(&home, "trash --empty --include-archived --yes").0, Exit::Done);
    assert_eq!(places(&home), "a:gone b:gone");
}

#[test]
fn nothing_promises_a_short_time_for_what_stays_a_year() {
    let home = two_routines();
    home.config(ARCHIVE);
    let (_, preview) = run(&home, "sweep --keep 0 --routine report --undo-days 1");
    assert!(preview.contains("to the archive for 365 days"), "{preview}");

    home.config("{}");
    run(&home, SWEEP);
    home.config(ARCHIVE);
    for command in ["trash", "status", "explain a", "runs", "show a"] {
        let (_, output) = run(&home, command);
        assert!(
            output.to_lowercase().contains("archive  ") || output.contains("the archive until"),
            "{command}: {output}"
        );
    }
}
