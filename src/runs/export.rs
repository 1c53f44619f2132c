//! The usage of swept runs, as a transcript that usage tools such as ccusage add up.

use std::collections::HashSet;
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::KnownRun;
use crate::model::layout::PROJECTS;
use crate::model::run::Source;
use crate::sys::files;

pub fn file_in(folder: &Path) -> PathBuf {
    folder.join(PROJECTS).join("swept-runs").join("usage.jsonl")
}

/// Whether a run belongs in the export. Usage tools still see the runs in place, and have never
/// seen Cowork's.
pub fn includes(run: &KnownRun) -> bool {
    !run.is_in_place() && run.source() == Source::Code
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "assistant", rename_all = "camelCase")]
struct Line<'a> {
    /// In milliseconds, as the client writes it.
    timestamp: String,
    session_id: &'a str,
    message: Message<'a>,
}

#[derive(Serialize)]
struct Message<'a> {
    id: String,
    model: &'a str,
    usage: Counts,
}

#[derive(Serialize)]
struct Counts {
    input_tokens: u64,
    output_tokens: u64,
    cache_read_input_tokens: u64,
    cache_creation_input_tokens: u64,
    cache_creation: CacheCounts,
}

#[derive(Serialize)]
struct CacheCounts {
    ephemeral_5m_input_tokens: u64,
    ephemeral_1h_input_tokens: u64,
}

/// Copies what an earlier export says of runs that are not among these. They may be another Claude
/// folder's, or have been purged with no history, so that export may be all that is left of them.
pub fn carry_over(earlier: &Path, known: &[KnownRun], file: &mut dyn Write) -> io::Result<()> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Exported {
        session_id: String,
    }
    let Some(earlier) = files::unless_absent(earlier, files::open(earlier))? else { return Ok(()) };
    let known: HashSet<_> = known.iter().map(KnownRun::id).collect();
    for line in BufReader::new(earlier).split(b'\n') {
        let line = line?;
        let exported = serde_json::from_slice::<Exported>(&line);
        if !exported.is_ok_and(|run| known.contains(&*run.session_id)) {
            file.write_all(&line)?;
            file.write_all(b"\n")?;
        }
    }
    Ok(())
}

/// Writes one line for each model of each run that the export includes.
pub fn write(runs: &[KnownRun], file: &mut dyn Write) -> io::Result<()> {
    for run in runs.iter().filter(|run| includes(run)) {
        for (index, used) in run.figures.usage.iter().flat_map(|usage| &usage.models).enumerate() {
            let usage = Counts {
                input_tokens: used.tokens.input,
                output_tokens: used.tokens.output,
                cache_read_input_tokens: used.tokens.cache_read,
                cache_creation_input_tokens: used.tokens.cache_creation,
                cache_creation: CacheCounts {
                    ephemeral_5m_input_tokens: used.cache_5m,
                    ephemeral_1h_input_tokens: used.cache_1h,
                },
            };
            let message =
                Message { id: format!("swept-{}-{index}", run.id()), model: &used.model, usage };
            let timestamp = format!("{:.3}", run.figures.ran_at);
            serde_json::to_writer(&mut *file, &Line { timestamp, session_id: run.id(), message })?;
            file.write_all(b"\n")?;
        }
    }
    Ok(())
}
