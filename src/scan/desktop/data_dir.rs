//! Works out whether a data dir's records belong to this Claude folder.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::lists::ListedTask;
use super::record::Record;
use crate::scan::folders::{DataDir, Folders};
use crate::scan::listing::Listing;
use crate::sys::files::{self, Problem, same_place};

/// One data dir of the app.
#[derive(Debug)]
pub struct ScannedDataDir {
    pub path: PathBuf,
    /// Whether its records may be removed. Otherwise they only protect, so that trying the tool on
    /// a copy of the Claude folder cannot empty the real app.
    pub ours: bool,
    /// The number of its routines' records, with copies counted once.
    pub rows: usize,
    /// The number of its records of Cowork runs. It is 0 unless those were read.
    pub cowork_rows: usize,
    /// Its lists of pins or tasks that cannot be read. They keep all of its runs.
    pub unreadable_lists: Vec<Problem>,
    /// Whether a task or a record shows that its transcripts are kept in this Claude folder.
    has_transcripts_here: bool,
    /// The tasks that are known to be this Claude folder's. It is `None` unless the data dir also
    /// serves another Claude folder that exists.
    our_tasks_if_shared: Option<HashSet<String>>,
}

impl ScannedDataDir {
    pub(super) fn new(
        data_dir: &DataDir,
        folders: &Folders,
        tasks: &[ListedTask],
        records: &[Record],
        listing: &Listing,
        unreadable_lists: Vec<Problem>,
    ) -> ScannedDataDir {
        let defined_in = |task: &ListedTask| {
            Some(claude_folder_of(&data_dir.path.join(task.file_path.as_ref()?)).to_owned())
        };
        let (here, elsewhere): (Vec<_>, Vec<_>) = tasks
            .iter()
            .filter_map(|task| Some((&task.id, defined_in(task)?)))
            .partition(|(_, folder)| same_place(folder, &folders.claude));
        // A folder that is gone is most likely `~/.claude` itself, before the home was renamed.
        let is_default_and_alone =
            folders.is_default() && elsewhere.iter().all(|(_, folder)| files::is_absent(folder));
        let is_shared = elsewhere.iter().any(|(_, folder)| folder.is_dir());
        let mut claimed = records.iter().flat_map(|record| &record.transcript_ids);
        let rows = records.iter().filter(|record| record.task.is_some()).map(Record::session_id);
        ScannedDataDir {
            path: data_dir.path.clone(),
            // Being named in the config is not enough, since a copy of the Claude folder has a copy
            // of the config.
            ours: !here.is_empty() || is_default_and_alone || data_dir.named_by_flag,
            rows: rows.collect::<HashSet<_>>().len(),
            cowork_rows: 0,
            unreadable_lists,
            has_transcripts_here: !here.is_empty() || claimed.any(|id| listing.has_transcript(id)),
            our_tasks_if_shared: is_shared
                .then(|| here.iter().filter_map(|&(id, _)| id.clone()).collect()),
        }
    }

    /// Whether a transcript of this task would be in this Claude folder, if it existed.
    pub fn keeps_transcripts_here(&self, task: &str) -> bool {
        self.has_transcripts_here
            && self.our_tasks_if_shared.as_ref().is_none_or(|ours| ours.contains(task))
    }
}

/// Returns the Claude folder whose `scheduled-tasks/` holds this file, or else the path as it is.
fn claude_folder_of(task_file: &Path) -> &Path {
    let tasks = task_file.ancestors().find(|folder| folder.ends_with("scheduled-tasks"));
    tasks.and_then(Path::parent).unwrap_or(task_file)
}
