//! One sweep, restore or purge at a time, and one endless waiter, for each Claude folder.
//!
//! The system frees a lock when its holder dies. The files are never removed: a second process
//! could then lock a new file of the same name.

use std::fs::{File, TryLockError};
use std::path::Path;
use std::thread::sleep;
use std::time::Duration;

use anyhow::{Context, Result, bail};

use super::disk;
use crate::files;
use crate::state::OwnDir;

const RETRY: Duration = Duration::from_millis(100);

/// Whatever changes the trash takes one of these.
pub struct Lock {
    _file: File,
}

impl Lock {
    /// `None` if another process holds it.
    pub fn take(own: &OwnDir) -> Result<Option<Lock>> {
        Ok(try_lock(own, &own.lock())?.map(|_file| Lock { _file }))
    }
}

pub struct Waiter {
    _file: File,
    own: OwnDir,
}

impl Waiter {
    /// `None` if there is one already.
    pub fn become_it(own: &OwnDir) -> Result<Option<Waiter>> {
        // Twice, since `exists` holds the lock for an instant.
        for _ in 0..2 {
            if let Some(_file) = try_lock(own, &own.waiter_lock())? {
                disk::remove_file(&own.waiter_stop())?;
                return Ok(Some(Waiter { _file, own: own.clone() }));
            }
            sleep(RETRY);
        }
        Ok(None)
    }

    pub fn exists(own: &OwnDir) -> bool {
        let lock = files::open(&own.waiter_lock()).map(|file| file.try_lock_shared());
        matches!(lock, Ok(Err(TryLockError::WouldBlock)))
    }

    pub fn is_asked_to_stop(&self) -> bool {
        self.own.waiter_stop().exists()
    }

    /// Asks by file rather than by signal: that works on every system, and cannot hit a process
    /// that has taken over the pid. Returns whether there was a waiter.
    pub fn stop(own: &OwnDir) -> Result<bool> {
        if !Waiter::exists(own) {
            return Ok(false);
        }
        disk::open_to_append(&own.waiter_stop())?;
        for _ in 0..300 {
            sleep(RETRY);
            if !Waiter::exists(own) {
                return disk::remove_file(&own.waiter_stop()).map(|()| true);
            }
        }
        bail!("the waiting sweep is busy; it will end when it has finished")
    }
}

fn try_lock(own: &OwnDir, path: &Path) -> Result<Option<File>> {
    disk::make_folder(&own.0)?;
    let file = disk::open_to_append(path)?;
    match file.try_lock() {
        Ok(()) => Ok(Some(file)),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(e)) => {
            Err(e).with_context(|| format!("cannot lock {}", path.display()))
        }
    }
}
