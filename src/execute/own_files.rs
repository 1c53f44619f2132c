//! Writes the program's own small files.

use std::fs::File;
use std::path::Path;

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;

use super::disk;
use crate::state::job::InstalledJob;
use crate::state::last_sweep::{self, LastSweep, SweepResult};
use crate::state::{OwnDir, Versioned};

pub(super) fn store(path: &Path, content: impl Serialize) -> Result<()> {
    disk::make_folder(path.parent().unwrap_or(path))?;
    disk::write(path, |file| Ok(serde_json::to_writer(file, &Versioned::new(content))?))
}

/// `put_off` says whether the app kept the sweep from finishing; `None` if that did not show.
pub fn record_sweep(
    own: &OwnDir,
    result: SweepResult,
    message: String,
    put_off: Option<bool>,
) -> Result<()> {
    let at = Timestamp::now();
    let before = last_sweep::read(own).ok().flatten().and_then(|last| last.put_off_since);
    let put_off_since = put_off.map_or(before, |put_off| put_off.then(|| before.unwrap_or(at)));
    store(&own.last_sweep(), LastSweep { at, result, message, put_off_since })
}

pub fn record_job(own: &OwnDir, job: Option<&InstalledJob>) -> Result<()> {
    match job {
        Some(job) => store(&own.job(), job),
        None => disk::remove_file(&own.job()),
    }
}

pub fn open_log(path: &Path) -> Result<File> {
    disk::open_to_append(path)
}
