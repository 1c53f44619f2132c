//! What every `sweep --yes` does to the trash, whether or not it can sweep.

use std::path::PathBuf;

use indicatif::ProgressBar;
use jiff::Timestamp;

use super::contents::{self, Entry};
use super::purge::{self, Purge, Purged};
use super::restore::{self, Recovered};
use super::{NotDone, clock_guard};
use crate::job::last_sweep;
use crate::model::evidence::Problem;
use crate::scan::folders::Folders;
use crate::sys::lock::Lock;

pub struct Tidied {
    /// What may be purged now, also of the runs that this sweep will take.
    pub purge: Purge,
    pub clock_doubted_at: Option<Timestamp>,
    pub recovered: Recovered,
    pub purged: Purged,
    /// Sweeps in the trash that cannot be read.
    pub problems: Vec<Problem>,
    pub next_expiry: Option<Timestamp>,
    pub strays: Vec<String>,
    /// Those that no sweep has named yet.
    pub new_strays: Vec<PathBuf>,
}

impl Tidied {
    pub fn failures(&self) -> impl Iterator<Item = &NotDone> {
        self.recovered.failed.iter().chain(&self.purged.failed)
    }
}

/// Puts back what a crash left half-moved, then purges.
pub fn tidy(lock: &Lock, folders: &Folders, progress: &ProgressBar) -> Tidied {
    let started = folders.now();
    let mut trash = contents::read(&folders.own());
    let last = last_sweep::read(&folders.own()).ok().flatten();
    let doubt = clock_guard::doubt(last.as_ref(), &trash, started);
    let purge = Purge::of_sweep(doubt);
    let recovered = restore::recover(lock, &mut trash, folders);
    let purged = purge::purge(lock, &mut trash, purge, folders, progress);
    let expiries = trash.entries.iter().filter_map(Entry::expires_at);
    let next_expiry = expiries.filter(|&expiry| expiry > started).min();
    let mut new_strays = contents::strays(&folders.own());
    let strays = new_strays.iter().map(|path| path.display().to_string()).collect();
    let named = last.map(|last| last.strays).unwrap_or_default();
    new_strays.retain(|path| !named.contains(&path.display().to_string()));
    Tidied {
        strays,
        new_strays,
        purge,
        clock_doubted_at: doubt.map(|doubt| doubt.since),
        recovered,
        purged,
        problems: trash.problems,
        next_expiry,
    }
}
