//! What a sweep or a restore does to the trash, whatever else it was asked for.

use indicatif::ProgressBar;
use jiff::Timestamp;

use super::NotDone;
use super::lock::Lock;
use super::purge::{self, Purge, Purged};
use super::restore::{self, Recovered};
use crate::evidence::Problem;
use crate::folders::Folders;
use crate::state::trash::{self, Entry};

pub struct Tidied {
    pub recovered: Recovered,
    pub purged: Purged,
    /// Sweeps in the trash that cannot be read.
    pub problems: Vec<Problem>,
    pub next_expiry: Option<Timestamp>,
}

impl Tidied {
    pub fn failures(&self) -> impl Iterator<Item = &NotDone> {
        self.recovered.failed.iter().chain(&self.purged.failed)
    }
}

/// Puts back what a crash left half-moved, then purges.
pub fn tidy(lock: &Lock, folders: &Folders, which: Purge, progress: &ProgressBar) -> Tidied {
    let started = folders.now();
    let mut trash = trash::read(&folders.own());
    let recovered = restore::recover(lock, &mut trash, folders);
    let purged = purge::purge(lock, &mut trash, which, folders, progress);
    let expiries = trash.entries.iter().filter_map(Entry::expires_at);
    let next_expiry = expiries.filter(|&expiry| expiry > started).min();
    Tidied { recovered, purged, problems: trash.problems, next_expiry }
}
