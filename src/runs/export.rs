//! The usage of swept runs, as a transcript that usage tools such as ccusage add up.

use std::collections::{HashMap, HashSet};
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{KnownRun, Location};
use crate::model::layout::PROJECTS;
use crate::model::run::Source;
use crate::model::usage::{Billed, ModelTokens, PRICE_TIER, Usage};
use crate::sys::files;

/// The most lines for one model of one run, so that an absurd count cannot fill the disk.
const MOST_LINES: usize = 100_000;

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
    #[serde(skip_serializing_if = "Option::is_none")]
    speed: Option<&'static str>,
}

impl Counts {
    fn of(tokens: Billed, is_fast: bool) -> Counts {
        Counts {
            input_tokens: tokens.input,
            output_tokens: tokens.output,
            cache_read_input_tokens: tokens.cache_read,
            cache_creation_input_tokens: tokens.cache_creation,
            cache_creation: CacheCounts {
                ephemeral_5m_input_tokens: tokens.cache_5m,
                ephemeral_1h_input_tokens: tokens.cache_1h,
            },
            speed: is_fast.then_some("fast"),
        }
    }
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

/// Writes the usage of each run that an export includes.
pub fn write(runs: &[KnownRun], file: &mut dyn Write) -> io::Result<()> {
    let copies = copies_in_place(runs);
    for run in runs.iter().filter(|run| includes(run)) {
        let Some(mut usage) = run.figures.usage.clone() else { continue };
        copies.get(run.id()).inspect(|copied| usage.subtract(copied));
        let lines = usage.models.iter().flat_map(|used| split(used).map(move |part| (used, part)));
        for (index, (used, part)) in lines.enumerate() {
            let id = format!("swept-{}-{index}", run.id());
            let message = Message { id, model: &used.model, usage: Counts::of(part, used.fast) };
            let timestamp = format!("{:.3}", run.figures.ran_at);
            serde_json::to_writer(&mut *file, &Line { timestamp, session_id: run.id(), message })?;
            file.write_all(b"\n")?;
        }
    }
    Ok(())
}

/// For each swept run that has a fork in place: the usage that a tool still finds in that fork.
fn copies_in_place<'a>(runs: &'a [KnownRun]) -> HashMap<&'a str, Usage> {
    let copied = |fork: &'a KnownRun| {
        // The scan could not see the parent, so it has counted the whole of the fork.
        let Location::InPlace(whole) = fork.place else { return None };
        let parent = fork.figures.fork_of.as_deref().filter(|_| whole.figures.fork_of.is_none())?;
        let mut usage = *whole.figures.usage.clone()?;
        usage.subtract(fork.figures.usage.as_ref()?);
        Some((parent, usage))
    };
    runs.iter().filter_map(copied).collect()
}

/// Splits a model's tokens into lines that ccusage prices as it did the answers. It charges more
/// for what one line has above [`PRICE_TIER`], so the first line has all that the answers had
/// above it, and no other line has any.
fn split(used: &ModelTokens) -> impl Iterator<Item = Billed> {
    let mut left = used.billed();
    let mut most = used.above_tier().map(|above| above.saturating_add(PRICE_TIER));
    (1..=MOST_LINES).map_while(move |number| {
        let part = if number == MOST_LINES { left } else { left.zip(most, u64::min) };
        left = left.zip(part, u64::saturating_sub);
        most = most.map(|_| PRICE_TIER);
        (!part.is_zero()).then_some(part)
    })
}
