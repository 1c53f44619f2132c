//! The desktop app's stores: their records, what protects those, and whose they are.

pub mod cowork;
pub mod dirs;
mod lists;
pub mod record;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use self::dirs::{DataDir, NamedBy};
use self::lists::Task;
use self::record::Record;
use super::Folders;
use super::folder::{Found, Listing, owned_entries, subfolders};
use crate::run::{Evidence, Problem, Sign};
use crate::{files, layout};

/// One data dir of the app.
#[derive(Debug)]
pub struct Store {
    pub path: PathBuf,
    /// Whether its records may be removed. Otherwise they only protect, so that trying the tool on
    /// a copy of the Claude folder cannot empty the real app.
    pub ours: bool,
    /// Its routines' records, with copies counted once.
    pub rows: usize,
    /// Pin or task lists that cannot be read. They hold back its runs.
    pub unreadable_lists: Vec<Problem>,
    /// Something shows that its transcripts are kept in this Claude folder.
    anchored: bool,
    /// Set if it also serves another Claude folder that exists: the tasks known to be ours.
    shared_except: Option<HashSet<String>>,
}

impl Store {
    /// Whether a transcript of this task would be in this Claude folder, if it existed.
    pub fn keeps_transcripts_here(&self, task: &str) -> bool {
        self.anchored && self.shared_except.as_ref().is_none_or(|ours| ours.contains(task))
    }
}

#[derive(Default)]
pub struct Desktop {
    pub stores: Vec<Store>,
    pub records: Vec<Record>,
    /// What one file says about a session of another, by that session's id.
    pub mentions: HashMap<String, Vec<Evidence>>,
    /// Records and folders of records that cannot be read. Any run may be theirs.
    pub unreadable: Vec<Problem>,
    /// Ids of transcripts that the app holds in `imported-staging/`.
    pub staged: HashSet<String>,
    pub worktrees: HashMap<String, Vec<PathBuf>>,
}

pub fn read(folders: &Folders, listing: &Listing) -> Desktop {
    let mut desktop = Desktop::default();
    for data_dir in &folders.data_dirs {
        desktop.add_store(data_dir, folders, listing);
    }
    desktop
}

impl Desktop {
    fn add_store(&mut self, data_dir: &DataDir, folders: &Folders, listing: &Listing) {
        let mut unreadable_lists = Vec::new();
        let orgs = orgs(&data_dir.path.join(layout::RECORDS), &mut unreadable_lists);
        let mut found = Vec::new();
        for org in &orgs {
            match owned_entries(org, layout::in_org) {
                Ok(entries) => found.extend(entries),
                Err(problem) => unreadable_lists.push(problem),
            }
        }
        // A folder that cannot be listed may hide both a record and a task list.
        self.unreadable.extend_from_slice(&unreadable_lists);
        let first_record = self.records.len();
        self.add_records(found);
        let tasks = self.add_lists(&data_dir.path, &orgs, &mut unreadable_lists);

        let records = &self.records[first_record..];
        let (here, elsewhere): (Vec<_>, Vec<_>) = tasks
            .iter()
            .filter_map(|task| Some((task.id.clone(), task.file_path.as_deref()?)))
            .partition(|(_, file)| {
                file.ancestors().any(|it| files::same_place(it, &folders.claude))
            });
        let other_exists = elsewhere.iter().any(|(_, file)| claude_folder_of(file).is_dir());
        let is_default =
            files::same_place(&folders.claude, &folders.environment.default_claude_dir());
        let rows: HashSet<_> =
            records.iter().filter(|it| it.task.is_some()).map(Record::session_id).collect();
        self.stores.push(Store {
            path: data_dir.path.clone(),
            ours: !here.is_empty()
                || (elsewhere.is_empty() && is_default)
                || data_dir.named_by == NamedBy::Flag
                // A copy of the Claude folder has a copy of the config.
                || (data_dir.named_by == NamedBy::Config && !other_exists),
            rows: rows.len(),
            unreadable_lists,
            anchored: !here.is_empty()
                || records
                    .iter()
                    .flat_map(|it| &it.transcript_ids)
                    .any(|id| listing.has_transcript(id)),
            shared_except: other_exists
                .then(|| here.into_iter().filter_map(|(id, _)| id).collect()),
        });
    }

    fn add_records(&mut self, mut found: Vec<(String, Found)>) {
        found.sort_by(|a, b| a.1.path.as_os_str().cmp(b.1.path.as_os_str()));
        let store = self.stores.len();
        let read = found.into_par_iter().map(|(id, found)| Record::read(id, found, store));
        for result in read.collect::<Vec<_>>() {
            match result {
                Ok(record) => {
                    self.mention(record.parents.clone(), Sign::ForkParent, &record.file.path);
                    self.records.push(record);
                }
                Err(unreadable) => {
                    self.mention(unreadable.ids, Sign::UnreadableFile, &unreadable.problem.path);
                    self.unreadable.push(unreadable.problem);
                }
            }
        }
    }

    fn add_lists(
        &mut self,
        data_dir: &Path,
        orgs: &[PathBuf],
        bad: &mut Vec<Problem>,
    ) -> Vec<Task> {
        let config: Arc<Path> = data_dir.join("claude_desktop_config.json").into();
        match lists::pins(&config) {
            Ok(ids) => self.mention(ids, Sign::Pinned, &config),
            Err(error) => bad.push(Problem::new(&config, error)),
        }
        for (id, path) in lists::worktrees(&data_dir.join("git-worktrees.json")) {
            self.worktrees.entry(id).or_default().push(path);
        }
        let mut all_tasks = Vec::new();
        for org in orgs {
            let list: Arc<Path> = org.join("scheduled-tasks.json").into();
            match lists::tasks(&list) {
                Ok(tasks) => {
                    let notified = tasks.iter().filter_map(|task| task.notify_session_id.clone());
                    self.mention(notified.collect(), Sign::NotifyTarget, &list);
                    all_tasks.extend(tasks);
                }
                Err(error) => bad.push(Problem::new(&list, error)),
            }
            if let Err(problem) = self.add_staged(&org.join("imported-staging")) {
                bad.push(problem);
            }
        }
        all_tasks
    }

    fn add_staged(&mut self, staging: &Path) -> Result<(), Problem> {
        for (id, found) in owned_entries(staging, layout::in_project)? {
            if found.path.symlink_metadata().is_ok_and(|metadata| metadata.is_dir()) {
                self.add_staged(&found.path)?;
            }
            self.staged.insert(id);
        }
        Ok(())
    }

    fn mention(&mut self, ids: Vec<String>, sign: Sign, file: &Arc<Path>) {
        for id in ids {
            self.mentions.entry(id).or_default().push(Evidence::new(sign, file));
        }
    }
}

/// Every `<account>/<org>` folder. Account-sync scripts link them together; aliases count once.
fn orgs(root: &Path, problems: &mut Vec<Problem>) -> Vec<PathBuf> {
    let accounts = subfolders(root, problems);
    let orgs = accounts.iter().flat_map(|account| subfolders(account, problems));
    dirs::distinct(orgs).collect()
}

fn claude_folder_of(task_file: &Path) -> &Path {
    let tasks = task_file.ancestors().find(|folder| folder.ends_with("scheduled-tasks"));
    tasks.and_then(Path::parent).unwrap_or(task_file)
}
