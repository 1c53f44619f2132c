//! When a run ran, how it ended and what it cost, from its transcripts: in place or in the trash.

use std::collections::HashMap;

use jiff::Timestamp;

use super::cowork::contents::Contents;
use super::side_files::read_subagents;
use super::transcript::{Detail, Speaker};
use super::transcript_file::{Transcript, TranscriptReader};
use crate::model::run::{FileKind, Outcome};
use crate::model::usage::{Usage, add_costs};
use crate::sys::files::Tree;
use crate::trash::contents::Entry;

#[derive(Clone, Debug)]
pub struct Figures {
    /// When the routine's own work ended, before any reply.
    pub ran_at: Timestamp,
    pub began: Timestamp,
    pub outcome: Outcome,
    /// A keyword, such as `rate_limit`.
    pub error: Option<Box<str>>,
    /// Only if read with [`Detail::Usage`].
    pub usage: Option<Box<Usage>>,
}

impl Figures {
    /// For a run of which only a time is known.
    pub fn at(time: Timestamp) -> Figures {
        Figures { ran_at: time, began: time, outcome: Outcome::Finished, error: None, usage: None }
    }

    /// The main transcript is last. `None` if there is none.
    pub(super) fn of(
        transcripts: &[Transcript],
        subagents: &[Transcript],
        detail: Detail,
    ) -> Option<Figures> {
        let main = &transcripts.last()?.reading;
        let ran_at = transcripts.iter().map(Transcript::ran_at).max()?;
        Some(Figures {
            ran_at,
            began: transcripts
                .iter()
                .filter_map(|transcript| transcript.reading.began)
                .min()
                .unwrap_or(ran_at),
            outcome: main.outcome(),
            error: main.error(),
            usage: (detail == Detail::Usage).then(|| Box::new(usage(transcripts, subagents))),
        })
    }

    /// `None` for a ghost, and for a run whose transcripts cannot be read.
    pub fn of_trashed(entry: &Entry, reader: &mut TranscriptReader) -> Option<Figures> {
        let mut transcripts = Vec::new();
        let mut subagents = Vec::new();
        for (file, stored) in entry.files() {
            match file.kind {
                FileKind::Transcript => {
                    transcripts.push(reader.read(stored.into(), Speaker::Session))
                }
                FileKind::CoworkFolder => {
                    let contents = Contents::of(&stored);
                    transcripts.extend(reader.read_all(contents.transcripts, Speaker::Session));
                    subagents.extend(reader.read_all(contents.subagents, Speaker::Subagent));
                    transcripts.sort_by_key(|transcript| {
                        (transcript.id() == entry.run.session_id, transcript.is_current())
                    });
                }
                FileKind::Side
                    if stored.symlink_metadata().is_ok_and(|metadata| metadata.is_dir()) =>
                {
                    let tree = Tree::of(&stored);
                    subagents.extend(read_subagents(&stored, tree, reader, &mut Vec::new()));
                }
                FileKind::Side | FileKind::Record | FileKind::RecordDraft => {}
            }
        }
        transcripts.retain(|transcript| transcript.unread.is_none());
        let figures = Figures::of(&transcripts, &subagents, reader.detail)?;
        // The sweep also knew what the app's record said.
        Some(Figures { outcome: entry.run.outcome.unwrap_or(figures.outcome), ..figures })
    }

    pub fn seconds(&self) -> u64 {
        self.ran_at.duration_since(self.began).as_secs().max(0).unsigned_abs()
    }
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
