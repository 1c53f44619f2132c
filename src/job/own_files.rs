//! Writes the program's own small files.

use std::fs::File;
use std::io::ErrorKind;
use std::path::Path;

use anyhow::Result;
use serde::Serialize;

use super::installed::InstalledJob;
use super::last_sweep::{self, LastSweep, SweepRecord};
use super::notified::Notified;
use crate::model::evidence::Problem;
use crate::sys::disk;
use crate::sys::own_dir::{OwnDir, Versioned};

pub fn store(path: &Path, content: impl Serialize) -> Result<()> {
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
        None => {
            disk::remove_file(&own.task_definition())?;
            disk::remove_file(&own.job())
        }
    }
}

pub fn open_log(path: &Path) -> Result<File> {
    disk::open_to_append(path)
}

pub fn record_notified(own: &OwnDir, notified: &Notified) -> Result<()> {
    store(&own.notified(), notified)
}

/// A full disk or a read-only folder also keeps a sweep from recording that it failed.
pub fn check_writable(own: &OwnDir) -> Option<Problem> {
    let trash = own.trash();
    let existing = trash.ancestors().take(3).filter(|folder| folder.is_dir());
    // The Claude folder matters only until our own is there.
    let mut folders = existing.filter(|folder| folder.starts_with(&own.0) || !own.0.is_dir());
    folders
        .find_map(|folder| Some(Problem::new(folder, disk::try_writing_in(folder).err()?.kind())))
}

/// A job that cannot open its log sweeps nothing, which a sweep by hand would not show.
pub fn check_log(log: &Path) -> Option<Problem> {
    let error = disk::try_appending_to(log).err()?;
    (error.kind() != ErrorKind::NotFound).then(|| Problem::new(log, error))
}
