//! What came back out of the trash.

use std::collections::BTreeSet;

use serde::Serialize;

use super::console::Console;
use super::findings;
use super::fold::folded;
use super::words::count;
use crate::diagnose::{Finding, Weight};
use crate::execute::NotDone;
use crate::execute::restore::Returned;

#[derive(Serialize)]
struct Document<'a> {
    restored: &'a [&'a String],
    failed: &'a [NotDone],
    notes: &'a [String],
}

pub fn show(console: &Console, returned: &Returned, findings: &[Finding]) {
    let mut seen = BTreeSet::new();
    let ids = returned.entries.iter().map(|(entry, _)| &entry.run.session_id);
    let ids: Vec<_> = ids.filter(|&id| seen.insert(id)).collect();
    let notes = findings::sentences(findings, Weight::Note);
    findings::not_done(console, "cannot restore", &returned.failed);
    console.document(&Document { restored: &ids, failed: &returned.failed, notes: &notes });
    folded(console, &ids, 10, "run", |id| console.row(format_args!("restored {id}")));
    if !ids.is_empty() {
        console.say(format_args!(
            "Restored {}. Sweeps leave restored runs alone unless given --include-restored.",
            count(ids.len(), "run")
        ));
    }
    notes.iter().for_each(|note| console.say(note));
}
