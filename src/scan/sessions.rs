//! Reads and judges every group of files, on all cores.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::sync::{Arc, Mutex};

use indicatif::ProgressBar;
use rayon::prelude::*;

use super::cowork::Cowork;
use super::earlier_reads::EarlierReads;
use super::forks;
use super::group::SessionFiles;
use super::judge::{Judge, Session};
use super::lost_links::{self, LostLink};
use super::side_files::SideFiles;
use super::transcript::Speaker;
use super::transcript_file::TranscriptReader;
use crate::model::run::{FileKind, Ordinary, Run, Source};
use crate::sys::files::Problem;

const NO_PANIC: &str = "no scanning thread has panicked";

#[derive(Default)]
pub struct Sessions {
    pub runs: Vec<Run>,
    /// By id.
    pub ordinary: Vec<Ordinary>,
    pub working_dirs: BTreeSet<String>,
    pub problems: Vec<Problem>,
    lost_links: Vec<LostLink>,
    /// The transcripts of ordinary sessions that begin with a kickoff, by its `uuid`.
    ordinary_kickoffs: HashMap<Box<str>, Arc<Path>>,
}

impl Sessions {
    pub fn read(
        groups: Vec<SessionFiles>,
        judge: &Judge,
        cowork: &Cowork,
        earlier_reads: Option<&EarlierReads>,
        progress: &ProgressBar,
    ) -> Sessions {
        let cowork_judge = Judge { tasks: &cowork.tasks, ..judge.clone() };
        progress.set_length(groups.len() as u64);
        let all = Mutex::new(Sessions::default());
        let new_reader = || TranscriptReader::new(judge.detail, earlier_reads);
        // Borrowed: freeing another thread's memory makes the threads contend for the allocator.
        groups.par_iter().for_each_init(new_reader, |reader, group| {
            match group.source {
                Source::Code => read_group(group, judge, reader, &all),
                Source::Cowork => read_cowork_group(group, cowork, &cowork_judge, reader, &all),
            }
            progress.inc(1);
        });
        drop(groups);
        let mut all = all.into_inner().expect(NO_PANIC);
        all.ordinary.sort_unstable_by(|a, b| a.ids.cmp(&b.ids));
        lost_links::protect_unclaimed_runs(&mut all.runs, std::mem::take(&mut all.lost_links));
        forks::link(&mut all.runs, &all.ordinary_kickoffs);
        all
    }
}

fn read_group(
    group: &SessionFiles,
    judge: &Judge,
    reader: &mut TranscriptReader,
    all: &Mutex<Sessions>,
) {
    let transcripts = group.files.iter().filter(|found| found.kind == FileKind::Transcript);
    let transcripts: Vec<_> =
        transcripts.map(|found| reader.read(found.path.clone(), Speaker::Session)).collect();
    let working_dir = transcripts.first().and_then(|transcript| transcript.reading.cwd.clone());
    let has_kickoff = transcripts.iter().any(|transcript| transcript.reading.routine.is_some());
    let kickoff = transcripts.iter().find_map(|transcript| {
        Some((transcript.reading.kickoff_uuid.clone()?, transcript.file.path.clone()))
    });
    let session = judge.session(group, transcripts, || SideFiles::read(&group.files, reader));

    let mut all = all.lock().expect(NO_PANIC);
    all.problems.append(&mut reader.problems);
    all.working_dirs.extend(working_dir);
    if let Session::Run(run) | Session::Foreign(run) = &session
        && !has_kickoff
    {
        all.lost_links.extend(LostLink::of(group, run));
    }
    match session {
        Session::Run(run) => all.runs.push(run),
        Session::Ordinary(ordinary) => {
            all.ordinary.push(ordinary);
            all.ordinary_kickoffs.extend(kickoff);
        }
        Session::Foreign(_) | Session::Nothing => {}
    }
}

/// Cowork's conversations are not listed, as Claude Code's own cleanup is no concern of theirs.
fn read_cowork_group(
    group: &SessionFiles,
    cowork: &Cowork,
    judge: &Judge,
    reader: &mut TranscriptReader,
    all: &Mutex<Sessions>,
) {
    let (transcripts, sides) = cowork.read_folders(group, judge.desktop, reader);
    let session = judge.session(group, transcripts, || sides);
    let mut all = all.lock().expect(NO_PANIC);
    all.problems.append(&mut reader.problems);
    if let Session::Run(run) = session {
        all.runs.push(run);
    }
}
