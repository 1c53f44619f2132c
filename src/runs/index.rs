//! Joins the scan, the trash and the history into one list of runs.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use rayon::prelude::*;

use super::ids::Ids;
use super::{KnownRun, Location, PurgedRun};
use crate::model::figures::Figures;
use crate::scan::forks::{self, Member};
use crate::scan::{Detail, Scan, TranscriptReader};
use crate::sys::files::Problem;
use crate::sys::own_dir::OwnDir;
use crate::trash::contents::Entry;
use crate::trash::contents::Trash;
use crate::trash::history;

/// Every run that there has been, each once. [`Index::ids`] finds one by its id.
pub struct Index<'a> {
    pub scan: &'a Scan,
    pub trash: &'a Trash,
    /// A run in place hides its copy in the trash, and that hides its line in the history.
    pub runs: Vec<KnownRun<'a>>,
    /// Why some purged runs are missing, if they are.
    pub history_problem: Option<Problem>,
}

impl<'a> Index<'a> {
    /// Reads the history, and as much of the transcripts in the trash as `detail` calls for.
    pub fn read(own: &OwnDir, scan: &'a Scan, trash: &'a Trash, detail: Detail) -> Index<'a> {
        let in_place = || scan.runs.iter().filter(|run| run.has_content());
        let mut seen: HashSet<_> = in_place().map(|run| run.id.as_str()).collect();
        let mut runs: Vec<_> = in_place()
            .map(|run| KnownRun {
                place: Location::InPlace(run),
                figures: Cow::Borrowed(&run.figures),
            })
            .collect();

        let entries: Vec<_> = trash
            .restorable()
            .filter(|entry| entry.run.has_content() && seen.insert(&entry.run.session_id))
            .collect();
        let new_reader = || TranscriptReader::new(detail, None);
        runs.par_extend(entries.into_par_iter().map_init(new_reader, trashed).flatten_iter());

        let mut positions = HashMap::new();
        let history_problem = history::read(own, |line| {
            if seen.contains(&*line.session_id) {
                return;
            }
            // A run can have two lines after a crash, and then the later one counts.
            let position = *positions.entry(line.session_id.clone()).or_insert(runs.len());
            match runs.get_mut(position) {
                Some(earlier) => *earlier = purged(line, detail),
                None => runs.push(purged(line, detail)),
            }
        });
        settle_forks(&mut runs);
        Index { scan, trash, runs, history_problem }
    }

    /// Sorts the ids of all sessions, ghosts and ordinary ones included, for finding one.
    pub fn ids(&self) -> Ids<'_> {
        Ids::of(self)
    }
}

/// Marks the forks whose parent is in another place. The scan has marked those beside theirs.
fn settle_forks(runs: &mut [KnownRun]) {
    for mut family in forks::families(runs.iter().map(|run| (run.routine(), &*run.figures))) {
        // Of copies that began at the same time, the one that left first is taken for the parent.
        family.reverse();
        let member = |&at: &usize| {
            let run = &runs[at];
            Member { id: run.id(), figures: (*run.figures).clone(), transcripts: run.transcripts() }
        };
        let settled = forks::settle(family.iter().map(member).collect());
        family
            .iter()
            .zip(settled)
            .for_each(|(&at, figures)| runs[at].figures = Cow::Owned(figures));
    }
}

fn trashed<'a>(reader: &mut TranscriptReader, entry: &'a Entry) -> Option<KnownRun<'a>> {
    let figures = match (entry.run.ran_at, entry.run.outcome, reader.detail) {
        // This is all that 0.3.0 noted, and it spares reading the transcripts.
        (Some(ran_at), Some(outcome), Detail::Evidence) if entry.run.figures.is_none() => {
            Cow::Owned(Figures { outcome, ..Figures::at(ran_at) })
        }
        _ => entry.figures(reader)?,
    };
    Some(KnownRun { place: Location::Trash(entry), figures })
}

fn purged<'a>(line: history::Line, detail: Detail) -> KnownRun<'a> {
    let mut figures = line.figures();
    // Over 100,000 lines, the usage would be most of the memory.
    figures.usage.take_if(|_| detail != Detail::Usage);
    let run = PurgedRun {
        id: line.session_id,
        routine: line.routine,
        source: line.source,
        worktrees: line.worktrees,
    };
    KnownRun { place: Location::Gone(Box::new(run)), figures: Cow::Owned(figures) }
}
