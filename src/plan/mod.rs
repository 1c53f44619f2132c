//! Runs, rules and the time go in; a verdict for each run comes out. No I/O and no clock.

mod pattern;
pub mod policy;
mod reason;
pub mod restore;
pub mod setting;
#[cfg(test)]
mod tests;

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use jiff::{Timestamp, ZonedDateTime};

use self::pattern::{Alphabet, Patterns};
use self::policy::{Policy, Rules};
use self::reason::Counts;
pub use self::reason::{Bucket, Reason};
use crate::run::Run;

pub struct Verdict<'a> {
    pub run: &'a Run,
    /// Every rule that keeps it, in the order of the buckets. With none, it is to be swept.
    pub reasons: Vec<Reason>,
}

pub struct Routine<'a> {
    pub name: &'a str,
    pub policy: Policy,
    /// The indexes of the config's sections that apply.
    pub sections: Vec<usize>,
    /// Newest first.
    pub verdicts: Vec<Verdict<'a>>,
}

pub struct Plan<'a> {
    /// By name.
    pub routines: Vec<Routine<'a>>,
    pub now: Timestamp,
}

impl Verdict<'_> {
    pub fn sweeps(&self) -> bool {
        self.reasons.is_empty()
    }
}

impl<'a> Plan<'a> {
    pub fn verdicts(&self) -> impl Iterator<Item = &Verdict<'a>> + Clone {
        self.routines.iter().flat_map(|routine| &routine.verdicts)
    }

    pub fn kept(&self) -> impl Iterator<Item = &Verdict<'a>> + Clone {
        self.verdicts().filter(|verdict| !verdict.sweeps())
    }

    /// The runs that no rule keeps, each with its policy.
    pub fn due(&self) -> impl Iterator<Item = (&'a Run, &Policy)> + Clone {
        self.routines.iter().flat_map(|routine| {
            let due = routine.verdicts.iter().filter(|verdict| verdict.sweeps());
            due.map(|verdict| (verdict.run, &routine.policy))
        })
    }
}

/// Fails only for a pattern too large to compile.
pub fn plan<'a>(
    runs: &'a [Run],
    rules: &Rules,
    now: &ZonedDateTime,
) -> Result<Plan<'a>, globset::Error> {
    let is_asked_for = |run: &&Run| rules.routine.as_ref().is_none_or(|name| *name == run.routine);
    let mut by_routine: BTreeMap<&str, Vec<&Run>> = BTreeMap::new();
    for run in runs.iter().filter(is_asked_for) {
        by_routine.entry(&run.routine).or_default().push(run);
    }
    let tasks = runs.iter().filter_map(|run| run.task.as_deref());
    let alphabet = Alphabet::of(by_routine.keys().copied().chain(tasks));
    let section_patterns = Patterns::new(rules.sections.iter().map(|(name, _)| name), &alphabet)?;

    // One-off tasks make for thousands of routines, and few distinct whitelists.
    let mut whitelists = HashMap::new();
    let mut routines = Vec::new();
    for (name, mut runs) in by_routine {
        runs.sort_by_cached_key(|&run| {
            (Reverse((run.ran_at, run.modified)), run.files.last().map(|file| &file.path))
        });
        let sections = section_patterns.matching(name);
        let policy = rules.resolve(&sections);
        if !whitelists.contains_key(&sections) {
            whitelists.insert(sections.clone(), Patterns::new(policy.whitelist.iter(), &alphabet)?);
        }
        let mut counts = Counts::default();
        let verdict = |run: &&'a Run| {
            let mut reasons = counts.take_places(run, &policy, now);
            reasons.extend(reason::by_age(run, &policy, now));
            reasons.extend(reason::by_evidence(run, &policy));
            let entry = whitelisted(run, &policy, &whitelists[&sections]);
            reasons.extend(entry.map(|entry| Reason::Whitelist { pattern: entry.clone() }));
            reasons.sort_by_key(Reason::bucket);
            reasons.dedup_by_key(|reason| reason.bucket());
            reasons.shrink_to_fit();
            Verdict { run, reasons }
        };
        let verdicts = runs.iter().map(verdict).collect();
        routines.push(Routine { name, policy, sections, verdicts });
    }
    Ok(Plan { routines, now: now.timestamp() })
}

fn whitelisted<'a>(run: &Run, policy: &'a Policy, patterns: &Patterns) -> Option<&'a String> {
    let mut names = run.ids().chain([&*run.routine]).chain(run.task.as_deref());
    let by_pattern = names.find_map(|name| patterns.matching(name).first().copied());
    let is_prefix = |entry: &&String| run.ids().any(|id| id.starts_with(entry.as_str()));
    by_pattern
        .map(|index| &policy.whitelist[index])
        .or_else(|| policy.whitelist.iter().find(is_prefix))
}
