//! One line for each run that was purged. It holds no words of a prompt or an answer.
//!
//! Lines are only appended, and are synced before the run's files go. After a crash a line can be
//! cut short or written twice, so a reader passes over the first kind and takes the last of an id.

use std::io::{self, BufRead, BufReader};
use std::path::PathBuf;

use jiff::Timestamp;
use memchr::memmem;
use serde::{Deserialize, Serialize};

use super::manifest::TrashedRun;
use crate::model::evidence::Problem;
use crate::model::run::{Outcome, Source};
use crate::model::usage::{ModelTokens, Tokens, Usage};
use crate::scan::Figures;
use crate::sys::files;
use crate::sys::own_dir::{FORMAT_VERSION, OwnDir};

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
    tokens: Tokens,
    models: Vec<ModelTokens>,
    cost_usd: Option<f64>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub worktrees: Vec<PathBuf>,
}

impl Line {
    pub fn of(run: &TrashedRun, figures: Figures) -> Line {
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
            usage: Some(Box::new(Usage { models: self.models.clone(), cost_usd: self.cost_usd })),
        }
    }
}

/// Gives `take` each line whose id has this start, oldest first. Returns what could not be read.
pub fn read(own: &OwnDir, id_start: &str, take: impl FnMut(Line)) -> Option<Problem> {
    if files::is_absent(&own.history()) {
        return None;
    }
    let cause = match read_lines(own, id_start, take) {
        Ok(0) => return None,
        Ok(lines) => format!("{lines} of its lines are damaged, or from a newer routine-sweeper"),
        Err(error) => error.to_string(),
    };
    Some(Problem::new(&own.history(), cause))
}

/// Returns the number of lines that it could not use.
fn read_lines(own: &OwnDir, id_start: &str, mut take: impl FnMut(Line)) -> io::Result<usize> {
    let mut source = BufReader::with_capacity(64 << 10, files::open(&own.history())?);
    // Spares parsing nearly all other lines.
    let quoted_start = format!("\"{id_start}");
    let finder = memmem::Finder::new(&quoted_start);
    let mut bytes = Vec::new();
    let mut unusable = 0;
    while source.read_until(b'\n', &mut bytes)? > 0 {
        if id_start.is_empty() || finder.find(&bytes).is_some() {
            match serde_json::from_slice::<Line>(bytes.trim_ascii()) {
                Ok(line) if !line.session_id.starts_with(id_start) => {}
                Ok(line) if line.version == FORMAT_VERSION => take(line),
                Err(error) if error.is_eof() => {}
                Ok(_) | Err(_) => unusable += 1,
            }
        }
        bytes.clear();
    }
    Ok(unusable)
}
