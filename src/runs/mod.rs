//! Every run that there has been: in place, in the trash, or only in the history. It serves `runs`,
//! `show` and `stats`, and has no say in what a sweep takes.

pub mod export;
pub mod failing;
pub mod filter;
pub mod ids;
pub mod totals;

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use jiff::Timestamp;
use rayon::prelude::*;

use crate::model::evidence::{Meaning, Problem};
use crate::model::run::{Outcome, Run, Source};
use crate::scan::{Detail, Figures, TranscriptReader};
use crate::sys::own_dir::OwnDir;
use crate::trash::contents::Entry;
use crate::trash::history;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Place {
    Kept,
    /// With no expiry if it is held.
    Trash {
        expires_at: Option<Timestamp>,
    },
    Gone,
}

pub struct KnownRun {
    pub id: String,
    pub other_ids: Vec<String>,
    pub routine: String,
    pub source: Source,
    pub place: Place,
    pub figures: Figures,
    pub is_live: bool,
    /// The one with its closing answer, unless it is gone.
    pub transcript: Option<PathBuf>,
    pub worktrees: Vec<PathBuf>,
}

impl KnownRun {
    pub fn ids(&self) -> impl Iterator<Item = &str> {
        std::iter::once(&self.id).chain(&self.other_ids).map(String::as_str)
    }

    pub fn failed(&self) -> bool {
        self.figures.outcome != Outcome::Finished && !self.is_live
    }

    /// `None` for a run with nothing to read.
    pub fn kept(run: Run) -> Option<KnownRun> {
        run.has_content().then(|| KnownRun {
            source: run.source,
            is_live: run.shows(Meaning::Live),
            transcript: run.transcript_path(),
            place: Place::Kept,
            id: run.id,
            other_ids: run.other_ids,
            routine: run.routine,
            figures: run.figures,
            worktrees: run.worktrees,
        })
    }

    fn trashed(entry: &Entry, reader: &mut TranscriptReader) -> Option<KnownRun> {
        let figures = match (entry.run.ran_at, entry.run.outcome, reader.detail) {
            (Some(ran_at), Some(outcome), Detail::Evidence) => {
                Figures { outcome, ..Figures::at(ran_at) }
            }
            _ => Figures::of_trashed(entry, reader)?,
        };
        Some(KnownRun {
            id: entry.run.session_id.clone(),
            other_ids: entry.run.other_ids.clone(),
            routine: entry.run.routine.clone(),
            source: entry.run.source(),
            place: Place::Trash { expires_at: entry.expires_at() },
            figures,
            is_live: false,
            transcript: entry.transcript_path(),
            worktrees: entry.run.worktrees.clone(),
        })
    }

    fn gone(line: history::Line, detail: Detail) -> KnownRun {
        let mut figures = line.figures();
        figures.usage.take_if(|_| detail != Detail::Usage);
        KnownRun {
            figures,
            id: line.session_id,
            other_ids: Vec::new(),
            routine: line.routine,
            source: line.source,
            place: Place::Gone,
            is_live: false,
            transcript: None,
            worktrees: line.worktrees,
        }
    }
}

/// The runs that sweeps have taken.
pub struct Past {
    pub runs: Vec<KnownRun>,
    pub history_problem: Option<Problem>,
}

impl Past {
    /// No run counts twice: one in place hides its copy in the trash, and that its line in the
    /// history. Of the history, only the runs whose id has this start are read.
    pub fn read(
        own: &OwnDir,
        in_place: &[Run],
        trash: &[Entry],
        detail: Detail,
        id_start: &str,
    ) -> Past {
        let mut seen: HashSet<_> =
            in_place.iter().filter(|run| run.has_content()).map(|run| run.id.as_str()).collect();
        let has_content =
            |entry: &&Entry| entry.run.files.iter().any(|file| file.kind.has_content());
        let restorable = trash.iter().filter(|entry| entry.is_restorable()).filter(has_content);
        let entries: Vec<_> =
            restorable.filter(|entry| seen.insert(&entry.run.session_id)).collect();
        let read = |reader: &mut TranscriptReader, entry| KnownRun::trashed(entry, reader);
        let mut runs: Vec<_> = entries
            .into_par_iter()
            .map_init(|| TranscriptReader::new(detail, None), read)
            .flatten_iter()
            .collect();

        let mut positions = HashMap::new();
        let history_problem = history::read(own, id_start, |line| {
            if seen.contains(&*line.session_id) {
                return;
            }
            let position = *positions.entry(line.session_id.clone()).or_insert(runs.len());
            match runs.get_mut(position) {
                Some(earlier) => *earlier = KnownRun::gone(line, detail),
                None => runs.push(KnownRun::gone(line, detail)),
            }
        });
        Past { runs, history_problem }
    }
}
