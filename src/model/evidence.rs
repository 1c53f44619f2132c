//! What was seen in a file, and what it says about a session.

use std::path::Path;
use std::sync::Arc;

use crate::sys::files::Problem;

/// A sign, with the place where it was seen.
#[derive(Clone, Debug)]
pub struct Evidence {
    pub sign: Sign,
    pub file: Arc<Path>,
    pub line: Option<u64>,
}

impl Evidence {
    pub fn new(sign: Sign, file: &Arc<Path>) -> Self {
        Evidence { sign, file: file.clone(), line: None }
    }

    /// The evidence that a file which cannot be read gives: it may hide anything.
    pub fn unreadable(problem: &Problem) -> Self {
        Evidence::new(Sign::UnreadableFile, &problem.path)
    }

    /// The file that shows it, if that is not one run's own and so has to be named.
    pub fn shared_file(&self) -> Option<&Path> {
        matches!(self.sign, Sign::UnreadableFile | Sign::ProjectsUnlisted).then_some(&self.file)
    }
}

/// Something that was seen in a file. To add one, start here: the compiler then asks for its
/// [`Meaning`] below, and for its words in `ui/reasons.rs`.
///
/// Each says what was seen, and how we know what that means. "Recorded" is seen in transcripts
/// that Claude Code wrote for us (`fixtures/`). "Described" is from public descriptions of the app,
/// which we have not run. "Ours" is a conclusion of this program's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sign {
    /// The first prompt is a `<scheduled-task name="…">` element. Recorded.
    Kickoff,
    /// The app's record has a `scheduledTaskId`. Described.
    TaskRecord,
    /// The last answer has `isApiErrorMessage`. Recorded.
    ApiError,
    /// The transcript ends before the model has finished. Recorded.
    NoClosingAnswer,
    /// The kickoff was only queued, or the transcript is blank. Recorded, with a hook.
    KickoffNeverArrived,
    /// A tool's result has `toolDenialUnanswered`. Recorded.
    UnansweredPrompt,
    /// A person spoke before any kickoff. Recorded.
    OwnPrompt,
    /// The first prompt has a kickoff's tag, and a person's words or mark. Recorded.
    MarkerInOwnPrompt,
    /// The app's record has no `scheduledTaskId`, in any copy. Described.
    PlainRecord,
    /// The registry of open sessions names it, and that process is alive. Recorded.
    Process,
    /// A later prompt is not known to be a machine's. Recorded.
    Reply,
    /// Such a prompt was queued, and never arrived. Recorded.
    QueuedReply,
    /// The app holds a message for it in `waiting-input/`. Described.
    UnsentReply,
    /// A tool's result has a person's `answers`, or `holdsPersonsWords`. Recorded.
    Answer,
    /// A tool's result says that the user rejected it. Recorded.
    Refusal,
    /// A tool's result has `userModified`. Described.
    EditedChange,
    /// An interruption, or the echo of a slash command or a shell escape. Recorded.
    Action,
    /// A file is in its `uploads/` folder. Described.
    Upload,
    /// The record's `titleSource` is `user`. Described.
    Renamed,
    /// The record has a `color`. Described.
    Coloured,
    /// The record has `autoArchiveExempt`. Described.
    ArchiveExempt,
    /// The record has `scheduledRunContinued`, which the first reply sets. Described.
    Continued,
    /// The record has `steeredByRemoteClient`. Described.
    Steered,
    /// The record has a `forkedFromSessionId`. Described.
    Fork,
    /// Another record was forked or spawned from it. Described.
    ForkParent,
    /// The record has `isStarred`, or the app's list of pins names it. Described.
    Pinned,
    /// The app's preferences put it into a group of the sidebar. Described.
    Grouped,
    /// A task's `notifySessionId` names it. Described.
    NotifyTarget,
    /// The record has `keptDirtyWorktree`. Described.
    DirtyWorktree,
    /// The record names a task, and no transcript here has a kickoff. Ours.
    NoKickoff,
    /// The record names a transcript that is not here. Ours.
    MissingTranscript,
    /// The record has `sshConfig`, `wslConfig` or `movedToCloud`. Described.
    Remote,
    /// Its transcripts have the kickoffs of different routines. Ours.
    TwoRoutines,
    /// A ghost's record has no time, so no limit by age can apply. Ours.
    Undated,
    /// A project folder cannot be listed, and may hold a ghost's transcript. Ours.
    ProjectsUnlisted,
    /// Nothing shows that a ghost's task writes to this Claude folder. Ours.
    TranscriptsElsewhere,
    /// Part of it is in the trash, so only part of its evidence is in place. Ours.
    HalfMoved,
    /// A file has the name that a sync tool gives a copy of one of its files. Ours.
    SyncCopy,
    /// A Cowork folder has a short name that fits two records. Described.
    SharedFolder,
    /// It began in the app, and no data dir has its record or its task. Ours.
    NoDataDir,
    /// A ghost's record has `completedTurns` over 1. Described.
    GhostWithTurns,
    /// A line after the kickoff is not JSON of a shape that we know. Ours.
    DamagedLine,
    /// A line is longer than we are willing to hold in memory. Ours.
    OverlongLine,
    /// A line before any kickoff is damaged or too long. Ours.
    DamagedStart,
    /// A transcript is a link or a special file. Ours.
    NotAFile,
    /// A file that may concern it cannot be read. Ours.
    UnreadableFile,
    /// `restored.json` lists it. Ours.
    Restored,
    /// A file is in a Cowork run's `outputs/` folder. Described.
    Output,
}

/// What a sign says about a session. `protection` in `plan/reason.rs` decides which of these keep a
/// run. If two give the same bucket, the earlier one is shown as the reason.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Meaning {
    /// Helps to explain the session, and protects nothing.
    Background,
    Live,
    Engaged,
    Pinned,
    /// Its files do not add up.
    Unverified,
    /// Its record or its transcript is out of sight, and with it any pin or reply.
    Unlinked,
    /// It is a conversation.
    Ordinary,
    /// A file cannot be read that may hide a pin, a live process or a conversation.
    Unknown,
    /// A line after the kickoff cannot be read. It hides a reply at worst, so a flag may lift it.
    Damaged,
    Restored,
    /// A Cowork run has made something to keep.
    Deliverable,
}

impl Sign {
    pub fn meaning(self) -> Meaning {
        use Sign::*;
        match self {
            Kickoff | TaskRecord | ApiError | NoClosingAnswer | KickoffNeverArrived
            | UnansweredPrompt => Meaning::Background,
            OwnPrompt | MarkerInOwnPrompt | PlainRecord => Meaning::Ordinary,
            Process => Meaning::Live,
            Reply | QueuedReply | UnsentReply | Answer | Refusal | EditedChange | Action
            | Upload | Renamed | Coloured | ArchiveExempt | Continued | Steered | Fork
            | ForkParent => Meaning::Engaged,
            Pinned | Grouped | NotifyTarget | DirtyWorktree => Meaning::Pinned,
            NoKickoff | MissingTranscript | Remote | TwoRoutines | Undated | ProjectsUnlisted
            | TranscriptsElsewhere | HalfMoved | SyncCopy | SharedFolder => Meaning::Unverified,
            NoDataDir | GhostWithTurns => Meaning::Unlinked,
            DamagedLine | OverlongLine => Meaning::Damaged,
            DamagedStart | NotAFile | UnreadableFile => Meaning::Unknown,
            Restored => Meaning::Restored,
            Output => Meaning::Deliverable,
        }
    }
}

pub fn shows(evidence: &[Evidence], meaning: Meaning) -> bool {
    evidence.iter().any(|evidence| evidence.sign.meaning() == meaning)
}
