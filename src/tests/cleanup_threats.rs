//! Warnings that Claude Code's own cleanup will take a run that a person chose to keep.

use super::home::*;
use super::run;

const REMEDY: &str = "retention --set";

fn hourly_script() -> Home {
    let home = Home::new();
    home.run("a", "r", 2.0 * DAY);
    home.run("b", "r", HOUR);
    home
}

#[test]
fn the_oldest_run_of_a_period_rule_counts_too_while_no_new_run_pushes_it_out() {
    let home = Home::new();
    for (id, days) in [("a", 26.0), ("b", 27.0), ("c", 28.0)] {
        home.run(id, "r", days * DAY);
    }
    let (_, output) = run(&home, "policy set --keep-daily 3");
    assert!(output.contains("will delete 3 runs"), "{output}");
}

#[test]
fn keep_and_policy_set_warn_at_once_of_what_outlasts_the_period() {
    for (command, warns) in [
        ("keep a", true),
        ("policy set --whitelist r", true),
        ("policy set --keep-monthly 12", true),
        ("policy set --keep-weekly 8", true),
        ("policy set --keep-daily 60", true),
        ("policy set --keep-daily 14", false),
        ("policy set --keep 500", false),
    ] {
        let (_, output) = run(&hourly_script(), command);
        assert_eq!(output.contains(REMEDY), warns, "{command}: {output}");
    }
}

#[test]
fn the_suggested_period_ends_the_warning() {
    for command in ["keep a", "policy set --keep-monthly 12"] {
        let home = hourly_script();
        let (_, output) = run(&home, command);
        let suggested = output[output.find(REMEDY).unwrap()..].lines().next().unwrap();
        run(&home, suggested);
        let (_, output) = run(&home, command);
        assert!(!output.contains("cleanup"), "{command}: {output}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn the_job_notifies_in_the_last_7_days_and_once_a_week_and_it_is_no_fault() {
    let home = hourly_script();
    home.fake("notify-send", r#"echo "$@" >> "$(dirname "$0")/../shown""#);
    run(&home, "keep a");
    let shown_by = |day| {
        assert_eq!(
            super::days_later(&home, day, "sweep --yes --notify").0,
            crate::sys::exit::Exit::Done
        );
        std::fs::read_to_string(home.path.join("shown")).unwrap_or_default().matches(REMEDY).count()
    };
    assert_eq!([20, 22, 23, 28, 30].map(shown_by), [0, 1, 1, 1, 2]);
}
