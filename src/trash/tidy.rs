//! What every `sweep --yes` does to the trash, whether or not it can sweep.

use anyhow::Result;
use indicatif::ProgressBar;
use jiff::Timestamp;

use super::archive::ArchiveRules;
use super::clock_guard::ClockGuard;
use super::contents::{self, Entry};
use super::purge::{self, Purge, Purged};
use super::restore::{self, Recovered};
use super::{LockedTrash, NotDone};
use crate::sys::files::Problem;

/// What tidying did and found.
#[derive(Default)]
pub struct Tidied {
    /// What the clock guard allows to be purged, also of the runs that this sweep will take.
    pub purge: Purge,
    pub doubts_the_clock: bool,
    /// Why the clock guard's state or a new expiry could not be written, if it could not.
    pub write_problem: Option<Problem>,
    pub recovered: Recovered,
    pub purged: Purged,
    /// The sweeps in the trash that cannot be read.
    pub problems: Vec<Problem>,
    pub next_expiry: Option<Timestamp>,
}

impl Tidied {
    pub fn failures(&self) -> impl Iterator<Item = &NotDone> {
        self.recovered.failed.iter().chain(&self.purged.failed)
    }
}

/// Extends the archive, puts back what a crash left half-moved, and then purges what has expired.
pub fn tidy(
    locked: &LockedTrash,
    archive: &ArchiveRules,
    progress: &ProgressBar,
) -> Result<Tidied> {
    let own = locked.folders.own();
    let now = locked.folders.now();
    let mut trash = contents::read(&own);
    let archive_error = archive.record(locked, &mut trash)?.err();
    let (purge, guard) = ClockGuard::read(&own).judge(&trash, now);

    let recovered = restore::recover(locked, &mut trash);
    let purged = purge::purge(locked, &mut trash, purge, progress);
    // After the purge, which may have made room on a full disk.
    let clock_error = guard.write(&own).err();

    let expiries = trash.entries.iter().filter_map(Entry::expires_at);
    Ok(Tidied {
        purge,
        doubts_the_clock: guard.doubts_the_clock(),
        write_problem: archive_error
            .or(clock_error)
            .map(|error| Problem::new(&own.0, error.root_cause())),
        recovered,
        purged,
        next_expiry: expiries.filter(|&expiry| expiry > now).min(),
        problems: trash.problems,
    })
}
