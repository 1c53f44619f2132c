//! What a change to the config would do.

use std::collections::HashSet;

use anyhow::Result;

use crate::config::is_comment;
use crate::plan::policy::Rules;
use crate::plan::{Plan, Routine};
use crate::sys::exit::Exit;

pub struct Effect<'a> {
    pub due_before: usize,
    pub due_after: usize,
    /// Runs that the old policy keeps and the new one does not.
    pub newly_due: usize,
    /// The routines whose policy changes, as they are afterwards.
    pub changed: Vec<&'a Routine<'a>>,
}

impl<'a> Effect<'a> {
    pub fn of(before: &Plan, after: &'a Plan<'a>) -> Self {
        let old_policy =
            |routine: &Routine| before.routine(routine.name, routine.source).map(|old| &old.policy);
        let changed: Vec<_> = after
            .routines
            .iter()
            .filter(|routine| old_policy(routine) != Some(&routine.policy))
            .collect();
        let was_due: HashSet<_> = before.due().map(|(run, _)| &run.id).collect();
        Effect {
            due_before: before.due().count(),
            due_after: after.due().count(),
            newly_due: after.due().filter(|(run, _)| !was_due.contains(&run.id)).count(),
            changed,
        }
    }
}

/// A name with a slip in it would protect nothing, so it must not get into the config.
pub fn refuse_new_near_miss(before: &Plan, after: &Plan) -> Result<()> {
    let new = after
        .unmatched
        .iter()
        .filter(|miss| !before.unmatched.iter().any(|old| old.text == miss.text));
    match new.filter_map(|miss| Some((&miss.text, miss.near.first()?))).next() {
        Some((typed, near)) => Err(Exit::Usage
            .because(format!("no routine is named \"{typed}\"; did you mean \"{near}\"?"))),
        None => Ok(()),
    }
}

/// A section's name that looks like a comment counts only if it is exactly a routine's.
pub fn refuse_comment(section: &str, after: &Rules) -> Result<()> {
    if is_comment(section) && !after.sections.iter().any(|(name, _)| name == section) {
        let (first, rest) = section.split_at(1);
        return Err(Exit::Usage.because(format!(
            "the config would take \"{section}\" for a comment; write it as '[{first}]{rest}'"
        )));
    }
    Ok(())
}
