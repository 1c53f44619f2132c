//! What all the attempts of one sweep have done, for its JSON and its exit code.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;

use super::attempt::Attempt;
use crate::trash::NotDone;
use crate::ui::json::{Json, Lazy};
use crate::ui::words;

#[derive(Default)]
pub struct Tally {
    refused: bool,
    swept: Vec<String>,
    skipped: Vec<NotDone>,
    failed: Vec<NotDone>,
    purged: Vec<String>,
    worktrees: BTreeSet<PathBuf>,
}

impl Tally {
    pub fn add(&mut self, Attempt { tidied, swept, .. }: &Attempt) {
        self.failed.extend(tidied.failures().cloned());
        self.purged.extend_from_slice(&tidied.purged.ids);
        let runs = || swept.runs.iter().map(|swept| swept.run);
        self.refused = swept.stopped_by.is_some();
        // What an earlier attempt left may have gone now.
        if !self.failed.is_empty() || !self.skipped.is_empty() {
            let gone: HashSet<_> = runs().map(|run| &run.id).collect();
            self.failed.retain(|run| !gone.contains(&run.session_id));
            self.skipped.retain(|run| !gone.contains(&run.session_id));
        }
        self.swept.extend(runs().map(|run| run.id.clone()));
        self.purged.extend_from_slice(&swept.purged.ids);
        self.skipped.extend_from_slice(&swept.skipped);
        self.failed.extend_from_slice(&swept.failed);
        self.worktrees.extend(swept.worktrees().into_iter().cloned());
    }

    pub fn has_failures(&self) -> bool {
        !self.failed.is_empty()
    }

    /// Adds the fields that `--yes` adds to those of a plan.
    pub fn add_to_json(&self, json: &mut Json) {
        json.add("dry_run", false);
        json.add("refused", self.refused);
        json.add("deleted", &self.swept);
        json.add("skipped", &self.skipped);
        json.add("failed", &self.failed);
        json.add("purged", &self.purged);
        json.add("worktrees", Lazy(self.worktrees.iter().map(|path| words::path(path))));
    }
}
