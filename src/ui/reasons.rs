//! Verdicts and evidence in words.

use super::words::{self, amount, count};
use crate::model::evidence::{Evidence, Sign};
use crate::plan::{Bucket, Reason};

pub fn bucket(bucket: Bucket) -> &'static str {
    match bucket {
        Bucket::Newest => "keep-newest",
        Bucket::Live => "keep-live",
        Bucket::Recent => "keep-recent",
        Bucket::Engaged => "keep-engaged",
        Bucket::Whitelist => "keep-whitelist",
        Bucket::Young => "keep-young",
        Bucket::Pinned => "keep-pinned",
        Bucket::Unverified => "keep-unverified",
        Bucket::Unreadable => "keep-unreadable",
        Bucket::Restored => "keep-restored",
        Bucket::Outputs => "keep-outputs",
        Bucket::Daily => "keep-daily",
        Bucket::Failed => "keep-failed",
        Bucket::Weekly => "keep-weekly",
        Bucket::Monthly => "keep-monthly",
        Bucket::LastGood => "keep-last-good",
    }
}

/// For a terminal. It reads after a number: "3 you took part in".
pub fn plainly(bucket: Bucket) -> &'static str {
    match bucket {
        Bucket::Newest => "newest",
        Bucket::Live => "still open",
        Bucket::Recent => "just active",
        Bucket::Engaged => "you took part in",
        Bucket::Whitelist => "whitelisted",
        Bucket::Young => "too young",
        Bucket::Pinned => "pinned",
        Bucket::Unverified => "in doubt",
        Bucket::Unreadable => "unreadable",
        Bucket::Restored => "restored",
        Bucket::Outputs => "with outputs",
        Bucket::Daily => "daily",
        Bucket::Failed => "failed",
        Bucket::Weekly => "weekly",
        Bucket::Monthly => "monthly",
        Bucket::LastGood => "last to finish",
    }
}

pub fn reason(reason: &Reason) -> String {
    match reason {
        Reason::Newest { keep } => format!("among its routine's {}", newest(*keep, "run")),
        Reason::Recent { minutes } => format!("active within {}", amount(*minutes, "minute")),
        Reason::Whitelist { pattern } => format!("matches the whitelist entry \"{pattern}\""),
        Reason::NearMiss { text } => {
            format!("\"{text}\" matches no routine, and may have been meant for this one")
        }
        Reason::Young { days } => format!("younger than {}", words::days(*days)),
        Reason::Restored => sign(Sign::Restored).to_owned(),
        Reason::Outputs => sign(Sign::Output).to_owned(),
        Reason::Daily { day } => format!("the run that is kept for {day}"),
        Reason::Weekly { day } => format!("the run that is kept for the week of {day}"),
        Reason::Monthly { day } => format!("the run that is kept for {}", day.strftime("%B %Y")),
        Reason::LastGood => "its routine's latest run that finished".to_owned(),
        Reason::Failed { keep } => format!("among its routine's {}", newest(*keep, "failure")),
        Reason::Live(evidence)
        | Reason::Engaged(evidence)
        | Reason::Pinned(evidence)
        | Reason::Unverified(evidence)
        | Reason::Unreadable(evidence) => cause(evidence),
    }
}

/// Names the file where it is not the run's own.
pub fn cause(evidence: &Evidence) -> String {
    match (evidence.sign, evidence.shared_file()) {
        (Sign::UnreadableFile, Some(file)) => format!("{} cannot be read", file.display()),
        (other, Some(file)) => format!("{} ({})", sign(other), file.display()),
        (other, None) => sign(other).to_owned(),
    }
}

pub fn sign(sign: Sign) -> &'static str {
    match sign {
        Sign::Kickoff => "the routine's kickoff",
        Sign::TaskRecord => "the app's record names a scheduled task",
        Sign::ApiError => "the last answer is an API error",
        Sign::NoClosingAnswer => "no closing answer follows",
        Sign::KickoffNeverArrived => "the kickoff never reached the model",
        Sign::UnansweredPrompt => "nobody answered a permission prompt",
        Sign::SyncCopy => "a sync tool has left a copy of one of its files, which may hold a reply",
        Sign::NoDataDir => {
            "it began in the desktop app, and no data dir that was found knows its task, so its \
             pins cannot be seen"
        }
        Sign::GhostWithTurns => "it had several turns, and no transcript is left to show who spoke",
        Sign::Output => "it has a file in outputs/",
        Sign::SharedFolder => "its folder has a short name that another record could own too",
        Sign::OwnPrompt => "a person's prompt, with no kickoff before it",
        Sign::MarkerInOwnPrompt => "the first prompt holds a kickoff's marker, but is a person's",
        Sign::PlainRecord => "the app's record names no scheduled task",
        Sign::Process => "a running process has it open",
        Sign::Reply => "a person replied",
        Sign::QueuedReply => "a person's prompt was queued",
        Sign::UnsentReply => "a person's message to it is waiting to be sent",
        Sign::Answer => "a person answered a tool",
        Sign::Refusal => "a person refused a tool",
        Sign::EditedChange => "a person edited a proposed change",
        Sign::Action => "a person interrupted it or ran a command",
        Sign::Upload => "a person uploaded a file",
        Sign::Renamed => "a person renamed it in the app",
        Sign::Coloured => "it has a colour in the app",
        Sign::ArchiveExempt => "it is exempt from the app's auto-archive",
        Sign::Continued => "the app marks it as continued",
        Sign::Steered => "it was steered from another device",
        Sign::Fork => "it was forked from another session",
        Sign::ForkParent => "another session was forked from it",
        Sign::Pinned => "it is starred or pinned in the app",
        Sign::Grouped => "it is filed in a group in the app's sidebar",
        Sign::NotifyTarget => "a task sends its notifications to it",
        Sign::DirtyWorktree => "the app has marked its worktree as having changes",
        Sign::NoKickoff => "the app calls it a run, but no transcript here has a kickoff",
        Sign::MissingTranscript => "a transcript that the app lists is missing",
        Sign::Remote => "it ran on another machine",
        Sign::TwoRoutines => "the transcripts name different routines",
        Sign::Undated => "the app's record has no date",
        Sign::ProjectsUnlisted => "its missing transcript may be in a folder that cannot be listed",
        Sign::TranscriptsElsewhere => "its missing transcript may be in another Claude folder",
        Sign::HalfMoved => "an interrupted sweep or restore left part of it in the trash",
        Sign::DamagedLine => "a damaged line may have been a reply",
        Sign::OverlongLine => "a line over 128 MiB may be a reply",
        Sign::DamagedStart => "a line is damaged, or not UTF-8, before any kickoff",
        Sign::NotAFile => "a transcript is a link or a special file",
        Sign::UnreadableFile => "the file cannot be read",
        Sign::Restored => "it was restored from the trash",
    }
}

pub(super) fn newest(keep: usize, noun: &str) -> String {
    format!("newest {}", count(keep, noun))
}
