//! Runs, rules and the time go in; a verdict for each run comes out. No I/O and no clock.

mod pattern;
pub mod policy;
#[cfg(test)]
mod tests;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use jiff::civil::Date;
use jiff::{Timestamp, ZonedDateTime};

use self::pattern::{Alphabet, Patterns};
use self::policy::{Policy, Rules};
use crate::run::{Evidence, Meaning, Run};

/// A rule that keeps a run. Declared in the order in which the first one names the bucket.
#[derive(Clone, Debug)]
pub enum Reason {
    Newest { keep: usize },
    Live(Evidence),
    Recent { minutes: f64 },
    Engaged(Evidence),
    Whitelist { pattern: String },
    Young { days: f64 },
    Pinned(Evidence),
    Unverified(Evidence),
    Unreadable(Evidence),
    Restored,
    Daily { day: Date },
    Failed { keep: usize },
}

pub struct Verdict<'a> {
    pub run: &'a Run,
    /// Every rule that keeps it. With none, it is to be swept.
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

    pub fn candidates(&self) -> impl Iterator<Item = (&'a Run, &Policy)> + Clone {
        self.routines.iter().flat_map(|routine| {
            routine.verdicts.iter().filter(|it| it.sweeps()).map(|it| (it.run, &routine.policy))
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
        let mut quotas = Quotas::default();
        let verdict = |run: &&'a Run| Verdict {
            run,
            reasons: reasons(run, &policy, &whitelists[&sections], &mut quotas, now),
        };
        let verdicts = runs.iter().map(verdict).collect();
        routines.push(Routine { name, policy, sections, verdicts });
    }
    Ok(Plan { routines, now: now.timestamp() })
}

/// What the newer runs of a routine have used up. Each rule counts by itself, whatever else keeps
/// a run, so that no rule can take a run away from another.
#[derive(Default)]
struct Quotas {
    runs: usize,
    failed: usize,
    days: BTreeSet<Date>,
}

fn reasons(
    run: &Run,
    policy: &Policy,
    whitelist: &Patterns,
    quotas: &mut Quotas,
    now: &ZonedDateTime,
) -> Vec<Reason> {
    // A row with nothing to read must not take the place of a run that has something.
    let counts = run.transcript().is_some();
    let take = |used: &mut usize, quota: usize| {
        *used += 1;
        *used <= quota
    };
    let is_newest = counts && take(&mut quotas.runs, policy.keep);
    let is_failure = counts && run.failed() && take(&mut quotas.failed, policy.keep_failed);
    let day = (counts && quotas.days.len() < policy.keep_daily)
        .then(|| now.time_zone().to_datetime(run.ran_at).date())
        .filter(|&day| quotas.days.insert(day));

    // A time in the future gives a negative age, and so counts as recent.
    let seconds_since = |time| now.timestamp().duration_since(time).as_secs_f64();
    let (minutes, days) = (policy.live_window_minutes, policy.older_than_days);
    let unless = |lifted: bool, meaning| run.shows(meaning).filter(|_| !lifted).cloned();
    let shows = |meaning| unless(false, meaning);
    let all = [
        is_newest.then_some(Reason::Newest { keep: policy.keep }),
        shows(Meaning::Live).map(Reason::Live),
        (seconds_since(run.active) < minutes * 60.0).then_some(Reason::Recent { minutes }),
        unless(policy.include_engaged, Meaning::Engaged).map(Reason::Engaged),
        whitelisted(run, policy, whitelist).map(|it| Reason::Whitelist { pattern: it.clone() }),
        (days > 0.0 && seconds_since(run.modified) < days * 86_400.0)
            .then_some(Reason::Young { days }),
        shows(Meaning::Pinned).map(Reason::Pinned),
        shows(Meaning::Unverified).map(Reason::Unverified),
        shows(Meaning::Unknown)
            .or_else(|| unless(policy.include_unreadable, Meaning::Damaged))
            .map(Reason::Unreadable),
        unless(policy.include_restored, Meaning::Restored).map(|_| Reason::Restored),
        day.map(|day| Reason::Daily { day }),
        is_failure.then_some(Reason::Failed { keep: policy.keep_failed }),
    ];
    all.into_iter().flatten().collect()
}

fn whitelisted<'a>(run: &Run, policy: &'a Policy, patterns: &Patterns) -> Option<&'a String> {
    let mut names = run.ids().chain([&*run.routine]).chain(run.task.as_deref());
    let by_pattern = names.find_map(|name| patterns.matching(name).first().copied());
    let is_prefix = |entry: &&String| run.ids().any(|id| id.starts_with(entry.as_str()));
    by_pattern
        .map(|index| &policy.whitelist[index])
        .or_else(|| policy.whitelist.iter().find(is_prefix))
}
