//! Runs, rules and the time go in; a verdict for each run comes out. No I/O and no clock.

mod near;
mod pattern;
pub mod policy;
mod reason;
pub mod setting;
#[cfg(test)]
mod tests;
pub mod unmatched;
mod whitelist;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use jiff::{Timestamp, ZonedDateTime};

use self::pattern::Pattern;
use self::policy::{Policy, Rules};
pub use self::reason::{Bucket, Reason};
use self::unmatched::UnmatchedName;
use crate::model::run::{Run, Source};

pub struct Verdict<'a> {
    pub run: &'a Run,
    /// Every rule that keeps it, in the order of the buckets. With none, it is to be swept.
    pub reasons: Vec<Reason>,
}

pub struct Routine<'a> {
    pub name: &'a str,
    pub source: Source,
    pub policy: Policy,
    /// The indexes of the config's sections that apply.
    pub sections: Vec<usize>,
    /// Newest first.
    pub verdicts: Vec<Verdict<'a>>,
}

pub struct Plan<'a> {
    /// By name.
    pub routines: Vec<Routine<'a>>,
    /// Cowork's runs of the routines whose policy does not include them.
    pub left_alone: Vec<&'a Run>,
    pub unmatched: Vec<UnmatchedName>,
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

    pub fn routine(&self, name: &str, source: Source) -> Option<&Routine<'a>> {
        let index = self
            .routines
            .binary_search_by(|routine| (routine.name, routine.source).cmp(&(name, source)));
        Some(&self.routines[index.ok()?])
    }

    pub fn kept(&self) -> impl Iterator<Item = &Verdict<'a>> + Clone {
        self.verdicts().filter(|verdict| !verdict.sweeps())
    }

    pub fn kept_runs(&self) -> impl Iterator<Item = &'a Run> {
        self.kept().map(|verdict| verdict.run)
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
    unmatched: Vec<UnmatchedName>,
    now: &ZonedDateTime,
) -> Result<Plan<'a>, globset::Error> {
    let mut by_routine: BTreeMap<(&str, Source), Vec<&Run>> = BTreeMap::new();
    for run in runs.iter().filter(|run| rules.asks_for(&run.routine)) {
        by_routine.entry((&run.routine, run.source)).or_default().push(run);
    }
    let section_patterns = compile(rules.sections.iter().map(|(name, _)| name))?;
    // One-off tasks make for thousands of routines, and few distinct whitelists.
    let mut whitelists = HashMap::new();
    let mut routines = Vec::new();
    let mut left_alone = Vec::new();
    for ((name, source), mut runs) in by_routine {
        runs.sort_by_cached_key(|&run| {
            (Reverse((run.last_message, run.modified)), run.files.last().map(|file| &file.path))
        });
        let names: BTreeSet<_> = runs.iter().flat_map(|run| run.names()).collect();
        let applies =
            |&index: &usize| names.iter().any(|name| section_patterns[index].matches(name));
        let sections: Vec<_> = (0..section_patterns.len()).filter(applies).collect();
        let policy = rules.resolve(&sections);
        if source == Source::Cowork && !policy.include_cowork {
            left_alone.append(&mut runs);
            continue;
        }
        if !whitelists.contains_key(&sections) {
            whitelists.insert(sections.clone(), compile(policy.whitelist.iter())?);
        }
        let miss = unmatched.iter().find(|miss| miss.near.contains(name));
        let verdicts = verdicts(runs, &policy, &whitelists[&sections], miss, now);
        routines.push(Routine { name, source, policy, sections, verdicts });
    }
    Ok(Plan { routines, left_alone, unmatched, now: now.timestamp() })
}

/// For one routine's runs, newest first.
fn verdicts<'a>(
    runs: Vec<&'a Run>,
    policy: &Policy,
    whitelist: &[Pattern],
    miss: Option<&UnmatchedName>,
    now: &ZonedDateTime,
) -> Vec<Verdict<'a>> {
    let by_counts = reason::by_counts(&runs, policy, now);
    let verdict = |(run, mut reasons): (&'a Run, Vec<Reason>)| {
        reasons.extend(reason::by_age(run, policy, now));
        reasons.extend(reason::by_evidence(run, policy));
        let entry = whitelist.iter().find(|entry| whitelist::protects(entry, run));
        reasons.extend(entry.map(|entry| Reason::Whitelist { pattern: entry.text.clone() }));
        reasons.extend(miss.map(|miss| Reason::NearMiss { text: miss.text.clone() }));
        reasons.sort_by_key(Reason::bucket);
        reasons.dedup_by_key(|reason| reason.bucket());
        reasons.shrink_to_fit();
        Verdict { run, reasons }
    };
    runs.into_iter().zip(by_counts).map(verdict).collect()
}

fn compile<'a>(texts: impl Iterator<Item = &'a String>) -> Result<Vec<Pattern>, globset::Error> {
    texts.map(|text| Pattern::new(text)).collect()
}
