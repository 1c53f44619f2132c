//! The installed job, in words and in JSON.

use serde::Serialize;

use super::page::Page;
use super::words::{self, flag_and_value};
use crate::job::installed::{DEFAULT_TIME, InstalledJob, Scheduler};
use crate::job::scheduler::JobStatus;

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
        page.field("", "Windows cannot replace a program that is running, so remove the job before you upgrade.");
    }
}

/// The flags of `schedule install` that give this job again, for a suggested command.
pub fn flags(job: &InstalledJob, names_scheduler: bool) -> Vec<String> {
    let mut flags = Vec::new();
    if job.at != DEFAULT_TIME {
        flags.extend(flag_and_value("at", &job.at));
    }
    if names_scheduler {
        flags.extend(flag_and_value("with", job.scheduler.name()));
    }
    flags.extend(job.no_notify.then(|| "--no-notify".to_owned()));
    flags
}
