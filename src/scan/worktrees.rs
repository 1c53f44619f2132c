//! The git worktrees that a run has left behind. They are reported, and never touched.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::desktop::Desktop;
use super::group::Group;
use super::part::Part;

pub fn of(group: &Group, parts: &[Part], desktop: &Desktop) -> Vec<PathBuf> {
    let leased = group.ids.iter().filter_map(|id| desktop.worktrees.get(id)).flatten();
    let recorded = group.records.iter().filter_map(|record| record.worktree.as_ref());
    let cwds = group
        .records
        .iter()
        .map(|record| &record.cwd)
        .chain(parts.iter().map(|part| &part.reading.cwd));
    let entered = cwds.flatten().filter_map(|cwd| {
        let is_worktree = |path: &&Path| {
            path.parent().is_some_and(|parent| parent.ends_with(".claude/worktrees"))
        };
        Path::new(cwd).ancestors().find(is_worktree)
    });
    let all: BTreeSet<_> = leased.chain(recorded).map(PathBuf::as_path).chain(entered).collect();
    all.into_iter().filter(|path| path.is_dir()).map(Path::to_owned).collect()
}
