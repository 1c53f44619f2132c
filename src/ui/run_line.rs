//! What lets people recognise a run in a list: when it ran, how it ended and what it said.

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::console::Console;
use super::words;
use crate::model::layout::{RECORD_PREFIX, UUID_LENGTH};
use crate::model::run::Outcome;

/// Reads the first line of a transcript's closing answer. Only runs that are shown are read.
pub type SummaryOf = fn(&Path) -> Option<String>;

const SHORT_ID: usize = 8;
const LONGEST_SUMMARY: usize = 200;

/// On a terminal, the start of a UUID, which every command takes.
pub fn id<'a>(console: &Console, id: &'a str) -> &'a str {
    let length = SHORT_ID + if id.starts_with(RECORD_PREFIX) { RECORD_PREFIX.len() } else { 0 };
    if console.is_terminal() && id.len() >= UUID_LENGTH {
        id.get(..length).unwrap_or(id)
    } else {
        id
    }
}

/// `None` is a run of which only the app's record is left.
pub fn outcome(outcome: Option<Outcome>, is_live: bool) -> &'static str {
    match outcome {
        None => "ghost",
        Some(Outcome::Finished) => "ok",
        Some(Outcome::Failed) => "failed",
        Some(Outcome::CutOff) if is_live => "running",
        Some(Outcome::CutOff) => "cut off",
    }
}

pub fn summaries<T: Sync>(
    runs: &[T],
    transcript: impl Fn(&T) -> Option<PathBuf> + Sync,
    summary_of: SummaryOf,
) -> Vec<String> {
    let summary = |run| Some(words::fit(&summary_of(&transcript(run)?)?, LONGEST_SUMMARY));
    runs.par_iter().map(|run| summary(run).unwrap_or_default()).collect()
}

/// A line such as `deleted <id>`. Scripts read those, so only a terminal gets more.
pub fn done(
    console: &Console,
    verb: &str,
    run_id: &str,
    ran_at: Option<jiff::Timestamp>,
    routine: &str,
) {
    if console.is_terminal() {
        let time = ran_at.map(|time| console.minute(time)).unwrap_or_default();
        console.clipped_row(format_args!(
            "{verb} {}  {time}  {}",
            id(console, run_id),
            words::name(routine)
        ));
    } else {
        console.row(format_args!("{verb} {run_id}"));
    }
}
