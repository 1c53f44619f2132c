//! What every `sweep --yes` does to the trash, whether or not it can sweep.

use std::path::PathBuf;

use indicatif::ProgressBar;
use jiff::Timestamp;

use super::NotDone;
use super::lock::Lock;
use super::purge::{self, Purge, Purged};
use super::restore::{self, Recovered};
use crate::evidence::Problem;
use crate::folders::Folders;
use crate::plan::clock_jump;
use crate::state::last_sweep;
use crate::state::trash::{self, Entry};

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
    let mut trash = trash::read(&folders.own());
    let last = last_sweep::read(&folders.own()).ok().flatten();
    let doubt = clock_jump::doubt(last.as_ref(), &trash, started);
    let purge = Purge::of_sweep(doubt);
    let recovered = restore::recover(lock, &mut trash, folders);
    let purged = purge::purge(lock, &mut trash, purge, folders, progress);
    let expiries = trash.entries.iter().filter_map(Entry::expires_at);
    let next_expiry = expiries.filter(|&expiry| expiry > started).min();
    let mut new_strays = trash::strays(&folders.own());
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
