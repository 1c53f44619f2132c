//! Finds forks. A fork begins with a copy of its parent's lines, so the two share their kickoff's
//! `uuid`, whether or not the app has a record of it.
//!
//! A *family* is all the runs that share a kickoff. The one that began first is the firing, and
//! each of the others is a fork of it, whose usage is only what it added.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use super::figures;
use super::run_files::Transcripts;
use super::transcript::Detail;
use super::transcript_file::{Transcript, TranscriptReader};
use crate::model::evidence::{Evidence, Meaning, Sign};
use crate::model::figures::Figures;
use crate::model::run::Run;

/// The most transcripts of a family that a fork is compared with, which bounds time and memory.
const MOST_COMPARED: usize = 16;

/// One run of a family.
pub struct Member<'a> {
    pub id: &'a str,
    pub figures: Figures,
    /// Empty for a run that has been purged.
    pub transcripts: Transcripts,
}

/// The families among some runs, as lists of positions. Each run is given by its routine and its
/// figures. A run that shares its kickoff with no other is left out.
pub fn families<'a>(runs: impl Iterator<Item = (&'a str, &'a Figures)>) -> Vec<Vec<usize>> {
    let key = |(position, (routine, figures)): (usize, (&'a str, &'a Figures))| {
        Some(((figures.kickoff.as_deref()?, routine), position))
    };
    let mut keyed: Vec<_> = runs.enumerate().filter_map(key).collect();
    keyed.sort_unstable();
    let shared = keyed.chunk_by(|a, b| a.0 == b.0).filter(|family| family.len() > 1);
    shared.map(|family| family.iter().map(|&(_, position)| position).collect()).collect()
}

/// The figures of a family's members, in the same order, with each fork marked and counting only
/// what it added. A fork that is marked already stays as it is.
pub fn settle(mut family: Vec<Member>) -> Vec<Figures> {
    let mut order: Vec<_> = (0..family.len()).collect();
    order.sort_by_key(|&at| (family[at].figures.fork_of.is_some(), family[at].figures.began));
    let (firing_id, firing_usage) = (family[order[0]].id, family[order[0]].figures.usage.clone());
    let is_firing_purged = family[order[0]].transcripts.own.is_empty();
    let has_new_fork = order[1..].iter().any(|&at| family[at].figures.fork_of.is_none());
    let needs_reading = has_new_fork && firing_usage.is_some();

    let mut reader = TranscriptReader::new(Detail::Usage, None);
    let mut earlier: Vec<Transcript> = Vec::new();
    for &at in &order {
        let Member { figures, transcripts, .. } = &mut family[at];
        let found =
            if needs_reading { std::mem::take(transcripts) } else { Transcripts::default() };
        let (own, subagents) = figures::read_transcripts(found, &mut reader);
        if at != order[0] && figures.fork_of.is_none() {
            figures.fork_of = Some(firing_id.into());
            match (figures.usage.as_deref_mut(), &firing_usage) {
                // Only totals are left of a purged run. They are right unless the parent went on.
                (Some(usage), Some(parents)) if is_firing_purged || own.is_empty() => {
                    usage.subtract(parents);
                }
                (Some(usage), _) => {
                    let earlier: Vec<_> =
                        earlier.iter().filter_map(|one| one.reading.spending.as_deref()).collect();
                    *usage = figures::usage(&own, &subagents, &earlier);
                }
                (None, _) => {}
            }
        }
        earlier.extend(own);
        earlier.truncate(MOST_COMPARED);
    }
    family.into_iter().map(|member| member.figures).collect()
}

/// Settles the families among the runs in place, and lets a person in one member keep them all.
/// `conversations` are the transcripts of ordinary sessions that begin with a kickoff, by its
/// `uuid`. Such a session is a fork that a person has made their own.
pub(super) fn link(runs: &mut [Run], conversations: &HashMap<Box<str>, Arc<Path>>) {
    for run in runs.iter_mut() {
        let fork = run.figures.kickoff.as_ref().and_then(|kickoff| conversations.get(kickoff));
        run.evidence.extend(fork.map(|path| Evidence::new(Sign::ForkParent, path)));
    }
    for mut family in families(runs.iter().map(|run| (&*run.routine, &run.figures))) {
        // Of copies that began at the same time, the one that ended first is taken for the parent.
        family.sort_by_key(|&at| (runs[at].last_message, &runs[at].id));
        let member = |&at: &usize| {
            let run: &Run = &runs[at];
            Member {
                id: &run.id,
                figures: run.figures.clone(),
                transcripts: Transcripts::of_run(run),
            }
        };
        let settled = settle(family.iter().map(member).collect());
        let engaged = family.iter().map(|&at| &runs[at]).find(|run| run.shows(Meaning::Engaged));
        let persons_transcript = engaged.and_then(|run| run.main_transcript.clone());
        for (&at, figures) in family.iter().zip(settled) {
            let run = &mut runs[at];
            run.figures = figures;
            if let Some((path, _)) =
                persons_transcript.as_ref().filter(|_| !run.shows(Meaning::Engaged))
            {
                let sign =
                    if run.figures.fork_of.is_some() { Sign::Fork } else { Sign::ForkParent };
                run.evidence.push(Evidence::new(sign, path));
            }
        }
    }
}
