//! Installing the job again, which keeps its options.

use std::fs;

use serde_json::json;

use crate::home::*;
use crate::sandbox::*;
use crate::schedule_helpers::*;

/// A home with a job whose data dir is `profile`, where one of two due runs is starred.
fn home_with_job() -> Home {
    let home = Home::new();
    fake_recorder(&home, "launchctl");
    home.config(r#"{"keep": 0}"#);
    for (id, is_starred) in [("starred", true), ("plain", false)] {
        home.run(id, "r", DAY);
        home.record(id, json!({"isStarred": is_starred}));
    }
    fs::rename(&home.data, home.path.join("profile")).unwrap();
    home.ok("schedule install --with launchd --at 4:30 --no-notify --desktop-dir profile --yes");
    home
}

fn as_written_by_0_3_0(home: &Home) {
    edit_job(home, |job| {
        job.as_object_mut()
            .unwrap()
            .retain(|key, _| key != "claude_dir" && key != "xdg_config_home")
    });
}

/// The options of the job that this command would install, with paths relative to the home.
fn options(home: &Home, command: &str) -> String {
    let options: Vec<String> =
        serde_json::from_value(home.json(command)["options"].take()).unwrap();
    options.join(" ").replace(&format!("{}/", home.path.display()), "")
}

#[test]
fn each_option_is_kept_unless_it_is_given_anew() {
    let home = home_with_job();
    fs::create_dir(home.path.join("new")).unwrap();
    for (flags, expected) in each_case([
        ("", "--at 04:30 --with launchd --no-notify --desktop-dir profile"),
        ("--at 3:05", "--with launchd --no-notify --desktop-dir profile"),
        ("--notify", "--at 04:30 --with launchd --desktop-dir profile"),
        ("--with schtasks", "--at 04:30 --with schtasks --no-notify --desktop-dir profile"),
        ("--desktop-dir new", "--at 04:30 --with launchd --no-notify --desktop-dir new"),
    ]) {
        assert_eq!(options(&home, &format!("schedule install {flags}")), expected);
    }
    home.ok("schedule install --notify")
        .says("--at 04:30 --with launchd")
        .says("schedule install --notify --yes");
}

#[test]
fn the_preview_reads_exactly_the_data_dirs_of_the_new_job() {
    let home = home_with_job();
    fs::create_dir(home.path.join("new")).unwrap();
    assert_eq!(buckets(&home.json("schedule install")), "plain:sweep starred:pinned");
    assert_eq!(
        buckets(&home.json("schedule install --desktop-dir new")),
        "plain:sweep starred:sweep"
    );
}

#[test]
fn a_copy_of_the_claude_folder_does_not_take_over_the_options() {
    for is_older in each_case([false, true]) {
        let home = home_with_job();
        if is_older {
            as_written_by_0_3_0(&home);
        }
        home.fake("launchctl", r#"[ -e "$HOME/Library/LaunchAgents/${2##*/}.plist" ] || exit 113"#);
        copy_tree(&home.claude, &home.path.join("copy"));
        let install = "--claude-dir copy schedule install --with launchd";
        assert_eq!(options(&home, install), "--with launchd");
        home.ok(install).says("are not kept");
        assert!(options(&home, "schedule install").ends_with("--desktop-dir profile"));
    }
}

#[test]
fn the_fix_for_a_lost_job_of_an_older_version_names_its_options() {
    let home = home_with_job();
    as_written_by_0_3_0(&home);
    home.fake("launchctl", "exit 113");
    home.exits(1, "status --check").says("--at 04:30 --with launchd --no-notify --desktop-dir");
}

#[test]
fn options_are_never_dropped_in_silence() {
    let home = home_with_job();
    fs::remove_dir_all(home.path.join("profile")).unwrap();
    home.exits(2, "schedule install --yes").warns("the earlier job names").warns("anew");
    fs::remove_file(home.own().join("job.json")).unwrap();
    home.ok("schedule install --with launchd").says("options are lost");
}

#[test]
#[cfg(target_os = "linux")]
fn the_config_home_is_kept_when_the_shell_has_none() {
    let home = Home::new();
    fake_crontab(&home);
    let mut first = home.command("schedule install --yes");
    install_and_wait(&home, first.env("XDG_CONFIG_HOME", home.path.join("moved")), ".claude");
    let table = read(&home, "table");
    install_cron(&home, "").says("XDG_CONFIG_HOME=");
    assert_eq!(read(&home, "table"), table);
}

#[test]
#[cfg(target_os = "linux")]
fn a_sweep_by_hand_sees_the_pins_under_the_jobs_xdg_config_home() {
    let home = Home::new();
    fake_recorder(&home, "launchctl");
    home.run("a", "r", DAY);
    home.record("a", serde_json::json!({"isStarred": true}));
    let moved = home.path.join("moved");
    std::fs::rename(home.path.join(".config"), &moved).unwrap();
    exits(0, home.command("schedule install --with launchd --yes").env("XDG_CONFIG_HOME", moved));
    assert_eq!(home.plan("--keep 0"), "a:pinned");
}

#[test]
fn installing_says_that_conversations_are_about_to_expire() {
    let home = Home::new();
    home.session("chat", 27.0 * DAY, &[user("Hello.")]);
    home.ok("schedule install --with launchd").says("about to delete 1 conversation");
}
