//! Writes runs into the history, before a purge deletes them.

use anyhow::Result;
use rayon::prelude::*;

use super::contents::Entry;
use super::history::Line;
use crate::scan::{Detail, Figures, TranscriptReader};
use crate::sys::disk;
use crate::sys::own_dir::OwnDir;

/// Bounds the memory.
const RUNS_A_WRITE: usize = 5_000;

pub(super) fn record(own: &OwnDir, entries: &[&Entry]) -> Result<()> {
    for entries in entries.chunks(RUNS_A_WRITE) {
        let line = |reader: &mut TranscriptReader, entry: &&Entry| {
            Some(Line::of(&entry.run, Figures::of_trashed(entry, reader)?))
        };
        let lines: Vec<_> = entries
            .par_iter()
            .map_init(|| TranscriptReader::new(Detail::Usage, None), line)
            .flatten_iter()
            .collect();
        let mut text = String::new();
        for line in lines {
            text += &(serde_json::to_string(&line)? + "\n");
        }
        if !text.is_empty() {
            disk::append_lines(&own.history(), &text)?;
        }
    }
    Ok(())
}
