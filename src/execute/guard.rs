//! Keeps a sweep away from a running desktop app, which rewrites its records from memory.

use anyhow::Result;

use crate::folders::Folders;
use crate::live::app::{self, Sighting};
use crate::live::registry::Registry;

/// What the look before the scan found.
pub enum AppGuard {
    /// The sweep may go ahead, and keeps looking for the app while it does.
    Closed,
    /// Nothing is swept, even if the app quits during the scan: it may have changed its pins after
    /// they were read.
    Running(Sighting),
    /// `--force`: nobody looks.
    Forced,
}

impl AppGuard {
    pub fn look(folders: &Folders, force: bool) -> Result<AppGuard> {
        if force {
            return Ok(AppGuard::Forced);
        }
        Ok(app::look_now(folders)?.map_or(AppGuard::Closed, AppGuard::Running))
    }

    /// The app, if it is in the way now.
    pub(super) fn look_again(
        &self,
        folders: &Folders,
        registry: &Registry,
    ) -> Result<Option<Sighting>> {
        match self {
            AppGuard::Closed => app::look(folders, registry),
            AppGuard::Running(app) => Ok(Some(app.clone())),
            AppGuard::Forced => Ok(None),
        }
    }
}
