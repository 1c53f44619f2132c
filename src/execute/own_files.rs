//! Writes the program's own small files.

use std::fs::File;
use std::path::Path;

use anyhow::Result;
use serde::Serialize;

use super::disk;
use crate::state::job::InstalledJob;
use crate::state::last_sweep::{self, LastSweep, SweepRecord};
use crate::state::{OwnDir, Versioned};

pub(super) fn store(path: &Path, content: impl Serialize) -> Result<()> {
    disk::make_folder(path.parent().unwrap_or(path))?;
    disk::write(path, |file| Ok(serde_json::to_writer(file, &Versioned::new(content))?))
}

pub fn record_sweep(own: &OwnDir, record: SweepRecord) -> Result<()> {
    let before = last_sweep::read(own).ok().flatten();
    store(&own.last_sweep(), LastSweep::after(before, record))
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
