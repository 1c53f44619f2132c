//! Findings in words: what is the matter, and what to do about it.

use std::path::PathBuf;

use super::console::Console;
use super::reasons;
use super::words::{self, HOW_TO_QUIT, count, number};
use crate::commands::cli::job_flags;
use crate::job::diagnose::{Finding, IN_A_ROW};
use crate::job::health::JobTrouble;
use crate::job::installed::{InstalledJob, Scheduler};
use crate::job::last_sweep::FailedSweep;
use crate::model::evidence::{Evidence, Meaning, Sign};
use crate::plan::unmatched::{Place, UnmatchedName};
use crate::runs::failing::Failing;
use crate::scan::cleanup::expiry::WARNING_DAYS;
use crate::trash::restore::RecordWaits;

const MOST_STRAYS: usize = 5;
const NEW_FORMAT: &str = "Claude's format may have changed; look for a newer routine-sweeper.";

pub struct Wording {
    pub cause: String,
    fix: Option<String>,
}

impl Wording {
    fn fix(self, fix: impl Into<String>) -> Wording {
        Wording { fix: Some(fix.into()), ..self }
    }

    fn did_you_mean(self, nearest: &Option<String>) -> Wording {
        Wording { fix: nearest.as_ref().map(|name| format!("Did you mean \"{name}\"?")), ..self }
    }
}

/// A wording with no fix yet, from the arguments of `format!`.
macro_rules! cause {
    ($($arguments:tt)*) => { Wording { cause: format!($($arguments)*), fix: None } };
}

pub fn sentence(console: &Console, finding: &Finding) -> String {
    match of(console, finding) {
        Wording { cause, fix: Some(fix) } => format!("{cause} {fix}"),
        Wording { cause, fix: None } => cause,
    }
}

pub fn of(console: &Console, finding: &Finding) -> Wording {
    match finding {
        Finding::Unreadable(problem) => {
            cause!("cannot read {}: {}", problem.path.display(), problem.cause)
        }
        Finding::Unwritable(problem) => {
            cause!("No sweep can write in {}: {}.", problem.path.display(), problem.cause)
                .fix("Free some disk space, or give yourself the right to write there.")
        }
        Finding::SweepFailed(failure) => sweep_failed(failure),
        Finding::Job(job, trouble) => job_trouble(console, job, *trouble),
        Finding::JobDetailsLost => cause!(
            "A scheduler has a job for this Claude folder, but its details are lost, so nothing \
             shows whether it works."
        )
        .fix(install_or_remove(&console.command("schedule install --yes"))),
        Finding::CronLineSilent { days } => {
            cause!("The sweep in your crontab has not run for {days} days.")
                .fix("Check that cron is running, and that the line names the program's full path.")
        }
        Finding::PutOff { days, has_waiter, .. } => put_off(console, *days, *has_waiter),
        Finding::KickoffsNotRecognised => cause!(
            "The newest {IN_A_ROW} sessions that look like runs are not recognised, so no such \
             run is swept."
        )
        .fix(NEW_FORMAT),
        Finding::UnknownTag(tag) => cause!(
            "The newest {IN_A_ROW} runs all have a prompt that begins with <{tag}>. It counts as \
             your reply, so no such run is swept."
        )
        .fix(NEW_FORMAT),
        Finding::NearMiss(miss) => near_miss(miss),
        Finding::NoDataDir { runs } => cause!(
            "{} from the desktop app held back: no data dir that was found knows the task, so a \
             pin could not be seen.",
            count(*runs, "run")
        )
        .fix(
            "Name the app's data dir with --desktop-dir, also when you install the job. If the \
             app is gone, set include_unlinked (--include-unlinked).",
        ),

        Finding::Failing(routine) => failing(console, routine),
        Finding::HistoryNotRead(problem) => cause!(
            "Some purged runs are missing here, because of {}: {}.",
            problem.path.display(),
            problem.cause
        ),
        Finding::HistoryNotWritten(error) => {
            cause!("The purged runs are missing from the history: {error}.")
        }
        Finding::UnknownRoutine { name, nearest } => {
            cause!("No routine is named \"{name}\".").did_you_mean(nearest)
        }
        Finding::Unmatched { miss, nearest } => {
            cause!("{} matches no routine.", describe_miss(miss)).did_you_mean(nearest)
        }
        Finding::Misplaced { section, entry } => cause!(
            "The whitelist entry \"{}\" protects nothing, as its section \"{}\" is for other \
             routines.",
            words::name(entry),
            words::name(section)
        )
        .fix("Move it to the top level."),
        Finding::CoworkNotRead => cause!("Of Cowork's runs, only those that were swept are here.")
            .fix("For the others, add --include-cowork."),
        Finding::ClockJumped => cause!(
            "The clock is more than 30 days past the last sweep. In case it is wrong, sweeps \
             purge nothing by it for 20 hours."
        )
        .fix("To free the disk now, use trash --empty."),
        Finding::Strays(paths) => strays(paths),
        Finding::Forced(app) => cause!(
            "The desktop app is running ({}), so with --force the rows of swept runs may come \
             back as \"Session not found on disk\".",
            words::sighting(app)
        )
        .fix("A sweep with the app closed clears those."),
        Finding::Renewed { transcripts, days } => cause!(
            "{} got today's date as the modification time, or Claude Code's own {days}-day \
             cleanup would have deleted {} within {WARNING_DAYS} days.",
            count(*transcripts, "restored transcript"),
            if *transcripts == 1 { "it" } else { "them" },
        ),
        Finding::NotRenewed(error) => {
            cause!("A restored transcript keeps its old modification time: {error}.")
        }
        Finding::HeldBack { runs, evidence } => held_back(*runs, evidence),
        Finding::ForeignDataDir { path, rows } => cause!(
            "The app's records in {} ({}) belong to another Claude folder, so they only protect: \
             none is removed, ghosts included.",
            path.display(),
            count(*rows, "record"),
        )
        .fix("If they are this folder's, name that data dir with --desktop-dir."),
        Finding::DamagedStart { transcripts, example } => {
            let transcripts = count(*transcripts, "transcript");
            cause!("{transcripts} left alone: {}.", reasons::sign(example.sign))
                .fix(format!("See {}", example.file.display()))
        }
        Finding::NeverOverKeep { name, others } => never_over_keep(name, *others),
        Finding::ClientCleanup { conversations, runs, days } => cause!(
            "Claude Code's own {}-day cleanup (cleanupPeriodDays) will delete {} within \
             {WARNING_DAYS} days, for good.",
            number(*days as usize),
            words::counts(&[(*conversations, "conversation"), (*runs, "kept run")]),
        )
        .fix(format!("See {}.", console.command("retention"))),
        Finding::AppWouldRefuse(app) => cause!(
            "The desktop app is running ({}), so a sweep would refuse unless given --wait.",
            words::sighting(app)
        )
        .fix(HOW_TO_QUIT),
        Finding::WouldPurge { runs, bytes } => cause!(
            "A sweep would also purge {} ({}) whose time in the trash is up.",
            count(*runs, "run"),
            words::size(*bytes)
        ),
        Finding::NoSessions => cause!("No sessions here yet, so there is nothing to sweep."),
        Finding::CoworkPile(pile) => {
            let runs = count(pile.runs, "scheduled run");
            cause!("Cowork has {runs} ({}), left alone.", words::size(pile.bytes))
                .fix("To sweep those too, add --include-cowork.")
        }
        Finding::NoClaudeFolder(path) => {
            cause!("Nothing to sweep: no sessions in {} yet.", path.display())
        }
        Finding::AlreadyWaiting => cause!("Another sweep is already waiting for the app to quit."),
        Finding::AskedToStop => cause!(
            "Stopped waiting: the job was removed or installed anew, or its files were deleted."
        ),
        Finding::Upgraded => cause!(
            "Stopped waiting: this program has been upgraded. The job's next start takes over."
        ),
        Finding::AppMustQuit => cause!(
            "The job sweeps only while the desktop app is closed. If the app never quits, nothing \
             is swept; once the job has started, quitting it for a moment is enough."
        ),
        Finding::RowsReturnAtLaunch => {
            cause!("The desktop app is running, so the rows return at its next launch.")
        }
        Finding::RecordsWait { runs, why } => records_wait(*runs, *why),
    }
}

fn sweep_failed(failure: &FailedSweep) -> Wording {
    let of_routines = match &failure.scope.routines[..] {
        [] => String::new(),
        routines => format!(" of {}", routines.join(" and ")),
    };
    cause!("The last sweep{of_routines} failed: {}.", failure.message.trim_end_matches('.'))
        .fix("Once that is mended, the next sweep --yes clears this fault.")
}

fn job_trouble(console: &Console, job: &InstalledJob, trouble: JobTrouble) -> Wording {
    // Any other scheduler is its system's first choice.
    let mut flags = job_flags(job, job.scheduler == Scheduler::Cron);
    for dir in &job.desktop_dirs {
        flags.extend(["--desktop-dir".to_owned(), words::path(dir)]);
    }
    let install = console.command_with("schedule install --yes", &flags);
    match trouble {
        JobTrouble::Lost => cause!(
            "The job was installed with {}, but has been removed or switched off there.",
            job.scheduler
        )
        .fix(install_or_remove(&install)),
        JobTrouble::BinaryGone => {
            cause!("The job's binary is gone.").fix(format!("Run {install} again."))
        }
        JobTrouble::Silent { days } => cause!("There has been no sign of the job for {days} days.")
            .fix(format!("Run {install} again.")),
    }
}

fn install_or_remove(install: &str) -> String {
    format!("Run {install} again, or schedule remove --yes if you no longer want it.")
}

fn put_off(console: &Console, days: i64, has_waiter: bool) -> Wording {
    let fix = if has_waiter {
        format!("A sweep is waiting now, and needs only a moment. {HOW_TO_QUIT}")
    } else {
        let sweep = console.command("sweep --yes");
        format!("No sweep is waiting now. Quit the app, then run {sweep}.")
    };
    cause!("Sweeps have been put off for {days} days, as the desktop app has not quit.").fix(fix)
}

fn near_miss(miss: &UnmatchedName) -> Wording {
    let held_back = match miss.near.len() - 1 {
        0 => "it".to_owned(),
        others => format!("it or of {} like it", count(others, "other routine")),
    };
    cause!(
        "{} matches no routine. Did you mean \"{}\"? Until that is clear, no run of {held_back} \
         is swept.",
        describe_miss(miss),
        miss.near.first().map(|name| words::name(name)).unwrap_or_default(),
    )
    .fix("Correct the name, or remove it.")
}

fn describe_miss(miss: &UnmatchedName) -> String {
    let place = match miss.place {
        Place::Whitelist => "whitelist entry",
        Place::Section => "config's section",
    };
    format!("The {place} \"{}\"", words::name(&miss.text))
}

fn failing(console: &Console, failing: &Failing) -> Wording {
    let routine = words::routine(&failing.routine, failing.source);
    let since = console.minute(failing.since);
    if failing.is_hung {
        cause!("Hung: {routine} has a run with no answer since {since}.")
    } else {
        cause!("Failing: {routine} since {since}, {} in a row.", count(failing.runs, "run"))
    }
}

fn strays(paths: &[PathBuf]) -> Wording {
    let shown: Vec<_> = paths.iter().take(MOST_STRAYS).map(|path| words::path(path)).collect();
    let more = match paths.len() - shown.len() {
        0 => String::new(),
        more => format!(" and {more} more"),
    };
    cause!(
        "The trash holds something that no sweep put there, which is left alone: {}{more}",
        shown.join(", ")
    )
}

fn held_back(runs: usize, evidence: &Evidence) -> Wording {
    let fix = match (evidence.sign, evidence.sign.meaning()) {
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
    };
    cause!("{} held back: {}.", count(runs, "run"), reasons::cause(evidence)).fix(fix)
}

fn never_over_keep(name: &str, others: usize) -> Wording {
    let subject = match others {
        0 => format!("\"{}\" has", words::name(name)),
        _ => format!("\"{}\" and {} have", words::name(name), count(others, "other routine")),
    };
    cause!("{subject} never exceeded --keep, and one-off tasks never do.").fix(
        "To sweep such runs by age, set --finished-tasks-days 30, or --keep 0 --older-than 30 for \
         one routine.",
    )
}

fn records_wait(runs: usize, why: RecordWaits) -> Wording {
    let (why, first) = match why {
        RecordWaits::No | RecordWaits::ForAppToQuit => {
            ("the running app has written its own, without the transcript", "Quit the app")
        }
        RecordWaits::ForUnreadableFile => {
            ("a file that cannot be read is in its place", "Move that away")
        }
        RecordWaits::ForDataDir => ("the app's data dir is missing", "Bring it back"),
    };
    cause!("The record of {} stays in the trash: {why}.", count(runs, "run"))
        .fix(format!("{first}, then restore again."))
}
