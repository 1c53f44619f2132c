//! Moves runs out of the trash, back to where they were. No transcript is ever overwritten.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Result, anyhow, bail};
use indicatif::ProgressBar;
use jiff::Timestamp;

use super::contents::{Entry, Stage, Trash};
use super::{LockedTrash, NotDone, remove_run_folder, restored, set_stage};
use crate::model::layout::{COWORK, RECORDS};
use crate::scan::app::{self, Workers};
use crate::scan::desktop::record::names_transcript;
use crate::scan::folders::Folders;
use crate::sys::{disk, files};

/// Whether the app is closed. Only then may a record that it has written be replaced.
#[derive(Clone, Copy, PartialEq)]
pub enum App {
    Closed,
    MayBeRunning,
}

impl App {
    /// Looks for the app, if one of the entries has a record. If the look fails, the app may be
    /// running.
    fn look<'a>(folders: &Folders, entries: impl Iterator<Item = &'a Entry>) -> App {
        let has_record =
            entries.flat_map(|entry| &entry.run.files).any(|file| file.kind.is_record());
        if has_record && !app::look_now(folders, Workers::Count).is_ok_and(|app| app.is_none()) {
            App::MayBeRunning
        } else {
            App::Closed
        }
    }
}

/// What a restore did.
pub struct Returned {
    /// Each with whether a record of it has to stay in the trash for now.
    pub entries: Vec<(Entry, RecordWaits)>,
    pub failed: Vec<NotDone>,
    pub app: App,
}

impl Returned {
    /// Whether a record has stayed in the trash for any reason but that the app is running.
    pub fn has_record_that_needs_mending(&self) -> bool {
        self.entries
            .iter()
            .any(|(_, waits)| !matches!(waits, RecordWaits::No | RecordWaits::ForAppToQuit))
    }
}

/// What was put back after an interruption.
#[derive(Default)]
pub struct Recovered {
    pub runs: usize,
    pub failed: Vec<NotDone>,
}

/// Whether a restored run's record has to stay in the trash for now, and why.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RecordWaits {
    No,
    /// The app has written the record back without its transcript's id, and is still running.
    ForAppToQuit,
    ForDataDir,
    ForUnreadableFile,
}

/// Whether later sweeps are to leave restored runs alone.
#[derive(Clone, Copy, PartialEq)]
pub enum Keep {
    Yes,
    No,
}

/// Gives restored transcripts the present time, so that Claude Code's own cleanup starts over.
pub fn renew(transcripts: &[PathBuf], now: Timestamp) -> Result<()> {
    let now = SystemTime::UNIX_EPOCH + now.as_duration().unsigned_abs();
    transcripts.iter().try_for_each(|path| disk::set_modified(path, now))
}

/// Brings these runs back. They are noted in `restored.json` first, so that no sweep takes one that
/// is back.
pub fn restore(
    locked: &LockedTrash,
    mut entries: Vec<Entry>,
    keep: Keep,
    progress: &ProgressBar,
) -> Result<Returned> {
    let folders = locked.folders;
    let own = folders.own();
    let mut ids = restored::read(&own)
        .map_err(|problem| anyhow!("{problem}; mend or delete it, then restore again"))?;
    let known = ids.len();
    let free = entries.iter().filter(|entry| check_way_back(entry, folders).is_ok());
    for id in free.flat_map(|entry| entry.run.ids()) {
        match keep {
            Keep::Yes => ids.insert(id.to_owned()),
            Keep::No => ids.remove(id),
        };
    }
    if ids.len() != known {
        restored::write(locked, &own, ids)?;
    }

    // A whole run's record is better than that of its later ghost.
    entries.sort_by_key(|entry| !entry.run.has_content());
    progress.set_length(entries.len() as u64);
    let app = App::look(folders, entries.iter());
    let mut returned = Returned { entries: Vec::new(), failed: Vec::new(), app };
    for mut entry in entries {
        match put_back(&mut entry, folders, app) {
            Ok(waits) => returned.entries.push((entry, waits)),
            Err(error) => returned.failed.push(NotDone::new(&entry.run.session_id, error)),
        }
        progress.inc(1);
    }
    Ok(returned)
}

/// Puts back what a crash left half-moved, in either direction, and takes it out of `trash`.
pub fn recover(locked: &LockedTrash, trash: &mut Trash) -> Recovered {
    let folders = locked.folders;
    let app = App::look(folders, trash.entries.iter().filter(|entry| entry.stage.is_half_moved()));
    let mut recovered = Recovered::default();
    trash.entries.retain_mut(|entry| {
        if !entry.stage.is_half_moved() {
            return true;
        }
        let result = put_back(entry, folders, app);
        match &result {
            Ok(_) => recovered.runs += 1,
            Err(error) => recovered.failed.push(NotDone::new(&entry.run.session_id, error)),
        }
        !matches!(result, Ok(RecordWaits::No))
    });
    recovered
}

/// Moves one run's files back. Transcripts go first and records last, so that the app never has a
/// row without a transcript.
pub(super) fn put_back(entry: &mut Entry, folders: &Folders, app: App) -> Result<RecordWaits> {
    if files::look(&entry.folder())?.is_none() {
        return Ok(RecordWaits::No);
    }
    if let Err(conflict) = check_way_back(entry, folders) {
        set_stage(entry, Stage::Held)?;
        return Err(conflict);
    }
    set_stage(entry, Stage::Restoring)?;
    let mut waits = RecordWaits::No;
    for (file, stored) in entry.files().rev() {
        if files::look(&stored)?.is_none() {
            continue;
        }
        let place = file.place(&folders.claude);
        if file.data_dir.as_deref().is_some_and(|data_dir| !is_data_dir(data_dir, folders)) {
            waits = RecordWaits::ForDataDir;
            continue;
        }
        if file.kind.is_record() {
            match way_for_record(&stored, &place, app)? {
                Way::Clear => {}
                Way::Replace => disk::remove_file(&place)?,
                Way::AppsOwnStays => {
                    disk::drop_in_favour_of(&stored, &place)?;
                    continue;
                }
                Way::Blocked(why) => {
                    waits = why;
                    continue;
                }
            }
        }
        // The client removes a project's folder once it is empty.
        if let Some(parent) = place.parent().filter(|parent| !parent.is_dir()) {
            disk::make_folder(parent)?;
        }
        disk::merge(&stored, &place)?;
    }
    match waits {
        RecordWaits::No => remove_run_folder(entry)?,
        _ => set_stage(entry, Stage::Held)?,
    }
    Ok(waits)
}

/// Fails if one of the run's transcripts has no place to go to, or a different one stands there.
pub fn check_way_back(entry: &Entry, folders: &Folders) -> Result<()> {
    let with_content = entry.run.files.iter().filter(|file| file.kind.has_content());
    let mut data_dirs = with_content.filter_map(|file| file.data_dir.as_deref());
    if let Some(missing) = data_dirs.find(|data_dir| !is_data_dir(data_dir, folders)) {
        bail!(
            "the app's data dir {} is missing. A run that cannot be restored stays in the trash \
             and no longer expires; bring that folder back, then restore it",
            missing.display()
        );
    }
    for (stored, place) in entry.transcripts_and_places(&folders.claude) {
        let Some(there) = files::look(&place)? else { continue };
        let Some(ours) = files::look(&stored)? else { continue };
        // A crash can leave a transcript in both places, and the session may have gone on since.
        let may_match = there.len() == ours.len() || entry.stage.is_half_moved();
        if !may_match || !disk::begins_with(&place, &stored)? {
            bail!(
                "a different transcript is at {}. A run that cannot be restored stays in the \
                 trash and no longer expires; move that file away, then restore it",
                place.display()
            );
        }
    }
    Ok(())
}

/// What to do about the place to which a record goes back.
enum Way {
    Clear,
    Replace,
    AppsOwnStays,
    Blocked(RecordWaits),
}

/// Whether this folder is plainly a data dir. A manifest alone must not be able to send a file
/// anywhere.
fn is_data_dir(folder: &Path, folders: &Folders) -> bool {
    folders.data_dirs.iter().any(|known| known.path == folder)
        || [RECORDS, COWORK].iter().any(|name| folder.join(name).is_dir())
}

fn way_for_record(stored: &Path, place: &Path, app: App) -> Result<Way> {
    if files::look(place)?.is_none() {
        return Ok(Way::Clear);
    }
    Ok(match (names_transcript(place), names_transcript(stored)) {
        (None, _) => Way::Blocked(RecordWaits::ForUnreadableFile),
        (Some(false), Some(true)) if app == App::Closed => Way::Replace,
        (Some(false), Some(true)) => Way::Blocked(RecordWaits::ForAppToQuit),
        _ => Way::AppsOwnStays,
    })
}
