//! The trash, and every move into it and out of it.
//!
//! `move_in.rs` sweeps runs into it, `restore.rs` brings them back, and `purge.rs` deletes them for
//! good. Each takes a [`LockedTrash`]. `contents.rs` and `manifest.rs` read what is there.

pub mod app_guard;
pub mod archive;
pub mod choice;
pub mod clock_guard;
pub mod contents;
pub mod evidence;
pub mod history;
pub mod manifest;
pub mod move_in;
pub mod purge;
pub mod restore;
pub mod restored;
pub mod tidy;

use anyhow::Result;
use serde::Serialize;

use self::contents::{Entry, Stage};
use crate::scan::folders::Folders;
use crate::sys::disk;
use crate::sys::lock::Lock;

/// The right to change the trash, with what every change needs to know.
pub struct LockedTrash<'a> {
    folders: &'a Folders,
    /// Whether a purge adds its runs to the history.
    keeps_history: bool,
}

impl<'a> LockedTrash<'a> {
    pub fn new(_held: &'a Lock, folders: &'a Folders, keeps_history: bool) -> Self {
        LockedTrash { folders, keeps_history }
    }
}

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

/// Takes a run to another stage, by one rename of its folder.
fn set_stage(entry: &mut Entry, stage: Stage) -> Result<()> {
    if entry.stage != stage {
        disk::rename(&entry.folder(), &entry.folder_at(stage))?;
        entry.stage = stage;
    }
    Ok(())
}

/// Removes a run's folder once the run's files have left it. If someone has put something else into
/// it, it stays, under a name that is no run's.
fn remove_run_folder(entry: &Entry) -> Result<()> {
    if !disk::remove_emptied_folder(&entry.folder())? {
        disk::rename(&entry.folder(), &entry.folder().with_extension("left"))?;
    }
    Ok(())
}
