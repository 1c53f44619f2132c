//! Finds Cowork's scheduled runs. Each is a record in a data dir, with a folder beside it. They are
//! gathered here, and then judged like any other run.

pub mod pile;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::desktop::record::Record;
use super::desktop::tasks::{self, TaskLists, Tasks};
use super::desktop::{self, Desktop};
use super::earlier_reads::EarlierReads;
use super::folders::Folders;
use super::group::SessionFiles;
use super::listing::Found;
use super::run_files::Transcripts;
use super::side_files::SideFiles;
use super::transcript::Speaker;
use super::transcript_file::{Transcript, TranscriptReader};
use crate::model::evidence::{Evidence, Sign};
use crate::model::layout::{self, COWORK, OUTPUTS, SKILLS_PLUGIN, UPLOADS};
use crate::model::run::{FileKind, Root, RunFile, Source};
use crate::sys::files::{self, Problem, Tree};

/// How many records are read in parallel. A record can be 7 MB, and is read whole.
const RECORDS_AT_ONCE: usize = 4;

#[derive(Default)]
pub struct Cowork {
    records: Vec<Record>,
    /// The ids of the records that share each short id, keyed by their folder and that short id.
    short_names: HashMap<(PathBuf, String), BTreeSet<String>>,
    pub tasks: Tasks,
    pub problems: Vec<Problem>,
    /// Evidence of a list or a folder that cannot be read, and so may protect any of these runs.
    holds_all: Option<Evidence>,
}

impl Cowork {
    /// Reads Cowork's records and task lists in every data dir. What they say about other sessions
    /// goes into `desktop`.
    pub fn read(
        folders: &Folders,
        desktop: &mut Desktop,
        earlier_reads: Option<&EarlierReads>,
    ) -> Cowork {
        let mut cowork = Cowork::default();
        for (index, data_dir) in folders.data_dirs.iter().enumerate() {
            let mut unreadable = Vec::new();
            let orgs = orgs(&data_dir.path, &mut unreadable);
            let found = desktop.list_records(&orgs, &mut unreadable);
            let mut lists = TaskLists::default();
            orgs.iter().for_each(|org| desktop.add_task_list(org, &mut lists, &mut unreadable));
            lists.may_hide_tasks |= !unreadable.is_empty();
            cowork.holds_all = cowork.holds_all.or(unreadable.first().map(Evidence::unreadable));
            cowork.problems.append(&mut unreadable);
            cowork.note_short_names(&found);

            let root = Root::DataDir(data_dir.path.as_path().into());
            let now = folders.now();
            let read = |(id, found): (String, Found)| {
                if let Some(record) =
                    earlier_reads.and_then(|reads| reads.recall_record(&found.path, index))
                {
                    return Ok(record);
                }
                let record = Record::read(id, found, root.clone(), index, now)?;
                earlier_reads.inspect(|reads| reads.keep_record(&record));
                Ok(record)
            };
            let results = a_few_at_once(found).map(read).collect();
            let mut records = desktop.accept_records(results, &mut cowork.problems);
            for record in records.iter_mut().filter(|record| !record.is_scheduled) {
                record.task = None;
            }
            tasks::add(&mut cowork.tasks, &lists, &records, now);
            desktop.data_dirs[index].cowork_rows =
                records.iter().filter(|record| record.task.is_some()).count();
            cowork.records.append(&mut records);
        }
        cowork
    }

    fn note_short_names(&mut self, found: &[(String, Found)]) {
        for (id, found) in found {
            if let (Some(org), Some(short)) = (found.path.parent(), layout::short_id(id)) {
                self.short_names
                    .entry((org.to_owned(), short.to_owned()))
                    .or_default()
                    .insert(id.clone());
            }
        }
    }

    /// Returns one group for each scheduled run, with every copy of its record.
    pub fn groups(&self) -> Vec<SessionFiles<'_>> {
        let mut copies: BTreeMap<&str, Vec<&Record>> = BTreeMap::new();
        self.records
            .iter()
            .for_each(|record| copies.entry(record.session_id()).or_default().push(record));
        let groups = copies.into_values().map(|records| {
            let ids: BTreeSet<_> =
                records.iter().flat_map(|record| record.ids()).cloned().collect();
            SessionFiles {
                source: Source::Cowork,
                ids: ids.into_iter().collect(),
                files: Vec::new(),
                records,
            }
        });
        groups.filter(|group| group.task().is_some()).collect()
    }

    /// Reads a run's folders. Returns the transcripts in them, and the folders themselves as side
    /// files.
    pub fn read_folders(
        &self,
        group: &SessionFiles,
        desktop: &Desktop,
        reader: &mut TranscriptReader,
    ) -> (Vec<Transcript>, SideFiles) {
        let mut transcripts = Vec::new();
        let mut sides =
            SideFiles { evidence: Vec::from_iter(self.holds_all.clone()), ..SideFiles::default() };
        let mut seen = BTreeSet::new();
        for record in &group.records {
            for name in layout::cowork_folder_names(&record.id) {
                let folder = record.file.path.with_file_name(&name);
                if files::is_absent(&folder) || !seen.insert(files::real_path(&folder)) {
                    continue;
                }
                if self.could_be_anothers(record, &name) {
                    sides.evidence.push(Evidence::new(Sign::SharedFolder, &folder.into()));
                    continue;
                }
                let is_ours = desktop.data_dirs[record.data_dir].ours;
                let file =
                    read_folder(&folder, &record.file.root, reader, &mut transcripts, &mut sides);
                sides.files.extend(file.filter(|_| is_ours));
            }
        }
        sides.evidence.extend(sides.subagents.iter().flat_map(Transcript::evidence));
        (transcripts, sides)
    }

    /// Whether the folder is named by a short id that fits another record too.
    fn could_be_anothers(&self, record: &Record, folder_name: &str) -> bool {
        let short = layout::short_id(&record.id)
            .filter(|short| folder_name.trim_start_matches(layout::RECORD_PREFIX) == *short);
        let key = record.file.path.parent().map(Path::to_owned).zip(short.map(str::to_owned));
        key.and_then(|key| self.short_names.get(&key)).is_some_and(|owners| owners.len() > 1)
    }
}

/// Reads one folder of a run into `transcripts` and `sides`. Returns it as a file to move,
/// or `None` if it is not a real folder.
fn read_folder(
    folder: &Path,
    root: &Root,
    reader: &mut TranscriptReader,
    transcripts: &mut Vec<Transcript>,
    sides: &mut SideFiles,
) -> Option<RunFile> {
    let Some(metadata) = folder.symlink_metadata().ok().filter(|metadata| metadata.is_dir()) else {
        sides.evidence.push(Evidence::new(Sign::NotAFile, &folder.into()));
        return None;
    };
    // These two folders are stamped before they are listed, so that a file that arrives later shows
    // as a change.
    let stamp = |name: &str| {
        Some((
            PathBuf::from(name),
            files::stamp(&folder.join(name)).ok().filter(|stamp| stamp.len == 0)?,
        ))
    };
    let mut inner: Vec<_> = [OUTPUTS, UPLOADS].into_iter().filter_map(stamp).collect();
    let mut tree = Tree::of(folder);
    let found = Transcripts::among(&tree, folder, FileKind::CoworkFolder);
    sides.bytes += tree.bytes();
    for (name, sign) in [(UPLOADS, Sign::Upload), (OUTPUTS, Sign::Output)] {
        let subfolder = folder.join(name);
        if has_file_in(&tree, &subfolder) {
            sides.evidence.push(Evidence::new(sign, &subfolder.into()));
        }
    }
    if let Some(copy) = found.sync_copies.first() {
        sides.evidence.push(Evidence::new(Sign::SyncCopy, &copy.as_path().into()));
    }
    sides.evidence.extend(tree.unreadable.first().map(Evidence::unreadable));
    reader.problems.append(&mut tree.unreadable);

    let own = reader.read_all(found.own, Speaker::Session);
    let subagents = reader.read_all(found.subagents, Speaker::Subagent);
    inner.extend(own.iter().chain(&subagents).filter_map(|transcript| transcript.inside(folder)));
    transcripts.extend(own);
    sides.subagents.extend(subagents);
    let file =
        RunFile::new(folder.into(), root.clone(), FileKind::CoworkFolder, (&metadata).into());
    Some(RunFile { inner: inner.into(), ..file })
}

/// Whether the tree has a file in this folder, other than a file manager's litter.
fn has_file_in(tree: &Tree, folder: &Path) -> bool {
    let mut inside = tree.files.iter().filter(|(path, _)| path.starts_with(folder));
    inside.any(|(path, _)| !path.file_name().is_some_and(files::is_litter))
}

/// Lists Cowork's `<account>/<org>` folders in a data dir.
fn orgs(data_dir: &Path, problems: &mut Vec<Problem>) -> Vec<PathBuf> {
    let mut orgs = desktop::orgs(&data_dir.join(COWORK), problems);
    orgs.retain(|org| !org.parent().is_some_and(|account| account.ends_with(SKILLS_PLUGIN)));
    orgs
}

fn a_few_at_once<T: Send>(records: Vec<T>) -> impl ParallelIterator<Item = T> {
    let share = records.len().div_ceil(RECORDS_AT_ONCE);
    records.into_par_iter().with_min_len(share)
}
