//! How the latest `sweep --yes` went, and what earlier ones have left unresolved.
//!
//! At most one failure and one put-off stand at a time, each with the scope of the sweeps that met
//! it. Only a sweep of at least those routines clears it, so a narrow sweep never clears a wider
//! one's fault.

use std::collections::BTreeSet;

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::sys::files::Problem;
use crate::sys::lock::Lock;
use crate::sys::own_dir::{self, OwnDir};
use crate::trash::clock_guard::ClockGuard;

/// How an attempt to sweep ended.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum SweepResult {
    Swept,
    /// Nothing was due.
    Idle,
    /// The app was running, and the sweep gave up.
    Refused,
    /// The app was running, and the sweep waits for it to quit.
    Waiting,
    /// Another command held the lock. Only releases up to 0.3.0 recorded that.
    Locked,
    Failed,
}

/// The content of `last-sweep.json`.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct LastSweep {
    pub at: Timestamp,
    pub result: SweepResult,
    pub message: String,
    /// When the app first kept a sweep from finishing, if none has finished since.
    pub put_off_since: Option<Timestamp>,
    /// The scope of the sweeps that were put off.
    #[serde(default, with = "as_list")]
    put_off: Option<Scope>,
    #[serde(default, with = "as_list", rename = "failures")]
    pub failure: Option<FailedSweep>,
    /// When the job last made an attempt, as against someone by hand.
    pub job_seen_at: Option<Timestamp>,
    /// The strays in the trash that a sweep has named already.
    #[serde(default)]
    pub strays: Vec<String>,
}

/// A failure that no later sweep has cleared.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct FailedSweep {
    pub at: Timestamp,
    #[serde(flatten)]
    pub scope: Scope,
    /// What kind of thing went wrong: a fault's subject, or one of the constants below.
    pub subject: String,
    pub message: String,
}

/// The subject of a failure to move a run into the trash.
pub const MOVING: &str = "moving";
/// The subject of a failure to put a run back, or to purge one.
pub const TIDYING: &str = "tidying";
/// The subject of an error that cut a sweep short.
pub const ERROR: &str = "error";

/// What a sweep's flags asked for.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct Scope {
    /// The names given with `--routine`. With none, the sweep was of all routines.
    pub routines: BTreeSet<String>,
    pub policy_flags: Vec<String>,
}

/// What one attempt to sweep has to record.
#[derive(Clone)]
pub struct SweepRecord {
    pub at: Timestamp,
    /// How far it got with the due runs. It is `Failed` only if an error cut the attempt short.
    pub ending: SweepResult,
    /// What kind of thing went wrong, if anything did.
    pub failure_subject: Option<String>,
    pub message: String,
    pub scope: Scope,
    pub is_job: bool,
    /// The strays in the trash, if the attempt got as far as looking.
    pub strays: Option<Vec<String>>,
}

impl SweepRecord {
    pub fn failure(&self) -> Option<FailedSweep> {
        let subject = self.failure_subject.clone()?;
        Some(FailedSweep {
            at: self.at,
            scope: self.scope.clone(),
            subject,
            message: self.message.clone(),
        })
    }
    /// Whether this attempt was of all the routines in that scope.
    fn covers(&self, other: &Scope) -> bool {
        let own = &self.scope.routines;
        own.is_empty() || (!other.routines.is_empty() && own.is_superset(&other.routines))
    }

    /// Whether this attempt shows that the runs which a sweep of that scope left are no longer
    /// stuck.
    fn got_through(&self, other: &Scope) -> bool {
        let flags = &self.scope.policy_flags;
        self.covers(other)
            && match self.ending {
                SweepResult::Swept => true,
                // With other flags, such as `--keep 999`, nothing may be due while those runs are
                // still there.
                SweepResult::Idle => flags.is_empty() || *flags == other.policy_flags,
                _ => false,
            }
    }

    /// Whether this attempt has repeated the step at which that sweep failed.
    fn has_retried(&self, failure: &FailedSweep) -> bool {
        if failure.subject == MOVING {
            self.got_through(&failure.scope)
        } else {
            self.covers(&failure.scope)
        }
    }
}

/// Something of which two can be joined into one, which is cleared only when both would be.
trait Join {
    fn join(self, later: Self) -> Self;
}

impl Join for Scope {
    fn join(self, later: Scope) -> Scope {
        let is_of_all = self.routines.is_empty() || later.routines.is_empty();
        let routines = if is_of_all { BTreeSet::new() } else { &self.routines | &later.routines };
        Scope { routines, ..later }
    }
}

impl Join for FailedSweep {
    fn join(self, later: FailedSweep) -> FailedSweep {
        let scope = self.scope.clone().join(later.scope.clone());
        // A failure to move takes more to clear than any other.
        if self.subject == MOVING && later.subject != MOVING {
            FailedSweep { scope, ..self }
        } else {
            FailedSweep { scope, ..later }
        }
    }
}

impl LastSweep {
    /// The state that follows from an attempt.
    fn after(before: Option<LastSweep>, record: SweepRecord) -> LastSweep {
        let before = before.as_ref();
        let old_failure = before
            .and_then(|before| before.failure.clone())
            .filter(|failure| !record.has_retried(failure));
        let old_put_off = before
            .and_then(|before| before.put_off.clone())
            .filter(|scope| !record.got_through(scope));

        let new_failure = record.failure();
        let is_put_off = matches!(record.ending, SweepResult::Refused | SweepResult::Waiting);
        let put_off =
            old_put_off.into_iter().chain(is_put_off.then_some(record.scope)).reduce(Join::join);
        let old_since =
            before.and_then(|before| before.put_off_since).filter(|&since| since <= record.at);

        LastSweep {
            at: record.at,
            result: if new_failure.is_some() { SweepResult::Failed } else { record.ending },
            message: record.message,
            put_off_since: put_off.is_some().then(|| old_since.unwrap_or(record.at)),
            put_off,
            failure: old_failure.into_iter().chain(new_failure).reduce(Join::join),
            job_seen_at: record
                .is_job
                .then_some(record.at)
                .or(before.and_then(|before| before.job_seen_at)),
            strays: record
                .strays
                .or(before.map(|before| before.strays.clone()))
                .unwrap_or_default(),
        }
    }

    /// Fills in what 0.2.0 did not record. It knew only the latest sweep, whoever had started it.
    fn migrate_from_0_2_0(&mut self) {
        self.failure = (self.result == SweepResult::Failed).then(|| FailedSweep {
            at: self.at,
            scope: Scope::default(),
            subject: ERROR.to_owned(),
            message: self.message.clone(),
        });
        self.job_seen_at = Some(self.at);
        self.put_off = self.put_off_since.map(|_| Scope::default());
    }
}

/// Reads `last-sweep.json`. Returns `None` if there is none.
pub fn read(own: &OwnDir) -> Result<Option<LastSweep>, Problem> {
    let path = own.last_sweep();
    let Some(stored) = own_dir::read::<serde_json::Value>(&path)? else { return Ok(None) };
    let mut last = LastSweep::deserialize(&stored).map_err(|error| Problem::new(&path, error))?;
    if stored.get("failures").is_none() {
        last.migrate_from_0_2_0();
    }
    Ok(Some(last))
}

/// Records an attempt to sweep.
pub fn record(lock: &Lock, own: &OwnDir, record: SweepRecord) -> Result<()> {
    let before = read(own).ok().flatten();
    write(lock, own, &LastSweep::after(before, record))
}

/// Forgets that sweeps are being put off. With the job removed, no sweep would ever clear that.
pub fn clear_put_off(lock: &Lock, own: &OwnDir) -> Result<()> {
    let Some(last) = read(own)? else { return Ok(()) };
    write(lock, own, &LastSweep { put_off: None, put_off_since: None, ..last })
}

fn write(lock: &Lock, own: &OwnDir, last: &LastSweep) -> Result<()> {
    ClockGuard::migrate(lock, own)?;
    own_dir::write(&own.last_sweep(), last)
}

/// The file has lists of failures and put-offs. We write at most one of each, and join those of
/// 0.3.0, which could write several.
mod as_list {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use super::Join;

    pub fn serialize<S: Serializer>(
        one: &Option<impl Serialize>,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(one)
    }

    pub(super) fn deserialize<'de, D: Deserializer<'de>, T: Deserialize<'de> + Join>(
        deserializer: D,
    ) -> Result<Option<T>, D::Error> {
        Ok(Vec::deserialize(deserializer)?.into_iter().reduce(Join::join))
    }
}
