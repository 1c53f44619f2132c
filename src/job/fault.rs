//! The ways in which unattended sweeping can fail to work.

use super::installed::{InstalledJob, Scheduler};
use super::last_sweep::FailedSweep;
use crate::model::evidence::{Evidence, Sign};
use crate::model::run::Source;
use crate::plan::unmatched::UnmatchedName;
use crate::sys::files::Problem;

/// A fault makes `status --check` exit 1, and the job send a notification.
///
/// To add one, start here. The compiler then asks for its subject and its fix below, and for its
/// words in `ui/faults.rs`.
#[derive(Clone, Debug)]
pub enum Fault {
    /// These files cannot be read. That also fails a command that only reads.
    Unreadable(Vec<Problem>),
    /// No sweep can write to this file or folder.
    Unwritable(Problem),
    /// A sweep has recorded a failure that no later one has cleared.
    SweepFailed(FailedSweep),
    /// The scheduler no longer has the job, or has switched it off.
    JobLost(InstalledJob),
    JobBinaryGone,
    /// The scheduler has the job, and has failed to start it.
    JobCannotStart(Scheduler),
    /// The scheduler refuses to say whether it has the job.
    JobUnconfirmed {
        scheduler: Scheduler,
        cause: String,
    },
    /// The job has not run for so many days.
    JobSilent {
        scheduler: Scheduler,
        days: i64,
    },
    /// A scheduler has a job for this Claude folder, and `job.json` is missing.
    JobDetailsLost,
    /// The user's own cron line has not run for so many days.
    CronLineSilent {
        days: i64,
    },
    /// The app has kept every sweep from finishing for so many days.
    PutOff {
        days: i64,
        runs: usize,
        has_waiter: bool,
        notifies_on_mac: bool,
    },
    /// The newest sessions that look like runs are not recognised as runs.
    KickoffsNotRecognised,
    /// The newest runs all have a prompt that begins with this tag, which counts as a reply.
    UnknownTag(String),
    /// A whitelist entry or a section matches no routine, and holds back those that it is near.
    NearMiss(UnmatchedName),
    /// So many runs from the app are held back, because no data dir knows their task.
    NoDataDir {
        runs: usize,
    },
    /// All the newest runs of a routine are held back by this evidence or the like, so its pile
    /// only grows.
    PileStuck {
        routine: String,
        source: Source,
        evidence: Evidence,
    },
}

/// What a person can do about a fault.
#[derive(Clone, Copy, Debug)]
pub enum Fix<'a> {
    MendFile,
    GrantAccess,
    MakeWritable,
    SweepAgain,
    Install,
    CheckScheduler,
    /// Install the job again, or else remove what is left.
    InstallOrRemove(Option<&'a InstalledJob>),
    CheckCron,
    QuitApp,
    QuitAppAndSweep,
    Upgrade,
    CorrectName,
    NameDataDir,
    /// Deal with what this sign shows.
    LiftDoubt(Sign),
}

impl Fault {
    /// A name that stays the same while the fault lasts. It is stored, so that a fault is neither
    /// notified nor shown twice.
    pub fn subject(&self) -> String {
        match self {
            Fault::Unreadable(_) => "unreadable".into(),
            Fault::Unwritable(_) => "unwritable".into(),
            Fault::SweepFailed(failure) => failure.subject.clone(),
            Fault::JobLost(_)
            | Fault::JobBinaryGone
            | Fault::JobCannotStart(_)
            | Fault::JobUnconfirmed { .. }
            | Fault::JobSilent { .. }
            | Fault::JobDetailsLost
            | Fault::CronLineSilent { .. } => "job".into(),
            Fault::PutOff { .. } => "put-off".into(),
            Fault::KickoffsNotRecognised | Fault::UnknownTag(_) => "format".into(),
            Fault::NearMiss(name) => format!("near-miss {}", name.text),
            Fault::NoDataDir { .. } => "no-data-dir".into(),
            Fault::PileStuck { routine, source, .. } => format!("pile-stuck {source:?} {routine}"),
        }
    }

    pub fn fix(&self) -> Fix<'_> {
        match self {
            Fault::Unreadable(problems) if problems[0].is_denial() => Fix::GrantAccess,
            Fault::Unreadable(_) => Fix::MendFile,
            Fault::Unwritable(_) => Fix::MakeWritable,
            Fault::SweepFailed(_) => Fix::SweepAgain,
            Fault::JobLost(job) => Fix::InstallOrRemove(Some(job)),
            Fault::JobBinaryGone | Fault::JobCannotStart(_) | Fault::JobSilent { .. } => {
                Fix::Install
            }
            Fault::JobUnconfirmed { .. } => Fix::CheckScheduler,
            Fault::JobDetailsLost => Fix::InstallOrRemove(None),
            Fault::CronLineSilent { .. } => Fix::CheckCron,
            Fault::PutOff { has_waiter: true, .. } => Fix::QuitApp,
            Fault::PutOff { has_waiter: false, .. } => Fix::QuitAppAndSweep,
            Fault::KickoffsNotRecognised | Fault::UnknownTag(_) => Fix::Upgrade,
            Fault::NearMiss(_) => Fix::CorrectName,
            Fault::NoDataDir { .. } => Fix::NameDataDir,
            Fault::PileStuck { evidence, .. } => Fix::LiftDoubt(evidence.sign),
        }
    }
}
