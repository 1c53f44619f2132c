//! The shared types: a run, its files and its evidence.

use std::borrow::Cow;
use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;
use serde::Serialize;

/// One firing of a routine: everything that goes or stays together.
#[derive(Clone, Debug)]
pub struct Run {
    pub id: String,
    /// The ids of its other transcripts and of its records in the app.
    pub other_ids: Vec<String>,
    pub desktop_id: Option<String>,
    pub routine: String,
    /// The app's task id, where it differs from the name in the kickoff.
    pub task: Option<String>,
    /// In the order in which a sweep moves them, so the main transcript is last.
    pub files: Vec<RunFile>,
    /// Disk use, side files included.
    pub bytes: u64,
    /// A routine's record whose transcripts are all gone.
    pub ghost: bool,
    /// The latest mtime of its transcripts; with none, the app's last activity.
    pub modified: Timestamp,
    /// The later of `modified` and the app's last activity.
    pub active: Timestamp,
    /// When it ran, as far as that survives copying. Decides which run is newest.
    pub ran_at: Timestamp,
    pub human_replies: u32,
    pub outcome: Outcome,
    pub evidence: Vec<Evidence>,
    pub worktrees: Vec<PathBuf>,
}

impl Run {
    pub fn ids(&self) -> impl Iterator<Item = &str> {
        std::iter::once(&self.id).chain(&self.other_ids).map(String::as_str)
    }

    pub fn transcript(&self) -> Option<&RunFile> {
        self.files.last().filter(|file| file.role == Role::Transcript)
    }

    pub fn shows(&self, meaning: Meaning) -> Option<&Evidence> {
        self.evidence.iter().find(|evidence| evidence.sign.meaning() == meaning)
    }

    /// A run that is still going has no closing answer either, but has not failed.
    pub fn failed(&self) -> bool {
        self.outcome != Outcome::Finished && self.shows(Meaning::Live).is_none()
    }
}

/// A session that is no routine run. It has a type of its own so that it cannot be planned.
#[derive(Debug)]
pub struct Ordinary {
    /// The main transcript's id first.
    pub ids: Vec<String>,
    pub transcripts: Vec<RunFile>,
    pub evidence: Vec<Evidence>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    Finished,
    Failed,
    CutOff,
}

#[derive(Clone, Debug)]
pub struct RunFile {
    pub path: Arc<Path>,
    pub role: Role,
    /// Taken before the file was read, so that any later change shows.
    pub stamp: Stamp,
}

impl RunFile {
    /// For a transcript: the name of its folder in `projects/`.
    pub fn project(&self) -> Cow<'_, str> {
        self.path.parent().and_then(Path::file_name).unwrap_or_default().to_string_lossy()
    }
}

/// Declared in the order of moving. The app revives a record from its `.tmp`, and shows a ghost
/// for a record without a transcript.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    RecordTmp,
    Record,
    #[default]
    Side,
    Transcript,
}

impl Role {
    pub fn is_record(self) -> bool {
        self <= Role::Record
    }
}

/// Enough of a file's metadata to tell that it changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stamp {
    pub len: u64,
    pub modified: Timestamp,
}

impl From<&Metadata> for Stamp {
    fn from(metadata: &Metadata) -> Self {
        let modified = metadata.modified().ok().and_then(|time| time.try_into().ok());
        Stamp {
            len: if metadata.is_dir() { 0 } else { metadata.len() },
            // A time that cannot be told counts as recent.
            modified: modified.unwrap_or(Timestamp::MAX),
        }
    }
}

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
}

/// Something seen in a file. `report::reasons` puts each into words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sign {
    Kickoff,
    TaskRecord,
    ApiError,
    NoClosingAnswer,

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
    MissingPart,
    Remote,
    TwoRoutines,
    Undated,
    ProjectsUnlisted,
    TranscriptsElsewhere,
    HalfMoved,

    DamagedLine,
    OverlongLine,

    DamagedStart,
    NotAFile,
    UnreadableFile,

    Restored,
}

/// What a sign says about a session.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    Background,
    Ordinary,
    Live,
    Engaged,
    Pinned,
    Unverified,
    /// A line after the kickoff cannot be read. It hides a reply at worst, so a flag may lift it.
    Damaged,
    /// A file cannot be read that may hide a pin, a live process or a conversation.
    Unknown,
    Restored,
}

impl Sign {
    pub fn meaning(self) -> Meaning {
        use Sign::*;
        match self {
            Kickoff | TaskRecord | ApiError | NoClosingAnswer => Meaning::Background,
            OwnPrompt | MarkerInOwnPrompt | PlainRecord => Meaning::Ordinary,
            Process => Meaning::Live,
            Reply | QueuedReply | Answer | Refusal | EditedChange | Action | Upload | Renamed
            | Coloured | ArchiveExempt | Continued | Steered | Fork | ForkParent => {
                Meaning::Engaged
            }
            Pinned | NotifyTarget | DirtyWorktree => Meaning::Pinned,
            NoKickoff | MissingPart | Remote | TwoRoutines | Undated | ProjectsUnlisted
            | TranscriptsElsewhere | HalfMoved => Meaning::Unverified,
            DamagedLine | OverlongLine => Meaning::Damaged,
            DamagedStart | NotAFile | UnreadableFile => Meaning::Unknown,
            Restored => Meaning::Restored,
        }
    }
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
