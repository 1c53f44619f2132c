//! Whitelist entries and sections that match no routine. One with a slip in it was meant to protect
//! something, so the routines that it is near are held back.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::near::{is_near, plain};
use super::pattern::{self, Pattern};
use super::policy::Rules;
use super::{Plan, Routine, whitelist};
use crate::model::run::Run;

/// A shorter start of an id, once its case is ignored, could as well be a word.
const SHORTEST_ID: usize = 8;
/// One random id in a million begins with a given text of this length.
const NO_CHANCE: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    Whitelist,
    Section,
}

#[derive(Clone, Debug)]
pub struct UnmatchedName {
    pub text: String,
    pub place: Place,
    /// The routines that it holds back.
    pub near: BTreeSet<String>,
}

impl UnmatchedName {
    pub fn holds_back_any_of(&self, plan: &Plan) -> bool {
        plan.routines.iter().any(|routine| self.near.contains(routine.name))
    }
}

/// The entries and sections that nothing has explained yet.
pub struct Unexplained(Vec<Candidate>);

struct Candidate {
    place: Place,
    pattern: Pattern,
    /// It fits a session's id, though loosely enough for that to be chance.
    fits_an_id: bool,
}

impl Unexplained {
    pub fn of(rules: &Rules, runs: &[Run]) -> Result<Self> {
        let sections = rules.sections.iter().map(|(_, settings)| settings);
        let entries =
            sections.chain([&rules.flags, &rules.config]).flat_map(|settings| &settings.whitelist);
        let mut texts: BTreeSet<_> = entries.map(|entry| (Place::Whitelist, entry)).collect();
        texts.extend(rules.sections.iter().map(|(name, _)| (Place::Section, name)));
        let patterns = pattern::compile(texts.iter().map(|&(_, text)| text))?;
        let candidate = |(&(place, _), pattern)| Candidate { place, pattern, fits_an_id: false };
        let mut unmatched = Unexplained(texts.iter().zip(patterns).map(candidate).collect());
        rules.noted.all().for_each(|name| unmatched.know_name(name));
        for run in runs {
            run.names().for_each(|name| unmatched.know_name(name));
            run.ids().for_each(|id| unmatched.know_id(id));
        }
        Ok(unmatched)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// A routine of this name exists or has existed, so naming it is no slip.
    pub fn know_name(&mut self, name: &str) {
        self.0.retain(|candidate| !candidate.pattern.matches(name));
    }

    /// Among many ids, some fit `db` or `*e2e*`, which may still be a slip in a routine's name.
    pub fn know_id(&mut self, id: &str) {
        self.0.retain_mut(|Candidate { place, pattern, fits_an_id }| {
            if *place == Place::Section || !whitelist::names_id(pattern, id) {
                return true;
            }
            *fits_an_id = true;
            let start = pattern.text.trim_end_matches('*');
            let is_meant = start == id || (start.len() >= NO_CHANCE && id.starts_with(start));
            !is_meant
        });
    }

    pub fn into_unmatched(self, runs: &[Run]) -> Vec<UnmatchedName> {
        if self.is_empty() {
            return Vec::new();
        }
        let mut names: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
        runs.iter().for_each(|run| names.entry(&run.routine).or_default().extend(run.names()));
        let miss = |Candidate { place, pattern, fits_an_id }| {
            let text = pattern.text;
            let by_name =
                names.iter().filter(|(_, names)| names.iter().any(|name| is_near(&text, name)));
            let mut near: BTreeSet<_> = by_name.map(|(routine, _)| routine.to_string()).collect();
            let as_id = plain(&text).replacen("local-", "local_", 1);
            if place == Place::Whitelist && as_id.len() >= SHORTEST_ID {
                let by_id = runs.iter().filter(|run| run.ids().any(|id| id.starts_with(&as_id)));
                near.extend(by_id.map(|run| run.routine.clone()));
            }
            (!near.is_empty() || !fits_an_id).then_some(UnmatchedName { text, place, near })
        };
        self.0.into_iter().filter_map(miss).collect()
    }
}

/// Each section, with an entry of its whitelist that fits only the runs of other routines.
pub fn misplaced<'a>(plan: &'a Plan) -> Vec<(&'a String, &'a String)> {
    let mut misplaced = Vec::new();
    for (index, (section, settings)) in plan.rules.sections.iter().enumerate() {
        for entry in &settings.whitelist {
            let Ok(pattern) = Pattern::new(entry) else { continue };
            let fits = |routine: &&Routine| {
                routine.verdicts.iter().any(|verdict| whitelist::protects(&pattern, verdict.run))
            };
            let mut fitting = plan.routines.iter().filter(fits).peekable();
            if fitting.peek().is_some() && fitting.all(|routine| !routine.sections.contains(&index))
            {
                misplaced.push((section, entry));
            }
        }
    }
    misplaced
}
