//! Decides whether a session is a run, and gathers all the evidence about it.
//!
//! The evidence has four sources: the transcripts, the side files, the app's records
//! (`records.rs`), and files that are no single session's, such as the registry and the app's list
//! of pins.

use std::collections::HashMap;

use jiff::Timestamp;

use super::desktop::Desktop;
use super::desktop::record::Record;
use super::desktop::tasks::{TaskState, Tasks};
use super::group::SessionFiles;
use super::is_run::{Beginning, is_run};
use super::records::{self, Records};
use super::registry::Registry;
use super::side_files::SideFiles;
use super::transcript::Detail;
use super::transcript_file::Transcript;
use super::{figures, worktrees};
use crate::model::evidence::{self, Evidence, Meaning, Sign};
use crate::model::figures::{Figures, Outcome};
use crate::model::layout;
use crate::model::run::{FileKind, Ordinary, Run, RunFile, RunKind, Source};

/// What the scan knows beyond the files of one session.
#[derive(Clone)]
pub struct Judge<'a> {
    pub desktop: &'a Desktop,
    pub registry: &'a Registry,
    pub detail: Detail,
    /// The app's scheduled tasks: Cowork's for a Cowork run, and otherwise Claude Code's.
    pub tasks: &'a Tasks,
    /// Evidence from our own files, by session id.
    pub own_evidence: &'a HashMap<String, Evidence>,
    /// An unreadable file that might concern any run.
    pub holds_all: Option<Evidence>,
    /// Why a transcript that was not found may exist all the same.
    pub holds_ghosts: Option<Evidence>,
}

/// What the files of one session have turned out to be.
pub enum Session {
    Run(Run),
    Ordinary(Ordinary),
    /// A run of which only records are here, in a data dir that belongs to another Claude folder.
    Foreign(Run),
    /// The record of a conversation whose transcript is not here.
    Nothing,
}

impl Judge<'_> {
    /// Judges one session. `read_sides` reads its side files, and is called only if it is a run.
    pub fn session(
        &self,
        group: &SessionFiles,
        mut transcripts: Vec<Transcript>,
        read_sides: impl FnOnce() -> SideFiles,
    ) -> Session {
        put_main_transcript_last(&mut transcripts, group.current_transcript_id());
        let mut evidence: Vec<_> =
            transcripts.iter().rev().flat_map(Transcript::evidence).collect();
        let kickoff =
            transcripts.iter().rev().find_map(|transcript| transcript.reading.routine.as_ref());
        let plain_record = records::plain(&group.records);
        evidence.extend(plain_record.map(|record| record.evidence(Sign::PlainRecord)));
        let beginning = Beginning {
            has_kickoff: kickoff.is_some(),
            has_own_prompt: evidence::shows(&evidence, Meaning::Ordinary),
            has_task_record: group.task().is_some(),
            has_plain_record: plain_record.is_some(),
        };
        match kickoff.or(group.task()) {
            Some(routine) if is_run(&beginning) => {
                let run = self.run(routine, group, &transcripts, read_sides(), evidence);
                let is_in_claude_folder = group.source == Source::Code && !transcripts.is_empty();
                let has_record_of_ours = group.records.iter().any(|record| self.is_ours(record));
                if is_in_claude_folder || has_record_of_ours {
                    Session::Run(run)
                } else {
                    Session::Foreign(run)
                }
            }
            _ => ordinary(group, transcripts, evidence),
        }
    }

    /// Builds the run. `evidence` is what its transcripts show.
    fn run(
        &self,
        routine: &str,
        group: &SessionFiles,
        transcripts: &[Transcript],
        mut sides: SideFiles,
        mut evidence: Vec<Evidence>,
    ) -> Run {
        let kind = self.kind(group, transcripts);
        evidence.append(&mut sides.evidence);
        // Counted before the records are added, whose marks are no replies.
        let human_replies = count_replies(transcripts, &evidence);
        evidence.extend(kickoff_of_another_routine(routine, transcripts));
        let records = Records { records: &group.records, transcripts, kind, desktop: self.desktop };
        evidence.extend(records.evidence(&evidence));
        evidence.extend(self.evidence_in_shared_files(group, kind));
        evidence.extend(self.record_out_of_sight(routine, group, transcripts, &sides));
        evidence.shrink_to_fit();

        let times = Times::of(group, transcripts, &sides.subagents);
        let mut figures = figures::of(transcripts, &sides.subagents, self.detail)
            .unwrap_or(Figures::at(times.modified));
        // A blank transcript shows nothing by itself. Its record shows that the run failed.
        if evidence.iter().any(|evidence| evidence.sign == Sign::KickoffNeverArrived) {
            figures.outcome = Outcome::Failed;
        }

        let task = self.tasks.get(group.task().map_or(routine, String::as_str));
        // A run that a script started belongs to no task of the app, even if it has a task's name.
        let is_from_app = !group.records.is_empty()
            || transcripts.iter().any(|transcript| transcript.reading.is_from_desktop);
        let is_task_finished =
            is_from_app && task.is_some_and(|task| task.state == TaskState::Finished);

        let (files, bytes) = self.files(group, transcripts, sides);
        let id = main_id(group, transcripts);
        Run {
            kind,
            source: group.source,
            id: id.to_owned(),
            other_ids: group.ids.iter().filter(|other| *other != id).cloned().collect(),
            linked_ids: Vec::new(),
            desktop_id: group.records.first().map(|record| record.session_id().to_owned()),
            routine: routine.to_owned(),
            task: group.task().filter(|task| *task != routine).cloned(),
            display_names: task.map(|task| task.display_names.clone()).unwrap_or_default(),
            files,
            main_transcript: transcripts
                .last()
                .map(|main| (main.file.path.clone(), main.file.stamp.len)),
            bytes,
            modified: times.modified,
            last_message: times.last_message,
            active: times.active,
            figures,
            is_task_finished,
            human_replies,
            unknown_tag: transcripts
                .iter()
                .find_map(|transcript| transcript.reading.unknown_tag.clone()),
            evidence,
            worktrees: worktrees::of(group, transcripts, &self.desktop.leases),
        }
    }

    /// Tells a run with a transcript from a ghost, and from a run whose transcript is kept
    /// elsewhere.
    fn kind(&self, group: &SessionFiles, transcripts: &[Transcript]) -> RunKind {
        let ran_remotely = group.records.iter().any(|record| record.marks.contains(&Sign::Remote));
        if !transcripts.is_empty() {
            RunKind::Transcribed
        } else if ran_remotely
            || group.source == Source::Cowork
            || group.ids.iter().any(|id| self.desktop.staged.contains(id))
        {
            RunKind::Away
        } else {
            RunKind::Ghost
        }
    }

    fn is_ours(&self, record: &Record) -> bool {
        self.desktop.data_dirs[record.data_dir].ours
    }

    /// Collects what files that are no single session's say about this one.
    fn evidence_in_shared_files(&self, group: &SessionFiles, kind: RunKind) -> Vec<Evidence> {
        let mut evidence = Vec::new();
        if kind == RunKind::Ghost {
            evidence.extend(self.holds_ghosts.clone());
        }
        let entries = self.registry.entries_of(group.ids.iter().map(String::as_str));
        for entry in entries.filter(|entry| entry.live) {
            evidence.push(Evidence::new(Sign::Process, &entry.path));
        }
        for id in &group.ids {
            evidence.extend(self.desktop.mentions.get(id).into_iter().flatten().cloned());
            evidence.extend(self.own_evidence.get(id).cloned());
        }
        evidence.extend(self.holds_all.clone());
        evidence
    }

    /// Notices a run that began in the app and has no record here. Its record, and with it a pin,
    /// may be in a data dir that was not found.
    fn record_out_of_sight(
        &self,
        routine: &str,
        group: &SessionFiles,
        transcripts: &[Transcript],
        sides: &SideFiles,
    ) -> Option<Evidence> {
        let from_app = transcripts.iter().find(|transcript| transcript.reading.is_from_desktop)?;
        if !group.records.is_empty() {
            return None;
        }
        // A data dir that knows the task is the one in which the record would be.
        if self.tasks.contains_key(routine) {
            return None;
        }
        // Deleting a run in the app removes its record, and leaves one of these marks.
        let has_tombstone = group.ids.iter().any(|id| self.desktop.tombstones.contains(id));
        if has_tombstone || sides.has_delete_marker() {
            return None;
        }
        // A record that cannot be read is the likelier cause, and holds the run back by itself.
        let has_read_all = self.desktop.unreadable.is_empty();
        has_read_all.then(|| Evidence::new(Sign::NoDataDir, &from_app.file.path))
    }

    /// Lists the files that a sweep would take, in the order of moving, and adds up their size.
    fn files(
        &self,
        group: &SessionFiles,
        transcripts: &[Transcript],
        sides: SideFiles,
    ) -> (Vec<RunFile>, u64) {
        let our_records = group.records.iter().copied().filter(|record| self.is_ours(record));
        let mut files = Vec::with_capacity(group.records.len() + group.files.len());
        files.extend(records::files(our_records.collect()));
        // A Cowork run's transcripts go with their folder.
        files.extend(
            transcripts
                .iter()
                .filter(|_| group.source == Source::Code)
                .map(|transcript| transcript.file.clone()),
        );
        let bytes = sides.bytes + files.iter().map(|file| file.stamp.len).sum::<u64>();
        files.extend(sides.files);
        files.sort_by_key(|file| file.kind.move_order());
        (files, bytes)
    }
}

/// The three times of a run by which the planner goes. [`Run`] says what each means.
struct Times {
    modified: Timestamp,
    last_message: Timestamp,
    active: Timestamp,
}

impl Times {
    fn of(group: &SessionFiles, transcripts: &[Transcript], subagents: &[Transcript]) -> Times {
        let last_write = |all: &[Transcript]| all.iter().map(|one| one.file.stamp.modified).max();
        let last_in_app = group.records.iter().filter_map(|record| record.last_activity).max();
        let modified = last_write(transcripts).or(last_in_app).unwrap_or(Timestamp::UNIX_EPOCH);
        Times {
            modified,
            last_message: transcripts
                .iter()
                .map(Transcript::last_message)
                .max()
                .unwrap_or(modified),
            active: [last_in_app, last_write(subagents)]
                .into_iter()
                .flatten()
                .fold(modified, Timestamp::max),
        }
    }
}

/// Counts a person's prompts. Any other way of taking part, such as refusing a tool, counts as one.
fn count_replies(transcripts: &[Transcript], evidence: &[Evidence]) -> u32 {
    // Not the sum, since a superseded transcript repeats the prompts of the current one.
    let prompts =
        transcripts.iter().map(|transcript| transcript.reading.prompts).max().unwrap_or(0);
    if prompts == 0 && evidence::shows(evidence, Meaning::Engaged) { 1 } else { prompts }
}

fn kickoff_of_another_routine(routine: &str, transcripts: &[Transcript]) -> Option<Evidence> {
    let other = transcripts.iter().find(|transcript| {
        transcript.reading.routine.as_ref().is_some_and(|name| name != routine)
    })?;
    Some(Evidence::new(Sign::TwoRoutines, &other.file.path))
}

/// Sorts the main transcript to the end. It is the one that the app points at, or else the latest
/// that the client has not set aside.
fn put_main_transcript_last(transcripts: &mut [Transcript], current_id: Option<&str>) {
    let rank = |transcript: &Transcript| {
        (
            Some(transcript.id()) == current_id,
            transcript.is_current(),
            transcript.file.stamp.modified,
        )
    };
    transcripts.sort_by(|a, b| rank(a).cmp(&rank(b)).then_with(|| b.file.path.cmp(&a.file.path)));
}

/// The id by which a run is known. It is that of its main transcript, or else that of the
/// transcript that was lost, or else that of its record.
fn main_id<'a>(group: &'a SessionFiles, transcripts: &'a [Transcript]) -> &'a str {
    let lost_id = group.current_transcript_id().filter(|id| layout::is_id(id));
    transcripts.last().map(Transcript::id).or(lost_id).unwrap_or_else(|| &group.records[0].id)
}

fn ordinary(
    group: &SessionFiles,
    transcripts: Vec<Transcript>,
    evidence: Vec<Evidence>,
) -> Session {
    let Some(main) = transcripts.last() else { return Session::Nothing };
    let mut ids = group.ids.clone();
    ids.sort_by_key(|id| id != main.id());
    let transcripts = transcripts.into_iter().map(|transcript| transcript.file).collect();
    let sides = group.files.iter().filter(|found| found.kind == FileKind::Side);
    let side_files = sides.map(|found| found.path.clone()).collect();
    Session::Ordinary(Ordinary { ids, transcripts, side_files, evidence })
}
