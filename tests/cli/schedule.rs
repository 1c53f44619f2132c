//! Installing the job, against stand-ins for the schedulers' programs.

use std::fs;

use crate::home::*;
use crate::sandbox::*;

const AWKWARD: &str = r#"my home 100% $USER & 'a' "b" \%\\ <é日>"#;

fn fake_crontab(home: &Home) {
    let list = r#"cat "$HOME/table" 2>/dev/null || { echo "no crontab for dev" >&2; exit 1; }"#;
    home.fake(
        "crontab",
        &format!(r#"if [ "$1" = -l ]; then {list}; else cat > "$HOME/table"; fi"#),
    );
}

fn fake_recorder(home: &Home, name: &str) {
    home.fake(name, r#"echo "$@" >> "$HOME/calls""#);
}

/// cron's job starts at once, and must be over before the test goes on.
fn install_and_wait(home: &Home, command: &mut std::process::Command, claude_dir: &str) -> Ran {
    let last_sweep = home.path.join(claude_dir).join("routine-sweeper/last-sweep.json");
    let _ = fs::remove_file(&last_sweep);
    let ran = exits(0, command);
    eventually(|| {
        last_sweep.exists()
            && home.json(&format!("--claude-dir {claude_dir} status"))["waiting"] == false
    });
    ran
}

fn install_cron(home: &Home, flags: &str) -> Ran {
    install_and_wait(
        home,
        &mut home.command(&format!("schedule install --with cron --yes {flags}")),
        ".claude",
    )
}

fn read(home: &Home, name: &str) -> String {
    String::from_utf8_lossy(&fs::read(home.path.join(name)).unwrap()).into_owned()
}

#[test]
fn the_cron_line_sweeps_from_an_awkward_home() {
    let home = Home::named(AWKWARD);
    fake_crontab(&home);
    let run = home.run("a", "r", DAY);
    home.config(r#"{"keep": 0}"#);
    home.ok("schedule install --with cron")
        .says("would sweep 1 run")
        .says("for a moment")
        .says("dry run");
    assert!(!home.path.join("table").exists() && !home.own().exists());
    install_cron(&home, "--at 4:30").says("never quits");
    assert!(!run.exists());
    let run = home.run("b", "r", DAY);

    let table = read(&home, "table");
    let command = table.lines().next().unwrap().strip_prefix("30 4 * * * ").unwrap();
    assert_eq!(table.lines().nth(1).unwrap(), format!("@reboot {command}"));
    // cron takes the backslash from `\%` and ends the command at any other `%`.
    assert!(!command.replace(r"\%", "").contains('%') && !command.contains(r"\\"), "{command}");
    exits(0, home.program("/bin/sh").args(["-c", &command.replace(r"\%", "%")]));
    assert!(!run.exists() && read(&home, ".claude/sweeper.log").contains("deleted b"));
}

#[test]
fn the_rest_of_a_crontab_stays_byte_for_byte() {
    let tables: [&[u8]; 3] = [
        b"",
        b"# caf\xe9\r\n\n5 3 * * * routine-sweeper sweep --yes\n\n",
        b"A=1\n@daily no-newline",
    ];
    for table in tables {
        let home = Home::new();
        fake_crontab(&home);
        write(&home.path.join("table"), table);
        fs::create_dir(home.path.join("second")).unwrap();
        install_cron(&home, "");
        install_and_wait(
            &home,
            &mut home.command("--claude-dir second schedule install --with cron --yes"),
            "second",
        );
        let again = install_cron(&home, "--at 05:00");
        assert_eq!(again.out.contains("hand-written"), table.starts_with(b"#"));
        assert_eq!(read(&home, "table").matches("--wait forever").count(), 4);
        assert_eq!(home.json("schedule show")["job"]["at"], "05:00");
        home.ok("schedule remove").says("dry run");
        home.ok("schedule remove --yes");
        assert_eq!(home.json("schedule show")["installed"], false);
        assert_eq!(home.json("--claude-dir second schedule show")["installed"], true);
        home.ok("--claude-dir second schedule remove --yes");
        assert_eq!(fs::read(home.path.join("table")).unwrap(), table);
    }
}

#[test]
fn show_believes_the_scheduler_over_our_own_record() {
    let home = Home::new();
    fake_crontab(&home);
    install_cron(&home, "");
    let table = read(&home, "table");
    write(
        &home.path.join("table"),
        table.lines().map(|line| format!("#{line}\n")).collect::<String>(),
    );
    assert_eq!(home.json("schedule show")["installed"], false);
    write(&home.path.join("table"), table);
    fs::remove_dir_all(home.own()).unwrap();
    home.ok("schedule show").says("its details are lost");
}

#[test]
fn a_crontab_that_cannot_be_read_is_not_taken_for_an_empty_one() {
    let home = Home::new();
    home.fake(
        "crontab",
        r#"[ "$1" = -l ] && { echo "Permission denied" >&2; exit 1; }; cat > "$HOME/table""#,
    );
    home.exits(1, "schedule install --with cron --yes").warns("Permission denied");
    home.exits(1, "schedule remove --yes").warns("Permission denied");
    assert!(!home.path.join("table").exists());
}

#[test]
#[cfg(target_os = "linux")]
fn systemd_takes_over_from_cron_and_is_removed_whole() {
    let home = Home::new();
    fake_crontab(&home);
    install_and_wait(&home, &mut home.command("schedule install --yes"), ".claude").says("by cron");
    fake_recorder(&home, "systemctl");
    home.ok("schedule install --yes").says("systemd");
    let units = || fs::read_dir(home.path.join(".config/systemd/user")).unwrap().count();
    assert_eq!((units(), &*read(&home, "table")), (2, ""));
    assert!(read(&home, "calls").contains("--user enable --now routine-sweeper-"));
    home.ok("schedule remove --yes");
    assert!(units() == 0 && read(&home, "calls").contains("--user stop routine-sweeper-"));
}

#[test]
#[cfg(target_os = "linux")]
fn the_job_finds_the_same_folders_as_the_command_that_installed_it() {
    let home = Home::new();
    fake_crontab(&home);
    let mut install = home.command("schedule install --yes");
    install_and_wait(
        &home,
        install.env("CLAUDE_CONFIG_DIR", "work").env("XDG_CONFIG_HOME", "/my config"),
        "work",
    );
    let expected = format!(
        "XDG_CONFIG_HOME='/my config' {BINARY} --claude-dir {}/work sweep",
        home.path.display()
    );
    assert!(read(&home, "table").replace('\'', "").contains(&expected.replace('\'', "")));
}

#[test]
fn a_failed_install_leaves_no_job_behind() {
    let home = Home::new();
    home.fake("launchctl", "echo 'Bootstrap failed' >&2; exit 5");
    home.exits(1, "schedule install --with launchd --yes").warns("Bootstrap failed");
    assert_eq!(fs::read_dir(home.path.join("Library/LaunchAgents")).unwrap().count(), 0);
    assert_eq!(home.json("schedule show")["installed"], false);
}

#[test]
fn task_scheduler_gets_its_xml_in_utf16() {
    let home = Home::new();
    fake_recorder(&home, "schtasks");
    home.ok("schedule install --with schtasks --yes");
    assert!(read(&home, "calls").contains("/Create /F /TN routine-sweeper-"));
    assert!(read(&home, "calls").contains("/Run /TN routine-sweeper-"));
    assert!(fs::read(home.own().join("task.xml")).unwrap().starts_with(b"\xff\xfe<\0?\0"));
}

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
fn a_path_with_a_newline_is_refused() {
    let home = Home::named("a\n* * * * * evil");
    fake_crontab(&home);
    home.exits(1, "schedule install --with cron --yes").warns("control character");
    assert!(!home.path.join("table").exists());
}

#[test]
fn a_job_that_its_scheduler_has_lost_or_disabled_is_a_fault() {
    let cases = [
        ("cron", "crontab", "echo 'no crontab for dev' >&2; exit 1"),
        ("cron", "crontab", r#"sed 's/^/#/' "$HOME/table""#),
        ("launchd", "launchctl", "exit 113"),
        ("launchd", "launchctl", "echo 'last exit reason = OS_REASON_CODESIGNING'"),
        (
            "launchd",
            "launchctl",
            r#"echo "\"$(basename "$HOME"/Library/LaunchAgents/* .plist)\" => disabled""#,
        ),
        ("systemd", "systemctl", "echo ActiveState=inactive; echo UnitFileState=enabled"),
        ("systemd", "systemctl", "echo ActiveState=active; echo UnitFileState=disabled"),
        ("schtasks", "schtasks", "exit 1"),
        ("schtasks", "schtasks", "echo '<Enabled>false</Enabled>'"),
    ];
    for (scheduler, program, once_lost) in cases {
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
fn launchd_is_asked_again_while_it_still_holds_the_old_job() {
    let home = Home::new();
    home.fake("launchctl", r#"echo "$1" >> "$HOME/calls"; [ "$1" != bootstrap ] || [ "$(grep -c bootstrap "$HOME/calls")" = 3 ] || exit 5"#);
    home.ok("schedule install --with launchd --yes");
    assert!(read(&home, "calls").contains("bootout\nenable\nbootstrap\nbootstrap\nbootstrap\n"));
}

#[test]
fn the_job_names_the_link_by_which_it_was_installed_and_notifies_unless_told_not_to() {
    let home = Home::new();
    fake_crontab(&home);
    let link = home.path.join("bin/routine-sweeper");
    std::os::unix::fs::symlink(BINARY, &link).unwrap();
    for (program, flag) in
        [(link.as_path(), "--at=03:05"), ("routine-sweeper".as_ref(), "--no-notify")]
    {
        install_and_wait(
            &home,
            home.program(program).args(["schedule", "install", "--with", "cron", "--yes", flag]),
            ".claude",
        );
        assert_eq!(home.json("schedule show")["job"]["binary"], link.to_str().unwrap());
        assert_eq!(read(&home, "table").contains(" --notify"), flag != "--no-notify");
    }
}

#[test]
fn installing_ends_every_waiter() {
    let home = Home::new();
    fake_recorder(&home, "launchctl");
    let run = home.run("a", "r", DAY);
    let _app = home.start_app();
    let waiters = ["", "--routine r"].map(|flags| {
        let _ = fs::remove_file(home.own().join("last-sweep.json"));
        let waiter = home.start(&format!("sweep --yes --keep 0 --wait forever {flags}"));
        eventually(|| home.last_result().is_some());
        waiter
    });
    home.ok("schedule install --with launchd --yes");
    waiters
        .into_iter()
        .for_each(|waiter| assert_eq!(waiter.finish().says("Stopped waiting").code, 0));
    assert!(run.exists());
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
fn a_job_is_not_called_removed_while_its_scheduler_cannot_be_asked() {
    let home = Home::new();
    fake_crontab(&home);
    install_cron(&home, "");
    fs::remove_file(home.path.join("bin/crontab")).unwrap();
    assert!(!home.exits(1, "schedule remove --yes").warns("may still run").out.contains("no job"));
    assert!(home.own().join("job.json").exists());
}

#[test]
fn a_job_that_launchd_would_not_stop_is_not_called_removed() {
    for (answer_to_print, code) in [(0, 1), (113, 0)] {
        let home = Home::new();
        fake_recorder(&home, "launchctl");
        home.ok("schedule install --with launchd --yes");
        home.fake("launchctl", &format!(r#"[ "$1" = print ] && exit {answer_to_print}; exit 5"#));
        home.exits(code, "schedule remove --yes");
        assert_eq!(home.own().join("job.json").exists(), code == 1);
    }
}

#[test]
fn with_no_manager_to_ask_systemds_units_and_their_links_are_removed_all_the_same() {
    let home = Home::new();
    fake_recorder(&home, "systemctl");
    home.ok("schedule install --with systemd --yes");
    let units = home.path.join(".config/systemd/user");
    for unit in fs::read_dir(&units).unwrap().map(Result::unwrap).collect::<Vec<_>>() {
        let is_timer = unit.path().extension().unwrap() == "timer";
        let wants =
            units.join(if is_timer { "timers.target.wants" } else { "default.target.wants" });
        fs::create_dir(&wants).unwrap();
        std::os::unix::fs::symlink(unit.path(), wants.join(unit.file_name())).unwrap();
    }
    home.fake("systemctl", "exit 1");
    let elsewhere = home.path.join("only-the-shells");
    exits(0, home.command("schedule remove --yes").env("XDG_CONFIG_HOME", elsewhere));
    assert!(!home.tree().keys().any(|path| path.to_string_lossy().contains("routine-sweeper-")));
}

#[test]
fn a_waiter_whose_folder_is_deleted_ends() {
    let home = Home::new();
    let run = home.run("a", "r", DAY);
    let _app = home.start_app();
    let mut waiter = home.start("sweep --yes --keep 0 --wait forever");
    eventually(|| home.last_result().is_some());
    fs::rename(home.own(), home.path.join("deleted")).unwrap();
    eventually(|| !waiter.is_running());
    waiter.finish().says("Stopped waiting");
    assert!(run.exists());
}

#[test]
fn status_asks_no_scheduler_where_no_job_has_ever_run() {
    let home = Home::new();
    ["crontab", "systemctl"].iter().for_each(|name| fake_recorder(&home, name));
    home.ok("sweep --yes");
    home.ok("status");
    assert!(!home.path.join("calls").exists());
}
