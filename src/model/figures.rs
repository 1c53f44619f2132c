//! When a run ran, how it ended and what it used.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::usage::Usage;

/// The times, outcome and usage of one run.
#[derive(Clone, Debug)]
pub struct Figures {
    /// When the routine's own work ended, before any reply.
    pub ran_at: Timestamp,
    pub began: Timestamp,
    pub outcome: Outcome,
    /// The kind of failure as a keyword, such as `rate_limit`.
    pub error: Option<Box<str>>,
    /// Its tokens and cost, if they were read.
    pub usage: Option<Box<Usage>>,
}

/// How a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    Finished,
    Failed,
    CutOff,
}

impl Figures {
    /// The figures of a run of which only a time is known.
    pub fn at(time: Timestamp) -> Figures {
        Figures { ran_at: time, began: time, outcome: Outcome::Finished, error: None, usage: None }
    }

    /// How long the routine's own work took.
    pub fn seconds(&self) -> u64 {
        self.ran_at.duration_since(self.began).as_secs().max(0).unsigned_abs()
    }
}
