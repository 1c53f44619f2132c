//! Notices when a change in Claude's formats has stopped the sweeping. In doubt runs are kept, so
//! such a change would otherwise look like a quiet week.

use std::cmp::Reverse;

use jiff::{SignedDuration, Timestamp};

use super::fault::Fault;
use crate::model::evidence::Sign;
use crate::model::run::Ordinary;
use crate::plan::{Bucket, Plan, Verdict};

/// Fewer in a row could be a person who pastes kickoffs, or who likes tags.
pub const IN_A_ROW: usize = 5;
/// A routine that has not run for this long makes no pile, whatever its last runs looked like.
pub(super) const DORMANT: SignedDuration = SignedDuration::from_hours(30 * 24);

/// A session that has a kickoff's marker, or a record that names a task.
struct Marked<'a> {
    at: Timestamp,
    is_recognised: bool,
    unknown_tag: Option<&'a str>,
}

/// Looks at the newest of all marked sessions, then at the newest of each routine.
pub fn find(plan: &Plan, ordinary: &[Ordinary]) -> Option<Fault> {
    let mut newest_of_all: Vec<_> = ordinary.iter().filter_map(marked_conversation).collect();
    let mut in_one_routine = None;
    for routine in &plan.routines {
        let with_content = routine
            .verdicts
            .iter()
            .filter(|verdict| verdict.run.has_content() && verdict.run.figures.ran_at <= plan.now);
        let newest: Vec<_> = with_content.take(IN_A_ROW).map(marked_run).collect();
        if newest.first().is_some_and(|first| plan.now.duration_since(first.at) < DORMANT) {
            in_one_routine = in_one_routine.or_else(|| change_in(&newest));
        }
        newest_of_all.extend(newest);
    }
    newest_of_all.retain(|marked| marked.at <= plan.now);
    newest_of_all.sort_by_key(|marked| Reverse(marked.at));
    change_in(&newest_of_all).or(in_one_routine)
}

fn change_in(newest_first: &[Marked]) -> Option<Fault> {
    let newest = newest_first.get(..IN_A_ROW)?;
    if newest.iter().all(|marked| !marked.is_recognised) {
        return Some(Fault::KickoffsNotRecognised);
    }
    let tag = newest[0].unknown_tag?;
    newest
        .iter()
        .all(|marked| marked.unknown_tag == Some(tag))
        .then(|| Fault::UnknownTag(tag.to_owned()))
}

fn marked_run<'a>(verdict: &Verdict<'a>) -> Marked<'a> {
    let run = verdict.run;
    let is_kept_as_engaged = verdict.has(Bucket::Engaged);
    Marked {
        at: run.figures.ran_at,
        is_recognised: !run
            .evidence
            .iter()
            .any(|evidence| matches!(evidence.sign, Sign::NoKickoff | Sign::DamagedLine)),
        unknown_tag: run.unknown_tag.as_deref().filter(|_| is_kept_as_engaged),
    }
}

fn marked_conversation(session: &Ordinary) -> Option<Marked<'_>> {
    let has = |sign| session.evidence.iter().any(|evidence| evidence.sign == sign);
    // The second is what a new name for the record's task would look like.
    let is_marked = has(Sign::MarkerInOwnPrompt) || (has(Sign::Kickoff) && has(Sign::PlainRecord));
    is_marked.then_some(Marked {
        at: session.transcripts.last()?.stamp.modified,
        is_recognised: false,
        unknown_tag: None,
    })
}
