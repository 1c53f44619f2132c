//! A run and its files.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::evidence::{self, Evidence, Meaning};
use super::figures::{Figures, Outcome};
use crate::sys::files::Stamp;

/// One firing of a routine: everything that goes or stays together.
#[derive(Clone, Debug)]
pub struct Run {
    pub kind: RunKind,
    pub source: Source,
    pub id: String,
    /// The ids of its other transcripts and of its records in the app.
    pub other_ids: Vec<String>,
    /// The ids of records that may have lost their link to it. Only a whitelist goes by them.
    pub linked_ids: Vec<String>,
    pub desktop_id: Option<String>,
    pub routine: String,
    /// The app's task id, where it differs from the name in the kickoff.
    pub task: Option<String>,
    /// What the app shows for its task.
    pub display_names: Arc<[String]>,
    /// Its files, in the order in which a sweep moves them.
    pub files: Vec<RunFile>,
    /// The transcript that has its closing answer, and that transcript's size.
    pub main_transcript: Option<(Arc<Path>, u64)>,
    /// Disk use, side files included.
    pub bytes: u64,
    /// When a transcript of it was last written. With no transcript, this is the app's last
    /// activity.
    pub modified: Timestamp,
    /// The time of its last message, replies included. It decides which run is the newest, because
    /// copying a folder changes `modified`.
    pub last_message: Timestamp,
    /// The latest of `modified`, its subagents' mtimes and the app's last activity.
    pub active: Timestamp,
    pub figures: Figures,
    /// Whether its task was a one-off that has fired, or has been deleted.
    pub is_task_finished: bool,
    pub human_replies: u32,
    /// The tag with which one of those replies began, if it is none that we know.
    pub unknown_tag: Option<Box<str>>,
    pub evidence: Vec<Evidence>,
    /// The git worktrees that its files name. They may no longer exist.
    pub worktrees: Vec<PathBuf>,
}

/// How much of a run is here.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RunKind {
    /// It has a transcript.
    Transcribed,
    /// Only the app's record is left of it.
    Ghost,
    /// The app's record is here, and the transcript may well be somewhere else.
    Away,
}

/// The part of the app that ran it. Routines of the two count apart, whatever their names.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, Serialize,
)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    #[default]
    Code,
    Cowork,
}

impl Run {
    pub fn is_ghost(&self) -> bool {
        self.kind == RunKind::Ghost
    }

    /// Whether there is anything to read in it, beyond a row in the app.
    pub fn has_content(&self) -> bool {
        match self.kind {
            RunKind::Transcribed => true,
            RunKind::Ghost | RunKind::Away => false,
        }
    }

    pub fn ids(&self) -> impl Iterator<Item = &str> {
        std::iter::once(&self.id).chain(&self.other_ids).map(String::as_str)
    }

    /// Every name by which a whitelist or a section can mean its routine.
    pub fn names(&self) -> impl Iterator<Item = &str> + Clone {
        std::iter::once(&self.routine)
            .chain(&self.task)
            .chain(&*self.display_names)
            .map(String::as_str)
    }

    pub fn shows(&self, meaning: Meaning) -> bool {
        evidence::shows(&self.evidence, meaning)
    }

    /// Whether it ended without finishing. A run that is still open has not failed yet.
    pub fn failed(&self) -> bool {
        self.figures.outcome != Outcome::Finished && !self.shows(Meaning::Live)
    }
}

/// A session that is no routine run. It has a type of its own so that it cannot be planned.
#[derive(Debug)]
pub struct Ordinary {
    /// All its ids, the main transcript's first.
    pub ids: Vec<String>,
    pub transcripts: Vec<RunFile>,
    pub side_files: Vec<Arc<Path>>,
    pub evidence: Vec<Evidence>,
}

/// A file or folder that belongs to a run.
#[derive(Clone, Debug)]
pub struct RunFile {
    pub path: Arc<Path>,
    pub root: Root,
    pub kind: FileKind,
    /// Its size and time from before it was read, so that any later change shows.
    pub stamp: Stamp,
    /// For a folder: what was read inside it, by its path from there.
    pub inner: Box<[(PathBuf, Stamp)]>,
}

impl RunFile {
    pub fn new(path: Arc<Path>, root: Root, kind: FileKind, stamp: Stamp) -> Self {
        RunFile { path, root, kind, stamp, inner: Box::default() }
    }

    /// The size that a manifest notes. For a folder of transcripts, it is that of the transcripts.
    pub fn noted_size(&self) -> u64 {
        let inside = self.inner.iter().filter(|_| self.kind.has_content());
        self.stamp.len + inside.map(|(_, stamp)| stamp.len).sum::<u64>()
    }

    /// For a transcript: the name of its folder in `projects/`.
    pub fn project(&self) -> Cow<'_, str> {
        self.path.parent().and_then(Path::file_name).unwrap_or_default().to_string_lossy()
    }
}

/// The folder that a file lies under.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Root {
    Claude,
    DataDir(Arc<Path>),
}

/// What a file is to its run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum FileKind {
    /// `<record>.tmp`, through which the app saves a record.
    RecordDraft,
    Record,
    #[default]
    Side,
    Transcript,
    /// All of a Cowork run but its record.
    CoworkFolder,
}

impl FileKind {
    pub fn is_record(self) -> bool {
        matches!(self, FileKind::RecordDraft | FileKind::Record)
    }

    /// Whether it is or holds a transcript.
    pub fn has_content(self) -> bool {
        matches!(self, FileKind::Transcript | FileKind::CoworkFolder)
    }

    /// Where files of this kind come in a sweep. A restore goes the opposite way. The app revives a
    /// record from its draft, and shows a ghost for a record that has no transcript.
    pub fn move_order(self) -> u8 {
        match self {
            FileKind::RecordDraft => 0,
            FileKind::Record => 1,
            FileKind::Side => 2,
            FileKind::Transcript | FileKind::CoworkFolder => 3,
        }
    }
}
