//! What `schedule install` installed.

use std::path::PathBuf;

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::sys::disk;
use crate::sys::files::{self, Problem};
use crate::sys::own_dir::{self, OwnDir};

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Scheduler {
    Launchd,
    Schtasks,
    Systemd,
    Cron,
}

/// The local time of the nightly sweep, unless `--at` gives another.
pub const DEFAULT_TIME: &str = "03:05";

impl Scheduler {
    /// Its name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Scheduler::Launchd => "launchd",
            Scheduler::Schtasks => "schtasks",
            Scheduler::Systemd => "systemd",
            Scheduler::Cron => "cron",
        }
    }
}

impl std::fmt::Display for Scheduler {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(match self {
            Scheduler::Launchd => "launchd",
            Scheduler::Schtasks => "Task Scheduler",
            Scheduler::Systemd => "a systemd user timer",
            Scheduler::Cron => "cron",
        })
    }
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct InstalledJob {
    pub scheduler: Scheduler,
    /// `HH:MM`, local time.
    pub at: String,
    pub binary: PathBuf,
    pub installed_at: Option<Timestamp>,
    /// Its `--desktop-dir` flags.
    #[serde(default)]
    pub desktop_dirs: Vec<PathBuf>,
    #[serde(default)]
    pub no_notify: bool,
}

/// Reads `job.json`. Returns `None` if there is none.
pub fn read(own: &OwnDir) -> Result<Option<InstalledJob>, Problem> {
    let mut job: Option<InstalledJob> = own_dir::read(&own.job())?;
    // 0.2.0 did not write the time down.
    if let Some(job @ InstalledJob { installed_at: None, .. }) = &mut job {
        job.installed_at = files::target_stamp(&own.job()).map(|stamp| stamp.modified);
    }
    Ok(job)
}

/// Writes `job.json`, or with no job removes it and the definition for Task Scheduler.
pub fn write(own: &OwnDir, job: Option<&InstalledJob>) -> Result<()> {
    match job {
        Some(job) => own_dir::write(&own.job(), job),
        None => {
            disk::remove_file(&own.task_definition())?;
            disk::remove_file(&own.job())
        }
    }
}
