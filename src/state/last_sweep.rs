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

pub fn read(own: &OwnDir) -> io::Result<Option<LastSweep>> {
    super::read(&own.last_sweep())
}
