//! Works out a run's figures from its transcripts, whether they are in place or in the trash.

use std::collections::HashMap;

use super::run_files::Transcripts;
use super::transcript::Speaker;
use super::transcript_file::Transcript;
use super::{Detail, TranscriptReader};
use crate::model::figures::Figures;
use crate::model::usage::{Usage, add_costs};

/// The figures of a run with these transcripts, of which the main one is last. Returns `None` if
/// there is no transcript.
pub(super) fn of(
    transcripts: &[Transcript],
    subagents: &[Transcript],
    detail: Detail,
) -> Option<Figures> {
    let main = &transcripts.last()?.reading;
    let ran_at = transcripts.iter().map(Transcript::ran_at).max()?;
    let began = transcripts.iter().filter_map(|transcript| transcript.reading.began).min();
    Some(Figures {
        ran_at,
        began: began.unwrap_or(ran_at),
        outcome: main.outcome(),
        error: main.error(),
        usage: (detail == Detail::Usage).then(|| Box::new(usage(transcripts, subagents))),
    })
}

/// Reads the figures of a run that no scan has read. Returns `None` if none of its transcripts
/// can be read.
pub fn read(found: Transcripts, reader: &mut TranscriptReader) -> Option<Figures> {
    let mut transcripts = reader.read_all(found.own, Speaker::Session);
    transcripts.retain(|transcript| transcript.unread.is_none());
    let subagents = reader.read_all(found.subagents, Speaker::Subagent);
    of(&transcripts, &subagents, reader.detail)
}

/// An answer counts once, with its largest figures. A superseded transcript only repeats answers.
fn usage(transcripts: &[Transcript], subagents: &[Transcript]) -> Usage {
    let costs = transcripts
        .iter()
        .filter(|transcript| transcript.is_current())
        .map(|transcript| transcript.reading.spending.cost_usd);
    let mut usage = Usage { models: Vec::new(), cost_usd: costs.fold(None, add_costs) };
    let is_jsonl = |transcript: &&Transcript| {
        transcript.file.path.extension().is_some_and(|end| end == "jsonl")
    };
    let counted = transcripts.iter().chain(subagents).filter(is_jsonl);
    let mut by_key = HashMap::new();
    for answer in counted.flat_map(|transcript| &transcript.reading.spending.answers) {
        let Some(key) = &answer.key else {
            usage.add(&answer.used);
            continue;
        };
        let largest = by_key.entry(key).or_insert(answer);
        if answer.used.tokens.total() > largest.used.tokens.total() {
            *largest = answer;
        }
    }
    by_key.into_values().for_each(|answer| usage.add(&answer.used));
    usage.models.sort_by(|a, b| a.model.cmp(&b.model));
    usage.models.shrink_to_fit();
    usage
}
