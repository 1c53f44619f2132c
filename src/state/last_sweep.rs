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
}

/// What one attempt to sweep has to record.
pub struct SweepRecord {
    pub at: Timestamp,
    pub result: SweepResult,
    pub message: String,
    pub put_off: PutOff,
}

/// Whether the app kept an attempt from finishing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PutOff {
    Yes,
    No,
    /// The attempt did not show it either way.
    Unknown,
}

impl LastSweep {
    pub fn after(before: Option<LastSweep>, record: SweepRecord) -> LastSweep {
        let put_off_before = before.and_then(|before| before.put_off_since);
        let put_off_since = match record.put_off {
            PutOff::Yes => put_off_before.or(Some(record.at)),
            PutOff::No => None,
            PutOff::Unknown => put_off_before,
        };
        LastSweep { at: record.at, result: record.result, message: record.message, put_off_since }
    }
}

pub fn read(own: &OwnDir) -> io::Result<Option<LastSweep>> {
    super::read(&own.last_sweep())
}
