//! What a session's records in the app say, taken together and beside its transcripts.

use std::collections::HashSet;

use super::desktop::Desktop;
use super::desktop::record::Record;
use super::transcript_file::Transcript;
use crate::model::evidence::{Evidence, Meaning, Sign};
use crate::model::layout;
use crate::model::run::{RunFile, RunKind};
use crate::sys::files::real_path;

/// A record that no copy ties to a task. Sync scripts strip the task from some copies.
pub fn plain<'a>(records: &[&'a Record]) -> Option<&'a Record> {
    let with_task =
        records.iter().filter(|record| record.task.is_some()).map(|record| record.session_id());
    let with_task: HashSet<_> = with_task.collect();
    records.iter().copied().find(|record| !with_task.contains(record.session_id()))
}

/// Two data dirs may reach one file through a link.
pub fn files(mut records: Vec<&Record>) -> impl Iterator<Item = RunFile> {
    if records.len() > 1 {
        let mut seen = HashSet::new();
        records.retain(|record| seen.insert(real_path(&record.file.path)));
    }
    records.into_iter().map(|record| record.file.clone())
}

/// `evidence` holds what the transcripts show.
pub fn add_evidence(
    records: &[&Record],
    transcripts: &[Transcript],
    kind: RunKind,
    desktop: &Desktop,
    evidence: &mut Vec<Evidence>,
) {
    if records.is_empty() {
        return evidence.extend(desktop.unreadable.first().map(|problem| problem.evidence()));
    }
    let ghost = kind == RunKind::Ghost;
    let has_kickoff = transcripts.iter().any(|transcript| transcript.reading.routine.is_some());
    let present: HashSet<_> = transcripts.iter().map(Transcript::id).collect();
    let lacks_part =
        |record: &&Record| record.transcript_ids.iter().any(|id| !present.contains(&**id));
    let turns = records.iter().filter_map(|record| record.completed_turns).reduce(f64::max);
    // Catch-up runs are marked as continued too, but only whole transcripts can show that.
    let shown_unattended = turns.is_some_and(|turns| turns <= 1.0)
        && has_kickoff
        && !records.iter().any(lacks_part)
        && evidence.iter().all(|evidence| evidence.sign.meaning() == Meaning::Background);
    // A hook, or a client that died at once, leaves a record over a transcript with nothing in it.
    let never_started = !transcripts.is_empty()
        && transcripts.iter().all(|transcript| transcript.reading.is_blank)
        && turns.is_none_or(|turns| turns == 0.0);
    let is_all_read = transcripts.iter().all(|transcript| transcript.unread.is_none());
    let undated = records.iter().all(|record| record.last_activity.is_none());
    for record in records {
        let data_dir = &desktop.data_dirs[record.data_dir];
        let elsewhere = |task: &String| data_dir.ours && !data_dir.keeps_transcripts_here(task);
        let found = [
            (record.task.is_some(), Sign::TaskRecord),
            (record.continued && !shown_unattended, Sign::Continued),
            (never_started, Sign::KickoffNeverArrived),
            (!ghost && !has_kickoff && !never_started && is_all_read, Sign::NoKickoff),
            (!ghost && lacks_part(record), Sign::MissingTranscript),
            (ghost && !record.ids().all(|id| layout::is_id(id)), Sign::MissingTranscript),
            (ghost && turns.is_some_and(|turns| turns > 1.0), Sign::GhostWithTurns),
            (ghost && undated, Sign::Undated),
            (ghost && record.task.as_ref().is_some_and(elsewhere), Sign::TranscriptsElsewhere),
        ];
        let found = found.into_iter().filter_map(|(found, sign)| found.then_some(sign));
        let signs = record.marks.iter().copied().chain(found);
        evidence.extend(signs.map(|sign| record.evidence(sign)));
        evidence.extend(data_dir.unreadable_lists.first().map(|problem| problem.evidence()));
    }
}
