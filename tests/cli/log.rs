//! The log file that `--log` writes.

use crate::home::*;
#[cfg(unix)]
use crate::sandbox::each_case;
use crate::setups::*;

#[test]
#[cfg(unix)]
fn the_log_is_its_owners_alone() {
    use std::os::unix::fs::PermissionsExt;
    let home = Home::new();
    write(&home.path.join("old.log"), "");
    for name in each_case(["new.log", "old.log"]) {
        home.ok(&format!("sweep --yes --log {name}"));
        assert_eq!(home.path.join(name).metadata().unwrap().permissions().mode() & 0o777, 0o600);
    }
}

#[test]
fn the_log_takes_all_output_errors_included() {
    let home = Home::new();
    home.run("a", "r", DAY);
    let swept = home.ok("sweep --yes --keep 0 --log sweeper.log");
    home.config("{");
    let failed = home.exits(2, "sweep --yes --log sweeper.log");
    assert_eq!([swept.out, swept.err, failed.out, failed.err].concat(), "");
    let log = std::fs::read_to_string(home.path.join("sweeper.log")).unwrap();
    let last = log.lines().last().unwrap();
    assert!(
        log.contains("deleted a\n")
            && is_dated(last)
            && last.contains("error: cannot use the config"),
        "{log}"
    );
}

#[test]
fn a_mistyped_flag_in_a_cron_line_is_logged_and_recorded() {
    let home = Home::new();
    let run = home.run("a", "r", DAY);
    home.config(r#"{"keep": 0}"#);
    home.exits(2, "sweep --yes --kepp 1 --log=sweeper.log");
    let log = std::fs::read_to_string(home.path.join("sweeper.log")).unwrap();
    assert!(is_dated(&log) && log.contains("--kepp"), "{log}");
    assert!(run.exists());
    home.exits(1, "status --check").says("--kepp");
    home.ok("sweep --yes --log sweeper.log --help").says("Usage:");
}

/// On macOS, `/dev/stdout` is such a file.
#[test]
#[cfg(unix)]
fn the_log_may_be_a_file_that_cannot_be_read() {
    use std::os::unix::fs::PermissionsExt;
    let home = Home::new();
    home.ok("sweep --yes --log /dev/stdout").says("Nothing to sweep");
    let log = home.path.join("sweeper.log");
    write(&log, "");
    std::fs::set_permissions(&log, PermissionsExt::from_mode(0o200)).unwrap();
    home.exits_unprivileged(0, "sweep --yes --log sweeper.log");
    assert!(log.metadata().unwrap().len() > 0);
}
