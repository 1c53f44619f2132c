//! When a run ran, how it ended and what it used.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::usage::Usage;

/// The times, outcome and usage of one run. The manifest stores it as it is, so it holds no words
/// of a prompt or an answer, and may only gain optional fields.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Figures {
    /// When the routine's own work ended, before any reply.
    pub ran_at: Timestamp,
    pub began: Timestamp,
    /// How the routine's own work ended.
    pub outcome: Outcome,
    /// The kind of failure as a keyword, such as `rate_limit`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Box<str>>,
    /// Whether a person stopped the routine's own work.
    #[serde(rename = "interrupted", default, skip_serializing_if = "std::ops::Not::not")]
    pub is_interrupted: bool,
    /// The `uuid` of its kickoff, which a fork shares with its parent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kickoff: Option<Box<str>>,
    /// For a fork: the id of the run that was the firing. `usage` is then only what it added.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fork_of: Option<Box<str>>,
    /// The byte offset in its only transcript from which its summary can be read, or else 0.
    #[serde(default)]
    pub report_offset: u64,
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
        Figures {
            ran_at: time,
            began: time,
            outcome: Outcome::Finished,
            error: None,
            is_interrupted: false,
            kickoff: None,
            fork_of: None,
            report_offset: 0,
            usage: None,
        }
    }

    /// How long the routine's own work took.
    pub fn seconds(&self) -> u64 {
        self.ran_at.duration_since(self.began).as_secs().max(0).unsigned_abs()
    }
}
