//! Checks that a power cut cannot lose a file: whatever makes its removal safe is synced first.

use std::path::{Path, PathBuf};

use super::home::*;
use super::interruptions::{SWEEP, filled};
use super::{SYNCED, run_hooked};
use crate::sys::exit::Exit;

fn times_synced(path: &Path) -> usize {
    SYNCED.with_borrow(|synced| synced.iter().filter(|synced| *synced == path).count())
}

/// Sweeps, and checks that each of `first` has been synced by the time that `then` is gone.
fn assert_synced_before_removal(home: &Home, first: Vec<PathBuf>, then: PathBuf) {
    SYNCED.take();
    let removed = then.clone();
    let check = move |change| {
        if removed.symlink_metadata().is_err() {
            first.iter().for_each(|path| {
                assert!(times_synced(path) > 0, "{path:?} is not synced at change {change}")
            });
        }
        Ok(())
    };
    assert_eq!(run_hooked(home, SWEEP, check).0, Exit::Done);
    assert!(then.symlink_metadata().is_err());
}

#[test]
fn a_copy_that_is_in_place_already_has_its_folder_synced_before_ours_is_dropped() {
    let home = Home::new();
    let place = home.run("a", "r", DAY);
    super::run(&home, SWEEP);
    std::fs::copy(home.own().join("trash/sweep-1/run-0/0-a.jsonl"), &place).unwrap();
    SYNCED.take();
    assert_eq!(run_hooked(&home, "restore --last", |_| Ok(())).0, Exit::Done);
    assert_eq!(times_synced(place.parent().unwrap()), 1);
}

#[test]
fn the_manifest_and_its_folders_are_synced_before_anything_moves() {
    let home = filled(Home::new());
    let manifest = home.own().join("trash/sweep-1/manifest.json");
    let up_to_the_claude_folder = manifest.ancestors().take(5).map(Path::to_owned).collect();
    let first_to_move = home.org("account").join("local_one.json.tmp");
    assert_synced_before_removal(&home, up_to_the_claude_folder, first_to_move);
}

#[test]
fn a_copy_and_its_folder_are_synced_before_the_original_is_removed() {
    let home = Home::across_file_systems();
    let original = home.run("a", "r", DAY);
    let folder = home.own().join("trash/sweep-1/run-0.sweeping");
    assert_synced_before_removal(&home, vec![folder.join("0-a.jsonl"), folder], original);
}

#[test]
fn a_copied_link_is_synced_before_the_original_is_removed() {
    let home = Home::across_file_systems();
    let link = home.run("a", "r", DAY).with_file_name("a");
    std::os::unix::fs::symlink("elsewhere", &link).unwrap();
    assert_synced_before_removal(
        &home,
        vec![home.own().join("trash/sweep-1/run-0.sweeping")],
        link,
    );
}

#[test]
fn what_is_appended_during_a_copy_is_synced_too() {
    let home = Home::across_file_systems();
    let original = home.run("a", "r", DAY);
    let copy = home.own().join("trash/sweep-1/run-0.sweeping/0-a.jsonl");
    let watched = copy.clone();
    SYNCED.take();
    let reply_once_copied = move |_| {
        if times_synced(&watched) == 1 && original.exists() {
            append(&original, user("keep this"));
        }
        Ok(())
    };
    run_hooked(&home, SWEEP, reply_once_copied);
    assert_eq!(times_synced(&copy), 2);
}

#[test]
fn the_history_is_synced_before_a_purge_deletes_anything() {
    let home = filled(Home::new());
    super::run(&home, SWEEP);
    SYNCED.take();
    let own = home.own();
    let check = move |change| {
        if !own.join("trash/sweep-1/run-0").exists() {
            for path in [&own.join("history.jsonl"), &own] {
                assert!(times_synced(path) > 0, "{path:?} is not synced at change {change}");
            }
        }
        Ok(())
    };
    assert_eq!(run_hooked(&home, "trash --empty --yes", check).0, Exit::Done);
}
