//! What `schedule install` installed.

use std::io;
use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::sys::files;
use crate::sys::own_dir::{self, OwnDir};

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Scheduler {
    Launchd,
    Schtasks,
    Systemd,
    Cron,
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

pub fn read(own: &OwnDir) -> io::Result<Option<InstalledJob>> {
    let mut job: Option<InstalledJob> = own_dir::read(&own.job())?;
    // 0.2.0 did not write the time down.
    if let Some(job @ InstalledJob { installed_at: None, .. }) = &mut job {
        job.installed_at = Some(files::stamp(&own.job())?.modified);
    }
    Ok(job)
}
