//! Reads the desktop app's data dirs: their records, and what protects those.

mod data_dir;
pub(super) mod lists;
pub mod record;
pub mod tasks;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

pub use self::data_dir::ScannedDataDir;
pub use self::lists::ReadLists;
use self::record::{NotRead, Record};
use self::tasks::{TaskLists, Tasks};
use super::Leases;
use super::folders::{self, DataDir, Folders};
use super::listing::{Found, Listing, owned_entries, subfolders};
use crate::model::evidence::{Evidence, Sign};
use crate::model::layout;
use crate::model::run::Root;
use crate::sys::files::{self, Problem};

/// All that the data dirs hold.
#[derive(Default)]
pub struct Desktop {
    pub data_dirs: Vec<ScannedDataDir>,
    pub records: Vec<Record>,
    /// What one file says about a session of another, by that session's id.
    pub mentions: HashMap<String, Vec<Evidence>>,
    /// Records and folders of records that cannot be read. Any run may be theirs.
    pub unreadable: Vec<Problem>,
    /// Files of unsent messages that cannot be read. Each holds back its own run.
    pub unreadable_messages: Vec<Problem>,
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
        let mut unreadable = Vec::new();
        if let Err(error) = data_dir.path.metadata() {
            unreadable.push(Problem::new(&data_dir.path, error));
        }
        let orgs = orgs(&data_dir.path.join(layout::RECORDS), &mut unreadable);
        let found = self.list_records(&orgs, &mut unreadable);
        // A folder that cannot be listed may hide both a record and a task list.
        let mut unreadable_records = unreadable.clone();
        let index = self.data_dirs.len();
        let root = Root::DataDir(data_dir.path.as_path().into());
        let now = folders.now();
        let results = found
            .into_par_iter()
            .map(|(id, found)| Record::read(id, found, root.clone(), index, now))
            .collect();
        let mut records = self.accept_records(results, &mut unreadable_records);
        self.unreadable.append(&mut unreadable_records);

        self.add_pins_and_leases(&data_dir.path, &mut unreadable);
        let mut lists = TaskLists::default();
        for org in &orgs {
            self.add_task_list(org, &mut lists, &mut unreadable);
            unreadable.extend(self.add_staged(&org.join("imported-staging")).err());
        }
        lists.may_hide_tasks |= !unreadable.is_empty();
        tasks::add(&mut self.tasks, &lists, &records, now);
        self.data_dirs.push(ScannedDataDir::new(
            data_dir,
            folders,
            &lists.tasks,
            &records,
            listing,
            unreadable,
        ));
        self.records.append(&mut records);
    }

    /// Lists the files of the records in these folders, and notes what lies beside them.
    pub(super) fn list_records(
        &mut self,
        orgs: &[PathBuf],
        unreadable: &mut Vec<Problem>,
    ) -> Vec<(String, Found)> {
        let mut found = Vec::new();
        for org in orgs {
            unreadable.extend(self.add_unsent_messages(&org.join("waiting-input")).err());
            match owned_entries(org, layout::in_org) {
                Ok(entries) => {
                    found.extend(entries.owned);
                    self.tombstones.extend(entries.tombstones);
                    self.add_sync_copies(entries.sync_copies);
                }
                Err(problem) => unreadable.push(problem),
            }
        }
        found.sort_by(|a, b| a.1.path.as_os_str().cmp(b.1.path.as_os_str()));
        found
    }

    /// Notes what each record, read or not, may say about other sessions.
    pub(super) fn accept_records(
        &mut self,
        results: Vec<Result<Record, NotRead>>,
        unreadable: &mut Vec<Problem>,
    ) -> Vec<Record> {
        let accept = |result: Result<Record, NotRead>| {
            match result {
                Ok(record) => {
                    self.mention(record.parents.clone(), Sign::ForkParent, &record.file.path);
                    return Some(record);
                }
                Err(NotRead::Gone) => {}
                Err(NotRead::BeingSaved { id, path }) => {
                    self.mention(vec![id], Sign::UnreadableFile, &path)
                }
                Err(NotRead::Unreadable { ids, problem }) => {
                    self.mention(ids, Sign::UnreadableFile, &problem.path);
                    unreadable.push(problem);
                }
            }
            None
        };
        results.into_iter().filter_map(accept).collect()
    }

    fn add_pins_and_leases(&mut self, data_dir: &Path, unreadable: &mut Vec<Problem>) {
        let config: Arc<Path> = data_dir.join("claude_desktop_config.json").into();
        self.lists.add(&config);
        match lists::sidebar(&config) {
            Ok(sidebar) => {
                self.mention(sidebar.pinned, Sign::Pinned, &config);
                self.mention(sidebar.grouped, Sign::Grouped, &config);
            }
            Err(error) => unreadable.push(Problem::new(&config, error)),
        }
        for (id, path) in lists::worktrees(&data_dir.join("git-worktrees.json")) {
            self.leases.add(id, path);
        }
    }

    pub(super) fn add_task_list(
        &mut self,
        org: &Path,
        all: &mut TaskLists,
        unreadable: &mut Vec<Problem>,
    ) {
        let list: Arc<Path> = org.join(layout::TASK_LIST).into();
        self.lists.add(&list);
        match lists::tasks(&list) {
            Ok(None) => all.may_hide_tasks |= !files::is_absent(&list),
            Ok(Some(tasks)) => {
                let notified = tasks.iter().filter_map(|task| task.notify_session_id.clone());
                self.mention(notified.collect(), Sign::NotifyTarget, &list);
                all.tasks.extend(tasks);
                all.has_list = true;
            }
            Err(error) => unreadable.push(Problem::new(&list, error)),
        }
    }

    /// Notes each record that has a message which was typed, and not sent before the app quit.
    fn add_unsent_messages(&mut self, folder: &Path) -> Result<(), Problem> {
        self.lists.add(folder);
        for (id, found) in owned_entries(folder, layout::in_org)?.owned {
            self.lists.add(&found.path);
            match lists::has_unsent_message(&found.path) {
                Ok(false) => {}
                Ok(true) => self.mention(vec![id], Sign::UnsentReply, &found.path),
                Err(error) => {
                    self.mention(vec![id], Sign::UnreadableFile, &found.path);
                    self.unreadable_messages.push(Problem::new(&found.path, error));
                }
            }
        }
        Ok(())
    }

    fn add_staged(&mut self, staging: &Path) -> Result<(), Problem> {
        for (id, found) in owned_entries(staging, layout::in_project)?.owned {
            if found.path.symlink_metadata().is_ok_and(|metadata| metadata.is_dir()) {
                self.add_staged(&found.path)?;
            }
            self.staged.insert(id);
        }
        Ok(())
    }

    pub fn add_sync_copies(&mut self, copies: Vec<(String, Arc<Path>)>) {
        for (id, path) in copies {
            // The copy of a record may be all that is left of it, so what it names is held too.
            let is_record = id.starts_with(layout::RECORD_PREFIX);
            let bytes = if is_record { files::read(&path).ok().flatten() } else { None };
            let bytes = bytes.unwrap_or_default();
            self.mention(record::words(&bytes).chain([id]).collect(), Sign::SyncCopy, &path);
        }
    }

    fn mention(&mut self, ids: Vec<String>, sign: Sign, file: &Arc<Path>) {
        for id in ids {
            self.mentions.entry(id).or_default().push(Evidence::new(sign, file));
        }
    }
}

/// Every `<account>/<org>` folder. Account-sync scripts link them together; aliases count once.
pub(super) fn orgs(root: &Path, problems: &mut Vec<Problem>) -> Vec<PathBuf> {
    let accounts = subfolders(root, problems);
    let orgs = accounts.iter().flat_map(|account| subfolders(account, problems));
    folders::distinct(orgs).collect()
}
