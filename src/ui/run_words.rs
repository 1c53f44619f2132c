//! What lets people recognise a run in a list: when it ran, how it ended and what it said.

use rayon::prelude::*;

use super::console::Console;
use super::page::Page;
use super::words;
use crate::model::figures::Outcome;
use crate::model::layout::{RECORD_PREFIX, UUID_LENGTH};
use crate::scan::RunText;
use crate::trash::contents::{Entry, Stage};

const SHORT_ID: usize = 8;
pub const LONGEST_SUMMARY: usize = 200;

pub const NO_RULE_KEEPS_IT: &str = "The next sweep takes it: no rule keeps it.";
pub const COWORK_LEFT_OUT: &str = "It stays: its routine's policy does not include Cowork.";

/// A run's id for a list. A terminal gets only the start of a UUID, which every command takes.
pub fn id<'a>(console: &Console, id: &'a str) -> &'a str {
    let length = SHORT_ID + if id.starts_with(RECORD_PREFIX) { RECORD_PREFIX.len() } else { 0 };
    if console.is_terminal() && id.len() >= UUID_LENGTH {
        id.get(..length).unwrap_or(id)
    } else {
        id
    }
}

/// How a run ended, in a word or two. A ghost has no outcome.
pub fn outcome(outcome: Option<Outcome>, is_live: bool) -> &'static str {
    match outcome {
        None => "no transcript",
        Some(Outcome::Finished) => "ok",
        Some(Outcome::Failed) => "failed",
        Some(Outcome::CutOff) if is_live => "running",
        Some(Outcome::CutOff) => "cut off",
    }
}

/// What a run said, in a line.
pub fn summary(text: &RunText) -> Option<String> {
    Some(words::fit(&text.summary()?, LONGEST_SUMMARY))
}

/// What each run said, in a line. The transcripts are read on all cores.
pub fn summaries<T: Sync>(runs: &[T], text: impl Fn(&T) -> RunText + Sync) -> Vec<String> {
    runs.par_iter().map(|run| summary(&text(run)).unwrap_or_default()).collect()
}

/// A line such as `deleted <id>`. Scripts read those, so only a terminal gets more.
pub fn done(
    page: &mut Page,
    verb: &str,
    run_id: &str,
    ran_at: Option<jiff::Timestamp>,
    routine: &str,
) {
    let console = page.console;
    if console.is_terminal() {
        let time = ran_at.map(|time| console.minute(time)).unwrap_or_default();
        page.clipped_row(format_args!(
            "{verb} {}  {time}  {}",
            id(console, run_id),
            words::name(routine)
        ));
    } else {
        page.row(format_args!("{verb} {run_id}"));
    }
}

/// What will become of a run in the trash.
pub fn fate(console: &Console, entry: &Entry) -> String {
    match entry.stage {
        Stage::Trashed => format!("until {}", console.minute(entry.run.expires_at)),
        Stage::Held => "with no expiry (held)".to_owned(),
        Stage::Sweeping | Stage::Restoring => "until it is put back (half-moved)".to_owned(),
        Stage::Purging => "until its purge is finished".to_owned(),
    }
}

/// The part of the trash in which a run is.
pub fn part_of_trash(entry: &Entry) -> &'static str {
    if entry.is_archived() { "archive" } else { "trash" }
}
