//! What the job has sent a notification about, and when.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::sys::own_dir::{self, OwnDir};

#[derive(Clone, Default, PartialEq, Deserialize, Serialize)]
pub struct Notified {
    /// By the subject of the finding.
    pub sent: BTreeMap<String, Timestamp>,
}

/// If it cannot be read, the worst that follows is a notification too many.
pub fn read(own: &OwnDir) -> Notified {
    own_dir::read(&own.notified()).ok().flatten().unwrap_or_default()
}
