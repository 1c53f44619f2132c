//! Every run that there has been: in place, in the trash, or only in the history. Nothing here has
//! a say in what a sweep takes.

pub mod export;
pub mod failing;
pub mod filter;
pub mod ids;
pub mod index;
pub mod totals;

use std::borrow::Cow;
use std::path::PathBuf;

use crate::model::evidence::Meaning;
use crate::model::figures::{Figures, Outcome};
use crate::model::run::{Run, Source};
use crate::trash::contents::Entry;

/// A run that can be listed, which is any but a ghost.
pub struct KnownRun<'a> {
    pub place: Place<'a>,
    pub figures: Cow<'a, Figures>,
}

/// Where a run is now, with what is known of it there.
pub enum Place<'a> {
    InPlace(&'a Run),
    Trash(&'a Entry),
    Gone(Box<PurgedRun>),
}

/// What the history says of a run, besides its figures.
pub struct PurgedRun {
    pub id: String,
    pub routine: String,
    pub source: Source,
    pub worktrees: Vec<PathBuf>,
}

impl KnownRun<'_> {
    pub fn id(&self) -> &str {
        match &self.place {
            Place::InPlace(run) => &run.id,
            Place::Trash(entry) => &entry.run.session_id,
            Place::Gone(run) => &run.id,
        }
    }

    /// The ids of its other transcripts and of its records. The history keeps none.
    pub fn other_ids(&self) -> &[String] {
        match &self.place {
            Place::InPlace(run) => &run.other_ids,
            Place::Trash(entry) => &entry.run.other_ids,
            Place::Gone(_) => &[],
        }
    }

    pub fn routine(&self) -> &str {
        match &self.place {
            Place::InPlace(run) => &run.routine,
            Place::Trash(entry) => &entry.run.routine,
            Place::Gone(run) => &run.routine,
        }
    }

    pub fn source(&self) -> Source {
        match &self.place {
            Place::InPlace(run) => run.source,
            Place::Trash(entry) => entry.run.source(),
            Place::Gone(run) => run.source,
        }
    }

    pub fn worktrees(&self) -> &[PathBuf] {
        match &self.place {
            Place::InPlace(run) => &run.worktrees,
            Place::Trash(entry) => &entry.run.worktrees,
            Place::Gone(run) => &run.worktrees,
        }
    }

    /// The transcript with its closing answer, unless the run is gone.
    pub fn transcript_path(&self) -> Option<PathBuf> {
        match &self.place {
            Place::InPlace(run) => run.transcript_path(),
            Place::Trash(entry) => entry.transcript_path(),
            Place::Gone(_) => None,
        }
    }

    pub fn is_in_place(&self) -> bool {
        matches!(self.place, Place::InPlace(_))
    }

    /// Whether a running process has it open.
    pub fn is_live(&self) -> bool {
        matches!(self.place, Place::InPlace(run) if run.shows(Meaning::Live))
    }

    /// Whether it ended without finishing. A run that is still open has not failed yet.
    pub fn failed(&self) -> bool {
        self.figures.outcome != Outcome::Finished && !self.is_live()
    }
}
