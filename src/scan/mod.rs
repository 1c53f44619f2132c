//! Reads Claude's folders, and gathers what it finds into runs with evidence. Nothing here writes.

pub mod app;
pub mod app_watch;
pub mod cleanup;
pub mod cowork;
pub mod desktop;
mod earlier_reads;
pub mod figures;
pub mod folders;
mod group;
mod is_run;
mod judge;
mod listing;
mod loose_subagents;
mod lost_links;
mod records;
pub mod registry;
mod sessions;
mod side_files;
mod transcript;
pub mod transcript_file;
mod worktrees;

use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use indicatif::ProgressBar;
use jiff::SignedDuration;

use self::cowork::Cowork;
use self::desktop::tasks::{TaskState, Tasks};
use self::desktop::{ReadLists, ScannedDataDir};
pub use self::earlier_reads::EarlierReads;
pub use self::figures::Figures;
use self::folders::Folders;
use self::judge::Judge;
use self::registry::Registry;
use self::sessions::Sessions;
pub use self::side_files::release_reason;
pub use self::transcript::{Detail, closing};
pub use self::transcript_file::TranscriptReader;
pub use self::worktrees::Leases;
use crate::model::evidence::{Evidence, Problem, Sign};
use crate::model::layout::PROJECTS;
use crate::model::run::{Ordinary, Run, Source};
use crate::sys::own_dir::OwnDir;
use crate::trash::restored;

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
pub struct Options<'a> {
    pub detail: Detail,
    pub with_cowork: bool,
    pub earlier_reads: Option<&'a EarlierReads>,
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
    for (id, evidence) in loose_subagents::evidence(&listing) {
        desktop.mentions.entry(id).or_default().push(evidence);
    }
    desktop.add_sync_copies(listing.sync_copies);
    let cowork = if options.with_cowork {
        Cowork::read(folders, &mut desktop, options.earlier_reads)
    } else {
        Cowork::default()
    };

    // Any of these may hide what protects any run.
    let mut problems = listing.unlisted_sides;
    problems.extend(registry.problems().cloned());
    let mut own_evidence = half_moved;
    problems.extend(add_restored(&folders.own(), &mut own_evidence).err());

    let judge = Judge {
        desktop: &desktop,
        registry: &registry,
        detail: options.detail,
        tasks: &desktop.tasks,
        own_evidence: &own_evidence,
        holds_all: problems.first().map(Problem::evidence),
        holds_ghosts: unlisted_project(&folders.claude, &listing.unlisted_projects),
    };
    let mut groups = group::gather(listing.by_id, &desktop.records);
    groups.extend(cowork.groups());
    let sessions = Sessions::read(groups, &judge, &cowork, options.earlier_reads, progress);

    problems.extend(listing.unlisted_projects);
    problems.extend(desktop.unreadable);
    problems.extend(desktop.data_dirs.iter().flat_map(|dir| dir.unreadable_lists.clone()));
    problems.extend(cowork.problems);
    problems.extend(sessions.problems);
    problems.sort_by(|a, b| a.path.cmp(&b.path));
    problems.dedup_by(|a, b| a.path == b.path);
    let scan = Scan {
        runs: sessions.runs,
        ordinary: sessions.ordinary,
        data_dirs: desktop.data_dirs,
        tasks: desktop.tasks,
        cowork_tasks: cowork.tasks,
        leases: desktop.leases,
        lists: desktop.lists,
        working_dirs: sessions.working_dirs,
        problems,
    };
    Ok((scan, registry))
}

fn add_restored(own: &OwnDir, evidence: &mut HashMap<String, Evidence>) -> Result<(), Problem> {
    let file: Arc<Path> = own.restored().into();
    for id in restored::read(own).map_err(|error| Problem::new(&file, error))? {
        evidence.entry(id).or_insert(Evidence::new(Sign::Restored, &file));
    }
    Ok(())
}

/// A folder in which a missing transcript may be.
fn unlisted_project(claude_dir: &Path, unlisted: &[Problem]) -> Option<Evidence> {
    let projects = claude_dir.join(PROJECTS);
    let folder = match unlisted.first() {
        Some(problem) => problem.path.clone(),
        None if !projects.is_dir() => projects.into(),
        None => return None,
    };
    Some(Evidence::new(Sign::ProjectsUnlisted, &folder))
}
