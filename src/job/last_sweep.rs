//! How the latest `sweep --yes` went.

use std::io;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::sys::own_dir::{self, OwnDir};

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum SweepResult {
    Swept,
    Idle,
    Refused,
    Waiting,
    Locked,
    Failed,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct LastSweep {
    pub at: Timestamp,
    pub result: SweepResult,
    pub message: String,
    /// When the app first kept a sweep from finishing, if none has finished since.
    pub put_off_since: Option<Timestamp>,
    /// The sweeps that are still put off.
    #[serde(default)]
    put_off: Vec<Scope>,
    /// The failures that no later sweep has cleared. Only a file from 0.2.0 lacks the list.
    failures: Option<Vec<FailedSweep>>,
    /// The job's latest attempt, as against one by hand.
    pub job_seen_at: Option<Timestamp>,
    pub clock_doubted_at: Option<Timestamp>,
    /// The strays in the trash that a sweep has named already.
    #[serde(default)]
    pub strays: Vec<String>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct FailedSweep {
    pub at: Timestamp,
    #[serde(flatten)]
    pub scope: Scope,
    /// What kind of thing went wrong.
    pub subject: String,
    pub message: String,
}

/// What a sweep's flags asked for.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct Scope {
    /// Sorted. With none, it was for all routines.
    pub routines: Vec<String>,
    pub policy_flags: Vec<String>,
}

/// The subject of a failure to move a run.
pub const MOVING: &str = "moving";
/// The subject of any error that cuts a sweep short.
pub const ERROR: &str = "error";

/// What one attempt to sweep has to record.
pub struct SweepRecord {
    pub at: Timestamp,
    pub result: SweepResult,
    pub message: String,
    /// What kind of thing went wrong, if the result is `Failed`.
    pub subject: Option<String>,
    pub scope: Scope,
    pub is_job: bool,
    pub progress: Progress,
    pub clock_doubted_at: Option<Timestamp>,
    pub strays: Vec<String>,
}

/// How far an attempt got with the runs that were due.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Progress {
    /// The app kept it from finishing.
    PutOff,
    Finished,
    NothingDue,
    /// An error cut it short.
    Unknown,
}

impl SweepRecord {
    fn covers(&self, other: &Scope) -> bool {
        let own = &self.scope.routines;
        own.is_empty()
            || (!other.routines.is_empty() && other.routines.iter().all(|name| own.contains(name)))
    }

    /// Whether this attempt shows that what such a sweep takes is no longer stuck.
    fn got_through(&self, other: &Scope) -> bool {
        // That other flags leave nothing due says nothing about it.
        let is_comparable =
            self.scope.policy_flags.is_empty() || self.scope.policy_flags == other.policy_flags;
        self.covers(other)
            && (self.progress == Progress::Finished
                || (self.progress == Progress::NothingDue && is_comparable))
    }

    /// Whether this attempt has done again what that sweep failed at.
    fn supersedes(&self, failure: &FailedSweep) -> bool {
        if failure.subject == MOVING && self.subject.as_deref() != Some(MOVING) {
            return self.got_through(&failure.scope);
        }
        self.covers(&failure.scope) && self.result != SweepResult::Locked
    }
}

impl LastSweep {
    pub fn after(before: Option<LastSweep>, record: SweepRecord) -> LastSweep {
        let before = before.as_ref();
        let mut failures = before.map(LastSweep::failures).unwrap_or_default().to_vec();
        failures.retain(|failure| !record.supersedes(failure));
        if let Some(subject) = record.subject.clone() {
            failures.push(FailedSweep {
                at: record.at,
                scope: record.scope.clone(),
                subject,
                message: record.message.clone(),
            });
        }
        let mut put_off = before.map(|before| before.put_off.clone()).unwrap_or_default();
        put_off.retain(|scope| !record.got_through(scope));
        let since_before =
            before.and_then(|before| before.put_off_since).filter(|&since| since <= record.at);
        if record.progress == Progress::PutOff && !put_off.contains(&record.scope) {
            put_off.push(record.scope);
        }
        LastSweep {
            at: record.at,
            result: record.result,
            message: record.message,
            put_off_since: (!put_off.is_empty()).then(|| since_before.unwrap_or(record.at)),
            put_off,
            failures: Some(failures),
            job_seen_at: if record.is_job {
                Some(record.at)
            } else {
                before.and_then(|before| before.job_seen_at)
            },
            clock_doubted_at: record.clock_doubted_at,
            strays: record.strays,
        }
    }

    pub fn failures(&self) -> &[FailedSweep] {
        self.failures.as_deref().unwrap_or_default()
    }

    /// 0.2.0 recorded only the latest sweep, whoever had started it.
    fn migrated(mut self) -> LastSweep {
        if self.failures.is_none() {
            let failure = || FailedSweep {
                at: self.at,
                scope: Scope::default(),
                subject: ERROR.to_owned(),
                message: self.message.clone(),
            };
            self.failures =
                Some(Vec::from_iter((self.result == SweepResult::Failed).then(failure)));
            self.job_seen_at = Some(self.at);
            self.put_off = Vec::from_iter(self.put_off_since.map(|_| Scope::default()));
        }
        self
    }
}

pub fn read(own: &OwnDir) -> io::Result<Option<LastSweep>> {
    Ok(own_dir::read(&own.last_sweep())?.map(LastSweep::migrated))
}
