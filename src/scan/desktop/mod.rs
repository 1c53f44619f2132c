//! Reads the desktop app's data dirs: their records, and what protects those.

pub mod cowork;
mod data_dir;
mod lists;
pub mod record;
pub mod tasks;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;
use rayon::prelude::*;

pub use self::data_dir::ScannedDataDir;
pub use self::lists::ReadLists;
use self::record::{NotRead, Record};
use self::tasks::{TaskLists, Tasks};
use super::Leases;
use super::listing::{Found, Listing, owned_entries, subfolders};
use crate::evidence::{Evidence, Problem, Sign};
use crate::folders::Folders;
use crate::folders::{self, DataDir};
use crate::layout;
use crate::run::Root;

#[derive(Default)]
pub struct Desktop {
    pub data_dirs: Vec<ScannedDataDir>,
    pub records: Vec<Record>,
    /// What one file says about a session of another, by that session's id.
    pub mentions: HashMap<String, Vec<Evidence>>,
    /// Records and folders of records that cannot be read. Any run may be theirs.
    pub unreadable: Vec<Problem>,
    /// Ids of transcripts that the app holds in `imported-staging/`.
    pub staged: HashSet<String>,
    /// Ids of sessions that were deleted in the app.
    pub tombstones: HashSet<String>,
    pub tasks: Tasks,
    pub lists: ReadLists,
    pub leases: Leases,
}

pub fn read(folders: &Folders, listing: &Listing) -> Desktop {
    let mut desktop = Desktop::default();
    for data_dir in &folders.data_dirs {
        desktop.add_data_dir(data_dir, folders, listing);
    }
    desktop
}

impl Desktop {
    fn add_data_dir(&mut self, data_dir: &DataDir, folders: &Folders, listing: &Listing) {
        let mut unreadable_lists = Vec::new();
        if let Err(error) = data_dir.path.metadata() {
            unreadable_lists.push(Problem::new(&data_dir.path, error));
        }
        let orgs = orgs(&data_dir.path.join(layout::RECORDS), &mut unreadable_lists);
        let mut found = Vec::new();
        for org in &orgs {
            match owned_entries(org, "", layout::in_org) {
                Ok(entries) => {
                    found.extend(entries.owned);
                    self.tombstones.extend(entries.tombstones);
                    self.add_sync_copies(entries.sync_copies);
                }
                Err(problem) => unreadable_lists.push(problem),
            }
        }
        // A folder that cannot be listed may hide both a record and a task list.
        self.unreadable.extend_from_slice(&unreadable_lists);
        let first_record = self.records.len();
        self.add_records(found, Root::DataDir(data_dir.path.as_path().into()), folders.now());
        let tasks = self.add_lists(&data_dir.path, &orgs, &mut unreadable_lists);

        let records = &self.records[first_record..];
        tasks::add(&mut self.tasks, &tasks, records, folders.now());
        self.data_dirs.push(ScannedDataDir::new(
            data_dir,
            folders,
            &tasks.tasks,
            records,
            listing,
            unreadable_lists,
        ));
    }

    fn add_records(&mut self, mut found: Vec<(String, Found)>, root: Root, now: Timestamp) {
        found.sort_by(|a, b| a.1.path.as_os_str().cmp(b.1.path.as_os_str()));
        let data_dir = self.data_dirs.len();
        let read = found
            .into_par_iter()
            .map(|(id, found)| Record::read(id, found, root.clone(), data_dir, now));
        for result in read.collect::<Vec<_>>() {
            match result {
                Ok(record) => {
                    self.mention(record.parents.clone(), Sign::ForkParent, &record.file.path);
                    self.records.push(record);
                }
                Err(NotRead::Gone) => {}
                Err(NotRead::BeingSaved { id, path }) => {
                    self.mention(vec![id], Sign::UnreadableFile, &path)
                }
                Err(NotRead::Unreadable { ids, problem }) => {
                    self.mention(ids, Sign::UnreadableFile, &problem.path);
                    self.unreadable.push(problem);
                }
            }
        }
    }

    fn add_lists(
        &mut self,
        data_dir: &Path,
        orgs: &[PathBuf],
        unreadable: &mut Vec<Problem>,
    ) -> TaskLists {
        let config: Arc<Path> = data_dir.join("claude_desktop_config.json").into();
        self.lists.add(&config);
        match lists::pins(&config) {
            Ok(ids) => self.mention(ids, Sign::Pinned, &config),
            Err(error) => unreadable.push(Problem::new(&config, error)),
        }
        for (id, path) in lists::worktrees(&data_dir.join("git-worktrees.json")) {
            self.leases.add(id, path);
        }
        let mut all = TaskLists::default();
        for org in orgs {
            let list: Arc<Path> = org.join("scheduled-tasks.json").into();
            self.lists.add(&list);
            match lists::tasks(&list) {
                Ok(None) => {}
                Ok(Some(tasks)) => {
                    let notified = tasks.iter().filter_map(|task| task.notify_session_id.clone());
                    self.mention(notified.collect(), Sign::NotifyTarget, &list);
                    all.tasks.extend(tasks);
                    all.are_complete = true;
                }
                Err(error) => unreadable.push(Problem::new(&list, error)),
            }
            if let Err(problem) = self.add_staged(&org.join("imported-staging")) {
                unreadable.push(problem);
            }
        }
        all.are_complete &= unreadable.is_empty();
        all
    }

    fn add_staged(&mut self, staging: &Path) -> Result<(), Problem> {
        for (id, found) in owned_entries(staging, "", layout::in_project)?.owned {
            if found.path.symlink_metadata().is_ok_and(|metadata| metadata.is_dir()) {
                self.add_staged(&found.path)?;
            }
            self.staged.insert(id);
        }
        Ok(())
    }

    pub fn add_sync_copies(&mut self, copies: Vec<(String, Arc<Path>)>) {
        for (id, path) in copies {
            self.mention(vec![id], Sign::SyncCopy, &path);
        }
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
    folders::distinct(orgs).collect()
}
