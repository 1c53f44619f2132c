//! Is unattended sweeping working?

use jiff::Timestamp;

use super::Finding;
use crate::evidence::Problem;
use crate::schedule::JobStatus;
use crate::state::last_sweep::{LastSweep, SweepResult};

const PUT_OFF_DAYS: i64 = 7;
/// A nightly job that has been silent this long is probably not being run.
const SILENT_DAYS: i64 = 3;

pub struct Health {
    pub job: Option<JobStatus>,
    pub has_waiter: bool,
    pub last_sweep: Option<LastSweep>,
    /// Files of our own that cannot be read.
    pub problems: Vec<Problem>,
    pub now: Timestamp,
}

impl Health {
    pub fn findings(&self) -> Vec<Finding> {
        let mut findings = Finding::of_problems(&self.problems);
        let last = self.last_sweep.as_ref();
        if last.is_some_and(|last| last.result == SweepResult::Failed) {
            findings.push(Finding::LastSweepFailed);
        }
        if self.job.as_ref().is_some_and(|status| !status.binary_exists) {
            findings.push(Finding::JobBinaryGone);
        }
        let days =
            last.and_then(|last| last.put_off_since).map_or(0, |since| self.days_since(since));
        if days >= PUT_OFF_DAYS {
            findings.push(Finding::PutOff { days });
        }
        findings
    }

    /// For how many days the job has not run, if that is too long.
    pub fn silent_days(&self) -> Option<i64> {
        let days = self.days_since(self.last_sweep.as_ref()?.at);
        (self.job.is_some() && !self.has_waiter && days >= SILENT_DAYS).then_some(days)
    }

    fn days_since(&self, time: Timestamp) -> i64 {
        self.now.duration_since(time).as_hours() / 24
    }
}
