//! Everything that knows Claude's files: its folders, transcripts and records, the registry of open
//! sessions, the app, and Claude Code's own cleanup. Nothing here writes.
//!
//! [`scan`] lists the folders (`listing.rs`, `desktop/`, `cowork/`), gathers the files of each
//! session (`group.rs`), and judges each (`judge.rs`).

pub mod app;
pub mod app_watch;
pub mod cleanup;
pub mod cowork;
pub mod desktop;
mod earlier_reads;
pub mod figures;
pub mod folders;
pub mod forks;
mod group;
mod is_run;
mod judge;
mod listing;
mod loose_subagents;
mod lost_links;
mod records;
pub mod registry;
pub mod run_files;
mod run_text;
mod sessions;
mod side_files;
pub mod task_names;
mod transcript;
pub mod transcript_file;
mod worktrees;

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use anyhow::Result;
use indicatif::ProgressBar;
use jiff::SignedDuration;

use self::cowork::Cowork;
use self::desktop::tasks::{TaskState, Tasks};
use self::desktop::{ReadLists, ScannedDataDir};
pub use self::earlier_reads::EarlierReads;
use self::folders::Folders;
use self::judge::Judge;
use self::registry::Registry;
pub use self::run_text::RunText;
use self::sessions::Sessions;
pub use self::side_files::release_reason;
pub use self::transcript::{Conversation, Detail, Passage, Role, TEXT_LIMIT};
pub use self::transcript_file::TranscriptReader;
pub use self::worktrees::Leases;
use crate::model::evidence::{Evidence, Sign};
use crate::model::layout::PROJECTS;
use crate::model::run::{Ordinary, Run, Source};
use crate::sys::files::Problem;

/// All the sessions in a Claude folder and its data dirs, with the evidence about each.
pub struct Scan {
    pub runs: Vec<Run>,
    pub ordinary: Vec<Ordinary>,
    pub data_dirs: Vec<ScannedDataDir>,
    pub tasks: Tasks,
    pub cowork_tasks: Tasks,
    pub leases: Leases,
    pub lists: ReadLists,
    pub registry: Registry,
    /// Whether Cowork's runs were read.
    pub has_cowork: bool,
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

/// How to scan.
#[derive(Clone, Copy)]
pub struct Options<'a> {
    pub detail: Detail,
    pub with_cowork: bool,
    /// For how long an unreadable registry entry with no pid in its name counts as open.
    pub live_window: SignedDuration,
    pub earlier_reads: Option<&'a EarlierReads>,
}

/// What our own files say about sessions.
#[derive(Default)]
pub struct OwnEvidence {
    pub by_id: HashMap<String, Evidence>,
    /// A file of ours that cannot be read, and so may protect any run.
    pub problems: Vec<Problem>,
}

/// Reads and judges every session.
pub fn scan(
    folders: &Folders,
    own: OwnEvidence,
    options: &Options,
    progress: &ProgressBar,
) -> Result<Scan> {
    let (listing, registry) = rayon::join(
        || listing::list(&folders.claude),
        || Registry::read(folders, options.live_window),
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
    problems.extend(own.problems);

    let judge = Judge {
        desktop: &desktop,
        registry: &registry,
        detail: options.detail,
        tasks: &desktop.tasks,
        own_evidence: &own.by_id,
        holds_all: problems.first().map(Evidence::unreadable),
        holds_ghosts: unlisted_project(&folders.claude, &listing.unlisted_projects),
    };
    let mut groups = group::gather(listing.by_id, &desktop.records);
    groups.extend(cowork.groups());
    let sessions = Sessions::read(groups, &judge, &cowork, options.earlier_reads, progress);

    problems.extend(listing.unlisted_projects);
    problems.extend(desktop.unreadable);
    problems.extend(desktop.unreadable_messages);
    problems.extend(desktop.data_dirs.iter().flat_map(|dir| dir.unreadable_lists.clone()));
    problems.extend(cowork.problems);
    problems.extend(sessions.problems);
    problems.sort_by(|a, b| a.path.cmp(&b.path));
    problems.dedup_by(|a, b| a.path == b.path);
    Ok(Scan {
        has_cowork: options.with_cowork,
        registry,
        runs: sessions.runs,
        ordinary: sessions.ordinary,
        data_dirs: desktop.data_dirs,
        tasks: desktop.tasks,
        cowork_tasks: cowork.tasks,
        leases: desktop.leases,
        lists: desktop.lists,
        working_dirs: sessions.working_dirs,
        problems,
    })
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
