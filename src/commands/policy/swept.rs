//! What `policy set` has to say about the runs that are swept already.

use anyhow::Result;

use crate::commands::context::Context;
use crate::config::Config;
use crate::plan::policy::{LONGEST_TRASH_DAYS, Settings};
use crate::plan::{pattern, whitelist};
use crate::sys::clock;
use crate::trash::contents::{self, Entry, Trash};
use crate::ui::console::Console;
use crate::ui::words::{count, runs_and_size};

/// Says which runs in the trash get a later expiry by the new config, if any do.
pub fn extended(
    context: &Context,
    new_config: &Config,
    is_for_real: bool,
) -> Result<Option<String>> {
    let mut trash = contents::read(&context.own());
    context.archive_rules(context.config()?).apply_certain(&mut trash)?;
    let before: Vec<_> = trash.entries.iter().map(|entry| entry.run.expires_at).collect();
    context.archive_rules(new_config).apply_certain(&mut trash)?;
    let extended: Vec<_> = trash
        .entries
        .iter()
        .zip(before)
        .filter(|(entry, before)| entry.run.expires_at > *before)
        .map(|(entry, _)| entry)
        .collect();
    let Some(first_expiry) = extended.iter().map(|entry| entry.run.expires_at).min() else {
        return Ok(None);
    };
    let runs = runs_and_size(extended.iter().map(|entry| entry.run.bytes));
    let takes = if is_for_real { "has taken" } else { "would take" };
    let until = context.console.day(first_expiry);
    Ok(Some(format!(
        "The archive {takes} in {runs} from the trash, until {until} or later. No later policy \
         shortens that."
    )))
}

/// Says so if a new whitelist entry names runs that are in the trash, which no whitelist keeps.
pub fn whitelisted(
    console: &Console,
    settings: &Settings,
    trash: &Trash,
) -> Result<Option<String>> {
    let entries = pattern::compile(&settings.whitelist)?;
    let is_named = |swept: &&Entry| {
        entries.iter().any(|entry| {
            entry.matches(&swept.run.routine)
                || swept.run.ids().any(|id| whitelist::names_id(entry, id))
        })
    };
    let expiries: Vec<_> =
        trash.restorable().filter(is_named).map(|swept| swept.run.expires_at).collect();
    Ok(expiries.iter().min().map(|&first| {
        format!(
            "The whitelist does not keep what is already swept: {} that it names will be purged \
             from {} on. {} brings a run back.",
            count(expiries.len(), "run"),
            console.day(first),
            console.command("keep ID")
        )
    }))
}

/// Says so if a new undo time is longer than that of these runs, but too short to extend them.
pub fn not_extended<'a>(
    console: &Console,
    settings: &Settings,
    entries: impl Iterator<Item = &'a Entry>,
) -> Option<String> {
    let days = settings.undo_days.filter(|&days| days <= LONGEST_TRASH_DAYS)?;
    let sooner = entries
        .filter(|entry| entry.run.expires_at < clock::days_after(entry.sweep.deleted_at, days));
    let first = sooner.map(|entry| entry.run.expires_at).min()?;
    Some(format!(
        "What is in the trash already is still purged from {} on. Only a time of over 30 days \
         extends that.",
        console.day(first)
    ))
}
