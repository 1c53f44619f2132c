//! The sweeps that wait `forever`. Each holds a lock named after its program and arguments, so
//! that a second sweep which would do the same need not wait too.

use std::fs::{File, TryLockError};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::time::Duration;

use anyhow::Result;

use crate::sys::clock::Clock;
use crate::sys::disk;
use crate::sys::files::{self, Stamp};
use crate::sys::lock::try_lock;
use crate::sys::own_dir::OwnDir;

const RETRY: Duration = Duration::from_millis(100);
const TRIES_TO_STOP: usize = 100;

/// One sweep that waits `forever`.
pub struct Waiter {
    own: OwnDir,
    key: u64,
    lock: Option<File>,
    /// The stamp of the stop file when this sweep began.
    stop_stamp: Option<Stamp>,
}

impl Waiter {
    /// Creates a waiter. `identity` is equal for sweeps that would do the same.
    pub fn new(own: OwnDir, identity: impl Hash) -> Waiter {
        let stop_stamp = files::target_stamp(&own.waiter_stop());
        let mut hasher = DefaultHasher::new();
        // The stamp is included so that a new sweep never relies on one that was asked to stop.
        (identity, stop_stamp).hash(&mut hasher);
        Waiter { own, key: hasher.finish(), lock: None, stop_stamp }
    }

    /// Takes the lock. Returns false if a sweep with the same identity is waiting already.
    pub fn take_place(&mut self, clock: &dyn Clock) -> Result<bool> {
        if self.lock.is_none() {
            self.lock = try_lock(&self.own, &self.own.waiter_lock(self.key))?;
        }
        // Again, since `any_exists` holds the lock for an instant.
        if self.lock.is_none() {
            clock.sleep(RETRY);
            self.lock = try_lock(&self.own, &self.own.waiter_lock(self.key))?;
        }
        Ok(self.lock.is_some())
    }

    pub fn is_asked_to_stop(&self) -> bool {
        // With its lock file deleted, nobody could see it, or ask it.
        let is_unseen = self.lock.is_some() && files::is_absent(&self.own.waiter_lock(self.key));
        is_unseen || files::target_stamp(&self.own.waiter_stop()) != self.stop_stamp
    }

    pub fn any_exists(own: &OwnDir) -> bool {
        files::list(&own.0).into_iter().flatten().flatten().any(|entry| {
            let name = entry.file_name().to_string_lossy().into_owned();
            let try_to_lock = || files::open(&entry.path()).map(|file| file.try_lock_shared());
            name.starts_with("waiter")
                && name.ends_with(".lock")
                && matches!(try_to_lock(), Ok(Err(TryLockError::WouldBlock)))
        })
    }

    /// Asks every waiter to stop, by changing a file. Unlike a signal, that works on every system
    /// and cannot hit a process that has taken over the pid. A waiter that is busy or suspended is
    /// not waited for long, and ends before it begins another sweep.
    pub fn stop_all(own: &OwnDir, clock: &dyn Clock) -> Result<()> {
        if !Waiter::any_exists(own) {
            return Ok(());
        }
        disk::open_to_append(&own.waiter_stop())?.write_all(b"\n")?;
        for _ in 0..TRIES_TO_STOP {
            if !Waiter::any_exists(own) {
                break;
            }
            clock.sleep(RETRY);
        }
        Ok(())
    }
}
