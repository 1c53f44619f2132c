//! What came back out of the trash.

use std::collections::BTreeSet;

use serde::Serialize;

use super::console::Console;
use super::findings;
use super::fold::folded;
use super::words::count;
use crate::diagnose::{Finding, Weight};
use crate::execute::NotDone;
use crate::execute::restore::{Keep, Returned};
use crate::state::trash::Entry;

/// Whoever restores this many runs is more likely undoing a sweep than rescuing them.
const MANY: usize = 5;

#[derive(Serialize)]
struct Document<'a> {
    dry_run: bool,
    restored: &'a [&'a String],
    failed: &'a [NotDone],
    notes: &'a [String],
}

pub fn show(console: &Console, returned: &Returned, keep: Keep, findings: &[Finding]) {
    let ids = distinct_ids(returned.entries.iter().map(|(entry, _)| entry));
    let notes = findings::sentences(findings, Weight::Note);
    findings::not_done(console, "cannot restore", &returned.failed);
    console.document(&Document {
        dry_run: false,
        restored: &ids,
        failed: &returned.failed,
        notes: &notes,
    });
    folded(console, &ids, 10, "run", |id| console.row(format_args!("restored {id}")));
    let runs = count(ids.len(), "run");
    match keep {
        _ if ids.is_empty() => {}
        Keep::No => console.say(format_args!(
            "Restored {runs}. The next sweep goes by your policy, and may take them again."
        )),
        Keep::Yes => console.say(format_args!(
            "Restored {runs}. Sweeps leave restored runs alone unless given --include-restored."
        )),
    }
    if keep == Keep::Yes && ids.len() >= MANY {
        console.say(
            "If you only mean to mend the policy and sweep again, give that sweep --include-restored. \
             Next time, restore --no-keep puts runs back without protecting them.",
        );
    }
    notes.iter().for_each(|note| console.say(note));
}

pub fn preview(console: &Console, entries: &[&Entry], unknown: &[NotDone]) {
    let ids = distinct_ids(entries.iter().copied());
    findings::not_done(console, "cannot restore", unknown);
    console.document(&Document { dry_run: true, restored: &ids, failed: unknown, notes: &[] });
    folded(console, &ids, 10, "run", |id| console.row(format_args!("would restore {id}")));
    console.say(format_args!(
        "This was a dry run. Without --dry-run, {} would come back. Later sweeps leave restored runs \
         alone, unless you add --no-keep.",
        count(ids.len(), "run")
    ));
}

fn distinct_ids<'a>(entries: impl Iterator<Item = &'a Entry>) -> Vec<&'a String> {
    let mut seen = BTreeSet::new();
    entries.map(|entry| &entry.run.session_id).filter(|&id| seen.insert(id)).collect()
}
