//! Where swept runs go, and for how long.

use std::collections::BTreeMap;

use super::words::{self, runs_and_size};
use crate::model::run::Run;
use crate::plan::policy::Policy;

/// Describes where runs go, given the size and the policy of each: "21 runs (13 kB) to the trash
/// for 7 days, and 9 runs (5 kB) to the archive for 365 days".
pub fn destinations<'a>(runs: impl Iterator<Item = (&'a Run, &'a Policy)>) -> String {
    let mut by_destination: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (run, policy) in runs {
        by_destination
            .entry(Destination::of(policy))
            .or_default()
            .push((run.bytes, policy.undo_days));
    }
    let describe = |(destination, runs): (Destination, Vec<(u64, f64)>)| {
        let size = runs_and_size(runs.iter().map(|&(bytes, _)| bytes));
        let shortest = runs.iter().map(|&(_, days)| days).fold(f64::INFINITY, f64::min);
        let or_more = if runs.iter().any(|&(_, days)| days > shortest) { " or more" } else { "" };
        match destination {
            Destination::Trash => {
                format!("{size} to the trash for {}{or_more}", words::days(shortest))
            }
            Destination::Archive => {
                format!("{size} to the archive for {}{or_more}", words::days(shortest))
            }
            Destination::Nowhere => format!("{size} for good, with no undo"),
        }
    };
    by_destination.into_iter().map(describe).collect::<Vec<_>>().join(", and ")
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Destination {
    Trash,
    Archive,
    Nowhere,
}

impl Destination {
    fn of(policy: &Policy) -> Self {
        if policy.archives() {
            Destination::Archive
        } else if policy.undo_days > 0.0 {
            Destination::Trash
        } else {
            Destination::Nowhere
        }
    }
}
