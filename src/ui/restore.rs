//! What came back out of the trash.

use std::collections::BTreeSet;

use serde::Serialize;

use super::console::Console;
use super::fold::folded;
use super::words::count;
use super::{findings, run_line};
use crate::job::diagnose::{Finding, Weight};
use crate::trash::NotDone;
use crate::trash::contents::Entry;
use crate::trash::restore::{Keep, Returned};

/// Whoever restores this many runs is more likely undoing a sweep than rescuing them.
const MANY: usize = 5;

#[derive(Serialize)]
struct Document<'a> {
    dry_run: bool,
    restored: Vec<&'a str>,
    failed: &'a [NotDone],
    notes: &'a [String],
}

pub fn show(console: &Console, returned: &Returned, keep: Keep, findings: &[Finding]) {
    let entries = distinct(returned.entries.iter().map(|(entry, _)| entry));
    let notes = findings::sentences(console, findings, Weight::Note);
    findings::not_done(console, "cannot restore", &returned.failed);
    console.document(&Document {
        dry_run: false,
        restored: ids(&entries),
        failed: &returned.failed,
        notes: &notes,
    });
    list(console, "restored", &entries);
    let runs = count(entries.len(), "run");
    let swept_at: BTreeSet<_> = entries.iter().map(|entry| entry.sweep.deleted_at).collect();
    let runs = match swept_at.first() {
        Some(&time) if swept_at.len() == 1 => format!("{runs}, swept on {}", console.minute(time)),
        _ => runs,
    };
    match keep {
        _ if entries.is_empty() => {}
        Keep::No => console.say(format_args!(
            "Restored {runs}. The next sweep goes by your policy, and may take them again."
        )),
        Keep::Yes => console.say(format_args!(
            "Restored {runs}. Sweeps leave restored runs alone unless given --include-restored."
        )),
    }
    if keep == Keep::Yes && entries.len() >= MANY {
        console.say(
            "If you only mean to mend the policy and sweep again, give that sweep \
             --include-restored. Next time, restore --no-keep puts runs back without protecting \
             them.",
        );
    }
    notes.iter().for_each(|note| console.say(note));
}

pub fn preview(console: &Console, entries: &[&Entry], failed: &[NotDone]) {
    let entries = distinct(entries.iter().copied());
    findings::not_done(console, "cannot restore", failed);
    console.document(&Document { dry_run: true, restored: ids(&entries), failed, notes: &[] });
    list(console, "would restore", &entries);
    console.say(format_args!(
        "This was a dry run. Without --dry-run, {} would come back. Later sweeps leave restored \
         runs alone, unless you add --no-keep.",
        count(entries.len(), "run")
    ));
}

fn distinct<'a>(entries: impl Iterator<Item = &'a Entry>) -> Vec<&'a Entry> {
    let mut seen = BTreeSet::new();
    entries.filter(|entry| seen.insert(&entry.run.session_id)).collect()
}

fn ids<'a>(entries: &[&'a Entry]) -> Vec<&'a str> {
    entries.iter().map(|entry| &*entry.run.session_id).collect()
}

fn list(console: &Console, verb: &str, entries: &[&Entry]) {
    folded(console, entries, 10, "run", |entry| {
        run_line::done(console, verb, &entry.run.session_id, entry.run.ran_at, &entry.run.routine)
    });
}
