//! What was seen in a file, and what it says about a session.

use std::path::Path;
use std::sync::Arc;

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

    /// The file, if it is not one run's own and so has to be named.
    pub fn shared_file(&self) -> Option<&Path> {
        matches!(self.sign, Sign::UnreadableFile | Sign::ProjectsUnlisted).then_some(&self.file)
    }
}

/// Something seen in a file. `report::reasons` puts each into words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sign {
    Kickoff,
    TaskRecord,
    ApiError,
    NoClosingAnswer,
    KickoffNeverArrived,
    UnansweredPrompt,

    OwnPrompt,
    MarkerInOwnPrompt,
    PlainRecord,

    Process,

    Reply,
    QueuedReply,
    Answer,
    Refusal,
    EditedChange,
    Action,
    Upload,
    Renamed,
    Coloured,
    ArchiveExempt,
    Continued,
    Steered,
    Fork,
    ForkParent,

    Pinned,
    NotifyTarget,
    DirtyWorktree,

    NoKickoff,
    MissingTranscript,
    Remote,
    TwoRoutines,
    Undated,
    ProjectsUnlisted,
    TranscriptsElsewhere,
    HalfMoved,
    SyncCopy,
    SharedFolder,

    NoDataDir,
    GhostWithTurns,

    DamagedLine,
    OverlongLine,

    DamagedStart,
    NotAFile,
    UnreadableFile,

    Restored,

    Output,
}

/// What a sign says about a session. Where two share a bucket, the earlier one explains it.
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
            Reply | QueuedReply | Answer | Refusal | EditedChange | Action | Upload | Renamed
            | Coloured | ArchiveExempt | Continued | Steered | Fork | ForkParent => {
                Meaning::Engaged
            }
            Pinned | NotifyTarget | DirtyWorktree => Meaning::Pinned,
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

/// A file or folder that exists but could not be read.
#[derive(Clone, Debug)]
pub struct Problem {
    pub path: Arc<Path>,
    pub cause: String,
}

impl Problem {
    pub fn new(path: &Path, cause: impl ToString) -> Self {
        Problem { path: path.into(), cause: cause.to_string() }
    }

    pub fn evidence(&self) -> Evidence {
        Evidence::new(Sign::UnreadableFile, &self.path)
    }
}
