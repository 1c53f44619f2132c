//! `sweep --notify`, against a stand-in for the system's notifier.

use crate::home::*;
use crate::sandbox::*;

#[cfg(target_os = "linux")]
fn notifies_once_a_streak(config: &str) {
    use crate::setups::api_error;
    let home = Home::new();
    home.config(config);
    home.fake("notify-send", r#"echo "$@" >> "$HOME/shown""#);
    let shown_after = |runs: &[(&str, serde_json::Value)]| {
        for (id, last) in runs {
            home.session(id, 0.0, &[user(kickoff("r")), last.clone()]);
            std::thread::sleep(std::time::Duration::from_millis(20));
        }
        home.ok("sweep --yes --notify");
        std::fs::read_to_string(home.path.join("shown")).unwrap_or_default().lines().count()
    };
    let three = |ids: [&'static str; 3]| ids.map(|id| (id, api_error()));
    assert_eq!(shown_after(&three(["a", "b", "c"])), 1);
    for id in each_case(["d1", "d2", "d3", "d4", "d5"]) {
        assert_eq!(shown_after(&[(id, api_error())]), 1);
    }
    assert_eq!(shown_after(&[("e", answer())]), 1);
    assert_eq!(shown_after(&three(["f", "g", "h"])), 2);
}

#[test]
fn a_notifier_that_fails_is_logged_and_tried_again() {
    let home = Home::new();
    let notifier = if cfg!(target_os = "macos") { "osascript" } else { "notify-send" };
    home.run("a", "nightly", DAY);
    home.run("b", "r", DAY);
    home.config(r#"{"whitelist": ["Nightly"]}"#);
    home.fake(notifier, "echo 'no display' >&2; exit 1");
    home.exits(1, "sweep --yes --keep 0 --notify")
        .says("deleted b")
        .warns("cannot show a notification")
        .warns("no display");
    home.fake(notifier, r#"echo "$@" >> "$HOME/shown""#);
    home.exits(1, SWEEP);
    assert!(!home.path.join("shown").exists());
    (0..2).for_each(|_| drop(home.exits(1, "sweep --yes --keep 0 --notify")));
    assert_eq!(
        std::fs::read_to_string(home.path.join("shown")).unwrap().matches("Nightly").count(),
        1
    );
}

#[test]
#[cfg(target_os = "linux")]
fn a_failing_routine_is_notified_once_a_streak() {
    // With this config the streak's first runs are purged, and no history remembers them.
    let forgetful = r#"{"keep": 3, "undo_days": 0, "history": false, "live_window_minutes": 0}"#;
    for config in each_case(["{}", forgetful]) {
        notifies_once_a_streak(config);
    }
}

#[test]
fn a_program_that_hangs_does_not_delay_the_sweep_and_the_notification_is_tried_again() {
    use crate::schedule_helpers::fake_recorder;
    let notifier = if cfg!(target_os = "macos") { "osascript" } else { "notify-send" };
    for program in each_case([notifier, "launchctl"]) {
        let home = Home::new();
        fake_recorder(&home, "launchctl");
        home.ok("schedule install --with launchd --yes");
        home.fake(notifier, r#"echo "$@" >> "$HOME/shown""#);
        let hang_once = r#"[ -e "$HOME/hung" ] || { touch "$HOME/hung"; exec sleep 40; }"#;
        home.fake(program, &format!(r#"{hang_once}; echo "$@" >> "$HOME/shown""#));
        home.run("a", "nightly", DAY);
        let due = home.run("b", "r", DAY);
        home.config(r#"{"keep": 0, "whitelist": ["Nightly"]}"#);

        let app = home.start_app();
        let sweep = home.start("sweep --yes --wait forever --notify");
        eventually(|| home.path.join("hung").exists());
        drop(app);
        let quit_at = std::time::Instant::now();
        eventually(|| !due.exists());
        assert!(quit_at.elapsed().as_secs() < 10, "{:?}", quit_at.elapsed());

        sweep.finish().warns("cannot show a notification").warns("the app has quit");
        let shown = std::fs::read_to_string(home.path.join("shown")).unwrap();
        assert_eq!(shown.matches("Nightly").count(), 1, "{shown}");
    }
}
