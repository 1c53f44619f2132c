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
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub clock_doubted_at: Option<Timestamp>,
    /// The strays in the trash that a sweep has named already.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub strays: Vec<String>,
}

/// What one attempt to sweep has to record.
pub struct SweepRecord {
    pub at: Timestamp,
    pub result: SweepResult,
    pub message: String,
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

impl LastSweep {
    pub fn after(before: Option<LastSweep>, record: SweepRecord) -> LastSweep {
        let put_off_before = before.and_then(|before| before.put_off_since);
        let put_off_since = match record.put_off {
            PutOff::Yes => put_off_before.or(Some(record.at)),
            PutOff::No => None,
            PutOff::Unknown => put_off_before,
        };
        LastSweep {
            at: record.at,
            result: record.result,
            message: record.message,
            put_off_since,
            clock_doubted_at: record.clock_doubted_at,
            strays: record.strays,
        }
    }
}

pub fn read(own: &OwnDir) -> io::Result<Option<LastSweep>> {
    super::read(&own.last_sweep())
}
