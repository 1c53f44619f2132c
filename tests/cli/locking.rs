//! The lock that lets only one command write at a time.

use std::fs;

use crate::home::*;
use crate::sandbox::*;
use crate::setups::*;

#[test]
fn a_held_lock_stops_whatever_writes() {
    let home = Home::new();
    home.run("a", "r", DAY);
    home.ok(SWEEP);
    let lock = fs::File::open(home.own().join("lock")).unwrap();
    lock.lock().unwrap();
    for command in each_case([SWEEP, "restore a", "trash --empty --yes"]) {
        home.exits(4, command).warns("another sweep");
    }
    assert_eq!(trashed(&home), "a");
}

#[test]
fn eight_sweeps_at_once_end_with_one_result() {
    let home = Home::new();
    (0..100).for_each(|index| drop(home.run(&format!("run{index}"), "r", f64::from(index + 1))));
    let before = home.tree();
    let sweeps: Vec<_> = (0..8).map(|_| home.start("sweep --yes")).collect();
    let results: Vec<_> = sweeps.into_iter().map(Running::finish).collect();
    assert!(results.iter().all(|ran| matches!(ran.code, 0 | 4)), "{results:?}");
    assert_eq!(results.iter().map(|ran| ran.out.matches("\ndeleted ").count()).sum::<usize>(), 90);
    home.ok("restore --last");
    assert_eq!(home.tree(), before);
}
