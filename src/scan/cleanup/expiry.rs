//! Predicts when the client's own cleanup deletes a transcript.

use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use memchr::memmem;
use rayon::prelude::*;

use super::settings::Layers;
use crate::model::layout::{self, RELEASE_MARKER, is_desktop};
use crate::model::run::{FileKind, Ordinary, Run, RunFile};
use crate::scan::release_reason;
use crate::sys::clock;
use crate::sys::files::{self, Stamp};

pub const WARNING_DAYS: u32 = 7;

/// A transcript that the cleanup is about to take.
pub struct Expiring<'a> {
    pub id: &'a str,
    pub file: &'a RunFile,
    /// Its run, unless it is an ordinary session's.
    pub run: Option<&'a Run>,
    /// When it expires. That may be past, since the client cleans up only when it starts.
    pub at: Timestamp,
}

/// The transcripts that are due within [`WARNING_DAYS`], soonest first.
pub fn expiring<'a>(
    runs: impl Iterator<Item = &'a Run>,
    ordinary: &'a [Ordinary],
    layers: &Layers,
    now: Timestamp,
) -> Vec<Expiring<'a>> {
    let due = due(layers, now);
    let files: Vec<_> = runs
        .flat_map(|run| run.files.iter().map(move |file| (file, Some(run))))
        .chain(ordinary.iter().flat_map(|session| &session.transcripts).map(|file| (file, None)))
        .filter(|(file, _)| file.kind == FileKind::Transcript)
        .collect();
    let expiring = files.into_par_iter().filter_map(|(file, run)| {
        let at = due(&file.path, file.stamp)?;
        Some(Expiring { id: layout::current_transcript_id(&file.path)?, file, run, at })
    });
    let mut expiring: Vec<_> = expiring.collect();
    expiring.sort_unstable_by_key(|expiring| (expiring.at, expiring.id));
    expiring
}

/// When the cleanup will take a transcript of this run, if that is no later than `horizon`.
pub fn of_run(run: &Run, layers: &Layers, horizon: Timestamp) -> Option<Timestamp> {
    let due = due_by(layers, horizon);
    let transcripts = run.files.iter().filter(|file| file.kind == FileKind::Transcript);
    transcripts.filter_map(|file| due(&file.path, file.stamp)).min()
}

/// Those of these transcripts that are due within [`WARNING_DAYS`].
pub fn due_soon(paths: &[PathBuf], layers: &Layers, now: Timestamp) -> Vec<PathBuf> {
    let due = due(layers, now);
    let is_due = |path: &&PathBuf| files::stamp(path).is_ok_and(|stamp| due(path, stamp).is_some());
    paths.par_iter().filter(is_due).cloned().collect()
}

/// Tells when a transcript expires, if that is within [`WARNING_DAYS`].
fn due(layers: &Layers, now: Timestamp) -> impl Fn(&Path, Stamp) -> Option<Timestamp> {
    due_by(layers, after(now, WARNING_DAYS))
}

/// Tells when a transcript expires, if that is no later than `horizon`.
fn due_by(layers: &Layers, horizon: Timestamp) -> impl Fn(&Path, Stamp) -> Option<Timestamp> {
    let days = layers.period().days;
    let desktop_days = layers.desktop_days();

    move |path, stamp| {
        let may_be_due = !layers.paused && after(stamp.modified, days) <= horizon;
        may_be_due.then(|| expires_at(path, stamp, days, desktop_days))?.filter(|&at| at <= horizon)
    }
}

fn expires_at(
    path: &Path,
    stamp: Stamp,
    days: u32,
    desktop_days: Option<u32>,
) -> Option<Timestamp> {
    let id = layout::current_transcript_id(path)?;
    let by_age = after(stamp.modified, days);
    let marker = path.with_file_name(format!("{id}.{RELEASE_MARKER}"));
    let exemption_ends = match release_reason(&marker).as_deref() {
        Some("delete") => Some(by_age),
        Some("archive") => Some(after(files::stamp(&marker).ok()?.modified, days).max(by_age)),
        // The client cannot tell where an empty transcript is from, and spares it.
        _ if stamp.len == 0 && !path.with_file_name(id).is_dir() => None,
        _ => (!is_from_desktop(path, stamp.len)).then_some(by_age),
    };
    let cap = desktop_days.map(|days| after(stamp.modified, days));
    exemption_ends.into_iter().chain(cap).min()
}

fn after(time: Timestamp, days: u32) -> Timestamp {
    clock::days_after(time, days.into())
}

/// Whether the client takes this for a transcript of the desktop app's. It goes by the first
/// entrypoint in the first 64 KiB, and the last in the last.
fn is_from_desktop(path: &Path, len: u64) -> bool {
    const KEY: &[u8] = b"\"entrypoint\":";
    let Ok(mut file) = files::open(path) else { return false };
    let mut names_desktop = |at_end: bool, window: u64| {
        let mut bytes = Vec::with_capacity(window as usize);
        file.seek(SeekFrom::Start(if at_end { len.saturating_sub(window) } else { 0 })).ok()?;
        file.by_ref().take(window).read_to_end(&mut bytes).ok()?;
        let at = if at_end { memmem::rfind(&bytes, KEY) } else { memmem::find(&bytes, KEY) }?;
        let value = bytes[at + KEY.len()..].trim_ascii_start().strip_prefix(b"\"")?;
        Some(is_desktop(str::from_utf8(&value[..memchr::memchr(b'"', value)?]).ok()?))
    };
    // A small window almost always has the answer.
    [false, true].into_iter().any(|at_end| {
        [4 << 10, 64 << 10].into_iter().find_map(|window| names_desktop(at_end, window))
            == Some(true)
    })
}
