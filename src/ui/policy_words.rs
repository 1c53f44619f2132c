//! Policies in words.

use super::reasons::newest;
use super::words::{self, amount, count};
use crate::plan::policy::Policy;
use crate::plan::{Bucket, Routine};

/// What is so under every policy that does not say otherwise.
pub const ALWAYS: &str = "Unless the table says otherwise, a run also stays while it is open or \
                          was just active, and if you took part in it or pinned it. Where the \
                          newest runs stay, so does the last one that finished.";

/// All that a routine's policy says, but for [`ALWAYS`].
pub fn whole(routine: &Routine) -> String {
    never_swept(routine).unwrap_or_else(|| {
        let by_id =
            routine.verdicts.iter().filter(|verdict| verdict.has(Bucket::Whitelist)).count();
        let by_id = (by_id > 0).then(|| format!("keep {} by id", count(by_id, "run")));
        let clauses: Vec<_> = clauses(&routine.policy, true).into_iter().chain(by_id).collect();
        clauses.join("; ")
    })
}

/// All that a policy says, but for [`ALWAYS`] and its whitelist.
pub fn whole_without_whitelist(policy: &Policy) -> String {
    clauses(policy, true).join("; ")
}

/// What a routine's policy says that the defaults do not.
pub fn changes_for(routine: &Routine) -> String {
    never_swept(routine).unwrap_or_else(|| changes(&routine.policy))
}

/// What a policy says that the defaults do not, but for its whitelist.
pub fn changes(policy: &Policy) -> String {
    let clauses = clauses(policy, false);
    if clauses.is_empty() {
        format!("the defaults, which keep the {}", newest(policy.keep, "run"))
    } else {
        clauses.join("; ")
    }
}

fn never_swept(routine: &Routine) -> Option<String> {
    let entry = routine.whitelisted_by.as_ref()?;
    Some(format!("never swept, as the whitelist has \"{}\"", words::name(entry)))
}

/// A clause for each rule that differs from its default. `with_basics` adds how many runs stay and
/// how long a sweep can be undone, whatever those are.
fn clauses(policy: &Policy, with_basics: bool) -> Vec<String> {
    let default = Policy::default();
    let mut clauses = Vec::new();
    if with_basics || policy.keep != default.keep {
        clauses.push(match policy.keep {
            0 => "keep no run for being among the newest".to_owned(),
            1 => "keep the newest run".to_owned(),
            keep => format!("keep the {}", newest(keep, "run")),
        });
    }
    for (how_many, period) in
        [(policy.keep_daily, "day"), (policy.keep_weekly, "week"), (policy.keep_monthly, "month")]
    {
        if how_many > 0 {
            clauses.push(format!("keep one a {period} for {}", count(how_many, period)));
        }
    }
    let others = [
        (policy.keep_failed > 0, format!("keep the {}", newest(policy.keep_failed, "failure"))),
        (
            policy.older_than_days > 0.0,
            format!("keep those younger than {}", words::days(policy.older_than_days)),
        ),
        (
            policy.live_window_minutes != default.live_window_minutes,
            match policy.live_window_minutes {
                0.0 => "sweep even those that were just active".to_owned(),
                minutes => format!("keep those active within {}", amount(minutes, "minute")),
            },
        ),
        (
            policy.finished_tasks_days.is_finite(),
            format!("sweep finished tasks' runs after {}", words::days(policy.finished_tasks_days)),
        ),
        (policy.include_engaged, "sweep even those that you took part in".to_owned()),
        (policy.include_unreadable, "sweep even damaged ones".to_owned()),
        (policy.include_restored, "sweep even restored ones".to_owned()),
        (
            policy.include_unlinked,
            "sweep even those whose record or transcript is out of sight".to_owned(),
        ),
        (policy.include_cowork, "sweep Cowork's runs too".to_owned()),
        (policy.include_outputs, "sweep even those with outputs".to_owned()),
        (with_basics || policy.undo_days != default.undo_days, undo_time(policy)),
    ];
    clauses.extend(others.into_iter().filter_map(|(applies, clause)| applies.then_some(clause)));
    clauses
}

fn undo_time(policy: &Policy) -> String {
    match policy.undo_days {
        0.0 => "delete for good, with no undo".to_owned(),
        days if policy.archives() => format!("archive swept runs for {}", words::days(days)),
        days => format!("{} to undo a sweep", words::days(days)),
    }
}
