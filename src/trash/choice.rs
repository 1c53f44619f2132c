//! Which runs in the trash a command is about.

use std::collections::HashSet;

use anyhow::{Context, Result, bail};

use super::contents::{Entry, Sweep, Trash};
use crate::sys::suggest::did_you_mean;

pub const EMPTY_TRASH: &str = "there is nothing to restore: the trash is empty";

/// What a command asks for.
pub enum Wanted<'a> {
    /// All that the latest command to sweep has taken.
    LatestSweep,
    Routines(&'a [String]),
    /// Whole ids, each of a run in the trash.
    Ids(Vec<String>),
}

#[derive(Default)]
pub struct Choice {
    /// Every id of the chosen runs. A run can be in the trash twice, or with its later ghost.
    ids: HashSet<String>,
}

impl Choice {
    pub fn includes(&self, entry: &Entry) -> bool {
        entry.is_restorable() && entry.run.ids().any(|id| self.ids.contains(id))
    }
}

pub fn choose(trash: &Trash, wanted: &Wanted) -> Result<Choice> {
    let mut chosen = Vec::new();

    match *wanted {
        Wanted::LatestSweep => {
            let latest = trash.restorable().next().map(|entry| &entry.sweep);
            if trash.latest_unreadable > latest.map(|sweep| sweep.number) {
                bail!(
                    "the latest sweep cannot be read; restore the runs of an older one by id or \
                     --routine"
                );
            }
            let latest = latest.context(EMPTY_TRASH)?;
            let is_of_same_command = |sweep: &Sweep| {
                sweep.number == latest.number
                    || (latest.command_id.is_some() && sweep.command_id == latest.command_id)
            };
            chosen.extend(trash.restorable().filter(|entry| is_of_same_command(&entry.sweep)));
        }
        Wanted::Routines(names) => {
            chosen.extend(trash.restorable().filter(|entry| names.contains(&entry.run.routine)));
            if let Some(name) =
                names.iter().find(|&name| !chosen.iter().any(|entry| entry.run.routine == *name))
            {
                let in_trash = trash.restorable().map(|entry| entry.run.routine.as_str());
                bail!("no run of \"{name}\" is in the trash.{}", did_you_mean(name, in_trash));
            }
        }
        Wanted::Ids(ref ids) => {
            let ids: HashSet<_> = ids.iter().collect();
            chosen.extend(trash.restorable().filter(|entry| ids.contains(&entry.run.session_id)));
        }
    }
    let ids = chosen.iter().flat_map(|entry| entry.run.ids()).map(str::to_owned).collect();
    Ok(Choice { ids })
}
