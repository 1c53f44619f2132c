//! How the latest `sweep --yes` went.

use std::io;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::OwnDir;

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
    /// Its `--routine` flags, sorted.
    pub routines: Vec<String>,
    /// What kind of thing went wrong.
    pub subject: String,
    pub message: String,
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
    pub routines: Vec<String>,
    pub is_job: bool,
    pub put_off: PutOff,
    pub clock_doubted_at: Option<Timestamp>,
    pub strays: Vec<String>,
}

/// Whether the app kept an attempt from finishing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PutOff {
    Yes,
    No,
    /// The attempt did not show it either way.
    Unknown,
}

impl SweepRecord {
    /// Whether this attempt has done again what that sweep failed at.
    fn supersedes(&self, failure: &FailedSweep) -> bool {
        let covers = self.routines.is_empty() || self.routines == failure.routines;
        let got_as_far = match &self.subject {
            Some(subject) if *subject == failure.subject => true,
            _ if failure.subject == MOVING => self.put_off == PutOff::No,
            _ => self.result != SweepResult::Locked,
        };
        covers && got_as_far
    }
}

impl LastSweep {
    pub fn after(before: Option<LastSweep>, mut record: SweepRecord) -> LastSweep {
        record.routines.sort();
        let before = before.as_ref();
        let put_off_before = before.and_then(|before| before.put_off_since);
        let mut failures = before.map(LastSweep::failures).unwrap_or_default().to_vec();
        failures.retain(|failure| !record.supersedes(failure));
        if let Some(subject) = record.subject {
            failures.push(FailedSweep {
                at: record.at,
                routines: record.routines,
                subject,
                message: record.message.clone(),
            });
        }
        LastSweep {
            at: record.at,
            result: record.result,
            message: record.message,
            put_off_since: match record.put_off {
                PutOff::Yes => {
                    put_off_before.filter(|&since| since <= record.at).or(Some(record.at))
                }
                PutOff::No => None,
                PutOff::Unknown => put_off_before,
            },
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
                routines: Vec::new(),
                subject: ERROR.to_owned(),
                message: self.message.clone(),
            };
            self.failures =
                Some(Vec::from_iter((self.result == SweepResult::Failed).then(failure)));
            self.job_seen_at = Some(self.at);
        }
        self
    }
}

pub fn read(own: &OwnDir) -> io::Result<Option<LastSweep>> {
    Ok(super::read(&own.last_sweep())?.map(LastSweep::migrated))
}
