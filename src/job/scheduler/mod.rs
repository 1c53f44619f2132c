//! The job that sweeps by itself, for each system's scheduler.

pub mod cron;
mod launchd;
mod schtasks;
pub mod step;
mod systemd;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use jiff::civil::Time;

use self::step::Step;
use super::installed::{InstalledJob, Scheduler};
use crate::sys::environment::{Environment, Os};
use crate::sys::own_dir::OwnDir;

pub const ALL: [Scheduler; 4] =
    [Scheduler::Launchd, Scheduler::Schtasks, Scheduler::Systemd, Scheduler::Cron];

/// Where a scheduler keeps the job of one Claude folder.
pub struct JobAddress<'a> {
    environment: &'a Environment,
    name: String,
    own: OwnDir,
}

/// What a scheduler is asked to run, and when.
pub struct JobDefinition {
    /// The binary, then its arguments.
    words: Vec<String>,
    /// The user's `XDG_CONFIG_HOME`, which holds the app's data and which a scheduler does not set.
    xdg_config_home: Option<String>,
    at: Time,
}

/// The installed job, with its present state.
pub struct JobStatus {
    pub job: InstalledJob,
    pub binary_exists: bool,
    /// The scheduler's answer, or the message with which it refused to give one.
    pub presence: Result<Presence, String>,
}

/// What a scheduler says of a Claude folder's job.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Presence {
    Active,
    /// The job is switched off, or only part of it is there.
    Disabled,
    /// The scheduler has tried to start the job, and could not.
    CannotStart,
    Missing,
    /// The scheduler cannot be asked from here. It may have the job if its files are in place.
    Unknown {
        has_files: bool,
    },
}

impl Presence {
    pub fn may_run(self) -> bool {
        matches!(self, Presence::Active | Presence::Unknown { has_files: true })
    }

    pub fn needs_removal(self) -> bool {
        self.may_run() || matches!(self, Presence::Disabled | Presence::CannotStart)
    }
}

impl JobStatus {
    /// Whether the scheduler says that the job will not run.
    pub fn is_lost(&self) -> bool {
        matches!(self.presence, Ok(Presence::Disabled | Presence::CannotStart | Presence::Missing))
    }
}

/// The operations that each scheduler provides.
pub trait Backend {
    /// The steps that install the job in place of any earlier one, and start it.
    fn install(&self, address: &JobAddress, job: &JobDefinition) -> Result<Vec<Step>>;
    /// The steps that remove the job.
    fn remove(&self, address: &JobAddress) -> Result<Vec<Step>>;
    /// Asks the scheduler about the job. It is an error if the scheduler refuses to answer.
    fn presence(&self, address: &JobAddress) -> Result<Presence>;
}

pub fn backend(scheduler: Scheduler) -> &'static dyn Backend {
    match scheduler {
        Scheduler::Launchd => &launchd::Launchd,
        Scheduler::Schtasks => &schtasks::Schtasks,
        Scheduler::Systemd => &systemd::Systemd,
        Scheduler::Cron => &cron::Cron,
    }
}

pub fn default_scheduler(environment: &Environment) -> Scheduler {
    match environment.os {
        Os::Mac => Scheduler::Launchd,
        Os::Windows => Scheduler::Schtasks,
        Os::Linux if systemd::is_available(environment) => Scheduler::Systemd,
        Os::Linux => Scheduler::Cron,
    }
}

impl<'a> JobAddress<'a> {
    pub fn of(environment: &'a Environment, claude_dir: &Path) -> Self {
        // FNV-1a, which unlike std's hashers gives the same name in every release.
        let real = claude_dir.canonicalize().unwrap_or_else(|_| claude_dir.to_owned());
        let hash = real
            .to_string_lossy()
            .bytes()
            .fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
        JobAddress {
            environment,
            name: format!("routine-sweeper-{hash:08x}"),
            own: OwnDir::of(claude_dir),
        }
    }

    pub fn is_in_any_scheduler(&self) -> bool {
        ALL.iter().any(|&scheduler| backend(scheduler).presence(self).is_ok_and(Presence::may_run))
    }

    /// Asks the job's scheduler whether it still has it.
    pub fn status(&self, job: InstalledJob) -> JobStatus {
        let presence = backend(job.scheduler).presence(self).map_err(|error| format!("{error:#}"));
        JobStatus { binary_exists: job.binary.is_file(), presence, job }
    }
}

pub fn log_file(claude_dir: &Path) -> PathBuf {
    claude_dir.join("sweeper.log")
}

/// The `XDG_CONFIG_HOME` that a job needs to find the app's data, if it needs one.
pub fn xdg_config_home(environment: &Environment) -> Option<&Path> {
    environment.var("XDG_CONFIG_HOME").filter(|_| environment.os == Os::Linux).map(Path::new)
}

impl JobDefinition {
    /// Defines the job for these folders, whose paths are absolute.
    pub fn new(
        environment: &Environment,
        claude_dir: &Path,
        desktop_dirs: &[PathBuf],
        at: Time,
        notify: bool,
    ) -> Result<JobDefinition> {
        let mut words = vec![text(&environment.program)?, "--claude-dir".into(), text(claude_dir)?];
        for dir in desktop_dirs {
            words.extend(["--desktop-dir".into(), text(dir)?]);
        }
        words.extend(["sweep", "--yes", "--wait", "forever", "--log"].map(String::from));
        words.push(text(&log_file(claude_dir))?);
        words.extend(notify.then(|| "--notify".to_owned()));
        Ok(JobDefinition {
            words,
            xdg_config_home: xdg_config_home(environment).map(text).transpose()?,
            at,
        })
    }
}

/// A path as text. It is an error if a scheduler's format could not hold it.
fn text(path: &Path) -> Result<String> {
    let text = path.to_str().with_context(|| format!("{} is not valid Unicode", path.display()))?;
    ensure!(
        !text.contains(char::is_control),
        "a job cannot name {text}, as it holds a control character"
    );
    Ok(text.to_owned())
}
