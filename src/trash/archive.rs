//! Extends the runs in the trash to the long undo times in the config.
//!
//! A run whose undo time is over 30 days is in the *archive*. Setting such a time for a routine
//! also takes in the runs of it that were swept before. That is written into their manifests, so
//! that no later config can shorten it.

use std::collections::{BTreeSet, HashMap};

use anyhow::{Context as _, Result};
use serde_json::json;
use serde_json::value::RawValue;

use super::LockedTrash;
use super::contents::{Entry, Trash};
use super::manifest::{self, Manifest};
use crate::model::run::Source;
use crate::plan::near;
use crate::plan::policy::{LONGEST_TRASH_DAYS, Rules, Sections, Settings};
use crate::scan::folders::Folders;
use crate::scan::task_names::{self, ListedName};
use crate::sys::{clock, own_dir};

/// The undo times that a config gives, for finding those of the runs in the trash.
pub struct ArchiveRules {
    rules: Rules,
    listed: Vec<ListedName>,
    /// Whether the former names of routines could be read.
    knows_former_names: bool,
}

/// For how many days from its sweep a routine's run is to stay. 0 leaves its expiry alone.
#[derive(Clone, Copy)]
struct Days {
    certain: f64,
    /// By a section that may be meant for it. This spares the run, and is not written down.
    possible: f64,
}

impl ArchiveRules {
    /// `rules` must have no flags, as those are for one sweep only.
    pub fn new(rules: Rules, folders: &Folders, knows_former_names: bool) -> Self {
        ArchiveRules { rules, listed: task_names::read(folders), knows_former_names }
    }

    /// Gives the runs the expiries that the config calls for, in memory only.
    pub fn apply(&self, trash: &mut Trash) -> Result<()> {
        let days = self.days_for_each(trash)?;
        extend(trash, &days, |days| days.certain.max(days.possible));
        Ok(())
    }

    /// Like [`ArchiveRules::apply`], but only as far as [`ArchiveRules::record`] would write it
    /// down.
    pub fn apply_certain(&self, trash: &mut Trash) -> Result<()> {
        let days = self.days_for_each(trash)?;
        extend(trash, &days, |days| days.certain);
        Ok(())
    }

    /// Like [`ArchiveRules::apply`], and writes the new expiries down. The outer error means that
    /// nothing was applied. After the inner one, `trash` still has the new expiries.
    pub fn record(&self, _locked: &LockedTrash, trash: &mut Trash) -> Result<Result<()>> {
        let days = self.days_for_each(trash)?;
        let extended = extend(trash, &days, |days| days.certain);
        let extended: Vec<_> = extended.into_iter().map(|index| &trash.entries[index]).collect();
        let written =
            extended.chunk_by(|a, b| a.sweep.number == b.sweep.number).try_for_each(write_expiries);
        extend(trash, &days, |days| days.possible);
        Ok(written)
    }

    fn days_for_each(&self, trash: &Trash) -> Result<Vec<Days>> {
        let in_trash = trash.entries.iter().map(|entry| entry.run.routine.as_str());
        let known: BTreeSet<_> = in_trash
            .chain(self.listed.iter().flat_map(ListedName::names))
            .chain(self.rules.noted.all())
            .collect();
        let rules = self.rules.with_sections_for(known.iter().copied())?;
        let sections = Sections::of(&rules)?;
        let matched = sections.fitting(known.iter().copied());

        let days_of = |source: Source, routine: &str| {
            let listed =
                self.listed.iter().filter(|task| task.source == source && task.id == routine);
            let names: Vec<_> = listed.flat_map(ListedName::names).chain([routine]).collect();
            // A section that matches nothing may have a slip in it, or a name that is no longer
            // known.
            let may_be_meant = |(index, (section, _)): &(usize, &(String, Settings))| {
                !matched.contains(index)
                    && (!self.knows_former_names
                        || names.iter().any(|name| near::is_near(section, name)))
            };
            let possible = rules
                .sections
                .iter()
                .enumerate()
                .filter(may_be_meant)
                .filter_map(|(_, (_, settings))| settings.undo_days);
            let if_long = |days: f64| if days > LONGEST_TRASH_DAYS { days } else { 0.0 };
            Days {
                certain: if_long(sections.policy_for(source, routine, &names).0.undo_days),
                possible: if_long(possible.fold(0.0, f64::max)),
            }
        };
        let mut by_routine = HashMap::new();
        let routines =
            trash.entries.iter().map(|entry| (entry.run.source(), entry.run.routine.as_str()));
        Ok(routines
            .map(|key| *by_routine.entry(key).or_insert_with(|| days_of(key.0, key.1)))
            .collect())
    }
}

/// Moves each run's expiry to so many days after its sweep, if that is later. Returns the
/// positions of the runs that it changed.
fn extend(trash: &mut Trash, days: &[Days], choose: fn(Days) -> f64) -> Vec<usize> {
    let mut changed = Vec::new();
    for (position, (entry, &days)) in trash.entries.iter_mut().zip(days).enumerate() {
        let expires_at = clock::days_after(entry.sweep.deleted_at, choose(days));
        if expires_at > entry.run.expires_at && entry.is_restorable() {
            entry.run.expires_at = expires_at;
            changed.push(position);
        }
    }
    changed
}

/// Writes the expiries of these runs of one sweep into its manifest. Nothing else in it changes.
fn write_expiries(entries: &[&Entry]) -> Result<()> {
    let path = entries[0].sweep.folder.join(manifest::FILE_NAME);
    let mut manifest: Manifest<Vec<Box<RawValue>>> =
        own_dir::read(&path)?.context("a manifest has gone")?;
    for entry in entries {
        let stored = manifest.runs.get_mut(entry.index).context("a manifest has changed")?;
        let mut run: serde_json::Map<_, _> = serde_json::from_str(stored.get())?;
        run.insert("expires_at".to_owned(), json!(entry.run.expires_at));
        *stored = serde_json::value::to_raw_value(&run)?;
    }
    own_dir::write(&path, manifest)
}
