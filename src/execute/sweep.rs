//! Moves runs into the trash.
//!
//! The manifest is on disk before anything moves. A moved run counts as swept only after the next
//! look at the app, the registry and its own files; until then a crash or a doubt sends it back.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use jiff::{SignedDuration, Timestamp};

use super::lock::Lock;
use super::{Setback, disk, own_files, restore, set_stage};
use crate::files;
use crate::folders::Folders;
use crate::live::app::Sighting;
use crate::live::registry::Registry;
use crate::plan::Plan;
use crate::run::{FileKind, Run, Stamp};
use crate::state::manifest::{self, Manifest, TrashedRun};
use crate::state::trash::{self, Entry, Stage, Sweep};

const LOOK_INTERVAL: Duration = Duration::from_millis(200);
/// Some file systems round the mtime of a copy this much.
const MTIME_PRECISION: SignedDuration = SignedDuration::from_secs(2);
const BECAME_LIVE: &str = "a process has opened it since the scan";
const CHANGED: &str = "it has changed since the scan";

/// A swept run, and when it expires.
pub type Deleted<'a> = (&'a Run, Timestamp);

#[derive(Default)]
pub struct Swept<'a> {
    pub deleted: Vec<Deleted<'a>>,
    /// Changed, or live, since the scan.
    pub skipped: Vec<Setback>,
    pub failed: Vec<Setback>,
    /// The app, if it kept the sweep from starting or finishing.
    pub stopped_by: Option<Sighting>,
}

impl Swept<'_> {
    pub fn first_expiry(&self) -> Option<Timestamp> {
        self.deleted.iter().map(|&(_, expires_at)| expires_at).min()
    }
}

pub struct Sweeper<'a> {
    pub folders: &'a Folders,
    pub registry: &'a mut Registry,
    pub look_for_app: &'a dyn Fn(&Registry) -> Result<Option<Sighting>>,
    /// Told of runs as soon as they are swept for certain.
    pub announce: &'a mut dyn FnMut(&[Deleted]),
}

impl Sweeper<'_> {
    /// `number` is one that no sweep in the trash has.
    pub fn sweep<'r>(&mut self, _lock: &Lock, plan: &Plan<'r>, number: u64) -> Result<Swept<'r>> {
        let mut swept = Swept::default();
        if plan.candidates().next().is_none() {
            return Ok(swept);
        }
        self.registry.refresh()?;
        swept.stopped_by = (self.look_for_app)(self.registry)?;
        if swept.stopped_by.is_some() {
            return Ok(swept);
        }
        let mut last_look = Instant::now();
        let mut waiting = self.write_manifest(plan, number, &mut swept)?.peekable();
        while waiting.peek().is_some() && swept.stopped_by.is_none() {
            let mut moved = Vec::new();
            for (run, entry) in waiting.by_ref() {
                match self.move_in(run, &entry) {
                    Ok(None) => moved.push((run, entry)),
                    Ok(Some(doubt)) => swept.skipped.push(Setback::new(&run.id, doubt)),
                    Err(error) => {
                        swept.failed.push(Setback::new(&run.id, error));
                        self.send_back(entry, &mut swept);
                    }
                }
                if last_look.elapsed() >= LOOK_INTERVAL {
                    break;
                }
            }
            let look = self.registry.refresh().and_then(|()| (self.look_for_app)(self.registry));
            last_look = Instant::now();
            if let Ok(None) = look {
                self.commit(moved, &mut swept);
            } else {
                moved.into_iter().for_each(|(_, entry)| self.send_back(entry, &mut swept));
            }
            swept.stopped_by = look?;
        }
        Ok(swept)
    }

    fn write_manifest<'r>(
        &self,
        plan: &Plan<'r>,
        number: u64,
        swept: &mut Swept,
    ) -> Result<impl Iterator<Item = (&'r Run, Entry)> + use<'r>> {
        let deleted_at = Timestamp::now();
        let (mut runs, mut listed) = (Vec::new(), Vec::new());
        for (run, policy) in plan.candidates() {
            let undo = SignedDuration::try_from_secs_f64(policy.undo_days * 86_400.0).ok();
            let expires_at = undo.and_then(|undo| deleted_at.checked_add(undo).ok());
            match TrashedRun::of(run, &self.folders.claude, expires_at.unwrap_or(Timestamp::MAX)) {
                Some(trashed) => {
                    runs.push(run);
                    listed.push(trashed);
                }
                None => swept.failed.push(Setback::new(&run.id, "its path is not valid Unicode")),
            }
        }
        let own = self.folders.own();
        let folder = trash::sweep_folder(&own, number);
        // If the trash could not be listed, the number may be an earlier sweep's.
        disk::make_new_folder(&folder)?;
        own_files::store(
            &folder.join(manifest::FILE_NAME),
            Manifest { deleted_at, runs: &listed },
        )?;
        // The folders above the manifest may be new too.
        for parent in [&own.trash(), &own.0, &self.folders.claude] {
            disk::sync_folder(parent)
                .with_context(|| format!("cannot sync {}", parent.display()))?;
        }
        let sweep = Arc::new(Sweep { number, folder, deleted_at });
        let entry =
            move |(index, run)| Entry { sweep: sweep.clone(), index, stage: Stage::Sweeping, run };
        Ok(runs.into_iter().zip(listed.into_iter().enumerate().map(entry)))
    }

    /// Returns the reason instead, if a second look says that the run should stay.
    fn move_in(&mut self, run: &Run, entry: &Entry) -> Result<Option<&'static str>> {
        self.registry.refresh_if_folder_changed()?;
        if self.may_be_live(run) {
            return Ok(Some(BECAME_LIVE));
        }
        if !run.files.iter().all(|file| files::stamp(&file.path).is_ok_and(|now| now == file.stamp))
        {
            return Ok(Some(CHANGED));
        }
        disk::make_folder(&entry.folder())?;
        for (file, (_, stored)) in run.files.iter().zip(entry.files()) {
            disk::move_in(&file.path, &stored)?;
        }
        Ok(None)
    }

    fn commit<'r>(&mut self, moved: Vec<(&'r Run, Entry)>, swept: &mut Swept<'r>) {
        let announced = swept.deleted.len();
        for (run, mut entry) in moved {
            match self.confirm(run, &mut entry) {
                Ok(None) => {
                    swept.deleted.push((run, entry.run.expires_at));
                    continue;
                }
                Ok(Some(doubt)) => swept.skipped.push(Setback::new(&run.id, doubt)),
                Err(error) => swept.failed.push(Setback::new(&run.id, error)),
            }
            self.send_back(entry, swept);
        }
        (self.announce)(&swept.deleted[announced..]);
    }

    /// Returns the reason instead, if a last look says that the run should go back.
    fn confirm(&self, run: &Run, entry: &mut Entry) -> Result<Option<&'static str>> {
        if self.may_be_live(run) {
            return Ok(Some(BECAME_LIVE));
        }
        if !arrived_unchanged(run, entry) {
            return Ok(Some(CHANGED));
        }
        for stale in self.registry.entries_of(run.ids()).filter(|it| it.is_still_stale()) {
            disk::remove_file(&stale.path)?;
        }
        set_stage(entry, Stage::Trashed)?;
        Ok(None)
    }

    fn may_be_live(&self, run: &Run) -> bool {
        self.registry.problems().next().is_some()
            || self.registry.entries_of(run.ids()).any(|entry| entry.live)
    }

    fn send_back(&self, mut entry: Entry, swept: &mut Swept) {
        if let Err(error) = restore::put_back(&mut entry, self.folders, &|| false) {
            let error =
                error.context("it could not be put back, and can be restored from the trash");
            swept.failed.push(Setback::new(&entry.run.session_id, error));
        }
    }
}

/// A writer that held a transcript open changes the one in the trash. One that goes by the path
/// starts a new file in the old place.
fn arrived_unchanged(run: &Run, entry: &Entry) -> bool {
    run.files.iter().zip(entry.files()).all(|(file, (_, stored))| {
        let same = |now: Stamp| {
            let drift = now.modified.duration_since(file.stamp.modified).abs();
            now.len == file.stamp.len && (file.kind == FileKind::Side || drift <= MTIME_PRECISION)
        };
        files::stamp(&stored).is_ok_and(same) && matches!(files::look(&file.path), Ok(None))
    })
}
