//! The git worktrees that a run has left behind. They are reported, and never touched: on macOS,
//! even a look into a project can leave a job hanging on a privacy prompt.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use super::group::SessionFiles;
use super::transcript_file::Transcript;
use crate::model::run::Source;

/// Which record holds which worktree. The app pools them, and may lend a run's worktree to an
/// ordinary session.
#[derive(Default)]
pub struct Leases {
    by_record: HashMap<String, Vec<PathBuf>>,
    holders: HashMap<PathBuf, String>,
}

impl Leases {
    pub fn add(&mut self, record_id: String, worktree: PathBuf) {
        self.holders.insert(worktree.clone(), record_id.clone());
        self.by_record.entry(record_id).or_default().push(worktree);
    }

    /// Whether a session with none of these ids holds the worktree.
    pub fn is_anothers(&self, worktree: &Path, ids: &[String]) -> bool {
        self.holders.get(worktree).is_some_and(|holder| !ids.contains(holder))
    }
}

/// Lists the worktrees that a run has held or worked in, except those that another session holds
/// now.
pub fn of(group: &SessionFiles, transcripts: &[Transcript], leases: &Leases) -> Vec<PathBuf> {
    // Nothing of a Cowork record may be printed but its ids, its task and its times.
    if group.source == Source::Cowork {
        return Vec::new();
    }
    let leased = group.ids.iter().filter_map(|id| leases.by_record.get(id)).flatten();
    let recorded = group.records.iter().filter_map(|record| record.worktree.as_ref());
    let cwds = group
        .records
        .iter()
        .map(|record| &record.cwd)
        .chain(transcripts.iter().map(|transcript| &transcript.reading.cwd));
    let entered =
        cwds.flatten().filter_map(|cwd| Path::new(cwd).ancestors().find(|path| is_worktree(path)));
    let all: BTreeSet<_> = leased.chain(recorded).map(PathBuf::as_path).chain(entered).collect();
    all.into_iter()
        .filter(|path| !leases.is_anothers(path, &group.ids))
        .map(Path::to_owned)
        .collect()
}

fn is_worktree(path: &Path) -> bool {
    path.parent().is_some_and(|parent| parent.ends_with(".claude/worktrees"))
}
