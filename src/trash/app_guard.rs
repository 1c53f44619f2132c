//! Keeps a sweep away from a running desktop app, which rewrites its records from memory.

use anyhow::Result;

use crate::scan::app::{self, Sighting, Workers};
use crate::scan::desktop::ReadLists;
use crate::scan::folders::Folders;
use crate::scan::registry::Registry;

/// Whether the app was running before the scan, which decides what the sweep may do.
pub enum AppGuard {
    /// The app was closed. The sweep may go ahead, and keeps looking for the app while it does.
    Closed(Workers),
    /// The app was running. Nothing is swept, even if it quits during the scan: it may have changed
    /// its pins after they were read.
    Running(Sighting),
    /// `--force` was given, so the sweep does not look for the app.
    Forced,
}

impl AppGuard {
    pub fn look(folders: &Folders, force: bool, workers: Workers) -> Result<AppGuard> {
        if force {
            return Ok(AppGuard::Forced);
        }
        Ok(app::look_now(folders, workers)?.map_or(AppGuard::Closed(workers), AppGuard::Running))
    }

    /// Looks for the app during a sweep. Returns what shows it, if the sweep has to stop.
    pub(super) fn look_again(
        &self,
        folders: &Folders,
        registry: &Registry,
        lists: &ReadLists,
    ) -> Result<Option<Sighting>> {
        match self {
            AppGuard::Closed(workers) => {
                // The app can start, pin a run and quit between two looks, so a changed list counts
                // too.
                let wrote =
                    || lists.first_changed().map(|file| Sighting::Wrote { file: file.to_owned() });
                Ok(app::look(folders, registry, *workers)?.or_else(wrote))
            }
            AppGuard::Running(app) => Ok(Some(app.clone())),
            AppGuard::Forced => Ok(None),
        }
    }
}
