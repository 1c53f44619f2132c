//! Every write under Claude's folders. `sweep` moves runs into the trash, `restore` moves them
//! back and `purge` deletes them from it, all through `disk`.

mod disk;
pub mod lock;
pub mod own_files;
pub mod purge;
pub mod restore;
pub mod setting;
pub mod sweep;
#[cfg(test)]
mod tests;

use anyhow::Result;
use serde::Serialize;

use self::lock::Lock;
use crate::files;
use crate::state::trash::{Entry, Stage, Trash};

/// A run that something went wrong with, and what.
#[derive(Clone, Debug, Serialize)]
pub struct Setback {
    pub session_id: String,
    pub reason: String,
}

impl Setback {
    pub fn new(session_id: &str, reason: impl std::fmt::Display) -> Self {
        Setback { session_id: session_id.to_owned(), reason: format!("{reason:#}") }
    }
}

fn set_stage(entry: &mut Entry, stage: Stage) -> Result<()> {
    if entry.stage != stage {
        disk::rename(&entry.folder(), &entry.folder_at(stage))?;
        entry.stage = stage;
    }
    Ok(())
}

/// Removes the folders of sweeps that hold no run any more. What cannot go now goes next time.
pub fn remove_spent_sweeps(_lock: &Lock, trash: &Trash) {
    for folder in &trash.folders {
        let is_file = |entry: std::io::Result<std::fs::DirEntry>| {
            entry.and_then(|entry| entry.file_type()).is_ok_and(|kind| kind.is_file())
        };
        if files::list(folder).is_ok_and(|mut entries| entries.all(is_file)) {
            let _ = disk::remove_tree(folder);
        }
    }
}
