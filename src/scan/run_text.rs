//! Reads what a run said, from its transcripts in place or in the trash.

use std::io;
use std::path::PathBuf;

use super::run_files::Transcripts;
use super::transcript::{self, Conversation, Extent};
use crate::model::run::Run;
use crate::sys::files;

/// Where the text of one run is. Nothing is read until it is asked for.
#[derive(Default)]
pub struct RunText {
    /// The session's own transcripts, the main one last.
    transcripts: Vec<PathBuf>,
    /// See [`Figures::report_offset`](crate::model::figures::Figures::report_offset).
    report_offset: u64,
}

impl RunText {
    pub fn new(found: Transcripts, report_offset: u64) -> RunText {
        let mut transcripts = found.own;
        if !transcripts.iter().all(|path| super::figures::is_superseded(path)) {
            transcripts.retain(|path| !super::figures::is_superseded(path));
        }
        RunText { transcripts, report_offset }
    }

    pub fn of_run(run: &Run) -> RunText {
        RunText::new(Transcripts::of_run(run), run.figures.report_offset)
    }

    /// One line that stands for the routine's own work, if it said anything and can be read.
    pub fn summary(&self) -> Option<String> {
        self.read(Extent::Report { offset: self.report_offset }).ok()?.summary()
    }

    /// All that the model and the person said.
    pub fn conversation(&self) -> io::Result<Conversation> {
        self.read(Extent::All)
    }

    fn read(&self, extent: Extent) -> io::Result<Conversation> {
        self.transcripts.iter().try_fold(Conversation::default(), |so_far, path| {
            transcript::read_text(files::open(path)?, extent, so_far)
        })
    }
}
