//! The reasons to keep a run. A run that has none is swept. Those that follow from counting runs
//! are given in `counts.rs`.

use jiff::ZonedDateTime;
use jiff::civil::Date;

use super::policy::Policy;
use crate::model::evidence::{Evidence, Meaning};
use crate::model::run::Run;
use crate::sys::clock::SECONDS_A_DAY;

/// Why a run is kept.
#[derive(Clone, Debug)]
pub enum Reason {
    Newest {
        keep: usize,
    },
    Live(Evidence),
    Recent {
        minutes: f64,
    },
    Engaged(Evidence),
    Whitelist {
        pattern: String,
    },
    Young {
        days: f64,
    },
    Pinned(Evidence),
    Unverified(Evidence),
    /// A whitelist entry or a section was probably meant for its routine.
    NearMiss {
        text: String,
    },
    Unreadable(Evidence),
    Restored,
    Outputs,
    Daily {
        day: Date,
    },
    Failed {
        keep: usize,
    },
    Weekly {
        day: Date,
    },
    Monthly {
        day: Date,
    },
    /// It is the latest run that finished, and failures have pushed it out of the newest.
    LastGood,
}

/// The kinds of reason. Of those that keep a run, the first in this order names its bucket.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Bucket {
    Newest,
    Live,
    Recent,
    Engaged,
    Whitelist,
    Young,
    Pinned,
    Unverified,
    Unreadable,
    Restored,
    Outputs,
    Daily,
    Failed,
    Weekly,
    Monthly,
    LastGood,
}

impl Reason {
    /// Whether it follows from counting runs, as against anything about the run itself.
    pub fn is_a_count(&self) -> bool {
        matches!(
            self.bucket(),
            Bucket::Newest
                | Bucket::Daily
                | Bucket::Failed
                | Bucket::Weekly
                | Bucket::Monthly
                | Bucket::LastGood
        )
    }
    pub fn bucket(&self) -> Bucket {
        match self {
            Reason::Newest { .. } => Bucket::Newest,
            Reason::Live(_) => Bucket::Live,
            Reason::Recent { .. } => Bucket::Recent,
            Reason::Engaged(_) => Bucket::Engaged,
            Reason::Whitelist { .. } => Bucket::Whitelist,
            Reason::Young { .. } => Bucket::Young,
            Reason::Pinned(_) => Bucket::Pinned,
            Reason::Unverified(_) | Reason::NearMiss { .. } => Bucket::Unverified,
            Reason::Unreadable(_) => Bucket::Unreadable,
            Reason::Restored => Bucket::Restored,
            Reason::Outputs => Bucket::Outputs,
            Reason::Daily { .. } => Bucket::Daily,
            Reason::Failed { .. } => Bucket::Failed,
            Reason::Weekly { .. } => Bucket::Weekly,
            Reason::Monthly { .. } => Bucket::Monthly,
            Reason::LastGood => Bucket::LastGood,
        }
    }
}

/// One reason for each meaning that the run's evidence has and that the policy does not lift.
pub fn by_evidence(run: &Run, policy: &Policy) -> Vec<Reason> {
    let mut all: Vec<_> = run.evidence.iter().collect();
    all.sort_by_key(|evidence| evidence.sign.meaning());
    all.dedup_by_key(|evidence| evidence.sign.meaning());
    all.into_iter().filter_map(|evidence| protection(evidence, policy)).collect()
}

/// The reason that a piece of evidence gives to keep its run, unless the policy lifts it. The match
/// has no catch-all, so a new meaning does not compile until it is decided here.
fn protection(evidence: &Evidence, policy: &Policy) -> Option<Reason> {
    let evidence = evidence.clone();
    match evidence.sign.meaning() {
        Meaning::Background => None,
        Meaning::Live => Some(Reason::Live(evidence)),
        Meaning::Pinned => Some(Reason::Pinned(evidence)),
        // A run has a sign of an ordinary session only if its record and transcript disagree.
        Meaning::Unverified | Meaning::Ordinary => Some(Reason::Unverified(evidence)),
        Meaning::Unknown => Some(Reason::Unreadable(evidence)),
        Meaning::Engaged => (!policy.include_engaged).then_some(Reason::Engaged(evidence)),
        Meaning::Unlinked => (!policy.include_unlinked).then_some(Reason::Unverified(evidence)),
        Meaning::Damaged => (!policy.include_unreadable).then_some(Reason::Unreadable(evidence)),
        Meaning::Deliverable => (!policy.include_outputs).then_some(Reason::Outputs),
        Meaning::Restored => (!policy.include_restored).then_some(Reason::Restored),
    }
}

/// The reasons that a run's age gives. A time in the future gives a negative age, and so counts as
/// recent.
pub fn by_age(run: &Run, policy: &Policy, now: &ZonedDateTime) -> Vec<Reason> {
    let seconds_since = |time| now.timestamp().duration_since(time).as_secs_f64();
    let mut reasons = Vec::new();
    let minutes = policy.live_window_minutes;
    if seconds_since(run.active) < minutes * 60.0 {
        reasons.push(Reason::Recent { minutes });
    }
    let days = policy.older_than_days;
    if days > 0.0 && seconds_since(run.modified) < days * SECONDS_A_DAY {
        reasons.push(Reason::Young { days });
    }
    reasons
}
