//! Keeps a sweep away from a running desktop app, which rewrites its records from memory.

use anyhow::Result;

use crate::scan::app::{self, Sighting, Workers};
use crate::scan::desktop::ReadLists;
use crate::scan::folders::Folders;
use crate::scan::registry::Registry;

/// What the look before the scan found.
pub enum AppGuard {
    /// The sweep may go ahead, and keeps looking for the app while it does.
    Closed(Workers),
    /// Nothing is swept, even if the app quits during the scan: it may have changed its pins after
    /// they were read.
    Running(Sighting),
    /// `--force`: nobody looks.
    Forced,
}

impl AppGuard {
    pub fn look(folders: &Folders, force: bool, workers: Workers) -> Result<AppGuard> {
        if force {
            return Ok(AppGuard::Forced);
        }
        Ok(app::look_now(folders, workers)?.map_or(AppGuard::Closed(workers), AppGuard::Running))
    }

    /// The app, if it is in the way now.
    pub(super) fn look_again(
        &self,
        folders: &Folders,
        registry: &Registry,
        lists: &ReadLists,
    ) -> Result<Option<Sighting>> {
        match self {
            AppGuard::Closed(workers) => {
                // The app can start, take a pin and quit between two looks.
                let wrote =
                    || lists.first_changed().map(|file| Sighting::Wrote { file: file.to_owned() });
                Ok(app::look(folders, registry, *workers)?.or_else(wrote))
            }
            AppGuard::Running(app) => Ok(Some(app.clone())),
            AppGuard::Forced => Ok(None),
        }
    }
}
