//! Runs, rules and the time go in; a verdict for each run comes out. No I/O and no clock.

mod counts;
pub mod lasting;
pub mod names;
pub mod near;
pub mod pattern;
pub mod policy;
mod reason;
pub mod setting;
#[cfg(test)]
mod tests;
pub mod unmatched;
pub mod whitelist;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use anyhow::Result;
use jiff::{Timestamp, ZonedDateTime};

use self::names::NotedNames;
use self::pattern::Pattern;
use self::policy::{Policy, Rules, Sections};
pub use self::reason::{Bucket, Reason};
use self::unmatched::{Unexplained, UnmatchedName};
use crate::model::evidence::Evidence;
use crate::model::run::{Run, Source};
use crate::scan::Scan;

/// Whether one run stays, and why.
pub struct Verdict<'a> {
    pub run: &'a Run,
    /// Every rule that keeps it, in the order of the buckets. With none, it is to be swept.
    pub reasons: Vec<Reason>,
}

/// One routine, with its policy and the verdict on each of its runs.
pub struct Routine<'a> {
    pub name: &'a str,
    pub source: Source,
    pub policy: Policy,
    /// The indexes of the config's sections that apply.
    pub sections: Vec<usize>,
    /// The whitelist entry that matches one of its names, so that none of its runs is ever swept.
    pub whitelisted_by: Option<String>,
    /// Newest first.
    pub verdicts: Vec<Verdict<'a>>,
}

/// What a sweep would do.
pub struct Plan<'a> {
    /// Sorted by name.
    pub routines: Vec<Routine<'a>>,
    /// Cowork's runs of the routines whose policy does not include them.
    pub left_alone: Vec<&'a Run>,
    /// The whitelist entries and sections that match no routine.
    pub unmatched: Vec<UnmatchedName>,
    /// The rules that it follows.
    pub rules: Rules,
    pub now: Timestamp,
}

impl Verdict<'_> {
    pub fn sweeps(&self) -> bool {
        self.reasons.is_empty()
    }

    /// Whether any of its reasons is of this kind.
    pub fn has(&self, bucket: Bucket) -> bool {
        self.reasons.iter().any(|reason| reason.bucket() == bucket)
    }

    /// The evidence that leaves the run in doubt, if that is the first reason to keep it.
    pub fn doubt(&self) -> Option<&Evidence> {
        match self.reasons.first()? {
            Reason::Unverified(evidence) | Reason::Unreadable(evidence) => Some(evidence),
            _ => None,
        }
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

    /// The verdict on a run with its routine's policy, unless the run was not planned.
    pub fn verdict_on(&self, run: &Run) -> Option<(&Verdict<'a>, &Policy)> {
        let routine = self.routine(&run.routine, run.source)?;
        let newer = routine.verdicts.partition_point(|verdict| age(verdict.run) < age(run));
        let verdict = routine.verdicts[newer..].iter().find(|verdict| verdict.run.id == run.id)?;
        Some((verdict, &routine.policy))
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

/// Plans a whole scan. `explain_further` is given the whitelist entries and sections that fit
/// nothing in the scan, if there are any, and can tell it the names and ids that it knows.
pub fn of_scan<'a>(
    scan: &'a Scan,
    rules: &Rules,
    explain_further: impl FnOnce(&mut Unexplained),
    now: &ZonedDateTime,
) -> Result<Plan<'a>> {
    let rules = rules.with_sections_for(scan.runs.iter().flat_map(Run::names))?;
    let mut unexplained = Unexplained::of(&rules, &scan.runs)?;
    for (id, task) in scan.tasks.iter().chain(&scan.cowork_tasks) {
        task.display_names.iter().chain([id]).for_each(|name| unexplained.know_name(name));
    }
    scan.ordinary.iter().flat_map(|session| &session.ids).for_each(|id| unexplained.know_id(id));
    if !unexplained.is_empty() {
        explain_further(&mut unexplained);
    }
    plan(&scan.runs, &rules, unexplained.into_unmatched(&scan.runs), now)
}

/// The order of a routine's runs, in which the newest comes first.
fn age(run: &Run) -> impl Ord + use<> {
    Reverse((run.last_message, run.modified))
}

/// Gives each run its verdict. It fails only for a pattern that is too large to compile.
fn plan<'a>(
    runs: &'a [Run],
    rules: &Rules,
    unmatched: Vec<UnmatchedName>,
    now: &ZonedDateTime,
) -> Result<Plan<'a>> {
    let mut by_routine: BTreeMap<(&str, Source), Vec<&Run>> = BTreeMap::new();
    for run in runs.iter().filter(|run| rules.asks_for(&run.routine)) {
        by_routine.entry((&run.routine, run.source)).or_default().push(run);
    }
    let all_sections = Sections::of(rules)?;
    // One-off tasks make for thousands of routines, and few distinct whitelists.
    let mut whitelists = HashMap::new();
    let mut routines = Vec::new();
    let mut left_alone = Vec::new();
    for ((name, source), mut runs) in by_routine {
        runs.sort_by_cached_key(|&run| (age(run), run.files.last().map(|file| &file.path)));
        let names: BTreeSet<_> = runs.iter().flat_map(|run| run.names()).collect();
        let (policy, sections) =
            all_sections.policy_for(source, name, &Vec::from_iter(names.iter().copied()));
        if source == Source::Cowork && !policy.include_cowork {
            left_alone.append(&mut runs);
            continue;
        }
        if !whitelists.contains_key(&sections) {
            whitelists.insert(sections.clone(), pattern::compile(&policy.whitelist)?);
        }
        let miss = unmatched.iter().find(|miss| miss.near.contains(name));
        let whitelist = &whitelists[&sections];
        let all_names = || names.iter().copied().chain(rules.noted.of(source, name));
        let by_name = whitelist.iter().find(|entry| all_names().any(|name| entry.matches(name)));
        let whitelisting = |run: &Run| {
            by_name.or_else(|| whitelist.iter().find(|entry| whitelist::protects(entry, run)))
        };
        let verdicts = verdicts(runs, &policy, whitelisting, miss, &rules.noted, now);
        let whitelisted_by = by_name.map(|entry| entry.text.clone());
        routines.push(Routine { name, source, policy, sections, whitelisted_by, verdicts });
    }
    Ok(Plan { routines, left_alone, unmatched, rules: rules.clone(), now: now.timestamp() })
}

/// Gathers every reason to keep each of one routine's runs, which come newest first.
fn verdicts<'a, 'w>(
    runs: Vec<&'a Run>,
    policy: &Policy,
    whitelisting: impl Fn(&Run) -> Option<&'w Pattern>,
    miss: Option<&UnmatchedName>,
    noted: &NotedNames,
    now: &ZonedDateTime,
) -> Vec<Verdict<'a>> {
    let by_counts = counts::reasons(&runs, policy, noted, now);
    let verdict = |(run, mut reasons): (&'a Run, Vec<Reason>)| {
        reasons.extend(reason::by_age(run, policy, now));
        reasons.extend(reason::by_evidence(run, policy));
        let entry = whitelisting(run);
        reasons.extend(entry.map(|entry| Reason::Whitelist { pattern: entry.text.clone() }));
        reasons.extend(miss.map(|miss| Reason::NearMiss { text: miss.text.clone() }));
        reasons.sort_by_key(Reason::bucket);
        reasons.dedup_by_key(|reason| reason.bucket());
        reasons.shrink_to_fit();
        Verdict { run, reasons }
    };
    runs.into_iter().zip(by_counts).map(verdict).collect()
}
