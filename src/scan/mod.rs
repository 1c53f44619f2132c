//! Reads Claude's folders, and gathers what it finds into runs with evidence. Nothing here writes.

mod account;
pub mod cowork;
pub mod desktop;
mod group;
mod is_run;
mod judge;
mod listing;
mod loose_subagents;
mod lost_links;
mod memory;
mod part;
mod records;
mod side_files;
mod transcript;
mod worktrees;

use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::sync::{Arc, Mutex};

use anyhow::Result;
use indicatif::ProgressBar;
use jiff::SignedDuration;
use rayon::prelude::*;

pub use self::account::Account;
use self::cowork::Cowork;
use self::desktop::tasks::{TaskState, Tasks};
use self::desktop::{Desktop, ReadLists, ScannedDataDir};
use self::group::Group;
use self::judge::{Judge, Session};
use self::lost_links::LostLink;
pub use self::memory::Memory;
pub use self::part::PartReader;
use self::side_files::SideFiles;
pub use self::side_files::release_reason;
use self::transcript::Speaker;
pub use self::transcript::{Detail, closing};
pub use self::worktrees::Leases;
use crate::evidence::{Evidence, Problem, Sign};
use crate::folders::Folders;
use crate::layout::PROJECTS;
use crate::live::registry::Registry;
use crate::run::{FileKind, Ordinary, Run, Source};
use crate::state::restored;

pub struct Scan {
    pub runs: Vec<Run>,
    pub ordinary: Vec<Ordinary>,
    pub data_dirs: Vec<ScannedDataDir>,
    pub tasks: Tasks,
    pub cowork_tasks: Tasks,
    pub leases: Leases,
    pub lists: ReadLists,
    /// The folders in which sessions were started.
    pub working_dirs: BTreeSet<String>,
    pub problems: Vec<Problem>,
}

impl Scan {
    pub fn task_state(&self, routine: &str, source: Source) -> TaskState {
        let tasks = if source == Source::Cowork { &self.cowork_tasks } else { &self.tasks };
        tasks.get(routine).map_or(TaskState::Unknown, |task| task.state)
    }

    /// The sign's evidence in each ordinary session that shows it.
    pub fn ordinary_with(&self, sign: Sign) -> impl Iterator<Item = &Evidence> {
        let all_evidence = self.ordinary.iter().map(|session| &session.evidence);
        all_evidence
            .filter_map(move |evidence| evidence.iter().find(|evidence| evidence.sign == sign))
    }
}

#[derive(Default)]
struct Sessions {
    runs: Vec<Run>,
    ordinary: Vec<Ordinary>,
    lost_links: Vec<LostLink>,
    working_dirs: BTreeSet<String>,
    problems: Vec<Problem>,
}

#[derive(Default)]
pub struct Options<'a> {
    pub detail: Detail,
    pub with_cowork: bool,
    pub memory: Option<&'a Memory>,
    /// Read only the sessions whose id starts with this. Such a scan is no basis for a plan.
    pub id_start: &'a str,
}

/// `half_moved` names the sessions that an interrupted sweep or restore left partly in the trash.
pub fn scan(
    folders: &Folders,
    live_window: SignedDuration,
    half_moved: HashMap<String, Evidence>,
    options: &Options,
    progress: &ProgressBar,
) -> Result<(Scan, Registry)> {
    let (listing, registry) = rayon::join(
        || listing::list(&folders.claude, options.id_start),
        || Registry::read(folders, live_window),
    );
    let registry = registry?;
    let mut desktop = desktop::read(folders, &listing);
    // With no memory, which would mix this reading of a file up with the one as a session.
    let mut reader = PartReader::new(Detail::Evidence, None);
    for (id, evidence) in loose_subagents::evidence(&listing, &mut reader) {
        desktop.mentions.entry(id).or_default().push(evidence);
    }
    desktop.add_sync_copies(listing.sync_copies);
    let mut cowork = if options.with_cowork {
        Cowork::read(folders, &mut desktop, options.memory)
    } else {
        Cowork::default()
    };

    let mut problems = listing.unlisted_sides;
    problems.extend(registry.problems().cloned());
    let mut own_evidence = half_moved;
    let restored_file: Arc<Path> = folders.own().restored().into();
    match restored::read(&folders.own()) {
        Ok(ids) => ids.into_iter().for_each(|id| {
            own_evidence.entry(id).or_insert(Evidence::new(Sign::Restored, &restored_file));
        }),
        Err(error) => problems.push(Problem::new(&restored_file, error)),
    }
    let projects = folders.claude.join(PROJECTS);
    let unlisted = listing.unlisted_projects.first().map(|problem| problem.path.clone());
    let unlisted = unlisted.or_else(|| (!projects.is_dir()).then(|| projects.into()));
    let judge = Judge {
        desktop: &desktop,
        registry: &registry,
        detail: options.detail,
        tasks: &desktop.tasks,
        own_evidence: &own_evidence,
        holds_all: problems.first().map(Problem::evidence),
        holds_ghosts: unlisted.map(|path| Evidence::new(Sign::ProjectsUnlisted, &path)),
    };

    let cowork_judge = Judge { tasks: &cowork.tasks, ..judge.clone() };

    let mut groups = group::gather(listing.by_id, &desktop.records);
    groups.extend(cowork.groups());
    progress.set_length(groups.len() as u64);
    let all = Mutex::new(Sessions::default());
    let new_reader = || PartReader::new(options.detail, options.memory);
    // Borrowed: freeing another thread's memory makes the threads contend for the allocator.
    groups.par_iter().for_each_init(new_reader, |reader, group| {
        match group.source {
            Source::Code => read_group(group, &judge, reader, &all),
            Source::Cowork => read_cowork_group(group, &cowork, &cowork_judge, reader, &all),
        }
        progress.inc(1);
    });
    drop(groups);
    let mut all = all.into_inner().expect("no scanning thread panicked");

    problems.extend(listing.unlisted_projects);
    problems.append(&mut desktop.unreadable);
    problems
        .extend(desktop.data_dirs.iter().flat_map(|data_dir| data_dir.unreadable_lists.clone()));
    problems.append(&mut cowork.problems);
    problems.append(&mut all.problems);
    problems.sort_by(|a, b| a.path.cmp(&b.path));
    problems.dedup_by(|a, b| a.path == b.path);
    all.ordinary.sort_unstable_by(|a, b| a.ids.cmp(&b.ids));
    let Sessions { mut runs, ordinary, working_dirs, lost_links, .. } = all;
    lost_links::protect_unclaimed_runs(&mut runs, lost_links);
    let Desktop { data_dirs, tasks, leases, lists, .. } = desktop;
    Ok((
        Scan {
            runs,
            ordinary,
            data_dirs,
            tasks,
            cowork_tasks: cowork.tasks,
            leases,
            lists,
            working_dirs,
            problems,
        },
        registry,
    ))
}

fn read_group(group: &Group, judge: &Judge, reader: &mut PartReader, all: &Mutex<Sessions>) {
    let transcripts = group.files.iter().filter(|found| found.kind == FileKind::Transcript);
    let parts: Vec<_> =
        transcripts.map(|found| reader.read(found.path.clone(), Speaker::Session)).collect();
    let working_dir = parts.first().and_then(|part| part.reading.cwd.clone());
    let has_kickoff = parts.iter().any(|part| part.reading.routine.is_some());
    let session = judge.session(group, parts, || SideFiles::read(&group.files, reader));

    let mut all = all.lock().expect("no scanning thread panicked");
    all.problems.append(&mut reader.problems);
    all.working_dirs.extend(working_dir);
    if let Session::Run(run) | Session::Foreign(run) = &session
        && !has_kickoff
    {
        all.lost_links.extend(LostLink::of(group, run));
    }
    match session {
        Session::Run(run) => all.runs.push(run),
        Session::Ordinary(ordinary) => all.ordinary.push(ordinary),
        Session::Foreign(_) | Session::Nothing => {}
    }
}

/// Cowork's conversations are not listed, as Claude Code's own cleanup is no concern of theirs.
fn read_cowork_group(
    group: &Group,
    cowork: &Cowork,
    judge: &Judge,
    reader: &mut PartReader,
    all: &Mutex<Sessions>,
) {
    let (parts, sides) = cowork.read_folders(group, judge.desktop, reader);
    let session = judge.session(group, parts, || sides);
    let mut all = all.lock().expect("no scanning thread panicked");
    all.problems.append(&mut reader.problems);
    if let Session::Run(run) = session {
        all.runs.push(run);
    }
}
