//! What is in the trash. Each run has a folder, `sweep-<n>/run-<index>[.<stage>]`, whose name says
//! how far it has got, so that one rename takes it from stage to stage.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::fs::DirEntry;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;

use super::manifest::{self, Manifest, TrashedFile, TrashedRun};
use crate::model::figures::{Figures, Outcome};
use crate::model::layout;
use crate::plan::policy::LONGEST_TRASH_DAYS;
use crate::scan::run_files::{Transcripts, transcripts_in};
use crate::scan::{RunText, TranscriptReader, figures};
use crate::sys::clock::SECONDS_A_DAY;
use crate::sys::disk;
use crate::sys::files::{self, Problem};
use crate::sys::own_dir::{self, OwnDir};

/// How far a run has got on its way into the trash or out of it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stage {
    /// On its way in. After a crash it goes back.
    Sweeping,
    /// Whole, and due to expire.
    Trashed,
    /// Whole, and no longer expiring, because something is in doubt.
    Held,
    /// On its way back. After a crash it goes on.
    Restoring,
    /// Being deleted for good. After a crash it goes on.
    Purging,
}

impl Stage {
    const ALL: [Stage; 5] =
        [Stage::Sweeping, Stage::Trashed, Stage::Held, Stage::Restoring, Stage::Purging];

    fn suffix(self) -> &'static str {
        match self {
            Stage::Sweeping => ".sweeping",
            Stage::Trashed => "",
            Stage::Held => ".held",
            Stage::Restoring => ".restoring",
            Stage::Purging => ".purging",
        }
    }

    pub fn is_half_moved(self) -> bool {
        matches!(self, Stage::Sweeping | Stage::Restoring)
    }
}

/// One sweep in the trash.
#[derive(Debug)]
pub struct Sweep {
    pub number: u64,
    pub folder: PathBuf,
    pub deleted_at: Timestamp,
    /// It is shared by the sweeps that one command made, each in another gap of the app's.
    pub command_id: Option<String>,
}

/// One run in the trash.
#[derive(Debug)]
pub struct Entry {
    pub sweep: Arc<Sweep>,
    /// The run's position in the manifest.
    pub index: usize,
    pub stage: Stage,
    pub run: TrashedRun,
}

impl Entry {
    pub fn folder(&self) -> PathBuf {
        self.folder_at(self.stage)
    }

    pub fn folder_at(&self, stage: Stage) -> PathBuf {
        self.sweep.folder.join(folder_name(self.index, stage))
    }

    /// Each file with its path in the trash.
    pub fn files(&self) -> impl DoubleEndedIterator<Item = (&TrashedFile, PathBuf)> {
        let folder = self.folder();
        let files = self.run.files.iter().enumerate();
        files.map(move |(index, file)| (file, folder.join(format!("{index}-{}", file.name()))))
    }

    /// Where its transcripts are now. The main one is the last of its own.
    pub fn transcripts(&self) -> Transcripts {
        let mut all = Transcripts::default();
        for (file, stored) in self.files() {
            let mut found = transcripts_in(&stored, file.kind);
            // The files are in the right order already, but the transcripts inside one are not.
            found.own.sort_by_key(|path| {
                layout::current_transcript_id(path).map(|id| id == self.run.session_id)
            });
            all.own.append(&mut found.own);
            all.subagents.append(&mut found.subagents);
        }
        all
    }

    /// Where its text is now.
    pub fn text(&self) -> RunText {
        let offset = self.run.figures.as_ref().map_or(0, |figures| figures.report_offset);
        RunText::new(self.transcripts(), offset)
    }

    /// Its figures, from the manifest or, if an older version swept it, from its transcripts.
    /// Returns `None` for a ghost, and if they cannot be read.
    pub fn figures(&self, reader: &mut TranscriptReader) -> Option<Cow<'_, Figures>> {
        if let Some(noted) = &self.run.figures {
            return Some(Cow::Borrowed(noted));
        }
        let mut figures = figures::read(self.transcripts(), reader)?;
        // The sweep also knew what the app's record said.
        figures.outcome = self.run.outcome.unwrap_or(figures.outcome);
        figures.error.take_if(|_| figures.outcome != Outcome::Failed);
        Some(Cow::Owned(figures))
    }

    /// Pairs each of its own transcripts with the place that it came from, unless that place is
    /// plainly free.
    pub fn transcripts_and_places(&self, claude_dir: &Path) -> Vec<(PathBuf, PathBuf)> {
        let mut pairs = Vec::new();
        for (file, stored) in self.files().filter(|(file, _)| file.kind.has_content()) {
            let place = file.place(claude_dir);
            if files::is_absent(&place) {
                continue;
            }
            for transcript in transcripts_in(&stored, file.kind).own {
                let mut its_place = place.clone();
                its_place.extend(transcript.strip_prefix(&stored).into_iter().flatten());
                pairs.push((transcript, its_place));
            }
        }
        pairs
    }

    /// When it ran. 0.2.0 did not note that, so for its runs the last file's time is used.
    pub fn ran_at(&self) -> Option<Timestamp> {
        self.run.ran_at.or_else(|| Some(files::stamp(&self.files().next_back()?.1).ok()?.modified))
    }

    /// Whether it is in the archive, because its time in the trash is a long one.
    pub fn is_archived(&self) -> bool {
        let undo_time = self.run.expires_at.duration_since(self.sweep.deleted_at);
        undo_time.as_secs_f64() / SECONDS_A_DAY > LONGEST_TRASH_DAYS
    }

    pub fn is_restorable(&self) -> bool {
        self.stage != Stage::Purging
    }

    pub fn has_expired(&self, now: Timestamp) -> bool {
        self.expires_at().is_some_and(|expiry| expiry <= now)
    }

    pub fn expires_at(&self) -> Option<Timestamp> {
        (self.stage == Stage::Trashed).then_some(self.run.expires_at)
    }
}

fn folder_name(index: usize, stage: Stage) -> String {
    format!("run-{index}{}", stage.suffix())
}

/// What the trash holds.
#[derive(Default)]
pub struct Trash {
    /// Its runs, those of the latest sweep first.
    pub entries: Vec<Entry>,
    /// Sweeps that cannot be read, and are left alone.
    pub problems: Vec<Problem>,
    /// The number of the latest of those.
    pub latest_unreadable: Option<u64>,
    /// The folders of all other sweeps, with or without runs.
    pub sweep_folders: Vec<PathBuf>,
}

impl Trash {
    fn add_sweep(&mut self, own: &OwnDir, number: u64, is_wanted: fn(Stage) -> bool) {
        let folder = sweep_folder(own, number);
        match read_sweep(&folder, number, is_wanted) {
            // Moved rather than copied, as one sweep can have 100,000 runs.
            Ok(entries) if self.entries.is_empty() => self.entries = entries,
            Ok(entries) => self.entries.extend(entries),
            Err(error) => {
                self.latest_unreadable = self.latest_unreadable.max(Some(number));
                return self.problems.push(Problem::new(&folder.join(manifest::FILE_NAME), error));
            }
        }
        self.sweep_folders.push(folder);
    }

    pub fn restorable(&self) -> impl Iterator<Item = &Entry> + Clone {
        self.entries.iter().filter(|entry| entry.is_restorable())
    }
}

pub fn sweep_folder(own: &OwnDir, number: u64) -> PathBuf {
    own.trash().join(format!("sweep-{number}"))
}

pub fn read(own: &OwnDir) -> Trash {
    read_where(own, |_| true)
}

/// Reads only the runs that an interruption has left half-moved. Usually there are none, and then
/// no manifest is parsed.
pub fn read_half_moved(own: &OwnDir) -> Trash {
    read_where(own, Stage::is_half_moved)
}

pub fn read_one_sweep(own: &OwnDir, number: u64) -> Trash {
    let mut trash = Trash::default();
    trash.add_sweep(own, number, |_| true);
    trash
}

/// The number for a new sweep, which is higher than any in the trash.
pub fn next_number(own: &OwnDir) -> u64 {
    sweep_numbers(own).unwrap_or_default().into_iter().max().unwrap_or(0).saturating_add(1)
}

fn read_where(own: &OwnDir, is_wanted: fn(Stage) -> bool) -> Trash {
    let mut trash = Trash::default();
    let numbers = sweep_numbers(own).unwrap_or_else(|error| {
        trash.problems.push(Problem::new(&own.trash(), error));
        Vec::new()
    });
    for number in numbers.into_iter().filter(|&number| !is_plain_file(&sweep_folder(own, number))) {
        trash.add_sweep(own, number, is_wanted);
    }
    trash
}

/// Whether this is a regular file. One with a sweep's name is a stray, whereas a link may lead to a
/// sweep that someone has moved.
fn is_plain_file(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|metadata| metadata.is_file())
}

/// The numbers of the sweeps in the trash, the latest first.
fn sweep_numbers(own: &OwnDir) -> io::Result<Vec<u64>> {
    let mut numbers = Vec::new();
    for entry in files::list(&own.trash())? {
        numbers.extend(sweep_number(&entry?.file_name()));
    }
    numbers.sort_unstable_by(|a, b| b.cmp(a));
    Ok(numbers)
}

fn sweep_number(name: &OsStr) -> Option<u64> {
    let number = name.to_str()?.strip_prefix("sweep-")?.parse().ok()?;
    (*name == *format!("sweep-{number}")).then_some(number)
}

/// Whether this entry of a sweep's folder can go with the folder, once no run is left in it.
pub fn is_disposable(entry: &DirEntry) -> bool {
    entry.file_name() == manifest::FILE_NAME || disk::is_worthless(entry)
}

/// What someone else has put into the trash. It is left alone.
pub fn strays(own: &OwnDir) -> Vec<PathBuf> {
    let entries = |folder: &Path| files::list(folder).into_iter().flatten().flatten();
    let mut strays = Vec::new();
    for entry in entries(&own.trash()).filter(|entry| !files::is_litter_file(entry)) {
        if sweep_number(&entry.file_name()).is_none() || is_plain_file(&entry.path()) {
            strays.push(entry.path());
        } else if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            let is_stray = |inner: &DirEntry| {
                parse_folder_name(&inner.file_name()).is_none() && !is_disposable(inner)
            };
            strays.extend(entries(&entry.path()).filter(is_stray).map(|inner| inner.path()));
        }
    }
    strays.sort();
    strays
}

fn read_sweep(folder: &Path, number: u64, is_wanted: fn(Stage) -> bool) -> io::Result<Vec<Entry>> {
    let damaged = |cause: &str| io::Error::other(cause);
    if files::look(folder)?.is_some_and(|metadata| !metadata.is_dir()) {
        return Err(damaged("its sweep's folder is a link or a special file"));
    }
    let mut stages = stages(folder)?;
    if !stages.is_empty() {
        stages.retain(|&(_, stage)| is_wanted(stage));
        if stages.is_empty() {
            return Ok(Vec::new());
        }
    }
    let manifest = match own_dir::read::<Manifest>(&folder.join(manifest::FILE_NAME))
        .map_err(|problem| damaged(&problem.cause))?
    {
        Some(manifest) => manifest,
        // It was killed before it had a manifest, or a purge has just ended it.
        None if self::stages(folder)?.is_empty() => return Ok(Vec::new()),
        None => return Err(damaged("it is missing")),
    };
    let sweep = Arc::new(Sweep {
        number,
        folder: folder.to_owned(),
        deleted_at: manifest.deleted_at,
        command_id: manifest.command_id,
    });
    let mut runs = manifest.runs.into_iter().enumerate();
    let entry = |(index, stage)| {
        let run = runs.find(|(at, _)| *at == index).ok_or_else(|| damaged("it lacks a run"))?.1;
        let run = run.checked().ok_or_else(|| damaged("it names a path that is not a run's"))?;
        Ok(Entry { sweep: sweep.clone(), index, stage, run })
    };
    stages.into_iter().map(entry).collect()
}

fn parse_folder_name(name: &OsStr) -> Option<(usize, Stage)> {
    let name = name.to_str()?;
    let index = name.strip_prefix("run-")?.split('.').next()?.parse().ok()?;
    Some((index, Stage::ALL.into_iter().find(|&stage| folder_name(index, stage) == name)?))
}

/// Lists the index and stage of each run in a sweep's folder, by index. Another command may be
/// renaming and removing these folders meanwhile.
fn stages(sweep_folder: &Path) -> io::Result<Vec<(usize, Stage)>> {
    let mut stages = Vec::new();
    for entry in files::list(sweep_folder)? {
        let entry = entry?;
        let Some(stage) = parse_folder_name(&entry.file_name()) else { continue };
        if entry.file_type().is_ok_and(|kind| !kind.is_dir()) {
            return Err(io::Error::other(format!("{} is not a folder", entry.path().display())));
        }
        stages.push(stage);
    }
    stages.sort_by_key(|&(index, _)| index);
    // A folder that was renamed during the listing can show under both names.
    if stages.windows(2).any(|pair| pair[0].0 == pair[1].0) {
        stages.dedup();
        stages.retain(|&(index, stage)| sweep_folder.join(folder_name(index, stage)).exists());
    }
    Ok(stages)
}
