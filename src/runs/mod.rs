//! Every run that there has been: in place, in the trash, or only in the history. Nothing here has
//! a say in what a sweep takes.

pub mod export;
pub mod failing;
pub mod filter;
pub mod ids;
pub mod index;
pub mod search;
pub mod totals;

use std::borrow::Cow;
use std::path::PathBuf;

use crate::model::evidence::Meaning;
use crate::model::figures::{Figures, Outcome};
use crate::model::run::{Run, Source};
use crate::scan::RunText;
use crate::scan::run_files::Transcripts;
use crate::trash::contents::Entry;

/// A run that can be listed, which is any but a ghost.
pub struct KnownRun<'a> {
    pub place: Location<'a>,
    pub figures: Cow<'a, Figures>,
}

/// Where a run is now, with what is known of it there.
pub enum Location<'a> {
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
            Location::InPlace(run) => &run.id,
            Location::Trash(entry) => &entry.run.session_id,
            Location::Gone(run) => &run.id,
        }
    }

    /// The ids of its other transcripts and of its records. The history keeps none.
    pub fn other_ids(&self) -> &[String] {
        match &self.place {
            Location::InPlace(run) => &run.other_ids,
            Location::Trash(entry) => &entry.run.other_ids,
            Location::Gone(_) => &[],
        }
    }

    pub fn routine(&self) -> &str {
        match &self.place {
            Location::InPlace(run) => &run.routine,
            Location::Trash(entry) => &entry.run.routine,
            Location::Gone(run) => &run.routine,
        }
    }

    pub fn source(&self) -> Source {
        match &self.place {
            Location::InPlace(run) => run.source,
            Location::Trash(entry) => entry.run.source(),
            Location::Gone(run) => run.source,
        }
    }

    pub fn worktrees(&self) -> &[PathBuf] {
        match &self.place {
            Location::InPlace(run) => &run.worktrees,
            Location::Trash(entry) => &entry.run.worktrees,
            Location::Gone(run) => &run.worktrees,
        }
    }

    /// Where its transcripts are. A run that is gone has none.
    fn transcripts(&self) -> Transcripts {
        match &self.place {
            Location::InPlace(run) => Transcripts::of_run(run),
            Location::Trash(entry) => entry.transcripts(),
            Location::Gone(_) => Transcripts::default(),
        }
    }

    /// Where its text is. A run that is gone has none.
    pub fn text(&self) -> RunText {
        RunText::new(self.transcripts(), self.figures.report_offset)
    }

    /// Whether it is a copy of another run, and so no firing of its routine.
    pub fn is_fork(&self) -> bool {
        self.figures.fork_of.is_some()
    }

    pub fn is_archived(&self) -> bool {
        matches!(self.place, Location::Trash(entry) if entry.is_archived())
    }

    pub fn is_in_place(&self) -> bool {
        matches!(self.place, Location::InPlace(_))
    }

    /// Whether a running process has it open.
    pub fn is_live(&self) -> bool {
        matches!(self.place, Location::InPlace(run) if run.shows(Meaning::Live))
    }

    /// Whether it ended without finishing. A run that is still open has not failed yet, and a
    /// fork's failure is its parent's.
    pub fn failed(&self) -> bool {
        self.figures.outcome != Outcome::Finished && !self.is_live() && !self.is_fork()
    }
}
