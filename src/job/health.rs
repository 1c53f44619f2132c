//! Whether unattended sweeping is working. Where that cannot be told, the answer is no.

use std::io::ErrorKind;
use std::path::Path;

use jiff::Timestamp;

use super::fault::Fault;
use super::installed::InstalledJob;
use super::last_sweep::{self, LastSweep};
use super::scheduler::{self, JobAddress, JobStatus, Presence, cron};
use super::waiter::Waiter;
use crate::scan::folders::Folders;
use crate::sys::disk;
use crate::sys::files::Problem;
use crate::sys::own_dir::OwnDir;

/// After so many days in which the app kept every sweep from finishing, that is a fault.
const PUT_OFF_DAYS: i64 = 7;
/// After so many days without an attempt, the job counts as silent. It makes one every day.
const SILENT_DAYS: i64 = 3;

/// A job that our own folder has no record of.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum UnrecordedJob {
    /// `schedule install` made it.
    DetailsLost,
    /// It is a daily cron line of the user's own, which waits as the job does.
    HandWritten,
}

/// The state of the job and of the last sweep.
pub struct Health {
    pub job: Option<JobStatus>,
    /// Set only by [`Health::look_for_unrecorded_job`].
    pub unrecorded_job: Option<UnrecordedJob>,
    pub has_waiter: bool,
    pub last_sweep: Option<LastSweep>,
    /// Files of our own that cannot be read.
    problems: Vec<Problem>,
    unwritable: Option<Problem>,
    now: Timestamp,
}

impl Health {
    /// Reads the last sweep, and asks the job's scheduler about it. `job` is from `job.json`.
    pub fn read(folders: &Folders, job: Result<Option<InstalledJob>, Problem>) -> Health {
        let own = folders.own();
        let mut problems = Vec::new();
        let job = job.map_err(|problem| problems.push(problem)).ok().flatten();
        let last_sweep =
            last_sweep::read(&own).map_err(|problem| problems.push(problem)).ok().flatten();
        let log = job.as_ref().map(|_| scheduler::log_file(&folders.claude));
        Health {
            job: job.map(|job| JobAddress::of(&folders.environment, &folders.claude).status(job)),
            unrecorded_job: None,
            has_waiter: Waiter::any_exists(&own),
            last_sweep,
            problems,
            unwritable: unwritable_folder(&own).or_else(|| unwritable_log(&log?)),
            now: folders.now(),
        }
    }

    /// Asks every scheduler for a job that we have no record of. Only `status` takes that long.
    pub fn look_for_unrecorded_job(&mut self, folders: &Folders) {
        // A job that has ever run has left a trace, unless the whole folder has gone since.
        let may_have_run = self.job_seen_at().is_some()
            || scheduler::log_file(&folders.claude).exists()
            || !folders.claude.exists();
        if self.job.is_some() || !may_have_run {
            return;
        }
        if JobAddress::of(&folders.environment, &folders.claude).is_in_any_scheduler() {
            self.unrecorded_job = Some(UnrecordedJob::DetailsLost);
        } else if cron::has_own_job(&folders.environment, &folders.claude) {
            self.unrecorded_job = Some(UnrecordedJob::HandWritten);
        }
    }

    /// The faults of the job and of past sweeps. A recorded failure is left out if the command has
    /// found its cause among `known`. `due` is the number of runs that are still to be swept.
    pub fn faults(&self, known: &[Fault], due: usize) -> Vec<Fault> {
        let mut faults = Vec::new();
        if !self.problems.is_empty() {
            faults.push(Fault::Unreadable(self.problems.clone()));
        }
        faults.extend(self.unwritable.clone().map(Fault::Unwritable));
        faults.extend(self.job_fault());

        let Some(last) = &self.last_sweep else { return faults };
        if let Some(failure) = &last.failure
            && !known.iter().any(|fault| fault.subject() == failure.subject)
        {
            faults.push(Fault::SweepFailed(failure.clone()));
        }
        let days = last.put_off_since.map_or(0, |since| self.days_since(since));
        if days >= PUT_OFF_DAYS {
            let notifies_on_mac =
                self.job.as_ref().is_some_and(|status| status.job.notifies_on_mac());
            faults.push(Fault::PutOff {
                days,
                runs: due,
                has_waiter: self.has_waiter,
                notifies_on_mac,
            });
        }
        faults
    }

    fn job_fault(&self) -> Option<Fault> {
        let Some(status) = &self.job else {
            return match self.unrecorded_job? {
                UnrecordedJob::DetailsLost => Some(Fault::JobDetailsLost),
                UnrecordedJob::HandWritten => {
                    Some(Fault::CronLineSilent { days: self.days_of_silence(None)? })
                }
            };
        };
        let job = status.job.clone();
        let scheduler = job.scheduler;
        Some(match &status.presence {
            Ok(Presence::Disabled | Presence::Missing) => Fault::JobLost(job),
            _ if !status.binary_exists => Fault::JobBinaryGone,
            Ok(Presence::CannotStart) => Fault::JobCannotStart(scheduler),
            Err(cause) => Fault::JobUnconfirmed { scheduler, cause: cause.clone() },
            Ok(_) => Fault::JobSilent { scheduler, days: self.days_of_silence(job.installed_at)? },
        })
    }

    /// The days since the job last ran or was installed, if they are too many.
    fn days_of_silence(&self, installed_at: Option<Timestamp>) -> Option<i64> {
        let signs_of_life = self.job_seen_at().into_iter().chain(installed_at);
        // A time far in the future is no better a sign of life than one far in the past.
        let days = signs_of_life.map(|time| self.days_since(time).abs()).min();
        days.filter(|&days| days >= SILENT_DAYS)
    }

    fn job_seen_at(&self) -> Option<Timestamp> {
        self.last_sweep.as_ref()?.job_seen_at
    }

    fn days_since(&self, time: Timestamp) -> i64 {
        self.now.duration_since(time).as_hours() / 24
    }
}

/// Tries writing where a sweep has to. A sweep that cannot write there cannot record that either.
fn unwritable_folder(own: &OwnDir) -> Option<Problem> {
    let trash = own.trash();
    // Until our own folder exists, a sweep has to create it in the Claude folder.
    let folders =
        if own.0.is_dir() { vec![&*trash, &own.0] } else { Vec::from_iter(own.0.parent()) };
    let mut existing = folders.into_iter().filter(|folder| folder.is_dir());
    existing
        .find_map(|folder| Some(Problem::new(folder, disk::try_writing_in(folder).err()?.kind())))
}

/// Tries opening the job's log. A job that cannot do so sweeps nothing, though a sweep by hand
/// works.
fn unwritable_log(log: &Path) -> Option<Problem> {
    let error = disk::try_appending_to(log).err()?;
    (error.kind() != ErrorKind::NotFound).then(|| Problem::new(log, error))
}
