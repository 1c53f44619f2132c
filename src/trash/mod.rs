//! Every write under Claude's folders. `sweep` moves runs into the trash, `restore` moves them
//! back and `purge` deletes them from it, all through `disk`.

pub mod app_guard;
pub mod choice;
pub mod clock_guard;
pub mod contents;
pub mod history;
pub mod history_writing;
pub mod manifest;
pub mod move_in;
pub mod purge;
pub mod restore;
pub mod restored;
pub mod tidy;

use anyhow::Result;
use serde::Serialize;

use self::contents::{Entry, Stage};
use crate::sys::disk;

/// A run that was not swept, restored or purged as planned, and why.
#[derive(Clone, Debug, Serialize)]
pub struct NotDone {
    pub session_id: String,
    pub reason: String,
}

impl NotDone {
    pub fn new(session_id: &str, reason: impl std::fmt::Display) -> Self {
        NotDone { session_id: session_id.to_owned(), reason: format!("{reason:#}") }
    }
}

fn set_stage(entry: &mut Entry, stage: Stage) -> Result<()> {
    if entry.stage != stage {
        disk::rename(&entry.folder(), &entry.folder_at(stage))?;
        entry.stage = stage;
    }
    Ok(())
}

/// For a run's folder from which its files have gone. If someone has put something else into it, it
/// gets a name that is no run's, and stays.
fn remove_run_folder(entry: &Entry) -> Result<()> {
    if !disk::remove_emptied_folder(&entry.folder())? {
        disk::rename(&entry.folder(), &entry.folder().with_extension("left"))?;
    }
    Ok(())
}
