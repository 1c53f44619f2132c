//! Notices a routine whose runs are all held back. In doubt a run is kept, so a doubt that comes
//! with every run would otherwise let the pile grow in silence.

use jiff::Timestamp;

use super::fault::Fault;
use super::format_change::DORMANT;
use crate::model::evidence::{Evidence, Meaning, Sign};
use crate::plan::{Bucket, Reason, Routine, Verdict};

/// So many runs in a row show that it is the rule, and no accident.
pub const STUCK_RUNS: usize = 20;

pub fn find(routine: &Routine, now: Timestamp) -> Option<Fault> {
    let past = routine.verdicts.iter().filter(|verdict| verdict.run.figures.ran_at <= now);
    let newest: Vec<_> = past.take(STUCK_RUNS).collect();
    let is_in_use =
        newest.iter().any(|verdict| now.duration_since(verdict.run.figures.ran_at) < DORMANT);
    if newest.len() < STUCK_RUNS || !is_in_use {
        return None;
    }

    let holds_all = |hold: &Hold| newest.iter().all(|verdict| hold(verdict).is_some());
    let hold = [doubt as Hold, wordless_action].into_iter().find(holds_all)?;
    // Nothing is stuck if the policy would keep every run anyway.
    let is_only_held_back = |verdict: &Verdict| {
        hold(verdict).is_some()
            && verdict.reasons.iter().all(|reason| {
                matches!(reason, Reason::Unverified(_) | Reason::Unreadable(_) | Reason::Engaged(_))
            })
    };
    routine.verdicts.iter().any(is_only_held_back).then_some(Fault::PileStuck {
        routine: routine.name.to_owned(),
        source: routine.source,
        evidence: hold(newest[0])?.clone(),
    })
}

/// One way in which a run can be held back. It returns the evidence, if this run is.
type Hold = for<'a> fn(&'a Verdict) -> Option<&'a Evidence>;

fn doubt<'a>(verdict: &'a Verdict) -> Option<&'a Evidence> {
    // A run on another machine is not ours to sweep, and the other two have faults of their own.
    let is_explained = |evidence: &Evidence| {
        matches!(evidence.sign, Sign::Remote | Sign::NoDataDir | Sign::UnreadableFile)
    };
    if verdict.run.evidence.iter().any(is_explained) {
        return None;
    }
    verdict.reasons.iter().find_map(|reason| match reason {
        Reason::Unverified(evidence) | Reason::Unreadable(evidence) => Some(evidence),
        _ => None,
    })
}

/// A refusal or an interruption with no typed words. The app can cause those by itself, for
/// example when a permission prompt times out.
fn wordless_action<'a>(verdict: &'a Verdict) -> Option<&'a Evidence> {
    let of_person =
        verdict.run.evidence.iter().filter(|evidence| evidence.sign.meaning() == Meaning::Engaged);
    let is_wordless = |evidence: &&Evidence| matches!(evidence.sign, Sign::Refusal | Sign::Action);
    let has_more = of_person
        .clone()
        .any(|evidence| !is_wordless(&evidence) && evidence.sign != Sign::Continued);
    of_person.clone().find(is_wordless).filter(|_| verdict.has(Bucket::Engaged) && !has_more)
}
