//! The shared types: a run and its files.

use std::borrow::Cow;
use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::evidence::{self, Evidence, Meaning};
use super::layout;
use crate::scan::Figures;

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
    /// In the order in which a sweep moves them, so the main transcript is last.
    pub files: Vec<RunFile>,
    /// Disk use, side files included.
    pub bytes: u64,
    /// The latest mtime of its transcripts; with none, the app's last activity.
    pub modified: Timestamp,
    /// Replies included, as far as that time survives copying. Decides which run is newest.
    pub last_message: Timestamp,
    /// The latest of `modified`, its subagents' mtimes and the app's last activity.
    pub active: Timestamp,
    pub figures: Figures,
    /// Its task was a one-off that has fired, or has been deleted.
    pub is_task_finished: bool,
    pub human_replies: u32,
    /// The tag, not one that we know, with which one of those replies began.
    pub unknown_tag: Option<Box<str>>,
    pub evidence: Vec<Evidence>,
    /// As its files name them. Nobody has looked whether they still exist.
    pub worktrees: Vec<PathBuf>,
}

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
    /// The transcript that has its closing answer, and its size.
    pub fn main_transcript(&self) -> Option<(PathBuf, u64)> {
        let is_main =
            |(inner, _): &&(PathBuf, Stamp)| layout::current_transcript_id(inner) == Some(&self.id);
        self.files.iter().rev().find_map(|file| match file.kind {
            FileKind::Transcript => Some((file.path.to_path_buf(), file.stamp.len)),
            FileKind::CoworkFolder => file
                .inner
                .iter()
                .find(is_main)
                .map(|(inner, stamp)| (file.path.join(inner), stamp.len)),
            FileKind::Side | FileKind::Record | FileKind::RecordDraft => None,
        })
    }

    pub fn transcript_path(&self) -> Option<PathBuf> {
        self.main_transcript().map(|(path, _)| path)
    }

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
    pub fn names(&self) -> impl Iterator<Item = &str> {
        std::iter::once(&self.routine)
            .chain(&self.task)
            .chain(&*self.display_names)
            .map(String::as_str)
    }

    pub fn shows(&self, meaning: Meaning) -> bool {
        evidence::shows(&self.evidence, meaning)
    }

    /// A run that is still going has no closing answer either, but has not failed.
    pub fn failed(&self) -> bool {
        self.figures.outcome != Outcome::Finished && !self.shows(Meaning::Live)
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    Finished,
    Failed,
    CutOff,
}

#[derive(Clone, Debug)]
pub struct RunFile {
    pub path: Arc<Path>,
    pub root: Root,
    pub kind: FileKind,
    /// Taken before the file was read, so that any later change shows.
    pub stamp: Stamp,
    /// For a folder: what was read inside it, by its path from there.
    pub inner: Box<[(PathBuf, Stamp)]>,
}

impl RunFile {
    pub fn new(path: Arc<Path>, root: Root, kind: FileKind, stamp: Stamp) -> Self {
        RunFile { path, root, kind, stamp, inner: Box::default() }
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

    /// A sweep moves files in this order, and a restore in the opposite one. The app revives a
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

/// Enough of a file's metadata to tell that it changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Stamp {
    pub len: u64,
    pub modified: Timestamp,
}

impl Stamp {
    /// A time that cannot be told counts as recent.
    pub const UNKNOWN: Stamp = Stamp { len: 0, modified: Timestamp::MAX };
}

impl From<&Metadata> for Stamp {
    fn from(metadata: &Metadata) -> Self {
        let modified = metadata.modified().ok().and_then(|time| time.try_into().ok());
        Stamp {
            len: if metadata.is_dir() { 0 } else { metadata.len() },
            modified: modified.unwrap_or(Stamp::UNKNOWN.modified),
        }
    }
}
