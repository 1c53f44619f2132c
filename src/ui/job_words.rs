//! The installed job, in words and in JSON.

use serde::Serialize;

use super::page::Page;
use super::words::{self, flag_and_value};
use crate::job::installed::{DEFAULT_TIME, InstalledJob, Scheduler};
use crate::job::scheduler::JobStatus;

const LOGIN_ITEMS: &str = "macOS announces the job as a background item. It must be switched on \
                           in System Settings > General > Login Items, which installing cannot do.";
const CONHOST: &str = "The task runs through conhost --headless, which security software may \
                       block. On a managed machine, ask your administrator to allow it.";
pub const SCRIPT_EDITOR: &str = "To see notifications, open Script Editor, run the script display \
                                 notification \"test\" once, and allow its notifications.";

/// The JSON of a job.
#[derive(Serialize)]
pub struct JobJson<'a> {
    scheduler: Scheduler,
    at: &'a str,
    binary: String,
    binary_exists: bool,
}

impl<'a> JobJson<'a> {
    /// Describes a job, unless its scheduler will not run it.
    pub fn of(status: &'a JobStatus) -> Option<Self> {
        (!status.is_lost()).then(|| JobJson {
            scheduler: status.job.scheduler,
            at: &status.job.at,
            binary: words::path(&status.job.binary),
            binary_exists: status.binary_exists,
        })
    }
}

/// Adds the field that says when the job runs, and what.
pub fn show(page: &mut Page, status: Option<&JobStatus>) {
    let see_install = format!("see {}", page.console.command("schedule install"));
    let Some(status @ JobStatus { job, .. }) = status else {
        return page.field("Job", format_args!("not installed; {see_install}"));
    };
    let scheduler = job.scheduler;
    if status.is_lost() {
        return page.field("Job", format_args!("{scheduler} no longer runs it; {see_install}"));
    }
    let event = if scheduler == Scheduler::Cron { "boot" } else { "login" };
    page.field("Job", format_args!("nightly at {} and at {event}, by {scheduler}", job.at));
    let gone = if status.binary_exists { "" } else { ", which is gone" };
    page.field("", format_args!("runs {}{gone}", job.binary.display()));
    if scheduler == Scheduler::Schtasks {
        page.field(
            "",
            "Windows cannot replace a program that is running, so remove the job before you \
             upgrade.",
        );
    }
}

/// What the system may do to a job of this scheduler, and what the user can do about it.
pub fn scheduler_advice(scheduler: Scheduler) -> Option<&'static str> {
    match scheduler {
        Scheduler::Launchd => Some(LOGIN_ITEMS),
        Scheduler::Schtasks => Some(CONHOST),
        Scheduler::Systemd | Scheduler::Cron => None,
    }
}

/// The flags of `schedule install` that give this job.
pub fn flags(job: &InstalledJob) -> Vec<String> {
    let mut flags = Vec::new();
    if job.at != DEFAULT_TIME {
        flags.extend(flag_and_value("at", &job.at));
    }
    flags.extend(flag_and_value("with", job.scheduler.name()));
    flags.extend(job.no_notify.then(|| "--no-notify".to_owned()));
    for dir in &job.desktop_dirs {
        flags.extend(flag_and_value("desktop-dir", &words::path(dir)));
    }
    flags
}
