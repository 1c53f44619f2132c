//! The plan as JSON.

use std::borrow::Cow;

use jiff::Timestamp;
use serde::Serialize;

use super::json::{Json, Lazy};
use super::{reasons, words};
use crate::model::figures::Outcome;
use crate::model::run::{FileKind, Source};
use crate::plan::{Plan, Verdict};

#[derive(Serialize)]
struct Row<'a> {
    session_id: &'a str,
    routine: &'a str,
    project: Cow<'a, str>,
    source: Source,
    ran_at: String,
    age: String,
    size: u64,
    human_replies: u32,
    path: String,
    bytes: u64,
    outcome: Option<Outcome>,
    desktop_session_id: Option<&'a str>,
    ghost: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    bucket: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
}

impl<'a> Row<'a> {
    fn of(verdict: &Verdict<'a>, now: Timestamp) -> Self {
        let run = verdict.run;
        let reason = verdict.reasons.first();
        let transcript = run.main_transcript.clone();
        let record = || {
            run.files.iter().rfind(|file| file.kind.is_record()).map(|file| words::path(&file.path))
        };
        let in_project = run.files.last().filter(|file| file.kind == FileKind::Transcript);
        Row {
            session_id: &run.id,
            routine: &run.routine,
            project: in_project.map(|file| file.project()).unwrap_or_default(),
            source: run.source,
            ran_at: words::instant(run.figures.ran_at),
            age: words::age(run.modified, now),
            size: transcript.as_ref().map_or(0, |&(_, size)| size),
            human_replies: run.human_replies,
            path: transcript
                .map(|(path, _)| words::path(&path))
                .or_else(record)
                .unwrap_or_default(),
            bytes: run.bytes,
            outcome: run.has_content().then_some(run.figures.outcome),
            desktop_session_id: run.desktop_id.as_deref(),
            ghost: run.is_ghost(),
            bucket: reason.map(|reason| reasons::bucket(reason.bucket())),
            reason: reason.map(reasons::reason),
        }
    }
}

/// Adds the fields `sweep` and `protected`. With no plan, both are empty.
pub fn add(json: &mut Json, plan: Option<&Plan>) {
    for (name, sweeps) in [("sweep", true), ("protected", false)] {
        let rows = plan.into_iter().flat_map(|plan| {
            let verdicts = plan.verdicts().filter(move |verdict| verdict.sweeps() == sweeps);
            verdicts.map(|verdict| Row::of(verdict, plan.now))
        });
        json.add(name, Lazy(rows));
    }
}
