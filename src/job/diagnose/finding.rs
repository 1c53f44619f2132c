//! Everything that a command can have to point out. `report::findings` gives each its cause and
//! its fix in words.

use std::path::PathBuf;

use crate::job::health::JobTrouble;
use crate::job::installed::InstalledJob;
use crate::job::last_sweep::FailedSweep;
use crate::model::evidence::{Evidence, Problem};
use crate::plan::unmatched::UnmatchedName;
use crate::runs::failing::Failing;
use crate::scan::app::Sighting;
use crate::scan::cowork::pile::Pile;
use crate::trash::restore::RecordWaits;

/// Begins the subject of a failing routine.
pub const FAILING: &str = "failing";

#[derive(Clone, Debug)]
pub enum Finding {
    Unreadable(Problem),

    Unwritable(Problem),
    SweepFailed(FailedSweep),
    Job(InstalledJob, JobTrouble),
    JobDetailsLost,
    CronLineSilent {
        days: i64,
    },
    PutOff {
        days: i64,
        runs: usize,
        has_waiter: bool,
    },
    KickoffsNotRecognised,
    UnknownTag(String),
    /// A whitelist entry or a section matches no routine, and holds back those that it is near.
    NearMiss(UnmatchedName),
    NoDataDir {
        runs: usize,
    },

    Failing(Failing),
    HistoryNotRead(Problem),
    HistoryNotWritten(String),
    UnknownRoutine {
        name: String,
        nearest: Option<String>,
    },
    Unmatched {
        miss: UnmatchedName,
        nearest: Option<String>,
    },
    Misplaced {
        section: String,
        entry: String,
    },
    CoworkNotRead,
    ClockJumped,
    Strays(Vec<PathBuf>),
    Forced(Sighting),
    Renewed {
        transcripts: usize,
        days: u32,
    },
    NotRenewed(String),
    HeldBack {
        runs: usize,
        evidence: Evidence,
    },
    ForeignDataDir {
        path: PathBuf,
        rows: usize,
    },
    DamagedStart {
        transcripts: usize,
        example: Evidence,
    },
    NeverOverKeep {
        name: String,
        others: usize,
    },
    ClientCleanup {
        conversations: usize,
        runs: usize,
        days: u32,
    },
    AppWouldRefuse(Sighting),
    WouldPurge {
        runs: usize,
        bytes: u64,
    },
    NoSessions,
    CoworkPile(Pile),
    NoClaudeFolder(PathBuf),
    AlreadyWaiting,
    AskedToStop,
    Upgraded,
    AppMustQuit,
    RowsReturnAtLaunch,
    RecordsWait {
        runs: usize,
        why: RecordWaits,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Weight {
    /// A file cannot be read. That is a fault too, and also fails a command that only reads.
    Problem,
    /// Unattended sweeping does not work as it should.
    Fault,
    Note,
}

impl Finding {
    pub fn weight(&self) -> Weight {
        use Finding::*;
        match self {
            Unreadable(_) => Weight::Problem,
            Unwritable(_)
            | SweepFailed(_)
            | Job(..)
            | JobDetailsLost
            | CronLineSilent { .. }
            | KickoffsNotRecognised
            | UnknownTag(_)
            | PutOff { .. }
            | NearMiss(_)
            | NoDataDir { .. } => Weight::Fault,
            UnknownRoutine { .. }
            | Unmatched { .. }
            | Failing(_)
            | HistoryNotRead(_)
            | HistoryNotWritten(_)
            | Misplaced { .. }
            | CoworkNotRead
            | ClockJumped
            | Strays(_)
            | Forced(_)
            | Renewed { .. }
            | NotRenewed(_)
            | HeldBack { .. }
            | ForeignDataDir { .. }
            | DamagedStart { .. }
            | NeverOverKeep { .. }
            | ClientCleanup { .. }
            | AppWouldRefuse(_)
            | WouldPurge { .. }
            | NoSessions
            | CoworkPile(_)
            | NoClaudeFolder(_)
            | AlreadyWaiting
            | AskedToStop
            | Upgraded
            | AppMustQuit
            | RowsReturnAtLaunch
            | RecordsWait { .. } => Weight::Note,
        }
    }

    pub fn is_fault(&self) -> bool {
        self.weight() != Weight::Note
    }

    /// For a fault or a failing routine: a stored name, which stays the same while that lasts.
    pub fn subject(&self) -> Option<String> {
        Some(match self {
            Finding::Unreadable(_) => "unreadable".into(),
            Finding::Unwritable(_) => "unwritable".into(),
            Finding::SweepFailed(failure) => failure.subject.clone(),
            Finding::Job(..) | Finding::JobDetailsLost | Finding::CronLineSilent { .. } => {
                "job".into()
            }
            Finding::PutOff { .. } => "put-off".into(),
            Finding::KickoffsNotRecognised | Finding::UnknownTag(_) => "format".into(),
            Finding::NearMiss(miss) => format!("near-miss {}", miss.text),
            Finding::NoDataDir { .. } => "no-data-dir".into(),
            Finding::Failing(failing) => {
                format!("{FAILING} {:?} {}", failing.source, failing.routine)
            }
            _ => return None,
        })
    }

    pub fn of_problems(problems: &[Problem]) -> Vec<Finding> {
        problems.iter().cloned().map(Finding::Unreadable).collect()
    }
}
