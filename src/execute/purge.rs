//! Deletes runs from the trash for good: the one step that cannot be undone. It touches nothing
//! outside the trash, so it may run while the app does.

use std::path::Path;

use anyhow::{Result, bail};
use indicatif::ProgressBar;

use super::lock::Lock;
use super::{Setback, disk, set_stage};
use crate::files;
use crate::run::FileKind;
use crate::state::trash::{Entry, Stage, Trash};

#[derive(Default)]
pub struct Purged {
    pub ids: Vec<String>,
    pub bytes: u64,
    /// Spared, or not fully removed.
    pub failed: Vec<Setback>,
}

/// Purges the entries that are due and those whose purge was interrupted, and takes them out of
/// `trash`. A half-moved run is never due.
pub fn purge(
    _lock: &Lock,
    trash: &mut Trash,
    is_due: impl Fn(&Entry) -> bool,
    claude_dir: &Path,
    progress: &ProgressBar,
) -> Purged {
    let goes = |it: &Entry| it.stage == Stage::Purging || (!it.stage.is_half_moved() && is_due(it));
    progress.set_length(trash.entries.iter().filter(|entry| goes(entry)).count() as u64);
    let mut purged = Purged::default();
    trash.entries.retain_mut(|entry| {
        if !goes(entry) {
            return true;
        }
        progress.inc(1);
        let result = purge_one(entry, claude_dir);
        match &result {
            Ok(()) => {
                purged.ids.push(entry.run.session_id.clone());
                purged.bytes = purged.bytes.saturating_add(entry.run.bytes);
            }
            Err(error) => purged.failed.push(Setback::new(&entry.run.session_id, error)),
        }
        result.is_err()
    });
    purged
}

fn purge_one(entry: &mut Entry, claude_dir: &Path) -> Result<()> {
    if entry.stage != Stage::Purging {
        if let Some(doubt) = doubt(entry, claude_dir)? {
            set_stage(entry, Stage::Held)?;
            bail!(
                "spared, because {doubt}. It stays in {} until you restore or remove it",
                entry.folder().display()
            );
        }
        set_stage(entry, Stage::Purging)?;
    }
    disk::remove_tree(&entry.folder())
}

/// Either sign means that someone wrote to the session after it was swept.
fn doubt(entry: &Entry, claude_dir: &Path) -> Result<Option<&'static str>> {
    for (file, stored) in entry.files().filter(|(file, _)| file.kind == FileKind::Transcript) {
        let Some(ours) = files::look(&stored)? else { continue };
        if ours.len() != file.size {
            return Ok(Some("its transcript has changed in the trash"));
        }
        if files::look(&file.place(claude_dir))?.is_some() {
            return Ok(Some("a transcript of that name is in its old place again"));
        }
    }
    Ok(None)
}
