//! `schedule install` and `schedule show`, against stand-ins for the schedulers' programs.

use std::fs;

use crate::home::*;
use crate::sandbox::*;
use crate::schedule_helpers::*;

const AWKWARD: &str = r#"my home 100% $USER & 'a' "b" \%\\ <é日>"#;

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
    assert!(!home.path.join("table").exists());
    assert!(!home.own().exists());
    install_cron(&home, "--at 4:30").says("never quits");
    assert!(!run.exists());
    let run = home.run("b", "r", DAY);

    let table = read(&home, "table");
    let command = table.lines().next().unwrap().strip_prefix("30 4 * * * ").unwrap();
    assert_eq!(table.lines().nth(1).unwrap(), format!("@reboot {command}"));
    // cron turns `\%` into `%`, and ends the command at any other `%`.
    assert!(!command.replace(r"\%", "").contains('%') && !command.contains(r"\\"), "{command}");
    exits(0, home.program("/bin/sh").args(["-c", &command.replace(r"\%", "%")]));
    assert!(!run.exists());
    assert!(read(&home, ".claude/sweeper.log").contains("deleted b"));
}

#[test]
fn the_rest_of_a_crontab_stays_byte_for_byte() {
    let tables: [&[u8]; 3] = [
        b"",
        b"# caf\xe9\r\n\n5 3 * * * routine-sweeper sweep --yes\n\n",
        b"A=1\n@daily no-newline",
    ];
    for table in tables {
        println!("case \"{}\"", table.escape_ascii());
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
    home.ok("schedule install --with systemd --yes").says("systemd");
    let units = || fs::read_dir(home.path.join(".config/systemd/user")).unwrap().count();
    assert_eq!((units(), &*read(&home, "table")), (2, ""));
    assert!(read(&home, "calls").contains("--user enable --now routine-sweeper-"));
    home.ok("schedule remove --yes");
    assert_eq!(units(), 0);
    assert!(read(&home, "calls").contains("--user stop routine-sweeper-"));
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
fn a_path_with_a_newline_is_refused() {
    let home = Home::named("a\n* * * * * evil");
    fake_crontab(&home);
    home.exits(1, "schedule install --with cron --yes").warns("control character");
    assert!(!home.path.join("table").exists());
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
        each_case([(link.as_path(), "--at=03:05"), ("routine-sweeper".as_ref(), "--no-notify")])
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
    let scopes = ["", "--routine r"];
    let waiters = scopes.map(|flags| {
        let _ = fs::remove_file(home.own().join("last-sweep.json"));
        let waiter = home.start(&format!("sweep --yes --keep 0 --wait forever {flags}"));
        eventually(|| home.last_result().is_some());
        waiter
    });
    home.ok("schedule install --with launchd --yes");
    for (flags, waiter) in each_case(scopes).zip(waiters) {
        assert_eq!(waiter.finish().says("Stopped waiting").code, 0, "{flags}");
    }
    assert!(run.exists());
}
