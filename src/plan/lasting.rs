//! How long the rules that are meant to last will go on keeping a run.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use jiff::{Timestamp, ZonedDateTime};

use super::counts::Period;
use super::{Bucket, Plan, Routine};
use crate::model::run::Run;
use crate::sys::clock::{self, SECONDS_A_DAY};

/// A run that a lasting rule keeps.
pub struct Lasting<'a> {
    pub run: &'a Run,
    /// When the last such rule will let go of it. For a whitelist and a restore, that is never.
    pub until: Timestamp,
}

/// The runs that the whitelist, a restore, or a daily, weekly or monthly rule keeps.
pub fn runs<'a>(plan: &Plan<'a>, now: &ZonedDateTime) -> Vec<Lasting<'a>> {
    let mut all = Vec::new();
    for routine in &plan.routines {
        let mut until = BTreeMap::new();
        for period in Period::ALL {
            for (index, time) in kept_for(period, routine, now) {
                until.entry(index).and_modify(|other| *other = time.max(*other)).or_insert(time);
            }
        }
        for bucket in [Bucket::Whitelist, Bucket::Restored] {
            until.extend(kept_by(bucket, routine).map(|index| (index, Timestamp::MAX)));
        }
        all.extend(
            until
                .into_iter()
                .map(|(index, until)| Lasting { run: routine.verdicts[index].run, until }),
        );
    }
    all
}

/// The index of each run that is kept for a period, and when it will be pushed out if the routine
/// goes on at the pace that it has had.
fn kept_for(period: Period, routine: &Routine, now: &ZonedDateTime) -> Vec<(usize, Timestamp)> {
    let ran_at = |index: usize| routine.verdicts[index].run.figures.ran_at;
    let mut kept: Vec<_> = kept_by(period.bucket(), routine).collect();
    kept.sort_by_key(|&index| Reverse(ran_at(index)));
    let Some(&oldest) = kept.last() else { return Vec::new() };

    let days_covered = now.timestamp().duration_since(ran_at(oldest)).as_secs_f64() / SECONDS_A_DAY;
    let days_for_each = (days_covered / kept.len() as f64).max(period.days());
    // No run is pushed out before the next period begins, and a slow routine takes longer still.
    let next_push = clock::days_after(period.end(now), days_for_each - period.days());
    let with_end = |(newer_runs, index): (usize, usize)| {
        // A fork shares the place of its parent, so there can be more runs than places.
        let places_left = period.how_many(&routine.policy).saturating_sub(newer_runs + 1);
        (index, clock::days_after(next_push, places_left as f64 * days_for_each))
    };
    kept.into_iter().enumerate().map(with_end).collect()
}

fn kept_by(bucket: Bucket, routine: &Routine) -> impl Iterator<Item = usize> {
    (0..routine.verdicts.len()).filter(move |&index| routine.verdicts[index].has(bucket))
}
