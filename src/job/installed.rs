//! `job.json`, the record of what `schedule install` installed.

use std::path::PathBuf;

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::scan::folders;
use crate::sys::disk;
use crate::sys::environment::Os;
use crate::sys::files::{self, Problem};
use crate::sys::own_dir::{self, OwnDir};

/// A system service that can start the job.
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

/// The content of `job.json`.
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
    /// The Claude folder that it sweeps. This tells the folder from a copy, which has a copy of
    /// this file. Versions before 0.4.0 wrote neither this field nor the next.
    pub claude_dir: Option<PathBuf>,
    /// The `XDG_CONFIG_HOME` that it runs with.
    pub xdg_config_home: Option<PathBuf>,
}

impl InstalledJob {
    /// The data dirs that the job reads, and that another command would not find by itself.
    pub fn data_dirs(&self) -> Vec<PathBuf> {
        match &self.xdg_config_home {
            Some(folder) if self.desktop_dirs.is_empty() => folders::data_dirs_in(folder.clone()),
            _ => self.desktop_dirs.clone(),
        }
    }
    /// Whether it sends notifications on macOS, which hides them until the user allows them.
    pub fn notifies_on_mac(&self) -> bool {
        !self.no_notify && (self.scheduler == Scheduler::Launchd || Os::CURRENT == Os::Mac)
    }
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
