//! Findings in words: what is the matter, and what to do about it.

use super::console::Console;
use super::reasons;
use super::words::{self, HOW_TO_QUIT, count, number};
use crate::diagnose::{Finding, IN_A_ROW};
use crate::evidence::{Meaning, Sign};
use crate::execute::restore::RecordWaits;
use crate::plan::misses::{Miss, Place};
use crate::retention::expiry::WARNING_DAYS;

const MOST_STRAYS: usize = 5;

pub fn sentence(console: &Console, finding: &Finding) -> String {
    match fix(finding) {
        Some(fix) => format!("{} {fix}", cause(console, finding)),
        None => cause(console, finding),
    }
}

pub fn cause(console: &Console, finding: &Finding) -> String {
    match finding {
        Finding::Unreadable(problem) => format!("cannot read {}: {}", problem.path.display(), problem.cause),
        Finding::Unwritable(problem) => format!("No sweep can write in {}: {}.", problem.path.display(), problem.cause),
        Finding::SweepFailed(failure) if failure.scope.routines.is_empty() => format!("The last sweep failed: {}.", failure.message.trim_end_matches('.')),
        Finding::SweepFailed(failure) => format!("The last sweep of {} failed: {}.", failure.scope.routines.join(" and "), failure.message.trim_end_matches('.')),
        Finding::JobLost(scheduler) => format!("The job was installed with {scheduler}, but has been removed or switched off there."),
        Finding::JobBinaryGone => "The job's binary is gone.".into(),
        Finding::JobSilent { days } => format!("There has been no sign of the job for {days} days."),
        Finding::PutOff { days, .. } => format!("Sweeps have been put off for {days} days, as the desktop app has not quit."),
        Finding::KickoffsNotRecognised => format!("The newest {IN_A_ROW} sessions that look like runs are not recognised, so no such run is swept."),
        Finding::UnknownTag(tag) => format!("The newest {IN_A_ROW} runs all have a prompt that begins with <{tag}>. It counts as your reply, so no such run is swept."),
        Finding::Upgraded => "Stopped waiting: this program has been upgraded. The job's next start takes over.".into(),
        Finding::UnknownRoutine { name, .. } => format!("No routine is named \"{name}\"."),
        Finding::NearMiss(miss) => format!(
            "{} matches no routine. Did you mean \"{}\"? Until that is clear, no run of {} is swept.",
            describe_miss(miss),
            miss.near.first().map(|name| words::name(name)).unwrap_or_default(),
            if miss.near.len() == 1 { "it".to_owned() } else { format!("it or of {} like it", count(miss.near.len() - 1, "other routine")) },
        ),
        Finding::Unmatched { miss, .. } => format!("{} matches no routine.", describe_miss(miss)),
        Finding::NoDataDir { runs } => format!(
            "{} from the desktop app held back: no data dir that was found knows the task, so a pin could not be seen.",
            count(*runs, "run")
        ),
Finding::Failing(failing) => {
            let routine = words::routine(&failing.routine, failing.source);
            let since = console.minute(failing.since);
            match failing.is_hung {
                true => format!("Hung: {routine} has a run with no answer since {since}."),
                false => format!("Failing: {routine} since {since}, {} in a row.", count(failing.runs, "run")),
            }
        }
        Finding::HistoryNotRead(problem) => format!("Some purged runs are missing here, because of {}: {}.", problem.path.display(), problem.cause),
        Finding::HistoryNotWritten(error) => format!("The purged runs are missing from the history: {error}."),
        Finding::Misplaced { section, entry } => format!("The whitelist entry \"{}\" protects nothing, as its section \"{}\" is for other routines.", words::name(entry), words::name(section)),
 Finding::CoworkNotRead => "Of Cowork's runs, only those that were swept are here.".into(),
 Finding::ClockJumped => "The clock is more than 30 days past the last sweep. In case it is wrong, sweeps purge nothing for 20 hours.".into(),
        Finding::Strays(paths) => {
            let shown: Vec<_> = paths.iter().take(MOST_STRAYS).map(|path| words::path(path)).collect();
            let more = if paths.len() > MOST_STRAYS { format!(" and {} more", paths.len() - MOST_STRAYS) } else { String::new() };
            format!("The trash holds something that no sweep put there, which is left alone: {}{more}", shown.join(", "))
        }
        Finding::Forced(app) => format!(
            "The desktop app is running ({}), so with --force the rows of swept runs may come back as \"Session not found on disk\".",
            words::sighting(app)
        ),
        Finding::Renewed { transcripts, days } => format!(
            "{} got today's date as the modification time, or Claude Code's own {days}-day cleanup would have deleted {} within {WARNING_DAYS} days.",
            count(*transcripts, "restored transcript"),
            if *transcripts == 1 { "it" } else { "them" },
        ),
        Finding::NotRenewed(error) => format!("A restored transcript keeps its old modification time: {error}."),
        Finding::HeldBack { runs, evidence } => format!("{} held back: {}.", count(*runs, "run"), reasons::cause(evidence)),
        Finding::ForeignDataDir { path, rows } => format!(
            "The app's records in {} ({}) belong to another Claude folder, so they only protect: \
             none is removed, ghosts included.",
            path.display(),
            count(*rows, "record"),
        ),
        Finding::DamagedStart { transcripts, example } => format!("{} left alone: {}.", count(*transcripts, "transcript"), reasons::sign(example.sign)),
        Finding::NeverOverKeep { name, others: 0 } => format!("\"{}\" has never exceeded --keep, and one-off tasks never do.", words::name(name)),
        Finding::NeverOverKeep { name, others } => format!(
            "\"{}\" and {} have never exceeded --keep, and one-off tasks never do.", words::name(name),
            count(*others, "other routine")
        ),
        Finding::ClientCleanup { conversations, runs, days } => format!(
            "Claude Code's own {}-day cleanup (cleanupPeriodDays) will delete {} within \
             {WARNING_DAYS} days, for good.",
            number(*days as usize),
            words::counts(&[(*conversations, "conversation"), (*runs, "kept run")]),
        ),
        Finding::AppWouldRefuse(app) => format!(
            "The desktop app is running ({}), so a sweep would refuse unless given --wait.",
            words::sighting(app)
        ),
        Finding::WouldPurge { runs, bytes } => format!(
            "A sweep would also purge {} ({}) whose time in the trash is up.",
            count(*runs, "run"),
            words::size(*bytes)
        ),
Finding::CoworkPile(pile) => format!("Cowork has {} ({}), left alone.", count(pile.runs, "scheduled run"), words::size(pile.bytes)),
        Finding::NoSessions => "No sessions here yet, so there is nothing to sweep.".into(),
        Finding::NoClaudeFolder(path) => format!("Nothing to sweep: no sessions in {} yet.", path.display()),
        Finding::AlreadyWaiting => "Another sweep is already waiting for the app to quit.".into(),
        Finding::AskedToStop => "Stopped waiting: the job was removed, or installed anew.".into(),
        Finding::AppMustQuit => "The job sweeps only while the desktop app is closed. If the app never \
            quits, nothing is swept; once the job has started, quitting it for a moment is enough."
            .into(),
        Finding::RowsReturnAtLaunch => "The desktop app is running, so the rows return at its next launch.".into(),
        Finding::RecordsWait { runs, why } => {
            format!("The record of {} stays in the trash: {}.", count(*runs, "run"), why_records_wait(*why).0)
        }
    }
}

fn fix(finding: &Finding) -> Option<String> {
    Some(match finding {
        Finding::Unwritable(_) => "Free some disk space, or give yourself the right to write there.".into(),
        Finding::SweepFailed(_) => "Once that is mended, the next sweep --yes clears this fault.".into(),
        Finding::JobLost(_) => "Run routine-sweeper schedule install --yes again, or schedule remove --yes if you no longer want it.".into(),
        Finding::JobBinaryGone | Finding::JobSilent { .. } => "Run routine-sweeper schedule install --yes again.".into(),
        Finding::PutOff { has_waiter: true, .. } => format!("A sweep is waiting now, and needs only a moment. {HOW_TO_QUIT}"),
        Finding::PutOff { .. } => "No sweep is waiting now. Quit the app, then run routine-sweeper sweep --yes.".into(),
        Finding::KickoffsNotRecognised | Finding::UnknownTag(_) => "Claude's format may have changed; look for a newer routine-sweeper.".into(),
        Finding::UnknownRoutine { nearest, .. } | Finding::Unmatched { nearest, .. } => {
            format!("Did you mean \"{}\"?", nearest.as_ref()?)
        }
Finding::NearMiss(_) => "Correct the name, or remove it.".into(),
        Finding::NoDataDir { .. } => "Name the app's data dir with --desktop-dir, also when you install the job. If the app is gone, set include_unlinked (--include-unlinked).".into(),
Finding::CoworkPile(_) => "To sweep those too, add --include-cowork.".into(),
        Finding::Misplaced { .. } => "Move it to the top level.".into(),
Finding::CoworkNotRead => "For the others, add --include-cowork.".into(),
Finding::ClockJumped => "To free the disk now, use trash --empty.".into(),
        Finding::Forced(_) => "A sweep with the app closed clears those.".into(),
        Finding::HeldBack { evidence, .. } => fix_for_doubt(evidence.sign).into(),
        Finding::ForeignDataDir { .. } => {
            "If they are this folder's, name that data dir with --desktop-dir.".into()
        }
        Finding::DamagedStart { example, .. } => format!("See {}", example.file.display()),
        Finding::NeverOverKeep { .. } => {
            "To sweep such runs by age, set --finished-tasks-days 30, or --keep 0 --older-than 30 for one routine.".into() }
Finding::ClientCleanup { .. } => "See routine-sweeper retention.".into(),
        Finding::AppWouldRefuse(_) => HOW_TO_QUIT.into(),
        Finding::RecordsWait { why, .. } => {
            format!("{}, then restore again.", why_records_wait(*why).1)
        }
        Finding::Unreadable(_) | Finding::Failing(_) | Finding::HistoryNotRead(_) | Finding::HistoryNotWritten(_) | Finding::Strays(_) | Finding::Renewed { .. } | Finding::NotRenewed(_)
        | Finding::WouldPurge { .. }
        | Finding::NoSessions
        | Finding::NoClaudeFolder(_)
        | Finding::AlreadyWaiting
        | Finding::AskedToStop | Finding::Upgraded
        | Finding::AppMustQuit
        | Finding::RowsReturnAtLaunch => return None,
    })
}

fn describe_miss(miss: &Miss) -> String {
    let place = match miss.place {
        Place::Whitelist => "whitelist entry",
        Place::Section => "config's section",
    };
    format!("The {place} \"{}\"", words::name(&miss.text))
}

fn fix_for_doubt(sign: Sign) -> &'static str {
    match (sign, sign.meaning()) {
        (Sign::UnreadableFile, _) => "Mend that file, or move it away if it is a leftover.",
        (Sign::ProjectsUnlisted, _) => "Make that folder readable, or remove the link.",
        (Sign::TranscriptsElsewhere, _) => "Use the --claude-dir that the app uses.",
        (Sign::HalfMoved, _) => "The next sweep --yes or restore puts that right.",
        (Sign::SyncCopy, _) => {
            "explain names the copy; compare it with the original, and move it away."
        }
        (_, Meaning::Unlinked) => "To sweep such runs anyway, add --include-unlinked.",
        (_, Meaning::Damaged) => "To sweep such runs anyway, add --include-unreadable.",
        _ => "Check such runs with explain, and delete them in the app.",
    }
}

/// The cause, and the fix.
fn why_records_wait(why: RecordWaits) -> (&'static str, &'static str) {
    match why {
        RecordWaits::No | RecordWaits::ForAppToQuit => {
            ("the running app has written its own, without the transcript", "Quit the app")
        }
        RecordWaits::ForUnreadableFile => {
            ("a file that cannot be read is in its place", "Move that away")
        }
        RecordWaits::ForDataDir => ("the app's data dir is missing", "Bring it back"),
    }
}
