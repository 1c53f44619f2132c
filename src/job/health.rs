//! Is unattended sweeping working? Where that cannot be told, the answer is no.

use jiff::Timestamp;

use super::diagnose::Finding;
use super::last_sweep::LastSweep;
use super::scheduler::JobStatus;
use crate::model::evidence::Problem;

const PUT_OFF_DAYS: i64 = 7;
/// The job runs, or looks again while it waits, every day.
const SILENT_DAYS: i64 = 3;

#[derive(Clone, Copy, Debug)]
pub enum JobTrouble {
    /// Its scheduler no longer has it, or has switched it off.
    Lost,
    BinaryGone,
    Silent {
        days: i64,
    },
}

/// A job that our own folder has no record of.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum UnrecordedJob {
    /// `schedule install` made it.
    DetailsLost,
    /// A daily cron line that waits as the job does.
    HandWritten,
}

pub struct Health {
    pub job: Option<JobStatus>,
    /// Only `status` looks for one, since that takes asking every scheduler.
    pub unrecorded_job: Option<UnrecordedJob>,
    pub has_waiter: bool,
    pub last_sweep: Option<LastSweep>,
    /// Files of our own that cannot be read.
    pub problems: Vec<Problem>,
    pub unwritable: Option<Problem>,
    pub now: Timestamp,
}

impl Health {
    /// `known` is what the command has found by itself. A recorded failure that it explains is not
    /// repeated. `due` is the number of runs to sweep.
    pub fn faults(&self, known: &[Finding], due: usize) -> Vec<Finding> {
        let mut faults = Finding::of_problems(&self.problems);
        faults.extend(self.unwritable.clone().map(Finding::Unwritable));
        if let Some(status) = &self.job {
            faults.extend(
                self.trouble(status).map(|trouble| Finding::Job(status.job.clone(), trouble)),
            );
        }
        faults.extend(self.unrecorded_job.and_then(|job| self.unrecorded_fault(job)));
        let Some(last) = &self.last_sweep else { return faults };
        for failure in last.failures() {
            if !known.iter().any(|finding| finding.subject().as_ref() == Some(&failure.subject)) {
                faults.push(Finding::SweepFailed(failure.clone()));
            }
        }
        let days = last.put_off_since.map_or(0, |since| self.days_since(since));
        if days >= PUT_OFF_DAYS {
            faults.push(Finding::PutOff { days, runs: due, has_waiter: self.has_waiter });
        }
        faults
    }

    fn trouble(&self, status: &JobStatus) -> Option<JobTrouble> {
        if status.is_lost() {
            return Some(JobTrouble::Lost);
        }
        if !status.binary_exists {
            return Some(JobTrouble::BinaryGone);
        }
        self.days_of_silence(status.job.installed_at).map(|days| JobTrouble::Silent { days })
    }

    fn unrecorded_fault(&self, job: UnrecordedJob) -> Option<Finding> {
        match job {
            UnrecordedJob::DetailsLost => Some(Finding::JobDetailsLost),
            UnrecordedJob::HandWritten => {
                self.days_of_silence(None).map(|days| Finding::CronLineSilent { days })
            }
        }
    }

    /// `None` unless they are too many.
    fn days_of_silence(&self, installed_at: Option<Timestamp>) -> Option<i64> {
        let seen_at = self.last_sweep.as_ref().and_then(|last| last.job_seen_at);
        // A time in the future is no better a sign of life than one in the past.
        let days = seen_at.into_iter().chain(installed_at).map(|sign| self.days_since(sign).abs());
        days.min().filter(|&days| days >= SILENT_DAYS)
    }

    fn days_since(&self, time: Timestamp) -> i64 {
        self.now.duration_since(time).as_hours() / 24
    }
}
