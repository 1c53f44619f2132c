//! Deletes runs from the trash for good: the one step that cannot be undone. It touches nothing
//! outside the trash, so it may run while the app does.

use std::fs::DirEntry;
use std::io;
use std::path::Path;

use anyhow::{Result, bail};
use indicatif::ProgressBar;
use jiff::Timestamp;

use super::contents::{self, Entry, Stage, Trash};
use super::{LockedTrash, NotDone, history, manifest, remove_run_folder, set_stage};
use crate::scan::run_files::transcripts_in;
use crate::sys::{disk, files};

/// Which runs a purge takes. Every purge also finishes those whose purge has begun.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Purge {
    /// No others. This is for a restore, and for a sweep that doubts the clock.
    #[default]
    OnlyBegun,
    /// Those that have expired. This is for a sweep.
    Expired,
    /// Those that had expired by this time. This is for a sweep that trusts only an earlier time.
    ExpiredBy(Timestamp),
    /// All but the archive. This is for `trash --empty --yes`.
    AllButArchive,
    /// All. This is for the same command with `--include-archived`.
    Everything,
}

impl Purge {
    /// Whether this purge deletes that run.
    pub fn takes(self, entry: &Entry, now: Timestamp) -> bool {
        match entry.stage {
            // Part of it is gone already.
            Stage::Purging => true,
            Stage::Sweeping | Stage::Restoring => false,
            Stage::Trashed | Stage::Held => match self {
                Purge::OnlyBegun => false,
                // `has_expired` is never true of a held run.
                Purge::Expired => entry.has_expired(now),
                Purge::ExpiredBy(time) => entry.has_expired(time),
                Purge::AllButArchive => !entry.is_archived(),
                Purge::Everything => true,
            },
        }
    }
}

/// What a purge did.
#[derive(Default)]
pub struct Purged {
    pub ids: Vec<String>,
    pub bytes: u64,
    /// The runs that were spared, or could not be fully removed.
    pub failed: Vec<NotDone>,
    /// Why the runs are missing from the history, if they are.
    pub history_error: Option<String>,
}

/// Deletes the runs that `which` takes, for good, and drops them from `trash`.
pub fn purge(
    locked: &LockedTrash,
    trash: &mut Trash,
    which: Purge,
    progress: &ProgressBar,
) -> Purged {
    let folders = locked.folders;
    let now = folders.now();
    let due: Vec<_> = trash.entries.iter().filter(|entry| which.takes(entry, now)).collect();
    progress.set_position(0);
    progress.set_length(due.len() as u64);
    let mut purged = Purged::default();
    // A full disk must not stop the one step that frees it.
    if locked.keeps_history {
        let whole: Vec<_> = due.into_iter().filter(|entry| entry.is_restorable()).collect();
        purged.history_error =
            history::append(&folders.own(), &whole).err().map(|error| format!("{error:#}"));
    }
    trash.entries.retain_mut(|entry| {
        if !which.takes(entry, now) {
            return true;
        }
        progress.inc(1);
        if let Err(error) = purge_one(entry, &folders.claude) {
            purged.failed.push(NotDone::new(&entry.run.session_id, error));
            return true;
        }
        purged.ids.push(entry.run.session_id.clone());
        purged.bytes = purged.bytes.saturating_add(entry.run.bytes);
        false
    });
    trash.sweep_folders.iter().for_each(|folder| remove_if_spent(folder));
    purged
}

fn purge_one(entry: &mut Entry, claude_dir: &Path) -> Result<()> {
    if entry.stage != Stage::Purging {
        if let Some(sign) = sign_of_later_write(entry, claude_dir)? {
            set_stage(entry, Stage::Held)?;
            bail!(
                "spared, because {sign}. It stays in {} until you restore or remove it",
                entry.folder().display()
            );
        }
        set_stage(entry, Stage::Purging)?;
    }
    for (_, stored) in entry.files() {
        disk::remove_tree(&stored)?;
    }
    remove_run_folder(entry)
}

/// Looks for a sign that someone wrote to the session after it was swept, and describes it.
fn sign_of_later_write(entry: &Entry, claude_dir: &Path) -> Result<Option<&'static str>> {
    for (file, stored) in entry.files().filter(|(file, _)| file.kind.has_content()) {
        if files::look(&stored)?.is_some()
            && transcripts_in(&stored, file.kind).bytes() != file.size
        {
            return Ok(Some("its transcript has changed in the trash"));
        }
    }
    for (stored, place) in entry.transcripts_and_places(claude_dir) {
        if files::look(&stored)?.is_some() && files::look(&place)?.is_some() {
            return Ok(Some("a transcript of that name is in its old place again"));
        }
    }
    Ok(None)
}

/// Removes a sweep's folder once it holds no run and no stray. What cannot go now goes next time.
fn remove_if_spent(sweep_folder: &Path) {
    let is_disposable =
        |entry: io::Result<DirEntry>| entry.is_ok_and(|entry| contents::is_disposable(&entry));
    if files::list(sweep_folder).is_ok_and(|mut entries| entries.all(is_disposable)) {
        let _ = disk::remove_file(&sweep_folder.join(manifest::FILE_NAME))
            .and_then(|()| disk::remove_emptied_folder(sweep_folder));
    }
}
