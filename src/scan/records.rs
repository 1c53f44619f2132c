//! What a session's records in the app say, taken together and beside its transcripts.

use std::collections::HashSet;

use super::desktop::Desktop;
use super::desktop::record::Record;
use super::transcript_file::Transcript;
use crate::model::evidence::{Evidence, Meaning, Sign};
use crate::model::layout;
use crate::model::run::{RunFile, RunKind};
use crate::sys::files::real_path;

/// Finds a record that names no task, and so is a conversation's. Scripts that sync accounts strip
/// the task from some copies of a record, so one copy with a task speaks for all.
pub fn plain<'a>(records: &[&'a Record]) -> Option<&'a Record> {
    let with_task =
        records.iter().filter(|record| record.task.is_some()).map(|record| record.session_id());
    let with_task: HashSet<_> = with_task.collect();
    records.iter().copied().find(|record| !with_task.contains(record.session_id()))
}

/// The files of these records. One that two data dirs reach through a link is listed once.
pub fn files(mut records: Vec<&Record>) -> impl Iterator<Item = RunFile> {
    if records.len() > 1 {
        let mut seen = HashSet::new();
        records.retain(|record| seen.insert(real_path(&record.file.path)));
    }
    records.into_iter().map(|record| record.file.clone())
}

/// A run's records, with what they are compared to.
pub struct Records<'a> {
    pub records: &'a [&'a Record],
    pub transcripts: &'a [Transcript],
    pub kind: RunKind,
    pub desktop: &'a Desktop,
}

impl Records<'_> {
    /// Everything that the records show. `in_transcripts` is what the transcripts have shown.
    pub fn evidence(&self, in_transcripts: &[Evidence]) -> Vec<Evidence> {
        if self.records.is_empty() {
            // A record that cannot be read may be this run's, and may be pinned.
            return Vec::from_iter(self.desktop.unreadable.first().map(Evidence::unreadable));
        }
        let present = self.transcripts.iter().map(Transcript::id).collect();
        let is_shown_unattended = self.is_shown_unattended(in_transcripts, &present);

        let mut evidence = Vec::new();
        for record in self.records {
            let mut signs = record.marks.clone();
            if record.task.is_some() {
                signs.push(Sign::TaskRecord);
            }
            if record.continued && !is_shown_unattended {
                signs.push(Sign::Continued);
            }
            match self.kind {
                RunKind::Ghost => signs.extend(self.doubts_about_ghost(record)),
                RunKind::Transcribed | RunKind::Away => {
                    signs.extend(self.disagreements_with_transcripts(record, &present))
                }
            }
            evidence.extend(signs.into_iter().map(|sign| record.evidence(sign)));

            // A list of pins or tasks that cannot be read may name this record.
            let data_dir = &self.desktop.data_dirs[record.data_dir];
            evidence.extend(data_dir.unreadable_lists.first().map(Evidence::unreadable));
        }
        evidence
    }

    /// Whether it is certain that nobody replied. The app marks a run as continued at the first
    /// reply, but also when it catches up on a missed run. The mark is passed over only if the run
    /// had one turn, all its transcripts are here, and they show nobody.
    fn is_shown_unattended(&self, in_transcripts: &[Evidence], present: &HashSet<&str>) -> bool {
        let has_one_turn = self.turns().is_some_and(|turns| turns <= 1.0);
        let is_complete = !self.records.iter().any(|record| lacks_transcript(record, present));
        let shows_nobody =
            in_transcripts.iter().all(|evidence| evidence.sign.meaning() == Meaning::Background);
        has_one_turn && self.has_kickoff() && is_complete && shows_nobody
    }

    /// Compares a record with the transcripts that are here.
    fn disagreements_with_transcripts(
        &self,
        record: &Record,
        present: &HashSet<&str>,
    ) -> Vec<Sign> {
        let mut signs = Vec::new();
        // A transcript that could not be read has a sign of its own.
        let are_all_read = self.transcripts.iter().all(|transcript| transcript.unread.is_none());
        if self.has_never_started() {
            signs.push(Sign::KickoffNeverArrived);
        } else if are_all_read && !self.has_kickoff() {
            signs.push(Sign::NoKickoff);
        }
        if lacks_transcript(record, present) {
            signs.push(Sign::MissingTranscript);
        }
        signs
    }

    /// The reasons to doubt that a record with no transcript is worthless.
    fn doubts_about_ghost(&self, record: &Record) -> Vec<Sign> {
        let mut signs = Vec::new();
        // The scan finds no file with such an id, so the transcript may exist all the same.
        if !record.ids().all(|id| layout::is_id(id)) {
            signs.push(Sign::MissingTranscript);
        }
        // A second turn may have been a person's.
        if self.turns().is_some_and(|turns| turns > 1.0) {
            signs.push(Sign::GhostWithTurns);
        }
        if self.records.iter().all(|record| record.last_activity.is_none()) {
            signs.push(Sign::Undated);
        }
        let data_dir = &self.desktop.data_dirs[record.data_dir];
        if let Some(task) = &record.task
            && data_dir.ours
            && !data_dir.keeps_transcripts_here(task)
        {
            signs.push(Sign::TranscriptsElsewhere);
        }
        signs
    }

    /// Whether the run ended before it began. A hook that refuses the kickoff, or a client that
    /// dies at once, leaves a record with no turn over a blank transcript.
    fn has_never_started(&self) -> bool {
        !self.transcripts.is_empty()
            && self.transcripts.iter().all(|transcript| transcript.reading.is_blank)
            && self.turns().is_none_or(|turns| turns == 0.0)
    }

    fn has_kickoff(&self) -> bool {
        self.transcripts.iter().any(|transcript| transcript.reading.routine.is_some())
    }

    /// The most turns that any copy of the record has counted.
    fn turns(&self) -> Option<f64> {
        self.records.iter().filter_map(|record| record.completed_turns).reduce(f64::max)
    }
}

/// Whether the record names a transcript whose id is not among those that are present.
fn lacks_transcript(record: &Record, present: &HashSet<&str>) -> bool {
    record.transcript_ids.iter().any(|id| !present.contains(id.as_str()))
}
