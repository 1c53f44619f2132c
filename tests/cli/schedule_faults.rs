//! What `status` reports about a scheduled job that is lost, broken or silent.

use std::fs;

use crate::home::*;
use crate::sandbox::*;
use crate::schedule_helpers::*;

#[test]
fn check_fails_once_the_jobs_binary_is_gone() {
    let home = Home::new();
    fake_recorder(&home, "launchctl");
    let copy = home.path.join("copy");
    exits(0, home.program("/bin/cp").arg(BINARY).arg(&copy));
    exits(0, home.program(&copy).args(["schedule", "install", "--with", "launchd", "--yes"]));
    home.ok("status --check");
    home.ok("status").says("by launchd");
    fs::remove_file(copy).unwrap();
    home.exits(1, "status --check").says("binary is gone");
}

#[test]
fn a_job_that_its_scheduler_has_lost_or_disabled_is_a_fault() {
    let cases = [
        ("cron", "crontab", "echo 'no crontab for dev' >&2; exit 1"),
        ("cron", "crontab", r#"sed 's/^/#/' "$HOME/table""#),
        ("launchd", "launchctl", "exit 113"),
        (
            "launchd",
            "launchctl",
            r#"echo "\"$(basename "$HOME"/Library/LaunchAgents/* .plist)\" => disabled""#,
        ),
        ("systemd", "systemctl", "echo ActiveState=inactive; echo UnitFileState=enabled"),
        ("systemd", "systemctl", "echo ActiveState=active; echo UnitFileState=disabled"),
        (
            "schtasks",
            "schtasks",
            "echo 'ERROR: The system cannot find the file specified.' >&2; exit 1",
        ),
        ("schtasks", "schtasks", "echo '<Enabled>false</Enabled>'"),
    ];
    for (scheduler, program, once_lost) in each_case(cases) {
        let home = Home::new();
        if scheduler == "cron" {
            fake_crontab(&home);
            install_cron(&home, "");
        } else {
            fake_recorder(&home, program);
            home.ok(&format!("schedule install --with {scheduler} --yes"));
        }
        home.ok("status --check");
        home.fake(program, once_lost);
        home.exits(1, "status --check").says("removed or switched off");
        home.ok("scan").says("removed or switched off");
        home.ok("sweep --yes").says("removed or switched off");
        assert_eq!(home.json("schedule show")["installed"], false);
    }
}

#[test]
fn status_looks_at_the_data_dirs_that_the_job_was_given() {
    let home = Home::new();
    fake_recorder(&home, "launchctl");
    home.config(r#"{"keep": 0}"#);
    home.session(
        "a",
        DAY,
        &[with(user(kickoff("r")), serde_json::json!({"entrypoint": "claude-desktop"}))],
    );
    home.record("a", serde_json::json!({}));
    fs::rename(&home.data, home.path.join("profile")).unwrap();
    home.exits(1, "status --check").says("--desktop-dir");
    home.ok("--desktop-dir profile schedule install --with launchd --yes");
    home.ok("status --check");
}

#[test]
fn the_fix_for_a_lost_job_installs_the_same_job() {
    let home = Home::new();
    fake_crontab(&home);
    for folder in ["other", "profile"] {
        fs::create_dir(home.path.join(folder)).unwrap();
    }
    let flags = "--at 4:30 --with cron --no-notify --desktop-dir profile";
    let install = format!("--claude-dir other schedule install --yes {flags}");
    install_and_wait(&home, &mut home.command(&install), "other");
    let table = read(&home, "table");
    fs::remove_file(home.path.join("table")).unwrap();

    home.ok("--claude-dir other scan")
        .says("routine-sweeper --claude-dir other status has the fix");
    let fault = home.exits(1, "--claude-dir other status --check").out;
    let fix = fault.split_once("Run routine-sweeper").unwrap().1.split_once(" again").unwrap().0;
    assert_eq!(fix, " --claude-dir other schedule install --yes");
    install_and_wait(&home, &mut home.command(fix), "other");
    assert_eq!(read(&home, "table"), table);
}

#[test]
fn a_job_whose_details_are_lost_is_a_fault() {
    let home = Home::new();
    fake_crontab(&home);
    install_cron(&home, "");
    fs::remove_dir_all(home.own()).unwrap();
    home.exits(1, "status --check").says("its details are lost");
    home.ok("schedule remove --yes");
    home.ok("status --check");
}

#[test]
fn a_daily_cron_line_of_ones_own_that_has_gone_silent_is_a_fault() {
    let home = Home::new();
    fake_crontab(&home);
    let sweep = "/bin/routine-sweeper sweep --yes --wait forever";
    let check = |days_ago: i64, line: String, code| {
        println!("case {line:?}, last run {days_ago} days ago");
        let at = jiff::Timestamp::now() - jiff::SignedDuration::from_hours(24 * days_ago);
        let last = serde_json::json!({
            "version": 1, "at": at, "result": "idle", "message": "", "failures": [], "job_seen_at": at,
        });
        write(&home.own().join("last-sweep.json"), last.to_string());
        write(&home.path.join("table"), line);
        home.exits(code, "status --check")
    };
    check(2, format!("5 3 * * * {sweep}"), 0);
    check(4, format!("5 3 * * * {sweep}"), 1).says("has not run for 4 days");
    check(4, format!("5 3 * * 0 {sweep}"), 0);
    check(4, format!("5 3 * * * {sweep} --routine r"), 0);
    check(4, format!("5 3 * * * {sweep} --claude-dir /another"), 0);
    check(4, format!("5 3 * * * {sweep} --claude-dir '{}'", home.claude.display()), 1);
    check(4, String::new(), 0);
}

#[test]
fn a_log_that_the_job_cannot_open_is_a_fault_whatever_a_sweep_by_hand_does() {
    let home = Home::new();
    fake_crontab(&home);
    install_cron(&home, "");
    let log = home.claude.join("sweeper.log");
    fs::remove_file(&log).unwrap();
    home.ok("status --check");
    fs::create_dir(&log).unwrap();
    home.ok("sweep --yes");
    home.exits(1, "status --check").says("sweeper.log");
}

#[test]
fn status_asks_no_scheduler_where_no_job_has_ever_run() {
    let home = Home::new();
    ["crontab", "systemctl"].iter().for_each(|name| fake_recorder(&home, name));
    home.ok("sweep --yes");
    home.ok("status");
    assert!(!home.path.join("calls").exists());
}

#[test]
fn a_sweep_by_hand_sees_the_pins_in_the_jobs_data_dirs_and_removes_no_record_there() {
    let home = Home::new();
    fake_recorder(&home, "launchctl");
    for (id, is_starred) in [("starred", true), ("plain", false)] {
        home.run(id, "r", DAY);
        home.record(id, serde_json::json!({"isStarred": is_starred}));
    }
    // A task that another Claude folder defines, so that only the flag makes this data dir ours.
    std::fs::create_dir(home.path.join("other")).unwrap();
    home.tasks(serde_json::json!({"filePath": home.path.join("other/scheduled-tasks/r/SKILL.md")}));
    let profile = home.path.join("profile");
    std::fs::rename(&home.data, &profile).unwrap();
    home.ok("--desktop-dir profile schedule install --with launchd --yes");
    assert_eq!(home.plan("--keep 0"), "plain:sweep starred:pinned");
    assert_eq!(home.json("status")["desktop_dirs"][0]["swept"], false);

    std::fs::remove_dir_all(profile).unwrap();
    home.ok("status --check");
}

#[test]
fn removing_the_job_clears_a_put_off() {
    let home = Home::new();
    home.run("a", "r", DAY);
    home.registry_entry("1", serde_json::json!({"pid": null, "entrypoint": "claude-desktop"}));
    home.exits(3, SWEEP);
    assert!(home.json("status")["last_sweep"]["put_off_since"].is_string());
    home.ok("schedule remove --yes");
    assert!(home.json("status")["last_sweep"]["put_off_since"].is_null());
}

#[test]
fn a_job_that_launchd_cannot_start_is_a_fault_unless_it_is_running_now() {
    let home = Home::new();
    fake_recorder(&home, "launchctl");
    home.ok("schedule install --with launchd --yes");
    for failure in each_case([
        "job state = spawn failed",
        "last exit reason = OS_REASON_CODESIGNING",
        "last exit code = 78: EX_CONFIG",
    ]) {
        let print =
            |state| home.fake("launchctl", &format!(r"printf '\tstate = {state}\n\t{failure}\n'"));
        print("not running");
        home.exits(1, "status --check").says("launchd cannot start it").says("Login Items");
        print("running");
        home.ok("status --check");
    }
}

#[test]
fn what_only_the_user_can_allow_is_said_at_the_install_and_in_the_fault() {
    let long_ago = "2020-01-01T00:00:00Z";
    for (scheduler, program, once_lost, advice) in each_case([
        ("launchd", "launchctl", "exit 113", "Login Items"),
        ("schtasks", "schtasks", "echo '<Enabled>false</Enabled>'", "conhost --headless, which"),
    ]) {
        let home = Home::new();
        fake_recorder(&home, program);
        home.ok(&format!("schedule install --with {scheduler} --yes")).says(advice);
        edit_job(&home, |job| job["installed_at"] = long_ago.into());
        home.exits(1, "status --check").says("no sign of the job").says(advice);
        home.fake(program, once_lost);
        home.exits(1, "status --check").says("switched off").says(advice);
    }

    for (flag, is_said) in each_case([("--notify", true), ("--no-notify", false)]) {
        let home = Home::new();
        fake_recorder(&home, "launchctl");
        let installed = home.ok(&format!("schedule install --with launchd --yes {flag}"));
        let last = serde_json::json!({
            "version": 1, "at": long_ago, "result": "waiting", "message": "", "failures": [], "put_off_since": long_ago,
        });
        write(&home.own().join("last-sweep.json"), last.to_string());
        for ran in [&installed, home.exits(1, "status --check").says("put off")] {
            assert_eq!(ran.out.contains("open Script Editor"), is_said, "{ran:?}");
        }
    }
}

#[test]
fn a_scheduler_that_refuses_to_answer_is_a_fault_and_its_job_is_not_called_removed() {
    let home = Home::new();
    fake_recorder(&home, "schtasks");
    home.ok("schedule install --with schtasks --yes");
    home.fake("schtasks", "echo 'ERROR: Access is denied.' >&2; exit 1");
    home.exits(1, "status --check").says("Access is denied").never_says("removed");
    home.exits(1, "schedule remove --yes").warns("Access is denied").never_says("no job");
    assert!(home.own().join("job.json").exists());
}
