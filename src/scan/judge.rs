//! Turns a group of files into a run or an ordinary session, with all the evidence about it.

use std::collections::HashMap;

use jiff::Timestamp;

use super::desktop::Desktop;
use super::desktop::record::Record;
use super::desktop::tasks::{TaskState, Tasks};
use super::figures::Figures;
use super::group::SessionFiles;
use super::is_run::{Beginning, is_run};
use super::registry::Registry;
use super::side_files::SideFiles;
use super::transcript::Detail;
use super::transcript_file::Transcript;
use super::{records, worktrees};
use crate::model::evidence::{self, Evidence, Meaning, Sign};
use crate::model::layout;
use crate::model::run::{Ordinary, Outcome, Run, RunFile, RunKind, Source};

/// What is known of the folders as a whole.
#[derive(Clone)]
pub struct Judge<'a> {
    pub desktop: &'a Desktop,
    pub registry: &'a Registry,
    pub detail: Detail,
    /// Those of the source whose runs it judges.
    pub tasks: &'a Tasks,
    /// Evidence from our own files, by session id.
    pub own_evidence: &'a HashMap<String, Evidence>,
    /// An unreadable file that might concern any run.
    pub holds_all: Option<Evidence>,
    /// Why a transcript that was not found may exist all the same.
    pub holds_ghosts: Option<Evidence>,
}

pub enum Session {
    Run(Run),
    Ordinary(Ordinary),
    /// A routine's records, of which this Claude folder may remove none.
    Foreign(Run),
    /// Only the records of a conversation.
    Nothing,
}

impl Judge<'_> {
    /// `transcripts` are the group's transcripts. Its other files are read only if it is a run.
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
                let is_ours = (group.source == Source::Code && !transcripts.is_empty())
                    || group.records.iter().any(|record| self.is_ours(record));
                if is_ours { Session::Run(run) } else { Session::Foreign(run) }
            }
            _ => ordinary(group, transcripts, evidence),
        }
    }

    /// `evidence` is what the transcripts show.
    fn run(
        &self,
        routine: &str,
        group: &SessionFiles,
        transcripts: &[Transcript],
        mut sides: SideFiles,
        mut evidence: Vec<Evidence>,
    ) -> Run {
        evidence.append(&mut sides.evidence);
        let kind = self.kind(group, transcripts);
        let prompts =
            transcripts.iter().map(|transcript| transcript.reading.prompts).max().unwrap_or(0);
        let human_replies = prompts.max(evidence::shows(&evidence, Meaning::Engaged).into());

        let names_another = |transcript: &&Transcript| {
            transcript.reading.routine.as_ref().is_some_and(|name| name != routine)
        };
        if let Some(other) = transcripts.iter().find(names_another) {
            evidence.push(Evidence::new(Sign::TwoRoutines, &other.file.path));
        }
        records::add_evidence(&group.records, transcripts, kind, self.desktop, &mut evidence);
        self.add_outside_evidence(group, kind, &mut evidence);
        evidence.extend(self.unlinked(routine, group, transcripts, &sides));
        evidence.shrink_to_fit();

        let last_activity = group.records.iter().filter_map(|record| record.last_activity).max();
        let last_write = transcripts.iter().map(|transcript| transcript.file.stamp.modified).max();
        let modified = last_write.or(last_activity).unwrap_or(Timestamp::UNIX_EPOCH);
        let subagents_write =
            sides.subagents.iter().map(|transcript| transcript.file.stamp.modified).max();
        let mut figures = Figures::of(transcripts, &sides.subagents, self.detail)
            .unwrap_or(Figures::at(modified));
        if evidence.iter().any(|evidence| evidence.sign == Sign::KickoffNeverArrived) {
            figures.outcome = Outcome::Failed;
        }
        let task = self.tasks.get(group.task().map_or(routine, String::as_str));
        // A script's run is none of the app's task, whatever its name.
        let is_from_app = !group.records.is_empty()
            || transcripts.iter().any(|transcript| transcript.reading.is_from_desktop);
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
            files,
            bytes,
            modified,
            last_message: transcripts
                .iter()
                .map(Transcript::last_message)
                .max()
                .unwrap_or(modified),
            active: last_activity.into_iter().chain(subagents_write).fold(modified, Timestamp::max),
            figures,
            is_task_finished: is_from_app
                && task.is_some_and(|task| task.state == TaskState::Finished),
            display_names: task.map(|task| task.display_names.clone()).unwrap_or_default(),
            human_replies,
            unknown_tag: transcripts
                .iter()
                .find_map(|transcript| transcript.reading.unknown_tag.clone()),
            evidence,
            worktrees: worktrees::of(group, transcripts, &self.desktop.leases),
        }
    }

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

    fn add_outside_evidence(
        &self,
        group: &SessionFiles,
        kind: RunKind,
        evidence: &mut Vec<Evidence>,
    ) {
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
    }

    /// A run from the app that no record claims may have its record, and a pin, in a data dir that
    /// was not found. That is unlikely if a data dir knows its task, or it was deleted in the app.
    fn unlinked(
        &self,
        routine: &str,
        group: &SessionFiles,
        transcripts: &[Transcript],
        sides: &SideFiles,
    ) -> Option<Evidence> {
        let from_desktop =
            transcripts.iter().find(|transcript| transcript.reading.is_from_desktop)?;
        let is_accounted_for = !group.records.is_empty()
            || self.tasks.contains_key(routine)
            || group.ids.iter().any(|id| self.desktop.tombstones.contains(id))
            || sides.has_delete_marker();
        (!is_accounted_for).then(|| Evidence::new(Sign::NoDataDir, &from_desktop.file.path))
    }

    /// What a sweep would take, in the order of moving, and its disk use.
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

/// The main transcript is the one that the app points at, or else the latest that is not set aside.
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

/// With no transcript, that is the id of the one that was lost, or else the record's.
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
    Session::Ordinary(Ordinary { ids, transcripts, evidence })
}
