//! Works out a run's figures from its transcripts, whether they are in place or in the trash.

use std::path::Path;

use super::run_files::Transcripts;
use super::transcript::spending::{self, Spending};
use super::transcript::{Detail, Speaker};
use super::transcript_file::{Transcript, TranscriptReader};
use crate::model::figures::Figures;
use crate::model::usage::{Usage, add_costs, subtract_cost};

/// The figures of a run with these transcripts, of which the main one is last. Returns `None` if
/// there is no transcript.
pub(super) fn of(
    transcripts: &[Transcript],
    subagents: &[Transcript],
    detail: Detail,
) -> Option<Figures> {
    let last = last_of_own_work(transcripts)?;
    let ran_at = last.ran_at();
    let readings = || transcripts.iter().map(|transcript| &transcript.reading);
    let is_alone = transcripts.len() == 1;
    Some(Figures {
        ran_at,
        began: readings().filter_map(|reading| reading.began).min().unwrap_or(ran_at),
        outcome: last.reading.outcome(),
        error: last.reading.error(),
        is_interrupted: last.reading.is_interrupted,
        kickoff: readings().find_map(|reading| reading.kickoff_uuid.clone()),
        fork_of: None,
        report_offset: last.reading.report_offset.filter(|_| is_alone).unwrap_or(0),
        usage: (detail == Detail::Usage).then(|| Box::new(usage(transcripts, subagents, &[]))),
    })
}

/// Reads the figures of a run that no scan has read. Returns `None` if none of its transcripts
/// can be read.
pub fn read(found: Transcripts, reader: &mut TranscriptReader) -> Option<Figures> {
    let (transcripts, subagents) = read_transcripts(found, reader);
    of(&transcripts, &subagents, reader.detail)
}

/// Those of a run's own transcripts that can be read, and its subagents'.
pub(super) fn read_transcripts(
    found: Transcripts,
    reader: &mut TranscriptReader,
) -> (Vec<Transcript>, Vec<Transcript>) {
    let mut transcripts = reader.read_all(found.own, Speaker::Session);
    transcripts.retain(|transcript| transcript.unread.is_none());
    (transcripts, reader.read_all(found.subagents, Speaker::Subagent))
}

/// The transcript in which the routine's own work ends. One with a kickoff holds that work from
/// its start. One without goes on from the one before, unless a person had begun a turn there.
fn last_of_own_work(transcripts: &[Transcript]) -> Option<&Transcript> {
    transcripts.iter().reduce(|so_far, next| {
        let goes_on = !so_far.reading.has_persons_turn && !next.reading.is_blank;
        if next.reading.routine.is_some() || goes_on { next } else { so_far }
    })
}

/// What these transcripts add to the tokens and the cost of the `earlier` ones, which they may
/// begin with a copy of.
pub(super) fn usage(
    transcripts: &[Transcript],
    subagents: &[Transcript],
    earlier: &[&Spending],
) -> Usage {
    let counted: Vec<_> = (transcripts.iter().chain(subagents))
        .filter(|transcript| !is_superseded(&transcript.file.path))
        .filter_map(|transcript| transcript.reading.spending.as_deref())
        .collect();
    let mut usage = spending::tokens(&counted, earlier);

    let mut earlier = earlier.to_vec();
    for transcript in transcripts.iter().filter(|transcript| transcript.is_current()) {
        let Some(spending) = transcript.reading.spending.as_deref() else { continue };
        let shared = earlier.iter().filter_map(|earlier| earlier.cost_shared_with(spending));
        let copied = shared.min_by_key(|&(answers, _)| std::cmp::Reverse(answers));
        let added = subtract_cost(spending.cost_usd(), copied.map(|(_, usd)| usd));
        usage.cost_usd = add_costs(usage.cost_usd, added);
        earlier.push(spending);
    }
    usage
}

/// Whether a transcript is an older state of another, which it only repeats. Its name then has more
/// after the `.jsonl`.
pub(super) fn is_superseded(transcript: &Path) -> bool {
    transcript.extension().is_none_or(|extension| extension != "jsonl")
}
