//! `schedule remove`, when the scheduler fails or cannot be asked.

use std::fs;

use crate::home::*;
use crate::sandbox::*;
use crate::schedule_helpers::*;

#[test]
fn a_job_is_not_called_removed_while_its_scheduler_cannot_be_asked() {
    let home = Home::new();
    fake_crontab(&home);
    install_cron(&home, "");
    fs::remove_file(home.path.join("bin/crontab")).unwrap();
    home.exits(1, "schedule remove --yes").warns("may still run").never_says("no job");
    assert!(home.own().join("job.json").exists());
}

#[test]
fn a_job_that_launchd_would_not_stop_is_not_called_removed() {
    for (answer_to_print, code) in each_case([(0, 1), (113, 0)]) {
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
