//! File locks. The main one allows one sweep, restore or purge at a time in each Claude folder.
//!
//! The system frees a lock when its holder dies. The files are never removed: a second process
//! could then lock a new file of the same name.

use std::fs::{File, TryLockError};
use std::path::Path;

use anyhow::{Context, Result};

use super::disk;
use super::own_dir::OwnDir;

/// The main lock, held until it is dropped. Whatever changes the trash needs it.
pub struct Lock {
    file: File,
}

impl Drop for Lock {
    /// Closing the file is not enough while a child that has just been forked still has a copy of
    /// it.
    fn drop(&mut self) {
        let _ = self.file.unlock();
    }
}

impl Lock {
    /// Takes the lock without waiting. Returns `None` if another process holds it.
    pub fn take(own: &OwnDir) -> Result<Option<Lock>> {
        Ok(try_lock(own, &own.lock())?.map(|file| Lock { file }))
    }
}

/// Locks a file in our own folder, creating both if need be. Returns `None` if another process
/// holds the lock.
pub fn try_lock(own: &OwnDir, path: &Path) -> Result<Option<File>> {
    disk::make_folder(&own.0)?;
    let file = disk::open_to_append(path)?;
    match file.try_lock() {
        Ok(()) => Ok(Some(file)),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(error)) => {
            Err(error).with_context(|| format!("cannot lock {}", path.display()))
        }
    }
}
