//! The lockfile that shows on Windows that the desktop app is running.

use std::fs::File;
use std::os::windows::fs::OpenOptionsExt;

use crate::home::*;
use crate::sandbox::*;
use crate::windows_helpers::*;

/// Opens the lockfile as the app does, except that closing it does not delete it. The app's own
/// deletion can fail, which leaves the file behind in the same way.
fn hold_lockfile(home: &Home) -> File {
    let mut options = File::options();
    options.write(true).create(true).share_mode(SHARE_READING);
    options.open(home.data.join("lockfile")).unwrap()
}

#[test]
fn the_lockfile_counts_only_while_it_is_held() {
    let home = home_with_a_whole_run();
    let held = hold_lockfile(&home);
    home.exits(3, SWEEP).warns("refusing").warns("lockfile");
    assert_eq!(home.json("status")["app_running"], true);
    drop(held);
    home.ok(SWEEP).says("deleted a");
    assert!(home.data.join("lockfile").exists());
}

#[test]
fn a_waiting_sweep_starts_once_the_lockfile_is_released_although_it_stays() {
    let home = home_with_a_whole_run();
    let held = hold_lockfile(&home);
    let mut sweep = home.start("sweep --yes --keep 0 --wait forever");
    eventually(|| home.last_result().as_deref() == Some("waiting"));
    drop(held);
    // This times out long before the waiting sweep's next full check, so the sweep must notice
    // the release itself.
    eventually(|| !sweep.is_running());
    assert_eq!(sweep.finish().says("deleted a").code, 0);
    assert!(home.data.join("lockfile").exists());
}
