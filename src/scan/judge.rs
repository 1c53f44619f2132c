//! Decides whether a group of files is a run, and collects all the evidence about it.

use std::collections::HashMap;

use jiff::Timestamp;

use super::desktop::Desktop;
use super::desktop::record::Record;
use super::group::Group;
use super::listing::Found;
use super::part::Part;
use super::{records, worktrees};
use crate::files;
use crate::layout::{self, UPLOADS};
use crate::live::registry::Registry;
use crate::run::{Evidence, Meaning, Ordinary, Outcome, Role, Run, RunFile, Sign};

/// What is known of the folders as a whole.
pub struct Judge<'a> {
    pub desktop: &'a Desktop,
    pub registry: &'a Registry,
    /// Evidence from our own files, by session id.
    pub own_notes: &'a HashMap<String, Evidence>,
    /// An unreadable file that might concern any run.
    pub holds_all: Option<Evidence>,
    /// Why a transcript that was not found may exist all the same.
    pub holds_ghosts: Option<Evidence>,
}

pub enum Session {
    Run(Run),
    Ordinary(Ordinary),
    /// Only records, and none that this Claude folder could sweep.
    Elsewhere,
}

impl Judge<'_> {
    /// `parts` are the group's transcripts.
    pub fn session(&self, group: &Group, mut parts: Vec<Part>) -> Session {
        let records = &group.records;
        let current = records.iter().find(|it| it.has_current_transcript);
        let current = current.map(|record| record.transcript_ids[0].as_str());
        // The main transcript goes last.
        parts.sort_by(|a, b| {
            let rank =
                |it: &Part| (Some(it.id()) == current, it.is_current(), it.file.stamp.modified);
            rank(a).cmp(&rank(b)).then_with(|| b.file.path.cmp(&a.file.path))
        });
        let mut evidence: Vec<_> = parts.iter().rev().flat_map(Part::evidence).collect();
        let kickoff = parts.iter().rev().find_map(|part| part.reading.routine.as_ref());
        let task = records.iter().find_map(|record| record.task.as_ref());
        let plain = records::plain(records);
        evidence.extend(plain.map(|record| Evidence::new(Sign::PlainRecord, &record.file.path)));
        let has_own_prompt = evidence.iter().any(|it| it.sign.meaning() == Meaning::Ordinary);
        let is_ordinary = plain.is_some() || (kickoff.is_some() && has_own_prompt);
        let is_ours = |record: &&Record| self.desktop.stores[record.store].ours;

        let Some(routine) = kickoff.or(task).filter(|_| !is_ordinary) else {
            let Some(main) = parts.last() else { return Session::Elsewhere };
            let mut ids = group.ids.clone();
            ids.sort_by_key(|id| id != main.id());
            let transcripts = parts.into_iter().map(|part| part.file).collect();
            return Session::Ordinary(Ordinary { ids, transcripts, evidence });
        };
        if parts.is_empty() && !records.iter().any(is_ours) {
            return Session::Elsewhere;
        }

        let ghost = parts.is_empty()
            && !records.iter().any(|record| record.marks.contains(&Sign::Remote))
            && !group.ids.iter().any(|id| self.desktop.staged.contains(id));
        if let Some(other) =
            parts.iter().find(|it| it.reading.routine.as_ref().is_some_and(|name| name != routine))
        {
            evidence.push(Evidence::new(Sign::TwoRoutines, &other.file.path));
        }
        let prompts = parts.iter().map(|part| part.reading.prompts).max().unwrap_or(0);
        let shows_person = evidence.iter().any(|it| it.sign.meaning() == Meaning::Engaged);
        records::add_evidence(records, &parts, ghost, self.desktop, &mut evidence);
        evidence.extend(self.holds_ghosts.iter().filter(|_| ghost).cloned());
        self.add_outside_evidence(group, &mut evidence);

        let mut files = Vec::with_capacity(records.len() + group.files.len());
        files.extend(records::files(records.iter().copied().filter(is_ours).collect()));
        files.extend(parts.iter().map(|part| part.file.clone()));
        let mut bytes = files.iter().map(|file| file.stamp.len).sum();
        for found in group.files.iter().filter(|found| found.role == Role::Side) {
            bytes += add_side_file(found, &mut files, &mut evidence);
        }
        files.sort_by_key(|file| file.role);
        evidence.shrink_to_fit();

        let last_activity = records.iter().filter_map(|record| record.last_activity).max();
        let modified = parts.iter().map(|part| part.file.stamp.modified).max().or(last_activity);
        let modified = modified.unwrap_or(Timestamp::UNIX_EPOCH);
        let desktop_id = records.first().map(|record| record.session_id().to_owned());
        let id = parts.last().map(Part::id).or(current.filter(|id| layout::is_id(id)));
        let id = id.unwrap_or_else(|| &records[0].id).to_owned();
        Session::Run(Run {
            worktrees: worktrees::of(group, &parts, self.desktop),
            other_ids: group.ids.iter().filter(|other| **other != id).cloned().collect(),
            id,
            desktop_id,
            routine: routine.clone(),
            task: task.filter(|task| *task != routine).cloned(),
            files,
            bytes,
            ghost,
            modified,
            active: last_activity.map_or(modified, |activity| activity.max(modified)),
            ran_at: parts.iter().map(Part::ran_at).max().unwrap_or(modified),
            human_replies: prompts.max(shows_person.into()),
            outcome: parts.last().map_or(Outcome::Finished, |part| part.reading.outcome()),
            evidence,
        })
    }

    fn add_outside_evidence(&self, group: &Group, evidence: &mut Vec<Evidence>) {
        let live = self.registry.entries_of(group.ids.iter().map(String::as_str));
        evidence.extend(live.filter(|it| it.live).map(|it| Evidence::new(Sign::Process, &it.path)));
        for id in &group.ids {
            evidence.extend(self.desktop.mentions.get(id).into_iter().flatten().cloned());
            evidence.extend(self.own_notes.get(id).cloned());
        }
        evidence.extend(self.holds_all.clone());
    }
}

/// Returns its disk use.
fn add_side_file(found: &Found, files: &mut Vec<RunFile>, evidence: &mut Vec<Evidence>) -> u64 {
    let Ok(metadata) = found.path.symlink_metadata() else {
        evidence.push(Evidence::new(Sign::UnreadableFile, &found.path));
        return 0;
    };
    let is_empty = || found.path.read_dir().is_ok_and(|mut entries| entries.next().is_none());
    if found.path.parent().is_some_and(|folder| folder.ends_with(UPLOADS)) && !is_empty() {
        evidence.push(Evidence::new(Sign::Upload, &found.path));
    }
    files.push(RunFile { path: found.path.clone(), role: Role::Side, stamp: (&metadata).into() });
    files::disk_use(&found.path, &metadata)
}
