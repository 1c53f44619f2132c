//! Moves runs into the trash.
//!
//! The manifest is on disk before anything moves. A moved run counts as swept only after the next
//! look at the app, the registry and its own files; until then a crash or a doubt sends it back.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use indicatif::ProgressBar;
use jiff::{SignedDuration, Timestamp};
use rayon::prelude::*;

use super::app_guard::AppGuard;
use super::contents::{self, Entry, Stage, Sweep};
use super::manifest::{self, Manifest, TrashedRun};
use super::purge::{self, Purge, Purged};
use super::restore::{self, App};
use super::{LockedTrash, NotDone, set_stage};
use crate::model::run::{FileKind, Run, RunFile};
use crate::plan::Plan;
use crate::plan::policy::Policy;
use crate::scan::app::Sighting;
use crate::scan::desktop::ReadLists;
use crate::scan::registry::Registry;
use crate::sys::files::{self, Stamp};
use crate::sys::{clock, disk, own_dir};

/// The first batch is short, so that even a brief gap of the app's makes progress.
const FIRST_BATCH: Duration = Duration::from_millis(50);
const BATCH: Duration = Duration::from_millis(200);
/// Some file systems round the mtime of a copy this much.
const MTIME_PRECISION: SignedDuration = SignedDuration::from_secs(2);

pub struct SweptRun<'a> {
    pub run: &'a Run,
    pub expires_at: Timestamp,
    pub is_archived: bool,
}

/// What a sweep did.
#[derive(Default)]
pub struct Swept<'a> {
    pub runs: Vec<SweptRun<'a>>,
    /// The runs that were changed or opened since the scan.
    pub skipped: Vec<NotDone>,
    pub failed: Vec<NotDone>,
    /// Those of `runs` that had no time to undo, and are gone for good.
    pub purged: Purged,
    /// The app, if it kept the sweep from starting or finishing.
    pub stopped_by: Option<Sighting>,
}

impl Swept<'_> {
    pub fn first_expiry(&self) -> Option<Timestamp> {
        self.runs.iter().map(|swept| swept.expires_at).min()
    }

    /// Whether any of its runs is in the trash, and not gone for good.
    pub fn can_be_undone(&self) -> bool {
        self.runs.len() > self.purged.ids.len()
    }

    /// The worktrees that its runs name. They may no longer exist.
    pub fn worktrees(&self) -> BTreeSet<&PathBuf> {
        self.runs.iter().flat_map(|swept| &swept.run.worktrees).collect()
    }

    fn leave(&mut self, run: &Run, why: Stays) {
        match why {
            Stays::Opened => {
                self.skipped.push(NotDone::new(&run.id, "a process has opened it since the scan"))
            }
            Stays::Changed => {
                self.skipped.push(NotDone::new(&run.id, "it has changed since the scan"))
            }
            Stays::Failed(error) => self.failed.push(NotDone::new(&run.id, error)),
        }
    }
}

/// Why a run that the plan takes stays all the same.
enum Stays {
    Opened,
    Changed,
    Failed(anyhow::Error),
}

impl From<anyhow::Error> for Stays {
    fn from(error: anyhow::Error) -> Self {
        Stays::Failed(error)
    }
}

/// Carries out one plan.
pub struct Sweeper<'a> {
    pub locked: &'a LockedTrash<'a>,
    pub guard: &'a AppGuard,
    /// What may be purged at the end, of this sweep's own runs.
    pub purge: Purge,
    /// What marks this sweep's manifest as one of its command's.
    pub command_id: &'a str,
    pub registry: Registry,
    pub lists: &'a ReadLists,
    pub progress: &'a ProgressBar,
    /// Is told of runs as soon as they are swept for certain.
    pub announce: &'a mut dyn FnMut(&[SweptRun]),
}

impl Sweeper<'_> {
    /// Moves the plan's due runs into the trash. `swept` is filled in as that goes on, so it is
    /// true after an error too.
    pub fn sweep<'r>(mut self, plan: &Plan<'r>, swept: &mut Swept<'r>) -> Result<()> {
        if plan.due().next().is_none() {
            return Ok(());
        }
        swept.stopped_by = self.look_for_app()?;
        if swept.stopped_by.is_some() {
            return Ok(());
        }

        let number = contents::next_number(&self.locked.folders.own());
        let listed = self.write_manifest(plan, number, swept)?;
        self.move_in_batches(listed, swept)?;

        // Purging also removes the folder of a sweep that took nothing.
        if swept.first_expiry().is_none_or(|expiry| expiry <= self.locked.folders.now()) {
            let mut own_runs = contents::read_one_sweep(&self.locked.folders.own(), number);
            swept.purged = purge::purge(self.locked, &mut own_runs, self.purge, self.progress);
            swept.failed.append(&mut swept.purged.failed);
        }
        Ok(())
    }

    fn look_for_app(&mut self) -> Result<Option<Sighting>> {
        self.registry.refresh()?;
        self.guard.look_again(self.locked.folders, &self.registry, self.lists)
    }

    /// Lists the due runs in a new sweep's manifest, and syncs it. Returns each with its entry in
    /// the trash.
    fn write_manifest<'r>(
        &self,
        plan: &Plan<'r>,
        number: u64,
        swept: &mut Swept,
    ) -> Result<impl Iterator<Item = (&'r Run, Entry)> + use<'r>> {
        let deleted_at = self.locked.folders.now();
        let command_id = Some(self.command_id.to_owned());
        let mut runs = Vec::new();
        let mut listed = Vec::new();
        let claude_dir = &self.locked.folders.claude;
        let describe = |(run, policy): (&'r Run, &Policy)| {
            (run, TrashedRun::of(run, claude_dir, clock::days_after(deleted_at, policy.undo_days)))
        };
        let described: Vec<_> = Vec::from_iter(plan.due()).into_par_iter().map(describe).collect();
        for (run, trashed) in described {
            match trashed {
                Some(trashed) => {
                    runs.push(run);
                    listed.push(trashed);
                }
                None => swept.failed.push(NotDone::new(
                    &run.id,
                    "a manifest cannot name its files; is a path not valid Unicode?",
                )),
            }
        }
        let own = self.locked.folders.own();
        let folder = contents::sweep_folder(&own, number);
        // If the trash could not be listed, the number may be an earlier sweep's.
        disk::make_new_folder(&folder)?;
        own_dir::write(
            &folder.join(manifest::FILE_NAME),
            Manifest { deleted_at, command_id: command_id.clone(), runs: &listed },
        )?;
        // The folders above the manifest may be new too.
        for parent in [&own.trash(), &own.0, &self.locked.folders.claude] {
            disk::sync_folder(parent)
                .with_context(|| format!("cannot sync {}", parent.display()))?;
        }
        self.progress.set_length(runs.len() as u64);
        let sweep = Arc::new(Sweep { number, folder, deleted_at, command_id });
        let entry =
            move |(index, run)| Entry { sweep: sweep.clone(), index, stage: Stage::Sweeping, run };
        Ok(runs.into_iter().zip(listed.into_iter().enumerate().map(entry)))
    }

    /// Moves the runs, a batch at a time. A batch is confirmed only if the app is still closed
    /// after it has moved.
    fn move_in_batches<'r>(
        &mut self,
        listed: impl Iterator<Item = (&'r Run, Entry)>,
        swept: &mut Swept<'r>,
    ) -> Result<()> {
        let mut listed = listed.peekable();
        let mut batch_time = FIRST_BATCH;
        while listed.peek().is_some() && swept.stopped_by.is_none() {
            let started = Instant::now();
            let mut batch = Vec::new();
            for (run, entry) in listed.by_ref() {
                match self.move_in(run, &entry) {
                    Ok(()) => batch.push((run, entry)),
                    Err(why) => {
                        swept.leave(run, why);
                        self.send_back(entry, swept);
                    }
                }
                if started.elapsed() >= batch_time {
                    break;
                }
            }
            let app = self.look_for_app();
            if app.as_ref().is_ok_and(Option::is_none) {
                self.confirm_batch(batch, swept);
            } else {
                batch.into_iter().for_each(|(_, entry)| self.send_back(entry, swept));
            }
            swept.stopped_by = app?;
            batch_time = BATCH;
        }
        Ok(())
    }

    /// Moves one run's files, unless it has been opened or changed since the scan.
    fn move_in(&mut self, run: &Run, entry: &Entry) -> Result<(), Stays> {
        self.registry.refresh_if_folder_changed()?;
        if self.may_be_open(run) {
            return Err(Stays::Opened);
        }
        if !is_unchanged(run) {
            return Err(Stays::Changed);
        }
        disk::make_folder(&entry.folder())?;
        for (file, (_, stored)) in run.files.iter().zip(entry.files()) {
            disk::move_in(&file.path, &stored)?;
        }
        Ok(())
    }

    fn confirm_batch<'r>(&mut self, batch: Vec<(&'r Run, Entry)>, swept: &mut Swept<'r>) {
        let announced = swept.runs.len();
        for (run, mut entry) in batch {
            match self.confirm(run, &mut entry) {
                Ok(()) => swept.runs.push(SweptRun {
                    run,
                    expires_at: entry.run.expires_at,
                    is_archived: entry.is_archived(),
                }),
                Err(why) => {
                    swept.leave(run, why);
                    self.send_back(entry, swept);
                }
            }
        }
        self.progress.set_position(swept.runs.len() as u64);
        self.progress.suspend(|| (self.announce)(&swept.runs[announced..]));
    }

    /// Makes a moved run count as swept, unless it was opened or changed while it moved.
    fn confirm(&self, run: &Run, entry: &mut Entry) -> Result<(), Stays> {
        if self.may_be_open(run) {
            return Err(Stays::Opened);
        }
        if !arrived_unchanged(run, entry) {
            return Err(Stays::Changed);
        }
        for stale in self.registry.entries_of(run.ids()).filter(|entry| entry.is_still_stale()) {
            disk::remove_file(&stale.path)?;
        }
        Ok(set_stage(entry, Stage::Trashed)?)
    }

    fn may_be_open(&self, run: &Run) -> bool {
        self.registry.problems().next().is_some()
            || self.registry.entries_of(run.ids()).any(|entry| entry.live)
    }

    fn send_back(&self, mut entry: Entry, swept: &mut Swept) {
        if let Err(error) = restore::put_back(&mut entry, self.locked.folders, App::MayBeRunning) {
            let error =
                error.context("it could not be put back, and can be restored from the trash");
            swept.failed.push(NotDone::new(&entry.run.session_id, error));
        }
    }
}

fn is_unchanged(run: &Run) -> bool {
    let has_stamp = |path: &Path, stamp: Stamp| files::stamp(path).is_ok_and(|now| now == stamp);
    run.files.iter().all(|file| {
        has_stamp(&file.path, file.stamp)
            && file.inner.iter().all(|(inner, stamp)| has_stamp(&file.path.join(inner), *stamp))
    })
}

/// Whether nobody wrote to the run while it moved. A writer that held a transcript open changes the
/// one in the trash. One that goes by the path starts a new file in the old place.
fn arrived_unchanged(run: &Run, entry: &Entry) -> bool {
    let mut files = run.files.iter().zip(entry.files());
    files.all(|(file, (_, stored))| is_as_scanned(file, &stored) && files::is_absent(&file.path))
}

fn is_as_scanned(file: &RunFile, stored: &Path) -> bool {
    let Ok(now) = files::stamp(stored) else { return false };
    // Moving a folder can change its mtime.
    let may_be_folder = matches!(file.kind, FileKind::Side | FileKind::CoworkFolder);
    let drift = now.modified.duration_since(file.stamp.modified).abs();
    let has_its_length = |(inner, stamp): &(PathBuf, Stamp)| {
        files::stamp(&stored.join(inner)).is_ok_and(|now| now.len == stamp.len)
    };
    now.len == file.stamp.len
        && (may_be_folder || drift <= MTIME_PRECISION)
        && file.inner.iter().all(has_its_length)
}
