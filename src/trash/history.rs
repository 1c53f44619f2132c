//! One line for each run that was purged. It holds no words of a prompt or an answer.
//!
//! Lines are only appended, and are synced before the run's files go. After a crash a line can be
//! cut short or written twice, so a reader passes over the first kind and takes the last of an id.

use std::io::{self, BufRead, BufReader};
use std::path::PathBuf;

use anyhow::Result;
use jiff::Timestamp;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::contents::Entry;
use super::manifest::TrashedRun;
use crate::model::figures::{Figures, Outcome};
use crate::model::run::Source;
use crate::model::usage::{ModelTokens, Tokens, Usage};
use crate::scan::{Detail, TranscriptReader};
use crate::sys::disk;
use crate::sys::files::{self, Problem};
use crate::sys::own_dir::{FORMAT_VERSION, OwnDir};

/// One line of the history.
#[derive(Deserialize, Serialize)]
pub struct Line {
    version: u64,
    pub session_id: String,
    pub routine: String,
    pub source: Source,
    ran_at: Timestamp,
    seconds: u32,
    outcome: Outcome,
    error: Option<Box<str>>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    interrupted: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    kickoff: Option<Box<str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fork_of: Option<Box<str>>,
    tokens: Tokens,
    models: Vec<ModelTokens>,
    cost_usd: Option<f64>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub worktrees: Vec<PathBuf>,
}

impl Line {
    fn of(run: &TrashedRun, figures: Figures) -> Line {
        let seconds = figures.seconds().try_into().unwrap_or(u32::MAX);
        let usage = *figures.usage.unwrap_or_default();
        Line {
            version: FORMAT_VERSION,
            session_id: run.session_id.clone(),
            routine: run.routine.clone(),
            source: run.source(),
            ran_at: figures.ran_at,
            seconds,
            outcome: figures.outcome,
            error: figures.error,
            interrupted: figures.is_interrupted,
            kickoff: figures.kickoff,
            fork_of: figures.fork_of,
            tokens: usage.tokens(),
            models: usage.models,
            cost_usd: usage.cost_usd,
            worktrees: run.worktrees.clone(),
        }
    }

    pub fn figures(&self) -> Figures {
        let began = self.ran_at.checked_sub(jiff::SignedDuration::from_secs(self.seconds.into()));
        Figures {
            ran_at: self.ran_at,
            began: began.unwrap_or(self.ran_at),
            outcome: self.outcome,
            error: self.error.clone(),
            is_interrupted: self.interrupted,
            kickoff: self.kickoff.clone(),
            fork_of: self.fork_of.clone(),
            report_offset: 0,
            usage: Some(Box::new(Usage { models: self.models.clone(), cost_usd: self.cost_usd })),
        }
    }
}

/// Bounds the memory that a large purge takes.
const RUNS_A_WRITE: usize = 5_000;

/// Adds a line for each of these runs, and syncs it.
pub(super) fn append(own: &OwnDir, entries: &[&Entry]) -> Result<()> {
    let new_reader = || TranscriptReader::new(Detail::Usage, None);
    let line = |reader: &mut TranscriptReader, entry: &&Entry| {
        Some(Line::of(&entry.run, entry.figures(reader)?.into_owned()))
    };
    for entries in entries.chunks(RUNS_A_WRITE) {
        let lines: Vec<_> = entries.par_iter().map_init(new_reader, line).flatten_iter().collect();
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

/// Gives `take` each line, oldest first. Returns a problem if not all could be read.
pub fn read(own: &OwnDir, take: impl FnMut(Line)) -> Option<Problem> {
    if files::is_absent(&own.history()) {
        return None;
    }
    let cause = match read_lines(own, take) {
        Ok(0) => return None,
        Ok(lines) => format!("{lines} of its lines are damaged, or from a newer routine-sweeper"),
        Err(error) => error.to_string(),
    };
    Some(Problem::new(&own.history(), cause))
}

/// Gives `take` each line that can be used, and counts the others.
fn read_lines(own: &OwnDir, mut take: impl FnMut(Line)) -> io::Result<usize> {
    let mut unusable = 0;
    for bytes in BufReader::with_capacity(64 << 10, files::open(&own.history())?).split(b'\n') {
        match serde_json::from_slice::<Line>(bytes?.trim_ascii()) {
            Ok(line) if line.version == FORMAT_VERSION => take(line),
            // A crash has cut this line short, and the purge has written it again since.
            Err(error) if error.is_eof() => {}
            Ok(_) | Err(_) => unusable += 1,
        }
    }
    Ok(unusable)
}
